"""A comparison by sampler: means and medians, and violin plots."""

import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np

from noparama._extras import require
from noparama._types import Floats
from noparama.comparison._trial import MEASURES

if TYPE_CHECKING:
    import pandas as pd

_TITLES = {
    "purity": "Purity",
    "rand": "Rand index",
    "adjusted_rand": "Adjusted Rand index",
    "n_clusters": "Clusters",
    "seconds": "Seconds",
    "ess_per_second": "Effective samples per second",
}
_ON_A_LOG_SCALE = ("seconds", "ess_per_second")


def summarise(table: "pd.DataFrame") -> "pd.DataFrame":
    """A row per sampler: its runs, how many failed and converged, and each measure's mean and
    median, as in "purity_mean"."""
    by_sampler = table.groupby("sampler", sort=False)
    return by_sampler.agg(
        runs=("repeat", "size"),
        failed=("error", "count"),
        converged=("converged", "sum"),
        **{f"{m}_{how}": (m, how) for m in measured(table) for how in ("mean", "median")},
    )


def plot(table: "pd.DataFrame") -> Any:
    """A matplotlib Figure with a panel per measure and a violin per sampler. Dots are runs, bars
    medians and diamonds means."""
    pyplot = require("matplotlib.pyplot", "plot")
    if not (measures := measured(table)):
        raise ValueError("there is nothing to plot: no run succeeded")
    samplers = list(table["sampler"].unique())
    rows = -(-len(measures) // 3)
    size = (11, rows * (1 + 0.55 * min(len(samplers), 60)) + 0.3)
    figure, axes = pyplot.subplots(
        rows, 3, figsize=size, sharey=True, squeeze=False, layout="constrained"
    )
    for ax, measure in zip(axes.flat, measures, strict=False):
        logarithmic = measure in _ON_A_LOG_SCALE
        for place, sampler in enumerate(samplers):
            values = table.loc[table["sampler"] == sampler, measure].dropna().to_numpy(float)
            if len(values):
                _violin(ax, place, values, logarithmic)
        ax.set(title=_TITLES[measure], xscale="log" if logarithmic else "linear")
        if logarithmic:
            _label_plainly(ax)
        if measure == "n_clusters":
            ax.xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)
        ax.grid(axis="x", alpha=0.3)
        ax.spines[["top", "right"]].set_visible(False)
    for ax in axes.flat[len(measures) :]:
        ax.remove()
    names = [textwrap.fill(name, 28, max_lines=3) for name in samplers]
    for ax in axes[:, 0]:
        ax.set_yticks(range(len(names)), names, parse_math=False, usetex=False)
        ax.set_ylim(len(names) - 0.4, -0.6)
    figure.supxlabel("Dots are runs, bars medians and diamonds means.", fontsize="small")
    return figure


def measured(table: "pd.DataFrame") -> list[str]:
    return [measure for measure in MEASURES if table[measure].notna().any()]


def _violin(ax: Any, place: int, values: Floats, logarithmic: bool) -> None:
    from scipy.stats import gaussian_kde

    colour = f"C{place % 10}"
    scaled = np.log(values) if logarithmic else values
    if np.ptp(scaled) > 1e-9:
        grid = np.linspace(scaled.min(), scaled.max(), 200)
        width = gaussian_kde(scaled)(grid)
        width *= 0.42 / width.max()
        along = np.exp(grid) if logarithmic else grid
        ax.fill_between(along, place - width, place + width, color=colour, alpha=0.3, linewidth=0)
    jitter = np.random.default_rng(0).uniform(-0.15, 0.15, len(values))
    ax.plot(values, place + jitter, ".", color=colour, markersize=4)
    ax.vlines(np.median(values), place - 0.3, place + 0.3, color="black", zorder=3)
    ax.plot(values.mean(), place, "D", color="black", markerfacecolor="white", markersize=5)


def _label_plainly(ax: Any) -> None:
    """The default labels of a short logarithmic axis run into each other."""
    from matplotlib import ticker

    low, high = ax.get_xlim()
    steps = (1,) if high / low > 100 else (1, 2, 5)
    locator = ticker.LogLocator(subs=steps) if high / low > 5 else ticker.MaxNLocator(4)
    ax.xaxis.set(major_locator=locator, major_formatter=ticker.FormatStrFormatter("%g"))
    ax.xaxis.set_minor_locator(ticker.NullLocator())
