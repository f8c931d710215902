"""What a model is to the rest of the package."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from noparama._backend import core
from noparama._settings import Settings
from noparama._table import Table
from noparama._types import Column, Floats, Name
from noparama.priors import Gamma

if TYPE_CHECKING:
    from noparama.models._statistics import Statistics


class Shape(NamedTuple):
    conjugate: bool
    parameters: int
    hyperparameters: int


@dataclass(frozen=True, eq=False)
class Encoding(ABC):
    """A model made concrete for one table: its family in the core, and the way between the data's
    units and the core's. Fields hold only plain values, so that a fit can be saved."""

    family: Settings
    names: tuple[Name, ...]
    """The columns of the table that the model was given."""
    left_out: tuple[tuple[Name, str], ...]
    """The table's columns that it does not use, each with the reason. Those that new rows need
    not have, such as ids, are not among `names`."""

    @cached_property
    def shape(self) -> Shape:
        return Shape(*core.family_shape(self.family))

    @abstractmethod
    def encode(self, table: Table) -> Floats:
        """Contiguous rows for the core, from a table with the columns `names`."""

    @abstractmethod
    def decode(self, rows: Floats) -> dict[Name, Column]:
        """The columns in the data's units."""

    @abstractmethod
    def log_jacobian(self, rows: Floats) -> Floats:
        """What to add to each encoded row's log density to have it in the data's units."""

    @abstractmethod
    def describe(self, parameters: Floats) -> dict[str, Floats]:
        """Named quantities in the data's units, with a first axis over the packed rows given."""

    def learnt(self, hyperparameters: Floats) -> dict[str, Floats]:
        """The learnt entries along the last axis, by name and in the data's units."""
        return {}

    def imputed(self) -> tuple[Name, ...]:
        """The columns whose gaps the family's statistics cannot skip."""
        return ()

    def used(self) -> tuple[Name, ...]:
        """The columns that the model describes."""
        left_out = dict(self.left_out)
        return tuple(name for name in self.names if name not in left_out)

    def width(self) -> int:
        """Of an encoded row."""
        return int(np.asarray(self.family.values.get("columns", len(self.used()))))

    def _traces(self, name: str, values: Floats) -> dict[str, Floats]:
        """Those of one hyperparameter, if it is learnt. Its entries lie along the last axis."""
        if not {f"{name}_shape", f"{name}_log_normal"} & self.family.values.keys():
            return {}
        if values.shape[-1] == 1:
            return {name: values[..., 0]}
        return {f"{name}[{column}]": values[..., j] for j, column in enumerate(self.used())}


@dataclass(frozen=True)
class Model(ABC):
    """A family of components with its base measure."""

    @abstractmethod
    def _encoding(self, table: Table) -> Encoding: ...

    def _stated_encoding(self, table: Table) -> Encoding:
        """An encoding that takes nothing from the table but its columns."""
        return self._encoding(table)

    def _unstated(self) -> list[str]:
        """The hyperparameters that are learnt, or left to the defaults."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return [name for name, value in values.items() if value is None or isinstance(value, Gamma)]

    def _stated_columns(self) -> int | None:
        """The number of columns, if a hyperparameter fixes it."""
        values = (getattr(self, field.name) for field in fields(self))
        return next((len(value) for value in values if isinstance(value, tuple)), None)

    def _freeze(self, name: str, array: Floats) -> None:
        """Stores an array as nested tuples, which keeps the model immutable and comparable."""

        def frozen(values: Floats) -> object:
            return tuple(map(frozen, values)) if np.ndim(values) else float(values)

        object.__setattr__(self, name, frozen(array))

    def statistics(self, data: object = None) -> "Statistics":
        """Sufficient statistics of `data`, for a conjugate model whose values are all fixed."""
        from noparama.models._statistics import Statistics

        return Statistics(self, data)

    def __repr__(self) -> str:
        stated = (f for f in fields(self) if getattr(self, f.name) != f.default)
        arguments = ", ".join(f"{f.name}={getattr(self, f.name)!r}" for f in stated)
        return f"{type(self).__name__}({arguments})"
