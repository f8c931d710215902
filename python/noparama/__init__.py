"""Bayesian nonparametric mixtures with exact, fast samplers."""

from noparama import datasets, metrics, models, priors, samplers
from noparama._backend import instruction_set
from noparama._fit import Fit
from noparama._membership import Membership
from noparama._run import run
from noparama.io import read

__all__ = [
    "Fit",
    "Membership",
    "datasets",
    "instruction_set",
    "metrics",
    "models",
    "priors",
    "read",
    "run",
    "samplers",
]
