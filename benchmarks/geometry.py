"""Adjusted Rand index of the geometric models, with default settings.

python benchmarks/geometry.py FOLDER

FOLDER holds lines/*.data (x y label), cubes/scene*.data (x y z label) and cubes/reference.data.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np

import noparama as nop
from noparama.models import Gaussian, Line, Model, Regression, Template


def report(name: str, model: Model, files: list[Path], sampler: str, seed: int) -> None:
    started = time.process_time()
    fits = (nop.run(file, model, sampler=sampler, truth=-1, seed=seed) for file in files)
    scores, verdicts = zip(*((f.scores["adjusted_rand"], f.converged) for f in fits), strict=True)
    seconds = (time.process_time() - started) / len(files)
    print(f"{name:24}{len(files):6}{sum(verdicts):11}", end="")
    print(f"{np.mean(scores):8.3f}{min(scores):8.3f}{seconds:12.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sampler", default="auto")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    lines = sorted(arguments.folder.glob("lines/*.data"))
    scenes = sorted(arguments.folder.glob("cubes/scene*.data"))
    if not lines or not scenes:
        parser.error(f"{arguments.folder} lacks lines/*.data or cubes/scene*.data")
    cases = [
        ("lines, Regression", Regression(), lines),
        ("lines, Line", Line(), lines),
        ("lines, Line segments", Line(segments=True), lines),
        ("cubes, Template", Template(arguments.folder / "cubes/reference.data"), scenes),
        ("cubes, Gaussian", Gaussian(), scenes),
    ]
    warnings.simplefilter("ignore")
    print(f"{'':24}{'files':>6}{'converged':>11}{'mean':>8}{'worst':>8}{'CPU s each':>12}")
    for case in cases:
        report(*case, arguments.sampler, arguments.seed)


if __name__ == "__main__":
    main()
