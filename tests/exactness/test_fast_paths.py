"""The batched, screened, tiled and pruned paths: exact on a few points, and like the plain path on
enough to fill many tiles."""

import numpy as np
import pytest
from harness import FALSE_ALARM, LOOKING_AHEAD, Raw, assert_exact
from normal_cases import CONJUGATE_PLANE, NONCONJUGATE, gaussian, gaussian_mean
from scipy import stats

import noparama as nop
from noparama._sampling._schedule import moves_for
from noparama._settings import Settings
from noparama._table import as_table
from noparama.priors import DirichletProcess, FiniteMixture, PitmanYor
from noparama.samplers import Slice, _repeated

PRIORS = [DirichletProcess(0.7), PitmanYor(0.4, 0.3), FiniteMixture([1, 2, 3, 4], 0.8)]
# Two groups, far enough apart for a screen to favour their split and for bounds to bite.
APART = np.array([-2.1, -1.7, -1.2, -0.1, 1.3, 1.8, 2.3])
SEVEN = gaussian(APART, mean=0, kappa=0.2, dof=6, scale=2.5)
TIGHT = gaussian_mean(APART, variance=0.4, mean=0, mean_variance=3)
TIGHT_PLANE = gaussian(np.c_[APART, APART**3 / 6], mean=0, kappa=0.15, dof=40, scale=24)


def move(name, times=6, **values):
    return Raw(_repeated(Settings(name, values), times))


@pytest.mark.parametrize("prior", PRIORS, ids=str)
@pytest.mark.parametrize("case", [SEVEN, CONJUGATE_PLANE], ids=["line", "plane"])
def test_batched_and_screened_sams(case, prior):
    assert_exact(*case, prior, move("sams", 12, collapsed=1, singly=1, screen=1, levels=2))


@pytest.mark.parametrize("prior", PRIORS, ids=str)
@pytest.mark.parametrize("cap", [1, 3])
def test_directed_sams(cap, prior):
    sampler = move("directed_sams", 16, collapsed=1, singly=1, screen=1, cap=cap)
    assert_exact(*SEVEN, prior, sampler)


@pytest.mark.parametrize("prior", PRIORS, ids=str)
@pytest.mark.parametrize("case", [SEVEN, CONJUGATE_PLANE, TIGHT], ids=["line", "plane", "by rows"])
def test_a_scan_that_looks_ahead(case, prior):
    assert_exact(*case, prior, [LOOKING_AHEAD] * 2)


@pytest.mark.parametrize(("case", "collapsed"), [(SEVEN, 1), (NONCONJUGATE, 0)])
def test_batched_triadic(case, collapsed):
    sampler = move("triadic", collapsed=collapsed, singly=1, screen=1, levels=2, beta=0.4)
    assert_exact(*case, PRIORS[0], sampler)


@pytest.mark.parametrize("prior", [DirichletProcess(0.3), PitmanYor(0.1, 0.1), PRIORS[2]], ids=str)
@pytest.mark.parametrize("case", [TIGHT, TIGHT_PLANE], ids=["line", "plane"])
@pytest.mark.parametrize("threshold", [0.3, 0.6])
def test_pruned_slice(case, prior, threshold):
    fit = assert_exact(*case, prior, move("slice", 5, prune=2, threshold=threshold))
    rows, scored = fit._tally["slice_scored"]
    assert scored < 0.97 * rows


@pytest.mark.parametrize("prior", [PRIORS[0], PRIORS[2], FiniteMixture(gamma=3)], ids=str)
@pytest.mark.parametrize("case", [SEVEN, CONJUGATE_PLANE], ids=["line", "plane"])
@pytest.mark.parametrize("threshold", [0.03, 0.8])
def test_reweighing(case, prior, threshold):
    fit = assert_exact(*case, prior, move("reweigh", 4, threshold=threshold))
    assert fit.acceptance["weight"]["accepted"] > 0


def chain_averages(x, sampler, seed):
    """Per chain: clusters, entropy, log joint, the share of rows that move, and the chance that
    each of the most doubtful rows is with the first of them."""
    x, truth, doubtful = x
    model = nop.models.Gaussian(mean=0, kappa=0.05, dof=x.shape[1] + 6, scale=5)
    options = {"chains": 24, "burn": 60, "draws": 120, "seed": seed, "threads": 1}
    fit = nop.run(x, model, prior=DirichletProcess(0.3), sampler=sampler, init=truth, **options)
    drawn = fit.partitions[..., doubtful]
    moves = [np.divide(*tally.get("slice", [1, 0])[::-1]) for tally in fit._draws.tallies]
    traces = [fit.trace[name].mean(axis=1) for name in ("n_clusters", "entropy", "log_joint")]
    return fit, np.column_stack([moves, *traces, (drawn[..., 1:] == drawn[..., :1]).mean(axis=1)])


def overlapping(rows, columns, gap):
    rng = np.random.default_rng(rows)
    truth = rng.choice(3, rows, p=[0.5, 0.3, 0.2])
    x = rng.normal(size=(rows, columns))
    x[:, 0] += gap * (truth - 1)
    between = np.argsort(np.abs(x[:, 0] + gap / 2))[:12]
    return x, truth, [np.abs(x[:, 0] + gap).argmin(), *between]


def assert_alike(first, second):
    assert stats.ttest_ind(first, second).pvalue.min() > FALSE_ALARM / first.shape[1]


@pytest.mark.parametrize(("rows", "columns", "gap"), [(12_000, 2, 6.5), (4000, 5, 3.5)])
def test_pruned_sweeps_agree_with_dense_ones(rows, columns, gap):
    problem = overlapping(rows, columns, gap)
    fit, pruned = chain_averages(problem, move("slice", 1, prune=2), 1)
    _, dense = chain_averages(problem, Slice(prune=False), 2)
    assert_alike(pruned, dense)
    total, scored = fit._tally["slice_scored"]
    assert scored < 0.9 * total


@pytest.mark.parametrize("model", ["gaussian", nop.models.Gaussian(covariance="diag")], ids=str)
def test_the_screen_of_low_slices_changes_no_draw(model):
    x, truth = nop.datasets.blobs(8000, 2, 30, 4.5, seed=0)
    light = (truth >= 3) | (np.arange(len(x)) % 16 == 0)
    options = {"chains": 1, "burn": 0, "draws": 200, "seed": 0, "init": truth[light]}
    screened, whole = (
        nop.run(x[light], model, sampler=move("slice", 1, prune=2, **values), **options)
        for values in ({}, {"unscreened": 1})
    )
    assert np.array_equal(screened.partitions, whole.partitions)
    assert screened._tally["slice_scored"][1] < 0.95 * whole._tally["slice_scored"][1]


@pytest.mark.parametrize("sampler", [move("slice", 8, prune=0), move("reweigh", 4)])
def test_tiles_agree_with_the_collapsed_scan(sampler):
    problem = overlapping(600, 2, 4)
    _, tiled = chain_averages(problem, sampler, 1)
    _, plain = chain_averages(problem, "algorithm3", 2)
    assert_alike(tiled[:, 1:], plain[:, 1:])


@pytest.mark.parametrize("rows", [100, 1000, 5000, 1_000_000])
@pytest.mark.parametrize("case", [SEVEN, NONCONJUGATE], ids=["conjugate", "nonconjugate"])
def test_the_automatic_schedule_of_every_size(case, rows):
    shape = case.model._encoding(as_table(case.data)).shape
    sweep = [Raw(settings) for settings in moves_for("auto", rows, shape, PRIORS[0])]
    assert_exact(*case, PRIORS[0], sweep, draws=1200)
