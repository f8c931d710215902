"""Text as records with line numbers: slower than pandas, so only for first lines and faults."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

BLANKS = " "  # As a separator: any run of blanks and tabs.


class LineError(ValueError):
    """A fault at one line of a file."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")


class Record(NamedTuple):
    line: int
    cells: list[str]

    def wrong_width(self, width: int, advice: str = "") -> LineError:
        return LineError(self.line, f"expected {width} columns, found {len(self.cells)}{advice}")


def lines(text: str) -> Iterator[str]:
    """The lines with their ends, lazily; `str.splitlines` would also break at form feeds."""
    return (match[0] for match in re.finditer(r".*\n|.+", text))


def records(text: str, separator: str, first: int = 1, strict: bool = False) -> Iterator[Record]:
    """The records that are not blank lines; ``strict`` refuses unbalanced quotes."""
    source = lines(text)
    if separator == BLANKS:
        source = (line.replace("\t", " ").strip(" \n") + "\n" for line in source)
    else:
        source = (line if separator in line or line.strip(" \t\n") else "\n" for line in source)
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=strict)
    line = first
    try:
        for cells in reader:
            if cells:
                yield Record(line, cells)
            line = first + reader.line_num
    except csv.Error as error:
        raise LineError(line, f"a quote is not closed where its cell ends ({error})") from None
