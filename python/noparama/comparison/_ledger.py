"""The results of a comparison so far, in memory and on disk."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from noparama._csv import write_csv
from noparama._saving._archive import flatten
from noparama._saving._atomic import check_writable, write_text
from noparama._types import FilePath
from noparama.comparison._trial import MEASURES, RESULT_COLUMNS, Row

if TYPE_CHECKING:
    import pandas as pd


class Entry(NamedTuple):
    """The place of a row in the table, and what its result is filed under."""

    position: int
    dataset: str
    sampler: str
    repeat: int
    key: str = ""


def fingerprint(value: object) -> str:
    import hashlib

    tree, arrays = flatten(value)
    layout = [(array.dtype.str, array.shape) for array in arrays]
    digest = hashlib.sha256(json.dumps([tree, layout]).encode())
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:32]


class Ledger:
    """With `out`, each result has a file named by a fingerprint of all that decides it, so no name
    of the user's becomes a path, and a change of data or settings is never taken as done."""

    def __init__(self, out: FilePath | None) -> None:
        self._rows: dict[Entry, Row] = {}
        self._files: tuple[Path, Path] | None = None
        if out is None:
            return
        out = Path(out).expanduser()
        is_table = out.suffix.lower() == ".csv"
        table = out if is_table else out / "results.csv"
        folder = out.with_suffix(".jobs") if is_table else out / "jobs"
        folder.mkdir(parents=True, exist_ok=True)
        check_writable(table)
        check_writable(folder / "result.json")
        self._files = table, folder

    @property
    def on_disk(self) -> bool:
        return self._files is not None

    def recall(self, entry: Entry) -> bool:
        """Takes the entry's result from disk, if a sound one is there."""
        if self._files is None:
            return False
        try:
            stored = json.loads((self._files[1] / f"{entry.key}.json").read_bytes())
            self._rows[entry] = {column: stored[column] for column in RESULT_COLUMNS}
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return False
        return True

    def add(self, entry: Entry, row: Row) -> None:
        """A failure goes into the table only, so that a rerun tries again."""
        self._rows[entry] = row
        if self._files is not None and row["error"] is None:
            write_text(self._files[1] / f"{entry.key}.json", json.dumps(row))

    def write_table(self) -> None:
        if self._files is not None:
            write_csv(self.table(), self._files[0])

    def table(self) -> "pd.DataFrame":
        import pandas as pd

        rows = [entry._asdict() | self._rows[entry] for entry in sorted(self._rows)]
        # Built from objects, because a seed does not survive a float.
        table = pd.DataFrame(
            rows, columns=["dataset", "sampler", "repeat", *RESULT_COLUMNS], dtype=object
        )
        types = dict.fromkeys(MEASURES, float) | {"repeat": int, "converged": "boolean"}
        return table.astype(types)
