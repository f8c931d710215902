"""The models of tables, with and without gaps, against enumeration and Geweke's test."""

import numpy as np
import pytest
from harness import LOOKING_AHEAD, REWEIGHING, Raw, assert_exact, assert_geweke, chinese_restaurant
from scipy import stats
from table_cases import CLOSED, COMPLETE, GAPPY, closed, product

from noparama import models, samplers
from noparama._sampling._schedule import NAMES
from noparama._settings import Settings
from noparama.models import _axis_gaussian as axis
from noparama.models import _hyperparameters as hyper
from noparama.priors import DirichletProcess, FiniteMixture, Gamma, PitmanYor

PRIOR = DirichletProcess(0.8)
MAIN = ["auto", "slice", samplers.Sams(proposals=4)]
PRUNED = Raw(samplers._repeated(Settings("slice", {"prune": 2, "threshold": 0.3}), 3))


def draws_for(name, sampler):
    """Moves that condition on parameters need more for the same precision."""
    slow = sampler in ("slice", "blocked", REWEIGHING) or (
        sampler != "auto" and "nonconjugate" in name
    )
    return 1200 if slow else 450


@pytest.mark.parametrize("sampler", MAIN, ids=str)
@pytest.mark.parametrize("name", [name for name in COMPLETE if name != "full"])
def test_without_gaps(name, sampler):
    assert_exact(*COMPLETE[name], PRIOR, sampler, draws=draws_for(name, sampler))


@pytest.mark.parametrize("sampler", MAIN, ids=str)
@pytest.mark.parametrize("name", GAPPY)
def test_with_gaps(name, sampler):
    assert_exact(*GAPPY[name], PRIOR, sampler, draws=draws_for(name, sampler))


@pytest.mark.parametrize(
    "sampler",
    [*(name for name in NAMES if name not in MAIN), PRUNED, LOOKING_AHEAD, REWEIGHING],
    ids=str,
)
def test_imputation_under_every_sampler(sampler):
    assert_exact(*GAPPY["mixed"], PRIOR, sampler, draws=draws_for("mixed", sampler))


@pytest.mark.parametrize("prior", [PitmanYor(0.4, 0.3), FiniteMixture([1, 2, 3], 0.8)], ids=str)
def test_imputation_under_other_priors(prior):
    assert_exact(*GAPPY["full"], prior, "auto", draws=600)


@pytest.mark.parametrize("gaps", [False, True])
def test_pruning_by_the_bounds_of_a_product(gaps):
    numbers = np.c_[[-2.1, -1.7, -1.2, -0.1, 1.3, 1.8, 2.3], [-1, -0.8, -1.1, 0, 0.7, 1.2, 0.9]]
    codes = np.c_[[0, 0, 0, 1, 1, 1, 1.0]]
    if gaps:
        numbers[1, 0] = numbers[4, 1] = codes[5, 0] = np.nan
    case = product(
        closed(numbers, *CLOSED["diag"][:2], mean=0, kappa=0.15, dof=60, scale=30),
        closed(codes, *CLOSED["categorical"][:2], concentration=8, levels=2),
    )
    fit = assert_exact(*case, DirichletProcess(0.3), PRUNED)
    rows, scored = fit._tally["slice_scored"]
    assert scored < rows


def draw(prior, rng, size=None):
    return rng.gamma(prior.shape, 1 / prior.rate, size)


def joint(draw_base):
    """`draw_base(rng)` returns the hyperparameters, and a function that draws a cluster: its packed
    parameters, and six rows. A quarter of the entries then go missing."""

    def draw_joint(rng):
        labels = chinese_restaurant(6, PRIOR.alpha, rng)
        hyperparameters, draw_cluster = draw_base(rng)
        packed, rows = zip(*(draw_cluster() for _ in range(labels.max() + 1)), strict=True)
        data = np.array(rows, float)[labels, np.arange(6)]
        data[rng.random(data.shape) < 0.25] = np.nan
        return data, labels, packed, [PRIOR.alpha, *hyperparameters]

    return draw_joint


def axis_base(variances, wide=False):
    share = axis.WIDE_VARIANCE_SHARE if wide else hyper.DEFAULT_VARIANCE_SHARE

    def draw_base(rng):
        dof, kappa = (
            draw(axis.DEFAULT_DOF, rng),
            draw(axis.WIDE_KAPPA if wide else hyper.DEFAULT_KAPPA, rng),
        )
        scale = dof * draw(share, rng, variances)
        relevant = rng.random(2) < (rng.random() if wide else 1)

        def draw_cluster():
            sd = np.sqrt(scale / np.maximum(rng.chisquare(dof, variances), 1e-60)) * np.ones(2)
            mean = rng.normal(0, sd / np.sqrt(np.where(relevant, kappa, 1e10)))
            return [*mean, *sd], rng.normal(mean, sd, (6, 2))

        return [dof, *scale, kappa, *(relevant if wide else ())], draw_cluster

    return draw_base


def poisson_base(rng):
    shape, rates = draw(Gamma(4, 2), rng), draw(Gamma(5, 6), rng, 2)

    def draw_cluster():
        means = rng.gamma(shape, 1 / rates)
        return np.log(means), rng.poisson(means, (6, 2))

    return [shape, *rates], draw_cluster


def categorical_base(rng):
    weights = draw(Gamma(4, 3), rng, 2)

    def draw_cluster():
        chances = [rng.dirichlet([weight] * 3) for weight in weights]
        return np.log(chances).ravel(), np.transpose([rng.choice(3, 6, p=p) for p in chances])

    return weights, draw_cluster


def student_base(rng):
    scale, kappa = draw(Gamma(3, 2), rng, 3), draw(Gamma(2, 3), rng)

    def draw_cluster():
        factor = np.linalg.cholesky(stats.invwishart.rvs(5, np.diag(scale), random_state=rng))
        mean = factor @ rng.normal(size=3) / np.sqrt(kappa)
        noise = rng.normal(size=(6, 3)) @ factor.T / np.sqrt(rng.chisquare(3, (6, 1)) / 3)
        return [*mean, *factor[np.tril_indices(3)]], mean + noise

    return [5, *scale, kappa], draw_cluster


LEARNT = {
    "diag": (models.Gaussian(covariance="diag"), axis_base(2)),
    "spherical": (models.Gaussian(covariance="spherical"), axis_base(1)),
    "poisson": (models.Poisson(Gamma(4, 2), Gamma(5, 6)), poisson_base),
    "categorical": (models.Categorical(Gamma(4, 3), range(3)), categorical_base),
    "student_t": (models.StudentT(3, 0, Gamma(2, 3), 5, Gamma(3, 2)), student_base),
}


@pytest.mark.parametrize("name", LEARNT)
def test_learnt_hyperparameters_with_gaps(name):
    model, draw_base = LEARNT[name]
    assert_geweke(model, PRIOR, "auto", joint(draw_base), replicates=1500)


def test_selection_of_relevant_columns(monkeypatch):
    monkeypatch.setattr(axis, "WIDE", 1)
    assert_geweke(models.Gaussian(covariance="diag"), PRIOR, "auto", joint(axis_base(2, wide=True)))
