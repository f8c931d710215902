"""Turns the `model` argument into a model."""

import re
from dataclasses import replace

import numpy as np

from noparama import _checks, models
from noparama._settings import check_proportions
from noparama._table import Table
from noparama.models import Model
from noparama.models._base import Encoding
from noparama.models._mixed import default_groups
from noparama.models._roles import bookkeeping_columns, index_columns

_ALIASES = {"clustering": "gaussian", "angular": "line", "points3d": "template"}


def _snake_case(name: str) -> str:
    return re.sub(r"(?<!^)([A-Z])", r"_\1", name).lower()


def model_types() -> dict[str, type[Model]]:
    exported = {_snake_case(name): getattr(models, name) for name in models.__all__}
    return {k: v for k, v in exported.items() if issubclass(v, Model) and v is not Model}


def prepare(choice: str | Model, table: Table) -> tuple[Model, Encoding]:
    model = _named(choice)
    chooses_columns = model in (None, models.Mixed(), models.Categorical())
    idle = {}
    # New rows can lack a column only if they are matched by name.
    if any(isinstance(name, str) for name in table.names):
        if chooses_columns:
            idle = bookkeeping_columns(table)
        elif not isinstance(model, models.Mixed):
            idle = index_columns(table)
    left_out = tuple((table.names[position], idle[position]) for position in sorted(idle))
    table = table.take([position for position in range(len(table.names)) if position not in idle])
    with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
        model, encoding = _automatic(table) if model is None else (model, model._encoding(table))
    check_proportions(encoding.family)
    return model, replace(encoding, left_out=left_out + encoding.left_out)


def _automatic(table: Table) -> tuple[Model, Encoding]:
    (columns, only), *others = groups = default_groups(table)
    if others or len(columns) < len(table.names):
        return models.Mixed(), models.Mixed()._encoding(table, groups)
    return only, only._encoding(table)


def _named(choice: str | Model) -> Model | None:
    """None for "auto"."""
    if isinstance(choice, Model):
        return choice
    if not isinstance(choice, str):
        raise TypeError(f"model must be a name or a noparama.models object, not {choice!r}")
    if choice == "auto":
        return None
    types = model_types()
    if (name := _ALIASES.get(choice, choice)) not in types:
        raise _checks.unknown("model", choice, ["auto", *types, *_ALIASES])
    return types[name]()
