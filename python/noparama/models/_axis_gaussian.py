"""Gaussian with a diagonal or spherical covariance."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from noparama._settings import Settings
from noparama._types import Floats, Name
from noparama.models import _hyperparameters as hyper
from noparama.models._normal_encoding import NormalEncoding
from noparama.models._scaling import Scaling, Survey
from noparama.priors import Gamma, _learnable_values

if TYPE_CHECKING:
    from noparama.models._gaussian import Gaussian

DEFAULT_DOF = Gamma(1, 0.1)
# With more columns than this, clear groups may differ little in each column, or in few of them.
WIDE = 10
WIDE_KAPPA = Gamma(0.5, 0.5)
# Of scale / dof. A prior that expected clusters narrower than their columns would charge for every
# column of noise, until a cluster for each row was the cheapest fit.
WIDE_VARIANCE_SHARE = Gamma(1, 1)
# Beyond this a matrix of mostly zeros for each draw is not worth its memory.
_MOST_COVARIANCE_COLUMNS = 64


@dataclass(frozen=True, eq=False)
class AxisEncoding(NormalEncoding):
    def describe(self, parameters: Floats) -> dict[str, Floats]:
        means, deviations = np.split(parameters, 2, axis=1)
        deviations = deviations * self.scaling.spread
        found = {"mean": self.scaling.centre + self.scaling.spread * means, "sd": deviations}
        if (d := means.shape[1]) <= _MOST_COVARIANCE_COLUMNS:
            found["covariance"] = deviations[..., None] ** 2 * np.eye(d)
        return found

    def learnt(self, hyperparameters: Floats) -> dict[str, Floats]:
        traces = super().learnt(hyperparameters)
        if "select" in self.family.values:
            traces["relevant_columns"] = hyperparameters[..., -self.width() :].sum(axis=-1)
        return traces

    def imputed(self) -> tuple[Name, ...]:
        return ()

    def _variance_units(self) -> Floats:
        units = super()._variance_units()
        return units[:1] if self.family.name == "spherical_gaussian" else units


def check_axis_scale(model: "Gaussian") -> None:
    if model.scale is None or isinstance(model.scale, Gamma):
        return
    scale = np.asarray(model.scale)
    if scale.ndim == 2 and np.count_nonzero(scale) > len(scale):
        raise ValueError(f"scale must be diagonal when covariance is {model.covariance!r}")
    if model.covariance == "spherical" and np.ptp(_diagonal(scale)) > 0:
        raise ValueError("scale must be one number when covariance is 'spherical'")


def _diagonal(scale: Floats) -> Floats:
    return scale.diagonal() if scale.ndim == 2 else scale


def axis_encoding(model: "Gaussian", names: tuple[Name, ...], found: Survey) -> AxisEncoding:
    scaling, rounding = found.scaling, found.rounding
    variances = d = len(scaling.positions)
    if model.covariance == "spherical":
        # A sphere in the data's units must stay one.
        largest = scaling.spread.max()
        common = largest * np.sqrt(np.mean((scaling.spread / largest) ** 2))
        rounding = rounding * (scaling.spread / common) ** 2
        scaling, variances = Scaling(scaling.positions, scaling.centre, np.full(d, common)), 1

    values = hyper.mean_values(model.mean, scaling, len(names)) | {"columns": d}
    if model.kappa is None and d > WIDE:
        values |= _learnable_values("kappa", WIDE_KAPPA) | {"select": 1}
    else:
        values |= _learnable_values("kappa", model.kappa or hyper.DEFAULT_KAPPA)
    values |= _learnable_values("dof", model.dof or DEFAULT_DOF)
    if model.scale is None:
        share = WIDE_VARIANCE_SHARE if d > WIDE else hyper.DEFAULT_VARIANCE_SHARE
        values |= _learnable_values("scale", share, np.ones(variances))
        start = np.multiply(values["dof"], values["scale"])
        values |= {"scale": start, "per_shape": 1, "rounding": rounding}
    elif isinstance(model.scale, Gamma):
        values |= _learnable_values("scale", model.scale, scaling.spread[:variances] ** 2)
    else:
        stated = hyper.sized("scale", _diagonal(np.asarray(model.scale)), len(names))
        values["scale"] = (stated / scaling.spread**2)[:variances]
    family = Settings(f"{model.covariance}_gaussian", values)
    return AxisEncoding(family, names, found.left_out, scaling, ("dof", "scale", "kappa"))
