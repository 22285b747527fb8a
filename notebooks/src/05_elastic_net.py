# %% [markdown]
# # 05 · The elastic net
#
# *Can a penalty select features and still keep the similar ones together?*
#
# <slide>Measuring the fat in meat takes slow chemistry. Shining near-infrared light through it takes seconds. A Tecator Infratec Food and Feed Analyzer recorded how much light 193 samples of chopped meat absorbed at 100 wavelengths, and we would like to know which wavelengths carry the news about fat.</slide> <slide>Some samples are darker than others at every wavelength, so we first standardize each **spectrum**, one row of the table, leaving only its shape.</slide>
#
# <slide more>This looks like a job for the lasso. Let us run the study 20 times, each on 40 samples drawn at random, and mark the wavelengths that it keeps. Then we do the same for its close relative, the elastic net.</slide>

# %%
import numpy as np

from lessonlib import data, fit, path, sklearn_args

absorbance, fat = (table.to_numpy() for table in data.tecator())
spectra, wavelengths = data.standardize(absorbance.T).T, np.linspace(850, 1050, 100)


# %%
def twenty_studies(lam, r, seed=0, fat=fat):
    """The weights found by each study, and its typical error on the samples that it left out."""
    rng, weights, errors = np.random.default_rng(seed), [], []
    for _ in range(20):
        used, held_out = np.split(rng.permutation(len(fat)), [40])
        X = (spectra - spectra[used].mean(axis=0)) / spectra[used].std(axis=0)
        model = fit(X[used], fat[used], lam, r)
        weights.append(model.coef)
        errors.append(np.sqrt(np.mean((model.predict(X[held_out]) - fat[held_out]) ** 2)))
    return np.array(weights), np.array(errors)


# %% tags=["figure"]
# Figure: the spectra, and the wavelengths that each study keeps.
from functools import cache

from lessonlib.explorer import explore, slider
from lessonlib.plots import BEST, BLACK, ELASTIC_NET, GREEN, GREY, GUIDE, LASSO, LEAST_SQUARES
from lessonlib.plots import PURPLE, RED, RIDGE, curves, note, panels, show

fig, (first, *others) = panels(3, height=3.2, sharex=True)
curves(first, wavelengths, spectra[fat < 8], color=GREY, label="under 8% fat")
curves(first, wavelengths, spectra[fat > 40], color=PURPLE, alpha=0.7, label="over 40% fat")
first.set(xlabel="wavelength (nm)", ylim=(-2.2, 2.2), title="Spectra")
titles = ["The lasso keeps specks", "The elastic net, bands"]
for ax, r, title, color in zip(others, [1, 0.9], titles, [RED, GREEN]):
    study, kept = twenty_studies(0.1, r)[0].nonzero()
    ax.plot(wavelengths[kept], study + 1, "|", color=color, markeredgewidth=1.6, markersize=7)
    ax.set(xlabel="wavelength (nm)", ylabel="study", yticks=[1, 10, 20], title=title)
show(
    fig,
    "Fatty spectra have a bump near 930 nanometres. Over 20 studies the lasso keeps thin, "
    "scattered marks, and the elastic net keeps solid bands, one of them on the bump.",
)

# %% [markdown]
# <slide more>Each lasso keeps about five wavelengths and predicts well.</slide> The studies find much the same neighbourhoods, and two wavelengths are on most of the lists. <slide>But hardly any two of the lasso's lists are the same, and some 20 different wavelengths turn up on them. Neighbouring columns typically correlate at 0.998, so these are the twins of lesson 04, a hundred in a row, and noise helps to pick the winners.</slide>
#
# <slide>The elastic net swaps one tenth of the lasso's penalty for ridge's. Most weights are still exactly zero, and the predictions are as good. But now whole *bands* are kept, and every study covers the bump near 930 nm that marks the fatty spectra. Why should a tenth change so much?</slide>

# %% tags=["claim"]
assert spectra.shape == (193, 100)
assert np.median(np.diag(np.corrcoef(spectra.T), 1)).round(3) == 0.998
for seed in range(3):
    (lasso, lasso_error), (net, net_error) = (twenty_studies(0.1, r, seed) for r in (1, 0.9))
    assert 4 < np.count_nonzero(lasso) / 20 < 6 and 16 <= lasso.any(axis=0).sum() <= 26
    assert np.mean(net == 0) > 0.7 and abs(net_error.mean() / lasso_error.mean() - 1) < 0.02
    assert net[:, np.abs(wavelengths - 930) < 3].all() and lasso_error.mean() < fat.std() / 4
    assert np.sum(np.count_nonzero(lasso, axis=0) > 10) >= 2
    assert len(np.unique(lasso != 0, axis=0)) >= 19

# %% [markdown]
# **After this lesson you can** explain why the elastic net keeps similar features together, write its solver, translate `alpha` for three scikit-learn models, and choose among ridge, the lasso and the elastic net for a reason.
#
# **You need** [lesson 03](03_ridge_geometry_and_svd.ipynb) and [lesson 04](04_lasso_and_sparsity.ipynb). **New symbols:** the mix $r$. In formulas the columns $X_j$ are standardized, $y$ is centred, and $e = y - Xw$ holds the residuals.
#
# ## Part 1 · Keeping twins together
#
# *About 35 minutes.*
#
# ### Sharp corners, curved sides
#
# <slide lead>The **elastic net** charges the lasso's price and ridge's at once. The **mix** $r$ is the share that goes to L1, so $r = 1$ is the lasso and $r = 0$ is ridge:</slide>
#
# $$\frac{1}{2n}\lVert y - Xw\rVert^2 + \lambda r\,\lVert w\rVert_1 + \frac{\lambda(1-r)}{2}\lVert w\rVert^2.$$
#
# <slide>As before, a price is also a budget, and the weights within budget form a **ball**. The lasso's diamond has two properties that are easy to confuse. Its *corners* produce zeros. Its *flat sides* produce indecision: (2, 0), (1, 1) and (0, 2) all cost the same, so between twins the penalty has no opinion.</slide> <slide lead>We want the corners without the flat sides.</slide>

# %% tags=["figure"]
# Figure: the ball at three mixes.
angles = np.linspace(0, 2 * np.pi, 121)
circle = np.array([np.cos(angles), np.sin(angles)])


def ball_through(w, r):
    # Along each direction the penalty is a quadratic in the distance. This is its root.
    budget = r * np.abs(w).sum() + (1 - r) / 2 * w @ w
    slope = r * np.abs(circle).sum(axis=0)
    return circle * 2 * budget / (slope + np.sqrt(slope**2 + 2 * (1 - r) * budget))


fig, axes = panels(3, height=2.7)
for ax, r, title, color in zip(
    axes,
    [1, 0.5, 0],
    ["Lasso: flat sides", "r = 0.5: corners and curves", "Ridge: no corners"],
    [RED, GREEN, RIDGE["color"]],
):
    ax.fill(*ball_through(np.array([1, 0]), r), facecolor=(color, 0.25), edgecolor=color)
    ax.axhline(0, **GUIDE)
    ax.axvline(0, **GUIDE)
    ax.set(title=title, xlim=(-1.6, 1.6), ylim=(-1.1, 1.1), aspect="equal")
    ax.set_axis_off()
show(fig, "A diamond, a disc, and between them a shape with four corners and bulging sides.")

# %%
w_free = np.array([2.5, 0.2])


def two_weights(rho, lam, r):
    one, other = np.array([1, 1, -1, -1]), np.array([1, -1, 1, -1])
    table = np.c_[one, rho * one + np.sqrt(1 - rho**2) * other]  # correlation exactly rho
    return fit(table, table @ w_free, lam, r).coef


# %% [markdown]
# **Predict.** Two features correlate at 0.6, and least squares gives them weights (2.5, 0.2). The lasso keeps only the first. As the mix falls toward ridge, what happens to the second?

# %% tags=["figure"]
# Explorer: the ball, the contour that touches it, and the weights at the mixes passed so far.
mix_stops = np.arange(21) / 20
fig, (left, right) = panels(2, height=3.8)
left.axhline(0, **GUIDE)
left.axvline(0, **GUIDE)
left.plot(*w_free, **BEST, label="least squares")
left.set(xlabel="$w_1$", ylabel="$w_2$", xlim=(-3, 5.4), ylim=(-3.2, 3.2), aspect="equal")
right.set(xlabel="mix r (0 is ridge, 1 is the lasso)", ylabel="weight", xlim=(-0.02, 1.02))
right.set(ylim=(-0.1, 2.7))


@cache
def over_mixes(rho, lam):
    return np.array([two_weights(rho, lam, r) for r in mix_stops])


def draw(r, rho, lam):
    passed, H = mix_stops >= r, np.array([[1, rho], [rho, 1]])
    route = over_mixes(rho, lam)[passed]
    w = route[0]
    ring = circle * np.sqrt((w - w_free) @ H @ (w - w_free) / np.sum(circle * (H @ circle), axis=0))
    left.fill(*ball_through(w, r), color=GREEN, alpha=0.25, label="budget")
    left.plot(*(w_free[:, None] + ring), **LEAST_SQUARES, label="loss contour")
    left.plot(*w, "o", color=GREEN, label="elastic net")
    right.plot(mix_stops[passed], route[:, 0], "o-", color=BLACK, markevery=[0], label="w₁")
    right.plot(mix_stops[passed], route[:, 1], "s-.", color=PURPLE, markevery=[0], label="w₂")
    return f"w = ({w[0]:.2f}, {w[1]:.2f})."


explore(
    fig,
    draw,
    "A loss ellipse touches a diamond at its corner, so the second weight is zero. Beside it, "
    "the two weights are marked at a mix of 1.",
    r=slider("mix r", mix_stops, start=1),
    rho=slider("correlation ρ", [0, 0.2, 0.4, 0.6, 0.8, 0.9], start=0.6),
    lam=slider("λ", np.arange(1, 6) / 5, start=1),
)

# %% [markdown]
# **Try this.** (1) Lower the mix slowly, watching the corners and the sides. (2) At r = 0.5, lower ρ to 0.
#
# <details><summary>What you should see</summary>
#
# (1) <slide>The ball's sides bulge at once, but its corners last until $r = 0$: near zero, $\lvert w\rvert$ dwarfs $w^2$. The second weight stays at exactly zero down to a mix of 0.8, and then gets a growing share.</slide> (2) The solution returns to the corner.
#
# </details>
#
# <slide more>**The elastic net still gives exact zeros, but it lets a weak feature in more readily when it resembles a strong one.**</slide> To see why, we need its solution.

# %% tags=["claim"]
second = np.array([two_weights(0.6, 1, r)[1] for r in np.arange(21) / 20])
assert second[16] == 0 and second[15] > 0 and (np.diff(second) <= 0).all()
for lam, r in [(1, 0.5), (0.6, 0.5), (1, 0.3)]:
    assert two_weights(0, lam, r)[1] == 0 < two_weights(0.6, lam, r)[1]

# %% [markdown]
# ### Threshold, then shrink
#
# <slide>Coordinate descent, which fits one weight at a time, needs only a small change. Freeze every weight except $w_j$, and write $e$ for the residuals. Lesson 04 called $c_j = X_j^\top e/n$ the *pull* on weight $j$. Left unpenalized, the weight would move to $z_j = w_j + c_j$.</slide> Up to a constant, the objective as a function of the new value $v$ is<slide skip/>
#
# $$\tfrac12 (v - z_j)^2 + \lambda r\lvert v\rvert + \tfrac12\lambda(1-r)v^2.$$
#
# For $v > 0$ its slope is $(1 + \lambda(1-r))\,v - z_j + \lambda r$, which has a positive root only if $z_j > \lambda r$. The negative side is the mirror image, and in between the minimum is the kink at zero. <slide lead>With $S$ for soft-thresholding, which moves $z_j$ toward zero by $\lambda r$ and stops there, the best new weight is</slide>
#
# $$w_j \leftarrow \frac{S(z_j,\ \lambda r)}{1 + \lambda(1-r)}.$$
#
# <slide more>The numerator is the lasso's rule, and the denominator is ridge's.</slide>

# %%
from lessonlib.algorithms import soft_threshold


def elastic_net(X, y, lam, r, sweeps=300):
    """Coordinate descent, for standardized columns."""
    w, residuals = np.zeros(X.shape[1]), y - y.mean()
    for _ in range(sweeps):
        for j, column in enumerate(X.T):
            z = w[j] + column @ residuals / len(y)
            new = soft_threshold(z, lam * r) / (1 + lam * (1 - r))
            residuals = residuals - (new - w[j]) * column
            w[j] = new
    return w


# %% tags=["nbval-check-output"]
from sklearn.linear_model import ElasticNet

patients, progression = data.diabetes()
X, y = data.standardize(patients).to_numpy(), progression.to_numpy()
theirs = ElasticNet(alpha=5, l1_ratio=0.9, tol=1e-10).fit(X, y)
print("ours:          ", elastic_net(X, y, 5, 0.9).round(1) + 0)  # adding 0 turns -0 into 0
print("scikit-learn's:", theirs.coef_.round(1) + 0)

# %% tags=["claim"]
for r in (0, 0.3, 0.9, 1):
    assert np.allclose(elastic_net(X, y, 5, r), fit(X, y, 5, r).coef, atol=1e-6)
assert np.allclose(elastic_net(X, y, 5, 0.9), theirs.coef_, atol=1e-6)

# %% [markdown]
# ### The grouping effect
#
# <slide lead>At the solution, the pull on each weight balances the slope of its penalty, as in lesson 04's optimality (KKT) conditions. The L2 term adds $\lambda(1-r)w_j$ to that slope, so there are three cases:</slide>
#
# | The weight | The balance | So the pull is | And $\lambda(1-r)\,w_j$ equals |
# |:--|:--|:--|:--|
# | $w_j > 0$ | $c_j = \lambda r + \lambda(1-r)w_j$ | above $\lambda r$ | $c_j - \lambda r$ |
# | $w_j < 0$ | $c_j = -\lambda r + \lambda(1-r)w_j$ | below $-\lambda r$ | $c_j + \lambda r$ |
# | $w_j = 0$ | the corner holds it | between the two | 0 |
#
# Read the last two columns. <slide lead>A pull beyond $\pm\lambda r$ is moved toward zero by $\lambda r$, and a pull in between gives zero. That is the definition of the soft threshold $S(c_j, \lambda r)$. So for $r < 1$, at the solution,</slide>
#
# $$w_j = \frac{S(c_j,\ \lambda r)}{\lambda(1-r)}.$$
#
# <slide more>This cannot compute the weights, since the pulls depend on them. But it says that every weight is *the same continuous function* of its pull.</slide> <slide lead>Here are the ten weights of fits to the diabetes patients, each plotted against its own pull.</slide>


# %%
def pulls_and_weights(lam, r):
    model = fit(X, y, lam, r)
    return X.T @ (y - model.predict(X)) / len(y), model.coef


# %% tags=["figure"]
# Figure: each weight against the pull that it feels at the solution, at λ = 5.
fig, (left, right) = panels(2, height=3.1, sharex=True, sharey=True)
pull = np.linspace(-15, 15, 61)
left.plot([-5, -5, 5, 5], [-12, 0, 0, 27], **LASSO)
right.plot(pull, soft_threshold(pull, 4.5) / 0.5, **ELASTIC_NET)
for ax, r in [(left, 1), (right, 0.9)]:
    ax.plot(*pulls_and_weights(5, r), "o", color=BLACK)
    ax.set(xlabel="pull $c_j$", ylim=(-12, 27))
left.set(ylabel="weight $w_j$", title="Lasso: equal pulls, very different weights")
right.set(title="r = 0.9: the pull fixes the weight")
show(
    fig,
    "The lasso's non-zero weights are stacked on two vertical lines, at pulls of plus and minus "
    "5. The elastic net's lie on a ramp that is flat in the middle and slopes at both ends.",
)

# %% tags=["claim"]
for lam, r in [(5, 0.9), (0.3, 0.5), (20, 0.1)]:
    pull, w = pulls_and_weights(lam, r)
    assert np.allclose(w, soft_threshold(pull, lam * r) / (lam * (1 - r)))

# %% [markdown]
# <slide lead>Similar columns have similar covariances with the residual, so they feel similar pulls. On the lasso's vertical walls that tells us nothing about their weights. On the ramp, it forces them together. For two columns with correlation ρ,</slide>
#
# $$\lvert w_j - w_k\rvert \le \frac{\operatorname{sd}(y)\,\sqrt{2(1-\rho)}}{\lambda(1-r)}.$$
#
# <slide>This bound is the **grouping effect**. **Exact copies get exactly equal weights, and near copies get nearly equal ones.** As $r$ approaches 1 the ramp becomes a wall, and the guarantee is lost.</slide>
#
# <details><summary>Derivation: the bound</summary>
#
# Soft-thresholding never moves two values further apart, and a dot product is at most the product of the lengths, so
#
# $$\lambda(1-r)\,\lvert w_j - w_k\rvert \le \lvert c_j - c_k\rvert = \frac{\lvert (X_j - X_k)^\top e\rvert}{n} \le \frac{\lVert X_j - X_k\rVert\,\lVert e\rVert}{n}.$$
#
# Standardized columns have $\lVert X_j - X_k\rVert^2 = 2n(1-\rho)$. And $\lVert e\rVert \le \lVert y\rVert$, or else $w = 0$ would have been a better solution. Finally, $\lVert y\rVert$ is $\sqrt n$ times the standard deviation of $y$.
#
# </details>
#
# <slide>To watch grouping at work, hide two quantities, a strong one that drives $y$ and a weak one with a tenth of the effect. Measure each with three slightly noisy sensors, and wire the middle sensor of each trio backwards.</slide>


# %%
def sensors(seed):
    rng = np.random.default_rng(seed)
    hidden = rng.uniform(0, 20, (100, 2))
    X = hidden.repeat(3, axis=1) * [1, -1, 1, 1, -1, 1] + rng.normal(0, 0.25, (100, 6))
    return data.standardize(X), hidden @ [1, 0.1] + rng.normal(size=100)


# %%
sensor_lams = np.logspace(-1.5, 1.8, 34)


def sensor_paths(sample, r):
    """The six paths, and the largest gap in size between two weights of the strong trio."""
    weights = path(*sensors(sample), sensor_lams, r).coef.T
    return weights, np.ptp(np.abs(weights[:3]), axis=0).max()


# %% [markdown]
# **Predict.** The three strong sensors are equally good, yet the lasso treats them very differently. How far must the mix fall from 1 to halve the gap between them? And will the backwards sensor join the other two?

# %% tags=["figure"]
# Explorer: the paths of the six sensors.
sensor_mixes = [0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.97, 0.99, 1]
fig, ax = panels(height=3.2)
ax.set(xlabel="λ", ylabel="weight", xscale="log", xlim=sensor_lams[[0, -1]], ylim=(-6.5, 6.5))


def draw(r, sample):
    weights, gap = sensor_paths(sample, r)
    curves(ax, sensor_lams, weights[3:], color=GREY, alpha=1, label="weak trio")
    for w, style, name in zip(weights, ["-", "--", ":"], ["1", "2 (backwards)", "3"]):
        ax.plot(sensor_lams, w, style, color=GREEN, linewidth=2.5, label=f"strong {name}")
    return f"Largest gap in size within the strong trio: {gap:.2f}."


explore(
    fig,
    draw,
    "At a mix of 1, the lasso gives three equally good sensors paths of very different heights.",
    r=slider("mix r", sensor_mixes, start=1),
    sample=slider("sample", range(12), start=0),
)

# %% [markdown]
# **Try this.** (1) Step through the samples. (2) Lower the mix to 0.9, then to 0.5, and step through them again.
#
# <details><summary>What you should see</summary>
#
# (1) The lasso's favourite keeps changing. (2) <slide>In sample 0 the gap falls from the lasso's 3.39 to 1.81 at a mix of 0.9, then to 0.49 at 0.5, where the picture hardly depends on the sample. The backwards sensor mirrors the others, since flipping a column only flips its weight.</slide>
#
# </details>

# %% tags=["figure"]
# Figure: the gap within the strong trio over the mix, in each of the 12 samples.
gaps = np.array([[sensor_paths(sample, r)[1] for r in sensor_mixes] for sample in range(12)])
mean_gap = gaps.mean(axis=0)
fig, ax = panels(height=2.9)
curves(ax, sensor_mixes, gaps, color=GREY, alpha=0.5, label="one sample")
ax.plot(sensor_mixes, mean_gap, "o-", color=GREEN, label="mean")
ax.set(xlabel="mix r", ylabel="largest gap", ylim=(0, None))
ax.set(title=f"Going from r = 1 to 0.9 closes {1 - mean_gap[5] / mean_gap[-1]:.0%} of the gap")
show(fig, "The gap between the sensors is small at low mixes, and shoots up between 0.9 and 1.")

# %% [markdown]
# <slide more>The loss is almost flat along the direction that trades one near copy for another, so a faint preference settles the matter. **The closer the twins, the less ridge it takes.**</slide> That is half of the reason why a tenth was enough for the spectra. Part 3 has the other half.

# %% tags=["claim"]
assert [round(sensor_paths(0, r)[1], 2) for r in (1, 0.9, 0.5)] == [3.39, 1.81, 0.49]
assert len({np.abs(sensor_paths(sample, 1)[0][:3, 10]).argmax() for sample in range(12)}) == 3
for sample in range(12):
    (table, target), w = sensors(sample), sensor_paths(sample, 0.5)[0]
    bound = target.std() * np.sqrt(2 * (1 - table[:, 0] @ table[:, 2] / 100)) / (sensor_lams * 0.5)
    assert (np.abs(w[0] - w[2]) <= bound).all() and (w[:3, 0] * [1, -1, 1] > 0).all()
for rows, noise in [(30, 1), (200, 2)]:
    left_open = []
    for rho in [0.5, 0.9, 0.99]:
        drawn = data.linear_data(rows, [1, 1], seed=0, sigma=noise, correlation=rho, draws=40)
        net, lasso = (np.abs(np.diff(path(*drawn, [0.2], r).coef)).mean() for r in (0.9, 1))
        left_open.append(net / lasso)
    assert left_open == sorted(left_open, reverse=True)

# %% [markdown]
# ## Part 2 · More features than rows
#
# *About 25 minutes.*
#
# ### The lasso runs out of seats
#
# <slide>Flat sides have a second consequence. Centred columns of length $n$ live in $n - 1$ dimensions. If the lasso kept $n$ or more of them, some combination $v$ would have $Xv = 0$, and we could slide the weights along $v$ without changing a fitted value.</slide> <slide>On a flat side the penalty changes linearly as we slide, so one way or the other it does not rise, and we can go on until a weight hits zero. **The lasso never needs more than $n - 1$ features**, and when its solution is unique it never has more. On a curved side the sliding can end at a minimum with every weight alive.</slide>
#
# <slide lead>Here are 50 rows and 200 features, all of which matter.</slide>
#
# The first line holds the settings for this whole part: when you have read it, change them and run it again.

# %% change={"n, sigma, seed = 50, 1, 0": "n, sigma, seed = 24, 2, 1"}
n, sigma, seed = 50, 1, 0
seat_lams = np.logspace(-3, 1.3, 40)


def features_kept(r, n=n, seed=seed):
    sample = data.linear_data(n, np.full(200, 0.2), seed=seed, sigma=sigma)
    return np.count_nonzero(path(*sample, seat_lams, r).coef, axis=1)


# %% tags=["figure"]
# Figure: how many features are kept, over λ, at three mixes.
fig, ax = panels(height=3)
for r, look in [(0.1, {"color": GREEN}), (0.5, ELASTIC_NET), (1, LASSO)]:
    kept = features_kept(r)
    ax.semilogx(seat_lams, kept, **look)
    note(ax, f"r = {r}", (seat_lams[0], kept[0]), (1, -4 if r == 1 else 3), **look)
ax.axhline(n - 1, **GUIDE)
note(ax, "n − 1", (seat_lams[-1], n - 1), (-1, 3))
ax.set(
    xlabel="λ",
    ylabel="features kept, of 200",
    title=f"With {n} rows, the lasso stops at {kept.max()}",
)
ax.margins(y=0.12)
show(
    fig,
    "As the penalty falls, the number of features that the lasso keeps stops one short of the "
    "number of rows. With mixes of 0.5 and 0.1 it climbs past that ceiling.",
)

# %% [markdown]
# <slide more>If a study of 50 patients reports 49 genes, that number describes the study more than the disease.</slide>

# %% tags=["claim", "identity"]
for rows in [10, 30, n]:
    most = [features_kept(r, rows, seed + 1).max() for r in (1, 0.5, 0.1)]
    assert most[0] == rows - 1 < most[1] < most[2]

# %% [markdown]
# ### Two knobs, three worlds
#
# <slide lead>Which mix *predicts* best? That depends on the truth, so we build three worlds, each with 200 features, a signal of variance 4 and noise of variance 1.</slide>
#
# - **Sparse:** three independent features matter.
# - **Dense:** all 200 independent features matter equally.
# - **Grouped:** the features come in 20 blocks of ten, correlated at 0.7 within a block, and three whole blocks matter.


# %%
def world(name, rho=0.7):
    """The true weights, and the covariance matrix of the features."""
    within = rho if name == "grouped" else 0
    covariance = within * np.kron(np.eye(20), np.ones((10, 10))) + (1 - within) * np.eye(200)
    w = 1.0 * (np.arange(200) < {"sparse": 3, "dense": 200, "grouped": 30}[name])
    return 2 * w / np.sqrt(w @ covariance @ w), covariance


# %% [markdown]
# <slide>We fit 20 training sets of 50 rows at every λ and mix. Knowing the truth, we can work out each fit's **excess error**: its expected squared error on new rows, less the noise floor. Predicting zero would score 4.</slide> We also score each fit on 50 held-out rows, for use in a moment.

# %%
lams, mixes = np.logspace(-2, 1.4, 18), [0, 0.05, 0.1, 0.2, 0.4, 0.7, 0.9, 1]


def simulate(w, covariance, n=n, sigma=sigma, seed=seed, mixes=mixes):
    """Excess and held-out error, each with axes (training set, mix, λ)."""
    rng, excess, held_out = np.random.default_rng(seed), [], []
    X = rng.normal(size=(20, 2 * n, 200)) @ np.linalg.cholesky(covariance).T
    y = X @ w + rng.normal(0, sigma, (20, 2 * n))
    for r in mixes:
        fits = path(X[:, :n], y[:, :n], lams, r)
        wrong = fits.coef - w  # on a new row x this costs (x @ wrong)², plus the intercept's share
        excess.append(np.sum(wrong @ covariance * wrong, axis=2) + fits.intercept**2)
        held_out.append(np.mean((fits.predict(X[:, n:]) - y[:, None, n:]) ** 2, axis=2))
    return np.stack(excess, axis=1), np.stack(held_out, axis=1)


# %%
results = {name: simulate(*world(name)) for name in ["sparse", "dense", "grouped"]}

# %% [markdown]
# **Predict.** Here are the two parents, ridge and the lasso, which the elastic net hides at $r = 1$. In which world will some mix dip below both? As the mix falls from 1, will the best λ rise or fall?

# %% tags=["figure"]
# Explorer: excess error over λ in the three worlds, one mix at a time.
fig, axes = panels(3, height=3.1, sharex=True, sharey=True)
for ax, (name, (excess, _)) in zip(axes, results.items()):
    ax.loglog(lams, excess[:, 0].mean(axis=0), **RIDGE, label="ridge")
    ax.loglog(lams, excess[:, -1].mean(axis=0), **LASSO, label="lasso")
    ax.set(title=name.capitalize(), xlabel="λ", ylim=(0.45, 6))
axes[0].set(ylabel="excess error", yticks=[0.5, 1, 2, 4], yticklabels=[0.5, 1, 2, 4])
axes[0].minorticks_off()


def draw(r):
    lowest = []
    for ax, (name, (excess, _)) in zip(axes, results.items()):
        error = excess[:, mixes.index(r)].mean(axis=0)
        ax.plot(lams, error, **ELASTIC_NET, linewidth=3, label="elastic net")
        lowest.append(f"{name} {error.min():.2f} at λ = {lams[error.argmin()]:.2g}")
    return f"Lowest error: {'; '.join(lowest)}."


explore(
    fig,
    draw,
    "Excess error over the penalty in three worlds. The lasso dips far below ridge in the sparse "
    "one, ridge is lower in the dense one, and they are close in the grouped one.",
    r=slider("mix r", mixes, start=1),
)

# %% [markdown]
# **Try this.** Find the best mix for the grouped world. What does it cost in the sparse one?
#
# <details><summary>What you should see</summary>
#
# <slide>With groups the best mix is 0.2, with an excess error of 0.62 against the lasso's 0.78, and its neighbours are nearly as good. In the sparse world it more than triples the lasso's error, since ridge shrinks the three true weights and has no twins to average.</slide>
#
# </details>

# %% tags=["figure"]
# Figure: the excess error at every λ and mix.
fig, axes = panels(3, height=3.1, sharey=True)
for ax, (name, (excess, _)) in zip(axes, results.items()):
    error = excess.mean(axis=0)
    relative = np.log2(error / error.min())
    colours = ax.pcolormesh(np.log10(lams), range(len(mixes)), relative, vmax=2, cmap="cividis_r")
    row, column = np.unravel_index(error.argmin(), error.shape)
    ax.plot(np.log10(lams[column]), row, **BEST, label="lowest error")
    ax.set(title=name.capitalize(), xlabel="λ", xticks=[-2, -1, 0, 1])
    ax.set(xticklabels=[0.01, 0.1, 1, 10], yticks=range(len(mixes)), yticklabels=mixes)
axes[0].set(ylabel="mix r")
bar = fig.colorbar(colours, ax=axes, label="error ÷ lowest", extend="max", pad=0.02)
bar.set_ticks([0, 1, 2], labels=[1, 2, 4])
fig.suptitle("Each world has its own best mix")
show(
    fig,
    "Three maps of error over penalty and mix. The lowest point is on the lasso's edge for the "
    "sparse world, on ridge's edge for the dense one, and inside a slanting valley for the groups.",
)

# %% [markdown]
# <slide more>With groups, the two penalties share the work: L1 thins out the 17 useless blocks, while L2 averages within the useful ones. The valley slants because the threshold is $\lambda r$, so less L1 needs more λ. **Search λ afresh for every mix.**</slide>
#
# ### A fair race
#
# <slide>The stars on the maps were placed by someone who knew the truth. In a fair race each method picks its settings by 50 held-out rows, and is then judged on its excess error. The elastic net may pick any mix, the two ends included, and so has more chances to be fooled by luck.</slide>

# %%
entrants = {"ridge": [0], "elastic net": slice(None), "lasso": [-1]}  # the mixes each may use


def race(excess, held_out):
    """For each entrant, the excess error of its pick on each training set."""
    picks = [held_out[:, rows].reshape(20, -1).argmin(axis=1) for rows in entrants.values()]
    options = [excess[:, rows].reshape(20, -1) for rows in entrants.values()]
    return np.array([errors[range(20), pick] for errors, pick in zip(options, picks)])


# %% tags=["figure"]
# Figure: the excess error of each entrant's pick, on each training set.
fig, axes = panels(3, height=3)
for ax, (name, result) in zip(axes, results.items()):
    errors = race(*result)
    curves(ax, range(3), errors.T, color=GREY, alpha=0.5, label="one training set")
    ax.plot(errors.mean(axis=1), "o-", color=BLACK, label="mean, with its value above")
    ax.set(xticks=range(3), xticklabels=entrants, xlim=(-0.3, 2.3), ylim=(0, 1.22 * errors.max()))
    ax.set(title=name.capitalize())
    for place, mean in enumerate(errors.mean(axis=1)):
        ax.text(place, 1.1 * errors.max(), f"{mean:.2f}", ha="center", weight="bold")
axes[0].set(ylabel="excess error")
show(
    fig,
    "After honest tuning the elastic net matches the lasso in the sparse world, is close to "
    "ridge in the dense world, and has the lowest mean error in the grouped world.",
)

# %% [markdown]
# <slide more>Backing the wrong parent can multiply the error several times over.</slide> <slide>In the sparse and dense worlds the tuned elastic net is within 10% of the better parent, and with groups it beats both, by a modest margin. **Tuning the mix is insurance with a small premium.**</slide> Nobody does well in the dense world, because its 200 features are independent. As lesson 04 showed, correlated ones can be much kinder.

# %% tags=["claim"]
sparse, dense, grouped = (excess.mean(axis=0).min(axis=1) for excess, _ in results.values())
assert sparse.argmin() == 7 and dense.argmin() == 0 and grouped.argmin() == 3
assert list(grouped[[3, 7]].round(2)) == [0.62, 0.78] and sparse[3] > 3 * sparse[7]
assert grouped[2:5].max() < 1.1 * grouped[3]
best_lams = results["grouped"][0].mean(axis=0).argmin(axis=1)
assert (np.diff(best_lams[1:]) <= 0).all() and best_lams[1] > best_lams[-1]
sparse, dense, grouped = (race(*result).mean(axis=1) for result in results.values())
assert sparse[0] > 4 * sparse[2] and 3 < dense[0] < dense[2] and grouped.argmin() == 1
assert sparse[1] < 1.1 * sparse[2] and dense[1] < 1.1 * dense[0]
for rows, noise, rho in [(30, 0.5, 0.9), (70, 1.5, 0.5)]:
    sparse, dense, grouped = (
        race(*simulate(*world(name, rho), rows, noise, 1, [0, 0.2, 0.7, 1])).mean(axis=1)
        for name in results
    )
    assert sparse[1] < 1.1 * sparse[2] and dense[1] < 1.1 * dense[0] and grouped.argmin() == 1

# %% [markdown]
# ## Part 3 · Back to the meat
#
# *About 20 minutes.*
#
# ### Three models in scikit-learn
#
# <slide lead>scikit-learn calls the strength `alpha` in all three models, but `Ridge` *sums* its squared errors where the other two average them.</slide>
#
# | Model | Minimizes | For our λ and $r$ |
# |:--|:--|:--|
# | `Ridge`, `RidgeCV` | $\lVert e\rVert^2 + \alpha\lVert w\rVert^2$ | `alpha` $= n\lambda$ |
# | `Lasso`, `LassoCV` | $\frac{1}{2n}\lVert e\rVert^2 + \alpha\lVert w\rVert_1$ | `alpha` $= \lambda$ |
# | `ElasticNet`, `ElasticNetCV` | our objective | `alpha` $= \lambda$, `l1_ratio` $= r$ |
#
# <slide more>So `ElasticNet(alpha=1, l1_ratio=0)` is not `Ridge(alpha=1)`. It is $n$ times stronger.</slide> We take 100 samples for training, and confirm all three rows.

# %% tags=["nbval-check-output"]
from sklearn.linear_model import Lasso, Ridge

train, test = np.split(np.random.default_rng(0).permutation(len(fat)), [100])
scaled = (spectra - spectra[train].mean(axis=0)) / spectra[train].std(axis=0)

for model, r in [(Ridge, 0), (Lasso, 1), (ElasticNet, 0.9)]:
    arguments = sklearn_args(model, lam=0.5, n=len(train), l1_ratio=r)
    w = model(**arguments, tol=1e-10, max_iter=100_000).fit(scaled[train], fat[train]).coef_
    agree = np.allclose(w, fit(scaled[train], fat[train], 0.5, r).coef, atol=1e-4)
    print(f"{model.__name__:10} {arguments} agrees with fit: {agree}")

# %% [markdown]
# <slide>`RidgeCV`, `LassoCV` and `ElasticNetCV` choose their own settings by **cross-validation**: they cut the training rows into five parts, hold out each part in turn, and refit on all the rows with the settings that had the lowest average held-out error.</slide> Lesson 07 builds this from scratch, and shows why the scaling strictly belongs inside it.
#
# <slide more lead>We train all three on 100 meat samples, and test them on the rest.</slide> We crowd the candidate mixes toward 1, where these fits change fastest. Coordinate descent is slow on near-copies, so raise `max_iter`: a convergence warning means that the zeros cannot be trusted yet.

# %%
from sklearn.linear_model import ElasticNetCV, LassoCV, RidgeCV

alphas = np.logspace(-2, 0, 9)
searches = [
    RidgeCV(alphas=len(train) * np.logspace(-4, 0, 9), cv=5, scoring="neg_mean_squared_error"),
    LassoCV(alphas=alphas, cv=5, max_iter=100_000),
    ElasticNetCV(alphas=alphas, l1_ratio=[0.5, 0.9, 0.97, 1], cv=5, max_iter=100_000),
]

# %% slide="printout"
for search in searches:
    search.fit(scaled[train], fat[train])
    error = np.sqrt(np.mean((search.predict(scaled[test]) - fat[test]) ** 2))
    name, kept = type(search).__name__, np.count_nonzero(search.coef_)
    print(f"{name:12} alpha {search.alpha_:.3f}, keeps {kept:3}, test error {error:.2f}")
print("The elastic net's mix:", searches[-1].l1_ratio_)

# %% [markdown]
# <slide>A dead heat: all three miss by a little over 2 percentage points (root mean square), on fat contents from 1% to 49%. When columns are near-copies, very different weights make the same predictions, so **held-out error cannot tell you which weights to believe**. Offered four mixes, the elastic net's search took the plain lasso, and nothing in it rewards a stable list.</slide>

# %% tags=["claim"]
errors = [np.sqrt(np.mean((s.predict(scaled[test]) - fat[test]) ** 2)) for s in searches]
assert 2 < min(errors) and max(errors) < min(errors) + 0.05 < 2.3
assert searches[-1].l1_ratio_ == 1
assert round(fat.min()) == 1 and round(fat.max()) == 49
assert all(alphas[0] < search.alpha_ < alphas[-1] for search in searches[1:])

# %% [markdown]
# ### Would another study agree?
#
# <slide lead>We return to the 20 studies of 40 meat samples. Their **agreement** is the correlation between two studies' weights, averaged over all pairs.</slide>

# %%
studies = {r: twenty_studies(0.1, r) for r in [0, 0.1, 0.3, 0.5, 0.7, 0.9, 0.97, 0.99, 0.997, 1]}


def agreement(weights):
    return np.corrcoef(weights)[np.triu_indices(len(weights), 1)].mean()


# %% [markdown]
# **Predict.** As the mix falls from 1, which will change first: the error, or the agreement between studies?

# %% tags=["figure"]
# Explorer: the weights of the 20 studies, over the wavelengths.
fig, ax = panels(height=3.3)
ax.set(xlabel="wavelength (nm)", ylabel="weight ÷ largest weight", xlim=(848, 1052))
ax.set(ylim=(-1.05, 1.05))


def draw(r):
    weights, errors = studies[r]
    shares = weights / np.abs(weights).max()
    curves(ax, wavelengths, shares, color=GREEN, alpha=0.5, label="20 studies, λ = 0.1")
    return (
        f"Wavelengths kept: {np.count_nonzero(weights) / 20:.0f}. Held-out error: "
        f"{errors.mean():.2f}. Agreement: {agreement(weights):.2f}."
    )


explore(
    fig,
    draw,
    "Twenty lasso fits to the spectra are narrow spikes, whose places and heights differ.",
    r=slider("mix r", studies, start=1),
)

# %% [markdown]
# **Try this.** Choose a mix for an engineer who must build a cheap meter from a few light sources, and one for a chemist who wants to know where fat absorbs.
#
# <details><summary>What you should see</summary>
#
# <slide>The engineer can take the lasso, since any of its short lists will do. The chemist needs the hills into which the spikes merge by $r = 0.9$, and should remember that a wavelength can earn a weight by cancelling something else, such as water.</slide>
#
# </details>

# %% tags=["figure"]
# Figure: error, agreement and the length of the list, over the mix.
fig, axes = panels(3, height=2.8, sharex=True)
scores = [(e.mean(), agreement(w), np.count_nonzero(w) / 20) for w, e in studies.values()]
labels = ["held-out error", "agreement", "wavelengths kept"]
titles = ["The error is flat", "Agreement comes early", "The list grows steadily"]
for ax, score, label, title in zip(axes, np.transpose(scores), labels, titles):
    ax.plot(list(studies), score, "o-", color=GREEN, markersize=4)
    ax.set(xlabel="mix r", ylabel=label, title=title, ylim=(0, 1.15 * score.max()))
show(
    fig,
    "As the mix falls from 1, error stays level, agreement jumps within the first tenth, and "
    "the number of wavelengths kept rises steadily to 100.",
)

# %% [markdown]
# <slide more>From the lasso to $r = 0.9$, agreement climbs from 0.57 to 0.89, and the error does not move.</slide> A larger λ would steady the lasso too, but at a cost in error. <slide more>**Among near copies, a little ridge buys stable weights, and the price is a longer list.**</slide>

# %% tags=["claim"]
assert [round(agreement(studies[r][0]), 2) for r in (1, 0.9)] == [0.57, 0.89]
for lam, draw_seed in [(0.1, 0), (0.1, 1), (0.03, 2), (0.3, 3)]:
    (lasso, lasso_error), (net, net_error) = (twenty_studies(lam, r, draw_seed) for r in (1, 0.9))
    assert 1 - agreement(net) < 0.5 * (1 - agreement(lasso))
    assert abs(net_error.mean() / lasso_error.mean() - 1) < 0.03
firmer, errors = twenty_studies(0.3, 1)
assert agreement(firmer) > 0.7 and errors.mean() > 1.05 * studies[1][1].mean()

# %% [markdown]
# <slide lead>But was a tenth so little ridge? Record fat as a fraction in place of per cent, and divide λ by 100 too, so that the lasso keeps just the same wavelengths.</slide>

# %% tags=["nbval-check-output"] slide="printout"
for unit, scale in [("per cent", 1), ("fraction", 0.01)]:
    lasso, net = (twenty_studies(0.1 * scale, r, fat=fat * scale)[0] for r in (1, 0.9))
    print(f"{unit}: agreement {agreement(lasso):.2f} at r = 1, {agreement(net):.2f} at r = 0.9")

# %% [markdown]
# <slide more>The gain in agreement has nearly gone.</slide> <slide>The L1 term pushes on a weight with $\lambda r$, whatever its size, but the L2 term pushes with $\lambda(1-r)\lvert w_j\rvert$. Make the weights a hundred times smaller, and ridge's part fades beside the lasso's. **What a mix does depends on the unit of $y$.** Our tenth went far because fat in per cent makes large weights. Standardize $y$ before you borrow anyone's mix.</slide>

# %% tags=["claim"]
for lam, draw_seed in [(0.1, 0), (0.03, 1), (0.3, 2)]:
    per_cent, fraction = (
        [agreement(twenty_studies(lam * c, r, draw_seed, fat * c)[0]) for r in (1, 0.9)]
        for c in (1, 0.01)
    )
    assert np.isclose(per_cent[0], fraction[0]) and np.diff(fraction) < 0.2 * np.diff(per_cent)

# %% [markdown]
# ### Which one?
#
# | You believe, or need | Start with | Our evidence |
# |:--|:--|:--|
# | Many small effects, and no need for a list | Ridge | The dense world |
# | A few strong effects, or any short list that predicts | Lasso | The sparse world; the engineer |
# | Some correlated groups matter, or the list must replicate | Elastic net | The grouped world; the chemist |
# | You cannot say | Elastic net, tuning both knobs, with both parents as candidates | The race |
#
# <slide more>"More features than rows" is not in the table. All three worlds had that, and they had three different winners.</slide>
#
# ## Summary
#
# - The elastic net's ball has corners, which give zeros, and curved sides, which give one answer where the lasso is undecided.
# - Its update thresholds at $\lambda r$ and then divides by $1 + \lambda(1-r)$.
# - Similar columns get similar weights, and more than $n - 1$ can be kept.
# - `alpha` is λ in `Lasso` and `ElasticNet`, and $n\lambda$ in `Ridge`. The effect of a mix depends on the unit of $y$.
# - The elastic net *assumes* that many features are useless, and that features which move together act together. That is *defensible* for repeated measurements of one thing, and not when one twin is the cause and the other a bystander. *Check* predictions on held-out data, and the list by refitting on other samples.
#
# ## Quick checks
#
# **1.** One standardized feature has a least-squares weight of 3. With λ = 2 and $r = 0.5$ its weight is (a) 1, (b) 2, (c) 0.5.
#
# <details><summary>Answer</summary>
#
# **(a)**: threshold at 1 to get 2, then divide by 2. (b) forgets the division. (c) divides first and thresholds afterwards.
#
# </details>
#
# **2.** A model fitted to 40 rows has 65 non-zero weights out of 500, and no two columns are copies. It is (a) a lasso with a tiny λ, (b) ridge, (c) an elastic net.
#
# <details><summary>Answer</summary>
#
# **(c)**. (a) would stop at 39, so a "lasso" that reports 65 has not converged. (b) would keep all 500.
#
# </details>
#
# **3.** The elastic net gives two genes that correlate at 0.999 the same large weight. This shows that (a) both affect the outcome, (b) at least one is useful for prediction here, (c) their true effects are equal.
#
# <details><summary>Answer</summary>
#
# **(b)**. The grouping effect pushes the weights together whatever the truth, even if only one gene does anything, so neither (a) nor (c) follows. The equality came from the penalty.
#
# </details>
#
# **To reflect on.** The elastic net finds its groups from correlations alone. It was never told that 930 nm lies next to 932 nm, and would give the same answer with the columns shuffled. What penalty would use that knowledge? Lesson 11 has some.
#
# ## Further reading
#
# - Zou and Hastie, [Regularization and Variable Selection via the Elastic Net](https://doi.org/10.1111/j.1467-9868.2005.00503.x) (2005), introduced the method and the grouping effect. Our six sensors are their example of it.
# - Hastie, Tibshirani and Tibshirani, [Extended Comparisons of Best Subset Selection, Forward Stepwise Selection, and the Lasso](https://arxiv.org/abs/1707.08692) (2017), races the lasso against searches over subsets of features. Which of them wins depends on the level of noise.
# - scikit-learn's page on [`ElasticNetCV`](https://scikit-learn.org/stable/modules/generated/sklearn.linear_model.ElasticNetCV.html) suggests a list of mixes and explains its automatic grid of `alpha`.
