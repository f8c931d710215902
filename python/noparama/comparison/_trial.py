"""One run of a comparison, and the row that it gives."""

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

from noparama._run import run_quietly

Row: TypeAlias = dict[str, Any]

SCORES = ("purity", "rand", "adjusted_rand")
MEASURES = (*SCORES, "n_clusters", "seconds", "ess_per_second")
RESULT_COLUMNS = (*MEASURES, "converged", "seed", "error")


@dataclass(frozen=True, eq=False)
class Trial:
    """A callable, so that an executor passes it on without looking inside."""

    arguments: dict[str, Any]
    """All of `run`'s."""

    def __call__(self) -> Row:
        try:
            fit = run_quietly(**self.arguments)
            scores = dict.fromkeys(SCORES, math.nan) if fit._truth is None else fit.scores
            effective = fit.diagnostics.loc[["n_clusters", "entropy"], "ess_bulk"].min()
            return scores | {
                "n_clusters": fit.n_clusters,
                "seconds": fit.seconds,
                "ess_per_second": float(effective) / fit.seconds,
                "converged": fit.converged,
                "seed": fit.seed,
                "error": None,
            }
        except Exception as error:
            return failure(error)


def failure(error: BaseException) -> Row:
    return dict.fromkeys(RESULT_COLUMNS) | {"error": f"{type(error).__name__}: {error}"}
