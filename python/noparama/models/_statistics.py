"""Sufficient statistics, outside any sampler."""

import numpy as np

from noparama._backend import core
from noparama._table import Table, as_table
from noparama._types import Floats
from noparama.models._base import Encoding, Model


class Statistics:
    """The statistics of a set of rows under a conjugate model. Made by `model.statistics()`.

    `rows` is a table of rows or a single one. The first rows fix the number of columns, unless an
    array among the hyperparameters does, and the levels of categories, unless they are stated.
    """

    def __init__(self, model: Model, data: object = None) -> None:
        if unstated := model._unstated():
            raise ValueError(f"statistics need fixed values for {', '.join(unstated)}")
        self._model = model
        self._columns = model._stated_columns()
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
        statistics, encoded, log_jacobian = self._encode(rows, held=False)
        return statistics.log_predictive(encoded) + log_jacobian

    def _encode(self, rows: object, held: bool = True) -> tuple["core.Statistics", Floats, Floats]:
        table = as_table([rows] if isinstance(rows, str | int | float | np.generic) else rows)
        if self._bound is None:
            self._bound = self._bind(table)
        encoding, statistics = self._bound
        table = table.matching(encoding.names)
        encoded = encoding.encode(table)
        for position in map(table.names.index, encoding.imputed() if held else ()):
            if (gaps := np.isnan(table.numbers(position))).any():
                raise ValueError(
                    f"{table.locate(int(gaps.argmax()), position)} is missing, and this model has "
                    "no sufficient statistics for rows with gaps"
                )
        return statistics, encoded, encoding.log_jacobian(encoded)

    def _bind(self, table: Table) -> tuple[Encoding, "core.Statistics"]:
        if self._columns is not None and len(table.names) == 1:
            table = table.matching(range(self._columns))
        encoding = self._model._stated_encoding(table)
        if not encoding.shape.conjugate:
            raise ValueError(f"{self._model!r} is not conjugate, so it has no such statistics")
        return encoding, core.Statistics(encoding.family)
