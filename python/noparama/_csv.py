"""Writes tables that are safe to open in a spreadsheet."""

import csv
from typing import TYPE_CHECKING

from noparama._saving._atomic import write_text
from noparama._types import FilePath

if TYPE_CHECKING:
    import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@")


def write_csv(table: "pd.DataFrame", path: FilePath) -> None:
    """Leaves the index out. Text that could pass for a formula gets an apostrophe in front."""
    safe = table.apply(lambda cells: cells if cells.dtype.kind in "biuf" else cells.map(_as_text))
    safe = safe.rename(columns=_as_text)
    write_text(path, safe.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n"))


def _as_text(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    risky = cell.startswith(("\t", "\r")) or cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if risky else cell
