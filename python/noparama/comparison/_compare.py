"""Data sets × samplers × repeats."""

import inspect
import itertools
import warnings
from collections.abc import Generator, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, as_completed
from contextlib import closing
from typing import TYPE_CHECKING, Any

from noparama import _checks
from noparama._run import run
from noparama._sampling._progress import progress_bar
from noparama._sampling._runners import as_executor
from noparama._types import FilePath
from noparama.comparison._inputs import loaded, named_datasets, named_samplers, named_truth
from noparama.comparison._ledger import Entry, Ledger, fingerprint
from noparama.comparison._trial import Row, Trial, failure
from noparama.models import Model

if TYPE_CHECKING:
    import pandas as pd

_MOST_JOBS = 100_000
_NOT_PER_JOB = ("data", "sampler", "checkpoint")


def compare(
    datasets: object,
    samplers: object,
    *,
    model: str | Model = "auto",
    truth: object = None,
    repeats: int = 1,
    out: FilePath | None = None,
    executor: object = None,
    **run_options: Any,
) -> "pd.DataFrame":
    """Runs every sampler on every data set, and returns a row for each run.

    A run that fails gets its cause in the column "error", and the others go on.

    Args:
        datasets: A folder, or a list, or a mapping from names. A data set is anything that `run`
            takes, a pair (data, true labels), or a function that returns either.
        samplers: A list, or a mapping from names, of anything that `run` takes as its sampler.
        model: As for `run`.
        truth: As for `run`, or a mapping from the data sets' names to that, or a list with an
            array of labels for each.
        repeats: Runs of each sampler on each data set. Given a seed, repeat r uses seed + r.
        out: A folder, or a path that ends in .csv. Each result is written as it comes, and a
            rerun skips those that are there for the same data and settings.
        executor: A `concurrent.futures.Executor` or a Dask `Client`. Each run is one task.
        **run_options: For `run`.
    """
    pool = None if executor is None else as_executor(executor)
    options = _with_defaults({**run_options, "model": model})
    if pool is not None and options["threads"] is None:
        options["threads"] = 1
    sources, choices = named_datasets(datasets), named_samplers(samplers)
    truth = named_truth(truth, list(sources))
    total = len(sources) * len(choices) * _checks.integer("repeats", repeats, 1)
    if total > _MOST_JOBS:
        raise ValueError(f"a comparison can have {_MOST_JOBS:,} runs at most, not {total:,}")

    ledger = Ledger(out)
    trials = dict(_plan(sources, choices, repeats, truth, options, ledger))
    ledger.write_table()
    with (
        progress_bar(len(trials), options["progress"], "runs") as advance,
        closing(_results(trials, pool)) as results,
    ):
        for entry, row in results:
            ledger.add(entry, row)
            ledger.write_table()
            advance(1)
    table = ledger.table()
    if len(failed := table[table["error"].notna()]):
        first = failed.iloc[0]
        warnings.warn(
            f"{len(failed)} of {total} runs failed; the first, {first['sampler']!r} on "
            f"{first['dataset']!r}, with {first['error']}",
            stacklevel=2,
        )
    return table


def _with_defaults(options: dict[str, Any]) -> dict[str, Any]:
    parameters = inspect.signature(run).parameters
    defaults = {name: p.default for name, p in parameters.items() if name not in _NOT_PER_JOB}
    for name in options.keys() - defaults.keys():
        raise TypeError(*_checks.unknown("option", name, defaults).args)
    if options.get("seed") is not None:
        options["seed"] = _checks.integer("seed", options["seed"], 0, 2**128)
    return defaults | options


def _plan(
    sources: dict[str, Any],
    choices: dict[str, Any],
    repeats: int,
    truth: object,
    options: dict[str, Any],
    ledger: Ledger,
) -> Iterator[tuple[Entry, Trial]]:
    """The runs still to make. The rest, done or impossible, go straight into the ledger."""
    positions = itertools.count()
    deciding = {k: v for k, v in options.items() if k not in ("threads", "progress")}
    for name, source in sources.items():
        entries = [
            Entry(next(positions), name, sampler, repeat)
            for sampler, repeat in itertools.product(choices, range(repeats))
        ]
        try:
            table, labels = loaded(name, source, truth)
        except Exception as error:
            for entry in entries:
                ledger.add(entry, failure(error))
            continue
        shared = fingerprint((name, table, labels, deciding)) if ledger.on_disk else ""
        for entry in entries:
            sampler = choices[entry.sampler]
            if ledger.on_disk:
                entry = entry._replace(key=fingerprint((shared, sampler, entry.repeat)))
            if not ledger.recall(entry):
                seed = None if options["seed"] is None else options["seed"] + entry.repeat
                own = {"data": table, "truth": labels, "sampler": sampler, "seed": seed}
                yield entry, Trial(options | own | {"checkpoint": None, "progress": False})


def _results(
    trials: dict[Entry, Trial], pool: Executor | None
) -> Generator[tuple[Entry, Row], None, None]:
    """In the order in which they finish."""
    if pool is None:
        yield from ((entry, trial()) for entry, trial in trials.items())
        return
    futures: dict[Future[Row], Entry] = {}
    try:
        for entry, trial in trials.items():
            try:
                futures[pool.submit(trial)] = entry
            except BrokenExecutor as error:
                yield entry, failure(error)
        for future in as_completed(futures):
            lost = CancelledError("the run was cancelled") if future.cancelled() else None
            lost_to = lost or future.exception()
            yield futures[future], failure(lost_to) if lost_to else future.result()
    finally:
        for future in futures:
            future.cancel()
