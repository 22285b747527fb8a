# %% [markdown]
# # 15 · Capstone: three studies
#
# *When nobody tells you what the truth looks like, how do you choose a penalty and defend the choice?*
#
# <slide>Four clients each bring a table of 60 rows and 72 columns. We call them mysteries A to D. The columns come in a fixed order and in twelve groups of six, though no client knows whether either fact matters. More columns than rows: most of us would reach for the lasso, and choose λ by cross-validation. Let us do that carefully for all four.</slide>
#
# <slide lead>We compare the lasso with the best of four penalties, each at eleven **strengths**.</slide> For ridge the strength is λ. For the others λ is the strength times the standard deviation of $y$, so that one grid serves any unit.

# %%
import numpy as np

from lessonlib import data, fit, mysteries, path
from lessonlib.mysteries import NAMES, PASS_MARK, PENALTIES, STRENGTHS, candidates


# %%
def validation_errors(X, y, penalty):
    """Five-fold mean squared error at each strength. The rows are already in random order."""
    fold, total = np.arange(len(y)) % 5, 0
    for k in range(5):
        fits = candidates(X[fold != k], y[fold != k], penalty)
        total += np.sum((fits.predict(X[fold == k]) - y[fold == k]) ** 2, axis=1)
    return total / len(y)


# %%
def tuned(X, y, penalty):
    """The b and w of this penalty, at the strength with the lowest validation error."""
    fits, best = candidates(X, y, penalty), validation_errors(X, y, penalty).argmin()
    return fits.intercept[best], fits.coef[best]


habit = [mysteries.score(lambda X, y: tuned(X, y, "lasso"), name, seed=0) for name in NAMES]

# %% tags=["figure"]
# Figure: the cross-validated lasso's avoidable error on each mystery.
from lessonlib.explorer import explore, slider, switch
from lessonlib.plots import BLUE, GREY, GUIDE, HELD_OUT, NOISE, POINTS, RED, TRUTH
from lessonlib.plots import bars, curves, mark_off_frame, note, panels, show

fig, ax = panels(height=2.6)
ax.bar_label(ax.barh(NAMES, habit, color=RED, height=0.6), fmt="%.1f", padding=4)
ax.axvline(1, **TRUTH)
note(ax, "1 is the best choice of penalty and λ", (1, 3.4), (95, 1))
ax.set(xlabel="avoidable error, as a multiple of the best choice's", ylabel="mystery")
ax.set(
    ylim=(3.6, -0.5), title=f"The tuned lasso: up to {max(habit):.0f} times the best choice's error"
)
show(
    fig,
    "Four bars for the cross-validated lasso. On mystery D its error is close to the best "
    "possible, on A and B two to three times that, and on C tens of times larger.",
)

# %% [markdown]
# <slide>One client is well served. Another gets tens of times the avoidable error that a different penalty would have left. Nothing leaked, and λ was tuned by the book. But tuning λ only asks *how strongly* to believe an assumption, and we never asked *which*.</slide>

# %% tags=["claim"]
assert habit[3] < 1.6 and 1.5 < min(habit[:2]) and max(habit[:2]) < 3.5 and habit[2] > 20
assert all(mysteries.score(lambda X, y: tuned(X, y, "lasso"), "C", each) > 20 for each in (1, 2))

# %% [markdown]
# **After this lesson you can** choose between penalties on evidence, take a study from the split to a report that a sceptic would accept, and do the same with a spreadsheet that has words and gaps in it.
#
# **You need** [lesson 05](05_elastic_net.ipynb), [lesson 07](07_cross_validation_without_leakage.ipynb) and [lesson 11](11_structured_penalties.ipynb), and [lesson 09](09_regularized_classification.ipynb) for a target of classes. **New symbols:** the true intercept $b^\ast$ and weights $w^\ast$.
#
# ## Part 1 · Four mysteries
#
# *About 35 minutes.*
#
# ### How you are scored
#
# <slide lead>In every mystery the features are independent and standard normal, and $y = b^\ast + x^\top w^\ast + \varepsilon$. On a new row, a model $(b, w)$ misses by $(b^\ast - b) + x^\top(w^\ast - w) + \varepsilon$. The first term is constant, and the other two are independent with mean zero, so the cross terms vanish from the expected square:</slide>
#
# $$\mathbb E\,(y - b - x^\top w)^2 = \underbrace{(b - b^\ast)^2 + \lVert w - w^\ast\rVert^2}_{\text{excess error}} + \sigma^2.$$
#
# <slide>The **excess error** is the avoidable part, and the simulator knows it exactly. It also knows which of our 44 candidates, four penalties at eleven strengths, has the least. That one is the **oracle**: the choice you would make if you could see the truth.</slide>
#
# | Penalty | Charges for | Believes that |
# |:--|:--|:--|
# | ridge | $\tfrac12\lVert w\rVert^2$ | every column matters a little |
# | lasso | $\lVert w\rVert_1$ | a few columns matter |
# | group lasso | $\sqrt6\,\sum_g \lVert w_g\rVert$, over groups $g$ | a few whole groups matter |
# | total variation | $\sum_j \lvert w_j - w_{j-1}\rvert$, with $w_0 = 0$ | neighbours mostly share a weight |
#
# <slide>You hand in a **procedure**, a function from $X, y$ to $b, w$. Its **score** is its excess error divided by the oracle's, as a geometric mean over four fresh draws. A score of 1 matches the oracle, and 2.5 or less passes.</slide> Each draw has new rows, new weights of the same kind and a new unit for $y$, so remembering an answer is no use.
#
# ### Investigate
#
# <slide>Our clients are unusually lucky. Their noise has a quarter of the signal's standard deviation, so the true model explains $R^2 = 1/(1 + 0.25^2) = 0.94$ of the variance of $y$. That is a laboratory's figure, and few studies of people come near it. So beside this **clear** round, in which you are scored, we play a **noisy** one, with as much noise as signal and $R^2 = 0.5$.</slide>

# %% change={"seed = 1": "seed = 7", "\"noisy\": 1": "\"noisy\": 2"}
rounds = {"clear": 0.25, "noisy": 1}  # the noise's standard deviation over the signal's
seed = 1


def evidence(name, noise, penalty):
    """All that a real analyst would have: fitted weights and a validation curve."""
    X, y, _ = mysteries.draw(name, seed, noise)
    return candidates(X, y, penalty).coef / y.std(), validation_errors(X, y, penalty) / y.var()


# %% [markdown]
# **Predict.** Total variation will draw flat stretches whichever mystery you give it, and the lasso will draw a few spikes. Which can tell you that the shape is real: the fitted weights, or the validation curve?

# %% tags=["figure"]
# Explorer: one sample from each client, with the fitted weights and the validation curve.
from functools import cache

columns, cached_evidence = np.arange(1, mysteries.COLUMNS + 1), cache(evidence)
fig, (left, right) = panels(2, height=3.2, width_ratios=[3, 2])
left.vlines(np.arange(0.5, 73, 6), -0.6, 0.6, color="#E4E4E4", linewidth=0.8)
left.axhline(0, **GUIDE)
left.set(xlabel="column, in groups of six", ylabel="weight / sd(y)", ylim=(-0.6, 0.6))
right.axhline(1, **NOISE, label="predicting the mean")
right.set(xlabel="strength", ylabel="validation error / var(y)", xscale="log", yscale="log")
right.set(xlim=(0.004, 2.5), ylim=(0.04, 4))


def draw(name, noise, penalty, strength):
    (weights, curve), at = cached_evidence(name, noise, penalty), list(STRENGTHS).index(strength)
    bars(left, columns, weights[at], color=BLUE, linewidth=3)
    right.plot(STRENGTHS, curve, **HELD_OUT, marker="o", markevery=[at], label="five-fold error")
    return f"Validation error {curve[at]:.2f}. This penalty's lowest here is {curve.min():.2f}."


explore(
    fig,
    draw,
    "On the left, 72 fitted weights in groups of six. On the right, the validation error of the "
    "chosen penalty over its strength, beside the error of predicting the mean.",
    name=switch("mystery", NAMES),
    noise=switch("round", rounds),
    penalty=switch("penalty", PENALTIES),
    strength=slider("strength", STRENGTHS, start=0.1),
)

# %% [markdown]
# **Try this.** (1) Give total variation each mystery in turn, at strength 0.316. (2) For each mystery, write down the penalty that you would choose. (3) Would you be as sure in the noisy round?
#
# <details><summary>What you should see</summary>
#
# (1) <slide>Total variation draws four tidy staircases.</slide> (2) <slide more>On C one penalty is far ahead of the rest. On B nothing does really well, and the runner-up is close.</slide> (3) No. <slide more>In the noisy round the curves crowd together, and the winners' leads shrink.</slide>
#
# </details>
#
# <slide more>**The shape of a fit shows what the penalty believes. Only held-out error is evidence.**</slide>
#
# Now put your four choices in this cell and run it. A runner-up can scrape a pass, so aim for scores near 1.

# %% tags=["claim"]
lowest = {
    (name, noise): np.sort([cached_evidence(name, noise, p)[1].min() for p in PENALTIES])
    for name in NAMES
    for noise in (0.25, 1)
}
stairs = [cached_evidence(name, 0.25, "total variation")[0][7] for name in NAMES]
assert all(3 <= np.count_nonzero(np.diff(w)) < 10 for w in stairs)
assert lowest["C", 0.25][1] > 3 * lowest["C", 0.25][0] and STRENGTHS[7].round(3) == 0.316
assert lowest["B", 0.25][0] > 0.25 and lowest["B", 0.25][1] < 1.5 * lowest["B", 0.25][0]
assert all(np.divide(*lowest[n, 1][:2]) > np.divide(*lowest[n, 0.25][:2]) for n in NAMES)
drawn = [mysteries.draw("B", each) for each in range(200)]
unexplained = np.mean([np.var(y - truth.predict(X)) / y.var() for X, y, truth in drawn])
assert round(1 - unexplained, 2) == 0.94

# %% tags=["nbval-check-output"]
my_choices = {"A": "ridge", "B": "ridge", "C": "ridge", "D": "ridge"}

for name, penalty in my_choices.items():
    score = mysteries.score(lambda X, y, penalty=penalty: tuned(X, y, penalty), name, seed=2)
    verdict = "pass" if score <= PASS_MARK else "not yet"
    print(f"{name}: {penalty:16} scores {score:4.1f}  {verdict}")

# %% [markdown]
# ### The truth
#
# Stop here until you have four passes, or have given up. The next figure shows the true weights behind the samples that you explored, with the candidate that had the lowest validation error.

# %% tags=["figure"]
# Figure: the true weights of the four mysteries, and validation's choice in the clear round.
fig, axes = panels(2, rows=2, height=4.8, sharex=True, sharey=True)
for ax, name in zip(axes.flat, NAMES):
    _, target, truth = mysteries.draw(name, seed, rounds["clear"])
    found = {each: cached_evidence(name, rounds["clear"], each) for each in PENALTIES}
    winner = PENALTIES[np.argmin([curve.min() for _, curve in found.values()])]
    weights, curve = found[winner]
    ax.vlines(columns, 0, weights[curve.argmin()], color=BLUE, linewidth=2.5, label="fitted")
    ax.plot(columns, truth.coef / target.std(), **{**POINTS, "markersize": 3}, label="truth")
    ax.set(title=f"{name}: validation chose {winner}")
axes[1, 0].set(xlabel="column", ylabel="weight / sd(y)")
axes[1, 1].set(xlabel="column")
show(
    fig,
    "True and fitted weights. A has two active groups, B has 72 small weights, C has four flat "
    "stretches and D has six spikes. The fits follow the truth closely except in B.",
)

# %% [markdown]
# <slide>A is **grouped**, with two live groups out of twelve. B is **dense**: every weight counts. C is **piecewise constant**, four flat stretches, and D is **sparse**, with six columns that matter.</slide> <slide more>C has no zero weights at all, which is why the lasso was lost, yet it is the simplest of the four: four levels and three break points describe it.</slide> B has no short description, and 60 rows cannot pin down 72 unrelated numbers under any penalty.
#
# <slide lead>One sample may be luck. We repeat the contest on twelve more draws of each mystery, in both rounds. A fifth contestant is told nothing, and takes the lowest validation error among all 44 candidates.</slide>


# %%
def contest(name, seed, noise):
    """Each tuned penalty's excess error over the oracle's, and the one that validation picks."""
    X, y, truth = mysteries.draw(name, seed, noise)
    excess = np.array([mysteries.excess(candidates(X, y, each), truth) for each in PENALTIES])
    estimated = np.array([validation_errors(X, y, each) for each in PENALTIES])
    scores = excess[range(4), estimated.argmin(axis=1)] / excess.min()
    return scores, estimated.min(axis=1).argmin()


# %%
def league(name, noise, seeds=range(10, 22)):
    """The five contestants' scores, and how often validation picks the penalty that suits."""
    scores, picks = map(np.array, zip(*[contest(name, each, noise) for each in seeds]))
    scores = np.column_stack([scores, scores[range(len(picks)), picks]])
    suits = {"A": "group lasso", "B": "ridge", "C": "total variation", "D": "lasso"}[name]
    return np.exp(np.log(scores).mean(axis=0)), np.sum(picks == PENALTIES.index(suits))


leagues = {label: [league(name, noise) for name in NAMES] for label, noise in rounds.items()}

# %% tags=["figure"]
# Figure: every contestant's score on every mystery, in both rounds.
fig, axes = panels(2, height=3.3, sharey=True)
for ax, (label, noise) in zip(axes, rounds.items()):
    scores, named = map(np.array, zip(*leagues[label]))
    ax.imshow(np.log(scores), cmap="Oranges", vmin=0, vmax=6, aspect="auto")
    for (row, column), score in np.ndenumerate(scores):
        right_picks = f"\n{named[row]} right" if column == 4 else ""
        ax.text(column, row, f"{score:.1f}{right_picks}", ha="center", va="center")
    ax.axvline(3.5, **GUIDE)
    ax.set_xticks(range(5), [each.replace(" ", "\n") for each in [*PENALTIES, "validation picks"]])
    ax.set_yticks(range(4), ["A, grouped", "B, dense", "C, piecewise", "D, sparse"])
    ax.set(title=f"R² = {1 / (1 + noise**2):.2f}: the right penalty in {named.sum()} of 48 draws")
show(
    fig,
    "Two tables of scores. In the clear round each penalty is near 1 on one mystery and far above "
    "on another. In the noisy round the scores are closer together and validation often picks "
    "another penalty, yet its own score stays near 1 in both.",
)

# %% [markdown]
# <slide>In the clear round every penalty wins its own row and fails somewhere else, and validation nearly always finds the winner. In the noisy round validation picks a wrong penalty in about three draws of ten, mostly on the dense and the sparse mystery.</slide> <slide more>Yet its score stays below 1.6, because the penalties that it confuses are those that predict about equally well.</slide> <slide>**Validation finds a good predictor long before it finds the true structure.** So "the lasso won" is weak evidence that the truth is sparse.</slide>
#
# <slide more>And a structure can only win if it is *on your list*. Cross-validation ranks the assumptions that you offer, but cannot suggest one.</slide> Somebody had to ask whether the order of the columns meant anything.

# %% tags=["claim"]
again = {
    label: [league(name, noise, range(30, 30 + draws)) for name in NAMES]
    for label, noise, draws in [("clear", 0.25, 3), ("noisy", 1, 12)]
}
for each, draws in [(leagues, 12), (again, 3)]:
    (clear, sure), (noisy, unsure) = (map(np.array, zip(*each[label])) for label in rounds)
    assert clear[:, :4].argmin(axis=1).tolist() == [2, 0, 3, 1] and sure.sum() >= 3.6 * draws
    assert clear[:, :4].max(axis=0).min() > 3 and max(*clear[:, 4], *noisy[:, 4]) < 1.6
    assert 30 <= unsure.sum() <= 37 and unsure[[1, 3]].max() < unsure[[0, 2]].min()

# %% [markdown]
# ## Part 2 · A whole study: fat from a spectrum
#
# *About 40 minutes.*
#
# <slide>From here on there is no oracle. The Tecator data give the absorbance of meat samples at 100 wavelengths, and their fat content by chemistry. The order of a study's decisions is what makes its final number believable.</slide>
#
# ### 1. Write the plan, and split
#
# <slide>Suppose that a meat packer will give up the chemistry if the **root mean squared error** (RMSE) on new samples is under 2 percentage points of fat. They also ask how often there will be a *gross miss*, of over 4. The **baseline**, the model to beat, is to predict the mean.</slide> <slide lead>We will choose everything by five-fold cross-validation on three quarters of the rows, and open the last quarter once. Our copy omits 22 repeated rows, which could have landed on both sides.</slide>

# %% tags=["nbval-check-output"] slide="printout"
from sklearn.model_selection import KFold, train_test_split

spectra, fat = (table.to_numpy() for table in data.tecator())
X_train, X_test, y_train, y_test = train_test_split(spectra, fat, test_size=0.25, random_state=0)
folds = KFold(5, shuffle=True, random_state=0)
print(f"{len(y_train)} samples to work with, {len(y_test)} locked away")

# %% [markdown]
# ### 2. Look at the training rows
#
# <slide>The spectra differ mostly by an overall level. **Normalizing** a spectrum, that is, subtracting its own mean and dividing by its own standard deviation, leaves only its shape. This uses one row at a time, so it cannot leak.</slide>


# %%
def normalize(X):
    return (X - X.mean(axis=1, keepdims=True)) / X.std(axis=1, keepdims=True)


inputs = {"as measured": X_train, "normalized": normalize(X_train)}

# %% tags=["figure"]
# Figure: lean and fatty spectra, as measured and normalized.
wavelengths = np.linspace(850, 1050, 100)
fig, (left, right) = panels(2, height=3.2)
for ax, rows in zip([left, right], inputs.values()):
    curves(ax, wavelengths, rows[y_train < 10])
    curves(ax, wavelengths, rows[y_train > 30], color=RED, linestyle="--", alpha=0.6)
    ax.set(xlabel="wavelength (nm)")
note(right, "over 30% fat", (wavelengths[39], rows[y_train > 30, 39].max()), (-25, 20), color=RED)
note(right, "under 10%", (wavelengths[41], rows[y_train < 10, 41].min()), (25, -20), color=BLUE)
left.set(ylabel="absorbance", title="As measured, lean and fatty overlap")
right.set(title="Normalized, fat shows as a bump")
show(
    fig,
    "As measured, lean and fatty spectra overlap at many levels. Normalized, they fall into two "
    "bundles, and the fatty ones have a bump near 930 nanometres.",
)

# %% [markdown]
# <slide more>Fatty samples have a bump near 930 nm. Neighbouring wavelengths are almost copies of each other, which speaks for ridge; a single bump speaks for the lasso. We try both.</slide>
#
# ### 3. Compare, and read the residuals
#
# <slide>For each candidate we keep the **out-of-fold predictions**: each row as predicted by the model that did not train on it. They give the validation error, and also show *where* a model goes wrong. Standardizing the columns does pool rows, so it happens inside each fold.</slide>


# %%
def out_of_fold(X, y, l1_ratio):
    predictions = np.zeros((len(lams), len(y)))
    for train, held in folds.split(X):
        scaled = (X - X[train].mean(axis=0)) / X[train].std(axis=0)
        predictions[:, held] = path(scaled[train], y[train], lams, l1_ratio).predict(scaled[held])
    return predictions


# %%
def rmse(misses):
    return np.sqrt(np.mean(misses**2, axis=-1))


lams = np.logspace(-8, 1, 28)
predicted = {(form, r): out_of_fold(inputs[form], y_train, r) for form in inputs for r in (0, 1)}

# %% [markdown]
# **Predict.** Which will matter more, ridge against lasso or measured against normalized?

# %% tags=["figure"]
# Explorer: the validation curve, and the out-of-fold residuals at one λ.
fig, (left, right) = panels(2, height=3.4)
left.axhline(2, **NOISE)
note(left, "the packer's limit", (10, 2), (-1, -3), **NOISE)
left.set(xlabel="λ", ylabel="validation RMSE", xscale="log", xlim=(5e-9, 20), ylim=(1, 6))
right.axhline(0, **GUIDE)
right.set(xlabel="predicted fat (%)", ylabel="chemistry − prediction")
right.set(xlim=(-6, 61), ylim=(-9, 9))


def draw(form, l1_ratio, lam):
    residuals, at = y_train - predicted[form, l1_ratio], list(lams).index(lam)
    curve = rmse(residuals)
    left.plot(lams, curve, **HELD_OUT, marker="o", markevery=[at])
    right.plot(predicted[form, l1_ratio][at], residuals[at], **POINTS)
    mark_off_frame(right, predicted[form, l1_ratio][at].clip(-5, 60), residuals[at])
    return f"Validation RMSE {curve[at]:.2f}. The lowest on this curve is {curve.min():.2f}."


explore(
    fig,
    draw,
    "On the left, ridge's validation error on the spectra as measured stays above the limit of 2 "
    "at every penalty. On the right, the residuals of 144 samples against their predictions.",
    form=switch("spectra", list(inputs)),
    l1_ratio=switch("penalty", {"ridge": 0, "lasso": 1}),
    lam=slider("λ", lams, start=1e-4),
)

# %% [markdown]
# **Try this.** (1) Note the lowest error for all four settings of the switches. (2) With normalized spectra, look for a λ that leaves the residuals without a pattern.
#
# <details><summary>What you should see</summary>
#
# (1) <slide>The lowest RMSE is about 2.4 as measured and 2.0 normalized, with either penalty.</slide> (2) At every good λ the residuals form an arch. A large λ does not straighten it, and a tiny one only buries it in scatter.
#
# </details>
#
# <slide more>**The features matter more than the penalty here**, as they do on most splits of these samples, though not all.</slide> <slide>So we take normalized spectra and ridge, which has no selection to explain. But its residuals form an arch, and no λ removes it: a penalty chooses among linear models, and the relation is bent.</slide>
#
# ### 4. Mend the model
#
# <slide lead>The cheapest way to allow a bend is to pass ridge's prediction through a parabola, fitted to the same training rows. This is a new candidate, so it goes through the same folds, parabola and all.</slide>


# %%
def fat_model(X, y, X_new, lam):
    """The whole recipe, from raw spectra to the predicted fat of X_new."""
    means, spreads = normalize(X).mean(axis=0), normalize(X).std(axis=0)
    scaled, scaled_new = ((normalize(rows) - means) / spreads for rows in (X, X_new))
    ridge = fit(scaled, y, lam)
    parabola = np.polynomial.Polynomial.fit(ridge.predict(scaled), y, deg=2)
    return parabola(ridge.predict(scaled_new))


# %%
def bent_errors(X, y):
    predictions = np.zeros((len(lams), len(y)))
    for train, held in folds.split(X):
        predictions[:, held] = [fat_model(X[train], y[train], X[held], lam) for lam in lams]
    return rmse(y - predictions)


# %% tags=["nbval-check-output"] slide="printout"
bent = bent_errors(X_train, y_train)
best_lam = lams[bent.argmin()]
print(f"validation RMSE {bent.min():.2f} at λ = {best_lam:.2g}")

# %% tags=["claim"]
lowest = {key: rmse(y_train - each).min() for key, each in predicted.items()}
assert all(abs(lowest["as measured", r] - 2.4) < 0.1 for r in (0, 1))
assert all(abs(lowest["normalized", r] - 2) < 0.05 for r in (0, 1))
assert rmse(y_train - predicted["as measured", 0]).min() > 2
for r in (0, 1):
    residuals = y_train - predicted["normalized", r]
    assert all(np.polyfit(y_train - e, e, 2)[0] < 0 for e in residuals[rmse(residuals) < 2.2])
gap = inputs["normalized"][y_train > 30].mean(0) - inputs["normalized"][y_train < 10].mean(0)
assert abs(wavelengths[gap[:60].argmax()] - 930) < 5
assert len(data.tecator(keep_duplicates=True)[1]) - len(fat) == 22
normalizing_wins = 0
for split in range(6):
    X, _, y, _ = train_test_split(spectra, fat, test_size=0.25, random_state=split)
    tried = [(X, 0), (normalize(X), 0), (normalize(X), 1)]
    raw, ridge, lasso = (rmse(y - out_of_fold(rows, y, r)).min() for rows, r in tried)
    assert abs(ridge - lasso) < ridge - bent_errors(X, y).min()
    normalizing_wins += abs(ridge - lasso) < raw - ridge
assert 4 <= normalizing_wins < 6

# %% [markdown]
# <slide>Like normalizing, the parabola gains more than the choice between ridge and lasso. It is the best of our 140 candidates (five recipes at 28 values of λ).</slide> [Lesson 18](18_kernels_and_gaussian_processes.ipynb) finds a better bend. <slide more>We thought of the parabola by staring at residuals on these same folds, so the winning error has been selected for looking good. This is what the locked rows are for.</slide>
#
# ### 5. Open the test set, once
#
# <slide lead>We refit on all the training rows and predict the other 49.</slide>

# %% tags=["nbval-check-output"] slide="printout"
misses = y_test - fat_model(X_train, y_train, X_test, best_lam)
print(f"test RMSE {rmse(misses):.1f}, baseline {rmse(y_test - y_train.mean()):.1f}")
print(f"worst miss {np.abs(misses).max():.1f}")

# %% [markdown]
# <slide>So few rows give an uncertain answer, and the report needs an interval. The usual one for an RMSE is the **bootstrap**: draw 49 of the misses with replacement, recompute the RMSE, repeat, and keep the middle 95%.</slide> <slide lead>For gross misses we need only count. The **exact binomial interval**, due to Clopper and Pearson, keeps every rate under which our count would not be in the outer 2.5% on either side.</slide>

# %%
from scipy.stats import binomtest


def bootstrap_interval(misses):
    resampled = np.random.default_rng(0).choice(misses, size=(1000, len(misses)))
    return np.quantile(rmse(resampled), [0.025, 0.975])


def gross_miss_interval(misses):
    return np.array(binomtest(np.sum(np.abs(misses) > 4), len(misses)).proportion_ci())


# %% tags=["nbval-check-output"] slide="printout"
print("RMSE, by the bootstrap: {:.1f} to {:.1f}".format(*bootstrap_interval(misses)))
print("rate of gross misses:   {:.0%} to {:.0%}".format(*gross_miss_interval(misses)))

# %% [markdown]
# ### 6. Find out what you cannot claim
#
# <slide>The RMSE's interval lies wholly under 2, which seems to settle the matter. But "95%" is a promise about repeated studies, and we can test it. With the recipe frozen, we repeat the study on 200 other splits, and count how often each interval contains the value for all their test rows together.</slide>


# %%
def misses_on(split):
    X, X_new, y, y_new = train_test_split(spectra, fat, test_size=0.25, random_state=split)
    return y_new - fat_model(X, y, X_new, best_lam)


repeats = np.array([misses_on(split) for split in range(1, 201)])


# %%
def coverage(interval, long_run, repeats):
    ends = np.array([interval(each) for each in repeats])
    return ends, (ends[:, 0] <= long_run) & (long_run <= ends[:, 1])


long_run = {
    bootstrap_interval: rmse(repeats.ravel()),
    gross_miss_interval: np.mean(abs(repeats) > 4),
}

# %% tags=["figure"]
# Figure: both intervals on each of 200 splits, against the long-run value.
fig, (left, right) = panels(2, height=3.4)
for ax, name, (interval, value) in zip([left, right], ["Bootstrap", "Exact"], long_run.items()):
    ends, covers = coverage(interval, value, repeats)
    order = ends[:, 1].argsort()
    ax.vlines(range(len(ends)), *ends[order].T, color=np.where(covers[order], GREY, RED), lw=0.8)
    ax.axhline(value, **TRUTH, label="long-run value")
    ax.set(
        xlabel="splits, sorted by upper end", title=f"{name} interval: {covers.mean():.0%} cover"
    )
left.set(ylabel="RMSE", ylim=(0.6, 3.2))
note(left, "too low, and sure of it", (25, 1.55), (15, 70), color=RED)
right.set(ylabel="rate of gross misses")
right.yaxis.set_major_formatter("{x:.0%}")
right.locator_params(axis="y", steps=[5])
show(
    fig,
    "Two hundred intervals of each kind. Nearly a quarter of the bootstrap intervals lie wholly "
    "below the long-run error. Nearly all the exact intervals contain the long-run rate.",
)

# %% [markdown]
# <slide more>The bootstrap's "95%" holds only three times in four, and it nearly always errs by being too hopeful.</slide> <slide>A few rare samples are missed very badly and supply much of the squared error. Most sets of 49 hold none of the worst, and **the bootstrap can only reshuffle errors that it has seen**. The exact interval keeps its promise, because a count does not care how large a miss is.</slide> It allows for the unseen: if 7% of samples were gross misses, 49 in a row would still escape with probability $0.93^{49}$, about 3%. <slide more>We report the exact interval.</slide>
#
# <slide lead>The packer will also ask which wavelengths matter, and the lasso seems ready to say. We first refit it to 30 bootstrap samples of the training rows.</slide>

# %% tags=["claim"]
others = np.array([misses_on(split) for split in range(201, 401)])
for each in (repeats, others):
    ends, covers = coverage(bootstrap_interval, rmse(each.ravel()), each)
    assert 0.6 < covers.mean() < 0.8 and np.mean(ends[~covers, 1] < rmse(each.ravel())) > 0.85
    assert coverage(gross_miss_interval, np.mean(abs(each) > 4), each)[1].mean() >= 0.95
    squares = np.sort(each.ravel() ** 2)
    assert squares[-len(squares) // 50 :].sum() > 0.25 * squares.sum()
    assert 0.07 < np.mean(rmse(each) > 2) < 0.17
assert round(rmse(repeats.ravel()), 1) == 1.6 and round(np.mean(rmse(repeats) > 2), 1) == 0.1
assert bootstrap_interval(misses)[1] < 2 and round(0.93**49, 2) == 0.03

# %%
lasso_lam = lams[rmse(y_train - predicted["normalized", 1]).argmin()]
resamples = np.random.default_rng(0).integers(len(y_train), size=(30, len(y_train)))
shapes = data.standardize(inputs["normalized"])
kept = np.array([fit(shapes[each], y_train[each], lasso_lam, 1).coef != 0 for each in resamples])

# %% tags=["figure"]
# Figure: the wavelengths that the lasso keeps in each refit.
fig, ax = panels(height=2.8)
refit, channel = np.nonzero(kept)
ax.plot(wavelengths[channel], refit + 1, "s", color=BLUE, markersize=3)
ax.set(xlabel="wavelength (nm)", ylabel="refit")
ax.set(title=f"{len(kept)} refits give {len(np.unique(kept, axis=0))} different lists")
show(
    fig,
    "Thirty rows of marks show the wavelengths kept by each refit. They gather in loose bands, "
    "but no two rows are the same.",
)

# %% [markdown]
# <slide more>Some regions, and even a few single wavelengths, recur in nearly every refit. But there is no one list that the report could name.</slide>
#
# ### 7. Report
#
# > <slide>**Aim.** To predict the fat content of chopped meat from its spectrum, with an RMSE under 2 percentage points, and to count misses of over 4.</slide>
# >
# > <slide more>**Split.** Of 193 distinct samples from a Tecator Infratec analyser (22 repeats removed), we set 49 aside at random. All scaling and fitting for the choice took place inside five folds of the rest.</slide>
# >
# > <slide>**Choice.** Ridge regression on normalized spectra, with standardized columns and λ = 0.001, followed by a parabola. Ridge assumes that the signal is spread over similar wavelengths. This recipe was the best of our 140 candidates. The lasso did about as well as ridge, and we added the parabola after seeing curved validation residuals.</slide>
# >
# > <slide>**Result.** Test RMSE was 1.5 points, against 11.5 for predicting the mean. No sample was missed by over 4 points (exact 95% interval for the rate, 0 to 7%). On the test rows, the aim is met.</slide>
# >
# > <slide>**Limits.** Rare samples are missed badly. Over 200 further splits the RMSE was 1.6, and about one split in ten exceeded the limit, so keep spot checks by chemistry. Earlier lessons used these samples, so the test rows are not quite strangers. We know nothing about another instrument, other meats, or fat above 50%. The weights do not identify which wavelengths matter.</slide>
#
# <slide lead>This rubric marks a report, ours or yours. None of its points is for a low error.</slide>
#
# | Criterion | 2 points | 1 point |
# |:--|:--|:--|
# | Aim | A decision, a measure and a threshold, fixed beforehand | A measure only |
# | Split | Repeats handled, all fitting inside the folds, test rows used once | Sound, but not stated |
# | Choice | What the penalty assumes, all that was tried, and why this won | The winner only |
# | Result | Held-out error in the target's unit, with an interval and a baseline | A bare number |
# | Limits | Where it may fail, and what the weights do not show | General cautions |

# %% tags=["claim"]
assert kept.mean(axis=0).max() > 0.9 and len(np.unique(kept, axis=0)) == 30
assert (len(fat), len(y_test)) == (193, 49)
assert np.isclose(best_lam, 0.001) and 5 * len(lams) == 140 and 45 < fat.max() < 50
assert np.round([rmse(misses), rmse(y_test - y_train.mean())], 1).tolist() == [1.5, 11.5]
assert gross_miss_interval(misses).round(2).tolist() == [0, 0.07]
assert lams[rmse(y_train - predicted["as measured", 0]).argmin()] < 1e-4

# %% [markdown]
# ## Part 3 · Your own table
#
# *About 30 minutes, and longer with your own file.*
#
# <slide>The last study takes any CSV file with a header and one row per case. Our stand-in is 400 *simulated* flats, whose rent we predict from area, district and more.</slide>
#
# This part runs by itself. Drag your file into Jupyter's file list, and set `PATH` to its name in quotes. `TARGET` is the column to predict: numbers, or any number of classes. For the flats, try `"lift"` for two classes and `"district"` for five.

# %%
from types import SimpleNamespace

import numpy as np
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold, train_test_split

from lessonlib import fit, own_data, sklearn_args

# %%
mine = SimpleNamespace()  # emptied first, so that a failed read leaves no old result behind
PATH = own_data.EXAMPLE
TARGET = "rent"

mine.X, mine.y, notes = own_data.read(PATH, TARGET)
print(*notes, sep="\n")

# %% [markdown]
# Whenever you change that cell, run all the cells below it too. If `read` cannot be sure of something, such as whether 1.250 is over a thousand, it stops and names an argument to add after `TARGET`, as in `read(PATH, TARGET, decimal=".")`.
#
# <details><summary>Arguments and limits of <code>own_data.read</code></summary>
#
# | Your file has | Add |
# |:--|:--|
# | Numbers like 1.250 that could be read two ways | `decimal=","` or `decimal="."` |
# | Two lines above the header | `skiprows=2` |
# | An encoding that is neither Unicode nor Western European | `encoding="cp1251"` |
# | "unknown" or −999 for a missing value | `na_values=["unknown", "-999"]` |
# | Codes that only look like numbers | `dtype={"postcode": "category"}` |
# | A target of small whole numbers | `dtype={"grade": "category"}` for classes, `dtype={"grade": float}` for amounts |
# | A column to leave out | `usecols=lambda name: name != "deposit"` |
#
# Other arguments go to `pandas.read_csv`. The limits are 50 MB and 20 million cells, counting a column for each category. A study needs 30 rows, and 10 in each class. Rows with no target are left out, as are constant or unnamed columns, and text that is mostly unique or has over 200 values.
#
# </details>
#
# We split at once, and look at how each column of the training rows was read.

# %%
mine.has_classes = mine.y.dtype != float or mine.y.nunique() == 2
mine.X_train, mine.X_test, mine.y_train, mine.y_test = train_test_split(
    mine.X, mine.y, test_size=0.25, random_state=0, stratify=mine.y if mine.has_classes else None
)


# %%
for name, column in [*mine.X_train.items(), (mine.y.name, mine.y_train)]:
    known = column.dropna()
    if column.dtype == float:
        read_as = f"numbers from {known.min():g} to {known.max():g}"
    else:
        read_as = f"categories: {', '.join(sorted(known.unique(), key=str.lower))}"
    print(f"{name:>20} {column.isna().sum():4} gaps   {read_as}")

# %% [markdown]
# Look for impossible values, and for one category spelt in two ways. <slide>Of any table, ask three questions that no program can answer. **Would each column be known at the time of prediction?** A deposit of three months' rent predicts the rent perfectly. **Is each number a quantity?** A row number is not, and nor is −999 for "unknown". **Are the rows independent of each other?** If they repeat people or follow time, replace our random splits with the grouped or forward ones of lesson 07.</slide>
#
# <slide>A gap among numbers is **imputed**, or filled in, with the median. A text column is **one-hot coded**: it becomes one 0/1 column per category, and "missing" is a category too.</slide> We leave those columns unscaled, so that a rare category, with little evidence behind it, is shrunk the most. <slide more>Medians, scales and the list of categories are all learned from rows, so they go inside the pipeline.</slide>

# %%
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

fill = SimpleImputer(strategy="median", keep_empty_features=True)
prepare = make_column_transformer(
    (make_pipeline(fill, StandardScaler()), make_column_selector(dtype_include="number")),
    remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
)

# %% [markdown]
# <slide lead>Ridge and the lasso compete at eight strengths, under squared error for a number and log loss for classes.</slide> scikit-learn's `Lasso` can fail to converge when columns are near copies, as in a spectrum, so we give our exact `fit` the two methods that a pipeline needs.

# %%
from sklearn.base import BaseEstimator, RegressorMixin

from lessonlib import fit


class ExactLasso(RegressorMixin, BaseEstimator):
    def __init__(self, lam):
        self.lam = lam

    def fit(self, X, y):
        model = fit(X, y, self.lam, l1_ratio=1)
        self.intercept_, self.coef_ = model.intercept, model.coef
        return self

    def predict(self, X):
        return self.intercept_ + X @ self.coef_


# %% [markdown]
# For classes, the solver `saga` stops too early when every weight is zero. We then set the intercepts ourselves, giving each class its share of the rows.

# %%
from sklearn.linear_model import LogisticRegression


class SettledLogistic(LogisticRegression):
    def fit(self, X, y):
        if not super().fit(X, y).coef_.any():
            logs = np.log(np.unique(y, return_counts=True)[1])
            self.intercept_ = np.diff(logs) if len(logs) == 2 else logs - logs.mean()
        return self


# %%
from sklearn.linear_model import Ridge

strengths = np.logspace(-3, 0.5, 8)


def model_for(y, has_classes, strength, r):
    if has_classes:
        penalty = sklearn_args(LogisticRegression, strength, len(y), r)
        return SettledLogistic(**penalty, tol=1e-3, max_iter=10_000, random_state=0)
    return ExactLasso(strength * y.std()) if r else Ridge(**sklearn_args(Ridge, strength, len(y)))


# %%
models = [model_for(mine.y_train, mine.has_classes, s, r) for r in (0, 1) for s in strengths]
mine.search = GridSearchCV(
    Pipeline([("prepare", prepare), ("model", models[0])]),
    {"model": models},
    scoring="neg_log_loss" if mine.has_classes else "neg_mean_squared_error",
    cv=(StratifiedKFold if mine.has_classes else KFold)(5, shuffle=True, random_state=0),
    error_score="raise",
).fit(mine.X_train, mine.y_train)

# %% tags=["figure"]
# Figure: the validation curves for your table, and the winner's largest weights.
from lessonlib.plots import BEST, BLUE, GUIDE, LASSO, RIDGE, panels, show

validation = -mine.search.cv_results_["mean_test_score"].reshape(2, -1)
best_r, best_at = divmod(mine.search.best_index_, len(strengths))
features = mine.search.best_estimator_["prepare"].get_feature_names_out()
by_class = np.atleast_2d(mine.search.best_estimator_["model"].coef_)
largest = np.argsort(np.abs(by_class).ravel())[-10:]
labels = [features[each % len(features)].partition("__")[2][:24] for each in largest]
if len(by_class) > 1:
    classes = mine.search.classes_[largest // len(features)]
    labels = [f"{label} → {each:.14}" for label, each in zip(labels, classes)]

fig, (left, right) = panels(2)
left.semilogx(strengths, validation[0], **RIDGE, label="ridge")
left.semilogx(strengths, validation[1], **LASSO, label="lasso")
left.plot(strengths[best_at], validation.min(), **BEST)
left.set(xlabel="strength", ylabel="log loss" if mine.has_classes else "mean squared error")
left.set(title=f"Best of these: {['ridge', 'lasso'][best_r]} at {strengths[best_at]:.2g}")
right.barh(range(len(largest)), by_class.flat[largest], color=BLUE)
right.set_yticks(range(len(largest)), labels, parse_math=False)
right.axvline(0, **GUIDE)
right.set(xlabel="per standard deviation, or category")
right.set(title="Its largest weights" if by_class.any() else "All its weights are zero")
show(
    fig,
    "Validation curves for ridge and lasso, and the largest weights of the winner. For the flats "
    "both curves are level at small strengths, and area has the largest weight.",
)

# %% [markdown]
# <slide>For the flats, both curves are level at small strengths. With about 290 training rows and 16 columns there is little variance to remove, and "the penalty hardly mattered" is a finding to report.</slide> If your curve is still falling at either end, widen `strengths`: raw spectra need values far below 0.001.
#
# Make any changes now, for the next cells open the test set.
#
# <slide lead>On the test set we compare model and baseline row by row, so that rows which are hard for both do not blur the difference.</slide> The model's gains are lopsided, so their interval uses the **studentized bootstrap**: the mean plus or minus some standard errors, where resampling finds how many on each side.

# %% tags=["claim"]
assert round(len(mine.y_train), -1) == 290 and by_class.shape == (1, 16) and labels[-1] == "area"
assert validation[:, 0].max() < 1.03 * validation.min()

# %%
from sklearn.dummy import DummyClassifier, DummyRegressor


def losses(model, X, y):
    """Each row's squared error or, for classes, its log loss."""
    if not hasattr(model, "classes_"):
        return (y.to_numpy() - model.predict(X)) ** 2
    chances = model.predict_proba(X)[range(len(y)), np.searchsorted(model.classes_, y)]
    return -np.log(chances.clip(1e-15))


# %%
def interval_for_mean(gains):
    resampled = np.random.default_rng(0).choice(gains, (400, len(gains)))
    strays = (resampled.mean(axis=1) - gains.mean()) / resampled.std(axis=1).clip(1e-100)
    return gains.mean() - np.quantile(strays, [0.975, 0.025], method="weibull") * gains.std()


# %% slide="printout"
baseline = (DummyClassifier if mine.has_classes else DummyRegressor)().fit(
    mine.X_train, mine.y_train
)
ours, theirs = (losses(model, mine.X_test, mine.y_test) for model in (mine.search, baseline))
low, high = interval_for_mean(theirs - ours)

measure = "log loss" if mine.has_classes else "mean squared error"
print(f"{mine.y.name}, on {len(ours)} test rows: {measure} {ours.mean():.6g}")
print(f"baseline {theirs.mean():.6g}; 95% interval for the gain {low:.6g} to {high:.6g}")
if mine.has_classes:
    hits = [np.mean(model.predict(mine.X_test) == mine.y_test) for model in (mine.search, baseline)]
    print("{:.0%} classified correctly, against {:.0%} for the commonest class".format(*hits))
else:
    print(f"RMSE {np.sqrt(ours.mean()):.6g}, against {np.sqrt(theirs.mean()):.6g}")

# %% [markdown]
# <slide more>The simulated rents have noise with a standard deviation of 110, so an RMSE near that is as good as it gets.</slide> On fresh simulated flats the interval covers the true gain 93 to 96% of the time, for each of our three targets. <slide>But a bootstrap interval cannot see errors that your test rows lack, so if rare huge ones are possible, count gross misses as in Part 2.</slide>
#
# <slide more>If the interval includes zero, you have not shown that the features help, however sensible the weights look.</slide> These lines are the Result paragraph of your report. The other four are yours to write.

# %% tags=["claim"]
assert 90 < np.sqrt(ours.mean()) < 135 and low > 0  # tests/test_own_data.py measures the coverage

# %% [markdown]
# ## Summary
#
# - Tuning λ cannot rescue the wrong penalty. Put the penalty itself up for validation.
# - A fit has the shape that its penalty favours, whatever the truth. Held-out error is the evidence, and with much noise it picks a good predictor without revealing the structure.
# - Plan, split, look, compare, read the residuals, test once, report. On our spectra, the features and the bend each mattered more than ridge against lasso.
# - An interval's coverage can be tested. With few rows and rare large errors, the bootstrap promises too much.
# - Everything learned from rows, down to a median, belongs inside the folds.
# - A whole study *assumes* that a suitable structure is on its list and that future rows resemble the held-out ones. That is *defensible* when the list comes from knowing the subject and the split imitates real use. It is *checked* once, against a baseline, with an interval.
#
# ## Quick checks
#
# **1.** The group lasso keeps two groups of your columns and zeroes ten. This shows (a) that the truth is grouped, (b) that the ten are irrelevant, (c) little, until it is compared with other penalties on held-out rows.
#
# <details><summary>Answer</summary>
#
# **(c)**. (a) reads the assumption back as a finding: at a large enough λ it zeroes whole groups on the dense mystery too. (b) forgets that a zero may only mean too little evidence to pay the penalty.
#
# </details>
#
# **2.** Which step may be done to the whole table before splitting, with no leak at all? (a) Normalizing each spectrum by its own mean and spread. (b) Filling gaps with each column's median. (c) Keeping the columns most correlated with the target.
#
# <details><summary>Answer</summary>
#
# **(a)**: no row learns anything from another. (b) lets the test rows move the median, a leak though usually a tiny one. (c) uses the test targets, and can make noise look predictive.
#
# </details>
#
# **3.** Your test RMSE is 2.1 against a limit of 2. You try three more models on the test rows, and one gets 1.9. You should report (a) 1.9, (b) all four, saying that the last was chosen on the test rows and needs new data, (c) their average.
#
# <details><summary>Answer</summary>
#
# **(b)**: once rows have chosen a model, they are validation rows. (a) passes off the best of four tries as a single try. (c) describes no model that you would use.
#
# </details>
#
# **To reflect on.** Take a table from your own field. What do you know about its columns (an order, groups, signs, a network) that ridge and the lasso would both ignore? Write that knowledge as a penalty. What result would persuade you that it was wrong?
#
# ## Further reading
#
# - Hastie, Tibshirani and Tibshirani, [Extended Comparisons of Best Subset Selection, Forward Stepwise Selection, and the Lasso](https://arxiv.org/abs/1707.08692) (2017), is a contest like ours at full scale. Whether best subset or the lasso wins depends on the noise, and the relaxed lasso, a relative of the second exercise, does best overall.
# - Kapoor and Narayanan, [Leakage and the Reproducibility Crisis in ML-based Science](https://arxiv.org/abs/2207.07048) (2022), find leaks in 17 fields, sort them into eight types, and propose a reporting sheet to catch them.
# - scikit-learn's [Common pitfalls in the interpretation of coefficients of linear models](https://scikit-learn.org/stable/auto_examples/inspection/plot_linear_model_coefficient_interpretation.html) is worth reading before you explain your own weights to anyone.
