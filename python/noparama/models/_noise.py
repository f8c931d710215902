"""The prior σ² ~ InvGamma(shape, rate) of the noise around a line or a template."""

import numpy as np

from noparama._settings import Settings, Values
from noparama._types import Floats
from noparama.models._hyperparameters import Learnable
from noparama.priors import Gamma, _learnable_values

_DEFAULT_SHAPE = Gamma(2, 0.5)
# In encoded units. The small shape leaves the order of magnitude to the data.
_DEFAULT_RATE = Gamma(0.25, 1)
# Chains start from thin clusters, which merge more readily than a thick one splits.
_FIRST_RATE = 1e-3


def noise_values(shape: Learnable, rate: Learnable, unit: float) -> Values:
    """`unit` is the variance that is 1 once the data are encoded."""
    values = _learnable_values("shape", shape or _DEFAULT_SHAPE)
    if rate is not None:
        return values | _learnable_values("rate", rate, unit)
    return values | _learnable_values("rate", _DEFAULT_RATE) | {"rate": _FIRST_RATE}


def learnt_scalars(
    family: Settings, hyperparameters: Floats, units: dict[str, float]
) -> dict[str, Floats]:
    """Those of the hyperparameters, named in order by `units`, that are learnt."""
    entries = zip(units.items(), np.moveaxis(hyperparameters, -1, 0), strict=True)
    return {name: unit * x for (name, unit), x in entries if f"{name}_shape" in family.values}
