"""Under a cap on memory, limits are refused as such, and running out does no harm."""

import subprocess
import sys

import pytest

CAPPED = """
import resource, warnings
import numpy as np
import noparama as nop

warnings.simplefilter("ignore")
x = nop.datasets.blobs(50_000, 2, 3, 6, seed=1)[0]
short = {"chains": 2, "threads": 2, "burn": 5, "draws": 5, "seed": 1}
fit = nop.run(x, **short)
many = np.arange(4_000_000.0)
with open("/proc/self/statm") as sizes:
    cap = int(sizes.read().split()[0]) * resource.getpagesize() + 200_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for attempt in [
    lambda: nop.run(np.broadcast_to(1.0, 600_000_000)),
    lambda: nop.run(np.broadcast_to(1.0, (3, 300_000))),
    lambda: nop.run(np.broadcast_to(1.0, (10**8, 100))),
    lambda: nop.run(x.reshape(50, 2000), "gaussian"),
    lambda: nop.run(np.arange(60_000) % 20_000, "categorical"),
    lambda: nop.run(x, draws=10**9),
    lambda: nop.run(many, chains=1024),
    fit.coclustering,
    lambda: nop.run(x, **short | {"chains": 1024}),
]:
    try:
        attempt()
    except (ValueError, MemoryError) as error:
        print(type(error).__name__, error)
assert np.array_equal(nop.run(x, **short).partitions, fit.partitions)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on address space")
def test_under_a_memory_cap():
    done = subprocess.run([sys.executable, "-c", CAPPED], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    *refusals, exhausted = done.stdout.splitlines()
    causes = ["rows,", "columns,", "cells", "covariance", "levels", "draws", "chains", "matrix"]
    for cause, message in zip(causes, refusals, strict=True):
        assert message.startswith("ValueError")
        assert cause in message
    assert exhausted.startswith("MemoryError")
