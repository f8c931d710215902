"""Turns the package's values into JSON and a list of arrays, and back. Nothing read is executed:
the only classes built are the package's own records. docs/saving.md has the format."""

import dataclasses
import importlib
import math
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from noparama._types import Column

_MODULES = ("_sampling._draws", "_sampling._job", "_settings", "_table", "priors", "samplers")


def flatten(value: object) -> tuple[Any, list[Column]]:
    """A tree for JSON, and the numeric arrays that it refers to by position."""
    arrays: list[Column] = []

    def node(value: object) -> Any:
        if isinstance(value, np.bool_ | np.integer | np.floating):
            value = float(value) if isinstance(value, np.floating) else value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": str(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, np.ndarray):
            return array_node(value)
        if record_types().get(name := _stable_name(type(value))) is type(value):
            return {"type": name, "fields": {k: node(getattr(value, k)) for k in _fields(value)}}
        if isinstance(value, tuple | list):
            return [node(item) for item in value]
        if isinstance(value, Mapping):
            return {"dict": [[node(key), node(item)] for key, item in value.items()]}
        raise TypeError(f"a {type(value).__name__} cannot be saved: it is not a type of noparama")

    def array_node(array: Column) -> Any:
        if array.dtype.kind in "biuf":
            arrays.append(array)
            return {"array": len(arrays) - 1}
        levels: dict[object, int] = {}
        codes = [levels.setdefault(_plain(cell), len(levels)) for cell in array.flat]
        return {
            "levels": node(tuple(levels)),
            "codes": node(np.array(codes, np.int32).reshape(array.shape)),
        }

    return node(value), arrays


def rebuild(tree: Any, arrays: list[Column]) -> Any:
    """The reverse of `flatten`. Lists come back as tuples, and arrays of text as objects."""
    unused = dict(enumerate(arrays))

    def value(node: Any) -> Any:
        match node:
            case None | str() | int() | float():
                return node
            case list():
                return tuple(map(value, node))
            case {"float": "nan" | "inf" | "-inf" as text}:
                return float(text)
            case {"array": int(position)} if position in unused:
                return unused.pop(position)
            case {"levels": list(levels), "codes": codes}:
                return np.fromiter(map(value, levels), object, len(levels))[value(codes)]
            case {"dict": list(pairs)}:
                return {value(key): value(item) for key, item in pairs}
            case {"type": str(name), "fields": dict(fields)}:
                if name not in record_types():
                    raise ValueError(f"it holds a {name[:40]!r}, which this version does not know")
                return record_types()[name](**{k: value(item) for k, item in fields.items()})
        raise ValueError(f"{str(node)[:40]} is no value")

    return value(tree)


@cache
def record_types() -> dict[str, type]:
    """The dataclasses and named tuples that a file may hold, under names that do not depend on the
    module that defines them. A new model or encoding is among them without more ado."""
    import pkgutil

    from noparama import models

    names = [*_MODULES, *(f"models.{m.name}" for m in pkgutil.iter_modules(models.__path__))]
    found: dict[str, type] = {}
    for module in (importlib.import_module(f"noparama.{name}") for name in names):
        for kind in vars(module).values():
            defined_here = isinstance(kind, type) and kind.__module__ == module.__name__
            if defined_here and (dataclasses.is_dataclass(kind) or hasattr(kind, "_fields")):
                other = found.setdefault(_stable_name(kind), kind)
                assert other is kind, f"{kind} and {other} need different names"
    return found


def _stable_name(kind: type) -> str:
    return kind.__name__.lstrip("_")


def _fields(record: Any) -> list[str]:
    if dataclasses.is_dataclass(record):
        return [field.name for field in dataclasses.fields(record) if field.init]
    return list(record._fields)


def _plain(cell: object) -> object:
    """Dates and other objects in a column are kept as their text."""
    return cell if cell is None or isinstance(cell, str | int | float | np.number) else str(cell)
