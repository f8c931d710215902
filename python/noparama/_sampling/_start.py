"""Turns the `init` argument into each chain's first state."""

from numbers import Integral

import numpy as np

from noparama import _checks
from noparama._sampling._draws import Bookmark
from noparama._sampling._job import Job


class Start:
    def __init__(self, init: object, rows: int) -> None:
        self.clusters = 0
        """0 for the fast start, which finds its own."""
        self._stated: Bookmark | None = None
        if init is None:
            self._stated = Bookmark()
        elif isinstance(init, Integral):
            self.clusters = _checks.integer("init", init, 1, rows)
        else:
            names, labels = np.unique(_checks.per_row("init", init, rows), return_inverse=True)
            self.clusters, self._stated = len(names), Bookmark(labels=labels.astype(np.int32))

    def of_chain(self, job: Job, chain: int) -> Bookmark:
        if self._stated is not None:
            return self._stated
        order = np.random.default_rng(job.seed_sequence(chain, 0)).permutation(len(job.rows))
        return Bookmark(labels=(order % self.clusters).astype(np.int32))
