"""The main job, and what it refuses."""

import os
import subprocess
import sys

import numpy as np
import pytest

import noparama as nop
from noparama import models, priors, samplers
from noparama.metrics import adjusted_rand_index

pytestmark = pytest.mark.filterwarnings("ignore:.*converge")
SHORT = {"chains": 1, "burn": 20, "draws": 20, "seed": 0}
X = np.arange(12.0).reshape(6, 2) ** 2


def test_two_gaussians_with_defaults():
    fit = nop.run(nop.datasets.path("twogaussians.data"), truth=-1, seed=0)
    assert fit.n_clusters == 2
    assert fit.scores["adjusted_rand"] >= 0.97
    assert fit.partitions.shape == (4, 1000, 200)
    assert {"n_clusters", "entropy", "log_joint", "alpha", "kappa", "dof"} <= fit.trace.keys()
    assert {values.shape for values in fit.trace.values()} == {(4, 1000)}
    assert sum(fit.n_clusters_posterior.values()) == pytest.approx(1)


def test_the_original_example():
    path = nop.datasets.path("twogaussians.data")
    fit = nop.run(path, "clustering", sampler="triadic", truth=-1, chains=1, burn=0, seed=0)
    assert fit.scores["purity"] >= 0.99
    moves = {"triadic_split", "triadic_merge", "triadic_2_to_3", "triadic_3_to_2"}
    assert sum(fit.acceptance[move]["proposed"] for move in moves & fit.acceptance.keys()) == 1000


@pytest.mark.parametrize(
    "shape", [(10_000, 2, 10, 7), (30_000, 8, 20, 7), (20_000, 32, 8, 8), (40_000, 2, 200, 8)]
)
def test_a_cold_start_is_right_at_once(shape):
    x, truth = nop.datasets.blobs(*shape, seed=11)
    assert nop.run(x, truth=truth, **SHORT).scores["adjusted_rand"] >= 0.99


@pytest.mark.parametrize("fault", ["joined", "cut by a plane", "cut at random"])
@pytest.mark.parametrize("columns", [2, 8])
def test_a_bad_start_is_repaired_within_fifty_sweeps(columns, fault):
    x, truth = nop.datasets.blobs(100_000, columns, 10, 7, seed=3)
    side = x[:, 0] if fault == "cut by a plane" else np.arange(len(x))
    cut = np.where((truth == 0) & (side > np.median(side[truth == 0])), 10, truth)
    start = np.maximum(truth, 1) if fault == "joined" else cut
    assert adjusted_rand_index(truth, start) < 0.99
    fit = nop.run(x, init=start, chains=1, burn=49, draws=1, seed=0)
    assert adjusted_rand_index(truth, fit.labels) > 0.995


def test_a_start_with_a_cluster_for_each_row_gathers_on_large_data():
    x, truth = nop.datasets.blobs(5000, 2, 3, 7, seed=1)
    fit = nop.run(x, init=len(x), truth=truth, chains=1, burn=200, draws=20, seed=0)
    assert fit.scores["adjusted_rand"] > 0.98


def test_traces_describe_the_partitions():
    model = models.Gaussian(mean=0, kappa=0.1, dof=4, scale=300)
    fit = nop.run(X, model, prior=priors.DirichletProcess(1), **SHORT)
    assert fit.partitions.dtype == np.int32
    assert fit.trace.keys() == {"n_clusters", "entropy", "log_joint"}
    for draw, labels in enumerate(fit.partitions[0]):
        sizes = np.bincount(labels)
        log_prior = sum(np.log(np.arange(1, size)).sum() for size in sizes) - np.log(720)
        marginals = sum(model.statistics(X[labels == k]).log_marginal() for k in range(len(sizes)))
        assert fit.trace["n_clusters"][0, draw] == len(sizes)
        assert fit.trace["entropy"][0, draw] == pytest.approx(-sizes @ np.log(sizes / 6) / 6)
        assert fit.trace["log_joint"][0, draw] == pytest.approx(log_prior + marginals)


def test_labels_stay_whole_when_the_clusters_outgrow_a_byte(tmp_path):
    x, prior = np.random.default_rng(0).normal(size=2000), priors.DirichletProcess(100)
    fit = nop.run(x, prior=prior, sampler="algorithm3", init=1, chains=2, burn=0, draws=60, seed=0)
    counts = fit.trace["n_clusters"]
    assert counts.min() < 256 < counts.max()
    assert np.array_equal(fit.partitions.max(axis=2) + 1, counts)
    fit.save(tmp_path / "fit")
    assert np.array_equal(nop.load(tmp_path / "fit").partitions, fit.partitions)


def test_thinning_keeps_every_nth_sweep():
    every = nop.run(X, chains=2, burn=5, draws=30, seed=1)
    third = nop.run(X, chains=2, burn=5, draws=10, thin=3, seed=1)
    assert np.array_equal(third.partitions, every.partitions[:, 2::3])


def test_a_finite_mixture_never_exceeds_its_support():
    x, _ = nop.datasets.blobs(5000, 2, 6, 8, seed=0)
    fit = nop.run(x, prior=priors.FiniteMixture([1, 1, 1, 0]), **SHORT)
    assert fit.n_components_posterior == pytest.approx({3: 1})
    with pytest.raises(ValueError, match="more clusters than the prior allows"):
        nop.run(x, prior=priors.FiniteMixture([1, 1]), init=3)


def test_the_progress_bar_counts_sweeps(capsys):
    nop.run(X, progress=True, **SHORT)
    assert "40/40" in capsys.readouterr().err
    nop.run(X, **SHORT)
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([], {}, "empty"),
        (np.empty((5, 0)), {}, "empty"),
        (np.zeros((2, 2, 2)), {}, r"shape \(n,\) or \(n, d\)"),
        ([[1, 2], [3]], {}, "ragged"),
        ([[1, 2], [3, np.inf]], {}, "row 1, column 1 is infinite"),
        ([1, 1e130], {}, "row 1, column 0 is beyond"),
        ([1e-130, 3e-130], {}, "column 0 varies by less"),
        (X, {"model": models.Gaussian(scale=1e60)}, "scale is out of all proportion"),
        ([1j, 2], {}, "complex"),
        (None, {}, "data must be"),
        ([[1, 2], [3, "x"]], {"model": "gaussian"}, "row 1, column 1 is the text 'x'"),
        (X, {"model": "gausian"}, "Did you mean 'gaussian'"),
        (X, {"model": models.Gaussian}, "model must be"),
        (X, {"model": models.Gaussian(mean=[0, 0, 0])}, "mean has size 3"),
        (X, {"model": models.Gaussian(dof=1)}, "dof must be above 1"),
        (X, {"sampler": "slise"}, "Did you mean 'slice'"),
        (X, {"sampler": []}, "empty list"),
        (X, {"prior": 1.0}, "prior must be"),
        (X, {"draws": 0}, "draws must be"),
        (X, {"burn": -1}, "burn must be"),
        (X, {"thin": 1.5}, "thin must be an integer"),
        (X, {"chains": 0}, "chains must be"),
        (X, {"threads": 0}, "threads must be"),
        (X, {"seed": -1}, "seed must be"),
        (X, {"max_seconds": 0}, "max_seconds must be positive"),
        (X, {"init": 7}, "init must be from 1 to 6"),
        (X, {"init": [0, 1]}, "init needs a label for each of 6 rows"),
        (X, {"truth": [0, 1]}, "truth needs a label"),
        (X, {"truth": "label"}, "truth is 'label'"),
    ],
)
def test_bad_arguments_are_named(data, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        nop.run(data, **options)


@pytest.mark.parametrize(
    ("kind", "arguments", "message"),
    [
        (models.Gaussian, {"kappa": 0}, "kappa must be positive"),
        (models.Gaussian, {"scale": [[1, 2], [2, 1]]}, "scale must be positive definite"),
        (models.Gaussian, {"scale": [[1, 0], [0.5, 1]]}, "scale must be a symmetric"),
        (models.Gaussian, {"mean": np.nan}, "mean must be finite"),
        (priors.Gamma, {"shape": 1, "rate": -1}, "rate must be positive"),
        (priors.DirichletProcess, {"alpha": "1"}, "alpha must be a number"),
        (priors.PitmanYor, {"discount": 1}, "discount must be"),
        (priors.FiniteMixture, {"components": 5}, "components must list"),
        (samplers.Triadic, {"beta": 0}, "beta must be positive"),
        (samplers.Algorithm8, {"auxiliary": 0}, "auxiliary must be"),
        (samplers.Blocked, {"truncation": 0}, "truncation must be"),
    ],
)
def test_bad_settings_are_named(kind, arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        kind(**arguments)


def python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_the_main_job_imports_nothing_heavy():
    done = python(
        "import sys, noparama as nop\n"
        "nop.run(nop.datasets.two_gaussians()[0], seed=0).labels\n"
        "print({'pandas', 'scipy', 'arviz_stats', 'tqdm', 'sklearn'} & sys.modules.keys())"
    )
    assert done.stdout.strip() == "set()", done.stderr


def test_the_instruction_set_can_be_forced():
    code = "import noparama; print(noparama.instruction_set)"
    assert python(code, NOPARAMA_ISA=nop.instruction_set).stdout.strip() == nop.instruction_set
    assert "NOPARAMA_ISA is 'v9'" in python(code, NOPARAMA_ISA="v9").stderr
