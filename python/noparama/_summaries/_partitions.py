"""Summaries of the drawn partitions, which come as (chains, kept, rows)."""

import numpy as np
from numpy.typing import ArrayLike

from noparama import _checks
from noparama._backend import available_threads, core
from noparama._summaries._mixtures import spaced
from noparama._types import Floats, Labels, Partitions

# The point estimate looks at this many labels at most, and at no fewer draws than this.
_ESTIMATE_LABELS, _ESTIMATE_DRAWS = 4_000_000, 64
# The matrix then takes 800 MB.
_MOST_COCLUSTERED = 10_000


def point_estimate(partitions: Partitions, loss: str) -> Labels:
    if loss not in ("vi", "binder"):
        raise _checks.unknown("loss", loss, ["vi", "binder"])
    chains, kept, rows = partitions.shape
    chosen = spaced(chains * kept, max(_ESTIMATE_DRAWS, _ESTIMATE_LABELS // rows))
    return core.point_estimate(partitions.reshape(-1, rows), chosen, loss == "binder")


def coclustering(partitions: Partitions, rows: ArrayLike | slice | None) -> Floats:
    chains, kept, count = partitions.shape
    items = _positions(slice(None) if rows is None else rows, count)
    if len(items) > _MOST_COCLUSTERED:
        raise ValueError(
            f"a co-clustering matrix of {len(items):,} rows would take "
            f"{8e-9 * len(items) ** 2:,.1f} GB; choose at most {_MOST_COCLUSTERED:,} with rows="
        )
    every = np.arange(chains * kept, dtype=np.int32)
    return core.coclustering(partitions.reshape(-1, count), every, items, available_threads())


def _positions(rows: ArrayLike | slice, count: int) -> Labels:
    every = np.arange(count, dtype=np.int32)
    if isinstance(rows, slice):
        return every[rows]
    index = np.asarray(rows)
    if index.ndim != 1 or (index.size and index.dtype.kind not in "biu"):
        raise TypeError("rows must be a list of positions, a mask or a slice")
    try:
        return every[index] if index.size else every[:0]
    except IndexError as error:
        raise ValueError(f"rows does not fit the {count:,} rows of the data: {error}") from None
