"""Each extra is optional, and a missing one names its install command."""

import subprocess
import sys

# A fresh interpreter, since this one may have imported the extras already.
WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(
    ["pyarrow", "matplotlib", "sklearn", "distributed", "dask", "arviz_base", "xarray", "polars"]
))
from pathlib import Path
import noparama as nop
from noparama.cli import main

data = str(nop.datasets.path("faithful"))
fit = nop.run(data, seed=1)
assert "2 clusters" in repr(fit) and len(fit.clusters) == 2 and len(fit.diagnostics)
table = nop.compare([data], ["auto"], draws=50, seed=1)
assert table["error"].isna().all()

Path("x.parquet").write_text("PAR1")
for use in [
    lambda: nop.read("x.parquet"),
    fit.plot,
    lambda: nop.comparison.plot(table),
    lambda: nop.sklearn,
    fit.to_arviz,
]:
    try:
        use()
    except ImportError as error:
        print(error, file=sys.stderr)
assert main(["run", data, "--plot", "x.png"]) == 1
assert main(["run", data, "--executor", "tcp://127.0.0.1:0"]) == 1
"""


def test_the_main_job_needs_no_extra_and_the_rest_name_theirs(tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_EXTRAS], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    extras = ["parquet", "plot", "plot", "sklearn", "arviz", "plot", "dask"]
    for extra, message in zip(extras, done.stderr.splitlines(), strict=True):
        assert f'pip install ".[{extra}]"' in message
