import numpy as np
import pytest
from harness import joint_weights, partitions
from normal_cases import CONJUGATE, FIVE, NONCONJUGATE, gaussian, independent_log_marginal
from scipy import integrate, stats
from sklearn.mixture import GaussianMixture

import noparama as nop
from noparama.priors import DirichletProcess, FiniteMixture, Gamma, PitmanYor

PRIORS = [DirichletProcess(Gamma(2, 2)), PitmanYor(0.7, 0.3), FiniteMixture([0.2, 0.3, 0.3, 0.2])]
POINTS = np.array([-3.0, -1.0, 0.6, 2.5])


def enumerated(log_marginal_with, log_marginal, prior):
    """The predictive density at POINTS, and the chance of a new cluster there."""
    evidence = joint_weights(5, log_marginal, prior).sum()
    joint = np.array([joint_weights(6, log_marginal_with(point), prior) for point in POINTS])
    alone = (partitions(6) == partitions(6)[:, -1:]).sum(axis=1) == 1
    return joint.sum(axis=1) / evidence, joint @ alone / joint.sum(axis=1)


def conjugate_with(point):
    return gaussian(np.append(FIVE, point), mean=0, kappa=0.5, dof=4, scale=2).log_marginal


def nonconjugate_with(point):
    data = np.append(FIVE, point)
    return lambda items: (
        independent_log_marginal(data[items], 0.2, 3, 4, 2)
        if 5 in items
        else NONCONJUGATE.log_marginal(items)
    )


@pytest.mark.parametrize(
    ("case", "extended", "prior"),
    [
        *((CONJUGATE, conjugate_with, p) for p in PRIORS),
        (NONCONJUGATE, nonconjugate_with, PRIORS[1]),
    ],
)
def test_density_and_novelty_match_enumeration(case, extended, prior):
    density, novelty = enumerated(extended, case.log_marginal, prior)
    fit = nop.run(case.data, case.model, prior=prior, draws=512, thin=5, seed=1)
    np.testing.assert_allclose(fit.density(POINTS), density, rtol=0.08)
    np.testing.assert_allclose(fit.novelty(POINTS), novelty, atol=0.03)


@pytest.mark.parametrize("prior", PRIORS)
def test_samples_follow_the_density(prior):
    fit = nop.run(FIVE, CONJUGATE.model, prior=prior, seed=1)
    grid = np.sinh(np.linspace(-6, 6, 2001))
    mass = integrate.cumulative_trapezoid(fit.density(grid), grid, initial=0)
    assert mass[-1] == pytest.approx(1, abs=1e-3)
    assert (
        stats.kstest(fit.sample(20_000, seed=1), lambda x: np.interp(x, grid, mass)).statistic
        < 0.02
    )


def test_membership_on_many_rows_matches_maximum_likelihood():
    rng = np.random.default_rng(0)
    x = rng.normal(np.where(rng.random(5000) < 0.7, 0, 4))
    fit = nop.run(x, prior=FiniteMixture([0, 1]), draws=200, burn=100, seed=1)
    grid = np.linspace(-1, 5, 50)
    likeliest = GaussianMixture(2, means_init=[[0], [4]], tol=1e-8).fit(x[:, None])
    np.testing.assert_allclose(
        fit.predict_proba(grid), likeliest.predict_proba(grid[:, None]), atol=0.025
    )
    assert fit.predict([0, 4]).tolist() == [0, 1]
    with_first_row = (fit.partitions == fit.partitions[..., [x.argmin()]]).mean(axis=(0, 1))
    np.testing.assert_allclose(fit.probabilities[:, 0], with_first_row, atol=0.1)


def test_the_band_carries_the_uncertainty_of_the_weights():
    """The shapes are all but known, so the density at a centre varies only with its weight."""
    x = np.random.default_rng(0).normal(np.repeat([0.0, 50.0], [80, 20]))
    model = nop.models.GaussianMean(variance=1, mean=25, mean_variance=1000)
    fit = nop.run(x, model, prior=FiniteMixture([0, 1]), seed=1)
    band = np.ravel(fit.density_band(x[:80].mean(), level=0.9))
    expected = stats.beta(81, 21).interval(0.9)
    np.testing.assert_allclose(band / stats.norm.pdf(0), expected, atol=0.02)
    with pytest.raises(ValueError, match="level must be between 0 and 1"):
        fit.density_band(0, level=95)


def test_columns_that_were_left_out_are_sampled_too():
    x = nop.datasets.two_gaussians()[0]
    fit = nop.run(np.column_stack([x, x @ [2, 3] + 1, np.full(200, 7)]), draws=50, seed=1)
    drawn = fit.sample(100, seed=1)
    np.testing.assert_allclose(drawn[:, 2], drawn[:, :2] @ [2, 3] + 1, atol=1e-9)
    assert (drawn[:, 3] == 7).all()


def test_a_scalar_of_any_kind_is_one_row():
    fit = nop.run(nop.datasets.galaxy(), seed=1)
    for scalar in (20, 20.0, np.float32(20), np.array(20.0)):
        assert fit.density(scalar).tolist() == fit.density([20.0]).tolist()
