"""Pictures of the data under the fit."""

from typing import TYPE_CHECKING, Any

import numpy as np

from noparama._plots import shapes
from noparama._plots.canvas import INK, PLAIN, colours, grid, label, single, some_rows, title
from noparama._summaries import _density
from noparama._summaries._columns import modelled_by, response
from noparama._table import Table
from noparama._types import Column, Floats, Name

if TYPE_CHECKING:
    from noparama._fit import Fit

_MOST_POINTS, _MOST_PAIRED, _MOST_PROFILED = 10_000, 5, 40


def most_telling(fit: "Fit", ax: Any) -> Any:
    count = len(_measured(fit))
    if count == 0:
        return profile(fit, ax)
    if count == 1:
        return density(fit, ax)
    return scatter(fit, ax) if count == 2 or ax is not None else pairs(fit, ax)


def density(fit: "Fit", ax: Any) -> Any:
    """Of the column that best tells the clusters apart, with any others integrated out."""
    encoding = fit._job.encoding
    if response(encoding) is not None and len(encoding.names) > 1:
        raise ValueError('a regression has no density of one column; try "scatter"')
    ((name, values),) = _clearest(fit, 1, 1, "density").items()
    edges = _edges(values)
    points = np.linspace(edges[0], edges[-1], 400)
    if name in modelled_by(encoding, "poisson"):
        points = np.unique(points.round().clip(0))
    columns = [
        points if other == name else np.full(len(points), np.nan) for other in encoding.names
    ]
    rows = encoding.encode(Table(encoding.names, tuple(columns)))
    lower, upper = _density.band(fit._mixtures, rows, 0.95)

    ax = single(ax)
    _histogram(ax, values, fit.labels, edges)
    ax.fill_between(points, lower, upper, color=INK, alpha=0.18, linewidth=0, label="95% band")
    mean = np.exp(_density.log_density(fit._mixtures, rows))
    ax.plot(points, mean, color=INK, label="posterior mean density")
    outside = np.sum((values < edges[0]) | (values > edges[-1]))
    ax.legend(frameon=False, title=f"far outliers not shown: {outside:,}" if outside else None)
    label(ax, name, "density")
    return ax


def scatter(fit: "Fit", ax: Any) -> Any:
    columns = _clearest(fit, 2, 2, "scatter")
    ax = single(ax)
    _scatter(fit, ax, columns, some_rows(fit.labels, _MOST_POINTS, 20))
    label(ax, *columns)
    return ax


def pairs(fit: "Fit", ax: Any) -> Any:
    """Given one Axes, it has room for one pair."""
    if ax is not None and np.ndim(ax) == 0:
        return scatter(fit, ax)
    columns = _clearest(fit, 2, _MOST_PAIRED if ax is None else len(ax), "pairs")
    names, count = list(columns), len(columns)
    axes = grid(count, count, (2.1, 1.9), sharex="col") if ax is None else np.asarray(ax)
    if axes.shape != (count, count):
        raise ValueError(f"pairs needs {count} × {count} Axes, not the shape {axes.shape}")
    rows = some_rows(fit.labels, _MOST_POINTS // 2, 20)
    for (i, j), panel in np.ndenumerate(axes):
        x, y = names[j], names[i]
        if j > i:
            panel.set_visible(False)
        elif j == i:
            _histogram(panel, columns[x], fit.labels, _edges(columns[x]))
            panel.set_yticks([])
        else:
            _scatter(fit, panel, {x: columns[x], y: columns[y]}, rows, scale=0.4)
            panel.tick_params(labelleft=j == 0)
        label(panel, x if i == count - 1 else "", y if j == 0 < i else "")
    return axes


def profile(fit: "Fit", ax: Any) -> Any:
    """The parameters in which the largest clusters differ most, each shaded over its own range."""
    columns = {name: values[0, :_MOST_PROFILED] for name, values in fit._summary.columns.items()}
    weights = columns.pop("weight")
    names, values = np.array(list(columns)), np.array(list(columns.values()))
    lowest, highest = values.min(axis=1), values.max(axis=1)
    ranges = highest - lowest
    shades = (values - lowest[:, None]) / np.where(ranges, ranges, 1)[:, None]
    contrast = ranges / (np.abs(values).max(axis=1) + np.finfo(float).tiny)
    if not _measured(fit):
        # All are probabilities, and so share a scale.
        shades, contrast = values / values.max(), ranges
    shown = np.sort(np.argsort(-contrast, kind="stable")[:_MOST_PROFILED])

    ax = single(ax, (4 + 0.5 * len(weights), 1.2 + 0.24 * len(shown)))
    ax.imshow(shades[shown], cmap="Blues", vmin=0, vmax=1, aspect="auto")
    decimals = np.clip(1 - np.floor(np.log10(np.where(ranges, ranges, 1))), 0, 9).astype(int)
    for k in range(len(weights)):
        for i, row in enumerate(shown):
            ink = "white" if shades[row, k] > 0.6 else INK
            text = f"{values[row, k]:.{decimals[row]}f}"
            ax.text(k, i, text, color=ink, fontsize=8, ha="center", va="center")
    ax.set_xticks(range(len(weights)), [f"{k}\n{w:.0%}" for k, w in enumerate(weights)])
    ax.set_yticks(range(len(shown)), [title(str(name)) for name in names[shown]], **PLAIN)
    ax.set_xlabel("cluster and its weight")
    return ax


def _measured(fit: "Fit") -> dict[Name, Floats]:
    """The columns whose values lie on a scale."""
    table, encoding = fit._job.table, fit._job.encoding
    unscaled = modelled_by(encoding, "categorical", "multinomial")
    columns = dict(zip(table.names, table.columns, strict=True))
    return {name: columns[name] for name in encoding.used() if name not in unscaled}


def _clearest(fit: "Fit", least: int, most: int, kind: str) -> dict[Name, Floats]:
    """The columns that the clusters explain best, in the data's order. A response comes last."""
    columns, last = _measured(fit), response(fit._job.encoding)
    if len(columns) < least:
        raise ValueError(
            f'"{kind}" needs {least} numeric column{"s" * (least > 1)}, but the fit has '
            f'{len(columns)}; try plot() or "profile"'
        )

    def explained(name: Name) -> float:
        seen = ~np.isnan(columns[name])
        values, labels = columns[name][seen], fit.labels[seen]
        if name == last or len(values) == 0 or np.ptp(values) == 0:
            return float(name == last)
        scores = (values - values.mean()) / np.ptp(values)
        between = np.bincount(labels, scores) ** 2 / np.maximum(np.bincount(labels), 1)
        return float(between.sum() / (scores @ scores))

    best = sorted(columns, key=explained)[-most:] if len(columns) > most else columns
    return {
        name: columns[name] for name in sorted(columns, key=lambda n: n == last) if name in best
    }


def _edges(values: Floats) -> Floats:
    """Of a histogram's bins. Wild outliers are left outside; rounded values get whole steps."""
    values = values[~np.isnan(values)]
    low, high = np.quantile(values, [0.05, 0.95], method="nearest")
    if high > low:
        values = values[np.abs(values - (low + high) / 2) < 10 * (high - low)]
    distinct = np.unique(values)
    step = np.median(np.diff(distinct)) if len(distinct) > 1 else abs(distinct[0]) or 1
    wanted = np.ptp(distinct) / np.clip(2 * np.sqrt(len(values)), 24, 100)
    width = step * max(1, np.round(wanted / step))
    count = int(np.ceil((np.ptp(distinct) + step) / width))
    margin = count // 10 + 1
    edges: Floats = distinct[0] - step / 2 + width * np.arange(-margin, count + margin + 1)
    return edges


def _histogram(ax: Any, values: Floats, labels: Column, edges: Floats) -> None:
    """A density, stacked by cluster."""
    seen = ~np.isnan(values)
    counts = np.histogram2d(labels[seen], values[seen], [np.arange(labels.max() + 2), edges])[0]
    tops = np.cumsum(counts, axis=0) / seen.sum() / np.diff(edges)
    for k, top in enumerate(tops):
        below = tops[k - 1] if k else 0
        ax.stairs(top, edges, baseline=below, fill=True, color=colours(k), alpha=0.55, linewidth=0)


def _scatter(
    fit: "Fit", ax: Any, columns: dict[Name, Floats], rows: Column, scale: float = 1
) -> None:
    x, y = (values[rows] for values in columns.values())
    size = scale * np.clip(8000 / len(rows), 3, 18)
    ax.scatter(x, y, s=size, c=colours(fit.labels[rows]), alpha=0.65, linewidths=0)
    # The wide shape of a tiny cluster must not shrink the data to a dot.
    ax.margins(0.08)
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
    shapes.draw(fit, ax, *columns)
