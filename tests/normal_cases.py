"""Small normal problems, with marginal likelihoods from SciPy."""

from typing import NamedTuple

import numpy as np
from scipy import integrate, special, stats

from noparama import models


class Case(NamedTuple):
    data: np.ndarray
    model: models.Model
    log_marginal: object


FIVE = np.array([-1.3, -0.8, 0.2, 1.1, 2.4])
PLANE = np.array([[-1.2, 0.4], [-0.7, 1.1], [0.3, -0.2], [1.4, -1.0], [2.0, 0.8]])


def niw_log_marginal(x, mean, kappa, dof, scale, rounding=0.0):
    x = x.reshape(len(x), -1)
    n, d = x.shape
    scale = np.asarray(scale) * (1 if np.ndim(scale) == 2 else np.eye(d))
    centred, offset = x - x.mean(axis=0), x.mean(axis=0) - mean
    updated = scale + centred.T @ centred + kappa * n / (kappa + n) * np.outer(offset, offset)
    updated += n * rounding * np.eye(d)
    return (
        special.multigammaln((dof + n) / 2, d)
        - special.multigammaln(dof / 2, d)
        + dof / 2 * np.linalg.slogdet(scale)[1]
        - (dof + n) / 2 * np.linalg.slogdet(updated)[1]
        + d / 2 * np.log(kappa / (kappa + n))
        - n * d / 2 * np.log(np.pi)
    )


def known_variance_log_marginal(x, variance, mean, mean_variance):
    n = len(x)
    covariance = np.kron(np.eye(n), variance) + np.kron(np.ones((n, n)), mean_variance)
    return stats.multivariate_normal(np.tile(mean, n), covariance).logpdf(x.ravel())


def independent_log_marginal(x, mean, mean_variance, dof, scale):
    def given(variance):
        likelihood = np.exp(known_variance_log_marginal(x, variance, mean, mean_variance))
        return likelihood * stats.invgamma.pdf(variance, dof / 2, scale=scale / 2)

    return np.log(
        integrate.fixed_quad(np.vectorize(lambda t: given(np.exp(t)) * np.exp(t)), -5, 7, n=60)[0]
    )


def _case(data, model, log_marginal, **stated):
    known = {}

    def block(items):
        if tuple(items) not in known:
            known[tuple(items)] = log_marginal(data[items], **stated)
        return known[tuple(items)]

    return Case(data, model(**stated), block)


def gaussian(data, **stated):
    return _case(data, models.Gaussian, niw_log_marginal, **stated)


def gaussian_mean(data, **stated):
    return _case(data, models.GaussianMean, known_variance_log_marginal, **stated)


CONJUGATE = gaussian(FIVE, mean=0, kappa=0.5, dof=4, scale=2)
CONJUGATE_PLANE = gaussian(PLANE, mean=[0.2, 0], kappa=0.4, dof=4.5, scale=[[2, 0.6], [0.6, 1.5]])
KNOWN_VARIANCE_PLANE = gaussian_mean(
    PLANE, variance=[[0.8, -0.2], [-0.2, 0.5]], mean=[0, 0.3], mean_variance=[[2, 0.5], [0.5, 1]]
)
NONCONJUGATE = _case(
    FIVE,
    models.IndependentGaussian,
    independent_log_marginal,
    mean=0.2,
    mean_variance=3,
    dof=4,
    scale=2,
)
