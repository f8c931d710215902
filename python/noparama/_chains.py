"""Drives the chains.

They advance together in rounds of about half a second, so that whenever a run ends, by its time
limit or by Ctrl-C, all have the same number of draws. Rounds never affect the result.
"""

import dataclasses
import os
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from noparama._draws import TRACE_COLUMNS, Bookmark, Draws, Stretch, Strides, Tally
from noparama._job import Job
from noparama._progress import progress_bar

_ROUND_SECONDS = 0.5


def available_threads() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Chains:
    """The chains of one job, with the draws of their finished rounds."""

    def __init__(self, job: Job, bookmarks: Sequence[Bookmark]) -> None:
        self.job = job
        self.sweeps = 0
        self._bookmarks = list(bookmarks)
        self._tallies: list[Tally] = [{} for _ in bookmarks]
        self._stretches: list[list[Stretch]] = [[] for _ in bookmarks]
        self._live = [job.chain(index, bookmark) for index, bookmark in enumerate(bookmarks)]

    def run(
        self, draws: int, threads: int, max_seconds: float | None, progress: bool | None
    ) -> None:
        """Goes on until there are `draws` in all, or the time is spent and there is one."""
        started = time.perf_counter()
        side_by_side = min(threads, self.job.chains)
        length = 1
        with (
            ThreadPoolExecutor(side_by_side) as pool,
            progress_bar(self.job.burn + draws * self.job.thin - self.sweeps, progress) as advance,
        ):
            while (left := self.job.burn + draws * self.job.thin - self.sweeps) > 0:
                length = min(length, left)
                last = self.sweeps + length
                strides = self.job.strides(self.job.draws_in(last) if max_seconds else draws)
                began = time.perf_counter()
                self._round(pool, last, strides, threads // side_by_side)
                advance(length)
                now = time.perf_counter()
                target = _ROUND_SECONDS
                if max_seconds:
                    spent = (now - started) / max_seconds
                    if spent >= 1 and self.job.draws_in(self.sweeps):
                        return
                    # A fit without draws is of no use, so burn-in gets half the time at most.
                    if spent >= 0.5 and self.sweeps < self.job.burn:
                        self.job = dataclasses.replace(self.job, burn=self.sweeps)
                    target = min(target, max_seconds * min(0.25, 1 - spent))
                length = max(1, int(length * min(16, target / (now - began + 1e-9))))

    def draws(self) -> Draws:
        """Hands the draws over. The pieces are freed one by one, so memory never doubles."""
        job, count = self.job, self.job.draws_in(self.sweeps)
        strides = max(job.strides(count), *(pieces[-1].strides for pieces in self._stretches))
        kept = len(range(0, count, strides.partitions))
        self._live.clear()
        partitions = np.empty((job.chains, kept, len(job.rows)), np.int32)
        traces, sizes, parameters = [], [], []
        for chain, pieces in enumerate(self._stretches):
            pieces[:] = (piece.thinned(strides) for piece in pieces)
            np.concatenate([piece.partitions for piece in pieces], out=partitions[chain])
            traces.append(np.concatenate([piece.trace for piece in pieces]))
            sizes.append(np.concatenate([piece.sizes for piece in pieces]))
            parameters.append(np.concatenate([piece.parameters for piece in pieces]))
            pieces.clear()
        return Draws(
            self.sweeps,
            strides,
            np.stack(traces),
            partitions,
            tuple(sizes),
            tuple(parameters),
            tuple(self._bookmarks),
            tuple(self._tallies),
        )

    def _round(self, pool: ThreadPoolExecutor, last: int, strides: Strides, threads: int) -> None:
        job, shape = self.job, self.job.encoding.shape
        arguments = (self.sweeps, last, job.burn, job.thin, *strides, threads)
        try:
            futures = [pool.submit(chain.advance, *arguments) for chain in self._live]
            results = [future.result() for future in futures]
        except BaseException:
            for chain in self._live:
                chain.interrupt()
            raise
        for index, (trace, partitions, sizes, parameters) in enumerate(results):
            stretch = Stretch(
                job.draws_in(self.sweeps),
                strides,
                trace.reshape(-1, len(TRACE_COLUMNS) + shape.hyperparameters),
                partitions,
                sizes,
                parameters.reshape(-1, shape.parameters),
            )
            pieces, chain = self._stretches[index], self._live[index]
            pieces[:] = [*(piece.thinned(strides) for piece in pieces), stretch]
            self._tallies[index] = chain.tally()
            if self.sweeps == 0 or chain.bookmark_sweep() != self._bookmarks[index].sweep:
                self._bookmarks[index] = Bookmark(*chain.bookmark())
        self.sweeps = last
