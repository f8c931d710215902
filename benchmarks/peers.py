"""The other programs' side of the comparisons."""

import shutil
import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np
from measuring import timed
from scipy import stats
from sklearn.mixture import BayesianGaussianMixture
from threadpoolctl import threadpool_limits


def require_bayesm():
    if not shutil.which("Rscript") or subprocess.call(["Rscript", "-e", "library(bayesm)"]):
        raise SystemExit("this needs R with bayesm; on Debian: apt-get install r-cran-bayesm")


def sklearn_iteration(x, clusters):
    """Seconds per iteration on one thread: a fit of m + 1 iterations less a fit of one, over m."""

    def fit(iterations):
        mixture = BayesianGaussianMixture(
            n_components=2 * clusters,
            max_iter=iterations,
            tol=0,
            init_params="random_from_data",
            random_state=0,
        )
        return timed(lambda: mixture.fit(x))[0]

    more = int(np.clip(500_000 // len(x), 3, 50))
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        fit(1)
        return (fit(more + 1) - fit(1)) / more


def bayesm(x, sweeps, burn, seed):
    """Seconds for the kept sweeps, and their traces of the cluster count and entropy."""
    with tempfile.TemporaryDirectory() as folder:
        data, output = Path(folder, "data"), Path(folder, "labels")
        np.savetxt(data, x)
        script = Path(__file__).with_name("bayesm.R")
        printed = subprocess.check_output(
            ["Rscript", script, data, output, str(burn + sweeps), str(seed)],
            stderr=subprocess.DEVNULL,
        )
        labels = np.fromfile(output, np.int32).reshape(-1, len(x))[burn:]
    sizes = [np.bincount(row) for row in labels]
    traces = {
        "n_clusters": np.array([[np.count_nonzero(row) for row in sizes]]),
        "entropy": np.array([[stats.entropy(row) for row in sizes]]),
    }
    return float(printed) * sweeps / (burn + sweeps), traces
