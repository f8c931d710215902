"""Normal draws, and the triangular kernels at sizes that take each of their paths."""

import numpy as np
import pytest
from harness import FALSE_ALARM
from normal_cases import niw_log_marginal
from scipy import stats

from noparama import models
from noparama._backend import core
from noparama._table import as_table

SIZES = [5, 7, 8, 15, 16, 23, 33, 63, 100, 205]


def family_of(model, columns):
    return model._stated_encoding(as_table(np.zeros((1, columns)))).family


def test_normal_draws_follow_their_law_far_into_the_tails():
    count = 4_000_000
    gaps, standard = np.full((count, 1), np.nan), np.array([[0.0, 1.0]])
    z = core.simulate(family_of(models.Gaussian(), 1), standard, np.zeros(count, np.int32), gaps, 1)
    inner = np.linspace(-3.6, 3.6, 145)
    edges = np.r_[-np.inf, -4.2, -3.9, inner, 3.9, 4.2, np.inf]
    expected = count * np.diff(stats.norm.cdf(edges))
    assert stats.chisquare(np.histogram(z, edges)[0], expected).pvalue > FALSE_ALARM


@pytest.mark.parametrize("d", SIZES)
def test_marginals_and_predictives_agree_in_any_size(d):
    rng = np.random.default_rng(d)
    x = rng.normal(size=(d + 9, d)) @ rng.normal(size=(d, d))
    base = {"mean": 0.3, "kappa": 0.5, "dof": d + 2, "scale": 2}
    statistics = models.Gaussian(**base).statistics(x[1:])
    given = niw_log_marginal(x[1:], **base)
    assert statistics.log_marginal() == pytest.approx(given, rel=1e-10)
    assert statistics.log_predictive(x[:1]) == pytest.approx(niw_log_marginal(x, **base) - given)


@pytest.mark.parametrize("d", SIZES)
def test_drawn_covariances_agree_with_their_scale_in_any_size(d):
    root = np.random.default_rng(d).normal(size=(d, 2 * d))
    covariance, dof = root @ root.T / d, 1e9
    family = family_of(models.Gaussian(mean=0, kappa=1, dof=dof, scale=dof * covariance), d)
    hyperparameters = np.r_[dof, dof * covariance.diagonal(), 1][None]
    packed = core.draw_prior_parameters(family, hyperparameters, 1)
    assert packed[d:] == pytest.approx(np.linalg.cholesky(covariance)[np.tril_indices(d)], abs=1e-3)
