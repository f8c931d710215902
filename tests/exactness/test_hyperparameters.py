"""Geweke's test of learnt hyperparameters and nonconjugate parameters."""

import numpy as np
import pytest
from allowances import FAR, Allowing
from harness import assert_geweke, chinese_restaurant
from scipy import stats

from noparama.models import Gaussian, GaussianMean, IndependentGaussian, _hyperparameters
from noparama.priors import DirichletProcess, Gamma, PitmanYor

ALPHA = Gamma(2, 2)


def draw(prior, rng, size=None):
    return rng.gamma(prior.shape, 1 / prior.rate, size)


def normal_joint(draw_base, discount=0.0, rows=6):
    """`draw_base(rng)` returns the hyperparameters and a function that draws (mean, covariance)."""

    def draw_joint(rng):
        alpha = draw(ALPHA, rng)
        labels = chinese_restaurant(rows, alpha, rng, discount)
        hyperparameters, draw_cluster = draw_base(rng)
        clusters = [draw_cluster() for _ in range(labels.max() + 1)]
        means, factors = [m for m, _ in clusters], [np.linalg.cholesky(c) for _, c in clusters]
        data = np.array([means[k] + factors[k] @ rng.normal(size=len(means[k])) for k in labels])
        packed = [[*m, *f[np.tril_indices(len(m))]] for m, f in zip(means, factors, strict=True)]
        return data, labels, packed, [alpha, *hyperparameters]

    return draw_joint


def inverse_wishart(dof, diagonal, rng):
    drawn = np.atleast_2d(stats.invwishart.rvs(dof, np.diag(diagonal), random_state=rng))
    # Under the rare tiny dof, rounding would leave it singular.
    return drawn + 1e-12 * np.diag(drawn.diagonal())


def conjugate_base(dof, diagonal, kappa, rng):
    def draw_cluster():
        covariance = inverse_wishart(dof, diagonal, rng)
        return np.linalg.cholesky(covariance / kappa) @ rng.normal(size=len(diagonal)), covariance

    return [dof, *diagonal, kappa], draw_cluster


def default_base(d, kappa=_hyperparameters.DEFAULT_KAPPA):
    def draw_base(rng):
        dof = d - 1 + rng.lognormal(*_hyperparameters.default_log_dof(d))
        diagonal = dof * draw(_hyperparameters.DEFAULT_VARIANCE_SHARE, rng, d)
        return conjugate_base(dof, diagonal, draw(kappa, rng), rng)

    return draw_base


def stated_base(rng):
    return conjugate_base(
        1 + draw(Gamma(6, 1), rng), draw(Gamma(3, 2), rng, 2), draw(Gamma(2, 3), rng), rng
    )


STATED = Gaussian(0, kappa=Gamma(2, 3), dof=Gamma(6, 1), scale=Gamma(3, 2))


@pytest.mark.parametrize(("d", "sampler"), [(1, "auto"), (2, "auto")])
def test_default_priors(d, sampler):
    # Clusters are drawn so far apart that among fewer rows the partition would seldom move.
    joint = normal_joint(default_base(d), rows=20)
    assert_geweke(Gaussian(), DirichletProcess(ALPHA), sampler, joint)


@pytest.mark.parametrize(("d", "sampler"), [(2, "slice"), (5, "sams")])
def test_default_dof_and_scale(d, sampler):
    # The default kappa draws clusters so far apart that here the partition would hardly ever move.
    kappa = Gamma(0.5, 0.5)
    joint = normal_joint(default_base(d, kappa))
    assert_geweke(Gaussian(kappa=kappa), DirichletProcess(ALPHA), sampler, joint)


def test_gamma_priors_under_pitman_yor():
    assert_geweke(STATED, PitmanYor(ALPHA, 0.3), "algorithm8", normal_joint(stated_base, 0.3))


def test_clusters_of_the_far_base_have_no_say():
    def draw_base(rng):
        hyperparameters, near = stated_base(rng)
        _, far = conjugate_base(FAR["dof"], [FAR["scale"]] * 2, FAR["kappa"], rng)
        return hyperparameters, lambda: far() if rng.random() < 0.3 else near()

    model = Allowing(**vars(STATED), rounding=(0, 0), far_share=0.3)
    assert_geweke(model, DirichletProcess(ALPHA), "auto", normal_joint(draw_base))


def test_learnt_dof_with_a_fixed_scale():
    def draw_base(rng):
        return conjugate_base(1 + draw(Gamma(6, 1), rng), [1.0, 2.0], 0.5, rng)

    model = Gaussian(0, kappa=0.5, dof=Gamma(6, 1), scale=[1, 2])
    assert_geweke(model, DirichletProcess(ALPHA), "auto", normal_joint(draw_base))


@pytest.mark.parametrize("sampler", ["auto", "triadic", "slice"])
def test_independent_gaussian(sampler):
    def draw_base(rng):
        diagonal, variances = draw(Gamma(3, 2), rng, 2), draw(Gamma(4, 2), rng, 2)
        return [5, *diagonal, *variances], lambda: (
            rng.normal(0, np.sqrt(variances)),
            inverse_wishart(5, diagonal, rng),
        )

    model = IndependentGaussian(0, mean_variance=Gamma(4, 2), dof=5, scale=Gamma(3, 2))
    assert_geweke(model, DirichletProcess(ALPHA), sampler, normal_joint(draw_base))


def test_known_variance():
    def draw_base(rng):
        variance = draw(Gamma(2, 1), rng, 1)
        return variance, lambda: (rng.normal(0, np.sqrt(variance)), [[0.3]])

    model = GaussianMean(0.3, 0, Gamma(2, 1))
    assert_geweke(model, DirichletProcess(ALPHA), "auto", normal_joint(draw_base))


def test_the_test_rejects_a_wrong_prior():
    wrong = Gaussian(0, kappa=Gamma(2, 2), dof=Gamma(6, 1), scale=Gamma(3, 2))
    with pytest.raises(AssertionError, match="standard errors off"):
        assert_geweke(wrong, DirichletProcess(ALPHA), "auto", normal_joint(stated_base))
