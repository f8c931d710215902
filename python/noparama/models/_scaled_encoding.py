"""The encoding of numeric columns by a shift and a scale."""

from dataclasses import dataclass

from noparama._table import Table
from noparama._types import Column, Floats, Name
from noparama.models._base import Encoding
from noparama.models._scaling import Scaling


@dataclass(frozen=True, eq=False)
class ScaledEncoding(Encoding):
    scaling: Scaling

    def encode(self, table: Table) -> Floats:
        return self.scaling.encode(table)

    def decode(self, rows: Floats) -> dict[Name, Column]:
        return self.scaling.decode(rows, self.names)

    def log_jacobian(self, rows: Floats) -> Floats:
        return self.scaling.log_jacobian(rows)
