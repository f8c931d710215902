"""Judges whether a run's clustering can be trusted.

It compares the chains by which rows they put together. R-hat would not do: on large data the count
of tiny stray clusters mixes slowly while the answer stays put, and chains can disagree with equal
counts. Every run pays for this, so it looks at a sample of rows and imports nothing.
"""

import dataclasses
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from noparama._backend import core
from noparama._sampling._draws import TRACE_COLUMNS, Bookmark, Draws
from noparama._sampling._job import Job
from noparama._sampling._schedule import moves_for
from noparama._summaries._mixtures import spaced
from noparama._types import Floats, Labels

_FEWEST_DRAWS = 10
_ROWS, _DRAWS_PER_CHAIN = 400, 128
# A row is disputed if, for this share of its companions, the chance of sharing a cluster differs by
# more than a gap. A chain may hold a small extra cluster for long, so a moderate gap must concern
# many rows; a gap near 1 means that the chains never cross, and a few rows are enough.
_COMPANION_SHARE = 0.25
_MODERATE_GAP, _MANY_ROWS = 0.5, 0.1
_FULL_GAP, _FEW_ROWS = 0.95, 0.02
_SCANS = {"gibbs", "slice", "blocked", "reweigh"}
_WITNESS_SWEEPS, _WITNESS_ROWS = 10, 20_000
_LOG_JOINT = TRACE_COLUMNS.index("log_joint")
_USE_DEFAULTS = 'try sampler="auto" and init=None'


def trouble(job: Job, draws: Draws) -> str | None:
    """What is wrong and what to try, or None."""
    if len(job.rows) == 1:
        return None
    if (count := draws.trace.shape[1]) < _FEWEST_DRAWS:
        return f"{count} draw{'s are' if count > 1 else ' is'} too few to tell; run for longer"
    if idle := sum(map(_is_idle, draws.tallies)):
        return f"{idle} of {job.chains} chains never accepted a move; {_USE_DEFAULTS}"

    judge = _Judge(job, draws)
    advice = "raise burn and draws" + ("" if judge.automatic else f", or {_USE_DEFAULTS}")
    if share := judge.disputed(map(judge.together, judge.chosen)):
        return f"the chains disagree on the clustering of about {share:.0%} of the rows; {advice}"
    halves = np.array_split(judge.chosen, 2, axis=1)
    if share := judge.disputed(map(judge.together, halves)):
        return f"the clustering of about {share:.0%} of the rows was still changing; {advice}"
    if judge.outdone():
        return f"the chains are stuck, for a fresh start finds a better clustering; {_USE_DEFAULTS}"
    return None


def _is_idle(tally: dict[str, list[int]]) -> bool:
    """A scan that moves no row may only be sure of itself; refused proposals alone show nothing."""
    return not _SCANS & tally.keys() and not any(accepted for _, accepted in tally.values())


class _Judge:
    def __init__(self, job: Job, draws: Draws) -> None:
        self._job, self._draws = job, draws
        chains, kept, rows = draws.partitions.shape
        per_chain = spaced(kept, _DRAWS_PER_CHAIN)
        self.chosen: Labels = kept * np.arange(chains, dtype=np.int32)[:, None] + per_chain
        sampled = np.random.default_rng(0).choice(rows, min(rows, _ROWS), replace=False)
        self._items = np.sort(sampled).astype(np.int32)
        self._noise = 0.7 / np.sqrt(len(per_chain))

    def together(self, chosen: Labels) -> Floats:
        partitions = self._draws.partitions.reshape(-1, len(self._job.rows))
        chosen = chosen.ravel() if chosen.size else self.chosen.ravel()
        return core.coclustering(partitions, chosen, self._items, 1)

    def disputed(self, opinions: Iterable[Floats]) -> float:
        """The share of rows on whose companions the co-clustering matrices differ, or 0 if it
        is too small to matter."""
        least, most = np.ones(1), np.zeros(1)
        for opinion in opinions:
            least, most = np.minimum(least, opinion), np.maximum(most, opinion)
        moderate = min(_FULL_GAP, _MODERATE_GAP + self._noise)
        for gap, enough in ((moderate, _MANY_ROWS), (_FULL_GAP, _FEW_ROWS)):
            pairs = (most - least > gap).sum(axis=1)
            if (share := np.mean(pairs >= _COMPANION_SHARE * most.sum(axis=1))) >= enough:
                return float(share)
        return 0

    def outdone(self) -> bool:
        """Chains from one start can all be stuck in one place, and so agree. A few sweeps of the
        default sampler then reach another clustering, likelier than any that they saw."""
        seen = self._draws.trace[..., _LOG_JOINT]
        counts = self._draws.trace[..., 0]
        # On large data that costs as much as a start, so there the chains must look frozen.
        if self.automatic or (len(self._job.rows) > _WITNESS_ROWS and np.ptp(counts, axis=1).any()):
            return False
        witness = self._automatic_job.chain(self._job.chains, Bookmark())
        trace, partitions, *_ = witness.advance(0, 2 * _WITNESS_SWEEPS, _WITNESS_SWEEPS, 1, 1, 1, 1)
        if trace.reshape(_WITNESS_SWEEPS, -1)[:, _LOG_JOINT].min() <= seen.max():
            return False
        every = np.arange(_WITNESS_SWEEPS, dtype=np.int32)
        opinion = core.coclustering(partitions, every, self._items, 1)
        return self.disputed([opinion, self.together(self.chosen)]) > 0

    @cached_property
    def automatic(self) -> bool:
        return repr(self._job.moves) == repr(self._automatic_job.moves)

    @cached_property
    def _automatic_job(self) -> Job:
        job = self._job
        moves = moves_for("auto", len(job.rows), job.encoding.shape, job.prior)
        return dataclasses.replace(job, moves=moves)
