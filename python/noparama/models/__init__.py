"""Component families with their base measures.

A hyperparameter given as a number or array is fixed, in the data's own units; one given as
`priors.Gamma` is learnt; one left out gets a default that does not depend on the units.
"""

from noparama.models._base import Model
from noparama.models._categorical import Categorical
from noparama.models._counts import Multinomial, Poisson
from noparama.models._gaussian import Gaussian, GaussianMean, IndependentGaussian, StudentT
from noparama.models._line import Line
from noparama.models._mixed import Mixed
from noparama.models._regression import Regression
from noparama.models._statistics import Statistics
from noparama.models._template import Template

__all__ = [
    "Categorical",
    "Gaussian",
    "GaussianMean",
    "IndependentGaussian",
    "Line",
    "Mixed",
    "Model",
    "Multinomial",
    "Poisson",
    "Regression",
    "Statistics",
    "StudentT",
    "Template",
]
