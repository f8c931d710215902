"""python benchmarks/samplers.py [SECTION ...]: compares the samplers, and rewrites the tables of
docs/samplers.md."""

import statistics

import numpy as np
from measuring import common_prior, effective_samples, publish, run, small_sets, table, timed

import noparama as nop
from noparama._sampling._schedule import NAMES
from noparama.metrics import adjusted_rand_index

SECONDS = 1


def standardised(x):
    return (x - x.mean(axis=0)) / x.std(axis=0)


def efficiency():
    large = standardised(nop.datasets.blobs(20_000, 2, 5, 2.5, seed=1)[0])
    sets = small_sets() | {"20,000 overlapping rows": large}
    rows = []
    for name in NAMES:
        rows.append([f"`{name}`"])
        for x in sets.values():
            options = {"chains": 1, "threads": 1, "burn": 100, "draws": 50_000, "seed": 0}
            fit = run(x, **common_prior(x), sampler=name, max_seconds=2 * SECONDS, **options)
            rates = [
                effective_samples(fit.trace[k]) / fit.seconds for k in ("n_clusters", "entropy")
            ]
            rows[-1].append(" / ".join(f"{rate:,.0f}" for rate in rates))
    return table(["Sampler", *sets], rows)


def escape_seconds(x, truth, sampler, init, seed):
    """The time to the first draw with adjusted Rand 0.9, from runs that double in length."""
    options = {"sampler": sampler, "init": init, "chains": 1, "threads": 1, "seed": seed}
    for sweeps in 2 ** np.arange(30):
        fit = run(x, burn=int(sweeps) - 1, draws=1, max_seconds=2 * SECONDS, **options)
        if fit.seconds > SECONDS:
            return np.inf
        if adjusted_rand_index(truth, fit.partitions[0, 0]) >= 0.9:
            return fit.seconds


def escape():
    sets = [nop.datasets.blobs(rows, 6, 8, 8, seed=1) for rows in (400, 4000)]
    rows = []
    for name in NAMES:
        rows.append([f"`{name}`"])
        for x, truth in sets:
            for init in (1, len(x)):
                seconds = escape_seconds(x, truth, name, init, seed=0)
                rows[-1].append(1e3 * seconds if seconds < np.inf else f"over {SECONDS} s")
    starts = [f"{len(x):,} rows, from {start}" for x, _ in sets for start in ("1", "n")]
    return table(["Sampler", *starts], rows)


def neal():
    y = [-1.48, -1.40, -1.16, -1.08, -1.02, 0.14, 0.51, 0.53, 0.78]
    stated = {"model": nop.models.GaussianMean(0.01, 0, 1), "prior": nop.priors.DirichletProcess(1)}
    rows = []
    for auxiliary, published in {1: 5.2, 2: 3.7, 30: 2.0}.items():
        sampler = nop.samplers.Algorithm8(auxiliary)
        counts = run(y, **stated, sampler=sampler, draws=50_000, seed=0).trace["n_clusters"]
        rows.append([auxiliary, counts.size / effective_samples(counts), published, counts.mean()])
    return table(
        ["Auxiliaries", "Autocorrelation time", "Neal's", "Mean count (exact 4.471)"], rows
    )


def original_example():
    x, truth = nop.datasets.two_gaussians()
    options = {"sampler": "triadic", "chains": 1, "threads": 1, "burn": 0, "truth": truth}
    runs = [timed(lambda seed=seed: run(x, seed=seed, **options).scores) for seed in range(5)]
    seconds = statistics.median(seconds for seconds, _ in runs)
    purity = min(scores["purity"] for _, scores in runs)
    return f"One chain takes {seconds:.2g} s with its point estimate, for a purity of {purity:.3g}."


if __name__ == "__main__":
    sections = {"efficiency": efficiency, "escape": escape, "neal": neal}
    publish("samplers.md", sections | {"original-example": original_example})
