"""Checks the hyperparameters of normal models, and puts them in the core's units."""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from noparama import _checks
from noparama._settings import Values
from noparama._types import Floats
from noparama.models._scaling import Scaling
from noparama.priors import Gamma, _learnable_values

Learnable: TypeAlias = float | Gamma | None
LearnableMatrix: TypeAlias = ArrayLike | Gamma | None

# Small, so that a few rows between two clusters seldom pay for a cluster of their own.
DEFAULT_KAPPA = Gamma(0.5, 200)
# Of scale / dof, which is about a cluster's variance as a share of its column's.
DEFAULT_VARIANCE_SHARE = Gamma(2, 1.5)
# Chains start from pieces with about this share of the data's volume. A wider first scale would
# drown their shapes, and a narrower one would leave each row on its own.
_FIRST_VOLUME = 0.003
# Values beyond this many standard deviations would drag the learnt hyperparameters.
_FAR = 20
_FAR_SHARE, _FAR_SCALE = 0.1, 0.01


def default_log_dof(columns: int) -> tuple[float, float]:
    """The mean and standard deviation of log(dof − columns + 1)."""
    return math.log(columns + 2), 1.0


def checked_matrix(name: str, value: ArrayLike) -> Floats:
    """A scalar, a diagonal or a whole matrix, which must be positive definite."""
    array = _checks.finite_array(name, value, 2)
    if array.ndim < 2:
        if array.min() <= 0:
            raise ValueError(f"{name} must be positive, not {value!r}")
        return array
    if array.shape[0] != array.shape[1] or not np.allclose(array, array.T, rtol=1e-8, atol=0):
        raise ValueError(f"{name} must be a symmetric matrix")
    try:
        np.linalg.cholesky(array)
    except np.linalg.LinAlgError:
        raise ValueError(f"{name} must be positive definite") from None
    return array


def sized(
    name: str, value: ArrayLike, size: int, needs: str = "the data have {} columns"
) -> Floats:
    """Repeats a scalar, and refuses an array of another size."""
    array = np.asarray(value, dtype=np.float64)
    if array.ndim and len(array) != size:
        raise ValueError(f"{name} has size {len(array)}, but {needs.format(size)}")
    return array if array.ndim else np.full(size, array)


def mean_values(mean: ArrayLike | None, scaling: Scaling, columns: int) -> Values:
    if mean is None:
        return {"mean": np.zeros(len(scaling.positions))}
    stated = sized("mean", mean, columns)[list(scaling.positions)]
    return {"mean": (stated - scaling.centre) / scaling.spread}


def matrix_values(name: str, value: ArrayLike | Gamma, scaling: Scaling, columns: int) -> Values:
    """For a matrix in the units of a covariance. A Gamma is the prior of each diagonal entry."""
    if isinstance(value, Gamma):
        values = _learnable_values(name, value, scaling.spread**2)
        return {**values, name: np.diag(values[name])}
    array = sized(name, value, columns)
    matrix = np.diag(array) if array.ndim == 1 else array
    kept = np.ix_(scaling.positions, scaling.positions)
    return {name: matrix[kept] / scaling.spread / scaling.spread[:, None]}


def _far_base(columns: int, reach: float) -> Values:
    """Gaussian's second base measure, whose means range as far as the data do."""
    return {
        "far_share": _FAR_SHARE,
        "far_kappa": _FAR_SCALE / reach**2,
        "far_dof": columns + 2,
        "far_scale": _FAR_SCALE * np.eye(columns),
    }


def wishart_values(
    dof: Learnable, scale: LearnableMatrix, scaling: Scaling, columns: int
) -> Values:
    d = len(scaling.positions)
    values: Values
    if dof is None:
        start = 2.0 * d + 1
        values = {"dof_log_normal": default_log_dof(d)}
    elif isinstance(dof, Gamma):
        start = d - 1 + dof.shape / dof.rate
        values = _learnable_values("dof", dof)
    elif (start := dof) > d - 1:
        values = {}
    else:
        raise ValueError(f"dof must be above {d - 1} for {d} columns, not {dof}")
    _checks.pure_number(f"dof − {d - 1}", start - (d - 1))
    values["dof"] = start
    if scale is not None:
        return values | matrix_values("scale", scale, scaling, columns)
    values |= _learnable_values("scale", DEFAULT_VARIANCE_SHARE, np.ones(d))
    if dof is None and scaling.reach > _FAR:
        values |= _far_base(d, scaling.reach)
    first_share = _FIRST_VOLUME ** (2 / max(d, 2))
    return values | {"scale": start * first_share * np.eye(d), "scale_per_dof": 1}
