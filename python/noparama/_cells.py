"""Brings a column of any type into the form that a Table holds."""

import datetime
import decimal
from collections.abc import Collection
from numbers import Real

import numpy as np

from noparama._text.cells import is_gap
from noparama._types import Column, Name

Level = str | bool | int | float


def as_column(values: Column, name: Name, categorical: bool = False) -> Column:
    """Numbers become float64 with NaN for a gap, and durations seconds. Text, booleans, dates (as
    ISO text) and anything marked `categorical` become plain objects, with None for a gap."""
    kind = values.dtype.kind
    if kind == "c":
        raise TypeError("the data are complex; give the real and imaginary parts as columns")
    if kind in "iuf" and not categorical:
        return values.astype(np.float64, copy=False)
    if kind == "m":
        seconds: Column = values / np.timedelta64(1, "s")
        return seconds
    cells = (values.astype("datetime64[us]") if kind == "M" else values).astype(object, copy=False)

    types = set(map(type, cells))
    if not types <= {str, bool, int, float, type(None)}:
        plain = (_plain(cell, row, name) for row, cell in enumerate(cells))
        cells = np.fromiter(plain, object, len(cells))
    distinct = set(cells)
    texts = [cell for cell in distinct if isinstance(cell, str)]
    present = [cell for cell in distinct if cell is not None and cell == cell]
    others = [cell for cell in present if not isinstance(cell, str)]
    # Among numbers "NA" is a gap; among words it may be a word.
    numeric = all(map(is_gap, texts)) and not (categorical and present)
    numeric = numeric and not (others and all(isinstance(cell, bool) for cell in others))
    gaps = {text for text in texts if (bool(others) and is_gap(text)) or not text.strip()}
    if numeric or gaps or len(present) < len(distinct - {None}):
        gaps.update(texts if numeric else ())
        kept = (None if cell != cell or cell in gaps else cell for cell in cells)
        cells = np.fromiter(kept, object, len(cells))
    return cells.astype(np.float64) if numeric else cells


def _plain(cell: object, row: int, name: Name) -> Level | None:
    if isinstance(cell, np.datetime64 | np.timedelta64):
        cell = cell.astype(f"{cell.dtype.kind}8[us]").item()
    elif isinstance(cell, np.generic):
        cell = cell.item()
    if cell is None or type(cell).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(cell, bool):
        return cell
    if isinstance(cell, int):
        return int(cell)
    if isinstance(cell, Real | decimal.Decimal):
        return float(cell)
    if isinstance(cell, datetime.timedelta):
        return cell.total_seconds()
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, Collection | complex) and not isinstance(cell, str):
        kind = type(cell).__name__
        raise TypeError(f"row {row}, column {name!r} is a {kind}, not a number or a category")
    return str(cell)


def levels_of(column: Column) -> list[Level]:
    """The distinct values, in an order that does not depend on that of the rows."""
    if column.dtype != object:
        return [*np.unique(column[~np.isnan(column)]).tolist()]
    return sorted(set(column) - {None}, key=lambda level: (isinstance(level, str), level))
