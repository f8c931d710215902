"""Turns the `model` argument into a model."""

import re

from noparama import _checks, models
from noparama._table import Table
from noparama.models import Model

_ALIASES = {"clustering": "gaussian"}


def _snake_case(name: str) -> str:
    return re.sub(r"(?<!^)([A-Z])", r"_\1", name).lower()


def model_types() -> dict[str, type[Model]]:
    exported = {_snake_case(name): getattr(models, name) for name in models.__all__}
    return {k: v for k, v in exported.items() if issubclass(v, Model) and v is not Model}


def choose_model(choice: str | Model, table: Table) -> Model:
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
