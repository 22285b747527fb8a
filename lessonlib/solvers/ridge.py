"""Ridge and minimum-norm least squares, from one decomposition for all penalties."""

import numpy as np

from lessonlib.solvers import SAFE_TO_SQUARE, Problems


def ridge(problems: Problems, penalties: np.ndarray, careful: bool) -> np.ndarray:
    """Weights (sets, penalties, p). `careful` takes one data set and allows for uneven scales."""
    X, y, t, wide = problems.X, problems.y[:, None], penalties[:, None], problems.gram is None
    gram = X @ X.mT if problems.gram is None else problems.gram
    if not careful and (solved := _by_gram(gram, y if wide else problems.Xty, t)) is not None:
        return solved @ X if wide else solved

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
    # A plain SVD blurs columns far shorter than the longest. NaN asks for care.
    short = used & (scales < 1e-5 * problems.lengths.max(axis=2, keepdims=True))
    return coef if careful or not short.any() else np.where(short, np.nan, coef)


def _by_gram(gram: np.ndarray, right: np.ndarray, t: np.ndarray) -> np.ndarray | None:
    """Solve (gram + t·I)·w = right for each t, unless that would lose too many digits."""
    if len(t) == 1 and t > SAFE_TO_SQUARE * gram.trace(0, 1, 2).max():
        return np.linalg.solve(gram + t * np.eye(gram.shape[1]), right.mT).mT
    if len(gram) > 1 and not _is_safe(np.linalg.eigvalsh(gram[:1]), t):
        return None  # the first data set is a cheap trial for the rest
    squares, basis = np.linalg.eigh(gram)
    return (right @ basis / (squares[:, None] + t)) @ basis.mT if _is_safe(squares, t) else None


def _is_safe(squares: np.ndarray, penalties: np.ndarray) -> np.bool:
    return np.all(squares[:, 0] + penalties.min() > SAFE_TO_SQUARE * squares[:, -1])
