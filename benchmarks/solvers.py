"""`fit` and `path` against scikit-learn."""

import warnings

import numpy as np
from measure import best_of, header, row, seconds
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import ElasticNet, Lasso, Ridge, enet_path, lars_path, ridge_regression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lessonlib import data, fit, path
from lessonlib.solvers import Problems

KINDS = {0: "ridge", 0.5: "elastic net", 1: "lasso"}


def centred(X, y):
    return X - X.mean(axis=0), y - y.mean()


def their_ridge_path(X, y, lams):
    X, y = centred(X, y)
    return ridge_regression(X, np.tile(y[:, None], len(lams)), len(y) * lams, solver="svd")


def their_lars_path(X, y, lams):
    X, y = centred(X, y)  # y is scaled up, or LARS stops short of a tiny λ
    knots, _, coef = lars_path(
        X, y * 1e6, method="lasso", alpha_min=lams.min() * 1e6, max_iter=9999
    )
    return np.array([np.interp(lams * 1e6, knots[::-1], w[::-1]) for w in coef]).T / 1e6


def many_small():
    header(
        "200 data sets",
        "penalty",
        "ours, ms",
        "exact route, ms",
        "faster by",
        "`Pipeline` loop, ms",
    )
    for n, p, count, smallest in [
        (25, 12, 50, -8),
        (15, 5, 10, -4),
        (100, 15, 100, -8),
        (400, 9, 50, -6),
        (400, 15, 50, -8),
        (400, 15, 50, -11),
        (40, 20, 30, -3),
    ]:
        lams = np.logspace(0, smallest, count)
        x, y = data.noisy_sine(n, 0.3, seed=1, draws=200, random_x=True)
        X = data.polynomial_features(x, p)
        if p == 20:
            X, y = data.linear_data(n, 0.7 ** np.arange(p), correlation=0.5, seed=1, draws=200)
        for ratio, theirs, model in [(0, their_ridge_path, Ridge), (1, their_lars_path, Lasso)]:
            ours = best_of(lambda: path(X, y, lams, ratio))
            exact = best_of(lambda: [theirs(*one, lams) for one in zip(X, y)])
            pipelines = [make_pipeline(StandardScaler(), model(lam)) for lam in lams]
            loop = 100 * seconds(lambda: [m.fit(X[i], y[i]) for m in pipelines for i in (0, 1)])
            row(
                f"{n} × {p}, {count} λ down to 1e{smallest}",
                KINDS[ratio],
                1e3 * ours,
                1e3 * exact,
                exact / ours,
                1e3 * loop,
            )


def at_equal_accuracy(solve, exact):
    """The time at the loosest tolerance that comes within 1e-6 of the optimum."""
    for tol in np.logspace(-4, -14, 11):
        if np.abs(solve(tol) - exact).max() <= 1e-6 * np.abs(exact).max():
            return best_of(lambda: solve(tol))
    return np.inf


def their_time(X, y, lams, ratio, exact):
    options = {"l1_ratio": ratio, "max_iter": 10**5}
    if len(lams) == 1 and ratio == 0:
        return best_of(lambda: Ridge(len(y) * lams[0]).fit(X, y))
    if ratio == 0:
        return best_of(lambda: their_ridge_path(X, y, lams))
    routes = [lambda tol: enet_path(*centred(X, y), alphas=lams, tol=tol, **options)[1].T]
    if len(lams) == 1:
        routes.append(lambda tol: ElasticNet(lams[0], tol=tol, **options).fit(X, y).coef_)
    times = [at_equal_accuracy(route, exact) for route in routes]
    return min(times + ([best_of(lambda: their_lars_path(X, y, lams))] if ratio == 1 else []))


def one_problem():
    header(
        "one problem",
        "penalty",
        "`fit`, ms",
        "theirs",
        "ours ÷ theirs",
        "`path`, ms",
        "theirs",
        "ours ÷ theirs",
        "% of `path` spent verifying",
    )
    for n, p in [(30, 10), (200, 50), (60, 300), (1000, 100), (5000, 200), (100, 2000)]:
        X, y = data.linear_data(n, 2 * 0.85 ** np.arange(p), correlation=0.2, seed=2)
        for ratio, kind in KINDS.items():
            top = np.abs(centred(X, y)[1] @ X).max() / n / (ratio or 1)
            lams, cells = top * np.logspace(0, -2, 50), []
            for some, ours in [
                (lams[30:31], lambda: fit(X, y, lams[30], ratio)),
                (lams, lambda: path(X, y, lams, ratio)),
            ]:
                mine, theirs = best_of(ours), their_time(X, y, some, ratio, ours().coef)
                cells += [1e3 * mine, 1e3 * theirs, mine / theirs]
            problems, coef = Problems(X[None], y[None]), ours().coef[None]
            l1, l2 = n * lams * ratio, n * lams * (1 - ratio)
            verifying = best_of(lambda: problems.is_optimal(coef, l1, l2))
            row(f"{n:,} × {p:,}", kind, *cells, 100 * verifying / mine)


def many_elastic_nets():
    header("50 data sets, elastic net", "ours, ms", "theirs", "ours ÷ theirs")
    for n, p in [(30, 10), (50, 100)]:
        X, y = data.linear_data(n, 2 * 0.85 ** np.arange(p), correlation=0.2, seed=3, draws=50)
        lams = np.logspace(0.5, -2, 30)
        exact = path(X, y, lams, 0.5).coef
        theirs = sum(their_time(X[i], y[i], lams, 0.5, exact[i]) for i in range(0, 50, 10)) * 10
        mine = best_of(lambda: path(X, y, lams, 0.5))
        row(f"{n} × {p}, 30 λ", 1e3 * mine, 1e3 * theirs, mine / theirs)


def main():
    with warnings.catch_warnings(record=True, action="always", category=ConvergenceWarning) as met:
        many_small()
        one_problem()
        many_elastic_nets()
    print(f"\nscikit-learn warned of not converging {len(met)} times.")
