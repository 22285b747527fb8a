# %% [markdown]
# # 00 · Start here
#
# *What is this course about, and how do I work through it?*
#
# <slide>We have 15 noisy measurements of a smooth curve, and a polynomial flexible enough to pass through every one of them. It does, and it is a terrible description of the curve.</slide>
#
# Choose **Run ▸ Run All Cells** from the menu (on Colab, **Runtime ▸ Run all**). That takes you to the foot of the page, so scroll back up.
#
# <slide lead>Drag the picture's slider slowly to the right. It makes the polynomial pay a **penalty** for having large coefficients, or **weights**, and λ ("lambda") sets the price.</slide>

# %% jupyter={"source_hidden": true} change={"15, 0.3, 0": "40, 0.6, 5"}
# The data. Click to unfold.
import numpy as np

from lessonlib import data, fit

n, sigma, seed = 15, 0.3, 0
x, y = data.noisy_sine(n, sigma, seed=seed)
grid = np.linspace(0, 1, 300)
X, X_grid = data.polynomial_features(x, 14), data.polynomial_features(grid, 14)

# %% tags=["figure"]
# Explorer: the fitted polynomial, as the price of large weights rises.
from lessonlib.explorer import explore, slider
from lessonlib.plots import FIT, POINTS, TRUTH, panels

fig, ax = panels(height=3.2)
ax.plot(x, y, **POINTS, label="measurements")
ax.plot(grid, data.sine(grid), **TRUTH, label="true curve")
ax.set(xlabel="x", ylabel="y", ylim=(-2.5, 2.5))


def draw(lam):
    model = fit(X, y, lam)
    curve = model.predict(X_grid)
    ax.plot(grid, curve, **FIT, label="fitted polynomial")
    from_data, from_truth = np.abs(model.predict(X) - y), np.abs(curve - data.sine(grid))
    return (
        f"Average distance from the measurements {from_data.mean():.2f}, from the true curve "
        f"{from_truth.mean():.2f} (at worst {from_truth.max():.1f})."
    )


explore(
    fig,
    draw,
    "Fifteen points around a sine wave. The polynomial passes through all of them and shoots "
    "out of the frame near both ends.",
    lam=slider("price λ", [0, *np.logspace(-11, 2, 66)], start=0),
)

# %% tags=["claim"]
for other in range(5):
    y = data.noisy_sine(15, 0.3, seed=other)[1]
    gaps = [
        np.abs(fit(X, y, lam).predict(X_grid) - data.sine(grid)).mean() for lam in (0, 1e-3, 100)
    ]
    assert gaps[1] < 0.5 * min(gaps[0], gaps[2])
    assert np.allclose(fit(X, y, 0).predict(X), y)
    assert np.ptp(fit(X, y, 100).predict(X_grid)) < 0.02

# %% [markdown]
# <slide>With the slider at the far left, the fit honours every measurement and shoots out of the frame between them. At the far right it ignores them and lies flat. Near λ = 0.001 it agrees with the measurements *less* than it could, and with the truth much *more*.</slide>
#
# <slide>That is **regularization**: giving up some fit to the data in return for a solution that is more plausible. "Plausible" is the word to watch. By setting λ = 0.001 we bet that the truth bends gently.</slide>

# %% [markdown]
# **Predict.** We keep λ = 0.001 and the same noise. When you drag the number of *waves* in the truth from 1 to 3, will the fit still follow it?

# %% tags=["figure"]
# Explorer: the same fit, when the truth has more waves.
fig, ax = panels(height=3)
ax.set(xlabel="x", ylabel="y", xlim=(-0.03, 1.03), ylim=(-2, 2))


def draw(waves, lam):
    measured, truth = data.sine(waves * x) + y - data.sine(x), data.sine(waves * grid)
    curve = fit(X, measured, lam).predict(X_grid)
    ax.plot(x, measured, **POINTS, label="measurements")
    ax.plot(grid, truth, **TRUTH, label="true curve")
    ax.plot(grid, curve, **FIT, label="fitted polynomial")
    return f"Average distance from the true curve {np.abs(curve - truth).mean():.2f}."


explore(
    fig,
    draw,
    "With one wave in the truth and a price of 0.001, the polynomial follows the truth closely.",
    waves=slider("waves", [1, 1.5, 2, 2.5, 3], start=1),
    lam=slider("price λ", np.logspace(-11, 0, 23), start=0.001),
)

# %% tags=["claim"]
from lessonlib import path

prices = np.logspace(-11, 0, 23)
for rows, noise in [(15, 0.1), (15, 0.3), (30, 0.3), (30, 0.6)]:
    (places, *_), samples = data.noisy_sine(rows, noise, seed=1, draws=100)
    best = []
    for waves in (1, 3):
        measured = samples - data.sine(places) + data.sine(waves * places)
        fits = path(data.polynomial_features(places, 14), measured, prices).predict(X_grid)
        gaps = np.median(np.abs(fits - data.sine(waves * grid)).mean(axis=2), axis=0)
        best.append(prices[gaps.argmin()])
        assert gaps[16] > 1.7 * gaps.min() if waves == 3 else gaps[16] < 1.4 * gaps.min()
    assert best[0] > 1000 * best[1]
places, sample = data.noisy_sine(15, 0.3, seed=0)
fits = path(X, sample - data.sine(places) + data.sine(3 * places), prices).predict(X_grid)
assert 100 < 0.001 / prices[np.abs(fits - data.sine(3 * grid)).mean(axis=1).argmin()] < 10_000

# %% [markdown]
# <slide>The price that served one wave irons three nearly flat, and the fit looks as calm and confident as before. Three waves need a price that is hundreds or thousands of times smaller.</slide> Lower it and see. <slide more>**A penalty is an assumption, and it can be wrong.**</slide> <slide lead>So every lesson asks the same three questions of its method:</slide>
#
# 1. **What does it assume** about which solutions are plausible?
# 2. **Is that defensible here?**
# 3. **How was it checked** against the real aim of the analysis?
#
# ## How to work
#
# <slide>You need Python, the basics of NumPy, vectors and matrices, and a first course in probability. The rest is built as we go.</slide>
#
# **Run All, then read.** A lesson has two or three parts, each one sitting of the length that it states. Its pictures are there before you run it, but a slider only comes alive once its cell has run, so Run All each time you come back. The code in view is the statistics, and is worth reading. The drawing is folded into grey lines, and longer derivations behind small triangles. Click either to open it; the lesson makes sense without.
#
# <slide>**Predict before you drag.** We call a figure with controls an *explorer*. Before each one you are asked what will happen. Commit to an answer: being wrong is what makes it stick.</slide> Once you have clicked a slider's handle, the arrow keys move it one step at a time.
#
# **Change things.** Unfold the first code cell, change `n`, `sigma` or `seed`, and run it and the next again. Shift+Enter runs a cell, and any cell can be run again at any time. Starting the course gave you your own copy, so you can break nothing. For a fresh lesson, rename yours and start the course again. When the course has a new release, `course update` brings it in and keeps your answers.
#
# <slide>**Do the exercises.** Each lesson links to its own set.</slide> You fill in a function, or choose a letter and write it in quotes, as `"a"`. Then you run the one-line *check* beneath it, which tries your answer on data of its own. <slide more>Every set includes a *study*, in which you make a decision on a real table and are scored on rows that you have not seen.</slide> Here is a tiny exercise, already answered, with its check written out for once. Replace `np.sum` by `np.mean`, run both cells, and see what the check makes of it. Then put it back.


# %%
def squared_length(w):
    """The sum of the squares of the entries of w."""
    return np.sum(w**2)


# %%
from lessonlib import checking


@checking.check
def _(squared_length, rng):
    w = rng.normal(size=5)
    mistakes = {"This is the mean of the squares. We want their sum.": w @ w / 5}
    checking.expect(squared_length(w), w @ w, mistakes)


# %% [markdown]
# Every check ends in one of four ways.<slide skip/>
#
# | A check says | It means |
# |:--|:--|
# | ✓ Passed | Any correct method that the question allows earns this. |
# | ○ Not attempted | The answer is still blank, or its cell has not been run. |
# | ✗ Not yet | The answer is wrong. Where the check recognizes the mistake, it names it. |
# | A Python error | Your code stopped, and the traceback shows where. |
#
# Run All stops at the first check that has not passed, so go through exercises a cell at a time. Each has two hints, and an explained solution for afterwards. For an overview, save your work and run `course check 01` in JupyterLab's terminal (**File ▸ New ▸ Terminal**).
#
# ## Notation
#
# Words are in the [glossary](glossary.md), and formulas in the [one-page reference](reference.md).
#
# | Symbol | In code | Meaning |
# |:--|:--|:--|
# | $n$, $p$ | `n`, `p` | the number of rows (observations) and of columns (features) |
# | $X$, $x_i$, $X_j$ | `X` | the $n \times p$ table of features, its row $i$, and its column $j$ |
# | $y$, $\hat y$ | `y` | the $n$ targets, and predictions of them: a hat marks an estimate |
# | $w$, $b$ | `coef`, `intercept` | the $p$ weights and the intercept of a linear model, $\hat y = b + Xw$ |
# | $w^\ast$, $e$ | | the true weights, where we know them, and the residuals $y - \hat y$ |
# | $X^\top$, $x_i^\top w$ | `X.T`, `X[i] @ w` | the transpose, and the dot product $\sum_j x_{ij} w_j$ |
# | $\mathbb{E}$ | | an expectation: the average over everything that chance could have given |
# | $\lVert w\rVert_1$ | `np.abs(w).sum()` | the L1 norm, $\sum_j \lvert w_j\rvert$ |
# | $\lVert w\rVert^2$ | `w @ w` | the squared L2 norm, $\sum_j w_j^2$ |
# | $\lambda$ | `lam` | the strength of the penalty (`lambda` is a reserved word in Python) |
# | $r$ | `l1_ratio` | the mix: the share of the penalty that is L1 |
# | $\sigma$, $\rho$ | `sigma`, `rho` | the standard deviation of the noise, and a correlation between features |
# | $\eta$, $t$ | | the size of a step of gradient descent, and the count of steps |
#
# Each lesson lists the symbols that it adds, and a symbol keeps its meaning from then on.
#
# ## One objective
#
# <slide lead>Most of the course minimizes one expression, the **objective**. It will mean little today; lessons 01 to 05 earn it piece by piece.</slide> This is the place to look it up.
#
# $$\underbrace{\frac{1}{2n}\lVert y - b - Xw\rVert^2}_{\text{loss: the misfit}} \;+\; \lambda\,\underbrace{\Big(r\,\lVert w\rVert_1 + \frac{1-r}{2}\,\lVert w\rVert^2\Big)}_{\text{penalty: the implausibility}}$$
#
# <slide more>With $r = 0$ this is **ridge** regression, with $r = 1$ the **lasso**, and in between the **elastic net**. The intercept is never penalized.</slide> `fit(X, y, lam, l1_ratio)` minimizes it exactly, and `path` does so for many λ at once.
#
# Books and libraries put the constants in different places, so a value of λ means nothing until you know its convention. To translate, multiply the whole objective by whatever makes the losses match; that never moves the minimum.<slide skip/>
#
# | Their convention | Their parameter, for our λ |
# |:--|:--|
# | scikit-learn's `Ridge`: sum of squares $+\ \alpha\lVert w\rVert^2$ | `alpha` $= n\lambda$ |
# | scikit-learn's `Lasso` and `ElasticNet` | `alpha` $= \lambda$ |
# | scikit-learn's `LogisticRegression` (our loss is then the mean log loss) | `C` $= 1/(n\lambda)$, or from version 1.10 `alpha` $= n\lambda$ |
# | mean squared error $+\ \alpha\lVert w\rVert^2$ | $\alpha = \lambda$ |
# | mean squared error $+\ \alpha\lVert w\rVert_1$ | $\alpha = 2\lambda$ |
#
# `sklearn_args` does the first three for you. Let us use it to check your set-up: two independent solvers should agree.

# %% tags=["nbval-check-output"]
from sklearn.linear_model import Ridge

from lessonlib import sklearn_args

arguments = sklearn_args(Ridge, lam=0.001, n=len(y))
theirs, ours = Ridge(**arguments).fit(X, y), fit(X, y, lam=0.001)
print("scikit-learn's arguments:", arguments)
print("Set-up works:", np.allclose(theirs.coef_, ours.coef))

# %% tags=["claim", "identity"]
from sklearn.linear_model import Lasso

assert np.allclose(theirs.coef_, ours.coef)
lasso = Lasso(alpha=0.05, tol=1e-12).fit(X[:, :3], y)
pull = 2 * X[:, :3].T @ (y - lasso.predict(X[:, :3])) / len(y)  # minus the gradient of the MSE
assert np.isclose(np.abs(pull).max(), 2 * 0.05)

# %% [markdown] tags=["contents"]
# ## The map
#
# <slide lead>Lessons 01 to 08 are the core, and build on each other. The later ones each say what they need, and can be taken in the order of your curiosity.</slide>

# %% [markdown]
# ## Three routes
#
# | You have | Take |
# |:--|:--|
# | 90 minutes | The explorers of lessons 02, 03 and 04, skipping the derivations, then the leaks in lesson 07. |
# | A day | Lessons 01 and 02 in the morning; 03, 04 and parts 1 and 3 of 07 after lunch. That is nearly seven hours, so the exercises must wait. |
# | A term | A lesson a week with all its exercises, and the capstone as a final project. |
