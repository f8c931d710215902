"""Reads the files that a command is given."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from noparama._fit import Fit
from noparama._saving._fit_file import load
from noparama.cli._exits import NO_DATA, Exit
from noparama.io import EmptyFileError, read

if TYPE_CHECKING:
    import pandas as pd

_FLAGS = {
    "encoding": "--encoding NAME",
    "separator": "--separator CHARACTER",
    "decimal": "--decimal MARK",
    "header": "--header or --no-header",
    "text": "--text COLUMN",
}


def read_table(path: Path, options: dict[str, Any]) -> "pd.DataFrame":
    """`read`, whose advice is also given as flags."""
    try:
        return read(path, **{name: options[name] for name in _FLAGS if name in options})
    except LookupError as error:
        raise ValueError(str(error)) from None
    except ValueError as error:
        if flags := [flag for name, flag in _FLAGS.items() if re.search(rf" {name}=", str(error))]:
            raise ValueError(f"{error} (here: {', '.join(flags)})") from None
        raise


def read_data(path: Path, options: dict[str, Any] | None = None) -> "pd.DataFrame":
    require_file(path)
    try:
        return read_table(path, options or {})
    except EmptyFileError as error:
        raise Exit(NO_DATA, f"error: {error}") from None


def read_fit(path: Path) -> Fit:
    require_file(path)
    return load(path)


def require_file(path: Path) -> None:
    if not path.exists():
        raise Exit(NO_DATA, f"error: there is no file {path}")
