"""Models of counts."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from noparama import _checks, _limits
from noparama._settings import Settings, Values
from noparama._table import Table
from noparama._types import Column, Floats, Name
from noparama.models._base import Encoding, Model
from noparama.models._hyperparameters import Learnable, sized
from noparama.priors import Gamma, _check_learnable, _learnable_values

DEFAULT_SHAPE = Gamma(1, 0.5)
# Of rate / shape, times the column's average count.
DEFAULT_RELATIVE_RATE = Gamma(2, 2)
DEFAULT_CONCENTRATION = Gamma(1, 1)


def _counts(table: Table) -> Floats:
    rows = np.empty((table.rows, len(table.names)))
    for position in range(len(table.names)):
        rows[:, position] = values = table.numbers(position)
        wrong = (values < 0) | (values > _limits.COUNT) | (values > np.floor(values))
        if wrong.any():
            row = int(wrong.argmax())
            raise ValueError(
                f"{table.locate(row, position)} is {values[row]:.15g}, but a count must be a whole "
                f"number from 0 to {_limits.COUNT:,}"
            )
    return rows


def _log_factorials(counts: Floats) -> Floats:
    """Summed over each row's observed entries."""
    from scipy.special import gammaln

    sums: Floats = np.nansum(gammaln(counts + 1), axis=1)
    return sums


@dataclass(frozen=True, eq=False)
class _CountEncoding(Encoding):
    def encode(self, table: Table) -> Floats:
        return _counts(table)

    def decode(self, rows: Floats) -> dict[Name, Column]:
        return dict(zip(self.names, rows.T, strict=True))


@dataclass(frozen=True, eq=False)
class PoissonEncoding(_CountEncoding):
    def log_jacobian(self, rows: Floats) -> Floats:
        return -_log_factorials(rows)

    def describe(self, parameters: Floats) -> dict[str, Floats]:
        return {"mean": np.exp(parameters)}

    def learnt(self, hyperparameters: Floats) -> dict[str, Floats]:
        shape, rates = np.split(hyperparameters, [1], axis=-1)
        return self._traces("shape", shape) | self._traces("rate", rates)


@dataclass(frozen=True, repr=False)
class Poisson(Model):
    """Independent Poisson counts, each column's mean ~ Gamma(shape, rate). Conjugate.

    `rate` may have an entry for each column.
    """

    shape: Learnable = None
    rate: ArrayLike | Gamma | None = None

    def __post_init__(self) -> None:
        _check_learnable("shape", self.shape)
        if self.rate is not None and not isinstance(self.rate, Gamma):
            rates = _checks.finite_array("rate", self.rate, 1)
            _checks.positive("rate", rates.min())
            self._freeze("rate", rates)

    def _encoding(self, table: Table) -> Encoding:
        d = len(table.names)
        values = _learnable_values("shape", self.shape or DEFAULT_SHAPE) | {"columns": d}
        if self.rate is None:
            counts = _counts(table)
            averages = (np.nansum(counts, axis=0) + 0.5) / (np.sum(counts >= 0, axis=0) + 0.5)
            values |= _learnable_values("rate", DEFAULT_RELATIVE_RATE, averages)
            values |= {"rate": np.multiply(values["shape"], values["rate"]), "per_shape": 1}
        elif isinstance(self.rate, Gamma):
            values |= _learnable_values("rate", self.rate, np.ones(d))
        else:
            values["rate"] = sized("rate", self.rate, d)
        return PoissonEncoding(Settings("poisson", values), table.names, ())


def dirichlet_values(concentration: Learnable, levels: list[int]) -> Values:
    """For probability vectors of these sizes."""
    stated = concentration or DEFAULT_CONCENTRATION
    return _learnable_values("concentration", stated, np.ones(len(levels))) | {"levels": levels}


@dataclass(frozen=True, eq=False)
class MultinomialEncoding(_CountEncoding):
    def log_jacobian(self, rows: Floats) -> Floats:
        return _log_factorials(np.nansum(rows, axis=1, keepdims=True)) - _log_factorials(rows)

    def describe(self, parameters: Floats) -> dict[str, Floats]:
        return {"probability": np.exp(parameters)}

    def learnt(self, hyperparameters: Floats) -> dict[str, Floats]:
        return self._traces("concentration", hyperparameters)

    def imputed(self) -> tuple[Name, ...]:
        return self.names


@dataclass(frozen=True, repr=False)
class Multinomial(Model):
    """Rows of counts, such as words or reads, given their totals. The probabilities of the columns
    are Dirichlet with weight `concentration` on each. Conjugate."""

    concentration: Learnable = None

    def __post_init__(self) -> None:
        _check_learnable("concentration", self.concentration)

    def _encoding(self, table: Table) -> Encoding:
        if len(table.names) < 2:
            raise ValueError("Multinomial needs two columns or more; for one, use Poisson")
        values = dirichlet_values(self.concentration, [len(table.names)])
        values["total"] = np.ceil(np.median(np.nansum(_counts(table), axis=1)))
        return MultinomialEncoding(Settings("multinomial", values), table.names, ())
