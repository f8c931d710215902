"""The model of categories."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from noparama import _limits
from noparama._cells import Level, as_column, levels_of
from noparama._settings import Settings
from noparama._table import Table
from noparama._types import Column, Floats, Name
from noparama.models._base import Encoding, Model
from noparama.models._counts import dirichlet_values
from noparama.models._hyperparameters import Learnable
from noparama.priors import _check_learnable

_SHOWN_LEVELS = 12


def _label(level: Level) -> str:
    return str(level).removesuffix(".0") if isinstance(level, float) else str(level)


def _codes(column: Column, levels: tuple[Level, ...]) -> Floats:
    """NaN for a gap, and −1 for a value that is not a level."""
    known: dict[Level | None, float] = {level: code for code, level in enumerate(levels)}
    known[None] = np.nan
    if column.dtype == object:
        return np.fromiter(map(known.get, column, repeat(-1)), np.float64, len(column))
    values, positions = np.unique(column, return_inverse=True)
    codes = [known.get(value, -1) if value == value else np.nan for value in values.tolist()]
    return np.array(codes, np.float64)[positions]


@dataclass(frozen=True, eq=False)
class CategoricalEncoding(Encoding):
    """Level l of L is encoded as (l + ½) / L."""

    positions: tuple[int, ...]
    levels: tuple[tuple[Level, ...], ...]

    def encode(self, table: Table) -> Floats:
        rows = np.empty((table.rows, len(self.levels)))
        for j, (position, levels) in enumerate(zip(self.positions, self.levels, strict=True)):
            codes = _codes(table.columns[position], levels)
            if (unseen := codes < 0).any():
                row = int(unseen.argmax())
                known = ", ".join(map(_label, levels[:_SHOWN_LEVELS]))
                raise ValueError(
                    f"{table.locate(row, position)} is {table.columns[position].item(row)!r}, not "
                    f"one of its categories ({known}{', ...' * (len(levels) > _SHOWN_LEVELS)}); "
                    "make it a gap, or list it in Categorical(levels=...)"
                )
            rows[:, j] = (codes + 0.5) / len(levels)
        return rows

    def decode(self, rows: Floats) -> dict[Name, Column]:
        columns = {}
        for name, levels, values in zip(self.used(), self.levels, rows.T, strict=True):
            numeric = all(isinstance(level, float) for level in levels)
            cells = np.array([*levels, None], np.float64 if numeric else object)
            columns[name] = cells[np.nan_to_num(values * len(levels), nan=-1).astype(int)]
        return columns

    def log_jacobian(self, rows: Floats) -> Floats:
        return np.zeros(len(rows))

    def describe(self, parameters: Floats) -> dict[str, Floats]:
        columns = zip(self.used(), self.levels, strict=True)
        keys = [f"{name}={_label(level)}" for name, levels in columns for level in levels]
        return dict(zip(keys, np.exp(parameters.T), strict=True))

    def learnt(self, hyperparameters: Floats) -> dict[str, Floats]:
        return self._traces("concentration", hyperparameters)


@dataclass(frozen=True, repr=False)
class Categorical(Model):
    """Independent columns of strings, booleans or codes. Each one's probabilities are Dirichlet
    with weight `concentration` on each level. Conjugate.

    A column's levels are the values that it holds, unless `levels` lists those of every column.
    """

    concentration: Learnable = None
    levels: Sequence[Level] | None = None

    def __post_init__(self) -> None:
        _check_learnable("concentration", self.concentration)
        if self.levels is None:
            return
        if isinstance(self.levels, str) or not np.iterable(self.levels):
            raise TypeError(f"levels must be a list of categories, not {self.levels!r}")
        _limits.check("levels", len(self.levels), _limits.LEVELS)
        levels = tuple(as_column(np.fromiter(self.levels, object), "levels", categorical=True))
        if not levels or len(levels_of(np.array(levels, object))) < len(levels):
            raise ValueError(f"levels must be distinct categories, not {self.levels!r}")
        object.__setattr__(self, "levels", levels)

    def _unstated(self) -> list[str]:
        return [name for name in super()._unstated() if name != "levels"]

    def _stated_columns(self) -> None:
        return None

    def _encoding(self, table: Table) -> Encoding:
        found, left_out = {}, []
        for position, name in enumerate(table.names):
            levels = tuple(self.levels or levels_of(table.columns[position]))
            _limits.check(f"levels in column {name!r}", len(levels), _limits.LEVELS)
            if levels:
                found[position] = levels
            else:
                left_out.append((name, "empty"))
        if not found:
            raise ValueError(f"the columns {list(table.names)} hold nothing but gaps")
        sizes = [len(levels) for levels in found.values()]
        _limits.check("levels in all", sum(sizes), _limits.LEVELS_IN_ALL)
        family = Settings("categorical", dirichlet_values(self.concentration, sizes))
        return CategoricalEncoding(
            family, table.names, tuple(left_out), tuple(found), tuple(found.values())
        )
