"""Builds models, priors and samplers from tables such as {name = "pitman_yor", discount = 0.1}."""

import dataclasses
import os
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from noparama import _checks, models, priors, samplers
from noparama._sampling._schedule import NAMES
from noparama.cli._inputs import read_data
from noparama.models._choice import _ALIASES, _snake_case, model_types


def path(text: str, folder: Path) -> Path:
    if not text or "\0" in text:
        raise ValueError(f"{text!r} is not a path")
    return folder / os.path.expanduser(text)


def model(value: Any, folder: Path) -> Any:
    """Template stays a name if it is given as one, since its points are a separate option."""
    types: dict[str, type] = {**model_types()}
    types |= {alias: types[name] for alias, name in _ALIASES.items()}
    if value == "auto":
        return value
    if isinstance(value, str) and types.get(value) is models.Template:
        return "template"
    return _built("model", value, types, folder)


def prior(value: Any, folder: Path) -> Any:
    return _built("prior", value, _exported(priors, priors.PartitionPrior), folder)


def sampler(value: Any, folder: Path) -> Any:
    """A name means what it does in `run`; a table is the bare move of `noparama.samplers`."""
    if isinstance(value, list):
        if not value or any(isinstance(part, list) for part in value):
            raise ValueError(f"a sweep must list names or tables, not {value!r}")
        return [sampler(part, folder) for part in value]
    if not isinstance(value, str):
        return _built("sampler", value, _exported(samplers, samplers.Sampler), folder)
    if value not in NAMES:
        raise _checks.unknown("sampler", value, NAMES)
    return value


def _exported(module: ModuleType, base: type) -> dict[str, type]:
    kinds = {_snake_case(name): getattr(module, name) for name in module.__all__}
    return {name: kind for name, kind in kinds.items() if issubclass(kind, base) and kind != base}


def _built(role: str, value: Any, types: Mapping[str, type], folder: Path) -> Any:
    table = dict(value) if isinstance(value, dict) else {"name": value}
    if not isinstance(name := table.pop("name", None), str):
        raise ValueError(f"a {role} needs a name, one of: {', '.join(types)}")
    if name not in types:
        raise _checks.unknown(role, name, types)
    kind = types[name]
    known = [field.name for field in dataclasses.fields(kind) if field.init]
    for key in table:
        if key not in known:
            raise _checks.unknown(f"key of {name}", key, ["name", *known])
    try:
        return kind(**{key: _argument(key, item, folder) for key, item in table.items()})
    except OverflowError:
        raise ValueError(f"a number in the {role} {name} is too large") from None


def _argument(key: str, value: Any, folder: Path) -> Any:
    if key == "points" and isinstance(value, str):
        return read_data(path(value, folder))
    if key == "groups":
        return _groups(value, folder)
    if isinstance(value, dict):
        return _built("hyperprior", {"name": "gamma"} | value, {"gamma": priors.Gamma}, folder)
    return value


def _groups(value: Any, folder: Path) -> dict[Any, Any]:
    groups = {}
    for group in value if isinstance(value, list) else [value]:
        match group:
            case {"columns": list(columns), "model": choice, **rest} if not rest and all(
                isinstance(column, str | int) for column in columns
            ):
                if tuple(columns) in groups:
                    raise ValueError(f"the columns {columns} are in two groups")
                groups[tuple(columns)] = model(choice, folder)
            case _:
                raise ValueError(f"a group needs a list of columns and a model, not {group!r}")
    return groups
