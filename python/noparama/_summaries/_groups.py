"""Joins clusters that form one bump of the density.

Two sets of normal components are projected on the line that best tells them apart. They form one
bump if the projected density has no deep valley. Unlike the heights of the full density, which
differ by orders of magnitude between clusters, this means the same in any dimension.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from noparama._summaries._mixtures import spaced
from noparama._types import Floats, Labels

if TYPE_CHECKING:
    from noparama._fit import Fit

# A valley is deep if it falls below this share of the lower of the peaks on its two sides.
_VALLEY = 0.85
# Means further apart than this many times the sum of their deviations always have a deep valley.
_APART = 4.0
# A stray group has fewer rows than this, and fewer than one for that many in its host.
_STRAY = 10
_DRAWS, _WHOLENESS, _GRID, _BATCH_ENTRIES = 64, 8, 64, 2_000_000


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
    keys = fit._job.encoding.describe(fit._mixtures.parameters[:1]).keys()
    if fit.n_clusters == 1 or not {"mean", "covariance"} <= keys:
        return fit.labels.copy()
    normals = _normals(fit)
    group_of = _adopt_strays(normals, _join(normals))
    order = np.argsort(-np.bincount(group_of, normals.weights), kind="stable")
    return np.argsort(order).astype(np.int32)[group_of][fit.labels]


def _normals(fit: "Fit") -> _Normals:
    """Each cluster's normal: the moments of the components that stand for it, over some draws."""
    matching, encoding = fit._matching, fit._job.encoding
    mixtures, sizes = matching.mixtures, matching.sizes
    draw_of = mixtures.draw_of[matching.components]
    # In a draw that merges two clusters, their component describes neither: it counts for little.
    weights = mixtures.sizes[matching.components] * matching.shares**_WHOLENESS
    origins = encoding.describe(mixtures.parameters[matching.main[0]])["mean"]
    totals, shifts = np.zeros(len(sizes)), np.zeros_like(origins)
    squares = np.zeros((*origins.shape, origins.shape[1]))
    for draw in spaced(mixtures.count, _DRAWS):
        links = slice(*np.searchsorted(draw_of, [draw, draw + 1]))
        clusters, weight = matching.clusters[links], weights[links]
        described = encoding.describe(mixtures.parameters[matching.components[links]])
        offsets = described["mean"] - origins[clusters]
        moments = described["covariance"] + offsets[:, None] * offsets[..., None]
        np.add.at(totals, clusters, weight)
        np.add.at(shifts, clusters, weight[:, None] * offsets)
        np.add.at(squares, clusters, weight[:, None, None] * moments)
    shifts /= totals[:, None]
    means = origins + shifts
    covariances = squares / totals[:, None, None] - shifts[:, None] * shifts[..., None]
    unit = np.sqrt(covariances[0].diagonal())
    covariances = covariances / unit / unit[:, None]
    # A far outlier's covariance can be singular to working precision.
    covariances *= 1 + 1e-12 * np.eye(len(unit))
    return _Normals(sizes.astype(float), (means - means[0]) / unit, covariances)


def _discriminants(differences: Floats, covariances: Floats) -> Floats:
    return np.asarray(np.linalg.solve(covariances, differences[..., None])[..., 0], np.float64)


def _neighbours(normals: _Normals) -> Labels:
    """The pairs with no deep valley between them, the shallowest first."""
    means, covariances = normals.means, normals.covariances
    reach = np.empty((len(means), len(means)))
    distances = np.empty_like(reach)
    for k, offsets in enumerate(means - mean for mean in means):
        distances[k] = np.sum(offsets**2, axis=1)
        with np.errstate(over="ignore", invalid="ignore"):
            reach[k] = np.sqrt(np.abs(np.sum(offsets @ covariances[k] * offsets, axis=1)))
    near = distances <= _APART * (reach + reach.T)
    pairs = np.argwhere(np.triu(near, 1)).astype(np.int32)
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


def _adopt_strays(normals: _Normals, group_of: Labels) -> Labels:
    """Gives a handful of rows in a large cluster's tail to its group. In many dimensions some line
    always parts them from it, but they are too few to make a bump."""
    totals = np.bincount(group_of, normals.weights)[group_of]
    strays, hosts = np.flatnonzero(totals < _STRAY), np.flatnonzero(normals.weights >= _STRAY)
    if len(strays) == 0 or len(hosts) == 0:
        return group_of
    distances = np.empty((len(strays), len(hosts)))
    for column, host in enumerate(hosts):
        offsets = (normals.means[strays] - normals.means[host]).T
        distances[:, column] = np.sum(
            offsets * np.linalg.solve(normals.covariances[host], offsets), 0
        )
    able = _STRAY * totals[strays, None] <= totals[hosts]
    distances[~able] = np.inf
    # Twice a squared distance that a normal row hardly ever passes: its mean plus six deviations.
    d = normals.means.shape[1]
    within = distances.min(axis=1) < 2 * (d + 6 * np.sqrt(2 * d))
    adopted = group_of.copy()
    adopted[strays[within]] = group_of[hosts[distances.argmin(axis=1)[within]]]
    return adopted
