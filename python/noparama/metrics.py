"""Agreement between two partitions of the same rows.

Labels may be any hashable values: only which rows share a label matters.
"""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = ["adjusted_rand_index", "purity", "rand_index", "scores", "variation_of_information"]

_Labels: TypeAlias = ArrayLike | Sequence[Hashable]


def purity(truth: _Labels, labels: _Labels) -> float:
    """Share of rows that belong to the commonest true class of their cluster."""
    return _Contingency.of(truth, labels).purity()


def rand_index(truth: _Labels, labels: _Labels) -> float:
    """Share of pairs of rows that both partitions join, or both separate."""
    return _Contingency.of(truth, labels).rand()


def adjusted_rand_index(truth: _Labels, labels: _Labels) -> float:
    """Rand index corrected for chance: 1 for equal partitions, near 0 for unrelated ones."""
    return _Contingency.of(truth, labels).adjusted_rand()


def variation_of_information(truth: _Labels, labels: _Labels) -> float:
    """H(truth | labels) + H(labels | truth) in nats: 0 for equal partitions, at most log n."""
    return _Contingency.of(truth, labels).variation_of_information()


def scores(truth: _Labels, labels: _Labels) -> dict[str, float]:
    """Purity, Rand and adjusted Rand, under the keys "purity", "rand" and "adjusted_rand"."""
    table = _Contingency.of(truth, labels)
    return {"purity": table.purity(), "rand": table.rand(), "adjusted_rand": table.adjusted_rand()}


class _Contingency(NamedTuple):
    """The occupied cells of the class × cluster table, so at most n of them, and its margins."""

    counts: NDArray[np.int64]
    classes: NDArray[np.int64]
    clusters: NDArray[np.int64]
    class_sizes: NDArray[np.int64]
    cluster_sizes: NDArray[np.int64]
    n: int

    @classmethod
    def of(cls, truth: _Labels, labels: _Labels) -> "_Contingency":
        classes, clusters = _encode(truth, "truth"), _encode(labels, "labels")
        n = len(classes)
        if len(clusters) != n:
            raise ValueError(f"truth and labels differ in length: {n} and {len(clusters)}")
        cells, counts = np.unique(classes * n + clusters, return_counts=True)
        return cls(counts, cells // n, cells % n, np.bincount(classes), np.bincount(clusters), n)

    def purity(self) -> float:
        commonest = np.zeros_like(self.cluster_sizes)
        np.maximum.at(commonest, self.clusters, self.counts)
        return int(commonest.sum()) / self.n

    def pairs(self) -> tuple[int, int, int, int]:
        """Pairs joined in both, in truth, in labels, and all pairs.

        They are Python integers because their products overflow 64 bits near n = 80,000.
        """
        both, in_truth, in_labels = (
            int(sizes @ (sizes - 1)) // 2
            for sizes in (self.counts, self.class_sizes, self.cluster_sizes)
        )
        return both, in_truth, in_labels, self.n * (self.n - 1) // 2

    def rand(self) -> float:
        both, in_truth, in_labels, total = self.pairs()
        return (total + 2 * both - in_truth - in_labels) / total if total else 1.0

    def adjusted_rand(self) -> float:
        both, in_truth, in_labels, total = self.pairs()
        if both == in_truth == in_labels:  # Equal partitions, which include every case of 0/0.
            return 1.0
        chance = in_truth * in_labels
        return 2 * (both * total - chance) / ((in_truth + in_labels) * total - 2 * chance)

    def variation_of_information(self) -> float:
        # No term is negative, so nothing cancels and equal partitions give exactly 0.
        of_class = self.class_sizes[self.classes] / self.counts
        of_cluster = self.cluster_sizes[self.clusters] / self.counts
        return float(np.sum(self.counts * np.log(of_class * of_cluster))) / self.n


def _encode(labels: _Labels, name: str) -> NDArray[np.int64]:
    """Number the distinct labels from 0."""
    # NumPy would merge 1 with "1" in a list, and unpack tuples into a second axis.
    if isinstance(labels, list | tuple):
        labels = np.fromiter(labels, np.object_)
    values = np.asarray(labels)
    if values.ndim != 1:
        raise ValueError(f"{name} must hold one label per row, but has shape {values.shape}")
    if not values.size:
        raise ValueError(f"{name} is empty")
    if values.dtype == object:
        seen: dict[Hashable, int] = {}
        try:
            codes = np.array([seen.setdefault(value, len(seen)) for value in values], np.int64)
        except TypeError as error:
            raise ValueError(f"{name} must hold one hashable label per row: {error}") from None
        missing = np.array([_is_missing(value) for value in seen])[codes]
    else:
        codes = np.unique(values, return_inverse=True)[1].astype(np.int64)
        missing = values != values
    if np.ma.isMaskedArray(labels):
        missing |= np.ma.getmaskarray(labels)
    if missing.any():
        raise ValueError(f"{name} has a missing label (NaN or None) at row {missing.argmax()}")
    return codes


def _is_missing(value: Any) -> bool:
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas.NA has no truth value.
        return True
