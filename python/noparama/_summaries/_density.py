"""The posterior predictive density, its uncertainty, and the part that is left to new clusters."""

import numpy as np

from noparama import _checks
from noparama._summaries._mixtures import Mixtures, batches
from noparama._types import Floats

_DENSITY_DRAWS, _BAND_DRAWS = 2048, 1024
# In each draw, this many components from the base measure stand for all the unoccupied ones.
_UNOCCUPIED = 12


def log_density(mixtures: Mixtures, rows: Floats) -> Floats:
    total: Floats = np.logaddexp(*_log_parts(mixtures, rows))
    return total + mixtures.job.encoding.log_jacobian(rows)


def novelty(mixtures: Mixtures, rows: Floats) -> Floats:
    joining, starting = _log_parts(mixtures, rows)
    possible = joining > -np.inf
    chance = np.ones(len(rows))
    chance[possible] = np.exp(starting[possible] - np.logaddexp(joining, starting)[possible])
    return chance


def band(mixtures: Mixtures, rows: Floats, level: float) -> tuple[Floats, Floats]:
    if not 0 < _checks.number("level", level) < 1:
        raise ValueError(f"level must be between 0 and 1, not {level}")
    draws, rng = mixtures.thinned(_BAND_DRAWS), mixtures.rng()
    weights, spare = draws.draw_weights(rng, _UNOCCUPIED)
    spare_draws = np.repeat(np.arange(draws.count, dtype=np.int32), _UNOCCUPIED)
    order = np.argsort(np.concatenate([draws.draw_of, spare_draws]), kind="stable")
    weights = np.concatenate([weights, spare.ravel()])[order]
    parameters = np.concatenate([draws.parameters, draws.draw_from_base(spare_draws, rng)])[order]
    starts = draws.starts + _UNOCCUPIED * np.arange(draws.count + 1, dtype=np.int32)

    jacobian, ends = mixtures.job.encoding.log_jacobian(rows), np.empty((2, len(rows)))
    for batch in batches(len(rows), draws.count):
        logs = draws.log_sums(rows[batch], parameters, weights, starts)
        ends[:, batch] = interval(np.exp(logs.T + jacobian[batch]), level)
    # Far from the data, rare draws make up the mean, which then lies above any quantile.
    mean = np.exp(log_density(mixtures, rows))
    return np.minimum(ends[0], mean), np.maximum(ends[1], mean)


def interval(draws: Floats, level: float) -> Floats:
    """The ends of an equal-tailed interval over the first axis.

    With Weibull's positions it holds `level` on average even when few draws are kept.
    """
    return np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=0, method="weibull")


def _log_parts(mixtures: Mixtures, rows: Floats) -> tuple[Floats, Floats]:
    draws = mixtures.for_averages(_DENSITY_DRAWS)
    return draws.log_density_in_clusters(rows), draws.log_density_in_new_cluster(rows)
