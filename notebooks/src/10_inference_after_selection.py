# %% [markdown]
# # 10 · Inference after selection
#
# *The lasso chose these features. How far can we trust the list, and the weights on it?*
#
# <slide>Here is a recipe that has filled many papers. Measure 50 things on 100 people. Let the lasso pick the ones that matter. Fit least squares to those, and report each weight with its 95% confidence interval. An interval that excludes zero is called **significant**, and goes in the title.</slide>

# %%
import numpy as np
from scipy import stats

from lessonlib import data, fit, path

# %% change={"n, p, seed = 100, 50, 0": "n, p, seed = 140, 40, 1"}
n, p, seed = 100, 50, 0  # change these, then Run All

# %% [markdown]
# <slide more>We use lesson 08's classical interval: an estimate plus or minus a **margin of error**.</slide> The first function gives it for all weights at once. The second follows the recipe through many studies.
#
# <details><summary>Side road: why this is lesson 08's interval</summary>
#
# There the standard error was $\sigma/\lVert\tilde X_j\rVert$, where $\tilde X_j$ is what the other columns cannot predict of column $j$. Entry $j$ on the diagonal of $(X^\top X)^{-1}$ is exactly $1/\lVert\tilde X_j\rVert^2$. Student's distribution, `stats.t`, widens the 1.96 a little, to allow for σ being estimated.
#
# </details>


# %%
def least_squares(X, y):
    """Each weight, and the margin to add and subtract for its 95% interval."""
    centred, spare = X - X.mean(axis=0), len(y) - X.shape[1] - 1
    inverse = np.linalg.inv(centred.T @ centred)
    w = inverse @ centred.T @ y
    variance = np.sum((y - y.mean() - centred @ w) ** 2) / spare
    return w, stats.t.ppf(0.975, spare) * np.sqrt(variance * inverse.diagonal())


# %%
def report(studies, truth, choosing=slice(None), estimating=slice(None)):
    """The true weight, estimate and margin of each chosen feature. All rows may do both jobs."""
    lines = []
    for X, y in zip(*studies):
        lam = 2 / np.sqrt(len(y[choosing]))  # two standard errors, since σ is 1
        chosen = fit(X[choosing], y[choosing], lam, l1_ratio=1).coef != 0
        lines.append([truth[chosen], *least_squares(X[estimating][:, chosen], y[estimating])])
    return np.hstack(lines)


# %% [markdown]
# <slide lead>We run 300 studies in which $y$ is pure noise. Every true weight is zero, so the intervals' *coverage*, the share that contain the truth, should be 95%.</slide>

# %%
nothing = np.zeros(p)
noise_studies = data.linear_data(n, nothing, seed=seed, draws=300)
in_advance = np.hstack([[nothing[:3], *least_squares(X[:, :3], y)] for X, y in zip(*noise_studies)])
naive = report(noise_studies, nothing)


def coverage(true, estimate, margin, axis=None):
    return np.mean(np.abs(estimate - true) <= margin, axis=axis)


# %% tags=["figure"]
# Figure: intervals on pure noise, for features named in advance and for the lasso's
from lessonlib.explorer import explore, slider, switch
from lessonlib.plots import BLACK, BLUE, FIT, GREEN, GREY, GUIDE, LEAST_SQUARES, NOISE, RED, SKY
from lessonlib.plots import TRUTH, bars, label_lines, note, panels, show


def draw_intervals(ax, true, estimate, margin):
    error, margin, place = (estimate - true)[:40], margin[:40], np.arange(1, 41)
    hit, low, high = np.abs(error) <= margin, error - margin, error + margin
    ax.vlines(place[hit], low[hit], high[hit], color=BLUE, linewidth=1, label="covers the truth")
    ax.vlines(place[~hit], low[~hit], high[~hit], color=RED, linewidth=2.5, label="misses")


fig, axes = panels(2, height=3.1, sharey=True)
for ax, name, lines in zip(axes, ["Named in advance", "Chosen by the lasso"], [in_advance, naive]):
    ax.axhline(0, **TRUTH)
    draw_intervals(ax, *lines)
    ax.set(title=f"{name}: coverage {coverage(*lines):.0%}", xlabel="the first 40 intervals")
axes[0].set(ylabel="weight")
show(
    fig,
    "Intervals for features named in advance nearly all cross zero. Those for features chosen "
    "by the lasso sit above or below zero, and most of them miss it.",
)

# %% [markdown]
# <slide>The interval's formula is sound: for three columns named in advance it keeps its promise. For the lasso's columns, nearly four intervals in five announce an effect that does not exist. The formula was never told that these were the best of 50.</slide>

# %% tags=["claim"]
from scipy.optimize import curve_fit

X, y = data.linear_data(30, [1, 0, 2], seed=0, correlation=0.5)
w, covariance = curve_fit(lambda F, *w: F @ w[1:] + w[0], X, y, np.ones(4))
margin = 2.0555 * covariance.diagonal()[1:] ** 0.5  # the tabulated t for 26 degrees of freedom
assert np.allclose(least_squares(X, y), [w[1:], margin], atol=1e-4)
assert abs(coverage(*in_advance) - 0.95) < 0.025 and 0.19 < coverage(*naive) < 0.26
for rows, width, rho in [(100, 50, 0), (400, 20, 0), (60, 200, 0), (100, 50, 0.5)]:
    studies = data.linear_data(rows, np.zeros(width), seed=1, correlation=rho, draws=150)
    assert coverage(*report(studies, np.zeros(width))) < 0.45 + rho / 2

# %% [markdown]
# **After this lesson you can** explain why selection breaks an interval, repair it by splitting the sample, measure how stable a selection is, and debias the lasso, knowing when that fails.
#
# **You need** [lesson 04](04_lasso_and_sparsity.ipynb), [lesson 07](07_cross_validation_without_leakage.ipynb) and Part 2 of [lesson 08](08_causal_pitfalls.ipynb). **New symbols:** a cut-off $z_0$; the standard normal density $\phi$ and distribution function $\Phi$; the selected set $A$ and its average size $k$; how often feature $j$ is selected, $\Pi_j$, and a cut-off $\Pi_0$ for that; and $\lambda_X$, the penalty when one column is predicted from the others.
#
# ## Part 1 · The price of choosing
#
# *About 30 minutes.*
#
# ### The winner's curse
#
# <slide>Strip the problem down to one true weight $w^\ast$, measured in standard errors. Its least-squares estimate is $z \sim N(w^\ast, 1)$. With uncorrelated columns the lasso soft-thresholds, so it keeps the feature when $\lvert z\rvert$ exceeds a cut-off $z_0$. In the opening, $z_0$ was 2.</slide>
#
# <slide lead>We only ever *see* the estimates that pass, and they come from a normal curve with its middle cut out. Write $\phi$ for the standard normal curve, and $\Phi$ for its area to the left of a point. The chance of passing is the area of the two tails, $P = \Phi(w^\ast - z_0) + \Phi(-w^\ast - z_0)$, and the average of what passes is</slide>
#
# $$\mathbb{E}[z \mid \text{selected}] = w^\ast + \frac{\phi(z_0 - w^\ast) - \phi(z_0 + w^\ast)}{P}.$$
#
# <slide>For $w^\ast > 0$, the estimates that pass are too large on average. Winners were partly lucky, and their estimates include the luck. This is the **winner's curse** of lesson 07, now for weights.</slide>
#
# <details><summary>Derivation: the winners' average and coverage</summary>
#
# The error $u = z - w^\ast$ is standard normal, and passes when it is above $z_0 - w^\ast$ or below $-z_0 - w^\ast$. Since $u\,\phi(u) = -\phi'(u)$, integrating $u\,\phi(u)$ over those tails gives $\phi(z_0 - w^\ast)$ and $-\phi(z_0 + w^\ast)$. Add them and divide by $P$. For the coverage, start from the 95% of errors within 1.96 of zero, take away those that were cut out, and divide by $P$.
#
# </details>


# %%
def among_selected(w, z0):
    """The chance of selection, then the mean estimate and the coverage of those selected."""
    density, below = stats.norm.pdf, stats.norm.cdf
    chance = below(w - z0) + below(-w - z0)
    cut_out = below(np.clip(z0 - w, -1.96, 1.96)) - below(np.clip(-z0 - w, -1.96, 1.96))
    covered = below(1.96) - below(-1.96) - cut_out
    return chance, w + (density(z0 - w) - density(z0 + w)) / chance, covered / chance


# %% [markdown]
# **Predict.** A true weight of 6 standard errors is almost always selected. As it weakens, what happens to the coverage of the studies that select it? Will a stricter cut-off help?

# %% tags=["figure"]
# Explorer: the estimates that get reported, and their coverage as the true weight falls
z, weights = np.linspace(-4, 10, 561), np.arange(61) / 10
fig, (left, right) = panels(2, height=3.2)
left.set(xlabel="estimate z", xlim=(-4, 10), ylim=(0, 0.42), yticks=[], title="What gets reported")
right.axhline(0.95, **NOISE)
note(right, "95%", (0, 0.95), (1, -3), **NOISE)
right.set(xlabel="true weight", xlim=(-0.2, 6.2), ylim=(-0.04, 1.04), title="Coverage if selected")


def draw(w, z0):
    bell, selected, close = stats.norm.pdf(z - w), np.abs(z) >= z0, np.abs(z - w) <= 1.96
    chance, mean, covered = among_selected(w, z0)
    left.plot(z, bell, **GUIDE)
    left.fill_between(z, bell * (selected & close), facecolor=SKY, label="selected, covers")
    left.fill_between(z, bell * (selected & ~close), facecolor=RED, label="selected, misses")
    left.axvline(w, **TRUTH, label="truth")
    so_far = weights[weights >= w]
    right.plot(so_far, among_selected(so_far, z0)[2], **FIT, marker="o", markevery=[0])
    return (
        f"Selected in {chance:.1%} of studies. In those, the estimate averages {mean:.2f} and "
        f"coverage is {covered:z.0%}."
    )


explore(
    fig,
    draw,
    "A bell curve around a true weight of 6 lies wholly beyond the cut-off of 2. Only its two "
    "thin tails miss, and coverage is 95%.",
    w=slider("true weight", weights[::2], start=6),
    z0=slider("cut-off z₀", np.arange(13) / 4, start=2),
)

# %% [markdown]
# **Try this.** (1) Lower the true weight to 1, then to 0. (2) At 1, raise the cut-off to 3.
#
# <details><summary>What you should see</summary>
#
# (1) <slide lead>With a cut-off of 2, a true weight of 1 is reported as about 2.5 on average. For a true weight of 0, coverage is zero.</slide> (The opening did a little better, since there σ was estimated and the columns were correlated by chance, which blurs the cut-off.) (2) Coverage falls to zero again.
#
# </details>

# %% tags=["figure"]
# Figure: what the selected studies report, over the true weight, for three cut-offs
truths = np.linspace(0, 6, 121)
fig, (left, right) = panels(2, height=3, sharex=True)
for z0, style, color in zip([1, 2, 3], ["-", "-.", "--"], [BLUE, GREEN, RED]):
    _, mean, covered = among_selected(truths, z0)
    left.plot(truths, mean - truths, style, color=color)
    right.plot(truths, covered, style, color=color)
    peak = (mean - truths).argmax()
    note(left, f"$z_0$ = {z0}", (truths[peak], (mean - truths)[peak]), (0, 4), color=color)
    note(right, f"{z0}", (truths[covered >= 0.8][0], 0.8), (5, -1), color=color)
right.axhline(0.95, **NOISE)
left.set(xlabel="true weight", ylabel="mean estimate − truth", ylim=(0, 3))
left.set(title="Weak winners are exaggerated")
right.set(xlabel="true weight", ylabel="coverage", title="and their intervals miss")
show(
    fig,
    "Among selected studies, the estimate most exceeds the truth for weak weights and strict "
    "cut-offs. Coverage is lowest there, and returns to 95% for strong weights.",
)

# %% [markdown]
# <slide>**The curse falls on weak effects.** A strong one would have been selected anyway, so being selected says nothing about its luck. For a true zero the exaggerations, half up and half down, cancel on average, but the very event that selects the feature makes its interval miss. A stricter cut-off reports fewer results, and exaggerates the weak ones more.</slide>

# %% tags=["claim", "identity"]
for trial, (w, z0) in enumerate([(0, 2), (1, 2), (6, 2), (1, 3), (0.5, 1)]):
    z = np.random.default_rng(trial).normal(w, 1, 500_000)
    won = z[np.abs(z) > z0]
    seen = len(won) / len(z), won.mean(), np.mean(np.abs(won - w) <= 1.96)
    assert np.allclose(among_selected(w, z0), seen, atol=[0.003, 0.06, 0.006])
assert among_selected(0, 2)[2] == 0 and among_selected(1, 3)[2] < 0.005
assert round(among_selected(1, 2)[1], 1) == 2.5 and abs(among_selected(6, 2)[2] - 0.95) < 0.005
assert all((np.diff(among_selected(w, np.arange(13) / 4)[1]) > 0).all() for w in (0.2, 1, 2))

# %% [markdown]
# ### Sample splitting
#
# <slide>In the opening, the same noise chose the features and then vouched for them. So use different noise. In **sample splitting** we choose on some of the rows, and fit least squares on the others. As far as the second part is concerned, the features really were named in advance.</slide> <slide lead>The choosing may be as wild as you like, with cross-validation, plots and second thoughts, provided that it never sees the estimating rows, or their siblings (lesson 07's groups). Here are the studies of pure noise again.</slide>

# %% tags=["nbval-check-output"] slide="printout"
split = report(noise_studies, nothing, choosing=slice(n // 2), estimating=slice(n // 2, None))
print(f"same rows twice: coverage {coverage(*naive):.0%}, margin {np.median(naive[2]):.2f}")
print(f"split in half:   coverage {coverage(*split):.0%}, margin {np.median(split[2]):.2f}")

# %% [markdown]
# <slide more>Coverage is back.</slide> <slide lead>To see the price we need something to find: 200 rows, and three real features among the 50. A real feature is *confirmed* if it is chosen and its interval then lies above zero.</slide>


# %%
def split_studies(strength, choosing_rows, seed=seed, count=150):
    truth = np.r_[[strength] * 3, np.zeros(p - 3)]
    studies = data.linear_data(200, truth, seed=seed, draws=count)
    true, estimate, margin = report(
        studies, truth, slice(choosing_rows), slice(choosing_rows, None)
    )
    chosen, confirmed = np.sum(true > 0), np.sum((true > 0) & (estimate > margin))
    return chosen / (3 * count), confirmed / (3 * count), coverage(true, estimate, margin)


# %% tags=["figure"]
# Figure: the share of real features chosen and confirmed, for each way to split 200 rows
sizes = [20, 60, 100, 140, 170]
splits = {w: np.array([split_studies(w, size) for size in sizes]) for w in (0.15, 0.3, 0.5)}

fig, axes = panels(3, height=3.1, sharey=True)
for ax, (strength, results) in zip(axes, splits.items()):
    ax.plot(sizes, results[:, 0], **LEAST_SQUARES)
    ax.plot(sizes, results[:, 1], "o-", color=GREEN)
    ax.set(xlabel="rows for choosing, of 200", ylim=(0, 1.05))
    ax.set_title(f"Weights {strength}: at best {results[:, 1].max():.0%} confirmed", size=10.5)
note(axes[1], "chosen", (sizes[2], splits[0.3][2, 0]), (-3, 3), **LEAST_SQUARES)
note(axes[1], "confirmed", (sizes[2], splits[0.3][2, 1]), (0, -17), color=GREEN)
axes[0].set(ylabel="share of real features")
show(
    fig,
    "The share of real features chosen rises with the rows given to choosing. The share confirmed "
    "peaks near an even split: it is low for weak weights and near 1 for strong ones.",
)

# %% [markdown]
# <slide>Every one of these splits covers about 95%. **Splitting buys honest intervals with lost findings.** We pay twice: the chooser misses more, and half the rows make the intervals at least $\sqrt2$ times as wide.</slide> Strong effects hardly feel it, and weak ones are mostly lost.
#
# Why select at all? Least squares on all 50 columns confirms over 90% of the weights of 0.3, but also two or three useless ones per study. Widen its intervals to allow for looking at 50 (Part 3), and it only ties with an even split. It wins with 20 columns, and loses badly with 100. <slide more>With few columns, fit them all. Splitting is for when they are many, or the choosing cannot be written down.</slide>
#
# <slide>One caution about *what* is covered. After a split, the interval is for a weight in the chosen model. Our columns are independent, so that is the true weight. With correlated columns it also includes credit from those left out, which is lesson 08's omitted-variable bias.</slide>

# %% tags=["claim"]
assert abs(coverage(*split) - 0.95) < 0.02
assert 1.41 < np.median(split[2]) / np.median(naive[2]) < 1.7
assert all(np.abs(results[:, 2] - 0.95).max() < 0.035 for results in splits.values())
assert splits[0.5][:, 1].max() > 0.9 and splits[0.15][:, 1].max() < 0.2
low, middle, high = (split_studies(0.3, size, seed=1)[1] for size in (20, 100, 170))
assert middle > 1.3 * max(low, high) and splits[0.3][:, 1].argmax() == 2
truth = np.r_[[0.3] * 3, np.zeros(47)]
studies = zip(*data.linear_data(200, truth, seed=1, draws=150))
w, margin = np.stack([least_squares(X, y) for X, y in studies], axis=1)
assert np.mean(w[:, :3] > margin[:, :3]) > 0.9 and abs(coverage(truth, w, margin) - 0.95) < 0.02
assert 2 < np.sum(np.abs(w[:, 3:]) > margin[:, 3:], axis=1).mean() < 3
for width, least, most in [(20, 0.1, 1), (50, -0.08, 0.08), (100, -1, -0.2)]:
    truth = np.r_[[0.3] * 3, np.zeros(width - 3)]
    studies = data.linear_data(200, truth, seed=2, draws=150)
    w, margin = np.stack([least_squares(X, y) for X, y in zip(*studies)], axis=1)
    margin *= np.divide(*stats.t.isf([0.025 / width, 0.025], 200 - width - 1))
    true, estimate, split_margin = report(studies, truth, slice(100), slice(100, None))
    by_splitting = np.sum((true > 0) & (estimate > split_margin)) / (3 * 150)
    assert least < np.mean(w[:, :3] > margin[:, :3]) - by_splitting < most

# %% [markdown]
# ## Part 2 · Would you get the same list again?
#
# *About 25 minutes.*
#
# ### Stability selection
#
# <slide>Splitting has a third cost: the answer depends on which rows fell where. To see how much, take the 442 diabetes patients, and hide their ten measurements among 90 **decoys**, columns of pure noise. Standardize everything, including $y$. Then run the lasso on 100 random halves, which come from 50 random cuts of the table.</slide>

# %%
patients, progression = data.diabetes()
names, y = list(patients.columns), data.standardize(progression.to_numpy())


def with_decoys(rng):
    return data.standardize(np.column_stack([patients, rng.normal(size=(len(y), 90))]))


# %%
def select_on_halves(X, y, lams, rng, cuts=50):
    """True where a weight is not zero, with shape (halves, λs, features)."""
    size = len(y) // 2
    halves = np.vstack([rng.permutation(len(y))[: 2 * size].reshape(2, size) for _ in range(cuts)])
    return path(X[halves], y[halves], lams, l1_ratio=1).coef != 0


# %%
rng, lams = np.random.default_rng(seed), 0.1 * 2 ** (np.arange(-12, 17) / 6)
X = with_decoys(rng)
selected = select_on_halves(X, y, lams, rng)
frequency = selected.mean(axis=0)  # a row for each λ

# %% tags=["figure"]
# Figure: which features each half-sample selects
lists = selected[:, lams == 0.1][:, 0]
fig, (left, right) = panels(2, height=3.4, sharey=True, width_ratios=[2, 3])
left.imshow(lists[:, :10], cmap="Greys", aspect="auto", interpolation="nearest")
left.set_xticks(range(10), labels=names)
left.set(ylabel="half-sample", title="Black: selected at λ = 0.1")
right.imshow(lists[:, 10:], cmap="Greys", aspect="auto", interpolation="nearest")
right.set(xlabel="decoy", title=f"{len(np.unique(lists, axis=0))} different lists from 100 halves")
show(
    fig,
    "A grid of half-samples against features. The columns for bmi, bp, s3 and s5 are almost "
    "solid black. The other measurements and the decoys show scattered marks.",
)

# %% [markdown]
# <slide more>Hardly any two halves agree, so no single list deserves much respect. But read down the columns. Four features are selected nearly every time, while decoys come and go.</slide> <slide>In **stability selection** we find the share $\Pi_j$ of halves that select feature $j$, and keep it if $\Pi_j \ge \Pi_0$, for a cut-off above one half.</slide>
#
# <slide more>The method comes with a guarantee. Suppose that the lasso selects $k$ of the $p$ features on average, and treats the useless ones alike and no better than the real ones.</slide> <slide lead>A useless feature is then selected with chance at most $k/p$, and in *both* halves of a cut with chance at most $(k/p)^2$. To be kept, it must do that often. So</slide>
#
# $$\mathbb{E}[\text{number of useless features kept}] \le \frac{k^2}{(2\Pi_0 - 1)\,p}.$$
#
# <details><summary>Derivation: the bound</summary>
#
# The two halves of a cut share no rows, so their luck is independent, which gives the square. One half of every cut only brings a feature to 50%, so to reach $\Pi_0$ it must be selected in both halves of at least a share $2\Pi_0 - 1$ of the cuts. That share has mean at most $(k/p)^2$. By Markov's inequality, the chance that a non-negative quantity reaches a level is at most its mean divided by that level. Add this chance over at most $p$ useless features.
#
# </details>


# %%
def bound(shares, cutoff):
    return shares.sum() ** 2 / ((2 * cutoff - 1) * len(shares))  # the shares add up to k


# %% [markdown]
# **Predict.** At a large λ, no decoy is ever selected. At a very small one, will the decoys still look unstable?

# %% tags=["figure"]
# Explorer: how often each feature is selected, against the cut-off
place = np.r_[np.arange(10) * 7, 72 + np.arange(90)]
fig, ax = panels(height=3.1)
ax.set_xticks([*place[:10], 117], labels=[*names, "90 decoys"])
ax.set(ylabel="share of halves Π", xlim=(-4, 164), ylim=(0, 1.03))


def draw(lam, cutoff):
    shares = frequency[np.searchsorted(lams, lam)]
    stable = shares >= cutoff
    bars(ax, place[:10], shares[:10], color=BLUE, linewidth=12)
    bars(ax, place[10:], shares[10:], color=np.where(stable[10:], RED, GREY), linewidth=2)
    ax.axhline(cutoff, **TRUTH, label="cut-off")
    return (
        f"Kept: {', '.join(np.compress(stable[:10], names)) or 'no measurement'}. Decoys kept: "
        f"{stable[10:].sum()}. With k = {shares.sum():.1f}, the bound is "
        f"{bound(shares, cutoff):.2f}."
    )


explore(
    fig,
    draw,
    "At a large penalty, bmi and s5 are selected in nearly every half, bp in some, and no decoy "
    "at all.",
    lam=slider("λ", lams, start=0.32),
    cutoff=slider("cut-off Π₀", np.arange(11, 21) / 20, start=0.8),
)

# %% [markdown]
# **Try this.** (1) Move λ to the far left. (2) Raise it until the bound drops below one.
#
# <details><summary>What you should see</summary>
#
# (1) Several decoys pass the cut-off, and the bound allows dozens. (2) It drops below one just past λ = 0.1, where `bmi`, `bp`, `s3` and `s5` remain.
#
# </details>
#
# <slide>**Stable does not mean real.** A decoy that is lucky in these 442 patients is lucky in most halves of them, since resampling brings no new data. At a small λ, several decoys pass the cut-off. The protection comes from keeping the lists short: decide how many false features you can bear, and let the bound set $k$, and so λ.</slide> <slide lead>At λ = 0.1 the bound is near one. It is about an average, so we test it on ten fresh sets of decoys, beside the cross-validated lasso.</slide>

# %% tags=["claim"]
from sklearn.linear_model import Lasso

assert len(np.unique(lists, axis=0)) > 85
bounds = np.array([bound(shares, 0.8) for shares in frequency])
first = np.argmax(bounds < 1)
assert list(np.compress(frequency[first, :10] >= 0.8, names)) == ["bmi", "bp", "s3", "s5"]
assert (frequency[0, 10:] >= 0.8).sum() > 2 and bounds[0] > 24 and 0.1 < lams[first] < 0.115
for trial in (1, 2):
    rng = np.random.default_rng(trial)
    assert select_on_halves(with_decoys(rng), y, lams[:1], rng, 20).mean(axis=0)[0, 10:].max() > 0.8
order, lasso = np.random.default_rng(1).permutation(442), Lasso(alpha=0.1, tol=1e-10)
theirs = [lasso.fit(X[rows], y[rows]).coef_ != 0 for rows in (order[:221], order[221:])]
assert (select_on_halves(X, y, [0.1], np.random.default_rng(1), cuts=1)[:, 0] == theirs).all()

# %%
from sklearn.linear_model import LassoCV


def contest(rng):
    X = with_decoys(rng)
    tuned = LassoCV(alphas=lams, cv=5).fit(X, y).coef_ != 0
    shares = select_on_halves(X, y, [0.1], rng).mean(axis=0)[0]
    return tuned[10:].sum(), np.sum(shares[10:] >= 0.8), bound(shares, 0.8)


# %% slide="printout"
tuned, stable, allowed = np.mean([contest(np.random.default_rng([seed, i])) for i in range(10)], 0)
print(f"decoys kept by the cross-validated lasso: {tuned:.1f} on average")
print(f"by stability selection: {stable:.1f}, against a bound of {allowed:.1f}")

# %% [markdown]
# Cross-validation lets in several decoys, and by its own lights it is right to: a few tiny false weights cost less in prediction than shrinking the real ones harder. <slide more>Stability selection admits almost none. In fairness, so does one lasso at λ = 0.1 on all the patients; what the halves add is a reason to choose that λ, and a measure of doubt for each feature.</slide> The guarantee says nothing of what is missed. Near-copies of a real feature can split the vote so that none passes, as the exercises show.

# %% tags=["claim"]
assert tuned > 3 and stable < 0.35 < allowed
tuned, stable, allowed = np.mean([contest(np.random.default_rng(s)) for s in range(1, 7)], axis=0)
assert tuned > 3 and stable < 0.4 < allowed
single = [fit(with_decoys(np.random.default_rng(s)), y, 0.1, 1).coef[10:] != 0 for s in range(40)]
assert np.sum(single) / 40 < 0.6

# %% [markdown]
# ### Refitting
#
# <slide lead>Now from the list to the weights. Selection pushes them outward, and the penalty draws them in. On the selected columns $X_A$, lesson 04's optimality conditions say that each pull is λ times the sign of its weight: $X_A^\top(y - X_A\hat w_A)/n = \lambda\operatorname{sign}(\hat w_A)$, with everything centred. Solve for the weights:</slide>
#
# $$\hat w_A = \underbrace{(X_A^\top X_A)^{-1}X_A^\top y}_{\text{least squares on } A} - \underbrace{n\lambda\,(X_A^\top X_A)^{-1}\operatorname{sign}(\hat w_A)}_{\text{shrinkage bias}}.$$
#
# <slide>With uncorrelated standardized columns, the shrinkage bias takes λ off every weight, however large. **Refitting** by least squares on the selected set $A$, also called the *post-lasso*, deletes that bias. It leaves the winner's curse in place, and every unselected weight at zero.</slide>


# %%
def refit(X, y, lam):
    w, chosen = np.zeros(X.shape[1]), fit(X, y, lam, l1_ratio=1).coef != 0
    w[chosen] = least_squares(X[:, chosen], y)[0]
    return w


# %% [markdown]
# ## Part 3 · An interval for every weight
#
# *About 40 minutes.*
#
# ### The debiased lasso
#
# <slide>Can we have an interval for *any* weight, selected or not, from all the rows, even when $p > n$? The **debiased lasso** of Zhang and Zhang, and of van de Geer, Bühlmann, Ritov and Dezeure, gets there in three steps.</slide>
#
# <slide>**Step 1: isolate the column.** In lesson 08, least squares found weight $j$ from $\tilde X_j$, what is left of column $j$ after predicting it from the others. With $p > n$ that prediction is perfect, and nothing is left. So predict with a second lasso, at a penalty $\lambda_X$.</slide> <slide>Scale what the second lasso leaves into a *probe*, $\tilde X_j/(\tilde X_j^\top X_j)$. Its inner product with $X_j$ is exactly 1, and with the other columns it is small. Apply it to any vector, and it reads off how much of $X_j$ is in there.</slide>


# %%
def probe(X, j, lam_x):
    others = np.delete(X, j, axis=1)
    left_over = X[:, j] - fit(others, X[:, j], lam_x, l1_ratio=1).predict(others)
    return left_over / (left_over @ X[:, j])


# %% [markdown]
# <slide lead>**Step 2: put back what the lasso left behind.** If $\hat w_j$ is too small, some of $X_j$ is still in the lasso's residual. Read off how much, and add it:</slide>
#
# $$\hat w_j^{\text{debiased}} = \hat w_j + \text{probe}^\top(y - X\hat w).$$
#
# <slide lead>**Step 3: see what error remains.** With noise $\varepsilon$, the residual is $\varepsilon + \sum_l X_l\,(w_l^\ast - \hat w_l)$. The probe reads the term $l = j$ in full, which turns $\hat w_j$ into $w_j^\ast$ exactly. That leaves</slide>
#
# $$\hat w_j^{\text{debiased}} - w_j^\ast = \underbrace{\text{probe}^\top\varepsilon}_{\text{noise}} + \underbrace{\sum_{l \ne j}(\text{probe}^\top X_l)\,(w_l^\ast - \hat w_l)}_{\text{remainder}}.$$
#
# <slide>The noise is normal, with standard deviation $\sigma\lVert\text{probe}\rVert$: our standard error. The remainder is a sum of *products*, as in lesson 08: how much the probe picks up of another column, times the lasso's error on that column. **The interval simply ignores the remainder.**</slide> We will come back to that.


# %%
def debias(X, ys, lam, probes):
    """Estimates and 95% margins, with a row for each study in `ys` and a column for each probe."""
    lasso = path(X, ys, [lam], l1_ratio=1)
    w, residuals = lasso.coef[:, 0], ys - lasso.predict(X)[:, 0]
    sigma = np.sqrt(np.sum(residuals**2, axis=1) / (len(X) - np.count_nonzero(w, axis=1) - 1))
    columns = np.array(list(probes.values())).T
    margins = 1.96 * np.outer(sigma, np.linalg.norm(columns, axis=0))
    return w[:, list(probes)] + residuals @ columns, margins


# %% [markdown]
# scikit-learn has no debiased lasso, but we can test ours in a special case. With $\lambda_X = 0$ and $n > p$, the probe is perpendicular to the other columns and the remainder vanishes. We should get least squares, whatever the first lasso did.

# %% tags=["nbval-check-output"]
from sklearn.linear_model import LinearRegression

bmi = names.index("bmi")
print(f"debiased, λ_X = 0: {debias(X, y[None], 0.1, {bmi: probe(X, bmi, 0)})[0].item():.4f}")
print(f"least squares:     {LinearRegression().fit(X, y).coef_[bmi]:.4f}")

# %% tags=["claim", "identity"]
from sklearn.linear_model import Lasso

exact = {j: probe(X, j, 0) for j in (11, 2, 4)}
assert np.allclose(debias(X, y[None], 0.1, exact)[0], least_squares(X, y)[0][list(exact)])
ratio = debias(X, y[None], 0, exact)[1] / least_squares(X, y)[1][list(exact)]
assert np.allclose(ratio, 1.96 / stats.t.ppf(0.975, 341))
w = fit(X, y, 0.1, 1).coef
on = w != 0
shrinkage = 442 * 0.1 * np.linalg.solve(X[:, on].T @ X[:, on], np.sign(w[on]))
assert np.allclose(refit(X, y, 0.1)[on] - shrinkage, w[on])
truth = np.r_[1, 1, 1, np.zeros(77)]
wide, target = data.linear_data(50, truth, seed=0, correlation=0.4)
second = Lasso(alpha=0.2, tol=1e-12, max_iter=10**5).fit(wide[:, 1:], wide[:, 0])
left_over = wide[:, 0] - second.predict(wide[:, 1:])
theirs, errors = left_over / (left_over @ wide[:, 0]), truth - fit(wide, target, 0.2, 1).coef
ours = debias(wide, target[None], 0.2, {0: probe(wide, 0, 0.2)})[0].item()
assert np.isclose(ours - 1, theirs @ (target - wide @ truth) + theirs @ wide[:, 1:] @ errors[1:])

# %% [markdown]
# <slide lead>Now a case that least squares cannot touch: 100 rows and 150 uncorrelated columns, of which four matter. We follow the first weight, a weak 0.2, and draw 20 tables with ten outcomes each.</slide> (The option `rho` is for later.)


# %%
def wide_tables(leading, rho=0, seed=seed):
    rng, truth = np.random.default_rng(seed), np.r_[leading, np.zeros(150 - len(leading))]
    for X in rng.normal(size=(20, 100, 150)):
        X[:, 1] = rho * X[:, 0] + np.sqrt(1 - rho**2) * X[:, 1]
        yield X, X @ truth + rng.normal(size=(10, 100))


# %%
def first_weight(leading, rho=0, lam_x=0.2, seed=seed):
    tables = wide_tables(leading, rho, seed)
    return np.hstack([debias(X, ys, 0.2, {0: probe(X, 0, lam_x)}) for X, ys in tables])[..., 0]


# %%
weak = [0.2, 0, 1, 1, 1]  # the first five true weights; the rest are zero
estimates = {
    "Lasso": [fit(X, y, 0.2, l1_ratio=1).coef[0] for X, ys in wide_tables(weak) for y in ys],
    "Refit": [refit(X, y, 0.2)[0] for X, ys in wide_tables(weak) for y in ys],
    "Debiased": first_weight(weak)[0],
}

# %% tags=["figure"]
# Figure: three estimates of a weak weight, over 200 studies
edges = np.arange(-0.275, 0.7, 0.05)
fig, axes = panels(3, height=2.9, sharex=True, sharey=True)
for ax, (name, values), color in zip(axes, estimates.items(), [RED, GREEN, BLUE]):
    ax.hist(values, edges, color=color, alpha=0.7)
    ax.axvline(weak[0], **TRUTH)
    ax.set(xlabel="estimate", ylim=(0, 55), title=f"{name}: mean {np.mean(values):.2f}")
    if zeros := np.mean(np.equal(values, 0)):
        note(ax, f"{zeros:.0%} are\nexactly 0", (-0.02, 46), (-2, 0), color=color)
note(ax, "truth", (weak[0], 50), (4, 0), **TRUTH)
axes[0].set(ylabel="studies")
fig.suptitle("Only the debiased estimates form a bell around the truth", x=0.01, ha="left")
show(
    fig,
    "Three histograms for a true weight of 0.2. The lasso piles up at zero. The refit has a "
    "spike at zero and a separate hump, mostly above the truth. The debiased estimates form one "
    "bell around the truth.",
)

# %% [markdown]
# <slide>The refit is zero more often than not, and otherwise usually too large. No "estimate ± margin" describes such a shape. The debiased estimate is one bell, only slightly short of the truth, and its interval covers 90 to 95%.</slide> Debiasing has traded the bias back for variance: where the truth is zero, the lasso is nearly always exactly right, and the debiased estimate never is. <slide more>Use the debiased estimate for intervals, and keep the lasso for prediction.</slide>

# %% tags=["claim"]
lasso, refitted, debiased = map(np.array, estimates.values())
assert 0.5 < np.mean(refitted == 0) < 0.75 and np.mean(refitted[lasso != 0] > 0.2) > 0.65
assert 0.15 < debiased.mean() < 0.2 and abs(stats.skew(debiased)) < 0.4
for trial, first in enumerate([0.2, 0, 0.8]):
    assert coverage(first, *first_weight([first, *weak[1:]], seed=trial)) > 0.9
zero = [path(X, ys, [0.2], 1).coef[:, 0, 0] for X, ys in wide_tables([0, *weak[1:]])]
assert np.mean(np.equal(zero, 0)) > 0.9

# %% [markdown]
# ### When the remainder bites
#
# <slide>The remainder is small if both its factors are. The lasso's errors are small if *the truth is sparse*. The probe picks up little of the others if *no column is nearly a combination of the rest*.</slide> <slide>Let us spoil each condition, with a first weight of 0.8. The second column becomes the first one's *twin*, with correlation ρ and a weight of 0, +1 or −1. In the *dense* world, forty other weights are 0.5.</slide>

# %%
worlds = {
    "twin 0": [0.8, 0, 1, 1],
    "twin +1": [0.8, 1, 1, 1],
    "twin −1": [0.8, -1, 1, 1],
    "dense": [0.8, 0] + [0.5] * 40,
}

# %% [markdown]
# **Predict.** As the twin's correlation rises, the first weight gets harder to measure. Will its intervals widen enough to keep covering? Does it matter whether the twin's own weight has the same sign?

# %% tags=["figure"]
# Explorer: forty debiased intervals for the first weight
from functools import cache

correlations, second_penalties = [0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99], [0.01, 0.05, 0.2]


@cache
def twin_studies(world, rho, lam_x):
    return first_weight(worlds[world], rho, lam_x)


fig, ax = panels(height=3)
ax.axhline(0, **TRUTH)
ax.set(xlabel="every fifth study", ylabel="estimate minus truth", xlim=(0, 41), ylim=(-1.5, 1.5))


def draw(rho, lam_x, world):
    estimate, margin = twin_studies(world, rho, lam_x)
    truth = worlds[world][0]
    draw_intervals(ax, truth, estimate[::5], margin[::5])
    return (
        f"Over {len(estimate)} studies: bias {estimate.mean() - truth:+z.2f}, margin "
        f"{margin.mean():.2f}, coverage {coverage(truth, estimate, margin):.0%}."
    )


explore(
    fig,
    draw,
    "With uncorrelated columns, forty short intervals scatter around the truth, and nearly all "
    "of them cover it.",
    rho=slider("correlation ρ", correlations, start=0, live=False),
    lam_x=slider("second λ", second_penalties, start=0.2, live=False),
    world=switch("other weights", list(worlds), start="twin −1"),
)

# %% [markdown]
# **Try this.** (1) Raise ρ to 0.9, and try the three twins. (2) With the twin at −1, lower the second λ, $\lambda_X$. (3) Put both sliders back, and choose the dense world.
#
# <details><summary>What you should see</summary>
#
# (1) <slide>At ρ = 0.9, with a twin of no weight, coverage slips to about 85%. With a weight of +1 it is about 75%, and with −1 under 10%.</slide> (2) The intervals double in width, and mostly cover again. (3) <slide more>In the dense world, forty weights cannot be learned from 100 rows, and coverage is 80% or so even with no correlation.</slide>
#
# </details>

# %% tags=["figure"]
# Figure: coverage and margin over the correlation, when the twin's weight is −1
fig, (left, right) = panels(2, height=3.2, sharex=True)
for lam_x, style, color in zip(second_penalties, ["o-", "^-.", "s--"], [BLUE, GREEN, RED]):
    runs = [twin_studies("twin −1", rho, lam_x) for rho in correlations]
    covered = [coverage(worlds["twin −1"][0], *run) for run in runs]
    left.plot(correlations, covered, style, color=color)
    right.plot(correlations, [run[1].mean() for run in runs], style, color=color)
for ax in (left, right):
    ax.set(xlabel="correlation ρ with the twin", xlim=(-0.03, 1.3), xticks=[0, 0.5, 0.8, 1])
left.set(ylabel="coverage", ylim=(-0.04, 1.04), title="Coverage collapses unless $λ_X$ is tiny,")
right.set(ylabel="margin", ylim=(0, 1), title="because the margin hardly grows")
for ax in (left, right):
    label_lines(ax, [f"$λ_X$ = {lam_x}" for lam_x in second_penalties], end=-1)
left.plot([0, 1], [0.95, 0.95], **NOISE)
show(
    fig,
    "With a second penalty of 0.2, coverage falls to zero as the correlation grows and the "
    "margin stays flat. With 0.01 the margin grows steeply and coverage stays far higher.",
)

# %% [markdown]
# <slide more>Twins with opposite weights nearly cancel, so the lasso drops both, and its error on the twin is large. The second lasso, shrinking as lassos do, leaves part of the twin in the probe.</slide> <slide>Both factors of the remainder are now large, and the margin knows of neither. **With correlated columns, debiased intervals can be short and wrong.** A smaller $\lambda_X$ cleans the probe, at the price of wide intervals, which is the honest answer: these data can hardly tell the twins apart.</slide> Cross-validation will not find that $\lambda_X$ for you, since it aims at predicting the column and picks about 0.1. <slide more>At ρ = 0.99, even 0.01 is not small enough.</slide>

# %% tags=["claim"]
for trial in (seed, 1):
    runs = {world: first_weight(worlds[world], 0.9, seed=trial) for world in list(worlds)[:3]}
    harmless, same, opposite = (coverage(0.8, *run) for run in runs.values())
    assert 0.8 < harmless < 0.92 and 0.63 < same < 0.85 and opposite < 0.1
    estimate, margin = first_weight(worlds["twin −1"], 0.9, 0.01, trial)
    assert coverage(0.8, estimate, margin) > 0.85
    assert 1.7 < margin.mean() / runs["twin −1"][1].mean() < 2.3
    assert 0.7 < coverage(0.8, *first_weight(worlds["dense"], seed=trial)) < 0.88
assert coverage(0.8, *twin_studies("twin −1", 0.99, 0.01)) < 0.88
tables = [X for X, _ in wide_tables(worlds["twin −1"], 0.9)][:8]
picks = [LassoCV(alphas=lams, cv=3).fit(X[:, 1:], X[:, 0]).alpha_ for X in tables]
assert 0.06 < np.median(picks) < 0.15
pairs = [path(X, ys, [0.2], 1).coef[:, 0, :2] for X, ys in wide_tables(worlds["twin −1"], 0.9)]
assert np.abs(pairs).mean() < 0.1

# %% [markdown]
# ### One hundred intervals
#
# <slide>Are intervals ever short and wrong outside simulations? The diabetes patients' `s1` and `s2` are twins, with correlation 0.9, and least squares gives them opposite weights. To measure coverage on this very table, plant those least-squares weights as the truth, and draw 400 replicas, giving each patient's residual a random sign.</slide>

# %%
planted = np.r_[fit(X[:, :10], y, 0).coef, np.zeros(90)]
signs = np.random.default_rng(seed).choice([-1, 1], (400, len(y)))
replicas = X @ planted + signs * (y - X @ planted)

# %%
intervals, replayed = {}, {}
for lam_x in [0.1, 0]:
    probes = {j: probe(X, j, lam_x) for j in range(X.shape[1])}
    intervals[lam_x] = np.squeeze(debias(X, y[None], 0.1, probes))
    replayed[lam_x] = debias(X, replicas, 0.1, probes)

# %% tags=["figure"]
# Figure: the ten measurements' intervals, and how often each covers in the replicas
fig, (left, right) = panels(2, height=3.9, sharey=True, width_ratios=[3, 2])
left.axvline(0, **GUIDE)
right.axvline(0.95, **NOISE)
for lam_x, shift, color, marker in [(0.1, -0.17, RED, "s"), (0, 0.17, BLUE, "o")]:
    (estimate, margin), rows = intervals[lam_x][:, :10], np.arange(10) + shift
    label = f"debiased, $λ_X$ = {lam_x}" if lam_x else "least squares ($λ_X$ = 0)"
    left.errorbar(estimate, rows, xerr=margin, fmt=marker, ms=4, color=color, label=label)
    right.plot(coverage(planted, *replayed[lam_x], axis=0)[:10], rows, marker, color=color)
left.set_yticks(range(10), labels=names)
left.set(xlabel="weight, with 95% interval", ylim=(9.6, -0.6), title="The shortest intervals…")
right.set(xlabel="coverage in replicas", xlim=(-0.04, 1.04), title="…can miss every time")
show(
    fig,
    "For s1, s2 and s3, debiased intervals are far shorter than those of least squares, and cover "
    "almost never. Least squares covers about 95% for all ten measurements.",
)

# %% [markdown]
# <slide more>At $\lambda_X = 0.1$, `s1` gets an interval a sixth as long as least squares gives it, and that interval never covers.</slide> <slide>The columns correlated with `s1` fail with it. The decoys are covered 95% of the time, so they would not have warned us.</slide> Nor would planting the lasso's own weights, a truth that it finds easy. <slide more>**Test an interval on your own columns, with a truth that is hard for it.** Here $n > p$, so the cure is $\lambda_X = 0$: plain least squares.</slide> (Its margins here take σ from the lasso, which makes them slightly cautious.)
#
# One danger is left. <slide>An interval is valid for a feature *named in advance*. Scan a hundred for those that exclude zero, and the winner's curse is back. The **Bonferroni correction** lets each miss with chance $0.05/p$. The chance of *any* miss is at most the sum of the $p$ chances, 5%, and then you may pick among them as you please. For $p = 100$ it replaces 1.96 by 3.48.</slide>
#
# <slide lead>The correction cannot rescue intervals that were invalid singly. Here it is on the replicas.</slide>

# %% tags=["nbval-check-output"] slide="printout"
wider = stats.norm.ppf(1 - 0.025 / X.shape[1]) / 1.96
for lam_x, (estimate, margin) in replayed.items():
    all_cover = coverage(planted, estimate, wider * margin, axis=1) == 1
    print(f"λ_X = {lam_x:<3}: all 100 intervals cover in {all_cover.mean():.0%} of replicas")

# %% tags=["figure"]
# Figure: least-squares intervals for all hundred columns, plain and with Bonferroni's correction
estimate, margin = intervals[0]
lucky, firm = np.abs(estimate) > margin, np.abs(estimate) > wider * margin
fig, ax = panels(height=3.4)
ax.axhline(0, **TRUTH)
ax.vlines(place, estimate - wider * margin, estimate + wider * margin, **GUIDE, label="Bonferroni")
ax.vlines(place, estimate - margin, estimate + margin, color=BLUE, label="95% each")
ax.plot(place[lucky & ~firm], estimate[lucky & ~firm], "x", color=RED, label="significant alone")
ax.plot(place[firm], estimate[firm], "o", color=BLACK, label="also after correction")
ax.set_xticks([*place[:10], 117], labels=[*names, "90 decoys"])
ax.set(ylabel="weight, standardized", xlim=(-4, 164), ylim=(-0.7, 0.9))
ax.set_title(f"{lucky[10:].sum()} decoys look significant; {firm[10:].sum()} after correction")
show(
    fig,
    "Intervals for ten measurements and 90 decoys. A few decoys exclude zero with the ordinary "
    "margin, and none with the wider one, which leaves bmi, bp and s5.",
)

# %% [markdown]
# <slide more>With least squares on the real patients, about one decoy in twenty looks significant, as it should. After the correction none does, while `bmi`, `bp` and `s5` stand clear.</slide> <slide>The lasso at λ = 0.1 gives `sex` exactly nothing, yet its interval allows −0.2. **A zero from the lasso is not evidence of no effect.**</slide> And all these are still weights in a regression. Whether they are *causes* is lesson 08's question.

# %% tags=["claim"]
assert round(wider * 1.96, 2) == 3.48 and round(patients.s1.corr(patients.s2), 1) == 0.9
assert planted[4] * planted[5] < 0 and round(intervals[0][1, 4] / intervals[0.1][1, 4]) == 6
assert list(np.flatnonzero(firm)) == [2, 3, 8] and 2 <= lucky[10:].sum() <= 8
assert fit(X, y, 0.1, 1).coef[1] == 0 and intervals[0][0, 1] - intervals[0][1, 1] < -0.2
for table in [X, with_decoys(np.random.default_rng(1))]:
    for lam_x in (0.1, 0):
        probes = {j: probe(table, j, lam_x) for j in range(100)}
        estimate, margin = debias(table, replicas, 0.1, probes)
        each = coverage(planted, estimate, margin, axis=0)
        together = np.mean(coverage(planted, estimate, wider * margin, axis=1) == 1)
        assert abs(each[10:].mean() - 0.95) < 0.02
        assert each[4:7].max() < 0.03 and together == 0 if lam_x else each.min() > 0.9
        assert lam_x or together > 0.94
easy = fit(X, y, 0.1, 1).coef
probes = {j: probe(X, j, 0.1) for j in (4, 5)}
flattered = debias(X, replicas + X @ (easy - planted), 0.1, probes)
assert coverage(easy[4:6], *flattered, axis=0).min() > 0.88

# %% [markdown]
# ## Summary
#
# - Choosing and testing on the same rows exaggerates weak effects, and their intervals miss.
# - Sample splitting repairs any kind of choosing, at the price of wider intervals and lost findings. With far more rows than columns, do not select at all.
# - Stability selection bounds the false entries on a list. It promises nothing about what is missed.
# - Refitting removes the shrinkage from the selected weights, and leaves the curse.
# - The debiased lasso gives an interval for every weight, even when $p > n$. It needs a sparse truth, and columns that are not nearly combinations of the others.
# - To pick freely among many valid intervals, widen them by Bonferroni's correction.
# - An ordinary interval *assumes* that the model was chosen without seeing the noise. That is *defensible* for features named in advance, or chosen on other rows. *Check* any recipe by running all of it, selection included, on your own columns with a planted truth.
#
# ## Quick checks
#
# **1.** A feature has a 95% interval of (0.01, 0.41) after being picked as the best of 50. In a fresh study, its estimate will probably be (a) about 0.21, (b) smaller, (c) larger.
#
# <details><summary>Answer</summary>
#
# **(b)**: it barely cleared two standard errors, which the best of 50 useless features would usually do. (a) would be a fair guess for a feature named in advance. (c) confuses this least-squares estimate with a shrunken lasso weight.
#
# </details>
#
# **2.** Among 1,000 features, the lasso selects 20 per half on average, and you keep those selected in 90% of halves. The bound says that (a) 90% of those kept are real, (b) at most 10% of the real ones are missed, (c) on average at most 0.5 useless ones are kept.
#
# <details><summary>Answer</summary>
#
# **(c)**: $20^2/(0.8 \times 1000)$. (a) reads a frequency of selection as a probability of being real. (b) is about misses, on which the bound is silent.
#
# </details>
#
# **3.** Which keeps an honest 95%? (a) Try twelve selection methods on one half, then fit your favourite list on the other. (b) Try twelve random splits, and report the clearest. (c) Choose λ by cross-validation, then refit on all rows.
#
# <details><summary>Answer</summary>
#
# **(a)**: nothing done on the first half touches the noise in the second. (b) selects on the second halves, so the curse returns. In (c) every row still helped to choose the features.
#
# </details>
#
# **4.** Two columns have correlation 0.98, and the debiased lasso gives each an interval as short as those of the other columns. You should (a) report them, (b) distrust them, (c) apply Bonferroni's correction, then report them.
#
# <details><summary>Answer</summary>
#
# **(b)**: the data can hardly tell the two apart, so a short interval means that the probe has not either. (a) forgets the remainder. (c) allows for looking at many intervals, and does nothing about bias in one.
#
# </details>
#
# **To reflect on.** The lasso is at least a selection that we can simulate. Think of your last analysis: which choices did you make after looking at the data, and could you write them down as a function?
#
# ## Further reading
#
# - Meinshausen and Bühlmann, [Stability selection](https://doi.org/10.1111/j.1467-9868.2010.00740.x) (2010), introduces the method and its control of false selections.
# - Shah and Samworth, *Variable selection with error control: another look at stability selection* (2013), uses both halves of each cut, as we did.
# - The debiased, or *de-sparsified*, lasso is due to [Zhang and Zhang](https://arxiv.org/abs/1110.2563) and to [van de Geer, Bühlmann, Ritov and Dezeure](https://arxiv.org/abs/1303.0518). [Javanmard and Montanari](https://jmlr.org/papers/v15/javanmard14a.html) build the probe in another way. All three appeared in 2014.
# - Dezeure, Bühlmann, Meier and Meinshausen, [High-Dimensional Inference: Confidence Intervals, p-Values and R-Software hdi](https://arxiv.org/abs/1408.4026) (2015), reviews methods for intervals with many features and compares them by simulation.
