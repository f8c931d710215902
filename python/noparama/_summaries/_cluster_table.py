"""The weight and parameters of each reported cluster, with credible intervals."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from noparama._summaries._columns import parts, response
from noparama._summaries._density import interval
from noparama._summaries._matching import Matching
from noparama._types import Column, Floats
from noparama.models._base import Encoding

if TYPE_CHECKING:
    import pandas as pd

LEVEL = 0.95


class Summary(NamedTuple):
    sizes: Column
    estimates: dict[str, Floats]
    """By quantity, with a first axis over the clusters."""
    columns: dict[str, Floats]
    """By single number: its estimate, lower end and upper end, as (3, clusters)."""


def summarise(matching: Matching) -> Summary:
    mixtures, encoding = matching.mixtures, matching.mixtures.job.encoding
    weights, drawn = matching.weights(), mixtures.draw_weights(mixtures.rng())[0]
    estimates = {"weight": weights}
    columns = {"weight": _with_interval(weights, drawn[matching.main])}
    chances = _names_of_chances(encoding)
    clusters = [
        {name: _quantity(name, draws, chances) for name, draws in described.items()}
        for described in (encoding.describe(mixtures.parameters[main]) for main in matching.main.T)
    ]
    for name in clusters[0]:
        values = np.stack([cluster[name] for cluster in clusters], axis=1)
        estimates[name] = values[0]
        columns.update(_single_numbers(name, values, encoding))
    return Summary(matching.sizes, estimates, columns)


def as_frame(summary: Summary) -> "pd.DataFrame":
    import pandas as pd

    columns = {"size": summary.sizes}
    for name, values in summary.columns.items():
        columns.update(zip((name, f"{name}_lower", f"{name}_upper"), values, strict=True))
    return pd.DataFrame(columns).rename_axis("cluster")


def _quantity(name: str, draws: Floats, chances: set[str]) -> Floats:
    """The estimate, and unless it is a matrix the interval's ends, along the first axis.

    Chances are means, so that they add up. The rest are medians: a small cluster may have no mean.
    """
    if draws.ndim == 3:
        return _typical_covariance(draws)[None]
    if name in chances or name.partition("[")[0] in chances:
        return _with_interval(draws.mean(axis=0), draws)
    draws = _unwrapped(draws) if name == "angle" else draws
    return _with_interval(np.median(draws, axis=0), draws)


def _with_interval(estimate: Floats, draws: Floats) -> Floats:
    lower, upper = interval(draws, LEVEL)
    return np.stack([estimate, np.minimum(lower, estimate), np.maximum(upper, estimate)])


def _names_of_chances(encoding: Encoding) -> set[str]:
    return {
        name
        for part in parts(encoding)
        if part.family.name in ("categorical", "multinomial")
        for name in part.describe(np.zeros((1, part.shape.parameters)))
    }


def _unwrapped(angles: Floats) -> Floats:
    """A direction repeats after π, so draws on either side of the cut are brought together."""
    middle = np.angle(np.exp(2j * angles).mean()) / 2
    middle += np.pi * np.round((angles[np.abs(np.cos(angles - middle)).argmax()] - middle) / np.pi)
    result: Floats = angles - np.pi * np.round((angles - middle) / np.pi)
    return result


def _typical_covariance(draws: Floats) -> Floats:
    """Median deviations and mean correlations: unlike entrywise medians, positive definite."""
    sd = np.sqrt(np.diagonal(draws, axis1=1, axis2=2))
    typical = np.median(sd, axis=0)
    result: Floats = (draws / sd[:, :, None] / sd[:, None]).mean(axis=0) * np.outer(
        typical, typical
    )
    return result


def _single_numbers(name: str, values: Floats, encoding: Encoding) -> Iterator[tuple[str, Floats]]:
    """The table's columns for a quantity of shape (3, clusters, ...). Matrices have none."""
    if values.ndim == 2 or values.shape[2:] == (1,):
        yield name, values.reshape(3, -1)
    elif values.ndim == 3:
        entries = list(encoding.used())
        if name == "coefficients":
            covariates = [entry for entry in encoding.names if entry != response(encoding)]
            entries = ["intercept", *covariates][-values.shape[2] :]
        if len(entries) != values.shape[2]:
            entries = list(range(values.shape[2]))
        for j, entry in enumerate(entries):
            yield f"{name}[{entry}]", values[..., j]
