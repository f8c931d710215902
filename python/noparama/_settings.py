"""The form in which families, partition priors and moves reach the core."""

from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from noparama import _limits

Values: TypeAlias = dict[str, ArrayLike]


@dataclass(frozen=True)
class Settings:
    """`name` is the one that the C++ file registers; values are checked and in encoded units."""

    name: str
    values: Values = field(default_factory=dict)
    parts: tuple["Settings", ...] = ()


# These may be tiny: they are places, or follow from the data alone.
_ANY_SIZE = ("mean", "rounding", "points", "far_kappa")


def check_proportions(settings: Settings) -> None:
    """Refuses hyperparameters whose products with the data would overflow or vanish."""
    for key, value in settings.values.items():
        size = np.abs(np.asarray(value, np.float64)).max(initial=0)
        least = 0 if size == 0 or key in _ANY_SIZE else 1 / _limits.PROPORTION
        if not least <= size <= _limits.PROPORTION:
            raise ValueError(
                f"{key.replace('_', ' ')} is out of all proportion: it is {size:g} "
                f"for standardised data, and the limit is a factor of {_limits.PROPORTION:g}"
            )
    for part in settings.parts:
        check_proportions(part)
