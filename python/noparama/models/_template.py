"""Shifted copies of a reference point cloud."""

from dataclasses import dataclass

import numpy as np

from noparama._settings import Settings
from noparama._table import Table, as_table
from noparama._types import Floats
from noparama.models._base import Encoding
from noparama.models._placed import Placed, PlacedEncoding, require_columns


@dataclass(frozen=True, eq=False)
class TemplateEncoding(PlacedEncoding):
    centroid: Floats
    """Of the reference. The core's copy is centred, so its shifts are those of the centroid."""

    def describe(self, parameters: Floats) -> dict[str, Floats]:
        shift = self.scaling.centre - self.centroid + self.radius * parameters[:, :-1]
        return {"shift": shift, "sd": self._sd(parameters)}


@dataclass(frozen=True, repr=False)
class Template(Placed):
    """Shifted copies of a point cloud in two or three dimensions: a row is a random one of
    `points`, plus its cluster's shift, plus normal noise. Not conjugate.

    Args:
        points: The reference, as an array, a table or a path, with its columns in the data's order.
        sd: The noise's standard deviation, if it is known.
        shape, rate: Otherwise each copy has its own variance, from InvGamma(shape, rate).
        centre, radius: The ball in which copies are expected. The default just holds the data.
    """

    points: object = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.points is None:
            raise ValueError(
                "Template needs points, the reference cloud: "
                "pass model=noparama.models.Template(points) with an array, a table or a path"
            )
        try:
            self._freeze("points", _reference(as_table(self.points)))
        except (TypeError, ValueError) as error:
            raise ValueError(f"points: {error}") from None

    def _encoding(self, table: Table) -> Encoding:
        points = np.array(self.points)
        require_columns(table, points.shape[1], f"points has {points.shape[1]} columns")
        centroid = points.mean(axis=0)
        scaling, values = self._frame(table, np.hypot.reduce(points - centroid, axis=1).max())
        values |= {"points": (points - centroid) / scaling.spread, "columns": len(centroid)}
        return TemplateEncoding(Settings("template", values), table.names, (), scaling, centroid)

    def __repr__(self) -> str:
        shown = f"<{len(np.array(self.points))} points>"
        return super().__repr__().replace(repr(self.points), shown)


def _reference(table: Table) -> Floats:
    if len(table.names) not in (2, 3):
        raise ValueError(f"expected two or three columns, not {len(table.names)}")
    points = np.column_stack([table.numbers(j) for j in range(len(table.names))])
    if (gaps := np.isnan(points)).any():
        raise ValueError(f"{table.locate(*np.argwhere(gaps)[0])} is missing")
    return points
