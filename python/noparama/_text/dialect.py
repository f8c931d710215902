"""The separator and the decimal mark of a file, from its first lines."""

import re
from collections import Counter

from noparama._text.cells import is_gap, is_number, tidy, to_number
from noparama._text.records import BLANKS, LineError, Record, records

NO_SEPARATOR = "\x1f"  # For one column: a control character that text does not hold.


def sample(head: str, separator: str) -> list[Record]:
    return [Record(line, list(map(tidy, cells))) for line, cells in records(head, separator)]


def body_of(rows: list[Record]) -> list[Record]:
    """The rows from just above the first number on, which leaves out most titles."""
    rows = [row for row in rows if any(row.cells)]
    first = next((i for i, row in enumerate(rows) if any(map(is_number, row.cells))), 0)
    return rows[max(first - 1, 0) :]


def usual_width(rows: list[Record]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    # The first row may be a title or a short header, so it does not break a tie alone.
    later = {len(row.cells) for row in rows[1:]}
    return max(widths, key=lambda width: (width in later, widths[width]), default=1)


def find_separator(head: str, decimal: str | None) -> str:
    """The separator that splits most lines alike, preferring one that leaves only numbers."""
    if declared := re.match(r'"?sep=(.)"?\n', head):
        return declared[1]
    ranks = {}
    for separator in ("\t", ";", ",", "|", BLANKS):
        if separator == decimal or (separator != BLANKS and separator not in head):
            continue
        rows = body_of(sample(head, separator))
        width = usual_width(rows)
        alike = [row.cells for row in rows if len(row.cells) == width]
        if width == 1:
            continue
        # Blanks also occur inside names, so they separate only beside numbers or in every line.
        has_numbers = any(is_number(cell) for cells in alike for cell in cells)
        if separator == BLANKS and not has_numbers and len(alike) < len(rows):
            continue
        numeric = sum(all(is_number(c) or is_gap(c) for c in cells) for cells in alike)
        # Commas that only ever stand between digits may be decimal marks.
        doubtful = separator == BLANKS or (separator == "," and not re.search(r"\D,|,\D", head))
        ranks[separator] = (2 * numeric >= len(rows), not doubtful, len(alike) / len(rows))
    best = max(ranks, key=ranks.__getitem__, default=NO_SEPARATOR)
    if best == ",":
        _refuse_column_of_decimal_commas(body_of(sample(head, NO_SEPARATOR)))
    return best


def _refuse_column_of_decimal_commas(rows: list[Record]) -> None:
    """Under a single name, "9,35" is one number or two."""
    name, *values = (row.cells[0] for row in rows)
    if "," not in name and values and all(is_number(v) or is_gap(v) for v in values):
        row = next((row for row in rows if "," in row.cells[0]), rows[0])
        raise LineError(
            row.line,
            f'{row.cells[0]!r} may be one number or two; pass decimal="," or separator=","',
        )


def find_decimal(rows: list[Record], separator: str) -> str:
    cells = [cell for row in rows for cell in row.cells]
    points = sum("." in cell and to_number(cell, ".") is not None for cell in cells)
    commas = [cell for cell in cells if "," in cell and to_number(cell, ",") is not None]
    if points or separator != ";":
        # "1,234" may be a thousand, so it is no evidence outside the semicolon convention.
        commas = [cell for cell in commas if not re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", cell)]
    return "," if len(commas) > points else "."
