"""Bayesian nonparametric mixtures with exact, fast samplers."""

import importlib
from typing import TYPE_CHECKING

from noparama import datasets, metrics, models, priors, samplers
from noparama._backend import instruction_set
from noparama._fit import Fit
from noparama._membership import Membership
from noparama._run import interrupted_fit, run
from noparama.io import read

if TYPE_CHECKING:
    from noparama import comparison
    from noparama import sklearn as sklearn
    from noparama._saving._fit_file import load
    from noparama.comparison import compare

__all__ = [
    "Fit",
    "Membership",
    "compare",
    "comparison",
    "datasets",
    "instruction_set",
    "interrupted_fit",
    "load",
    "metrics",
    "models",
    "priors",
    "read",
    "run",
    "samplers",
]


def __getattr__(name: str) -> object:
    # Imported on first use, to keep `import noparama` quick; scikit-learn is optional besides.
    if name in ("comparison", "sklearn"):
        return importlib.import_module(f"noparama.{name}")
    if name == "compare":
        return importlib.import_module("noparama.comparison").compare
    if name == "load":
        return importlib.import_module("noparama._saving._fit_file").load
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("noparama")
    raise AttributeError(f"module 'noparama' has no attribute {name!r}")
