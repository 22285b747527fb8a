"""The lasso path of many data sets at once, followed from kink to kink as the penalty t falls.

The state is `signs`, and `inverse`, the pseudo-inverse of the active columns. Both hold zeros for a
column that is out. Vectors are rows (sets, 1, length), so that `@` works on all sets at once.
"""

import numpy as np

COLLINEAR = 1e-7  # the share of its length that a column must add to the active ones' span


def homotopy(X: np.ndarray, y: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """Weights (sets, penalties, p) for falling penalties; NaN where a path could not go on."""
    n, p = X.shape[1:]
    X, y = np.broadcast_to(X, (len(y), n, p)), y[:, None]
    if n > p:  # p rows hold all that matters
        factor = np.asarray(np.linalg.qr(np.dstack([X, y.mT]), mode="r"))
        X, y = factor[:, :p, :p].copy(), factor[:, None, :p, p].copy()
    signs, inverse = np.zeros((len(y), 1, p)), np.zeros(X.mT.shape)
    coef = np.full((len(y), len(penalties), p), np.nan)
    sets, t = np.arange(len(y)), np.full((len(y), 1), np.inf)
    for _ in range(20 * (min(n, p) + 10)):
        u, v, events = _segment(X, y, signs, inverse)
        kink = np.minimum(np.abs(events).max(axis=1, keepdims=True), t)
        i, k = np.nonzero((penalties < t) & (penalties >= kink))
        w = u[i] - penalties[k, None] * v[i]
        coef[sets[i], k] = np.where(w * signs[i, 0] > 1e-14 * np.abs(u[i]), w, 0)
        t, going = kink, kink[:, 0] > penalties[-1]
        if not going.any():
            break
        signs, inverse = _turn(X, signs, inverse, events)
        if going.mean() < 0.8:  # put the finished sets aside
            X, y, signs, inverse, sets, t = (a[going] for a in (X, y, signs, inverse, sets, t))
    return coef


def _segment(X: np.ndarray, y: np.ndarray, signs: np.ndarray, inverse: np.ndarray) -> tuple:
    """Weights u − t·v, and the t at which each column leaves or joins (negated to join below 0)."""
    u = y @ inverse.mT
    residual = y - u @ X.mT
    correction = residual @ inverse.mT  # undoes the drift of the updates
    u, residual = u + correction, residual - correction @ X.mT
    heading = signs @ inverse
    heading += (signs - heading @ X) @ inverse
    v = heading @ inverse.mT
    v += (heading - v @ X.mT) @ inverse.mT
    start, slope = residual @ X, heading @ X  # a column joins when start + t·slope reaches ±t
    closing = 1 - np.sign(start) * slope
    join_at = start / np.where(closing > 1e-11, closing, np.inf)  # any less is rounding error
    leave_at = np.maximum(u / np.where(signs * v < 0, v, np.inf), 0)
    return u[:, 0], v[:, 0], np.where(signs == 0, join_at, leave_at)[:, 0]


def _turn(X: np.ndarray, signs: np.ndarray, inverse: np.ndarray, events: np.ndarray) -> tuple:
    """The state after each set's next event, by a rank-one update. A collinear column gives NaN."""
    rows, j, signs = np.arange(len(X)), np.abs(events).argmax(axis=1), signs.copy()
    column, leaves = X[rows, None, :, j], signs[rows, :, j] != 0
    new_part = column - column @ inverse.mT @ X.mT
    new_part -= new_part @ X @ inverse  # twice is enough
    joins = ~leaves & (np.vecdot(new_part, new_part) > COLLINEAR**2 * np.vecdot(column, column))
    dual = np.where(leaves, inverse[rows, j], new_part[:, 0])
    scaled = dual / np.where(joins | leaves, np.vecdot(dual, dual)[:, None], np.nan)
    overlap = np.where(leaves, dual, column[:, 0])[:, None] @ inverse.mT
    inverse = inverse - np.einsum("sp,sn->spn", overlap[:, 0], scaled)
    inverse[rows, j], signs[rows, :, j] = scaled * joins, np.sign(events[rows, j, None]) * joins
    return signs, inverse
