"""The main job."""

import time
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from noparama import _checks
from noparama._chains import Chains, available_threads
from noparama._draws import Bookmark
from noparama._fit import Fit
from noparama._job import Job
from noparama._schedule import SamplerChoice, moves_for
from noparama._table import Table, as_table
from noparama._types import Column, Name
from noparama.models import Model
from noparama.models._choice import prepare
from noparama.priors import DirichletProcess, PartitionPrior


def run(
    data: object,
    model: str | Model = "auto",
    *,
    prior: PartitionPrior | None = None,
    sampler: SamplerChoice = "auto",
    draws: int = 1000,
    burn: int = 500,
    thin: int = 1,
    chains: int = 4,
    seed: int | None = None,
    threads: int | None = None,
    init: int | ArrayLike | None = None,
    truth: Name | ArrayLike | None = None,
    max_seconds: float | None = None,
    progress: bool | None = None,
) -> Fit:
    """Samples the posterior of a mixture with an unknown number of clusters.

    Args:
        data: An array of shape (n,) or (n, d), a table, or a path. Never modified or subsampled.
        model: A `noparama.models` object or its snake_case name.
        prior: A partition prior. The default is `DirichletProcess(alpha=Gamma(1, 1))`.
        sampler: A name, a `noparama.samplers` object, or a list applied in turn as one sweep.
        draws: Each chain makes `burn + draws * thin` sweeps.
        burn: Sweeps before the first draw.
        thin: Sweeps per draw.
        chains: Independent chains, each from its own start.
        seed: One seed gives one result on any number of threads.
        threads: The default is every processor available.
        init: None for the fast start, K for random labels over K clusters, or labels.
        truth: True labels, or the name or position of their column, which is then left out of
            the fit. Used only for `fit.scores`.
        max_seconds: Time budget for sampling, of which burn-in gets half at most.
        progress: None shows a bar on a terminal or in a notebook once a run passes a second.
    """
    started = time.perf_counter()
    draws = _checks.integer("draws", draws, 1)
    burn = _checks.integer("burn", burn, 0)
    thin = _checks.integer("thin", thin, 1)
    chains = _checks.integer("chains", chains, 1, 1024)
    threads = (
        available_threads() if threads is None else _checks.integer("threads", threads, 1, 1024)
    )
    if seed is None:
        seed = int(np.random.default_rng().integers(2**63))
    seed = _checks.integer("seed", seed, 0, 2**128)
    if max_seconds is not None:
        max_seconds = _checks.positive("max_seconds", max_seconds)
    prior = DirichletProcess() if prior is None else prior
    if not isinstance(prior, PartitionPrior):
        raise TypeError(f"prior must be a partition prior from noparama.priors, not {prior!r}")

    table, true_labels = _set_truth_aside(as_table(data), truth)
    model, encoding = prepare(model, table)
    moves = moves_for(sampler, table.rows, encoding.shape.conjugate, prior)
    job = Job(table.copy(), encoding, prior, moves, seed, chains, burn, thin)

    running = Chains(job, [_start(init, job, chain) for chain in range(chains)])
    running.run(draws, threads, max_seconds, progress)
    made = running.draws()
    stopped_early = made.sweeps < burn + draws * thin
    fit = Fit(model, running.job, made, true_labels, time.perf_counter() - started, stopped_early)
    fit._warn()
    return fit


def _set_truth_aside(table: Table, truth: object) -> tuple[Table, Column | None]:
    if truth is None:
        return table, None
    if not isinstance(truth, str | int | np.integer):
        return table, _per_row("truth", truth, table.rows)
    position = table.position(truth if isinstance(truth, str) else int(truth), "truth")
    if len(table.names) == 1:
        raise ValueError("truth is the only column, so nothing is left to cluster")
    return table.without(position), table.columns[position].copy()


def _per_row(name: str, labels: object, rows: int) -> Column:
    array = np.array(labels)
    if array.shape != (rows,):
        raise ValueError(f"{name} needs a label for each of {rows} rows, not shape {array.shape}")
    return array


def _start(init: object, job: Job, chain: int) -> Bookmark:
    rows = len(job.rows)
    if init is None:
        return Bookmark()
    if isinstance(init, Integral):
        clusters = _checks.integer("init", init, 1, rows)
        labels = np.random.default_rng(job.seed_sequence(chain, 0)).permutation(rows) % clusters
    else:
        labels = np.unique(_per_row("init", init, rows), return_inverse=True)[1]
    return Bookmark(labels=labels.astype(np.int32))
