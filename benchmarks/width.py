"""Every model, shape of data, summary and interface, for speed.py."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import run, sweep_seconds, table, timed

import noparama as nop
from noparama import models
from noparama.datasets import blobs


def model_problems(rows):
    """Five clusters for each model, by the model's name in the table."""
    rng = np.random.default_rng(0)
    x, truth = blobs(rows, 4, 5, 6, seed=1)
    lines = nop.datasets.lines(rows, 5, seed=1)[0]
    counts = rng.poisson(rng.gamma(1, 10, (5, 8))[truth])
    levels = np.array(list("abcd"))[
        (rng.integers(4, size=(5, 8))[truth] + (rng.random((rows, 8)) < 0.2)) % 4
    ]
    shell = rng.normal(size=(2048, 3))
    shell /= np.abs(shell).max(axis=1, keepdims=True)
    copies = shell[rng.integers(2048, size=rows)] + rng.normal(0, 0.05, (rows, 3))
    return {
        "Gaussian": (x, models.Gaussian()),
        "Gaussian, a tenth missing": (
            np.where(rng.random(x.shape) < 0.1, np.nan, x),
            models.Gaussian(),
        ),
        "Gaussian, diag": (x, models.Gaussian(covariance="diag")),
        "Gaussian, spherical": (x, models.Gaussian(covariance="spherical")),
        "IndependentGaussian": (x, models.IndependentGaussian()),
        "GaussianMean": (x, models.GaussianMean(1.5)),
        "StudentT": (x, models.StudentT()),
        "Regression": (lines, models.Regression()),
        "Line": (lines, models.Line()),
        "Template, 2,048 points": (
            copies + rng.uniform(-4, 4, (5, 3))[truth],
            models.Template(shell),
        ),
        "Poisson": (counts, models.Poisson()),
        "Multinomial": (counts, models.Multinomial()),
        "Categorical": (levels, models.Categorical()),
        "Mixed": (pd.DataFrame(x).join(pd.DataFrame(levels).add_prefix("c")), models.Mixed()),
    }


def models_table():
    costs = {}
    for rows in (1000, 10_000, 100_000):
        for name, (data, model) in model_problems(rows).items():
            sweeps = max(32, 2_000_000 // rows // (10 if "Template" in name else 1))
            seconds = sweep_seconds(data, sweeps, burn=20, model=model, seed=0)
            costs.setdefault(name, [name]).append(1e9 * seconds / rows)
    return table(["Model", "1,000 rows", "10,000", "100,000"], costs.values())


def shaped_problems():
    x, truth = blobs(400_000, 4, 12, 8, seed=5)
    halving = np.random.default_rng(0).random(len(x)) < 0.5**truth
    yield "12 clusters, each half the last", (x[halving], truth[halving])
    order = np.argsort(x[:100_000, 0])
    yield "sorted rows", (x[order], truth[order])
    yield "2 clusters, heavy overlap", blobs(100_000, 2, 2, 1.5, seed=5)
    yield "100 clusters", blobs(10_000, 3, 100, 7, seed=5)
    yield "500 clusters", blobs(100_000, 2, 500, 7, seed=5)
    yield "16 columns", blobs(1500, 16, 8, 8, seed=5)
    yield "100 columns", blobs(20_000, 100, 5, 12, seed=5)
    yield "200 columns", blobs(300, 200, 3, 20, seed=5)


def shapes():
    rows = []
    for name, (x, truth) in shaped_problems():
        fit = run(x, truth=truth, seed=0)
        seconds, scores = timed(lambda fit=fit: fit.scores)
        size = f"{len(x):,} × {x.shape[1]}"
        rows.append([name, size, fit.seconds, seconds, fit.n_clusters, scores["adjusted_rand"]])
    return table(["Data", "Size", "`run`, s", "`labels`, s", "Clusters", "Adjusted Rand"], rows)


def steps(x, folder):
    """In order, since later summaries reuse earlier ones."""
    csv, saved = folder / "data.csv", folder / "fit"
    pd.DataFrame(x, columns=["a", "b"]).to_csv(csv, index=False)
    fit = run(x, seed=0)
    yield "`run`", fit.seconds
    work = {
        "`labels`": lambda: fit.labels,
        "`clusters`": lambda: fit.clusters,
        "`groups`": lambda: fit.groups,
        "`probabilities`": lambda: fit.probabilities,
        "`predict` of all rows": lambda: fit.predict(x),
        "`density` of all rows": lambda: fit.density(x),
        "`density_band` of 500": lambda: fit.density_band(x[:500]),
        "`coclustering` of 1,000": lambda: fit.coclustering(np.arange(1000)),
        "`sample` of as many": lambda: fit.sample(len(x)),
        "`diagnostics`": lambda: fit.diagnostics,
        "`plot`, saved as PNG": lambda: fit.plot().figure.savefig(folder / "fit.png"),
        "`save`": lambda: fit.save(saved),
        "`load`": lambda: nop.load(saved),
        "`read` of the CSV file": lambda: nop.read(csv),
        "`pandas.read_csv` of it": lambda: pd.read_csv(csv),
        "`noparama run` on it": lambda: subprocess.check_output(
            [sys.executable, "-m", "noparama", "run", csv, "--labels", folder / "labels.csv"]
        ),
    }
    for name, step in work.items():
        yield name, timed(step)[0]


def summaries():
    columns = []
    # The first pass pays for the imports.
    for rows in (1000, 1000, 1_000_000):
        with tempfile.TemporaryDirectory() as folder:
            columns.append(dict(steps(blobs(rows, 2, 10, 6, seed=5)[0], Path(folder))))
    _, small, large = columns
    return table(["Step", "1,000 rows", "1,000,000"], [[k, small[k], large[k]] for k in small])
