"""Drives the chains.

They advance together in short rounds, so that whenever a run ends, by its time limit or by Ctrl-C,
all have the same number of draws. Rounds never affect the result.
"""

import dataclasses
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from noparama._sampling._draws import Bookmark, Draws, Stretch, Strides, Tally
from noparama._sampling._job import Job
from noparama._sampling._progress import progress_bar
from noparama._sampling._runners import Round, Runner

_MANY_ROWS = 50_000
# A run that asks for more draws than this may well be meant to end by Ctrl-C.
_FURTHEST_PLAN = 1024


@dataclass(frozen=True)
class _Finished:
    """The finished rounds. It is replaced whole, so Ctrl-C never finds it half updated."""

    sweeps: int
    strides: Strides
    stretches: tuple[list[Stretch], ...]
    bookmarks: tuple[Bookmark, ...]
    tallies: tuple[Tally, ...]


class Chains:
    """The chains of one job, with the draws of their finished rounds."""

    def __init__(self, job: Job, finished: _Finished) -> None:
        self.job = job
        self._finished = finished

    @staticmethod
    def starting(job: Job, starts: Sequence[Bookmark]) -> "Chains":
        tallies = tuple(start.tally for start in starts)
        stretches: tuple[list[Stretch], ...] = tuple([] for _ in starts)
        return Chains(job, _Finished(0, job.strides(0), stretches, tuple(starts), tallies))

    @staticmethod
    def resuming(job: Job, draws: Draws) -> "Chains":
        stretches = tuple([draws.stretch(chain)] for chain in range(job.chains))
        return Chains(
            job, _Finished(draws.sweeps, draws.strides, stretches, draws.bookmarks, draws.tallies)
        )

    @property
    def sweeps(self) -> int:
        return self._finished.sweeps

    @property
    def count(self) -> int:
        """Of the draws in each chain."""
        return self.job.draws_in(self.sweeps)

    def run(
        self,
        runner: Runner,
        draws: int,
        max_seconds: float | None,
        progress: bool | None,
        after_round: Callable[[], None],
        sure_to_end: bool,
    ) -> None:
        """Goes on until there are `draws` in all, or the time is spent and there is one."""
        started = time.perf_counter()
        length = 1
        # What is kept depends only on the draws so far, so a run that stops equals one that was
        # meant to. But on many rows it is too costly to record partitions that the end will drop.
        expected = draws if sure_to_end and len(self.job.rows) >= _MANY_ROWS else 0
        with progress_bar(self._last_sweep(draws) - self.sweeps, progress) as advance:
            while (first := self.sweeps) < self._last_sweep(draws):
                last = first + length
                if max_seconds is None or time.perf_counter() - started < max_seconds / 4:
                    last = runner.round_end(first, last)
                began = time.perf_counter()
                self._round(runner, min(last, self._last_sweep(draws)), expected)
                rate = (self.sweeps - first) / (time.perf_counter() - began + 1e-9)
                advance(self.sweeps - first)
                after_round()
                target = runner.round_seconds
                if max_seconds:
                    spent = (time.perf_counter() - started) / max_seconds
                    if spent >= 1 and self.count:
                        return
                    # A fit without draws is of no use, so burn-in gets half the time at most.
                    if spent >= 0.5 and self.sweeps < self.job.burn:
                        self.job = dataclasses.replace(self.job, burn=self.sweeps)
                    target = min(target, max_seconds * min(0.25, 1 - spent))
                length = max(1, int(min(16 * length, target * rate)))

    def draws(self) -> Draws:
        """The draws so far. Each chain's pieces give way to views of the result as soon as they
        are copied, so a run's memory does not double at its end."""
        job, finished = self.job, self._finished
        kept = len(range(0, self.count, finished.strides.partitions))
        trace = np.empty((job.chains, self.count, job.trace_columns))
        widest = np.result_type(*{p.partitions.dtype for ps in finished.stretches for p in ps})
        partitions = np.empty((job.chains, kept, len(job.rows)), widest)
        for chain, pieces in enumerate(finished.stretches):
            filled = 0
            for index, piece in enumerate(pieces):
                place = partitions[chain, filled : filled + len(piece.partitions)]
                place[...] = piece.partitions
                pieces[index] = dataclasses.replace(piece, partitions=place)
                filled += len(place)
            joined = Stretch(
                0,
                finished.strides,
                np.concatenate([piece.trace for piece in pieces], out=trace[chain]),
                partitions[chain],
                np.concatenate([piece.sizes for piece in pieces]),
                np.concatenate([piece.parameters for piece in pieces]),
            )
            pieces[:] = [joined]
        return Draws(
            finished.sweeps,
            finished.strides,
            trace,
            partitions,
            tuple(pieces[0].sizes for pieces in finished.stretches),
            tuple(pieces[0].parameters for pieces in finished.stretches),
            finished.bookmarks,
            finished.tallies,
        )

    def _last_sweep(self, draws: int) -> int:
        return self.job.burn + draws * self.job.thin

    def _round(self, runner: Runner, last: int, expected: int) -> None:
        job, before = self.job, self._finished
        # The strides of a saved fit can be longer if another version chose them.
        planned = job.strides(max(job.draws_in(last), min(expected, _FURTHEST_PLAN)))
        strides = Strides(*map(max, planned, before.strides))
        sweeps = Round(before.sweeps, last, job.burn, job.thin, strides)
        outcomes = runner.make(sweeps, before.bookmarks)
        stretches = []
        for pieces, made in zip(before.stretches, outcomes, strict=True):
            trace = made.trace.reshape(-1, job.trace_columns)
            parameters = made.parameters.reshape(-1, job.encoding.shape.parameters)
            new = Stretch(self.count, strides, trace, made.partitions, made.sizes, parameters)
            old = pieces if strides == before.strides else [p.thinned(strides) for p in pieces]
            stretches.append([*old, new])
        self._finished = _Finished(
            last,
            strides,
            tuple(stretches),
            tuple(made.bookmark for made in outcomes),
            tuple(made.tally for made in outcomes),
        )
