"""Tables as users bring them."""

import datetime
import decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import noparama as nop
from noparama import _limits, models
from noparama._table import as_table

QUICK = {"draws": 40, "burn": 40, "chains": 2, "seed": 0, "threads": 1}

pytestmark = pytest.mark.filterwarnings("ignore:.*converge")


def run(data, model="auto", **options):
    return nop.run(data, model, **QUICK | options)


def left_out(fit):
    return dict(fit._job.encoding.left_out)


@pytest.fixture(scope="module")
def animals():
    rng = np.random.default_rng(0)
    kind = np.arange(120) % 2
    frame = pd.DataFrame(
        {
            "mass": rng.normal(10 + 8 * kind),
            "coat": np.array(["red", "grey", "black"])[kind + (rng.random(120) < 0.2)],
            "length": rng.normal(300 - 50 * kind, 10),
            "tame": rng.random(120) < 0.1 + 0.8 * kind,
            "pen": pd.Categorical(rng.choice([3, 7, 9], 120)),
            "kind": kind,
        }
    )
    frame.loc[::7, "mass"] = frame.loc[::11, "coat"] = None
    return frame


@pytest.fixture(scope="module")
def animal_fit(animals):
    return run(animals, truth="kind")


def test_a_mixed_table_runs_as_it_is(animal_fit):
    assert animal_fit.model == models.Mixed()
    assert animal_fit.scores["adjusted_rand"] > 0.95
    table = animal_fit.clusters.iloc[:2].sort_values("mean[mass]")
    assert table["mean[length]"].tolist() == pytest.approx([300, 250], abs=5)
    assert table["tame=True"].tolist() == pytest.approx([0.1, 0.9], abs=0.15)
    assert {"pen=7", "coat=red"} <= set(table.columns)
    assert {"kappa", "scale[mass]", "concentration[coat]"} <= animal_fit.trace.keys()


def test_samples_have_the_table_s_categories(animal_fit):
    drawn = animal_fit.sample(400, seed=0)
    assert set(drawn["pen"]) == {3, 7, 9}
    assert drawn["mass"][drawn["coat"] == "red"].median() == pytest.approx(10, abs=1)


@pytest.mark.parametrize(
    "convert",
    [
        pl.from_pandas,
        lambda frame: pl.from_pandas(frame).lazy(),
        pa.Table.from_pandas,
        pa.RecordBatch.from_pandas,
        pd.DataFrame.convert_dtypes,
        lambda frame: frame.astype(object).astype({"pen": "category"}),
        lambda frame: frame.to_dict("list"),
        lambda frame: frame.to_records(index=False),
    ],
)
def test_every_kind_of_table_gives_the_same_draws(animals, convert):
    frame = animals.astype({"pen": str}).astype({"pen": "category"})
    expected = run(frame, truth="kind")
    assert np.array_equal(run(convert(frame), truth="kind").partitions, expected.partitions)


def test_unusual_cells():
    day = datetime.timedelta(days=1)
    columns = {"wait": [day, None], "price": [decimal.Decimal("1.5"), None], "big": [2**60, None]}
    for convert in dict, pd.DataFrame, pl.DataFrame, pa.table:
        found = np.transpose(as_table(convert(columns)).columns)
        assert np.array_equal(found, [[86400, 1.5, 2.0**60], [np.nan] * 3], equal_nan=True)
    numbers, words = as_table([[1.5, "NA"], ["NA", "EU"], [None, ""]]).columns
    assert np.array_equal(numbers, [1.5, np.nan, np.nan], equal_nan=True)
    assert words.tolist() == ["NA", "EU", None]


def test_array_layouts_give_the_same_draws():
    x = np.random.default_rng(1).poisson([3, 40], (60, 2)).astype(float)
    frozen = x.copy()
    frozen.flags.writeable = False
    layouts = [x.astype("f4"), x.astype("u1"), x.astype(">f8"), np.asfortranarray(x), frozen]
    layouts += [np.repeat(x, 2, axis=0)[::2], x.tolist(), np.ma.masked_array(x)]
    for model in "gaussian", "poisson":
        expected = run(x, model).partitions
        for layout in layouts:
            assert np.array_equal(run(layout, model).partitions, expected)


def test_ids_indices_and_dates_are_left_out(animals, animal_fit):
    extra = {
        "Unnamed: 0": np.arange(120),
        "name": [f"animal {i}" for i in range(120)],
        "tag_id": np.arange(120)[::-1] * 3,
        "born": pd.date_range("2020-01-01", periods=3).repeat(40),
    }
    fit = run(animals.assign(**extra), truth="kind")
    assert np.array_equal(fit.partitions, animal_fit.partitions)
    assert left_out(fit).keys() == extra.keys()
    assert all(name in str(fit) for name in extra)
    assert np.array_equal(fit.density(animals), animal_fit.density(animals))

    numeric = animals[["mass", "length"]].assign(**extra)
    assert run(numeric).model == models.Gaussian()
    assert list(left_out(run(numeric.iloc[:, :3], "gaussian"))) == ["Unnamed: 0"]
    assert list(left_out(run(numeric[["name", "length"]].to_numpy()))) == [0]


def test_new_rows_are_matched_by_name(animals, animal_fit):
    expected = animal_fit.log_density(animals)
    assert np.array_equal(animal_fit.log_density(animals.iloc[:, ::-1]), expected)
    assert np.array_equal(animal_fit.log_density(animals.iloc[1, :5].tolist()), expected[1:2])
    with pytest.raises(ValueError, match=r"lack the columns \['coat'\]"):
        animal_fit.predict(animals.drop(columns="coat"))
    with pytest.raises(ValueError, match="row 0, column 'coat' is 'blue', not one of"):
        animal_fit.predict(animals.assign(coat="blue"))


def test_binary_numbers_are_categories_only_where_they_look_like_answers():
    rng = np.random.default_rng(2)
    party = np.arange(200) % 2
    votes = (rng.random((200, 12)) < 0.1 + 0.8 * party[:, None]) * 1.0
    votes[rng.random(votes.shape) < 0.1] = np.nan
    fit = run(votes, truth=party)
    assert fit.model == models.Categorical()
    assert fit.scores["adjusted_rand"] > 0.9
    assert run(np.c_[votes[:, :2], rng.normal(size=200)]).model == models.Gaussian()


@pytest.mark.parametrize(("telling", "distance"), [(None, 1), (6, 6)])
@pytest.mark.parametrize(("rows", "columns"), [(45, 200), (300, 50), (300, 200)])
def test_clear_groups_in_many_columns(rows, columns, telling, distance):
    rng = np.random.default_rng(columns)
    truth = np.arange(rows) % 3
    x = rng.normal(size=(rows, columns))
    x[:, :telling] += distance * rng.normal(size=(3, columns))[truth, :telling]
    assert run(x, truth=truth).scores["adjusted_rand"] > 0.95


def test_wide_noise_is_not_a_cluster_for_each_row():
    assert run(np.random.default_rng(0).normal(size=(40, 150)), draws=400).n_clusters == 1


@pytest.mark.parametrize(("rows", "columns"), [(100, 20), (200, 60), (120, 100)])
def test_wide_groups_of_correlated_columns_stay_whole(rows, columns):
    rng = np.random.default_rng(columns)
    truth = np.arange(rows) % 3
    factors = 0.6 * rng.normal(size=(rows, 2)) @ rng.normal(size=(2, columns))
    x = 2 * rng.normal(size=(3, columns))[truth] + factors + rng.normal(size=(rows, columns))
    fit = nop.run(x, truth=truth, chains=1, burn=40, draws=20, seed=0)
    assert fit.scores["adjusted_rand"] > 0.95


def test_imputed_data_line_up_with_the_input():
    frame = pd.DataFrame({"a": [1, 2, np.nan, 4], "b": [1, 3, 2, 5]}, index=[7, 3, 9, 1])
    assert run(frame).extend(10).impute().index.equals(frame.index)
    assert run(frame[["a"]].to_numpy()).impute().shape == (4, 1)
    assert run(frame["a"].to_numpy()).impute().shape == (4,)


def test_a_numbering_column_is_left_out():
    x, _ = nop.datasets.two_gaussians(40)
    frame = pd.DataFrame({"Nr": range(1, 41), "a": x[:, 0], "b": x[:, 1]})
    assert "'Nr'" in repr(run(frame))


def grouped(name, rows):
    rng = np.random.default_rng(rows)
    truth = np.arange(rows) % 3
    marks = (np.arange(12) % 3 == truth[:, None]) * 1.0
    if name in ("poisson", "multinomial"):
        x = rng.poisson(1 + 12 * marks) * 1.0
    elif name == "categorical":
        x = np.where(
            rng.random(marks.shape) < 0.9, truth[:, None], rng.integers(3, size=marks.shape)
        )
    else:
        x = rng.normal(5 * marks)
    return np.where(rng.random(x.shape) < 0.15, np.nan, x), truth


@pytest.mark.parametrize("rows", [240, 4000])
@pytest.mark.parametrize(
    "model",
    [
        *("gaussian", "independent_gaussian", "student_t", "poisson", "multinomial", "categorical"),
        *(models.Gaussian(covariance=covariance) for covariance in ("diag", "spherical")),
    ],
    ids=str,
)
def test_defaults_find_groups_through_gaps(model, rows):
    x, truth = grouped(model, rows)
    x[0] = np.nan
    fit = run(x, model, truth=truth, chains=1)
    assert fit.scores["adjusted_rand"] > 0.95
    assert np.isfinite(fit.trace["log_joint"]).all()


@pytest.mark.parametrize("model", ["student_t", "independent_gaussian"])
def test_the_start_keeps_many_groups_apart(model):
    rng = np.random.default_rng(0)
    truth = np.arange(600) % 10
    x = 4 * rng.normal(size=(10, 8))[truth] + rng.normal(size=(600, 8))
    assert run(x, model, truth=truth, burn=5, draws=10).scores["adjusted_rand"] > 0.98


def test_an_empty_row_visits_clusters_by_their_weights():
    x = np.random.default_rng(0).normal(np.repeat([0, 50], [150, 50])[:, None], 1, (200, 3))
    drawn = run(np.vstack([x, np.full(3, np.nan)]), draws=500).partitions
    assert np.mean(drawn[..., -1] == drawn[..., 0]) == pytest.approx(0.75, abs=0.08)


@pytest.mark.parametrize("model", ["mixed", "student_t"])
def test_a_saved_fit_with_gaps_continues_exactly(animals, model, tmp_path):
    data = animals if model == "mixed" else animals[["mass", "length"]]
    run(data, model, draws=110).save(tmp_path / "fit")
    whole = run(data, model, draws=230, threads=2)
    extended = nop.load(tmp_path / "fit").extend(120)
    assert np.array_equal(extended.trace["log_joint"], whole.trace["log_joint"])


SLIP = pd.DataFrame({"x": [*np.arange(30) / 7, "1..2"]})


@pytest.mark.parametrize(
    ("data", "model", "message"),
    [
        ({"a": [1, 2], "b": [3, -1]}, "poisson", "row 1, column 'b' is -1, but a count"),
        ([[1, 2.5], [3, 4]], "multinomial", "row 0, column 1 is 2.5, but a count"),
        ([1, 1e12], "poisson", "row 1, column 0 is 1000000000000, but a count"),
        ([1, 2], "multinomial", "two columns or more"),
        ({"a": ["1", "x"]}, "student_t", "row 1, column 'a' is the text 'x'"),
        (SLIP, "auto", r"row 30, column 'x' is the text '1\.\.2'"),
        (pl.DataFrame({"a": [1.0, np.inf]}), "auto", "row 1, column 'a' is infinite"),
        (pl.DataFrame({"a": [[1], [2]]}), "auto", "row 0, column 'a' is a list"),
        (pa.table({"a": []}), "auto", "empty"),
        ({"a": [1, 2], "b": [1]}, "auto", "of one length"),
        ({"name": list("abc")}, "auto", "nothing is left to cluster: column 'name' is an id"),
        ({"a": [1]}, models.Mixed({"b": models.Poisson()}), "a column of Mixed is 'b'"),
        ({"a": [1]}, models.Mixed({("a", 0): models.Poisson()}), "column 'a' is in Mixed twice"),
        ([[1, 2]], models.Poisson(1, [1, 2, 3]), "rate has size 3"),
        (np.broadcast_to(np.int8(0), _limits.ROWS + 1), "auto", "rows, and the limit"),
        (np.broadcast_to(np.int8(0), (1, _limits.COLUMNS + 1)), "auto", "columns, and the limit"),
        (np.broadcast_to(np.int8(0), (10**6, 10**4)), "auto", "cells, and the limit"),
        (np.zeros((2, _limits.FULL_COVARIANCE_COLUMNS + 1)), "student_t", "for a full covariance"),
        (np.arange(_limits.LEVELS + 1), "categorical", "levels in column 0, and the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_data_that_a_model_cannot_take(data, model, message):
    with pytest.raises((ValueError, TypeError), match=message):
        run(data, model)


@pytest.mark.parametrize(
    ("model", "arguments", "message"),
    [
        (models.Gaussian, {"covariance": "diagonal"}, "Did you mean 'diag'"),
        (models.Gaussian, {"covariance": "diag", "scale": [[2, 1], [1, 2]]}, "must be diagonal"),
        (models.Gaussian, {"covariance": "spherical", "scale": [1, 2]}, "must be one number"),
        (models.StudentT, {"df": 0}, "df must be"),
        (models.Poisson, {"rate": [1, 0]}, "rate must be positive"),
        (models.Multinomial, {"concentration": -1}, "concentration must be positive"),
        (models.Categorical, {"levels": ["a", "a"]}, "levels must be distinct"),
        (models.Mixed, {"groups": {"a": "poisson"}}, "needs a noparama.models object"),
    ],
)
def test_bad_arguments(model, arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        model(**arguments)
