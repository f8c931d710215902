"""Reading a table from a file. docs/files.md describes the formats."""

from __future__ import annotations

import os
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from noparama._extras import require
from noparama._text.records import LineError

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["EmptyFileError", "read"]

_WORKBOOKS_AND_ARCHIVES = {".xls", ".xlsx", ".ods", ".npz", ".zip", ".gz", ".bz2", ".xz"}


class EmptyFileError(ValueError):
    """The file holds no rows of data."""


def read(
    path: str | os.PathLike[str],
    *,
    encoding: str = "utf-8-sig",
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    text: Collection[str | int] = (),
) -> pd.DataFrame:
    """Read delimited text, a .npy array or a Parquet file.

    Gaps become NaN, and columns without a header are named 0, 1, .... The options apply to text
    files; those left at None are found from the first lines.

    Args:
        path: The file. Any extension but .npy, .parquet and .pq means text.
        encoding: The default is UTF-8, with or without a byte-order mark.
        separator: One character; " " means any run of blanks and tabs.
        decimal: "." or ",".
        header: Whether the table starts with a row of column names.
        text: Names or positions of columns to keep as text though they hold numbers.

    Raises:
        FileNotFoundError: There is no such file.
        EmptyFileError: The file has no rows of data.
        ValueError: The file is malformed or ambiguous; the message gives the line and the cause.
    """
    from noparama._text.layout import find_layout
    from noparama._text.table import parse_table

    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}')
    if separator is not None and (len(separator) != 1 or separator in ('"', "\n", decimal)):
        raise ValueError(f"separator must be one character that no cell needs, not {separator!r}")
    if header is not None and not isinstance(header, bool):
        raise ValueError(f"header must be True, False or None, not {header!r}")
    file = Path(path).expanduser()
    suffix = file.suffix.lower()
    if file.stat().st_size == 0 and file.is_file():
        raise EmptyFileError(f"{file} is empty")
    if suffix in _WORKBOOKS_AND_ARCHIVES:
        raise ValueError(f"{file}: {suffix} files are not read; unpack it or save it as CSV")
    try:
        if suffix == ".npy":
            table = _read_npy(file)
        elif suffix in (".parquet", ".pq"):
            table = _read_parquet(file)
        else:
            content = _decode(file, encoding)
            layout = find_layout(content, separator, decimal, header)
            table = parse_table(content, layout, [text] if isinstance(text, str) else text)
    except LineError as error:
        raise ValueError(f"{file}, {error}") from None
    if table.empty:
        raise EmptyFileError(f"{file} is empty: it has no rows of data")
    return table


def _decode(file: Path, encoding: str) -> str:
    advice = 'save the file as UTF-8, or name its encoding, as in encoding="cp1252" or "utf-16"'
    try:
        content = file.read_text(encoding=encoding)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise LineError(line, f"this is not {error.encoding} text; {advice}") from None
    if (position := content.find("\0")) >= 0:
        line = content.count("\n", 0, position) + 1
        raise LineError(line, f"there is a NUL character; remove it, or {advice}")
    return content


def _read_npy(file: Path) -> pd.DataFrame:
    import pandas as pd

    try:
        with file.open("rb") as stream:
            array = np.lib.format.read_array(stream, allow_pickle=False)
    except ValueError as error:
        raise ValueError(f"{file} is not a whole .npy array without objects: {error}") from None
    if array.ndim not in (1, 2):
        raise ValueError(f"{file} has shape {array.shape}, but a table has one or two axes")
    # pandas cannot compute on the other byte order.
    return pd.DataFrame(array.astype(array.dtype.newbyteorder("="), copy=False))


def _read_parquet(file: Path) -> pd.DataFrame:
    import pandas as pd

    arrow = require("pyarrow", "parquet")
    try:
        table = pd.read_parquet(file, engine="pyarrow")
    except arrow.ArrowException as error:
        raise ValueError(f"{file} is not a readable Parquet file: {error}") from None
    # A named index is a column to every other reader of the file.
    return table.reset_index(drop=not any(table.index.names))
