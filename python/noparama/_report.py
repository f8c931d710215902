"""The print-out of a fit."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from noparama._fit import Fit


def summary(fit: "Fit") -> str:
    chains, draws = fit.trace["n_clusters"].shape
    sizes = np.bincount(fit.labels)
    likely = {k: p for k, p in fit.n_clusters_posterior.items() if p >= 0.02}
    lines = [
        f"{fit.n_clusters} cluster{'s' * (fit.n_clusters != 1)} in {len(fit.labels):,} rows",
        f"Model: {fit.model!r} under {fit.prior!r}",
        f"Sampling: {chains} × {draws:,} draws in {fit.seconds:.2g} s",
        "Sizes: " + ", ".join(map(str, sizes[:20])) + ", ..." * (len(sizes) > 20),
        "Occupied clusters per draw: " + ", ".join(f"{k} ({p:.0%})" for k, p in likely.items()),
    ]
    lines += [f"Left out: column {name!r}, {why}" for name, why in fit._job.encoding.left_out]
    if fit.stopped_early:
        lines.append("Stopped early: the time ran out")
    if fit._truth is not None:
        lines.append("Scores: " + ", ".join(f"{k} {v:.3f}" for k, v in fit.scores.items()))
    return "\n".join(lines)
