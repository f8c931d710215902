"""Threads never change a result, and runs do not disturb each other."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

import noparama as nop

pytestmark = pytest.mark.filterwarnings("ignore:.*converge")
SEPARATED = nop.datasets.blobs(12_000, 2, 4, 7, seed=0)[0]
OVERLAPPING = nop.datasets.blobs(30_000, 5, 3, 1.5, seed=0)[0]


def assert_same(first, second):
    assert np.array_equal(first.partitions, second.partitions)
    for name, values in first.trace.items():
        assert np.array_equal(values, second.trace[name])


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (SEPARATED[:300], {"chains": 3}),
        (SEPARATED, {"chains": 2, "burn": 125}),
        (OVERLAPPING, {}),
        (np.tile(OVERLAPPING, (3, 1)), {}),
        (nop.datasets.blobs(5000, 20, 4, 9, seed=0)[0], {}),
        (SEPARATED, {"sampler": "blocked"}),
        (SEPARATED, {"model": "independent_gaussian"}),
    ],
)
def test_one_seed_gives_one_result(data, options):
    run = partial(nop.run, data, **{"chains": 1, "burn": 4, "draws": 10, "seed": 5} | options)
    alone = run(threads=1)
    assert_same(alone, run(threads=2))
    assert_same(alone, run(threads=5))
    assert not np.array_equal(alone.trace["log_joint"], run(seed=6).trace["log_joint"])


def short_run(seed):
    return nop.run(SEPARATED, chains=1, threads=2, burn=4, draws=10, seed=seed)


def test_concurrent_runs():
    with ThreadPoolExecutor(4) as pool:
        for seed, fit in enumerate(pool.map(short_run, range(4))):
            assert_same(fit, short_run(seed))


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_run_after_a_fork():
    before = short_run(0)
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        assert_same(before, pool.submit(short_run, 0).result(timeout=120))
