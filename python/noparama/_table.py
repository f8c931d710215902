"""The one form that all input takes before a model encodes it."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from noparama._types import Column, Floats, Name
from noparama.io import read


@dataclass(frozen=True)
class Table:
    """Named columns of one length: float64 with NaN for a gap, or objects with None."""

    names: tuple[Name, ...]
    columns: tuple[Column, ...]

    @property
    def rows(self) -> int:
        return len(self.columns[0])

    def position(self, key: Name, role: str) -> int:
        """Of the column with this name or, failing that, at this position."""
        if key in self.names:
            return self.names.index(key)
        if isinstance(key, Integral) and -len(self.names) <= key < len(self.names):
            return int(key) % len(self.names)
        raise ValueError(f"{role} is {key!r}, but the columns are {list(self.names)}")

    def take(self, positions: Sequence[int]) -> "Table":
        return Table(
            tuple(self.names[p] for p in positions), tuple(self.columns[p] for p in positions)
        )

    def copy(self) -> "Table":
        return Table(self.names, tuple(column.copy() for column in self.columns))

    def without(self, position: int) -> "Table":
        return self.take([p for p in range(len(self.names)) if p != position])

    def matching(self, names: Sequence[Name]) -> "Table":
        """The columns known as `names`: by name if both have text names, else in order."""
        if all(any(isinstance(name, str) for name in side) for side in (names, self.names)):
            if missing := [name for name in names if name not in self.names]:
                raise ValueError(f"the new rows lack the columns {missing}")
            return self.take([self.names.index(name) for name in names])
        if len(self.names) == len(names):
            return Table(tuple(names), self.columns)
        if len(self.names) == 1 and self.rows == len(names):
            return Table(tuple(names), tuple(self.columns[0][:, None]))
        raise ValueError(f"expected rows of {len(names)} columns, but these have {len(self.names)}")

    def numbers(self, position: int) -> Floats:
        """A column that must be numeric."""
        column = self.columns[position]
        if column.dtype != object:
            return column
        row = next(row for row, cell in enumerate(column) if not _is_number(cell))
        raise ValueError(f"{self.locate(row, position)} is {column[row]!r}, which is not a number")

    def locate(self, row: int, position: int) -> str:
        return f"row {row}, column {self.names[position]!r}"


def _is_number(cell: object) -> bool:
    return cell is None or isinstance(cell, int | float | np.number | np.bool_)


def _as_column(values: Column) -> Column:
    if values.dtype.kind == "c":
        raise TypeError("the data are complex; give the real and imaginary parts as columns")
    if values.dtype.kind in "biuf" or all(map(_is_number, values)):
        return values.astype(np.float64, copy=False)
    return values.astype(object, copy=False)


def _from_array(data: object) -> Table:
    try:
        array = np.asarray(data)
    except ValueError:
        raise ValueError("the data are ragged: rows must all have the same length") from None
    if isinstance(data, np.ma.MaskedArray):
        array = np.where(np.ma.getmaskarray(data), np.nan, array)
    elif array.dtype.kind in "US":
        # NumPy has turned any numbers among the text into text.
        array = np.asarray(data, dtype=object)
    if array.ndim == 0 and array.dtype == object:
        raise TypeError(f"data must be an array, a table or a path, not {type(data).__name__}")
    if array.ndim not in (1, 2):
        raise ValueError(f"data must have the shape (n,) or (n, d), not {array.shape}")
    columns = array.T if array.ndim == 2 else [array]
    return Table(tuple(range(len(columns))), tuple(map(_as_column, columns)))


def _from_pandas(frame: Any) -> Table:
    names = tuple(name if isinstance(name, int) else str(name) for name in frame.columns)
    columns = (
        series.to_numpy(np.float64, na_value=np.nan)
        if series.dtype.kind in "biuf"
        else series.to_numpy(object, na_value=None)
        for _, series in frame.items()
    )
    return Table(names, tuple(map(_as_column, columns)))


def as_table(data: object) -> Table:
    if isinstance(data, str | os.PathLike):
        data = read(data)
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame | pandas.Series):
        table = _from_pandas(pandas.DataFrame(data))
    else:
        table = _from_array(data)
    if not table.columns or table.rows == 0:
        raise ValueError("the data are empty")
    if len(set(table.names)) < len(table.names):
        raise ValueError(f"column names must differ, but they are {list(table.names)}")
    for position, column in enumerate(table.columns):
        if column.dtype != object and (infinite := np.isinf(column)).any():
            raise ValueError(f"{table.locate(int(infinite.argmax()), position)} is infinite")
    return table
