"""Where a round of sweeps is made: on this process's threads, or on an executor."""

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Self

from noparama import _checks
from noparama._backend import available_threads, core
from noparama._sampling._draws import BOOKMARK_PERIOD, Bookmark, Strides, Tally
from noparama._sampling._job import Job, Recipe
from noparama._types import Floats, Labels, Partitions


def as_executor(executor: object) -> Executor:
    if isinstance(executor, Executor):
        return executor
    distributed = sys.modules.get("distributed")
    if distributed and isinstance(executor, distributed.Client):
        adapted: Executor = executor.get_executor(pure=False)
        return adapted
    raise TypeError(
        f"executor must be a concurrent.futures.Executor or a Dask Client, not {executor!r}"
    )


@dataclass(frozen=True, eq=False)
class Outcome:
    """What one chain made in one round. The trace and the parameters are flat."""

    trace: Floats
    partitions: Partitions
    sizes: Labels
    parameters: Floats
    bookmark: Bookmark
    tally: Tally


@dataclass(frozen=True)
class Round:
    """The sweeps after `first` up to `last`, and which of them to keep."""

    first: int
    last: int
    burn: int
    thin: int
    strides: Strides

    def make(self, chain: "core.Chain", bookmark: Bookmark, threads: int) -> Outcome:
        made = chain.advance(self.first, self.last, self.burn, self.thin, *self.strides, threads)
        if self.first == 0 or chain.bookmark_sweep() != bookmark.sweep:
            bookmark = Bookmark(*chain.bookmark())
        return Outcome(*made, bookmark, chain.tally())


class Runner(ABC):
    """Leaving its `with` block abandons the round under way."""

    round_seconds: float

    @abstractmethod
    def make(self, sweeps: Round, bookmarks: Sequence[Bookmark]) -> list[Outcome]: ...

    def round_end(self, first: int, wanted: int) -> int:
        """The best sweep near `wanted` at which to end a round."""
        return wanted

    def __enter__(self) -> Self:
        return self

    @abstractmethod
    def __exit__(self, *error: object) -> None: ...


def runner_for(executor: object, threads: int | None) -> Callable[[Job], Runner]:
    if threads is not None:
        threads = _checks.integer("threads", threads, 1, 1024)
    if executor is None:
        return partial(_OnThreads, threads or available_threads())
    return partial(_OnExecutor, as_executor(executor), threads or 1)


class _OnThreads(Runner):
    """The chains live from round to round."""

    round_seconds = 0.5

    def __init__(self, threads: int, job: Job) -> None:
        side_by_side = min(threads, job.chains)
        self._job = job
        self._threads_each = threads // side_by_side
        self._pool = ThreadPoolExecutor(side_by_side)
        self._chains: list[core.Chain] = []

    def make(self, sweeps: Round, bookmarks: Sequence[Bookmark]) -> list[Outcome]:
        if not self._chains:
            self._chains = [self._job.chain(*numbered) for numbered in enumerate(bookmarks)]
        make = partial(sweeps.make, threads=self._threads_each)
        return list(self._pool.map(make, self._chains, bookmarks))

    def __exit__(self, *error: object) -> None:
        for chain in self._chains:
            chain.interrupt()
        self._pool.shutdown()
        self._chains.clear()


class _OnExecutor(Runner):
    """Each task resumes a chain from its bookmark, so any worker can take it, or take it over.
    Workers keep the rows, which are sent only to one that reports that it lacks them."""

    round_seconds = 2.0

    def __init__(self, executor: Executor, threads: int, job: Job) -> None:
        self._executor = executor
        self._threads = threads
        self._job = job
        self._token = os.urandom(16)
        self._pending: dict[Future[Outcome | None], int] = {}

    def round_end(self, first: int, wanted: int) -> int:
        # A task replays the sweeps since its bookmark. So end just after a new one is made, or
        # else do at least as much new work as is replayed.
        wanted = max(wanted, first + first % BOOKMARK_PERIOD)
        after_bookmark = wanted - (wanted - 1) % BOOKMARK_PERIOD
        return after_bookmark if after_bookmark > first else wanted

    def make(self, sweeps: Round, bookmarks: Sequence[Bookmark]) -> list[Outcome]:
        def submit(index: int, rows: Floats | None) -> None:
            chain = (self._job.recipe(index), bookmarks[index])
            # One opaque callable, because Dask looks into arguments.
            task = partial(_resume, self._token, rows, *chain, sweeps, self._threads)
            self._pending[self._executor.submit(task)] = index

        for index in range(len(bookmarks)):
            submit(index, None)
        outcomes = {}
        while self._pending:
            for future in wait(self._pending, return_when=FIRST_COMPLETED).done:
                index = self._pending.pop(future)
                if (outcome := future.result()) is None:
                    submit(index, self._job.rows)
                else:
                    outcomes[index] = outcome
        return [outcomes[index] for index in sorted(outcomes)]

    def __exit__(self, *error: object) -> None:
        for future in self._pending:
            future.cancel()
        _shelf(self._token).clear()


@lru_cache(maxsize=2)
def _shelf(token: bytes) -> dict[str, Floats]:
    """Where a worker keeps the rows of its latest runs."""
    return {}


def _resume(
    token: bytes,
    rows: Floats | None,
    recipe: Recipe,
    bookmark: Bookmark,
    sweeps: Round,
    threads: int,
) -> Outcome | None:
    shelf = _shelf(token)
    if rows is not None:
        shelf["rows"] = rows
    elif (rows := shelf.get("rows")) is None:
        return None
    return sweeps.make(recipe.chain(rows, bookmark), bookmark, threads)
