"""The main job."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import ArrayLike

from noparama import _checks, _limits
from noparama._fit import Fit
from noparama._sampling._chains import Chains
from noparama._sampling._job import Job
from noparama._sampling._runners import runner_for
from noparama._sampling._schedule import SamplerChoice, moves_for
from noparama._sampling._start import Start
from noparama._saving._checkpoint import Checkpoint
from noparama._settings import check_proportions
from noparama._table import Source, Table, as_table
from noparama._types import Column, FilePath, Name
from noparama._unsampled import fit_type
from noparama.models import Model
from noparama.models._choice import prepare
from noparama.priors import DirichletProcess, PartitionPrior

# Traces keep every draw; partitions and parameters are thinned to a fixed size.
_TRACE_BYTES = 2_000_000_000

_interrupted: Fit | None = None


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
    checkpoint: FilePath | None = None,
    progress: bool | None = None,
    executor: object = None,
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
        threads: The default is every processor available. With an executor it counts the threads
            of each chain, and the default is one.
        init: None for the fast start, K for random labels over K clusters, or labels.
        truth: True labels, or the name or position of their column, which is then left out of
            the fit. Used only for `fit.scores`.
        max_seconds: Time budget for sampling, of which burn-in gets half at most.
        checkpoint: A path that is rewritten atomically during the run and at its end;
            `load(path).extend(n)` continues from it.
        progress: None shows a bar on a terminal or in a notebook once a run passes a second.
        executor: A `concurrent.futures.Executor` or a Dask `Client`, to run the chains on.

    Raises:
        KeyboardInterrupt: After Ctrl-C; `interrupted_fit()` then has the draws made so far.
    """
    fit = run_quietly(**locals())
    with _keeping(lambda: fit):
        fit._warn()
    return fit


def run_quietly(
    *,
    data: object,
    model: str | Model,
    prior: PartitionPrior | None,
    sampler: SamplerChoice,
    draws: int,
    burn: int,
    thin: int,
    chains: int,
    seed: int | None,
    threads: int | None,
    init: int | ArrayLike | None,
    truth: Name | ArrayLike | None,
    max_seconds: float | None,
    checkpoint: FilePath | None,
    progress: bool | None,
    executor: object,
) -> Fit:
    """`run` without its warnings about the result."""
    started = time.perf_counter()
    request = _Request(draws, executor, threads, checkpoint, max_seconds, progress)
    burn = _checks.integer("burn", burn, 0)
    thin = _checks.integer("thin", thin, 1)
    chains = _checks.integer("chains", chains, 1, 1024)
    if seed is None:
        seed = int(np.random.default_rng().integers(2**63))
    seed = _checks.integer("seed", seed, 0, 2**128)
    prior = DirichletProcess() if prior is None else prior
    if not isinstance(prior, PartitionPrior):
        raise TypeError(f"prior must be a partition prior from noparama.priors, not {prior!r}")

    check_proportions(prior._settings())

    table = data if isinstance(data, Table) else as_table(data)
    table, true_labels = _set_truth_aside(table, truth)
    _limits.check("rows × chains", table.rows * chains, _limits.ROWS_OF_ALL_CHAINS)
    model, encoding = prepare(model, table)
    start = Start(init, table.rows)
    moves = moves_for(sampler, table.rows, encoding.shape, prior, start.clusters)
    job = Job(table.copy(), encoding, prior, moves, seed, chains, burn, thin)
    starts = [start.of_chain(job, chain) for chain in range(chains)]
    fit = _sample(model, Chains.starting(job, starts), true_labels, started, request)
    fit._source = Source.of(data)
    return fit


def extend(
    fit: Fit,
    draws: int,
    threads: int | None,
    max_seconds: float | None,
    checkpoint: FilePath | None,
    progress: bool | None,
    executor: object,
) -> Fit:
    started = time.perf_counter() - fit.seconds
    request = _Request(draws, executor, threads, checkpoint, max_seconds, progress)
    longer = _sample(fit.model, Chains.resuming(fit._job, fit._draws), fit._truth, started, request)
    with _keeping(lambda: longer):
        longer._source = fit._source
    longer._warn()
    return longer


def interrupted_fit() -> Fit:
    """The fit that the latest run had made when Ctrl-C, or the loss of its executor, stopped it."""
    if _interrupted is None:
        raise LookupError("no run was interrupted after its first sweep since the last one began")
    return _interrupted


class _Request:
    """How many more draws to make, and by what means. Only the number affects the draws."""

    def __init__(
        self,
        draws: int,
        executor: object,
        threads: int | None,
        checkpoint: FilePath | None,
        max_seconds: float | None,
        progress: bool | None,
    ) -> None:
        self.draws = _checks.integer("draws", draws, 1, 2**63 - 1)
        self.runner = runner_for(executor, threads)
        self.checkpoint = Checkpoint(checkpoint)
        limited = max_seconds is not None
        self.max_seconds = _checks.positive("max_seconds", max_seconds) if limited else None
        self.progress = progress


def _sample(
    model: Model, chains: Chains, truth: Column | None, started: float, request: _Request
) -> Fit:
    job = chains.job
    wanted = chains.count + request.draws
    most = _TRACE_BYTES // (8 * job.chains * job.trace_columns)
    if wanted > most and request.max_seconds is None:
        raise ValueError(
            f"draws can be {most:,} at most here, not {wanted:,}: traces are limited to "
            f"{_TRACE_BYTES / 1e9:g} GB. Raise thin instead, or set max_seconds"
        )
    request.checkpoint.check_content(model, job)

    def so_far() -> Fit:
        made = chains.draws()
        early = made.sweeps < job.burn + wanted * job.thin
        seconds = time.perf_counter() - started
        return fit_type(made)(model, chains.job, made, truth, seconds, early)

    def after_round() -> None:
        if request.checkpoint.is_due(chains.count):
            request.checkpoint.write(so_far())

    def last_fit() -> Fit | None:
        if not chains.sweeps:
            return None
        fit = so_far()
        request.checkpoint.write(fit)
        return fit

    with _keeping(last_fit):
        with request.runner(job) as runner:
            sure_to_end = request.max_seconds is None and request.checkpoint.path is None
            chains.run(
                runner,
                min(wanted, most),
                request.max_seconds,
                request.progress,
                after_round,
                sure_to_end,
            )
        fit = last_fit()
    assert fit is not None
    return fit


@contextmanager
def _keeping(fit_so_far: Callable[[], Fit | None]) -> Iterator[None]:
    """If the block is cut short, `interrupted_fit` has the draws."""
    global _interrupted
    _interrupted = None
    try:
        yield
    except BaseException as stop:
        if (fit := fit_so_far()) is not None:
            _interrupted, draws = fit, fit._draws.trace.shape[1]
            stop.add_note(f"noparama.interrupted_fit() has the {draws:,} draws per chain so far.")
        raise


def _set_truth_aside(table: Table, truth: object) -> tuple[Table, Column | None]:
    if truth is None:
        return table, None
    if not isinstance(truth, str | int | np.integer):
        return table, _checks.per_row("truth", truth, table.rows)
    position = table.position(truth if isinstance(truth, str) else int(truth), "truth")
    if len(table.names) == 1:
        raise ValueError("truth is the only column, so nothing is left to cluster")
    return table.without(position), table.columns[position].copy()
