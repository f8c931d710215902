"""The one form that all input takes before a model encodes it."""

import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from noparama import _limits
from noparama._cells import as_column
from noparama._text.cells import resembles_number
from noparama._types import Column, Floats, Name
from noparama.io import read


@dataclass(frozen=True)
class Table:
    """Named columns of one length: numbers as float64 with NaN for a gap, or categories as plain
    objects with None."""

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
            positions = {name: position for position, name in enumerate(self.names)}
            if missing := [name for name in names if name not in positions]:
                raise ValueError(f"the new rows lack the columns {missing}")
            return self.take([positions[name] for name in names])
        if len(self.names) == len(names):
            return Table(tuple(names), self.columns)
        if len(self.names) == 1 and self.rows == len(names):
            return Table(tuple(names), tuple(map(as_column, self.columns[0][:, None], names)))
        raise ValueError(f"expected rows of {len(names)} columns, but these have {len(self.names)}")

    def numbers(self, position: int) -> Floats:
        """A column that must be numeric. Booleans and numbered categories will do."""
        column = self.columns[position]
        if column.dtype != object:
            return column
        texts = [row for row, cell in enumerate(column) if isinstance(cell, str)]
        if not texts:
            return column.astype(np.float64)
        row = next((row for row in texts if not resembles_number(column[row])), texts[0])
        place = self.locate(row, position)
        raise ValueError(f"{place} is the text {column[row]!r}, which is not a number")

    def locate(self, row: int, position: int) -> str:
        return f"row {row}, column {self.names[position]!r}"


@dataclass(frozen=True, eq=False)
class Source:
    """What a Table forgets of its source, and imputed data need to line up with it."""

    index: Any = None
    dimensions: int = 1

    @staticmethod
    def of(data: object) -> "Source":
        is_pandas = type(data).__module__.partition(".")[0] == "pandas"
        return Source(getattr(data, "index", None) if is_pandas else None, getattr(data, "ndim", 1))

    def restore(self, values: Any) -> Any:
        if self.index is not None:
            import pandas as pd

            return pd.DataFrame(values).set_axis(self.index)
        return values[:, None] if values.ndim < self.dimensions else values


def _name(name: object) -> Name:
    return int(name) if isinstance(name, Integral) else str(name)


def _array(data: object) -> Column:
    try:
        array = np.asarray(data)
    except ValueError:
        raise ValueError("the data are ragged: rows must all have the same length") from None
    if array.ndim == 0 and array.dtype == object:
        raise TypeError(f"data must be an array, a table or a path, not {type(data).__name__}")
    if array.ndim not in (1, 2):
        raise ValueError(f"data must have the shape (n,) or (n, d), not {array.shape}")
    _limits.check_shape(*array.shape)
    if isinstance(data, np.ma.MaskedArray):
        gap: Any = np.nan if array.dtype.kind in "iuf" else None
        return np.where(np.ma.getmaskarray(data), gap, array)
    # NumPy has turned any numbers among the text into text.
    return np.asarray(data, dtype=object) if array.dtype.kind in "US" else array


def _from_array(data: object) -> Table:
    array = _array(data)
    columns = array.T if array.ndim == 2 else [array]
    names = tuple(range(len(columns)))
    return Table(names, tuple(map(as_column, columns, names)))


def _from_mapping(data: Mapping[Any, Any]) -> Table:
    arrays = {_name(name): _array(values) for name, values in data.items()}
    shapes = {name: array.shape for name, array in arrays.items()}
    if len(set(shapes.values())) > 1 or any(len(shape) > 1 for shape in shapes.values()):
        raise ValueError(f"columns must be flat and of one length, but their shapes are {shapes}")
    return Table(tuple(arrays), tuple(map(as_column, arrays.values(), arrays)))


def _from_pandas(frame: Any) -> Table:
    def column(name: Name, series: Any) -> Column:
        if series.dtype.kind in "iuf":
            return as_column(series.to_numpy(np.float64, na_value=np.nan), name)
        # Plain dates and durations convert far faster as they are.
        values = series.to_numpy(None if series.dtype.kind in "mM" else object)
        return as_column(values, name, series.dtype.name == "category")

    _limits.check_shape(*frame.shape)
    names = tuple(map(_name, frame.columns))
    return Table(names, tuple(map(column, names, (series for _, series in frame.items()))))


def _from_polars_or_arrow(data: Any) -> Table:
    import narwhals as nw

    def column(series: Any) -> Column:
        if series.dtype.is_numeric():
            return as_column(series.to_numpy(), series.name)
        cells = np.fromiter(series.to_list(), object, len(series))
        return as_column(cells, series.name, series.dtype in (nw.Categorical, nw.Enum))

    pyarrow = sys.modules.get("pyarrow")
    if pyarrow and isinstance(data, pyarrow.RecordBatch):
        data = pyarrow.table(data)
    frame: Any = nw.from_native(data, allow_series=True, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    elif isinstance(frame, nw.Series):
        _limits.check_shape(len(frame))
        return Table((frame.name or 0,), (column(frame),))
    elif not isinstance(frame, nw.DataFrame):
        return _from_array(data)
    _limits.check_shape(*frame.shape)
    return Table(tuple(frame.columns), tuple(map(column, frame.iter_columns())))


def _convert(data: object) -> Table:
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame | pandas.Series):
        return _from_pandas(pandas.DataFrame(data))
    if type(data).__module__.partition(".")[0] in ("polars", "pyarrow", "narwhals"):
        return _from_polars_or_arrow(data)
    if isinstance(data, np.ndarray) and data.dtype.names:
        data = {name: data[name] for name in data.dtype.names}
    return _from_mapping(data) if isinstance(data, Mapping) else _from_array(data)


def as_table(data: object) -> Table:
    table = _convert(read(data) if isinstance(data, str | os.PathLike) else data)
    if not table.columns or table.rows == 0:
        raise ValueError("the data are empty")
    if len(set(table.names)) < len(table.names):
        raise ValueError(f"column names must differ, but they are {list(table.names)}")
    for position, column in enumerate(table.columns):
        if column.dtype != object and (huge := np.abs(column) > _limits.LARGEST).any():
            row = int(huge.argmax())
            cause = "infinite" if np.isinf(column[row]) else f"beyond ±{_limits.LARGEST:g}"
            raise ValueError(f"{table.locate(row, position)} is {cause}")
    return table
