"""The original noparama program's invocation: its input layouts and its output folder."""

import os
import shutil
import time
from pathlib import Path

import numpy as np

from noparama import _checks, metrics, models
from noparama._fit import Fit
from noparama._saving._atomic import check_writable
from noparama._types import Floats, Labels
from noparama.cli import _outputs
from noparama.cli._commands import fit_table, with_template
from noparama.cli._exits import ALREADY_DONE, Exit
from noparama.cli._inputs import read_data
from noparama.cli._options import Options

_COLUMNS: dict[type, str] = {
    models.Gaussian: "x y",
    models.Regression: "x y",
    models.Line: "x y",
    models.Template: "x y z",
}
_SCORE_NAMES = {"purity": "Purity", "rand": "Rand Index", "adjusted_rand": "Adjusted Rand Index"}


def run(options: Options) -> None:
    options = with_template({"model": models.Regression()} | options)
    if type(options["model"]) not in _COLUMNS:
        raise ValueError("the mode must be regression, clustering, angular or points3d")
    if not isinstance(options["sampler"], str):
        raise ValueError("this form takes one sampler by name; `noparama run` takes any")
    sweeps = _checks.integer("sweeps", options.get("sweeps", 2000), 1)
    options.setdefault("burn", sweeps // 3)
    thin = _checks.integer("thin", options.get("thin", 1), 1)
    options.setdefault("draws", max(1, (sweeps - options["burn"]) // thin))

    table, layout = read_data(options["data"], options), _COLUMNS[type(options["model"])]
    extra = table.shape[1] - len(layout.split())
    if extra not in ((1,) if isinstance(options.get("truth"), str | int) else (0, 1)):
        raise ValueError(
            f"{options['data']} has {table.shape[1]} columns, but this mode takes `{layout}` and "
            "perhaps a label; `noparama run` takes any table"
        )
    if extra:
        options.setdefault("truth", -1)
    folder = options.get("output", Path("output")) / options["sampler"] / options["data"].name
    _require_absent(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    check_writable(folder)

    fit = fit_table(table, options)
    try:
        _write_folder(fit, folder)
    finally:
        _outputs.deliver(fit, options)
    if not options.get("quiet"):
        print(f"\n{_score_lines(fit, fit.labels)}Written to {folder / 'LATEST'}")


def _require_absent(folder: Path) -> None:
    if folder.exists():
        raise Exit(ALREADY_DONE, f"{folder} exists; remove it to run again")


def _write_folder(fit: Fit, folder: Path) -> None:
    """The folder appears whole or not at all, because batch scripts take it to mean "done"."""
    draft = folder.with_name(f".noparama-{os.urandom(8).hex()}.tmp")
    stamp = time.strftime("%Y%m%d_%H%M%S")
    try:
        (draft / stamp).mkdir(parents=True)
        _write_state(fit, draft / stamp, "results", fit.labels, fit.parameters)
        _write_state(fit, draft / stamp, "snapshot", *_last_state(fit))
        (draft / "LATEST").symlink_to(stamp, target_is_directory=True)
        _require_absent(folder)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _last_state(fit: Fit) -> tuple[Labels, dict[str, Floats]]:
    """Of the first chain, at the last draw that kept its parameters."""
    draws = fit._draws
    last = range(0, draws.trace.shape[1], draws.strides.components)[-1]
    labels = draws.partitions[0, last // draws.strides.partitions].astype(np.int32)
    return labels, fit._job.encoding.describe(draws.parameters[0][-labels.max() - 1 :])


def _write_state(
    fit: Fit, folder: Path, name: str, labels: Labels, parameters: dict[str, Floats]
) -> None:
    points = np.column_stack(fit._job.table.columns)
    if isinstance(fit.model, models.Regression):
        points = np.column_stack([np.ones(len(points)), points])
    for cluster in range(labels.max() + 1):
        (folder / f"{name}{cluster}.txt").write_text(_lines(points[labels == cluster]))
    if fit._truth is not None:
        (folder / f"{name}.score.txt").write_text(_score_lines(fit, labels))
    mu, sigma = _mu_and_sigma(fit, parameters)
    (folder / f"{name}.txt").write_text(_octave("mu", mu) + _octave("sigma", sigma))


def _mu_and_sigma(fit: Fit, parameters: dict[str, Floats]) -> tuple[Floats, Floats]:
    if isinstance(fit.model, models.Gaussian):
        return parameters["mean"], np.moveaxis(parameters["covariance"], 0, -1)
    sd = parameters["sd"].reshape(len(parameters["sd"]), -1)
    if isinstance(fit.model, models.Line):
        angle, (x, y) = parameters["angle"], parameters["point"].T
        return np.column_stack([angle, y * np.cos(angle) - x * np.sin(angle)]), sd
    return parameters["coefficients" if isinstance(fit.model, models.Regression) else "shift"], sd


def _score_lines(fit: Fit, labels: Labels) -> str:
    scores = {} if fit._truth is None else metrics.scores(fit._truth, labels)
    return "".join(f"{_SCORE_NAMES[key]}: {value:.6g}\n" for key, value in scores.items())


def _lines(rows: Floats) -> str:
    return "".join(
        " ".join(repr(v).removesuffix(".0") for v in row) + "\n" for row in rows.tolist()
    )


def _octave(name: str, array: Floats) -> str:
    """Octave's text format, in which an array of three axes is listed column by column."""
    if array.ndim == 2:
        body = f"# rows: {len(array)}\n# columns: {array.shape[1]}\n{_lines(array)}"
    else:
        shape = " ".join(map(str, array.shape))
        body = f"# ndims: 3\n {shape}\n{_lines(array.reshape(-1, 1, order='F'))}"
    return f"# name: {name}\n# type: matrix\n{body}\n\n"
