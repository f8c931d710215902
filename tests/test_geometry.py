"""What Regression, Line and Template find, predict and refuse."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import noparama as nop
from noparama._backend import core
from noparama._table import as_table
from noparama.models import Gaussian, Line, Regression, Template

pytestmark = pytest.mark.filterwarnings("ignore:.*(converge|agree)")

TURNS = np.linspace(0, 2 * np.pi, 100, endpoint=False)
RING = np.column_stack([np.cos(TURNS), np.sin(TURNS)]) + 5
LINE_MODELS = [Regression(), Line(), Line(segments=True)]


def run(data, model, truth=None, **options):
    options = {"draws": 100, "burn": 100, "chains": 2, "seed": 0, "threads": 1} | options
    return nop.run(data, model, truth=truth, **options)


def score(fit):
    return fit.scores["adjusted_rand"]


def two_lines(n=200, noise=0.05):
    """y = 1 + 2x, with two thirds of the rows, and y = 4 − x."""
    rng = np.random.default_rng(0)
    x, truth = rng.uniform(-4, 4, n), np.arange(n) % 3 == 0
    return np.column_stack([x, rng.normal(np.where(truth, 4 - x, 1 + 2 * x), noise)]), truth


def copies(points, shifts, n, noise):
    rng = np.random.default_rng(0)
    truth = rng.choice(len(shifts), n, p=special.softmax(-0.5 * np.arange(len(shifts))))
    return rng.normal(rng.choice(points, n) + np.array(shifts)[truth], noise), truth


def estimates(fit, name):
    table = fit.clusters
    return table[[c for c in table if c.startswith(name) and not c.endswith("er")]].to_numpy()


@pytest.mark.parametrize("model", LINE_MODELS, ids=str)
@pytest.mark.parametrize(
    "sampler", ["auto", "algorithm8", "jain_neal_split", "triadic", "informed"]
)
def test_crossing_lines_are_found(model, sampler):
    data, truth = two_lines()
    assert score(run(data, model, truth, sampler=sampler)) > 0.9


def test_the_start_joins_short_pieces_to_their_segment():
    data, truth = two_lines(20_000)
    for seed in range(8):
        fit = run(data, Line(segments=True), truth, chains=1, burn=10, draws=10, seed=seed)
        assert score(fit) > 0.9


@pytest.mark.parametrize("model", LINE_MODELS, ids=str)
@pytest.mark.parametrize("change", ["exact", "moved", "tiny", "outlier", "large"])
def test_awkward_lines(model, change):
    data, truth = two_lines(20_000 if change == "large" else 200, 0 if change == "exact" else 0.05)
    data = {"moved": data + 1e9, "tiny": data * 1e-9}.get(change, data)
    if change == "outlier":
        data[0] = 3e6, -1e6
    fit = run(data, model, truth, draws=40, burn=40)
    assert score(fit) > 0.9
    assert np.isfinite(fit.trace["log_joint"]).all()


def test_regression_reports_coefficients_in_the_data_units():
    rng = np.random.default_rng(0)
    x, truth = rng.normal([50, 0, -3], [10, 0.01, 1], (400, 3)), np.arange(400) % 4 == 0
    beta = np.array([[2, 0.1, 100, -1], [-8, 0.3, -50, 0]])
    y = (np.column_stack([np.ones(400), x]) * beta[truth.astype(int)]).sum(axis=1)
    frame = pd.DataFrame({"y": rng.normal(y, 0.01), "a": x[:, 0], "same": 7.0})
    fit = run(frame.assign(b=x[:, 1], c=x[:, 2]), Regression(response="y"))
    np.testing.assert_allclose(estimates(fit, "coefficients")[:2], beta, rtol=0.02, atol=0.03)
    np.testing.assert_allclose(estimates(fit, "sd")[:2], 0.01, rtol=0.3)


def test_a_rounded_response_does_not_become_flat_lines():
    data, truth = two_lines(600, 0.2)
    data[:, 1] = data[:, 1].round()
    fit = run(data, "regression", truth)
    assert fit.n_clusters == 2
    assert score(fit) > 0.7


@pytest.mark.parametrize("intercept", [True, False])
def test_regression_statistics(intercept):
    data, _ = two_lines(12, 1)
    design = np.vander(data[:, 0], 2, increasing=True)[:, 1 - intercept :]
    mean = np.full(design.shape[1], 0.5)

    def marginal(n):
        spread = 1.5 * (np.eye(n) + design[:n] @ design[:n].T / 0.2)
        return stats.multivariate_t(design[:n] @ mean, spread, df=4).logpdf(data[:n, 1])

    statistics = Regression(mean, 0.2, 2, 3, intercept).statistics(data)
    assert statistics.log_marginal() == pytest.approx(marginal(12))
    statistics.downdate(data[7:])
    assert statistics.log_marginal() == pytest.approx(marginal(7))
    assert statistics.log_predictive(data[7]) == pytest.approx(marginal(8) - marginal(7))


@pytest.mark.parametrize("rounded", [False, True])
def test_the_regression_predictive_is_a_density_with_a_mode_on_each_line(rounded):
    data, _ = two_lines()
    if rounded:
        data[:, 1] = data[:, 1].round()
    y = np.linspace(-40, 40, 8001)
    density = run(data, "regression").density(np.column_stack([np.full_like(y, 3), y]))
    assert np.trapezoid(density, y) == pytest.approx(1, abs=0.005)
    assert 0.01 * density[abs(y - 7) < 1].sum() == pytest.approx(2 / 3, abs=0.07)
    assert 0.01 * density[abs(y - 1) < 1].sum() == pytest.approx(1 / 3, abs=0.07)


@pytest.mark.parametrize("model", [Line(), Line(segments=True), Template(RING)], ids=str)
def test_the_predictive_is_a_density_with_the_right_margins_and_samples(model):
    data, _ = copies(RING, [[-5, -5], [-4, -5]], 200, 0.2)
    if isinstance(model, Line):
        data = two_lines(noise=0.6)[0] / [3, 4]
    fit = run(data, model, draws=4)
    axis = np.arange(-6, 6, 0.05)
    grid = np.stack(np.meshgrid(axis, axis, indexing="ij"), axis=-1).reshape(-1, 2)
    margin = 0.05 * fit.density(grid).reshape(len(axis), -1).sum(axis=1)
    assert 0.05 * margin.sum() == pytest.approx(1, abs=0.005)
    with_gap = fit.density(np.column_stack([axis, np.full_like(axis, np.nan)]))
    np.testing.assert_allclose(with_gap, margin, atol=0.005)
    drawn = np.sort(np.asarray(fit.sample(20_000, seed=0))[:, 0])
    shares = np.searchsorted(drawn, axis + 0.025) / len(drawn)
    np.testing.assert_allclose(shares, 0.05 * margin.cumsum(), atol=0.025)


@pytest.mark.parametrize("model", LINE_MODELS, ids=str)
def test_gaps_are_imputed_on_the_line(model):
    x = np.linspace(-3, 3, 150)
    data = np.column_stack([x, np.random.default_rng(0).normal(1 + 2 * x, 0.02)])
    data[10:140:7, 1] = np.nan
    filled = np.asarray(run(data, model).impute())
    assert np.quantile(np.abs(filled[:, 1] - 1 - 2 * x)[10:140:7], 0.8) < 0.2


@pytest.mark.parametrize("noise", [0, 0.02])
def test_vertical_and_horizontal_lines(noise):
    rng = np.random.default_rng(0)
    along, truth = rng.uniform(-5, 5, 180), np.repeat([0, 1, 2], [80, 60, 40])
    across = rng.normal(np.array([2, -1, 3])[truth], noise)
    data = np.where(truth == 2, [along, across], [across, along]).T
    fit = run(data, "angular", truth)
    assert score(fit) > 0.9
    np.testing.assert_allclose(np.abs(np.sin(estimates(fit, "angle")[:3, 0])), [1, 1, 0], atol=0.01)
    np.testing.assert_allclose(estimates(fit, "point")[[0, 1, 2], [0, 0, 1]], [2, -1, 3], atol=0.03)


def test_only_segments_tell_collinear_pieces_apart():
    rng = np.random.default_rng(0)
    x = np.r_[rng.uniform(0, 4, 120), rng.uniform(8, 10, 80)]
    data = np.column_stack([x, rng.normal(1, 0.03, 200)])
    assert run(data, Line()).n_clusters == 1
    fit = run(data, Line(segments=True))
    np.testing.assert_allclose(estimates(fit, "length")[:, 0], [4, 2], rtol=0.12)
    np.testing.assert_allclose(estimates(fit, "point"), [[2, 1], [9, 1]], atol=0.2)


@pytest.mark.parametrize("sampler", ["auto", "algorithm8", "triadic"])
def test_template_separates_overlapping_copies_that_gaussian_cannot(sampler):
    shifts = [[1, 2], [1.6, 2], [1.3, 2.5]]
    data, truth = copies(RING, shifts, 400, 0.02)
    fit = run(data, Template(RING), truth, sampler=sampler)
    assert score(fit) > 0.8 > 0.4 > score(run(data, Gaussian(), truth))
    np.testing.assert_allclose(estimates(fit, "shift")[:3], shifts, atol=0.03)
    np.testing.assert_allclose(estimates(fit, "sd")[:3], 0.02, rtol=0.4)


@pytest.mark.parametrize("noise", [0, 0.02])
def test_template_on_the_large_data_path(noise):
    points = np.random.default_rng(1).normal(size=(60, 3))
    data, truth = copies(points, [[0, 0, 0], [0.5, 0, 0.2], [0, -0.4, 0]], 5000, noise)
    assert score(run(data, Template(points), truth, draws=20, burn=20)) > 0.95


@pytest.mark.parametrize("sd", [0.003, 0.05, 2])
@pytest.mark.parametrize("shape", [(1, 2), (33, 2), (2100, 3)])
def test_the_index_gives_the_sum_over_all_reference_points(shape, sd):
    rng = np.random.default_rng(0)
    points = rng.uniform(-1, 1, shape)
    points -= points.mean(axis=0)
    rows = rng.normal(rng.choice(points, 200), sd * rng.uniform(0, 12, (200, 1)))
    rows[::9, 1] = np.nan
    family = Template(points, sd=sd, centre=0, radius=1)._encoding(as_table(rows)).family
    unshifted, one = np.zeros((1, shape[1] + 1)), np.array([0, 1], np.int32)
    found = core.mixture_log_density(family, unshifted, np.zeros(1), one, rows, 1)[:, 0]
    terms = np.nansum(stats.norm.logpdf(rows[:, None], points, sd), axis=2)
    exact = special.logsumexp(terms, axis=1) - np.log(len(points))
    np.testing.assert_allclose(found.clip(-700), exact.clip(-700), atol=1e-9)


def test_the_reference_may_be_an_array_a_table_or_a_path(tmp_path):
    np.save(tmp_path / "ring.npy", RING)
    assert Template(RING) == Template(pd.DataFrame(RING)) == Template(tmp_path / "ring.npy")
    assert repr(Template(RING, sd=1)) == "Template(sd=1, points=<100 points>)"


@pytest.mark.parametrize("model", [*LINE_MODELS, Template(RING)], ids=str)
@pytest.mark.parametrize("data", [[[1, 2]], [[1, 2], [3, 5]], [[1, 2]] * 30, [[1, np.nan]] * 3])
def test_degenerate_data_give_a_fit(model, data):
    fit = run(data, model, draws=20, burn=20)
    assert np.isfinite(fit.trace["log_joint"]).all()
    assert np.isfinite(fit.log_density(data)).all()


@pytest.mark.parametrize("model", [*LINE_MODELS, Template(RING)], ids=str)
def test_a_saved_fit_continues_as_one_run(model, tmp_path):
    data, _ = two_lines(60)
    run(data, model, draws=10, burn=10).save(tmp_path / "fit")
    longer = nop.load(tmp_path / "fit").extend(10)
    np.testing.assert_array_equal(longer.partitions, run(data, model, draws=20, burn=10).partitions)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: run(RING, "template"), "needs points"),
        (lambda: Template(np.ones((5, 4))), "points: expected two or three columns"),
        (lambda: Template([[0, 1], [np.nan, 2]]), "points: row 1, column 0 is missing"),
        (lambda: run(np.ones((5, 3)), Template(RING)), "points has 2 columns"),
        (lambda: run(np.ones((5, 3)), "line"), "two columns"),
        (lambda: run([[1, 2], [3, "x"]], "line"), "row 1, column 1"),
        (lambda: run(RING, Line(centre=[0, 0, 0])), "centre has size 3"),
        (lambda: Line(sd=1, rate=1), "sd fixes the noise"),
        (lambda: Line(radius=0), "radius must be positive"),
        (lambda: run([[1, 2], [np.nan, 3]], "regression"), "row 1, column 0 is missing"),
        (lambda: run([[1, 2], ["x", 3]], "regression"), "row 1, column 0 is the text 'x'"),
        (lambda: run(RING, Regression(response="y")), "response is 'y'"),
        (lambda: run(RING, Regression(mean=[1, 2, 3])), "mean has size 3"),
        (lambda: run(TURNS, Regression(intercept=False)), "needs a column"),
        (lambda: Regression(precision=[[1, 2], [2, 1]]), "precision must be positive definite"),
    ],
)
def test_errors_name_their_cause(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()
