"""Redoes "Fitting a Dirichlet process mixture" (2013): blocked Gibbs on three normals.

The post states one prior and codes another, so both are fitted. A third fit learns kappa, as
DPpackage's DPdensity does. Usage: python examples/blog_post.py [PICTURE]
"""

import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats

import noparama as nop
from noparama.models import Gaussian, IndependentGaussian
from noparama.priors import DirichletProcess, Gamma

TRUTH = pd.DataFrame({"weight": [0.1, 0.5, 0.4], "mean": [-3, 0, 3], "sd": np.sqrt([0.5, 0.75, 1])})


def fit_all(x: np.ndarray) -> dict[str, nop.Fit]:
    options = {"prior": DirichletProcess(alpha=1), "draws": 2000, "burn": 1000, "seed": 1}
    # Under priors this vague, blocked Gibbs hardly ever opens a cluster, so it starts with plenty.
    blocked = {"sampler": nop.samplers.Blocked(truncation=20), "init": 10, "thin": 5, **options}
    # σ² ~ InvGamma(0.01, 0.01) is dof = scale = 0.02.
    stated = Gaussian(mean=0, kappa=0.001, dof=0.02, scale=0.02)
    coded = IndependentGaussian(mean=0, mean_variance=1000, dof=0.02, scale=0.02)
    learnt_kappa = Gaussian(mean=0, kappa=Gamma(0.5, 50), dof=4, scale=2)
    return {
        "prior as stated": nop.run(x, stated, **blocked),
        "prior as coded": nop.run(x, coded, **blocked),
        "Gamma prior on kappa": nop.run(x, learnt_kappa, **options),
    }


def table(fits: dict[str, nop.Fit]) -> pd.DataFrame:
    """The three largest clusters of each fit, from left to right."""
    parts = {
        name: fit.clusters.head(3).sort_values("mean", ignore_index=True)[TRUTH.columns]
        for name, fit in fits.items()
    }
    return pd.concat({"truth": TRUTH, **parts}, axis=1)


def picture(x: np.ndarray, fits: dict[str, nop.Fit]) -> plt.Figure:
    grid = np.linspace(x.min() - 1, x.max() + 1, 500)
    true_density = stats.norm.pdf(grid[:, None], TRUTH["mean"], TRUTH["sd"]) @ TRUTH["weight"]
    figure, ax = plt.subplots(figsize=(7.5, 4.2), layout="constrained")
    ax.hist(x, bins=40, density=True, color="0.85")
    ax.plot(grid, true_density, color="black", label="truth")
    for (name, fit), style in zip(fits.items(), ["-", "--", ":"], strict=True):
        ax.plot(grid, fit.density(grid), style, linewidth=2, label=name)
    ax.set(xlabel="x", ylabel="density")
    ax.legend(frameon=False)
    return figure


def main(path: str = "blog_post.png") -> None:
    x = nop.datasets.three_normals(500)[0].ravel()
    fits = fit_all(x)
    print(table(fits).to_string(float_format="{:.2f}".format))
    picture(x, fits).savefig(path, dpi=120)
    print(f"The densities are drawn in {path}")


if __name__ == "__main__":
    main(*sys.argv[1:])
