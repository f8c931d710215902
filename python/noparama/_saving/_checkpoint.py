"""Saves a run while it goes on."""

import time
import warnings

from noparama._fit import Fit
from noparama._sampling._job import Job
from noparama._types import FilePath
from noparama.models import Model

_SECONDS_APART = 1.0
# A file without draws can only be extended, so it is worth writing only in a long burn-in.
_SECONDS_APART_IN_BURN_IN = 10.0
_SHARE_OF_TIME = 0.05


class Checkpoint:
    """Does nothing without a path. A path that cannot be written is refused at once; a later
    failure, such as a full disk, only warns, so that it does not cost the run."""

    def __init__(self, path: FilePath | None) -> None:
        if path is not None:
            from noparama._saving._atomic import check_writable

            check_writable(path)
        self.path = path
        self._last = time.perf_counter()
        self._cost = 0.0

    def check_content(self, model: Model, job: Job) -> None:
        if self.path is not None:
            from noparama._saving._archive import flatten

            flatten((model, job.encoding, job.prior))

    def is_due(self, draws: int) -> bool:
        least = _SECONDS_APART if draws else _SECONDS_APART_IN_BURN_IN
        pause = max(least, self._cost / _SHARE_OF_TIME)
        return self.path is not None and time.perf_counter() - self._last >= pause

    def write(self, fit: Fit) -> None:
        if self.path is None:
            return
        began = time.perf_counter()
        try:
            fit.save(self.path)
        except OSError as error:
            warnings.warn(f"the checkpoint was not updated: {error}", stacklevel=2)
        self._last = time.perf_counter()
        self._cost = self._last - began
