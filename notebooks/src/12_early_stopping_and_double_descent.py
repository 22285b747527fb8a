# %% [markdown]
# # 12 · Early stopping and double descent
#
# *If there is no penalty in the objective, what is doing the regularizing?*
#
# <slide>We take the ten measurements of the diabetes patients, and add their squares and products, for 65 columns in all. We train on 100 patients by plain gradient descent, starting from $w = 0$, with no penalty. Another 100 are set aside for validation and 242 for testing. Every step will lower the training error, so we let it run.</slide>

# %%
import numpy as np
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from lessonlib import data, fit, path
from lessonlib.algorithms import gradient_descent

# %% change={"n, seed = 100, 0": "n, seed = 150, 3"}
n, seed = 100, 0  # change these and run again: try n = 250
patients, progression = (table.to_numpy() for table in data.diabetes())


# %%
def split(seed, n=n):
    """(X, y) for training, validation and test, all centred and scaled by the training rows."""
    parts = np.split(np.random.default_rng(seed).permutation(len(patients)), [n, n + 100])
    centred = patients - patients[parts[0]].mean(axis=0)
    products = PolynomialFeatures(2, include_bias=False).fit_transform(centred)
    X = StandardScaler().fit(products[parts[0]]).transform(products)
    return [(X[rows], progression[rows] - progression[parts[0]].mean()) for rows in parts]


# %%
def descend(X, y, start, step, steps):
    """The weights after 0, 1, 2, … steps, one row each."""
    return gradient_descent(lambda w: X.T @ (X @ w - y) / len(y), start, step, steps)


def error(w, X, y):
    """The mean squared error of w, or of each row of w."""
    return np.mean((w @ X.T - y) ** 2, axis=-1)


# %%
train, validation, test = split(seed)
eta = 0.05
walk = descend(*train, np.zeros(65), eta, steps=20_000)

# %% tags=["figure"]
# Figure: both errors, and the length of the weights, as training goes on.
from functools import cache

from lessonlib.explorer import explore, slider, switch
from lessonlib.plots import BEST, BLACK, BLUE, FIT, GREEN, GUIDE, HELD_OUT, LEAST_SQUARES, NOISE
from lessonlib.plots import ORANGE, POINTS, PURPLE, RED, RIDGE, TRAIN, TRUTH, VARIANCE
from lessonlib.plots import note, panels, show

times = np.unique(np.geomspace(1, len(walk) - 1, 100).round().astype(int))
seen, unseen = error(walk[times], *train), error(walk[times], *test)
fig, (left, right) = panels(2, height=3.3)
left.semilogx(times, seen, **TRAIN)
left.semilogx(times, unseen, **HELD_OUT)
left.axhline(error(walk[0], *test), **NOISE)
left.plot(times[unseen.argmin()], unseen.min(), **BEST)
note(left, "training", (times[40], seen[40]), (-3, -4), color=BLUE)
note(left, "held-out", (times[-6], unseen[-6]), (-5, 3), **HELD_OUT)
note(left, "predicting the mean", (times[1], error(walk[0], *test)), (1, 3), **NOISE)
left.set(xlabel="steps t", ylabel="mean squared error", ylim=(0, None))
left.set(title=f"Held-out error is lowest at step {times[unseen.argmin()]}")
right.semilogx(times, np.linalg.norm(walk[times], axis=1), **FIT)
right.set(xlabel="steps t", ylabel="length of w", title="The weights only grow")
show(
    fig,
    "Training error falls throughout. Held-out error is lowest after about 20 steps, then climbs "
    "above the error of predicting the mean. The length of the weights grows all the way.",
)

# %% [markdown]
# <slide more>The best model appeared within the first hundred steps. The other 19,900 did just what we asked, and left us with a model that is worse than ignoring the measurements.</slide> Yet the picture is familiar. <slide>Error over time is the usual plot over λ, mirrored: short weights and underfitting at one end, long weights and overfitting at the other. Time is playing the part of a penalty. When the *way* we fit favours some solutions over others, we call it **implicit regularization**.</slide>

# %% tags=["claim"]
assert error(walk[-1], *test) > error(walk[0], *test)
for repeat, size in enumerate([60, 60, 100, 100, 200, 200]):
    rows, _, unseen = split(repeat, size)
    visited = descend(*rows, np.zeros(65), eta, 3000)
    errors = error(visited, *unseen)
    assert errors.argmin() < 100 and errors[-1] > 1.1 * errors.min()
    assert (np.diff(error(visited, *rows)) < 0).all()
    assert (np.diff(np.linalg.norm(visited, axis=1)) > 0).all()

# %% [markdown]
# **After this lesson you can** say which λ a number of steps stands for, stop training with a patience rule, predict which of many perfect fits gradient descent will find, and explain why a model can be at its worst when it is only just big enough.
#
# **You need** gradient descent from [lesson 01](01_loss_functions.ipynb), the SVD from [lesson 03](03_ridge_geometry_and_svd.ipynb), and the three roles of data from [lesson 07](07_cross_validation_without_leakage.ipynb). **New symbols:** the weights $w_t$ after $t$ steps, the size $\sigma_x$ of input noise, and the pseudoinverse $X^+$. As before, $X$ and $y$ in formulas are centred.
#
# ## Part 1 · Stopping early
#
# *About 35 minutes.*
#
# ### Gradient descent is a filter
#
# <slide lead>Recall from lesson 03 that $X^\top X/n$ stretches each singular direction $v_j$ by its eigenvalue $h_j = d_j^2/n$, and that least squares, $\hat w$, puts the weight $u_j^\top y/d_j$ on that direction. Since $X^\top y = X^\top X\hat w$, a step of size η can be written in terms of the gap that is left:</slide>
#
# $$w_{t+1} = w_t - \frac{\eta}{n}X^\top(Xw_t - y) = w_t - \eta\,\frac{X^\top X}{n}\,(w_t - \hat w).$$
#
# <slide lead>So along $v_j$, where $X^\top X/n$ just multiplies by $h_j$, each step closes the share $\eta h_j$ of the gap, and leaves $1 - \eta h_j$ of it. After $t$ steps, $(1 - \eta h_j)^t$ is left. Starting from zero, the rest has been covered:</slide>
#
# $$w_t = \sum_j \underbrace{\big[1 - (1 - \eta h_j)^t\big]}_{\text{shrinkage factor } s_j}\ \frac{u_j^\top y}{d_j}\, v_j.$$
#
# <slide more>This is lesson 03's formula for ridge, with another factor, which rises from 0 to 1 as long as the step is small enough that $\eta h_j \le 1$.</slide> <slide>Like ridge, gradient descent is a **spectral filter**: it takes least squares and keeps a share of each direction that depends only on the eigenvalue. The bluntest filter is the **truncated SVD**, which keeps the directions above a cut-off in full and drops the rest. Statisticians call it **principal components regression**.</slide> scikit-learn can check it for us.


# %%
def filtered(X, y, factor):
    """Least squares, keeping the share factor(h) of each direction."""
    U, d, Vt = np.linalg.svd(X, full_matrices=False)
    rank = np.sum(d > 1e-10 * d[0])  # the rest are zero, but for rounding
    U, d, Vt = U[:, :rank], d[:rank], Vt[:rank]
    least_squares = (y @ U) / d
    return (factor(d**2 / len(y)) * least_squares) @ Vt


# %% tags=["nbval-check-output"]
print("20 real steps: ", walk[20, :4].round(3))
print("by the formula:", filtered(*train, lambda h: 1 - (1 - eta * h) ** 20)[:4].round(3))

# %% tags=["nbval-check-output"]
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression

pca = PCA(10, svd_solver="full").fit(train[0])
on_ten = LinearRegression().fit(pca.transform(train[0]), train[1])
print("truncated to 10 directions:", filtered(*train, lambda h: h >= h[9])[:4].round(3))
print("scikit-learn's PCA + fit:  ", (on_ten.coef_ @ pca.components_)[:4].round(3))

# %% [markdown]
# <slide lead>Which λ do $t$ steps imitate? For a small eigenvalue, gradient descent's factor is about $\eta t h$, since $(1 - \eta h)^t \approx 1 - \eta t h$, and ridge's $h/(h + \lambda)$ is about $h/\lambda$. For a large one, both are near 1. So the two agree at both ends when</slide>
#
# $$\lambda = \frac{1}{\eta t}.$$
#
# <slide lead>We match all three filters in this way, and apply them to lesson 03's polynomial of degree 12.</slide> The formula lets us jump to any $t$ without taking the steps.

# %%
x, y = data.noisy_sine(15, sigma=0.3, seed=seed)
grid, raw_powers = np.linspace(0, 1, 200), data.polynomial_features(x, 12)
powers = raw_powers - raw_powers.mean(axis=0)
powers_grid = data.polynomial_features(grid, 12) - raw_powers.mean(axis=0)
eigenvalues = np.linalg.svd(powers, compute_uv=False) ** 2 / len(y)


# %%
def filters(t, step=0.5):
    lam = 1 / (step * t)
    return {
        "gradient descent": lambda h: 1 - (1 - step * h) ** t,
        "ridge": lambda h: h / (h + lam),
        "truncated SVD": lambda h: 1.0 * (h >= lam),
    }


# %% [markdown]
# **Predict.** The twelve eigenvalues span nine powers of ten. If a hundred steps bring in the first four directions, how many will it take to bring in the last?

# %% tags=["figure"]
# Explorer: three filters of matching strength, and their fits.
fig, (left, right) = panels(2)
left.plot(eigenvalues, np.full(12, -0.06), "^", color="black", label="the 12 eigenvalues")
left.set(xlabel="eigenvalue h", xscale="log", xlim=(1e-11, 2), ylim=(-0.12, 1.05))
left.set(title="Share of each direction kept")
right.plot(x, y, **POINTS)
right.plot(grid, data.sine(grid), **TRUTH, label="truth")
right.set(xlabel="x", ylim=(-2.5, 2.5), title="The fits")
looks = [{"color": ORANGE, "linewidth": 3.5}, RIDGE, {"color": GREEN, "linestyle": ":"}]
h_grid = np.geomspace(1e-11, 2, 300)


def draw(t):
    freedom = []
    for (name, factor), look in zip(filters(t).items(), looks):
        left.plot(h_grid, factor(h_grid), **look, label=name)
        right.plot(grid, y.mean() + powers_grid @ filtered(powers, y, factor), **look)
        freedom.append(f"{name} {factor(eigenvalues).sum():.1f}")
    return f"η = 0.5, so λ = {2 / t:.2g}. Degrees of freedom: {', '.join(freedom)}."


explore(
    fig,
    draw,
    "Three filters rise from 0 to 1 at the same eigenvalue: ridge gently, gradient descent more "
    "steeply, the truncated SVD in one step. Their three fits to a noisy sine are much alike.",
    t=slider("steps t", np.unique(np.logspace(0, 10, 61).round()), start=100),
)

# %% [markdown]
# **Try this.** (1) Find the best-looking $t$, and then the $t$ at which the fit passes through nearly every point. (2) Which filter moves in jerks, and why?
#
# <details><summary>What you should see</summary>
#
# (1) <slide>A few thousand steps give a good fit, and the last direction takes billions.</slide> (2) The truncated SVD, which changes only when the cut-off passes a triangle. The other two factors never differ by much more than 0.2, once $t$ is past its first few steps.
#
# </details>
#
# <slide more>Direction $j$ arrives at about $t = 1/(\eta h_j)$. **Gradient descent learns what the data measure well first, and what they measure badly last.** The slow crawl along the valley, a nuisance in lesson 01, is the regularizer.</slide> <slide>**Early stopping**, ending the run before it converges, therefore makes ridge's assumption, that the badly measured directions hold no large effect, and shares ridge's dependence on units. Its advantage is that one run visits every strength in turn, even for models that have no closed form.</slide>

# %% tags=["claim", "identity"]
assert np.allclose(walk[20], filtered(*train, lambda h: 1 - (1 - eta * h) ** 20))
assert np.allclose(filtered(*train, lambda h: h >= h[9]), on_ten.coef_ @ pca.components_)
assert np.allclose(filtered(powers, y, filters(100)["ridge"]), fit(powers, y, 0.02).coef)
real = descend(powers, y - y.mean(), np.zeros(12), 0.5, 100)[-1]
assert np.allclose(filtered(powers, y, filters(100)["gradient descent"]), real)

# %% tags=["claim"]
assert round(np.log10(eigenvalues[0] / eigenvalues[-1])) == 9 and 1e9 < 2 / eigenvalues[-1] < 1e10
assert np.sum(eigenvalues > 0.02) == 4
ts, gaps = np.logspace(1, 10, 37).round(), []
for t in ts:
    descent, ridge, _ = filters(t).values()
    assert np.abs(descent(h_grid) - ridge(h_grid)).max() < 0.235
    gaps.append(
        np.mean((y.mean() + powers_grid @ filtered(powers, y, descent) - data.sine(grid)) ** 2)
    )
assert gaps[10] < 1.1 * min(gaps) and 2000 < ts[10] < 5000

# %% [markdown]
# ### When to stop: patience
#
# <slide>We choose $t$ as we choose λ, on validation data. The obvious rule is to stop as soon as the validation error rises. But large models are trained by **stochastic gradient descent** (SGD), which computes each gradient on a few random rows, and so the error jitters.</slide> Here is SGD with five rows a step.


# %%
def sgd(X, y, seed, step=0.01, steps=1500):
    rng, w = np.random.default_rng(seed), np.zeros(X.shape[1])
    for _ in range(steps):
        rows = rng.integers(len(y), size=5)
        w = w - step * X[rows].T @ (X[rows] @ w - y[rows]) / 5
        yield w


# %% [markdown]
# <slide lead>The remedy is **patience**: remember the best weights so far, stop when a set number of checks in a row have failed to beat them, and *go back* to them.</slide> With `yield`, `sgd` takes a step only when a loop asks for one, so leaving the loop really does end the training.


# %%
def stop_early(training, validation, patience):
    """The best weights, the step that reached them, and the step at which we stopped."""
    best_error = np.inf
    for t, w in enumerate(training, start=1):
        now = error(w, *validation)
        if now < best_error:
            best_error, best_w, best_t = now, w, t
        elif t - best_t >= patience:
            break
    return best_w, best_t, t


# %% [markdown]
# **Predict.** Too little patience has an obvious cost. What does too much cost?

# %% tags=["figure"]
# Explorer: where the patience rule stops, and which weights it keeps.
run = np.array(list(sgd(*train, seed)))
patiences = [1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 1000]
outcomes = {patience: stop_early(run, validation, patience) for patience in patiences}
watched = error(run, *validation)
fig, ax = panels(height=3.3)
ax.semilogx(range(1, 1501), watched, **HELD_OUT, linewidth=1, label="validation error")
ax.set(xlabel="steps t", ylabel="mean squared error", xlim=(0.9, 1500))


def draw(patience):
    w, kept, stopped = outcomes[patience]
    ax.axvspan(stopped, 1500, color="white", alpha=0.75, zorder=3)
    ax.axvspan(kept, stopped, color=BLUE, alpha=0.15, label="waiting")
    ax.plot(kept, watched[kept - 1], **BEST, label="weights kept")
    return f"Stopped at step {stopped} and kept step {kept}. Test error {error(w, *test):,.0f}."


explore(
    fig,
    draw,
    "A jittery validation curve falls and later rises. A star marks the weights kept, a band "
    "marks the wait that followed, and the steps never taken are faded.",
    patience=slider("patience", patiences, start=5),
)

# %% [markdown]
# **Try this.** Go from 1 to 1,000, watching the star and the test error.
#
# <details><summary>What you should see</summary>
#
# <slide>With little patience, a chance uptick ends training on the way down. With enough, the star settles in the valley, and more patience only lengthens the wait.</slide> The test error need not improve at every move of the star, because the validation rows are only a sample too.
#
# </details>
#
# <slide more>**Since we go back to the best weights, extra patience costs little but computing time.**</slide> <slide lead>One run is an anecdote, so here is the median test error over 20 splits, with ridge tuned on the same validation rows.</slide>


# %%
def contest(seed, n=n, step=0.01):
    train, validation, test = split(seed, n)
    run = np.array(list(sgd(*train, seed, step)))
    weights = {f"patience {k}": stop_early(run, validation, k)[0] for k in (1, 10, 100)}
    ridges = path(*train, np.logspace(-2, 2, 30)).coef
    weights |= {"all 1,500 steps": run[-1], "ridge": ridges[error(ridges, *validation).argmin()]}
    return {name: error(w, *test) for name, w in weights.items()}


# %% tags=["nbval-check-output"] slide="printout"
import pandas as pd

medians = pd.DataFrame(map(contest, range(20))).median()
print(medians.round(-1).astype(int).to_string())

# %% [markdown]
# <slide more>A patient stop comes within a few per cent of ridge, while stopping at the first uptick throws most of the gain away.</slide> The harm of never stopping depends on how far the run gets: with smaller steps, 1,500 of them are themselves an early stop. <slide>Notice that we report test error. The validation error of the weights kept is the lowest of many noisy values, so on average it flatters the model, like any tuned score.</slide>
#
# scikit-learn's `SGDRegressor` has the rule built in. It sets aside its own validation rows, and checks once per **epoch**, a pass through the data. It keeps the *last* weights and not the best, so there, too much patience does harm.

# %% tags=["claim"]
small_steps, more_rows = (
    pd.DataFrame([contest(repeat, *setting) for repeat in range(20, 32)]).median()
    for setting in [(100, 0.001), (200, 0.005)]
)
for result in [medians, small_steps, more_rows]:
    assert abs(result["patience 100"] / result["ridge"] - 1) < 0.06
    assert result["patience 1"] > 1.3 * result["ridge"]
assert medians["all 1,500 steps"] > 1.3 * medians["ridge"]
assert small_steps["all 1,500 steps"] < 1.1 * small_steps["ridge"]
for patience, (w, kept, stopped) in outcomes.items():
    assert kept == watched[:stopped].argmin() + 1 and stopped == min(kept + patience, 1500)
    assert np.array_equal(w, stop_early(sgd(*train, seed), validation, patience)[0])
assert np.diff([error(w, *test) for w, _, _ in outcomes.values()]).max() > 0
assert outcomes[1][1] < 20 and outcomes[300][1] == outcomes[1000][1] == watched.argmin() + 1

# %% tags=["nbval-check-output"]
from sklearn.linear_model import SGDRegressor

settings = {"alpha": 0, "learning_rate": "constant", "eta0": 0.002, "validation_fraction": 0.2}
for patience in (5, 300):
    model = SGDRegressor(early_stopping=True, n_iter_no_change=patience, random_state=0, **settings)
    missed = error(model.fit(*train).coef_, test[0], test[1] - model.intercept_)
    print(f"patience {patience:3}: {model.n_iter_:3} epochs, test error {missed:.0f}")

# %% tags=["claim"]
for repeat in range(5):
    rows, _, unseen = split(repeat)
    brief, long = (
        SGDRegressor(early_stopping=True, n_iter_no_change=k, random_state=repeat, **settings)
        .fit(*rows)
        .score(*unseen)
        for k in (5, 300)
    )
    assert brief > long

# %% [markdown]
# ## Part 2 · Never stopping
#
# *About 25 minutes.*
#
# ### Which perfect fit?
#
# <slide>With more columns than rows there are usually infinitely many weight vectors that **interpolate**, that is, fit every training row exactly. The loss cannot choose among them, but gradient descent ends up at one.</slide> <slide lead>Take the smallest case: two weights, no intercept, and the single row $x = (1, 2)$ with $y = 4$.</slide>

# %%
one_row, one_target = np.array([[1.0, 2.0]]), np.array([4.0])

# %% [markdown]
# **Predict.** Every point on the line $w_1 + 2w_2 = 4$ has zero loss. From zero, gradient descent ends at (0.8, 1.6), the star. Will it end there from (3, −1) too?

# %% tags=["figure"]
# Explorer: the route of gradient descent to a line of perfect fits.
fig, ax = panels(height=3.9)
ax.axhline(0, **GUIDE)
ax.axvline(0, **GUIDE)
ax.axline((4, 0), (0, 2), **LEAST_SQUARES, label="zero loss")
ax.plot(0.8, 1.6, **BEST, label="shortest solution")
ax.set(xlabel="$w_1$", ylabel="$w_2$", xlim=(-4.5, 6), ylim=(-2.4, 4.2), aspect="equal")


def draw(first, second):
    visited = descend(one_row, one_target, [first, second], step=0.06, steps=40)
    ax.plot(*visited.T, ".-", color=BLUE, linewidth=1, label="gradient descent")
    ax.plot(first, second, "s", color=ORANGE, markersize=8, label="start")
    end = visited[-1].round(2) + 0
    return f"It ends at ({end[0]:.2f}, {end[1]:.2f}), of length {np.linalg.norm(end):.2f}."


explore(
    fig,
    draw,
    "A line of perfect fits, with a star at its closest point to the origin. Gradient descent "
    "runs from the origin straight to the star.",
    first=slider("start w₁", np.arange(-12, 17) / 4, start=0),
    second=slider("start w₂", np.arange(-8, 9) / 4, start=0),
)

# %% [markdown]
# **Try this.** Start at (3, −1). Then find a start other than zero that ends at the star.
#
# <details><summary>What you should see</summary>
#
# <slide>From (3, −1) gradient descent ends at (3.6, 0.2). Any multiple of (1, 2) leads to the star, such as (−1, −2).</slide>
#
# </details>
#
# <slide more>The walk is always parallel to the row $x$, so **whatever the start had along the zero-loss line is still there at the end**.</slide> <slide>In any dimension, the gradient $X^\top(Xw - y)/n$ is a combination of the rows of $X$, so the part of $w$ that is perpendicular to every row never changes. That part affects no fitted value, and by Pythagoras it only adds length. From a start of zero it is absent, so gradient descent finds the **minimum-norm solution**, the shortest $w$ that fits.</slide>
#
# That is the filter that keeps every direction in full, $\sum_j (u_j^\top y/d_j)\,v_j$ over the non-zero $d_j$. <slide lead>We write the minimum-norm solution as $X^+y$, and call $X^+$ the **pseudoinverse**. The same solution is where ridge ends as λ falls to zero, hence its other name, **ridgeless regression**. From a start $w_0$ other than zero, the *change* in $w$ is the shortest one that fits the starting residuals:</slide>
#
# $$w_\infty = w_0 + X^+(y - Xw_0).$$

# %% tags=["nbval-check-output"]
rng = np.random.default_rng(seed)
wide, target = rng.normal(size=(10, 40)), rng.normal(size=10)
for name, w0 in [("zero", np.zeros(40)), ("random", rng.normal(size=40))]:
    end = descend(wide, target, w0, step=0.1, steps=500)[-1]
    agrees = np.allclose(end, w0 + np.linalg.pinv(wide) @ (target - wide @ w0))
    print(f"{name:6} start: length {np.linalg.norm(end):.2f}, matches the formula: {agrees}")

# %% [markdown]
# <slide>What is left of the start is invisible on the training rows, but new rows can feel it. To see it, we fit 12 points with 2,000 **random features**: columns made by functions that are drawn at random and then held fixed. Each of ours is a ramp, zero on one side of a random point and rising on the other. The function $\max(0, \cdot)$ that makes it is called a **ReLU**.</slide> The whole model is a neural network in which only the last layer learns.


# %%
def from_start(scale, seed):
    """The data, and the curve at which gradient descent ends from weights of size `scale`."""
    rng = np.random.default_rng(seed)
    x, y = data.noisy_sine(12, sigma=0.15, seed=rng)
    corners, sides, w0 = rng.random(2000), rng.choice([-1, 1], 2000), rng.normal(0, scale, 2000)
    X, X_grid = (np.maximum(0, sides * (points[:, None] - corners)) for points in (x, grid))
    return x, y, X_grid @ (w0 + np.linalg.pinv(X) @ (y - X @ w0))


# %% tags=["figure"]
# Figure: where gradient descent ends from small and from large starting weights.
fig, axes = panels(3, height=2.8, sharey=True)
for ax, scale in zip(axes, [0, 3, 10]):
    *points, curve = from_start(scale, seed)
    ax.plot(grid, curve, **FIT, label="where gradient descent ends")
    ax.plot(grid, data.sine(grid), **TRUTH, label="truth")
    ax.plot(*points, **POINTS)
    miss = np.sqrt(np.mean((curve - data.sine(grid)) ** 2))
    ax.set(xlabel="x", title=f"Start of size {scale}: off by {miss:.2f}")
show(
    fig,
    "Three curves pass exactly through the same 12 points. From zero weights the curve is smooth "
    "and near the truth. From larger random weights it swings ever more widely between points.",
)

# %% [markdown]
# <slide more>All three fits have the same model, the same data and zero training error.</slide> <slide more>The **initialization**, the choice of $w_0$, is acting as the centre of a prior (lesson 06): wherever the data are silent, you get back what you started with.</slide>

# %% tags=["claim"]
assert np.allclose(descend(one_row, one_target, [-1, -2], 0.06, 60)[-1], [0.8, 1.6])
assert np.allclose(descend(one_row, one_target, [3, -1], 0.06, 60)[-1], [3.6, 0.2])
assert np.allclose(filtered(wide, target, lambda h: h / (h + 1e-10)), np.linalg.pinv(wide) @ target)
for repeat in range(5):
    gaps = [np.mean((from_start(size, repeat)[2] - data.sine(grid)) ** 2) for size in (0, 3, 10)]
    assert gaps[0] < gaps[1] < gaps[2] and gaps[2] > 10 * gaps[0]

# %% [markdown]
# ### Noise in the inputs is ridge
#
# Here is a third way to regularize without writing a penalty. <slide lead>Each time a row is used, add fresh noise $\delta$ to its features, with independent entries of mean 0 and standard deviation $\sigma_x$. The prediction moves by $\delta^\top w$, which has mean 0 and variance $\sigma_x^2\lVert w\rVert^2$. Expand the square, and the cross term averages to zero:</slide>
#
# $$\mathbb E\,\tfrac12\big(y_i - (x_i + \delta)^\top w\big)^2 = \tfrac12\big(y_i - x_i^\top w\big)^2 + \frac{\sigma_x^2}{2}\lVert w\rVert^2.$$
#
# <slide more>Averaged over the rows, **that is exactly the ridge objective**, with $\lambda = \sigma_x^2$.</slide> Lesson 01 found that large weights amplify input noise; now the training loss feels it too. <slide lead>We test the match with ridge by plain least squares on noisy copies of our 100 patients.</slide>


# %%
def fit_to_noisy_copies(X, y, sigma_x, copies, seed):
    stacked = np.tile(X, (copies, 1))
    noisy = stacked + np.random.default_rng(seed).normal(0, sigma_x, stacked.shape)
    return LinearRegression().fit(noisy, np.tile(y, copies)).coef_


# %%
sigma_x = 0.7
ridge_weights = fit(*train, sigma_x**2).coef
from_copies = {
    copies: fit_to_noisy_copies(*train, sigma_x, copies, seed) for copies in (2, 20, 200)
}

# %% tags=["figure"]
# Figure: the weights from noisy copies against ridge's.
fig, axes = panels(3, height=3, sharex=True, sharey=True)
for ax, (copies, found) in zip(axes, from_copies.items()):
    ax.axline((0, 0), slope=1, **GUIDE)
    ax.plot(ridge_weights, found, **POINTS)
    ax.set(xlabel=f"ridge weight, λ = {sigma_x**2:.2g}")
    ax.set(title=f"{copies} copies: scatter {np.std(found - ridge_weights):.2f}")
axes[0].set(ylabel="weight from noisy copies")
show(
    fig,
    "Weights fitted to noisy copies against ridge weights. With 2 copies they scatter widely "
    "around the diagonal, and with 200 they lie on it.",
)

# %% [markdown]
# <slide>A hundred times as many copies leave about a tenth of the scatter. For a linear model, input noise is a slow way to compute ridge. It earns its place in models where the matching penalty is hard to write down, as with dropout and data augmentation in lesson 13, which also train on randomly disturbed copies.</slide>

# %% tags=["claim"]
for repeat in range(3):
    few, many = (
        np.linalg.norm(fit_to_noisy_copies(*train, sigma_x, k, repeat) - ridge_weights)
        for k in (2, 200)
    )
    assert 7 < few / many < 17 and many < 0.12 * np.linalg.norm(ridge_weights)

# %% [markdown]
# ## Part 3 · Double descent
#
# *About 35 minutes.*
#
# ### From too few features to far too many
#
# The first panel of the ramp figure should have bothered you. <slide>Lesson 02 taught that too many parameters wreck a fit, yet 2,000 ramps, started from zero, did well on 12 points.</slide> Let us walk the whole way. <slide more>We draw 60 training rows with five inputs and a noisy linear target, and use the first $p$ of 1,000 random ReLU features.</slide> They are divided by $\sqrt p$ to keep their total size steady.

# %% change={"60, 5, 0.3": "45, 8, 0.5"}
n_rows, n_inputs, sigma = 60, 5, 0.3
threshold = n_rows - 1  # with the intercept, as many parameters as rows
widths = np.union1d(np.geomspace(2, 1000, 15).round(), threshold + np.r_[-9, -3:4:3, 9]).astype(int)


# %%
def world(seed, inputs=n_inputs, sigma=sigma):
    """Ramps in 1,000 random directions, and targets, for the training rows and 200 more."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows + 200, inputs)) / np.sqrt(inputs)
    y = X.sum(axis=1) + rng.normal(0, sigma, len(X))
    ramps = np.maximum(0, X @ rng.normal(size=(inputs, 1000)))
    return ramps - ramps[:n_rows].mean(axis=0), y - y[:n_rows].mean()


def first_features(ramps, y, p):
    X = ramps[:, :p] / np.sqrt(p)
    return (X[:n_rows], y[:n_rows]), (X[n_rows:], y[n_rows:])


# %% [markdown]
# <slide more>The fit is least squares, of minimum norm where there is a choice.</slide> Single samples vary wildly, so we take medians over 30.


# %%
def over_widths(measure, **setting):
    """The median of measure(train, held_out) over 30 samples, for each number of features."""
    worlds = [world(repeat, **setting) for repeat in range(30)]
    return np.median([[measure(*first_features(*w, p)) for p in widths] for w in worlds], axis=0)


# %%
def least_squares(train, held_out):
    w, d = filtered(*train, np.ones_like), np.linalg.svd(train[0], compute_uv=False)
    return error(w, *train), error(w, *held_out), d[:threshold].min()


training_error, held_out_error, smallest = over_widths(least_squares).T

# %% tags=["figure"]
# Figure: both errors, and the smallest singular value, over the number of features.
fig, (top, bottom) = panels(rows=2, height=4.8, sharex=True, height_ratios=[3, 2])
top.loglog(widths, held_out_error, **HELD_OUT, marker=".")
top.loglog(widths, training_error.clip(1e-4), **TRAIN)
top.axhline(sigma**2, **NOISE)
note(top, "held-out", (widths[-1], held_out_error[-1]), (-1, 6), **HELD_OUT)
note(top, "training", (widths[7], training_error[7]), (-4, -4), color=BLUE)
note(top, "noise floor", (widths[-1], sigma**2), (-1, -3), **NOISE)
top.set(ylabel="median squared error", ylim=(5e-3, 100))
top.set(title=f"Held-out error peaks at p = {widths[held_out_error.argmax()]}, then falls again")
bottom.loglog(widths, smallest, **VARIANCE, marker=".")
bottom.set(xlabel="number of features p", ylabel="smallest non-zero d")
bottom.set(title="The smallest singular value dips at the same place")
for ax in (top, bottom):
    ax.axvline(threshold, **GUIDE)
show(
    fig,
    "Held-out error falls, rises to a sharp peak at 59 features, where training error reaches "
    "zero, and falls again. The smallest singular value has a sharp dip at the same place.",
)

# %% [markdown]
# <slide>Up to $p = 59$ the held-out error is lesson 02's U. There, 59 weights and an intercept can just fit 60 rows: the **interpolation threshold**. The error is dozens of times its best. Then we add more features, and it falls again. This is **double descent**.</slide>
#
# The lower panel holds the reason. <slide>Least squares divides the noise in each $u_j^\top y$ by the singular value $d_j$, so one tiny $d_j$ is enough to blow up the weights. It remains to see why the smallest one dips just at the threshold.</slide>
#
# ### Why the smallest singular value dips
#
# <slide>Shrink the problem to two rows and no intercept, so that the threshold is $p = 2$. Each column is now two numbers, one for each row, so it is an arrow in the plane. So is the target $y = (1, 0)$. To fit is to stretch each arrow by its weight, lay them end to end, and get as near to $y$ as we can.</slide> <slide lead>In the figure, dotted lines are the columns, and solid arrows the stretched ones.</slide>

# %% tags=["nbval-check-output"]
arrows, goal = np.array([[1, 1, 1], [1, 1.5, -1]]), np.array([1, 0])
for p in (1, 2, 3):
    w, d = np.linalg.pinv(arrows[:, :p]) @ goal, np.linalg.svd(arrows[:, :p], compute_uv=False)
    print(f"p = {p}: smallest d = {d.min():.2f}, weights {w.round(2)}")

# %% tags=["figure"]
# Figure: reaching the target with one, two and three columns.
fig, axes = panels(3, height=3.3, sharey=True)
titles = ["One column: falls short", "Two: a long detour", "Three: a short way"]
for p, (ax, title) in enumerate(zip(axes, titles), start=1):
    legs = (arrows[:, :p] * (np.linalg.pinv(arrows[:, :p]) @ goal)).T
    for column, leg, tip, color in zip(arrows.T, legs, legs.cumsum(axis=0), [BLUE, RED, GREEN]):
        ax.plot(*np.c_[[0, 0], column], ":", color=color, linewidth=1.2)
        head = {"arrowstyle": "->", "color": color, "linewidth": 2, "shrinkA": 0, "shrinkB": 0}
        ax.annotate("", tip, tip - leg, arrowprops=head)
    for j, column in enumerate(arrows.T[:p], start=1):
        note(ax, f"$X_{j}$", column, (-2, 2) if j == 2 else (4, -1))
    ax.plot(*goal, **{**BEST, "zorder": 2})
    note(ax, "y", goal, (9, 0))
    ax.set(title=title, xlabel="row 1", xlim=(-0.9, 3.9), ylim=(-1.4, 3.2))
axes[0].set(ylabel="row 2")
show(
    fig,
    "One arrow cannot reach the target. Two nearly parallel arrows reach it by going far out and "
    "coming back. With a third that points another way, three short arrows reach it.",
)

# %% [markdown]
# <slide more>**Below the threshold, we give up on some directions.** One arrow cannot reach $y$, so we settle for the nearest point on its line, with a small weight.</slide>
#
# <slide>**At the threshold, every direction is reached, some only just.** Two arrows reach the whole plane. But these are nearly parallel, so to move *across* them we must go far out on one and far back on the other. A large change of weights for a small change of fit: that is what a small $d$ means. No other perfect fit exists, so we must take this one.</slide>
#
# <slide>**Above the threshold, there is a choice.** The third arrow points across the others. The detour would still fit, but the minimum-norm solution takes the short way.</slide>
#
# We chose the first two arrows to be awkward. In a large table, chance does it for us. <slide>With 60 rows, centred columns have 59 directions to point in. A few random columns in so much room are far from cancelling one another. The 59th has just one unused direction left, and only the sliver of it that happens to point that way is new. Beyond that, every further column is another chance to cover the weakest direction.</slide>
#
# <details><summary>Derivation: down to the threshold, and up after it</summary>
#
# Leave aside the common factor $1/\sqrt p$, which changes no prediction of least squares. Up to the threshold, the smallest $d$ is the least value of $\lVert Xv\rVert$ over unit vectors of weights $v$. After a column is added, every old $v$ is still available, with a 0 in the new place. So the least value cannot rise.
#
# From the threshold on, some $v$ give exactly zero, but the minimum-norm solution never uses them. The smallest *non-zero* $d$ is the least value of $\lVert X^\top u\rVert$ over centred unit vectors $u$, with one entry per row. Now $\lVert X^\top u\rVert^2 = \sum_j (X_j^\top u)^2$, and a new column adds one more square, whatever $u$ is. So the least value cannot fall.
#
# </details>

# %% tags=["claim"]
at = widths.searchsorted(threshold)
assert held_out_error.argmax() == smallest.argmin() == at and training_error[at:].max() < 1e-12
assert held_out_error.max() > 36 * held_out_error.min()

# %% tags=["claim", "identity"]
at = widths.searchsorted(threshold)
for repeat, inputs in enumerate([5, 10, 40]):
    tables = [first_features(*world(repeat, inputs), p) for p in widths]
    unscaled = np.array([least_squares(*each)[2] for each in tables]) * np.sqrt(widths)
    assert (np.diff(unscaled[: at + 1]) <= 0).all() and (np.diff(unscaled[at:]) >= 0).all()
    rows = tables[-1][0]
    assert np.allclose(filtered(*rows, np.ones_like), fit(*rows, 0).coef)

# %% [markdown]
# ### Removing the peak
#
# <slide>If a tiny $d_j$ is the disease, we have had the cure since lesson 03. Call the number that multiplies $u_j^\top y$ the **gain**. Least squares has the gain $1/d_j$, which has no ceiling. Ridge has $d_j/(d_j^2 + n\lambda)$, which is largest at $d_j^2 = n\lambda$ and so never exceeds $1/(2\sqrt{n\lambda})$.</slide>

# %%
lams = np.logspace(-11, -1, 21)
factors = {
    "ridge": lambda h, lam: h / (h + lam),
    "early stopping": lambda h, lam: 1 - (1 - 0.5 * h) ** np.round(1 / (0.5 * lam)),  # η = 0.5
}


# %%
def error_table(method, lams, **setting):
    """Median held-out errors, with a row for each λ and a column for each number of features."""

    def measure(train, held_out):
        return error(filtered(*train, lambda h: factors[method](h, lams[:, None])), *held_out)

    return over_widths(measure, **setting).T


# %% [markdown]
# **Predict.** Once λ is large enough to flatten the peak, will a few dozen features or 1,000 do better?

# %% tags=["figure"]
# Explorer: the error over the number of features, and the gain, as λ grows.
by_lam = {method: dict(zip(lams, error_table(method, lams))) for method in factors}
d_grid = np.geomspace(3e-5, 10, 200)
widths_frame = {"xlabel": "number of features p", "xscale": "log", "yscale": "log"}
fig, (left, right) = panels(2, width_ratios=[3, 2])
left.plot(widths, held_out_error, **LEAST_SQUARES, label="least squares")
left.axhline(sigma**2, **NOISE, label="noise floor")
left.set(**widths_frame, ylim=(0.06, 60), title="Median held-out error")
right.loglog(d_grid, 1 / d_grid, **LEAST_SQUARES)
right.axvline(smallest.min(), color=PURPLE, linestyle="-.", label="smallest d at the threshold")
right.set(xlabel="singular value d", xlim=(3e-5, 10), ylim=(3e-6, 5e4), title="Gain")


def draw(method, lam):
    curve = by_lam[method][lam]
    left.plot(widths, curve, **FIT, label="regularized")
    right.plot(d_grid, factors[method](d_grid**2 / n_rows, lam) / d_grid, **FIT)
    steps = f"That is {2 / lam:,.0f} steps. " if method == "early stopping" else ""
    peak = curve[widths.searchsorted(threshold)]
    return f"{steps}Error {peak:.2f} at the threshold, and {curve[-1]:.2f} at p = {widths[-1]:,}."


explore(
    fig,
    draw,
    "With a tiny penalty the error still follows the peak of least squares. Beside it, the gain "
    "follows that of least squares, and turns down only for the smallest singular values.",
    method=switch("method", factors.keys()),
    lam=slider("λ or 1/(ηt)", lams, start=1e-9),
)

# %% [markdown]
# **Try this.** (1) Watch the peak as the top of the gain curve passes the purple line. (2) Find the λ that is best at the threshold. (3) Switch to early stopping.
#
# <details><summary>What you should see</summary>
#
# (1) Little happens until the gain is capped at that singular value, and then the peak melts away. (2) Near λ = 0.001 the error at the threshold is about 0.12, below anything that least squares reached. (3) Much the same, since it is much the same filter.
#
# </details>
#
# <slide>**With a well-chosen λ or stopping time there is no peak**: the error falls and levels off, and extra features do no harm. So double descent does not overturn the trade between bias and variance. It shows that the number of parameters was a poor measure of capacity, as lesson 02 warned.</slide>

# %% tags=["claim"]
at = widths.searchsorted(threshold)
for table in by_lam.values():
    tuned = table[lams[16]]
    assert 0.115 < tuned[at] < 0.135 and tuned[at] < held_out_error.min()
    assert (np.diff(tuned) < 0.01).all() and tuned[-1] < tuned[widths < 40].min()
assert 3e-4 < min(lams, key=lambda lam: by_lam["ridge"][lam][at]) < 4e-3
assert by_lam["ridge"][lams[0]][at] > 0.9 * held_out_error[at]

# %% [markdown]
# ### When does the second descent beat the first?
#
# <slide lead>In our example the second descent lost: least squares did a little better with about 20 features than with 1,000. That depends on two things that we have held fixed, the noise and the number of inputs.</slide>


# %%
def unpenalized_and_tuned(inputs, sigma):
    """The errors of least squares, and of ridge with the λ that suits each width best."""
    table = error_table("ridge", np.r_[0, lams[10:], 1], inputs=inputs, sigma=sigma)
    return table[0], table.min(axis=0)


# %% [markdown]
# **Predict.** With more inputs and still only 60 rows, the problem gets harder. Will that hurt the narrow model more, or the one with 1,000 features?

# %% tags=["figure"]
# Explorer: the two descents, for other numbers of inputs and other noise.
remembered = cache(unpenalized_and_tuned)


def plot_descents(ax, inputs, sigma):
    """Draw both curves, and return the lowest error before the threshold and the last one."""
    free, tuned = remembered(inputs, sigma)
    first = free[widths < threshold].min()
    ax.plot(widths, free, **HELD_OUT, label="least squares")
    ax.plot(widths, tuned, **{**RIDGE, "linestyle": "--"}, label="ridge, best λ")
    ax.axhline(first, color=BLACK, linewidth=0.8, linestyle=":", label="best of the first descent")
    return first, free[-1], tuned[-1]


fig, ax = panels(height=3.3)
ax.set(**widths_frame, ylabel="median held-out error", xlim=(2, 1000), ylim=(0.01, 30))


def draw(inputs, sigma):
    first, second, tuned = plot_descents(ax, inputs, sigma)
    return f"First descent {first:.2f}. Second descent {second:.2f}, or {tuned:.2f} with ridge."


explore(
    fig,
    draw,
    "With five inputs, the second descent of least squares levels off a little above the lowest "
    "point of the first. Tuned ridge has no peak and lies below both.",
    inputs=slider("inputs", [5, 10, 20, 40], start=5, live=False),
    sigma=slider("noise σ", [0.1, 0.3, 0.6, 1], start=0.3, live=False),
)

# %% [markdown]
# **Try this.** (1) Move the noise to both ends. (2) Return it to 0.3, and raise the inputs to 20. What does ridge still add at $p = 1{,}000$?
#
# <details><summary>What you should see</summary>
#
# (1) The second descent wins at σ = 0.1, and loses clearly at σ = 1. (2) With 20 inputs it wins by a factor of about four, and ridge adds almost nothing.
#
# </details>

# %% tags=["figure"]
# Figure: a case that the second descent loses, and two that it wins.
fig, axes = panels(3, height=3.3, sharey=True)
for ax, setting in zip(axes, [(5, 0.6), (5, 0.1), (20, 0.3)]):
    first, second, _ = plot_descents(ax, *setting)
    verdict = "wins" if second < first else "loses"
    ax.set(**widths_frame, ylim=(0.01, 30))
    ax.set(title="{} inputs, σ = {}: ".format(*setting) + verdict)
axes[0].set(ylabel="median held-out error")
show(
    fig,
    "With five inputs and much noise, the second descent ends above the best of the first. With "
    "little noise it ends below it, and with twenty inputs far below, level with tuned ridge.",
)

# %% [markdown]
# <slide>**The second descent wins when narrow models are held back by bias, and the noise is modest.** Twenty random ramps can nearly build a linear function of five inputs, but not of twenty. A wide model cures that bias. Its price is that it fits the noise exactly, which costs more as σ grows.</slide>
#
# <slide>With 20 inputs and σ = 0.3, the price of fitting the noise is so small that ridge has nothing left to remove. This is called **benign overfitting**: a few strong directions carry the signal, while very many weak ones absorb the noise and hardly move a new prediction.</slide> With five inputs, ridge still halves the error. <slide more>Interpolating can be as good as tuning, but only held-out data can tell you whether it is.</slide> (Our "best λ" was picked on the held-out rows, which flatters ridge slightly.)
#
# <slide>Keep the second descent's win in proportion. It is a win over *fewer random ramps*. Our target is linear, and in all three cases plain least squares on the inputs themselves beats the widest unpenalized model. Width makes up for not knowing the right features.</slide>

# %% tags=["claim"]
ratio, ridge_keeps = {}, {}
for setting in [(5, 0.1), (5, 0.3), (5, 0.6), (5, 1), (10, 0.3), (20, 0.3), (20, 1), (40, 0.3)]:
    free, tuned = remembered(*setting)
    ratio[setting] = free[-1] / free[widths < threshold].min()
    ridge_keeps[setting] = tuned[-1] / free[-1]
    assert widths[free.argmax()] == threshold and free.max() > 24 * free.min()
    assert (tuned[1:] < 1.06 * tuned[:-1]).all()
assert ratio[5, 0.1] < 1 < ratio[5, 0.3] < ratio[5, 0.6] < ratio[5, 1]
assert ratio[20, 0.3] < ratio[10, 0.3] < 1 and ratio[40, 0.3] < 0.5
assert 3.5 < 1 / ratio[20, 0.3] < 5 and ratio[20, 1] > 2 * ratio[20, 0.3]
assert ridge_keeps[20, 0.3] > 0.95 and all(0.35 < ridge_keeps[5, s] < 0.6 for s in (0.1, 0.3, 0.6))
for inputs, noise in [(5, 0.6), (5, 0.1), (20, 0.3)]:
    X, y = data.linear_data(260, np.full(inputs, inputs**-0.5), sigma=noise, seed=0, draws=30)
    misses = [fit(a[:60], b[:60], 0).predict(a[60:]) - b[60:] for a, b in zip(X, y)]
    assert np.median(np.mean(np.square(misses), axis=1)) < 0.85 * remembered(inputs, noise)[0][-1]
assert 12 < widths[held_out_error[widths < threshold].argmin()] < 30

# %% [markdown]
# ## Summary
#
# - After $t$ steps from zero, gradient descent has kept the share $1 - (1 - \eta h_j)^t$ of direction $j$. That is close to ridge with $\lambda = 1/(\eta t)$.
# - Stop with patience, go back to the best weights, and report the error on other data.
# - Run to the end, gradient descent finds the best fit nearest to its start: from zero, the minimum-norm solution.
# - Input noise of size $\sigma_x$ is, on average, ridge with $\lambda = \sigma_x^2$.
# - Unpenalized error peaks at the interpolation threshold, where the smallest singular value dips. Tuned ridge or early stopping removes the peak.
# - The second descent beats the first when narrow models are badly biased and the noise is modest.
# - These methods *assume* that good weights lie near the start, in the units of your features. That is *defensible* where ridge would be. *Check* it on held-out data, and report the step size, the start and the stopping rule, for they are part of the model.
#
# <slide more>These results are exact for linear models with squared loss. For deep networks they are a guide to what to look for.</slide>
#
# ## Quick checks
#
# **1.** Validation error was lowest after 400 steps. You halve the step size. Expect the lowest point after about (a) 200 steps, (b) 400, (c) 800.
#
# <details><summary>Answer</summary>
#
# **(c)**: the strength depends on the product $\eta t$. (a) would follow from doubling η. (b) treats the count of steps as the regularizer, but 400 half-steps act like twice the λ.
#
# </details>
#
# **2.** A feature is zero in every training row, and its weight starts at 3. After unpenalized gradient descent has converged, the weight is (a) 3, (b) 0, (c) impossible to predict.
#
# <details><summary>Answer</summary>
#
# **(a)**: its gradient is always zero, and the 3 will act on the first new row that has the feature. (b) is what ridge would give, which is a real difference between the two. (c) is true of the loss alone, but the algorithm makes a definite choice.
#
# </details>
#
# **3.** A minimum-norm fit with 100 noisy features has 50 training rows. You collect 50 more. Held-out error (a) must fall, (b) may rise sharply, (c) stays put, since training error is zero both times.
#
# <details><summary>Answer</summary>
#
# **(b)**: you have moved to the threshold from the other side. (a) is a fair expectation of a well-tuned ridge, but not of this fit. (c) forgets that the training error of an interpolating model says nothing about new rows.
#
# </details>
#
# **To reflect on.** A paper says that its model "uses no regularization". List what you would need to know about the training before you believed that a better optimizer would give a better model.
#
# ## Further reading
#
# - Ali, Kolter and Tibshirani, [A Continuous-Time View of Early Stopping for Least Squares](https://arxiv.org/abs/1810.10082) (2019), proves that with tiny steps, the expected squared error in the weights after early stopping is at most 1.69 times that of the matching ridge.
# - Belkin, Hsu, Ma and Mandal, [Reconciling modern machine-learning practice and the classical bias–variance trade-off](https://doi.org/10.1073/pnas.1903070116) (2019), sets out the double-descent curve and shows it in several kinds of model.
# - Hastie, Montanari, Rosset and Tibshirani, [Surprises in High-Dimensional Ridgeless Least Squares Interpolation](https://arxiv.org/abs/1903.08560) (2022), work out the curve exactly for large random tables, and when the widest model gains.
# - Nakkiran, Venkat, Kakade and Ma, [Optimal Regularization Can Mitigate Double Descent](https://arxiv.org/abs/2003.01897) (2021), proves for certain linear models that with a well-tuned ridge, more data or more features do no harm.
