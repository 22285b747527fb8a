"""Ridge and minimum-norm least squares, from one decomposition for all penalties."""

from contextlib import suppress

import numpy as np

from lessonlib.solvers import SAFE_TO_SQUARE, Problems


def ridge(problems: Problems, penalties: np.ndarray, careful: bool) -> np.ndarray:
    """Weights (sets, penalties, p). `careful` takes one data set and allows for uneven scales."""
    X, y, t = problems.X, problems.y[:, None], penalties[:, None]
    if not careful:
        with suppress(np.linalg.LinAlgError):
            return _by_gram(problems, t)

    used = problems.lengths > 0
    scales = np.where(used, problems.lengths, 1)  # with care, judge the rank on unit columns
    U, d, Vt = np.linalg.svd(X / scales if careful else X, full_matrices=False)
    d *= d > d[:, :1] * problems.precision
    if careful and (rank := np.count_nonzero(d)):
        from scipy.linalg.lapack import dgejsv  # Jacobi's SVD brings the scales back unblurred

        core = d[0, :rank, None] * Vt[0, :rank] * scales[0]
        values, right, left, unit, _, _ = dgejsv(core.T, joba=2, jobr=0, jobp=1)
        U, d, Vt = U[..., :rank] @ left, values[None] * unit[0] / unit[1], right.T[None]
    d, Vt = d[:, None], Vt * used
    gain = 1 / (np.where(d > 0, d**2, np.inf) + t)
    coef = gain @ ((y @ U * d).mT * Vt)
    for _ in range(3 if careful else 0):  # solve again for what rounding left over
        coef += gain * ((y - coef @ X.mT) @ U * d - t * coef @ Vt.mT) @ Vt
        # Where the penalty dwarfs a column, its pull over t gives its weight more exactly.
        np.divide((y - coef @ X.mT) @ X, t, out=coef, where=problems.lengths**2 < 1e-4 * t)
    # A plain SVD blurs columns far shorter than the longest. NaN asks for care.
    short = used & (scales < 1e-5 * problems.lengths.max(axis=2, keepdims=True))
    return coef if careful or not short.any() else np.where(short, np.nan, coef)


def _by_gram(problems: Problems, t: np.ndarray) -> np.ndarray:
    """Solve with the smaller Gram matrix plus t·I. LinAlgError if that keeps too few digits."""
    X, y = problems.X, problems.y[:, None]
    gram, right = (X @ X.mT, y) if problems.gram is None else (problems.gram, problems.Xty)
    floor = SAFE_TO_SQUARE * np.abs(gram).sum(axis=1).max(axis=1)[:, None, None]
    if t.min() <= floor.max():  # Cholesky fails if an eigenvalue is below the floor
        np.linalg.cholesky(gram + (t.min() - floor) * np.eye(gram.shape[1]))
    if len(t) == 1:
        solved = np.linalg.solve(gram + t * np.eye(gram.shape[1]), right.mT).mT
    else:
        squares, basis = np.linalg.eigh(gram)
        solved = (right @ basis / (squares[:, None] + t)) @ basis.mT
    return solved @ X if problems.gram is None else solved
