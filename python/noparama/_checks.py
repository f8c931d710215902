"""Argument checks whose errors name the argument."""

import math
from collections.abc import Iterable
from numbers import Integral, Real

import numpy as np

from noparama._types import Column, Floats


def integer(name: str, value: object, least: int, most: int = 2**31 - 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if not least <= int(value) <= most:
        raise ValueError(f"{name} must be from {least} to {most:,}, not {value}")
    return int(value)


def number(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not math.isfinite(value):
        raise ValueError(f"{name} must be finite, not {value}")
    return float(value)


def positive(name: str, value: object) -> float:
    if (result := number(name, value)) <= 0:
        raise ValueError(f"{name} must be positive, not {value}")
    return result


def pure_number(name: str, value: object) -> float:
    """A positive number without units. Beyond this range, differences of log gammas are noise."""
    if not 1e-9 <= (result := positive(name, value)) <= 1e9:
        raise ValueError(f"{name} must be from 1e-09 to 1e+09, not {value}")
    return result


def finite_array(name: str, value: object, most_dimensions: int) -> Floats:
    try:
        array = np.array(value, dtype=np.float64)
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be a number or an array of them, not {value!r}") from None
    if array.ndim > most_dimensions or array.size == 0:
        raise ValueError(f"{name} cannot have the shape {array.shape}")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite")
    return array


def unknown(kind: str, name: object, known: Iterable[str]) -> ValueError:
    """The error for a name that is not among the known ones."""
    import difflib

    names = list(known)
    close = difflib.get_close_matches(str(name).lower(), names, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return ValueError(f"unknown {kind} {name!r}.{hint} Choose from: {', '.join(names)}")


def per_row(name: str, labels: object, rows: int) -> Column:
    array = np.array(labels)
    if array.shape != (rows,):
        raise ValueError(f"{name} needs a label for each of {rows} rows, not shape {array.shape}")
    return array
