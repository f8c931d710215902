"""However a run is split, stopped or moved, it makes the same draws."""

import _thread
import errno
import os
import pickle
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from saved_fits import MAKERS, assert_same, gaussian

import noparama as nop
from noparama._sampling import _job, _runners
from noparama._sampling._schedule import NAMES

pytestmark = pytest.mark.filterwarnings("ignore:the run has not converged")


def reloaded(fit, folder):
    fit.save(folder / "saved.fit")
    return nop.load(folder / "saved.fit")


@pytest.mark.parametrize("make", MAKERS.values())
@pytest.mark.parametrize("split", [(1, 299), (126, 1, 173), (127, 173)])
def test_any_split_of_the_draws_gives_the_same_fit(make, split, tmp_path):
    fit = make(draws=split[0])
    for more in split[1:]:
        fit = reloaded(fit, tmp_path).extend(more)
    whole = make(draws=sum(split), threads=1)
    assert_same(fit, whole)
    np.testing.assert_array_equal(fit.labels, whole.labels)


@pytest.mark.parametrize("sampler", NAMES)
def test_every_sampler_resumes_while_draws_are_thinned(sampler, tmp_path, monkeypatch):
    monkeypatch.setattr(_job, "_PARTITION_BYTES", 4 * 30 * 20)
    monkeypatch.setattr(_job, "_COMPONENT_DRAWS", 8)
    options = {"sampler": sampler, "thin": 3, "init": 4}
    fit = reloaded(gaussian(draws=13, **options), tmp_path).extend(60)
    assert fit.partitions.shape == (2, 10, 30)
    assert_same(fit, gaussian(draws=73, **options))


def test_large_data_resume_on_other_threads(tmp_path):
    x, _ = nop.datasets.blobs(9000)
    options = {"burn": 120, "chains": 1, "seed": 2}
    fit = reloaded(nop.run(x, draws=20, threads=2, **options), tmp_path).extend(20, threads=1)
    assert_same(fit, nop.run(x, draws=40, threads=3, **options))


def test_extending_leaves_the_first_fit_alone():
    fit = gaussian()
    fit.extend(700)
    assert_same(fit, gaussian())


@pytest.mark.parametrize("make", MAKERS.values())
def test_a_pickled_fit_goes_on(make):
    fit = make()
    text = repr(fit)
    copy = pickle.loads(pickle.dumps(fit))
    assert repr(copy) == text
    assert_same(copy.extend(5), make(draws=13))


def test_processes_give_the_same_fit():
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        for make in MAKERS.values():
            fit = make(draws=150, executor=pool).extend(150, executor=pool)
            assert_same(fit, make(draws=300))


def test_a_worker_gets_the_rows_once():
    sizes = []

    class Metered(ThreadPoolExecutor):
        def submit(self, task):
            sizes.append(len(pickle.dumps(task)))
            return super().submit(task)

    x, _ = nop.datasets.blobs(3000, d=8)
    with Metered(1) as pool:
        nop.run(x, draws=150, burn=0, chains=1, executor=pool)
    assert len(sizes) > 3
    assert sum(size > x.nbytes for size in sizes) == 1


def test_a_time_limit_allows_any_number_of_draws_and_shortens_burn_in(tmp_path):
    fit = gaussian(draws=10**15, burn=10**9, max_seconds=0.1)
    assert fit.stopped_early
    draws = fit.trace["entropy"].shape[1]
    longer = reloaded(fit, tmp_path).extend(3)
    assert not longer.stopped_early
    assert_same(longer, gaussian(draws=draws + 3, burn=fit._job.burn))


def test_draws_that_cannot_fit_are_refused():
    with pytest.raises(ValueError, match="limited to 2 GB"):
        gaussian(draws=10**9)
    with pytest.raises(ValueError, match="limited to 2 GB"):
        gaussian().extend(10**9)


def test_bad_means_are_refused_before_sampling(tmp_path):
    endless = {"burn": 2 * 10**9}
    with pytest.raises(FileNotFoundError, match="absent"):
        gaussian(checkpoint=tmp_path / "absent" / "a.fit", **endless)
    with pytest.raises(IsADirectoryError):
        gaussian(checkpoint=tmp_path, **endless)
    with pytest.raises(TypeError, match="executor must be"):
        gaussian(executor=4, **endless)


@pytest.fixture
def ctrl_c_in_the_fourth_round(monkeypatch, live_ctrl_c):
    make, firsts = _runners.Round.make, set()

    def interrupted(sweeps, *arguments, **options):
        if len(firsts) == 3 and sweeps.first not in firsts:
            _thread.interrupt_main()
        firsts.add(sweeps.first)
        return make(sweeps, *arguments, **options)

    monkeypatch.setattr(_runners.Round, "make", interrupted)


@pytest.mark.usefixtures("ctrl_c_in_the_fourth_round")
def test_ctrl_c_keeps_the_finished_draws(tmp_path):
    with pytest.raises(KeyboardInterrupt, match="interrupted_fit"):
        gaussian(draws=10**6, burn=2, threads=1, checkpoint=tmp_path / "a.fit")
    fit = nop.interrupted_fit()
    assert fit.stopped_early
    assert_same(fit, nop.load(tmp_path / "a.fit"))
    assert_same(fit, gaussian(draws=fit.trace["entropy"].shape[1], burn=2))
    with pytest.raises(LookupError):
        nop.interrupted_fit()


@pytest.mark.usefixtures("ctrl_c_in_the_fourth_round")
def test_ctrl_c_in_burn_in_keeps_the_sweeps(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        gaussian(burn=5000, threads=1)
    fit = reloaded(nop.interrupted_fit(), tmp_path)
    with pytest.raises(ValueError, match="labels needs draws"):
        _ = fit.labels
    assert_same(fit.extend(8), gaussian(burn=5000))


def test_ctrl_c_after_the_last_draw_keeps_them_all(monkeypatch):
    whole = gaussian()
    monkeypatch.setattr(nop.Fit, "_warn", lambda fit: signal.default_int_handler(0, None))
    with pytest.raises(KeyboardInterrupt):
        gaussian()
    assert_same(nop.interrupted_fit(), whole)


def test_the_checkpoint_of_a_killed_run_goes_on(tmp_path):
    path = tmp_path / "a.fit"
    code = (
        "import sys, noparama as nop; nop.run(nop.datasets.two_gaussians(30)[0], draws=10**5, "
        "thin=999, burn=0, chains=1, seed=1, checkpoint=sys.argv[1])"
    )
    with subprocess.Popen([sys.executable, "-c", code, path]) as process:
        while not path.exists() and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    fit = nop.load(path).extend(1)
    assert_same(fit, gaussian(draws=fit.trace["entropy"].shape[1], thin=999, burn=0, chains=1))


def test_a_full_disk_costs_neither_the_run_nor_the_last_checkpoint(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path = tmp_path / "a.fit"
    first = gaussian(checkpoint=path)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.warns(UserWarning, match="the checkpoint was not updated.*No space"):
        longer = first.extend(5, checkpoint=path)
    assert_same(longer, gaussian(draws=13))
    assert_same(nop.load(path), first)
    assert list(tmp_path.iterdir()) == [path]
