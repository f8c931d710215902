"""Joins clusters that form one bump of the density.

Two sets of normal components are projected on the line that best tells them apart. They form one
bump if the projected density has no deep valley. Unlike the heights of the full density, which
differ by orders of magnitude between clusters, this means the same in any dimension.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from noparama._types import Floats, Labels

if TYPE_CHECKING:
    from noparama._fit import Fit

# A valley is deep if it falls below this share of the lower of the peaks on its two sides.
_VALLEY = 0.5
# Means further apart than this many times the sum of their deviations always have a deep valley.
_APART = 4.0
_DRAWS, _GRID, _BATCH_ENTRIES = 32, 64, 2_000_000


@dataclass(frozen=True)
class _Normals:
    weights: Floats
    means: Floats
    covariances: Floats

    def pooled(self, members: Labels) -> tuple[Floats, Floats]:
        """The mean and covariance of the mixture of `members`."""
        shares = self.weights[members] / self.weights[members].sum()
        mean = shares @ self.means[members]
        offsets = self.means[members] - mean
        within = np.tensordot(shares, self.covariances[members], 1)
        return mean, within + (shares * offsets.T) @ offsets

    def valleys(self, members: Labels, directions: Floats) -> Floats:
        """For each row of `members`, projected on its direction: the deepest valley's share."""
        centres = np.einsum("pmi,pi->pm", self.means[members], directions)
        variances = np.einsum("pmij,pi,pj->pm", self.covariances[members], directions, directions)
        variances = np.maximum(variances, np.finfo(float).tiny)
        grid = np.linspace(centres.min(axis=1), centres.max(axis=1), _GRID, axis=1)
        grid = np.sort(np.concatenate([grid, centres], axis=1))
        bells = np.exp(-0.5 * (grid[:, None] - centres[..., None]) ** 2 / variances[..., None])
        density = np.einsum("pm,pmg->pg", self.weights[members] / np.sqrt(variances), bells)
        left = np.maximum.accumulate(density, axis=1)
        right = np.maximum.accumulate(density[:, ::-1], axis=1)[:, ::-1]
        shares: Floats = (density / np.minimum(left, right)).min(axis=1)
        return shares


def groups(fit: "Fit") -> Labels:
    """`fit.labels` with the clusters of one bump joined; 0 is the largest."""
    described = fit._job.encoding.describe(fit._draws.parameters[0][:1])
    if fit.n_clusters == 1 or not {"mean", "covariance"} <= described.keys():
        return fit.labels.copy()
    group_of = _join(_normals(fit))
    order = np.argsort(-np.bincount(group_of, np.bincount(fit.labels)), kind="stable")
    return np.argsort(order).astype(np.int32)[group_of][fit.labels]


def _normals(fit: "Fit") -> _Normals:
    """Each cluster's normal: the average over some draws of the component with most of its rows."""
    draws, mixtures, count = fit._draws, fit._mixtures, fit.n_clusters
    partitions = draws.partitions[:, :: draws.strides.components // draws.strides.partitions]
    kept = len(mixtures.starts) - 1
    chosen = np.unique(np.linspace(0, kept - 1, _DRAWS).astype(int))
    means: Any = 0.0
    covariances: Any = 0.0
    for t in chosen:
        first, width = mixtures.starts[t], mixtures.starts[t + 1] - mixtures.starts[t]
        cells = fit.labels.astype(np.int64) * width + partitions[divmod(t, partitions.shape[1])]
        shared = np.bincount(cells, minlength=count * width).reshape(count, width)
        described = fit._job.encoding.describe(mixtures.parameters[first + shared.argmax(axis=1)])
        means = means + described["mean"] / len(chosen)
        covariances = covariances + described["covariance"] / len(chosen)
    unit = np.sqrt(covariances[0].diagonal())
    sizes = np.bincount(fit.labels).astype(float)
    return _Normals(sizes, (means - means[0]) / unit, covariances / unit / unit[:, None])


def _discriminants(differences: Floats, covariances: Floats) -> Floats:
    directions: Floats = np.linalg.solve(covariances, differences[..., None])[..., 0]
    return directions


def _neighbours(normals: _Normals) -> Labels:
    """The pairs with no deep valley between them, the shallowest first."""
    means, covariances = normals.means, normals.covariances
    reach = np.empty((len(means), len(means)))
    distances = np.empty_like(reach)
    for k, offsets in enumerate(means - mean for mean in means):
        distances[k] = np.sum(offsets**2, axis=1)
        reach[k] = np.sqrt(np.abs(np.sum(offsets @ covariances[k] * offsets, axis=1)))
    pairs = np.argwhere(np.triu(distances <= _APART * (reach + reach.T), 1)).astype(np.int32)
    batches = 1 + len(pairs) * (covariances[0].size + _GRID) // _BATCH_ENTRIES
    shares = []
    for batch in np.array_split(pairs, batches):
        a, b = batch.T
        directions = _discriminants(means[a] - means[b], covariances[a] + covariances[b])
        shares.append(normals.valleys(batch, directions))
    valleys = np.concatenate(shares)
    return pairs[np.argsort(-valleys, kind="stable")[: np.sum(valleys > _VALLEY)]]


def _join(normals: _Normals) -> Labels:
    """Each cluster's group. Neighbours join only if their whole groups form one bump too, so a
    thin cluster between two bumps cannot chain them."""
    group_of = np.arange(len(normals.weights), dtype=np.int32)
    for a, b in _neighbours(normals):
        if group_of[a] == group_of[b]:
            continue
        sides = [np.flatnonzero(group_of == group_of[k]).astype(np.int32) for k in (a, b)]
        (mean_a, covariance_a), (mean_b, covariance_b) = map(normals.pooled, sides)
        direction = _discriminants(mean_a - mean_b, covariance_a + covariance_b)
        if normals.valleys(np.concatenate(sides)[None], direction[None])[0] > _VALLEY:
            group_of[sides[1]] = group_of[a]
    return group_of
