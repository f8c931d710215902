import dataclasses
import itertools

import numpy as np
import pytest
from scipy import stats

import noparama as nop
from noparama.priors import DirichletProcess

MODEL = nop.models.Gaussian(mean=0, kappa=0.05, dof=6, scale=4)


def coverage_once(rng, rows=60):
    """Of each kind of interval, on data from the prior. A reported cluster's truth is the true
    component that holds most of its rows."""
    sticks = rng.beta(1, 1, 60)
    weights = sticks * np.cumprod([1, *(1 - sticks[:-1])])
    sd = np.sqrt(2 / rng.gamma(3, size=60))
    mean = rng.normal(0, sd / np.sqrt(0.05))
    truth = rng.choice(60, rows, p=weights / weights.sum())
    x = rng.normal(mean[truth], sd[truth])
    options = {"chains": 1, "draws": 200, "burn": 50, "thin": 2, "seed": int(rng.integers(2**31))}
    fit = nop.run(x, MODEL, prior=DirichletProcess(1), **options)

    table = fit.clusters
    main = [np.bincount(truth[fit.labels == k]).argmax() for k in table.index]
    covered = {
        name: np.mean(
            (table[f"{name}_lower"] <= true[main]) & (true[main] <= table[f"{name}_upper"])
        )
        for name, true in {"weight": weights, "mean": mean, "sd": sd}.items()
    }
    grid = np.linspace(x.min(), x.max(), 20)
    lower, upper = fit.density_band(grid)
    density = stats.norm.pdf(grid[:, None], mean, sd) @ weights
    return covered | {"band": np.mean((lower <= density) & (density <= upper))}


@pytest.mark.filterwarnings("ignore:the run has not converged")
def test_intervals_cover_95_percent_on_data_from_the_prior():
    rng = np.random.default_rng(0)
    results = [coverage_once(rng) for _ in range(300)]
    for name in results[0]:
        assert 0.91 < np.mean([result[name] for result in results]) < 0.985, name


def test_the_numbers_of_the_components_do_not_matter():
    fit = nop.run(nop.datasets.galaxy(), chains=1, draws=200, seed=1)
    draws, starts = fit._draws, fit._mixtures.starts
    backwards = np.concatenate([np.arange(b - 1, a - 1, -1) for a, b in itertools.pairwise(starts)])
    switched = dataclasses.replace(
        draws,
        partitions=draws.partitions.max(axis=2, keepdims=True) - draws.partitions,
        sizes=(draws.sizes[0][backwards],),
        parameters=(draws.parameters[0][backwards],),
    )
    other = nop.Fit(fit.model, fit._job, switched, None, 0, False)
    # The ends of the weights' intervals come from fresh random numbers.
    same = fit.clusters.columns.drop(["weight_lower", "weight_upper"])
    np.testing.assert_allclose(other.clusters[same], fit.clusters[same])
    np.testing.assert_allclose(other.probabilities, fit.probabilities, atol=1e-12)


def test_the_table_names_the_columns_and_recovers_them():
    frame = nop.datasets.faithful()
    fit = nop.run(frame, prior=nop.priors.FiniteMixture([0, 1]), draws=200, seed=1)
    table, groups = fit.clusters, frame.groupby(fit.labels)
    assert table["size"].tolist() == groups.size().tolist()
    for name in frame:
        np.testing.assert_allclose(table[f"mean[{name}]"], groups[name].mean(), rtol=0.02)
        np.testing.assert_allclose(table[f"sd[{name}]"], groups[name].std(), rtol=0.15)
    sd = np.sqrt(np.diagonal(fit.parameters["covariance"], axis1=1, axis2=2))
    np.testing.assert_allclose(sd, fit.parameters["sd"])


@pytest.mark.parametrize("angle", [0, np.pi / 2])
def test_an_angle_at_the_cut_has_a_narrow_interval(angle):
    along = np.linspace(-5, 5, 50)
    points = np.column_stack([np.repeat(along, 2), np.tile([-0.1, 0.1], 50)])
    fit = nop.run(points[:, ::-1] if angle else points, "line", draws=200, seed=1)
    line = fit.clusters.iloc[0]
    assert 0 < line["angle_upper"] - line["angle_lower"] < 0.05
    assert abs(np.sin(line["angle"] - angle)) < 0.02
