"""Pictures of a fit. Each is a function of the fit and of the Axes to draw on, if any."""

from typing import TYPE_CHECKING, Any

from noparama import _checks
from noparama._plots import chains, data

if TYPE_CHECKING:
    from noparama._fit import Fit

_KINDS = {
    "fit": data.most_telling,
    "density": data.density,
    "scatter": data.scatter,
    "pairs": data.pairs,
    "profile": data.profile,
    "trace": chains.trace,
    "n_clusters": chains.n_clusters,
    "coclustering": chains.coclustering,
}


def plot(fit: "Fit", kind: str | None, ax: Any) -> Any:
    kind = "fit" if kind is None else kind
    if not isinstance(kind, str) or kind not in _KINDS:
        raise _checks.unknown("kind of plot", kind, _KINDS)
    return _KINDS[kind](fit, ax)
