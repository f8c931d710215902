"""Kinds of numeric input that break mixture software, under the default model and priors."""

import numpy as np
import pytest
from scipy import integrate

import noparama as nop
from noparama.datasets import blobs
from noparama.metrics import adjusted_rand_index

pytestmark = pytest.mark.filterwarnings("ignore:the run has not converged")

DIMENSIONS = [1, 2, 6]


def run(x, **options):
    return nop.run(x, **{"chains": 2, "burn": 100, "draws": 150, "seed": 0, "threads": 1} | options)


def separated(d, n=300):
    return blobs(n, d, 3, gap=8, seed=d)


def assert_finds(truth, fit, least=0.97):
    assert adjusted_rand_index(truth, fit.labels[: len(truth)]) >= least


def assert_finite(fit, x):
    assert np.isfinite(fit.trace["log_joint"]).all()
    assert np.isfinite(fit.log_density(x)).all()
    assert np.isfinite(fit.probabilities).all()
    assert len(fit.groups) == len(x)


def assert_no_collapse(fit, x):
    """No cluster of any size to speak of is much narrower than the true ones, of sd 0.5 to 1.3."""
    deviations = fit.clusters.filter(regex=r"^sd(\[\d+\])?$").to_numpy()
    assert deviations.shape[1] == x.shape[1]
    assert deviations[np.bincount(fit.labels) > 0.05 * len(x)].min() > 0.15


UNITS = {
    "near 1e9": lambda x: x + 1e9,
    "tiny": lambda x: x * 1e-5,
    "extreme": lambda x: x * 1e-120,
    "min-max": lambda x: (x - x.min(axis=0)) / np.ptp(x, axis=0),
    "unlike columns": lambda x: x * np.logspace(-6, 6, x.shape[1]) + 1000,
}


@pytest.mark.parametrize("change", UNITS.values(), ids=UNITS)
@pytest.mark.parametrize("d", [1, 3])
def test_units_do_not_matter(d, change):
    x, truth = separated(d)
    standard = run((x - x.mean(axis=0)) / x.std(axis=0))
    assert_finds(truth, standard)
    assert_finds(standard.labels, run(change(x)), 0.99)


@pytest.mark.parametrize("spread", [0.001, 1, 50])
def test_groups_near_1000_and_2000(spread):
    truth = np.arange(200) % 2
    fit = run(np.random.default_rng(0).normal(1000 + 1000 * truth, spread))
    assert_finds(truth, fit, 1)
    np.testing.assert_allclose(fit.clusters["sd"], spread, rtol=0.3)


def covering(values, points, reach=6):
    """A grid that is fine among the values, and reaches far into the tails."""
    steps = np.sinh(np.linspace(-1, 1, points) * reach) / 2
    return np.median(values) + values.std() * steps


@pytest.mark.parametrize("n", [3, 20, 300])
@pytest.mark.parametrize("decimals", [0, 8])
def test_density_integrates_to_one(n, decimals):
    x = 100 * separated(1, n)[0][:, 0].round(decimals)
    grid = covering(x, 4001, reach=12)
    assert integrate.trapezoid(run(x).density(grid), grid) == pytest.approx(1, abs=0.005)


@pytest.mark.parametrize("extra", ["nothing", "rounding", "copies"])
def test_density_integrates_to_one_in_the_plane(extra):
    x = separated(2, 100)[0]
    x = {"nothing": x, "rounding": x.round(), "copies": np.tile(x[:30], (4, 1))}[extra] * [1, 50]
    u, v = covering(x[:, 0], 301), covering(x[:, 1], 301)
    grid = np.stack(np.meshgrid(u, v, indexing="ij"), axis=-1)
    density = run(x, draws=20).density(grid.reshape(-1, 2)).reshape(grid.shape[:2])
    assert integrate.trapezoid(integrate.trapezoid(density, v), u) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("step", [0.2, 1])
@pytest.mark.parametrize("d", DIMENSIONS)
def test_rounded_values(d, step):
    x, truth = separated(d, 600)
    x = np.round(x / step) * step
    fit = run(x)
    assert_finds(truth, fit)
    assert_no_collapse(fit, x)


@pytest.mark.parametrize("kind", ["twice", "five times", "bootstrap", "one row"])
@pytest.mark.parametrize("d", [*DIMENSIONS, 12])
def test_repeated_rows(d, kind):
    x, truth = separated(d, 200)
    rows = {
        "twice": np.arange(400) % 200,
        "five times": np.arange(500) % 100,
        "bootstrap": np.random.default_rng(0).integers(200, size=200),
        "one row": np.arange(240).clip(max=199),
    }[kind]
    fit = run(x[rows])
    assert_no_collapse(fit, x[rows])
    # Copies make chance features of a sample look real, so a cluster may be cut in two.
    assert nop.metrics.purity(truth[rows], fit.labels) > 0.98
    first = np.unique(rows, return_index=True)[1]
    least = 0.6 if kind == "five times" else 0.85
    assert adjusted_rand_index(truth[rows[first]], fit.labels[first]) > least


DULL = {
    "rare flag": lambda rng, n: rng.random(n) < 0.02,
    "flag": lambda rng, n: rng.random(n) < 0.15,
    "coin": lambda rng, n: rng.random(n) < 0.5,
    "one exception": lambda rng, n: 0.5 + (np.arange(n) == 7),
    "nearly constant": lambda rng, n: 3 + (rng.random(n) < 0.05) * rng.normal(size=n),
    "jitter": lambda rng, n: 3 + 1e-9 * rng.normal(size=n),
}


@pytest.mark.parametrize("column", DULL.values(), ids=DULL)
@pytest.mark.parametrize(("d", "n"), [(1, 300), (5, 300), (2, 5000)])
def test_a_dull_column_does_not_take_over(d, n, column):
    x, truth = separated(d, n)
    assert_finds(truth, run(np.column_stack([x, column(np.random.default_rng(0), n)])), 0.95)


REDUNDANT = {
    "constant": lambda x: np.full(len(x), 7.0),
    "zero": lambda x: np.zeros(len(x)),
    "copy": lambda x: x[:, 0],
    "other units": lambda x: 32 + 1.8 * x[:, 0],
    "sum": lambda x: x.sum(axis=1),
}


@pytest.mark.parametrize("column", REDUNDANT.values(), ids=REDUNDANT)
@pytest.mark.parametrize("d", [1, 4])
def test_a_redundant_column_changes_nothing(d, column):
    x = blobs(200, d, 3, gap=3, seed=0)[0]
    wider = np.column_stack([x, column(x)])
    fit = run(wider)
    np.testing.assert_array_equal(fit.labels, run(x).labels)
    assert_finite(fit, wider)


@pytest.mark.parametrize("kind", ["one", "vertical", "crossing", "parallel verticals", "in noise"])
def test_points_exactly_on_lines(kind):
    rng = np.random.default_rng(0)
    t, side = rng.normal(size=200), np.arange(200) % 2
    x = {
        "one": [t, 2 * t + 1],
        "vertical": [np.ones(200), t],
        "crossing": [t, t * (2 * side - 1)],
        "parallel verticals": [side, t],
        "in noise": [t, np.where(side, t, rng.normal(size=200))],
    }[kind]
    x = np.column_stack(x)
    assert_finite(run(x), x)


@pytest.mark.parametrize("n", [20, 100, 1000, 100_000])
@pytest.mark.parametrize("d", [1, 2, 5])
def test_one_gaussian_is_one_cluster(d, n):
    rng = np.random.default_rng(n + d)
    assert run(rng.normal(size=(n, d)) @ rng.normal(size=(d, d))).n_clusters == 1


@pytest.mark.parametrize("d", [3, 6, 10])
def test_a_few_independent_rows_are_not_shattered(d):
    samples = np.random.default_rng(d).normal(size=(10, 20, d))
    assert sum(run(x).n_clusters == 1 for x in samples) >= 8


@pytest.mark.parametrize("n", [1, 2, 3])
@pytest.mark.parametrize("d", [1, 2, 5])
@pytest.mark.parametrize("equal", [False, True])
def test_hardly_any_rows(d, n, equal):
    x = np.ones((n, d)) if equal else np.random.default_rng(0).normal(size=(n, d))
    fit = run(x)
    assert_finite(fit, x)
    assert fit.n_clusters == 1 or not equal


@pytest.mark.parametrize("distance", [1e3, 1e6, 1e30])
@pytest.mark.parametrize(("d", "n"), [(1, 300), (2, 300), (6, 300), (2, 5000)])
def test_a_far_outlier_leaves_the_rest_alone(d, n, distance):
    x, truth = separated(d, n)
    spoilt = np.vstack([x, distance * x.std(axis=0)])
    clean, fit = run(x, draws=400), run(spoilt, draws=400)
    assert_finds(truth, fit)
    assert_finds(clean.labels, fit, 0.99)
    assert np.sum(fit.groups == fit.groups[-1]) == 1
    assert_finite(fit, spoilt)
    for name in ("dof", "kappa"):
        assert 0.5 < np.median(fit.trace[name]) / np.median(clean.trace[name]) < 2


def test_a_far_outlier_does_not_merge_close_clusters():
    x = nop.datasets.iris().select_dtypes("number").to_numpy()
    clean, fit = (run(rows, chains=4, draws=500) for rows in (x, np.vstack([x, 1e6 * x[0]])))
    assert clean.n_clusters == 3
    assert_finds(clean.labels, fit, 0.9)


@pytest.mark.parametrize("distance", [12, 1000])
def test_fifty_rows_in_a_million(distance):
    x = np.random.default_rng(0).normal(size=(1_000_000, 2))
    x[500_000:, 0] -= 10
    x[-50:] += [10, distance]
    labels = run(x, chains=1, burn=20, draws=20).groups
    assert np.array_equal(np.flatnonzero(labels == labels[-1]), np.arange(999_950, 1_000_000))


@pytest.mark.parametrize("d", DIMENSIONS)
def test_two_runs_differ_only_in_uncertain_rows(d):
    x = blobs(400, d, 4, gap=4.5, seed=1)[0]
    first, second = (run(x, seed=seed, chains=4, draws=400) for seed in (1, 2))
    assert first.converged
    assert second.converged
    sure = first.probabilities.max(axis=1) > 0.9
    assert sure.mean() > 0.7
    assert adjusted_rand_index(first.labels[sure], second.labels[sure]) > 0.99


@pytest.mark.parametrize(("d", "n"), [(1, 200), (2, 200), (6, 200), (2, 3000)])
def test_any_start_reaches_the_same_posterior(d, n):
    x, truth = separated(d, n)
    fits = [run(x, init=init, burn=500, draws=500) for init in (None, 1, n)]
    for fit in fits:
        assert_finds(truth, fit)
    assert np.ptp([fit.trace["entropy"].mean() for fit in fits]) < 0.08


def test_a_truncation_that_is_reached_is_reported():
    with pytest.warns(UserWarning, match="truncation affects the result"):
        run(separated(2)[0], sampler=nop.samplers.Blocked(truncation=2))


def test_the_default_sampler_has_no_cap():
    x, truth = blobs(20_000, 2, 400, gap=8, seed=0)
    assert_finds(truth, run(x, chains=1, burn=50, draws=20))
