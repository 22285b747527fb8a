# %% [markdown]
# # 07 · Cross-validation without leakage
#
# *How do you choose λ, and report an error that new data will bear out?*
#
# <slide>A clinic measures 5,000 genes in 50 patients, some of whom later relapse. The analyst keeps the 100 genes most related to relapse, fits ridge to labels of ±1, and judges each patient by a model fitted to *other* patients. Then 200 new patients arrive.</slide>

# %%
import numpy as np
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import Lasso, LassoCV, Ridge, RidgeCV
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, TimeSeriesSplit
from sklearn.model_selection import cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from lessonlib import data, fit, path

# %% change={"n_patients, n_genes, study = 50, 5000, 0": "n_patients, n_genes, study = 80, 2000, 3"}
n_patients, n_genes, study = 50, 5000, 0  # change these, and run the lesson again


def gene_study(n, p, seed):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, p)), rng.choice([-1, 1], n)


# %%
genes, relapse = gene_study(n_patients, n_genes, study)
selector = SelectKBest(f_regression, k=100).fit(genes, relapse)  # the largest correlations
scores = cross_val_predict(Ridge(alpha=10), selector.transform(genes), relapse, cv=5)

new_genes, new_relapse = gene_study(200, n_genes, study + 1)
gene_test = Ridge(alpha=10).fit(selector.transform(genes), relapse)
new_scores = gene_test.predict(selector.transform(new_genes))

# %% tags=["figure"]
# Figure: the gene test on held-out patients and on new ones
from functools import cache

from lessonlib.explorer import explore, slider
from lessonlib.plots import BEST, BLUE, FIT, GREY, GUIDE, HELD_OUT, NOISE, POINTS, RED, SKY, TRUTH
from lessonlib.plots import mark_off_frame, note, panels, show

LEAKING = {"color": BLUE, "linestyle": "-."}
fig, axes = panels(2, height=2.9, sharex=True)
trials = {"Held-out patients": (scores, relapse), "New patients": (new_scores, new_relapse)}
for ax, (name, (score, label)) in zip(axes, trials.items()):
    bins = np.linspace(-1.6, 1.6, 25)
    ax.hist(score[label < 0], bins, color=SKY, label="stayed well")
    ax.hist(score[label > 0], bins, color=RED, histtype="step", linewidth=1.8, label="relapsed")
    ax.axvline(0, **GUIDE)
    ax.set(title=f"{name}: {np.mean(score * label < 0):.0%} wrong", xlabel="predicted label")
show(
    fig,
    "Among held-out patients, the scores of those who relapsed and those who stayed well form "
    "two separate heaps. Among new patients the two heaps lie on top of each other.",
)

# %% [markdown]
# <slide more>A flawless test has turned into a coin toss. It always was one: the genes are random numbers.</slide> <slide>No model was fitted to the patient that it scored, and still the answers got through. That is **leakage**: an evaluation has used information that a real prediction would not have.</slide>
#
# **After this lesson you can** choose λ by cross-validation or by a formula, recognize six leaks, and report an honest error for a tuned model.
#
# **You need** [lesson 03](03_ridge_geometry_and_svd.ipynb) and [lesson 04](04_lasso_and_sparsity.ipynb); one section uses [lesson 06](06_bayesian_map.ipynb). **New symbols:** the number of folds $K$, the hat matrix $L$, and the leverage $L_{ii}$.

# %% tags=["claim"]
assert np.mean(scores * relapse < 0) == 0 and 0.4 < np.mean(new_scores * new_relapse < 0) < 0.6

# %% [markdown]
# ## Part 1 · Choosing λ by cross-validation
#
# *About 20 minutes.*
#
# ### Three jobs for data
#
# <slide>**Training** rows set the weights. **Validation** rows choose among fitted models, and so set λ. **Test** rows say how good the final choice is.</slide> <slide more>Whatever was picked for doing well on some rows looks too good on them, so a row that has done either of the first two jobs cannot do the third.</slide>
#
# With few rows, one validation set is both a sacrifice and a lottery. <slide lead>**K-fold cross-validation** (CV) deals the rows into $K$ **folds**, holds out each in turn, trains on the rest, and averages the $K$ errors.</slide>


# %%
def k_fold(n, K, seed):
    """K pairs of row numbers: (training, held out)."""
    shuffled = np.random.default_rng(seed).permutation(n)
    return [(np.delete(np.arange(n), held), held) for held in np.array_split(shuffled, K)]


# %% tags=["figure"]
# Figure: five folds, and the test rows that take no part
def draw_folds(ax, folds, title):
    for turn, (train, held) in enumerate(folds, start=1):
        ax.plot(train, 0 * train + turn, "o", color=SKY, markersize=4, label="training")
        ax.plot(held, 0 * held + turn, "s", color=RED, markersize=6, label="held out")
    ax.set(title=title, xlabel="row", ylabel="turn", ylim=(len(folds) + 0.6, 0.4))
    ax.set_yticks(range(1, len(folds) + 1))


fig, ax = panels(height=2.4)
draw_folds(ax, k_fold(40, 5, seed=0), "Each row is held out exactly once")
ax.plot(*np.meshgrid(range(41, 51), range(1, 6)), "x", color=GREY, label="test, locked away")
show(
    fig,
    "Five lines of 40 rows. In each line a different eight rows are held out, so that each row "
    "is held out once. Ten test rows at the right take no part.",
)

# %% [markdown]
# <slide>Five turns fit five different models, so what has been scored? The **procedure**: the whole recipe that goes from training rows to predictions.</slide> In code it is a function of `X, y, X_new`, which never receives the held-out targets.


# %%
def fold_errors(procedure, X, y, folds, loss=lambda guess, y: (guess - y) ** 2):
    """The mean loss on each held-out fold: a row per fold, a column per λ."""
    losses = [loss(procedure(X[train], y[train], X[held]), y[held]) for train, held in folds]
    return np.array([each.mean(axis=-1) for each in losses])


# %%
def penalized(lams, l1_ratio=0, scale=False):
    """The procedure that fits every λ, first scaling by the training rows if asked."""

    def procedure(X, y, X_new):
        spread = X.std(axis=0) if scale else 1
        return path(X / spread, y, lams, l1_ratio).predict(X_new / spread)

    return procedure


# %% [markdown]
# <slide more>scikit-learn's name for a procedure is a **pipeline**: its `fit` fits each step to the training rows, and its `predict` only applies them.</slide> Here is the lasso on the diabetes patients, both ways.

# %% tags=["nbval-check-output"]
patients, progression = map(np.asarray, data.diabetes())
five_folds, MSE = k_fold(len(patients), 5, seed=0), "neg_mean_squared_error"
lasso = make_pipeline(StandardScaler(), Lasso(alpha=1.0, tol=1e-7, max_iter=10_000))
ours = fold_errors(penalized([1.0], l1_ratio=1, scale=True), patients, progression, five_folds)
theirs = -cross_val_score(lasso, patients, progression, cv=five_folds, scoring=MSE)
print("ours:          ", ours.ravel().round())
print("scikit-learn's:", theirs.round())

# %% tags=["claim", "identity"]
assert np.allclose(ours.ravel(), theirs)

# %% [markdown]
# ### The validation curve
#
# <slide>CV error against λ is the **validation curve**. The folds disagree, so each point gets a band of ± one **standard error**: the standard deviation of its $K$ errors, divided by $\sqrt K$. The **one-standard-error rule** takes the largest λ whose error is within one standard error of the minimum: the simplest model that the folds cannot tell from the best.</slide>


# %%
def choose(lams, errors):
    """The λ with the least CV error, the one-standard-error λ, and the ceiling that set it."""
    mean = errors.mean(axis=0)
    standard_error = errors.std(axis=0, ddof=1) / np.sqrt(len(errors))
    ceiling = (mean + standard_error)[mean.argmin()]
    return lams[mean.argmin()], lams[mean <= ceiling].max(), ceiling


# %% [markdown]
# <slide lead>To give the lasso something to overfit, we add the squares and products of the diabetes patients' ten measurements.</slide>

# %%
products = PolynomialFeatures(2, include_bias=False).fit_transform(data.standardize(patients))
lasso_lams = np.logspace(-1, 1.3, 47)


def deal(K, seed):
    folds = k_fold(len(products), K, seed)
    return fold_errors(penalized(lasso_lams, 1, scale=True), products, progression, folds)


# %% [markdown]
# **Predict.** Keep the patients, and only deal them into different folds. Which will move more: the λ at the minimum, or the width of the band?

# %% tags=["figure"]
# Explorer: the lasso's validation curve, for different deals of the same patients
cached_deal = cache(deal)
kept = np.count_nonzero(path(data.standardize(products), progression, lasso_lams, 1).coef, axis=1)
fig, ax = panels(height=3.5)
ax.set(xlabel="λ", ylabel="CV error (MSE)", xscale="log", xlim=(0.1, 20), ylim=(2750, 3850))


def draw(K, seed):
    errors = cached_deal(K, seed)
    mean, margin = errors.mean(axis=0), errors.std(axis=0, ddof=1) / np.sqrt(K)
    best, cautious, ceiling = choose(lasso_lams, errors)
    ax.fill_between(lasso_lams, mean - margin, mean + margin, color=RED, alpha=0.13, linewidth=0)
    ax.plot(lasso_lams, mean, **HELD_OUT)
    mark_off_frame(ax, lasso_lams, mean, **HELD_OUT)
    ax.axhline(ceiling, **NOISE, label="minimum + one standard error")
    ax.plot(best, mean.min(), **BEST)
    note(ax, "minimum", (best, mean.min()), (0, -9))
    height = mean[lasso_lams == cautious][0]
    ax.plot(cautious, height, "D", color=BLUE, markersize=8)
    note(ax, "the rule", (cautious, height), (8, -5), color=BLUE)
    return (
        f"Minimum: λ = {best:.2g}, keeping {kept[lasso_lams == best][0]} of {products.shape[1]} "
        f"columns. The rule: λ = {cautious:.2g}, keeping {kept[lasso_lams == cautious][0]}. "
        f"Band: ± {ceiling - mean.min():.0f}, one standard error."
    )


explore(
    fig,
    draw,
    "The lasso's validation curve is a U with its minimum near a penalty of 3. The "
    "one-standard-error rule picks a point a little way up the right-hand wall.",
    K=slider("folds K", [2, 5, 10], start=5, live=False),
    seed=slider("deal", range(10), start=1, live=False),
)

# %% [markdown]
# **Try this.** Step through the deals, then do it again with K = 2.
#
# <details><summary>What you should see</summary>
#
# <slide>At K = 5 the minimum barely moves, while the band's width changes threefold and drags the rule's λ with it.</slide> At K = 2 the left end is higher, since each model has only half the patients.
#
# </details>
#
# <slide more>**The minimum is steady when the curve rises on both sides.**</slide> Without the products there is little to overfit, so the left side is a flat floor, where the minimum wanders harmlessly over a factor of 100. <slide more>The one-standard-error rule keeps fewer columns for a few per cent more error.</slide>
#
# <slide>Each turn trains on only $n(K-1)/K$ rows, so CV is a little pessimistic. More folds mend that but cost more fits; five or ten are usual.</slide>
#
# <slide>The band is rough, being made from $K$ numbers that share training rows. In simulations of the diabetes table it holds the fitted model's true error about six times in ten.</slide>

# %% tags=["claim"]
deals = [cached_deal(5, seed) for seed in range(10)]
best, cautious, ceiling = np.array([choose(lasso_lams, errors) for errors in deals]).T
widths = ceiling - [errors.mean(axis=0).min() for errors in deals]
assert best.max() < 1.5 * best.min() and widths.max() > 3 * widths.min()
for errors, low, high in zip(deals, best, cautious):
    mean = errors.mean(axis=0)
    assert kept[lasso_lams == high] < kept[lasso_lams == low]
    assert 1 < mean[lasso_lams == high][0] / mean.min() < 1.1
assert np.mean([cached_deal(2, seed)[:, 0] for seed in range(5)]) > np.mean(deals, (0, 1))[0] + 200

grid = np.logspace(-2, 1.2, 33)
plain = [
    fold_errors(penalized(grid, 1, True), patients, progression, k_fold(442, 5, k))
    for k in range(10)
]
picks = [choose(grid, errors)[0] for errors in plain]
assert max(picks) > 99 * min(picks)
assert all(np.ptp(errors.mean(axis=0)[grid < 1.1]) < 60 for errors in plain)

# The band's coverage, with the 442 patients as the population and a lasso fit as the truth.
table, rng, covered = data.standardize(products), np.random.default_rng(0), []
truth = fit(table, progression, 3, 1).predict(table)
for seed in range(120):
    rows = rng.integers(0, 442, 442)
    X, y = table[rows], rng.normal(truth[rows], 54)
    errors = fold_errors(penalized([3], 1), X, y, k_fold(442, 5, seed))
    true_error = 54**2 + np.mean((fit(X, y, 3, 1).predict(table) - truth) ** 2)
    covered.append(abs(errors.mean() - true_error) < errors.std(ddof=1) / np.sqrt(5))
assert 0.52 < np.mean(covered) < 0.7, np.mean(covered)

# %% [markdown]
# ## Part 2 · Choosing λ from one fit
#
# *About 35 minutes.*
#
# ### Leverage
#
# <slide lead>Training error flatters because each target pulls the fit toward itself. Ridge's fitted values are weighted sums of the targets, $\hat y = Ly$. With lesson 03's directions $u_j$ and singular values $d_j$, the **hat matrix** $L$ has entries</slide>
#
# $$L_{ik} = \frac1n + \sum_j s_j\, u_{ij}u_{kj}, \qquad s_j = \frac{d_j^2}{d_j^2 + n\lambda}.$$
#
# <slide more>Here $u_{ij}$ is entry $i$ of $u_j$, and $1/n$ comes from the intercept. Raise $y_i$ by 1, and its own fitted value rises by $L_{ii}$, the row's **leverage**.</slide> Each $u_j$ has length 1, so the leverages add up to $1 + \sum_j s_j = 1 + \operatorname{df}$, where df is lesson 03's degrees of freedom.


# %%
def leverages(X, lams):
    """A row per λ, a column per row of X."""
    U, d, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    factors = d**2 / (d**2 + len(X) * np.c_[lams])
    return 1 / len(X) + factors @ U.T**2


# %% [markdown]
# <slide lead>Leverage depends on where a row sits, and not on its target. To see it, fit a cubic to a noisy sine, raise one target by 1, and fit again.</slide>

# %%
x_sine, y_sine = data.noisy_sine(10, 0.3, seed=0)
powers, small_lam = data.polynomial_features(x_sine, 3), 0.001


def fit_with_raised(row):
    return fit(powers, y_sine + np.eye(len(y_sine))[row], small_lam)


# %% tags=["figure"]
# Figure: raising a target of low leverage, and one of high leverage
grid = np.linspace(0, 1, 100)
grid_powers = data.polynomial_features(grid, powers.shape[1])
fig, axes = panels(2, height=3.2, sharey=True)
for ax, row in zip(axes, [len(y_sine) // 2, len(y_sine) - 1]):
    ax.plot(x_sine, y_sine, **POINTS)
    ax.plot(grid, fit(powers, y_sine, small_lam).predict(grid_powers), **FIT, label="before")
    ax.plot(grid, fit_with_raised(row).predict(grid_powers), "--", color=RED, label="after")
    start, end = (x_sine[row], y_sine[row]), (x_sine[row], y_sine[row] + 1)
    ax.plot(*end, "s", color=RED)
    ax.annotate("", end, start, arrowprops={"arrowstyle": "->", "color": GREY, "shrinkB": 5})
    note(ax, "target + 1", end, (-6 if row == len(y_sine) - 1 else 6, 2), color=RED)
    leverage = leverages(powers, [small_lam])[0, row]
    ax.set(xlabel="x", title=f"Leverage {leverage:.2f}: the fit follows {leverage:.0%} of the way")
show(
    fig,
    "When a target near the middle is raised by 1, the fitted cubic rises a little. When the "
    "target at the end is raised, the cubic follows it most of the way.",
)

# %% [markdown]
# <slide>A row in the middle has neighbours that hold the curve in place. The row at the end nearly dictates its own fitted value, so its small residual says little about how well it could have been predicted.</slide>
#
# ### Leaving one out, for the price of one fit
#
# <slide>With $K = n$ we have **leave-one-out** CV, which seems to need $n$ fits. Let $\hat y_{-i}$ be the prediction for row $i$ from the fit without it. We keep $n\lambda$ fixed, so that only the row changes.</slide>
#
# 1. Put the row back, with $\hat y_{-i}$ as its target. The fit without it has no error on this row and was already best on the others, so it is still the solution.
# 2. So moving the target from $y_i$ to $\hat y_{-i}$ moves the fitted value from $\hat y_i$ to $\hat y_{-i}$.
# 3. A fitted value moves $L_{ii}$ times as far as its target: $\hat y_{-i} - \hat y_i = L_{ii}(\hat y_{-i} - y_i)$.
#
# The left side is $(y_i - \hat y_i) - (y_i - \hat y_{-i})$. <slide lead>Solving for the held-out residual gives</slide>
#
# $$y_i - \hat y_{-i} = \frac{y_i - \hat y_i}{1 - L_{ii}}.$$
#
# <slide more>**A held-out residual is the training residual, magnified by leverage:** twice at $L_{ii} = 0.5$, ten times at 0.9.</slide>


# %%
def leave_one_out(X, y, lams):
    residuals = y - path(X, y, lams).predict(X)
    return np.mean((residuals / (1 - leverages(X, lams))) ** 2, axis=1)


# %% tags=["nbval-check-output"]
n_sine = len(y_sine)
refit = penalized([small_lam * n_sine / (n_sine - 1)])
refitted = fold_errors(refit, powers, y_sine, k_fold(n_sine, n_sine, seed=0)).mean()
library = RidgeCV(alphas=[n_sine * small_lam]).fit(powers, y_sine)
print(f"refitting: {refitted:.4f}")
print(f"one fit:   {leave_one_out(powers, y_sine, [small_lam])[0]:.4f}")
print(f"RidgeCV:   {-library.best_score_:.4f}")

# %% tags=["claim", "identity"]
shortcut = leave_one_out(powers, y_sine, [small_lam])[0]
assert np.allclose(shortcut, [refitted, -library.best_score_])
rises = [fit_with_raised(i).predict(powers)[i] for i in range(n_sine)]
assert np.allclose(
    rises - fit(powers, y_sine, small_lam).predict(powers), leverages(powers, [small_lam])
)
for n, p, lam in [(30, 20, 0.1), (15, 40, 2.0)]:
    X, y = data.linear_data(n, np.ones(p), correlation=0.5, seed=n)
    refits = fold_errors(penalized([lam * n / (n - 1)]), X, y, k_fold(n, n, seed=0))
    assert np.isclose(refits.mean(), leave_one_out(X, y, [lam])[0])
    # Fresh targets cost 2σ²(1 + df) more than the training ones.
    Y, fresh = y + np.random.default_rng(0).normal(0, 2, (2, 4000, n))
    fitted = path(X, Y, [lam]).predict(X)[:, 0]
    optimism = np.sum((fresh - fitted) ** 2 - (Y - fitted) ** 2, axis=1).mean()
    assert np.isclose(optimism, 8 * leverages(X, [lam]).sum(), rtol=0.04)

# %% [markdown]
# ### Correcting the training error: Mallows' Cp and AIC
#
# <slide>Instead of holding rows out, we could work out how much the training error flatters, and add that back. Imagine measuring row $i$ again, so that it gets a fresh target $y_i'$ with new noise.</slide>
#
# 1. The old target is the truth plus noise $\varepsilon_i$. Its fitted value has followed that noise by $L_{ii}\varepsilon_i$, so the two have covariance $L_{ii}\sigma^2$.
# 2. The fresh target has the same mean and variance as the old, but the fit never saw its noise. Their covariance is 0.
# 3. The variance of a difference is the sum of the variances, minus twice the covariance. So on average $(y_i - \hat y_i)^2$ is smaller than $(y_i' - \hat y_i)^2$ by $2L_{ii}\sigma^2$.
#
# Add up over the rows. <slide lead>The leverages total 1 plus the degrees of freedom, df, so the **residual sum of squares** (RSS) is too low by $2\sigma^2(1 + \operatorname{df})$, its **optimism**. Put that back, divide by $\sigma^2$ and drop the constant:</slide>
#
# $$\text{AIC} = \text{RSS}/\sigma^2 + 2\operatorname{df}.$$
#
# <slide more>Up to a constant this is **Mallows' Cp**, and for Gaussian noise of known σ it is also **Akaike's information criterion**. Choose the λ that makes it least.</slide> A degree of freedom spent on pure noise removes about $\sigma^2$ from the RSS and adds as much to the error on fresh targets, which is why it must pay 2.
#
# ### Asking what made the data: evidence and BIC
#
# <slide lead>Lesson 06 asked a different question. It read λ as a prior on the weights, of variance $\tau^2 = \sigma^2/(n\lambda)$, and chose the prior under which the observed $y$ is most probable. That probability is the **evidence**, or marginal likelihood. Up to a constant,</slide>
#
# $$-2\log\text{evidence} = \frac{\text{RSS} + n\lambda\lVert\hat w\rVert^2}{\sigma^2} + \sum_j \log\Big(1 + \frac{d_j^2}{n\lambda}\Big).$$
#
# <details><summary>Derivation: one direction at a time</summary>
#
# Under the prior, $z_j = u_j^\top y$ is $d_j$ times a weight of variance $\tau^2$, plus noise. So it is Gaussian, with variance $\sigma^2 + d_j^2\tau^2 = \sigma^2(1 + d_j^2/n\lambda)$. For a Gaussian, $-2\log$ density is the log of the variance plus $z_j^2$ over the variance. The logs give the sum. The rest is $\sum_j (1 - s_j)z_j^2/\sigma^2$, plus the part of $y$ that no weights can fit, and that is ridge's objective at its minimum, times $2n/\sigma^2$.
#
# </details>
#
# <slide>Like AIC, $-2\log\text{evidence}$ is a misfit plus a charge per direction. A direction that ridge has shut, with $d_j^2$ far below $n\lambda$, costs almost nothing. An open one costs about $\log(d_j^2/n\lambda)$.</slide>
#
# <slide lead>Now hold the prior, and so $n\lambda$, fixed and add rows. Each $d_j^2$ grows in proportion to $n$, so each open direction's charge grows like $\log n$, while the term in $\lVert\hat w\rVert^2$ stays put. About df directions are open. Keeping only what grows gives the **Bayesian information criterion**:</slide>
#
# $$\text{BIC} = \text{RSS}/\sigma^2 + \log n\cdot\operatorname{df}.$$
#
# <slide>BIC was built to find the true set of features, where a useless one must be kept out however many rows arrive. At $n = 60$ it charges 4.1 per degree of freedom, twice what AIC does.</slide>


# %%
def criteria(X, y, lams, sigma):
    """Four scores over λ: leave-one-out, AIC, BIC and −2 log evidence."""
    n, fits = len(y), path(X, y, lams)
    d = np.linalg.svd(X - X.mean(axis=0), compute_uv=False)
    df = np.sum(d**2 / (d**2 + n * np.c_[lams]), axis=1)
    misfit = np.sum((y - fits.predict(X)) ** 2, axis=1) / sigma**2
    size = n * lams * np.sum(fits.coef**2, axis=1) / sigma**2
    charge = np.log(1 + d**2 / (n * np.c_[lams])).sum(axis=1)
    return (
        leave_one_out(X, y, lams),
        misfit + 2 * df,
        misfit + np.log(n) * df,
        misfit + size + charge,
    )


# %% [markdown]
# <slide lead>To judge our four rules for λ we need a known truth: 20 features with correlation ρ, equal weights, and σ = 1. Then we can compute each fit's **true error** on endless new data.</slide>

# %%
ridge_lams, equal_weights = np.logspace(-3, 2, 51), np.full(20, 20**-0.5)


def contest(n, rho, told_sigma, w=equal_weights, seed=0):
    """For 60 samples: the true error over λ, and the position of each rule's pick."""
    Xs, ys = data.linear_data(n, w, correlation=rho, seed=seed, draws=60)
    fits = path(Xs, ys, ridge_lams)
    miss = fits.coef - w
    true_errors = 1 + fits.intercept**2 + (1 - rho) * (miss**2).sum(2) + rho * miss.sum(2) ** 2
    picks = [np.argmin(criteria(X, y, ridge_lams, told_sigma), axis=1) for X, y in zip(Xs, ys)]
    return true_errors, np.array(picks)


# %% [markdown]
# **Predict.** Tell the rules that σ is twice its true value. Which of them will move, and which way?

# %% tags=["figure"]
# Explorer: the λ that four rules choose, beside the best one
cached_contest = cache(contest)
rules = ["leave-one-out", "AIC (Cp)", "BIC", "evidence"]


def excess(true_errors, picks):
    """How much error each rule adds, on average, to that of each sample's best λ."""
    paid = np.take_along_axis(true_errors, picks, axis=1).mean(axis=0)
    return paid / true_errors.min(axis=1).mean() - 1


fig, ax = panels(height=3.1)
ax.set(xlabel="chosen λ: median and middle 80% of the samples", xscale="log", xlim=(8e-4, 130))
ax.set(ylim=(3.5, -1.1), yticks=range(4), yticklabels=rules)


def draw(told_sigma, n, rho):
    true_errors, picks = cached_contest(n, rho, told_sigma)
    low, middle, high = np.quantile(ridge_lams[picks], [0.1, 0.5, 0.9], axis=0)
    best = np.median(ridge_lams[true_errors.argmin(axis=1)])
    ax.axvline(best, **TRUTH)
    note(ax, "the true best λ", (best, -0.75), (-5, 0))
    ax.hlines(range(4), low, high, color=SKY, linewidth=7)
    ax.plot(middle, range(4), "o", color=BLUE, markersize=9)
    costs = [f"{rule} {cost:.1%}" for rule, cost in zip(rules, excess(true_errors, picks))]
    return f"Error above the best possible: {', '.join(costs)}."


explore(
    fig,
    draw,
    "Leave-one-out, AIC and the evidence centre on the best penalty, and BIC lies well to its "
    "right.",
    told_sigma=slider("σ as told", [0.5, 0.7, 1, 1.4, 2], start=1, live=False),
    n=slider("rows n", [30, 60, 120, 240], start=60, live=False),
    rho=slider("correlation ρ", [0, 0.3, 0.7], start=0, live=False),
)

# %% [markdown]
# **Try this.** (1) Move σ both ways. (2) Put it back at 1, and compare leave-one-out with AIC at n = 30. (3) At n = 240, raise the correlation.
#
# <details><summary>What you should see</summary>
#
# (1) <slide>Told too large a σ, the three formulas take signal for noise and shrink too much; told too small a one, they shrink too little. Leave-one-out never asked for σ.</slide> (2) It scatters more, and costs more. (3) The evidence drifts left. Its prior expects signal in every direction, and here all of it lies along one.
#
# </details>
#
# <slide>**Leave-one-out and AIC aim at the λ that predicts best. BIC picks a larger one.** The formulas need σ. The evidence can estimate it, as in lesson 06, but needs a prior that suits the truth.</slide> With 30 rows for 20 features, AIC beats leave-one-out if told the true σ, and loses if σ comes from the least-squares residuals. <slide more>CV needs no σ, and works for any loss and any procedure.</slide>

# %% tags=["claim"]
from scipy.stats import multivariate_normal


def against_best(true_errors, picks):
    return np.median(ridge_lams[picks], axis=0) / np.median(ridge_lams[true_errors.argmin(axis=1)])


truths = [equal_weights, np.eye(20)[0], np.tile([0.3, -0.3], 10)]
for seed, w in enumerate(truths):
    for n, rho in [(30, 0), (60, 0.7), (240, 0)]:
        result = contest(n, rho, 1, w, seed)
        ratio = against_best(*result)
        assert ratio[2] > 1.5 and (abs(np.log(ratio[:2])) < 0.7).all(), (seed, n, ratio)
        assert n > 30 or excess(*result)[0] > excess(*result)[[1, 3]].max()
low, right, high = (against_best(*cached_contest(60, 0, told)) for told in (0.5, 1, 2))
assert low[0] == high[0] and (2 * low < right)[1:].all() and (2 * right < high)[1:].all()
assert round(np.log(60), 1) == 4.1
for seed, (w, rho) in enumerate(zip(truths, [0, 0.3, 0.7])):
    Xs, ys = data.linear_data(30, w, correlation=rho, seed=seed, draws=400)
    fits, picks = path(Xs, ys, ridge_lams), []
    miss = fits.coef - w
    true_errors = 1 + fits.intercept**2 + (1 - rho) * (miss**2).sum(2) + rho * miss.sum(2) ** 2
    for X, y in zip(Xs, ys):
        estimate = np.sqrt(np.sum((y - fit(X, y, 0).predict(X)) ** 2) / (30 - len(w) - 1))
        scores = *criteria(X, y, ridge_lams, 1)[:2], criteria(X, y, ridge_lams, estimate)[1]
        picks.append(np.argmin(scores, axis=1))
    loo, told, estimated = excess(true_errors, np.array(picks))
    assert told < loo < estimated
assert against_best(*cached_contest(240, 0.7, 1))[3] < 0.35

X, y = data.linear_data(30, np.ones(20), seed=0)
centred, few = X - X.mean(axis=0), np.array([0.01, 0.3, 5])
covariances = [4 * (np.eye(30) + centred @ centred.T / (30 * lam)) for lam in few]
direct = [-2 * multivariate_normal(cov=cov).logpdf(y - y.mean()) for cov in covariances]
assert np.ptp(direct - criteria(X, y, few, 2)[3]) < 1e-6

# %% [markdown]
# ## Part 3 · Leaks, and how to close them
#
# *About 45 minutes.*
#
# <slide>CV makes one assumption of its own: that **a held-out row stands to the training rows as a future row will stand to all your data.** Each leak breaks this in its own way. We run each analysis twice, changing only the step that leaks.</slide>
#
# ### Leak 1: scaling before splitting
#
# <slide lead>Standardize the whole table first, and the held-out rows help to set each column's scale. We try ridge on samples of 40 diabetes patients, with and without the products.</slide>


# %%
def scaling_twins(table, lam, seed):
    rows = np.random.default_rng(seed).choice(len(table), 40, replace=False)
    X, y, folds = table[rows], progression[rows], k_fold(len(rows), 5, seed)
    leaking = fold_errors(penalized([lam]), data.standardize(X), y, folds)
    honest = fold_errors(penalized([lam], scale=True), X, y, folds)
    return leaking.mean(), honest.mean()


# %% tags=["nbval-check-output"] slide="printout"
cases = [("plain", patients, 0.3), ("products", products, 3), ("products", products, 0.3)]
for name, table, lam in cases:
    leaking, honest = np.mean([scaling_twins(table, lam, seed) for seed in range(40)], axis=0)
    print(f"{name}, λ = {lam}: MSE {leaking:.0f} leaking, {honest:.0f} honest")

# %% [markdown]
# <slide more>In the first two lines λ is near its best, and this famous leak hides very little: the scaler never saw a target. It hides several per cent in the third, where long-tailed columns meet too small a λ.</slide> There an extreme held-out value gets to tame its own column.
#
# ### Leak 2: selecting features before splitting
#
# <slide>This was the clinic's mistake. With 50 patients, a useless gene's correlation with the labels has a standard deviation near $1/\sqrt{50} = 0.14$, so the best 100 of 5,000 all exceed about 0.33 in size. They were chosen for agreeing with *all* the labels, held-out ones included. The honest analysis selects afresh in each turn.</slide>

# %% tags=["claim"]
for start in (0, 100, 200):
    plain, well_tuned, loose = (
        1 - np.divide(*np.mean([scaling_twins(table, lam, start + k) for k in range(40)], axis=0))
        for _, table, lam in cases
    )
    assert abs(plain) < 0.01 and abs(well_tuned) < 0.025 < loose < 0.12, (plain, well_tuned, loose)
for _, table, lam in cases[:2]:
    nearby = [[scaling_twins(table, lam * by, k)[1] for k in range(40)] for by in (1, 1 / 3, 3)]
    assert np.mean(nearby[0]) < 1.02 * np.mean(nearby, axis=1).min()


# %%
def strongest(X, y, k):
    """The k columns most correlated with y."""
    return np.argsort(-np.abs((y - y.mean()) @ X) / X.std(axis=0))[:k]


def select_then_ridge(X, y, X_new):
    columns = strongest(X, y, 100)
    return fit(X[:, columns], y, 0.25).predict(X_new[:, columns])


# %%
def wrong_sign(guess, y):
    return guess * y <= 0


def selection_twins(p, seed):
    (X, y), folds = gene_study(n_patients, p, seed), k_fold(n_patients, 5, seed)
    leaking = fold_errors(penalized([0.25]), X[:, strongest(X, y, 100)], y, folds, wrong_sign)
    honest = fold_errors(select_then_ridge, X, y, folds, wrong_sign)
    return leaking.mean(), honest.mean()


# %% tags=["figure"]
# Figure: the reported error of ten studies of noise, as more genes are on offer
offered = [100, 150, 300, 1000, 5000]
rates = np.array([[selection_twins(p, seed) for p in offered] for seed in range(10)])
fig, ax = panels(height=3.1)
ax.axhline(0.5, **TRUTH)
for twin, (name, look) in enumerate(
    {"selected first": LEAKING, "selected in each turn": HELD_OUT}.items()
):
    nudged = np.multiply(offered, 0.98 + 0.04 * twin)  # so that the twins' dots do not overlap
    ax.semilogx(nudged, rates[..., twin].T, ".", color=look["color"], alpha=0.4)
    ax.semilogx(offered, rates[..., twin].mean(axis=0), **look)
    note(ax, name, (2200, rates[:, -2:, twin].mean()), (0, 12), **look)
note(ax, "true error", (540, 0.5), (0, -12))
ax.set(xlabel="genes from which 100 are kept", ylabel="share wrong in CV")
ax.set(xticks=offered, xticklabels=offered, title="The wider the choice, the larger the lie")
show(
    fig,
    "As more genes are on offer, the leaking error falls from one half to almost zero. The "
    "honest error scatters around one half throughout.",
)

# %% tags=["claim"]
assert np.allclose(*rates[:, 0].T) and (np.diff(rates[..., 0].mean(axis=0)) <= 0).all()
assert rates[:, -1, 0].max() < 0.05 and (abs(rates[..., 1].mean(axis=0) - 0.5) < 0.07).all()
for seed in range(3):
    X, y = gene_study(50, 5000, seed)
    assert set(strongest(X, y, 100)) == set(
        SelectKBest(f_regression, k=100).fit(X, y).get_support(True)
    )
    assert abs(abs(np.corrcoef(X[:, strongest(X, y, 100)[-1]], y)[0, 1]) - 0.33) < 0.02

# %% [markdown]
# ### Leak 3: duplicates and groups
#
# <slide lead>In the Tecator table of meat spectra and fat, 22 of the 215 rows are copies of others, and shuffling often puts a copy on each side of the split. Honest folds, from `GroupKFold`, keep copies together. We try ridge, and a memorizer that copies the nearest training row's target.</slide>


# %%
def grouped(groups, seed):
    return list(GroupKFold(5, shuffle=True, random_state=seed).split(groups, groups=groups))


def nearest_row(X, y, X_new):
    return y[np.argmin(np.sum(X**2, axis=1) - 2 * X_new @ X.T, axis=1)]  # by squared distance


# %% tags=["nbval-check-output"] slide="printout"
spectra, fat = map(np.asarray, data.tecator(keep_duplicates=True))
meat = np.unique(spectra, axis=0, return_inverse=True)[1]  # copies get the same label
for name, procedure in {"nearest row": nearest_row, "ridge": penalized([1e-7])}.items():
    leaking = [fold_errors(procedure, spectra, fat, k_fold(len(fat), 5, k)) for k in range(8)]
    honest = [fold_errors(procedure, spectra, fat, grouped(meat, k)) for k in range(8)]
    print(f"{name}: MSE {np.mean(leaking):.1f} leaking, {np.mean(honest):.1f} honest")

# %% tags=["claim"]
assert len(fat) == 215 and len(fat) - len(set(meat)) == 22
for procedure, low, high in [(nearest_row, 0.74, 0.86), (penalized([1e-7]), 0.92, 1.05)]:
    leaking = [fold_errors(procedure, spectra, fat, k_fold(215, 5, k)) for k in range(16)]
    honest = [fold_errors(procedure, spectra, fat, grouped(meat, k)) for k in range(16)]
    assert low < np.mean(leaking) / np.mean(honest) < high

# %% [markdown]
# <slide more>The memorizer is flattered by about a fifth, and ridge hardly at all.</slide> <slide lead>Copies need not be exact: suppose that 40 patients each visit several times, and change little between visits.</slide>


# %%
def visit_curves(visits, p, seed, n=40):
    """Ridge's error over λ: by shuffled rows, by whole patients, and on 1,000 new patients."""
    rng, patient = np.random.default_rng(seed), np.repeat(np.arange(n), visits)
    people, outcome = data.linear_data(n + 1000, np.full(p, p**-0.5), seed=rng)
    X, y = rng.normal(people[patient], 0.1), rng.normal(outcome[patient], 0.1)
    by_row, by_patient = grouped(np.arange(len(y)), seed), grouped(patient, seed)
    leaking = fold_errors(penalized(ridge_lams), X, y, by_row).mean(axis=0)
    honest = fold_errors(penalized(ridge_lams), X, y, by_patient).mean(axis=0)
    new = np.mean((path(X, y, ridge_lams).predict(people[n:]) - outcome[n:]) ** 2, axis=1)
    return leaking, honest, new


# %% [markdown]
# **Predict.** With six visits each and shuffled rows, will CV choose too large a λ or too small?

# %% tags=["figure"]
# Explorer: validation curves when patients visit more than once
cached_visits, feature_counts = cache(visit_curves), [10, 20, 40, 80, 160]
fig, ax = panels(height=3.4)
ax.set(xlabel="λ", ylabel="MSE", xscale="log", xlim=(8e-4, 125), ylim=(0, 5))


def draw(visits, p, clinic):
    leaking, honest, new = cached_visits(visits, p, clinic)
    looks = {"shuffled rows": LEAKING, "whole patients held out": HELD_OUT, "new patients": TRUTH}
    for curve, (name, look) in zip([leaking, honest, new], looks.items()):
        ax.plot(ridge_lams, curve, **look, label=name, zorder=3 if look is LEAKING else 2)
        ax.plot(ridge_lams[curve.argmin()], curve.min(), "*", color=look["color"], markersize=13)
        mark_off_frame(ax, ridge_lams[::3], curve[::3], **look)
    return (
        f"Shuffled CV promises {leaking.min():.2f} and delivers {new[leaking.argmin()]:.2f}. "
        f"Grouped CV promises {honest.min():.2f} and delivers {new[honest.argmin()]:.2f}."
    )


explore(
    fig,
    draw,
    "With one visit each, shuffled rows and whole patients give the same validation curve, "
    "which roughly follows the error on new patients.",
    visits=slider("visits each", range(1, 7), start=1, live=False),
    p=slider("features p", feature_counts, start=40, live=False),
    clinic=slider("clinic", range(5), start=0, live=False),
)

# %% [markdown]
# **Try this.** With one visit the two kinds of fold coincide. Add visits, watching the shuffled rows' star. Then change the number of features.
#
# <details><summary>What you should see</summary>
#
# A held-out row now has a sibling in training. Recognizing the patient pays, so the star runs left and down.
#
# </details>
#
# <slide>**Shuffled visits make CV choose too small a λ**, because the leak favours models that can memorize. Hold out whatever will be new in use: a patient, a school, a machine.</slide> <slide lead>The report is too good at every $p$. The model itself suffers most where the penalty was most needed, with about as many features as patients.</slide>


# %% tags=["figure"]
# Figure: what shuffled folds promise and deliver, with six visits each
def promised_and_delivered(leaking, honest, new):
    return leaking.min(), new[leaking.argmin()], new[honest.argmin()]


outcomes = np.median(
    [[promised_and_delivered(*cached_visits(6, p, k)) for p in feature_counts] for k in range(5)],
    axis=0,
)
fig, ax = panels(height=3.0)
lines = [
    ("shuffled CV promises", LEAKING, (0, 7)),
    ("shuffled CV's λ delivers", TRUTH, (12, 0)),
    ("grouped CV's λ delivers", HELD_OUT, (0, -8)),
]
for errors, (name, look, offset) in zip(outcomes.T, lines):
    ax.semilogx(feature_counts, errors, **look, marker="o")
    where = 3 if look is LEAKING else 2
    note(ax, name, (feature_counts[where], errors[where]), offset, **look)
ax.set(xticks=feature_counts, xticklabels=feature_counts, xlabel="features p", ylabel="median MSE")
ax.set(title="With six visits each, shuffled CV promises too much at every p")
ax.minorticks_off()
show(
    fig,
    "Shuffled folds promise less error than they deliver at every number of features. The model "
    "that they choose is far worse than that of grouped folds only near 40 features.",
)

# %% tags=["claim"]
assert np.allclose(*cached_visits(1, 40, 0)[:2])
assert (outcomes[:, 0] < 0.75 * outcomes[:, 1]).all()
assert (outcomes[:, 1] / outcomes[:, 2]).argmax() == feature_counts.index(40)
for n, visits in [(20, 6), (50, 4)]:
    runs = [[visit_curves(visits, p, seed, n) for seed in range(5, 10)] for p in (n // 4, n, 3 * n)]
    assert all(leaking.argmin() < honest.argmin() for leaking, honest, _ in runs[1])
    table = np.median([[promised_and_delivered(*run) for run in each] for each in runs], axis=1)
    assert (table[:, 0] < table[:, 1]).all() and (table[:, 1] / table[:, 2]).argmax() == 1

# %% [markdown]
# ### Leaks 4 and 5: shuffled time, and a column from the future
#
# <slide>Washington's bike-share scheme wants to forecast hourly rentals. We have a year of them, and three candidate tables: hour and weather; those plus a 0/1 column for each date; and those plus the count of `registered` riders.</slide>

# %%
hours = data.bikeshare()
rentals, date = hours["bikers"].to_numpy(), hours["day"].to_numpy()
hour_of_week = np.eye(48)[hours["hr"] + 24 * hours["workingday"]]  # working days apart
usual = np.c_[hour_of_week, hours[["temp", "hum", "windspeed"]]]
tables = {
    "hour and weather": usual,
    "+ a column per date": np.c_[usual, np.eye(date.max())[date - 1]],
    "+ registered riders": np.c_[usual, hours["registered"] / 100],
}

# %% [markdown]
# <slide more>We score each on shuffled folds, and on **forward** folds, which train only on the past and hold out the next 30 days.</slide> `TimeSeriesSplit` makes them, and each table gets its best λ.


# %%
def bike_error(X, folds):
    curve = fold_errors(penalized(np.logspace(-5, -1, 9)), X, rentals, folds).mean(axis=0)
    return np.sqrt(curve.min())


forward = list(TimeSeriesSplit(5, test_size=30 * 24).split(rentals))
schemes = {"Shuffled": k_fold(len(rentals), 5, seed=0), "Forward": forward}
bike_errors = np.array(
    [[bike_error(X, each) for X in tables.values()] for each in schemes.values()]
)

# %% tags=["figure"]
# Figure: shuffled and forward folds, and how each ranks the three tables
fig, axes = panels(2, rows=2, height=4.0, sharey="row", height_ratios=[2, 3])
for (top, bottom), (name, folds), errors in zip(axes.T, schemes.items(), bike_errors):
    for turn, (train, held) in enumerate(folds, start=1):
        for rows, color, label in [(train, SKY, "training"), (held, RED, "held out")]:
            drawn = rows[rows % 53 == 0]
            top.vlines(date[drawn], turn - 0.35, turn + 0.35, color=color, label=label)
    change = errors[1] / errors[0] - 1
    top.set(
        title=f"{name}: dates change the error by {change:+.0%}",
        xlabel="day of the year",
        ylim=(5.6, 0.4),
        yticks=[],
    )
    bottom.bar_label(bottom.barh(list(tables), errors, color=GREY), fmt="%.0f", padding=4)
    bottom.set(xlabel="root mean squared error, bikes an hour", xlim=(0, 80), ylim=(2.6, -0.6))
show(
    fig,
    "Shuffled folds say that a column per date lowers the error, and forward folds that it "
    "does not. Under both, the count of registered riders cuts the error to a third.",
)

# %% [markdown]
# <slide>Shuffling surrounds a held-out hour with others of the same day, so the model can learn how busy that day was. A forecast cannot, since tomorrow's column is all zeros in training. **The gain that shuffled folds promise is not there in use.**</slide>
#
# <slide>Both schemes applaud `registered`. But rentals are *defined* as `casual` plus `registered`, and neither is known until the hour is over. **No choice of folds catches a leaked column**, since it is in every row. Ask when each column gets its value.</slide> (Even the weather would really be a forecast.) Lesson 14 meets a leaked column that is harder to spot.

# %% tags=["claim"]
assert (hours["casual"] + hours["registered"] == rentals).all()
assert bike_errors[0, 1] < 0.9 * bike_errors[0, 0] and bike_errors[1, 1] > 0.98 * bike_errors[1, 0]
assert (bike_errors[:, 2] < 0.4 * bike_errors[:, 0]).all()
for days in (14, 60):
    folds = list(TimeSeriesSplit(4, test_size=days * 24).split(rentals))
    assert bike_error(tables["+ a column per date"], folds) > 0.97 * bike_error(usual, folds)

# %% [markdown]
# ### Leak 6: peeking at the test set
#
# <slide>You score a model on the test set, think of an improvement, and score again. Each score is the true error plus luck, and by keeping the lowest you collect the luck: the **winner's curse**.</slide> <slide lead>We fit all 252 models that use five diabetes features to 100 patients, pick the winner on one test set, and score it again on another.</slide>

# %%
from itertools import combinations

first, rest = np.split(np.random.default_rng(0).permutation(len(patients)), [100])
subsets = [patients[:, list(columns)] for columns in combinations(range(10), 5)]
guesses = [fit(X[first], progression[first], 0).predict(X[rest]) for X in subsets]
losses = (np.array(guesses) - progression[rest]) ** 2  # a row per model


# %% tags=["nbval-check-output"] slide="printout"
def peek(size, seed):
    rows = np.random.default_rng(seed).permutation(len(rest))
    test, untouched = losses[:, rows[:size]].mean(axis=1), losses[:, rows[-size:]].mean(axis=1)
    return test.min(), untouched[test.argmin()]


for size in [10, 40, 160]:
    reported, honest = np.mean([peek(size, seed) for seed in range(500)], axis=0)
    print(
        f"{size:3} test patients: the winner's score hides {1 - reported / honest:.0%} of its error"
    )

# %% tags=["claim"]
gaps = [
    1 - np.divide(*np.mean([peek(size, k) for k in range(500, 900)], 0)) for size in (10, 40, 160)
]
assert (np.diff(gaps) < 0).all() and gaps[0] > 0.25 and gaps[-1] > 0.01

# %% [markdown]
# <slide more>The smaller the test set, the more luck there is to collect. A test set that has made a choice has become a validation set.</slide>
#
# ### The cure: put every step inside
#
# <slide lead>Scaling, filling in gaps, selecting: whatever learns from data belongs in the pipeline. That closes leaks 1 and 2, and the clinic's miracle goes away. Leaks 3 and 4 need the right folds, which no pipeline can guess.</slide>

# %% tags=["nbval-check-output"] slide="printout"
pipeline = make_pipeline(SelectKBest(f_regression, k=100), Ridge(alpha=10))
honest_scores = cross_val_predict(pipeline, genes, relapse, cv=5)
print(f"held-out patients: {np.mean(wrong_sign(honest_scores, relapse)):.0%} wrong")

# %% [markdown]
# <slide>Beware that a step before `LassoCV` is fitted before *its* folds are made. A scaler there is leak 1, and a selector is leak 2, which makes λ too small. `GridSearchCV` around the whole pipeline refits every step in every turn.</slide>

# %% tags=["nbval-check-output"]
alphas = [10, 3, 1, 0.3, 0.1]
quick = make_pipeline(
    StandardScaler(), LassoCV(alphas=alphas, cv=five_folds, tol=1e-7, max_iter=10_000)
)
strict = GridSearchCV(lasso, {"lasso__alpha": alphas}, cv=five_folds, scoring=MSE)
quick_errors = quick.fit(patients, progression)[-1].mse_path_.mean(axis=1)
strict_errors = -strict.fit(patients, progression).cv_results_["mean_test_score"]
print("scaler, then LassoCV:", quick_errors.round())
print("search around both:  ", strict_errors.round())

# %% tags=["claim"]
assert 0.35 < np.mean(wrong_sign(honest_scores, relapse)) < 0.65
assert np.allclose(quick_errors, strict_errors, rtol=0.003)
for seed, (n, p) in enumerate([(50, 1000), (30, 200), (100, 500), (50, 5000)]):
    (X, y), folds, grid = gene_study(n, p, seed), k_fold(n, 5, seed), np.logspace(-2, 0, 5)
    fooled = fold_errors(penalized(grid, 1), X[:, strongest(X, y, 20)], y, folds).mean(axis=0)
    assert grid[fooled.argmin()] < 0.11 and fooled.min() < 0.8 * fooled[-1]

# %% [markdown]
# ### Nested cross-validation
#
# <slide>A **hyperparameter** is any setting that the fit itself does not determine: λ, the degree, the number of genes kept, even ridge or lasso. Tune any of them by CV, and the winning score has the winner's curse. But tuning is a step, so put it inside.</slide> <slide lead>In **nested cross-validation**, each outer turn runs a whole inner CV on its training rows, refits the winner, and only then meets its held-out fold.</slide>

# %% tags=["figure"]
# Figure: the two loops of nested cross-validation
fig, (left, right) = panels(2, height=2.5, sharex=True)
outer = [(np.delete(np.arange(24), held), held) for held in np.split(np.arange(24), 4)]
draw_folds(left, outer, "Outer loop: scores the tuned procedure")
left.axhspan(1.6, 2.4, color=GREY, alpha=0.2, linewidth=0)
train, unseen = outer[1]
inner = [(np.setdiff1d(train, held), held) for held in np.split(train, 3)]
draw_folds(right, inner, "Inside outer turn 2: chooses the settings")
right.plot(*np.meshgrid(unseen, range(1, 4)), "x", color=GREY, label="out of reach")
show(
    fig,
    "On the left, four outer turns, with the second highlighted. On the right, its 18 training "
    "rows are split three ways, while its six held-out rows are out of reach.",
)

# %% [markdown]
# In code, the procedure that we score calls `fold_errors` itself. <slide lead>On useless genes, we tune λ and the number kept, with selection safely inside the folds.</slide>


# %%
def candidates(X, y, X_new):
    """Predictions from 15 settings: five numbers of genes, each with three λ."""
    ranked = strongest(X, y, 30)
    choices = [ranked[:k] for k in [1, 2, 5, 10, 30]]
    return np.vstack([path(X[:, top], y, [0.01, 0.3, 3]).predict(X_new[:, top]) for top in choices])


def cv_error(procedure, X, y):
    return fold_errors(procedure, X, y, k_fold(len(y), 4, seed=0), wrong_sign).mean(axis=0)


# %%
def tuned(X, y, X_new):
    return candidates(X, y, X_new)[cv_error(candidates, X, y).argmin()]


studies = [gene_study(n_patients, 200, seed) for seed in range(20)]
reports = np.array([[cv_error(candidates, X, y).min(), cv_error(tuned, X, y)] for X, y in studies])

# %% tags=["figure"]
# Figure: the best CV score and the nested score, in twenty studies of noise
fig, ax = panels(height=2.5)
ax.plot(reports.T, [0, 1], color=GREY, linewidth=0.6)
ax.plot(reports.ravel(), [0, 1] * len(reports), **POINTS, label="one study")
ax.plot(reports.mean(axis=0), [0, 1], "D", color=RED, markersize=9, label="average")
ax.axvline(0.5, **TRUTH, label="true error")
ax.set(yticks=[0, 1], yticklabels=["best CV score", "nested CV"], ylim=(1.3, -0.3))
title = "On a coin toss, the best score averages {:.0%} wrong and nested CV {:.0%}"
ax.set(xlabel="reported share wrong", title=title.format(*reports.mean(axis=0)))
show(
    fig,
    "Twenty studies of pure noise. Their best CV scores average about 0.4. Their nested scores "
    "scatter widely around the true error of one half.",
)

# %% tags=["claim"]
others = [gene_study(32, 60, seed) for seed in range(20, 50)]
others = np.array([[cv_error(candidates, X, y).min(), cv_error(tuned, X, y)] for X, y in others])
for batch in [reports, others]:
    assert 0.35 < batch[:, 0].mean() < 0.44 and abs(batch[:, 1].mean() - 0.5) < 0.05

# %% [markdown]
# <slide more>Nested CV is noisy, but the curse is gone.</slide> In scikit-learn it is a search inside `cross_val_score`. For diabetes the curse is slight: many rows, and few settings, all much alike.

# %% tags=["nbval-check-output"]
shuffled = KFold(4, shuffle=True, random_state=0)
search = GridSearchCV(lasso, {"lasso__alpha": alphas}, cv=shuffled, scoring=MSE)
nested = -cross_val_score(search, patients, progression, cv=shuffled, scoring=MSE).mean()
search.fit(patients, progression)  # the model to ship
print(f"ship {search.best_params_}: best CV error {-search.best_score_:.0f}, nested {nested:.0f}")

# %% tags=["claim"]
assert abs(nested / -search.best_score_ - 1) < 0.02

# %% [markdown]
# The winner is the smallest λ on offer, which would usually call for a longer grid. Here it lies on the flat floor that we met in Part 1.
#
# <slide>Which model do you ship? None of the outer ones, which were rehearsals. **Run the same search once on all the rows, ship its refitted winner, and report the nested error.** That number describes the procedure. To measure this one fitted model you need a test set, used once.</slide>
#
# ## Summary
#
# - CV scores a procedure. Every step that learns from data, tuning included, goes inside it.
# - Ridge's leave-one-out residual is $(y_i - \hat y_i)/(1 - L_{ii})$. AIC and the evidence find a similar λ if σ is known and their assumptions hold; BIC picks a larger one.
# - A leak can spoil the choice of model as well as the report.
# - CV *assumes* that held-out rows resemble future ones. That is *defensible* when the folds respect groups and time, and every column is known in time. *Check* it on noise, and on data collected later.
#
# ## Quick checks
#
# **1.** Which step, done once on the whole table before CV, is the most dangerous? (a) Dropping the columns least correlated with $y$. (b) Standardizing. (c) Taking logarithms.
#
# <details><summary>Answer</summary>
#
# **(a)**: it reads the held-out targets. (b) leaks, but only column scales. (c) treats each number on its own and learns nothing, so it cannot leak, unless you chose it by looking at scores.
#
# </details>
#
# **2.** You have 50 recordings from each of 20 speakers, and the product must work for strangers. You need (a) leave-one-out, (b) a pipeline with shuffled folds, (c) folds of whole speakers.
#
# <details><summary>Answer</summary>
#
# **(c)**: the speaker is what will be new. (a) leaves 49 siblings in training. (b) keeps the steps inside the folds, but the folds are still wrong.
#
# </details>
#
# **3.** Three outer turns chose λ = 0.1, 0.1 and 1, and the last had the lowest error. You ship (a) the last turn's model, (b) the result of tuning again on all rows, (c) nothing, as the turns disagree.
#
# <details><summary>Answer</summary>
#
# **(b)**: that is the procedure that was scored. (a) probably rewards an easy fold, and wastes a third of the rows. (c) mistakes a flat validation curve for a failure.
#
# </details>
#
# **To reflect on.** In your last analysis you plotted the data, dropped odd rows and chose a model. Which of those decisions could go inside the folds?
#
# ## Further reading
#
# - Cawley and Talbot, [On Over-fitting in Model Selection](https://jmlr.org/papers/v11/cawley10a.html) (2010), show that overfitting the tuning criterion can matter as much as the choice of algorithm.
# - Bates, Hastie and Tibshirani, [Cross-validation: what does it estimate and how well does it do it?](https://arxiv.org/abs/2104.00673) (2021), explain why its usual intervals are too narrow.
# - Kapoor and Narayanan, [Leakage and the Reproducibility Crisis in ML-based Science](https://arxiv.org/abs/2207.07048) (2022), sort real leaks into eight types.
#
# The opening follows section 7.10.2 of Hastie, Tibshirani and Friedman, *The Elements of Statistical Learning*. The rentals are Capital Bikeshare's, prepared by Fanaee-T and Gama (2013).
