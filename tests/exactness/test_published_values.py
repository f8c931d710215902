"""Values from the literature, and from exact enumeration elsewhere."""

import numpy as np
import pytest
from harness import assert_means, sample
from normal_cases import CONJUGATE, FIVE

import noparama as nop
from noparama.models import Gaussian, GaussianMean, IndependentGaussian
from noparama.priors import DirichletProcess, FiniteMixture, Gamma

NEAL = [-1.48, -1.40, -1.16, -1.08, -1.02, 0.14, 0.51, 0.53, 0.78]
MAIN_SAMPLERS = ["auto", "algorithm3", "sams", "slice"]


def count_shares(fit, counts):
    return (fit.trace["n_clusters"][..., None] == counts).mean(axis=1)


def test_five_point_marginal():
    assert CONJUGATE.model.statistics(FIVE).log_marginal() == pytest.approx(
        -10.9596529237, abs=1e-9
    )


@pytest.mark.parametrize("sampler", MAIN_SAMPLERS)
def test_five_point_cluster_counts(sampler):
    fit = sample(FIVE, CONJUGATE.model, DirichletProcess(0.7), sampler, draws=2000)
    exact = [0.12408, 0.41574, 0.34923, 0.10168, 0.00926]
    assert_means(count_shares(fit, range(1, 6)), exact, largest_error=0.004)


@pytest.mark.parametrize("sampler", ["algorithm2", "algorithm8", "triadic", "sdds", "informed"])
def test_neal_2000(sampler):
    fit = sample(NEAL, GaussianMean(0.01, 0, 1), DirichletProcess(1), sampler)
    found = np.column_stack([fit.trace["n_clusters"].mean(axis=1), count_shares(fit, range(3, 7))])
    assert_means(found, [4.471451, 0.06392, 0.49231, 0.35821, 0.07762], largest_error=0.01)


@pytest.fixture(scope="module")
def galaxy():
    return nop.datasets.galaxy().to_numpy()[:, 0]


@pytest.mark.parametrize("sampler", MAIN_SAMPLERS)
def test_galaxy_under_the_common_prior(galaxy, sampler):
    x = (galaxy - galaxy.mean()) / galaxy.std(ddof=1)
    fit = sample(x, Gaussian(0, 0.1, 3, 0.25), DirichletProcess(1), sampler, thin=3, draws=500)
    assert 7.0 < fit.trace["n_clusters"].mean() < 7.3


def test_miller_and_harrison_2018_table_1(galaxy):
    width = np.ptp(galaxy)
    model = IndependentGaussian(galaxy.min() + width / 2, width**2, 4, Gamma(0.2, 5 / width**2))
    fit = sample(galaxy, model, FiniteMixture([1] * 30), ["sams", "slice"], draws=1000, thin=5)
    found = [fit.n_components_posterior[k] for k in range(3, 11)]
    assert found == pytest.approx(
        [0.060, 0.134, 0.187, 0.194, 0.158, 0.110, 0.069, 0.040], abs=0.01
    )
