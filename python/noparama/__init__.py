"""Bayesian nonparametric mixtures with exact, fast samplers."""

import importlib
from types import ModuleType

from noparama import comparison, datasets, metrics, models, priors, samplers
from noparama._backend import instruction_set
from noparama._fit import Fit
from noparama._fit_file import load
from noparama._membership import Membership
from noparama._run import interrupted_fit, run
from noparama.comparison import compare
from noparama.io import read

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


def __getattr__(name: str) -> ModuleType:
    # scikit-learn is optional and slow to import.
    if name == "sklearn":
        return importlib.import_module("noparama.sklearn")
    raise AttributeError(f"module 'noparama' has no attribute {name!r}")
