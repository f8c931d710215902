"""The encoding of the models whose components have a mean and a covariance."""

from dataclasses import dataclass

import numpy as np

from noparama._types import Floats, Name
from noparama.models._scaled_encoding import ScaledEncoding

VARIANCES = ("scale", "mean_variance")


@dataclass(frozen=True, eq=False)
class NormalEncoding(ScaledEncoding):
    layout: tuple[str, ...]
    """The family's hyperparameters in order. Those in VARIANCES have an entry for each column."""

    def describe(self, parameters: Floats) -> dict[str, Floats]:
        d = len(self.scaling.positions)
        factors = np.zeros((len(parameters), d, d))
        factors[:, *np.tril_indices(d)] = parameters[:, d:]
        factors *= self.scaling.spread[:, None]
        return {
            "mean": self.scaling.centre + self.scaling.spread * parameters[:, :d],
            "sd": np.linalg.norm(factors, axis=2),
            "covariance": factors @ factors.transpose(0, 2, 1),
        }

    def learnt(self, hyperparameters: Floats) -> dict[str, Floats]:
        traces: dict[str, Floats] = {}
        for name in self.layout:
            units = self._variance_units() if name in VARIANCES else np.ones(1)
            entries, hyperparameters = np.split(hyperparameters, [len(units)], axis=-1)
            traces |= self._traces(name, entries * units)
        return traces

    def imputed(self) -> tuple[Name, ...]:
        return self.used()

    def _variance_units(self) -> Floats:
        return self.scaling.spread**2
