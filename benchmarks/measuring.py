"""What the benchmarks share: data, timers, and the writing of results into the manual."""

import os
import platform
import re
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np

import noparama as nop

DOCS = Path(__file__).parents[1] / "docs"

# rows, columns, clusters, least distance between centres
WORKLOADS = {
    "d1-10k": (10_000, 1, 5, 5),
    "d2-10k": (10_000, 2, 10, 6),
    "d8-100k": (100_000, 8, 20, 7),
    "d32-100k": (100_000, 32, 20, 8),
    "d2-1m": (1_000_000, 2, 20, 6),
    "d8-100k-overlap": (100_000, 8, 20, 2.5),
    "d2-1m-overlap": (1_000_000, 2, 20, 2.2),
}


def workload(name, seed):
    return nop.datasets.blobs(*WORKLOADS[name], seed)


def small_sets():
    sets = {
        "galaxy": nop.datasets.galaxy(),
        "faithful": nop.datasets.faithful(),
        "three-normals": nop.datasets.three_normals()[0],
    }
    arrays = {name: np.asarray(x, float).reshape(len(x), -1) for name, x in sets.items()}
    return {name: (x - x.mean(axis=0)) / x.std(axis=0, ddof=1) for name, x in arrays.items()}


def common_prior(x):
    """The prior, for standardised data, that the peers can state too."""
    model = nop.models.Gaussian(mean=0, kappa=0.1, dof=x.shape[1] + 2, scale=0.25)
    return {"model": model, "prior": nop.priors.DirichletProcess(1)}


def run(data, **options):
    """Timing runs are often too short to converge, which is no news."""
    with warnings.catch_warnings(action="ignore"):
        return nop.run(data, progress=False, **options)


def timed(work):
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def sweep_seconds(x, sweeps, *, burn=200, threads=1, **options):
    """A whole sweep of one chain, with its recording: a long run less a short one of one seed."""
    options |= {"chains": 1, "threads": threads, "burn": burn}
    long, short = (run(x, draws=draws, **options).seconds for draws in (sweeps + 1, 1))
    return (long - short) / sweeps


def effective_samples(trace):
    from arviz_stats.base import array_stats

    return float(array_stats.ess(trace.astype(float), chain_axis=0, draw_axis=1, method="mean"))


def in_new_process(code, **environment):
    """Runs code that sees this module's names, and returns the numbers that it prints."""
    printed = subprocess.check_output(
        [sys.executable, "-c", code], cwd=Path(__file__).parent, env=os.environ | environment
    )
    return [float(word) for word in printed.split()]


def peak_gigabytes():
    # Unlike ru_maxrss, this does not inherit the parent's peak.
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e9


def hardware():
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[1]
    return (
        f"{processor}, {os.cpu_count()} cores, instruction set {nop.instruction_set}, "
        f"Python {platform.python_version()}, NumPy {np.__version__}"
    )


def figure(value):
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if abs(value) >= 100 or isinstance(value, int) else f"{value:.3g}"


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(figure, line)) + " |" for line in lines)


def publish(page, sections):
    """Measures each section, or those named on the command line, and rewrites it in the page."""
    for name in sys.argv[1:] or sections:
        text = sections[name]()
        print(f"{name}\n{text}\n", flush=True)
        before, rest = (DOCS / page).read_text().split(f"<!-- {name} -->")
        after = rest.split("<!-- end -->", 1)[1]
        (DOCS / page).write_text(f"{before}<!-- {name} -->\n{text}\n<!-- end -->{after}")
