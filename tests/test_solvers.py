import json
import os
from pathlib import Path

import mpmath
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.linear_model import ElasticNet, Lasso, LogisticRegression, Ridge

from lessonlib import data, fit, path, sklearn_args

REFERENCE = json.loads((Path(__file__).parent / "reference.json").read_text())


def relative_error(got, want):
    return np.abs(got - np.array(want)).max() / np.abs(want).max()


@pytest.mark.parametrize("case", REFERENCE["cases"], ids=lambda case: case["name"])
def test_reference_solutions(case):
    X, y = data.longley() if "longley" in case["name"] else data.diabetes()
    if "diabetes" in case["name"]:
        X = data.standardize(X).round(6)
    model = fit(X, y, case["lam"], case["l1_ratio"])
    assert relative_error(model.coef, case["coef"]) < 1e-9
    assert model.intercept == pytest.approx(case["intercept"], rel=1e-8)
    assert np.array_equal(model.coef == 0, np.array(case["coef"]) == 0)
    assert relative_error(model.coef, case["glmnet_coef"]) < 1e-3


def test_certified_longley():
    model = fit(*data.longley(), 0)
    certified = REFERENCE["published"]["nist_longley"]["certified"]
    np.testing.assert_allclose([model.intercept, *model.coef], certified, rtol=1e-8)


@pytest.mark.parametrize("copies", [1, 5])
def test_lars_order_on_diabetes(copies):
    published = REFERENCE["published"]["lars_diabetes"]
    X, y = load_diabetes(return_X_y=True)
    knots = np.array(published["lasso_knots_lam"][:-1])
    before, after = (path(X, [y] * copies, knots * f, 1).coef[0] != 0 for f in (1.0001, 0.9999))
    changes = after.astype(int) - before
    assert (np.abs(changes).sum(axis=1) == 1).all()
    assert list(changes @ np.arange(1, 11)) == published["lasso_actions_1based"]


@pytest.mark.parametrize("model, ratio", [(Ridge, 0), (Lasso, 1), (ElasticNet, 0.3)])
@pytest.mark.parametrize("n, p", [(40, 7), (20, 60)])
def test_scikit_learn_agrees_through_the_converter(model, ratio, n, p):
    X, y = data.linear_data(n, np.ones(p), correlation=0.3, seed=n)
    theirs = model(**sklearn_args(model, 0.2, n, ratio), tol=1e-13, max_iter=10**6).fit(X, y + 3)
    ours = fit(X, y + 3, 0.2, ratio)
    assert relative_error(ours.coef, theirs.coef_) < 1e-7
    np.testing.assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-6)


@pytest.mark.parametrize("case", REFERENCE["logistic"]["cases"], ids=lambda case: case["name"])
def test_converter_for_logistic_regression(case):
    X, y = load_breast_cancer(return_X_y=True)
    args = sklearn_args(LogisticRegression, case["lam"], len(y), case["l1_ratio"])
    model = LogisticRegression(**args, tol=1e-7, max_iter=10**5, random_state=0)
    assert relative_error(model.fit(data.standardize(X), y).coef_[0], case["coef"]) < 2e-3


@pytest.mark.parametrize("ratio, wanted", [(0, {"l1_ratio": None}), (1, {"penalty": "elasticnet"})])
def test_converter_for_scikit_learn_1_6_which_needs_the_penalty_named(ratio, wanted):
    class LogisticRegression:
        def __init__(self, penalty="l2", C=1.0, l1_ratio=None, solver="lbfgs"): ...

    args = sklearn_args(LogisticRegression, 0.1, 20, ratio)
    assert args.items() >= {"C": 0.5, **wanted}.items()


def test_converter_for_scikit_learn_1_10_which_takes_alpha():
    class LogisticRegression:
        def __init__(self, alpha=1.0, l1_ratio=0.0, solver="lbfgs"): ...

    assert sklearn_args(LogisticRegression, 0.1, 20)["alpha"] == 2


def test_converter_turns_the_logistic_penalty_off():
    args = sklearn_args(LogisticRegression, 0, 20)
    assert args.get("C") == np.inf or args.get("alpha") == 0


def hard_problem(kind, seed):
    rng = np.random.default_rng(seed)
    n, p = (12, 30) if "wide" in kind else (30, 8)
    correlation = 0.999 if "correlated" in kind else 0.2
    X, y = data.linear_data(n, rng.normal(size=p), correlation=correlation, seed=rng)
    if "polynomial" in kind:
        x, y = data.noisy_sine(10 if "wide" in kind else 25, 0.3, seed=rng, random_x=seed % 2)
        X = data.polynomial_features(x, 15)
    if "binary" in kind:
        X, y = (X > 0).astype(float), y.round()
    if "duplicated" in kind:
        X[:, 3], X[:, 4] = X[:, 0], -X[:, 0]
    if "constant" in kind:
        X[:, 1], X[:, 2] = 0.1, 0
    if "scales" in kind:
        X = X * rng.permutation(np.logspace(-8, 8, p))
    return (X + 1e8, y + 1e6) if "far" in kind else (X, y)


def assert_optimal(X, y, lam, ratio, coef):
    """Solve for the signs of `coef` in 60 digits: the result must be the optimum, and `coef`."""
    with mpmath.workdps(60):
        exact = np.vectorize(mpmath.mpf, otypes=[object])
        X, y, on = exact(X), exact(y), coef != 0
        X, y, w = X - X.sum(axis=0) / len(y), y - y.sum() / len(y), exact(np.zeros(len(coef)))
        l1, l2 = exact(lam) * len(y) * ratio, exact(lam) * len(y) * (1 - exact(ratio))
        if on.any():
            system = X[:, on].T @ X[:, on] + np.eye(on.sum()) * l2
            target = y @ X[:, on] - np.sign(coef[on]) * l1
            w[on] = list(mpmath.lu_solve(mpmath.matrix(system), mpmath.matrix(target)))
        pull = ((y - X @ w) @ X).astype(float)
    np.testing.assert_allclose(coef, w.astype(float), rtol=0, atol=1e-6 * np.abs(coef).max())
    assert (np.abs(pull[~on]) <= float(l1) * (1 + 1e-6)).all()


KINDS = ["plain", "wide", "correlated", "wide correlated", "duplicated", "wide duplicated"]
KINDS += ["constant", "scales", "far", "polynomial", "wide polynomial", "binary", "wide binary"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("ratio", [0, 0.5, 1])
def test_optimal_on_hard_problems(kind, ratio):
    lams = [1e-3, 1e-8, 0.1]
    Xs, ys = map(np.array, zip(*(hard_problem(kind, seed) for seed in range(4))))
    together = path(Xs, ys, lams, ratio).coef
    for seed, k in [(0, 0), (1, 1), (2, 1), (3, 2)]:
        assert_optimal(Xs[seed], ys[seed], lams[k], ratio, together[seed, k])
        alone = fit(Xs[seed], ys[seed], lams[k], ratio).coef
        if not np.allclose(alone, together[seed, k], rtol=1e-12, atol=0):
            assert_optimal(Xs[seed], ys[seed], lams[k], ratio, alone)


def test_copies_that_share_their_weight_leave_room_for_other_columns():
    X, y = hard_problem("wide duplicated", 440)  # the search passes through 13 weights on 12 rows
    model = fit(X, y, 0.1, 1)
    assert np.abs((y - model.predict(X)) @ X).max() / len(y) == pytest.approx(0.1)


@pytest.mark.parametrize("ratio", [0.3, 0.99, 1])
def test_whole_paths_meet_the_optimality_conditions(ratio):
    for seed in range(int(os.environ.get("SOLVER_TRIALS", 60))):
        rng = np.random.default_rng(seed)
        n, p, correlation = *rng.integers(2, 40, size=2), rng.choice([0, 0.5, 0.999])
        X, y = data.linear_data(n, rng.normal(size=p), correlation=correlation, seed=rng)
        X, y = (np.sign(X), y.round()) if seed % 3 == 0 else (X, y)
        lams = 10 ** rng.uniform(-5, 1, size=(rng.integers(1, 40), 1))
        for copies in (1, 4):  # alone and in a batch, which take different routes
            fits = path(X, [y] * copies, lams[:, 0], ratio)
            w = fits.coef[0]
            pull = ((y - fits.predict(X)[0]) @ X / n - lams * (1 - ratio) * w) / (lams * ratio)
            assert np.abs(pull).max() < 1 + 1e-6, seed
            assert np.abs(pull - np.sign(w))[w != 0].max(initial=0) < 1e-6, seed


@pytest.mark.parametrize("kind", ["wide", "duplicated", "constant", "polynomial"])
@pytest.mark.parametrize("ratio", [0, 0.5, 1])
def test_no_penalty_is_minimum_norm_least_squares(kind, ratio):
    X, y = hard_problem(kind, 0)
    want = np.linalg.pinv(X - X.mean(axis=0), rtol=1e-12) @ (y - y.mean())
    assert relative_error(fit(X, y, 0, ratio).coef, want) < 1e-7


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("unit", [1e-100, 1e100])
@pytest.mark.parametrize("kind", ["plain", "wide", "duplicated"])
def test_ridge_in_an_extreme_unit(kind, unit):
    X, y = hard_problem(kind, 0)
    lams = np.array([1, 1e-3, 0])
    got = path(X * unit, y, lams * unit**2).coef * unit
    assert relative_error(got, path(X, y, lams).coef) < 1e-9


def test_least_squares_does_not_depend_on_units():
    X, y = data.linear_data(60, np.ones(30), seed=0)
    scales = np.logspace(-9, 9, 30)
    np.testing.assert_allclose(fit(X * scales, y, 0).coef * scales, fit(X, y, 0).coef, rtol=1e-8)


@pytest.mark.parametrize("ratio", [0.5, 1])
@pytest.mark.parametrize("seed", range(10))
def test_around_the_penalty_that_zeroes_everything(ratio, seed):
    X, y = hard_problem("plain", seed)
    top = np.abs((y - y.mean()) @ (X - X.mean(axis=0))).max() / len(y) / ratio
    for ys in ([y], [y] * 5):
        coef = path(X, ys, top * np.array([1 + 1e-9, 1, 1 - 1e-9]), ratio).coef[0]
        assert list(np.count_nonzero(coef, axis=1)) == [0, 0, 1]


@pytest.mark.parametrize("ratio", [0, 0.5, 1])
def test_path_is_fit_for_each_data_set_in_the_order_given(ratio):
    X, y = data.linear_data(15, [1, -2, 0], seed=0, draws=6)
    X, y, lams = X.reshape(2, 3, 15, 3), y.reshape(2, 3, 15), [0.1, 0, 2, 0.1, 0.01]
    fits = path(X, y, lams, ratio)
    assert fits.coef.shape == (2, 3, 5, 3)
    for k, lam in enumerate(lams):
        alone = fit(X[1, 2], y[1, 2], lam, ratio)
        np.testing.assert_allclose(fits.predict(X)[1, 2, k], alone.predict(X[1, 2]), atol=1e-10)


@pytest.mark.parametrize("ratio", [0, 0.5, 1])
@pytest.mark.parametrize("lam", [0, 0.1])
def test_nothing_to_learn_gives_the_mean(ratio, lam):
    for X, y in [([[1, 2]], [3]), ([[1, 2], [1, 2]], [2, 4]), ([[1, 2], [5, 0]], [3, 3])]:
        fits = path(X, [y] * 4, [lam], ratio)
        assert not fits.coef.any() and (fits.intercept == 3).all()
        assert fit(X, y, lam, ratio).intercept == 3


def test_lists_and_frames_are_input_and_stay_unchanged():
    frame, y = pd.DataFrame({"a": [1, 2, 3], "b": [0.0, 1.0, 0.0]}), pd.Series([1, 3, 2])
    before = frame.copy()
    np.testing.assert_allclose(fit(frame, y, 0).predict(frame.values.tolist()), y)
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda: fit([[1], [np.nan]], [1, 2], 1), "X contains NaN"),
        (lambda: fit([[1], [2]], [1, np.inf], 1), "y contains infinity"),
        (lambda: fit([[1], [2]], [1, 2], np.nan), "λ .* NaN"),
        (lambda: fit([[1], [2]], [1, 2, 3], 1), "one value per row"),
        (lambda: fit([[1], [2]], [[1, 2], [3, 4]], 1), "one value per row"),
        (lambda: fit([1, 2], [1, 2], 1), "rows and columns"),
        (lambda: fit([["a"], ["b"]], [1, 2], 1), "numbers"),
        (lambda: fit([[1], [2, 3]], [1, 2], 1), "full table"),
        (lambda: fit([[1], [2]], [1, 2], -1), "negative"),
        (lambda: fit([[1], [2]], [1, 2], [1, 2]), "use path"),
        (lambda: fit([[1], [2]], [1, 2], 1, 1.5), "between 0 and 1"),
        (lambda: fit([[1], [2]], [1, 2], 1).predict([[1, 2]]), "1 columns"),
        (lambda: sklearn_args(Ridge, 1, 10, 0.5), "Cannot convert"),
        (lambda: sklearn_args(Ridge, 1, 0), "at least 1"),
        (lambda: sklearn_args(ElasticNet, 1, 10), "give its l1_ratio"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
