"""Runs several samplers over several data sets, and sums the results up."""

from noparama.comparison._compare import compare
from noparama.comparison._summary import plot, summarise

__all__ = ["compare", "plot", "summarise"]
