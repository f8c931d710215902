"""Pictures of the draws."""

from typing import TYPE_CHECKING, Any

import numpy as np

from noparama._plots.canvas import colours, grid, label, single, some_rows
from noparama.priors import FiniteMixture

if TYPE_CHECKING:
    from noparama._fit import Fit

_MOST_TRACES, _HEAT_MAP_ROWS = 6, 600


def trace(fit: "Fit", ax: Any) -> Any:
    """The first traces, as many as there are Axes."""
    if ax is None:
        ax = grid(min(len(fit.trace), _MOST_TRACES), 1, (7.5, 1.4), sharex=True)[:, 0]
    panels = list(zip(map(single, np.ravel(ax)), fit.trace.items(), strict=False))
    for panel, (name, values) in panels:
        for chain, series in enumerate(values):
            panel.plot(series, color=colours(chain), linewidth=0.6, alpha=0.7)
        label(panel, "draw" if panel is panels[-1][0] else "", name)
        panel.locator_params("y", integer=values.dtype.kind == "i", min_n_ticks=1)
    return ax


def n_clusters(fit: "Fit", ax: Any) -> Any:
    ax = single(ax)
    occupied = fit.n_clusters_posterior
    ax.bar(list(occupied), list(occupied.values()), color=colours(0), label="occupied clusters")
    if isinstance(fit.prior, FiniteMixture):
        likely = {k: p for k, p in fit.n_components_posterior.items() if p > 1e-3}
        ax.plot(list(likely), list(likely.values()), "o-", color=colours(1), label="components")
    ax.axvline(fit.n_clusters, color=colours(3), linestyle="--", label="reported")
    ax.locator_params("x", integer=True, min_n_ticks=1)
    ax.legend(frameon=False)
    label(ax, "number of clusters", "posterior probability")
    return ax


def coclustering(fit: "Fit", ax: Any) -> Any:
    ax = single(ax, (5.8, 4.8))
    rows = some_rows(fit.labels, _HEAT_MAP_ROWS, 2)
    together, labels = fit.coclustering(rows), fit.labels[rows]
    # Within a cluster, the rows that lean to earlier clusters come first.
    order = np.lexsort((together @ labels / together.sum(axis=1), labels))
    image = ax.imshow(together[np.ix_(order, order)], cmap="Blues", vmin=0, vmax=1)
    ax.figure.colorbar(image, ax=ax, label="probability of sharing a cluster")
    sizes = np.bincount(labels)
    wide = np.flatnonzero(sizes >= len(rows) / 30)
    middles = (np.cumsum(sizes) - (sizes + 1) / 2)[wide]
    ax.set_xticks(middles, wide)
    ax.set_yticks(middles, wide)
    shown = "rows" if len(rows) == len(fit.labels) else f"{len(rows)} of {len(fit.labels):,} rows"
    ax.set_xlabel(f"{shown}, by cluster")
    return ax
