"""Axes, colours and text that all the pictures share."""

from typing import Any

import numpy as np

from noparama._extras import require
from noparama._types import Column, Floats, Labels, Name

plt = require("matplotlib.pyplot", "plot")

# Names come from the user's data, so a dollar sign or a backslash in one is only a character.
PLAIN = {"parse_math": False, "usetex": False}
INK = "0.15"
_PALETTE = np.array(plt.get_cmap("tab20").colors)[[*range(0, 20, 2), *range(1, 20, 2)]]


def colours(clusters: Column | int) -> Floats:
    result: Floats = _PALETTE[clusters % len(_PALETTE)]
    return result


def grid(rows: int, columns: int, size: tuple[float, float], **options: Any) -> Any:
    figsize = size[0] * columns, size[1] * rows
    return plt.subplots(
        rows, columns, figsize=figsize, layout="constrained", squeeze=False, **options
    )[1]


def single(ax: Any, size: tuple[float, float] = (6.4, 4.4)) -> Any:
    if ax is None:
        return grid(1, 1, size)[0, 0]
    if not isinstance(ax, plt.Axes):
        raise TypeError(f"ax must be one matplotlib Axes, not {type(ax).__name__}")
    return ax


def label(ax: Any, x: Name = "", y: Name = "") -> None:
    ax.set_xlabel(title(x), **PLAIN)
    ax.set_ylabel(title(y), **PLAIN)
    ax.spines[["top", "right"]].set_visible(False)


def title(name: Name) -> str:
    if not isinstance(name, str):
        return f"column {name}"
    return name if len(name) <= 40 else name[:39] + "…"


def some_rows(labels: Labels, most: int, least_each: int) -> Column:
    """About `most` rows in random order, with a few from every cluster so that none is missed."""
    order = np.random.default_rng(0).permutation(len(labels))
    sizes = np.bincount(labels)
    rank = np.empty(len(labels), np.int64)
    rank[np.argsort(labels[order], kind="stable")] = np.arange(len(labels)) - np.repeat(
        np.cumsum(sizes) - sizes, sizes
    )
    chosen: Column = order[(np.arange(len(labels)) < most) | (rank < least_each)][: 2 * most]
    return chosen
