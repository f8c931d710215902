import numpy as np
import pytest
from harness import partitions
from normal_cases import CONJUGATE

import noparama as nop
from noparama._summaries._partitions import point_estimate


def expected_losses(candidates, draws, loss):
    """Written row by row, unlike the search, which works on contingency tables."""
    drawn = (draws[:, :, None] == draws[:, None]).astype(np.float32)
    losses = []
    for labels in candidates:
        own = (labels[:, None] == labels).astype(np.float32)
        a, b, both = own.sum(1), drawn.sum(2), np.einsum("tij,ij->ti", drawn, own)
        terms = np.log(a * b / both**2) if loss == "vi" else a + b - 2 * both
        losses.append(terms.mean(dtype=np.float64))
    return np.array(losses)


def random_draws(rng, n):
    """Noisy copies of a few partitions."""
    modes = rng.integers(rng.integers(2, 5), size=(rng.integers(1, 4), n))
    draws = modes[rng.integers(len(modes), size=30)]
    noisy = rng.random(draws.shape) < rng.uniform(0, 0.5)
    return np.where(noisy, rng.integers(5, size=draws.shape), draws).astype(np.int32)


@pytest.mark.parametrize("loss", ["vi", "binder"])
def test_the_search_finds_what_brute_force_does(loss):
    rng = np.random.default_rng(0)
    for _ in range(40):
        draws = random_draws(rng, 7)
        found = expected_losses([point_estimate(draws[None], loss)], draws, loss)[0]
        assert found <= expected_losses(partitions(7), draws, loss).min() + 1e-6


@pytest.mark.parametrize("loss", ["vi", "binder"])
@pytest.mark.parametrize("data", [nop.datasets.galaxy, nop.datasets.faithful])
def test_no_draw_is_better(data, loss):
    fit = nop.run(data(), draws=30, thin=10, seed=1)
    draws = fit.partitions.reshape(120, -1)
    found, *others = expected_losses([fit.point_estimate(loss), *draws], draws, loss)
    assert found <= min(others)


def test_moving_one_row_never_helps():
    fit = nop.run(nop.datasets.galaxy(), draws=30, thin=10, seed=1)
    labels, rows = fit.point_estimate("binder"), np.arange(82)
    moved = [np.where(rows == row, k, labels) for row in rows for k in range(labels.max() + 2)]
    found, *others = expected_losses([labels, *moved], fit.partitions.reshape(120, -1), "binder")
    assert found <= min(others) + 1e-6


def test_a_torn_row_joins_a_cluster_and_an_outlier_does_not():
    draws = np.tile(np.append(np.arange(90) // 30, [0, 3]), (10, 1)).astype(np.int32)
    draws[:, 90] = [1, 1, 1, 1, 0, 0, 0, 2, 2, 2]
    draws[:4, 91] = 0
    labels = point_estimate(draws[None], "vi")
    assert labels[90] == labels[30]
    assert np.bincount(labels).tolist() == [31, 30, 30, 1]


def test_clusters_are_numbered_by_size():
    fit = nop.run(nop.datasets.blobs(300)[0], draws=50, burn=50, seed=1)
    assert fit.n_clusters > 2
    assert (np.diff(np.bincount(fit.labels)) <= 0).all()
    with pytest.raises(ValueError, match="unknown loss 'map'"):
        fit.point_estimate("map")


def test_coclustering_counts_the_draws():
    fit = nop.run(CONJUGATE.data, CONJUGATE.model, draws=200, seed=1)
    draws = fit.partitions.reshape(-1, 5)
    expected = (draws[:, :, None] == draws[:, None]).mean(axis=0)
    np.testing.assert_allclose(fit.coclustering(), expected)
    for rows in ([4, 0, -2], slice(1, 4), CONJUGATE.data > 0, []):
        np.testing.assert_allclose(fit.coclustering(rows), expected[rows][:, rows])
    with pytest.raises(ValueError, match="does not fit the 5 rows"):
        fit.coclustering([5])
    with pytest.raises(TypeError, match="positions, a mask or a slice"):
        fit.coclustering([0.5])


def test_coclustering_refuses_too_many_rows():
    fit = nop.run(nop.datasets.two_gaussians(10_001)[0], chains=1, draws=10, burn=10, seed=1)
    with pytest.raises(ValueError, match="at most 10,000"):
        fit.coclustering()
    draws = fit.partitions[0, :, ::100]
    expected = (draws[:, :, None] == draws[:, None]).mean(axis=0)
    np.testing.assert_allclose(fit.coclustering(slice(None, None, 100)), expected)
