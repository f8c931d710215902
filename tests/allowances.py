"""A stated Gaussian with the allowances that only the defaults get."""

import dataclasses

import numpy as np

from noparama.models import Gaussian

FAR = {"kappa": 0.05, "dof": 3, "scale": 0.2}


@dataclasses.dataclass(frozen=True, repr=False)
class Allowing(Gaussian):
    rounding: tuple = ()
    far_share: float = 0

    def _encoding(self, table):
        return self._stated_encoding(table)

    def _stated_encoding(self, table):
        encoding = super()._stated_encoding(table)
        values = encoding.family.values
        values["rounding"] = self.rounding
        if self.far_share:
            far = FAR | {"scale": FAR["scale"] * np.eye(len(self.rounding))}
            values |= {f"far_{key}": value for key, value in far.items()}
            values["far_share"] = self.far_share
        return encoding
