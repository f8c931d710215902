"""Where the table starts in a text file, and what its columns are called."""

import re
import warnings
from collections import Counter
from itertools import islice, takewhile
from typing import NamedTuple

from noparama._text.cells import is_gap, is_number, resembles_number
from noparama._text.dialect import (
    NO_SEPARATOR,
    body_of,
    find_decimal,
    find_separator,
    sample,
    usual_width,
)
from noparama._text.records import BLANKS, LineError, Record, lines

COMMENT = re.compile(r"^#+(?: .*)?$", re.MULTILINE)  # Neither "#N/A" nor "#ff0000".


class Layout(NamedTuple):
    separator: str
    decimal: str
    width: int
    names: list[str] | None
    first_line: int  # Of the data, counted from 1.


def find_layout(
    content: str, separator: str | None, decimal: str | None, header: bool | None
) -> Layout:
    """Settle what the caller left at None from the first lines."""
    head = _head(content)
    # Comments above the table are no evidence of its layout.
    preface = list(takewhile(lambda line: COMMENT.match(line) or line.isspace(), head))
    text = "\n" * len(preface) + "".join(head[len(preface) :])
    separator = separator or find_separator(text, decimal)
    rows = [row for row in sample(text, separator) if any(row.cells)]
    rows = [row for row in rows if row.line > 1 or not row.cells[0].startswith("sep=")]
    if not rows:
        return Layout(separator, ".", 0, None, content.count("\n") + 2)

    width = usual_width(body_of(rows))
    full = [row for row in rows if len(row.cells) == width]
    decimal = decimal or find_decimal(full, separator)
    if head[full[-1].line - 1].startswith('"') and separator in (BLANKS, "\t"):
        _name_row_names(rows[0], width)
    if all(not row.cells[-1] for row in full) and len(rows[0].cells) == width - 1:
        rows[0].cells.append("")  # Only the data rows end in a separator.

    top, is_header = _find_top(rows, width, separator, header)
    if is_header:
        # A quoted name may run over several lines.
        after = top.line + 1 + sum(cell.count("\n") for cell in top.cells)
        return Layout(separator, decimal, width, _column_names(top), after)
    names = None
    if header is not False and preface and top.line == len(preface) + 1:
        # numpy.savetxt writes the header as a comment.
        for comment in sample(preface[-1].lstrip("#"), separator):
            if len(comment.cells) == len(set(comment.cells)) == width:
                names = _column_names(comment)
    return Layout(separator, decimal, width, names, top.line)


def _head(content: str) -> list[str]:
    """Up to 200 lines past the comments; fewer when they are very long."""
    head, counted, size = [], 0, 0
    for line in islice(lines(content), 100_000):
        head.append(line)
        if not (COMMENT.match(line) or line.isspace()):
            counted, size = counted + 1, size + len(line)
        if counted >= (200 if size < 50_000 else 20):
            break
    return head


def _name_row_names(first: Record, width: int) -> None:
    """R's write.table quotes the row names and gives them no place in the header."""
    if len(first.cells) == width - 1 and not any(map(is_number, first.cells)):
        first.cells.insert(0, "")


def _find_top(
    rows: list[Record], width: int, separator: str, header: bool | None
) -> tuple[Record, bool]:
    """The first row of the table, below any title, and whether it is a header."""
    full = [row for row in rows if len(row.cells) == width]
    numeric = [j for j in range(width) if _is_numeric([row.cells[j] for row in full[1:] or full])]

    def has_names(row: Record) -> bool:
        return any(not (resembles_number(row.cells[j]) or is_gap(row.cells[j])) for j in numeric)

    def is_data(row: Record) -> bool:
        if len(row.cells) != width or has_names(row):
            return False
        return any(resembles_number(row.cells[j]) for j in numeric) or all(map(is_gap, row.cells))

    above = list(takewhile(lambda row: not is_data(row), rows))
    if not numeric or len(above) == len(rows):
        top = max(full[:10], key=_filled) if header is not False else full[0]
        top = full[0] if 2 * _filled(full[0]) > width else top
        _refuse_lost_rows([row for row in rows if row.line < top.line], width)
        return top, not _recurs(top, full) if header is None else header

    named = [row for row in above if len(row.cells) == width and has_names(row)]
    if named and header is not False:
        top = _choose_header(named, separator)
        if header is None and any(is_number(top.cells[j]) for j in numeric):
            raise _ambiguous_header(top)
        return top, True

    top = full[0]
    titles = [row for row in above if row.line < top.line]
    _refuse_lost_rows(titles, width)
    if header is None and titles and titles[-1].line == top.line - 1:
        raise titles[-1].wrong_width(width, '; if this line is a title, start it with "# "')
    return top, _numbers_the_columns(top, full[1:]) if header is None else header


def _is_numeric(column: list[str]) -> bool:
    filled = [cell for cell in column if not is_gap(cell)]
    return bool(filled) and 2 * sum(map(resembles_number, filled)) >= len(filled)


def _filled(row: Record) -> int:
    return sum(map(bool, row.cells))


def _recurs(top: Record, rows: list[Record]) -> bool:
    """Whether most cells of a row of text come back in their columns, as names would not."""
    below = [row.cells for row in rows if row.line > top.line and row.cells != top.cells]
    again = sum(any(cells[j] == cell for cells in below) for j, cell in enumerate(top.cells))
    copies = sum(row.cells == top.cells for row in rows) - 1
    return 2 * again > len(top.cells) or copies > 0


def _refuse_lost_rows(titles: list[Record], width: int) -> None:
    for row in titles:
        if len(row.cells) != width and 2 * sum(map(is_number, row.cells)) >= len(row.cells):
            raise row.wrong_width(width)


def _choose_header(candidates: list[Record], separator: str) -> Record:
    """The fullest row of the last paragraph: spreadsheets pad a title with empty cells."""
    paragraph = [candidates[-1]]
    for row in reversed(candidates[:-1]):
        if row.line != paragraph[0].line - 1:
            break
        paragraph.insert(0, row)
    # A spoilt first value, such as "about 9" or "#DIV/0!", must not pass for the header.
    while len(paragraph) > 1 and re.search(r"^#|(^|\s)[+-]?\d", " ".join(paragraph[-1].cells)):
        paragraph.pop()
    if separator in (BLANKS, NO_SEPARATOR) and len(paragraph) > 1:
        # Here a title has the width of the table by chance, so nothing tells it from a header.
        message = f"took line {paragraph[-1].line} for the header, and the text above for a title"
        warnings.warn(message, stacklevel=5)
        return paragraph[-1]
    return max(paragraph, key=_filled)


def _numbers_the_columns(top: Record, below: list[Record]) -> bool:
    """Whether the row is the header 0, 1, ... that pandas writes for unnamed columns."""
    places = [j for j, cell in enumerate(top.cells) if is_number(cell)]
    if not (places and below) or [top.cells[j] for j in places] != [*map(str, range(len(places)))]:
        return False
    if not top.cells[0] and all(row.cells[0] == str(i) for i, row in enumerate(below)):
        return True
    if any(row.cells[places[0]].lstrip("-").isdigit() for row in below):
        return False
    if len(places) < 3:
        raise _ambiguous_header(top)
    return True


def _ambiguous_header(row: Record) -> LineError:
    return LineError(
        row.line,
        f"{row.cells[:8]} may be column names or data; correct it, or pass header=True or False",
    )


def _column_names(header: Record) -> list[str]:
    names = [cell or f"Unnamed: {j}" for j, cell in enumerate(header.cells)]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise LineError(header.line, f"{count} columns are named {name!r}")
    return names
