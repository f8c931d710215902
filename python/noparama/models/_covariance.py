"""Chooses between a full and a diagonal covariance, for model="auto"."""

import numpy as np

from noparama import _limits
from noparama._settings import Settings
from noparama._table import Table
from noparama._types import Floats
from noparama.models._gaussian import Gaussian
from noparama.priors import DirichletProcess

# Up to this many columns, the default prior makes up for any lack of rows.
_ALWAYS_FULL = 10
# Beyond this many, a full covariance on few rows is too slow to be a default.
_MOST_TRIED = 256
_TRIAL_ROWS, _TRIAL_SWEEPS = 600, 10
_FULL, _DIAGONAL = Gaussian(), Gaussian(covariance="diag")


def default_gaussian(table: Table) -> Gaussian:
    """On few rows the diagonal model is far quicker, and can ignore columns that are only noise;
    but it cuts a group of correlated columns into pieces. So it gets a short trial."""
    d = len(table.names)
    if d <= _ALWAYS_FULL or (d <= _limits.FULL_COVARIANCE_COLUMNS and table.rows >= (d / 4) ** 3):
        return _FULL
    if d > _MOST_TRIED:
        return _DIAGONAL
    rows = np.random.default_rng(0).permutation(table.rows)[:_TRIAL_ROWS]
    columns = np.ma.masked_invalid([column[rows] for column in table.columns])
    sample = Table(table.names, tuple(columns.filled(columns.mean(axis=1).filled(0)[:, None])))
    return _FULL if _correlated(_residuals(sample)) else _DIAGONAL


def _residuals(table: Table) -> Floats:
    """The encoded rows less their clusters' means, soon after the diagonal model's start."""
    from noparama._sampling._draws import Bookmark
    from noparama._sampling._job import Job

    scan, burn = (Settings("algorithm3"),), _TRIAL_SWEEPS - 1
    job = Job(table, _DIAGONAL._encoding(table), DirichletProcess(1), scan, 0, 1, burn, 1)
    (labels,) = job.chain(0, Bookmark()).advance(0, _TRIAL_SWEEPS, burn, 1, 1, 1, 1)[1]
    residuals: Floats = job.rows.copy()
    for cluster in np.unique(labels):
        residuals[labels == cluster] -= job.rows[labels == cluster].mean(axis=0)
    return residuals.compress(np.bincount(labels)[labels] > 1, axis=0)


def _correlated(residuals: Floats) -> bool:
    """Whether the correlations' top eigenvalue is well past that of noise (Marchenko-Pastur)."""
    lengths = np.linalg.norm(residuals, axis=0)
    if not lengths.any():
        return False
    rows, columns = (scaled := residuals[:, lengths > 0] / lengths[lengths > 0]).shape
    return bool(np.linalg.norm(scaled, 2) ** 2 > 1.35 * (1 + np.sqrt(columns / rows)) ** 2)
