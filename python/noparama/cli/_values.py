"""The kinds of value that options take, from a flag's text or from TOML."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from noparama.cli import _objects


def parse_toml(text: str, source: object) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{source} is not valid TOML: {error}") from None


def _literal(text: str) -> Any:
    """A bare word is text. An integer, and anything quoted or in brackets, is read as TOML."""
    if re.fullmatch(r"-?[0-9]+", text):
        return int(text)
    return parse_toml(f"v = {text}", text)["v"] if text.startswith(("{", "[", '"')) else text


def _literals(text: str) -> list[Any]:
    whole = _literal(text)
    return [_literal(word.strip()) for word in text.split(",")] if whole == text else [whole]


@dataclass(frozen=True)
class Kind:
    """`types` are those that TOML may give. `build` also gets the folder that paths start from."""

    wanted: str
    types: tuple[type, ...]
    flag: dict[str, Any] = field(default_factory=dict)
    """For argparse."""
    from_flag: Callable[[Any], Any] = lambda value: value
    build: Callable[[Any, Path], Any] = lambda value, folder: value

    def checked(self, name: str, value: object, folder: Path) -> Any:
        if type(value) not in self.types:
            raise TypeError(f"{name} must be {self.wanted}, not {value!r}")
        return self.build(value, folder)


def _several(kind: Kind, name: str) -> Callable[[Any, Path], list[Any]]:
    def build(value: Any, folder: Path) -> list[Any]:
        items = value if isinstance(value, list) else [value]
        return [kind.checked(name, item, folder) for item in items]

    return build


def _all_literals(texts: list[str]) -> list[Any]:
    return [value for text in texts for value in _literals(text)]


def _sweep(text: str) -> Any:
    values = _literals(text)
    return values[0] if len(values) == 1 else values


INTEGER = Kind("an integer", (int,), {"type": int, "metavar": "N"})
NUMBER = Kind("a number", (int, float), {"type": float, "metavar": "X"})
TEXT = Kind("text", (str,), {"metavar": "TEXT"})
SWITCH = Kind("true or false", (bool,))
SEPARATOR = Kind(
    "text", (str,), {"metavar": "CHARACTER"}, lambda text: "\t" if text in ("tab", r"\t") else text
)
PATH = Kind("a path", (str,), {"metavar": "FILE"}, build=_objects.path)
FOLDER = Kind("a path", (str,), {"metavar": "FOLDER"}, build=_objects.path)
PATHS = Kind("a list of paths", (str, list), {"nargs": "*"}, build=_several(PATH, "a data set"))
_COLUMN = Kind("a name or a position", (str, int))
COLUMNS = Kind(
    "a list of columns",
    (str, int, list),
    {"metavar": "COLUMN,...", "action": "append"},
    _all_literals,
    _several(_COLUMN, "a column"),
)
_LABELS = _several(Kind("a number or text", (str, int, float, bool)), "a label")
TRUTH, INIT = (
    Kind(
        wanted,
        types,
        {"metavar": metavar},
        _literal,
        lambda value, folder: _LABELS(value, folder) if isinstance(value, list) else value,
    )
    for wanted, types, metavar in (
        ("a column or a list of labels", (str, int, list), "COLUMN"),
        ("a number of clusters or a list of labels", (int, list), "K"),
    )
)
EXECUTOR = Kind(
    "a number of processes or a Dask address", (int, str), {"metavar": "N|ADDRESS"}, _literal
)
MODEL = Kind("a name or a table", (str, dict), {"metavar": "NAME"}, _literal, _objects.model)
PRIOR = Kind("a name or a table", (str, dict), {"metavar": "NAME"}, _literal, _objects.prior)
SAMPLER = Kind(
    "a name, a table or a list", (str, dict, list), {"metavar": "NAME"}, _sweep, _objects.sampler
)
SAMPLERS = Kind(
    "a list of samplers",
    (str, dict, list),
    {"metavar": "NAME", "nargs": "+", "action": "extend"},
    _all_literals,
    _several(SAMPLER, "a sampler"),
)
