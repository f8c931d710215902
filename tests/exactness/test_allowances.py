"""The default Gaussian's allowances, for rounding and for far outliers, are sampled exactly."""

import numpy as np
import pytest
from allowances import FAR, Allowing
from harness import LOOKING_AHEAD, REWEIGHING, assert_exact
from normal_cases import FIVE, PLANE, niw_log_marginal

from noparama.priors import DirichletProcess

PRIOR = DirichletProcess(1)
NEAR = {"mean": 0, "kappa": 0.5, "dof": 4, "scale": 1}
SAMPLERS = ["auto", "algorithm8", "slice", LOOKING_AHEAD, REWEIGHING]


def rounded_marginal(data, rounding, base=NEAR):
    return lambda items: niw_log_marginal(data[items], **base, rounding=np.array(rounding))


@pytest.mark.parametrize("sampler", SAMPLERS)
@pytest.mark.parametrize(
    ("data", "rounding"), [(FIVE.round(), (0.4,)), (PLANE.round(), (0.5, 0.1))]
)
def test_rounding(data, rounding, sampler):
    model = Allowing(**NEAR, rounding=rounding)
    assert_exact(data, model, rounded_marginal(data, rounding), PRIOR, sampler)


def test_the_test_sees_the_rounding():
    model = Allowing(**NEAR, rounding=(0.4,))
    with pytest.raises(AssertionError, match="standard errors off"):
        assert_exact(FIVE, model, rounded_marginal(FIVE, 0), PRIOR, "auto")


@pytest.mark.parametrize("sampler", [*SAMPLERS, "informed"])
def test_far_base(sampler):
    rounding = (0.05, 0.02)
    near, far = (rounded_marginal(PLANE, rounding, base) for base in (NEAR, NEAR | FAR))

    def log_marginal(items):
        return np.logaddexp(np.log(0.3) + near(items), np.log(0.7) + far(items))

    model = Allowing(**NEAR, rounding=rounding, far_share=0.7)
    assert_exact(PLANE, model, log_marginal, PRIOR, sampler)
