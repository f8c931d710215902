"""Regression, Line and Template against enumeration, quadrature and Geweke's test."""

import dataclasses
import functools

import numpy as np
import pytest
from harness import assert_exact, assert_geweke, chinese_restaurant
from scipy import special, stats

from noparama import samplers
from noparama.models import Line, Regression, Template
from noparama.priors import DirichletProcess, Gamma

PRIOR = DirichletProcess(0.9)
SAMPLERS = ["auto", "slice", "algorithm8", samplers.Triadic(proposals=4)]
WHOLE = np.array([[-1.2, 0.4], [-0.7, 1.1], [0.3, -0.2], [1.4, -1.0], [2.0, 0.8]])
GAPPY = np.where([[0, 0], [0, 1], [0, 0], [1, 0], [0, 0]], np.nan, WHOLE)
SHAPE, RATE = Gamma(6, 2), Gamma(3, 12)


def draw_gamma(prior, rng):
    return rng.gamma(prior.shape) / prior.rate


def regression_log_marginal(x, y, mean, precision, shape, rate):
    x, y = x[~np.isnan(y)], y[~np.isnan(y)]
    if len(y) == 0:
        return 0.0
    spread = rate / shape * (np.eye(len(y)) + x @ np.linalg.solve(precision, x.T))
    return stats.multivariate_t(x @ mean, spread, df=2 * shape).logpdf(y)


@pytest.mark.parametrize("sampler", [*SAMPLERS, "algorithm2", samplers.Sams(proposals=4)], ids=str)
@pytest.mark.parametrize(("covariates", "intercept", "gap"), [(1, True, False), (3, False, True)])
def test_regression(sampler, covariates, intercept, gap):
    x = np.random.default_rng(0).normal(1, 2, (5, covariates))
    y = (GAPPY if gap else WHOLE)[:, 1] * 3 + 1
    design = np.column_stack([np.ones(5), x]) if intercept else x
    terms = design.shape[1]
    stated = {"mean": np.linspace(0.5, -0.3, terms), "precision": np.eye(terms) + 0.3}
    stated |= {"shape": 2.5, "rate": 4}
    assert_exact(
        np.column_stack([y, x]),
        Regression(**stated, intercept=intercept, response=0),
        lambda items: regression_log_marginal(design[items], y[items], **stated),
        PRIOR,
        sampler,
        draws=500,
    )


@pytest.mark.parametrize("sampler", ["algorithm3", "slice", samplers.Sams(proposals=4)], ids=str)
def test_regression_with_a_rounded_response(sampler):
    class Rounded(Regression):
        def _encoding(self, table):
            encoding = self._stated_encoding(table)
            encoding.family.values["rounding"] = 0.3
            return encoding

    def log_marginal(items):
        # Each row's factor exp(−rounding / 2σ²) moves into the prior's rate.
        design, rate = np.vander(WHOLE[items, 0], 2, increasing=True), 0.5 + 0.15 * len(items)
        rest = regression_log_marginal(design, WHOLE[items, 1], np.zeros(2), np.eye(2), 2, rate)
        return rest + 2 * np.log(0.5 / rate)

    assert_exact(WHOLE, Rounded(0, 1, 2, 0.5), log_marginal, PRIOR, sampler, draws=500)


@pytest.mark.parametrize("sampler", ["auto", "slice"])
@pytest.mark.parametrize("rate", [RATE, 0.3], ids=str)
def test_regression_hyperparameters(sampler, rate):
    def draw_joint(rng):
        shape, precision = draw_gamma(SHAPE, rng), draw_gamma(Gamma(2, 2), rng)
        b = draw_gamma(rate, rng) if isinstance(rate, Gamma) else rate
        labels = chinese_restaurant(5, PRIOR.alpha, rng)
        sd = np.sqrt(b / rng.gamma(shape, size=(labels.max() + 1, 1)))
        beta = rng.normal(0.5, sd / np.sqrt(precision), (len(sd), 2))
        y = rng.normal(beta[labels, 0] + beta[labels, 1] * WHOLE[:, 0], sd[labels, 0])
        data = np.column_stack([WHOLE[:, 0], y])
        return data, labels, np.hstack([beta, sd]), [PRIOR.alpha, shape, b, precision]

    assert_geweke(Regression(0.5, Gamma(2, 2), SHAPE, rate), PRIOR, sampler, draw_joint)


def place_grid(count):
    """Quantiles of the prior of a line's offset, for a radius of 1.5."""
    return stats.t(2, scale=0.75).ppf((np.arange(count) + 0.5) / count)


def line_density(x, y, angle, offset):
    """Of a whole line with sd 0.5 and radius 1.5 about the origin."""
    length = 3 / (1 - 0.03 * np.sqrt(2 * np.pi))
    beyond = np.maximum(np.abs(x * np.cos(angle) + y * np.sin(angle)) - 1.5, 0) / (0.03 * length)
    across = y * np.cos(angle) - x * np.sin(angle) - offset
    return np.exp(-0.5 * beyond**2 - 2 * across**2) / (length * 0.5 * np.sqrt(2 * np.pi))


@functools.cache
def line_likelihoods(gaps):
    """Each row's, on a grid of equally likely lines. A gap is summed out numerically."""
    angle, offset = np.meshgrid((np.arange(90) + 0.5) * np.pi / 90, place_grid(150))
    free = np.arange(-7, 7, 0.05)[:, None, None]
    return np.array(
        [
            0.05 * line_density(*(free if np.isnan(v) else v for v in row), angle, offset).sum(0)
            if np.isnan(row).any()
            else line_density(*row, angle, offset)
            for row in (GAPPY if gaps else WHOLE)
        ]
    )


@pytest.mark.parametrize("sampler", SAMPLERS, ids=str)
@pytest.mark.parametrize("gaps", [False, True])
def test_line(sampler, gaps):
    assert_exact(
        GAPPY if gaps else WHOLE,
        Line(sd=0.5, centre=0, radius=1.5),
        lambda items: np.log(line_likelihoods(gaps)[items].prod(axis=0).mean()),
        PRIOR,
        sampler,
        draws=400,
    )


@pytest.mark.parametrize("sampler", SAMPLERS, ids=str)
@pytest.mark.parametrize("gaps", [False, True])
def test_template(sampler, gaps):
    data, points = GAPPY if gaps else WHOLE, np.array([[3, 1], [4, 1], [3, 2.5]])
    axis = np.arange(-7, 7, 0.1)
    places = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    weights = 0.01 * stats.multivariate_t([0.2, 0], 0.75**2, df=2).pdf(places)
    means = places[:, None] + points - points.mean(axis=0)
    terms = np.nansum(stats.norm.logpdf(data[:, None, None], means, 0.6), axis=-1)
    logs = special.logsumexp(terms, axis=-1) - np.log(3)
    assert_exact(
        data,
        Template(points, sd=0.6, centre=[0.2, 0], radius=1.5),
        lambda items: special.logsumexp(logs[items].sum(axis=0), b=weights),
        PRIOR,
        sampler,
        draws=400,
    )


def assert_placed_geweke(model, sampler, gaps, draw_cluster):
    """`draw_cluster(count, sd, rng)` gives rows, and the packed parameters before the variance."""

    def draw_joint(rng):
        shape, rate = draw_gamma(SHAPE, rng), draw_gamma(RATE, rng)
        labels = chinese_restaurant(5, PRIOR.alpha, rng)
        variances = rate / rng.gamma(shape, size=labels.max() + 1)
        rows, packed = zip(*(draw_cluster(5, np.sqrt(v), rng) for v in variances), strict=True)
        data = np.array(rows)[labels, np.arange(5)]
        if gaps:
            data[0, 1] = data[2, 0] = data[4] = np.nan
        return data, labels, np.column_stack([packed, variances]), [PRIOR.alpha, shape, rate]

    stated = dataclasses.replace(model, shape=SHAPE, rate=RATE, centre=0, radius=1)
    assert_geweke(stated, PRIOR, sampler, draw_joint, replicates=1500, sweeps=10)


def draw_place(dimensions, rng):
    return 0.5 * rng.normal(size=dimensions) / np.sqrt(rng.chisquare(2) / 2)


GEWEKE = [("auto", False), ("slice", True), (samplers.Sams(proposals=4), False), ("auto", True)]


@pytest.mark.parametrize(("sampler", "gaps"), GEWEKE, ids=str)
@pytest.mark.parametrize("segments", [False, True])
def test_line_with_everything_learnt(segments, sampler, gaps):
    flat = 1 - 0.03 * np.sqrt(2 * np.pi)

    def draw_line(count, sd, rng):
        angle = rng.uniform(0, np.pi)
        along, across = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        middle = draw_place(2, rng) if segments else draw_place(1, rng) * across
        length = rng.lognormal(-0.5, 1) if segments else 2 / flat
        shoulder = rng.normal(0, 0.03, (count, 1))
        position = np.where(
            rng.random((count, 1)) < flat,
            rng.uniform(-flat / 2, flat / 2, (count, 1)),
            shoulder + np.sign(shoulder) * flat / 2,
        )
        rows = middle + length * position * along + rng.normal(0, sd, (count, 1)) * across
        return rows, [*middle, angle, length]

    assert_placed_geweke(Line(segments), sampler, gaps, draw_line)


@pytest.mark.parametrize(("sampler", "gaps"), GEWEKE, ids=str)
def test_template_with_everything_learnt(sampler, gaps):
    points = np.random.default_rng(0).normal(size=(70, 3)) * [1.5, 0.5, 0.2]
    points -= points.mean(axis=0)

    def draw_copy(count, sd, rng):
        shift = draw_place(3, rng)
        return rng.normal(shift + rng.choice(points, count), sd), shift

    assert_placed_geweke(Template(points), sampler, gaps, draw_copy)
