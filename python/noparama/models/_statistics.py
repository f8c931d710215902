"""Sufficient statistics, outside any sampler."""

from dataclasses import fields

import numpy as np

from noparama._backend import core
from noparama._table import Table, as_table
from noparama._types import Floats
from noparama.models._base import Encoding, Model
from noparama.priors import Gamma


class Statistics:
    """The statistics of a set of rows under a conjugate model. Made by `model.statistics()`.

    `rows` is a table of rows or a single one. The first rows fix the number of columns, unless an
    array among the hyperparameters does.
    """

    def __init__(self, model: Model, data: object = None) -> None:
        values = {field.name: getattr(model, field.name) for field in fields(model)}
        if open_ones := [k for k, v in values.items() if v is None or isinstance(v, Gamma)]:
            raise ValueError(f"statistics need fixed values for {', '.join(open_ones)}")
        self._model = model
        self._columns = next((len(v) for v in values.values() if isinstance(v, tuple)), None)
        self._bound: tuple[Encoding, core.Statistics] | None = None
        self._log_jacobian = 0.0
        self.count = 0
        if data is not None:
            self.update(data)

    def update(self, rows: object) -> None:
        """Adds rows."""
        statistics, encoded, log_jacobian = self._encode(rows)
        statistics.update(encoded)
        self.count += len(encoded)
        self._log_jacobian += log_jacobian.sum()

    def downdate(self, rows: object) -> None:
        """Removes rows that were added."""
        statistics, encoded, log_jacobian = self._encode(rows)
        if len(encoded) > self.count:
            raise ValueError(f"cannot remove {len(encoded)} rows from {self.count}")
        statistics.downdate(encoded)
        self.count -= len(encoded)
        self._log_jacobian -= log_jacobian.sum()

    def log_marginal(self) -> float:
        """The log density of the rows held, with the parameters integrated out."""
        if self._bound is None or self.count == 0:
            return 0.0
        return float(self._bound[1].log_marginal() + self._log_jacobian)

    def log_predictive(self, rows: object) -> Floats:
        """The log density of each row on its own, given the rows held."""
        statistics, encoded, log_jacobian = self._encode(rows)
        return statistics.log_predictive(encoded) + log_jacobian

    def _encode(self, rows: object) -> tuple["core.Statistics", Floats, Floats]:
        table = as_table([rows] if isinstance(rows, int | float | np.number) else rows)
        if self._bound is None:
            self._bound = self._bind(table)
        encoding, statistics = self._bound
        encoded = encoding.encode(table.matching(encoding.names))
        return statistics, encoded, encoding.log_jacobian(encoded)

    def _bind(self, table: Table) -> tuple[Encoding, "core.Statistics"]:
        if self._columns is not None and len(table.names) == 1:
            table = table.matching(range(self._columns))
        encoding = self._model._stated_encoding(table)
        if not encoding.shape.conjugate:
            raise ValueError(f"{self._model!r} is not conjugate, so it has no such statistics")
        return encoding, core.Statistics(encoding.family)
