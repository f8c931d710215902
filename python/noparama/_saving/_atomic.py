"""Writes files so that a reader finds the old content or the new, never a part."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from noparama._types import FilePath


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """A stream whose content takes the place of `path` if the block ends well."""
    with _blaming(path):
        if _is_device(path):
            with open(path, "ab") as stream:
                yield stream
            return
        with _draft(path) as (draft, target):
            with draft.open("wb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)


def write_text(path: FilePath, text: str) -> None:
    with replacing(path) as stream:
        # A file name that is not valid Unicode must not cost a result.
        stream.write(text.encode(errors="backslashreplace"))


def check_writable(path: FilePath) -> None:
    """Raises now the OSError that `replacing` would, short of a full disk."""
    with _blaming(path):
        if not _is_device(path):
            with _draft(path):
                pass


def _is_device(path: FilePath) -> bool:
    """Such as /dev/null or a pipe, which is written to and must not be replaced."""
    file = Path(path)
    special = file.exists() and not file.is_file() and not file.is_dir()
    return special or file in (Path("/dev/stdout"), Path("/dev/stderr"))


@contextmanager
def _draft(path: FilePath) -> Iterator[tuple[Path, Path]]:
    """A new empty file, and the one beside it that `path` leads to."""
    target = Path(os.path.realpath(Path(path).expanduser()))
    if target.is_dir():
        raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    draft = target.with_name(f".noparama-{os.urandom(8).hex()}.tmp")
    draft.touch(exist_ok=False)
    try:
        if target.exists():
            shutil.copymode(target, draft)
        yield draft, target
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _blaming(path: FilePath) -> Iterator[None]:
    """Makes errors name the user's path, not the draft."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from None
