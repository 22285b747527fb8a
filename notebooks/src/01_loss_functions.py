# %% [markdown]
# # 01 · Loss functions, and a second goal
#
# *Why is fitting the data as well as possible not enough?*
#
# <slide>A greenhouse has two thermometers hanging side by side, and we want to predict from them how much water the plants will use.</slide> Let us simulate it. <slide more>Water use rises by 2 litres per degree, plus a litre of noise, and each thermometer has a random error of its own, its *jitter*.</slide> Everything is measured from its usual level, so we need no intercept.

# %%
import numpy as np

from lessonlib import data, fit, path


def greenhouse(days, jitter, seed):
    rng = np.random.default_rng(seed)
    temperature = rng.normal(size=(days, 1))
    readings = temperature + jitter * rng.normal(size=(days, 2))
    return readings, 2 * temperature[:, 0] + rng.normal(size=days)


# %% [markdown]
# <slide>We collect 30 days while the thermometers are new and agree almost perfectly. Common sense says to average them and double the result: weights (1, 1). **Least squares** finds the weights with the smallest mean squared error (MSE) on our 30 days.</slide> <slide lead>We try both on those days, and again a year later, when each thermometer jitters by half a degree.</slide>

# %% change={"30, 0.01, 0.5, 0": "60, 0.03, 0.3, 4"}
n, jitter_new, jitter_old, seed = 30, 0.01, 0.5, 0  # change these later, and run it all again
X, y = greenhouse(n, jitter_new, seed)
X_later, y_later = greenhouse(5000, jitter_old, seed + 1)
w_best, w_sensible = np.linalg.lstsq(X, y)[0], np.array([1.0, 1.0])

# %% tags=["nbval-check-output"] slide="printout"
for name, w in [("least squares", w_best), ("common sense", w_sensible)]:
    now, later = np.mean((y - X @ w) ** 2), np.mean((y_later - X_later @ w) ** 2)
    print(f"{name:14} w = ({w[0]:5.1f}, {w[1]:4.1f})  MSE now {now:.2f}, a year later {later:.1f}")

# %% tags=["figure"]
# Figure: what the two models predict, on the training days and a year later.
from functools import cache

from lessonlib.explorer import explore, slider
from lessonlib.plots import BEST, BLACK, BLUE, FIT, GREEN, GREY, GUIDE, HELD_OUT, LEAST_SQUARES
from lessonlib.plots import POINTS, RED, RIDGE, TRAIN, TRUTH
from lessonlib.plots import bars, curves, mark_off_frame, note, panels, show

fig, (left, right) = panels(2, height=3.2, sharey=True)
for ax, readings, used in [(left, X, y), (right, X_later[:n], y_later[:n])]:
    ax.plot(used, **POINTS, label="water used")
    ax.plot(readings @ w_best, color=RED, linestyle="-.", linewidth=1.2, label="least squares")
    ax.plot(readings @ w_sensible, **FIT, linewidth=1.2, label="common sense")
    ax.set(xlabel="day", ylim=(-16, 16))
    mark_off_frame(ax, np.arange(n), readings @ w_best, color=RED)
left.set(ylabel="litres above the usual", title="Now: you can hardly tell them apart")
right.set(title="A year later: the better fit has gone wild")
show(
    fig,
    "On the training days both models follow the water used. A year later common sense still "
    "does, while least squares swings by tens of litres and often leaves the frame.",
)

# %% [markdown]
# <slide>Least squares did exactly what we asked. It won by a whisker on the days it saw, with a large negative weight on one thermometer and a large positive weight on its twin. While the two agreed, those weights cancelled. A year later they do not.</slide> Other seeds give other weights, typically around ±10, and mostly the same disaster. <slide more>Nothing that we asked for ruled such weights out, so this lesson is about asking better.</slide>

# %% tags=["claim"]
assert w_best[0] < -10 and w_best[1] > 10
fits = np.array([np.linalg.lstsq(*greenhouse(30, 0.01, seed))[0] for seed in range(300)])
assert 8 < np.median(np.abs(fits)) < 12
for days in [15, 30, 100]:
    fits = np.array([np.linalg.lstsq(*greenhouse(days, 0.01, seed))[0] for seed in range(100)])
    for jitter, low, high in [(0.01, 0.9, 1.2), (0.3, 3, np.inf), (0.5, 5, np.inf)]:
        rows, used = greenhouse(2000, jitter, 1000)
        errors = np.mean((used - fits @ rows.T) ** 2, axis=1)
        assert low < np.median(errors) / np.mean((used - rows @ w_sensible) ** 2) < high

# %% [markdown]
# **After this lesson you can** say what a loss function makes a model estimate, minimize one by gradient descent, explain why large weights are fragile, and add a penalty that prefers small ones.
#
# **You need** the notation of [lesson 00](00_start_here.ipynb). **New symbols:** a loss $\ell$, the risks $R$ and $\hat R$, a residual $e$, Huber's threshold $M$, a score $z$, a probability $q$, the step size $\eta$, the curvature $H$ with eigenvalues $h_j$, a correlation $\rho$, and jitter $\delta$ of size $\sigma_x$.
#
# ## Part 1 · What a loss asks for
#
# *About 30 minutes.*
#
# ### The risk we want and the risk we have
#
# <slide lead>A **loss** $\ell(y, \hat y)$ is the price of predicting $\hat y$ when the answer is $y$. We care about its average over days still to come, the **expected risk** $R$. We can only compute its average over the $n$ days in hand, the **empirical risk** or *training loss* $\hat R$:</slide>
#
# $$R(w) = \mathbb{E}\,\ell(y, x^\top w), \qquad \hat R(w) = \frac1n \sum_{i=1}^n \ell(y_i, x_i^\top w).$$
#
# <slide>Take one perfect thermometer, so that $y = 2x + \text{noise}$, where $x$ and the noise both have variance 1. With weight $w$ we miss by $(2-w)x + \text{noise}$. The variances of independent terms add, so the expected squared miss is $R(w) = (2-w)^2 + 1$.</slide> <slide lead>Every sample of ten days draws its own version of the parabola $R(w)$.</slide>

# %%
slopes = np.linspace(0.5, 3.5, 200)


def empirical_risk(sample):
    x, used = data.linear_data(10, [2.0], seed=sample)
    return np.array([np.mean((used - slope * x[:, 0]) ** 2) for slope in slopes])


# %% tags=["figure"]
# Figure: the empirical risk of 25 samples, around the expected risk.
empirical = np.array([empirical_risk(sample) for sample in range(25)])
winners, lowest = slopes[empirical.argmin(axis=1)], empirical.min(axis=1)
fig, ax = panels(height=3.3)
curves(ax, slopes, empirical, label="empirical risk of one sample")
ax.plot(winners, lowest, **POINTS, label="its lowest point")
ax.plot(slopes, (2 - slopes) ** 2 + 1, **TRUTH, label="expected risk")
ax.set(xlabel="weight w", ylabel="mean squared error", xlim=(0.5, 3.5), ylim=(0, 2.6))
flattered = np.sum(lowest < (2 - winners) ** 2 + 1)
ax.set(title=f"In {flattered} of 25 samples, the best fit looks better than it is")
show(
    fig,
    "Twenty-five parabolas scatter around the expected risk. Their lowest points lie on both "
    "sides of w = 2, and most lie below the curve of expected risk.",
)

# %% [markdown]
# <slide>At a $w$ chosen in advance, the samples' curves are right on average. But we do not choose in advance: we slide down our own curve to its lowest point, taking advantage of whatever luck the sample had.</slide> Over many samples those lowest points have an average height of 0.9, although no weight can really do better than 1. The weights that they mark really score about 1.1. <slide more>**The minimized training loss is optimistic**, on average, and more so with fewer rows or more weights.</slide>
#
# <slide>The remedy is to judge a model on rows that had no say in fitting it, called **held-out** data: *validation* data when we use them to make a choice, *test* data when we use them for the final verdict.</slide>

# %% tags=["claim"]
xs, ys = data.linear_data(10, [2.0], seed=1, draws=40000)
ws = np.sum(xs[..., 0] * ys, axis=1) / np.sum(xs[..., 0] ** 2, axis=1)
assert abs(np.mean((ys - xs[..., 0] * ws[:, None]) ** 2) - 0.9) < 0.01
assert abs(np.mean((2 - ws) ** 2 + 1) - 1.125) < 0.01 and flattered > 12
gaps = []
for rows, p in [(40, 1), (10, 1), (10, 4)]:
    xs, ys = data.linear_data(rows, [2.0] * p, seed=2, draws=3000)
    ws = np.linalg.solve(xs.mT @ xs, xs.mT @ ys[..., None])
    gaps.append(1 + p * np.mean((ws - 2) ** 2) - np.mean((ys[..., None] - xs @ ws) ** 2))
assert 0 < gaps[0] < gaps[1] < gaps[2]

# %% [markdown]
# ### A loss decides what you estimate
#
# <slide>For a numeric target, the loss is a function of the **residual** $e = y - \hat y$. **Squared loss** is $e^2/2$ from now on: halving it moves no minimum, and makes its slope simply $e$. **Absolute loss** is $\lvert e\rvert$. **Huber loss** is a compromise: the parabola for residuals up to a size $M$, continued by straight lines.</slide>


# %%
def huber(e, M=1.0):
    return np.where(np.abs(e) <= M, e**2 / 2, M * (np.abs(e) - M / 2))


losses = {"squared": lambda e: e**2 / 2, "absolute": np.abs, "Huber": huber}

# %% tags=["figure"]
# Figure: the three losses and their slopes.
looks = {
    "squared": FIT,
    "absolute": {"color": RED, "linestyle": "-."},
    "Huber": {"color": GREEN, "linestyle": ":", "linewidth": 2.5},
}
residuals = np.linspace(-3, 3, 601)
fig, (left, right) = panels(2, height=3.1)
for name, loss in losses.items():
    left.plot(residuals, loss(residuals), **looks[name])
    right.plot(residuals, np.gradient(loss(residuals), residuals), **looks[name])
    note(left, name, (3, loss(3.0)), (3, 0), **looks[name])
note(right, "squared", (2.2, 2.2), (-3, 3), **looks["squared"])
note(right, "absolute", (0, 1), (-4, 0), **looks["absolute"])
note(right, "Huber", (0.5, 0.5), (4, -3), **looks["Huber"])
left.set(xlabel="residual e", ylabel="loss", xlim=(-3.1, 4.4), title="Three prices for a miss")
right.set(xlabel="residual e", ylabel="slope of the loss", title="Only one pulls without limit")
show(
    fig,
    "Squared, absolute and Huber loss, and their slopes. The slope of squared loss grows "
    "without limit; the other two never exceed 1 in size.",
)

# %% [markdown]
# <slide>Read the slopes as a tug of war. Suppose that we must predict one number $b$ for everybody. Each point pulls $b$ toward itself, with a force equal to the slope of its loss. At the minimum the slopes add up to zero, so the pulls cancel.</slide>
#
# - Squared loss pulls in proportion to distance: $\sum_i (y_i - b) = 0$, so $b$ is the **mean**.
# - Absolute loss pulls with force 1 from any distance. As many points must lie above $b$ as below, so $b$ is the **median**.
# - Huber loss lets near points pull in proportion, and caps the pull of far ones at $M$. It gives a mean that distrusts outliers.
#
# With features, the same holds at each $x$: squared loss aims at the mean of $y$ there, and absolute loss at its median. <slide lead>We fit a line under each loss to 14 points near $y = x$, and one that you control, drawn as a diamond.</slide> A general-purpose minimizer does the fitting.

# %%
from scipy.optimize import minimize

x_line = np.linspace(-2, 2, 14)
y_line = x_line + np.random.default_rng(0).normal(0, 0.4, len(x_line))


def best_line(loss, x, y):  # its intercept and slope
    return minimize(lambda v: loss(y - v[0] - v[1] * x).mean(), [1, 1], method="Nelder-Mead").x


# %% [markdown]
# **Predict.** The diamond is about to suffer a typing error. If its $y$ becomes −10, which lines will follow it? And if its $y$ is right, but its $x$ of 2.0 is typed as 20?

# %% tags=["figure"]
# Explorer: one point that moves, and the line that each loss chooses.
fig, (left, right) = panels(2, height=3.3)
for ax in (left, right):
    ax.plot(x_line, y_line, **POINTS)
left.set(xlabel="x", ylabel="y", xlim=(-2.5, 21), ylim=(-11, 7), title="From afar")
right.set(xlabel="x", xlim=(-2.2, 2.2), ylim=(-3, 3), title="The 14 good points, close up")


@cache
def lines_with(x, y):
    points = np.append(x_line, x), np.append(y_line, y)
    return {name: best_line(loss, *points) for name, loss in losses.items()}


def plot_lines(ax, x, y):
    ax.plot(x, y, "D", color=BLACK)
    for name, (intercept, slope) in lines_with(x, y).items():
        ax.plot([-3, 21], intercept + slope * np.array([-3, 21]), **looks[name], label=name)


def draw(x, y):
    plot_lines(left, x, y)
    plot_lines(right, x, y)
    found = ", ".join(f"{name} {line[1]:.2f}" for name, line in lines_with(x, y).items())
    return f"Slopes: {found}. The truth is 1."


explore(
    fig,
    draw,
    "Fourteen points and a diamond lie near one rising line, and all three fitted lines agree.",
    y=slider("its y", range(-10, 7), start=2),
    x=slider("its x", range(2, 21), start=2),
)

# %% [markdown]
# **Try this.** (1) Lower its $y$ to −4, then to −10. (2) Put $y$ back to 2, and move $x$ slowly to 20.
#
# <details><summary>What you should see</summary>
#
# (1) The squared-loss slope falls by the same amount at every step. From −4 on, the other two do not move at all: the point already pulls as hard as they allow. (2) Huber loss gives way almost as fast as squared loss. Absolute loss holds out a little longer, and ends up passing right through the diamond.
#
# </details>

# %% tags=["figure"]
# Figure: the two typing errors side by side.
fig, (left, right) = panels(2, height=3.1)
for ax, typo in [(left, (2, -10)), (right, (20, 2))]:
    ax.plot(x_line, y_line, **POINTS)
    plot_lines(ax, *typo)
    note(ax, "the typing error", typo, (-25, 20))
left.set(xlabel="x", ylabel="y", xlim=(-2.2, 2.2), ylim=(-11, 4))
right.set(xlabel="x", xlim=(-2.5, 21), ylim=(-3, 4))
left.set(title="A wild y: only squared loss follows")
right.set(title="A wild x: all three follow")
show(
    fig,
    "With one point far below the rest, only the squared-loss line tilts. With one point far to "
    "the right, all three lines swing round to it and ignore the other fourteen.",
)

# %% [markdown]
# <slide>Think of the line as a see-saw. Its tilt answers to each point's pull *times its distance from the pivot*, and the *robust* losses, absolute and Huber, cap only the pull. A point far out in $x$ sits on a long lever, and is said to have high **leverage**.</slide> It drags the line so close that its own residual looks innocent. <slide more>**A robust loss guards against a wild target, and not against a wild input.**</slide> So plot your features before you trust any loss.
#
# Resisting an outlier is not always right. If it is the day the pipe burst, and you are budgeting for total water use, you need the mean, bursts and all.
#
# scikit-learn calls fitting by absolute loss *quantile regression* at the quantile 0.5. With its penalty `alpha` turned off, it follows the wild $x$ just as our line did.

# %% tags=["nbval-check-output"]
from sklearn.linear_model import QuantileRegressor

x_typo, y_typo = np.append(x_line, 20), np.append(y_line, 2)
theirs = QuantileRegressor(quantile=0.5, alpha=0).fit(x_typo[:, None], y_typo).coef_[0]
print(f"slope: ours {best_line(np.abs, x_typo, y_typo)[1]:.2f}, scikit-learn's {theirs:.2f}")

# %% tags=["claim"]
assert abs(best_line(np.abs, x_typo, y_typo)[1] - theirs) < 1e-3
moved = {name: lines_with(2, -10)[name][1] - lines_with(2, -4)[name][1] for name in losses}
assert moved["squared"] < -0.4 and abs(moved["absolute"]) < 2e-3 and abs(moved["Huber"]) < 2e-3
squared, absolute, capped = (line[1] for line in lines_with(8, 2).values())
assert squared < capped < squared + 0.1 < absolute
assert abs(lines_with(20, 2)["absolute"] @ [1, 20] - 2) < 0.01
for rows, noise, sample in [(8, 0.2, 1), (14, 0.6, 2), (50, 0.4, 3), (200, 0.4, 4)]:
    xs = np.linspace(-2, 2, rows)
    ys = xs + np.random.default_rng(sample).normal(0, noise, rows)
    for name, loss in losses.items():  # more good points only call for a longer lever
        wild_y = best_line(loss, np.append(xs, 2), np.append(ys, -2 * rows))[1]
        wild_x = best_line(loss, np.append(xs, 2 * rows), np.append(ys, 2))
        assert (wild_y > 0.55) == (name != "squared") and wild_x[1] < 0.3
        assert abs(wild_x @ [1, 2 * rows] - 2) < np.abs(ys - wild_x[0] - wild_x[1] * xs).max()

# %% [markdown]
# ### When the answer is yes or no
#
# <slide>Will the plants wilt today? Code the answer as $y = \pm 1$, and let the model give a **score** $z$ whose sign is its guess. The **margin** $yz$ is positive when the guess is right.</slide> <slide more>Counting mistakes gives a flat loss with a cliff, and no slope to follow, so we use a sloping stand-in: **log loss** $\log(1 + \exp(-yz))$ or **hinge loss** $\max(0, 1 - yz)$.</slide>
#
# <slide lead>What do these losses estimate? If the answer is "yes" with probability $q$, which score has the least expected loss?</slide> A score $z$ has margin $z$ with probability $q$, and margin $-z$ otherwise, so we can try many scores and keep the best.

# %%
margin_losses = {"log": lambda m: np.log(1 + np.exp(-m)), "hinge": lambda m: np.maximum(0, 1 - m)}
scores = np.linspace(-4, 4, 401)


def best_score(loss, q):
    expected = q * loss(scores) + (1 - q) * loss(-scores)
    return scores[expected.argmin()]


# %% tags=["figure"]
# Figure: log and hinge loss, and the score that each prefers.
chances = np.linspace(0.02, 0.98, 480)
fig, (left, right) = panels(2, height=3.1)
for (name, loss), look in zip(margin_losses.items(), [FIT, looks["absolute"]]):
    left.plot(scores, loss(scores), **look)
    right.plot(chances, [best_score(loss, q) for q in chances], **look)
    side = 1 if name == "hinge" else -1
    note(left, name, (-2.5, loss(-2.5)), (3 * side, 3 * side), **look)
    note(right, name, (0.9, best_score(loss, 0.9)), (3 * side, -3 * side), **look)
left.plot(scores, scores < 0, **TRUTH)
note(left, "counting mistakes", (-4, 1), (1, -4))
left.set(xlabel="margin y·z", ylabel="loss", title="Two slopes in place of a cliff")
right.set(
    xlabel="probability q of yes", ylabel="best score", title="Only log loss keeps track of q"
)
show(
    fig,
    "Log and hinge loss fall as the margin grows. The best score under log loss rises smoothly "
    "with the probability; under hinge loss it jumps from minus one to one at one half.",
)

# %% [markdown]
# <slide>Under log loss the best score is $\log\frac{q}{1-q}$, the *log-odds*, from which $q$ can be recovered. Hinge loss gives the same score to a 51% case and a 99% case. **Log loss estimates a probability, and hinge loss only a decision.**</slide> We return to log loss in lesson 09. Until then the loss is squared.
#
# <details><summary>Derivation: the two best scores</summary>
#
# The expected log loss is $q\log(1+\exp(-z)) + (1-q)\log(1+\exp(z))$. Its derivative in $z$ simplifies to $1/(1+\exp(-z)) - q$, which is zero at the log-odds.
#
# Between $z = -1$ and $1$, the expected hinge loss is $q(1-z) + (1-q)(1+z) = 1 + (1-2q)z$, a straight line, and outside that range it rises. So the best score is at one end: $+1$ if $q > 1/2$, and $-1$ if $q < 1/2$.
#
# </details>

# %% tags=["claim", "identity"]
for q in (0.1, 0.49, 0.51, 0.9, 0.98):
    assert abs(best_score(margin_losses["log"], q) - np.log(q / (1 - q))) < 0.02
    assert np.isclose(best_score(margin_losses["hinge"], q), np.sign(q - 0.5))

# %% [markdown]
# ## Part 2 · The bowl
#
# *About 20 minutes.*
#
# ### Walking downhill
#
# <slide lead>Changing the loss would not have saved the greenhouse, which had no outliers. To see what went wrong there, picture the training loss as a landscape: the two weights are your position, and the loss is your height. For squared loss the landscape is a bowl:</slide>
#
# $$\hat R(w) = \frac{1}{2n}\lVert y - Xw\rVert^2, \qquad \nabla \hat R(w) = \frac1n X^\top (Xw - y).$$
#
# <slide more>The **gradient** $\nabla\hat R$ lists the slope in each weight.</slide> Row $i$ has the loss $(x_i^\top w - y_i)^2/2$. By the chain rule, its slope in $w_j$ is that row's error $x_i^\top w - y_i$ times its feature $j$: pull times lever again. Multiplying by $X^\top/n$ averages these over the rows, for every $j$ at once. <slide>The gradient points uphill, so **gradient descent** steps the other way, $w \leftarrow w - \eta\,\nabla\hat R(w)$, over and over, with a small **step size** $\eta$.</slide>

# %% tags=["claim"]
from itertools import product

for loss, sample in product([np.abs, huber], range(2)):
    sizes = []
    for k in range(9):
        rows, used = greenhouse(30, 0.01, 9 * sample + k)
        found = minimize(
            lambda w, a, b, f: f(b - a @ w).mean(), [1, 1], (rows, used, loss), "Nelder-Mead"
        )
        sizes.append(np.abs(found.x).max())
    assert np.median(sizes) > 4

# %% tags=["inline"]
from lessonlib.algorithms import gradient_descent

# %% [markdown]
# <slide lead>What shapes the bowl? At the bottom $\hat w$ the gradient is zero, so $X^\top y = X^\top X\hat w$. Put that into the gradient, and $y$ disappears:</slide>
#
# $$\nabla\hat R(w) = H(w - \hat w), \qquad H = \frac1n X^\top X.$$
#
# <slide more>The matrix $H$ is the bowl's **curvature**, also called the *Hessian*.</slide> <slide>The entries of $H$ are averages of products of features. So for two features of mean 0, variance 1 and correlation $\rho$, it has 1 on its diagonal and $\rho$ off it, and we can build the bowl without any data.</slide>

# %%
bottom = np.array([2.0, 1.0])


def walk(rho, step):
    H = np.array([[1, rho], [rho, 1]])
    return gradient_descent(lambda w: H @ (w - bottom), start=[-1.5, 2.0], step=step, steps=30)


# %% [markdown]
# **Predict.** The grey rings are **contours**, curves of equal loss, as on a hiker's map. With unrelated features the bowl is round. What shape will it take as the features become twins? Will 30 steps still reach the bottom?

# %% tags=["figure"]
# Explorer: thirty steps of gradient descent, seen from above.
angles = np.linspace(0, 2 * np.pi, 90)


def plot_bowl(ax, rho):
    steep, flat = np.cos(angles) / np.sqrt(1 + rho), np.sin(angles) / np.sqrt(1 - rho)
    rings = np.multiply.outer([0.25, 0.75, 1.5, 2.5], [steep + flat, steep - flat]) / np.sqrt(2)
    curves(ax, bottom[0] + rings[:, 0], bottom[1] + rings[:, 1], color=GREY, alpha=0.8)


fig, (left, right) = panels(2, height=3.6)
left.plot(*bottom, **BEST)
left.set(xlabel="$w_1$", ylabel="$w_2$", xlim=(-2.5, 6.5), ylim=(-2, 4), aspect="equal")
right.set(xlabel="step", ylabel="distance from the bottom", xlim=(0, 30), ylim=(0, 5))


def draw(rho, step):
    visited = walk(rho, step)
    distance = np.linalg.norm(visited - bottom, axis=1)
    plot_bowl(left, rho)
    left.plot(*visited[distance < 100].T, ".-", color=BLUE, linewidth=1)
    right.plot(distance.clip(0, 1e3), ".-", color=BLUE)
    return f"Distance from the bottom: {distance[0]:.2f} at first, {distance[-1].round(2):.3g} after 30 steps."


explore(
    fig,
    draw,
    "In a round bowl, gradient descent walks straight to the bottom in about fifteen steps.",
    rho=slider("correlation ρ", [*np.arange(10) / 10, 0.95, 0.99], start=0),
    step=slider("step size η", np.arange(1, 16) / 10, start=0.3),
)

# %% [markdown]
# **Try this.** (1) With ρ = 0, find a step size that arrives in one step. (2) With ρ = 0.99, try to find one that arrives at all.
#
# <details><summary>What you should see</summary>
#
# (1) η = 1. (2) There is none. Above η = 1 the walk bounces from wall to wall and out of the frame. Below it, the walk drops to the valley floor and all but stops.
#
# </details>
#
# ### Steep one way, flat the other
#
# <slide lead>Correlation stretches the bowl into a valley. To measure the stretch, multiply $H$ by two special directions: both weights up together, and one up with the other down.</slide>
#
# $$H\begin{pmatrix}1\\1\end{pmatrix} = (1+\rho)\begin{pmatrix}1\\1\end{pmatrix}, \qquad H\begin{pmatrix}1\\-1\end{pmatrix} = (1-\rho)\begin{pmatrix}1\\-1\end{pmatrix}.$$
#
# <slide more>Each comes out pointing the same way, only rescaled. Such a direction is an **eigenvector** of $H$, and its factor is an **eigenvalue** $h_j$.</slide> <slide lead>The eigenvectors are the axes of the bowl, and each eigenvalue says how sharply the bowl curves along its axis.</slide> With $p$ weights there are $p$ perpendicular axes.

# %% tags=["figure"]
# Figure: the two axes of the bowl at ρ = 0.9, and a cut along each.
fig, (left, right) = panels(2, height=3.4)
plot_bowl(left, 0.9)
along = np.linspace(-3, 3, 100)
for name, sign, look in [("steep", 1, looks["absolute"]), ("flat", -1, FIT)]:
    h, axis = 1 + 0.9 * sign, bottom + np.outer(along, [1, sign]) / np.sqrt(2)
    left.plot(*axis.T, **look)
    right.plot(along, h * along**2 / 2, **look)
    spot, offset = (axis[-1], (2, 2)) if sign > 0 else (axis[88], (35, 70))
    note(left, f"along (1, {sign})".replace("-", "−"), spot, offset, **look)
    at = 1.9 if sign > 0 else 2.6
    note(right, f"{name}: h = {h:.1f}", (at, h * at**2 / 2), (-4, 6), **look)
left.plot(*bottom, **BEST)
left.set(xlabel="$w_1$", ylabel="$w_2$", xlim=(-2, 7), ylim=(-2, 4), aspect="equal")
left.set(title="At ρ = 0.9 the bowl is a valley")
right.set(xlabel="distance from the bottom", ylabel="rise in the loss", ylim=(0, 4))
right.set(title="Trading one weight for the other is cheap")
show(
    fig,
    "Long tilted contours with their two axes. Cut across the valley, the loss is a steep "
    "parabola with eigenvalue 1.9. Cut along it, the loss is almost flat, with eigenvalue 0.1.",
)

# %% [markdown]
# Now we can explain the walk. <slide>Along one axis the gradient is $h_j$ times the distance from the bottom, so each step multiplies that distance by $1 - \eta h_j$. At ρ = 0.99 the eigenvalues are 1.99 and 0.01. With η = 1.1 the steep axis has the factor −1.19: every step overshoots by more than the last.</slide> <slide>To keep the overshoots from growing, the largest eigenvalue demands $\eta < 2/h_{\max}$, which is about 1. But then the flat axis has the factor 0.99 at best, and 30 steps cover only a quarter of the way.</slide>
#
# <slide more>**The steepest direction limits the step, and the flattest sets the pace.**</slide> Slowness is the lesser trouble, though. A flat floor means that the data hardly prefer one point on it to another.

# %% tags=["claim", "identity"]
assert np.allclose(walk(0, 1)[1], bottom) and round(1 - 0.99**30, 2) == 0.26
for step in np.arange(1, 16) / 10:
    assert np.linalg.norm(walk(0.99, step)[-1] - bottom) > 2
    for rho, sign in [(0.3, 1), (0.3, -1), (0.99, 1), (0.99, -1)]:
        left_to_go = (walk(rho, step)[:3] - bottom) @ [1, sign]
        assert np.allclose(left_to_go[1:], (1 - step * (1 + sign * rho)) * left_to_go[:-1])

# %% [markdown]
# ## Part 3 · The second goal
#
# *About 30 minutes.*
#
# ### Equal loss, unequal weights
#
# <slide>While new, the greenhouse's thermometers have a correlation of 0.9999, so their valley is flatter still. The data know that $w_1 + w_2$ is about 2. How the 2 is split barely changes any training prediction, so noise decides it.</slide>
#
# <slide lead>The split matters all the same. Add jitter $\delta_j$ to each input, independent, with mean 0 and standard deviation $\sigma_x$. The prediction moves by $\delta_1 w_1 + \delta_2 w_2$, which has variance $\sigma_x^2(w_1^2 + w_2^2)$. Jitter is unrelated to the error that we had before, so the two add:</slide>
#
# $$\mathbb{E}\big(y - (x + \delta)^\top w\big)^2 = \mathbb{E}\big(y - x^\top w\big)^2 + \sigma_x^2\lVert w\rVert^2.$$
#
# <slide more>**Large weights amplify noise in the inputs.**</slide> Opposite weights cancel the temperature, which the two readings share. They cannot cancel the jitter, which is not shared. <slide lead>Let us test this cost of jitter along the valley floor, where the weights sum to 2.</slide> There the formula's first term is just the variance of the noise in $y$, which is 1.

# %%
first = np.linspace(-26, 26, 105)
valley = np.column_stack([first, 2 - first])  # pairs of weights that sum to 2
error_now = np.mean((y - valley @ X.T) ** 2, axis=1)
error_later = np.mean((y_later - valley @ X_later.T) ** 2, axis=1)
formula = 1 + jitter_old**2 * np.sum(valley**2, axis=1)

# %% tags=["figure"]
# Figure: the error along the valley floor, now and a year later.
fig, ax = panels(height=3.2)
ax.semilogy(first, error_now, **TRAIN)
ax.semilogy(first, error_later, **HELD_OUT)
ax.semilogy(first, formula, **TRUTH)
ax.axvline(w_best[0], **LEAST_SQUARES)
note(ax, "training days", (first[85], error_now[85]), (0, 4), **TRAIN)
note(ax, "a year later", (first[80], error_later[80]), (4, -4), **HELD_OUT)
note(ax, "the formula (dashed)", (first[80], formula[80]), (-4, 4))
note(ax, "least squares", (w_best[0], 3), (4, 0), **LEAST_SQUARES)
ax.set(xlabel="$w_1$, with $w_2 = 2 - w_1$", ylabel="mean squared error")
ax.set(title="The training days cannot tell safe weights from dangerous ones")
show(
    fig,
    "Along the valley the training error is almost flat. The error a year later has a sharp "
    "minimum at equal weights and matches the formula; least squares sits far up its side.",
)

# %% [markdown]
# <slide>Take the weights (−10, 12) and (−24, 26), on either side of least squares. Both have a training error of 0.81, and a year later one is five times as bad as the other. The training loss cannot separate them. We have to bring in something that we know and the data do not.</slide>

# %% tags=["claim"]
pair = np.searchsorted(first, [-10, -24])
assert (error_now[pair].round(2) == 0.81).all()
assert round(error_later[pair[1]] / error_later[pair[0]]) == 5
assert round(np.corrcoef(greenhouse(100000, 0.01, 0)[0].T)[0, 1], 4) == 0.9999

# %% tags=["claim", "identity"]
assert np.allclose(error_later, formula, rtol=0.08)

# %% [markdown]
# ### Putting a price on size
#
# <slide lead>We believe that small weights are more plausible than huge cancelling ones. So we say so, in the thing that we minimize:</slide>
#
# $$\text{objective}(w) = \underbrace{\hat R(w)}_{\text{fit the data}} + \lambda \cdot \underbrace{\text{penalty}(w)}_{\text{stay plausible}}.$$
#
# <slide more>This is **regularization**, and the number $\lambda \ge 0$ is the exchange rate between the two goals. With the penalty $\frac12\lVert w\rVert^2$ it is **ridge regression**.</slide> `fit(X, y, lam)` solves that for us, and also fits an intercept, which pays no penalty: there is nothing implausible about a target whose average is far from zero. `path` does the same for a whole list of λ.


# %%
def mse(model, X, y):
    return np.mean((y - model.predict(X)) ** 2, axis=-1)


lams = np.logspace(-7, 3, 51)
fits = path(X, y, lams)
trained, aged = mse(fits, X, y), mse(fits, X_later, y_later)  # one for each λ

# %% [markdown]
# **Predict.** With λ near zero, we have least squares. Where will the weights end up when λ is huge? And on the way, how much training error must we give up to cure the greenhouse model?

# %% tags=["figure"]
# Explorer: the two weights, and both errors for every λ so far.
fig, (left, right) = panels(2, height=3.3)
left.axhline(0, **GUIDE)
left.set_xticks([0, 1], ["thermometer 1", "thermometer 2"])
left.set(xlim=(-0.7, 1.7), ylim=np.array([-1.15, 1.15]) * np.abs(fits.coef).max(), ylabel="weight")
right.set(xscale="log", yscale="log", xlim=(5e-8, 2e3), ylim=(trained[0] / 2, 2 * aged.max()))
right.set(xlabel="λ", ylabel="mean squared error")


def draw(lam):
    i = np.searchsorted(lams, lam)
    bars(left, [0, 1], fits.coef[i], color=BLUE, linewidth=50)
    for errors, look, label in [
        (trained, TRAIN, "training days"),
        (aged, HELD_OUT, "a year later"),
    ]:
        right.plot(lams[: i + 1], errors[: i + 1], **look, marker="o", markevery=[-1], label=label)
    w1, w2 = fits.coef[i]
    return f"Weights {w1:.2f} and {w2:.2f}. MSE now {trained[i]:.2f}, a year later {aged[i]:.2f}."


explore(
    fig,
    draw,
    "Two large opposite weights at a tiny penalty. The training error is below 1 and the error "
    "a year later is over 100.",
    lam=slider("λ", lams, start=1e-6),
)

# %% [markdown]
# **Try this.** Stop at λ = 0.01, then go on to the end.
#
# <details><summary>What you should see</summary>
#
# At λ = 0.01 both weights are near 1. Much larger λ attacks their *sum*, which the data do know, and both errors climb.
#
# </details>
#
# <slide>At λ = 0.01 the training error has risen only from 0.79 to 0.86, and the later error has fallen over a hundredfold. **Moving along a flat valley is nearly free, so a slight preference is enough to decide it.** Too strong a preference does harm: as $\lambda \to \infty$ the weights go to zero, and we predict the mean of $y$ whatever the temperature.</slide>

# %% tags=["claim"]
ends = path(X, y, [0, 0.01, 1e7])
now, later = mse(ends, X, y), mse(ends, X_later, y_later)
assert list(now[:2].round(2)) == [0.79, 0.86] and later[1] < later[0] / 100
assert np.allclose(ends.coef[1], 1, atol=0.25) and later[2] > 2 * later[1]
for days in [15, 30, 100]:
    ratios = []
    for sample in range(40):
        rows, used = greenhouse(days, 0.01, sample + 2)
        both = path(rows, used, [0, 0.01])
        ratios.append(
            [np.divide(*mse(both, *table)) for table in [(rows, used), (X_later, y_later)]]
        )
    assert np.median(ratios, axis=0)[0] > 0.9 and np.median(ratios, axis=0)[1] > 3

# %% tags=["claim", "identity"]
assert (np.diff(trained) > -1e-12).all()
assert np.allclose(fit(X, y, 1e7).predict(X), y.mean(), atol=1e-4)

# %% [markdown]
# ### Two real thermometers
#
# <slide>Twins are not our invention. The records of Washington's bike-sharing scheme for 2011 give both the temperature and the "feels like" temperature, whose daily averages have a correlation of 0.996. Let 200 analysts each predict a day's rentals from these two, having seen only ten random days. We first **standardize** both columns to mean 0 and standard deviation 1.</slide>

# %%
by_day = data.bikeshare().groupby("day")
warmth = data.standardize(by_day[["temp", "atemp"]].mean().to_numpy())
rentals = by_day["bikers"].sum().to_numpy()


def analyst(sample, lam, days=10):
    seen, held = np.split(np.random.default_rng(sample).permutation(len(rentals)), [days])
    model = fit(warmth[seen], rentals[seen], lam)
    return *model.coef, mse(model, warmth[held], rentals[held])


# %% tags=["figure"]
# Figure: the weights that 200 analysts find, without and with a penalty.
fig, axes = panels(2, height=3.4, sharex=True, sharey=True)
for ax, name, lam, look in zip(axes, ["Least squares", "Ridge, λ = 0.1"], [0, 0.1], [GUIDE, RIDGE]):
    w1, w2, errors = np.array([analyst(sample, lam) for sample in range(200)]).T
    ax.axhline(0, **GUIDE)
    ax.axvline(0, **GUIDE)
    ax.plot(w1, w2, "o", color=look["color"], markersize=3.5, alpha=0.6)
    ax.set(xlim=(-15e3, 15e3), ylim=(-15e3, 15e3), xlabel="weight on temperature")
    ax.set(title=f"{name}: {np.mean(w1 * w2 < 0):.0%} get opposite signs")
    ax.set(xticks=[-1e4, 0, 1e4], yticks=[-1e4, 0, 1e4])
    mark_off_frame(ax, w1.clip(-15e3, 15e3), w2, **look)
    ax.text(14e3, 9e3, f"held-out miss:\n{np.sqrt(errors.mean()):,.0f} bikes", ha="right")
axes[0].set(ylabel="weight on “feels like”")
show(
    fig,
    "The least-squares weights are strewn along one long diagonal, and nine in ten have opposite "
    "signs. The ridge weights form one small cluster where both are positive.",
)

# %% [markdown]
# There is the valley, traced out by real data. <slide more>With least squares, nine analysts in ten would report that one kind of warmth brings riders out and the other keeps them at home. With a penalty they agree that both help.</slide> The penalty shares out credit that the data cannot divide. <slide>Ridge also reduces the miss on the held-out days (the root of the MSE), though by less than a tenth, and with 100 days it hardly would. These twins *stay* twins on the new days, so wild weights still cancel. **One pair of twins makes the weights hard to interpret, but wrecks predictions only when the twins part.**</slide> <slide>A crowd of twins is another matter. Each weight fits a little noise, so in the greenhouse 24 new thermometers on 30 days give least squares about five times the MSE of ridge, though they never part.</slide>

# %% tags=["claim"]
assert round(np.corrcoef(warmth.T)[0, 1], 3) == 0.996
for start, days, low, high in [(0, 10, 0.04, 0.1), (200, 10, 0.04, 0.11), (0, 100, 0, 0.015)]:
    samples = range(start, start + 200)
    free, held = (np.array([analyst(k, lam, days) for k in samples]) for lam in (0, 0.1))
    assert low < 1 - np.sqrt(held[:, 2].mean() / free[:, 2].mean()) < high
    assert (held[:, :2] > 0).all(axis=1).mean() > 0.96
    assert days > 10 or 0.85 < np.mean(free[:, 0] * free[:, 1] < 0) < 0.95
rng = np.random.default_rng(0)
for days, p, jitter, low, high in [
    (30, 2, 0.01, 0.95, 1.1),
    (30, 24, 0.01, 4.3, 5.7),
    (30, 24, 0.1, 4, 6),
    (15, 12, 0.01, 3, 7),
]:
    heat = rng.normal(size=(300, days + 100, 1))
    rows = heat + jitter * rng.normal(size=(300, days + 100, p))
    used = 2 * heat[..., 0] + rng.normal(size=(300, days + 100))
    guesses = path(rows[:, :days], used[:, :days], [0, 0.1]).predict(rows[:, days:])
    errors = np.median(np.mean((guesses - used[:, None, days:]) ** 2, axis=2), axis=0)
    assert low < errors[0] / errors[1] < high

# %% [markdown]
# ### Two meanings of "small"
#
# <slide>Ridge measures size by $\lVert w\rVert^2 = \sum_j w_j^2$, the square of the ordinary length or **L2 norm**. The other common measure is the **L1 norm**, $\lVert w\rVert_1 = \sum_j \lvert w_j\rvert$.</slide> <slide lead>Here is what each measure charges for three ways to weight four features.</slide>

# %% slide="printout"
for w in np.array([[1, 1, 1, 1], [4, 0, 0, 0], [2, 0, 0, 0]]):
    print(f"w = {w}   L1: {np.abs(w).sum()}   squared L2: {w @ w:2}")

# %% [markdown]
# <slide more>The first two have the same total. Squared L2 charges four times as much for putting it on one feature, and L1 does not care. L2 charges the first and third alike, while L1 charges half as much for the concentrated one.</slide> <slide>**Squared L2 expects many small effects, and L1 is at ease with a few large ones.** For twin thermometers, spreading the weight is just what we want, because averaging them reduces the jitter. Lesson 04 is about the problems where it is not.</slide>
#
# ## Summary
#
# - We want low expected risk and can only minimize empirical risk, whose minimum flatters us.
# - The loss chooses what is estimated: a mean, a median, a probability or a decision.
# - Absolute and Huber loss resist a wild target, but not a point of high leverage.
# - Correlated features make a flat valley, an axis with a small eigenvalue. Gradient descent crawls along it, and noise picks its lowest point.
# - Independent input noise adds $\sigma_x^2\lVert w\rVert^2$ to the squared error, so equally good fits need not be equally safe.
# - A penalty states which fits we find plausible. Here it *assumed* small weights, which is *defensible* for twin sensors, and we *checked* it on held-out days.
#
# ## Quick checks
#
# **1.** You predict delivery times, and want to be late as often as early. Which loss? (a) Squared. (b) Absolute. (c) Either.
#
# <details><summary>Answer</summary>
#
# **(b)**: half above and half below defines the median. (a) gives the mean, which a few very slow deliveries drag upward. (c) holds only when mean and median coincide, as for a symmetric distribution.
#
# </details>
#
# **2.** You raise λ. The *training* loss at the new optimum (a) cannot fall, (b) falls and then rises, (c) may do anything.
#
# <details><summary>Answer</summary>
#
# **(a)**: a higher price buys a smaller penalty, and if those weights also fitted better they would have won at the old price too. (b) is what held-out loss often does. (c) is true only of held-out loss. So training loss can never choose λ: it always votes for zero.
#
# </details>
#
# **3.** Weights (1, 1) and (11, −9) fit twin sensors equally well. Independent input noise adds how much more squared error to the second? (a) The same, since both sum to 2. (b) 10 times as much. (c) 101 times as much.
#
# <details><summary>Answer</summary>
#
# **(c)**: $(121 + 81)/(1 + 1)$. (a) would be right if both sensors suffered the *same* disturbance. (b) compares L1 norms, but it is variances that add.
#
# </details>
#
# **To reflect on.** Suppose that one thermometer hangs inside and one outside, and water use depends on their difference. Are large opposite weights still implausible? What would tell you?
#
# ## Further reading
#
# - scikit-learn's [`HuberRegressor`](https://scikit-learn.org/stable/modules/generated/sklearn.linear_model.HuberRegressor.html) estimates the scale of the residuals along with the line, so that $M$ need not be given in the units of $y$.
# - Goh, [Why Momentum Really Works](https://distill.pub/2017/momentum/) (2017), takes the eigenvalue view of gradient descent further, with sliders.
