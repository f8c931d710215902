"""Everything that decides the chains' draws."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from noparama._backend import core
from noparama._sampling._draws import TRACE_COLUMNS, Bookmark, Strides
from noparama._settings import Settings
from noparama._table import Table
from noparama._types import Floats
from noparama.models._base import Encoding
from noparama.priors import PartitionPrior

_PARTITION_BYTES = 256_000_000
_PARAMETER_BYTES = 128_000_000
# Densities average over this many draws at most; more would cost time and change nothing.
_COMPONENT_DRAWS = 2048
_TYPICAL_CLUSTERS = 20


@dataclass(frozen=True, eq=False)
class Recipe:
    """What one chain needs besides the rows."""

    family: Settings
    prior: Settings
    moves: tuple[Settings, ...]
    key: int

    def chain(self, rows: Floats, bookmark: Bookmark) -> "core.Chain":
        return core.Chain(rows, self.family, self.prior, list(self.moves), self.key, bookmark)


@dataclass(frozen=True, eq=False)
class Job:
    table: Table
    encoding: Encoding
    prior: PartitionPrior
    moves: tuple[Settings, ...]
    seed: int
    chains: int
    burn: int
    thin: int

    @cached_property
    def rows(self) -> Floats:
        return self.encoding.encode(self.table.matching(self.encoding.names))

    def draws_in(self, sweeps: int) -> int:
        return max(0, sweeps - self.burn) // self.thin

    def seed_sequence(self, *purpose: int) -> "np.random.SeedSequence":
        return np.random.SeedSequence(self.seed, spawn_key=purpose)

    def recipe(self, index: int) -> Recipe:
        key = int(self.seed_sequence(index).generate_state(1, np.uint64)[0])
        return Recipe(self.encoding.family, self.prior._settings(), self.moves, key)

    def chain(self, index: int, bookmark: Bookmark) -> "core.Chain":
        return self.recipe(index).chain(self.rows, bookmark)

    @property
    def trace_columns(self) -> int:
        return len(TRACE_COLUMNS) + self.encoding.shape.hyperparameters

    def strides(self, draws: int) -> Strides:
        """Powers of two, so that a longer run keeps a subset of what a shorter one kept."""

        def stride(most: int) -> int:
            kept = max(2, most // self.chains)
            return 1 << (max(0, draws - 1) // kept).bit_length()

        partitions = stride(_PARTITION_BYTES // (4 * len(self.rows)))
        draw_bytes = 8 * _TYPICAL_CLUSTERS * self.encoding.shape.parameters
        components = stride(min(_COMPONENT_DRAWS, _PARAMETER_BYTES // draw_bytes))
        return Strides(partitions, max(partitions, components))
