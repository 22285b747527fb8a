"""What the solvers of ½‖y − Xw‖² + l1·‖w‖₁ + l2/2·‖w‖² share, and the test of their answers."""

import numpy as np

EPS = np.finfo(float).eps
SAFE_TO_SQUARE = 5e-9  # a smallest-to-largest eigenvalue ratio that leaves about eight digits
TOLERANCE = 1e-8  # as a share of l1 for a pull, and of ‖y‖² for the objective


class Problems:
    """X (sets or 1, n, p) and y (sets, n), centred. A column's pull is xᵀ(y − Xw)."""

    def __init__(self, X: np.ndarray, y: np.ndarray) -> None:
        n, p = X.shape[1:]
        (X, self.means), (y, self.y_mean) = _centre(X), _centre(y[..., None])
        self.X, self.y, self.Xty = X, y[..., 0], y.mT @ X
        self.gram = X.mT @ X if n > p else None
        squares = np.einsum("snp,snp->sp", X, X) if self.gram is None else self.gram.T.diagonal()
        self.lengths = np.sqrt(squares)[:, None]
        self.y_length = np.sqrt(y.mT @ y)[:, 0]
        # X's relative error. A column far from zero, as in kelvin, lost digits before centring.
        offsets = np.abs(self.means) * n**0.5 / np.where(self.lengths > 0, self.lengths, np.inf)
        self.precision = EPS * (max(n, p) + np.minimum(offsets.max(axis=2), 1e5))

    def is_optimal(self, coef: np.ndarray, l1: np.ndarray, l2: np.ndarray) -> np.ndarray:
        """Which of the weights (sets, penalties, p) meet the optimality conditions?"""
        terms = (np.abs(coef) @ self.lengths.mT)[..., 0]  # the size of Xw before any cancelling
        rounding = 10 * self.precision * (self.y_length + terms)
        # Each pull, less ridge's share, is ±l1 where there is a weight and within ±l1 elsewhere.
        slope = coef @ self.X.mT @ self.X if self.gram is None else coef @ self.gram
        slope -= self.Xty
        slope += l2[:, None] * coef
        allowed = rounding[..., None] * self.lengths
        if l1.any():
            slope += l1[:, None] * np.sign(coef)
            allowed += l1[:, None] * ((coef == 0) + TOLERANCE)
        optimal = (np.abs(slope, out=slope) <= allowed).all(axis=2)
        # Huge weights widen that allowance, so they must also earn their penalty: at the optimum,
        # fittedᵀresidual = l1·‖w‖₁ + l2·‖w‖². The cap refuses anything worse than w = 0.
        for i in (terms > 1e4 * self.y_length).any(axis=1).nonzero()[0]:
            w, y, fitted = coef[i], self.y[i], coef[i] @ self.X[i % len(self.X)].T
            gap = np.vecdot(fitted, y - fitted) - l1 * np.abs(w).sum(axis=1) - l2 * np.vecdot(w, w)
            cap = np.minimum(rounding[i] * self.y_length[i], np.vecdot(fitted, fitted) / 2)
            optimal[i] &= np.abs(gap) <= cap + TOLERANCE * (y @ y)
        return optimal


def _centre(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # Taking off a row first makes a constant column exactly zero and keeps a far-off one's digits.
    centred = columns - columns[:, :1]
    rest = np.full((1, columns.shape[1]), 1 / columns.shape[1]) @ centred  # the mean, by BLAS
    centred -= rest
    return centred, columns[:, :1] + rest
