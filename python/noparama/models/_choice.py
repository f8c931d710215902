"""Turns the `model` argument into a model."""

import re

from noparama import _checks, models
from noparama._table import Table
from noparama.models import Model
from noparama.models._base import Encoding

_ALIASES = {"clustering": "gaussian", "angular": "line", "points3d": "template"}


def _snake_case(name: str) -> str:
    return re.sub(r"(?<!^)([A-Z])", r"_\1", name).lower()


def model_types() -> dict[str, type[Model]]:
    exported = {_snake_case(name): getattr(models, name) for name in models.__all__}
    return {k: v for k, v in exported.items() if issubclass(v, Model) and v is not Model}


def prepare(choice: str | Model, table: Table) -> tuple[Model, Encoding]:
    model = _choose(choice, table)
    return model, model._encoding(table)


def _choose(choice: str | Model, table: Table) -> Model:
    if isinstance(choice, Model):
        return choice
    if not isinstance(choice, str):
        raise TypeError(f"model must be a name or a noparama.models object, not {choice!r}")
    if choice == "auto":
        return models.Gaussian()
    types = model_types()
    if (name := _ALIASES.get(choice, choice)) not in types:
        raise _checks.unknown("model", choice, ["auto", *types, *_ALIASES])
    return types[name]()
