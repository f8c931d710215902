"""Each summary and picture, on two clear groups under each model."""

import functools
import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import noparama as nop
from noparama import models

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:the run has not converged")

rng = np.random.default_rng(0)
GROUP = np.repeat([0, 1], [90, 60])
SIDE = GROUP[:, None]
NORMAL = rng.normal(10 * SIDE, size=(150, 3))
X = rng.uniform(1, 5, 150)
LINES = np.column_stack([X, rng.normal(np.where(GROUP, -X, 3 + X), 0.1)])
CORNERS = np.array([[0.0, 0], [1, 0], [0, 2]])
COPIES = rng.normal(CORNERS[rng.integers(3, size=150)] + 8 * SIDE, 0.1)
WORDS = rng.multinomial(40, np.array([[0.7, 0.2, 0.1], [0.1, 0.2, 0.7]])[GROUP])
ANSWERS = np.array(["no", "yes"], object)[(rng.random((150, 8)) < 0.02) ^ SIDE]
MIXED = pd.DataFrame({"a": NORMAL[:, 0], "kind": ANSWERS[:, 0], "b": NORMAL[:, 1]})

CASES = {
    "one column": (NORMAL[:, 0], models.Gaussian()),
    "full": (NORMAL, models.Gaussian()),
    "diag": (NORMAL[:, :2], models.Gaussian(covariance="diag")),
    "spherical": (NORMAL[:, :2], models.Gaussian(covariance="spherical")),
    "independent": (NORMAL[:, :2], models.IndependentGaussian()),
    "known variance": (NORMAL[:, :2], models.GaussianMean(variance=1)),
    "t": (NORMAL[:, :2], models.StudentT()),
    "regression": (LINES, models.Regression()),
    "line": (LINES, models.Line()),
    "segments": (LINES, models.Line(segments=True)),
    "template": (COPIES, models.Template(CORNERS)),
    "one count": (rng.poisson(3 + 30 * GROUP), models.Poisson()),
    "poisson": (rng.poisson(3 + 30 * SIDE, (150, 2)), models.Poisson()),
    "multinomial": (WORDS, models.Multinomial()),
    "categorical": (ANSWERS, models.Categorical()),
    "codes": (np.where(ANSWERS == "yes", 7, 2), models.Categorical()),
    "mixed": (MIXED, models.Mixed()),
}
WITH_GAPS = [name for name in CASES if not name.startswith(("one", "line", "segments", "template"))]


def fit_to(data, model, init=None):
    return nop.run(data, model, draws=64, burn=100, chains=2, seed=1, init=init)


@functools.cache
def fit_of(name):
    return fit_to(*CASES[name], init=GROUP)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.mark.parametrize("name", CASES)
def test_summaries(name):
    fit, data = fit_of(name), CASES[name][0]
    table = fit.clusters
    np.testing.assert_allclose(table["weight"][:2], [0.6, 0.4], atol=0.1)
    estimates, lower, upper = (table.to_numpy()[:, first::3] for first in (1, 2, 3))
    assert ((lower <= estimates) & (estimates <= upper)).all()
    np.testing.assert_allclose(fit.probabilities.sum(axis=1), 1)
    np.testing.assert_array_equal(fit.predict_proba(data), fit.probabilities)
    assert np.mean(fit.predict(data) == GROUP) > 0.85
    assert np.median(fit.novelty(data)) < 0.02
    lower, upper = fit.density_band(data)
    assert ((lower < fit.density(data)) & (fit.density(data) < upper)).mean() > 0.9
    assert repr(fit).startswith(f"{fit.n_clusters} clusters in 150 rows")


@pytest.mark.parametrize("name", CASES)
def test_samples_look_like_the_data(name):
    fit, data = fit_of(name), CASES[name][0]
    drawn = fit.sample(1000, seed=1)
    assert type(drawn) is type(data)
    assert drawn.shape == (1000, *data.shape[1:])
    np.testing.assert_array_equal(drawn, fit.sample(1000, seed=1))
    assert np.mean(fit.predict(drawn) == 1) == pytest.approx(0.4, abs=0.12)
    typical = np.median(fit.log_density(data))
    assert np.median(fit.log_density(drawn)) == pytest.approx(typical, abs=0.5)
    assert len(fit.sample(0)) == 0


@pytest.mark.parametrize("name", WITH_GAPS)
def test_gaps_are_filled_from_the_rows_cluster(name):
    data, model = CASES[name]
    whole = pd.DataFrame(data)
    column = "kind" if name == "mixed" else whole.columns[-1]
    gaps = np.arange(150) % 10 == 0
    gappy = whole.copy()
    gappy[column] = whole[column].mask(gaps)
    fit = fit_to(gappy, model)
    filled = pd.DataFrame(fit.impute())
    assert (filled == gappy)[gappy.notna()].sum().sum() == gappy.notna().sum().sum()
    found, true = filled[column][gaps], whole[column][gaps]
    if name in ("categorical", "codes", "mixed"):
        assert np.mean(found == true) > 0.8
    elif name == "multinomial":
        # Few words in the other two columns can leave the row's cluster in doubt.
        seen = WORDS[gaps, :2]
        chances = [0.6, 0.4] * np.exp(seen @ np.log([[7 / 9, 1 / 3], [2 / 9, 2 / 3]]))
        odds = chances @ [0.1 / 0.9, 0.7 / 0.3] / chances.sum(axis=1)
        np.testing.assert_allclose(found, odds * seen.sum(axis=1), rtol=0.25, atol=1)
    elif name == "regression":
        # Nothing tells which line such a row is on.
        np.testing.assert_allclose(found, 0.6 * (3 + X[gaps]) - 0.4 * X[gaps], atol=2.5)
    else:
        assert np.std(found - true) < 0.5 * np.std(true)
    assert np.isfinite(fit.log_density(gappy)).all()
    assert np.ravel(fit.plot())[0].has_data()


@pytest.mark.parametrize("name", CASES)
def test_the_default_picture_shows_the_clusters(name):
    _, ax = plt.subplots()
    assert fit_of(name).plot(ax=ax) is ax
    if name in ("multinomial", "categorical", "codes"):
        assert ax.images[0].get_array().shape[1] == fit_of(name).n_clusters
    else:
        assert len(ax.lines) >= (1 if name.startswith("one") else 2)


def test_the_probabilities_of_a_columns_levels_add_up():
    table = fit_of("mixed").clusters
    np.testing.assert_allclose(table["kind=no"] + table["kind=yes"], 1)
    np.testing.assert_allclose(fit_of("multinomial").parameters["probability"].sum(axis=1), 1)


def test_an_ellipse_holds_most_of_its_cluster():
    data = rng.multivariate_normal([5, -2], [[4, -1.8], [-1.8, 1]], 1000)
    fit = nop.run(data, prior=nop.priors.FiniteMixture([1]), draws=50, burn=10, seed=1)
    assert fit.plot().lines[0].get_path().contains_points(data).mean() == pytest.approx(
        0.95, abs=0.02
    )


def test_names_stay_text():
    names = [r"$\undefined{$", "<script>&"]
    fit = fit_to(pd.DataFrame(NORMAL[:, :2], columns=names), models.Gaussian())
    for kind in ("density", "scatter", "pairs", "profile", "trace", "n_clusters", "coclustering"):
        # Reading the first name as mathematics would raise here.
        np.ravel(fit.plot(kind))[0].figure.savefig(io.BytesIO(), dpi=20)
    assert fit.plot().get_xlabel() == names[0]
    assert "mean[&lt;script&gt;&amp;]" in fit._repr_html_()
    assert "<script>" not in fit._repr_html_()


def test_pictures_that_cannot_be_drawn():
    with pytest.raises(ValueError, match="Did you mean 'trace'"):
        fit_of("full").plot("traces")
    with pytest.raises(ValueError, match="needs 2 numeric columns"):
        fit_of("one column").plot("pairs")


@pytest.mark.parametrize("data", [[1.0], [1.0, 1.0], [[1.0, 2.0], [3.0, 5.0]]])
def test_the_smallest_data(data):
    fit = fit_to(data, "auto")
    assert fit.clusters["size"].sum() == len(data)
    np.testing.assert_array_equal(fit.impute(), data)
    assert np.ravel(fit.plot())[0].has_data()
    assert f" in {len(data)} row" in repr(fit)


def test_the_print_out_says_what_happened():
    skewed = np.exp(np.random.default_rng(0).normal(0, 0.8, 600))
    frame = pd.DataFrame({"x": skewed, "same": 1.0})
    fit = nop.run(frame, truth=np.zeros(600), draws=10**6, burn=100, max_seconds=0.3, seed=1)
    text = repr(fit)
    for part in ("Groups: the", "Left out: column 'same'", "Scores: purity 1.000", "Stopped early"):
        assert part in text
    assert max(map(len, text.splitlines())) <= 100
