"""Parsing the rows with pandas, and refusing what it would let through silently."""

from __future__ import annotations

import re
import unicodedata
import warnings
from collections.abc import Collection
from io import BytesIO
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from noparama._text.cells import GAPS, is_gap, resembles_number, tidy, to_number
from noparama._text.layout import COMMENT, Layout
from noparama._text.records import BLANKS, LineError, lines, records

if TYPE_CHECKING:
    import pandas as pd


def parse_table(content: str, layout: Layout, text: Collection[str | int]) -> pd.DataFrame:
    import pandas as pd

    body = _body(content, layout)
    if not body:
        return pd.DataFrame()
    names: list[str | int] = [*(layout.names or range(layout.width))]
    as_text = {_position(column, names) for column in text}
    _refuse_dashes(body, layout)
    table = _parse(body, layout, as_text)
    table.columns = names if layout.names else pd.RangeIndex(layout.width)
    for position, name in enumerate(names):
        if position not in as_text and _may_be_text(table[name]):
            table[name] = _settle_column(table[name], body, layout)
    _refuse_totals(table, body, layout)

    # A separator at the end of every line makes no column.
    for position in range(layout.width - 1, 0, -1):
        name = names[position]
        if name not in (position, f"Unnamed: {position}") or table[name].notna().any():
            break
        del table[name]
    if layout.width == 1 and (blank := re.search(r"\S[ \t]*\n[ \t]*\n", body)):
        line = layout.first_line + body.count("\n", 0, blank.end() - 1)
        warnings.warn(f"skipped blank lines, first line {line}; write NA for a gap", stacklevel=3)
    return table


def _body(content: str, layout: Layout) -> str:
    """The data lines, without the rows of bare separators that spreadsheets leave below them."""
    # Offsets first and one slice after, because each copy of a large file takes time.
    start = sum(map(len, islice(lines(content), layout.first_line - 1)))
    last = len(content)
    while last > start and content[last - 1] in (" ", "\t", "\n", layout.separator):
        last -= 1
    end = content.find("\n", last)
    body = content[start : end if end >= 0 else None] if last > start else ""
    return COMMENT.sub("", body) if layout.separator == BLANKS and "#" in body else body


def _position(column: str | int, names: list[str | int]) -> int:
    if column in names:
        return names.index(column)
    if isinstance(column, int) and -len(names) <= column < len(names):
        return column % len(names)
    raise ValueError(f"text names the column {column!r}, but the columns are {names}")


def _parse(body: str, layout: Layout, as_text: set[int]) -> pd.DataFrame:
    import pandas as pd

    # From 3.1 pandas has one float converter, which is exact, and deprecates the option.
    rounds_exactly = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
    try:
        table = pd.read_csv(
            BytesIO(body.encode()),
            sep=r"\s+" if layout.separator == BLANKS else layout.separator,
            decimal=layout.decimal,
            header=None,
            dtype=dict.fromkeys(as_text, str) or None,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=GAPS,
            low_memory=False,  # Else each chunk of a column gets a type of its own.
            **({} if rounds_exactly else {"float_precision": "round_trip"}),
        )
    except (pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        _check_records(body, layout, strict=True)
        raise LineError(layout.first_line, f"the rows from here on are no table: {error}") from None
    if table.shape[1] != layout.width or _may_have_short_rows(table, body, layout):
        _check_records(body, layout, strict=False)
    if '"' in body and body.count("\n") >= len(table):
        # Two stray quotes would swallow the rows between them into one cell.
        text = (column.astype(str) for _, column in table.items() if _may_be_text(column))
        if any(column.str.contains("\n").any() for column in text):
            _check_records(body, layout, strict=True)
    return table


def _may_have_short_rows(table: pd.DataFrame, body: str, layout: Layout) -> bool:
    """pandas pads a short row with gaps, so it shows as a gap in the last column."""
    if not table.iloc[:, -1].isna().any():
        return False
    if layout.separator == BLANKS or '"' in body:
        return True
    return body.count(layout.separator) != len(table) * (layout.width - 1)


def _check_records(body: str, layout: Layout, strict: bool) -> None:
    for record in records(body, layout.separator, layout.first_line, strict):
        if len(record.cells) != layout.width:
            raise record.wrong_width(layout.width)


def _line_of(row: int, body: str, layout: Layout) -> int:
    return next(islice(records(body, layout.separator, layout.first_line), row, None)).line


def _may_be_text(column: pd.Series) -> bool:
    import pandas as pd

    return bool(column.dtype.kind == "O" and pd.api.types.infer_dtype(column) != "boolean")


def _settle_column(column: pd.Series, body: str, layout: Layout) -> pd.Series:
    """Tidy text; or numbers, if at least half of the cells that pandas left as text are such."""
    import pandas as pd

    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    cells = [tidy(str(cell)) for cell in distinct.fillna("").tolist()]
    counts = np.bincount(codes)
    gaps = np.array([is_gap(cell) for cell in cells])
    numeric = np.array([resembles_number(cell) for cell in cells])
    if not numeric.any() or 2 * counts[numeric].sum() < counts[~gaps].sum():
        _warn_of_spellings(cells, column.name)
        levels = pd.Series([np.nan if cell in GAPS else cell for cell in cells])
        return levels.take(codes).reset_index(drop=True)

    numbers = np.array([to_number(cell, layout.decimal) for cell in cells], dtype=float)
    stray = (np.isnan(numbers) & ~gaps)[codes]
    if stray.any():
        row = int(stray.argmax())
        advice = "correct it or write NA"
        if numeric[codes[row]]:
            advice = "remove units and thousands marks, state the decimal mark with decimal="
        raise LineError(
            _line_of(row, body, layout),
            f"{cells[codes[row]]!r} in column {column.name!r} is not a plain number; "
            f"{advice}, or pass text=[{column.name!r}] if the column holds categories",
        )
    return pd.Series(numbers[codes])


def _warn_of_spellings(cells: list[str], name: object) -> None:
    """Letter case can carry meaning, as in the genotypes Aa and aa, so nothing is merged."""
    seen: dict[str, str] = {}
    for cell in cells:
        other = seen.setdefault(unicodedata.normalize("NFKC", cell).casefold().rstrip("."), cell)
        if other != cell and not is_gap(cell):
            message = f"column {name!r} has both {other!r} and {cell!r}, kept as two categories"
            warnings.warn(message, stacklevel=5)
            return


def _refuse_dashes(body: str, layout: Layout) -> None:
    """Dashes below the header underline it or say "no unit". They would become a row of gaps."""
    first = next(records(body, layout.separator, layout.first_line), None)
    marks = [cell.strip() for cell in first.cells if cell.strip()] if first else []
    if first and layout.names and len(marks) > 1 and not "".join(marks).strip("-"):
        raise LineError(first.line, "remove this row of dashes, or write NA if it holds gaps")


def _refuse_totals(table: pd.DataFrame, body: str, layout: Layout) -> None:
    """A spreadsheet's row of totals would become a far outlier."""
    if not any(re.fullmatch(r"(?i)((grand )?totals?|sum):?", str(c)) for c in table.iloc[-1]):
        return
    numbers = table.select_dtypes("number")
    if np.isclose(numbers.iloc[:-1].sum(), numbers.iloc[-1], rtol=1e-3).any():
        raise LineError(_line_of(len(table) - 1, body, layout), "remove this row of totals")
