"""The lasso or elastic net, set by set: guess the signs, solve exactly, correct the guess."""

import numpy as np
from scipy.linalg import lapack
from threadpoolctl import ThreadpoolController

from lessonlib.solvers import EPS, SAFE_TO_SQUARE, Problems

FLOOR = 1e-14  # in QR, each column gets this share of its length in a direction of its own
THREAD_POOLS = ThreadpoolController()  # NumPy's and SciPy's stall each other in quick turns


def active_set(problems: Problems, l1s: np.ndarray, l2s: np.ndarray, careful: bool) -> list:
    """Weights (sets, penalties, p) for falling penalties. If `careful`, take no short cuts."""
    with THREAD_POOLS.limit(limits=1, user_api="blas"):
        return [_Search(problems, i, careful).follow(l1s, l2s) for i in range(len(problems.y))]


class _Search:
    """One data set, which never changes. A `factor` is w's Cholesky factor, or None after QR."""

    def __init__(self, problems: Problems, i: int, careful: bool) -> None:
        j, self.careful = i % len(problems.X), careful
        self.X, self.y, self.Xty = problems.X[j], problems.y[i], problems.Xty[i, 0]
        self.gram = None if problems.gram is None else problems.gram[j]
        self.lengths = problems.lengths[j, 0]
        self.noise = 4 * EPS * problems.y_length[i] * self.lengths  # in each pull
        self.safe_l2 = SAFE_TO_SQUARE * (self.lengths @ self.lengths)  # whichever columns are in

    def follow(self, l1s: np.ndarray, l2s: np.ndarray) -> list[np.ndarray]:
        """Start each penalty from the one before."""
        w, pull, coef = np.zeros(len(self.Xty)), self.Xty, list[np.ndarray]()
        while (k := len(coef)) < len(l1s):
            w, pull, factor = self._settle(w, pull, float(l1s[k]), float(l2s[k]))
            coef.append(w)
            if factor is not None and not l2s[k] and k + 1 < len(l1s):
                # The lasso is linear in l1 until a column joins or leaves.
                on, rate = w.nonzero()[0], np.zeros(len(w))
                rate[on] = lapack.dpotrs(factor, np.sign(w[on]))[0]
                drift = self._gram_times(on, rate[on])
                for fall, l1 in zip(l1s[k:-1] - l1s[k + 1 :], l1s[k + 1 :]):
                    ahead, pull = w + fall * rate, pull - fall * drift
                    crossed = ahead * w < 0
                    if np.count_nonzero(crossed | (np.abs(pull) > l1 * (1 + 1e-12))):
                        w = np.where(crossed, 0, ahead)
                        break
                    coef.append(w := ahead)
        return coef

    def _gram_times(self, on: np.ndarray, w: np.ndarray) -> np.ndarray:
        return self.X.take(on, 1) @ w @ self.X if self.gram is None else w @ self.gram.take(on, 0)

    def _settle(self, w: np.ndarray, pull: np.ndarray, l1: float, l2: float) -> tuple:
        """From a guess to the optimal w, pull and factor: let in columns that pull above l1.

        A bold round drops all wrong signs at once, which is quick but can go round in circles.
        """
        limit, n, factor, growth = l1 * (1 + 1e-12) + self.noise, len(self.y), None, len(w)
        bold, best, seen = True, -np.inf, set[bytes]()
        for round_ in range(100 * (len(w) + 10)):
            joining, signs = ((np.abs(pull) > limit) & (w == 0)).nonzero()[0], np.sign(w)
            if (round_ and not len(joining)) or signs.tobytes() in seen:
                break  # every cautious round descends, so a repeat means only rounding is left
            if not bold:
                seen.add(signs.tobytes())
            elif round_:  # stay bold for as long as the objective falls
                gain = w @ (self.Xty - l1 * signs)
                bold, best = gain > best, gain
            size = int(np.count_nonzero(w))
            # In the lasso, near-copies push each other out again, so slow growth lets in few.
            room = max(10, size) if l2 else min(max(10, size // 2), 3 * growth, n - 1 - size)
            if len(joining) > room:
                joining = joining[np.argsort(-np.abs(pull[joining]))[: max(room, min(round_, 1))]]
            signs[joining] = np.sign(pull[joining])
            w, pull, factor = self._descend(w, signs, l1, l2, bold)
            growth = int(np.count_nonzero(w)) - size
        return w, pull, factor

    def _descend(self, w: np.ndarray, signs: np.ndarray, l1: float, l2: float, bold: bool) -> tuple:
        """The best w with these signs, its pull and factor. Drop weights that would cross zero."""
        on, result = signs.nonzero()[0], np.zeros(len(w))
        w, signs = w[on], signs[on]
        while len(on):
            target, factor, residual = self._solve(on, l1 * signs, l2)
            keep = target * signs > 0
            if np.count_nonzero(keep) == len(on):
                result[on] = target
                if factor is None:
                    return result, residual @ self.X, None
                return result, self.Xty - self._gram_times(on, target), factor
            if not bold or factor is None:  # go only as far as the first zero
                gap = np.where(keep | (w == target), 1, w - target)
                reach = np.where(keep, np.inf, np.abs(w / gap))
                w, keep = w + reach.min() * (target - w), reach > reach.min()
            on, w, signs = on[keep], w[keep], signs[keep]
        return result, self.Xty, None

    def _solve(self, on: np.ndarray, push: np.ndarray, l2: float) -> tuple:
        """Solve (AᵀA + l2·I)·w = Aᵀy − push, with A = X[:, on], for w, factor and QR's residual."""
        A = (self.X if self.gram is None else self.gram).take(on, axis=1)
        system = A.T @ A if self.gram is None else A.take(on, axis=0)
        system.ravel()[:: len(on) + 1] += l2
        factor, w, failed = lapack.dposv(system.T, self.Xty[on] - push, overwrite_a=True)
        if not (failed or self.careful) and (
            l2 > self.safe_l2 or lapack.dpocon(factor / self.lengths[on], 1)[0] > SAFE_TO_SQUARE
        ):
            return w, factor, None
        # QR keeps more digits. Dependent columns send w far off, so that one of them drops out.
        ridge_rows = np.diag(np.maximum(np.sqrt(l2), FLOOR * self.lengths[on]))
        R, *Q, _ = lapack.dtpqrt(0, min(len(on), 16), ridge_rows, self.X[:, on])
        # Qᵀy splits into a head, which the columns can fit, and a tail, which they cannot.
        head, tail, _ = lapack.dtpmqrt(0, *Q, 0 * w[:, None], self.y[:, None], trans="T")
        shortfall = lapack.dtrtrs(R, push[:, None], trans=1)[0]  # of the head, due to l1
        residual = lapack.dtpmqrt(0, *Q, shortfall, tail)[1]
        return lapack.dtrtrs(R, head - shortfall)[0][:, 0], None, residual[:, 0]
