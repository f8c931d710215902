"""What the chains have produced."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from noparama._backend import core
from noparama._types import Floats, Labels, Partitions

Tally: TypeAlias = dict[str, list[int]]

# The columns of a trace. The family's hyperparameters follow them.
TRACE_COLUMNS = ("n_clusters", "entropy", "log_joint", "alpha")
# The core renews a chain's bookmark as it starts a sweep whose number is a multiple of this.
BOOKMARK_PERIOD = core.REFRESH_PERIOD


@dataclass(frozen=True, eq=False)
class Bookmark:
    """A recent state of a chain, from which it resumes exactly. No labels means the fast start."""

    sweep: int = 0
    labels: Labels = field(default_factory=lambda: np.empty(0, np.int32))
    parameters: Floats = field(default_factory=lambda: np.empty(0))
    hyperparameters: Floats = field(default_factory=lambda: np.empty(0))
    tally: Tally = field(default_factory=dict)


class Strides(NamedTuple):
    """Draw t keeps its partition, or its components, if the stride divides t."""

    partitions: int
    components: int


@dataclass(frozen=True, eq=False)
class Stretch:
    """Consecutive draws of one chain, from draw `first` on."""

    first: int
    strides: Strides
    trace: Floats
    partitions: Partitions
    sizes: Labels
    """Of each cluster in turn, for the draws that keep their components."""
    parameters: Floats

    def thinned(self, strides: Strides) -> "Stretch":
        if strides == self.strides:
            return self
        draws = self.first + np.arange(len(self.trace))
        keep = draws[draws % self.strides.partitions == 0] % strides.partitions == 0
        held = draws % self.strides.components == 0
        clusters = np.repeat(draws[held] % strides.components == 0, self.trace[held, 0].astype(int))
        return Stretch(
            self.first,
            strides,
            self.trace,
            self.partitions[keep],
            self.sizes[clusters],
            self.parameters[clusters],
        )


@dataclass(frozen=True, eq=False)
class Draws:
    """The draws of all chains, after `sweeps` sweeps of each."""

    sweeps: int
    strides: Strides
    trace: Floats
    """(chains, draws, columns)"""
    partitions: Partitions
    """(chains, kept, rows), with clusters numbered as in `sizes`."""
    sizes: tuple[Labels, ...]
    parameters: tuple[Floats, ...]
    bookmarks: tuple[Bookmark, ...]
    tallies: tuple[Tally, ...]

    def stretch(self, chain: int) -> Stretch:
        return Stretch(
            0,
            self.strides,
            self.trace[chain],
            self.partitions[chain],
            self.sizes[chain],
            self.parameters[chain],
        )
