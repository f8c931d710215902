"""Says which components of each draw stand for which reported cluster.

They are matched by the rows that they share, never by their numbers, so label switching has no
effect. A cluster's main component is the one that holds most of its rows. A component is divided
among the clusters whose main one it is; any other goes to the cluster that has most of its rows.
"""

from dataclasses import dataclass

import numpy as np

from noparama._backend import available_threads, core
from noparama._summaries._mixtures import Mixtures, batches, log_of
from noparama._types import Column, Floats, Labels


@dataclass(frozen=True, eq=False)
class Matching:
    mixtures: Mixtures
    sizes: Column
    """Of the reported clusters."""
    main: Labels
    """(draws, clusters)"""
    components: Labels
    clusters: Labels
    shares: Floats
    """components[e] stands for clusters[e] to the extent shares[e], draw after draw."""

    @staticmethod
    def of(mixtures: Mixtures, labels: Labels) -> "Matching":
        sizes = np.bincount(labels)
        cells = core.overlaps(mixtures.partitions, mixtures.chosen, labels).reshape(-1, 4)
        draws, clusters, numbers, counts = cells.T
        components = mixtures.starts[draws] + numbers
        main = _largest(draws.astype(np.int64) * len(sizes) + clusters, counts)
        owned = np.delete(_largest(components, counts), components[main])
        links = np.sort(np.concatenate([main, owned]))
        totals = np.bincount(components[links], counts[links])
        return Matching(
            mixtures,
            sizes,
            components[main].reshape(-1, len(sizes)),
            components[links],
            clusters[links],
            counts[links] / totals[components[links]],
        )

    def weights(self) -> Floats:
        """Each cluster's mean share of the weight. Only that of new clusters is left over."""
        shares = self.shares * self.mixtures.weights[self.components] / self.mixtures.count
        return np.bincount(self.clusters, shares).astype(np.float64)

    def probabilities(self, rows: Floats) -> Floats:
        mixtures = self.mixtures
        return core.membership(
            mixtures.job.encoding.family,
            mixtures.parameters,
            log_of(mixtures.weights),
            mixtures.starts,
            self.components,
            self.clusters,
            self.shares,
            len(self.sizes),
            rows,
            available_threads(),
        )

    def likeliest(self, rows: Floats) -> Labels:
        labels = np.empty(len(rows), np.int32)
        for batch in batches(len(rows), len(self.sizes)):
            labels[batch] = self.probabilities(rows[batch]).argmax(axis=1)
        return labels


def _largest(groups: Column, counts: Labels) -> Column:
    """The position of the largest count in each of the groups 0, 1, ..."""
    order = np.lexsort((-counts, groups))
    return order[np.flatnonzero(np.diff(groups[order], prepend=-1))]
