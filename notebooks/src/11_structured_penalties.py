# %% [markdown]
# # 11 · Structured penalties
#
# *What if you know something about the weights, other than that they are small?*
#
# <slide>We have the flow of the Nile at Aswan in each year from 1871 to 1970. We want the river's underlying level, without the luck of each year's rain. So we give every year a weight of its own, which makes $X$ the identity matrix. With 100 weights for 100 rows we certainly need a penalty, and we try the two that we know. Every fifth year is held out.</slide>

# %%
import numpy as np

from lessonlib import data, fit, path, sklearn_args

years, flow = (column.to_numpy(float) for column in data.nile())
identity, train = np.eye(100), np.arange(100) % 5 != 2
familiar = {
    "Ridge": fit(identity[train], flow[train], 0.01).predict(identity),
    "The lasso": fit(identity[train], flow[train], 2, l1_ratio=1).predict(identity),
}

# %% tags=["figure"]
# Figure: what ridge and the lasso predict for the held-out years.
from lessonlib.explorer import explore, slider, switch
from lessonlib.plots import BLACK, BLUE, FIT, GREY, GUIDE, LEAST_SQUARES, POINTS, RED, TRUTH
from lessonlib.plots import bars, panels, show

fig, axes = panels(2, height=3.2, sharey=True)
for ax, (name, level) in zip(axes, familiar.items()):
    ax.plot(years[train], flow[train], **POINTS, label="training years")
    ax.plot(years, level, **FIT, linewidth=0.8, alpha=0.5, label="fit")
    ax.plot(years[~train], level[~train], "D", color=RED, label="held-out years, as predicted")
    ax.set(xlabel="year", title=f"{name} predicts {level[~train][0]:.0f} for every unseen year")
axes[0].set(ylabel="flow (10⁸ m³)")
show(
    fig,
    "The Nile runs higher before 1900 than after. Ridge follows every year's noise at about half "
    "size and the lasso keeps only extreme years. Both predict one value for all held-out years.",
)

# %% [markdown]
# <slide more>Anyone can see that the river ran higher before 1900. Yet both methods predict the same flow for 1873 as for 1968.</slide> <slide>No λ will help: a held-out year's column is all zeros in training, so its weight is zero. Ridge and the lasso pay no attention to the order of the columns. The one thing we know about years, that 1873 lies between 1872 and 1874, never reached the objective.</slide>
#
# One idea puts it there. <slide>**Write down what you expect to be small, and penalize that.** Each such quantity is a row of a matrix $D$, and the penalty goes on $Dw$ in place of $w$. Every method in this lesson comes from two choices: *what goes into $D$* (Part 1), and *how it is charged* (Part 2).</slide> Part 3 asks what it costs to choose wrongly.

# %% tags=["claim"]
for ratio in (0, 1):
    assert np.allclose(path(identity[train], flow[train], [0.01, 0.3, 2], ratio).coef[:, ~train], 0)
assert not train[[1873 - 1871, 1968 - 1871]].any()

# %% [markdown]
# **After this lesson you can** turn "smooth", "like its neighbours", "rarely changing", "never falling" and "all or none" into penalties, fit each one, and say what it costs to be wrong.
#
# **You need** [lesson 03](03_ridge_geometry_and_svd.ipynb), [lesson 04](04_lasso_and_sparsity.ipynb) and cross-validation from [lesson 07](07_cross_validation_without_leakage.ipynb). **New symbols:** a difference matrix $D$, bends $m_j$, a curve $f$, step columns $T$, jumps $\beta_j$, and a group $g$ of $p_g$ weights $w_g$.
#
# ## Part 1 · What should be small?
#
# *About 35 minutes.*
#
# ### Charge for differences
#
# <slide lead>For a sequence, the natural rows of $D$ are **first differences**, $w_{j+1} - w_j$, which measure slope. Or take differences of those: the **second differences** $w_{j+1} - 2w_j + w_{j-1}$ measure bending. Here are both for five weights.</slide>


# %% slide="printout"
def differences(p, order):
    return np.diff(np.eye(p), order, axis=0)


print(differences(5, 1), differences(5, 2), sep="\n\n")

# %% [markdown]
# <slide lead>Throughout Part 1 we charge for squares, which gives a **roughness penalty**. Set the gradient to zero, just as for ridge:</slide>
#
# $$\frac{1}{2n}\lVert y - Xw\rVert^2 + \frac{\lambda}{2}\lVert Dw\rVert^2 \quad\Longrightarrow\quad \hat w = \big(X^\top X + n\lambda D^\top D\big)^{-1}X^\top y.$$
#
# <slide more>Ridge is the case $D = I$.</slide> The Nile needs no intercept, since raising every weight by the same amount changes no difference, and so is free.


# %%
def smooth(X, y, D, lam):
    return np.linalg.solve(X.T @ X + len(y) * lam * D.T @ D, X.T @ y)


# %% [markdown]
# <slide>As in lesson 03, the fit treats one direction at a time: here, the eigenvectors $v_j$ of $D^\top D$, which look like waves, from slow to fast.</slide> Each has length 1, so its eigenvalue is its roughness, $\lVert Dv_j\rVert^2$. With $X = I$, the matrix that we invert stretches wave $j$ by $1 + n\lambda\lVert Dv_j\rVert^2$. The inverse divides by that number. <slide more>The rougher the wave, the less of it is kept. The shares kept, or shrinkage factors, again sum to the degrees of freedom, df.</slide>


# %%
def shares_kept(D, lam):
    roughness = np.linalg.eigvalsh(D.T @ D)  # ‖Dv‖² for each wave v
    return 1 / (1 + len(roughness) * lam * roughness)


# %% [markdown]
# **Predict.** At huge λ, ridge ends with $w = 0$. Where do first differences end? And second differences?

# %% tags=["figure"]
# Explorer: the smoothed Nile, and the share of each wave that it keeps.
fig, (left, right) = panels(2, width_ratios=[2, 1])
left.plot(years, flow, **POINTS)
left.set(xlabel="year", ylabel="flow (10⁸ m³)", title="The fit")
right.set(xlabel="wave, slow to fast", xscale="log", xlim=(0.8, 110), ylim=(0, 1.05))
right.set(title="Share of each wave kept")


def draw(order, lam):
    D = differences(100, order)
    factors = shares_kept(D, lam)
    left.plot(years, smooth(identity, flow, D, lam), **FIT)
    right.plot(range(1, 101), factors, ".-", color=BLUE, linewidth=1)
    return f"df = {factors.sum():.1f} of 100."


explore(
    fig,
    draw,
    "A wavy curve follows the Nile's flow. The slowest waves are kept in full, and the fastest "
    "are removed.",
    order=switch("differences", {"first": 1, "second": 2}, start="second"),
    lam=slider("λ", np.logspace(-4, 6, 51), start=0.1),
)

# %% [markdown]
# **Try this.** (1) Push λ to the top with each kind of difference. (2) With second differences, look for a λ that gives a sharp drop near 1900 and calm elsewhere.
#
# <details><summary>What you should see</summary>
#
# (1) <slide>First differences end at the mean, with df = 1. Second differences end at the least-squares line, with df = 2.</slide> (2) <slide more>No λ gives both the drop and the calm. A sharp drop is made of fast waves, and so is noise. No choice of shares can keep a wave in 1900 and remove it in 1940.</slide>
#
# </details>
#
# <slide>A constant has no slope and a straight line has no bend, so no λ can touch them. The weights with $Dw = 0$ are called the **null space** of $D$. **A penalty pulls toward its null space**, so ask of any new one: what is free?</slide>

# %% tags=["claim"]
for order in (1, 2, 3):
    D = differences(100, order)
    limit = np.polynomial.Polynomial.fit(years, flow, order - 1)(years)
    assert np.abs(smooth(identity, flow, D, 1e6 if order < 3 else 1e9) - limit).max() < 1
    assert order == 3 or round(shares_kept(D, 1e6).sum(), 1) == order
    waves = np.linalg.eigh(D.T @ D)[1]
    assert np.allclose(waves @ (flow @ waves * shares_kept(D, 1)), smooth(identity, flow, D, 1))

# %% [markdown]
# ### What fills a gap? Smoothing splines
#
# <slide>Ridge had nothing to say about a year without data. To see what a roughness penalty says, we make the gaps wide: keep seven years, and fit all 100 weights.</slide>

# %%
seen = np.array([4, 17, 31, 46, 58, 79, 95])


def from_seven_years(order):
    return smooth(identity[seen], flow[seen], differences(100, order), 0.1)


# %% [markdown]
# **Predict.** Between the seven years, only the penalty has a say. What shape will first differences give there? Second differences give a curve. How often must you take differences of it before nothing is left in the gaps?

# %% tags=["figure"]
# Explorer: a fit to seven years, and its differences of each order.
fig, (top, bottom) = panels(rows=2, height=4, sharex=True)
for year in years[seen]:
    top.axvline(year, **GUIDE, alpha=0.4)
    bottom.axvline(year, **GUIDE, alpha=0.4)
top.plot(years[seen], flow[seen], **POINTS)
top.set(ylabel="the fit", xlim=(1870, 1971), ylim=(550, 1350))
bottom.axhline(0, **GUIDE)
bottom.set(xlabel="year", ylabel="its differences,\nrescaled", ylim=(-1.15, 1.15), yticks=[0])


def draw(order, times):
    w = from_seven_years(order)
    changes = np.diff(w, times)
    top.plot(years, w, **FIT)
    bottom.plot(years[times:] - times / 2, changes / np.abs(changes).max(), ".-", color=RED, lw=1)
    return f"Differences that are not zero: {np.sum(np.abs(changes) > 1e-6)} of {len(changes)}."


explore(
    fig,
    draw,
    "A smooth curve passes through seven years of the Nile. Below it, its first differences "
    "form another smooth curve.",
    order=switch("penalty on", {"first differences": 1, "second": 2}, start="second"),
    times=slider("differences taken", range(1, 5), start=1),
)

# %% [markdown]
# **Try this.** Take differences two, three and four times. Then switch the penalty, and start again.
#
# <details><summary>What you should see</summary>
#
# Two rounds give straight segments, and three give flat steps. <slide>The curve's fourth differences are zero everywhere but at the seven years. With the penalty on first differences, the fit itself is made of straight segments.</slide> Two rounds are then enough.
#
# </details>
#
# <slide more>The gaps are filled with lines or with cubics. To see why, take a year $j$ inside a gap. Its weight is not in the loss, so the derivative of the penalty alone must be zero.</slide>
#
# <slide>**First differences give straight lines.** The weight $w_j$ appears in two terms, $(w_j - w_{j-1})^2 + (w_{j+1} - w_j)^2$. Their derivative is zero when $w_j = (w_{j-1} + w_{j+1})/2$. Every point is the average of its neighbours, so the points lie on a line.</slide>
#
# <slide>**Second differences give straight *bends*.** Write each bend as $m_j = w_{j-1} - 2w_j + w_{j+1}$, so that the penalty is $\sum_j m_j^2$. Raising $w_j$ by one lowers $m_j$ by 2, and raises $m_{j-1}$ and $m_{j+1}$ by 1. So the derivative is $2(m_{j-1} - 2m_j + m_{j+1})$, which is zero when $m_j = (m_{j-1} + m_{j+1})/2$. Now it is the bends that lie on a line.</slide>
#
# <slide>**Straight bends make a cubic.** Taking differences lowers the degree of a polynomial by one, as differentiating does. The bends have degree 1, so the slopes have degree 2, and the weights have degree 3.</slide>
#
# <slide lead>At an observed year the loss pulls too, so the line of bends can turn a corner there, and a new cubic begins.</slide>

# %% tags=["figure"]
# Figure: the fit beside its bends, with the colour changing at each observed year.
fig, (left, right) = panels(2, height=2.8)
curve = from_seven_years(2)
for gap, (start, end) in enumerate(zip([0, *seen], [*seen, 99])):
    span, colour = slice(start, end + 1), [RED, BLUE][gap % 2]
    left.plot(years[span], curve[span], color=colour)
    right.plot(years[span], np.pad(np.diff(curve, 2), 1)[span], color=colour)
left.plot(years[seen], flow[seen], **POINTS)
right.plot(years[seen], np.diff(curve, 2)[seen - 1], **POINTS)
left.set(xlabel="year", ylabel="weight w", title="One cubic in each gap…")
right.set(xlabel="year", ylabel="bend m", title="…because its bends lie on a line")
show(fig, "A smooth chain of cubics, and its bends: straight segments with corners at the data.")

# %% [markdown]
# Nothing here needed whole years. <slide lead>Make the grid ever finer: the weights become a curve $f$, the bends its second derivative, and their sum an integral. The observations may then lie anywhere:</slide>
#
# $$\frac{1}{2n}\sum_i \big(y_i - f(x_i)\big)^2 + \frac{\lambda}{2}\int f''(x)^2\,dx.$$
#
# <slide more>The minimizer is the **smoothing spline**: a chain of cubics, joined smoothly at the $x_i$.</slide> <slide more>**We never asked for cubics. The penalty chose them**, an idea that lesson 18 takes further.</slide> SciPy fits the spline, with `lam` equal to our $n\lambda$. Our grid has a spacing of 1, so the two should nearly agree.

# %% tags=["nbval-check-output"]
from scipy.interpolate import make_smoothing_spline

spline = make_smoothing_spline(years[seen], flow[seen], lam=len(seen) * 0.1)
print("ours:   ", from_seven_years(2)[10:95:14].round())
print("SciPy's:", spline(years[10:95:14]).round())

# %% tags=["claim"]
assert np.abs(from_seven_years(2) - spline(years))[4:96].max() < 1.5
rng = np.random.default_rng(0)
for rows in [seen, *(np.sort(rng.permutation(np.arange(2, 98))[:k]) for k in (5, 12, 30))]:
    for lam in (0.01, 0.1, 10):
        for order in (1, 2):
            w = smooth(identity[rows], flow[rows], differences(100, order), lam)
            assert list(np.flatnonzero(np.abs(np.diff(w, 2 * order)) > 1e-6) + order) == list(rows)

# %% [markdown]
# ### Neighbours on a graph
#
# <slide lead>A year has two neighbours. Districts, genes and pixels can have more. A **graph** lists the pairs that are neighbours, called **edges**, and we give $D$ one row for each:</slide>
#
# $$\lVert Dw\rVert^2 = \sum_{\text{edges } (j,\,k)} (w_j - w_k)^2.$$
#
# <slide more>This is a **graph penalty**, and $D^\top D$ is known as the **graph Laplacian**.</slide> Only $D$ has changed, so `smooth` still works. <slide lead>We simulate pollution on a map of 144 districts, with noisy readings in 60 of them. We fit with the true graph of borders, and with the districts shuffled.</slide>

# %%
row, column = np.divmod(np.arange(144), 12)
distance = np.hypot(row - row[:, None], column - column[:, None])
one_end, other_end = np.nonzero(np.triu(distance == 1))  # each pair of neighbours, once
districts = np.eye(144)
borders = districts[one_end] - districts[other_end]  # D: a +1 and a −1 in each row
pollution = 2 * np.exp(-(distance[39] ** 2) / 14) - 2 * np.exp(-(distance[104] ** 2) / 14)


# %%
def survey(seed, visits=60, noise=0.4, lam=0.003):
    """The readings, the fit with the true borders, and the fit with the districts shuffled."""
    rng = np.random.default_rng(seed)
    X = districts[rng.permutation(144)[:visits]]
    y = X @ pollution + rng.normal(0, noise, visits)
    shuffled = borders[:, rng.permutation(144)]
    readings = np.where(X.any(axis=0), y @ X, np.nan)
    return readings, smooth(X, y, borders, lam), smooth(X, y, shuffled, lam)


# %% tags=["figure"]
# Figure: the true map, the readings, and the map that each graph makes of them.
fig, axes = panels(4, height=2.5)
titles = ["Truth", "Readings", "True graph:\nthe map returns", "Shuffled graph:\nspeckle"]
for ax, title, values in zip(axes, titles, [pollution, *survey(seed=0)]):
    image = ax.imshow(values.reshape(12, 12), vmin=-2.5, vmax=2.5)
    ax.set(title=title, xticks=[], yticks=[])
fig.colorbar(image, ax=axes, label="excess pollution", shrink=0.8)
show(
    fig,
    "Four maps. The truth has one high and one low region, and the readings cover under half of "
    "the districts. The true graph restores both regions. The shuffled graph gives speckle.",
)

# %% [markdown]
# <slide>Like a year in a gap, each blank district takes the average of its neighbours. With the true graph, that is far better than guessing the mean reading. The shuffled graph has as many edges, but whatever its λ, it does about as well as that guess or worse. **The knowledge is all in $D$.**</slide>

# %% tags=["claim"]
for visits, noise in [(60, 0.4), (30, 0.2), (100, 0.8)]:
    scores = np.zeros((4, 3))
    for trial in range(6):
        for k, lam in enumerate([1e-4, 0.003, 0.1, 10]):
            readings, w, wrong = survey(trial, visits, noise, lam)
            blank = np.isnan(readings)
            assert np.allclose((borders.T @ (borders @ w))[blank], 0)
            maps = np.nanmean(readings), w, wrong
            scores[k] += [np.mean((each - pollution)[blank] ** 2) for each in maps]
    guess, right, wrong = scores.min(axis=0)
    assert right < guess / 3 and wrong > 0.95 * guess

# %% [markdown]
# ## Part 2 · How should it be charged?
#
# *About 40 minutes.*
#
# Squares make everything a little smaller. Three other ways to charge express three other beliefs.
#
# ### By absolute value: total variation
#
# <slide>Perhaps the river did not drift, but changed once. Squares are the wrong price for that belief: a drop of 200 costs 40,000 if taken at once, and only 4,000 as ten drops of 20. Absolute values charge 200 either way, and leave the choice to the data.</slide> <slide more lead>With first differences, $\lVert Dw\rVert_1$ is called the **total variation**:</slide>
#
# $$\frac{1}{2n}\lVert y - w\rVert^2 + \lambda\sum_{j=2}^{p} \lvert w_j - w_{j-1}\rvert.$$
#
# <slide lead>We need no new solver. Describe the sequence by its first level $b$ and its jumps $\beta = Dw$. Each level is the first plus all the jumps so far. With four years,</slide>
#
# $$w = b + \begin{pmatrix} 0&0&0\\ 1&0&0\\ 1&1&0\\ 1&1&1 \end{pmatrix}\begin{pmatrix}\beta_2\\ \beta_3\\ \beta_4\end{pmatrix} = b + T\beta.$$
#
# <slide more>Each **step column** of $T$ is 0 before its jump and 1 from there on.</slide> <slide>The objective becomes $\frac{1}{2n}\lVert y - b - T\beta\rVert^2 + \lambda\lVert\beta\rVert_1$. So **total variation is a lasso on step columns**. Do not standardize the columns: that would put different prices on jumps in different years.</slide>

# %% tags=["nbval-check-output"]
from sklearn.linear_model import Lasso

steps = np.tri(100)[:, 1:]  # np.tri has ones on and below the diagonal
ours = fit(steps, flow, 10, l1_ratio=1)
theirs = Lasso(**sklearn_args(Lasso, 10, n=100), tol=1e-10, max_iter=100_000).fit(steps, flow)
print("our levels:    ", np.unique(ours.predict(steps).round(1)))
print("scikit-learn's:", np.unique(theirs.predict(steps).round(1)))

# %% [markdown]
# **Predict.** By the time λ reaches 10, the fit to the Nile has only two levels left. As λ rises further, will the jump between them change its date? Will it change its size?

# %% tags=["figure"]
# Explorer: total variation on the Nile, above the lasso's weights, which are its jumps.
prices = 10 ** (np.arange(-15, 28) / 15)
staircases = dict(zip(prices, path(steps, flow, prices, l1_ratio=1).predict(steps)))
fig, (top, bottom) = panels(rows=2, height=4.1, sharex=True, height_ratios=[2, 1])
top.plot(years, flow, **POINTS)
top.set(ylabel="flow (10⁸ m³)")
bottom.axhline(0, **GUIDE)
bottom.set(xlabel="year", ylabel="jump β", ylim=(-430, 430))


def draw(lam):
    jumps = np.diff(staircases[lam]).round(6) + 0
    top.plot(years, staircases[lam], **FIT, drawstyle="steps-mid")
    bars(bottom, years[1:] - 0.5, jumps, color=BLUE, linewidth=3)
    return (
        f"Jumps that are not zero: {np.count_nonzero(jumps)} of 99. "
        f"From 1898 to 1899 the fit changes by {jumps[27]:.0f}."
    )


explore(
    fig,
    draw,
    "A staircase with many steps runs through the Nile's flow. Below it are the lasso's weights, "
    "one per jump, many of them zero.",
    lam=slider("λ", prices, start=1),
)

# %% [markdown]
# **Try this.** Raise λ until one jump is left, and then until it goes. The flow averages 1,098 up to 1898 and 850 afterwards. Do the levels match?
#
# <details><summary>What you should see</summary>
#
# <slide>From λ = 10 to just under 50 there is one jump, always into 1899, and it shrinks steadily.</slide> The early level $b$ covers 28 years, and lowering it saves λ per unit, so the derivative is zero when $\frac{28}{n}(b - 1{,}098) + \lambda = 0$. At λ = 10 that puts it $1{,}000/28 \approx 36$ below its mean, and the later level $1{,}000/72 \approx 14$ above its own.
#
# </details>
#
# <slide more>**Total variation keeps a sharp edge, but shrinks it**, like any lasso weight. At λ = 10 it finds a drop of 198 in 1899, where the two means differ by 248.</slide> Lesson 16 uses it on the edges in a photograph.

# %% tags=["claim"]
early, late = flow[:28].mean(), flow[28:].mean()
expected = np.repeat([early - 1000 / 28, late + 1000 / 72], [28, 72])
assert np.allclose(ours.predict(steps), expected) and np.allclose(theirs.predict(steps), expected)
assert list(np.round([early, late, early - late, np.ptp(expected)])) == [1098, 850, 248, 198]
for jumps in path(steps, flow, np.linspace(10, 49.95, 20), 1).coef:
    assert list(years[1:][jumps != 0]) == [1899]
assert not fit(steps, flow, 50, 1).coef.any()

# %% [markdown]
# <slide>Total variation works with real features too, where it is often called the **fused lasso**. Suppose that 60 sensors lie along a pipe, and neighbours tend to have the same effect.</slide> This time we keep the column of ones in $T$, so that $w_1$ is charged as a jump from zero. Then $Xw = (XT)\beta$: run the lasso on $XT$, and add up the jumps. <slide more>We have 40 rows, and give each method the λ that brings it closest to the truth.</slide>

# %%
sensor_weights, T = np.repeat([0, 0.5, 0, -0.5], 15), np.tri(60)


def closest(candidates, truth):
    return min(candidates, key=lambda w: np.sum((w - truth) ** 2))


def sensor_fits(X, y):
    lams = np.logspace(-3, 1, 30)
    ridge, lasso, jumps = path(X, y, lams), path(X, y, lams, 1), path(X @ T, y, lams, 1)
    return [closest(ws, sensor_weights) for ws in (ridge.coef, lasso.coef, jumps.coef @ T.T)]


# %% tags=["figure"]
# Figure: three estimates of the sensors' weights.
fig, axes = panels(3, height=2.7, sharey=True)
estimates = sensor_fits(*data.linear_data(40, sensor_weights, seed=0))
for ax, name, w in zip(axes, ["Ridge", "Lasso", "Fused lasso"], estimates):
    ax.plot(range(1, 61), sensor_weights, **TRUTH, drawstyle="steps-mid", label="true weights")
    ax.plot(range(1, 61), w, ".", color=BLUE, label="estimates")
    ax.set(xlabel="sensor", title=f"{name}: ‖error‖² = {np.sum((w - sensor_weights) ** 2):.2f}")
show(
    fig,
    "Sixty true weights form four flat stretches. Ridge and the lasso give scattered estimates. "
    "The lasso on step columns recovers the stretches.",
)

# %% [markdown]
# <slide more>Thirty weights are not zero, but only three jumps are. Whether a truth is sparse depends on how you describe it.</slide> <slide>Our 40 rows were a lucky sample, but on average the fused lasso stays well ahead, also with fewer rows, more noise or correlated sensors. Credit $D$ more than the charge: squared first differences win most of that lead too.</slide>

# %% tags=["claim"]
for rows, noise, rho in [(40, 1, 0), (25, 1, 0), (100, 1, 0), (40, 3, 0), (40, 1, 0.7)]:
    tables = data.linear_data(rows, sensor_weights, seed=1, sigma=noise, correlation=rho, draws=4)
    gaps = np.array([sensor_fits(*table) for table in zip(*tables)]) - sensor_weights
    errors = np.sum(gaps**2, axis=(0, 2))
    assert errors[2] < 0.6 * errors[:2].min()
    squared = 0
    for table, target in zip(*tables):
        centred = table - table.mean(axis=0), target - target.mean(), differences(60, 1)
        best = closest([smooth(*centred, lam) for lam in np.logspace(-2, 2, 9)], sensor_weights)
        squared += np.sum((best - sensor_weights) ** 2)
    assert errors[:2].min() - squared > 0.6 * (errors[:2].min() - errors[2])

# %% [markdown]
# ### By a ban: monotone fits
#
# <slide>Sometimes we know the *sign* of the differences. Among the diabetes patients, we might believe that expected progression does not fall as body mass index (BMI) rises. Give each distinct BMI its own level, in order. Let a rise be free and a fall be forbidden: $Dw \ge 0$. This is **isotonic regression**, or a monotone fit, and it has no λ to tune.</slide> On step columns it is least squares with every jump $\beta_j \ge 0$.

# %% tags=["nbval-check-output"]
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LinearRegression

patients, progression = data.diabetes()
bmi = patients["bmi"].to_numpy()
bmi_steps = bmi[:, None] >= np.unique(bmi)[1:]
rising = LinearRegression(positive=True).fit(bmi_steps, progression).predict(bmi_steps)
monotone = IsotonicRegression().fit_transform(bmi, progression)
print("the two fits agree:", np.allclose(rising, monotone))

# %% tags=["figure"]
# Figure: the mean progression at each BMI, and the monotone fit.
fig, ax = panels(height=3.1)
ax.plot(bmi, progression, ".", color=BLACK, alpha=0.2, label="patients")
ax.plot(progression.groupby(bmi).mean(), **LEAST_SQUARES, linewidth=0.8, label="no constraint")
ax.plot(np.sort(bmi), np.sort(monotone), **FIT, drawstyle="steps-post", label="monotone")
ax.set(xlabel="BMI", ylabel="progression")
ax.set(title=f"Banning falls pools {len(set(bmi))} levels into {len(set(monotone))}")
show(
    fig,
    "Disease progression against BMI. The mean at each distinct BMI zigzags wildly. The monotone "
    "fit is a rising staircase through the middle of the cloud.",
)

# %% [markdown]
# <slide more>Wherever the free levels would fall, neighbouring patients are pooled at their common mean, and that averaging removes variance. Distrust the outermost steps: the last patient has nobody to the right to pull a high value down.</slide>

# %% tags=["claim"]
assert np.allclose(rising, monotone)
assert np.allclose(progression.groupby(monotone).transform("mean"), monotone)
for rows, rise in [(50, 0), (442, 0), (442, 3)]:
    samples = np.linspace(0, rise, rows) + np.random.default_rng(0).normal(size=(60, rows))
    spread = np.var([IsotonicRegression().fit_transform(range(rows), s) for s in samples], axis=0)
    assert min(spread[0], spread[-1]) > 4 * spread[rows // 2]

# %% [markdown]
# ### By the group: the group lasso
#
# Finally, the thing that should be zero may be a whole set of numbers. <slide>A categorical variable enters a linear model by **one-hot coding**: one column for each of its levels, with a 1 in the rows at that level. We simulate 240 sales with six such variables, of which only season and product matter. To stop collecting a variable we need *all* its weights to be zero, but the lasso decides one column at a time.</slide>

# %%
sizes = {"season": 4, "product": 6, "shift": 3, "till": 8, "clerk": 12, "postcode": 30}
groups = np.repeat(range(6), list(sizes.values()))
effects = np.r_[np.linspace(-0.6, 0.6, 4), np.linspace(-0.45, 0.45, 6), np.zeros(53)]


def simulate_sales(seed, rows=240, noise=1):
    rng = np.random.default_rng(seed)
    X = np.hstack([np.eye(size)[rng.permutation(rows) % size] for size in sizes.values()])
    return data.standardize(X), X @ effects + rng.normal(0, noise, rows)


# %% [markdown]
# Here $D = I$ again. <slide lead>The **group lasso** charges each group $g$ of $p_g$ weights for its length, *not* squared:</slide>
#
# $$\frac{1}{2n}\lVert y - b - Xw\rVert^2 + \lambda\sum_g \sqrt{p_g}\,\lVert w_g\rVert.$$
#
# <slide more>The absolute value has a corner at zero. The graph of a length is a cone, with one sharp point, where the whole group is zero.</slide> <slide lead>Lesson 04's solver, ISTA, needs just one change. Take a gradient step of size η to a point $z$, as before. Then keep each group's direction, and apply the soft threshold $S$ to its *length*:</slide>
#
# $$w_g = S\big(\lVert z_g\rVert,\ \eta\lambda\sqrt{p_g}\big)\,\frac{z_g}{\lVert z_g\rVert}.$$
#
# <details><summary>Derivation: why only the length changes</summary>
#
# After the gradient step, ISTA minimizes $\frac12\lVert w_g - z_g\rVert^2 + \eta\lambda\sqrt{p_g}\,\lVert w_g\rVert$ for each group. All vectors of one length pay the same penalty, and the nearest of them to $z_g$ points the same way as $z_g$. For that vector the first term is $\frac12(\lVert w_g\rVert - \lVert z_g\rVert)^2$. What remains is a lasso in one number, the length, which $S$ solves.
#
# </details>


# %%
def group_lasso(X, y, groups, lam, iterations=100):
    """The weights, for centred columns. `groups` numbers each column's group, from 0."""
    H, pull = X.T @ X / len(y), X.T @ y / len(y)
    step, w = 1 / np.linalg.eigvalsh(H)[-1], np.zeros(X.shape[1])
    thresholds = step * lam * np.sqrt(np.bincount(groups))
    for _ in range(iterations):
        z = w + step * (pull - H @ w)
        lengths = np.sqrt(np.bincount(groups, weights=z**2))  # sums z² within each group
        shares = 1 - thresholds / np.maximum(lengths, thresholds)  # S(length) / length
        w = shares[groups] * z
    return w


# %% [markdown]
# scikit-learn has no such estimator. But with each column in a group of its own, ours must reduce to the lasso. We compare predictions, since a variable's one-hot columns are collinear, and different lasso weights can tie.

# %% tags=["nbval-check-output"]
codes, sales = simulate_sales(seed=0)
alone = group_lasso(codes, sales, np.arange(63), 0.1)
lasso = Lasso(**sklearn_args(Lasso, 0.1, n=240), tol=1e-8).fit(codes, sales)
print("groups of one: ", (sales.mean() + codes @ alone)[:6].round(3))
print("scikit-learn's:", lasso.predict(codes)[:6].round(3))

# %% [markdown]
# **Predict.** Four of the six variables are useless: shift (3 levels), till (8), clerk (12) and postcode (30). Which will the lasso find hardest to drop altogether?

# %% tags=["figure"]
# Explorer: the weights that the lasso and the group lasso keep.
tried = np.logspace(-2, -0.3, 35)
lasso_at = dict(zip(tried, path(codes, sales, tried, l1_ratio=1).coef))
group_at = {lam: group_lasso(codes, sales, groups, lam) for lam in tried}
variables, places = np.array(list(sizes)), np.arange(63) + 2 * groups

fig, axes = panels(rows=2, height=4.1, sharex=True, sharey=True)
for ax, title in zip(axes, ["Lasso", "Group lasso"]):
    for g in range(6):
        ax.axvspan(*places[groups == g][[0, -1]] + [-0.8, 0.8], color="#EEEEEE")
    ax.plot(places, effects / np.ptp(codes, axis=0), "_", color=BLACK, label="truth")
    ax.set(title=title, ylabel="weight", xlim=(-1.5, 73.5), ylim=(-0.45, 0.45))
axes[1].set_xticks([places[groups == g].mean() for g in range(6)], variables)


def draw(lam):
    kept = []
    for ax, w in zip(axes, [lasso_at[lam], group_at[lam]]):
        ax.plot(places[w != 0], w[w != 0], "o", color=BLUE, label="non-zero weight")
        kept.append(", ".join(variables[np.unique(groups[w != 0])]) or "nothing")
    return f"The lasso uses {kept[0]}. The group lasso uses {kept[1]}."


explore(
    fig,
    draw,
    "Weights of 63 one-hot columns in six groups. With a small penalty, both methods use all six "
    "variables.",
    lam=slider("λ", tried, start=0.01),
)

# %% [markdown]
# **Try this.** Raise λ until each method is rid of the postcode. What is left of season and product at that point?
#
# <details><summary>What you should see</summary>
#
# The group lasso drops the postcode in one go, while it still holds every level of season and product. The lasso needs a larger λ. <slide>By the time the lasso loses its last stray postcode, it has lost several real levels too.</slide>
#
# </details>
#
# <slide more>To the lasso, the postcode's thirty columns are thirty chances to match the noise. **The group lasso keeps or drops a variable whole.** That cuts both ways: to admit one unusual postcode, it must admit all thirty.</slide>
#
# <slide>Why $\sqrt{p_g}$? Collect the pulls on a group's columns in $c_g = X_g^\top e/n$, where $e$ is the residual.</slide> From $w_g = 0$ a step leads to $z_g = \eta c_g$. <slide more>The group stays at zero as long as $\lVert c_g\rVert \le \lambda\sqrt{p_g}$. Pure noise gives each column a pull of about $\sigma/\sqrt n$, and $p_g$ such pulls have a length $\sqrt{p_g}$ times that. So the hurdle grows as fast as the luck does.</slide> <slide lead>On pure noise, how often does the 30-level postcode get in ahead of the 3-level shift?</slide>

# %% tags=["nbval-check-output"] slide="printout"
pulls = codes.T @ np.random.default_rng(0).normal(size=(240, 5000)) / 240
entry_points = {  # the λ below which a variable gets in, given the pulls on its columns
    "lasso": lambda c: np.abs(c).max(axis=0),
    "group lasso without the root": lambda c: np.linalg.norm(c, axis=0),
    "group lasso": lambda c: np.linalg.norm(c, axis=0) / np.sqrt(len(c)),
}
for name, entry in entry_points.items():
    print(f"{name:29} {np.mean(entry(pulls[groups == 5]) > entry(pulls[groups == 2])):4.0%}")

# %% [markdown]
# <slide more>A fair contest would give 50%. The root, $\sqrt{p_g}$, removes most of the large variable's advantage, though not all.</slide>

# %% tags=["claim"]
for large, small in [(5, 2), (5, 0), (4, 2), (5, 1)]:
    wins = [
        np.mean(f(pulls[groups == large]) > f(pulls[groups == small]))
        for f in entry_points.values()
    ]
    assert 0.75 < wins[0] < wins[1] and 0.5 < wins[2] < 0.67
for lam, w in group_at.items():  # the optimality conditions
    pull = codes.T @ (sales - codes @ w) / 240
    for g in range(6):
        own, hurdle = groups == g, lam * np.sqrt(np.sum(groups == g))
        if w[own].any():
            assert np.allclose(pull[own], hurdle * w[own] / np.linalg.norm(w[own]), atol=1e-6)
        else:
            assert np.linalg.norm(pull[own]) <= hurdle
assert np.allclose(codes @ alone, codes @ lasso.coef_, atol=1e-4)
rid = [min(k for k, w in at.items() if not w[groups == 5].any()) for at in (lasso_at, group_at)]
assert rid[0] > rid[1]
for trial, (rows, noise) in enumerate([(240, 1), (240, 1), (120, 0.7), (600, 1), (600, 1.5)]):
    table = simulate_sales(trial, rows, noise)
    by_lasso = next(w for w in path(*table, tried, 1).coef if not w[groups == 5].any())
    by_groups = (group_lasso(*table, groups, lam) for lam in tried)
    by_group = next(w for w in by_groups if not w[groups == 5].any())
    assert by_group[:10].all() and np.count_nonzero(by_lasso[:10]) <= (8 if trial else 7)

# %% [markdown]
# ## Part 3 · The cost of the wrong structure
#
# *About 20 minutes.*
#
# ### Four assumptions meet four truths
#
# <slide>So far we have mostly matched the penalty to the truth. Now we mix them up: smoothing, total variation, the lasso and a monotone fit each meet a wave, steps, spikes and a climb. Each truth is observed once at each of $n$ points, with noise σ, and every penalty gets the λ that brings it closest, so bad tuning is no excuse.</slide>
#
# The first line holds the settings: when you have read this part, change them and run it again.

# %% change={"n, sigma, seed = 60, 0.3, 0": "n, sigma, seed = 45, 0.5, 1"}
n, sigma, seed = 60, 0.3, 0


def four_truths(n):
    x = np.arange(n) / n
    return {
        "wave": data.sine(x),
        "steps": np.array([0, 1, -1, 0.5])[(4 * x).astype(int)],
        "spikes": 2.0 * np.isin(range(n), [n // 6, n // 2, 4 * n // 5]),
        "climb": np.tanh(8 * (x - 0.5)),
    }


# %%
from scipy.optimize import isotonic_regression


def best_fits(truth, samples):
    """Each method's best fit to each row of `samples`."""
    p, lams = len(truth), np.logspace(-5, 2, 29)
    X, T, D = np.eye(p), np.tri(p)[:, 1:], differences(p, 2)
    candidates = {
        "smooth": np.stack([smooth(X, samples.T, D, lam).T for lam in lams], axis=1),
        "total variation": path(T, samples, lams, l1_ratio=1).predict(T),
        "lasso": path(X, samples, lams, l1_ratio=1).predict(X),
        "monotone": [[isotonic_regression(y).x] for y in samples],
    }
    return {name: np.array([closest(ws, truth) for ws in c]) for name, c in candidates.items()}


# %% [markdown]
# **Predict.** As the noise fades, which of the wrong assumptions will the data overrule?

# %% tags=["figure"]
# Explorer: four fits to one noisy sample of each truth.
truths, loudness = four_truths(n), np.arange(1, 21) / 20
noises = loudness[:, None] * np.random.default_rng(seed).normal(size=n)
fits_to = {shape: best_fits(truth, truth + noises) for shape, truth in truths.items()}
fig, axes = panels(4, height=2.9, sharey=True)
for ax, name in zip(axes, fits_to["wave"]):
    ax.set(title=name, xlim=(0, n - 1), xticks=[], ylim=(-2.4, 3))


def draw(shape, sigma):
    truth, k, errors = truths[shape], loudness.searchsorted(sigma), []
    for ax, (name, ws) in zip(axes, fits_to[shape].items()):
        ax.plot(truth + noises[k], ".", color=GREY, label="data")
        ax.plot(truth, **TRUTH, label="truth")
        ax.plot(ws[k], **FIT, label="fit")
        errors.append(f"{name} {np.mean((ws[k] - truth) ** 2):.4f}")
    return f"Error against the truth: {', '.join(errors)}."


explore(
    fig,
    draw,
    "Four fits to noisy steps. The smooth fit rounds them off, total variation finds them, the "
    "lasso follows the noise, and the monotone fit is nearly flat.",
    shape=switch("truth", truths.keys(), start="steps"),
    sigma=slider("noise σ", loudness, start=0.6),
)

# %% [markdown]
# **Try this.** (1) Look at the wave through total variation. (2) Lower σ as far as it goes.
#
# <details><summary>What you should see</summary>
#
# (1) <slide>Total variation makes the wave a staircase.</slide> (2) <slide more>As the noise fades, the three penalties follow the data, because a small λ lets them. The monotone fit stays as wrong as ever.</slide>
#
# </details>
#
# <slide more>**A penalty shows you its own structure, whether or not it is there.**</slide> <slide lead>Now average over 20 samples, and divide each error by that of using the raw data as the estimate.</slide>


# %%
def race(n, sigma, seed):
    noise, table = np.random.default_rng(seed).normal(0, sigma, (20, n)), []
    for truth in four_truths(n).values():
        table.append([np.mean((w - truth) ** 2) for w in best_fits(truth, truth + noise).values()])
    return np.array(table) / np.mean(noise**2)


# %% tags=["figure"]
# Figure: each method's error on each truth, at two levels of noise.
fig, axes = panels(2, height=3.3, sharey=True)
for ax, noise in zip(axes, [sigma, 3 * sigma]):
    table = race(n, noise, seed)
    ax.imshow(np.log10(table), cmap="RdBu_r", vmin=-2, vmax=2, aspect="auto")
    for (i, j), error in np.ndenumerate(table):
        weight = "bold" if error == table[i].min() else "normal"
        ax.text(j, i, f"{error:.2f}", ha="center", va="center", weight=weight)
    ax.set_xticks(range(4), ["smooth", "total\nvariation", "lasso", "monotone"])
    ax.set_yticks(range(4), list(four_truths(n)))
    ax.set(title=f"σ = {noise:.2g}: the worst choice scores {table.max():.1f}")
axes[0].set(ylabel="truth")
fig.suptitle("Error ÷ the raw data's error: above 1, a method does harm. The best is in bold")
show(
    fig,
    "Two tables of errors. Smoothing wins on the wave and the climb, total variation on steps and "
    "the lasso on spikes. With low noise a false monotone fit is far worse than the raw data.",
)

# %% [markdown]
# <slide>At low noise, the right structure removes about three quarters of the error or more, though it gains less with fewer points. A wrong penalty gives up some or nearly all of that gain, but at its best λ it does no harm, since λ can always go to zero. A wrong constraint has no such way out. **Evidence can outbid a price, but not a ban.**</slide>
#
# At high noise, almost any averaging helps, even a false ban, and the gap between smoothing and total variation narrows. Notice too that the climb is both monotone and smooth, and well-tuned smoothing does better on it: a true assumption need not be the most useful one.

# %% tags=["claim"]
for rows, trial in [(60, 0), (60, 1), (32, 2), (100, 3)]:
    quiet, loud = race(rows, 0.3, trial), race(rows, 0.9, trial)
    assert list(quiet.argmin(axis=1)) == [0, 1, 2, 0]
    assert quiet.min(axis=1).max() < (0.28 if rows >= 60 else 0.45)
    assert quiet[:, :3].max() < 1 and quiet[:3, 3].min() > 1 and loud.max() < 1
    assert loud[3, 0] < loud[3, 3]
    contrast = [np.abs(np.log(t[:2, 0] / t[:2, 1])) for t in (quiet, loud)]
    assert (contrast[1] < contrast[0]).all()
errors = {name: np.mean((ws[0] - truths["wave"]) ** 2) for name, ws in fits_to["wave"].items()}
assert errors.pop("monotone") > 0.4 and max(errors.values()) < 0.003
assert np.sum(np.abs(np.diff(fits_to["wave"]["total variation"][11])) < 1e-9) > 25

# %% [markdown]
# ### So did the Nile jump?
#
# <slide lead>Real data come without a truth, so we cross-validate. Our aim is to fill in a missing year, not to forecast, so each fold holds out every fifth year. We report each method's typical miss at its best λ, which flatters it a little (lesson 07).</slide>

# %%
methods = {
    "ridge": lambda rows, lam: fit(identity[rows], flow[rows], lam).predict(identity),
    "smooth": lambda rows, lam: smooth(identity[rows], flow[rows], differences(100, 2), lam),
    "total variation": lambda rows, lam: fit(steps[rows], flow[rows], lam, 1).predict(steps),
}


# %% tags=["nbval-check-output"] slide="printout"
def typical_miss(method, lam, K=5):
    folds = np.arange(100) % K == np.arange(K)[:, None]
    misses = np.concatenate([(method(~fold, lam) - flow)[fold] for fold in folds])
    return np.sqrt(np.mean(misses**2))


for name, method in methods.items():
    print(f"{name:16} {min(typical_miss(method, lam) for lam in np.logspace(-2, 2, 13)):.0f}")

# %% [markdown]
# <slide>Knowing the order of the years cuts the typical miss by about a fifth. But a wandering level and a sudden drop predict about equally well. The crisp picture of a change in 1899 says where the jump is *if* the river jumps. To argue that it did, you need more than this fit, such as rainfall records or the history of the gauge.</slide>

# %% tags=["claim"]
for K in (3, 5, 7):
    unordered, wandering, sudden = (
        min(typical_miss(each, lam, K) for lam in np.logspace(-2, 2, 13))
        for each in methods.values()
    )
    assert abs(wandering / sudden - 1) < 0.08 and 0.74 < wandering / unordered < 0.85

# %% [markdown]
# ## Summary
#
# <slide lead>Choose what should be small, and how to charge for it.</slide>
#
# | You believe that the weights are | What is small | The charge | What is free |
# |:--|:--|:--|:--|
# | smooth (spline) | second differences | $\lVert Dw\rVert^2$ | straight lines |
# | like their neighbours (graph) | a difference for each edge | $\lVert Dw\rVert^2$ | a constant on each connected piece |
# | rarely changing (total variation) | first differences | $\lVert Dw\rVert_1$ | constants |
# | never falling (monotone) | falls | the ban $Dw \ge 0$ | every rising sequence |
# | all or none (group lasso) | whole groups | $\sum_g \sqrt{p_g}\,\lVert w_g\rVert$ | only zero |
#
# <slide>Each penalty *assumes* a relation among the columns. That is *defensible* when it comes from outside $y$: a calendar, a map, the way a variable was coded. *Check* it on held-out data against a rival structure, since the shape of the fit mostly repeats what you assumed.</slide>
#
# ## Quick checks
#
# **1.** You penalize squared *third* differences with a huge λ. The fit becomes (a) zero, (b) a straight line, (c) the least-squares parabola.
#
# <details><summary>Answer</summary>
#
# **(c)**: a parabola has zero third differences, so all parabolas are free and the loss picks among them. (a) is the limit for $D = I$. (b) is free too, but fits less well.
#
# </details>
#
# **2.** A sequence rises from 0 to 6, in one jump or in six equal steps. Total variation charges (a) the same for both, (b) less for the jump, (c) less for the steps.
#
# <details><summary>Answer</summary>
#
# **(a)**: 6 either way. (b) is tempting because the fits have few jumps, but those come from the corner of the absolute value at zero, which removes jumps that the data barely support. (c) holds for squares: 6 against 36.
#
# </details>
#
# **3.** A colleague squares the group lengths, using $\sum_g \lVert w_g\rVert^2$. The result is (a) a harsher group lasso, (b) ridge, (c) the lasso.
#
# <details><summary>Answer</summary>
#
# **(b)**: the sum is $\lVert w\rVert^2$, whatever the groups. (a) fails because squaring rounds off the point of the cone, so nothing is dropped. (c) needs unsquared lengths and groups of one.
#
# </details>
#
# **To reflect on.** A graph penalty pulls each district's estimated disease rate toward its neighbours'. One small district has a real outbreak. What does your map show, and who bears the cost of the assumption?
#
# ## Further reading
#
# - Tibshirani and Taylor, [The solution path of the generalized lasso](https://doi.org/10.1214/11-AOS878) (2011), treats $\lVert Dw\rVert_1$ for any $D$, with an algorithm and degrees of freedom.
# - Friedman, Hastie and Tibshirani, [A note on the group lasso and a sparse group lasso](https://arxiv.org/abs/1001.0736) (2010), starts from Yuan and Lin's group lasso and adds zeros within groups.
# - SciPy's tutorial on [smoothing splines](https://docs.scipy.org/doc/scipy/tutorial/interpolate/smoothing_splines.html) covers two kinds, and an automatic choice of λ.
# - The Nile data are from Cobb, *The Problem of the Nile: Conditional Solution to a Changepoint Problem* (1978).
