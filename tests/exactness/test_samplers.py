"""Every sampler, prior and kind of model against the enumerated posterior."""

import numpy as np
import pytest
from harness import (
    LOOKING_AHEAD,
    REWEIGHING,
    assert_exact,
    assert_matches,
    exact_posterior,
    partition_prior,
    partitions,
    sample,
)
from normal_cases import (
    CONJUGATE,
    CONJUGATE_PLANE,
    FIVE,
    KNOWN_VARIANCE_PLANE,
    NONCONJUGATE,
    gaussian,
)

import noparama as nop
from noparama import samplers
from noparama._sampling._schedule import NAMES
from noparama.priors import DirichletProcess, FiniteMixture, Gamma, PitmanYor

PRIORS = {
    "dp": DirichletProcess(0.7),
    "py": PitmanYor(0.4, 0.3),
    "mfm": FiniteMixture([0.1, 0.2, 0.3, 0.4], gamma=0.8),
}
CASES = {"conjugate": CONJUGATE, "nonconjugate": NONCONJUGATE}
BARE = [
    samplers.RandomSplit(proposals=4),
    samplers.JainNeal(2, proposals=4),
    samplers.Sams(proposals=4),
    samplers.Triadic(0.3, proposals=4),
    samplers.SmartDumb(proposals=6),
]
UNCOLLAPSED = [
    samplers.RandomSplit(proposals=4, collapsed=False),
    samplers.JainNeal(2, proposals=4, collapsed=False),
    samplers.Sams(proposals=4, collapsed=False),
    samplers.Triadic(0.3, proposals=4, collapsed=False),
]
CONJUGATE_ONLY = ["algorithm2", "algorithm3", "sdds", BARE[-1]]


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize("sampler", [*NAMES, *BARE], ids=str)
def test_exact_or_refused(sampler, prior, case):
    if (sampler == "blocked" and prior != "dp") or (
        sampler in CONJUGATE_ONLY and case == "nonconjugate"
    ):
        with pytest.raises(ValueError, match=r"needs a .*These work here: auto, .*algorithm8"):
            sample(FIVE, CASES[case].model, PRIORS[prior], sampler)
    else:
        assert_exact(*CASES[case], PRIORS[prior], sampler)


@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize("sampler", UNCOLLAPSED, ids=str)
def test_uncollapsed_moves_on_a_conjugate_model(sampler, prior):
    assert_exact(*CONJUGATE_PLANE, PRIORS[prior], sampler)


@pytest.mark.parametrize("alpha", [0.7, Gamma(2, 1.5)], ids=str)
@pytest.mark.parametrize("sampler", NAMES)
def test_two_dimensions(sampler, alpha):
    assert_exact(*CONJUGATE_PLANE, DirichletProcess(alpha), sampler)


@pytest.mark.parametrize(
    "prior",
    [
        DirichletProcess(Gamma(1, 1)),
        PitmanYor(Gamma(2, 2), 0.2),
        PitmanYor(-0.1, 0.3),
        FiniteMixture(),
    ],
    ids=str,
)
@pytest.mark.parametrize("sampler", ["auto", "algorithm3", "sams", "slice"])
def test_more_priors(sampler, prior):
    assert_exact(*CONJUGATE, prior, sampler)


@pytest.mark.parametrize("sampler", ["algorithm2", "algorithm3", "jain_neal", "slice"])
def test_known_variance(sampler):
    assert_exact(*KNOWN_VARIANCE_PLANE, PRIORS["dp"], sampler)


@pytest.mark.parametrize("columns", [3, 4, 9])
@pytest.mark.parametrize("sampler", ["auto", "slice", LOOKING_AHEAD, REWEIGHING])
def test_more_dimensions(sampler, columns):
    data = np.random.default_rng(columns).normal(size=(5, columns)) / 2
    case = gaussian(data, mean=0, kappa=2, dof=columns + 6, scale=3)
    assert_exact(*case, PRIORS["dp"], sampler)


def test_a_list_of_samplers():
    mixed = [samplers.Sams(), "slice", samplers.Algorithm8(1), "blocked", UNCOLLAPSED[3]]
    assert_exact(*CONJUGATE, PRIORS["dp"], mixed)


@pytest.mark.parametrize("rows", [2, 3])
@pytest.mark.parametrize("sampler", BARE, ids=str)
def test_too_few_rows_for_all_anchors(sampler, rows):
    assert_exact(FIVE[:rows], CONJUGATE.model, CONJUGATE.log_marginal, PRIORS["dp"], sampler)


def test_a_large_discount_is_served_by_auto_and_refused_by_slice():
    assert_exact(*CONJUGATE, PitmanYor(0.2, 0.7), "auto")
    with pytest.raises(ValueError, match="discount above"):
        nop.run(FIVE, prior=PitmanYor(1, 0.7), sampler="slice")


@pytest.mark.parametrize("prior", [*PRIORS.values(), DirichletProcess(Gamma(1, 1))], ids=str)
def test_the_harness_priors_sum_to_one(prior):
    total = sum(partition_prior(prior, tuple(np.bincount(row))) for row in partitions(6))
    assert total == pytest.approx(1)


def test_the_harness_rejects_a_slightly_wrong_target():
    drawn = sample(FIVE, CONJUGATE.model, DirichletProcess(0.7), "algorithm3").partitions
    right, wrong = (
        exact_posterior(5, CONJUGATE.log_marginal, DirichletProcess(alpha)) for alpha in (0.7, 0.77)
    )
    assert np.abs(right - wrong).sum() / 2 < 0.04
    with pytest.raises(AssertionError, match="standard errors off"):
        assert_matches(drawn, wrong)
