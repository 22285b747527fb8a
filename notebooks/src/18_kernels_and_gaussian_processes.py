# %% [markdown]
# # 18 · Kernels and Gaussian processes
#
# *How do you penalize a whole curve, and how far can you trust the error bars that come with it?*
#
# <slide>Since 1958 an observatory on Mauna Loa, in Hawaii, has measured the carbon dioxide in the air. Suppose that it is January 1992, and you are asked for the next ten years.</slide> <slide more>We make two forecasts. Both are ridge regressions, fitted to the same months. They differ only in what they penalize.</slide> The same three lines fit both, and Part 1 explains them.

# %%
import numpy as np

from lessonlib import data, fit, path

years, co2 = (column.to_numpy() for column in data.co2())


# %%
def kernel_ridge(kernel, x, y, x_new, n_lam):
    beta = np.linalg.solve(kernel(x, x) + n_lam * np.eye(len(y)), y - y.mean())
    return y.mean() + kernel(x_new, x) @ beta


# %%
def smooth(length):
    return lambda a, b: np.exp(-(np.subtract.outer(a, b) ** 2) / (2 * length**2))


def periodic(period):
    return lambda a, b: np.exp(-2 * np.sin(np.pi * np.subtract.outer(a, b) / period) ** 2)


# %%
def trend_and_season(a, b):
    return smooth(50)(a, b) + 0.005 * periodic(1)(a, b)


past = years < 1992
first_tries = [
    kernel_ridge(kernel, years[past], co2[past], years, n_lam)
    for kernel, n_lam in [(smooth(0.25), 5e-4), (trend_and_season, 2e-4)]
]

# %% tags=["figure"]
# Figure: two forecasts of carbon dioxide from 1992.
from lessonlib.explorer import explore, slider, switch
from lessonlib.plots import BEST, BLUE, ELASTIC_NET, FIT, GREY, GUIDE, LASSO, NOISE, POINTS, RED
from lessonlib.plots import TRUTH, note, panels, show

DOTS = {**POINTS, "markersize": 1.8}
fig, axes = panels(2, sharey=True)
for ax, curve, belief in zip(axes, first_tries, ["nearby months are alike", "trend plus season"]):
    before, after = (np.sqrt(np.mean((curve - co2)[rows] ** 2)) for rows in (past, ~past))
    ax.plot(years, co2, **DOTS, label="measured")
    ax.plot(years, curve, **FIT, linewidth=1.3, label="fit and forecast")
    ax.axvline(1992, **GUIDE)
    note(ax, f"misses the past\nby {before:.1f}", (1981, 368), (1, 0))
    note(ax, f"and the future\nby {after:.1f}", (1993, 342), (1, 0))
    ax.set(xlim=(1980, 2002), ylim=(325, 378), xticks=range(1980, 2001, 5))
    ax.set(title=f"Belief: {belief}")
axes[0].set(ylabel="CO₂, parts per million (ppm)")
show(
    fig,
    "Carbon dioxide rises with a yearly wiggle. Both models follow it until 1992. The first then "
    "drops at once to the historical average, while the second continues the rise and the wiggle.",
)

# %% [markdown]
# <slide more>The left model fits the past better, and is useless within a year. The right one typically misses by about 2 ppm over a decade.</slide> <slide>Neither model was given a list of features. Each was given a **kernel**: a function $k(x, x')$ that says how alike the curve should be at two inputs. This lesson shows that a kernel is a penalty, and also a prior.</slide>

# %% tags=["claim"]
(short_past, short), (long_past, long) = (
    [np.sqrt(np.mean((curve - co2)[rows] ** 2)) for rows in (past, ~past)] for curve in first_tries
)
assert short_past < long_past and round(long) == 2 and short > 25
assert (co2 - first_tries[0])[~past][11] > 20

# %% [markdown]
# **After this lesson you can** run ridge on infinitely many features, read a kernel as a belief about curves, tune its length scale, put error bars on the fit, and test whether they are honest.
#
# **You need** lessons [03](03_ridge_geometry_and_svd.ipynb) (the SVD), [06](06_bayesian_map.ipynb) (posterior and evidence) and [07](07_cross_validation_without_leakage.ipynb) (splits in time). **New symbols:** a curve $f$; features $\phi(x)$; the kernel $k(x, x')$ and its matrix $G$; the dual weights β; and the length scale $\ell$.
#
# ## Part 1 · Ridge without the features
#
# *About 35 minutes.*
#
# ### One weight for each row
#
# <slide lead>Lesson 03 wrote ridge as a sum over the singular vectors $u_j$, $v_j$ and singular values $d_j$ of $X$, and used $X^\top u_j = d_j v_j$. Read that from right to left, and $X^\top$ comes out in front of the sum:</slide>
#
# $$\hat w = \sum_j \frac{d_j\,(u_j^\top y)}{d_j^2 + n\lambda}\, v_j = X^\top \sum_j \frac{u_j^\top y}{d_j^2 + n\lambda}\, u_j.$$
#
# <slide lead>The matrix $G = XX^\top$ stretches each $u_j$ by $d_j^2$, so dividing by $d_j^2 + n\lambda$ along each $u_j$ just undoes $G + n\lambda I$.</slide> (Any part of $y$ outside the $u_j$ is erased by $X^\top$.) <slide more lead>Hence</slide>
#
# $$\hat w = X^\top\beta, \qquad \beta = (G + n\lambda I)^{-1}y.$$
#
# <slide more>This is ridge's **dual form**. It has one number $\beta_i$ for each row, where $w$ has one for each column. With 20 rows and 5,000 columns, we solve 20 equations.</slide>

# %% tags=["nbval-check-output"]
wide, target = data.linear_data(20, np.ones(5000) / 70, seed=0)
centred = wide - wide.mean(axis=0)
dual = np.linalg.solve(centred @ centred.T + 20 * 0.1 * np.eye(20), target - target.mean())
print("dual form:", (centred.T @ dual)[:4].round(5))
print("ridge:    ", fit(wide, target, 0.1).coef[:4].round(5))

# %% tags=["claim", "identity"]
assert np.allclose(centred.T @ dual, fit(wide, target, 0.1).coef)

# %% [markdown]
# ### The kernel trick
#
# <slide>Now look at what the dual form asks of the features. Each entry of $G = XX^\top$, the **Gram matrix**, is the inner product of two rows. A prediction, $x^\top\hat w = \sum_i \beta_i\, x^\top x_i$, is made of inner products too.</slide> <slide lead>So replace each $x$ by any list of features $\phi(x)$, however long. All that we ever need is $k(x, x') = \phi(x)^\top\phi(x')$:</slide>
#
# $$\hat f(x) = \sum_i \beta_i\, k(x, x_i), \qquad G_{ij} = k(x_i, x_j).$$
#
# <slide more>This is **kernel ridge regression**, which made both opening forecasts.</slide> Our function subtracts the mean of $y$ in place of fitting an intercept, and takes the product $n\lambda$ as one number. <slide more>Solving with the $n^2$ entries of $G$ takes about $n^3$ operations, which suits thousands of rows, not millions.</slide>
#
# <slide lead>The trick is that $k$ may have a short formula when $\phi$ is endless. Put a bell-shaped bump at every point of the line, and use each as a feature. Two inputs have a large inner product when they sit under the same bumps, and the sum over all bumps comes to</slide>
#
# $$k(x, x') = \exp\left(-\frac{(x - x')^2}{2\ell^2}\right).$$
#
# <slide>We call this bell-shaped $k$ the smooth kernel. Elsewhere it is the Gaussian, squared exponential or **radial basis function** (RBF) kernel. Its **length scale** $\ell$ is the distance over which the curve can change.</slide> Let us check it against plain ridge on 1,000 bumps, using lesson 02's noisy sine.

# %% change={"n, sigma, seed = 20, 0.3, 0": "n, sigma, seed = 35, 0.5, 1"}
n, sigma, seed = 20, 0.3, 0
x, y = data.noisy_sine(n, sigma, seed=seed)
grid = np.linspace(0, 1, 101)


# %%
def bumps(x, length):
    centres, spacing = np.linspace(-1, 2, 1000, retstep=True)
    height = np.sqrt(spacing / (length * np.sqrt(np.pi / 2)))  # so that k(x, x) = 1
    return height * np.exp(-(np.subtract.outer(x, centres) ** 2) / length**2)


# %% tags=["nbval-check-output"]
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge

few = grid[::25]
on_bumps = Ridge(alpha=0.1, fit_intercept=False).fit(bumps(x, 0.2), y - y.mean())
theirs = KernelRidge(alpha=0.1, kernel="rbf", gamma=1 / (2 * 0.2**2)).fit(x[:, None], y - y.mean())
print("ours:          ", kernel_ridge(smooth(0.2), x, y, few, 0.1).round(4))
print("1,000 bumps:   ", (y.mean() + on_bumps.predict(bumps(few, 0.2))).round(4))
print("scikit-learn's:", (y.mean() + theirs.predict(few[:, None])).round(4))

# %% tags=["claim", "identity"]
ours = kernel_ridge(smooth(0.2), x, y, few, 0.1) - y.mean()
assert np.allclose(ours, [on_bumps.predict(bumps(few, 0.2)), theirs.predict(few[:, None])])

# %% [markdown]
# scikit-learn's `alpha` is $n\lambda$, and its `gamma` is $1/(2\ell^2)$.
#
# ### The kernel is the penalty
#
# <slide lead>The penalty is still $\lVert w\rVert^2$, which is now $\beta^\top G\beta$. The curve's values at the data are $f = G\beta$. So, when $G$ has an inverse, the penalty can be written with no features at all:</slide>
#
# $$\lVert w\rVert^2 = f^\top G^{-1} f = \sum_j \frac{(u_j^\top f)^2}{d_j^2}.$$
#
# <slide more>Each eigenvector $u_j$ of $G$ is a shape. It is cheap if its eigenvalue $d_j^2$ is large, and dear if it is small.</slide> <slide>To see which shapes a kernel finds cheap, do as lesson 06 did, and draw weights from the prior. If they are independent with variance $\tau^2$, then $f(x) = \phi(x)^\top w$ is Gaussian, and the covariance of $f(x)$ and $f(x')$ is $\tau^2 k(x, x')$.</slide> We can draw from that directly: the Cholesky factor, a square root of the covariance, turns independent Gaussians into correlated ones. <slide lead>Here are draws from four kernels. The rough kernel is the smooth one with a distance in place of its square, and the periodic one measures distance round a circle.</slide>


# %%
def rough(length):
    return lambda a, b: np.exp(-np.abs(np.subtract.outer(a, b)) / length)


def draw_curves(kernel, places, count):
    covariance = kernel(places, places) + 1e-9 * np.eye(len(places))  # a margin for rounding
    draws = np.random.default_rng(seed).normal(size=(count, len(places)))
    return draws @ np.linalg.cholesky(covariance).T


# %% tags=["figure"]
# Figure: four kernels, and three curves drawn from each.
gallery = {
    "Linear: 1 + x x′": lambda a, b: 1 + np.outer(a, b),
    "Smooth": smooth(0.3),
    "Rough": rough(0.6),
    "Periodic": periodic(0.7),
}
places = np.linspace(-1, 1, 200)
fig, (top, bottom) = panels(4, 2, height=3.9, sharex=True, sharey="row", height_ratios=[1, 2])
for above, below, (name, kernel) in zip(top, bottom, gallery.items()):
    above.plot(places, kernel(places, np.array([0.3])), color=GREY)
    above.set(title=name)
    below.plot(places, draw_curves(kernel, places, 3).T, linewidth=1.3)
    below.set(xlabel="x")
top[0].set(ylabel="k(x, 0.3)")
bottom[0].set(ylabel="plausible curves")
show(
    fig,
    "The linear kernel gives straight lines, the smooth kernel rolling hills, the rough kernel "
    "jagged paths, and the periodic kernel curves that repeat exactly.",
)

# %% [markdown]
# <slide>**To choose a kernel is to choose which curves are cheap.** The linear kernel is ordinary ridge. The periodic one forbids any curve that does not repeat.</slide> <slide more>Adding two kernels joins their lists of features, so it describes a sum of two curves: that is how we built trend plus season.</slide> Not every formula is a kernel, though. It must be an inner product, which means that no $G$ made from it has a negative eigenvalue.
#
# ### Length scale against λ
#
# <slide lead>We now have two knobs, $\ell$ and λ, that both seem to mean "smoother". We try them on lesson 02's noisy sine.</slide>

# %% [markdown]
# **Predict.** The length scale starts far too short. Can a larger λ rescue the fit? And if $\ell$ is far too long, can a smaller λ?

# %% tags=["figure"]
# Explorer: the fit for each length scale and penalty.
lengths = [0.01, 0.02, 0.03, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2]
fine = np.linspace(0, 1, 400)
fig, ax = panels(height=3.4)
ax.plot(x, y, **POINTS)
ax.plot(fine, data.sine(fine), **TRUTH, label="truth")
ax.set(xlabel="x", xlim=(-0.02, 1.02), ylim=(-2, 2))


def draw(length, n_lam):
    curve = kernel_ridge(smooth(length), x, y, fine, n_lam)
    ax.plot(fine, curve, **FIT, label="kernel ridge")
    eigenvalues = np.linalg.eigvalsh(smooth(length)(x, x))
    df, distance = (
        np.sum(eigenvalues / (eigenvalues + n_lam)),
        np.mean((curve - data.sine(fine)) ** 2),
    )
    return f"df = {df:.1f} of {n}. Mean squared distance from the truth: {distance:.3f}."


explore(
    fig,
    draw,
    "With a very short length scale the fit is a row of narrow spikes, one reaching to each "
    "point, and it falls back to the average between them.",
    length=slider("length scale ℓ", lengths, start=0.01),
    n_lam=slider("nλ", np.logspace(-9, 1, 21), start=0.01),
)

# %% [markdown]
# **Try this.** (1) Raise λ. (2) Set $\ell = 0.2$ and find a good λ. (3) Do the same at $\ell = 1$.
#
# <details><summary>What you should see</summary>
#
# (1) <slide>With a short $\ell$, a larger λ makes the spikes shorter, but they stay spikes.</slide> (2) <slide more>At $\ell = 0.2$ this sample does best at nλ = 1.</slide> An average sample wants 0.1 to 0.3, with about five degrees of freedom. (3) <slide more>At $\ell = 1$ the fit is nearly a line until λ is tiny, and then follows the sine again. It does best near nλ = 0.0003.</slide> An average sample wants about 0.00001.
#
# </details>
#
# <slide lead>Now we try every pair of $\ell$ and λ, on 200 noisy samples, and put a star on the best.</slide>


# %%
def distance_from_truth(length, n_lam, n=n, sigma=sigma):
    places, samples = data.noisy_sine(n, sigma, seed=seed, draws=200)
    kernel, means = smooth(length), samples.mean(axis=1)
    beta = np.linalg.solve(kernel(places[0], places[0]) + n_lam * np.eye(n), samples.T - means)
    return np.mean((means + kernel(grid, places[0]) @ beta - data.sine(grid)[:, None]) ** 2)


# %% tags=["figure"]
# Figure: the error for each length scale and penalty.
map_lengths, map_prices = np.geomspace(0.01, 2, 24), np.logspace(-9, 1, 31)
errors = np.array([[distance_from_truth(a, b) for a in map_lengths] for b in map_prices])
fig, ax = panels(height=3.6)
levels = [1, 1.25, 1.6, 2.5, 4, 8]
shades = ax.contourf(
    map_lengths, map_prices, errors / errors.min(), levels, cmap="Blues_r", extend="max"
)
fig.colorbar(shades, label="error, as a multiple of the lowest")
row, column = np.unravel_index(errors.argmin(), errors.shape)
ax.plot(map_lengths[column], map_prices[row], **{**BEST, "color": "white"})
note(ax, "spikes", (0.012, 1e-4), (1, 0))
note(ax, "follows the noise", (0.06, 1e-6), (0, 0))
note(ax, "too stiff", (1.1, 0.3), (0, 0))
ax.set(xscale="log", yscale="log", xlabel="length scale ℓ", ylabel="nλ")
ax.set(title="The good fits lie along a valley: a longer scale needs a smaller λ")
show(
    fig,
    "A dark valley of low error runs from a length scale of 0.2 with a penalty near 0.1 down to a "
    "length scale of 2 with a tiny penalty. Short length scales are poor at every penalty.",
)

# %% [markdown]
# <slide>**The length scale sets the relative prices of wiggles, and λ sets the budget.** A long $\ell$ makes wiggles dear but not impossible, so a tiny λ can still buy them. A very short one leaves each point to itself, and no λ can make it borrow from its neighbours. So whenever you change $\ell$, tune λ again, over many powers of ten.</slide> The valley's floor is nearly level, and you need not find its lowest point.

# %% tags=["claim"]
tried = np.logspace(-9, 1, 21)
for rows, noise in [(12, 0.15), (40, 0.6), (n, sigma)]:
    short, middle, long = (
        np.array([distance_from_truth(length, v, rows, noise) for v in tried])
        for length in (0.01, 0.2, 1)
    )
    assert short.min() > 4 * middle.min() and long.min() < 1.3 * middle.min()
    assert tried[long.argmin()] < tried[middle.argmin()] / 100
    assert long[middle.argmin()] > 2 * long.min() and middle.min() < 1.4 * long.min()
assert 0.09 < tried[middle.argmin()] < 0.33 and 3e-6 < tried[long.argmin()] < 4e-5
eigenvalues = np.linalg.eigvalsh(smooth(0.2)(x, x))
assert round(np.sum(eigenvalues / (eigenvalues + 0.2))) == 5
for length, best_here in [(0.2, 1), (1, 10**-3.5)]:
    shown = [kernel_ridge(smooth(length), x, y, fine, v) for v in tried]
    readouts = np.mean((shown - data.sine(fine)) ** 2, axis=1)
    assert np.isclose(tried[readouts.argmin()], best_here) and readouts.min() < 0.02

# %% [markdown]
# ## Part 2 · The same fit, with error bars
#
# *About 30 minutes.*
#
# ### The Gaussian process
#
# <slide>A random curve whose values are jointly Gaussian, like those we drew, is a **Gaussian process**. It is lesson 06's prior, with the weights out of sight. With noise of variance $\sigma^2$, that lesson found the posterior mean to be ridge with $n\lambda = \sigma^2/\tau^2$, so we have the mean already.</slide> <slide lead>What is new is the posterior variance. Write $k_x$ for the vector of all $k(x, x_i)$. Then</slide>
#
# $$\operatorname{Var}\big(f(x) \mid y\big) = \tau^2\big[k(x, x) - k_x^\top (G + n\lambda I)^{-1} k_x\big].$$
#
# <slide more>The first term is how unsure we were beforehand. The second is what the data have taught us, and is large when $x$ resembles the training inputs.</slide>
#
# <details><summary>Derivation: from lesson 06's covariance</summary>
#
# With features in the rows of $X$, the weights have posterior covariance $\Sigma = \tau^2\, n\lambda\,(X^\top X + n\lambda I)^{-1}$. Along $v_j$ that is $\tau^2(1 - s_j)$, and in any direction that the data never saw it is $\tau^2$. The matrix $X^\top(G + n\lambda I)^{-1}X$ is $s_j$ along $v_j$ and zero elsewhere, so $\Sigma = \tau^2[I - X^\top(G + n\lambda I)^{-1}X]$. The variance of $f(x)$ is $\phi(x)^\top\Sigma\,\phi(x)$, and $X\phi(x) = k_x$.
#
# </details>


# %%
def posterior(kernel, x, y, x_new, tau, sigma):
    """The mean and standard deviation of the curve, for a prior centred on zero."""
    alike = kernel(x, x_new)
    shares = np.linalg.solve(kernel(x, x) + (sigma / tau) ** 2 * np.eye(len(x)), alike)
    variance = np.diag(kernel(x_new, x_new)) - np.sum(alike * shares, axis=0)
    return y @ shares, tau * np.sqrt(variance)


# %% tags=["nbval-check-output"]
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

process = GaussianProcessRegressor(2**2 * kernels.RBF(0.2), alpha=sigma**2, optimizer=None)
process.fit(x[:, None], y)
print("our sd:        ", posterior(smooth(0.2), x, y, few, 2, sigma)[1].round(4))
print("scikit-learn's:", process.predict(few[:, None], return_std=True)[1].round(4))

# %% tags=["claim", "identity"]
ours = posterior(smooth(0.2), x, y, few, 2, sigma)
assert np.allclose(ours, process.predict(few[:, None], return_std=True))
mean = posterior(smooth(0.2), x, y - y.mean(), few, 2, sigma)[0] + y.mean()
assert np.allclose(mean, kernel_ridge(smooth(0.2), x, y, few, (sigma / 2) ** 2))

# %% [markdown]
# <slide>The mean, give or take 1.96 standard deviations, is a 95% **credible band** for the curve at each $x$. Its **coverage** is how often it really holds the truth. To make things hard, we remove the points around the sine's trough.</slide>

# %%
kept = (x < 0.55) | (x > 0.95)


def coverage(kernel, truths):
    """How often the band holds the truth at each x of the grid. A row of truths is one curve."""
    at_data = np.array([np.interp(x[kept], grid, truth) for truth in truths])
    samples = at_data + np.random.default_rng(seed + 1).normal(0, sigma, at_data.shape)
    means, sd = posterior(kernel, x[kept], samples, grid, 1, sigma)
    return np.mean(np.abs(means - truths) < 1.96 * sd, axis=0)


# %% [markdown]
# **Predict.** The band swells in the gap. Lengthen $\ell$ until the fit is too stiff to follow the sine. As the fit gets worse, will the band widen to admit it?

# %% tags=["figure"]
# Explorer: the posterior mean and its 95% band.
sines = np.tile(data.sine(grid), (300, 1))
fig, ax = panels(height=3.4)
ax.plot(x[kept], y[kept], **POINTS)
ax.plot(grid, data.sine(grid), **TRUTH, label="truth")
ax.set(xlabel="x", ylim=(-2.6, 2.6))


def draw(kind, length):
    kernel = {"smooth": smooth, "rough": rough}[kind](length)
    mean, sd = posterior(kernel, x[kept], y[kept], grid, 1, sigma)
    ax.fill_between(grid, mean - 1.96 * sd, mean + 1.96 * sd, color=BLUE, alpha=0.15, label="band")
    ax.plot(grid, mean, **FIT, label="posterior mean")
    covered = coverage(kernel, sines).mean()
    return f"Average half-width {1.96 * sd.mean():.2f}. Coverage in 300 samples: {covered:.0%}."


explore(
    fig,
    draw,
    "A shaded band follows the points closely and swells in the gap between them, where it still "
    "holds the true sine.",
    kind=switch("kernel", ["smooth", "rough"]),
    length=slider("length scale ℓ", lengths[2:], start=0.15),
)

# %% [markdown]
# **Try this.** Set $\ell = 1$, and read the coverage. Then switch to the rough kernel.
#
# <details><summary>What you should see</summary>
#
# <slide>At $\ell = 1$ the smooth kernel's band gets *narrower*, and covers less than half of the truth. The rough kernel expects surprises at every scale, so its band is wider and covers much more.</slide>
#
# </details>
#
# <slide>The formula for the variance has no $y$ in it. For a given kernel, τ and σ, **the band depends on where you measured, and not on how well you fitted.** Its 95% is a promise about curves drawn from the prior.</slide> <slide lead>We test the promise on curves from the prior, and then break its condition with wigglier and rougher ones.</slide>

# %%
worlds = {"as assumed": smooth(0.3), "wigglier": smooth(0.1), "rough": rough(0.3)}
covered = {
    name: coverage(smooth(0.3), draw_curves(world, grid, 2000)) for name, world in worlds.items()
}

# %% tags=["figure"]
# Figure: the coverage of one band, when the truth comes from its prior and when it does not.
fig, ax = panels(height=3.2)
ax.axvspan(x[x < 0.55][-1], x[x > 0.95][0], color=GREY, alpha=0.12)
for (name, share), look in zip(covered.items(), [FIT, LASSO, ELASTIC_NET]):
    ax.plot(grid, 100 * share, **look, label=f"truth {name}: {share.mean():.0%} on average")
note(ax, "no data here", (0.76, 5))
ax.set(xlabel="x", ylabel="coverage, %", ylim=(0, 102))
ax.set(title="The 95% band fails when the truth is less smooth than it assumes")
show(
    fig,
    "When the truth is drawn from the assumed kernel, coverage is 95% everywhere. For wigglier "
    "or rough truths it is much lower, even among the data.",
)

# %% [markdown]
# <slide>For curves from its own prior the band covers 95%, gap and all. For wigglier or rougher ones it covers only about half, even where there are data.</slide> <slide more>**The band allows for noise and for missing data, but not for a wrong kernel.**</slide>

# %% tags=["claim"]
assert all(0.5 < covered[name].mean() < 0.6 for name in ["wigglier", "rough"])
sines = np.tile(data.sine(grid), (300, 1))
assert coverage(smooth(0.15), sines).mean() > 0.95 and coverage(smooth(1), sines).mean() < 0.5
assert coverage(rough(1), sines).mean() > 0.85
widths = [posterior(smooth(v), x[kept], y[kept], grid, 1, sigma)[1].mean() for v in (0.15, 0.3, 1)]
assert widths == sorted(widths, reverse=True)
assert np.abs(covered["as assumed"] - 0.95).max() < 0.02
for length in [0.15, 0.3, 1]:
    right, *wrong = (
        coverage(smooth(length), draw_curves(world, grid, 1000)).mean()
        for world in (smooth(length), smooth(length / 3), rough(length))
    )
    assert abs(right - 0.95) < 0.015 and max(wrong) < 0.85

# %% [markdown]
# ### Splines are a special case
#
# <slide>Lesson 11 fits a **smoothing spline**, the curve that pays for its bending, $\int f''(x)^2\,dx$. That penalty has a kernel too.</slide> <slide more>Take as features the hinges $\max(x - c, 0)$, one for every $c \ge 0$. A hinge's weight is the change of slope at $c$, so the squared weights add up to the bending.</slide> <slide lead>Integrating the product of two hinges over $c$ gives the kernel, which is a cubic. Straight lines should be free, so we add a linear kernel with a huge variance. We compare our fit with SciPy's, on the noisy sine.</slide>


# %%
def bending(a, b):
    low, high = np.minimum.outer(a, b), np.maximum.outer(a, b)
    return low**2 * (3 * high - low) / 6


def spline(a, b):
    return bending(a, b) + 1e4 * (1 + np.outer(a, b))


# %% tags=["nbval-check-output"] slide="printout"
from scipy.interpolate import make_smoothing_spline

print("kernel ridge:  ", kernel_ridge(spline, x, y, few, 0.001).round(3))
print("SciPy's spline:", make_smoothing_spline(x, y, lam=0.001)(few).round(3))

# %% tags=["claim", "identity"]
for n_lam in [1e-4, 1e-3, 0.1]:
    ours = kernel_ridge(spline, x, y, grid, n_lam)
    assert np.allclose(ours, make_smoothing_spline(x, y, lam=n_lam)(grid), atol=1e-4)

# %% [markdown]
# <slide more>So **a smoothing spline is the posterior mean of a Gaussian process** whose slope takes a random walk.</slide>
#
# ### Letting the evidence tune it
#
# <slide>Lesson 06's **evidence**, the probability of the observed $y$ under the prior, carries over as well. We can choose the kernel, τ and σ that make it highest.</slide> Before we look, each $u_j^\top y$ is Gaussian with variance $\tau^2(d_j^2 + n\lambda)$, and we now get the $u_j$ and $d_j^2$ from the eigenvectors and eigenvalues of $G$. For each λ the best $\tau^2$ is the average of $(u_j^\top y)^2/(d_j^2 + n\lambda)$, which leaves a search over λ and the kernel. In Part 3 the band is for a new *measurement*, so `predict` adds the noise's variance to the curve's.


# %%
def evidence(G, y):
    """The highest log evidence, up to a constant, and the τ and σ that reach it."""
    (eigenvalues, U), n_lams = np.linalg.eigh(G), np.logspace(-8, 2, 41)
    spreads = eigenvalues + n_lams[:, None]
    tau2 = np.mean((U.T @ y) ** 2 / spreads, axis=1)
    scores = -np.log(tau2[:, None] * spreads).sum(axis=1) / 2
    best = scores.argmax()
    return scores[best], np.sqrt(tau2[best]), np.sqrt(tau2[best] * n_lams[best])


# %%
def predict(candidates, x, y, x_new):
    """Predictions from the kernel with most evidence, and their 95% half-widths, noise included."""
    scored = {kernel: evidence(kernel(x, x), y - y.mean()) for kernel in candidates}
    kernel = max(scored, key=scored.get)
    _, tau, sigma = scored[kernel]
    mean, sd = posterior(kernel, x, y - y.mean(), x_new, tau, sigma)
    return y.mean() + mean, 1.96 * np.hypot(sd, sigma)


# %% tags=["claim", "identity"]
score, tau, noise = evidence(smooth(0.2)(x, x), y)
library = GaussianProcessRegressor(tau**2 * kernels.RBF(0.2), alpha=noise**2, optimizer=None)
library.fit(x[:, None], y)
assert np.isclose(library.log_marginal_likelihood(), score - n / 2 * (1 + np.log(2 * np.pi)))

# %% [markdown]
# <slide>Does tuning make the band honest? Only partly. On our twelve points with a gap, a smooth kernel tuned by the evidence raises the wigglier curves' coverage to about 80%. But for curves from the prior it lowers coverage from 95% to about 80%, because **the band treats the tuned $\ell$, τ and σ as if they were known.** With more data that matters less.</slide>


# %% tags=["claim"]
def tuned_coverage(world, places):
    rng, held = np.random.default_rng(1), []
    for truth in draw_curves(world, grid, 150):
        sample = np.interp(places, grid, truth) + rng.normal(0, sigma, len(places))
        scored = {k: evidence(k(places, places), sample) for k in map(smooth, lengths[2:10])}
        best = max(scored, key=scored.get)
        mean, sd = posterior(best, places, sample, grid, *scored[best][1:])
        held.append(np.mean(np.abs(mean - truth) < 1.96 * sd))
    return np.mean(held)


assert kept.sum() == 12
assert all(0.75 < tuned_coverage(worlds[v], x[kept]) < 0.85 for v in ["as assumed", "wigglier"])
assert 0.85 < tuned_coverage(worlds["as assumed"], np.linspace(0, 1, 40)) < 0.94

# %% [markdown]
# ## Part 3 · On real data
#
# *About 30 minutes.*
#
# ### Forecasts that are too sure
#
# <slide>Back to Mauna Loa, with three beliefs. The first is smoothness alone, at whichever scale has most evidence. The second is our trend plus season, with a 50-year scale that we chose ourselves. The third also admits irregularity: a slope that wanders, and rough departures that last about a year.</slide> <slide more>Each band is for a new measurement, noise included.</slide> <slide lead>To compare the three, we stop the clock at six dates, and forecast ten years from each. This is called a **backtest**.</slide>


# %%
def irregular(wander):
    def kernel(a, b):
        return trend_and_season(a, b) + wander * bending(a - 1958, b - 1958) + rough(1)(a, b) / 1e4

    return kernel


# %%
beliefs = {
    "smooth": [smooth(length) for length in (0.25, 2, 50)],
    "trend + season": [trend_and_season],
    "+ irregular": [irregular(1e-6), irregular(1e-5)],
}
cut_offs = range(1972, 1993, 4)


# %%
def backtest(candidates, cut_off):
    known, ahead = years < cut_off, (years > cut_off) & (years < cut_off + 10)
    return years[ahead], co2[ahead], *predict(candidates, years[known], co2[known], years[ahead])


forecasts = {(name, cut): backtest(beliefs[name], cut) for name in beliefs for cut in cut_offs}

# %% [markdown]
# **Predict.** From 1972, trend plus season forecasts well, and its band holds nearly every month. With twenty more years to learn from, will the band be more reliable or less?

# %% tags=["figure"]
# Explorer: a ten-year forecast with its 95% band, and its errors.
fig, (left, right) = panels(2, height=3.4)
left.plot(years, co2, **{**DOTS, "markersize": 1.2})
left.set(xlim=(1965, 2002), ylim=(310, 380), ylabel="CO₂, ppm", title="The forecast")
right.axhline(0, **GUIDE)
right.set(xlim=(0, 10), ylim=(-7, 7), xlabel="years ahead", title="Measured minus forecast, ppm")


def draw(belief, cut_off):
    when, measured, mean, half = forecasts[belief, cut_off]
    band, misses = {"color": BLUE, "alpha": 0.2, "linewidth": 0}, measured - mean
    left.fill_between(when, mean - half, mean + half, **band, label="95% band")
    left.plot(when, mean, **FIT, linewidth=1)
    right.fill_between(when - cut_off, -half, half, **band)
    inside, shown = np.abs(misses) < half, misses.clip(-6.8, 6.8)
    right.plot(when[inside] - cut_off, shown[inside], **{**POINTS, "markersize": 3})
    right.plot(when[~inside] - cut_off, shown[~inside], "x", color=RED, label="outside the band")
    return f"Typical miss {np.sqrt(np.mean(misses**2)):.1f} ppm. Coverage {inside.mean():.0%}."


explore(
    fig,
    draw,
    "From 1972 the forecast follows the next ten years closely, and nearly all its errors lie "
    "within a band of about 1 ppm either way.",
    belief=switch("belief", list(beliefs), start="trend + season"),
    cut_off=slider("forecast from", cut_offs, start=1972),
)

# %% [markdown]
# **Try this.** Move to 1992. Then try the other two beliefs.
#
# <details><summary>What you should see</summary>
#
# <slide>From 1992 the band of trend plus season is no wider, and the measurements slide out underneath it: growth slowed in the early 1990s. The irregular model's band fans out and holds most of them. The smooth model's errors leave the frame within a year.</slide>
#
# </details>

# %% tags=["figure"]
# Figure: the error and the coverage of all eighteen forecasts.
fig, (left, right) = panels(2, height=3.2)
for name, look, marker in zip(beliefs, [LASSO, FIT, ELASTIC_NET], "^os"):
    runs = [forecasts[name, cut] for cut in cut_offs]
    typical = [np.sqrt(np.mean((measured - mean) ** 2)) for _, measured, mean, _ in runs]
    held = [100 * np.mean(np.abs(measured - mean) < half) for _, measured, mean, half in runs]
    left.semilogy(cut_offs, typical, **look, marker=marker, label=name)
    right.plot(cut_offs, held, **look, marker=marker)
right.axhline(95, **NOISE, label="promised")
left.set_yticks([0.5, 1, 2, 5, 10, 30], ["0.5", "1", "2", "5", "10", "30"])
left.set(ylabel="typical miss, ppm", title="Trend + season is closest on average…")
right.set(ylabel="coverage, %", ylim=(-3, 104), title="…but its band cannot be trusted")
for ax in (left, right):
    ax.set(xlabel="forecast from", xticks=cut_offs)
show(
    fig,
    "The smooth kernel misses by over 10 ppm and covers almost nothing. Trend plus season misses "
    "by 2 or less, but its coverage falls from over 90% to 13%. The irregular model covers 88% or more.",
)

# %% [markdown]
# <slide>The backtest gives two warnings. First, **the evidence judges how well a kernel explains the past, and that is not forecasting.** For smoothness alone it picks the three-month scale of our opening figure, which follows the seasons and forgets them at once.</slide> Had we let it choose the trend's scale too, it would have picked ten years or less, to follow the irregular years, and missed by over 10 ppm every time. Give those years a rough term of their own, and it picks a long scale. <slide more>The evidence can only choose among the beliefs that you offer.</slide>
#
# <slide>Second, **a good forecast can come with a band that is far too sure.** Trend plus season covers 13% from 1992. It takes every departure from the trend for independent noise, so 400 months seem to pin the trend down.</slide> <slide>The irregular model covers 96% on average, with bands about three times as wide after ten years. Do not make too much of that: we designed it after seeing these failures, and six overlapping decades are few trials.</slide>
#
# <slide>Nor is the kernel magic. Least squares on a cubic and two seasonal waves misses by 1.6 ppm on average, against 0.9 for trend plus season, and wins from one of the six dates. The knowledge that there is a trend and a season did most of the work.</slide>

# %% tags=["claim"]
typical, held, last = {}, {}, {}
for name in beliefs:
    runs = [forecasts[name, cut] for cut in cut_offs]
    typical[name] = np.array([np.sqrt(np.mean((r[1] - r[2]) ** 2)) for r in runs])
    held[name] = np.array([np.mean(np.abs(r[1] - r[2]) < r[3]) for r in runs])
    last[name] = np.mean([r[3][-1] for r in runs])
assert held["trend + season"][0] > 0.9 and held["trend + season"][-1].round(2) == 0.13
assert past.sum() // 10 == 40 and (first_tries[1] - co2)[~past].mean() > 1
assert held["+ irregular"].mean().round(2) == 0.96 and held["+ irregular"].min() > 0.87
assert round(last["+ irregular"] / last["trend + season"]) == 3 and held["smooth"].max() < 0.25
assert typical["trend + season"].mean() < typical["+ irregular"].mean()
assert np.abs(forecasts["smooth", 1992][2] - first_tries[0][~past]).max() < 0.5
free = [lambda a, b, v=v: smooth(v)(a, b) + 0.005 * periodic(1)(a, b) for v in (2, 10, 50)]
waves = [wave(2 * np.pi * k * years) for wave in (np.sin, np.cos) for k in (1, 2)]
table, plain = np.column_stack([np.vander((years - 1975) / 10, 4), *waves]), []
for cut in cut_offs:
    when, measured, mean, _ = backtest(free, cut)
    assert np.sqrt(np.mean((measured - mean) ** 2)) > 10
    w = np.linalg.lstsq(table[years < cut], co2[years < cut])[0]
    plain.append(np.sqrt(np.mean((table[np.isin(years, when)] @ w - measured) ** 2)))
assert round(np.mean(plain), 1) == 1.6 and typical["trend + season"].mean().round(1) == 0.9
assert np.sum(plain < typical["trend + season"]) == 1
for share in [1e-4, 1e-3]:
    offered = [
        lambda a, b, v=v, share=share: (
            smooth(v)(a, b) + 0.005 * periodic(1)(a, b) + share * rough(1)(a, b)
        )
        for v in (2, 10, 20, 50)
    ]
    for cut in cut_offs:
        _, measured, mean, _ = backtest(offered, cut)
        assert np.sqrt(np.mean((measured - mean) ** 2)) < 5

# %% [markdown]
# ### A kernel on a hundred columns
#
# <slide>With many columns, $(x - x')^2$ becomes the squared difference between two rows, averaged over the columns, and nothing else changes. Units matter as much as in lesson 03, so we standardize. We predict fat from the Tecator meat spectra, first **normalizing** each spectrum by its own mean and spread, which leaves only its shape.</slide>

# %%
from scipy.spatial.distance import cdist


def smooth_rows(length):
    return lambda A, B: np.exp(-cdist(A, B, "sqeuclidean") / (2 * A.shape[1] * length**2))


spectra, fat = (table.to_numpy() for table in data.tecator())
shapes = data.standardize(spectra.T).T


# %% [markdown]
# <slide>The rivals are ridge, the elastic net, the lasso, and the capstone's repair, which passes ridge's prediction through a parabola. We let all four cheat, and choose λ on the test rows. The kernel must make do with the evidence. We run the same race on the diabetes table.</slide>


# %%
def race(X, y, split):
    test, train = np.split(np.random.default_rng(split).permutation(len(y)), [len(y) // 4])
    Z = (X - X[train].mean(axis=0)) / X[train].std(axis=0)
    tries = {
        name: path(Z[train], y[train], np.logspace(low, 0, 15), mix).predict(Z)
        for name, low, mix in [("ridge", -7, 0), ("elastic net", -3.5, 0.5), ("lasso", -3.5, 1)]
    }
    tries["ridge + parabola"] = [
        np.polyval(np.polyfit(v[train], y[train], 2), v) for v in tries["ridge"]
    ]
    candidates = [smooth_rows(length) for length in (1, 2, 4, 8, 16)]
    tries["kernel"] = [predict(candidates, Z[train], y[train], Z)[0]]
    return {
        name: np.sqrt(np.mean((v - y)[:, test] ** 2, axis=1)).min() for name, v in tries.items()
    }


# %% tags=["figure"]
# Figure: the error on held-out rows in ten random splits, for the spectra and for diabetes.
patients, progression = (table.to_numpy() for table in data.diabetes())
tables = {"Spectra": (shapes, fat), "Diabetes": (patients, progression)}
results = {name: [race(*table, split) for split in range(10)] for name, table in tables.items()}
fig, axes = panels(2, height=3, sharey=True)
for ax, (name, runs), unit in zip(axes, results.items(), ["% fat", "points of progression"]):
    scores = np.array([list(run.values()) for run in runs])
    medians = np.median(scores, axis=0)
    ax.plot(scores.T, list(runs[0]), "o-", color=GREY, alpha=0.4, markersize=3, linewidth=0.7)
    ax.plot(medians, list(runs[0]), "D", color=BLUE, markersize=7, label="median of ten splits")
    ax.set(xlim=(0, None), xlabel=f"typical miss, in {unit}")
    ax.set(title=f"{name}: ridge {medians[0]:.1f}, kernel {medians[-1]:.1f}")
axes[0].invert_yaxis()
show(
    fig,
    "On the spectra the three linear models miss by about 2, the parabola by 1.4 and the "
    "kernel by 0.6. On diabetes all five are level.",
)

# %% [markdown]
# <slide>On the spectra **the kernel beats every linear model on all ten splits**, with about a third of the error. The relation is bent, and no penalty on a straight line can bend it. The parabola closes less than half of that gap. On diabetes there is little curvature to find, and the kernel gains nothing.</slide>
#
# <slide>The kernel's distance matters too. On spectra that are not normalized, it mostly measures their overall level, which says little about fat. The kernel's miss is then larger on every split, typically more than twice as large. A kernel spares you from listing the features, but you must still say what "alike" means.</slide>

# %% tags=["claim"]
meat, people = (np.array([list(run.values()) for run in runs]) for runs in results.values())
assert (meat[:, :3].min(axis=1) > 1.5 * meat[:, 4]).all()
ridge, _, _, bent, kernel = np.median(meat, axis=0)
assert 2.5 < ridge / kernel < 3.6 and (ridge + kernel) / 2 < bent < ridge
assert abs(np.median(people[:, 4] / people[:, 0]) - 1) < 0.02
raw = np.array([race(spectra, fat, split)["kernel"] for split in range(10)])
assert (raw > meat[:, 4]).all() and np.median(raw / meat[:, 4]) > 2
for split in range(3):
    fewer = race(shapes[split::2], fat[split::2], split)
    assert fewer["kernel"] < min(fewer["ridge"], fewer["lasso"], fewer["elastic net"])

# %% [markdown]
# ## Summary
#
# - Ridge needs only inner products: $\beta = (G + n\lambda I)^{-1}y$ and $\hat f(x) = \sum_i \beta_i\,k(x, x_i)$.
# - A kernel is a penalty on curves, and the covariance of a prior. Draw from it to see what you are assuming.
# - The length scale and λ trade off along a valley. Tune them together.
# - A Gaussian process has kernel ridge as its mean, with $n\lambda = \sigma^2/\tau^2$. A smoothing spline is one example.
# - High evidence does not promise a good forecast, and a good forecast does not promise an honest band.
# - A kernel *assumes* that similar inputs have similar outputs, in its own sense of similar. That is *defensible* when you know the structure. *Check* both error and coverage, on splits that imitate the real use.
#
# ## Quick checks
#
# **1.** You have 200 rows, and a kernel that stands for a million features. Kernel ridge solves for (a) 200 numbers, (b) a million, (c) 40,000.
#
# <details><summary>Answer</summary>
#
# **(a)**: one $\beta_i$ for each row. (b) counts the weights, which are never computed. (c) counts the entries of $G$, which are known.
#
# </details>
#
# **2.** Many length scales away from all the data, a Gaussian process with the smooth kernel predicts (a) the last trend, continued, (b) the nearest target, (c) the prior mean.
#
# <details><summary>Answer</summary>
#
# **(c)**: every $k(x, x_i)$ is nearly zero there, as in the opening figure. (a) is what a spline does. (b) is what a nearest-neighbour rule does.
#
# </details>
#
# **3.** You multiply both τ and σ by 10. Then (a) nothing changes, (b) the mean stays and the band is ten times wider, (c) the mean gets smoother.
#
# <details><summary>Answer</summary>
#
# **(b)**: the mean depends only on $\sigma^2/\tau^2$, while the standard deviation has a factor τ in front. (a) is true of the mean alone, so a good fit cannot vouch for the band. (c) would follow from raising only σ.
#
# </details>
#
# **To reflect on.** No kernel fitted to past CO₂ knows whether the world will cut its emissions. Where does that uncertainty appear in the band? What would you write beneath a fifty-year forecast?
#
# ## Further reading
#
# - Rasmussen and Williams, *Gaussian Processes for Machine Learning* (MIT Press, 2006), is the standard book. It covers many kernels, their tuning, and the link with splines.
# - scikit-learn's [Mauna Loa example](https://scikit-learn.org/stable/auto_examples/gaussian_process/plot_gpr_co2.html) builds that book's richer kernel piece by piece.
# - Kanagawa, Hennig, Sejdinovic and Sriperumbudur, [Gaussian Processes and Kernel Methods](https://arxiv.org/abs/1807.02582) (2018), set out where the penalty view and the prior view agree, and where they part.
# - The CO₂ record is from Keeling and Whorf (2004), Scripps Institution of Oceanography at UC San Diego.
