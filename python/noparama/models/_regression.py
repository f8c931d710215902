"""Mixtures of linear regressions."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from noparama import _checks
from noparama._settings import Settings, Values
from noparama._table import Table
from noparama._types import Column, Floats, Name
from noparama.models._base import Encoding, Model
from noparama.models._hyperparameters import Learnable, LearnableMatrix, checked_matrix, sized
from noparama.models._noise import learnt_scalars, noise_values
from noparama.models._scaling import Scaling, survey
from noparama.priors import Gamma, _check_learnable, _learnable_values

# About a cluster's noise variance as a share of the response's variance.
_DEFAULT_PRECISION = Gamma(0.25, 1)
_FIRST_PRECISION = 1e-3
# Even exact responses count as rounded this much, which keeps the statistics of a perfect line
# well above their own rounding error.
_LEAST_ROUNDING = 1e-10


@dataclass(frozen=True, eq=False)
class RegressionEncoding(Encoding):
    """A row is a 1 if there is an intercept, the covariates, and the response."""

    response: Name
    intercept: bool
    scaling: Scaling
    """Of the covariates in use, and then the response."""

    def encode(self, table: Table) -> Floats:
        rows = self.scaling.encode(table)
        if (gaps := np.isnan(rows[:, :-1])).any():
            row, j = np.argwhere(gaps)[0]
            raise ValueError(
                f"{table.locate(row, self.scaling.positions[j])} is missing. Regression describes "
                f"{self.response!r} given the other columns, so only that column may have gaps"
            )
        return np.column_stack([np.ones((len(rows), int(self.intercept))), rows])

    def decode(self, rows: Floats) -> dict[Name, Column]:
        return self.scaling.decode(rows[:, int(self.intercept) :], self.names)

    def log_jacobian(self, rows: Floats) -> Floats:
        return np.where(np.isnan(rows[:, -1]), 0, -np.log(self.scaling.spread[-1]))

    def describe(self, parameters: Floats) -> dict[str, Floats]:
        matrix, offset = _coefficient_map(self.scaling, self.intercept)
        spread = self.scaling.spread[-1]
        coefficients = spread * parameters[:, :-1] @ matrix.T + offset
        return {"coefficients": coefficients, "sd": spread * parameters[:, -1]}

    def learnt(self, hyperparameters: Floats) -> dict[str, Floats]:
        units = {"shape": 1, "rate": self.scaling.spread[-1] ** 2, "precision": 1}
        return learnt_scalars(self.family, hyperparameters, units)


def _coefficient_map(scaling: Scaling, intercept: bool) -> tuple[Floats, Floats]:
    """β = the response's spread × matrix × the core's coefficients + offset."""
    matrix = np.diag(np.r_[np.ones(int(intercept)), 1 / scaling.spread[:-1]])
    offset = np.zeros(len(matrix))
    if intercept:
        matrix[0, 1:] = -scaling.centre[:-1] / scaling.spread[:-1]
        offset[0] = scaling.centre[-1]
    return matrix, offset


@dataclass(frozen=True, repr=False)
class Regression(Model):
    """y ~ N(xᵀβ, σ²), σ² ~ InvGamma(shape, rate), β given σ² ~ N(mean, σ² precision⁻¹). Conjugate.

    y is the column `response`, a name or position, and x the others. The intercept is β's first
    entry. A `Gamma` for the precision learns one number, which multiplies the identity.
    """

    mean: ArrayLike | None = None
    precision: LearnableMatrix = None
    shape: Learnable = None
    rate: Learnable = None
    intercept: bool = True
    response: Name = -1

    def __post_init__(self) -> None:
        if self.mean is not None:
            self._freeze("mean", _checks.finite_array("mean", self.mean, 1))
        if self.precision is not None and not isinstance(self.precision, Gamma):
            self._freeze("precision", checked_matrix("precision", self.precision))
        _check_learnable("shape", self.shape)
        _check_learnable("rate", self.rate)
        if self.intercept not in (True, False):
            raise TypeError(f"intercept must be True or False, not {self.intercept!r}")
        if isinstance(self.response, bool) or not isinstance(self.response, str | int | np.integer):
            raise TypeError(f"response must be a column's name or position, not {self.response!r}")

    def _encoding(self, table: Table) -> Encoding:
        *covariates, response = self._order(table)
        # Stated coefficients need their columns, and a constant may be the user's own intercept.
        prune = self.intercept and self.mean is None and self.precision is None
        y = survey(table.take([response]), False)
        x = survey(table.take(covariates), prune) if covariates else None
        centre = np.r_[x.scaling.centre if x else [], y.scaling.centre]
        spread = np.r_[x.scaling.spread if x else [], y.scaling.spread]
        if not self.intercept:
            centre, spread = np.zeros_like(centre), np.hypot(centre, spread)
        positions = (*(covariates[j] for j in (x.scaling.positions if x else ())), response)
        rounding = max(y.rounding[0] * (y.scaling.spread[0] / spread[-1]) ** 2, _LEAST_ROUNDING)
        return self._encoding_from(
            table,
            Scaling(positions, centre, spread),
            rounding if self.rate is None else 0,
            x.left_out if x else (),
        )

    def _stated_encoding(self, table: Table) -> Encoding:
        order = self._order(table)
        scaling = Scaling(order, np.zeros(len(order)), np.ones(len(order)))
        return self._encoding_from(table, scaling, 0, ())

    def _stated_columns(self) -> int | None:
        terms = super()._stated_columns()
        return terms and terms + (not self.intercept)

    def _order(self, table: Table) -> tuple[int, ...]:
        """The positions of the covariates, and then of the response."""
        response = table.position(self.response, "response")
        if len(table.names) == 1 and not self.intercept:
            raise ValueError("with intercept=False, Regression needs a column besides the response")
        return (*(p for p in range(len(table.names)) if p != response), response)

    def _encoding_from(
        self,
        table: Table,
        scaling: Scaling,
        rounding: float,
        left_out: tuple[tuple[Name, str], ...],
    ) -> Encoding:
        values = self._coefficient_values(scaling)
        values |= noise_values(self.shape, self.rate, scaling.spread[-1] ** 2)
        values |= {"columns": len(scaling.positions) + self.intercept, "rounding": rounding}
        family, response = Settings("regression", values), table.names[scaling.positions[-1]]
        return RegressionEncoding(
            family, table.names, left_out, response, bool(self.intercept), scaling
        )

    def _coefficient_values(self, scaling: Scaling) -> Values:
        matrix, offset = _coefficient_map(scaling, self.intercept)
        terms, needs = len(matrix), "there are {} coefficients"
        values: Values = {"mean": np.zeros(terms)}
        if self.mean is not None:
            mean = sized("mean", self.mean, terms, needs)
            values["mean"] = np.linalg.solve(matrix, mean - offset) / scaling.spread[-1]
        if self.precision is None:
            values |= _learnable_values("precision", _DEFAULT_PRECISION)
            return values | {"precision": _FIRST_PRECISION, "metric": np.eye(terms)}
        if isinstance(self.precision, Gamma):
            values |= _learnable_values("precision", self.precision)
            return values | {"metric": matrix.T @ matrix}
        stated = sized("precision", self.precision, terms, needs)
        square = np.diag(stated) if stated.ndim == 1 else stated
        return values | {"precision": 1, "metric": matrix.T @ square @ matrix}
