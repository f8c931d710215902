"""Draws each cluster's fitted shape over a scatter plot of two columns."""

from typing import TYPE_CHECKING, Any

import numpy as np

from noparama._plots.canvas import colours
from noparama._summaries._columns import parts, response
from noparama._summaries._mixtures import spaced
from noparama._types import Floats, Name
from noparama.models import Template
from noparama.models._base import Encoding

if TYPE_CHECKING:
    from noparama._fit import Fit

# The shape of a smaller cluster is mostly the prior's.
_MOST_SHAPES, _FEWEST_ROWS = 100, 3
# A normal in the plane has 95% of its mass within this many standard deviations.
_RADIUS = np.sqrt(-2 * np.log(0.05))


def draw(fit: "Fit", ax: Any, x: Name, y: Name) -> None:
    summary, encoding = fit._summary, fit._job.encoding
    names = list(encoding.used())
    pair = [names.index(x), names.index(y)]
    moments = [f"{moment}[{name}]" for moment in ("mean", "sd") for name in (x, y)]
    for k in np.flatnonzero(summary.sizes >= _FEWEST_ROWS)[:_MOST_SHAPES].tolist():
        own = {name: values[k] for name, values in summary.estimates.items()}
        style = {"color": 0.7 * colours(k), "linewidth": 1.4}
        if all(moment in summary.columns for moment in moments):
            mean, sd = np.reshape([summary.columns[moment][0, k] for moment in moments], (2, 2, 1))
            angles = np.linspace(0, 2 * np.pi, 120)
            lag = np.arccos(_correlation(encoding, own, x, y))
            ax.plot(*(mean + _RADIUS * sd * np.cos([angles, angles - lag])), **style)
        elif all(moment in summary.columns for moment in moments[:2]):
            ax.plot(*(summary.columns[moment][0, k] for moment in moments[:2]), "X", **style)
        elif y == response(encoding):
            _regression(fit, ax, k, x, style)
        elif "angle" in own:
            _line(ax, own, pair, style)
        elif isinstance(fit.model, Template):
            points = np.asarray(fit.model.points)[:, pair] + own["shift"][pair]
            points = points[spaced(len(points), 300)]
            ax.plot(*points.T, "+", markersize=5, markeredgewidth=0.7, **style)


def _correlation(encoding: Encoding, own: dict[str, Floats], x: Name, y: Name) -> float:
    for part in parts(encoding):
        names = list(part.used())
        covariance = own.get("covariance", own.get(f"covariance[{names[0]}]"))
        if covariance is not None and x in names and y in names:
            i, j = names.index(x), names.index(y)
            scale = np.sqrt(covariance[i, i]) * np.sqrt(covariance[j, j])
            return float(np.clip(covariance[i, j] / scale, -1, 1))
    return 0


def _regression(fit: "Fit", ax: Any, k: int, x: Name, style: dict[str, Any]) -> None:
    """Over the cluster's range of x, with other covariates at the cluster's average."""
    table, encoding, inside = fit._job.table, fit._job.encoding, fit.labels == k
    columns = dict(zip(table.names, table.columns, strict=True))
    ends = np.array([columns[x][inside].min(), columns[x][inside].max()])
    covariates = [name for name in encoding.names if name != response(encoding)]
    intercept, slopes = np.split(fit._summary.estimates["coefficients"][k], [-len(covariates)])
    terms = (
        slope * (ends if name == x else columns[name][inside].mean())
        for name, slope in zip(covariates, slopes, strict=True)
        if name in encoding.used()
    )
    ax.plot(ends, sum(terms, intercept.sum()), **style)


def _line(ax: Any, own: dict[str, Floats], pair: list[int], style: dict[str, Any]) -> None:
    point, direction = own["point"][pair], np.array([np.cos(own["angle"]), np.sin(own["angle"])])
    if "length" in own:
        ax.plot(*(point + np.outer([-0.5, 0.5], own["length"] * direction[pair])).T, **style)
    else:
        ax.axline(point, point + own["sd"] * direction[pair], **style)
