"""The file format: what it keeps, and what it refuses."""

import datetime
import json
import os
import pickle
import subprocess
import sys
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from random import Random

import numpy as np
import pandas as pd
import pytest
from mutations import ODD_VALUES, mutated
from saved_fits import FIXTURES, MAKERS, SHORT, assert_same, gaussian, record

import noparama as nop
from noparama._saving import _fit_file
from noparama.models._choice import model_types

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
# Raise it for a longer search.
TRIALS = int(os.environ.get("NOPARAMA_FUZZ_TRIALS", "100"))


@pytest.fixture
def path(tmp_path):
    gaussian().save(tmp_path / "a.fit")
    return tmp_path / "a.fit"


def members(path):
    with zipfile.ZipFile(path) as archive:
        content = {name: archive.read(name) for name in archive.namelist()}
    return json.loads(content.pop("fit.json")), content


def repack(path, manifest, arrays, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in {**arrays, "fit.json": json.dumps(manifest)}.items():
            archive.writestr(name, content)


@pytest.mark.parametrize("fixture", sorted(FIXTURES.glob("*.fit")), ids=lambda path: path.stem)
def test_files_of_earlier_versions_open_and_go_on(fixture):
    fit, expected = nop.load(fixture), json.loads(fixture.with_suffix(".json").read_text())
    for key, value in record(fit).items():
        np.testing.assert_allclose(value, expected[key], rtol=0, atol=0.02)
    assert "cluster" in repr(fit)
    np.testing.assert_array_equal(fit.extend(3).partitions[:, :8], fit.partitions)


def test_a_file_opens_under_another_instruction_set(path):
    code = "import sys, noparama; print(noparama.load(sys.argv[1]).extend(9).scores['purity'])"
    environment = os.environ | {"NOPARAMA_ISA": "baseline"}
    done = subprocess.run([sys.executable, "-c", code, path], env=environment, capture_output=True)
    if b"built without" in done.stderr:
        pytest.skip("this build has one instruction set")
    assert float(done.stdout) > 0.9


@pytest.mark.parametrize("labels", [[-1, 300], ["é", "=1"], [datetime.date.min, datetime.date.max]])
def test_the_truth_is_kept(labels, tmp_path):
    fit = nop.run(np.arange(6.0), truth=labels * 3, draws=5, burn=0)
    fit.save(tmp_path / "a.fit")
    assert nop.load(tmp_path / "a.fit").scores == pytest.approx(fit.scores)


@pytest.mark.parametrize("name", model_types())
def test_every_model_is_saved_and_resumed(name, tmp_path):
    counts = np.random.default_rng(0).poisson(4, (20, 2))
    model = nop.models.Template(counts[:3]) if name == "template" else name
    nop.run(counts, model, **SHORT).save(tmp_path / "a.fit")
    longer = nop.run(counts, model, **SHORT | {"draws": 12})
    assert_same(nop.load(tmp_path / "a.fit").extend(4), longer)


def test_columns_of_any_type_are_kept(tmp_path):
    table = pd.DataFrame(
        {
            "x": np.arange(12) / 7,
            "day": pd.to_datetime(["2020-01-01", "2021-01-01", None] * 4),
            "date": [datetime.date.min, datetime.date.max] * 6,
            "flag": [True, False, None] * 4,
            "any": ["a", 1, 2.5, True] * 3,
            "bin": pd.cut(np.arange(12), 2),
        }
    )
    fit = nop.run(table, **SHORT)
    fit.save(tmp_path / "a.fit")
    loaded = nop.load(tmp_path / "a.fit")
    assert_same(loaded.extend(3), fit.extend(3))
    np.testing.assert_array_equal(loaded.log_density(table), fit.log_density(table))


def test_labels_take_less_than_a_bit_each_when_they_hardly_change(tmp_path):
    fit = nop.run(nop.datasets.two_gaussians(1000)[0], draws=500, chains=1, seed=0)
    fit.save(tmp_path / "a.fit")
    assert (tmp_path / "a.fit").stat().st_size < fit.partitions.size / 8 + 100_000


def test_saving_follows_links_and_keeps_permissions(path):
    link = path.with_name("link")
    link.symlink_to(path)
    path.chmod(0o600)
    gaussian(draws=3).save(link)
    assert link.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o600
    assert nop.load(path).partitions.shape[1] == 3


def test_a_model_from_elsewhere_is_refused_before_sampling(tmp_path):
    @dataclass(frozen=True)
    class Mine(nop.models.Gaussian):
        pass

    with pytest.raises(TypeError, match="a Mine cannot be saved"):
        gaussian(model=Mine(), burn=2 * 10**9, checkpoint=tmp_path / "a.fit")


def test_foreign_files_are_refused(path):
    np.savez(path.with_suffix(".npz"), x=np.ones(3))
    for content in (b"", b"1,2\n", pickle.dumps(gaussian()), path.with_suffix(".npz").read_bytes()):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="is not a saved noparama fit"):
            nop.load(path)


def test_a_newer_format_is_refused(path):
    manifest, arrays = members(path)
    repack(path, manifest | {"version": _fit_file.VERSION + 1}, arrays)
    with pytest.raises(ValueError, match="newer version"):
        nop.load(path)


def test_only_the_packages_types_are_built(path):
    manifest, arrays = members(path)
    repack(path, manifest | {"fit": {"type": "Path", "fields": {}}}, arrays)
    with pytest.raises(ValueError, match="'Path', which this version does not know"):
        nop.load(path)


def test_an_alpha_that_would_fill_the_memory_is_refused(path):
    fit = gaussian(sampler="slice")
    fit._draws.bookmarks[0].hyperparameters[0] = 1e30
    fit.save(path)
    with pytest.raises(ValueError, match="alpha is not valid"):
        nop.load(path)


def test_compression_is_bounded_on_both_sides(path, monkeypatch):
    monkeypatch.setattr(_fit_file, "_COMPRESSED_BYTES", 1000)
    with pytest.raises(ValueError, match="compressed more than"):
        nop.load(path)
    gaussian().save(path)
    assert_same(nop.load(path), gaussian())


def test_every_truncation_is_refused(path):
    whole = path.read_bytes()
    for length in range(4, len(whole), 97):
        path.write_bytes(whole[:length])
        with pytest.raises(ValueError, match="truncated or damaged"):
            nop.load(path)


def test_changed_bytes_are_refused_or_harmless(path):
    whole, original, random = path.read_bytes(), nop.load(path), Random(0)
    for _ in range(TRIALS):
        content = bytearray(whole)
        content[random.randrange(len(content))] ^= random.randrange(1, 256)
        path.write_bytes(content)
        with suppress(ValueError):
            assert_same(nop.load(path), original)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("make", MAKERS.values())
def test_edited_files_with_sound_checksums_are_refused_or_usable(make, path):
    make().save(path)
    (manifest, arrays), random, refused = members(path), Random(0), 0
    for _ in range(TRIALS):
        if random.random() < 0.75:
            repack(path, mutated(manifest, random, (*ODD_VALUES, None)), arrays)
        else:
            name = random.choice([name for name in arrays if arrays[name]])
            content = bytearray(arrays[name])
            content[random.randrange(len(content))] = random.choice([0, 1, 127, 128, 255])
            repack(path, manifest, arrays | {name: content})
        try:
            fit = nop.load(path)
        except ValueError:
            refused += 1
            continue
        # Values that are merely absurd are for the core to refuse.
        with suppress(ValueError):
            assert repr(fit.extend(1, threads=1))
    assert TRIALS / 2 < refused < TRIALS


@pytest.mark.parametrize("sampler", [nop.samplers.Algorithm2(), nop.samplers.Algorithm3()])
def test_a_sampler_that_the_model_cannot_use_is_refused(sampler, path):
    fit = MAKERS["line"]()
    object.__setattr__(fit._job, "moves", tuple(sampler._moves(True)))
    fit.save(path)
    with pytest.raises(ValueError, match="the sampler is not valid"):
        nop.load(path)
