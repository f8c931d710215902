"""Models whose components are multivariate normal or t."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from noparama import _checks, _limits
from noparama._settings import Settings, Values
from noparama._table import Table
from noparama.models import _hyperparameters as hyper
from noparama.models._axis_gaussian import axis_encoding, check_axis_scale
from noparama.models._base import Encoding, Model
from noparama.models._hyperparameters import Learnable, LearnableMatrix
from noparama.models._normal_encoding import VARIANCES, NormalEncoding
from noparama.models._scaling import Scaling, Survey, survey
from noparama.priors import Gamma, _check_learnable, _learnable_values

_COVARIANCES = ("full", "diag", "spherical")


@dataclass(frozen=True, repr=False)
class _Normal(Model):
    def __post_init__(self) -> None:
        if (mean := getattr(self, "mean", None)) is not None:
            self._freeze("mean", _checks.finite_array("mean", mean, 1))
        for name in ("kappa", "dof"):
            _check_learnable(name, getattr(self, name, None))
        for name in ("variance", *VARIANCES):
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
        advice = ' for a full covariance; use Gaussian(covariance="diag")'
        _limits.check("columns", len(table.names), _limits.FULL_COVARIANCE_COLUMNS, advice)
        return self._encoding_from(table, survey(table, self._adapts()))

    def _stated_encoding(self, table: Table) -> Encoding:
        columns = len(table.names)
        return self._encoding_from(table, Survey(Scaling.identity(columns), np.zeros(columns), ()))

    def _encoding_from(self, table: Table, found: Survey) -> Encoding:
        family, layout = self._family(found.scaling, len(table.names))
        family.values["columns"] = len(found.scaling.positions)
        if self._adapts():
            # Imputed values get the allowance too, so it is shared out to keep its total.
            observed = [1 - np.isnan(table.numbers(p)).mean() for p in found.scaling.positions]
            family.values["rounding"] = found.rounding * observed
        return NormalEncoding(family, table.names, found.left_out, found.scaling, layout)


@dataclass(frozen=True, repr=False)
class Gaussian(_Normal):
    """Σ ~ InvWishart(dof, scale), and μ given Σ ~ N(mean, Σ / kappa). Conjugate.

    With `covariance="diag"` each column's variance is InvGamma(dof / 2, scale / 2) on its own; with
    "spherical" the columns share one such variance, in the data's units.
    """

    mean: ArrayLike | None = None
    kappa: Learnable = None
    dof: Learnable = None
    scale: LearnableMatrix = None
    covariance: str = "full"

    def __post_init__(self) -> None:
        if self.covariance not in _COVARIANCES:
            raise _checks.unknown("covariance", self.covariance, _COVARIANCES)
        super().__post_init__()
        if self.covariance != "full":
            check_axis_scale(self)

    def _encoding(self, table: Table) -> Encoding:
        if self.covariance == "full":
            return super()._encoding(table)
        # Among more columns the search for linear relations would take longer than the fit.
        affordable = min(table.rows, len(table.names)) <= _limits.FULL_COVARIANCE_COLUMNS
        return self._encoding_from(table, survey(table, self._adapts() and affordable))

    def _encoding_from(self, table: Table, found: Survey) -> Encoding:
        if self.covariance == "full":
            return super()._encoding_from(table, found)
        return axis_encoding(self, table.names, found)

    def _family(self, scaling: Scaling, columns: int) -> tuple[Settings, tuple[str, ...]]:
        values = (
            hyper.mean_values(self.mean, scaling, columns)
            | _learnable_values("kappa", self.kappa or hyper.DEFAULT_KAPPA)
            | hyper.wishart_values(self.dof, self.scale, scaling, columns)
        )
        return Settings("gaussian", values), ("dof", "scale", "kappa")


@dataclass(frozen=True, repr=False)
class StudentT(_Normal):
    """Heavy-tailed clusters: multivariate t with `df` degrees of freedom, centre μ and scale matrix
    Σ, which have Gaussian's base measure. Not conjugate."""

    df: float = 4
    mean: ArrayLike | None = None
    kappa: Learnable = None
    dof: Learnable = None
    scale: LearnableMatrix = None

    def __post_init__(self) -> None:
        if not 0.1 <= _checks.number("df", self.df) <= 1e6:
            raise ValueError(f"df must be from 0.1 to 1,000,000, not {self.df}")
        super().__post_init__()

    def _family(self, scaling: Scaling, columns: int) -> tuple[Settings, tuple[str, ...]]:
        normal = Gaussian(self.mean, self.kappa, self.dof, self.scale)
        family, layout = normal._family(scaling, columns)
        return Settings("student_t", family.values | {"df": self.df}), layout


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
