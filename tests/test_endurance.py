"""Running statistics against recomputed ones. The log joint of a draw comes from the former."""

import numpy as np
import pytest
from harness import partition_prior
from normal_cases import niw_log_marginal

import noparama as nop
from noparama.priors import DirichletProcess

pytestmark = pytest.mark.filterwarnings("ignore:.*converge")
STATED = {"mean": 0, "kappa": 0.01, "dof": 4}
PRIOR = DirichletProcess(1)


def assert_log_joints(x, scale, tolerance, **options):
    model = nop.models.Gaussian(scale=scale, **STATED)
    fit = nop.run(x, model, prior=PRIOR, chains=1, seed=0, **options)
    assert len(np.unique(fit.partitions[0], axis=0)) > 1
    for labels, running in zip(fit.partitions[0], fit.trace["log_joint"][0], strict=True):
        sizes = np.bincount(labels)
        blocks = (
            niw_log_marginal(x[labels == k], scale=scale, **STATED) for k in range(len(sizes))
        )
        fresh = sum(blocks) + np.log(partition_prior(PRIOR, tuple(sizes)))
        assert running == pytest.approx(fresh, abs=tolerance)


def test_after_a_million_sweeps():
    x = np.random.default_rng(0).normal(size=(8, 2))
    assert_log_joints(x, 1, 1e-9, sampler="algorithm3", burn=1_000_000, draws=200)


@pytest.mark.parametrize("sampler", ["auto", "algorithm3", "jain_neal", "slice"])
def test_on_nearly_collinear_data(sampler):
    x = np.random.default_rng(0).normal(size=(60, 2)) @ [[1, 1], [0, 1e-4]]
    scale = np.array([[1, 1], [1, 1 + 1e-8]])
    assert_log_joints(x, scale, 1e-3, sampler=sampler, burn=2000, draws=200)


@pytest.mark.parametrize("sampler", ["auto", "algorithm3"])
def test_after_a_far_outlier_has_left_a_cluster(sampler):
    x = np.append(np.random.default_rng(0).normal(size=40), 1e9)
    assert_log_joints(x, 1, 1e-6, sampler=sampler, init=1, burn=0, draws=100)
