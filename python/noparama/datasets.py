"""Bundled tables, and seeded generators that return ``(x, truth)`` with x of shape (n, d).

``path("README.md")`` gives the sources and licences of the tables.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

from noparama.io import read

if TYPE_CHECKING:
    import pandas as pd

__all__ = [
    "blobs",
    "faithful",
    "galaxy",
    "iris",
    "lines",
    "path",
    "penguins",
    "three_normals",
    "two_gaussians",
]

_Sample: TypeAlias = tuple[NDArray[np.float64], NDArray[np.int64]]


def path(name: str) -> Path:
    """Where a bundled file is; ``name`` may leave out the extension."""
    files = sorted(Path(__file__).with_name("_data").iterdir())
    for file in files:
        if name in (file.name, file.stem):
            return file
    raise ValueError(f"no bundled file {name!r}; there are {', '.join(f.name for f in files)}")


def galaxy() -> pd.DataFrame:
    """Velocities of 82 galaxies in 1000 km/s (Roeder 1990)."""
    return read(path("galaxy"))


def faithful() -> pd.DataFrame:
    """Length of 272 eruptions of Old Faithful, and the wait for the next, in minutes."""
    return read(path("faithful"))


def penguins() -> pd.DataFrame:
    """344 Palmer penguins: numeric and text columns, with gaps; the last is the species."""
    return read(path("penguins"))


def iris() -> pd.DataFrame:
    """Four lengths in cm of 150 irises; the last column is the species."""
    return read(path("iris"))


def two_gaussians(n: int = 200, seed: int | None = 0) -> _Sample:
    """The first half of the rows from N((0, 0), I), the rest from N((5, 5), I)."""
    _check_counts(n=n)
    truth = 2 * np.arange(n, dtype=np.int64) // n
    return np.random.default_rng(seed).normal(5.0 * truth[:, None], size=(n, 2)), truth


def three_normals(n: int = 500, seed: int | None = 0) -> _Sample:
    """One column from 0.1 N(−3, 0.5) + 0.5 N(0, 0.75) + 0.4 N(3, 1), given as mean and variance."""
    _check_counts(n=n)
    rng = np.random.default_rng(seed)
    means, variances = np.array([[-3.0, 0.0, 3.0], [0.5, 0.75, 1.0]])
    truth = rng.choice(3, size=n, p=[0.1, 0.5, 0.4])
    x = means[truth] + np.sqrt(variances[truth]) * rng.standard_normal(n)
    return x.reshape(n, 1), truth


def lines(n: int = 300, k: int = 3, noise: float = 0.2, seed: int | None = 0) -> _Sample:
    """Points (x, y) on k equally likely lines, with normal noise of that deviation in y.

    x and the intercepts are uniform on (−5, 5). The directions are spread evenly within 60° of
    the x axis, so that no two lines nearly coincide.
    """
    _check_counts(n=n, k=k)
    if not 0 <= noise < np.inf:
        raise ValueError(f"noise must be finite and at least 0, not {noise!r}")
    rng = np.random.default_rng(seed)
    slopes = np.tan(np.radians(120 * (np.arange(k) + rng.random()) / k - 60))
    intercepts = rng.uniform(-5, 5, k)
    truth = rng.integers(k, size=n)
    x = rng.uniform(-5, 5, n)
    return np.column_stack([x, rng.normal(intercepts[truth] + slopes[truth] * x, noise)]), truth


def blobs(n: int = 1000, d: int = 2, k: int = 5, gap: float = 6.0, seed: int | None = 0) -> _Sample:
    """k randomly rotated Gaussian ellipsoids in d dimensions, with centres at least ``gap`` apart.

    The weights are Dirichlet(5), and the standard deviation along each axis is uniform on
    (0.5, 1.3).
    """
    _check_counts(n=n, d=d, k=k)
    if not 0 <= gap < np.inf:
        raise ValueError(f"gap must be finite and at least 0, not {gap!r}")
    rng = np.random.default_rng(seed)
    weights = rng.dirichlet([5.0] * k)
    centres = _separated_centres(rng, d, k, gap)
    truth = rng.choice(k, size=n, p=weights)
    x = centres[truth]
    for cluster, size in enumerate(np.bincount(truth, minlength=k)):
        rotation = np.linalg.qr(rng.standard_normal((d, d))).Q
        deviations = rng.uniform(0.5, 1.3, d)
        x[truth == cluster] += (rng.standard_normal((size, d)) * deviations) @ rotation.T
    return x, truth


def _separated_centres(rng: np.random.Generator, d: int, k: int, gap: float) -> NDArray[np.float64]:
    """Uniform points in a cube, which grows a little at each rejection so that all k fit."""
    half_side = gap * k ** (1 / d)
    if d > 2:  # Distances in a cube grow as √d; this keeps neighbours near the gap.
        half_side *= 1.5 / d**0.5
    centres = np.empty((k, d))
    for placed in range(k):
        while True:
            centres[placed] = rng.uniform(-half_side, half_side, d)
            if (np.linalg.norm(centres[:placed] - centres[placed], axis=1) >= gap).all():
                break
            half_side *= 1.001
    return centres


def _check_counts(**counts: int) -> None:
    for name, count in counts.items():
        if not isinstance(count, int | np.integer) or count < 1:
            raise ValueError(f"{name} must be a positive integer, not {count!r}")
