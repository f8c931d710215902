"""Comparisons, here and on a Dask cluster of local processes."""

import csv
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from saved_fits import assert_same, gaussian

import noparama as nop
from noparama._csv import write_csv
from noparama.cli import main
from noparama.comparison._trial import Trial

pytestmark = pytest.mark.filterwarnings("ignore:the run has not converged")

DATA = {"a": nop.datasets.two_gaussians(40), "b": nop.datasets.three_normals(40)}
SAMPLERS = ["auto", "triadic"]
QUICK = {"draws": 30, "burn": 10, "chains": 2, "seed": 5}


def assert_same_results(table, other):
    timed = ["seconds", "ess_per_second"]
    pd.testing.assert_frame_equal(table.drop(columns=timed), other.drop(columns=timed))


@pytest.fixture
def trials(monkeypatch):
    """The runs that are really made."""
    made, call = [], Trial.__call__
    monkeypatch.setattr(Trial, "__call__", lambda trial: made.append(trial) or call(trial))
    return made


def test_each_row_is_the_run_with_its_seed():
    table = nop.compare(DATA, SAMPLERS, repeats=2, **QUICK)
    assert list(table["dataset"]) == list("aaaabbbb")
    assert list(table["seed"]) == [5, 6] * 4
    for row in table.itertuples():
        x, truth = DATA[row.dataset]
        fit = nop.run(x, truth=truth, sampler=row.sampler, **QUICK | {"seed": row.seed})
        assert (row.purity, row.rand, row.adjusted_rand) == tuple(fit.scores.values())
        assert row.n_clusters == fit.n_clusters
        assert row.ess_per_second > 0
    summary, triadic = nop.comparison.summarise(table), table[table["sampler"] == "triadic"]
    assert summary.loc["triadic", "rand_mean"] == pytest.approx(np.mean(triadic["rand"]))
    assert summary.loc["triadic", "rand_median"] == pytest.approx(np.median(triadic["rand"]))


def test_failures_are_recorded_and_tried_again(tmp_path, trials):
    data = {"absent": tmp_path / "absent.csv", "a": DATA["a"]}
    for made in (2, 3):
        with pytest.warns(UserWarning, match="3 of 4 runs failed"):
            table = nop.compare(data, ["algorithm3", "auto"], model="line", out=tmp_path, **QUICK)
        assert len(trials) == made
    assert "FileNotFoundError" in table["error"][0]
    assert "needs a conjugate model" in table["error"][2]
    assert list(table["purity"].notna()) == [False, False, False, True]
    assert pd.read_csv(tmp_path / "results.csv")["error"].count() == 3


def test_a_rerun_skips_only_what_is_done_under_the_same_settings(tmp_path, trials):
    def runs_made(data=DATA, **changes):
        trials.clear()
        nop.compare(data, SAMPLERS, out=tmp_path / "all.csv", **QUICK | changes)
        return len(trials)

    assert runs_made() == 4
    assert runs_made(threads=1) == 0
    assert runs_made(repeats=2) == 4
    assert runs_made(draws=31) == 4
    assert runs_made(prior=nop.priors.PitmanYor()) == 4
    assert runs_made(DATA | {"a": (DATA["a"][0] * 2, DATA["a"][1])}) == 2
    for record in (tmp_path / "all.jobs").iterdir():
        record.write_text("{")
    assert runs_made() == 4


def test_results_before_ctrl_c_are_kept(tmp_path, monkeypatch):
    call = Trial.__call__

    def interrupted(trial):
        if trial.arguments["sampler"] == "triadic":
            raise KeyboardInterrupt
        return call(trial)

    with monkeypatch.context() as patch:
        patch.setattr(Trial, "__call__", interrupted)
        with pytest.raises(KeyboardInterrupt):
            nop.compare(DATA, SAMPLERS, out=tmp_path, **QUICK)
    assert len(pd.read_csv(tmp_path / "results.csv")) == 1
    whole = nop.compare(DATA, SAMPLERS, out=tmp_path, **QUICK)
    assert_same_results(whole, nop.compare(DATA, SAMPLERS, **QUICK))


def test_mistakes_are_refused_before_any_run():
    with pytest.raises(TypeError, match="Did you mean 'draws'"):
        nop.compare(DATA, SAMPLERS, draw=3)
    with pytest.raises(ValueError, match="more than once"):
        nop.compare(DATA, ["auto", "auto"])
    with pytest.raises(ValueError, match="100,000 runs at most"):
        nop.compare(DATA, SAMPLERS, repeats=10**9)


def test_names_stay_text_in_files_and_plots(tmp_path):
    names = {"../../up": DATA["a"], "=1+1": DATA["a"]}
    table = nop.compare(names, {r"$\oops$": "auto"}, out=tmp_path / "x" / "out", **QUICK)
    assert [path.name for path in tmp_path.glob("*/*")] == ["out"]
    assert list(pd.read_csv(tmp_path / "x/out/results.csv")["dataset"]) == ["../../up", "'=1+1"]
    figure = nop.comparison.plot(table)
    figure.savefig(tmp_path / "violins.svg")
    assert figure.axes[0].get_yticklabels()[0].get_text() == r"$\oops$"


@pytest.mark.parametrize("text", ["=1", "+A1", "-A1", "@SUM(1)", "\t=1", "\r=1", " =1", "\n=1"])
def test_no_cell_can_act_as_a_formula(text, tmp_path):
    write_csv(pd.DataFrame({text: [text, 'a",=1\r=2'], "n": [-1.5, 2]}), tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="") as stream:
        rows = list(csv.reader(stream))
    assert rows == [[f"'{text}", "n"], [f"'{text}", "-1.5"], ['a",=1\r=2', "2.0"]]


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    with cluster, distributed.Client(cluster) as client:
        yield client


def test_the_command_line_reaches_a_scheduler_by_its_address(client, tmp_path):
    data, saved = nop.datasets.path("galaxy"), tmp_path / "a.fit"
    flags = [f"--{name}={value}" for name, value in QUICK.items()]
    where = f"--executor={client.scheduler.address}"
    assert main(["run", str(data), where, f"--save={saved}", "--quiet", *flags]) == 0
    assert_same(nop.load(saved), nop.run(data, **QUICK))


def surviving_a_kill(client, work):
    """Kills a worker process while it has a task."""
    processes = client.run(os.getpid)
    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(work)
        while not (busy := [worker for worker, tasks in client.processing().items() if tasks]):
            assert not result.done()
            time.sleep(0.001)
        os.kill(processes[busy[0]], signal.SIGKILL)
        return result.result()


def test_dask_gives_the_same_comparison_though_a_worker_is_killed(client):
    options = QUICK | {"repeats": 3}
    remote = surviving_a_kill(
        client, lambda: nop.compare(DATA, SAMPLERS, executor=client, **options)
    )
    assert_same_results(remote, nop.compare(DATA, SAMPLERS, **options))


def test_dask_gives_the_same_chains_though_a_worker_is_killed(client):
    client.wait_for_workers(2)
    remote = surviving_a_kill(client, lambda: gaussian(draws=600, executor=client))
    assert_same(remote, gaussian(draws=600))


def test_data_sets_may_come_from_an_iterator_with_a_list_of_labels():
    sets, labels = zip(*(nop.datasets.lines(n, k=2) for n in (40, 50)), strict=True)
    options = {"model": "regression", "draws": 20, "burn": 20, "seed": 1}
    table = nop.compare(iter(sets), ["auto"], truth=list(labels), **options)
    paired = nop.compare(list(zip(sets, labels, strict=True)), ["auto"], **options)
    assert len(table) == 2
    assert table["rand"].tolist() == paired["rand"].dropna().tolist()
    with pytest.raises(ValueError, match="labels for 2 data sets, not for 1"):
        nop.compare(sets[:1], ["auto"], truth=list(labels))
