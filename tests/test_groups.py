import numpy as np
import pytest

import noparama as nop
from noparama._summaries._groups import _join, _Normals
from noparama.metrics import adjusted_rand_index

pytestmark = pytest.mark.filterwarnings("ignore:the run has not converged")


def run(x, model="auto"):
    return nop.run(x, model, chains=2, burn=150, draws=150, seed=0, threads=1)


SHAPES = {
    "skewed": lambda rng, size: rng.gamma(2, 0.7, size),
    "heavy-tailed": lambda rng, size: (
        rng.normal(size=size) / np.sqrt(rng.chisquare(3, (size[0], 1)) / 3)
    ),
}


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize("d", [2, 4])
def test_the_clusters_of_one_bump_are_joined(d, shape):
    rng = np.random.default_rng(0)
    truth = rng.choice(3, 1800, p=[0.2, 0.5, 0.3])
    fit = run(shape(rng, (1800, d)) + 16 * np.eye(3, d)[truth])
    assert fit.groups.max() < fit.labels.max()
    assert adjusted_rand_index(truth, fit.groups) > 0.95
    assert (np.diff(np.bincount(fit.groups)) <= 0).all()
    assert len(set(zip(fit.labels, fit.groups, strict=True))) == fit.n_clusters


@pytest.mark.parametrize("d", [1, 2, 10])
def test_separated_clusters_stay_apart_whatever_their_peaks(d):
    rng = np.random.default_rng(d)
    truth = np.repeat([0, 1, 2], [600, 200, 40])
    x = rng.normal(size=(840, d)) * np.array([0.3, 1, 1.5])[truth, None]
    x[:, 0] += 12 * truth
    assert adjusted_rand_index(truth, run(x).groups) > 0.99


def test_a_thin_wide_cluster_does_not_chain_two_bumps():
    means, variances = np.array([[-5.0], [5], [0]]), np.array([1.0, 1, 64]).reshape(3, 1, 1)
    normals = _Normals(np.array([500.0, 500, 40]), means, variances)
    left, right, wide = _join(normals)
    assert left != right
    assert wide in (left, right)


def test_models_without_bumps_keep_their_labels():
    fit = run(nop.datasets.lines(150)[0], "regression")
    assert fit.n_clusters > 1
    np.testing.assert_array_equal(fit.groups, fit.labels)


@pytest.mark.parametrize("data", [nop.datasets.faithful(), nop.datasets.two_gaussians()[0]])
def test_classic_pairs_have_two_groups(data):
    assert nop.run(data, seed=0).groups.max() == 1
