"""Small problems for the models of tables, with and without gaps. Marginal likelihoods come from
SciPy's densities, or from quasi-random quadrature over the base measure."""

import functools

import numpy as np
from normal_cases import PLANE, Case, niw_log_marginal
from scipy import special, stats

from noparama import models

NAN = np.nan
GAPPY_PLANE = np.array([[-1.2, 0.4], [NAN, 1.1], [NAN, NAN], [1.4, NAN], [2.0, -0.8]])
GAPPY_SPACE = np.column_stack([GAPPY_PLANE, [0.3, NAN, NAN, -0.5, NAN]])
COUNTS = np.array([[0, 3, 1], [1, 5, 0], [2, 2, 2], [14, 1, 3], [6, 0, 1]], float)
GAPPY_COUNTS = np.array([[0, 3, 1], [1, NAN, 0], [NAN, NAN, NAN], [12, 1, NAN], [4, 0, 1]])
CODES = np.array([[0, 0, 1], [0, 1, 1], [1, 1, 0], [2, 1, 0], [2, 0, 0]], float)
GAPPY_CODES = np.array([[0, 0, 1], [0, NAN, 1], [NAN, NAN, NAN], [1, 1, 0], [2, NAN, 0]])

MEAN, SCALE = np.array([0.2, 0]), np.array([[2, 0.9], [0.9, 1.5]])
NIW = {"mean": MEAN, "kappa": 0.6, "dof": 5, "scale": SCALE}
VARIANCE = np.array([[0.8, -0.4, 0.3], [-0.4, 0.5, -0.1], [0.3, -0.1, 0.6]])
POINTS = 2**16


def observed_log_density(x, law, mean, matrix, **options):
    seen = ~np.isnan(x)
    return (
        law(mean[seen], matrix[np.ix_(seen, seen)], **options).logpdf(x[seen]) if seen.any() else 0
    )


def spherical(x, mean, kappa, dof, scale):
    n, d = x.shape
    shape = scale / dof * np.kron(np.eye(n) + 1 / kappa, np.eye(d))
    means = np.tile(np.broadcast_to(mean, d), n)
    return observed_log_density(x.ravel(), stats.multivariate_t, means, shape, df=dof)


def diagonal(x, mean, kappa, dof, scale):
    columns = zip(x.T, *np.broadcast_arrays(mean, scale, x[0])[:2], strict=True)
    return sum(spherical(column[:, None], m, kappa, dof, s) for column, m, s in columns)


def known_variance(x, variance, mean, mean_variance):
    n, d = x.shape
    matrix = np.kron(np.eye(n), variance) + np.kron(np.full((n, n), mean_variance), np.eye(d))
    return observed_log_density(x.ravel(), stats.multivariate_normal, np.full(n * d, mean), matrix)


def poisson(x, shape, rate):
    total = 0
    for column, first_rate in zip(x.T, np.broadcast_to(rate, x.shape[1]), strict=True):
        seen = column[~np.isnan(column)]
        rates = first_rate + np.arange(len(seen))
        total += stats.nbinom.logpmf(seen, shape + seen.cumsum() - seen, rates / (rates + 1)).sum()
    return total


def multinomial(x, concentration):
    weights = concentration + x.cumsum(axis=0) - x
    return stats.dirichlet_multinomial.logpmf(x, weights, x.sum(axis=1)).sum()


def categorical(x, concentration, levels):
    rows = (column[~np.isnan(column), None] == np.arange(levels) for column in x.T)
    return sum(multinomial(one_hot.astype(int), concentration) for one_hot in rows if len(one_hot))


def _uniforms(dimensions):
    return stats.qmc.Sobol(dimensions, seed=0).random(POINTS).T.clip(1e-12, 1 - 1e-12)


@functools.cache
def plane_base(independent):
    """Means and covariances under NIW; if `independent`, the means have the variance 1.5."""
    u, dof = _uniforms(5), NIW["dof"]
    bartlett = np.zeros((POINTS, 2, 2))
    bartlett[:, 0, 0], bartlett[:, 1, 1] = stats.chi.ppf(u[0], dof), stats.chi.ppf(u[1], dof - 1)
    bartlett[:, 1, 0] = stats.norm.ppf(u[2])
    root = np.linalg.cholesky(np.linalg.inv(SCALE)) @ bartlett
    covariances = np.linalg.inv(root @ root.mT)
    factors = (
        1.5**0.5 * np.eye(2) if independent else np.linalg.cholesky(covariances / NIW["kappa"])
    )
    return MEAN + (factors @ stats.norm.ppf(u[3:]).T[..., None])[..., 0], covariances


def elliptical_scores(row, df=None, independent=False):
    means, covariances = plane_base(independent)
    seen = np.flatnonzero(~np.isnan(row))
    if len(seen) == 0:
        return np.zeros(POINTS)
    factors = np.linalg.cholesky(covariances[:, seen[:, None], seen])
    z = np.linalg.solve(factors, (row - means)[:, seen, None])[..., 0]
    law = stats.multivariate_t(0 * seen, df=df) if df else stats.multivariate_normal(0 * seen)
    return law.logpdf(z) - np.log(factors.diagonal(axis1=1, axis2=2)).sum(axis=1)


def multinomial_scores(row):
    seen = ~np.isnan(row)
    weights = stats.gamma.ppf(_uniforms(3), 1.5).T[:, seen]
    return np.log(weights / weights.sum(axis=1, keepdims=True)) @ row[seen]


def by_quadrature(data, model, scores, **options):
    table = functools.cache(lambda: np.array([scores(row, **options) for row in data]))
    return Case(data, model, lambda items: special.logsumexp(table()[items].sum(0), b=1 / POINTS))


def closed(data, model, log_marginal, **stated):
    return Case(data, model(**stated), lambda items: log_marginal(data[items], **stated))


def product(*cases):
    ends = np.cumsum([0] + [case.data.shape[1] for case in cases])
    groups = {range(ends[i], ends[i + 1]): case.model for i, case in enumerate(cases)}
    data = np.hstack([case.data for case in cases])
    return Case(data, models.Mixed(groups), lambda items: sum(c.log_marginal(items) for c in cases))


def _gaussian(covariance):
    return functools.partial(models.Gaussian, covariance=covariance)


def _categorical(concentration, levels):
    return models.Categorical(concentration, range(levels))


# Each has a closed marginal, with and without gaps: (model, log marginal, hyperparameters).
CLOSED = {
    "diag": (_gaussian("diag"), diagonal, NIW | {"scale": [2, 1.2]}),
    "spherical": (_gaussian("spherical"), spherical, NIW | {"scale": 2}),
    "poisson": (models.Poisson, poisson, {"shape": 3, "rate": [0.8, 1.5, 2]}),
    "categorical": (_categorical, categorical, {"concentration": 0.7, "levels": 3}),
}


def _cases(plane, counts, codes):
    data = {"diag": plane, "spherical": plane, "poisson": counts / 2 // 1, "categorical": codes}
    cases = {name: closed(data[name], m, f, **stated) for name, (m, f, stated) in CLOSED.items()}
    cases["student_t"] = by_quadrature(plane, models.StudentT(3, **NIW), elliptical_scores, df=3)
    if np.isnan(plane).any():
        cases["full"] = by_quadrature(plane, models.Gaussian(**NIW), elliptical_scores)
        cases["multinomial"] = by_quadrature(counts, models.Multinomial(1.5), multinomial_scores)
    else:
        cases["full"] = closed(plane, models.Gaussian, niw_log_marginal, **NIW)
        cases["multinomial"] = closed(counts, models.Multinomial, multinomial, concentration=1.5)
    cases["mixed"] = product(cases["categorical"], cases["full"])
    cases["mixed_nonconjugate"] = product(cases["student_t"], cases["poisson"])
    return cases


COMPLETE = _cases(PLANE, COUNTS, CODES)
GAPPY = _cases(GAPPY_PLANE, GAPPY_COUNTS, GAPPY_CODES) | {
    "independent": by_quadrature(
        GAPPY_PLANE,
        models.IndependentGaussian(MEAN, 1.5, NIW["dof"], SCALE),
        elliptical_scores,
        independent=True,
    ),
    "known_variance": closed(
        GAPPY_SPACE, models.GaussianMean, known_variance, variance=VARIANCE, mean=0, mean_variance=1
    ),
}
