"""Statistics, densities and simulation of the models of tables, against SciPy."""

import itertools

import numpy as np
import pytest
import table_cases as cases
from harness import FALSE_ALARM
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from table_cases import COMPLETE, GAPPY, NAN

import noparama as nop
from noparama import models
from noparama._backend import core
from noparama._table import as_table

WITH_STATISTICS = {name: COMPLETE[name] for name in (*cases.CLOSED, "full", "multinomial", "mixed")}
WITH_STATISTICS |= {f"{name} with gaps": GAPPY[name] for name in cases.CLOSED}
QUICK = {"draws": 40, "burn": 40, "chains": 2, "seed": 0, "threads": 1}

pytestmark = pytest.mark.filterwarnings("ignore:.*converge")


@pytest.mark.parametrize("name", WITH_STATISTICS)
@settings(derandomize=True, deadline=None, max_examples=8)
@given(st.lists(st.sets(st.integers(0, 4), min_size=1), min_size=1, max_size=6))
def test_any_updates_and_downdates_agree_with_scipy(name, steps):
    data, model, log_marginal = WITH_STATISTICS[name]
    statistics, held = model.statistics(data), set(range(5))
    for step in steps:
        for method, items in (statistics.downdate, step & held), (statistics.update, step - held):
            if items:
                method(data[sorted(items)])
        held ^= step
        expected = log_marginal(sorted(held)) if held else 0
        assert statistics.log_marginal() == pytest.approx(expected, abs=1e-9)
    with_each = [log_marginal([*held, item]) - expected for item in range(5)]
    assert statistics.log_predictive(data) == pytest.approx(with_each, abs=1e-9)


@pytest.mark.parametrize("name", ["full", "known_variance", "multinomial"])
def test_a_new_row_with_gaps_gets_the_marginal_of_its_entries(name):
    data, model, log_marginal = GAPPY[name]
    if name == "multinomial":
        seen = [row[None, ~np.isnan(row)] for row in data]
        expected = [cases.multinomial(row, 1.5) if row.size else 0 for row in seen]
    else:
        expected = [log_marginal([item]) for item in range(5)]
    assert model.statistics().log_predictive(data) == pytest.approx(expected, abs=2e-3)
    with pytest.raises(ValueError, match=r"row \d, column 0 is missing"):
        model.statistics(data)


def test_statistics_need_a_stated_conjugate_model():
    with pytest.raises(ValueError, match="fixed values for rate"):
        models.Mixed({0: models.Poisson(shape=1)}).statistics()
    with pytest.raises(ValueError, match="not conjugate"):
        COMPLETE["student_t"].model.statistics(cases.PLANE)


def elliptical(df, d, rng):
    """A family, one packed component, and its mean and matrix."""
    model = models.StudentT(df) if df else models.Gaussian()
    family = model._stated_encoding(as_table(np.zeros((1, d)))).family
    mean, factor = rng.normal(size=d), np.tril(rng.normal(size=(d, d)), -1) / 2 + np.eye(d)
    return family, np.r_[mean, factor[np.tril_indices(d)]][None], mean, factor @ factor.T


@pytest.mark.parametrize("df", [None, 3])
@pytest.mark.parametrize("d", [1, 2, 4, 11])
def test_every_pattern_of_gaps_is_scored_by_its_marginal(d, df):
    rng = np.random.default_rng(d)
    family, packed, mean, matrix = elliptical(df, d, rng)
    rows = np.where(rng.random((70, d)) < rng.random((70, 1)), NAN, rng.normal(size=(70, d)))
    law, options = (stats.multivariate_t, {"df": df}) if df else (stats.multivariate_normal, {})
    expected = [cases.observed_log_density(row, law, mean, matrix, **options) for row in rows]
    found = core.mixture_log_density(family, packed, np.zeros(1), np.int32([0, 1]), rows, 1)
    assert found[:, 0] == pytest.approx(expected, abs=1e-9)


def simulated(family, packed, row, count=4000):
    rows = core.simulate(family, packed, np.zeros(count, np.int32), np.tile(row, (count, 1)), 1)
    assert (rows == row)[:, ~np.isnan(row)].all()
    return rows[:, np.isnan(row)]


@pytest.mark.parametrize("df", [None, 3])
def test_simulation_conditions_on_the_observed_entries(df):
    family, packed, mean, matrix = elliptical(df, 5, np.random.default_rng(0))
    row = np.array([NAN, 4, NAN, -3, NAN])
    gap, seen = np.isnan(row), ~np.isnan(row)
    residual, inverse = (row - mean)[seen], np.linalg.inv(matrix[seen][:, seen])
    slopes = matrix[gap][:, seen] @ inverse
    rest = matrix[gap][:, gap] - slopes @ matrix[seen][:, gap]
    rest *= (df + residual @ inverse @ residual) / (df + 2) if df else 1
    offsets = simulated(family, packed, row) - mean[gap] - slopes @ residual
    for z in np.linalg.solve(np.linalg.cholesky(rest), offsets.T):
        assert stats.kstest(z, (stats.t(df + 2) if df else stats.norm).cdf).pvalue > FALSE_ALARM


def assert_follows(counts, law):
    jitter = np.random.default_rng(0).random(len(counts))
    assert stats.kstest(law.cdf(counts) - jitter * law.pmf(counts), "uniform").pvalue > FALSE_ALARM


def test_simulated_counts_follow_their_laws():
    table = as_table([[100, 100, 300]])
    means = np.array([0.7, 40, 3e7])
    drawn = simulated(models.Poisson()._encoding(table).family, np.log([means]), np.full(3, NAN))
    for counts, mean in zip(drawn.T, means, strict=True):
        assert_follows(counts, stats.poisson(mean))

    family, chances = models.Multinomial()._encoding(table).family, np.array([0.2, 0.5, 0.3])
    drawn = simulated(family, np.log([chances]), np.full(3, NAN))
    assert (drawn.sum(axis=1) == 500).all()
    assert_follows(drawn[:, 1], stats.binom(500, 0.5))
    drawn = simulated(family, np.log([chances]), np.array([4, 9, NAN]))
    assert_follows(drawn[:, 0], stats.nbinom(13, 0.7))


def two_groups(gaps):
    rng = np.random.default_rng(3)
    side = np.arange(60)[:, None] % 2
    numbers, counts = rng.normal(4 * side, [1, 2]).round(), rng.poisson(1 + 3 * side, (60, 2)) * 1.0
    if gaps:
        for values in numbers, counts:
            values[rng.random(values.shape) < 0.15] = NAN
    return numbers, counts


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize(
    "model",
    [*(models.Gaussian(covariance=c) for c in ("full", "diag", "spherical")), models.StudentT()],
    ids=str,
)
def test_continuous_predictives_integrate_to_one(model, gaps):
    fit = nop.run(two_groups(gaps)[0], model, **QUICK)
    angles = (np.arange(120) + 0.5) / 120 * np.pi - np.pi / 2
    axis, widths = 2 + 4 * np.tan(angles), 4 * np.pi / 120 / np.cos(angles) ** 2
    density = fit.density(list(itertools.product(axis, axis))).reshape(120, 120)
    assert widths @ density @ widths == pytest.approx(1, abs=2e-3)
    margin = fit.density(np.c_[axis, np.full(120, NAN)])
    assert margin == pytest.approx(density @ widths, abs=3e-4)


@pytest.mark.parametrize("gaps", [False, True])
def test_discrete_predictives_sum_to_one(gaps):
    numbers, counts = two_groups(gaps)
    grid = np.array(list(itertools.product(range(80), repeat=2)))
    assert nop.run(counts, "poisson", **QUICK).density(grid).sum() == pytest.approx(1, abs=1e-4)
    sevens = grid[grid.sum(axis=1) == 7]
    assert nop.run(counts, "multinomial", **QUICK).density(sevens).sum() == pytest.approx(1)

    codes = np.minimum(counts, 2)
    cells = grid[grid.max(axis=1) <= 2]
    assert nop.run(codes, "categorical", **QUICK).density(cells).sum() == pytest.approx(1)
    mixed = models.Mixed({1: models.Categorical(), 0: models.Gaussian()})
    fit = nop.run(np.c_[numbers[:, 0], codes[:, 0]], mixed, **QUICK)
    line = list(itertools.product(np.arange(-100, 100, 0.2), range(3)))
    assert 0.2 * fit.density(line).sum() == pytest.approx(1, abs=2e-3)
