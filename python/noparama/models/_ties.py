"""How much error to allow for in values whose ties go beyond plain rounding.

A cluster on one repeated value has a likelihood that only the allowance for error bounds. So the
allowance must be as wide as the gap that the repeats stand for. Rows here are standardised.
"""

import numpy as np

from noparama._types import Floats

# Fewer ties than this share of the rows cannot hold a cluster together.
FEW_TIES = 0.02
# A column is nearly constant if one value has more than this share of it.
_DOMINANT = 2 / 3
_PROBES = 100


def tie_variances(rows: Floats, steps: Floats) -> Floats:
    """A variance for each column. `steps` are the columns' resolutions, 0 where ties are few."""
    variances = np.zeros(len(steps))
    if len(steps) > 1:
        for j in np.flatnonzero(steps):
            variances[j] = _coarse_variance(rows[~np.isnan(rows[:, j]), j], steps[j])
    if steps.all():
        variances = np.maximum(variances, _repeat_variances(rows, steps))
    return variances


def _coarse_variance(values: Floats, step: float) -> float:
    """Enough that splitting every cluster by a two-valued or nearly constant column never pays."""
    variance = step**2 / 4 if step > 1 else 0.0
    if len(values) and _DOMINANT < np.mean(usual := values == np.median(values)) < 1:
        rest = values[~usual]
        variance = max(variance, (1.5 * np.median(np.abs(rest - np.median(rest)))) ** 2)
    return variance


def _repeat_variances(rows: Floats, steps: Floats) -> Floats:
    """The scatter that the copies of a row would have, were they as far apart as distinct rows."""
    distinct, copies = np.unique(rows[~np.isnan(rows).any(axis=1)], axis=0, return_counts=True)
    surplus = copies - 1
    if len(distinct) < 2 or surplus.sum() <= FEW_TIES * copies.sum():
        return np.zeros(len(steps))
    # A row with many times the usual copies stands for as many neighbours.
    rank = min(round(np.average(copies, weights=surplus) / copies.mean()), len(distinct) // 4 + 1)
    nearest, ranked = [], []
    for probe in distinct[:: -(-len(distinct) // _PROBES)]:
        offsets = distinct - probe
        order = np.argpartition(np.einsum("ij,ij->i", offsets, offsets), [1, rank])
        nearest.append(np.abs(offsets[order[1]] / steps))
        ranked.append(offsets[order[rank]] ** 2)
    # Where most rows have a neighbour one step away, rounding explains the repeats.
    if np.mean(np.abs(np.max(nearest, axis=1) - 1) < 0.01) > 0.5:
        return np.zeros(len(steps))
    distances = np.sum(ranked, axis=1)
    typical: Floats = np.array(ranked)[distances <= np.quantile(distances, 0.9)].mean(axis=0)
    return typical * float(2 * surplus.sum() / copies.sum())
