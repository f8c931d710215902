"""Tells what a table's columns are for, when the model does not say."""

import re
from collections import Counter

import numpy as np

from noparama._table import Table
from noparama._text.cells import resembles_number
from noparama._types import Column

_UNNAMED = re.compile(r"|Unnamed: \d+(\.\d+)?|__index_level_\d+__")
_ID_NAME = re.compile(r"(?i)(.*[ _.])?id|index|nr\.?|no\.?|#|row|row[ _.]?names")
_DATE = re.compile(r"(\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4})([ T]\d.*)?")
# With more levels than this, a column in which most rows have their own is taken for an id.
_FEW_LEVELS = 20
# Fewer binary columns cannot identify latent classes, and in fewer rows two values are chance.
_BINARY_COLUMNS, _BINARY_ROWS = 3, 10


def index_columns(table: Table) -> dict[int, str]:
    """Row numbers that were saved along with the table, by position and with the reason."""
    found = {
        position: "an unnamed index"
        for position, name in enumerate(table.names)
        if _UNNAMED.fullmatch(str(name)) and _could_be_index(table.columns[position], position)
    }
    return found if len(found) < len(table.names) else {}


def _could_be_index(column: Column, position: int) -> bool:
    """A first column may repeat its numbers, as after tables were stacked."""
    if column.dtype == object:
        return len(set(column)) == len(column)
    whole = bool((column == np.floor(column)).all())
    return whole and (position == 0 or len(np.unique(column)) == len(column))


def bookkeeping_columns(table: Table) -> dict[int, str]:
    """Indices, ids and dates, by position and with the reason."""
    found = index_columns(table)
    for position, (name, column) in enumerate(zip(table.names, table.columns, strict=True)):
        if position in found:
            continue
        if column.dtype == object:
            if reason := _idle_text(table, position):
                found[position] = reason
        elif _ID_NAME.fullmatch(str(name)) and table.rows > 2 and _could_be_index(column, -1):
            found[position] = "an id"
    if len(found) == len(table.names):
        reasons = "; ".join(f"column {table.names[p]!r} is {why}" for p, why in found.items())
        raise ValueError(f"nothing is left to cluster: {reasons}")
    return found


def _idle_text(table: Table, position: int) -> str | None:
    counts = Counter(table.columns[position])
    counts.pop(None, None)
    if all(isinstance(level, str) and _DATE.fullmatch(level) for level in counts):
        return "a date (convert it to a number to cluster on it)"
    numbers = sum(not isinstance(level, str) or resembles_number(level) for level in counts)
    if _FEW_LEVELS < len(counts) < 1.1 * numbers and not _holds_codes(table, position, counts):
        # A measurement with a slip in it, or kept as text, must not pass for an id.
        table.numbers(position)
    if len(counts) == counts.total() > 2 or len(counts) > max(_FEW_LEVELS, counts.total() / 2):
        return "an id (most rows have a value of their own)"
    return None


def _holds_codes(table: Table, position: int, counts: Counter[object]) -> bool:
    named = _ID_NAME.fullmatch(str(table.names[position]))
    return bool(named) or all(isinstance(level, str) and level.isdigit() for level in counts)


def categorical_columns(table: Table, positions: list[int]) -> list[int]:
    """Those of `positions` with categories, and with two numbers where these look like answers."""
    stated = [p for p in positions if table.columns[p].dtype == object]
    binary = [p for p in positions if table.rows >= _BINARY_ROWS and _is_binary(table.columns[p])]
    return sorted(stated + binary) if stated or len(binary) >= _BINARY_COLUMNS else []


def _is_binary(column: Column) -> bool:
    # The first rows settle nearly every column.
    if column.dtype == object or len(np.unique(column[:16])) > 3:
        return False
    values = column[~np.isnan(column)]
    if len(values) == 0 or (low := values.min()) == (high := values.max()):
        return False
    return bool(((values == low) | (values == high)).all())


def is_constant(column: Column) -> bool:
    """Of a numeric column; an empty one counts."""
    return not np.fmin.reduce(column) < np.fmax.reduce(column)
