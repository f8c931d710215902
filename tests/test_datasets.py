import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from noparama import datasets
from noparama.io import read


@pytest.mark.parametrize(
    ("name", "generate"),
    [("twogaussians.data", datasets.two_gaussians), ("three_normals", datasets.three_normals)],
)
def test_bundled_files_equal_their_generators(name, generate):
    # The last bit may depend on whether the platform fuses a multiplication and an addition.
    np.testing.assert_allclose(
        read(datasets.path(name)), np.column_stack(generate()), atol=1e-14, rtol=0
    )


def test_bayes_classifier_makes_no_error_on_two_gaussians():
    x, truth = datasets.two_gaussians()
    assert np.bincount(truth).tolist() == [100, 100]
    np.testing.assert_array_equal(x.sum(axis=1) > 5, truth)


def test_real_tables():
    assert datasets.galaxy().shape == (82, 1)
    assert datasets.galaxy()["velocity"][77] == 26.960
    assert datasets.faithful().mean().tolist() == pytest.approx([3.487783, 70.897059])
    assert datasets.iris()["species"].value_counts().tolist() == [50, 50, 50]
    assert datasets.penguins().shape == (344, 8)
    assert datasets.penguins().isna().sum().sum() == 19


def test_three_normals_has_the_stated_moments():
    x, truth = datasets.three_normals(100_000)
    assert np.bincount(truth) / len(x) == pytest.approx([0.1, 0.5, 0.4], abs=0.01)
    assert [x[truth == j].mean() for j in range(3)] == pytest.approx([-3, 0, 3], abs=0.03)
    assert [x[truth == j].var() for j in range(3)] == pytest.approx([0.5, 0.75, 1], abs=0.03)


def test_lines_have_the_stated_noise():
    points, truth = datasets.lines(6000, k=2, noise=0.5)
    for line in range(2):
        x, y = points[truth == line].T
        assert np.std(y - np.polyval(np.polyfit(x, y, 1), x)) == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("d", [1, 2, 8])
def test_blobs_keep_their_gap_and_size(d):
    x, truth = datasets.blobs(40_000, d, 4, 7, 1)
    groups = [x[truth == j] for j in range(4)]
    assert pdist([group.mean(axis=0) for group in groups]).min() > 6.9
    for group in groups:
        deviations = np.linalg.svdvals(group - group.mean(axis=0)) / np.sqrt(len(group))
        assert 0.45 < deviations.min() <= deviations.max() < 1.36


def test_bad_arguments():
    with pytest.raises(ValueError, match=r"'galaxies'.*galaxy\.csv"):
        datasets.path("galaxies")
    with pytest.raises(ValueError, match="k must be a positive integer"):
        datasets.blobs(k=0)
    with pytest.raises(ValueError, match="gap must be finite"):
        datasets.blobs(gap=np.nan)


def test_import_leaves_pandas_unloaded():
    check = "import sys, noparama.datasets, noparama.metrics; assert 'pandas' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)
