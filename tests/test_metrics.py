import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference

from noparama import metrics


def assert_agrees_with_scikit_learn(truth, labels):
    table = reference.cluster.contingency_matrix(truth, labels, sparse=True)
    assert metrics.scores(truth, labels) == pytest.approx(
        {
            "purity": table.max(axis=0).sum() / len(truth),
            "rand": reference.rand_score(truth, labels),
            "adjusted_rand": reference.adjusted_rand_score(truth, labels),
        },
        abs=1e-12,
    )
    information = reference.mutual_info_score
    expected = information(truth, truth) + information(labels, labels)
    expected -= 2 * information(truth, labels)
    assert metrics.variation_of_information(truth, labels) == pytest.approx(expected, abs=1e-9)


def test_two_by_two_table():
    truth = np.repeat([0, 0, 1, 1], [225, 25, 25, 225])
    labels = np.repeat([0, 1, 0, 1], [225, 25, 25, 225])
    assert metrics.purity(truth, labels) == 0.9
    assert metrics.rand_index(truth, labels) == pytest.approx(0.819639, abs=1e-6)
    assert metrics.adjusted_rand_index(truth, labels) == pytest.approx(0.639277, abs=1e-6)


@pytest.mark.parametrize(("n", "k"), [(7, 3), (500, 40), (1_000_000, 3)])
def test_noisy_labels(n, k):
    rng = np.random.default_rng(n)
    truth = rng.integers(k, size=n)
    labels = np.where(rng.random(n) < 0.7, truth, rng.integers(k + 2, size=n))
    assert_agrees_with_scikit_learn(truth, labels)


@pytest.mark.parametrize(
    ("truth", "labels"),
    [([0], [5]), ([0, 0, 0], [1, 1, 1]), ([0, 1, 2], [2, 0, 1]), ([0, 0, 0], [0, 1, 2])],
)
def test_trivial_partitions(truth, labels):
    assert_agrees_with_scikit_learn(truth, labels)


def test_a_million_distinct_labels():
    rows = np.arange(1_000_000)
    assert metrics.scores(rows, rows // 2) == {
        "purity": 0.5,
        "rand": pytest.approx(1 - 1 / 999_999, abs=1e-15),
        "adjusted_rand": 0.0,
    }
    assert metrics.variation_of_information(rows, rows[::-1]) == 0


@pytest.mark.parametrize(
    "truth",
    [
        ["a", "a", "b", "c"],
        [1, 1, "1", 2.5],
        [(0, 1), (0, 1), (1, 0), (1, 1)],
        np.array([0.25, 0.25, 0.5, -1e300]),
        pd.Series(["x", "x", "y", "z"], dtype="category"),
    ],
)
def test_any_hashable_labels(truth):
    assert metrics.adjusted_rand_index(truth, [7, 7, 8, 9]) == 1


@pytest.mark.parametrize(
    ("truth", "message"),
    [
        ([0, 1, 2], "differ in length: 3 and 2"),
        ([], "truth is empty"),
        (np.zeros((2, 1)), r"shape \(2, 1\)"),
        ([[0], [1]], "hashable"),
        (np.array([0, np.nan]), "missing label .* row 1"),
        (["a", None], "missing label .* row 1"),
        (pd.Series([pd.NA, "a"], dtype="string"), "missing label .* row 0"),
        (np.ma.array([0, 1], mask=[False, True]), "missing label .* row 1"),
    ],
)
def test_bad_labels(truth, message):
    with pytest.raises(ValueError, match=message):
        metrics.scores(truth, [0, 1])
