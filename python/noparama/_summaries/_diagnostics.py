"""R-hat and effective sample sizes of traces, through ArviZ."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from arviz_stats.base.array import array_stats

from noparama._extras import require
from noparama._types import Column

if TYPE_CHECKING:
    from xarray import DataTree

# ArviZ has no annotations.
_arviz: Any = array_stats
_AXES = {"chain_axis": 0, "draw_axis": 1}


def diagnostics(traces: Mapping[str, Column]) -> pd.DataFrame:
    rows = [_measures(np.asarray(trace, np.float64)) for trace in traces.values()]
    return pd.DataFrame(rows, index=list(traces), columns=["r_hat", "ess_bulk", "ess_tail"])


def to_arviz(traces: Mapping[str, Column]) -> "DataTree":
    # A tree reads a slash in a name as a path.
    posterior = {name.replace("/", "\N{DIVISION SLASH}"): t.copy() for name, t in traces.items()}
    tree: DataTree = require("arviz_base", "arviz").from_dict({"posterior": posterior})
    return tree


def _measures(trace: Column) -> tuple[float, float, float]:
    chains, draws = trace.shape
    if draws < (8 if chains == 1 else 4):
        return np.nan, np.nan, np.nan
    # Sums taken in another order differ in their last digits, which ranks would magnify.
    noise = 1e-12 * np.abs(trace).max()
    if np.ptp(trace) <= noise:
        return 1.0, trace.size, trace.size
    if np.ptp(trace, axis=1).max() <= noise:
        return np.inf, chains, chains
    # R-hat needs two chains, so the halves of a single one are compared.
    compared = trace[0, draws % 2 :].reshape(2, -1) if chains == 1 else trace
    # A trace with two values can be constant once it is folded about its median.
    with np.errstate(divide="ignore", invalid="ignore"):
        r_hats = [_arviz.rhat(compared, method=m, **_AXES) for m in ("z_scale", "folded")]
        bulk = _arviz.ess(trace, method="bulk", **_AXES)
        tail = _arviz.ess(trace, method="tail", prob=(0.05, 0.95), **_AXES)
    return float(np.fmax(*r_hats)), float(bulk), float(tail)
