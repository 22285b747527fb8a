"""Simulated and real data. Every generator takes a seed; nothing is downloaded.

A `seed` is a whole number or a NumPy generator. With `draws=k`, a generator returns k independent
data sets along a new first axis, ready for `path`.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

Seed = int | np.random.Generator
DATASETS = Path(__file__).with_name("datasets")


def sine(x: ArrayLike) -> np.ndarray:
    """The true curve of the running example, sin(2πx)."""
    return np.sin(2 * np.pi * np.asarray(x))


def noisy_sine(
    n: int, sigma: float, *, seed: Seed, draws: int | None = None, random_x: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """x in [0, 1], equally spaced or uniformly random, and y = sine(x) + N(0, sigma²)."""
    rng, shape = np.random.default_rng(seed), (n,) if draws is None else (draws, n)
    noise = rng.normal(0, sigma, shape)
    x = np.sort(rng.random(shape)) if random_x else np.linspace(0, 1, n) + np.zeros(shape)
    return x, sine(x) + noise


def polynomial_features(x: ArrayLike, degree: int) -> np.ndarray:
    """The columns u, u², …, u^degree, where u = 2x − 1 runs from −1 to 1."""
    u = 2 * np.asarray(x, dtype=float) - 1
    return np.repeat(u[..., None], degree, axis=-1).cumprod(axis=-1)


def linear_data(
    n: int,
    coef: ArrayLike,
    *,
    seed: Seed,
    sigma: float = 1.0,
    correlation: float = 0.0,
    draws: int | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Standard normal columns X, every pair equally correlated, and y = X·coef + N(0, sigma²)."""
    if not 0 <= correlation <= 1:
        raise ValueError(f"correlation must lie between 0 and 1; got {correlation}.")
    rng, shape = np.random.default_rng(seed), (n,) if draws is None else (draws, n)
    own, common = rng.normal(size=(*shape, np.size(coef))), rng.normal(size=(*shape, 1))
    X = np.sqrt(1 - correlation) * own + np.sqrt(correlation) * common
    return X, X @ np.asarray(coef) + rng.normal(0, sigma, shape)


def standardize(X: np.ndarray) -> np.ndarray:
    """Columns with mean 0 and standard deviation 1. A DataFrame stays a DataFrame."""
    values = np.asarray(X, dtype=float)
    varies = np.ptp(values, axis=0) > 0
    return (X - values.mean(axis=0)) / np.where(varies, values.std(axis=0), np.inf)


def diabetes() -> tuple[pd.DataFrame, pd.Series]:
    """Ten measurements of 442 patients, in their own units, and disease progression a year on."""
    from sklearn.datasets import load_diabetes

    return load_diabetes(return_X_y=True, as_frame=True, scaled=False)


def longley() -> tuple[pd.DataFrame, pd.Series]:
    """Six US economic series for 1947 to 1962, and total employment in thousands."""
    table = pd.read_csv(DATASETS / "longley.csv")
    return table.drop(columns="totemp"), table["totemp"]


def nile() -> tuple[pd.Series, pd.Series]:
    """The years 1871 to 1970, and the Nile's flow at Aswan in 10⁸ m³."""
    table = pd.read_csv(DATASETS / "nile.csv")
    return table["year"], table["volume"]


def tecator(*, keep_duplicates: bool = False) -> tuple[pd.DataFrame, pd.Series]:
    """Absorbance of meat samples at 100 wavelengths from 850 to 1050 nm, and their fat in %."""
    table = pd.read_csv(DATASETS / "tecator.csv")
    if not keep_duplicates:
        table = table.drop_duplicates(ignore_index=True)
    return table.drop(columns="fat"), table["fat"]


def nhefs() -> pd.DataFrame:
    """1,566 US smokers in 1971: who quit (`qsmk`), and the kg gained by 1982 (`wt82_71`)."""
    return pd.read_csv(DATASETS / "nhefs.csv")


def bikeshare() -> pd.DataFrame:
    """8,645 hours of 2011 in Washington DC, in order: calendar, weather and bikes rented."""
    return pd.read_csv(DATASETS / "bikeshare.csv")


def mnist1d() -> tuple[np.ndarray, np.ndarray]:
    """5,000 generated signals of 40 values, in random order, and the digit that each one hides."""
    with np.load(DATASETS / "mnist1d.npz") as arrays:
        return arrays["X"].astype(float), arrays["y"].astype(int)


def co2() -> tuple[pd.Series, pd.Series]:
    """The middles of 521 months from 1958 to 2001, in years, and the CO₂ at Mauna Loa in ppm."""
    table = pd.read_csv(DATASETS / "co2.csv")
    return table["year"] + (table["month"] - 0.5) / 12, table["co2"]


def photograph(name: str) -> np.ndarray:
    """The "camera" or the "gravel": 256 × 256 grey levels, from 0 (black) to 255 (white)."""
    with np.load(DATASETS / "photographs.npz") as arrays:
        return arrays[name].astype(float)
