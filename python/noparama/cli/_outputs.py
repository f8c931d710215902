"""The files that a command writes about a fit."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from noparama import _checks
from noparama._csv import write_csv
from noparama._extras import require
from noparama._fit import Fit
from noparama._saving._atomic import check_writable, replacing, write_text
from noparama._unsampled import UnsampledFit
from noparama.cli._options import Options

_FIT_FILES = {"fit", "save", "checkpoint"}


def check(options: Options) -> None:
    """Refuses, before any sampling, outputs that cannot be written or would replace an input."""
    inputs: list[tuple[str, Path]] = [
        (key, options[key]) for key in ("data", "reference", "config", "fit") if key in options
    ]
    inputs += [("datasets", path) for path in options.get("datasets", ())]
    taken = {os.path.realpath(path): key for key, path in inputs}
    for key in (key for key in ("checkpoint", *_WRITERS) if key in options):
        other = taken.setdefault(os.path.realpath(options[key]), key)
        if other != key and not {key, other} <= _FIT_FILES:
            raise ValueError(f"{key} and {other} are the same file, {options[key]}")
        check_writable(options[key])
    if "plot" in options:
        formats = require("matplotlib.backend_bases", "plot").FigureCanvasBase.filetypes
        if _image_format(options["plot"]) not in formats:
            raise _checks.unknown("plot format", _image_format(options["plot"]), formats)


def deliver(fit: Fit, options: Options) -> None:
    """Writes what the options ask for, and prints the fit. One failure does not stop the rest."""
    failures = []
    for key, write in _WRITERS.items():
        if key in options and (key == "save" or not isinstance(fit, UnsampledFit)):
            try:
                write(fit, options[key])
            except (OSError, ValueError) as error:
                failures.append(f"{key} was not written: {error}")
    if not options.get("quiet"):
        print(fit)
    if failures:
        raise OSError("; ".join(failures))


def save_figure(figure: Any, path: Path) -> None:
    with replacing(path) as stream:
        figure.savefig(stream, format=_image_format(path), dpi=150, bbox_inches="tight")
    require("matplotlib.pyplot", "plot").close(figure)


def _image_format(path: Path) -> str:
    return path.suffix.lower().removeprefix(".") or "png"


def _write_labels(fit: Fit, path: Path) -> None:
    import pandas as pd

    own = fit.probabilities[np.arange(len(fit.labels)), fit.labels]
    columns = {"label": fit.labels, "group": fit.groups, "probability": own.round(6)}
    write_csv(pd.DataFrame(columns), path)


def _write_json(fit: Fit, path: Path) -> None:
    chains, draws = fit.trace["n_clusters"].shape
    summary = {
        "model": repr(fit.model),
        "prior": repr(fit.prior),
        "seed": fit.seed,
        "chains": chains,
        "draws": draws,
        "seconds": fit.seconds,
        "stopped_early": fit.stopped_early,
        "converged": fit.converged,
        "n_clusters": fit.n_clusters,
        "n_clusters_posterior": fit.n_clusters_posterior,
        "scores": None if fit._truth is None else fit.scores,
        "left_out": dict(fit._job.encoding.left_out),
        "clusters": fit.clusters.reset_index().to_dict("records"),
        "diagnostics": fit.diagnostics.to_dict("index"),
        "acceptance": fit.acceptance,
        "labels": fit.labels.tolist(),
        "groups": fit.groups.tolist(),
    }
    # JSON has no NaN or infinity.
    strict = json.loads(json.dumps(summary), parse_constant=lambda _: None)
    write_text(path, json.dumps(strict) + "\n")


_WRITERS: dict[str, Callable[[Fit, Path], None]] = {
    "save": Fit.save,
    "labels": _write_labels,
    "clusters": lambda fit, path: write_csv(fit.clusters.reset_index(), path),
    "json": _write_json,
    "plot": lambda fit, path: save_figure(np.ravel(fit.plot())[0].figure, path),
}
