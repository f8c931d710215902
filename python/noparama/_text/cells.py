"""What one cell holds: a gap, a number or text."""

import re
import unicodedata

GAPS = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "?")
# Among text these could be categories, such as the element Na.
_GAPS_AMONG_NUMBERS = {gap.lower() for gap in GAPS} | {"none", "missing", "-", "--", ".", "-nan"}

_NUMBER = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf(inity)?)", re.IGNORECASE)
_FORMATTED_NUMBER = re.compile(
    r"""[+-]?[$€£<>~]?\s?[+-]?
    (\d{1,3}([.,'\s]\d{3})+|\d+)             # perhaps with thousands marks
    ([.,]\d+[^\W\d]{0,4})?                   # decimals, perhaps joined to a unit
    (\s?[%$€£°]\w?|\s[^\d\s]{1,6})?          # a unit
    """,
    re.VERBOSE,
)


def tidy(cell: str) -> str:
    """The cell without differences that nobody can see."""
    return unicodedata.normalize("NFC", cell.strip())


def is_gap(cell: str) -> bool:
    """Whether the cell is a gap, supposing that its column is numeric."""
    return cell.lower() in _GAPS_AMONG_NUMBERS


def to_number(cell: str, decimal: str) -> float | None:
    if decimal == ",":
        if "." in cell:
            return None
        cell = cell.replace(",", ".")
    cell = cell.replace("−", "-")
    return float(cell) if _NUMBER.fullmatch(cell) else None


def is_number(cell: str) -> bool:
    """Whether the cell is a number under either decimal mark."""
    return to_number(cell.replace(",", "."), ".") is not None


def resembles_number(cell: str) -> bool:
    """Whether a person would read a number here, as in "1,234.5", "$3" or "12 mm"."""
    return is_number(cell) or bool(_FORMATTED_NUMBER.fullmatch(cell))
