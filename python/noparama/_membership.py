"""The membership matrix."""

import numpy as np
from numpy.typing import NDArray

from noparama import _checks
from noparama._backend import core
from noparama._types import Labels


class Membership:
    """Which of `n` items is in which cluster. Items may be unassigned, and clusters empty.

    An update takes constant time. One that raises changes nothing: an unknown item or cluster is
    an IndexError, any other misuse a ValueError. A removed cluster's id may be handed out again.
    """

    def __init__(self, n: int) -> None:
        self._matrix = core.Membership(_checks.integer("n", n, 0, 10**9))

    def add_cluster(self) -> int:
        """Adds an empty cluster and returns its id."""
        return self._matrix.add_cluster()

    def remove_cluster(self, cluster: int) -> None:
        """Removes a cluster, which must be empty."""
        self._matrix.remove_cluster(cluster)

    def assign(self, cluster: int, item: int) -> None:
        """Puts an unassigned item in a cluster."""
        self._matrix.assign(cluster, item)

    def retract(self, item: int) -> None:
        """Takes an assigned item out of its cluster."""
        self._matrix.retract(item)

    def members(self, cluster: int) -> Labels:
        """The cluster's items, in no particular order."""
        return self._matrix.members(cluster)

    def cluster_of(self, item: int) -> int:
        """The item's cluster, or -1."""
        return self._matrix.cluster_of(item)

    @property
    def clusters(self) -> list[int]:
        """The ids in use, ascending."""
        return self._matrix.clusters()

    @property
    def labels(self) -> Labels:
        """Each item's cluster, or -1."""
        return self._matrix.labels()

    def to_matrix(self) -> NDArray[np.int8]:
        """Ones and zeros, with a row for each of `clusters` and a column for each item."""
        return np.equal.outer(self.clusters, self.labels).astype(np.int8)
