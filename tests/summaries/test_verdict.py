import subprocess
import sys
import warnings

import numpy as np
import pytest

import noparama as nop
from noparama.priors import DirichletProcess
from noparama.samplers import RandomSplit

TWO = nop.datasets.two_gaussians()[0]


def quiet_run(*arguments, **options):
    with warnings.catch_warnings(action="error"):
        fit = nop.run(*arguments, seed=1, **options)
    assert fit.converged is True
    return fit


def assert_warns_once(reason, *arguments, **options):
    with pytest.warns(UserWarning, match=f"not converged: .*{reason}") as caught:
        fit = nop.run(*arguments, seed=1, **options)
    assert [warning.filename for warning in caught] == [__file__]
    assert fit.converged is False
    assert "Converged: NO" in repr(fit)


@pytest.mark.parametrize(
    ("name", "truth"), [("galaxy", None), ("faithful", None), ("iris", -1), ("twogaussians", -1)]
)
def test_default_runs_converge(name, truth):
    assert "Converged: yes" in repr(quiet_run(nop.datasets.path(name), truth=truth))


def test_stray_clusters_on_large_data_are_no_alarm():
    fit = quiet_run(nop.datasets.blobs(30_000, k=4)[0], draws=200, burn=100)
    assert len(fit.n_clusters_posterior) > 1


@pytest.mark.parametrize("sampler", ["auto", "algorithm3"])
def test_a_constant_trace_is_no_alarm(sampler):
    x = TWO + np.repeat([[0], [100]], 100, axis=0)
    fit = quiet_run(x, prior=DirichletProcess(1e-12), sampler=sampler, draws=100)
    assert fit.n_clusters_posterior == {2: 1}
    assert fit.diagnostics.loc[["n_clusters", "entropy"], "r_hat"].tolist() == [1, 1]


def test_chains_that_never_accept_a_move():
    assert_warns_once("never accepted a move", TWO, sampler=RandomSplit(), init=1, burn=0, draws=20)


def test_chains_that_disagree_with_equal_counts():
    """Each chain keeps its own way to put three far groups in two clusters."""
    x = np.random.default_rng(0).normal(np.repeat(60 * np.eye(3), 30, axis=0))
    model = nop.models.GaussianMean(variance=1, mean=0, mean_variance=1e4)
    options = {"prior": nop.priors.FiniteMixture([0, 1]), "sampler": "algorithm3", "init": 2}
    assert_warns_once("disagree on the clustering", x, model, chains=16, draws=50, **options)


def test_chains_that_are_all_stuck_in_one_place():
    x = nop.datasets.blobs(300, d=20, k=3, gap=20)[0]
    model = nop.models.Gaussian(mean=0, kappa=0.01, dof=22, scale=20)
    assert_warns_once("stuck", x, model, sampler="algorithm8", init=1, burn=20, draws=20)


def test_a_single_chain_that_is_still_on_its_way():
    options = {"sampler": RandomSplit(proposals=10), "init": 200, "chains": 1, "burn": 0}
    assert_warns_once("still changing", TWO, draws=300, **options)


def test_too_few_draws():
    assert_warns_once("too few", TWO, draws=3)


def test_a_healthy_run_imports_nothing_heavy():
    program = (
        "import sys, noparama as nop;"
        "fit = nop.run(nop.datasets.two_gaussians()[0], draws=100, seed=1);"
        "assert fit.converged and fit.n_clusters;"
        "print({'arviz_stats', 'matplotlib', 'pandas', 'scipy'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
