"""`fit` and `path` on nearly dependent columns, and the check that stands behind every answer."""

import os

import mpmath
import numpy as np
import pytest
from sklearn.linear_model import enet_path

from lessonlib import data, fit, linear, path
from lessonlib.solvers import Problems

TRIALS = int(os.environ.get("SOLVER_TRIALS", 6))
LAMS = np.array([1, 0.1, 1e-2, 1e-4, 1e-7, 1e-10, 1e-13, 0])
COPIES = {
    f"1e-{k} apart": lambda B, rng, k=k: B + 10.0**-k * rng.normal(size=B.shape)
    for k in range(3, 16)
}
COPIES |= {
    "exact": lambda B, rng: -B,
    "float32": lambda B, rng: B.astype("f4"),
    "two units": lambda B, rng: (2.54 * B).round(rng.integers(2, 13)),
    "two units, standardized": lambda B, rng: data.standardize(
        (1.8 * B + 32).round(rng.integers(2, 11))
    ),
    "totals": lambda B, rng: B.cumsum(axis=1).round(rng.integers(2, 13)),
}


def near_copies(kind, seed):
    """Four data sets of one shape: tall or wide, and one time in three with uneven scales."""
    rng = np.random.default_rng([seed, list(COPIES).index(kind)])
    n, p = (rng.integers(20, 60), rng.integers(1, 7)) if seed % 2 else rng.integers(4, 16, size=2)
    correlation = rng.choice([0, 0.5, 0.99])
    Bs, ys = data.linear_data(n, rng.normal(size=p), correlation=correlation, seed=rng, draws=4)
    Xs = np.array([np.c_[B, COPIES[kind](B, rng)] for B in map(data.standardize, Bs)])
    return (Xs * 10 ** rng.uniform(-4, 4, size=2 * p) if seed % 3 == 2 else Xs), ys


def objective(X, y, coef, lams, ratio):
    penalty = ratio * np.abs(coef).sum(axis=-1) + (1 - ratio) / 2 * (coef**2).sum(axis=-1)
    return (y - coef @ X.T).var(axis=-1) / 2 + lams * penalty


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")  # any w is a bound
@pytest.mark.parametrize("kind", COPIES)
@pytest.mark.parametrize("ratio", [0, 0.5, 1])
def test_never_worse_than_scikit_learn(kind, ratio):
    for seed in range(TRIALS):
        Xs, ys = near_copies(kind, seed)
        X, y = Xs[0], ys[0]
        theirs = enet_path(X - X.mean(axis=0), y - y.mean(), alphas=LAMS, l1_ratio=ratio, tol=1e-10)
        bound = objective(X, y, theirs[1].T, LAMS, ratio) + 1e-9 * y.var()
        alone = np.array([fit(X, y, lam, ratio).coef for lam in LAMS])
        for coef in alone, path(X, y, LAMS, ratio).coef, path(Xs, ys, LAMS, ratio).coef[0]:
            blur = 1e-15 * (np.abs(coef) @ np.abs(X).max(axis=0)) * y.std()  # of the objective
            assert (objective(X, y, coef, LAMS, ratio) <= bound + blur).all(), seed


@pytest.mark.parametrize("n", [10, 40, 200])
def test_least_squares_sees_one_temperature_in_three_units(n):
    x, y = data.linear_data(n, [1], seed=n, draws=20)
    celsius = 37 + 0.4 * x
    X = np.dstack([celsius, celsius + 273.15, 1.8 * celsius + 32])
    slope = path(celsius, y, [0]).coef
    np.testing.assert_allclose(path(X, y, [0]).coef, slope * [1, 1, 1.8] / 5.24, rtol=1e-8)


@pytest.mark.parametrize("seed", range(5))
def test_least_squares_tells_near_copies_apart_in_any_units(seed):
    B, y = data.linear_data(30, [1, -2, 0.5], seed=seed)
    X = np.c_[B, B + 1e-9 * np.random.default_rng(99).normal(size=B.shape)]
    scales = np.array([1e4, 1e-4, 1, 1e4, 1e-4, 1])
    np.testing.assert_allclose(fit(X * scales, y, 0).coef * scales, fit(X, y, 0).coef, rtol=1e-3)


def test_float32_copies_change_nothing():
    Bs, ys = data.linear_data(40, [1, -2, 0.5, 0, 1], seed=0, draws=200)
    Xs, want = np.dstack([Bs, Bs.astype("f4")]), path(Bs, ys, [0.01], 1).coef[:, 0]
    alone = np.array([fit(X, y, 0.01, 1).coef for X, y in zip(Xs, ys)])
    for coef in alone, path(Xs, ys, [0.01], 1).coef[:, 0]:
        np.testing.assert_allclose(coef[:, :5] + coef[:, 5:], want, atol=1e-5)
        assert (coef[:, :5] * coef[:, 5:] >= 0).all()


@pytest.mark.parametrize("kind", ["1e-5 apart", "1e-9 apart", "float32", "two units"])
@pytest.mark.parametrize("lam", [1e-2, 1e-8, 1e-12])
def test_lasso_is_within_a_60_digit_duality_gap(kind, lam):
    """Coordinate descent never finds the huge weights that are right when λ is tiny."""
    Xs, ys = near_copies(kind, 1)
    exact = np.vectorize(mpmath.mpf, otypes=[object])
    for coef in fit(Xs[0], ys[0], lam, 1).coef, path(Xs, ys, [lam], 1).coef[0, 0]:
        with mpmath.workdps(60):
            X, y, w, l1 = exact(Xs[0]), exact(ys[0]), exact(coef), lam * len(ys[0])
            X, y = X - X.sum(axis=0) / len(y), y - y.sum() / len(y)
            A, push = X[:, coef != 0], l1 * np.sign(coef[coef != 0])
            best = mpmath.lu_solve(mpmath.matrix(A.T @ A), mpmath.matrix(y @ A - push))
            dual = y - A @ np.array(list(best))
            dual = dual * min(1, l1 / np.abs(dual @ X).max())
            primal = ((y - X @ w) ** 2).sum() / 2 + l1 * np.abs(w).sum()
            assert primal - (dual @ y - dual @ dual / 2) < 1e-6 * (y @ y)


@pytest.mark.parametrize("ratio", [0, 0.5, 1])
@pytest.mark.parametrize("lam", [1e-1, 1e-5, 1e-9])
def test_the_check_refuses_cancelling_weights(ratio, lam):
    B, y = data.linear_data(40, [1, -2, 0.5], seed=0)
    X, y = data.standardize(np.c_[B, B]), y - y.mean()
    sizes = np.r_[0, 10.0 ** np.arange(1, 18)]
    coef = fit(X, y, lam, ratio).coef + sizes[:, None] * [1, 0, 0, -1, 0, 0]
    t = np.full(len(sizes), 40 * lam)
    verdicts = Problems(X[None], y[None]).is_optimal(coef[None], t * ratio, t * (1 - ratio))
    assert list(verdicts[0]) == list(sizes == 0)


@pytest.mark.parametrize("ratio", [0, 0.5, 1])
@pytest.mark.parametrize("factor", [0, 1 + 1e-6, np.nan])
def test_a_wrong_answer_is_repaired_or_refused(monkeypatch, ratio, factor):
    X, y = data.linear_data(30, [1, -2, 0], seed=0, draws=5)
    lams, weights = [0.1, 0, 0.3], linear._weights
    want = path(X, y, lams, ratio).coef

    def wrong_at_first(*args, careful):
        return weights(*args, careful) * (1 if careful else factor)

    monkeypatch.setattr(linear, "_weights", wrong_at_first)
    np.testing.assert_allclose(path(X, y, lams, ratio).coef, want, atol=1e-12)
    monkeypatch.setattr(linear, "_weights", lambda *args, careful: weights(*args, careful) * factor)
    with pytest.raises(ArithmeticError, match="Rounding hides"):
        path(X, y, lams, ratio)


@pytest.mark.parametrize("ratio", [0, 0.5, 1])
@pytest.mark.parametrize("n, degree", [(10, 15), (25, 12), (40, 3)])
def test_the_lessons_problems_need_no_repair(monkeypatch, ratio, n, degree):
    """A repair would hide a fault in a fast route, at the price of its speed."""
    x, y = data.noisy_sine(n, 0.3, seed=1, draws=12, random_x=True)
    X, weights = data.polynomial_features(x, degree), linear._weights

    def never_careful(*args, careful):
        assert not careful
        return weights(*args, careful)

    monkeypatch.setattr(linear, "_weights", never_careful)
    lams = np.r_[np.logspace(0, -6, 20), 0]
    together, alone = path(X, y, lams, ratio).coef[0], path(X[0], y[0], lams, ratio).coef
    np.testing.assert_allclose(together[:-1], alone[:-1], atol=1e-6)


def test_the_check_refuses_a_zero_that_should_be_a_weight():
    X, y = data.linear_data(30, [1], seed=0)
    problems = Problems(X[None], y[None])
    l1 = np.abs(problems.Xty).item() * np.array([1.001, 0.999])
    assert list(problems.is_optimal(np.zeros((1, 2, 1)), l1, 0 * l1)[0]) == [True, False]


def test_a_column_far_from_zero_does_not_blur_the_others():
    X, y = data.linear_data(30, [1, -2, 0.5], seed=0)
    X = np.c_[X[:, 0].round(), X[:, 1:] / 100, X[:, 2] / 100]  # with a copy, the rank is in doubt
    np.testing.assert_allclose(fit(X + [1e15, 0, 0, 0], y, 0).coef, fit(X, y, 0).coef, rtol=1e-9)


def test_a_constant_column_gets_exactly_no_weight():
    X, y = data.linear_data(8, np.ones(20), seed=0)
    X[:, 1] = 0.1
    assert fit(X, y, 0).coef[1] == 0


@pytest.mark.parametrize("kind", [f"1e-{k} apart" for k in range(7, 12)] + ["two units", "totals"])
def test_a_stack_is_as_good_as_one_at_a_time_when_the_weights_are_huge(kind):
    for seed in 200, 201, 202:
        Xs, ys = near_copies(kind, seed)
        for X, y, together in zip(Xs, ys, path(Xs, ys, [1e-10, 1e-13], 1).coef):
            both = np.array([together, path(X, y, [1e-10, 1e-13], 1).coef])
            stacked, alone = objective(X, y, both, np.array([1e-10, 1e-13]), 1) / y.var()
            assert (stacked < alone + 1e-4).all(), seed


@pytest.mark.parametrize(
    "kind, seed", [("1e-5 apart", 251), ("1e-6 apart", 209), ("two units", 134)]
)
def test_ridge_weighs_a_column_that_its_penalty_dwarfs(kind, seed):
    exact = np.vectorize(mpmath.mpf, otypes=[object])
    for X, y in zip(*near_copies(kind, seed)):
        with mpmath.workdps(60):
            A = exact(X) - exact(X).sum(axis=0) / len(y)
            system = mpmath.matrix(A.T @ A + len(y) * np.eye(X.shape[1]))
            want = np.array(list(mpmath.lu_solve(system, mpmath.matrix(exact(y) @ A))), float)
        np.testing.assert_allclose(path(X, y, [1, 0]).coef[0], want, rtol=1e-6)
