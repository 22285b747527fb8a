# %% [markdown]
# # 06 · Penalties as priors
#
# *What do you believe when you choose a penalty, and what does the fit leave out?*
#
# <slide>Early in the 1970 baseball season, the statisticians Bradley Efron and Carl Morris picked out 18 players who had each had exactly 45 turns at bat. A player's *batting average* is the share of his turns that end in a hit. Roberto Clemente had 18 hits, an average of 0.400, and Max Alvis had 7, or 0.156. How will each do for the rest of the season?</slide>
#
# <slide lead>The obvious forecast is a player's own average so far. It is unbiased, and it is what least squares would say. Let us compare it with a forecast that ignores who is who.</slide>

# %%
import numpy as np
from scipy.stats import laplace, norm

from lessonlib import data, fit, path

early = np.array([18, 17, 16, 15, 14, 14, 13, 12, 11, 11, 10, 10, 10, 10, 10, 9, 8, 7]) / 45
rest = [346, 298, 276, 222, 273, 270, 263, 210, 269, 230, 264, 256, 303, 264, 226, 285, 316, 200]
later = np.array(rest) / 1000  # each player's average over the rest of the season


# %%
def miss(forecast):
    return np.sqrt(np.mean((forecast - later) ** 2))


# %% tags=["figure"]
# Figure: each player's later average against his early one, and two forecasts.
from functools import cache

from lessonlib.explorer import explore, slider, switch
from lessonlib.plots import BEST, BLACK, BLUE, FIT, GREY, GUIDE, LASSO, LEAST_SQUARES
from lessonlib.plots import ORANGE, POINTS, RED, RIDGE, SKY, TRUTH
from lessonlib.plots import bars, curves, note, panels, show

fig, ax = panels(height=3.2)
ax.plot(early, later, **POINTS)
ax.axline((0.2, 0.2), slope=1, **LEAST_SQUARES)
ax.axhline(early.mean(), **FIT)
note(ax, f"own average: misses by {miss(early):.3f}", (0.36, 0.36), (-4, 4), **LEAST_SQUARES)
note(ax, f"everyone's: misses by {miss(early.mean()):.3f}", (0.41, 0.262), (-1, -3), **FIT)
note(ax, "Clemente", (early[0], later[0]), (0, -5))
ax.set(xlabel="average over the first 45 turns", ylabel="rest of the season", ylim=(0.14, 0.41))
ax.set(title="One forecast for everyone beats the players' own records")
show(
    fig,
    "Early batting averages run from 0.16 to 0.40, but later ones only from 0.20 to 0.35. The "
    "points lie closer to a flat line than to the diagonal.",
)

# %% [markdown]
# <slide>Giving everyone the same forecast cuts the error by over 40%. A baseball fan would not be surprised: hardly anyone *is* a 0.400 hitter, so a player who looks like one has probably been lucky. The fan knows something that least squares does not, namely which answers were plausible before the season began.</slide> This lesson puts that knowledge into a formula, and the formula turns out to be one that we have been using all along.

# %% tags=["claim"]
assert 0.5 < miss(early.mean()) / miss(early) < 0.6
assert early[[0, -1]].round(3).tolist() == [0.4, 0.156]

# %% [markdown]
# **After this lesson you can** turn a belief about weights into a penalty and a value of λ, put error bars on a ridge fit, say what a lasso zero does not mean, let the data choose the prior's width, and state the James–Stein theorem.
#
# **You need** [lesson 03](03_ridge_geometry_and_svd.ipynb), [lesson 04](04_lasso_and_sparsity.ipynb), and the normal distribution. **New symbols:** τ ("tau"), the standard deviation of the prior; $P(\cdot)$, a probability density; $N(\text{mean}, \text{variance})$, a normal or Gaussian distribution; and Σ, the posterior covariance.
#
# ## Part 1 · A penalty is a prior
#
# *About 30 minutes.*
#
# ### Three curves
#
# <slide>Let $w$ be one player's true edge over the common average of 0.265, and $\bar y$ the edge that he shows in $n$ turns. One turn is a hit or not, with a standard deviation of about $\sigma = \sqrt{0.265 \times 0.735} = 0.44$, so $\bar y$ is roughly Gaussian with mean $w$ and variance $\sigma^2/n$, written $N(w, \sigma^2/n)$.</slide>
#
# - The **likelihood** $P(\bar y \mid w)$ says how well each possible $w$ explains what we saw. It peaks at $w = \bar y$.
# - The **prior** $P(w)$ says how plausible each $w$ was beforehand. We take $N(0, \tau^2)$, where τ is how much players really differ.
# - The **posterior** $P(w \mid \bar y)$ says how plausible each $w$ is now. By Bayes' rule it is likelihood times prior, rescaled to have area 1.
#
# Multiplying two Gaussian curves adds their exponents, $-n(\bar y - w)^2/2\sigma^2$ and $-w^2/2\tau^2$. The sum is again a quadratic in $w$, so complete the square. <slide lead>The posterior is Gaussian too, with</slide>
#
# $$\frac{1}{\text{variance}} = \frac{n}{\sigma^2} + \frac{1}{\tau^2}, \qquad \text{mean} = \frac{n}{n + \sigma^2/\tau^2}\ \bar y.$$
#
# <slide more>One over a variance is called a **precision**, and precisions add. The prior counts for $\sigma^2/\tau^2$ imaginary turns at bat, in which the player was exactly average.</slide>

# %%
common = early.mean()
sigma_turn = np.sqrt(common * (1 - common))


def share_believed(turns, tau):
    return turns / (turns + sigma_turn**2 / tau**2)


# %% [markdown]
# **Predict.** Suppose that τ = 0.03. For how many turns must Clemente keep hitting 0.400 before we believe half of his edge?

# %% tags=["figure"]
# Explorer: prior, likelihood and posterior for a player who hits 0.400.
ability = np.linspace(0.1, 0.6, 500)
fig, ax = panels(height=3)
ax.set(xlabel="true batting average", ylabel="height ÷ peak", xlim=(0.1, 0.6), ylim=(0, 1.05))


def draw(turns, tau):
    prior = norm.pdf(ability, common, tau)
    likelihood = norm.pdf(0.4, ability, sigma_turn / np.sqrt(turns))
    posterior = prior * likelihood
    ax.plot(ability, prior / prior.max(), "-.", color=ORANGE, label="prior")
    ax.plot(ability, likelihood / likelihood.max(), **LEAST_SQUARES, label="likelihood")
    ax.plot(ability, posterior / posterior.max(), **FIT, label="posterior")
    return f"We believe {share_believed(turns, tau):.0%} of his edge."


explore(
    fig,
    draw,
    "A narrow prior at 0.265 and a wide likelihood at 0.4 give a posterior close to the prior.",
    turns=slider("turns n", [5, 10, 20, 45, 70, 100, 150, 220, 300, 500, 1000, 2000], start=45),
    tau=slider("prior width τ", np.arange(2, 21) / 200, start=0.03),
)

# %% [markdown]
# **Try this.** (1) Raise $n$ until the posterior is half way. (2) Go back to 45 turns and widen the prior.
#
# <details><summary>What you should see</summary>
#
# (1) About 220 turns. With 45 we believe only 17% of his edge. With thousands the likelihood is a needle and the prior hardly matters. (2) The posterior moves toward the likelihood. Least squares is the limit $\tau \to \infty$: the belief that a 0.900 hitter is as plausible as a 0.270 one. That is an assumption too.
#
# </details>
#
# <slide>**The posterior mean is the data's estimate, shrunk toward the prior's.** With τ = 0.03 the prior is worth about 220 turns, so 45 real ones move us only a sixth of the way.</slide>

# %% tags=["claim"]
assert round(common, 3) == 0.265 and round(sigma_turn, 2) == 0.44
assert round(sigma_turn**2 / 0.03**2, -1) == 220 and round(share_believed(45, 0.03), 2) == 0.17
for turns, tau in [(45, 0.03), (5, 0.01), (500, 0.1)]:
    product = norm.pdf(ability, common, tau) * norm.pdf(0.4, ability, sigma_turn / turns**0.5)
    mean = np.average(ability, weights=product)
    assert np.isclose((mean - common) / (0.4 - common), share_believed(turns, tau))
    variance = np.average((ability - mean) ** 2, weights=product)
    assert np.isclose(1 / variance, turns / sigma_turn**2 + 1 / tau**2)

# %% [markdown]
# ### From a prior to a penalty
#
# <slide>Now let $y = Xw + \varepsilon$, with independent Gaussian noise of standard deviation σ.</slide> As in lesson 03, $X$ and $y$ are centred, which amounts to an infinitely wide prior on the intercept. <slide more>The most probable weights are the posterior's peak, or **mode**, known as the **maximum a posteriori** (MAP) estimate.</slide> Each row contributes a factor $\exp(-e_i^2/2\sigma^2)$ to the likelihood, where $e_i$ is its residual. <slide more lead>Take minus the logarithm, and likelihood times prior becomes a sum to be minimized:</slide>
#
# $$-\log P(w \mid y) = \frac{\lVert y - Xw\rVert^2}{2\sigma^2} - \log P(w) + \text{constant}.$$
#
# <slide more>A loss plus a penalty. **A penalty is minus the logarithm of a prior.**</slide> <slide lead>If the weights are independent and $N(0, \tau^2)$, the penalty $-\log P(w)$ is $\lVert w\rVert^2/2\tau^2$. Multiply through by $\sigma^2/n$ to match our objective:</slide>
#
# $$\frac{1}{2n}\lVert y - Xw\rVert^2 + \frac{\lambda}{2}\lVert w\rVert^2, \qquad \lambda = \frac{\sigma^2}{n\tau^2}.$$
#
# <slide more>This is ridge, and λ is no longer a bare number. Noisy data or a narrow prior raise it. More rows lower it, because our loss is a mean and the prior is counted only once.</slide>
#
# <slide lead>For the lasso we need $\lvert w_j\rvert$ in the exponent. The **Laplace distribution** with standard deviation τ has a density proportional to $\exp(-\sqrt2\,\lvert w_j\rvert/\tau)$. With it as the prior, the same steps give</slide>
#
# $$\frac{1}{2n}\lVert y - Xw\rVert^2 + \lambda\lVert w\rVert_1, \qquad \lambda = \frac{\sqrt2\,\sigma^2}{n\tau}.$$
#
# Stray factors are easy to lose, so let us check. We hand the two densities to a general optimizer that has never heard of ridge or the lasso.


# %%
def prior_with(name, tau):
    return norm(scale=tau) if name == "Gaussian" else laplace(scale=tau / np.sqrt(2))


# %%
from scipy.optimize import minimize


def most_probable(X, y, sigma, prior):
    def minus_log_posterior(b_and_w):
        b, w = b_and_w[0], b_and_w[1:]
        return -norm.logpdf(y, b + X @ w, sigma).sum() - prior.logpdf(w).sum()

    return minimize(minus_log_posterior, np.ones(X.shape[1] + 1), method="Powell", tol=1e-10).x[1:]


# %% tags=["nbval-check-output"]
def compare(n, sigma, tau):
    X, y = data.linear_data(n, [2, -1.5, 0], sigma=sigma, seed=0)
    ridge = fit(X, y, sigma**2 / (n * tau**2))
    lasso = fit(X, y, np.sqrt(2) * sigma**2 / (n * tau), l1_ratio=1)
    for name, model in [("Gaussian", ridge), ("Laplace", lasso)]:
        yield name, most_probable(X, y, sigma, prior_with(name, tau)), model.coef


for name, mode, penalized in compare(n=20, sigma=2, tau=0.5):
    print(f"{name:8} mode {mode.round(2) + 0}, penalized fit {penalized.round(2) + 0}")

# %% tags=["claim"]
for name, mode, penalized in compare(n=50, sigma=3, tau=0.8):
    assert np.isclose(prior_with(name, 0.8).std(), 0.8) and np.allclose(mode, penalized, atol=1e-3)

# %% [markdown]
# ### Look at what you believe
#
# <slide>Few people have opinions about the weight of $x^7$, but everyone has opinions about curves. So draw weights from the prior and plot the functions that they make, before seeing any data. We try two sets of 12 features: the powers of $2x - 1$, and steps, where each weight is the height of one jump.</slide>

# %%
grid = np.linspace(0, 1, 157)
bases = {
    "powers": data.polynomial_features(grid, 12),
    "steps": 1.0 * (grid[:, None] > np.arange(1, 13) / 13),
}

# %%
luck = np.random.default_rng(0).random((8, 12))  # ppf turns the same luck into either prior's draws
unit_draws = {name: prior_with(name, 1).ppf(luck) for name in ["Gaussian", "Laplace"]}


def prior_curves(prior, basis, tau):
    return tau * unit_draws[prior] @ (bases[basis] - bases[basis].mean(axis=0)).T


# %% [markdown]
# **Predict.** The lasso sets weights to zero. So will a staircase drawn from the Laplace prior have jumps missing?

# %% tags=["figure"]
# Explorer: the two priors, and eight functions drawn from one of them.
values = np.linspace(-5, 5, 401)
fig, (left, right) = panels(2, height=3.2, width_ratios=[2, 3])
left.plot(values, prior_with("Gaussian", 1).pdf(values), **RIDGE)
left.plot(values, prior_with("Laplace", 1).pdf(values), **LASSO)
note(left, "Gaussian", (-1, 0.25), (-4, 2), **RIDGE)
note(left, "Laplace", (0.1, 0.6), (4, 2), **LASSO)
left.set(xlabel="weight ÷ τ", title="Priors, and the weights drawn", ylim=(-0.07, 0.75))
right.plot(grid, data.sine(grid), **TRUTH, label="our sine, for scale")
right.set(xlabel="x", ylim=(-5, 5), title="Eight functions from the prior")


def draw(prior, basis, tau):
    color, functions = BLUE if prior == "Gaussian" else RED, prior_curves(prior, basis, tau)
    left.plot(unit_draws[prior].ravel(), np.full(96, -0.035), "|", color=color, markersize=9)
    curves(right, grid, functions, color=color, alpha=0.7, linewidth=1.2)
    zeros, outside = np.sum(unit_draws[prior] == 0), np.sum(np.abs(functions).max(axis=1) > 5)
    return f"Weights that are exactly zero: {zeros} of 96. Curves that leave the frame: {outside}."


explore(
    fig,
    draw,
    "The Laplace density has a sharper peak and longer tails than the Gaussian. Polynomials "
    "drawn from the prior are calm in the middle and swing widely at both ends.",
    prior=switch("prior", list(unit_draws)),
    basis=switch("features", list(bases)),
    tau=slider("prior width τ", np.logspace(-1.5, 0.5, 21), start=1),
)

# %% [markdown]
# **Try this.** (1) Choose steps, and flip between the priors. (2) Choose powers, and find the τ at which the sine would look at home.
#
# <details><summary>What you should see</summary>
#
# (1) Laplace makes the small jumps smaller and the largest larger, but none is zero. (2) It takes a τ of 1 or more to bend the middle enough, and by then the ends are flying about.
#
# </details>
#
# <slide>**A Laplace prior never draws a zero.** And the features shape the belief far more than the choice between these priors does. Equal priors on the powers say "calm in the middle, wild at the edges", which we assumed, without noticing, whenever we penalized a polynomial.</slide>

# %% tags=["claim"]
gaussian, heavy = (np.sort(np.abs(draws).ravel()) for draws in unit_draws.values())
assert heavy.all() and (heavy[:48] < gaussian[:48]).all() and heavy[-1] > gaussian[-1]
spread = np.linalg.norm(bases["powers"] - bases["powers"].mean(axis=0), axis=1)
assert spread[39] < 1 and spread[0] > 4 * spread[39]

# %% [markdown]
# ## Part 2 · What the fit leaves out
#
# *About 35 minutes.*
#
# ### The mode is not the posterior
#
# <slide lead>If the Laplace prior never produces a zero, where do the lasso's zeros come from? Take one observation, $y = w + \varepsilon$, with σ = 1 and $\tau = \sqrt2$, so that λ = 1.</slide> With a single weight we can compute the whole posterior on a grid.

# %%
w_grid, observed = np.linspace(-9, 9, 1801), np.linspace(-4, 4, 81)
chances = norm.pdf(observed[:, None], w_grid) * prior_with("Laplace", np.sqrt(2)).pdf(w_grid)
chances /= chances.sum(axis=1, keepdims=True)  # one posterior for each observed y
modes, means = w_grid[chances.argmax(axis=1)], chances @ w_grid

# %% tags=["figure"]
# Figure: one posterior under the Laplace prior, and its mode and mean for every y.
row = np.abs(observed - 0.8).argmin()
fig, (left, right) = panels(2, height=3.1)
left.fill_between(w_grid, chances[row] / 0.01, color=GREY, alpha=0.3, linewidth=0)
left.axvline(modes[row], **LASSO)
left.axvline(means[row], color=BLACK)
note(left, "mode (the lasso)", (modes[row], 0.64), (-4, 0), **LASSO)
note(left, "mean", (means[row], 0.64), (4, 0))
left.set(xlabel="w", xlim=(-2.5, 3.5), ylim=(0, 0.7), title="The posterior after seeing y = 0.8")
right.plot(observed, observed, **LEAST_SQUARES)
right.plot(observed, modes, **LASSO)
right.plot(observed, means, color=BLACK)
note(right, "least squares", (1.8, 1.8), (-4, 2), **LEAST_SQUARES)
note(right, "mode", (1, 0), (2, -3), **LASSO)
note(right, "mean", (-0.8, np.interp(-0.8, observed, means)), (-16, 30))
right.set(xlabel="y", ylabel="estimate of w", title="Only the mode sticks at zero")
right.set(xlim=(-2.5, 2.5), ylim=(-2.2, 2.4))
show(
    fig,
    "A lopsided posterior has a sharp peak at zero and most of its area to the right. Over all "
    "observations the mode has a flat stretch at zero, while the mean is a smooth rising curve.",
)

# %% [markdown]
# <slide>The prior's kink survives as a sharp peak, and the mode sticks to it. But a peak has no width. After seeing $y = 0.8$, the probability that $w$ is exactly zero is nil, and the probability that it is positive is 70%. The **posterior mean**, the estimate with the least expected squared error, is 0.39. **The sparsity comes from reporting the mode.**</slide> A real belief in zeros needs a prior with a lump of probability at zero, and you will build one in the exercises.
#
# <slide>Our formula for the lasso's λ assumes that no true weight is zero. If most *are* zero, λ has to outweigh the noise in their pulls, which falls only as $1/\sqrt n$.</slide> <slide more lead>Compare the λ that lands closest to the truth, when 5 of 50 weights matter.</slide>


# %% tags=["nbval-check-output"] slide="printout"
def best_lam(rows, l1_ratio, truth=(1,) * 5 + (0,) * 45, noise=1):
    X, y = data.linear_data(rows, truth, sigma=noise, seed=0, draws=60)
    lams = noise * np.logspace(-2.7, -0.3, 49)
    return lams[np.sum((path(X, y, lams, l1_ratio).coef - truth) ** 2, axis=(0, 2)).argmin()]


for rows in [100, 400, 1600]:
    print(f"n = {rows:4}: ridge {best_lam(rows, 0):.3f}, lasso {best_lam(rows, 1):.3f}")

# %% [markdown]
# <slide more>Sixteen times the rows divide ridge's λ by well over ten, much as the prior's $1/n$ says, but the lasso's only by about four.</slide>

# %% tags=["claim"]
for truth, noise in [(np.repeat([1, 0], [5, 45]), 1), (np.repeat([2, 0], [3, 27]), 2)]:
    for r, low, high in [(0, 3, 5.4), (1, 1.6, 2.5)]:
        assert (
            low < (best_lam(100, r, truth, noise) / best_lam(1600, r, truth, noise)) ** 0.5 < high
        )
assert best_lam(100, 0) > 12 * best_lam(1600, 0)
row = np.abs(observed - 0.8).argmin()
assert abs(modes[row]) < 1e-9 and round(means[row], 2) == 0.39
assert round(np.trapezoid(chances[row, 900:]), 2) == 0.7 and (np.diff(means) > 0).all()
assert np.allclose(modes, np.sign(observed) * np.maximum(np.abs(observed) - 1, 0))

# %% [markdown]
# ### Two weights at once
#
# <slide>A **credible interval** is a range that holds a stated share of the posterior, and for two weights it becomes a ring. An interval's **coverage** is how often it holds the truth when the experiment is repeated. The stated share and the coverage need not agree.</slide>
#
# <slide lead>Take 10 rows with σ = 1, and two standardized features with correlation ρ, for which least squares gives (1.2, 0.2). For coverage, take those as the true weights.</slide> The readout measures it on 1,000 samples.

# %%
axis = np.arange(-75, 101) * 0.04


def posterior_on_grid(prior, rho, tau, w_free=(1.2, 0.2)):
    """The probability of each grid cell, with w₁ along the columns and w₂ along the rows."""
    gap1, gap2 = axis - w_free[0], axis[:, None] - w_free[1]
    loss = 10 * (gap1**2 + 2 * rho * gap1 * gap2 + gap2**2) / 2  # ‖X(w − w_free)‖²/2σ²
    penalty = axis**2 / (2 * tau**2) if prior == "Gaussian" else np.sqrt(2) * np.abs(axis) / tau
    mass = np.exp(-loss - penalty - penalty[:, None])
    return mass / mass.sum()


# %%
def credible_interval(chances):
    return np.interp([0.025, 0.975], chances.cumsum(), axis + 0.02)  # 0.02 to each cell's edge


# %% [markdown]
# **Predict.** The features start uncorrelated. When you make the *features* positively correlated, will the two *weights* be positively or negatively correlated in the posterior?

# %% tags=["figure"]
# Explorer: the joint posterior of two weights, and the interval for the second.
fig, (left, right) = panels(2, height=3.5)
left.axhline(0, **GUIDE)
left.axvline(0, **GUIDE)
left.set(xlabel="$w_1$", ylabel="$w_2$", xlim=(-1, 3), ylim=(-1.6, 2))
left.set(title="50% and 95% of the posterior")
right.set(xlabel="$w_2$", xlim=(-1.6, 2), ylim=(-0.1, 3), title="The posterior of $w_2$ alone")

repeated = np.tile([1.2, 0.2], (1000, 1))


def summarize(mass):
    """The mode, the mean, the correlation, and the heights that enclose 95% and 50%."""
    mode = axis[list(np.unravel_index(mass.argmax(), mass.shape))][::-1]
    mean = np.array([mass.sum(axis=0) @ axis, mass.sum(axis=1) @ axis])
    off1, off2 = axis - mean[0], axis - mean[1]
    spreads = np.sqrt((mass.sum(axis=0) @ off1**2) * (mass.sum(axis=1) @ off2**2))
    heights = np.sort(mass.ravel())
    return (
        mode,
        mean,
        off2 @ mass @ off1 / spreads,
        heights[heights.cumsum().searchsorted([0.05, 0.5])],
    )


def interval_coverage(prior, rho, tau, truths=repeated):
    """All samples at once: each only tilts the posterior that w_free = 0 gives, by exp(wᵀXᵀy)."""
    gram = 10 * np.array([[1, rho], [rho, 1]])
    noise = np.random.default_rng(0).normal(size=truths.shape) @ np.linalg.cholesky(gram).T
    tilt1, tilt2 = np.exp((truths @ gram + noise).T[..., None] * axis)
    second = tilt1 @ posterior_on_grid(prior, rho, tau, (0, 0)).T * tilt2
    below = np.sum(second * np.clip((truths[:, 1:] - axis) / 0.04 + 0.5, 0, 1), axis=1)
    return np.mean(np.abs(below / second.sum(axis=1) - 0.5) < 0.475)


swapped = repeated[:, ::-1]  # by symmetry, this gives the coverage of w₁


def draw(prior, rho, tau):
    mass = posterior_on_grid(prior, rho, tau)
    mode, mean, correlation, rings = summarize(mass)
    low, high = credible_interval(mass.sum(axis=1))
    left.contour(axis, axis, mass, rings, colors=BLUE)
    left.plot(*mode, "D", color=RED, markersize=8, label="mode")
    left.plot(*mean, "o", color=BLACK, label="mean")
    right.plot(axis, mass.sum(axis=1) / 0.04, **FIT)
    right.plot([low, high], [0, 0], color=SKY, linewidth=5, label="95% credible interval")
    return (
        f"w₂ is {mode[1]:.2f} at the mode, with interval {low:.2f} to {high:.2f}. Correlation of "
        f"the weights: {round(correlation, 2) + 0:.2f}. Coverage of w₁: "
        f"{interval_coverage(prior, rho, tau, swapped):.0%}, of w₂: {interval_coverage(prior, rho, tau):.0%}."
    )


explore(
    fig,
    draw,
    "With uncorrelated features the posterior's rings are not tilted. The mode has a second weight of "
    "zero, but the mean does not, and that weight's interval is wide.",
    prior=switch("prior", ["Laplace", "Gaussian"]),
    rho=slider("correlation ρ", np.arange(10) / 10, start=0),
    tau=slider("prior width τ", np.arange(2, 16) / 10, start=0.3),
)

# %% [markdown]
# **Try this.** (1) Set ρ = 0.8, and read the interval for the weight that the lasso drops. (2) Read both coverages, then widen the prior. (3) Switch to the Gaussian prior, and watch the markers.
#
# <details><summary>What you should see</summary>
#
# (1) At ρ = 0.8 the lasso reports $w_2 = 0$, yet that weight's interval reaches to about 1, more than the weight that it kept. (2) With τ = 0.3 the intervals nearly always hold the small weight, and often miss the large one, which that prior finds implausible. A wide prior brings both near 95%. (3) Mode and mean coincide, up to the spacing of the grid, because this posterior is symmetric.
#
# </details>
#
# <slide>Positively correlated features give *negatively* correlated weights. The data pin down their sum, so if one is larger the other must be smaller. And **a lasso zero means "not shown to be needed"**: the interval around it can be wide.</slide>

# %% tags=["claim"]
mass = posterior_on_grid("Laplace", 0.8, 0.3)
mode, mean, _, _ = summarize(mass)
assert abs(mode[1]) < 1e-9 and mode[0] < 0.93 < credible_interval(mass.sum(axis=1))[1] < 1.1
X = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]]) @ np.linalg.cholesky([[1, 0.8], [0.8, 1]]).T
assert np.allclose(mode, fit(X, X @ [1.2, 0.2], np.sqrt(2) / (10 * 0.3), 1).coef, atol=0.021)
assert np.allclose(*summarize(posterior_on_grid("Gaussian", 0.8, 0.3))[:2], atol=0.04)
for prior in unit_draws:
    for tau in (0.3, 0.6):
        assert (
            np.diff([summarize(posterior_on_grid(prior, r, tau))[2] for r in (0, 0.4, 0.9)]) < 0
        ).all()
        truths = prior_with(prior, tau).rvs((4000, 2), random_state=1)
        assert abs(interval_coverage(prior, 0.8, tau, truths) - 0.95) < 0.012
for prior in unit_draws:
    narrow, wide = (interval_coverage(prior, 0.8, tau, swapped) for tau in (0.3, 1.5))
    assert narrow < 0.8 and wide > 0.92 and interval_coverage(prior, 0.8, 0.3) > 0.98

# %% [markdown]
# ### Ridge with error bars
#
# A grid is hopeless for 12 weights, but the Gaussian prior needs none. Minus the log posterior is a quadratic in $w$. Its curvature, the matrix of second derivatives, is $X^\top X/\sigma^2 + I/\tau^2$: the data's precision plus the prior's, as for one player. <slide lead>Under a Gaussian prior the posterior is exactly Gaussian, centred on the ridge solution $\hat w$. The variances and covariances of the weights form the inverse of the total precision, the **covariance matrix**</slide>
#
# $$\Sigma = \Big(\frac{X^\top X}{\sigma^2} + \frac{I}{\tau^2}\Big)^{-1} = \sigma^2\big(X^\top X + n\lambda I\big)^{-1}.$$
#
# <slide more>Along lesson 03's direction $v_j$, with singular value $d_j$, the variance is $1/(d_j^2/\sigma^2 + 1/\tau^2)$. Where $d_j$ is tiny that is just $\tau^2$: the data said nothing, and we are as unsure as we began.</slide>
#
# <slide>At a new row $x$, centred with the training means, the curve's height is $b + \sum_j x_j w_j$. Its variance adds up every pair's covariance, $\sum_{j,k} x_j x_k \Sigma_{jk} = x^\top\Sigma x$, plus $\sigma^2/n$ for the intercept. A new *measurement* there has its own noise as well, which adds $\sigma^2$. That wider range is the **predictive band**.</slide>


# %%
def bayesian_ridge(X, y, X_new, sigma, tau):
    """The curve's posterior mean and standard deviation at each new row. y may be a stack."""
    n, p = X.shape
    centred, new = X - X.mean(axis=0), X_new - X.mean(axis=0)
    covariance = np.linalg.inv(centred.T @ centred / sigma**2 + np.eye(p) / tau**2)
    w = y @ centred @ covariance / sigma**2
    variance = np.sum(new @ covariance * new, axis=1) + sigma**2 / n  # xᵀΣx for each row x
    return y.mean(axis=-1, keepdims=True) + w @ new.T, np.sqrt(variance)


# %% [markdown]
# <slide lead>We fit the 12 powers to a noisy sine, never measured between $x = 0.55$ and $0.85$. To measure coverage, we repeat the experiment with fresh noise.</slide>
#
# The first line holds the settings, for you to change later.

# %% change={"n, sigma, seed = 30, 0.3, 0": "n, sigma, seed = 60, 0.5, 1"}
n, sigma, seed = 30, 0.3, 0
x, y_sine = data.noisy_sine(n, sigma, seed=seed)
seen = (x < 0.55) | (x > 0.85)
powers, powers_grid = data.polynomial_features(x, 12), bases["powers"]
sines = np.tile(data.sine(x), (400, 1)), data.sine(grid)  # the truth at the rows, and on the grid


# %%
def coverage(at_rows, on_grid, tau):
    """At each x, how often the bands hold the true curve, and a new measurement."""
    samples = at_rows + np.random.default_rng(seed).normal(0, sigma, at_rows.shape)
    mean, spread = bayesian_ridge(powers[seen], samples[:, seen], powers_grid, sigma, tau)
    new = on_grid + np.random.default_rng(seed + 1).normal(0, sigma, mean.shape)
    holds_curve = np.abs(on_grid - mean) < 1.96 * spread
    holds_new = np.abs(new - mean) < 1.96 * np.hypot(spread, sigma)
    return holds_curve.mean(axis=0), holds_new.mean(axis=0)


# %% [markdown]
# **Predict.** A very narrow prior will fit these points badly. Will it own up to that with a wide band, or give a narrow one?

# %% tags=["figure"]
# Explorer: ridge with its 95% bands, and their coverage over 400 repeats.
covered_at = {tau: coverage(*sines, tau) for tau in np.logspace(-2, 1.8, 39)}
fig, ax = panels(height=3.3)
ax.plot(x[seen], y_sine[seen], **POINTS)
ax.plot(grid, data.sine(grid), **TRUTH, label="truth")
ax.set(xlabel="x", xlim=(-0.01, 1.01), ylim=(-2.9, 2.1))


def draw(tau):
    mean, spread = bayesian_ridge(powers[seen], y_sine[seen], powers_grid, sigma, tau)
    reach = 1.96 * np.hypot(spread, sigma)
    edges = np.r_[mean - 1.96 * spread, (mean + 1.96 * spread)[::-1]]
    ax.fill(np.r_[grid, grid[::-1]], edges, color=BLUE, alpha=0.2, label="95% for the curve")
    curves(ax, grid, [mean - reach, mean + reach], alpha=0.9, label="95% for a measurement")
    ax.plot(grid, mean, **FIT, label="mean (ridge)")
    of_curve, of_new = covered_at[tau]
    return (
        f"Coverage of the curve: {of_curve.mean():.0%} on average, {of_curve.min():.0%} at the worst x. "
        f"Of a new measurement: {of_new.mean():.0%} on average."
    )


explore(
    fig,
    draw,
    "A band hugs the fitted curve where there are points, and swells in the gap between them.",
    tau=slider("prior width τ", covered_at, start=10),
)

# %% [markdown]
# **Try this.** Move τ to each end, and read the coverage.
#
# <details><summary>What you should see</summary>
#
# <slide>A wide prior lets the band balloon in the gap, which is an honest "I don't know". A narrow one gives the thinnest band of all, around a flat line that misses most of the truth.</slide>
#
# </details>
#
# <slide more>The formula for Σ does not contain $y$, so it cannot notice a bad fit. **The band measures uncertainty given the prior, and says nothing about whether the prior is right.**</slide> <slide lead>What does "95%" promise, then? Let nature draw a new true curve for each repeat, from the prior with τ = 1, and compare that with always facing our sine.</slide>

# %%
drawn_weights = np.random.default_rng(seed + 2).normal(0, 1, (2000, 12))
drawn = drawn_weights @ powers.T, drawn_weights @ powers_grid.T

# %% tags=["figure"]
# Figure: coverage of the curve at each x, under three assumed priors.
fig, axes = panels(2, height=3.2, sharey=True)
for ax, truths in zip(axes, [drawn, sines]):
    ax.axvspan(0.55, 0.85, color=GREY, alpha=0.12, linewidth=0)
    ax.axhline(95, **GUIDE)
    for tau, look in [(0.1, LASSO), (1, FIT), (10, LEAST_SQUARES)]:
        ax.plot(grid, 100 * coverage(*truths, tau)[0], **look, label=f"assuming τ = {tau}")
    ax.set(xlabel="x (no data where shaded)", ylim=(-3, 103))
axes[0].set(ylabel="coverage, %", title="Truths drawn with τ = 1: blue keeps its promise")
axes[1].set(title="One fixed truth, the sine: no guarantee")
show(
    fig,
    "When truths come from the assumed prior, coverage is 95% at every x. For the fixed sine the "
    "same band falls far short in places. A prior ten times too narrow fails in both panels.",
)

# %% [markdown]
# <slide>**The promise is 95% of the truths that the prior would draw.** For one particular curve, the same band fails wherever shrinkage has bent the fit. A prior that is too wide wastes some precision, but one that is too narrow is confidently wrong.</slide> So τ matters, and so far we have only guessed it.

# %% tags=["claim", "identity"]
assert np.abs(np.array(coverage(*drawn, 1)) - 0.95).max() < 0.025
assert coverage(*drawn, 0.1)[0].mean() < 0.6 and coverage(*drawn, 10)[0].mean() > 0.95
assert coverage(*sines, 1)[0].min() < 0.7 and coverage(*sines, 0.01)[0].mean() < 0.3
mean, wide = bayesian_ridge(powers[seen], y_sine[seen], powers_grid, sigma, 60)
assert (bayesian_ridge(powers[seen], y_sine[seen], powers_grid, sigma, 0.01)[1] < wide).all()
assert 0.55 < grid[wide.argmax()] < 0.85
ridge = fit(powers[seen], y_sine[seen], sigma**2 / (seen.sum() * 60**2))
assert np.allclose(mean, ridge.predict(powers_grid))

# %% [markdown]
# ## Part 3 · Learning the prior
#
# *About 35 minutes.*
#
# ### The evidence
#
# <slide>A prior makes a forecast: draw weights, add noise, and out comes a data set. The density that it gives to the data that we really saw is the **evidence**, or marginal likelihood, $P(y \mid \tau) = \int P(y \mid w)\,P(w)\,dw$. It is the likelihood *averaged* over the prior, so a prior that spreads its bets over wild curves has little left for the tame one that turned up.</slide>
#
# We need not do that integral. It only asks how $y = Xw + \varepsilon$ is distributed when $w$ and ε are both random. Lesson 03's directions $u_j$ and $v_j$ let us answer one number at a time.<slide skip/>
#
# 1. Look at $y$ along $u_j$. Since $u_j^\top X = d_j v_j^\top$, we see $u_j^\top y = d_j\,(v_j^\top w) + u_j^\top\varepsilon$.
# 2. A cloud of independent Gaussians with equal variances is round, so it looks the same along any perpendicular axes. The $v_j^\top w$ are therefore independent $N(0, \tau^2)$, and the $u_j^\top\varepsilon$ are independent $N(0, \sigma^2)$.
# 3. A sum of independent Gaussians is Gaussian, and their variances add. So $u_j^\top y$ is $N(0,\ \tau^2 d_j^2 + \sigma^2)$, and $w$ has gone.
# 4. Independent densities multiply, so their logarithms add. Any part of $y$ outside the $u_j$ is pure noise, and does not involve τ.
#
# <slide lead>Along each of lesson 03's directions $u_j$, the data turn out to be Gaussian with variance $\tau^2 d_j^2 + \sigma^2$, so</slide>
#
# $$\log P(y \mid \tau) = -\frac12\sum_j \bigg[\underbrace{\frac{(u_j^\top y)^2}{\tau^2 d_j^2 + \sigma^2}}_{\text{surprise}} + \underbrace{\log(\tau^2 d_j^2 + \sigma^2)}_{\text{price of vagueness}}\bigg] + \text{constant}.$$
#
# <slide more>Widening the prior lowers the surprise and raises the price. Choosing the τ that maximizes the evidence is called **empirical Bayes**, and it needs no held-out rows.</slide> <slide lead>We try empirical Bayes on ten samples of the sine, with no gap.</slide>


# %%
def log_evidence(X, y, sigma, taus):
    """For each τ, up to a constant that does not depend on τ."""
    U, d, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    variances = np.outer(taus, d) ** 2 + sigma**2
    return -0.5 * np.sum((U.T @ (y - y.mean())) ** 2 / variances + np.log(variances), axis=1)


# %%
taus = np.logspace(-1.5, 2.5, 41)


def distance_from_truth(X, y, sigma):
    fits = path(X, y, sigma**2 / (len(X) * taus**2)).predict(powers_grid)
    return np.mean((fits - data.sine(grid)) ** 2, axis=-1)  # one for each τ


# %% tags=["figure"]
# Figure: the evidence over τ, beside the error that we could not see in practice.
fig, (left, right) = panels(2, height=3.2, sharex=True)
for sample in data.noisy_sine(n, sigma, seed=seed, draws=10)[1]:
    score, distance = (
        log_evidence(powers, sample, sigma, taus),
        distance_from_truth(powers, sample, sigma),
    )
    left.semilogx(taus, score, color=BLUE, alpha=0.5, linewidth=1)
    left.plot(taus[score.argmax()], score.max(), **BEST, label="highest evidence")
    right.loglog(taus, distance, color=RED, alpha=0.5, linewidth=1)
    right.plot(taus[score.argmax()], distance[score.argmax()], **BEST)
left.set(xlabel="τ", ylabel="log evidence", title="The evidence picks a width…")
right.set(
    xlabel="τ",
    ylabel="squared error",
    title="…that lies near the bottom of the error",
)
show(
    fig,
    "For ten samples the evidence peaks at a prior width between 1 and 2. Each of those widths "
    "lies near the bottom of that sample's curve of distance from the truth.",
)

# %% [markdown]
# The left panel uses only the training data, and the right uses a truth that we would not have. <slide more>The chosen τ typically has an error less than 40% above the lowest. The evidence does lean on the model being roughly right, with Gaussian noise and weights of similar size.</slide> The cross-validation of lesson 07 assumes less.
#
# scikit-learn's `BayesianRidge` maximizes the evidence over σ as well. Beware of its names: `alpha_` is $1/\sigma^2$ and `lambda_` is $1/\tau^2$, so our λ is `lambda_ / (n * alpha_)`.

# %% tags=["nbval-check-output"]
from sklearn.linear_model import BayesianRidge

theirs, fine = BayesianRidge(tol=1e-8).fit(powers, y_sine), np.linspace(0.5, 5, 4501)
our_tau = fine[log_evidence(powers, y_sine, theirs.alpha_**-0.5, fine).argmax()]
print(f"scikit-learn: σ = {theirs.alpha_**-0.5:.2f} and τ = {theirs.lambda_**-0.5:.2f}")
print(f"our best τ at that σ: {our_tau:.2f}")

# %% tags=["claim", "identity"]
from scipy.stats import multivariate_normal

assert abs(our_tau - theirs.lambda_**-0.5) < 0.002
assert np.allclose(theirs.coef_, fit(powers, y_sine, theirs.lambda_ / (n * theirs.alpha_)).coef)
centred = powers - powers.mean(axis=0)
direct = [
    multivariate_normal(cov=tau**2 * centred @ centred.T + sigma**2 * np.eye(n)).logpdf(y_sine)
    for tau in (0.1, 1, 10)
]
assert np.allclose(np.diff(direct), np.diff(log_evidence(powers, y_sine, sigma, [0.1, 1, 10])))

# %% tags=["claim"]
for rows, noise in [(30, 0.3), (15, 0.3), (100, 0.3), (30, 0.1), (30, 0.6), (100, 1)]:
    places, samples = data.noisy_sine(rows, noise, seed=1, draws=100)
    X = data.polynomial_features(places[0], 12)
    distances = distance_from_truth(X, samples, noise)
    picks = [log_evidence(X, y, noise, taus).argmax() for y in samples]
    assert np.median(distances[range(100), picks] / distances.min(axis=1)) < 1.4, (rows, noise)

# %% [markdown]
# <slide lead>Does a learned τ also mend the band? Go back to the sine with a gap, and let each repeat choose its own.</slide>


# %% slide="printout"
def learned_coverage(X, truth, sigma):
    holds = []
    for y in truth + np.random.default_rng(seed).normal(0, sigma, (400, len(X))):
        tau = taus[log_evidence(X, y, sigma, taus).argmax()]
        mean, spread = bayesian_ridge(X, y, powers_grid, sigma, tau)
        holds.append(np.abs(data.sine(grid) - mean) < 1.96 * spread)
    return np.mean(holds, axis=0)


learned = learned_coverage(powers[seen], data.sine(x[seen]), sigma)
print(f"coverage of the curve: {learned.mean():.0%} on average, {learned.min():.0%} at the worst x")

# %% [markdown]
# <slide more>The band is not mended. The evidence picks a τ near 1, which we saw fail for the sine.</slide> <slide>A good fit accepts some bias in return for less variance, and for a fixed truth that bias can be larger than the band allows. **A τ that predicts well need not give honest error bars.** When the band is what you need, err on the wide side: τ = 10 covered the sine well.</slide>

# %% tags=["claim"]
assert 0.7 < taus[log_evidence(powers[seen], y_sine[seen], sigma, taus).argmax()] < 1.5
assert learned.mean() < 0.75 and learned.min() < 0.4 and coverage(*sines, 10)[0].min() > 0.9
for rows, noise in [(30, 0.1), (30, 0.6), (100, 0.3)]:
    places = np.linspace(0, 1, rows)
    places = places[(places < 0.55) | (places > 0.85)]
    held = learned_coverage(data.polynomial_features(places, 12), data.sine(places), noise)
    assert held.mean() < 0.9 and held.min() < 0.75, (rows, noise)

# %% [markdown]
# ### Shrinking toward the group
#
# Nothing in Bayes' rule favours zero. A prior centred on $w_0$ gives the penalty $\lVert w - w_0\rVert^2$, and $w_0$ could be last year's model. <slide>A prior's centre can be learned, as well as its width. Give each of our 18 players a column that is 1 for him and 0 for the others. The free intercept finds the common average, each weight is one player's departure from it, and ridge shrinks the players *toward each other*. This is **partial pooling**.</slide> <slide lead>Each row is now a mean of 45 turns, so its noise is $0.44/\sqrt{45} = 0.066$, and the evidence can estimate the τ that we guessed before.</slide>

# %%
players, sigma_45, widths = np.eye(18), sigma_turn / np.sqrt(45), np.arange(1, 151) / 1000
evidence = log_evidence(players, early, sigma_45, widths)
tau_players = widths[evidence.argmax()]
pooled = fit(players, early, sigma_45**2 / (18 * tau_players**2)).predict(players)

# %% tags=["figure"]
# Figure: the evidence for how much players differ, and the forecasts that follow.
fig, (left, right) = panels(2, height=3.3, width_ratios=[2, 3])
left.plot(widths, np.exp(evidence - evidence.max()), **FIT)
left.plot(tau_players, 1, **BEST)
left.set(xlabel="τ", ylabel="evidence ÷ its peak", title=f"The evidence peaks at τ = {tau_players}")
right.plot(
    [0, 1, 2],
    np.array([early, pooled, later]),
    "o-",
    color=BLUE,
    alpha=0.5,
    linewidth=1,
    markersize=4,
)
note(right, "Clemente", (2, later[0]), (-1, 5))
right.set(
    xticks=range(3), xticklabels=["first 45 turns", "forecast", "later"], ylabel="batting average"
)
right.set(title=f"Pooling cuts the miss from {miss(early):.3f} to {miss(pooled):.3f}")
show(
    fig,
    "The evidence is nearly level from a width of zero to 0.04, then falls. Eighteen widely spread "
    "early averages are pinched into a narrow range of forecasts.",
)

# %% [markdown]
# <slide>The early averages have a standard deviation of 0.070. Variances add, so talent is what remains after luck: $\sqrt{0.070^2 - 0.066^2} \approx 0.023$, just where the evidence peaks. But the evidence is almost as high at τ = 0. Eighteen players say little about τ, and a fully Bayesian analysis would average over it.</slide>

# %% tags=["claim"]
assert round(sigma_45, 3) == 0.066 and early.std(ddof=1).round(3) == 0.07
assert tau_players == 0.023 == np.sqrt(early.var(ddof=1) - sigma_45**2).round(3)
assert np.exp(evidence[0] - evidence.max()) > 0.9
assert np.allclose(pooled, common + (early - common) * share_believed(45, tau_players))

# %% [markdown]
# ### James–Stein: shrinking wins without the prior
#
# <slide>What if you do not believe that players are drawn from a Gaussian, or from anything? Take $p$ fixed unknowns $w^\ast_j$, and for each an independent measurement $z_j$ with Gaussian noise of known size σ.</slide> <slide lead>By the formula for one player, with $n = 1$, pooling keeps the share $1 - \sigma^2/(\tau^2 + \sigma^2)$ of each gap $z_j - \bar z$ from the mean. That denominator is the variance of the $z_j$, which we can see. Estimating it gives the **James–Stein estimator**:</slide>
#
# $$\hat w_j = \bar z + \bigg(1 - \frac{(p-3)\,\sigma^2}{\sum_k (z_k - \bar z)^2}\bigg)(z_j - \bar z).$$
#
# Using $p - 3$ in place of the usual $p - 1$ makes the estimate of *one over* the variance unbiased. <slide more>If the bracket is negative we use zero, which only helps.</slide>


# %% tags=["nbval-check-output"]
def james_stein(z, sigma):
    gaps = z - z.mean(axis=-1, keepdims=True)
    given_up = (z.shape[-1] - 3) * sigma**2 / np.sum(gaps**2, axis=-1, keepdims=True)
    return z - np.minimum(given_up, 1) * gaps


print(f"On the 18 players, James–Stein misses by {miss(james_stein(early, sigma_45)):.3f}")

# %% [markdown]
# <slide>One season's success could be luck, so we test James–Stein by simulation, with σ = 1. The truths are evenly spaced, or all equal except for one star, and their *spread* is their standard deviation. The rival is a fixed ridge, which halves every gap.</slide>


# %%
def squared_errors(truth):
    """For each unknown, averaged over many repeats: unshrunk, James–Stein, and halved."""
    z = truth + np.random.default_rng(0).normal(size=(40_000 // len(truth), len(truth)))
    halved = (z + z.mean(axis=1, keepdims=True)) / 2
    return np.mean((np.array([z, james_stein(z, 1), halved]) - truth) ** 2, axis=1)


# %% [markdown]
# **Predict.** When the truths are all equal, shrinking them together must help. Can you spread them out so that James–Stein does *worse* in total than leaving the measurements alone?

# %% tags=["figure"]
# Explorer: the error of shrinking, as a multiple of the error of not shrinking.
spreads = np.arange(17) / 4
fig, (left, right) = panels(2, height=3.3)
left.axhline(1, **LEAST_SQUARES, label="no shrinking")
right.axhline(1, **LEAST_SQUARES)
left.set(xlabel="spread of the truths ÷ σ", xlim=(-0.1, 4.1), ylim=(0, 1.5))
left.set(ylabel="squared error ÷ unshrunk", title="All the unknowns together")
right.set(xlabel="lowest truth … highest truth", xticks=[], xlim=(-0.04, 1.04), ylim=(0, 5.5))
right.set(title="Each unknown, under James–Stein")


@cache
def error_ratios(layout, p, spread):
    pattern = np.arange(p) if layout == "evenly spaced" else np.arange(p) == p - 1
    unshrunk, stein, halved = squared_errors(spread * pattern / pattern.std())
    return stein.sum() / unshrunk.sum(), halved.sum() / unshrunk.sum(), stein / unshrunk


def draw(layout, p, spread):
    so_far = spreads[spreads <= spread]
    stein, halved, each = zip(*(error_ratios(layout, p, value) for value in so_far))
    left.plot(so_far, halved, "s-.", color=RED, markevery=[-1], label="halve every gap")
    left.plot(so_far, stein, "o-", color=BLUE, markevery=[-1], label="James–Stein")
    bars(right, np.linspace(0, 1, p), each[-1], color=BLUE, linewidth=min(12, 150 / p))
    return f"James–Stein has {stein[-1]:.3f} times the total error, and {each[-1].max():.2f} times for its worst-served unknown."


explore(
    fig,
    draw,
    "While the truths are close together, both ways of shrinking have well under half the error of "
    "the raw measurements, and every unknown gains.",
    layout=switch("truths", ["evenly spaced", "one star"]),
    p=slider("unknowns p", [4, 6, 10, 18], start=18),
    spread=slider("spread", spreads, start=0.5),
)

# %% [markdown]
# **Try this.** (1) Raise the spread to 4, for several $p$. (2) With 18 unknowns, choose one star and a spread of 1.
#
# <details><summary>What you should see</summary>
#
# (1) Halving soon does harm, and leaves the frame. James–Stein sees that the measurements are far apart and shrinks less, so it creeps up toward 1 and never crosses. (2) The total falls to 0.6, while the star's own error is about four times as large.
#
# </details>
#
# <slide>No spread makes James–Stein lose, and that is a theorem: **for $p \ge 4$, James–Stein has a smaller expected total squared error than the raw measurements, whatever the truths are.**</slide> (Shrinking toward a fixed point, with $p - 2$, works from $p = 3$.) <slide more>The unknowns need not even be related, though the gain is slight unless they are close together.</slide>
#
# <slide>The guarantee is for the total only. Clemente went on to hit 0.346, far above his forecast. Pooling is fair to each player only if they are **exchangeable**: we had no reason to rank one above another beforehand. But any fan knew that Clemente was a star.</slide>

# %% tags=["claim"]
for layout in ["evenly spaced", "one star"]:
    for p in [4, 6, 10, 18]:
        assert max(error_ratios(layout, p, spread)[0] for spread in spreads) < 1
        assert error_ratios(layout, p, 4)[0] > 0.94 and error_ratios(layout, p, 4)[1] > 2
total, _, each = error_ratios("one star", 18, 1)
assert round(total, 1) == 0.6 and round(each[-1]) == 4
rng = np.random.default_rng(1)
for p in [5, 12, 50]:
    unshrunk, stein, _ = squared_errors(100 + rng.exponential(2, p))
    assert stein.sum() < unshrunk.sum()
    assert abs(np.mean((p - 3) / rng.chisquare(p - 1, 100_000)) - 1) < 0.03
forecast = james_stein(early, sigma_45)
assert round(np.ptp(forecast) / np.ptp(early), 3) == 0.212  # Efron and Morris's figure
assert later[0] - max(forecast[0], pooled[0]) > 0.05

# %% [markdown]
# ## Summary
#
# - Posterior ∝ likelihood × prior. Minus its logarithm is loss + penalty, and the fit is its mode.
# - A Gaussian prior gives ridge, with $\lambda = \sigma^2/(n\tau^2)$. A Laplace prior gives the lasso, with $\lambda = \sqrt2\,\sigma^2/(n\tau)$.
# - The lasso's zeros belong to the mode. The prior, the posterior and its mean have none. If the truth is sparse, the best λ falls as $1/\sqrt n$, more slowly than that prior says.
# - Ridge's posterior is Gaussian, with covariance $\sigma^2(X^\top X + n\lambda I)^{-1}$. Its 95% is an average over truths drawn from the prior.
# - The evidence chooses τ from the training data. That τ predicts well, but its band can be too narrow.
# - For four or more means, James–Stein's shrinkage lowers the expected total error whatever the truth, though not each mean's own.
# - A prior *assumes* that the weights are like draws from one distribution. That is *defensible* when they are exchangeable, like players in a league. *Check* it by drawing from the prior, and by counting how many held-out points the predictive band holds.
#
# ## Quick checks
#
# **1.** You collect four times as many rows, with the same noise and the same Gaussian prior. Ridge's λ should be (a) unchanged, (b) divided by 4, (c) halved.
#
# <details><summary>Answer</summary>
#
# **(b)**, since $\lambda = \sigma^2/(n\tau^2)$. (a) is true of `Ridge`'s `alpha`, which is $n\lambda = \sigma^2/\tau^2$. (c) is the rule for the *lasso* when most true weights are zero: its λ must keep above the noise in their pulls, which only halves.
#
# </details>
#
# **2.** The lasso sets a weight to zero. Under the matching Laplace prior, the posterior probability that it is exactly zero is (a) 1, (b) above one half, (c) 0.
#
# <details><summary>Answer</summary>
#
# **(c)**: the prior gives no probability to any single value, and multiplying by a likelihood cannot create some. (a) mistakes the mode for the whole posterior. (b) mistakes a high density for a high probability.
#
# </details>
#
# **3.** You make the prior ever wider. The evidence (a) eventually falls, (b) keeps rising, (c) levels off.
#
# <details><summary>Answer</summary>
#
# **(a)**: the price of vagueness grows like $\log\tau$ without limit, while the surprise cannot fall below zero. (b) describes how well the mode fits the training data. (c) describes the weights, which settle at least squares.
#
# </details>
#
# **To reflect on.** Pooled estimates are used to rank schools and hospitals. If you ran a small hospital that really was excellent, what would you say about the method? What would you say as a patient choosing among fifty?
#
# ## Further reading
#
# - Kyung, Gill, Ghosh and Casella, *Penalized Regression, Standard Errors, and Bayesian Lassos* (2010), work with the whole posterior of the lasso and its relatives, which supplies the error bars that the mode lacks.
# - scikit-learn's example [Curve Fitting with Bayesian Ridge Regression](https://scikit-learn.org/stable/auto_examples/linear_model/plot_bayesian_ridge_curvefit.html) shows that the search for the highest evidence can depend on where it starts.
# - Albert, [Revisiting Efron and Morris's Baseball Study](https://baseballwithr.wordpress.com/2016/02/15/revisiting-efron-and-morriss-baseball-study/) (2016), repeats the study on a similar group of players, with a model for counts. Our figures are from Efron and Morris, *Data Analysis Using Stein's Estimator and Its Generalizations* (1975), as usually reproduced. Some copies give the twelfth player, Billy Williams, a later average of 0.330 where we have 0.256.
