"""A fit that was stopped during burn-in."""

from typing import Any

from noparama._fit import Fit
from noparama._sampling._draws import Draws

_NEED_NO_DRAWS = frozenset(
    ["extend", "model", "partitions", "prior", "save", "seconds", "seed", "stopped_early", "trace"]
)


class UnsampledFit(Fit):
    """It has no draws to summarise yet, but can be saved and extended."""

    def __getattribute__(self, name: str) -> Any:
        if not name.startswith("_") and name not in _NEED_NO_DRAWS and hasattr(Fit, name):
            raise ValueError(f"{name} needs draws. {self!r}")
        return super().__getattribute__(name)

    def __repr__(self) -> str:
        return (
            f"This fit stopped before its first draw, after {self._draws.sweeps:,} sweeps with a "
            f"burn-in of {self._job.burn:,}; extend it to go on."
        )

    def _repr_html_(self) -> str:
        return f"<p>{self!r}</p>"


def fit_type(draws: Draws) -> type[Fit]:
    return Fit if draws.trace.size else UnsampledFit
