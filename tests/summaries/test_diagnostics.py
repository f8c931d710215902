import numpy as np
import pytest
from scipy import signal

from noparama._summaries._diagnostics import diagnostics, to_arviz

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
NOISE = np.random.default_rng(0).normal(size=(4, 5000))


def measures(trace):
    return diagnostics({"x": trace}).loc["x"]


@pytest.mark.parametrize("chains", [1, 4])
def test_an_autoregression_has_its_known_effective_size(chains):
    found = measures(signal.lfilter([1], [1, -0.5], NOISE[:chains]))
    assert found.r_hat < 1.01
    assert found.ess_bulk == pytest.approx(chains * 5000 / 3, rel=0.25)
    assert found.ess_bulk < found.ess_tail < chains * 5000


def test_chains_that_differ_in_place_or_spread():
    steps = np.arange(4)[:, None]
    assert measures(NOISE + steps).r_hat > 1.3
    assert measures(NOISE * 3.0**steps).r_hat > 1.2
    assert measures(NOISE[:1] + np.linspace(0, 5, 5000)).r_hat > 1.3


def test_constant_traces():
    assert measures(np.full((4, 100), 3)).tolist() == [1, 400, 400]
    assert measures(1 + 1e-15 * NOISE).r_hat == 1
    assert measures(np.repeat([[2], [3]], 100, axis=1)).r_hat == np.inf
    assert measures(np.tile([2, 3], (4, 50))).r_hat < 1.01


def test_too_few_draws_give_no_number():
    assert measures(NOISE[:, :3]).isna().all()


def test_the_tree_keeps_chains_and_draws_apart():
    posterior = to_arviz({"alpha": NOISE, "scale[km/h]": NOISE}).posterior
    assert dict(posterior.sizes) == {"chain": 4, "draw": 5000}
    assert len(posterior.data_vars) == 2
    np.testing.assert_array_equal(posterior["alpha"], NOISE)
