"""The fits that the saving tests use. Run as a script, it writes those that tests/fixtures lacks.

Every later version must open the files there, so add to them and never replace one.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import noparama as nop
from noparama._saving._fit_file import VERSION

FIXTURES = Path(__file__).with_name("fixtures")
SHORT = {"draws": 8, "burn": 130, "chains": 2, "seed": 1}


def gaussian(**options):
    x, truth = nop.datasets.two_gaussians(30)
    return nop.run(x, truth=np.array(["near", "far"])[truth], **SHORT | options)


def independent(**options):
    x, _ = nop.datasets.three_normals(30)
    prior = nop.priors.FiniteMixture([1] * 8)
    return nop.run(x, "independent_gaussian", prior=prior, **SHORT | options)


def line(**options):
    return nop.run(nop.datasets.lines(30, 2)[0], "line", **SHORT | options)


def mixed_with_gaps(**options):
    table = nop.datasets.penguins()[3::11].reset_index(drop=True)
    table.iloc[5, 2] = None
    assert table.isna().any().sum() > 2
    return nop.run(table, **SHORT | options)


MAKERS = {maker.__name__: maker for maker in (gaussian, independent, line, mixed_with_gaps)}


def record(fit):
    """What a fixture must still give."""
    table = fit._job.table
    rows = pd.DataFrame(dict(zip(table.names, table.columns, strict=True)))
    return {
        "last_partition": fit.partitions[-1, -1].tolist(),
        "mean_log_joint": float(fit.trace["log_joint"].mean()),
        "log_density": fit.log_density(rows).round(3).tolist(),
    }


def assert_same(fit, other):
    np.testing.assert_equal(fit.trace, other.trace)
    np.testing.assert_array_equal(fit.partitions, other.partitions, strict=True)
    np.testing.assert_equal(fit._draws.parameters, other._draws.parameters)
    np.testing.assert_equal(fit._draws.sizes, other._draws.sizes)
    assert (fit.acceptance, fit.model, fit.prior) == (other.acceptance, other.model, other.prior)


if __name__ == "__main__":
    FIXTURES.mkdir(exist_ok=True)
    for name, maker in MAKERS.items():
        if not (path := FIXTURES / f"{name}-format{VERSION}.fit").exists():
            fit = maker()
            fit.save(path)
            path.with_suffix(".json").write_text(json.dumps(record(fit)) + "\n")
