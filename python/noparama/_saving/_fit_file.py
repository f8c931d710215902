"""The saved fit: a ZIP archive of a JSON manifest and raw arrays. docs/saving.md has the format."""

import json
import math
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from noparama._fit import Fit
from noparama._saving._archive import flatten, rebuild
from noparama._saving._atomic import replacing
from noparama._saving._fit_checks import checked_fit
from noparama._types import Column, FilePath

if TYPE_CHECKING:
    from zipfile import ZipFile

FORMAT, VERSION = "noparama fit", 1
_MANIFEST = "fit.json"
# Only this much of the arrays may be compressed, so that a small file cannot fill the memory.
_COMPRESSED_BYTES = 512_000_000
_NUMERIC_TYPE = re.compile(r"\|[biu]1|<[iuf][248]")


class _Refusal(ValueError):
    """The file is sound, but not for this program."""


def save(fit: Fit, path: FilePath) -> None:
    import zipfile

    tree, arrays = flatten(
        {
            "model": fit.model,
            "job": fit._job,
            "draws": fit._draws,
            "truth": fit._truth,
            "seconds": fit.seconds,
            "stopped_early": fit.stopped_early,
        }
    )
    with replacing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        entries, allowance, partitions = [], _COMPRESSED_BYTES, fit._draws.partitions
        for position, array in enumerate(arrays):
            stored = _stored_form(array)
            # The format has one type for partitions, however they are held.
            dtype = _little_endian(np.dtype(np.int32) if array is partitions else array.dtype)
            # Floats would take long, and shrink little.
            compress = dtype.kind != "f" and array.size * dtype.itemsize <= allowance
            allowance -= compress * array.size * dtype.itemsize
            method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
            archive.writestr(f"arrays/{position}", stored.ravel().view(np.uint8).data, method, 1)
            entries.append({"shape": array.shape, "dtype": dtype.str, "stored": stored.dtype.str})
        manifest = {"format": FORMAT, "version": VERSION, "arrays": entries, "fit": tree}
        archive.writestr(_MANIFEST, json.dumps(manifest, separators=(",", ":"), allow_nan=False))


def load(path: FilePath) -> Fit:
    """Reads a fit that `Fit.save` or a checkpoint wrote.

    Raises:
        OSError: The file cannot be opened.
        ValueError: It is no saved fit, it is damaged, or a newer version wrote it.
    """
    import zipfile

    with Path(path).expanduser().open("rb") as stream:
        try:
            if stream.read(4) != b"PK\x03\x04":
                raise _Refusal("is not a saved noparama fit")
            with zipfile.ZipFile(stream) as archive:
                manifest = _read_manifest(archive, os.fstat(stream.fileno()).st_size)
                arrays = _read_arrays(archive, manifest["arrays"])
            return checked_fit(**rebuild(manifest["fit"], arrays))
        except _Refusal as refusal:
            raise ValueError(f"{path} {refusal}") from None
        except MemoryError:
            raise
        except Exception as error:
            # Damage can surface as nearly any error of zipfile, zlib, json, NumPy or the core.
            raise ValueError(f"{path} is truncated or damaged: {error}") from error


def _little_endian(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return np.dtype("<f8") if dtype.itemsize > 8 else dtype.newbyteorder("<")


def _stored_form(array: Column) -> Column:
    """Labels mostly fit in a byte."""
    dtype = array.dtype
    if dtype.kind in "iu" and array.size and array.min() >= 0:
        dtype = np.min_scalar_type(array.max())
    return array.astype(_little_endian(dtype), copy=False)


def _read_manifest(archive: "ZipFile", file_size: int) -> Any:
    import zipfile

    if _MANIFEST not in archive.namelist():
        raise _Refusal("is not a saved noparama fit")
    if sum(member.compress_size for member in archive.infolist()) > file_size:
        raise ValueError("its members are larger than the file")
    compressed = archive.getinfo(_MANIFEST).compress_type != zipfile.ZIP_STORED
    with archive.open(_MANIFEST) as member:
        manifest = json.loads(member.read(max(file_size, compressed * 2**20)))
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise _Refusal("is not a saved noparama fit")
    if (version := manifest["version"]) > VERSION:
        raise _Refusal(
            f"was saved by a newer version of noparama, in format {version}; this version reads "
            f"formats up to {VERSION}, so upgrade it"
        )
    if version < 1:
        raise ValueError(f"there is no format {version}")
    return manifest


def _read_arrays(archive: "ZipFile", entries: Any) -> list[Column]:
    import zipfile

    arrays, allowance = [], _COMPRESSED_BYTES
    for position, entry in enumerate(entries):
        if not all(_NUMERIC_TYPE.fullmatch(entry[key]) for key in ("dtype", "stored")):
            raise ValueError(f"array {position} is not numeric")
        dtype, stored = np.dtype(entry["dtype"]), np.dtype(entry["stored"])
        member = archive.getinfo(f"arrays/{position}")
        count = math.prod(map(int, entry["shape"]))
        if member.file_size != count * stored.itemsize or not np.can_cast(
            stored, dtype, "same_kind"
        ):
            raise ValueError(f"array {position} does not have its stated size and type")
        if member.compress_type != zipfile.ZIP_STORED:
            allowance -= count * max(dtype.itemsize, stored.itemsize)
        if allowance < 0 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("it is compressed more than the format allows")
        with archive.open(member) as stream:
            values = np.frombuffer(stream.read(member.file_size), stored)
        arrays.append(values.reshape(entry["shape"]).astype(dtype.newbyteorder("=")))
    return arrays
