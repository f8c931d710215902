"""The command line and its configuration."""

import inspect
import json
import os
import shutil
import signal
import subprocess
import sys
import time
import tomllib
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
import pytest
from mutations import mutated
from saved_fits import assert_same

import noparama as nop
from noparama import models, priors, samplers
from noparama.cli import _options, main

pytestmark = pytest.mark.filterwarnings("ignore:the run has not converged")

QUICK = "--draws 20 --burn 10 --chains 2 --seed 1"
TRIALS = int(os.environ.get("NOPARAMA_FUZZ_TRIALS", "150"))
CONFIG = """
data = "two.data"
sampler = ["sams", {name = "algorithm8", auxiliary = 2}]
prior = {name = "pitman_yor", alpha = {shape = 2, rate = 1}, discount = 0.1}
model = {name = "gaussian", mean = [0, 1], kappa = 0.1, dof = 4, scale = [[1, 0], [0, 2]]}
draws = 5
burn = 3
thin = 2
chains = 1
seed = 3
init = 4
truth = -1
threads = 1
max_seconds = 5
progress = false
header = false
checkpoint = "a.fit"
"""


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder with two.data, checks its exit code, and returns what it said."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(nop.datasets.path("twogaussians"), "two.data")

    def command(line, code=0):
        returned, said = main(line.split() if isinstance(line, str) else line), capsys.readouterr()
        assert returned == code, said.err
        return said.err if code else said.out

    return command


def octave(path):
    matrices = {}
    for block in path.read_text().strip().split("\n\n\n"):
        head = dict(line[2:].split(": ") for line in block.splitlines() if line.startswith("#"))
        rows = [line.split() for line in block.splitlines() if not line.startswith("#")]
        if "ndims" in head:
            array = np.array(rows[1:], float).reshape(list(map(int, rows[0])), order="F")
        else:
            array = np.array(rows, float).reshape(int(head["rows"]), int(head["columns"]))
        matrices[head["name"]] = array
    return matrices


def test_run_writes_what_the_library_gives(cli):
    outputs = "--save a.fit --labels l.csv --clusters c.csv --json j.json --plot p.png"
    said = cli(f"run two.data --truth -1 {QUICK} {outputs}")
    fit = nop.run("two.data", truth=-1, draws=20, burn=10, chains=2, seed=1)
    assert_same(nop.load("a.fit"), fit)
    np.testing.assert_array_equal(pd.read_csv("l.csv")["label"], fit.labels)
    pd.testing.assert_frame_equal(pd.read_csv("c.csv", index_col="cluster"), fit.clusters)
    assert json.loads(Path("j.json").read_text())["scores"] == fit.scores
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")
    assert cli("show a.fit") == said
    cli("extend a.fit --draws 7")
    assert_same(nop.load("a.fit"), fit.extend(7))


def test_a_configuration_states_a_run_and_flags_override_it(cli):
    assert inspect.signature(nop.run).parameters.keys() <= _options._RUN.keys()
    Path("sub").mkdir()
    Path("two.data").rename("sub/two.data")
    Path("sub/c.toml").write_text(CONFIG, encoding="utf-8-sig")
    cli(["run", "--config", "sub/c.toml", "--draws", "6", "--executor", "1"])
    expected = nop.run(
        "sub/two.data",
        models.Gaussian([0, 1], 0.1, 4, [[1, 0], [0, 2]]),
        prior=priors.PitmanYor(priors.Gamma(2, 1), 0.1),
        sampler=["sams", samplers.Algorithm8(2)],
        draws=6,
        burn=3,
        thin=2,
        chains=1,
        seed=3,
        init=4,
        truth=-1,
    )
    assert_same(nop.load("sub/a.fit"), expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("drawz = 3", "Did you mean 'draws'"),
        ("draws = 'many'", "draws must be an integer"),
        ("draws = ", "line 1"),
        ("[model]\nname = 'gaussian'\nkapa = 1", "Did you mean 'kappa'"),
        ("[prior]\nalpha = 1", "a prior needs a name"),
        ("init = " + "[" * 5000, "not valid TOML"),
    ],
    ids=range(6),
)
def test_a_bad_configuration_is_explained(cli, text, message):
    Path("c.toml").write_text(text + "\n")
    assert message in cli("run two.data --config c.toml", 1)


def test_a_configuration_states_nested_models(cli):
    Path("t.csv").write_text("=x,n\n" + "".join(f"{i / 7},{i % 4}\n" for i in range(12)))
    groups = '[{columns = ["=x"], model = {name = "student_t", df = 3}}, '
    groups += '{columns = [1], model = "poisson"}]'
    Path("c.toml").write_text(f'[model]\nname = "mixed"\ngroups = {groups}')
    cli(f"run t.csv --config c.toml --save a.fit {QUICK}")
    assert nop.load("a.fit").model == models.Mixed(
        {"=x": models.StudentT(df=3), 1: models.Poisson()}
    )


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {as_toml(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(as_toml, value))}]" if isinstance(value, list) else json.dumps(value)


@pytest.mark.filterwarnings("ignore")
def test_mutated_configurations_end_with_an_exit_code(cli):
    Path("two.data").write_text("".join(Path("two.data").read_text().splitlines(True)[::20]))
    config, random, codes = tomllib.loads(CONFIG), Random(0), []
    for _ in range(TRIALS):
        lines = [f"{key} = {as_toml(value)}" for key, value in mutated(config, random).items()]
        content = bytearray("\n".join(lines).encode())
        if random.random() < 0.2:
            content[random.randrange(len(content))] = random.randrange(256)
        Path("c.toml").write_bytes(content)
        quick = "--quiet --max-seconds 0.02 --thin 1"
        codes.append(main(f"run --config c.toml {quick}".split()))
    assert {0, 1} <= set(codes) <= {0, 1, 7}


@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("", 1, "usage"),
        ("rn two.data", 1, "Did you mean 'run'"),
        ("run two.data --draw 3", 1, "Did you mean '--draws'"),
        ("run absent", 7, "no file absent"),
        ("run empty", 7, "is empty"),
        ("run bad.csv", 1, "line 4"),
        ("run bad.csv", 1, "--text COLUMN"),
        ("run two.data --encoding oops", 1, "unknown encoding"),
        ("run two.data --burn 2000000000 --save absent/a.fit", 1, "absent/a.fit"),
        ("run two.data --burn 2000000000 --plot a.oops", 1, "unknown plot format"),
        ("run two.data --labels two.data", 1, "the same file"),
        ("show two.data", 1, "not a saved noparama fit"),
        ("-d absent -a triadic", 7, "no file"),
        ("-d empty -a triadic", 7, "is empty"),
        ("-d two.data -a ../triadic", 1, "unknown sampler"),
        ("-d two.data -a triadic -c clusters", 1, "Did you mean 'clustering'"),
        ("-d two.data -a triadic -c points3d", 1, "reference"),
        ("-d two.data -a algorithm3 -c angular", 1, "conjugate"),
    ],
)
def test_mistakes_get_a_message_and_leave_no_result(cli, line, code, message):
    Path("empty").touch()
    Path("bad.csv").write_text("x,y\n1,2\n3,4\n5,oops\n7,8\n")
    assert message in cli(line, code)
    assert not list(Path().glob("output/*/*"))


def test_flags_reach_the_reader(cli):
    Path("t.csv").write_text("größe\n1,5\n2,5\n3,25\n", encoding="cp1252")
    cli(f"run t.csv --encoding cp1252 --separator tab --decimal , --header --save a.fit {QUICK}")
    table = nop.load("a.fit")._job.table
    assert (table.names, list(table.columns[0])) == (("größe",), [1.5, 2.5, 3.25])


def test_the_originals_example(cli):
    line = "-d two.data -a triadic -T 1000 -c clustering --seed 1"
    said = cli(line)
    folder = Path("output/triadic/two.data/LATEST")
    scores = (folder / "results.score.txt").read_text()
    assert scores in said
    names, values = zip(*(line.split(": ") for line in scores.splitlines()), strict=True)
    assert names == ("Purity", "Rand Index", "Adjusted Rand Index")
    assert float(values[0]) > 0.98
    for name in ("results", "snapshot"):
        matrices = octave(folder / f"{name}.txt")
        parts = [np.loadtxt(folder / f"{name}{k}.txt", ndmin=2) for k in range(len(matrices["mu"]))]
        assert sorted(np.vstack(parts).tolist()) == sorted(np.loadtxt("two.data")[:, :2].tolist())
        k = np.argmax(list(map(len, parts)))
        np.testing.assert_allclose(matrices["mu"][k], parts[k].mean(axis=0), atol=0.6)
        np.testing.assert_allclose(matrices["sigma"][..., k], np.cov(parts[k].T), atol=0.8)
    assert "exists" in cli(line, 106)


@pytest.mark.parametrize(
    ("mode", "mu"), [("regression", [3, 1]), ("angular", [np.pi / 4, 3 / np.sqrt(2)])]
)
def test_the_originals_lines_without_labels(cli, mode, mu):
    x, noise = np.random.default_rng(0).normal(size=(2, 60))
    np.savetxt("line", np.column_stack([x, 3 + x + 0.05 * noise]))
    cli(f"--data line -a algorithm8 -T 150 -c {mode} --seed 1")
    folder = Path("output/algorithm8/line/LATEST")
    np.testing.assert_allclose(octave(folder / "results.txt")["mu"][0], mu, atol=0.1)
    assert np.loadtxt(folder / "results0.txt").shape[1] == 2 + (mode == "regression")
    assert not (folder / "results.score.txt").exists()


def test_the_originals_point_clouds(cli):
    rng = np.random.default_rng(0)
    reference, labels = rng.uniform(size=(20, 3)), np.repeat([0, 1], 20)
    scene = np.vstack([reference, reference + 6]) + rng.normal(0, 0.01, (40, 3))
    np.savetxt("reference", reference)
    np.savetxt("scene", np.column_stack([scene, labels]))
    assert "Purity: 1\n" in cli("-d scene -a triadic -T 90 -c points3d -r reference --seed 1")
    shifts = octave(Path("output/triadic/scene/LATEST/results.txt"))["mu"]
    np.testing.assert_allclose(np.sort(shifts[:2], axis=0), [[0] * 3, [6] * 3], atol=0.1)


def test_compare_takes_a_folder_and_draws_the_plot(cli):
    Path("sets").mkdir()
    shutil.copy("two.data", "sets/=a")
    Path("sets/ragged").write_text("1 2 0\n3 4 0\n5\n")
    said = cli(f"compare sets --samplers auto,triadic --truth -1 --out o --plot o/v.svg {QUICK}")
    assert "median" in said
    table = pd.read_csv("o/results.csv")
    assert list(table["dataset"]) == ["'=a", "'=a", "ragged", "ragged"]
    assert (table["purity"][:2] > 0.9).all()
    assert "line 3" in table["error"][2]
    assert Path("o/v.svg").stat().st_size


@pytest.mark.usefixtures("live_ctrl_c")
def test_ctrl_c_saves_the_run(cli):
    line = "run two.data --draws 1000000 --thin 99 --burn 0 --chains 1 --checkpoint a.fit"
    command = [sys.executable, "-m", "noparama", *line.split(), "--labels", "l.csv", "--quiet"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not Path("a.fit").exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        said = process.stderr.read()
    assert process.returncode == 130
    assert "noparama extend a.fit" in said
    assert "Traceback" not in said
    np.testing.assert_array_equal(pd.read_csv("l.csv")["label"], nop.load("a.fit").labels)
