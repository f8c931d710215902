"""What the commands do."""

import shlex
import signal
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import TYPE_CHECKING, Any

from noparama import _checks, _run, comparison, models
from noparama._extras import require
from noparama._fit import Fit
from noparama.cli import _outputs
from noparama.cli._exits import INTERRUPTED, USAGE, Exit, say
from noparama.cli._inputs import read_data, read_fit, read_table, require_file
from noparama.cli._options import MODELLING, SAMPLING, Options
from noparama.comparison._inputs import named_datasets
from noparama.comparison._summary import measured

if TYPE_CHECKING:
    import pandas as pd


def run(options: Options) -> None:
    table = read_data(options["data"], options)
    _outputs.deliver(fit_table(table, with_template(options)), options)


def extend(options: Options) -> None:
    options = {"draws": 1000, "save": options["fit"]} | options
    _outputs.deliver(_sample(read_fit(options["fit"]).extend, options), options)


def show(options: Options) -> None:
    fit = read_fit(options["fit"])
    _outputs.check(options)
    _outputs.deliver(fit, options)


def compare(options: Options) -> None:
    options = with_template(options)
    for path in options["datasets"]:
        require_file(path)
    files = named_datasets(options["datasets"])
    readers = {name: partial(read_table, path, options) for name, path in files.items()}
    if "plot" in options and options["plot"].parent == options.get("out"):
        options["out"].mkdir(parents=True, exist_ok=True)
    _outputs.check(options)
    chosen = _pick(options, [*MODELLING, *SAMPLING, "repeats", "out"])
    with _executor(options) as executor:
        table = comparison.compare(readers, options["samplers"], executor=executor, **chosen)
    if table["error"].notna().all():
        raise Exit(USAGE, "error: every run failed")
    if "plot" in options:
        _outputs.save_figure(comparison.plot(table), options["plot"])
    if not options.get("quiet"):
        _print_summary(table)


def fit_table(table: "pd.DataFrame", options: Options) -> Fit:
    return _sample(partial(_run.run, table, **_pick(options, [*MODELLING, "sampler"])), options)


def with_template(options: Options) -> Options:
    if (options.get("model") == "template") != ("reference" in options):
        raise ValueError("the model template (points3d) and a reference file need each other")
    if "reference" not in options:
        return options
    return options | {"model": models.Template(read_data(options["reference"]))}


def _pick(options: Options, keys: Iterable[str]) -> Options:
    return {key: options[key] for key in keys if key in options}


def _sample(sample: Callable[..., Fit], options: Options) -> Fit:
    _outputs.check(options)
    with _executor(options) as executor:
        try:
            return sample(executor=executor, **_pick(options, [*SAMPLING, "checkpoint"]))
        except KeyboardInterrupt:
            _keep_partial_fit(options)
            raise Exit(INTERRUPTED, "interrupted") from None
        except BrokenExecutor:
            _keep_partial_fit(options)
            raise


def _keep_partial_fit(options: Options) -> None:
    try:
        fit = _run.interrupted_fit()
    except LookupError:
        return
    fallback = Path(time.strftime("noparama-interrupted-%Y%m%d_%H%M%S.fit"))
    path = options.get("save") or options.get("checkpoint") or fallback
    _outputs.deliver(fit, options | {"save": path})
    say(f"the run so far is saved; go on with: noparama extend {shlex.quote(str(path))}")


@contextmanager
def _executor(options: Options) -> Iterator[Any]:
    choice = options.get("executor")
    if choice is None:
        yield None
    elif isinstance(choice, str):
        with require("distributed", "dask").Client(choice) as client:
            yield client
    else:
        count = _checks.integer("executor", choice, 1, 1024)
        # Ctrl-C then ends the workers at once, and without a traceback from each.
        die_on_ctrl_c = (signal.SIGINT, signal.SIG_DFL)
        with ProcessPoolExecutor(count, get_context("spawn"), signal.signal, die_on_ctrl_c) as pool:
            yield pool


def _print_summary(table: "pd.DataFrame") -> None:
    summary = comparison.summarise(table).rename_axis(None)
    print(summary[["runs", "failed", "converged"]].to_string())
    for how in ("mean", "median"):
        columns = {f"{measure}_{how}": measure for measure in measured(table)}
        part = summary[list(columns)].rename(columns=columns).rename_axis(columns=how)
        print(f"\n{part.to_string(float_format='{:.3f}'.format)}")
