# %% [markdown]
# # 04 · The lasso and sparsity
#
# *Why does the lasso set weights to exactly zero, and what does a zero mean?*
#
# <slide>A clinic has 150 of our diabetes patients and a new machine, which adds 190 readings to the ten familiar measurements. Nobody at the clinic knows that the machine is broken and its readings are random numbers. With more columns than patients they need a penalty.</slide> <slide lead>We try ridge and a rival, the **lasso**, and generously give each the λ that does best on the 292 held-out patients. By "misses" we mean the root of the mean squared error there.</slide>

# %%
import numpy as np

from lessonlib import data, fit, path

patients, progression = data.diabetes()
X, y = data.standardize(patients).to_numpy(), (progression - progression.mean()).to_numpy()
L1_RATIO = {"none": 0, "ridge": 0, "lasso": 1}


# %%
def clinic(penalty, junk=190, seed=0):
    """The weights and the held-out root MSE at the best λ, with `junk` random columns added."""
    rng = np.random.default_rng(seed)
    train, held_out = np.split(rng.permutation(442), [150])
    table = np.c_[X, rng.normal(size=(442, junk))]
    fits = path(table[train], y[train], np.logspace(-1, 2, 25), L1_RATIO[penalty])
    errors = np.sqrt(np.mean((y[held_out] - fits.predict(table[held_out])) ** 2, axis=1))
    return fits.coef[errors.argmin()], errors.min()


# %% tags=["figure"]
# Figure: the 200 weights that each method gives.
from functools import cache

from lessonlib.explorer import explore, slider, switch
from lessonlib.plots import BEST, BIAS, BLUE, GUIDE, LASSO, LEAST_SQUARES, NOISE
from lessonlib.plots import POINTS, RED, RIDGE, TOTAL, TRUTH, VARIANCE, bars
from lessonlib.plots import curves, label_lines, mark_off_frame, note, panels, show, stack_errors

LOOK = {"none": LEAST_SQUARES, "ridge": RIDGE, "lasso": LASSO}
fig, axes = panels(2, height=3.1, sharey=True)
for ax, penalty in zip(axes, ["ridge", "lasso"]):
    w, error = clinic(penalty)
    ax.axvspan(-2, 9.5, color="#E8E8E8", label="the ten real measurements")
    ax.vlines(range(200), 0, w, color=LOOK[penalty]["color"], linewidth=1.2)
    ax.set(title=f"{penalty.title()} keeps {np.sum(w != 0)} columns, and misses by {error:.0f}")
    ax.set(xlabel="column")
axes[0].set(ylabel="weight")
show(
    fig,
    "Ridge gives 200 small weights, and the real ones barely stand out from the junk. The lasso "
    "gives a few large weights to real measurements, and zero to nearly all the junk.",
)

# %% slide="printout"
print(f"Before the machine arrived, ridge missed by {clinic('ridge', junk=0)[1]:.0f}")

# %% [markdown]
# <slide more>The machine has made ridge much worse. Its only way to quieten 190 useless weights is to shrink the useful ones too. The lasso undoes most of the damage by giving over nine in ten of the junk columns a weight of *exactly* zero.</slide> <slide lead>A weight vector that is mostly zeros is called **sparse**. The lasso differs from ridge only in its penalty, which is the L1 norm:</slide>
#
# $$\frac{1}{2n}\lVert y - b - Xw\rVert^2 + \lambda\lVert w\rVert_1.$$

# %% tags=["claim"]
runs = [[clinic("ridge", 0, s), clinic("ridge", 190, s), clinic("lasso", 190, s)] for s in range(5)]
for (_, clean), (dense, ridge_error), (_, lasso_error) in runs:
    assert dense.all() and ridge_error > clean + 5 and lasso_error < (clean + ridge_error) / 2
assert np.mean(runs[0][2][0][10:] == 0) > 0.9
assert np.mean([run[2][0][10:] == 0 for run in runs]) >= 0.9 and runs[0][2][0][10:].any()

# %% [markdown]
# **After this lesson you can** explain where the zeros come from, compute the lasso in two ways and verify the answer, compare its bias and variance with ridge's, and say what a zero does not prove.
#
# **You need** [lesson 01](01_loss_functions.ipynb) for gradient descent, [lesson 02](02_model_complexity.ipynb) and [lesson 03](03_ridge_geometry_and_svd.ipynb). As there, $X$ and $y$ in formulas are centred, which takes care of $b$. **New symbols:** a feature's own least-squares weight $z$, the soft threshold $S$, the pull $c_j$ of column $X_j$, and $\lambda_{\max}$.
#
# ## Part 1 · Where the zeros come from
#
# *About 30 minutes.*
#
# ### A budget with corners
#
# <slide>Lesson 03 turned ridge's price into a budget, a disc, and grew the contours of the loss until they touched it. The same argument works here, but the budget $\lvert w_1\rvert + \lvert w_2\rvert \le B$ is a diamond. Its corners lie on the axes, where one weight is zero.</slide>


# %%
def two_weights(w_free, rho, lam, penalty):
    """The penalized fit to four rows on which least squares gives `w_free`."""
    one, other = np.array([1, 1, -1, -1]), np.array([1, -1, 1, -1])
    table = np.c_[one, rho * one + np.sqrt(1 - rho**2) * other]  # correlation exactly rho
    return fit(table, table @ w_free, lam, L1_RATIO[penalty]).coef


# %% [markdown]
# **Predict.** The star is the least-squares point. Slide it down. On the disc, the touching point crosses $w_2 = 0$ just as the star does. When will the diamond's touching point get there, and what will it do next?

# %% tags=["figure"]
# Explorer: the contour of the loss that touches a disc, and the one that touches a diamond.
angles = np.linspace(0, 2 * np.pi, 121)
circle = np.array([np.cos(angles), np.sin(angles)])
fig, axes = panels(2, height=3.9, sharey=True)
axes[0].set(ylabel="$w_2$")
for ax, title in zip(axes, ["Ridge: a disc", "Lasso: a diamond"]):
    ax.axhline(0, **GUIDE)
    ax.axvline(0, **GUIDE)
    ax.set(title=title, xlabel="$w_1$", xlim=(-3.1, 4), ylim=(-3.05, 3.05), aspect="equal")


def draw(second, rho, lam):
    free, H, text = np.array([2, second]), np.array([[1, rho], [rho, 1]]), ""
    for ax, penalty, norm in zip(axes, ["ridge", "lasso"], [2, 1]):
        w = two_weights(free, rho, lam, penalty)
        budget = circle * np.linalg.norm(w, norm) / np.linalg.norm(circle, norm, axis=0)
        ring = circle * np.sqrt((w - free) @ H @ (w - free) / np.sum(circle * (H @ circle), axis=0))
        ax.fill(*budget, color=LOOK[penalty]["color"], alpha=0.2)
        ax.plot(*(free[:, None] + ring), **LEAST_SQUARES, label="loss contour")
        ax.plot(*free, **BEST, label="least squares")
        ax.plot(*w, "o", color=LOOK[penalty]["color"])
        text += f"{penalty.title()}: w = ({w[0]:.2f}, {w[1].round(2) + 0:.2f}). "
    return text


explore(
    fig,
    draw,
    "A contour around the least-squares point touches a disc, and another touches a side of a "
    "diamond. Neither touching point is on an axis yet.",
    second=slider("least-squares w₂", np.arange(-12, 13) / 10, start=1.2),
    rho=slider("correlation ρ", np.arange(-3, 4) / 5, start=0),
    lam=slider("λ", np.arange(1, 6) / 5, start=0.8),
)

# %% [markdown]
# **Try this.** (1) Find the range of least-squares values for which the lasso's $w_2$ is zero. Change λ and find it again. (2) At a value of 0.6 and λ = 0.8, raise ρ.
#
# <details><summary>What you should see</summary>
#
# (1) <slide>At ρ = 0, the lasso's $w_2$ is zero for least-squares values from −λ to λ.</slide> (2) At ρ = 0.4 the lasso leaves the corner. Whether a feature is dropped depends on its neighbours too.
#
# </details>
#
# <slide more>A contour must arrive at just the right angle to touch a disc on the axis, but a corner accepts a whole fan of angles. **A whole range of least-squares fits gives a lasso weight of exactly zero.**</slide> <slide lead>Noise moves the least-squares point at random, so an exact zero has a positive *probability*. We draw 1,000 samples of 50 rows, with true weights (1, 0), and count the zeros at λ = 0.2.</slide> `path` fits a whole stack of samples at once.


# %% tags=["claim"]
def corner(second, rho, lam):
    return two_weights([2, second], rho, lam, "lasso")[1] == 0


for lam in [0.2, 0.8]:
    assert [corner(z * lam, 0, lam) for z in (-1.01, -0.99, 0.99, 1.01)] == [0, 1, 1, 0]
assert corner(0.6, 0.2, 0.8) and not corner(0.6, 0.4, 0.8)

# %%
samples = data.linear_data(50, [1, 0], seed=0, draws=1000)
clouds = {name: path(*samples, [0.2], L1_RATIO[name]).coef[:, 0] for name in ["ridge", "lasso"]}

# %% tags=["figure"]
# Figure: the two weights in 1,000 samples, at λ = 0.2.
fig, axes = panels(2, height=3, sharex=True, sharey=True)
for ax, (name, w) in zip(axes, clouds.items()):
    ax.plot(*w.T, ".", color=LOOK[name]["color"], alpha=0.3, markersize=4)
    ax.plot(1, 0, **BEST, label="truth")
    ax.set(title=f"{name.title()}: $w_2$ is zero in {np.mean(w[:, 1] == 0):.0%} of samples")
    ax.set(xlabel="useful weight $w_1$", xlim=(0.2, 1.4), ylim=(-0.5, 0.5))
axes[0].set(ylabel="useless weight $w_2$")
show(
    fig,
    "Ridge estimates form a round cloud, while most lasso estimates lie on the line where the "
    "second weight is zero. Both are centred to the left of the truth.",
)

# %% [markdown]
# <slide>The lasso usually drops the useless feature, and ridge never does. The useful weight is shrunk too: the lasso's cloud is centred on 0.8, which is the truth minus λ. One formula explains both effects.</slide>

# %% tags=["claim"]
for rows, noise in [(50, 1), (200, 1), (30, 0.5)]:
    w = path(*data.linear_data(rows, [1, 0], seed=1, sigma=noise, draws=500), [0.2], 1).coef[:, 0]
    assert np.mean(w[:, 1] == 0) > 0.8 and round(w[:, 0].mean(), 1) == 0.8
assert clouds["ridge"].all()

# %% [markdown]
# ### Soft-thresholding
#
# <slide lead>Take a single standardized feature $X_1$, whose least-squares weight is $z = X_1^\top y/n$. Multiply out the loss and drop a constant, and the objective is</slide>
#
# $$\tfrac12 (w - z)^2 + \lambda\lvert w\rvert.$$
#
# <slide>We cannot just set the derivative to zero, because $\lvert w\rvert$ has a corner at 0. But any line through that corner with a slope between −1 and 1 stays below the graph. Such a slope is a **subgradient**. Away from the corner there is only one, the sign of $w$.</slide> <slide lead>A point is a minimum exactly when a *flat* line through it stays below the objective, so we need $w - z + \lambda \cdot \text{slope} = 0$ for some subgradient as the slope:</slide>
#
# - $w > 0$ has slope 1, so $w = z - \lambda$. That is positive only if $z > \lambda$.
# - $w < 0$ has slope −1, so $w = z + \lambda$. That is negative only if $z < -\lambda$.
# - $w = 0$ needs the slope $z/\lambda$, which is allowed whenever $\lvert z\rvert \le \lambda$.
#
# <slide lead>Together the three cases are the **soft threshold**. Where ridge answers $z/(1 + \lambda)$, the lasso answers</slide>
#
# $$S(z, \lambda) = \operatorname{sign}(z)\max(\lvert z\rvert - \lambda, 0).$$

# %% tags=["inline"]
from lessonlib.algorithms import soft_threshold

# %% [markdown]
# **Predict.** At λ = 1 and z = 2, both methods answer 1. Which will take more from a weight of 0.5? From a weight of 3?

# %% tags=["figure"]
# Explorer: the objective for one feature, and where its minimum lies.
line = np.linspace(-3.5, 3.5, 141)
fig, ax = panels(height=3)
ax.axvline(0, **GUIDE)
ax.set(xlabel="w", xlim=(-3.5, 3.5), ylim=(-0.15, 2.5), ylabel="objective, above its minimum")


def draw(z, lam):
    ridge, lasso = z / (1 + lam), soft_threshold(z, lam) + 0  # adding 0 turns -0 into 0
    for name, price in [("ridge", line**2 / 2), ("lasso", np.abs(line))]:
        objective = (line - z) ** 2 / 2 + lam * price
        ax.plot(line, objective - objective.min(), **LOOK[name], label=name)
    ax.plot(ridge, 0, "s", color=BLUE, markersize=9)
    ax.plot(lasso, 0, "o", color=RED)
    ax.plot(z, 0, **BEST, label="least squares, z")
    return f"Ridge turns {z:g} into {ridge:.2f}, and the lasso into {lasso:.2f}."


explore(
    fig,
    draw,
    "The ridge objective is a parabola, and the lasso's has a kink at zero. Both have their "
    "minimum at 1, half way to the least-squares weight.",
    z=slider("z", np.arange(-12, 13) / 4, start=2),
    lam=slider("λ", np.arange(11) / 5, start=1),
)

# %% [markdown]
# **Try this.** Take z to 0, then raise it slowly to 3, and watch the round dot, which marks the lasso's minimum.
#
# <details><summary>What you should see</summary>
#
# It sits in the kink until z passes λ, and then trails z by exactly λ. <slide lead>At λ = 1 the lasso takes all of 0.5 and a third of 3, where ridge takes half of each.</slide>
#
# </details>

# %% tags=["figure"]
# Figure: what each method makes of a least-squares weight, at λ = 1.
z = np.linspace(-4, 4, 81)
fig, ax = panels(height=3)
ax.plot(z, z, **LEAST_SQUARES)
ax.plot(z, z / 2, **RIDGE)
ax.plot(z, soft_threshold(z, 1), **LASSO)
ax.set(xlabel="least-squares weight z", ylabel="w", xlim=(-4, 5.6))
ax.set(title="The lasso is flat from −λ to λ, and then runs parallel to least squares")
label_lines(ax, ["least squares", "ridge", "lasso"], end=-1)
show(
    fig,
    "Ridge is a line of half the slope. The lasso is zero from minus 1 to 1, with slope 1 outside.",
)

# %% [markdown]
# <slide>**Ridge takes a percentage, and the lasso takes a fixed fee.** A fee wipes out small weights and leaves most of a large one, which is what the clinic needed.</slide>
#
# ### The optimality conditions
#
# <slide lead>With many features, the same reasoning applies to each weight in turn. Call minus the slope of the loss the **pull** on weight $j$. It is the covariance of that column with the residual, $c_j = X_j^\top(y - Xw)/n$. The weights are optimal exactly when every pull equals λ times a subgradient:</slide>
#
# $$c_j = \lambda\operatorname{sign}(w_j) \ \text{ if } w_j \ne 0, \qquad \lvert c_j\rvert \le \lambda \ \text{ if } w_j = 0.$$
#
# <slide>These **optimality conditions** are known in the literature as the **Karush–Kuhn–Tucker (KKT) conditions**. Think of friction: a weight does not budge until the pull on it exceeds λ.</slide> <slide lead>We check the conditions on the 442 patients, without the junk, at λ = 5.</slide>

# %% tags=["nbval-check-output"] slide="printout"
w_lasso = fit(X, y, 5, l1_ratio=1).coef
pulls = X.T @ (y - X @ w_lasso) / len(y)
for name, weight, pull in zip(patients.columns, w_lasso, pulls):
    print(f"{name:4} weight {weight:6.2f}   pull {pull:5.2f}")

# %% [markdown]
# <slide more>Every feature in the model feels a pull of exactly ±5, and every other feels less.</slide> <slide lead>The conditions also say when *all* weights are zero. At $w = 0$ the residual is $y$ itself, so zero is the solution for every λ from</slide>
#
# $$\lambda_{\max} = \max_j \lvert X_j^\top y\rvert / n$$
#
# <slide more>upward. For these patients $\lambda_{\max}$ is 45.2, and no search for λ need look higher.</slide>

# %% tags=["claim"]
kept, lam_max = w_lasso != 0, np.abs(X.T @ y).max() / 442
assert np.allclose(pulls[kept], 5 * np.sign(w_lasso[kept])) and (np.abs(pulls[~kept]) < 5).all()
assert round(lam_max, 1) == 45.2
assert list(np.count_nonzero(path(X, y, lam_max * np.array([0.999, 1.001]), 1).coef, 1)) == [1, 0]

# %% [markdown]
# ## Part 2 · Computing it
#
# *About 25 minutes.*
#
# <slide>The optimality conditions can check an answer but give no formula for it, since each pull depends on all the weights. Gradient descent fails too: in lesson 01's exercises it jittered around zero and never landed. The cure is to reduce the problem to the case of one feature, which we have solved.</slide>
#
# ### All weights at once
#
# <slide lead>Take a gradient step of size η, which adds $\eta c_j$ to each weight, and then apply the soft threshold:</slide>
#
# $$w \leftarrow S(w + \eta c,\ \eta\lambda).$$
#
# <slide more>This is **ISTA**, the iterative shrinkage-thresholding algorithm, also called **proximal gradient descent**.</slide> As in lesson 01, the steepest curvature limits the step. <slide more>With $\eta \le 1/h_{\max}$, where $h_{\max}$ is the largest eigenvalue of $X^\top X/n$, the objective can never rise.</slide>
#
# <details><summary>Derivation: why this step, and this step size</summary>
#
# A round bowl of curvature $1/\eta \ge h_{\max}$ that touches the loss at our current $w$ lies above it at every other point $w'$:
#
# $$\text{loss}(w') \le \text{loss}(w) - c^\top(w' - w) + \frac{\lVert w' - w\rVert^2}{2\eta} = \frac{\lVert w' - (w + \eta c)\rVert^2}{2\eta} + \text{constant}.$$
#
# Minimize that bowl plus the penalty. Multiplied by η, it splits into one-feature problems with $z = w_j + \eta c_j$ and threshold $\eta\lambda$. We lowered a ceiling that touched the objective, so the objective cannot have risen.
#
# </details>

# %% tags=["inline"]
from lessonlib.algorithms import ista

# %% [markdown]
# ### One weight at a time
#
# <slide>Another way is to freeze all weights but $w_j$. What the others leave unexplained is a target for one feature, so the best $w_j$ is a soft threshold, divided by the column's mean square if that is not 1. **Coordinate descent** does this for each feature in turn, and one round is a **sweep**. It needs no step size, and it is what scikit-learn's `Lasso` runs.</slide>

# %% tags=["inline"]
from lessonlib.algorithms import coordinate_descent

# %% tags=["nbval-check-output"]
from sklearn.linear_model import Lasso

h_max = np.linalg.eigvalsh(X.T @ X / len(y)).max()
answers = {
    "ISTA": ista(X, y, 5, step=1 / h_max, steps=300)[-1],
    "coordinate descent": coordinate_descent(X, y, 5, sweeps=30)[-1],
    "scikit-learn": Lasso(alpha=5, tol=1e-10).fit(X, y).coef_,
    "fit": fit(X, y, 5, l1_ratio=1).coef,
}
for name, w in answers.items():
    print(f"{name:19}", *(f"{weight:5.2f}" if weight else "0" for weight in w))

# %% [markdown]
# Four routes, one answer, and the zeros are exact. <slide lead>Now race ISTA and coordinate descent on the patients, and on the ill-conditioned polynomial of lesson 03. A step and a sweep take about the same arithmetic. A third runner ignores the limit on η.</slide>

# %% tags=["claim"]
for w in answers.values():
    assert np.allclose(w, answers["fit"], atol=1e-6) and ((w == 0) == (answers["fit"] == 0)).all()


# %%
def race(X, y, lam):
    """Each method's distance from the exact weights, as a share of their length."""
    X, y, exact = X - X.mean(axis=0), y - y.mean(), fit(X, y, lam, l1_ratio=1).coef
    h_max = np.linalg.eigvalsh(X.T @ X / len(y)).max()
    runs = [ista(X, y, lam, 1 / h_max, 1000), ista(X, y, lam, 4 / h_max, 30)]
    runs.append(coordinate_descent(X, y, lam, 1000))
    return [np.linalg.norm(run - exact, axis=1) / np.linalg.norm(exact) for run in runs]


# %%
x_race, y_race = data.noisy_sine(15, sigma=0.3, seed=0)
races = [race(X, y, 5), race(data.polynomial_features(x_race, 12), y_race, 1e-4)]

# %% tags=["figure"]
# Figure: how far each solver is from the answer, round by round.
fig, axes = panels(2, height=3.2, sharey=True)
for ax, (safe, bold, sweeps) in zip(axes, races):
    ax.loglog(range(1, 1001), safe[1:], "--", color=BLUE)
    ax.loglog(range(1, 31), bold[1:], ":", color=RED)
    ax.loglog(range(1, 1001), sweeps[1:], **TOTAL)
    ax.set(xlabel="steps or sweeps", ylim=(1e-8, 1e3))
safe, bold, sweeps = races[0]
note(axes[0], "ISTA", (70, safe[70]), (4, 3), color=BLUE)
note(axes[0], "coordinate\ndescent", (10, sweeps[10]), (-4, -3))
note(axes[0], "ISTA with 4 times the step", (4, bold[4]), (5, -1), color=RED)
axes[0].set(ylabel="share of the way to go", title="Diabetes, λ = 5: both arrive")
axes[1].set(title="Degree 12, λ = 0.0001: both crawl")
show(
    fig,
    "On diabetes, coordinate descent reaches eight digits in about 20 sweeps and ISTA in about "
    "150 steps. On the polynomial both curves are almost flat after 1,000. With too long a step "
    "ISTA diverges on both.",
)

# %% [markdown]
# <slide>On the polynomial, after 1,000 rounds, neither solver has covered a fifth of the distance to the answer: the valley is so flat that each move is tiny. Even the zeros are wrong, for ISTA has 12 non-zero weights where the answer has 8. **An unconverged solver can report the wrong features**, so take scikit-learn's `ConvergenceWarning` seriously.</slide> Our `fit` and `path` avoid the crawl by finding which weights are non-zero, and then solving the optimality conditions as linear equations.

# %% tags=["claim"]
(safe, bold, sweeps), (slow, wild, slow_sweeps) = races
assert safe[200] < 1e-8 and sweeps[25] < 1e-8 and min(bold[-1], wild[-1]) > 100
assert min(slow[-1], slow_sweeps[-1]) > 0.8
powers = data.polynomial_features(x_race, 12)
centred = powers - powers.mean(axis=0)
for draw_seed in range(5):
    target = data.noisy_sine(15, 0.3, seed=draw_seed)[1]
    exact, step = fit(powers, target, 1e-4, 1).coef, 15 / np.linalg.norm(centred, 2) ** 2
    last = ista(centred, target - target.mean(), 1e-4, step, 1000)[-1]
    assert last.all() and (np.count_nonzero(exact) == 8 if draw_seed == 0 else not exact.all())
    assert np.linalg.norm(last - exact) > 0.7 * np.linalg.norm(exact)

# %% [markdown]
# ### The path
#
# <slide>Start at $\lambda_{\max}$ and lower λ. The feature with the strongest pull joins first, and each of the others when its pull reaches the threshold. So we read the patients' path from right to left.</slide>

# %% tags=["nbval-check-output"]
path_lams = np.geomspace(50, 0.02, 400)
weights = path(X, y, path_lams, l1_ratio=1).coef
order = np.argsort(np.argmax(weights != 0, axis=0))
print("Order of entry:", *patients.columns[order])

# %% tags=["figure"]
# Figure: the lasso's path, and its count of non-zero weights.
fig, (top, bottom) = panels(rows=2, height=4.8, sharex=True, height_ratios=[3.4, 1])
top.semilogx(path_lams, weights)
top.axhline(0, **GUIDE)
top.set(ylabel="weight per standard deviation", xlim=(0.009, 60))
top.set(title="As λ falls, features enter one at a time")
bottom.step(path_lams, np.count_nonzero(weights, axis=1), **TOTAL)
note(bottom, "s3 leaves, and returns", (0.08, 9), (20, -18))
bottom.set(xlabel="λ", ylabel="non-zeros", yticks=[0, 5, 10])
label_lines(top, patients.columns)
show(
    fig,
    "Ten lasso weights leave zero one after another as the penalty falls, bmi and s5 first. The "
    "count of non-zero weights climbs in steps, with one dip where s3 returns to zero.",
)

# %% [markdown]
# <slide>The features enter in the order published by Efron and colleagues, whose **least angle regression** (LARS) follows the path from one entry or exit to the next.</slide> Between such events the optimality conditions are linear in λ, so the path is made of straight pieces, bent here by the log axis. <slide>The count of features jumps, but the weights never do. Nor is entry for life: `s3` comes fourth, leaves near λ = 0.1 when its relatives have taken over its work, and returns with the opposite sign.</slide>

# %% tags=["claim"]
assert list(order + 1) == [3, 9, 4, 7, 2, 10, 5, 8, 6, 1]
before, out, after = path(X, y, [0.11, 0.09, 0.05], 1).coef[:, 6]
assert before < 0 and out == 0 and after > 0
assert np.allclose(np.diff(path(X, y, [8, 10, 12], 1).coef, 2, axis=0), 0)

# %% [markdown]
# ## Part 3 · What it buys, and what a zero means
#
# *About 45 minutes.*
#
# ### Back to the polynomial
#
# <slide lead>We now have three ways to fit a polynomial to the noisy sine: no penalty, ridge and the lasso.</slide> The next three explorers show one sample, then many, then every λ at once. Whatever has no slider comes from the first line below, which you can change.

# %% change={"n, sigma, degree, seed = 15, 0.3, 12, 0": "n, sigma, degree, seed = 40, 0.6, 9, 1"}
n, sigma, degree, seed = 15, 0.3, 12, 0


def one_sample(n, degree, penalty, lam):
    x, y = data.noisy_sine(n, sigma, seed=seed)
    lam = 0 if penalty == "none" else lam
    return x, y, fit(data.polynomial_features(x, degree), y, lam, L1_RATIO[penalty])


# %% [markdown]
# **Predict.** Our sine is an odd function of $u = 2x - 1$: changing the sign of $u$ changes its sign. When you press *lasso*, which powers of $u$ should go?

# %% tags=["figure"]
# Explorer: one fit, and the sizes of its weights.
STOPS = {
    "n": ("sample size n", sorted({10, 15, 30, 100, n}), n),
    "sigma": ("noise σ", sorted({0.05, 0.15, 0.3, 0.6, sigma}), sigma),
    "degree": ("degree", sorted({1, 3, 7, 12, degree}), degree),
}
LAM_STOPS = [float(f"{digit}e{power}") for power in range(-7, 1) for digit in (1, 3)][:-1]


def controls(penalty, *names, live=True):
    buttons = switch("penalty", list(L1_RATIO), start=penalty)
    return {"penalty": buttons} | {name: slider(*STOPS[name], live=live) for name in names}


def remarks(n, degree, penalty):
    tie = " Many curves fit exactly, and we take the shortest w." if n <= degree else ""
    return f" With no penalty, λ has no effect.{tie}" if penalty == "none" else ""


fig, (left, right) = panels(2)
grid = np.linspace(0, 1, 300)
left.plot(grid, data.sine(grid), **TRUTH, label="truth")
left.set(xlabel="x", ylim=(-2.5, 2.5), title="The fit")
right.set(xlabel="power", xlim=(0.3, max(degree, 12) + 0.7), title="Size of each weight")
right.set(yscale="log", ylim=(3e-5, 1e5), xticks=range(1, max(degree, 12) + 1))


def draw(penalty, n, degree, lam):
    x, y, model = one_sample(n, degree, penalty, lam)
    curve, sizes = model.predict(data.polynomial_features(grid, degree)), np.abs(model.coef)
    kept, dropped, color = np.flatnonzero(sizes), np.flatnonzero(sizes == 0), LOOK[penalty]["color"]
    left.plot(x, y, **POINTS)
    left.plot(grid, curve, color=color)
    mark_off_frame(left, grid[::10], curve[::10], color=color)
    bars(right, kept + 1, sizes[kept].clip(5e-5), 3e-5, color=color, linewidth=11)
    right.plot(dropped + 1, np.full(len(dropped), 1e-4), "x", color="black", label="exactly zero")
    return (
        f"Non-zero weights: {len(kept)} of {degree}. Mean squared distance from the truth: "
        f"{np.mean((curve - data.sine(grid)) ** 2):.3f}.{remarks(n, degree, penalty)}"
    )


explore(
    fig,
    draw,
    "A ridge fit of degree 12 follows the sine through 15 noisy points. Beside it, every power "
    "has a bar, and none is zero.",
    **controls("ridge", "n", "degree"),
    lam=slider("λ", LAM_STOPS, start=0.003),
)

# %% [markdown]
# **Try this.** (1) Press each button. (2) With the lasso, set n = 10 and take λ to its minimum.
#
# <details><summary>What you should see</summary>
#
# (1) Both penalties calm the curve, the lasso with only four weights. (2) However weak the penalty, it keeps at most nine: with the intercept, that is enough to fit ten points.
#
# </details>
#
# <slide>The true sine has every odd power and no even one. Yet the lasso often keeps an even power, which fits the sample's noise, and it drops some odd ones, because high powers look so alike that one can stand in for another. **A good sparse fit need not have the true features.**</slide>


# %% tags=["claim"]
def lasso_keeps(n, sigma, lam):
    x, y = data.noisy_sine(n, sigma, seed=0, draws=50)  # the first is the explorer's sample
    return path(data.polynomial_features(x[0], 12), y, [lam], 1).coef[:, 0] != 0


rough = lasso_keeps(15, 0.3, 0.003)
assert rough[0].sum() == 4 and rough[:, 1::2].any(axis=1).mean() > 0.5
assert rough[0, 1::2].any() and lasso_keeps(10, 0.3, 1e-7).sum(axis=1).max() == 9
for rows, noise in [(15, 0.3), (100, 0.05), (30, 0.6)]:
    assert not lasso_keeps(rows, noise, 0.003)[:, ::2].all(axis=1).any()

# %% [markdown]
# ### Bias and variance
#
# <slide lead>One sample can flatter any method, so as in lesson 02 we let 200 laboratories repeat the experiment, and split their error at each $x$ into noise, bias² and variance.</slide>
#
# <details><summary>Why the code mirrors its samples</summary>
#
# Where the variance is huge, the average of 200 fits wobbles enough to fake a bias. So we use 100 samples and their mirror images, in which every noise value has its sign flipped. Each is still a fair sample, and within a pair the wobble cancels: exactly for least squares and ridge, which are linear in $y$, and partly for the lasso.
#
# </details>

# %%
from lessonlib.bias_variance import GRID, decompose


def laboratories(n, sigma, degree, penalty, lams):
    """The fitted curves, with axes (laboratory, λ, x), and their bias² and variance."""
    x, y = data.noisy_sine(n, sigma, seed=seed, draws=100)
    both = np.r_[y, 2 * data.sine(x) - y]  # the samples, then their mirror images
    lams = np.zeros(len(lams)) if penalty == "none" else lams
    models = path(data.polynomial_features(x[0], degree), both, lams, L1_RATIO[penalty])
    fits = models.predict(data.polynomial_features(GRID, degree))
    bias2, _ = decompose((fits[:100] + fits[100:]) / 2, data.sine(GRID))
    return fits, bias2, np.mean((fits - data.sine(GRID)) ** 2, axis=0) - bias2


# %% [markdown]
# **Predict.** We begin with almost no penalty. As λ rises, where along $x$ will the variance go first, and where will bias appear?

# %% tags=["figure"]
# Explorer: twenty of the fits, and the three parts of their error at each x.
fig, (left, right) = panels(2, height=3.4)
left.plot(GRID, data.sine(GRID), **TRUTH, zorder=3, label="truth")
left.set(xlabel="x", title="20 of the 200 fits", ylim=(-2.5, 2.5))
right.set(xlabel="x", title="Squared error, in multiples of σ²", xlim=(0, 1), ylim=(0, 7))


@cache
def at_every_stop(n, sigma, penalty):
    fits, bias2, variance = laboratories(n, sigma, degree, penalty, LAM_STOPS)
    return fits[:20].copy(), fits.mean(axis=0), bias2, variance


def draw(penalty, n, sigma, lam):
    fits, average, bias2, variance = (
        part[..., LAM_STOPS.index(lam), :] for part in at_every_stop(n, sigma, penalty)
    )
    curves(left, GRID, fits, color=LOOK[penalty]["color"], alpha=0.3)
    left.plot(GRID, average, **TOTAL, linewidth=1.2, label="average fit")
    stack_errors(right, GRID, bias2 / sigma**2, variance / sigma**2, noise=1)
    mark_off_frame(right, GRID[::3], 1 + (bias2 + variance)[::3] / sigma**2)
    parts = np.round([sigma**2, bias2.clip(0).mean(), variance.mean()], 4)
    text = "Averaged over x: noise {:g} + bias² {:g} + variance {:g}".format(*parts)
    return f"{text} = {parts.sum():g}.{remarks(n, degree, penalty)}"


explore(
    fig,
    draw,
    "Twenty barely penalized lasso fits scatter around the sine and swing widely near both ends. "
    "Beside them, variance is stacked on the noise floor, in tall peaks at the ends.",
    **controls("lasso", "n", "sigma", live=False),  # each new stop refits 200 paths
    lam=slider("λ", LAM_STOPS, start=1e-6),
)

# %% [markdown]
# **Try this.** (1) Raise λ to 0.003, then 0.03, then 1. (2) At λ = 1, switch to ridge. (3) With the lasso at λ = 0.03, take n to 100.
#
# <details><summary>What you should see</summary>
#
# (1) By 0.03 the fits agree and are too flat, with bias at the crest, the trough and the ends. At 1 we are past $\lambda_{\max}$, and each fit is just its sample's mean. (2) Ridge still has a tilt, since it reaches zero only in the limit. (3) The variance shrinks and most of the bias stays.
#
# </details>
#
# <slide>The peaks of variance at the ends collapse first, almost for free, and only then does bias appear, at the crest, the trough and the ends. Ridge makes the same trade, but **equal λ does not mean equal strength**, so methods must be compared each at its own best λ.</slide> <slide lead>To find the best λ, we add up noise, bias² and variance, and average over $x$.</slide>

# %% tags=["claim"]
for rows, noise in [(15, 0.3), (15, 0.15), (30, 0.3)]:
    fits, bias2, variance = laboratories(rows, noise, 12, "lasso", [1e-6, 0.003, 0.03, 1])
    fall = variance[0] - variance[1]
    assert fall[:10].max() > 4 * fall[30:70].max() and bias2[1].mean() < 0.01
    assert bias2[2].mean() > variance[2].mean() and np.ptp(fits[:, 3], axis=1).max() == 0
    assert (bias2[2, [0, 25, 75, 99]] > 10 * bias2[2, 50]).all()
few, many = (np.mean(laboratories(k, 0.3, 12, "lasso", [0.03])[1:], axis=(1, 2)) for k in (15, 100))
assert many[0] > 0.5 * few[0] and many[1] < 0.3 * few[1]
assert laboratories(15, 0.3, 12, "ridge", [1])[1].mean() < 0.4
for rows, noise in [(10, 0.6), (15, 0.3), (15, 0.6)]:  # huge variance is not drawn as bias
    for name in L1_RATIO:
        assert laboratories(rows, noise, 12, name, [1e-7, 1e-6])[1].max() < 0.02 * noise**2

# %%
LAMS = np.logspace(-7, 0, 29)


def over_lams(n, sigma, degree, penalty):
    _, bias2, variance = laboratories(n, sigma, degree, penalty, LAMS)
    return bias2.mean(axis=1).clip(0), variance.mean(axis=1)


# %% [markdown]
# **Predict.** Which way will the best λ move with more noise? With more data? And will ridge reach a lower total than the lasso?

# %% tags=["figure"]
# Explorer: the three parts over λ. Dividing by the lowest total keeps the dip in the frame.
fig, ax = panels(height=3.3)
ax.set(xlabel="λ", xscale="log", xlim=(1e-7, 1), ylabel="error ÷ lowest total", ylim=(-0.03, 2.4))
remembered = cache(over_lams)


def draw(penalty, n, sigma, degree):
    bias2, variance = remembered(n, sigma, degree, penalty)
    total = sigma**2 + bias2 + variance
    best, lowest = total.argmin(), total.min()
    ax.plot(LAMS, total / lowest, **TOTAL, label="total")
    ax.plot(LAMS, bias2 / lowest, **BIAS, label="bias²")
    ax.plot(LAMS, variance / lowest, **VARIANCE, label="variance")
    ax.axhline(sigma**2 / lowest, **NOISE, label="noise floor")
    if penalty == "none":
        return f"Total {lowest:.3g}.{remarks(n, degree, penalty)}"
    ax.plot(LAMS[best], 1, **BEST, label="best λ")
    edge = ", at the edge of the grid" if best in (0, len(LAMS) - 1) else ""
    gain = f"That is {1 - lowest / total[0]:.0%} below the total at the smallest λ."
    return f"Lowest total {lowest:.3g} at λ = {LAMS[best]:.2g}{edge}. {gain}"


explore(
    fig,
    draw,
    "Over the penalty, the lasso's variance falls and its squared bias rises. Their total with "
    "the noise is a U, with a star at its lowest point, near 0.003.",
    **controls("lasso", "n", "sigma", "degree", live=False),
)

# %% [markdown]
# **Try this.** (1) Note the lowest total under each button. (2) With the lasso, take σ from end to end, put it back to 0.3, and do the same with n. (3) Set the degree to 1.
#
# <details><summary>What you should see</summary>
#
# (1) Over 0.5 with no penalty and about 0.12 with either, against a floor of 0.09. (2) The best λ climbs about a hundredfold with σ, and falls severalfold with n. (3) The dip vanishes. A line's error is mostly bias, with little variance to trade.
#
# </details>
#
# <slide>**The best λ rises with noise and falls with data**, since the threshold has to stand up to the pull of pure noise, whose size is proportional to $\sigma/\sqrt n$. On this sine, ridge and the lasso end up within 10% of each other.</slide>


# %% tags=["claim"]
def best_of(n, sigma, degree, penalty):
    total = sigma**2 + sum(over_lams(n, sigma, degree, penalty))
    return total.min(), LAMS[total.argmin()]


none, ridge, lasso = (best_of(15, 0.3, 12, name)[0] for name in L1_RATIO)
assert none > 0.5 and round(ridge, 2) == round(lasso, 2) == 0.12
for power in [7, 12]:
    settings = [(15, 0.05), (15, 0.6), (10, 0.3), (100, 0.3)]
    ridge, lasso = (
        np.array([best_of(*each, power, name) for each in settings]) for name in ("ridge", "lasso")
    )
    quiet, loud, few, many = lasso[:, 1]
    assert 50 < loud / quiet < 400 and 3 < few / many < 12
    assert np.allclose(ridge[:, 0], lasso[:, 0], rtol=0.1)
line_error = 0.09 + sum(over_lams(15, 0.3, 1, "lasso"))
assert line_error.min() > 0.99 * line_error[0]

# %% [markdown]
# ### More features than rows
#
# <slide>Between ridge and the lasso, the sine was a draw and the clinic was a rout. What decides? Take 50 rows, 200 features and σ = 1. Share a signal of variance 4 equally among a few features, or among many: a **dense** truth.</slide> <slide lead>We score each method at its best λ, with independent features and with correlated ones.</slide>
#
# We know the true weights $w^\ast$, so we need no test set. On a new row $x$, a fit misses by the noise, by its intercept (the true one is zero), and by $x^\top(\hat w - w^\ast)$. These are uncorrelated, so their mean squares add. With Σ for the features' covariance matrix,<slide skip/>
#
# $$\text{test MSE} = \sigma^2 + \hat b^2 + (\hat w - w^\ast)^\top \Sigma\, (\hat w - w^\ast).$$


# %%
def best_wide_error(relevant, penalty, rho=0, sign=1, seed=0):
    """Mean test MSE at the best λ. With sign=-1 the true weights alternate in sign."""
    covariance = rho + (1 - rho) * np.eye(200)
    truth = sign ** np.arange(200) * (np.arange(200) < relevant)
    truth = 2 * truth / np.sqrt(truth @ covariance @ truth)
    samples = data.linear_data(50, truth, seed=seed, correlation=rho, draws=16)
    fits = path(*samples, np.logspace(-1.5, 2, 22), L1_RATIO[penalty])
    wrong = fits.coef - truth
    return np.mean(1 + fits.intercept**2 + np.sum(wrong @ covariance * wrong, axis=2), axis=0).min()


# %% tags=["figure"]
# Figure: each method at its best λ, as the truth goes from sparse to dense.
counts = [1, 3, 10, 20, 50, 200]
worlds = {"Independent": (0, 1), "ρ = 0.2, same signs": (0.2, 1), "ρ = 0.2, mixed signs": (0.2, -1)}
fig, axes = panels(3, height=3.2, sharex=True, sharey=True)
for ax, (title, world) in zip(axes, worlds.items()):
    for name, side in [("ridge", (2, 7)), ("lasso", (6, -2))]:
        errors = [best_wide_error(k, name, *world) for k in counts]
        ax.semilogx(counts, errors, **LOOK[name], marker="o")
        note(ax, name, (counts[1], errors[1]), side, **LOOK[name])
    ax.axhline(1, **NOISE, label="noise floor")
    ax.set(title=title, xlabel="features that matter", ylim=(0.6, 5.5))
axes[0].set(ylabel="test MSE")
axes[0].set_xticks([1, 3, 10, 50, 200], [1, 3, 10, 50, 200])
fig.suptitle("The lasso wins when few features matter, and ridge when many do")
show(
    fig,
    "In three worlds the lasso is far below ridge when few features matter, and above it when "
    "all do. Only with correlated features and weights of one sign do both then come near the "
    "noise floor.",
)

# %% [markdown]
# <slide>"Use the lasso when $p > n$" is half a rule: **the lasso is a bet on sparsity**. With independent features the odds are attractive. The lasso gains much when right, and when it is wrong ridge cannot learn much either: predicting the mean scores about 5.</slide>
#
# <slide>Correlation can change the odds. When every pair of features correlates at 0.2 and the effects agree in sign, a dense signal lies along the one direction that the data measure well. Ridge averages all 200 columns and comes within about 0.2 of the floor, while the lasso stays over twice as far above it. When the signs alternate, the signal misses that direction, and both are lost again.</slide>

# %% tags=["claim"]
for world in [(0, 1), (0.2, 1), (0.2, -1), (0.5, 1)]:
    for draw_seed in [1, 2]:
        ridge, lasso = (
            [best_wide_error(k, name, *world, draw_seed) for k in (3, 200)]
            for name in ("ridge", "lasso")
        )
        assert lasso[0] < 0.85 * ridge[0] and ridge[1] < lasso[1]
        if world in [(0, 1), (0.2, -1)]:
            assert ridge[1] > 4 and abs(lasso[1] - 5) < 0.25
        else:
            assert ridge[1] < 1.25 and lasso[1] - 1 > 2 * (ridge[1] - 1)

# %% [markdown]
# ### Twins
#
# <slide>A short list of features invites a story. Before telling one, try the lasso on *twins*: two features with correlation ρ that *both* have a true weight of 1.</slide>


# %%
def twins(rho, penalty, rows=50, noise=1):
    samples = data.linear_data(rows, [1, 1], seed=0, sigma=noise, correlation=rho, draws=400)
    return path(*samples, [0.2], L1_RATIO[penalty]).coef[:, 0]


# %% [markdown]
# **Predict.** Each mark is one sample's pair of weights. On the right are the predictions of the two lasso fits that split the credit most differently. How high must ρ go before the lasso usually drops a twin? Will the predictions then disagree?

# %% tags=["figure"]
# Explorer: the weights of twins in 400 samples, and the predictions of two extreme fits.
fig, (left, right) = panels(2, height=3.5)
left.plot(1, 1, **BEST, label="truth")
left.set(xlabel="$w_1$", ylabel="$w_2$", xlim=(-0.1, 2.4), ylim=(-0.1, 2.4), title="Weights")
right.axline((0, 0), slope=1, **GUIDE)
right.set(xlabel="fit that most favours twin 1", ylabel="fit that most favours twin 2")
right.set(xlim=(-5, 5), ylim=(-5, 5), title="Predictions on new rows, less the intercept")
remembered_twins = cache(twins)


def draw(rho):
    w = remembered_twins(rho, "lasso")
    left.plot(*w.T, "o", color=RED, alpha=0.3, markersize=4, label="lasso")
    left.plot(*remembered_twins(rho, "ridge").T, "+", color=BLUE, alpha=0.4, label="ridge")
    extremes = w[np.argsort(w[:, 1] - w[:, 0])[[0, -1]]]
    predictions = extremes @ data.linear_data(100, [1, 1], seed=1, correlation=rho)[0].T
    right.plot(*predictions, **POINTS)
    return (
        f"The lasso drops a twin in {np.mean((w == 0).any(axis=1)):.0%} of samples. The two "
        f"fits' predictions correlate at {np.corrcoef(predictions)[0, 1]:.3f}."
    )


explore(
    fig,
    draw,
    "At a correlation of 0.5, lasso and ridge weights form overlapping clouds near the truth, "
    "and no weight is zero.",
    rho=slider("correlation ρ", [0, 0.5, 0.8, 0.9, 0.97, 0.99, 0.997, 0.999], start=0.5),
)

# %% [markdown]
# **Try this.** Stop at 0.9, 0.99 and 0.999.
#
# <details><summary>What you should see</summary>
#
# The lasso's cloud stretches along a line of constant sum, and then piles up at its two ends. Ridge's stays together. At 0.999 the predictions correlate above 0.99.
#
# </details>

# %% tags=["figure"]
# Figure: how often a twin is dropped, for three qualities of data.
rhos = np.array([0.5, 0.8, 0.9, 0.97, 0.99, 0.997, 0.999])
fig, ax = panels(height=3)
for rows, noise, style in [(50, 3, ":^"), (50, 1, "-o"), (500, 1, "--s")]:
    dropped = [100 * np.mean((twins(rho, "lasso", rows, noise) == 0).any(axis=1)) for rho in rhos]
    ax.semilogx(1 / (1 - rhos), dropped, style, color=RED)
    note(ax, f"n = {rows}, σ = {noise}", (1000, dropped[-1]), (7, 0), color=RED)
ax.set(xlabel="correlation ρ", ylabel="% of samples", xlim=(1.7, 3500), ylim=(-3, 103))
ax.set(title="A twin is dropped when the data cannot tell the two apart")
ax.set_xticks(1 / (1 - rhos), rhos)
ax.minorticks_off()
show(
    fig,
    "The share of samples in which the lasso drops a twin rises with the correlation. It rises "
    "sooner with more noise, and later with more rows.",
)

# %% [markdown]
# <slide more>With 50 rows and σ = 1, the lasso hardly ever drops a twin at ρ = 0.9, and does so four times in five at 0.999.</slide> <slide>The valley of the loss runs parallel to an edge of the diamond, and the flatter it is, the further noise pushes the solution along that edge, until it reaches a corner. **Between features that the data cannot tell apart, the lasso's choice is a coin toss, while its predictions hold steady.** They hold only while the twins keep moving together in new rows.</slide> Lesson 05 rounds the edge so that twins stay together.

# %% tags=["claim"]
shares = np.array(
    [
        [np.mean((twins(rho, "lasso", *each) == 0).any(axis=1)) for rho in (0.9, 0.99, 0.999)]
        for each in [(500, 1), (50, 1), (50, 3)]
    ]
)
assert (np.diff(shares, axis=0) > 0).all() and (np.diff(shares, axis=1) >= 0).all()
assert shares[1, 0] < 0.05 and round(shares[1, 2], 1) == 0.8
new_rows = data.linear_data(100, [1, 1], seed=1, correlation=0.999)[0]
for rows, noise in [(50, 1), (500, 1), (20, 0.5)]:
    w = twins(0.999, "lasso", rows, noise)
    assert np.ptp(np.mean(w == 0, axis=0)) < 0.12 and w.sum(axis=1).std() < 0.25 * w[:, 0].std()
    assert np.corrcoef(w @ new_rows.T).min() > 0.99
    assert np.corrcoef(w @ data.linear_data(100, [1, 1], seed=1)[0].T).min() < 0.3  # parted twins

# %% [markdown]
# ### What a zero does not say
#
# <slide lead>On the 442 patients at λ = 5, the lasso gave `s4`, a cholesterol ratio, a weight of zero. Suppose that nobody had measured `s3` and `s5`.</slide>

# %% tags=["nbval-check-output"] slide="printout"
print(f"correlation of s4 with progression: {patients.s4.corr(progression):.2f}")
for missing in [[], ["s3", "s5"]]:
    table = data.standardize(patients.drop(columns=missing))
    w = dict(zip(table.columns, fit(table, y, 5, l1_ratio=1).coef))
    print(f"weight of s4 among {len(w):2} features:     {w['s4']:.1f}")

# %% [markdown]
# <slide more>From nothing to the third largest weight, in the same patients.</slide> <slide>**A zero says only that, given the other features and this sample, a feature's pull did not exceed λ.** The feature may be useless, or real but weak, or important with a stand-in. Nor is a non-zero weight a discovery, as the junk that survived in the opening figure shows.</slide> Lessons 08 and 10 take up what can honestly be concluded.

# %% tags=["claim"]
fewer = data.standardize(patients.drop(columns=["s3", "s5"]))
assert fewer.columns[np.argsort(-np.abs(fit(fewer, y, 5, 1).coef))[2]] == "s4" and w_lasso[7] == 0

# %% [markdown]
# ## Summary
#
# - The L1 penalty has a corner at zero, which holds a weight there until the pull on it exceeds λ. From $\lambda_{\max}$ upward it holds them all.
# - For one feature the lasso is a soft threshold. ISTA and coordinate descent repeat that step, and crawl when $X$ is ill-conditioned.
# - Like ridge, the lasso trades variance for bias. The best λ rises with noise and falls with data.
# - Among features too alike for the data to separate, the lasso's choice is unstable while its predictions are not.
# - The lasso *assumes* that a few features carry most of the signal. That is *defensible* when many candidates were gathered on the off chance, and not when effects are many and small. *Check* predictions against ridge on held-out data, and the selection by refitting on other samples.
#
# ## Quick checks
#
# **1.** Three uncorrelated, standardized features have least-squares weights (3, −1.5, 0.4). At λ = 1 the lasso gives (a) (2, −0.5, 0), (b) (3, −1.5, 0), (c) (1.5, −0.75, 0.2).
#
# <details><summary>Answer</summary>
#
# **(a)**: each moves 1 toward zero and stops there. (b) selects without shrinking, but the survivors pay the fee too. (c) is ridge.
#
# </details>
#
# **2.** A solver stops at λ = 0.5 with $w_7 = 0$, and you compute a pull $c_7 = 0.8$. Then (a) feature 7 is irrelevant, (b) all is well, as zero weights may feel any pull, (c) the solver has not converged.
#
# <details><summary>Answer</summary>
#
# **(c)**: raising $w_7$ would save 0.8 in loss for each 0.5 in penalty. (b) forgets that the corner resists only up to λ. (a) would not follow even at the optimum.
#
# </details>
#
# **3.** You have 80 patients and 5,000 genes, and expect hundreds of tiny, independent effects. The lower test error will probably come from (a) the lasso, (b) ridge, (c) unpenalized least squares.
#
# <details><summary>Answer</summary>
#
# **(b)**, though only just: nothing predicts well here. (a) can keep at most 79 genes, and cannot tell which. (c) has infinitely many exact fits, and gives no reason to prefer one. To take the shortest is already ridge, with a vanishing λ.
#
# </details>
#
# **To reflect on.** A hospital wants the lasso to choose five blood tests out of fifty, to save money. A biologist wants the same five as targets for a drug. Which of them should worry about twins?
#
# ## Further reading
#
# - Efron, Hastie, Johnstone and Tibshirani, [Least Angle Regression](https://arxiv.org/abs/math/0406456) (2004), computes the whole lasso path for about the cost of one least-squares fit.
# - Friedman, Hastie, Höfling and Tibshirani, [Pathwise Coordinate Optimization](https://doi.org/10.1214/07-AOAS131) (2007), shows that coordinate descent competes with LARS on large problems, and gives a penalty for which it fails.
# - Ryan Tibshirani, [The Lasso Problem and Uniqueness](https://arxiv.org/abs/1206.0313) (2013), explains why continuous features give a unique solution even when $p > n$, and what to do when it is not unique.
