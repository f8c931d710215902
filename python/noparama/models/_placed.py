"""What Line and Template share: a shape, placed somewhere and blurred by normal noise."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from noparama import _checks
from noparama._settings import Values
from noparama._table import Table
from noparama._types import Floats
from noparama.models._base import Model
from noparama.models._hyperparameters import Learnable
from noparama.models._noise import learnt_scalars, noise_values
from noparama.models._scaled_encoding import ScaledEncoding
from noparama.models._scaling import Scaling, survey
from noparama.priors import _check_learnable

# In squared radii. It keeps the density finite when points lie exactly on their shape.
_LEAST_VARIANCE = 1e-16
# A row this many standard deviations from the centre does not count towards the radius.
_WILD = 10


def require_columns(table: Table, count: int, reason: str) -> None:
    if len(table.names) != count:
        raise ValueError(
            f"{reason}, but the data have {list(table.names)}. "
            "If one holds labels, name it with truth="
        )


@dataclass(frozen=True, eq=False)
class PlacedEncoding(ScaledEncoding):
    """All columns have one spread, the radius, so that angles and distances keep their meaning."""

    @property
    def radius(self) -> float:
        return float(self.scaling.spread[0])

    def learnt(self, hyperparameters: Floats) -> dict[str, Floats]:
        return learnt_scalars(self.family, hyperparameters, {"shape": 1, "rate": self.radius**2})

    def _sd(self, parameters: Floats) -> Floats:
        least = np.asarray(self.family.values["least_variance"])
        sd: Floats = self.radius * np.sqrt(least + parameters[:, -1])
        return sd


@dataclass(frozen=True, repr=False, kw_only=True)
class Placed(Model):
    sd: float | None = None
    shape: Learnable = None
    rate: Learnable = None
    centre: ArrayLike | None = None
    radius: float | None = None

    def __post_init__(self) -> None:
        for name in ("sd", "radius"):
            if getattr(self, name) is not None:
                _checks.positive(name, getattr(self, name))
        for name in ("shape", "rate"):
            _check_learnable(name, getattr(self, name))
            if self.sd is not None and getattr(self, name) is not None:
                raise ValueError(f"sd fixes the noise and {name} is for learning it: give only one")
        if self.centre is not None:
            self._freeze("centre", _checks.finite_array("centre", self.centre, 1))

    def _frame(self, table: Table, least_radius: float = 0) -> tuple[Scaling, Values]:
        """The scaling that puts the data in the unit ball, and the noise's settings."""
        found, columns = survey(table, False), len(table.names)
        centre, spread = found.scaling.centre, found.scaling.spread
        rows = np.nan_to_num(found.scaling.encode(table)) * spread
        varying = rows.any(axis=0)
        tame = rows[np.abs(rows).max(axis=1) <= _WILD * spread[varying].max(initial=0)]
        middle = (tame.min(axis=0, initial=0) + tame.max(axis=0, initial=0)) / 2
        if self.centre is None:
            centre = centre + middle
        elif np.shape(self.centre) in ((), (columns,)):
            stated = np.full(columns, self.centre)
            middle, centre = stated - centre, stated
        else:
            raise ValueError(f"centre has size {np.size(self.centre)}, not {columns}")
        reach = max(np.hypot.reduce(tame - middle, axis=1).max(initial=0), least_radius)
        radius = self.radius or reach or spread.max()

        scaling = Scaling(found.scaling.positions, centre, np.full(columns, radius))
        if self.sd is not None:
            known: Values = {"least_variance": (self.sd / radius) ** 2, "known_noise": 1}
            return scaling, noise_values(1, 1, 1) | known
        # At half a grid step, a cluster gains nothing by shrinking onto one row of the grid.
        grid = 3 * (found.rounding * (spread / radius) ** 2).min()
        least = max(grid, _LEAST_VARIANCE) if self.rate is None else 0
        values = noise_values(self.shape, self.rate, radius**2)
        return scaling, values | {"least_variance": least, "known_noise": 0}
