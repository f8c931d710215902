"""The product of models over groups of columns."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from noparama._settings import Settings
from noparama._table import Table
from noparama._types import Column, Floats, Name
from noparama.models._base import Encoding, Model
from noparama.models._categorical import Categorical
from noparama.models._covariance import default_gaussian
from noparama.models._roles import bookkeeping_columns, categorical_columns, is_constant

Groups: TypeAlias = tuple[tuple[tuple[Name, ...], Model], ...]


def default_groups(table: Table) -> Groups:
    """A Gaussian over the numeric columns and Categorical for the rest, ids and the like aside."""
    idle = bookkeeping_columns(table)
    positions = [position for position in range(len(table.names)) if position not in idle]
    categorical = categorical_columns(table, positions)
    numeric = sorted(set(positions) - set(categorical))
    if categorical and all(is_constant(table.columns[position]) for position in numeric):
        categorical, numeric = positions, []
    groups = ((numeric, default_gaussian(table.take(numeric))), (categorical, Categorical()))
    return tuple((table.take(group).names, model) for group, model in groups if group)


@dataclass(frozen=True, eq=False)
class MixedEncoding(Encoding):
    """Encoded rows, parameters and hyperparameters are those of the parts, side by side."""

    parts: tuple[Encoding, ...]

    def encode(self, table: Table) -> Floats:
        columns = dict(zip(self.names, table.columns, strict=True))
        tables = (Table(p.names, tuple(columns[name] for name in p.names)) for p in self.parts)
        return np.hstack([part.encode(t) for part, t in zip(self.parts, tables, strict=True)])

    def decode(self, rows: Floats) -> dict[Name, Column]:
        columns: dict[Name, Column] = {}
        for part, block in self._blocks(rows):
            columns |= part.decode(block)
        return {name: columns[name] for name in self.names if name in columns}

    def log_jacobian(self, rows: Floats) -> Floats:
        total: Floats = np.sum([part.log_jacobian(x) for part, x in self._blocks(rows)], axis=0)
        return total

    def describe(self, parameters: Floats) -> dict[str, Floats]:
        """The parts' quantities, those with an entry for each column split up as "mean[mass]"."""
        found = []
        for part, block in self._blocks(parameters, [p.shape.parameters for p in self.parts]):
            names = part.used()
            entries: dict[str, Floats] = {}
            for key, values in part.describe(block).items():
                if values.shape[1:] == (len(names),) and key != "coefficients":
                    entries |= {f"{key}[{n}]": v for n, v in zip(names, values.T, strict=True)}
                else:
                    entries[key] = values
            found.append(entries)
        return self._joined(found)

    def learnt(self, hyperparameters: Floats) -> dict[str, Floats]:
        blocks = self._blocks(hyperparameters, [p.shape.hyperparameters for p in self.parts])
        return self._joined([part.learnt(block) for part, block in blocks])

    def imputed(self) -> tuple[Name, ...]:
        return tuple(name for part in self.parts for name in part.imputed())

    def width(self) -> int:
        return sum(part.width() for part in self.parts)

    def _blocks(
        self, values: Floats, widths: Sequence[int] = ()
    ) -> Iterator[tuple[Encoding, Floats]]:
        ends = np.cumsum(widths or [part.width() for part in self.parts])
        return zip(self.parts, np.split(values, ends[:-1], axis=-1), strict=True)

    def _joined(self, found: list[dict[str, Floats]]) -> dict[str, Floats]:
        """A key that several parts have is marked with each one's first column."""
        uses = Counter(key for entries in found for key in entries)
        return {
            key if uses[key] == 1 else f"{key}[{part.used()[0]}]": values
            for part, entries in zip(self.parts, found, strict=True)
            for key, values in entries.items()
        }


@dataclass(frozen=True, repr=False)
class Mixed(Model):
    """A product of models over groups of columns, which are independent within a cluster.

    `groups` maps a column's name or position, or a tuple of them, to a model. Columns in no group
    are left out. The default is one Gaussian over the numeric columns and Categorical for the rest.
    """

    groups: Mapping[Any, Model] | Groups | None = None

    def __post_init__(self) -> None:
        if self.groups is None:
            return
        if not isinstance(self.groups, Mapping | tuple) or not self.groups:
            raise TypeError(f"groups must map columns to models, not {self.groups!r}")
        groups = []
        for key, model in dict(self.groups).items():
            if not isinstance(model, Model):
                raise TypeError(f"{key!r} needs a noparama.models object, not {model!r}")
            columns = tuple(key) if isinstance(key, tuple | range) else (key,)
            if not columns or not all(isinstance(c, str | int | np.integer) for c in columns):
                raise TypeError(f"a group is a column's name or position, or a tuple, not {key!r}")
            groups.append((tuple(c if isinstance(c, str) else int(c) for c in columns), model))
        object.__setattr__(self, "groups", tuple(groups))

    def _encoding(self, table: Table, default: Groups = ()) -> Encoding:
        """`default` spares finding the default groups again."""
        parts = [model._encoding(part) for part, model in self._parts(table, default)]
        return self._product(table, parts)

    def _stated_encoding(self, table: Table) -> Encoding:
        parts = [model._stated_encoding(part) for part, model in self._parts(table)]
        return self._product(table, parts)

    def _parts(self, table: Table, default: Groups = ()) -> Iterator[tuple[Table, Model]]:
        taken: set[int] = set()
        for columns, model in dict(self.groups or default or default_groups(table)).items():
            positions = [table.position(column, "a column of Mixed") for column in columns]
            for position in positions:
                if position in taken:
                    raise ValueError(f"column {table.names[position]!r} is in Mixed twice")
                taken.add(position)
            yield table.take(positions), model

    def _product(self, table: Table, parts: list[Encoding]) -> Encoding:
        given = {name for part in parts for name in part.names}
        idle = {} if self.groups else bookkeeping_columns(table)
        left_out = [
            (name, idle.get(position, "in no group"))
            for position, name in enumerate(table.names)
            if name not in given
        ]
        left_out += [entry for part in parts for entry in part.left_out]
        # New rows need not have a column that is left out, if they can be matched by name.
        by_name = any(isinstance(name, str) for name in given)
        names = tuple(name for name in table.names if name in given or not by_name)
        family = Settings("mixed", parts=tuple(part.family for part in parts))
        return MixedEncoding(family, names, tuple(left_out), tuple(parts))

    def _unstated(self) -> list[str]:
        models = dict(self.groups or ()).values()
        return [name for model in models for name in model._unstated()] if models else ["groups"]

    def _stated_columns(self) -> None:
        return None

    def __repr__(self) -> str:
        return f"Mixed({dict(self.groups)!r})" if self.groups else "Mixed()"
