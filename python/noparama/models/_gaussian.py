"""Models whose components are multivariate normal."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from noparama import _checks
from noparama._settings import Settings, Values
from noparama._table import Table
from noparama._types import Column, Floats, Name
from noparama.models import _hyperparameters as hyper
from noparama.models._base import Encoding, Model
from noparama.models._hyperparameters import Learnable, LearnableMatrix
from noparama.models._scaling import Scaling, Survey, survey
from noparama.priors import Gamma, _check_learnable, _learnable_values

_VARIANCES = ("scale", "mean_variance")


@dataclass(frozen=True, eq=False)
class NormalEncoding(Encoding):
    scaling: Scaling
    layout: tuple[str, ...]
    """The family's hyperparameters in order. Those in _VARIANCES have an entry for each column."""

    def encode(self, table: Table) -> Floats:
        rows = self.scaling.encode(table)
        if (gaps := np.isnan(rows)).any():
            row, j = np.argwhere(gaps)[0]
            raise ValueError(f"{table.locate(row, self.scaling.positions[j])} is missing")
        return rows

    def decode(self, rows: Floats) -> dict[Name, Column]:
        return self.scaling.decode(rows, self.names)

    def log_jacobian(self, rows: Floats) -> Floats:
        return self.scaling.log_jacobian(rows)

    def describe(self, parameters: Floats) -> dict[str, Floats]:
        d = len(self.scaling.positions)
        factors = np.zeros((len(parameters), d, d))
        factors[:, *np.tril_indices(d)] = parameters[:, d:]
        factors *= self.scaling.spread[:, None]
        return {
            "mean": self.scaling.centre + self.scaling.spread * parameters[:, :d],
            "sd": np.linalg.norm(factors, axis=2),
            "covariance": factors @ factors.transpose(0, 2, 1),
        }

    def learnt(self, hyperparameters: Floats) -> dict[str, Floats]:
        columns = [self.names[position] for position in self.scaling.positions]
        entries = iter(np.moveaxis(hyperparameters, -1, 0))
        traces = {}
        for name in self.layout:
            found = {name: next(entries)} if name not in _VARIANCES else {}
            for column, spread in zip(columns, self.scaling.spread, strict=True):
                if name in _VARIANCES:
                    label = name if len(columns) == 1 else f"{name}[{column}]"
                    found[label] = next(entries) * spread * spread
            if {f"{name}_shape", f"{name}_log_normal"} & self.family.values.keys():
                traces.update(found)
        return traces


@dataclass(frozen=True, repr=False)
class _Normal(Model):
    def __post_init__(self) -> None:
        if (mean := getattr(self, "mean", None)) is not None:
            self._freeze("mean", _checks.finite_array("mean", mean, 1))
        for name in ("kappa", "dof"):
            _check_learnable(name, getattr(self, name, None))
        for name in ("variance", *_VARIANCES):
            value = getattr(self, name, None)
            if value is not None and not isinstance(value, Gamma):
                self._freeze(name, hyper.checked_matrix(name, value))

    @abstractmethod
    def _family(self, scaling: Scaling, columns: int) -> tuple[Settings, tuple[str, ...]]:
        """The core's settings, and the layout of its hyperparameters."""

    def _adapts(self) -> bool:
        """Whether the spread of clusters is left to the defaults. Only then are redundant columns
        left out and rounding allowed for: a stated model is fitted exactly as stated."""
        return getattr(self, "scale", 1) is None

    def _encoding(self, table: Table) -> Encoding:
        return self._encoding_from(table, survey(table, self._adapts()))

    def _stated_encoding(self, table: Table) -> Encoding:
        columns = len(table.names)
        return self._encoding_from(table, Survey(Scaling.identity(columns), np.zeros(columns), ()))

    def _encoding_from(self, table: Table, found: Survey) -> Encoding:
        family, layout = self._family(found.scaling, len(table.names))
        family.values["columns"] = len(found.scaling.positions)
        if self._adapts():
            family.values["rounding"] = found.rounding
        return NormalEncoding(family, table.names, found.left_out, found.scaling, layout)


@dataclass(frozen=True, repr=False)
class Gaussian(_Normal):
    """Σ ~ InvWishart(dof, scale), and μ given Σ ~ N(mean, Σ / kappa). Conjugate."""

    mean: ArrayLike | None = None
    kappa: Learnable = None
    dof: Learnable = None
    scale: LearnableMatrix = None

    def _family(self, scaling: Scaling, columns: int) -> tuple[Settings, tuple[str, ...]]:
        values = (
            hyper.mean_values(self.mean, scaling, columns)
            | _learnable_values("kappa", self.kappa or hyper.DEFAULT_KAPPA)
            | hyper.wishart_values(self.dof, self.scale, scaling, columns)
        )
        return Settings("gaussian", values), ("dof", "scale", "kappa")


def _mean_prior(
    mean: ArrayLike | None, variance: LearnableMatrix, scaling: Scaling, columns: int
) -> tuple[Values, tuple[str, ...]]:
    values = hyper.mean_values(mean, scaling, columns)
    if variance is None:
        values["mean_variance"] = 2 * np.eye(len(scaling.positions))
    else:
        values |= hyper.matrix_values("mean_variance", variance, scaling, columns)
    return values, ("mean_variance",) if isinstance(variance, Gamma) else ()


@dataclass(frozen=True, repr=False)
class IndependentGaussian(_Normal):
    """μ ~ N(mean, mean_variance), independent of Σ ~ InvWishart(dof, scale). Not conjugate."""

    mean: ArrayLike | None = None
    mean_variance: LearnableMatrix = None
    dof: Learnable = None
    scale: LearnableMatrix = None

    def _family(self, scaling: Scaling, columns: int) -> tuple[Settings, tuple[str, ...]]:
        values, layout = _mean_prior(self.mean, self.mean_variance, scaling, columns)
        values |= hyper.wishart_values(self.dof, self.scale, scaling, columns)
        return Settings("independent_gaussian", values), ("dof", "scale", *layout)


@dataclass(frozen=True, repr=False)
class GaussianMean(_Normal):
    """Clusters that share a known variance, with μ ~ N(mean, mean_variance). Conjugate.

    A variance that is left out is taken to be a tenth of each column's.
    """

    variance: ArrayLike | None = None
    mean: ArrayLike | None = None
    mean_variance: LearnableMatrix = None

    def __post_init__(self) -> None:
        if isinstance(self.variance, Gamma):
            raise TypeError("variance is known in this model; Gaussian learns it")
        super().__post_init__()

    def _family(self, scaling: Scaling, columns: int) -> tuple[Settings, tuple[str, ...]]:
        values, layout = _mean_prior(self.mean, self.mean_variance, scaling, columns)
        variance = 0.1 * scaling.spread**2 if self.variance is None else self.variance
        values |= hyper.matrix_values("variance", variance, scaling, columns)
        return Settings("gaussian_mean", values), layout
