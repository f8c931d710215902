"""Whatever the values and shapes, run() gives a sound fit or a clear error."""

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import noparama as nop
from noparama import models, priors
from noparama._sampling._schedule import NAMES

pytestmark = [
    pytest.mark.filterwarnings("error::RuntimeWarning"),
    pytest.mark.filterwarnings("ignore::UserWarning"),
]
# Shrinking a failure takes minutes.
QUICK = settings(
    phases=[Phase.generate],
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

MODELS = {
    "auto": "auto",
    "full": models.Gaussian(),
    "diag": models.Gaussian(covariance="diag"),
    "spherical": models.Gaussian(covariance="spherical"),
    "stated": models.Gaussian(0, 1, 6, 1),
    "template": models.Template([[0, 0], [1, 0], [0, 2]]),
    "segments": models.Line(segments=True),
    "mixed": models.Mixed({0: models.Poisson(), 1: models.StudentT()}),
} | {
    name: name
    for name in [
        "independent_gaussian",
        "gaussian_mean",
        "student_t",
        "regression",
        "line",
        "poisson",
        "categorical",
        "multinomial",
    ]
}
EXTREMES = [
    0,
    1,
    2,
    -1,
    0.5,
    1e-9,
    1e9,
    1e-124,
    1e124,
    1e-70,
    1e70,
    1e-160,
    1e160,
    5e-324,
    1.7e308,
    -1.7e308,
    np.nan,
]
CELLS = st.sampled_from(
    [st.integers(0, 3).map(float), st.floats(-10, 10), st.sampled_from(EXTREMES), st.floats()]
)
SHAPES = st.tuples(st.integers(1, 40), st.sampled_from([2, 2, 2, 1, 3, 5]))
DATA = CELLS.flatmap(lambda cells: arrays(np.float64, SHAPES, elements=cells))
SIZES = st.sampled_from([1, 0.01, 50, 1e-9, 1e9, 1e-25, 1e25, 1e-290, 1e290])
LEARNABLE = SIZES | st.builds(priors.Gamma, st.sampled_from([1, 0.01, 1e-9, 1e9]), SIZES)


def assert_sound_or_refused(make_fit, data):
    try:
        fit = make_fit()
    except ValueError as error:
        refusal = error
    else:
        assert fit.labels.shape == (len(data),)
        assert np.bincount(fit.labels).min() > 0
        assert np.allclose(fit.probabilities.sum(axis=1), 1)
        assert not np.isnan(fit.log_density(data)).any()
        assert not np.isnan(fit.trace["log_joint"]).any()
        assert str(fit.n_clusters) in repr(fit)
        return
    # Ours are plain ValueErrors; NumPy's and SciPy's own would not name the cause.
    assert type(refusal) is ValueError
    last = refusal.__traceback__
    while last.tb_next:
        last = last.tb_next
    assert last.tb_frame.f_globals["__name__"].startswith("noparama")


@pytest.mark.parametrize("model", MODELS)
@settings(QUICK, max_examples=40)
@given(data=DATA, sampler=st.sampled_from(NAMES), init=st.sampled_from([None, 1]))
def test_values_and_shapes(model, data, sampler, init):
    options = {"sampler": sampler, "init": init, "chains": 1, "burn": 3, "draws": 3, "seed": 0}
    assert_sound_or_refused(lambda: nop.run(data, MODELS[model], **options), data)


@settings(QUICK, max_examples=200)
@given(
    values=st.tuples(LEARNABLE, LEARNABLE, LEARNABLE, LEARNABLE),
    kind=st.sampled_from([models.Gaussian, models.IndependentGaussian, models.Regression]),
    prior=st.sampled_from([priors.DirichletProcess, priors.PitmanYor, priors.FiniteMixture]),
    sampler=st.sampled_from(NAMES),
)
def test_hyperparameters(values, kind, prior, sampler):
    data = nop.datasets.blobs(30, 2, 2, 6, seed=0)[0]
    weight = values[3]

    def make_fit():
        finite = prior is priors.FiniteMixture
        law = prior(gamma=getattr(weight, "shape", weight)) if finite else prior(weight)
        options = {"chains": 1, "burn": 3, "draws": 3, "seed": 0}
        return nop.run(data, kind(0, *values[:3]), prior=law, sampler=sampler, **options)

    assert_sound_or_refused(make_fit, data)


@pytest.mark.parametrize("model", MODELS)
def test_the_large_data_path(model):
    rng = np.random.default_rng(0)
    data = rng.poisson(np.where(np.arange(3100) % 3, 4, 60)[:, None], (3100, 2)).astype(float)
    data[::50, 1] = np.nan
    data[7] = 1e9
    options = {"chains": 1, "threads": 2, "burn": 3, "draws": 3, "seed": 0}
    assert_sound_or_refused(lambda: nop.run(data, MODELS[model], **options), data)
