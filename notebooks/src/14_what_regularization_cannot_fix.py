# %% [markdown]
# # 14 · What regularization cannot fix
#
# *The model is small, stable and cross-validated. What can still be wrong?*
#
# <slide>Washington's bike-share scheme has a rush hour at 5 pm. Suppose that its vans set out at dawn, and need to know how busy that hour will be. From the real records of 2011 we build a row for each working day, with the weather (standing in for a forecast) and some recent counts.</slide>

# %%
import numpy as np
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, TimeSeriesSplit, train_test_split

from lessonlib import data, fit, path, sklearn_args

# %% change={"days_known, seed = 160, 0": "days_known, seed = 130, 4"}
days_known, seed = 160, 0  # change these, and run the lesson again
hours = data.bikeshare()
hours["rain"] = hours["weathersit"].str.contains("rain").astype(float)

# %%
rush = hours.assign(hour_before=hours["bikers"].shift()).query("workingday == 1 and hr == 17")
earlier = rush["bikers"].shift()
week = earlier.rolling(5).mean()  # the mean of the last five rush hours
rush = rush.assign(day_before=earlier, week_before=week).dropna()
columns = ["temp", "hum", "windspeed", "rain", "day_before", "week_before", "hour_before"]
records, demand = rush[columns].to_numpy(), rush["bikers"].to_numpy()

# %% [markdown]
# Then we do everything that lesson 07 taught. <slide more>We lock away the last months, scale by the training rows, and choose the lasso's λ with forward folds.</slide>


# %%
def forecasts(X, y, X_new, lams, r):
    """Predictions for each λ, with the columns scaled by the training rows."""
    spread = X.std(axis=0)
    return path(X / spread, y, lams, r).predict(X_new / spread)


def typical_miss(predictions, y):
    return np.sqrt(np.mean((predictions - y) ** 2, axis=-1))


# %%
def cv_curve(X, y, lams, r, splitter):
    folds = splitter.split(X)
    misses = [forecasts(X[a], y[a], X[b], lams, r) - y[b] for a, b in folds]
    return typical_miss(np.hstack(misses), 0)


# %%
rush_lams = np.logspace(-2, 2.25, 35)
past, later = np.split(records, [days_known])
past_demand, later_demand = np.split(demand, [days_known])
chosen = cv_curve(past, past_demand, rush_lams, 1, TimeSeriesSplit(4)).argmin()
at_dawn = later.copy()
at_dawn[:, -1] = past[:, -1].mean()  # the software fills an empty cell with the average

# %% tags=["figure"]
# Figure: the same days, predicted from the records and predicted at dawn.
from functools import cache

from lessonlib.explorer import explore, slider, switch
from lessonlib.plots import BEST, BLUE, FIT, GREY, GUIDE, HELD_OUT, LASSO, LEAST_SQUARES, NOISE
from lessonlib.plots import ORANGE, POINTS, PURPLE, RED, RIDGE, TRUTH, bars, note, panels, show

IN_USE = {"color": BLUE, "linestyle": "-."}  # the score that we really care about
fig, axes = panels(2, height=3.3, sharex=True, sharey=True)
for ax, rows, title in zip(axes, [later, at_dawn], ["On the test records", "At dawn"]):
    predicted = forecasts(past, past_demand, rows, rush_lams, 1)[chosen]
    ax.plot(later_demand, predicted, **POINTS)
    ax.plot([0, 650], [0, 650], **TRUTH)
    miss = typical_miss(predicted, later_demand)
    ax.set(xlabel="bikes rented at 5 pm", title=f"{title}: a typical miss of {miss:.0f} bikes")
note(ax, "perfect", (620, 620), (-8, 0))
axes[0].set(ylabel="predicted")
show(
    fig,
    "On the test records the predictions follow the diagonal. For the same days predicted at "
    "dawn, they form a nearly flat band, and the typical miss is far larger.",
)

# %% [markdown]
# <slide more>The test rows approve. In use the typical miss (the root of the mean squared error) grows by more than half, and the model says much the same about every day.</slide> <slide>One of the columns, `hour_before`, is the count at 4 pm. It comes before the target, so it passes every check on the order of time. But the vans left at dawn, when that column was still empty, so the software filled in its average.</slide>
#
# <slide>Nothing here was overfitted. The pattern is real, and would hold in a million more records. That is why our tools missed it: **held-out rows share every flaw of the table that they came from.** We shall meet five such flaws, and each time compare the score that we can see with the one that we care about.</slide>
#
# **After this lesson you can** tell the errors that a penalty reduces from those that it leaves or hides, match a penalty to a stated threat, and question a regularized model before you trust it.
#
# **You need** lessons [04](04_lasso_and_sparsity.ipynb), [07](07_cross_validation_without_leakage.ipynb), [08](08_causal_pitfalls.ipynb) and [09](09_regularized_classification.ipynb). **New symbols:** the rate $q_\text{flip}$ of wrong labels, a group $g$, the covariance Σ of the features in use, and a change δ to an input, with a budget $B$.
#
# ## Part 1 · Flaws in the table
#
# *About 25 minutes.*
#
# ### A leak with a smaller weight
#
# <slide>A **leaked feature**, also called target leakage, carries information that will not be there when the prediction is needed. Whether a column leaks depends on the use: for a forecast made at five o'clock, `hour_before` would be fair. Our leak has a suspiciously large weight, and we own a tool for shrinking weights. The rival is to delete the column and refit.</slide>


# %%
def rush_errors(r, known):
    """Over λ: the miss on later records, at dawn, and after refitting without the leak."""
    (X, X_new), (y, y_new) = np.split(records, [known]), np.split(demand, [known])
    filled = np.c_[X_new[:, :-1], np.full(len(X_new), X[:, -1].mean())]
    tables = [(X, X_new), (X, filled), (X[:, :-1], X_new[:, :-1])]
    return [typical_miss(forecasts(old, y, new, rush_lams, r), y_new) for old, new in tables]


# %% [markdown]
# **Predict.** As λ grows, will the lasso drop `hour_before` first or last? Can either penalty do as well at dawn as deleting the column?

# %% tags=["figure"]
# Explorer: the weights, and the errors so far, as λ rises.
mixes = {"lasso": 1, "ridge": 0}
rush_weights = [path(data.standardize(past), past_demand, rush_lams, r).coef for r in (0, 1)]
rush_curves = [rush_errors(r, days_known) for r in (0, 1)]
refitted = rush_curves[1][2][
    cv_curve(past[:, :-1], past_demand, rush_lams, 1, TimeSeriesSplit(4)).argmin()
]
fig, (left, right) = panels(2, height=3.3, width_ratios=[2, 3])
left.axvline(0, **GUIDE)
left.set(yticks=range(7), yticklabels=columns, ylim=(-0.7, 6.7), xlim=(-30, 125))
left.set(xlabel="bikes per standard deviation", title="Weights")
right.axhline(refitted, **NOISE)
note(right, "column deleted", (0.01, refitted), (1, -4), **NOISE)
right.set(xlabel="λ", xscale="log", xlim=(0.008, 220), ylim=(55, 170), title="Typical miss")


def draw(r, lam):
    k, (seen, real, _) = np.searchsorted(rush_lams, lam), rush_curves[r]
    left.hlines(range(7), 0, rush_weights[r][k], colors=[GREY] * 6 + [ORANGE], linewidth=14)
    for errors, look, label in [(seen, HELD_OUT, "test records"), (real, IN_USE, "at dawn")]:
        so_far = rush_lams[: k + 1], errors[: k + 1]
        right.plot(*so_far, **look, marker="o", markevery=[-1], label=label)
    return f"Miss: {seen[k]:.0f} on records, {real[k]:.0f} at dawn, {refitted:.0f} if deleted."


explore(
    fig,
    draw,
    "At a small penalty the weight of the hour before dwarfs the other six. The error at dawn is "
    "above that of a model refitted without the column, and the error on records is far below.",
    r=switch("penalty", mixes),
    lam=slider("λ", rush_lams, start=0.1),
)

# %% [markdown]
# **Try this.** With each penalty, try to bring the blue curve down to the dotted line.
#
# <details><summary>What you should see</summary>
#
# <slide>The lasso drops all six honest columns and keeps the leak to the last. Ridge recovers some ground between λ = 0.1 and 1, by spreading weight to the honest columns, but never does as well as deleting the column.</slide> Nor would filling it with the previous day's count.
#
# </details>
#
# <slide more>**A penalty keeps whatever buys the most fit for the least weight, and a leak is usually a bargain.**</slide> Lesson 04 showed that the column with the strongest pull $c_j$ is the last to leave the lasso, and here that is the leak. <slide more>The repair is to ask when each column gets its value, delete the late ones, and refit.</slide> The score then gets worse on paper, but the old score was never on offer.

# %% tags=["claim"]
for known in [110, 130, 160, 190]:
    X, y = records[:known], demand[:known]
    weights = path(data.standardize(X), y, rush_lams, 1).coef
    assert np.flatnonzero(weights[weights.any(axis=1)][-1]).tolist() == [6]
    (seen, real, deleted), (_, ridge_real, _) = (rush_errors(r, known) for r in (1, 0))
    k, honest = (cv_curve(t, y, rush_lams, 1, TimeSeriesSplit(4)).argmin() for t in (X, X[:, :-1]))
    assert real[k] > 1.5 * seen[k]
    assert seen[k] < deleted[honest] < min(real.min(), ridge_real.min())
    stale = np.c_[records[known:, :-1], records[known - 1 : -1, -1]]
    for r in (0, 1):
        misses = typical_miss(forecasts(X, y, stale, rush_lams, r), demand[known:])
        assert misses.min() > deleted[honest]
    best = ridge_real.argmin()
    assert 0.1 < rush_lams[best] <= 1 and ridge_real[best] < 0.95 * ridge_real[0]
assert (hours["hr"][rush.index - 1] == 16).all()

# %% [markdown]
# ### Two kinds of wrong label
#
# <slide>Next we spoil the labels. We must simulate, since a real table does not say which of its labels are wrong. In our clinic half the patients are ill and half are young, independently. Twenty columns carry faint signs of illness, and twenty carry signs of age.</slide>
#
# <slide>A share $q_\text{flip}$ of the recorded diagnoses are wrong, in one of two ways. **Random** errors strike anyone. **Biased** errors follow a pattern: here, doctors overlook the illness in the young. On average, both spoil the same number of labels.</slide>


# %%
def clinic(n, kind, q_flip, seed, signs=0.4):
    """Features, recorded labels, true labels and youth. The last three are ±1."""
    rng = np.random.default_rng(seed)
    ill, young = rng.choice([-1, 1], (2, n))
    X = rng.normal(size=(n, 40)) + signs * np.c_[ill, young].repeat(20, axis=1)
    at_risk = (ill > 0) & (young > 0)  # a quarter of the patients
    chance = q_flip if kind == "random" else 4 * q_flip * at_risk
    return X, np.where(rng.random(n) < chance, -ill, ill), ill, young


# %%
label_lams = np.logspace(-3, 1, 13)


def classify(X, y, lam):
    return LogisticRegression(**sklearn_args(LogisticRegression, lam, len(y))).fit(X, y)


# %%
def audit(kind, q_flip, seed, n=200, signs=0.4):
    """For each λ: recorded accuracy, true accuracy, and the share of the ill found, by age."""
    X, recorded, _, _ = clinic(n, kind, q_flip, [seed, 0], signs)
    X_new, recorded_new, ill, young = clinic(4000, kind, q_flip, [seed, 1], signs)
    calls = np.array([classify(X, recorded, lam).predict(X_new) for lam in label_lams])
    found = [(calls[:, (ill > 0) & (young == age)] > 0).mean(axis=1) for age in (-1, 1)]
    return (calls == recorded_new).mean(axis=1), (calls == ill).mean(axis=1), np.transpose(found)


# %% [markdown]
# **Predict.** With one label in five wrong, can a model be right more than four times in five? Under which kind of error will the *recorded* labels give the better score?

# %% tags=["figure"]
# Explorer: accuracy as recorded and as it really is, and who is found.
cached_audit = cache(audit)
fig, (left, right) = panels(2, height=3.3, width_ratios=[3, 2])
left.set(xlabel="λ", xscale="log", xlim=(8e-4, 12), ylim=(0.45, 1), title="Held-out accuracy")
right.set(xticks=[0, 1], xticklabels=["old", "young"], xlim=(-0.6, 1.6), ylim=(0, 1))
right.set(title="Share of the ill who are found")


def draw(kind, q_flip, lam):
    (seen, real, found), k = cached_audit(kind, q_flip, seed), np.searchsorted(label_lams, lam)
    left.plot(label_lams, seen, **HELD_OUT, label="against recorded labels")
    left.plot(label_lams, real, **IN_USE, label="against the truth")
    left.axvline(lam, **GUIDE)
    right.vlines([0, 1], 0, found[k], color=BLUE, linewidth=50)
    return (
        f"The records say {seen[k]:.0%} correct, and the truth is {real[k]:.0%}. Found: "
        f"{found[k, 0]:.0%} of ill old patients, {found[k, 1]:.0%} of ill young ones."
    )


explore(
    fig,
    draw,
    "With few wrong labels, true accuracy lies a little above recorded accuracy. Illness is found "
    "about equally often in old and young.",
    kind=switch("errors", ["random", "biased"]),
    q_flip=slider("wrong labels", [0, 0.05, 0.1, 0.15, 0.2], start=0.05, live=False),
    lam=slider("λ", label_lams, start=0.01),
)

# %% [markdown]
# **Try this.** Spoil a fifth of the labels. For each kind of error, choose λ by the solid curve, the only one that you would have. Then read the bars.
#
# <details><summary>What you should see</summary>
#
# <slide lead>Under random errors the penalty lifts true accuracy to about 90%, better than the labels that taught it. Under biased errors the recorded score is *higher*, while the model finds fewer than a third of the ill young patients.</slide> A strong penalty finds fewer still. At the far end of the slider the model gives nearly everyone the same answer, so full bars alone prove nothing.
#
# </details>

# %% tags=["figure"]
# Figure: both kinds of error, each at the λ that its recorded labels prefer.
fig, axes = panels(2, height=2.4, sharey=True)
measures = ["accuracy as recorded", "true accuracy", "ill young patients found"]
for ax, kind in zip(axes, ["random", "biased"]):
    seen, real, found = cached_audit(kind, 0.2, seed)
    shares = 100 * np.array([seen, real, found[:, 1]])[:, seen.argmax()]
    ax.bar_label(ax.barh(measures, shares, color=[RED, BLUE, BLUE]), fmt="%.0f%%", padding=4)
    verdict = "better" if shares[1] > shares[0] else "worse"
    ax.set(title=f"{kind.capitalize()} errors: {verdict} than it looks")
    ax.set(xlim=(0, 112), ylim=(2.6, -0.6), xticks=[])
show(
    fig,
    "With a fifth of the labels wrong at random, true accuracy is above recorded accuracy. With "
    "biased errors recorded accuracy is higher, true accuracy lower, and few ill young are found.",
)

# %% [markdown]
# <slide lead>**A penalty helps against random errors. Biased errors look like signal, to the fit and to the held-out score.** A little probability shows why. If a patient's true chance of illness is $q$, random flips make the recorded chance</slide>
#
# $$q\,(1 - q_\text{flip}) + (1 - q)\,q_\text{flip} = \tfrac12 + (1 - 2q_\text{flip})\big(q - \tfrac12\big).$$
#
# <slide more>While fewer than half the labels flip, this is on the same side of ½ as $q$, so the best boundary has not moved.</slide> It is only harder to find, and that is variance. <slide>But our biased errors put all their fifth into a quarter of the patients, so 80% of the ill young are overlooked. A young patient's recorded chance is $0.2\,q$, below ½ however sick they look. The *best possible* predictor of these records calls everyone who is clearly young healthy. To find that out you need a better label for some rows, such as a second diagnosis for a random sample.</slide>

# %% tags=["claim"]
for n, signs in [(200, 0.4), (100, 0.6), (600, 0.3)]:
    (seen, real, _), (flattering, truth, found) = (
        [np.mean(part, axis=0) for part in zip(*[audit(kind, 0.2, k, n, signs) for k in range(3)])]
        for kind in ("random", "biased")
    )
    k, best = seen.argmax(), flattering.argmax()
    assert real[k] > 0.85 and real[k] > real[0] + 0.01 and (n != 200 or abs(real[k] - 0.9) < 0.03)
    assert max(seen[k], truth[best]) + 0.04 < flattering[best]
    assert found[best, 1] < 1 / 3 and found[-1, 1] < found[0, 1] / 2

# %% [markdown]
# ## Part 2 · Sparse is neither fair nor causal
#
# *About 25 minutes.*
#
# <slide>A firm trains a model on its managers' past ratings, to shortlist the top fifth of applicants. There are two equally large groups, $g = 0$ and $g = 1$, with exactly the same spread of skill. The managers marked group 1 down by one point. Since $g$ is a **protected attribute**, such as sex or ethnicity, the firm leaves it out, and uses a lasso so that anyone can read the model.</slide>
#
# <slide>The table has a test of skill, a postcode score and 18 columns of noise. The groups tend to live in different places, which makes the postcode a **proxy**: a permitted column that reveals a withheld one. A *tilt*, off for now, makes the test itself mark group 1 down.</slide> Later, `traces` will let six other columns hint at the group.


# %%
def applicants(n, seed, tilt=0, traces=0, blur=0.3):
    rng = np.random.default_rng(seed)
    group, skill, others = rng.integers(0, 2, n), rng.normal(size=n), rng.normal(size=(n, 18))
    postcode = group + rng.normal(0, blur, n)
    others[:, :6] += traces * group[:, None]
    rating = skill - group + rng.normal(size=n)
    return np.c_[skill - tilt * group, postcode, others], rating, group


# %%
def hiring(lam, seed, deleted=(), **world):
    """A lasso fitted to 1,000 applicants: its weights, and the scores and groups of 5,000 more."""
    X, rating, group = applicants(6000, seed, **world)
    X = np.delete(X / X[:1000].std(axis=0), deleted, axis=1)
    model = fit(X[:1000], rating[:1000], lam, l1_ratio=1)
    return model.coef, model.predict(X[1000:]), group[1000:]


def gap(scores, group):
    return scores[group == 0].mean() - scores[group == 1].mean()


# %% [markdown]
# **Predict.** The postcode says nothing about skill. As λ rises, will the lasso discard it with the noise?

# %% tags=["figure"]
# Explorer: the lasso's weights, and the scores that it gives to each group.
cached_hiring, edges = cache(hiring), np.linspace(-4.5, 3.5, 41)
fig, (left, right) = panels(2, height=3.3, width_ratios=[2, 3])
left.axhline(0, **GUIDE)
left.set(xticks=[0, 5, 18], xticklabels=["test", "postcode", "18 others"], xlim=(-2, 28))
left.set(ylim=(-0.55, 1.25), title="Weights")
right.set(xlabel="score", xlim=(-4.5, 3.5), ylim=(0, 1.1), yticks=[], title="New applicants")


def shortlisted(scores, group):
    return np.array([np.mean(scores[group == g] > np.quantile(scores, 0.8)) for g in (0, 1)])


def draw(lam, tilt):
    w, scores, group = cached_hiring(lam, seed, tilt=tilt)
    counts = np.array([np.histogram(scores[group == g], edges)[0] for g in (0, 1)])
    bars(left, [0, 5, *range(9, 27)], w, color=[BLUE, ORANGE] + [GREY] * 18, linewidth=6)
    for g, look in enumerate([FIT, TRUTH]):
        right.plot(edges[1:] - 0.1, counts[g] / counts.max(), **look, label=f"group {g}")
    right.axvline(np.quantile(scores, 0.8), **NOISE, label="shortlist from here")
    rates = shortlisted(scores, group)
    return (
        f"Columns used: {np.count_nonzero(w)}. Gap in mean score {gap(scores, group):z.2f}. "
        f"Shortlisted: {rates[0]:.0%} of group 0, {rates[1]:.0%} of group 1."
    )


explore(
    fig,
    draw,
    "With no penalty, the test has a large weight, the postcode a negative one and the noise "
    "small ones. The scores of group 1 lie to the left of group 0, so fewer are shortlisted.",
    lam=slider("λ", [0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7], start=0),
    tilt=slider("tilt of the test", [0, 0.25, 0.5, 0.75, 1], start=0),
)

# %% [markdown]
# **Try this.** (1) Go to λ = 0.1, then on until the groups are treated alike. (2) Leave λ there, and tilt the test.
#
# <details><summary>What you should see</summary>
#
# (1) <slide>At λ = 0.1 the noise is gone, the postcode stays, and group 0 is shortlisted at over twice the rate. By 0.5 the postcode is gone too, and the rates are equal.</slide> (2) <slide more>With a fully tilted test the model uses one respectable column, and shortlists group 0 at four or five times the rate.</slide> More shrinkage narrows the gap in *scores*, but leaves the ranking, and so the shortlist, exactly as it was.
#
# </details>
#
# <slide>**The lasso keeps a proxy, because the proxy really does predict the ratings.** A large λ removes it only if it happens to be the weaker column. Cross-validation approves of the prejudice, which is in the held-out ratings too.</slide>
#
# ### How much prejudice gets through?
#
# <slide lead>The **gap** is the mean score of group 0 minus that of group 1. In the ratings it is 1. We can work out the model's gap by hand.</slide> With no tilt, the postcode is uncorrelated with the other columns, so we may treat it alone.<slide skip/>
#
# 1. **How well does the postcode reveal the group?** It is $g$ plus a blur. A fair coin has variance 0.25, and the blur has $0.3^2 = 0.09$, so the postcode has 0.34. The slope of $g$ on the postcode is their covariance over that variance: $0.25/0.34 = 0.74$.
# 2. **What does least squares do?** One more unit of postcode suggests 0.74 more of $g$, and so 0.74 less rating. The groups live one unit apart, so their scores differ by 0.74.
# 3. **What does the lasso see?** It works on standardized columns. One standard deviation of postcode is $\sqrt{0.34} = 0.58$ units, so the weight there is $-0.74 \times 0.58 = -0.43$.
# 4. **What does it take off?** The soft threshold takes λ off the size. At λ = 0.1 that leaves 0.33 per standard deviation, or $0.33/0.58$ per unit: a gap of about 0.56. At λ = 0.43 it leaves nothing.


# %% tags=["nbval-check-output"] slide="printout"
def gap_by_hand(lam, blur=0.3):
    spread = np.sqrt(0.25 + blur**2)
    standardized_weight = 0.25 / spread**2 * spread
    return max(standardized_weight - lam, 0) / spread


for lam in [0, 0.1, 0.3, 0.5]:
    measured = np.mean([gap(*hiring(lam, [seed, k])[1:]) for k in range(20)])
    print(f"λ = {lam:.1f}: gap {gap_by_hand(lam):.2f} by hand, {measured:z.2f} measured")

# %% tags=["claim"]
for blur in [0.1, 0.3, 1]:
    for lam in [0, 0.1, 0.3]:
        gaps = [gap(*hiring(lam, k, blur=blur)[1:]) for k in range(10)]
        assert abs(np.mean(gaps) - gap_by_hand(lam, blur)) < 0.05
assert [round(gap_by_hand(lam), 2) for lam in (0, 0.1, 0.43)] == [0.74, 0.56, 0]
runs = [hiring(0.1, k) for k in range(10)]
assert all(w[1] < -0.2 and np.abs(w[2:]).max() < 0.03 for w, *_ in runs)
assert 2 < np.divide(*np.mean([shortlisted(*run[1:]) for run in runs], axis=0)) < 2.6
for k in range(3):
    level, tilted, shrunk = hiring(0.6, k), hiring(0.5, k, tilt=1), hiring(0.7, k, tilt=1)
    assert level[0][1] == 0 and np.ptp(shortlisted(*level[1:])) < 0.035
    assert np.count_nonzero(tilted[0]) == 1 and 3.3 < np.divide(*shortlisted(*tilted[1:])) < 5.5
    assert (shortlisted(*tilted[1:]) == shortlisted(*shrunk[1:])).all()
    assert gap(*shrunk[1:]) < gap(*tilted[1:])
assert hiring(0.5, seed)[0][1] == 0

# %% [markdown]
# <slide more>So at a λ that clears away the noise, over half the prejudice passes through a model that never saw $g$. The sharper the proxy, the more gets through.</slide>
#
# ### Delete the proxy?
#
# <slide lead>Deleting worked for the leak. But real tables hold many faint proxies: schools, hobbies, gaps in employment. We let six columns carry traces of the group, and fit with and without the postcode.</slide>

# %%
strengths = np.arange(7) / 4


def mean_gap(traces, deleted):
    runs = [hiring(0.1, [seed, k], deleted, traces=traces) for k in range(6)]
    return np.mean([gap(scores, group) for _, scores, group in runs])


# %% tags=["figure"]
# Figure: the gap with and without the postcode, as six other columns reveal more.
kept, dropped = ([mean_gap(traces, deleted) for traces in strengths] for deleted in ([], [1]))
fig, ax = panels(height=3.0)
ax.plot(strengths, kept, **FIT, marker="o")
ax.plot(strengths, dropped, "s--", color=RED)
note(ax, "with the postcode", (strengths[1], kept[1]), (0, 7), **FIT)
note(ax, "postcode deleted", (strengths[3], dropped[3]), (8, -6), color=RED)
ax.set(xlabel="how far apart the groups are in each of six columns, in units of its noise")
ax.set(ylabel="gap in mean score", ylim=(-0.05, 0.8))
ax.set(title=f"With six clear traces, {dropped[-1] / kept[-1]:.0%} of the gap survives deletion")
show(
    fig,
    "With the postcode, the gap is near 0.6 throughout. Without it, the gap is zero when no other "
    "column reveals the group, and climbs most of the way back as six columns reveal more.",
)

# %% [markdown]
# <slide>**Deleting a proxy is safe only if the other columns, together, cannot reveal the group.** If they can, the lasso rebuilds it from the hints. We needed $g$ to find this out: a firm that does not record it cannot run this audit.</slide>
#
# <slide>A short list of columns is not a list of causes. The model seems to advise applicants to move house. If all of group 1 moved, the gap in scores would close, and the managers would rate them exactly as before, since the postcode plays no part in the rating.</slide> That is the distinction of lesson 08.
#
# <slide>Here we know that the gap is unjust, because we wrote the world. With real data, which differences are legitimate is a question for people, including those being scored.</slide> Once it is answered, a penalty can be aimed at the answer, as in the exercises. The L1 norm was never aimed at it.

# %% tags=["claim"]
for lam, blur in [(0.1, 0.3), (0.03, 0.3), (0.1, 0.6)]:
    (_, clean), (before, after) = (
        [
            np.mean([gap(*hiring(lam, k, out, traces=traces, blur=blur)[1:]) for k in range(4)])
            for out in ([], [1])
        ]
        for traces in (0, 1.5)
    )
    assert abs(clean) < 0.05 and after > 0.75 * before

# %% [markdown]
# ## Part 3 · When the inputs change
#
# *About 35 minutes.*
#
# ### When the world moves
#
# <slide>**Distribution shift** means that the rows we predict come from a different distribution than the rows we trained on. In the mildest kind, **covariate shift**, the law $y = x^\top w^\ast + \varepsilon$ stays fixed and only the features move.</slide> <slide lead>For a new row the error is $\varepsilon - x^\top(\hat w - w^\ast)$, leaving the intercept aside. If new rows have mean zero and covariance Σ, squaring and averaging gives</slide>
#
# $$\text{expected squared error} = \sigma^2 + (\hat w - w^\ast)^\top\, \Sigma\, (\hat w - w^\ast).$$
#
# <slide more>A mistake in the weights costs only as much as the features vary in its direction.</slide> <slide>Ridge gives up the directions in which the training rows hardly vary, since being wrong there is nearly free. We train on 30 rows of two features with correlation 0.98, and average over 1,000 samples.</slide>

# %%
shift_lams, w_true = np.logspace(-4, 0, 41), np.array([2.5, -0.5])


def mistakes_in_w(n, w):
    X, y = data.linear_data(n, w, correlation=0.98, seed=seed, draws=1000)
    return path(X, y, shift_lams).coef - w  # by sample, λ and feature


def expected_error(mistakes, rho):
    return 1 + np.sum(mistakes @ [[1, rho], [rho, 1]] * mistakes, axis=2).mean(axis=0)


# %% [markdown]
# **Predict.** The two features drift apart after training. Will some λ keep the error near its old level?

# %% tags=["figure"]
# Explorer: the error at home and in use, as the correlation changes.
weight_errors = mistakes_in_w(30, w_true)
at_home, cloud = expected_error(weight_errors, 0.98), np.random.default_rng(1).normal(size=(2, 80))
fig, (left, right) = panels(2, height=3.4, width_ratios=[2, 3])
left.plot(*data.linear_data(30, w_true, correlation=0.98, seed=seed)[0].T, **POINTS)
left.lines[0].set(label="training rows")
left.set(xlabel="$X_1$", ylabel="$X_2$", xlim=(-3.6, 3.6), ylim=(-3.6, 3.6), aspect="equal")
right.semilogx(shift_lams, at_home, **HELD_OUT, label="held out")
right.set(xlabel="λ", ylim=(0, 10.5), title="Expected squared error")


def draw(rho):
    errors = expected_error(weight_errors, rho)
    rows = np.linalg.cholesky([[1, rho], [rho, 1]]) @ cloud
    left.plot(*rows, "x", color=BLUE, markersize=4, label="rows in use")
    right.plot(shift_lams, errors, **IN_USE, label="in use")
    return f"At the best λ for each: held out {at_home.min():.2f}, in use {errors.min():.2f}."


explore(
    fig,
    draw,
    "Training rows and rows in use lie along the same diagonal, and the two error curves "
    "coincide: flat near 1, and rising at the largest penalties.",
    rho=slider("new correlation", np.linspace(-0.98, 0.98, 29), start=0.98),
)

# %% [markdown]
# **Try this.** Drag the correlation to 0. Compare λ = 0.01 with λ = 0.1 on each curve.
#
# <details><summary>What you should see</summary>
#
# <slide lead>At correlation 0, with true weights of 2.5 and −0.5, even the best λ has twice the held-out error. Going from λ = 0.01 to 0.1 costs about 4% on held-out rows, and about 80% in use.</slide>
#
# </details>

# %% tags=["figure"]
# Figure: the error once the features are uncorrelated, for two different truths.
fig, axes = panels(2, height=2.8, sharey=True)
for ax, w in zip(axes, [w_true, np.ones(2)]):
    home, away = (expected_error(mistakes_in_w(30, w), rho) for rho in (0.98, 0))
    ax.semilogx(shift_lams, home, **HELD_OUT)
    ax.semilogx(shift_lams, away, **IN_USE)
    note(ax, "held out", (shift_lams[0], home[0]), (1, -4), **HELD_OUT)
    note(ax, "in use, at correlation 0", (shift_lams[0], away[0]), (1, 4), **IN_USE)
    verdict = "helps" if away[30] < away[0] else "harms"
    ax.set(xlabel="λ", ylim=(0, 6), title=f"True weights ({w[0]:g}, {w[1]:g}): λ = 0.1 {verdict}")
axes[0].set(ylabel="expected squared error")
show(
    fig,
    "The held-out curves of the two panels are almost the same. With unequal true weights the "
    "error in use climbs as the penalty grows. With equal ones it falls to the held-out error.",
)

# %% [markdown]
# <slide>**Models that tie on held-out rows can be far apart in use.** The training rows hardly measured $w_1 - w_2$, so we can only choose between a noisy estimate and a shrunken one. Ridge guesses that the two weights are equal. That is costly when they are 2.5 and −0.5, and saves us when both are 1. The held-out rows can hardly tell which world we are in.</slide>

# %% tags=["claim"]
home, away = at_home, expected_error(weight_errors, 0)
assert 1.9 < away.min() / home.min() < 2.4 and np.allclose(shift_lams[[20, 30]], [0.01, 0.1])
assert 1.03 < home[30] / home[20] < 1.05 and 1.7 < away[30] / away[20] < 1.9
for n in [15, 30, 100]:
    for w, helps in [(w_true, False), (np.ones(2), True)]:
        home, away = (expected_error(mistakes_in_w(n, w), rho) for rho in (0.98, 0))
        assert abs(home[30] / home[20] - 1) < 0.07 and (away[30] < away[20]) == helps
        assert not helps or away.min() < 1.1 * home.min()
X, y = data.linear_data(100_000, w_true, seed=5)
formula = expected_error(np.array([[[1, 1]]]) - w_true, 0)
assert np.isclose(np.mean((X.sum(axis=1) - y) ** 2), formula, rtol=0.02)

# %% [markdown]
# ### A real shift
#
# <slide lead>Back to the bikes, now with a row for each day and no leak. We learn the day's total from its weather in January to May, and then meet the rest of the year.</slide>

# %%
days = hours.groupby("day")[["temp", "hum", "windspeed", "rain", "workingday"]].mean().to_numpy()
totals, season_lams = hours.groupby("day")["bikers"].sum().to_numpy(), np.logspace(-3, 1, 25)
seasons = {"July and August": slice(181, 243), "October to December": slice(273, 365)}


# %%
def season_errors(known):
    """Over λ: the miss on held-out days of the training months, then in each later season."""
    X, y = days[:known], totals[:known]
    errors = [cv_curve(X, y, season_lams, 0, KFold(5, shuffle=True, random_state=seed))]
    for rows in seasons.values():
        errors.append(typical_miss(forecasts(X, y, days[rows], season_lams, 0), totals[rows]))
    return errors


# %% tags=["figure"]
# Figure: rentals against temperature by season, and each season's error over λ.
fig, (left, right) = panels(2, height=3.6)
spring, *others = season_errors(151)
left.plot(days[:151, 0], totals[:151], **POINTS, label="January to May: training")
right.semilogx(season_lams, spring, **HELD_OUT)
note(right, "held-out days, January to May", (season_lams[0], spring[0]), (1, -11), **HELD_OUT)
looks = [("x", IN_USE, 5), ("^", {"color": PURPLE, "linestyle": "--"}, -5)]
for (name, rows), errors, (marker, look, side) in zip(seasons.items(), others, looks):
    left.plot(days[rows, 0], totals[rows], marker, color=look["color"], markersize=4, label=name)
    right.semilogx(season_lams, errors, **look)
    note(right, name, (season_lams[0], errors[0]), (1, side), **look)
right.plot(season_lams[spring.argmin()], spring.min(), **BEST)
left.set(xlabel="temperature, scaled from 0 to 1", ylabel="bikes in a day")
left.set(title="Summer is hotter; autumn is busier")
right.set(xlabel="λ", ylabel="typical miss", ylim=(450, 1400), title="No λ keeps the promise")
show(
    fig,
    "Rentals rise with temperature in spring, level off in the summer heat, and are higher in "
    "autumn at the same temperatures. Both later seasons have more error at every penalty than "
    "the best on held-out spring days. The summer error dips at a large penalty.",
)

# %% [markdown]
# <slide>Two things went wrong. Up to May, warmer meant busier. July is hotter than almost any training day, and the fitted line goes on rising where the riders do not. Autumn has familiar temperatures, but more riders than those temperatures used to bring. In autumn the law itself has changed, which is called **concept shift**.</slide>
#
# <slide>A middling penalty happens to help in summer, by flattening the line, and does harm in autumn. **The validation curve cannot say which way λ should move.**</slide> <slide more>What helps is to hold out the kind of thing that will change: our folds were shuffled, and forward folds, which contain some shift of their own, warn of a much larger miss.</slide> Then flag rows unlike any seen before, and go on measuring the error in use.

# %% tags=["claim"]
for known in [135, 151, 166]:
    spring, summer, autumn = season_errors(known)
    k, best = spring.argmin(), summer.argmin()
    assert min(summer[k], autumn[k]) > 1.4 * spring[k] and min(*summer, *autumn) > 1.2 * spring[k]
    assert summer[best] < 0.85 * summer[k] and autumn[best] > autumn[k] and best > k + 3
    forward = cv_curve(days[:known], totals[:known], season_lams, 0, TimeSeriesSplit(4))
    assert forward.min() > 1.2 * spring[k]
    model = fit(days[:known], totals[:known], 0)
    too_high, too_low = (np.mean(model.predict(days[r]) - totals[r]) for r in seasons.values())
    assert too_high > 500 and too_low < -500
assert np.median(days[181:243, 0]) > np.quantile(days[:151, 0], 0.97)
assert days[:151, 0].min() < days[273:, 0].min() and days[273:, 0].max() < days[:151, 0].max()

# %% [markdown]
# ### Noise that takes aim
#
# <slide>Small weights resist random noise in the inputs (lesson 01). Now someone who wants a different answer may add a change δ to a row. The score $b + x^\top w$ moves by $w^\top\delta$, and the answer is wrong once the **margin**, the label $y = \pm1$ times the score, falls below zero.</slide>
#
# <slide>Say that each feature may change by up to $B$. If each $\delta_j$ is $\pm B$ by the toss of a coin, the terms partly cancel, and the score's standard deviation is $B\lVert w\rVert$. An opponent chooses every sign to hurt, and gets $B\sum_j\lvert w_j\rvert$. With $p$ weights of equal size, that is $\sqrt p$ times as much. Such an input is an **adversarial example**.</slide>
#
# <slide lead>A different rule for the opponent gives a different worst case:</slide>
#
# | The threat | The worst δ | The margin falls by |
# |:--|:--|:--|
# | Each feature changes by at most $B$ | $-yB\operatorname{sign}(w)$ | $B\lVert w\rVert_1$ |
# | δ has length at most $B$ | $-yB\,w/\lVert w\rVert$, straight against $w$ | $B\lVert w\rVert$ |
#
# <slide more>The norm of $w$ in the last column is called the **dual norm** of the one that limits δ.</slide> <slide>We try both threats on handwritten 3s and 8s, with 64 pixels that run from 0 to 1, fitting by penalized least squares.</slide> Changed pixels may leave that range. <slide more>In the next picture, blue weights vote for 8 and red ones for 3.</slide>

# %%
images, digit = load_digits(return_X_y=True)


def two_digits(pair, seed):
    rows = np.isin(digit, pair)
    X, y = images[rows] / 16, np.where(digit[rows] == pair[1], 1, -1)
    return train_test_split(X, y, test_size=0.5, stratify=y, random_state=seed)


# %%
digit_lams = np.logspace(-3, 0.5, 22)
threats = {"0.2 per pixel": (0.2, 1), "length 0.6": (0.6, 2)}  # the budget, and the dual norm


def worst_accuracy(fits, X, y, budget, dual):
    fall = budget * np.linalg.norm(fits.coef, dual, axis=1, keepdims=True)
    return np.mean(y * fits.predict(X) > fall, axis=1)  # one for each λ


# %% [markdown]
# **Predict.** Ridge and the lasso both read clean digits almost perfectly. When every pixel may change by 0.2, which is safer at its best λ: many small weights, or a few large ones?

# %% tags=["figure"]
# Explorer: the weights, one digit under attack, and the accuracies so far.
digits, new_digits, labels, new_labels = two_digits([3, 8], seed)
readers = [path(digits, labels, digit_lams, r) for r in (0, 1)]
coins = np.random.default_rng(seed).choice([-1, 1], new_digits.shape)
fig, (*pictures, right) = panels(4, height=3.0, width_ratios=[1, 1, 1, 2.3])
for ax, title in zip(pictures, ["Weights", "Random", "Worst case"]):
    ax.set(title=title, xlim=(0, 8), ylim=(8, 0), xticks=[], yticks=[], aspect="equal")
right.set(xlabel="λ", xscale="log", xlim=(8e-4, 4), ylim=(-0.04, 1.04), title="Held-out accuracy")


def draw(r, threat, lam):
    fits, (budget, dual), k = readers[r], threats[threat], np.searchsorted(digit_lams, lam)
    w, noise = fits.coef[k].round(10), coins * (budget if dual == 1 else budget / 8)
    aim = np.sign(w) if dual == 1 else w / (np.linalg.norm(w) or 1)
    largest = np.abs(w).max() or 1
    pictures[0].pcolormesh(w.reshape(8, 8), cmap="RdBu", vmin=-largest, vmax=largest)
    for ax, change in zip(pictures[1:], [noise[0], -new_labels[0] * budget * aim]):
        ax.pcolormesh((new_digits[0] + change).reshape(8, 8), cmap="gray_r", vmin=-0.3, vmax=1.3)
    random = worst_accuracy(fits, new_digits + noise, new_labels, 0, dual)
    clean, worst = (worst_accuracy(fits, new_digits, new_labels, B, dual) for B in (0, budget))
    for accuracy, look, label in [(random, HELD_OUT, "random"), (worst, IN_USE, "worst case")]:
        so_far = digit_lams[: k + 1], accuracy[: k + 1]
        right.plot(*so_far, **look, marker="o", markevery=[-1], label=label)
    return (
        f"Accuracy: clean {clean[k]:.0%}, random {random[k]:.0%}, worst case {worst[k]:.0%}. "
        f"Pixels used: {np.count_nonzero(w)}."
    )


explore(
    fig,
    draw,
    "Ridge's weights, and a digit with two equally faint corruptions. At a small penalty, "
    "accuracy is high under random noise and near zero in the worst case.",
    r=switch("penalty", mixes, start="ridge"),
    threat=switch("threat", list(threats)),
    lam=slider("λ", digit_lams, start=0.01),
)

# %% [markdown]
# **Try this.** (1) With each penalty, find the λ with the best worst case. (2) Change the threat, and do it again.
#
# <details><summary>What you should see</summary>
#
# (1) <slide>When every pixel may change, ridge's worst-case accuracy stays under a half. The lasso reaches about 70% by λ = 0.05, with a handful of pixels, since a pixel with no weight cannot be used against it.</slide> (2) <slide lead>When the length of δ is limited, the opponent can pour the whole budget into the lasso's few pixels, and ridge wins.</slide> Beyond λ = 0.5 the lasso has no weights left: a constant answer cannot be fooled, and is right half the time.
#
# </details>

# %% tags=["figure"]
# Figure: worst-case accuracy over λ, for both penalties under both threats.
fig, axes = panels(2, height=3.2, sharey=True)
for ax, (name, threat) in zip(axes, threats.items()):
    ax.axhline(0.5, **NOISE)
    tops = {}
    for fits, penalty, look in zip(readers, ["ridge", "the lasso"], [RIDGE, LASSO]):
        worst, used = worst_accuracy(fits, new_digits, new_labels, *threat), fits.coef.any(axis=1)
        ax.semilogx(digit_lams[used], worst[used], **look, label=penalty)
        tops[penalty] = worst[used].max()
    winner = max(tops, key=tops.get)
    ax.set(xlabel="λ", ylim=(0, 1), title=f"Threat of {name}: {winner} wins, {tops[winner]:.0%}")
    note(ax, "constant answer", (digit_lams[-1], 0.5), (-1, 3), **NOISE)
axes[0].set(ylabel="worst-case accuracy")
show(
    fig,
    "When each pixel may change, the lasso's best worst-case accuracy is far above ridge's. When "
    "the length of the change is limited, ridge's is far above the lasso's.",
)

# %% [markdown]
# <slide>**The threat's dual norm picks the penalty.** A row survives if its margin exceeds $B$ times that norm, so we want the most margin per unit of that norm, which is what penalizing it asks for. Smallness alone buys nothing: halve $b$ and $w$, and both sides halve. The gain comes from $w$ *turning*.</slide>
#
# <slide>So here a penalty does help, but only once someone has stated the threat, and λ has been chosen on the worst case. The safest model may give up some clean accuracy. Training directly on the worst-case margin is called **adversarial training**. It too covers only the stated threat.</slide>

# %% tags=["claim"]
wide = np.logspace(-3, 3, 37)
for k, pair in enumerate([[3, 8], [3, 8], [3, 8], [4, 9], [1, 7], [5, 9], [2, 3]]):
    X, X_new, y, y_new = two_digits(pair, k)
    both = [path(X, y, wide, r) for r in (0, 1)]
    (ridge, lasso), (ridge_2, lasso_2) = (
        [worst_accuracy(fits, X_new, y_new, *threat) for fits in both]
        for threat in threats.values()
    )
    assert lasso.max() > ridge.max() + 0.1 and ridge_2.max() > lasso_2.max() + 0.05, (pair, k)
    assert all(worst_accuracy(fits, X_new, y_new, 0, 1).max() > 0.97 for fits in both)
    if pair == [3, 8]:
        at = np.searchsorted(wide, 0.046)
        assert ridge[wide < 3.2].max() < 0.5 and 0.6 < lasso[at] < 0.8
        assert not both[1].coef[wide > 0.5].any() and np.count_nonzero(both[1].coef[at]) < 12
    w = both[0].coef[12]
    for accuracy, change in [(ridge, 0.2 * np.sign(w)), (ridge_2, 0.6 * w / np.linalg.norm(w))]:
        attacked = both[0].predict(X_new - np.outer(y_new, change))[12]
        assert np.isclose(np.mean(y_new * attacked > 0), accuracy[12])

# %% [markdown]
# ### Would more rows cure it?
#
# <slide>Take a linear world with ten features, and spoil its training table in four ways: noisy labels, biased labels, a leak, and two identical columns that part in use (a shift).</slide>


# %%
def spoiled(flaw, n, w):
    rng = np.random.default_rng([seed, n])
    X = rng.normal(size=(20, n, len(w)))  # 20 samples at once
    if flaw == "shift":
        X[..., -1] = X[..., 0]  # copies in training, strangers in use
    y = X @ w + rng.normal(0, 2 if flaw == "noisy labels" else 1, (20, n))
    if flaw == "biased labels":
        y -= X[..., 0] > 0  # half the rows are marked down by one
    if flaw == "leak":
        X = np.dstack([X, y + rng.normal(0, 0.3, y.shape)])  # a near copy of the answer
    return X, y


# %% [markdown]
# <slide more>Then give ridge every advantage: more and more rows, and the best λ *chosen with knowledge of the truth*. We measure the **excess error** in use, the part above the noise.</slide> With the leak absent and Σ the identity, it is $\hat b^2 + \lVert\hat w - w^\ast\rVert^2$.


# %%
def excess_error(flaw, n, w):
    fits = path(*spoiled(flaw, n, w), [0, *np.logspace(-3, 1.5, 19)])
    return np.mean(fits.intercept**2 + np.sum((fits.coef[..., : len(w)] - w) ** 2, axis=2), axis=0)


# %% tags=["figure"]
# Figure: excess error over the number of rows, for each flaw.
flaws, sizes = ["noisy labels", "biased labels", "leak", "shift"], [15, 30, 100, 300, 1000, 4000]
fig, axes = panels(4, height=3.1, sharey=True)
for ax, flaw in zip(axes, flaws):
    errors = np.array([excess_error(flaw, n, np.linspace(1, -0.5, 10)) for n in sizes])
    ax.loglog(sizes, errors[:, 0], **LEAST_SQUARES, label="no penalty")
    ax.loglog(sizes, errors.min(axis=1), **FIT, label="best possible λ")
    is_cured = errors[-1].min() < errors[-3].min() / 4
    ax.set(xlabel="rows n", title=f"{flaw.capitalize()}: {'cured' if is_cured else 'stays'}")
axes[0].set(ylabel="excess error in use")
show(
    fig,
    "Four panels of error over sample size. The penalty lowers the error at small sizes in all "
    "of them. With noisy labels the error keeps falling. With biased labels, a leak or a shift "
    "it levels off.",
)

# %% [markdown]
# <slide more>With few rows the penalty helps in every panel. But only the first curve keeps falling. The other three level off, because the table cannot answer the question that we meant to ask.</slide> (At correlation 0.98, enough rows would tell the two columns apart.)
#
# This gives a test without a computer. <slide>**Imagine a million more rows, collected in the same way. Would the problem go?** If so, regularization can stand in for some of the data that you lack. If not, tuning λ on held-out rows will not remove it.</slide> You need different data, or knowledge from outside the table.

# %% tags=["claim"]
for w in [np.linspace(1, -0.5, 10), np.eye(6)[0], np.linspace(0.2, 1.5, 12)]:
    for flaw in flaws:
        few, some, many = (excess_error(flaw, n, w) for n in (15, 300, 3000))
        assert few.min() < 0.97 * few[0], (flaw, w, few.min() / few[0])
        ratio = many.min() / some.min()
        assert ratio < 0.2 if flaw == "noisy labels" else ratio > 0.7, (flaw, w, ratio)

# %% [markdown]
# ### Before you trust a regularized model
#
# | Ask | Find out by |
# |:--|:--|
# | What is it for: predicting, explaining or intervening? | Writing down the decision and its costs (lessons 08, 09) |
# | What does the penalty assume, and in which units? | Saying it in words to someone who knows the field (03 to 06, 11) |
# | Did any choice see the test rows? | Putting every step inside the folds (07) |
# | Would another sample tell the same story? | Refitting on resamples (10) |
# | Will every column exist when it is needed? | Dating each one, the strongest first |
# | Is the label the thing that we care about? | Relabelling a random sample with more care |
# | Who bears the errors? | Reporting them by group, and searching for proxies |
# | Will tomorrow's rows resemble these? | Holding out a site or a period, and monitoring |
# | Does anyone gain by fooling it? | Stating the threat, and testing the worst case |
#
# <slide>The course began with a wild polynomial and a slider that tamed it. The slider worked because it told the fit something true that the points could not: the curve is smooth. Every method since has been another way of saying what we believe before the data speak, and each will carry a false belief as faithfully as a true one. So keep asking the three questions: what does it assume, is that defensible here, and how was it checked?</slide>
#
# ## Summary
#
# - A penalty favours whatever predicts the recorded label cheaply, including a leak or a proxy.
# - It helps with random label errors. Biased ones look like signal, to the fit and to the held-out score.
# - Sparse means short. It does not mean fair or causal.
# - Under shift a penalty may help or harm, and held-out rows from before the shift cannot say which.
# - A worst-case change costs $B$ times the dual norm of $w$. Penalize that norm, and tune on the worst case.
# - Tuning on held-out rows *assumes* that they stand for the real use. That is *defensible* when you know how the table was made. *Check* it with evidence from outside the table.
#
# ## Quick checks
#
# **1.** A lasso for hospital readmission keeps one column in all 100 resamples, with a superb held-out score. What do you do first? (a) Ship it, since it is stable. (b) Raise λ to lessen its reliance on that column. (c) Find out when the column is filled in.
#
# <details><summary>Answer</summary>
#
# **(c)**: this is how a leak looks. (a) fails because a leak is in every resample. (b) shrinks the weight, but the model still rests on that column.
#
# </details>
#
# **2.** A tenth of all labels, held-out ones too, are flipped at random. A perfect classifier gets a held-out accuracy of about (a) 90%, (b) 100%, (c) 81%.
#
# <details><summary>Answer</summary>
#
# **(a)**: it disagrees with exactly the flipped labels. (b) is its true accuracy, which you cannot see. (c) counts the flips twice, as though the classifier made them too.
#
# </details>
#
# **3.** You halve the intercept and all weights of a shortlisting model. What halves? (a) The difference between the groups' shares in the top fifth. (b) The gap between their mean scores. (c) The number of decisions that a worst-case change can reverse.
#
# <details><summary>Answer</summary>
#
# **(b)**, which is why that gap can flatter a shrunken model. (a) depends on the ranking, which is the same. (c) depends on the ratio of the margin to a norm of $w$, and both have halved.
#
# </details>
#
# **To reflect on.** Take a model that you have built or relied on. Who wrote down its labels, when, and why? Which row of the checklist can you not answer?
#
# ## Further reading
#
# - Obermeyer, Powers, Vogeli and Mullainathan, [Dissecting racial bias in an algorithm used to manage the health of populations](https://doi.org/10.1126/science.aax2342) (2019), is a biased label in real life: cost stood in for need, and at the same score Black patients were sicker than White patients.
# - Goodfellow, Shlens and Szegedy, [Explaining and Harnessing Adversarial Examples](https://arxiv.org/abs/1412.6572) (2014), argue that neural networks are fooled for the same linear reason as our digit classifier.
# - Xu, Caramanis and Mannor, [Robustness and Regularization of Support Vector Machines](https://jmlr.org/papers/volume10/xu09b/xu09b.pdf) (2009), show that a norm penalty can be exactly the same thing as training against worst-case changes.
#
# The rentals are Capital Bikeshare's, prepared by Fanaee-T and Gama (2013). The digits are Alpaydin and Kaynak's, as bundled with scikit-learn.
