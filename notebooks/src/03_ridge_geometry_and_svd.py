# %% [markdown]
# # 03 · Ridge regression: geometry and the SVD
#
# *What exactly does ridge shrink, and by how much?*
#
# <slide>In 1967 James Longley tested the regression programs of his day on a small table: US employment from 1947 to 1962, and six economic series to explain it. Many of them got the weights wrong. Our arithmetic is better now, but the table has a second trap that no computer can fix.</slide> <slide lead>We **standardize** each column (mean 0, standard deviation 1), and fit 16 times, leaving out one year each time.</slide>

# %%
import numpy as np

from lessonlib import data, fit, path, sklearn_args

economy, employed = data.longley()
X, y = data.standardize(economy).to_numpy(), employed.to_numpy() / 1000  # millions of jobs


# %%
def without_each_year(lam):
    years = range(len(y))
    return np.array([fit(np.delete(X, i, axis=0), np.delete(y, i), lam).coef for i in years])


# %% tags=["figure"]
# Figure: each weight, estimated once for every year left out.
from lessonlib.explorer import explore, slider
from lessonlib.plots import BEST, BIAS, BLUE, FIT, GREY, GUIDE, HELD_OUT, LEAST_SQUARES, NOISE
from lessonlib.plots import POINTS, RED, RIDGE, TOTAL, TRUTH, VARIANCE
from lessonlib.plots import bars, note, panels, show

names = ["prices", "GNP", "unemployed", "armed forces", "population", "year"]
fig, (left, right) = panels(2, height=3.1, sharex=True, sharey=True)
for ax, lam in [(left, 0), (right, 0.01)]:
    ax.axvline(0, **GUIDE)
    ax.plot(without_each_year(lam).ravel(), names * len(y), **POINTS)
    ax.set(xlabel="weight, in millions of jobs per standard deviation")
left.set(title="Least squares: the estimates scatter")
right.set(title="Ridge, λ = 0.01: the estimates agree")
show(
    fig,
    "Sixteen estimates of each of six weights. Under least squares GNP ranges from minus 8 to "
    "minus 2 and year from 7 to 12. Under ridge all are tightly bunched and GNP is near plus 1.",
)

# %% [markdown]
# <slide>Least squares says that a larger national product (GNP) goes with *fewer* jobs, other things being equal: 2 million fewer per standard deviation, or 8 million, depending on which single year you leave out.</slide> <slide>But other things never were equal. Prices, GNP, population and year rose together, with correlations of about 0.98 and more. This is called **collinearity**. A small ridge penalty has calmed the wild weights and left the steadier ones recognizable. How did it know which were which?</slide>

# %% tags=["claim"]
gnp = without_each_year(0)[:, 1]
assert round(gnp.min()) == -8 and round(gnp.max()) == -2
assert np.corrcoef(X[:, [0, 1, 4, 5]].T).min().round(2) >= 0.98
assert np.ptp(without_each_year(0.01)[:, 1]) < 0.3

# %% [markdown]
# **After this lesson you can** derive the ridge solution, picture it as a constraint, say how much it shrinks each direction of the data, and explain why the units of a feature change the answer.
#
# **You need** [lesson 01](01_loss_functions.ipynb), above all its bowl and eigenvalues, and [lesson 02](02_model_complexity.ipynb). **New symbols:** a budget $B$, singular values $d_j$, singular vectors $u_j$ and $v_j$, shrinkage factors $s_j$, and the degrees of freedom $\operatorname{df}(\lambda)$.
#
# ## Part 1 · What ridge does
#
# *About 35 minutes.*
#
# ### The closed form
#
# <slide lead>Ridge regression, which mathematicians know as **Tikhonov regularization**, minimizes</slide>
#
# $$\frac{1}{2n}\lVert y - b - Xw\rVert^2 + \frac{\lambda}{2}\lVert w\rVert^2.$$
#
# <slide more>The intercept is not penalized, so that adding 100 to every $y$ adds 100 to every prediction and changes nothing else.</slide> <slide>Setting the derivative in $b$ to zero makes the residuals average zero: $b = \bar y - \bar x^\top w$, where bars are column means. Put that back in, and $b$ disappears, leaving the same problem with the means subtracted from $X$ and $y$. That is called **centring**, and from here on $X$ and $y$ in formulas are centred.</slide> <slide lead>Now set the gradient in $w$ to zero, writing $I$ for the identity matrix:</slide>
#
# $$\frac1n X^\top(Xw - y) + \lambda w = 0 \quad\Longrightarrow\quad \hat w = \big(X^\top X + n\lambda I\big)^{-1} X^\top y.$$


# %%
def ridge(X, y, lam):
    n, p = X.shape
    centred = X - X.mean(axis=0)
    w = np.linalg.solve(centred.T @ centred + n * lam * np.eye(p), centred.T @ (y - y.mean()))
    return y.mean() - X.mean(axis=0) @ w, w


# %% tags=["nbval-check-output"]
from sklearn.linear_model import Ridge

theirs = Ridge(**sklearn_args(Ridge, 0.01, n=len(y))).fit(X, y)
print("ours:          ", ridge(X, y, 0.01)[1].round(3))
print("scikit-learn's:", theirs.coef_.round(3))

# %% [markdown]
# <slide more>The inverse always exists when $\lambda > 0$, even with duplicated columns or more columns than rows.</slide>
#
# <details><summary>Derivation: why the inverse exists</summary>
#
# A square matrix is invertible when it sends no vector but zero to zero. For any $v \ne 0$ we have $v^\top(X^\top X + n\lambda I)v = \lVert Xv\rVert^2 + n\lambda\lVert v\rVert^2 > 0$, so $(X^\top X + n\lambda I)v$ cannot be zero.
#
# </details>
#
# ### A price or a budget
#
# <slide>Instead of charging for size we could ration it: minimize the loss subject to $\lVert w\rVert \le B$. With two weights, the allowed region is a disc, and the contours of the loss are ellipses around the least-squares fit. Let an ellipse grow until it first touches the disc. That point is the answer.</slide>
#
# <slide more>Every ridge solution is such a point, so every price λ corresponds to a budget $B$.</slide> To see why, take $\hat w$ for some λ, and draw the disc through it, with $B = \lVert\hat w\rVert$. A point in that disc pays no more penalty than $\hat w$. If it also had a smaller loss, its objective would be below the minimum, which cannot be. So $\hat w$ has the least loss in its disc.
#
# <slide lead>Take two standardized features with correlation ρ.</slide> We need no data, only lesson 01's curvature $H = X^\top X/n$ and the least-squares weights $w_\text{free}$. These solve $Hw_\text{free} = X^\top y/n$, so the closed form becomes $(H + \lambda I)^{-1}Hw_\text{free}$.

# %%
w_free = np.array([2.5, -0.5])


def two_weights(rho, lam):
    H = np.array([[1, rho], [rho, 1]])
    return np.linalg.solve(H + lam * np.eye(2), H @ w_free)


# %% [markdown]
# **Predict.** Least squares is at (2.5, −0.5). As λ grows, the disc shrinks. Does the solution travel to the origin in a straight line? Can a weight *grow* on the way?

# %% tags=["figure"]
# Explorer: the disc, the contour that touches it, and the route so far.
prices = np.logspace(-2.5, 2, 46)
angles = np.linspace(0, 2 * np.pi, 120)
circle = np.column_stack([np.cos(angles), np.sin(angles)])

fig, (left, right) = panels(2, height=3.7)
left.axhline(0, **GUIDE)
left.axvline(0, **GUIDE)
left.plot(*w_free, **BEST)
note(left, "least\nsquares", w_free, (2, -17))
left.set(xlabel="$w_1$", ylabel="$w_2$", xlim=(-2.6, 4.2), ylim=(-2.6, 2.6), aspect="equal")
right.axhline(0, **GUIDE)
right.set(xlabel="λ", ylabel="weight", xscale="log", xlim=(2e-3, 1e2), ylim=(-1.6, 2.9))
note(right, "$w_1$", (prices[0], w_free[0]), (1, 4), **RIDGE)
note(right, "$w_2$", (prices[0], w_free[1]), (1, -5), color=RED)


def contour_through(w, rho):
    """The points with the same loss as w: a circle, stretched along the eigenvectors of H."""
    H = np.array([[1, rho], [rho, 1]])
    eigenvalues, eigenvectors = np.linalg.eigh(H)
    level = (w - w_free) @ H @ (w - w_free)
    return w_free + (circle * np.sqrt(level / eigenvalues)) @ eigenvectors.T


def draw(rho, lam):
    so_far = prices[prices <= lam]
    route = np.array([two_weights(rho, price) for price in so_far])
    w = route[-1]
    left.fill(*np.linalg.norm(w) * circle.T, color=BLUE, alpha=0.15, label="budget")
    left.plot(*contour_through(w, rho).T, **LEAST_SQUARES, label="loss contour")
    left.plot(*route.T, "o-", color=BLUE, markevery=[-1], label="ridge, and its route")
    right.plot(so_far, route[:, 0], **RIDGE, marker="o", markevery=[-1])
    right.plot(so_far, route[:, 1], "o-.", color=RED, markevery=[-1])
    return f"w = ({w[0]:.2f}, {w[1]:.2f}), of length B = {np.linalg.norm(w):.2f}."


explore(
    fig,
    draw,
    "A small tilted ellipse around the least-squares point touches a large disc around the "
    "origin. With so small a penalty, the two weights have hardly moved.",
    rho=slider("correlation ρ", [-0.95, *np.arange(-9, 10) / 10, 0.95], start=0.8),
    lam=slider("λ", prices, start=0.06),
)

# %% [markdown]
# **Try this.** (1) Set ρ = 0 and raise λ. (2) Set ρ = 0.95, and follow $w_2$ as λ rises.
#
# <details><summary>What you should see</summary>
#
# (1) <slide>At ρ = 0 the contours are circles, and both weights are divided by $1 + \lambda$: a straight line home.</slide> (2) The solution first slides along the valley, where moving costs little loss, until the weights are nearly equal, and only then heads for the origin. On the way $w_2$ crosses zero and grows larger than it began.
#
# </details>
#
# <slide more>**Ridge shrinks the length of $w$, not each weight.** When features are correlated it gives way first along the valley of the loss, and single weights may grow or change sign.</slide>

# %% tags=["claim"]
prices = np.logspace(-2.5, 2, 46)
for rho in [-0.95, -0.5, 0, 0.5, 0.95]:
    route = np.array([two_weights(rho, lam) for lam in prices])
    assert (np.diff(np.linalg.norm(route, axis=1)) < 0).all()
assert route[:, 1].max() > 0.6 and np.allclose(two_weights(0, 3), w_free / 4)
offsets, H = contour_through(route[25], rho) - w_free, np.array([[1, rho], [rho, 1]])
assert np.allclose(
    np.sum(offsets @ H * offsets, 1), (route[25] - w_free) @ H @ (route[25] - w_free)
)

# %% [markdown]
# ### One direction at a time
#
# <slide lead>To find the valleys of a table with many columns, we use its **singular value decomposition** (SVD). Any table can be written as</slide>
#
# $$X = U \operatorname{diag}(d)\, V^\top = \sum_j d_j\, u_j v_j^\top.$$
#
# <slide more>The columns $v_j$ of $V$ are perpendicular unit vectors in the space of weights: the axes of the ellipse. The columns $u_j$ of $U$ are perpendicular unit vectors with one entry per row of $X$.</slide> <slide>The **singular values** $d_1 \ge d_2 \ge \dots \ge 0$ link $v_j$ to $u_j$ by $Xv_j = d_j u_j$: move the weights one unit along $v_j$, and the fitted values move $d_j$ units along $u_j$. So a small $d_j$ marks a valley, a combination of weights that the data can hardly feel. A table whose $d_1$ dwarfs its last $d_j$ is called **ill-conditioned**.</slide> <slide lead>In Longley's table, compare a unit step along the first direction with one along the last.</slide>

# %%
U, d, Vt = np.linalg.svd(X, full_matrices=False)  # Vt is V transposed: its rows are the v_j
print("singular values:", d.round(2))

# %% tags=["figure"]
# Figure: Longley's first and last directions, and what a unit step along each does to the fit.
fig, (left, right) = panels(2, height=3.1)
years = np.arange(1947, 1963)
for j, shift, line, color in [(0, 0.2, "-", BLUE), (5, -0.2, "-.", RED)]:
    direction = Vt[j] * np.sign(Vt[j, -1])  # the SVD leaves each sign open
    hatch = "////" if j else None
    left.barh(np.arange(6) + shift, direction, 0.4, color=color, hatch=hatch, label=f"$v_{j + 1}$")
    right.plot(years, X @ direction, line, color=color)
    text, at = f"along $v_{j + 1}$: $d_{j + 1}$ = {d[j]:.2f}", 15 if j else 13
    offset = (-1, -5) if j else (-4, 4)
    note(right, text, (years[at], X[at] @ direction), offset, color=color)
left.axvline(0, **GUIDE)
left.set_yticks(range(6), names)
left.set(xlabel="change in the weight", title="Two steps of the same length…")
right.set(xticks=years[3::5], xlabel="year", ylabel="change in the fit (millions)")
right.set(title="…and the data feel only one")
show(
    fig,
    "The first direction raises all six weights together, and moves the fitted values by "
    "millions of jobs. The last trades GNP for year and population, and hardly moves them at all.",
)

# %% tags=["claim"]
assert (Vt[0] * Vt[0, -1] > 0).all() and 100 < d[0] / d[-1] < 120
assert np.allclose(np.linalg.norm(X @ Vt.T, axis=0), d)
spread = np.var(without_each_year(0) @ Vt.T, axis=0)
assert spread[-1] > 0.8 * spread.sum()

# %% [markdown]
# <slide>Raise all six weights together, along $v_1$, and the fit swings by millions of jobs. Take weight from GNP and give it to year and population, along $v_6$, and the fit moves a hundred times less, because those series are so nearly the same. That is the valley along which the opening estimates were strewn.</slide>
#
# <slide lead>In the directions $v_j$, the closed form $(X^\top X + n\lambda I)^{-1}X^\top y$ falls apart into one small problem for each $j$. It takes three steps.</slide>
#
# 1. Because the $u_j$ are perpendicular and of length 1, $X^\top X = \sum_j d_j^2\, v_j v_j^\top$. That is, $X^\top X$ stretches direction $v_j$ by $d_j^2$, and the curvature $H = X^\top X/n$ has eigenvalues $h_j = d_j^2/n$.
# 2. Adding $n\lambda I$ lifts every stretch to $d_j^2 + n\lambda$. The inverse undoes it, by dividing by that number.
# 3. The inverse is applied to $X^\top y = \sum_j d_j (u_j^\top y)\, v_j$.
#
# <slide lead>So ridge is least squares, with each direction $v_j$ multiplied by a factor between 0 and 1:</slide>
#
# $$\hat w = \sum_j \frac{d_j}{d_j^2 + n\lambda}\,(u_j^\top y)\, v_j = \sum_j \underbrace{\frac{d_j^2}{d_j^2 + n\lambda}}_{\text{shrinkage factor } s_j}\ \underbrace{\frac{u_j^\top y}{d_j}}_{\text{least squares}}\, v_j.$$


# %% tags=["nbval-check-output"]
def shrinkage(d, n, lam):
    return d**2 / (d**2 + n * lam)


along_each = U.T @ y / d  # least squares, direction by direction
print("weights by the SVD:", (Vt.T @ (shrinkage(d, len(y), 0.01) * along_each)).round(3))

# %% [markdown]
# The weights are the same again. <slide>Now we can see why least squares went wild. Each $u_j^\top y$ carries noise of standard deviation σ, because $u_j$ has length 1. Least squares divides it by $d_j$, so a tiny $d_j$ turns a little noise into a huge weight.</slide>
#
# <slide lead>The shrinkage factors also measure capacity. The fitted values are $X\hat w = \sum_j s_j\,(u_j^\top y)\,u_j$: least squares uses each of $p$ directions in full, and ridge uses the fraction $s_j$. The total is the **effective degrees of freedom**, not counting the intercept:</slide>
#
# $$\operatorname{df}(\lambda) = \sum_j s_j.$$

# %% [markdown]
# **Predict.** Longley's six eigenvalues $h_j$ span four powers of ten. As λ rises, will the six factors fall together, or one after another?

# %% tags=["figure"]
# Explorer: Longley's eigenvalues, lifted by λ, and the share of each direction that ridge keeps.
directions, eigenvalues = np.arange(1, len(d) + 1), d**2 / len(y)
fig, (left, right) = panels(2, height=3.3)
left.plot(directions, eigenvalues, "o", color=GREY, markersize=8, label="eigenvalue h")
left.set(xlabel="direction j", yscale="log", ylim=(5e-6, 30), title="Curvature")
right.set(xlabel="direction j", xlim=(0.4, 6.6), ylim=(0, 1.02), title="Shrinkage factor")


def draw(lam):
    factors = shrinkage(d, len(y), lam)
    left.axhline(lam, **NOISE, label="λ")
    left.plot(directions, eigenvalues + lam, "^-", color=BLUE, label="lifted: h + λ")
    right.vlines(directions, 0, factors, color=BLUE, linewidth=24)
    return (
        f"Factors {', '.join(f'{s:.2f}' for s in factors)}. They sum to df = {factors.sum():.2f}."
    )


explore(
    fig,
    draw,
    "Six eigenvalues fall steeply on a log axis. The penalty lies below them all, and all six "
    "shrinkage factors are near 1.",
    lam=slider("λ", np.logspace(-5, 1, 61), start=1e-5),
)

# %% [markdown]
# **Try this.** (1) Put the dotted line through the fourth grey dot, and read the fourth bar. (2) Set λ = 0.01, as in the opening figure.
#
# <details><summary>What you should see</summary>
#
# (1) One half. <slide lead>In terms of the eigenvalues, the shrinkage factor is $s_j = h_j/(h_j + \lambda)$, so a direction is halved when λ equals its eigenvalue.</slide> (2) Ridge keeps 20% of the fifth direction and 4% of the sixth. These two are what least squares had blown up.
#
# </details>

# %% tags=["figure"]
# Figure: all six shrinkage factors over λ.
sweep = np.logspace(-5.5, 2.2, 200)
fig, ax = panels(height=2.7)
ax.semilogx(sweep, shrinkage(d, len(y), sweep[:, None]), **RIDGE)
ax.plot(eigenvalues, 0 * d + 0.5, "o", color=GREY, markersize=8)
for direction, eigenvalue in zip(directions, eigenvalues):
    note(ax, f"$h_{direction}$", (eigenvalue, 0.5), (3, 3))
ax.set(
    xlabel="λ", ylabel="shrinkage factor", title="Each direction is halved at its own eigenvalue"
)
show(fig, "Six S-shaped curves fall from 1 to 0 in turn, each passing one half at its eigenvalue.")

# %% [markdown]
# <slide>The factors fall one after another, each as λ passes its eigenvalue, which is why λ is explored on a log scale. That answers the opening question. **Ridge keeps the directions that the data measure well, and drops those that they measure badly.**</slide>
#
# <slide>A calmer answer is not thereby a true one. Longley's 16 years can hardly tell the effect of GNP from the passing of time, and ridge has settled the matter by assumption: series that move together share the credit.</slide> <slide>At λ = 0.01 ridge even predicts the left-out years worse than least squares does, and a well-chosen λ gains only 5%. The collinear series move together in those years too, so wild weights cancel and do little harm.</slide>

# %% tags=["claim"]
factors = shrinkage(d, len(y), 0.01)
assert list(factors[4:].round(2)) == [0.2, 0.04] and 1e4 < (d[0] / d[-1]) ** 2 < 2e4
assert list(np.argsort(-np.abs(Vt[-1]))[:3]) == [1, 5, 4] and (Vt[-1, 1] * Vt[-1, 4:] < 0).all()
assert np.abs(along_each[4:]).min() > 3 * np.abs(along_each[:4]).max()
assert np.allclose(factors * along_each @ Vt, ridge(X, y, 0.01)[1])
tried = [0, 0.01, *np.logspace(-6, 0, 61)]
misses = [
    path(np.delete(X, i, 0), np.delete(y, i), tried).predict(X[[i]])[:, 0] - y[i]
    for i in range(len(y))
]
left_out = np.sqrt(np.mean(np.square(misses), axis=0))
assert left_out[1] > left_out[0] and round(left_out.min() / left_out[0], 2) == 0.95

# %% [markdown]
# ## Part 2 · What it buys
#
# *About 25 minutes.*
#
# ### Taming the polynomial
#
# <slide>Ridge pays off in prediction when new points *do* feel the badly measured directions. A polynomial of high degree on few points has directions that are almost zero at the data and large between them. We return to lesson 02's noisy sine, with 15 points and degree 12.</slide> The first line below holds the settings: when you have read this part, change them and run it again.

# %% change={"n, sigma, degree, seed = 15, 0.3, 12, 0": "n, sigma, degree, seed = 40, 0.6, 9, 1"}
n, sigma, degree, seed = 15, 0.3, 12, 0
x, y_sine = data.noisy_sine(n, sigma, seed=seed)
grid = np.linspace(0, 1, 200)
powers, powers_grid = data.polynomial_features(x, degree), data.polynomial_features(grid, degree)
d_powers = np.linalg.svd(powers - powers.mean(axis=0), compute_uv=False)


# %%
def polynomial_ridge(lam):
    model = fit(powers, y_sine, lam)
    df = shrinkage(d_powers, len(y_sine), lam).sum()
    return model.predict(powers_grid), model.coef, df


# %% [markdown]
# **Predict.** Lesson 02 found that three to five weights suit this problem. With all 12 in play, at what df will the fit look best?

# %% tags=["figure"]
# Explorer: the polynomial and the sizes of its weights.
fig, (left, right) = panels(2)
left.plot(x, y_sine, **POINTS)
left.plot(grid, data.sine(grid), **TRUTH, label="truth")
left.set(xlabel="x", ylim=(-2, 2), title="The fit")
right.set(xlabel="power", xlim=(0.3, degree + 0.7), title="Size of each weight")
right.set(yscale="log", ylim=(1e-3, 1e4))


def draw(lam):
    curve, w, df = polynomial_ridge(lam)
    left.plot(grid, curve, **FIT, label="ridge")
    bars(right, range(1, degree + 1), np.abs(w).clip(1e-3), 1e-3, color=BLUE, linewidth=12)
    distance = np.mean((curve - data.sine(grid)) ** 2)
    return f"df = {df:.1f} of {degree}. Mean squared distance from the truth: {distance:.3f}."


explore(
    fig,
    draw,
    "With almost no penalty, a degree-12 polynomial wiggles through 15 points, and its largest "
    "weights are in the hundreds or more.",
    lam=slider("λ", np.logspace(-10, 1, 56), start=1e-10),
)

# %% [markdown]
# **Try this.** Raise λ until the wiggles go, then until the sine goes. Does a weight ever stay at zero?
#
# <details><summary>What you should see</summary>
#
# <slide>The wiggles go first, because they live in the directions with small $d_j$. The fit is good from λ = 0.00001 to about 0.003, and best near 0.001, where df is 5.5.</slide> A bar may dip as its weight changes sign, but none stays at zero.
#
# </details>
#
# <slide more>At its best, the twelve-weight polynomial behaves like one with five or six. It gets there by using every weight a little: **ridge does not select features.**</slide>

# %% tags=["claim"]
tried = np.logspace(-10, 1, 56)
samples = np.vstack([y_sine, data.noisy_sine(n, sigma, seed=1, draws=200)[1]])
fits = path(powers, samples, tried)
gaps = np.mean((fits.predict(powers_grid) - data.sine(grid)) ** 2, axis=2)
assert round(polynomial_ridge(0.001)[2], 1) == 5.5 and fits.coef.all()
assert 5e-4 < tried[gaps[0].argmin()] < 2e-3 and gaps[0, 25:38].max() < 1.2 * gaps[0].min()
assert 5 < polynomial_ridge(np.median(tried[gaps.argmin(axis=1)]))[2] < 6

# %% tags=["claim", "identity"]
hat_matrix = path(powers, np.eye(n), [0.001]).predict(powers)[:, 0]
assert np.isclose(np.trace(hat_matrix), 1 + polynomial_ridge(0.001)[2])

# %% [markdown]
# ### A little bias for a lot of variance
#
# <slide lead>Suppose that the linear model is true, with weights $w^\ast$, whose component along $v_j$ is $v_j^\top w^\ast$. Least squares estimates that component without bias, and with variance $\sigma^2/d_j^2$. Multiplying the estimate by $s_j$ leaves it short, on average, by the share $1 - s_j$, and multiplies its variance by $s_j^2$. The expected squared error is</slide>
#
# $$\underbrace{(1-s_j)^2\,(v_j^\top w^\ast)^2}_{\text{bias}^2} + \underbrace{s_j^2\,\sigma^2/d_j^2}_{\text{variance}}.$$
#
# <slide>Go from $s_j = 1$ to 0.99. The variance falls by 2%, while the squared bias rises only to 0.0001 times the squared component. One change is proportional to the step and the other to its square, so a small enough step wins, in every direction. Hence, if there is any noise, **some λ > 0 beats least squares** in expected squared error. The argument does not say which λ, nor that the gain is large.</slide> <slide lead>For the polynomial on our noisy sine, we can find the best λ and measure the gain.</slide>

# %%
from lessonlib.bias_variance import GRID, decompose, simulate_fits

lams = np.logspace(-10, 1, 56)


def bias2_and_variance(rows):
    fits = simulate_fits(rows, sigma, degree, lams, seed=seed, draws=1000)
    return np.mean(decompose(fits, data.sine(GRID)), axis=2)  # averaged over x, for each λ


# %% tags=["figure"]
# Figure: bias², variance and their total over λ, with few points and with many.
fig, axes = panels(2, sharey=True)
for ax, rows in zip(axes, [n, 400]):
    bias2, variance = bias2_and_variance(rows)
    total = sigma**2 + bias2 + variance
    ax.loglog(lams, bias2.clip(1e-9), **BIAS)
    ax.loglog(lams, variance, **VARIANCE)
    ax.axhline(sigma**2, **NOISE)
    ax.loglog(lams, total, **TOTAL)
    ax.plot(lams[total.argmin()], total.min(), **BEST)
    ax.set(xlabel="λ", ylim=(sigma**2 / 200, sigma**2 + 0.9))
    ax.set(title=f"n = {rows}: the best λ cuts the error by {1 - total.min() / total[0]:.0%}")
    note(ax, f"λ = {lams[total.argmin()]:.0e}", (lams[total.argmin()], total.min()), (-1, 9))
note(ax, "total", (lams[2], total[2]), (1, 3), **TOTAL)
note(ax, "noise floor", (lams[-1], sigma**2), (-1, -3), **NOISE)
note(ax, "variance", (lams[2], variance[2]), (1, 3), **VARIANCE)
note(ax, "bias²", (lams[39], bias2[39]), (5, -1), **BIAS)
axes[0].set(ylabel="squared error, averaged over x")
show(
    fig,
    "As the penalty grows, variance falls and squared bias rises from below the frame. With 15 "
    "points the total has a clear dip. With 400 it is almost flat and the best penalty is much "
    "smaller.",
)

# %% [markdown]
# <slide>With 15 points, raising λ removes most of the variance before the bias is felt, and the total comes close to the noise floor. With 400 points there is little variance to remove, so the gain is slight and the best λ is over ten times smaller.</slide> In neither panel is the star where bias² and variance cross. The minimum of a sum is where the *slopes* cancel, and here the bias is then still much the smaller part.

# %% tags=["claim"]
for noise in [0.1, 0.3, 1]:
    for power in [8, 12]:
        best = []
        for rows in [15, 400]:
            fits = simulate_fits(rows, noise, power, lams, seed=1, draws=300)
            bias2, variance = np.mean(decompose(fits, data.sine(GRID)), axis=2)
            best.append((bias2 + variance).argmin())
            assert best[-1] > 0 and bias2[best[-1]] < variance[best[-1]] / 2
        assert lams[best[0]] > 10 * lams[best[1]]

# %% tags=["claim"]
for rows, p, noise in [(30, 20, 1), (60, 40, 0.5), (15, 8, 1)]:
    spreads = np.logspace(0, -2, p)
    for signal, low, high in [(0, 1.8, np.inf), (-1, 1, 1.3)]:
        rng = np.random.default_rng(0)
        table = rng.normal(size=(100, rows + 100, p))
        target = 2 * table[..., signal] + rng.normal(0, noise, table.shape[:2])
        fits = path(table[:, :rows] * spreads, target[:, :rows], [0, *lams])
        misses = fits.predict(table[:, rows:] * spreads) - target[:, None, rows:]
        error = np.mean(misses**2, axis=(0, 2))
        assert low <= error[0] / error.min() < high

# %% [markdown]
# ### On real spectra
#
# Real data come with no truth, but we can hold some rows out. <slide>The Tecator table has 193 samples of meat, each with its fat content and its absorbance at 100 neighbouring wavelengths of infrared light. Neighbouring columns are near copies of each other, so the table has many tiny $d_j$. We fit on 120 random rows, test on the others, and repeat for 20 splits.</slide> <slide>Those near copies stay copies on new rows, as Longley's did. But with nearly as many weights as rows, the faintest directions are those that the *training* rows happened to miss, and new rows feel them far more.</slide>

# %%
spectra, fat = (table.to_numpy() for table in data.tecator())
spectra_lams = np.logspace(-15, 0, 61)


def held_out_error(split, rows=120):
    train, test = np.split(np.random.default_rng(split).permutation(len(fat)), [rows])
    predictions = path(spectra[train], fat[train], spectra_lams).predict(spectra[test])
    return np.sqrt(np.mean((predictions - fat[test]) ** 2, axis=1))  # one for each λ


# %% tags=["figure"]
# Figure: error on held-out meat samples over λ, for each split and in the median.
from lessonlib.plots import curves

errors = np.array([held_out_error(split) for split in range(20)])
median = np.median(errors, axis=0)
fig, ax = panels(height=3.3)
ax.set(xscale="log", xlim=(1e-15, 1), ylim=(0, 14), xlabel="λ")
ax.set(ylabel="typical miss, in % fat")
ax.set(title=f"Ridge cuts the held-out error from {median[0]:.1f} to {median.min():.1f}")
curves(ax, spectra_lams, errors, color=GREY, alpha=0.4)
ax.plot(spectra_lams, median, **HELD_OUT, linewidth=2.5)
ax.plot(spectra_lams[median.argmin()], median.min(), **BEST)
note(ax, "nearly least squares", (spectra_lams[1], median[1]), (15, -55))
note(ax, "median of 20 splits", (spectra_lams[52], median[52]), (-25, 45), **HELD_OUT)
show(
    fig,
    "Held-out error over the penalty, for 20 splits. It is high and erratic near least squares, "
    "has a wide flat bottom near 2.5, and rises steeply above a penalty of 0.001.",
)

# %% [markdown]
# <slide more>The "typical miss" is the root of the mean squared error. Its valley is wide, so λ need only be right to within a power of ten.</slide> <slide>The best λ is tiny, because fat shows in small differences between wavelengths, which a larger λ would erase along with the noise.</slide> And as before, the gain fades as rows are added. <slide more>We found the best λ by looking at the test rows, which flatters its error a little; lesson 07 shows how to choose λ honestly.</slide>

# %% tags=["claim"]
gains = []
for rows in [110, 120, 140, 165]:
    median = np.median([held_out_error(split, rows) for split in range(20, 50)], axis=0)
    gains.append(median[0] / median.min())
    near_best = spectra_lams[median < 1.15 * median.min()]
    assert near_best.max() < 1e-4 and near_best.max() > 30 * near_best.min()
assert gains == sorted(gains, reverse=True) and gains[1] > 2 and gains[-1] > 1
for split in range(5):
    shuffled = np.random.default_rng(split).permutation(spectra)
    train, test = np.split(shuffled - shuffled[:120].mean(axis=0), [120])
    faintest = np.linalg.svd(train)[2][-10:].T
    assert np.mean((test @ faintest) ** 2) > 10 * np.mean((train @ faintest) ** 2)

# %% [markdown]
# ## Part 3 · Reading the weights
#
# *About 20 minutes.*
#
# ### The coefficient path
#
# <slide>Plotting every weight against λ gives the **path**. We draw it for the diabetes patients of lesson 02, standardized. The columns `s1` to `s6` are blood measurements (no relation to our $s_j$), and `s1` and `s2`, total and LDL cholesterol, have a correlation of 0.9.</slide> You will draw many paths, so this cell is left open.

# %%
patients, progression = data.diabetes()
path_lams = np.logspace(-4, 2.5, 66)
weights = path(data.standardize(patients), progression, path_lams).coef  # a row for each λ

# %%
from lessonlib.plots import GUIDE, label_lines, panels, show

fig, ax = panels(height=4)
ax.semilogx(path_lams, weights)
ax.axhline(0, **GUIDE)
ax.set(xlabel="λ", ylabel="weight per standard deviation", xlim=(1.5e-5, 400))
ax.set(title="The large, opposite weights of s1 and s2 collapse first")
label_lines(ax, patients.columns)
show(fig, "Ten ridge weights over λ. Those of s1 and s2 collapse first, and several change sign.")

# %% [markdown]
# <slide>The correlated pair `s1` and `s2` start with large opposite weights, like the thermometers of lesson 01, and collapse by λ = 0.1. There the weight of `bmi` has lost only 6%. Meanwhile `s3` has crossed zero and grown to nearly twice its least-squares size, picking up credit that its shrunken neighbours let go.</slide>

# %% tags=["claim"]
free, held = path(data.standardize(patients), progression, [0, 0.1]).coef
assert round(patients.s1.corr(patients.s2), 1) == 0.9 and round(1 - held[2] / free[2], 2) == 0.06
assert (np.abs(held[4:6]) < 0.2 * np.abs(free[4:6])).all() and -2 < held[6] / free[6] < -1.75

# %% [markdown]
# ### Scale is part of the penalty
#
# <slide>Why standardize? Suppose that spending depends equally on income and age. Record income in euros, and its weight is tiny, so the penalty ignores it. Record it in thousands or millions, and the same effect needs a weight that is a thousand or a million times larger.</slide> <slide lead>We fit the same simulated people three times with λ = 1.</slide>

# %%
standard, spending = data.linear_data(200, [1, 1], seed=0)
income, age = 40_000 + 3_000 * standard[:, 0], 45 + 10 * standard[:, 1]

# %% tags=["nbval-check-output"] slide="printout"
for unit, size in [("euros", 1), ("thousands", 1e3), ("millions", 1e6)]:
    table = np.column_stack([income / size, age])
    kept = fit(table, spending, 1).coef / fit(table, spending, 0).coef
    print(f"income in {unit:9}  keeps {kept[0]:4.0%} of its least-squares weight")

# %% tags=["claim"]
tables = [np.column_stack([income / size, age]) for size in (1, 1e3, 1e6)]
shares = [fit(t, spending, 1).coef[0] / fit(t, spending, 0).coef[0] for t in tables]
assert shares[0] > 0.999 and shares[2] < 0.001
assert np.ptp([fit(t, spending, 0).predict(t) for t in tables], axis=0).max() < 1e-6

# %% [markdown]
# <slide more>Least squares would make identical predictions in all three cases. Ridge goes from trusting income fully to erasing it, on a clerk's choice of unit.</slide> <slide>Standardizing removes the accident of units, and puts an assumption in its place: *one standard deviation of any feature is about as likely to matter as one of any other*. That is a fair default for mixed units. When columns share a unit, as pixels and our spectra do, you may leave them alone, since standardizing magnifies the columns that hardly vary.</slide>
#
# <slide>Like a change of unit, a change of **basis** alters the penalty. A basis is a set of columns, and many different sets span the same models. Powers of $2x - 1$ and powers of $x$ describe the same polynomials. Yet a good fit to our sine has weights below 10 in the first, and over 100 in the second.</slide> <slide lead>Here is how far ridge lands from the truth in each basis at degree 7, averaged over 300 noisy samples.</slide>

# %%
bases = {
    "powers of 2x − 1": lambda x: data.polynomial_features(x, 7),
    "powers of x": lambda x: x[:, None] ** np.arange(1, 8),
}
basis_lams = np.logspace(-14, 0, 71)


# %%
def distance_from_truth(basis, n, sigma):
    places, samples = data.noisy_sine(n, sigma, seed=seed, draws=300)
    fits = path(basis(places[0]), samples, basis_lams).predict(basis(grid))
    return np.mean((fits - data.sine(grid)) ** 2, axis=(0, 2))  # one for each λ


# %% tags=["figure"]
# Figure: the error of ridge over λ in two bases for the same polynomials.
fig, ax = panels(height=3.2)
best = []
for (name, basis), look, side in zip(bases.items(), [RIDGE, VARIANCE], [25, -25]):
    distance = distance_from_truth(basis, n, sigma)
    best.append(basis_lams[distance.argmin()])
    ax.semilogx(basis_lams, distance, **look)
    ax.plot(best[-1], distance.min(), **BEST)
    note(ax, name, (best[-1], distance.min()), (side, -22), **look)
ax.set(xlabel="λ", ylabel="mean squared distance", xlim=(1e-14, 1), ylim=(0, 2.5 * distance[0]))
note(ax, "least squares:\nthe same in both", (basis_lams[1], distance[1]), (12, 25))
ax.set(title=f"The same models, but best values of λ that are {best[0] / best[1]:.0f} times apart")
show(
    fig,
    "Two error curves start together at least squares and dip to nearly the same depth. For "
    "powers of x the dip is at a far smaller penalty, and a little deeper.",
)

# %% [markdown]
# <slide>Without a penalty the basis makes no difference. With a penalty, each basis does about as well at its own best λ; the one with the huge weights is even a little ahead. But the λ that suits powers of $2x - 1$ is far too strong for powers of $x$.</slide> <slide>So "large weights are implausible" is not a law of nature. It is a claim about your features, and **a value of λ does not carry over** from one unit or basis to another.</slide>

# %% tags=["claim"]
for rows in [15, 40, 200]:
    for noise in [0.1, 0.3, 0.6]:
        centred, raw = (distance_from_truth(basis, rows, noise) for basis in bases.values())
        assert 0.8 < raw.min() / centred.min() < 1 and raw.argmin() < centred.argmin() - 5
        assert raw[centred.argmin()] > 1.3 * raw.min() and np.isclose(raw[0], centred[0], rtol=0.01)
sizes = [np.abs(fit(basis(grid), data.sine(grid), 0).coef).max() for basis in bases.values()]
assert sizes[0] < 10 and sizes[1] > 100

# %% [markdown]
# ## Summary
#
# - Centre, then $\hat w = (X^\top X + n\lambda I)^{-1}X^\top y$. It exists for every λ > 0.
# - A price on $\lVert w\rVert^2$ and a budget for it give the same solutions.
# - Ridge multiplies direction $j$ by $s_j = d_j^2/(d_j^2 + n\lambda)$. The factors sum to the degrees of freedom.
# - The length of $w$ falls as λ rises. Single weights may grow or change sign, and none is switched off.
# - Ridge predicts much better than least squares when new rows feel directions in which the training rows measured mostly noise. It gains little when rows are plentiful, or when the signal lies in the faintest directions.
# - Ridge *assumes* small weights in the units that you gave it. That is *defensible* when the directions that it drops hold no large effect. *Check* it on held-out data, for stable weights prove nothing.
#
# ## Quick checks
#
# **1.** Two columns are exact copies, and least squares on one alone gives it weight 4. With both, and a tiny λ, ridge gives (a) an error, (b) about (4, 0), (c) about (2, 2).
#
# <details><summary>Answer</summary>
#
# **(c)**: every split of 4 fits equally well, and the even one is shortest. (a) is what inverting $X^\top X$ would give, but λ lifts its zero eigenvalue. (b) has $\lVert w\rVert^2 = 16$ where (c) has 8.
#
# </details>
#
# **2.** The eigenvalues $d_j^2/n$ are 100, 1 and 0.01, and λ = 1. The degrees of freedom are (a) 3, (b) 1.5, (c) 1.
#
# <details><summary>Answer</summary>
#
# **(b)**: 0.99 + 0.5 + 0.01. (a) counts parameters, which is right only at λ = 0. (c) counts eigenvalues above λ, as though the cut were sharp.
#
# </details>
#
# **3.** You change a feature from metres to millimetres, without standardizing. Ridge now shrinks its effect (a) less, (b) more, (c) as before.
#
# <details><summary>Answer</summary>
#
# **(a)**: the numbers are 1,000 times larger, so the same effect needs a thousandth of the weight and pays a millionth of the penalty. (b) would follow from kilometres. (c) is true of least squares only.
#
# </details>
#
# **To reflect on.** Ridge decides what to shrink from $X$ alone, without looking at $y$. Think of a problem where the signal lies in a small difference between two nearly equal measurements. What would you do before fitting?
#
# ## Further reading
#
# - Hoerl and Kennard, [Ridge Regression: Biased Estimation for Nonorthogonal Problems](https://doi.org/10.1080/00401706.1970.10488634) (1970), propose adding to the diagonal of $X^\top X$, and introduce the path as the *ridge trace*.
# - Hastie, [Ridge Regularization: An Essential Concept in Data Science](https://arxiv.org/abs/2006.00371) (2020), is a short tour of the many places where ridge turns up in statistics and machine learning.
# - The data are from Longley, *An Appraisal of Least Squares Programs for the Electronic Computer from the Point of View of the User* (1967), in NIST's version.
