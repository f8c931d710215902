"""Checks that the parts read from a file make a fit, before the core or a summary trusts them."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np

from noparama import _checks, _limits
from noparama._fit import Fit
from noparama._sampling._draws import BOOKMARK_PERIOD, TRACE_COLUMNS, Bookmark, Draws, Strides
from noparama._sampling._job import Job
from noparama._settings import Settings
from noparama._table import Table
from noparama._types import Column
from noparama._unsampled import fit_type
from noparama.models import Model
from noparama.models._base import Encoding
from noparama.priors import Gamma, PartitionPrior

# The settings by which moves size their loops and arrays, with the ranges that they can have.
_MOVE_RANGES = {
    "auxiliary": (1, 10_000),
    "truncation": (0, 100_000),
    "levels": (0, 16),
    "singly": (1, 2**30),
    "batch": (1, 2**30),
}


def checked_fit(
    model: Model, job: Job, draws: Draws, truth: Column | None, seconds: float, stopped_early: bool
) -> Fit:
    """Raises an exception that names the first part found to be wrong."""
    _require("the model", isinstance(model, Model))
    _require("the time", _checks.number("seconds", seconds) >= 0)
    _require("stopped_early", isinstance(stopped_early, bool))
    _check_job(job)
    _require("the truth", truth is None or truth.shape == (job.table.rows,))
    _check_draws(draws, job)
    fit = fit_type(draws)(model, job, draws, truth, seconds, stopped_early)
    # Each encoding has fields of its own, so the test of those is that they work.
    with np.errstate(all="ignore"):
        job.encoding.decode(job.rows[:1])
        _require("the trace", bool(fit.trace))
        if draws.trace.size:
            job.encoding.describe(draws.parameters[0][:1])
    return fit


def _require(part: str, valid: object) -> None:
    if not valid:
        raise ValueError(f"{part} is not valid")


def _is_array(value: Any, dtype: type, *shape: int) -> bool:
    return isinstance(value, np.ndarray) and value.dtype == dtype and value.shape == shape


def _check_job(job: Job) -> None:
    _require("the job", isinstance(job, Job) and isinstance(job.prior, PartitionPrior))
    _checks.integer("seed", job.seed, 0, 2**128)
    _checks.integer("chains", job.chains, 1, 1024)
    _checks.integer("burn", job.burn, 0)
    _checks.integer("thin", job.thin, 1)
    table, encoding = job.table, job.encoding
    _require("the table", isinstance(table, Table) and table.rows > 0)
    for name, column in zip(table.names, table.columns, strict=True):
        typed = any(_is_array(column, dtype, table.rows) for dtype in (np.float64, object))
        _require("a column", typed and isinstance(name, str | int))
    _check_encoding(encoding, len(table.names))
    with np.errstate(all="ignore"):
        rows = job.rows
    _require("the encoding", rows.ndim == 2 and rows.size and not np.isinf(rows).any())
    _require("the sampler", isinstance(job.moves, tuple) and job.moves)
    for move in job.moves:
        _check_settings(move, _MOVE_RANGES | {"collapsed": (0, encoding.shape.conjugate)})
        _require("the sampler", encoding.shape.conjugate or not _needs_conjugacy(move))


def _needs_conjugacy(move: Settings) -> bool:
    return move.name in ("algorithm2", "algorithm3") or any(map(_needs_conjugacy, move.parts))


def _check_encoding(encoding: Encoding, columns: int) -> None:
    _require("the encoding", isinstance(encoding, Encoding))
    _require("the list of columns left out", all(len(pair) == 2 for pair in encoding.left_out))
    # A family sizes its arrays by these. Regression can add a column for the intercept.
    ranges = {"columns": (0, columns + 1), "levels": (1, max(columns, _limits.LEVELS))}
    _check_settings(encoding.family, ranges | {"least_variance": (0, np.inf)})
    for field in fields(encoding):
        _require(field.name, field.type is not bool or getattr(encoding, field.name) in (0, 1))
    for part in getattr(encoding, "parts", ()):
        _check_encoding(part, columns)


def _check_settings(settings: Settings, ranges: Mapping[str, tuple[float, float]]) -> None:
    _require("a setting", isinstance(settings, Settings) and isinstance(settings.name, str))
    for key, value in settings.values.items():
        numbers = np.asarray(value, np.float64)
        least, most = ranges.get(key, (-np.inf, np.inf))
        within = np.isfinite(numbers) & (least <= numbers) & (numbers <= most)
        _require(f"the setting {key!r}", isinstance(key, str) and within.all())
    for part in settings.parts:
        _check_settings(part, ranges)


def _check_draws(draws: Draws, job: Job) -> None:
    _require("the draws", isinstance(draws, Draws) and isinstance(draws.strides, Strides))
    count = job.draws_in(_checks.integer("sweeps", draws.sweeps, 1, 2**62))
    for stride in draws.strides:
        _require("a stride", _checks.integer("stride", stride, 1).bit_count() == 1)
    _require("a stride", draws.strides.partitions <= draws.strides.components)
    rows, kept = job.table.rows, len(range(0, count, draws.strides.partitions))
    _require("the trace", _is_array(draws.trace, np.float64, job.chains, count, job.trace_columns))
    _require("the trace", np.isfinite(draws.trace[..., TRACE_COLUMNS.index("alpha") :]).all())
    _require("a partition", _is_array(draws.partitions, np.int32, job.chains, kept, rows))
    clusters = draws.trace[..., 0]
    _require("the trace", ((clusters >= 1) & (clusters <= rows)).all() and not (clusters % 1).any())
    clusters = clusters.astype(np.int64)
    _require("a partition", (draws.partitions.min(axis=2) == 0).all())
    largest = draws.partitions.max(axis=2)
    _require("a partition", (largest == clusters[:, :: draws.strides.partitions] - 1).all())

    per_chain = (draws.sizes, draws.parameters, draws.bookmarks, draws.tallies)
    for chain, sizes, parameters, bookmark, tally in zip(
        range(job.chains), *per_chain, strict=True
    ):
        counts = clusters[chain, :: draws.strides.components]
        total, width = int(counts.sum()), job.encoding.shape.parameters
        _require("a cluster's size", _is_array(sizes, np.int32, total) and (sizes > 0).all())
        _require("a cluster's size", (sizes.cumsum()[counts.cumsum() - 1] % rows == 0).all())
        _require("a parameter", _is_array(parameters, np.float64, total, width))
        _check_bookmark(bookmark, job, draws.sweeps)
        _check_tally(tally)


def _check_bookmark(bookmark: Bookmark, job: Job, sweeps: int) -> None:
    rows, shape = job.table.rows, job.encoding.shape
    _require("a bookmark", isinstance(bookmark, Bookmark))
    _checks.integer("a bookmark's sweep", bookmark.sweep, max(0, sweeps - BOOKMARK_PERIOD), sweeps)
    labels = bookmark.labels
    _require("a bookmark", _is_array(labels, np.int32, rows) and labels.max() < rows)
    sizes = np.bincount(labels)
    _require("a bookmark", sizes.all())
    for values, size in (
        (bookmark.parameters, len(sizes) * shape.parameters),
        (bookmark.hyperparameters, 1 + shape.hyperparameters),
    ):
        _require("a bookmark", any(_is_array(values, np.float64, n) for n in (0, size)))
        _require("a bookmark", np.isfinite(values).all())
    _require("a bookmark's alpha", (bookmark.hyperparameters[:1] <= _largest_alpha(job)).all())
    _check_tally(bookmark.tally)


def _largest_alpha(job: Job) -> float:
    """The conditional samplers take memory in proportion to alpha. A learnt one is at most
    Gamma(shape + rows, rate) given any partition, which never comes near this bound."""
    alpha = getattr(job.prior, "alpha", np.inf)
    if isinstance(alpha, Gamma):
        return 100 * (alpha.shape + job.table.rows + 10) / alpha.rate
    return float(alpha)


def _check_tally(tally: Any) -> None:
    for move, counts in tally.items():
        _require("a count of moves", isinstance(move, str) and len(counts) == 2)
        for count in counts:
            _checks.integer("a count of moves", count, 0, 2**63 - 1)
