"""python benchmarks/speed.py [SECTION ...]: measures us beside the peers, on an idle Linux machine,
and rewrites the tables of docs/performance.md."""

import functools
import statistics

import numpy as np
import peers
import width
from measuring import (
    WORKLOADS,
    common_prior,
    effective_samples,
    hardware,
    in_new_process,
    publish,
    run,
    small_sets,
    sweep_seconds,
    table,
    timed,
    workload,
)
from sklearn import __version__ as sklearn_version
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

from noparama import _cpu
from noparama.metrics import adjusted_rand_index

# Nothing was tuned on the data of this seed.
SEED = 2027
SEPARATED = ["d2-10k", "d8-100k", "d32-100k", "d2-1m"]
OVERLAPPING = ["d8-100k-overlap", "d2-1m-overlap"]


@functools.cache
def iteration(name):
    return peers.sklearn_iteration(workload(name, SEED)[0], WORKLOADS[name][2])


def sweep(name):
    x = workload(name, SEED)[0]
    sweeps = 2048 if len(x) < 100_000 else 256
    return statistics.median(sweep_seconds(x, sweeps, seed=s) for s in range(3))


def sweeps():
    variants, rows = _cpu.supported.split(), []
    for name, (count, *_) in WORKLOADS.items():
        code = f"import speed; print(speed.sweep({name!r}))"
        ours = [in_new_process(code, NOPARAMA_ISA=variant)[0] for variant in variants]
        cells = [f"{1e9 * s / count:.3g} ({iteration(name) / s:,.0f}×)" for s in ours]
        rows.append([name, 1e9 * iteration(name) / count, *cells])
    return table(["Workload", "scikit-learn iteration", *variants], rows)


def cold_start():
    rows = []
    for name in SEPARATED:
        seconds, right = [], 0
        for seed in range(SEED, SEED + 10):
            x, truth = workload(name, seed)
            options = {"chains": 1, "threads": 1, "burn": 20, "draws": 20, "seed": seed}
            spent, labels = timed(lambda x=x, options=options: run(x, **options).labels)
            seconds.append(spent)
            right += adjusted_rand_index(truth, labels) >= 0.99
        rows.append([name, f"{right} of 10", max(seconds), max(seconds) / iteration(name)])
    return table(["Workload", "Right", "Slowest, s", "In scikit-learn iterations"], rows)


def default_run(*shape):
    code = f"""
from measuring import *
x, truth = nop.datasets.blobs(*{shape}, {SEED})
seconds, labels = timed(lambda: run(x, seed=0).labels)
print(seconds, peak_gigabytes(), nop.metrics.adjusted_rand_index(truth, labels))"""
    return in_new_process(code)


def default_runs():
    rows = []
    for name in SEPARATED + OVERLAPPING:
        seconds, gigabytes, score = default_run(*WORKLOADS[name])
        x, truth = workload(name, SEED)
        best = adjusted_rand_index(truth, QuadraticDiscriminantAnalysis().fit(x, truth).predict(x))
        rows.append([name, seconds, seconds / iteration(name), gigabytes, score, best])
    seconds, gigabytes, score = default_run(10_000_000, *WORKLOADS["d2-1m"][1:])
    rows.append(["d2-1m with ten million rows", seconds, "", gigabytes, score, ""])
    header = ["Workload", "Seconds", "In scikit-learn iterations", "Peak GB", "Adjusted Rand"]
    return table([*header, "Classifier's"], rows)


def threads():
    """The machine's speed drifts, so each chain is timed both ways in turn."""
    rows = []
    for name in OVERLAPPING:
        x = workload(name, SEED)[0]
        pairs = [
            [1e3 * sweep_seconds(x, 400, burn=70, threads=t, seed=s) for t in (1, 2)]
            for s in range(5)
        ]
        one, two = map(statistics.median, zip(*pairs, strict=True))
        rows.append([name, one, two, statistics.median(one / two for one, two in pairs)])
    return table(["Workload", "One thread, ms a sweep", "Two threads", "Median ratio"], rows)


def small_data():
    """One chain's effective samples are noisy, so each side runs three, in turn."""
    peers.require_bayesm()
    rows = []
    for name, x in small_sets().items():
        theirs, ours = [], []
        for seed in range(SEED, SEED + 3):
            theirs.append(peers.bayesm(x, sweeps=20_000, burn=500, seed=seed))
            fit = run(x, **common_prior(x), chains=1, threads=1, draws=20_000, seed=seed)
            ours.append((fit.seconds, fit.trace))
        for quantity in ("n_clusters", "entropy"):
            rates, means = [], []
            for chains in (theirs, ours):
                rates.append(np.mean([effective_samples(t[quantity]) / s for s, t in chains]))
                means.append(f"{np.mean([t[quantity] for _, t in chains]):.2f}")
            rows.append([name, quantity, *rates, rates[1] / rates[0], " / ".join(means)])
    return table(["Data", "Trace", "bayesm", "noparama", "Ratio", "Means (bayesm / ours)"], rows)


def first_call():
    code = """
import time, numpy.random
clock = [time.perf_counter()]
import noparama as nop
clock.append(time.perf_counter())
nop.run(nop.datasets.three_normals()[0]).labels
print(clock[1] - clock[0], time.perf_counter() - clock[1])"""
    medians = map(statistics.median, zip(*(in_new_process(code) for _ in range(7)), strict=True))
    steps = ["`import noparama`, after NumPy", "`run(x).labels` on 500 rows"]
    return table(["In a new process", "Seconds"], list(zip(steps, medians, strict=True)))


if __name__ == "__main__":
    publish(
        "performance.md",
        {
            "hardware": lambda: f"{hardware()}, scikit-learn {sklearn_version}.",
            "sweeps": sweeps,
            "cold-start": cold_start,
            "default-runs": default_runs,
            "threads": threads,
            "small-data": small_data,
            "first-call": first_call,
            "models": width.models_table,
            "shapes": width.shapes,
            "summaries": width.summaries,
        },
    )
