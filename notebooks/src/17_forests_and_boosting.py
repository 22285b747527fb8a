# %% [markdown]
# # 17 · Forests and boosting
#
# *Where is the λ in a model made of trees?*
#
# <slide>Washington's bike-share scheme wants to know how many bikes will be rented in an hour, given the clock, the calendar and the weather.</slide> <slide more>We use the **forward folds** of lesson 07: each of the last four 30-day stretches of 2011 is forecast from the hours before it.</slide> To keep things quick, and to leave room for overfitting, we limit the data. <slide more>Three models made of trees each learn from only 700 of those earlier hours.</slide>

# %%
import numpy as np
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.model_selection import TimeSeriesSplit
from sklearn.tree import DecisionTreeRegressor

from lessonlib import data, path

# %% change={"n, seed = 700, 0": "n, seed = 200, 1"}
n, seed = 700, 0  # change these and run again: try n = 2000
hours = data.bikeshare()
columns = ["hr", "temp", "workingday", "season", "hum", "windspeed"]
table, rentals = hours[columns].to_numpy(np.float32), hours["bikers"].to_numpy(float)


# %%
def forward_folds(seed, noise=0, n=n):
    """Four of (X, y, X_new, y_new). Any `noise` is added to the training targets alone."""
    rng, folds = np.random.default_rng(seed), []
    for past, new in TimeSeriesSplit(4, test_size=30 * 24).split(table):
        rows = rng.choice(past, n, replace=False)
        y = rentals[rows] + rng.normal(0, noise, n)
        folds.append((table[rows], y, table[new], rentals[new]))
    return folds


def typical_miss(model, folds):
    squares = [(model.fit(X, y).predict(X_new) - y_new) ** 2 for X, y, X_new, y_new in folds]
    return np.sqrt(np.mean(squares))


# %%
folds = forward_folds(seed)
models = {
    "One tree": DecisionTreeRegressor(random_state=0),
    "A forest": RandomForestRegressor(50, random_state=0),
    "Boosting": GradientBoostingRegressor(max_depth=4, random_state=0),
}
misses = {name: typical_miss(model, folds) for name, model in models.items()}

# %% tags=["figure"]
# Figure: what each model expects on a working day, by hour and temperature.
from lessonlib.explorer import explore, slider, switch
from lessonlib.plots import BEST, BLACK, BLUE, FIT, GREEN, GREY, GUIDE, HELD_OUT, NOISE, POINTS
from lessonlib.plots import RED, TRAIN, TRUTH, curves, mark_off_frame, note, panels, show

clock, warmth = np.meshgrid(np.arange(24), np.linspace(0.1, 0.9, 81))
settings = np.tile(np.float32([0, 0, 1, 3, 0.6, 0.15]), (clock.size, 1))
settings[:, 0], settings[:, 1] = clock.ravel(), warmth.ravel()
fig, axes = panels(3, height=3.4, sharey=True)
for ax, (name, model) in zip(axes, models.items()):
    expected = model.predict(settings).reshape(clock.shape)
    mesh = ax.pcolormesh(clock, warmth, expected, vmin=0, vmax=550)
    ax.set(title=f"{name} misses by {misses[name]:.0f}", xlabel="hour", xticks=[0, 8, 12, 17, 23])
axes[0].set(ylabel="temperature", yticks=[0.15, 0.85], yticklabels=["cold", "hot"])
fig.colorbar(mesh, ax=axes, label="bikes an hour", pad=0.02)
show(
    fig,
    "Three maps of predicted rentals over hour and temperature, each with bright bands at 8 and "
    "17 hours. One tree's map is a patchwork of hard blocks, and it misses by the most. Those of "
    "the forest and of boosting are smoother.",
)

# %% [markdown]
# <slide more>All three have found the rush hours, though nobody told them to look. But the single tree's map is a patchwork, in which each patch repeats what happened in one training hour.</slide> <slide>The forest and boosting are built from *more* trees, and yet are calmer, and their typical miss (the root mean squared error) is roughly a quarter smaller. None of the three has a penalty. So what is holding them back?</slide>

# %% tags=["claim"]
assert all(0.68 < misses[name] / misses["One tree"] < 0.82 for name in ("A forest", "Boosting"))
assert np.isin(models["One tree"].predict(settings), folds[-1][1]).mean() > 0.95
from sklearn.base import clone

tree, *many = (typical_miss(clone(model), forward_folds(1)) for model in models.values())
assert max(many) < 0.88 * tree

# %% [markdown]
# **After this lesson you can** build a forest and a booster from single trees, recognize ridge and the lasso among their settings, decide which settings to tune first, and find them in scikit-learn, XGBoost and LightGBM.
#
# **You need** bias and variance from [lesson 02](02_model_complexity.ipynb), the shrinkage factor of [lesson 03](03_ridge_geometry_and_svd.ipynb), the path of [lesson 04](04_lasso_and_sparsity.ipynb) and the folds of [lesson 07](07_cross_validation_without_leakage.ipynb). **New symbols:** a tree $f$, the number $m$ of trees in a forest, and a leaf $g$ with $n_g$ rows and value $w_g$.
#
# ## Part 1 · Trees and forests
#
# *About 30 minutes.*
#
# ### Depth and leaf size
#
# <slide>A **decision tree** cuts the rows in two with a question such as "is the hour before 7?". It tries every column and every threshold, and keeps the cut that leaves the least squared error around the two means. Then it cuts each part again. The final parts are its **leaves**, and it predicts the mean of the leaf that a new row falls in.</slide> (With 0/1 labels that mean is a probability, so trees classify too.)
#
# <slide>Left alone, a tree cuts until each leaf is fitted perfectly. We can limit its **depth**, the number of questions in a row, or set a smallest **leaf size**. We try both on the noisy sine of lesson 02.</slide>


# %%
def grow(X, y, rng=0, **limits):
    tree = DecisionTreeRegressor(random_state=rng, **limits)
    return tree.fit(X, y, check_input=False)  # quicker, but X has to be float32


# %%
sine_sigma, grid = 0.4, np.linspace(0, 1, 400, dtype=np.float32)[:, None]
places, heights = data.noisy_sine(120, sine_sigma, seed=seed)
places = np.float32(places[:, None])


def sine_error(predictions):
    """The expected squared error on new points, from predictions on the grid."""
    return sine_sigma**2 + np.mean((predictions - data.sine(grid[:, 0])) ** 2, axis=-1)


# %% [markdown]
# **Predict.** At depth 16 the tree passes through every point. If you allow that depth, but insist on ten rows in each leaf, will it still overfit?

# %% tags=["figure"]
# Explorer: one tree on the noisy sine, and its errors at every depth.
depths, leaf_sizes = np.arange(1, 17), [1, 2, 5, 10, 20, 40]
sine_trees = {
    leaf: [grow(places, heights, max_depth=depth, min_samples_leaf=leaf) for depth in depths]
    for leaf in leaf_sizes
}
on_grid = {leaf: np.array([t.predict(grid) for t in row]) for leaf, row in sine_trees.items()}
on_training = {
    leaf: [np.mean((t.predict(places) - heights) ** 2) for t in row]
    for leaf, row in sine_trees.items()
}


def plot_sine(ax):
    ax.plot(places, heights, **POINTS | {"markersize": 2.5, "alpha": 0.4})
    ax.plot(grid, data.sine(grid), **TRUTH)
    ax.set(xlabel="x", ylabel="y", ylim=(-2.1, 2.1))


def frame_errors(ax, **frame):
    ax.axhline(sine_sigma**2, **NOISE, label="noise floor")
    ax.set(ylabel="mean squared error", ylim=(-0.01, 0.42), **frame)


fig, (left, right) = panels(2, height=3.4)
plot_sine(left)
frame_errors(right, xlabel="depth", xlim=(0.5, 16.5), xticks=[1, 4, 8, 12, 16])


def draw(depth, leaf):
    errors, here = sine_error(on_grid[leaf]), {"marker": "o", "markevery": [depth - 1]}
    left.plot(grid, on_grid[leaf][depth - 1], **FIT, linewidth=1.3, label="tree")
    right.plot(depths, on_training[leaf], **TRAIN, **here, label="training")
    right.plot(depths, errors, **HELD_OUT, **here, label="new points")
    count = sine_trees[leaf][depth - 1].get_n_leaves()
    return f"{count} leaves. Error on new points: {errors[depth - 1]:.2f}."


explore(
    fig,
    draw,
    "A deep tree jumps from point to point around a sine. With depth, its training error falls to "
    "zero, while its error on new points dips and then rises to twice the noise floor.",
    depth=slider("depth", depths, start=16),
    leaf=slider("leaf size", leaf_sizes, start=1),
)

# %% [markdown]
# **Try this.** Tame the tree with depth alone. Then go back to 16, and tame it with leaf size alone.
#
# <details><summary>What you should see</summary>
#
# <slide>A depth near 3 works, and so does a leaf size near 10.</slide> With that leaf size both error curves go flat, because the tree runs out of legal cuts before it runs out of depth.
#
# </details>
#
# <slide more>**Depth and leaf size both do λ's job, on different assumptions.** Depth says that a few questions are enough, but lets a leaf rest on one odd row. Leaf size allows any amount of detail where rows are plentiful, and makes every prediction a mean of several.</slide>

# %% tags=["claim"]
assert sine_trees[1][-1].get_n_leaves() > 115 and np.ptp(on_training[10][8:]) == 0
for rows in (80, 120, 300):
    x, samples = data.noisy_sine(rows, sine_sigma, seed=1, draws=10)
    free, shallow, leafy = (
        np.mean([sine_error(grow(np.float32(x[:1].T), y, **k).predict(grid)) for y in samples])
        for k in ({}, {"max_depth": 3}, {"min_samples_leaf": 10})
    )
    assert max(shallow, leafy) < 0.75 * free and abs(free / sine_sigma**2 - 2) < 0.2

# %% [markdown]
# ### Averaging away the variance
#
# <slide>A deep tree has little bias and much variance, and averaging reduces variance. We have only one sample, so we imitate others. A **bootstrap** sample draws $n$ rows from ours with replacement, repeating some and missing about a third. Averaging one tree per bootstrap sample is called **bagging**.</slide> The `RandomForestRegressor` of the opening is this same loop.


# %%
def forest(X, y, X_new, m, **limits):
    """One row of predictions for each tree. The forest predicts their mean."""
    rng = np.random.RandomState(0)
    trees = [grow(X[rows], y[rows], rng, **limits) for rows in rng.choice(len(y), (m, len(y)))]
    return np.array([tree.predict(X_new, check_input=False) for tree in trees])


# %% [markdown]
# <slide lead>How much variance does bagging remove? Fix a new row, and imagine repeating the whole study, data and all. Each tree's prediction has the same variance, $\operatorname{Var} f$, and any two have some correlation ρ, since they share their data.</slide> The variance of a sum of $m$ has $m$ terms $\operatorname{Var} f$ and $m(m-1)$ terms $\rho\operatorname{Var} f$. Divide by $m^2$. <slide more lead>For a forest that averages $m$ trees,</slide>
#
# $$\operatorname{Var}(\text{forest}) = \Big(\rho + \frac{1 - \rho}{m}\Big)\operatorname{Var} f.$$
#
# <slide>The bias is that of one tree, whatever $m$ is. So **more trees never raise a forest's expected squared error**, but they cannot remove the share ρ of the variance.</slide> <slide>To lower ρ, the trees must disagree more. A **random forest** makes them: at each cut a tree may choose among only `max_features` columns, drawn at random. We measure this in a simulated world with ten columns, of which three matter.</slide>

# %%
w_true = np.r_[1, 1, 1, np.zeros(7)]
new_rows = np.float32(data.linear_data(300, w_true, correlation=0.3, seed=99)[0])


def forests(sigma, draws, m, rows=200, seed=seed, **limits):
    """Predictions, indexed by data set, tree and new row."""
    Xs, ys = data.linear_data(rows, w_true, sigma=sigma, correlation=0.3, seed=seed, draws=draws)
    return np.array([forest(np.float32(X), y, new_rows, m, **limits) for X, y in zip(Xs, ys)])


# %% tags=["figure"]
# Figure: bagged trees on the sine, and a forest's variance as trees are added.
bagged, counts = forest(places, heights, grid, 32), np.arange(1, 33)
fig, (left, right) = panels(2, height=3.3)
curves(left, grid[:, 0], bagged, color=GREY, alpha=0.2)
left.plot(grid, data.sine(grid), **TRUTH)
left.plot(grid, bagged.mean(axis=0), **FIT, linewidth=1.3)
left.set(xlabel="x", ylabel="y", title="32 bagged trees, and their mean")
variances = {}
for features, look, marker, side in [(10, HELD_OUT, "s", 5), (2, FIT, "o", -4)]:
    each = forests(3, 8, len(counts), max_features=features)
    one, whole = each.var(axis=0, ddof=1).mean(), each.mean(axis=1).var(axis=0, ddof=1).mean()
    rho = (len(counts) * whole / one - 1) / (len(counts) - 1)
    measured = (each.cumsum(axis=1) / counts[:, None]).var(axis=0, ddof=1).mean(axis=1)
    variances[features] = measured, one * (rho + (1 - rho) / counts), rho
    right.loglog(counts, variances[features][1], **look)
    right.plot(counts, measured, marker, color=look["color"], markersize=3.5)
    label = f"{features} columns a cut: ρ = {rho:.2f}"
    note(right, label, (32, 3.6) if side > 0 else (16, measured[-1]), (-1, side), **look)
right.set(
    xlabel="trees m", ylabel="variance", ylim=(0.5, 16), title="Variance falls toward a floor"
)
right.set_xticks([1, 2, 4, 8, 16, 32], [1, 2, 4, 8, 16, 32])
right.set_yticks([0.5, 1, 2, 4, 8, 16], [0.5, 1, 2, 4, 8, 16])
right.minorticks_off()
show(
    fig,
    "On the left, the mean of many jagged trees is still jagged, but less so. On the right, "
    "variance falls as trees are added, and falls further with two columns a cut than with ten.",
)

# %% [markdown]
# <slide more>On the one-column sine the trees agree too well, and their mean stays jagged. With ten columns, averaging removes most of the variance, and more still when each cut sees only two.</slide> The dots are measured, and the lines are the formula.

# %% tags=["claim"]
for measured, formula, _ in variances.values():
    assert np.allclose(measured, formula, rtol=0.15) and measured[-1] < measured[0] / 5
assert variances[2][2] < 0.75 * variances[10][2]
assert sine_error(bagged.mean(axis=0)) > sine_error(on_grid[10][-1])
X, y, X_new, y_new = folds[-1]
ours, theirs = forest(X, y, X_new, 50).mean(axis=0), models["A forest"].predict(X_new)
reseeded = RandomForestRegressor(50, random_state=1).fit(X, y).predict(X_new)
assert np.std(ours - theirs) < 1.5 * np.std(reseeded - theirs)

# %% [markdown]
# ### `max_features` is a penalty
#
# <slide>Making the trees disagree has a price. A tree that is kept from the useful columns spends cuts on useless ones, so its leaves mix high targets with low ones. To see the net effect, we score the forest against the truth.</slide> Our forests are small, so we subtract the part of the error that more trees would remove: the variance among one forest's trees, divided by $m$.


# %%
def distance_from_truth(each):
    removable = each.var(axis=1, ddof=1) / each.shape[1]
    return np.mean((each.mean(axis=1) - new_rows @ w_true) ** 2 - removable)


# %% [markdown]
# **Predict.** With little noise, it is best to let every cut see all ten columns. What happens to the cloud of predictions when a cut sees only one? Is there a noise level at which you would want that?

# %% tags=["figure"]
# Explorer: a forest's predictions against the truth, and its error over max_features.
offered, sigmas, truth = [1, 2, 4, 10], [0.5, 2, 5], new_rows @ w_true
runs = {
    (sigma, leaf): [forests(sigma, 8, 12, max_features=k, min_samples_leaf=leaf) for k in offered]
    for sigma in sigmas
    for leaf in (1, 15)
}
distances = {
    key: np.array([distance_from_truth(each) for each in run]) for key, run in runs.items()
}
clouds = {key: [each.mean(axis=1) for each in run] for key, run in runs.items()}


def plot_distances(ax, sigma, leaf, **look):
    ax.plot(offered, distances[sigma, leaf], **look)
    ax.plot(offered[distances[sigma, leaf].argmin()], distances[sigma, leaf].min(), **BEST)


def frame_distances(ax):
    ax.set(xscale="log", xlim=(0.85, 11.5), xlabel="max_features")
    ax.set_xticks(offered, offered)
    ax.minorticks_off()


fig, (left, right) = panels(2, height=3.4)
left.plot([-6, 6], [-6, 6], **TRUTH)
left.set(xlabel="truth", ylabel="forest's prediction", xlim=(-6, 6), ylim=(-6, 6))
frame_distances(right)
right.set(ylabel="squared distance from truth", ylim=(0, 4.2))


def draw(features, sigma, leaf):
    at = offered.index(features)
    cloud = clouds[sigma, leaf][at]
    left.plot(truth, cloud[0], ".", color=BLUE, alpha=0.5)
    plot_distances(right, sigma, leaf, **HELD_OUT, marker="o", markevery=[at], markersize=9)
    slope = np.polyfit(truth, cloud.mean(axis=0), 1)[0]
    return f"Predictions rise {slope:.2f} for each unit of truth. The star is the best setting."


explore(
    fig,
    draw,
    "With little noise and all ten columns, predictions lie close to the diagonal, and the error "
    "is lowest at the largest max_features.",
    features=slider("max_features", offered, start=10),
    sigma=slider("noise σ", sigmas, start=0.5),
    leaf=switch("leaf size", {"1": 1, "15": 15}),
)

# %% [markdown]
# **Try this.** (1) Lower `max_features` to 1. (2) Raise σ to 5, and follow the star. (3) Then switch to leaves of 15 rows.
#
# <details><summary>What you should see</summary>
#
# (1) The cloud tilts toward the horizontal. <slide lead>With one column a cut, predictions shrink toward the mean, as under ridge.</slide> (2) <slide more lead>In heavy noise the star, the best setting, moves to few columns.</slide> (3) The best error is a little lower, and offering more columns now costs little, since the leaves do the shrinking.
#
# </details>

# %% tags=["figure"]
# Figure: error over max_features with little noise and with much.
fig, axes = panels(2, height=2.9)
for ax, sigma in zip(axes, [sigmas[0], sigmas[-1]]):
    for leaf, look in [(1, HELD_OUT), (15, FIT | {"linestyle": "--"})]:
        plot_distances(ax, sigma, leaf, **look)
        side = 8 if (leaf == 1) == (sigma == sigmas[-1]) else -10
        note(ax, f"leaf size {leaf}", (10, distances[sigma, leaf][-1]), (-10, side), **look)
    frame_distances(ax)
    best = offered[distances[sigma, 1].argmin()]
    ax.set(title=f"σ = {sigma}: deep trees do best with {best} of 10 columns")
    ax.set(ylim=(0, 1.25 * max(distances[sigma, leaf].max() for leaf in (1, 15))))
axes[0].set_ylabel("squared distance from truth")
show(
    fig,
    "With little noise, error falls as max_features rises, and small leaves are best. With much "
    "noise, deep trees do best with few columns, and large leaves do at least as well.",
)

# %% [markdown]
# <slide>**A small `max_features` shrinks the predictions, and like a large λ it pays when the noise is large.** It is not the only way to shrink: in noise, larger leaves do at least as well. And scikit-learn's `RandomForestRegressor` offers every column unless you say otherwise, so its default is plain bagging.</slide>

# %% tags=["claim"]
assert RandomForestRegressor().max_features == 1.0
assert distances[0.5, 1].argmin() == 3 and distances[5, 1].argmin() < 2
assert np.ptp(distances[5, 15][1:]) < np.ptp(distances[5, 1][1:]) / 2
assert distances[5, 15].min() < distances[5, 1].min()
for rows in (100, 400):
    for sigma in (0.5, 5):
        few, every = (forests(sigma, 3, 12, rows, 1, max_features=k) for k in (2, 10))
        assert (distance_from_truth(few) < distance_from_truth(every)) == (sigma == 5)
        slopes = [np.polyfit(truth, each.mean(axis=(0, 1)), 1)[0] for each in (few, every)]
        assert slopes[0] < slopes[1]
    leafy = forests(5, 3, 12, rows, 1, min_samples_leaf=15)
    assert distance_from_truth(leafy) < distance_from_truth(few)

# %% [markdown]
# ## Part 2 · Boosting
#
# *About 35 minutes.*
#
# ### Gradient descent with trees
#
# <slide lead>A forest starts from trees that fit too much. **Gradient boosting** starts from the mean, which fits too little, and repairs it in **rounds**. In round $t$ it fits a small tree $f_t$ to the residuals $e = y - \hat y$, and adds a fraction η of it, the **learning rate**:</slide>
#
# $$\hat y \leftarrow \hat y + \eta\, f_t(x).$$
#
# <slide>Boosting is lesson 01's gradient descent, on the predictions themselves. The slope of $\frac12(y_i - \hat y_i)^2$ in $\hat y_i$ is $-e_i$, so the residuals point downhill. The tree turns that direction into a rule that new rows can follow too. For another loss, fit the tree to minus that loss's slope.</slide>
#
# The code has two extras for later: a `penalty` on the leaves, and the `share` of rows that each tree sees.


# %%
def leaf_values(leaf, e, penalty):
    """The mean residual in each numbered leaf, when the penalty is 0."""
    return np.bincount(leaf, e) / np.maximum(np.bincount(leaf) + penalty, 1)


# %%
def boost(X, y, X_new, eta=0.3, penalty=0, share=1, max_depth=4, **limits):
    """Yield the predictions for X_new after 0, 1, 2, ... rounds, without end."""
    rng, e, predictions = np.random.RandomState(0), y - y.mean(), np.full(len(X_new), y.mean())
    while True:
        yield predictions
        seen = rng.rand(len(y)) < share
        tree = grow(X[seen], e[seen], rng, max_depth=max_depth, **limits).tree_
        leaf = tree.apply(X)  # the number of the leaf that each row falls in
        w = leaf_values(leaf[seen], e[seen], penalty)
        e, predictions = e - eta * w[leaf], predictions + eta * w[tree.apply(X_new)]


# %% tags=["nbval-check-output"]
from itertools import islice

ours = list(islice(boost(places, heights, grid, eta=0.1, max_depth=2), 51))[-1]
theirs = GradientBoostingRegressor(n_estimators=50, learning_rate=0.1, max_depth=2)
print("As scikit-learn's:", np.allclose(ours, theirs.fit(places, heights).predict(grid)))

# %% [markdown]
# **Predict.** A forest can only gain from more trees. Is that true of boosting? And if η is ten times smaller, how many more rounds will it need to reach the same fit?

# %% tags=["figure"]
# Explorer: boosting on the noisy sine, round by round.
rounds = [1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500]
everywhere, stages = np.vstack([grid, places]), {}
for eta in [0.03, 0.1, 0.3, 1]:
    staged = np.array(list(islice(boost(places, heights, everywhere, eta, max_depth=2), 501)))
    stages[eta] = np.split(staged, [len(grid)], axis=1)
stage_errors = {
    eta: (np.mean((fitted - heights) ** 2, axis=1), sine_error(curve))
    for eta, (curve, fitted) in stages.items()
}
fig, (left, right) = panels(2, height=3.4)
plot_sine(left)
frame_errors(right, xlabel="round t", xscale="log", xlim=(0.9, 550))
right.set_xticks([1, 10, 100], [1, 10, 100])


def draw(t, eta):
    training, new = stage_errors[eta]
    so_far, tip = np.arange(1, t + 1), {"marker": "o", "markevery": [-1]}
    left.plot(grid, stages[eta][0][t], **FIT, linewidth=1.3, label="sum of trees")
    right.plot(so_far, training[so_far], **TRAIN, **tip, label="training")
    right.plot(so_far, new[so_far], **HELD_OUT, **tip, label="new points")
    mark_off_frame(right, [t], [new[t]], **HELD_OUT)
    return f"Error on new points: {new[t]:.2f}. The best round so far was {new[: t + 1].argmin()}."


explore(
    fig,
    draw,
    "After three rounds, a sum of small trees is a low staircase that has begun to follow the "
    "sine. Both errors are falling.",
    t=slider("rounds t", rounds, start=3),
    eta=slider("rate η", stages, start=0.3),
)

# %% [markdown]
# **Try this.** Go to 500 rounds, and read off the best one. Then do the same with η = 0.03, and with η = 1.
#
# <details><summary>What you should see</summary>
#
# <slide>At η = 0.3 the error is lowest within about ten rounds, and ends near that of one deep tree. At 0.03 the same curve appears about ten times later. At 1 the best comes within five rounds, and is worse.</slide>
#
# </details>
#
# <slide>**Boosting overfits if it runs for long enough, so the number of rounds is its λ**, in reverse: more rounds, less restraint. We choose the number by **early stopping**. Watch the error on held-out rows, give up when it has not improved for a while (the **patience**), and go back to the best round.</slide> <slide lead>We stop early on the bike rentals, at three rates.</slide> The four folds advance together.


# %%
def error_by_round(folds, patience=20, **knobs):
    runs = [boost(X, y, X_new, **knobs) for X, y, X_new, _ in folds]
    actual, errors = np.array([fold[3] for fold in folds]), []
    for predictions in zip(*runs):
        errors.append(np.sqrt(np.mean((actual - predictions) ** 2)))
        if len(errors) - np.argmin(errors) > patience:
            return np.array(errors)


# %%
by_rate = {eta: error_by_round(folds, eta=eta) for eta in (1, 0.3, 0.1)}

# %% tags=["figure"]
# Figure: forward error on the bikes for three rates, over rounds and over rate times rounds.
looks = [HELD_OUT | {"linestyle": "-."}, {"color": GREEN, "linestyle": "--"}, FIT]
fig, (left, right) = panels(2, height=3.1, sharey=True)
for (eta, errors), look in zip(by_rate.items(), looks):
    elapsed = np.arange(len(errors))
    for ax, times in [(left, elapsed), (right, eta * elapsed)]:
        ax.semilogx(times[1:], errors[1:], **look)
        ax.plot(times[errors.argmin()], errors.min(), **BEST)
    at = min(6, elapsed[-1]) if eta < 1 else elapsed[-1]
    note(left, f"η = {eta}", (at, errors[at]), (-5, -5) if eta == 0.3 else (3, 3), **look)
left.set(xlabel="round t", ylabel="typical miss, bikes an hour", xlim=(0.8, 250))
left.set_title("A small rate is slower")
for ax in (left, right):
    ax.xaxis.set_major_formatter("{x:g}")
gain = 1 - by_rate[0.1].min() / by_rate[1].min()
right.set(xlabel="η × t", title=f"but gets {gain:.0%} lower than η = 1")
show(
    fig,
    "Held-out error over rounds for three rates. A rate of 1 stalls early at a high error. Rates "
    "of 0.3 and 0.1 go much lower, and nearly coincide when plotted over rate times rounds.",
)

# %% [markdown]
# <slide>**Once η is small, the fit depends mostly on the product $\eta t$.** A rate of 1 is different: it commits in full to each tree, accidents included, and no stopping point makes up for that. So take a rate as small as you can wait for, and let early stopping set the rounds.</slide>

# %% tags=["claim"]
best = {eta: new.argmin() for eta, (_, new) in stage_errors.items()}
assert best[1] <= 5 and best[0.3] <= 12 and 7 < best[0.03] / best[0.3] < 14
assert stage_errors[1][1].min() > stage_errors[0.03][1].min()
assert np.isclose(stage_errors[0.3][1][-1], sine_error(on_grid[1][-1]), rtol=0.05)
other = {eta: error_by_round(forward_folds(1), eta=eta) for eta in by_rate}
for errors in (by_rate, other):
    assert errors[0.1].min() < 0.85 * errors[1].min()
    assert np.allclose(errors[0.3][:30], errors[0.1][:90:3], rtol=0.1)

# %% [markdown]
# ### Small steps follow the lasso
#
# <slide>Why should small steps help? Replace the trees by something that we understand: each round fits the residuals with the single best *column*. On standardized columns that is the one with the largest pull $c_j = X_j^\top e/n$, and its least-squares weight is $c_j$ itself, of which we add the fraction η. Boosting then becomes **forward stagewise regression**.</slide> <slide lead>We run stagewise on the diabetes table, and lay it over the lasso's path, matching the two by the total size of their weights.</slide>


# %%
def stagewise(X, y, eta, steps):
    weights = np.zeros((steps + 1, X.shape[1]))
    for t in range(steps):
        pulls = X.T @ (y - y.mean() - X @ weights[t]) / len(y)
        j = np.abs(pulls).argmax()
        weights[t + 1] = weights[t]
        weights[t + 1, j] += eta * pulls[j]
    return weights


# %%
patients, progression = (each.to_numpy() for each in data.diabetes())
patients = data.standardize(patients)
lasso = path(patients, progression, np.geomspace(46, 0.01, 200), l1_ratio=1).coef
walks = {1: stagewise(patients, progression, 1, 300)}
walks[0.01] = stagewise(patients, progression, 0.01, 15_000)

# %% tags=["figure"]
# Figure: forward stagewise on the diabetes table, over the lasso's path.
fig, axes = panels(2, height=3.5, sharey=True)
titles = ["η = 1 lurches", "η = 0.01 follows the lasso most of the way"]
for ax, walk, title in zip(axes, walks.values(), titles):
    wide = {"color": RED, "linewidth": 4.5, "alpha": 0.3, "label": "lasso (wide)"}
    curves(ax, np.abs(lasso).sum(axis=1), lasso.T, **wide)
    curves(ax, np.abs(walk).sum(axis=1), walk.T, alpha=1, linewidth=1.1, label="stagewise (thin)")
    ax.set(xlabel="sum of absolute weights", xlim=(0, 111), ylim=(-18, 48), title=title)
axes[0].set_ylabel("weight")
note(axes[1], "here the paths part", (103, -9), (-8, 98))
show(
    fig,
    "With a rate of 1, stagewise weights jump far from the lasso's path. With a rate of 0.01 they "
    "lie on it until the absolute weights sum to about 100, and then some drift away.",
)

# %% [markdown]
# <slide>With η = 1 the first column takes all the credit that it can. With a small η a column advances only until another column pulls as hard, and then they take turns. So the columns in use keep equal pulls, and the rest pull less. That is lesson 04's condition for the lasso, with the common pull as λ.</slide> <slide>**Slow boosting, stopped early, is close to a lasso**, whose columns are all the small trees that could be grown.</slide>
#
# <slide more>It is not exactly a lasso. Stagewise only ever moves a weight in the direction of its pull. The lasso may also move one the other way, back toward zero, when other columns take over its work.</slide> The paths part where that first happens, which is sooner when columns are strongly correlated, as trees are.

# %% tags=["claim"]


def gap(walk, lasso, size):
    first, second = (w[np.abs(np.abs(w).sum(axis=1) - size).argmin()] for w in (walk, lasso))
    return np.abs(first - second).max()


assert max(gap(walks[0.01], lasso, size) for size in range(10, 90, 10)) < 1
assert gap(walks[0.01], lasso, 105) > 1.5 and gap(walks[1], lasso, 45) > 15
gaps = {}
for correlation in (0, 0.9):
    Xs, ys = data.linear_data(40, np.cos(np.arange(20)), correlation=correlation, seed=0, draws=3)
    for X, y in zip(map(data.standardize, Xs), ys):
        exact = path(X, y, np.geomspace(3, 1e-3, 300), l1_ratio=1).coef
        gaps.setdefault(correlation, []).append(gap(stagewise(X, y, 0.02, 3000), exact, 6))
assert np.mean(gaps[0]) < np.mean(gaps[0.9])

# %% [markdown]
# ### Ridge on the leaves
#
# <slide lead>Once its cuts are fixed, a tree is a linear model, with a 0/1 column and a weight $w_g$ for each leaf $g$. So it can have a ridge penalty. No row is in two leaves, so each leaf is a problem of its own, with $n_g$ rows and a mean residual $\bar e_g$:</slide>
#
# $$\frac1{2n}\sum_{i \in g}(e_i - w_g)^2 + \frac\lambda2 w_g^2 \quad\Longrightarrow\quad \hat w_g = \frac{\sum_{i\in g} e_i}{n_g + n\lambda} = \frac{n_g}{n_g + n\lambda}\,\bar e_g.$$
#
# (Set the derivative, $(n_g w_g - \sum e_i)/n + \lambda w_g$, to zero.) <slide>The share $n_g/(n_g + n\lambda)$ is lesson 03's shrinkage factor with $d_j^2 = n_g$. Boosting libraries set $n\lambda$ as one number, the **leaf penalty**. It reads as a number of imaginary rows with residual zero, added to every leaf.</slide> Our `penalty` is the same number, and we check it on the leaves of scikit-learn's faster booster.

# %% tags=["nbval-check-output"]
from sklearn.ensemble import HistGradientBoostingRegressor

one_round = HistGradientBoostingRegressor(max_iter=1, learning_rate=1, l2_regularization=30)
added = one_round.fit(table, rentals).predict(table) - rentals.mean()
their_values, their_leaf = np.unique(added, return_inverse=True)
our_values = leaf_values(their_leaf, rentals - rentals.mean(), penalty=30)
print("The same leaf values:", np.allclose(our_values, their_values, atol=1e-3))

# %% [markdown]
# <slide lead>To see what the penalty is for, we spoil the bikes' training counts with noise twice as large as their own spread, and grow one tree.</slide>

# %%
noisy_folds = forward_folds(seed, noise=2 * rentals.std())
noisy_X, noisy_y = noisy_folds[-1][:2]
noisy_leaf = np.unique(grow(noisy_X, noisy_y, max_depth=6).apply(noisy_X), return_inverse=True)[1]
free, shrunk = (leaf_values(noisy_leaf, noisy_y - noisy_y.mean(), each) for each in (0, 30))

# %% tags=["figure"]
# Figure: the value of each leaf against its size, before and after the penalty.
sizes = np.bincount(noisy_leaf)
fig, ax = panels(height=3.2)
ax.axhline(0, **GUIDE)
ax.vlines(sizes, shrunk, free, color=GREY, linewidth=0.6)
ax.semilogx(sizes, free, "o", color=RED, fillstyle="none", label="mean residual")
ax.semilogx(sizes, shrunk, "o", color=BLUE, label="with a penalty of 30")
ax.set(xlabel="rows in the leaf", ylabel="value of the leaf")
ax.set_xticks([1, 3, 10, 30, 100], [1, 3, 10, 30, 100])
ax.set_title("The wildest leaves are the smallest, and the penalty all but erases them")
show(
    fig,
    "Leaves of one or two rows have values of many hundreds, and the penalty pulls them nearly to "
    "zero. Large leaves have modest values and keep most of them.",
)

# %% [markdown]
# <slide>**The rate shrinks every leaf alike; the penalty shrinks a leaf by how little evidence it has.** The penalty is a soft version of a smallest leaf size.</slide> The libraries also use it when they choose the cuts, which ours does not. You will write that step in the exercises.

# %% tags=["claim"]
assert sizes[np.abs(free).argmax()] <= 2 and np.abs(free).max() > 500

# %% tags=["claim", "identity"]
from sklearn.linear_model import Ridge

ridge = Ridge(30, fit_intercept=False).fit(np.eye(len(free))[noisy_leaf], noisy_y - noisy_y.mean())
assert np.allclose(ridge.coef_, shrunk) and np.allclose(our_values, their_values, atol=1e-3)
assert np.allclose(ours, theirs.predict(grid))

# %% [markdown]
# ## Part 3 · Which knob matters?
#
# *About 20 minutes.*
#
# ### One change at a time
#
# <slide>We start boosting from η = 0.3 and depth 4, and turn one knob at a time. Every run gets its own early stopping, so a knob earns nothing by merely slowing the fit. We do it on the real bike counts and on the spoiled ones, scoring both against the real counts to come.</slide>

# %%
changes = {
    "rate 1": {"eta": 1},
    "rate 0.1": {"eta": 0.1},
    "depth 1": {"max_depth": 1},
    "depth 8": {"max_depth": 8},
    "half of the rows": {"share": 0.5},
    "3 of 6 columns a cut": {"max_features": 3},
    "leaf size 20": {"min_samples_leaf": 20},
    "leaf penalty 30": {"penalty": 30},
    "leaf size and penalty": {"min_samples_leaf": 20, "penalty": 30},
}


# %%
def race(folds):
    """The typical miss at the start, and the percentage that each change adds to it."""
    start, *others = (error_by_round(folds, **knobs).min() for knobs in [{}, *changes.values()])
    return start, dict(zip(changes, 100 * (np.array(others) / start - 1)))


results = {"Real counts": race(folds), "With heavy noise": race(noisy_folds)}

# %% tags=["figure"]
# Figure: what each change does to the forward error.
fig, axes = panels(2, height=3.5, sharex=True, sharey=True)
for ax, (name, (start, added_by)) in zip(axes, results.items()):
    colors = [BLUE if value < 0 else RED for value in added_by.values()]
    bars = ax.barh(list(added_by), list(added_by.values()), color=colors)
    ax.bar_label(bars, [f"{round(value):+d}%" for value in added_by.values()], padding=3)
    ax.axvline(0, color=BLACK, linewidth=0.9)
    ax.set(title=f"{name}: a miss of {start:.0f} at the start", xlabel="change in the error (%)")
    ax.margins(x=0.25)
    ax.use_sticky_edges = False
axes[0].invert_yaxis()
show(
    fig,
    "On the real counts, a rate of 1 or a depth of 1 raises the error greatly, and nothing lowers "
    "it much. With heavy noise, a depth of 1, larger leaves and the leaf penalty all lower it.",
)

# %% [markdown]
# <slide>**On the real counts, once the rate and the depth are right, no other knob gains more than a few per cent.** Depth 1 fails for a reason: a tree with one question sees one column, so a sum of them cannot say that 8 o'clock is busy *only on working days*. Depth limits how many columns may **interact**.</slide>
#
# <slide>**In heavy noise, whatever stops a leaf from resting on a few rows helps**: depth 1, leaf size or the penalty. They mend the same fault, so their gains do not add up. Sampling columns is no help. Giving each tree half of the rows does harm, with or without the noise, for it leaves each leaf with even fewer.</slide>
#
# <slide>But one change at a time hides how **the knobs stand in for one another**. At a rate of 0.1, sampling rows costs little or nothing. And a rate of 1 is rescued by a leaf penalty of 100, which shortens every step.</slide> (Add `{"eta": 1, "penalty": 100}` to `changes` and see.) <slide>Differences of a few per cent change with the seed, and each best round was picked on the folds that score it. So these figures rank settings and promise nothing.</slide>

# %% tags=["claim"]
for real, noisy in [
    [added_by for _, added_by in results.values()],
    [race(forward_folds(2, noise))[1] for noise in (0, 2 * rentals.std())],
]:
    assert min(real["rate 1"], real["depth 1"]) > 10 and min(real.values()) > -9
    helpful = [noisy[name] for name in ("depth 1", "leaf size 20", "leaf penalty 30")]
    assert max(helpful) < -3 and noisy["leaf size and penalty"] > min(helpful) - 3
    assert min(noisy["half of the rows"], noisy["3 of 6 columns a cut"]) > np.mean(helpful)
for rows in (folds, forward_folds(1)):
    slow, halved, rescued = (
        error_by_round(rows, **knobs).min()
        for knobs in ({"eta": 0.1}, {"eta": 0.1, "share": 0.5}, {"eta": 1, "penalty": 100})
    )
    assert max(halved, rescued) < 1.06 * slow
assert all(added_by["half of the rows"] > 0 for _, added_by in results.values())

# %% [markdown]
# <slide lead>Were trees needed at all? Lesson 07's ridge had a hand-made column for each hour of a working day and of a day off. We give it the same rows and its best λ.</slide>


# %% slide="printout"
def ridge_miss(folds):
    def by_hand(X):
        return np.c_[np.eye(48)[(X[:, 0] + 24 * X[:, 2]).astype(int)], X[:, 1], X[:, 3:]]

    lams, squares = np.logspace(-5, 0, 16), []
    for X, y, X_new, y_new in folds:
        squares.append((path(by_hand(X), y, lams).predict(by_hand(X_new)) - y_new) ** 2)
    return np.sqrt(np.mean(squares, axis=(0, 2)).min())


print(f"Ridge misses by {ridge_miss(folds):.0f}, and in noise by {ridge_miss(noisy_folds):.0f}.")

# %% [markdown]
# <slide more>On 700 rows ridge ties with boosting on the real counts, and beats every setting in noise.</slide> <slide>**What the trees bought was not having to know the right columns.** Knowing them is a strong regularizer, and has a regularizer's bias. With $n = 2000$ rows ridge does no better than before on the real counts, while boosting finds what our columns left out, and pulls ahead.</slide>

# %% tags=["claim"]
for (start, added_by), rows, margin in zip(results.values(), [folds, noisy_folds], [1.05, 0.95]):
    assert 0.8 < ridge_miss(rows) / (start * (1 + min(added_by.values()) / 100)) < margin
assert abs(ridge_miss(folds) / by_rate[0.1].min() - 1) < 0.05
assert abs(ridge_miss(forward_folds(1)) / error_by_round(forward_folds(1)).min() - 1) < 0.05
noisy = forward_folds(1, 2 * rentals.std())
assert ridge_miss(noisy) < 0.95 * error_by_round(noisy, penalty=30).min()
for larger in (forward_folds(run, n=2000) for run in (0, 1)):
    assert error_by_round(larger).min() < 0.98 * ridge_miss(larger)
    assert abs(ridge_miss(larger) / ridge_miss(folds) - 1) < 0.03

# %% [markdown]
# ### The names in three libraries
#
# <slide lead>These are the arguments of `HistGradientBoostingRegressor`, `XGBRegressor` and `LGBMRegressor`, with defaults in brackets.</slide>
#
# | Knob | scikit-learn | XGBoost | LightGBM |
# |:--|:--|:--|:--|
# | Rate η | `learning_rate` (0.1) | `learning_rate` (0.3) | `learning_rate` (0.1) |
# | Rounds | `max_iter` | `n_estimators` | `n_estimators` |
# | Patience | `n_iter_no_change` | `early_stopping_rounds` | `early_stopping_round` |
# | Depth | `max_depth` (none) | `max_depth` (6) | `max_depth` (none) |
# | Leaves in a tree | `max_leaf_nodes` (31) | `max_leaves` (none) | `num_leaves` (31) |
# | Leaf size | `min_samples_leaf` (20) | `min_child_weight` (1) | `min_child_samples` (20) |
#
# <slide lead>Penalties and sampling have these names.</slide>
#
# | Knob | scikit-learn | XGBoost | LightGBM |
# |:--|:--|:--|:--|
# | Ridge, $n\lambda$ | `l2_regularization` (0) | `reg_lambda` (1) | `reg_lambda` (0) |
# | Lasso on leaves | | `reg_alpha` (0) | `reg_alpha` (0) |
# | Price of a cut | | `gamma` (0) | `min_split_gain` (0) |
# | Share of rows | | `subsample` | `subsample` |
# | Share of columns a cut | `max_features` | `colsample_bynode` | `feature_fraction_bynode` |
#
# <slide>The libraries hold three traps. LightGBM ignores `subsample` unless `subsample_freq` is at least 1. XGBoost's `min_child_weight` sums the loss's curvature over a leaf, which counts rows only for squared loss. And above 10,000 rows scikit-learn stops early by default, on a *shuffled* tenth: for data in time order, that is lesson 07's leak.</slide> Set `early_stopping=False`, and score `staged_predict` on later rows.
#
# ## Summary
#
# - Depth and leaf size regularize one tree. Depth also limits how many columns can interact.
# - A forest averages variance away, down to the share ρ that its trees have in common. More trees do no harm. A small `max_features` lowers ρ, and shrinks the predictions.
# - Boosting is gradient descent with trees. Stopping sets its λ, roughly $1/(\eta t)$, and with small steps it is close to a lasso.
# - The leaf penalty is ridge: a leaf keeps the share $n_g/(n_g + n\lambda)$ of its mean.
# - Trees *assume* that the target is nearly constant in boxes. That is *defensible* for thresholds and interactions within the range of the data. *Check* it on folds that imitate the real use, and against a linear model.
#
# ## Quick checks
#
# **1.** You raise the number of trees from 200 to 20,000, and change nothing else. That risks overfitting in (a) a forest, (b) boosting, (c) both.
#
# <details><summary>Answer</summary>
#
# **(b)**: each round fits what the others left, which in the end is noise. In (a) each tree is another draw from the same distribution, so their mean only settles down. That rules out (c), though a forest can overfit through its leaves.
#
# </details>
#
# **2.** Early stopping chose 300 rounds at η = 0.1. At η = 0.02, expect about (a) 60, (b) 300, (c) 1,500.
#
# <details><summary>Answer</summary>
#
# **(c)** keeps $\eta t$ at 30. (b) would travel a fifth of the way, and underfit. (a) scales in the wrong direction.
#
# </details>
#
# **3.** With `reg_lambda=10` and η = 1, a leaf holds 10 rows whose mean residual is 6. It adds (a) 6, (b) 3, (c) 0.55.
#
# <details><summary>Answer</summary>
#
# **(b)**: a sum of 60, over 10 real rows and 10 imaginary ones. (a) has no penalty. (c) divides the mean by $1 + 10$, as though every leaf had one row.
#
# </details>
#
# **To reflect on.** A leaf can only repeat what its training rows did. If the bike scheme doubles its fleet next year, what will these models forecast, and would any of their knobs help?
#
# ## Further reading
#
# - Mentch and Zhou, [Randomization as Regularization](https://jmlr.org/papers/v21/19-905.html) (2020), argue that `max_features` plays the part of a shrinkage penalty.
# - Hastie, Taylor, Tibshirani and Walther, [Forward stagewise regression and the monotone lasso](https://doi.org/10.1214/07-EJS004) (2007), say exactly which problem small steps solve.
# - Chen and Guestrin, [XGBoost: A Scalable Tree Boosting System](https://arxiv.org/abs/1603.02754) (2016), describe the library. Its [parameters](https://xgboost.readthedocs.io/en/latest/parameter.html) and [LightGBM's](https://github.com/microsoft/LightGBM/blob/master/docs/Parameters.rst) are listed in full in their manuals.
#
# The rentals are Capital Bikeshare's, prepared by Fanaee-T and Gama (2013).
