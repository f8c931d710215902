"""Draws each cluster's fitted shape over a scatter plot of two columns."""

from typing import TYPE_CHECKING, Any

import numpy as np

from noparama._columns import response, used
from noparama._plots.canvas import colours
from noparama._types import Floats, Name

if TYPE_CHECKING:
    from noparama._fit import Fit

_MOST_SHAPES = 100
# A normal in the plane has 95% of its mass within this many standard deviations.
_RADIUS = np.sqrt(-2 * np.log(0.05))


def draw(fit: "Fit", ax: Any, x: Name, y: Name) -> None:
    estimates, names = fit._summary.estimates, used(fit._job.encoding)
    pair = [names.index(x), names.index(y)]
    for k in range(min(fit.n_clusters, _MOST_SHAPES)):
        own = {name: values[k] for name, values in estimates.items()}
        style = {"color": 0.7 * colours(k), "linewidth": 1.4}
        if "covariance" in own and len(own["mean"]) == len(names):
            ax.plot(*_ellipse(own["mean"][pair], own["covariance"][np.ix_(pair, pair)]), **style)
        elif "coefficients" in own and len(names) == 2 and y == response(fit._job.encoding):
            table = fit._job.table
            values = table.columns[table.names.index(x)][fit.labels == k]
            ends = np.array([np.nanmin(values), np.nanmax(values)])
            *intercept, slope = own["coefficients"]
            ax.plot(ends, sum(intercept) + slope * ends, **style)
        elif "angle" in own:
            _line(ax, own, pair, style)
        elif "shift" in own:
            points = np.asarray(fit.model.points)[:, pair] + own["shift"][pair]  # type: ignore[attr-defined]
            ax.plot(*points.T, "+", markersize=5, markeredgewidth=0.7, **style)


def _ellipse(mean: Floats, covariance: Floats) -> Floats:
    sd = np.sqrt(covariance.diagonal())
    lag = np.arccos(np.clip(covariance[0, 1] / sd[0] / sd[1], -1, 1))
    angles = np.linspace(0, 2 * np.pi, 120)
    outline: Floats = mean[:, None] + _RADIUS * sd[:, None] * np.cos([angles, angles - lag])
    return outline


def _line(ax: Any, own: dict[str, Floats], pair: list[int], style: dict[str, Any]) -> None:
    point, direction = own["point"][pair], np.array([np.cos(own["angle"]), np.sin(own["angle"])])
    if "length" in own:
        ax.plot(*(point + np.outer([-0.5, 0.5], own["length"] * direction[pair])).T, **style)
    else:
        ax.axline(point, point + own["sd"] * direction[pair], **style)
