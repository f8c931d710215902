"""Lines and segments in the plane."""

from dataclasses import dataclass

from noparama._settings import Settings
from noparama._table import Table
from noparama._types import Floats
from noparama.models._base import Encoding
from noparama.models._placed import Placed, PlacedEncoding, require_columns


@dataclass(frozen=True, eq=False)
class LineEncoding(PlacedEncoding):
    def describe(self, parameters: Floats) -> dict[str, Floats]:
        described = {
            "angle": parameters[:, 2],
            "point": self.scaling.centre + self.radius * parameters[:, :2],
            "sd": self._sd(parameters),
        }
        if self.family.values["segments"]:
            described["length"] = self.radius * parameters[:, 3]
        return described


@dataclass(frozen=True, repr=False)
class Line(Placed):
    """Lines of any direction in the plane, with normal noise across the line. Not conjugate.

    Args:
        segments: Whether each line has ends of its own, instead of crossing all the data.
        sd: The noise's standard deviation, if it is known.
        shape, rate: Otherwise each line has its own variance, from InvGamma(shape, rate).
        centre, radius: The disc in which lines are expected. The default just holds the data.
    """

    segments: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.segments not in (True, False):
            raise TypeError(f"segments must be True or False, not {self.segments!r}")

    def _encoding(self, table: Table) -> Encoding:
        require_columns(table, 2, "Line needs two columns, x and y")
        scaling, values = self._frame(table)
        values["segments"] = int(self.segments)
        return LineEncoding(Settings("line", values), table.names, (), scaling)
