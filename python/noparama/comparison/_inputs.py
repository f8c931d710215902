"""Names the data sets and samplers of a comparison."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, ValuesView
from pathlib import Path
from typing import Any

import numpy as np

from noparama._table import Table, as_table
from noparama.samplers import Sampler


def named_datasets(datasets: object) -> dict[str, Any]:
    if isinstance(datasets, Mapping):
        return _distinct("data set", [(str(name), data) for name, data in datasets.items()])
    given = datasets if isinstance(datasets, list | tuple | Iterator | ValuesView) else [datasets]
    if _has_truth(datasets):
        given = [datasets]
    items = [item for data in given for item in _files_of(data)]
    names = [item.name if isinstance(item, Path) else str(i) for i, item in enumerate(items)]
    uses = Counter(names)
    pairs = zip(names, items, strict=True)
    return _distinct("data set", [(n if uses[n] == 1 else str(item), item) for n, item in pairs])


def named_samplers(samplers: object) -> dict[str, Any]:
    if isinstance(samplers, Mapping):
        return _distinct("sampler", [(str(name), choice) for name, choice in samplers.items()])
    single = isinstance(samplers, str | Sampler) or not isinstance(samplers, Iterable)
    choices: Any = [samplers] if single else samplers
    return _distinct("sampler", [(_sampler_name(choice), choice) for choice in choices])


def named_truth(truth: object, names: list[str]) -> object:
    """A list with an array of labels for each data set becomes a mapping from their names."""
    if not isinstance(truth, list | tuple) or not truth or np.ndim(truth[0]) == 0:
        return truth
    if len(truth) != len(names):
        raise ValueError(f"truth has labels for {len(truth)} data sets, not for {len(names)}")
    return dict(zip(names, truth, strict=True))


def loaded(name: str, data: Any, truth: object) -> tuple[Table, object]:
    """The data set's table and its truth. Files are read here, since workers may not see them."""
    if callable(data):
        data = data()
    if _has_truth(data):
        data, truth = data
    elif isinstance(truth, Mapping):
        truth = truth.get(name)
    is_column = truth is None or isinstance(truth, str | int | np.integer)
    return as_table(data), truth if is_column else np.array(truth)


def _has_truth(data: object) -> bool:
    """Whether this is a pair (data, labels), as the generators in `noparama.datasets` return."""
    if not isinstance(data, tuple) or len(data) != 2:
        return False
    return isinstance(data[1], list) or getattr(data[1], "ndim", None) == 1


def _files_of(data: object) -> list[object]:
    if not isinstance(data, str | os.PathLike):
        return [data]
    if not (path := Path(data).expanduser()).is_dir():
        return [path]
    return [*sorted(f for f in path.iterdir() if f.is_file() and not f.name.startswith("."))]


def _sampler_name(choice: object) -> str:
    return " + ".join(map(str, choice)) if isinstance(choice, list | tuple) else str(choice)


def _distinct(kind: str, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if not pairs:
        raise ValueError(f"there is no {kind} to compare")
    name, uses = Counter(name for name, _ in pairs).most_common(1)[0]
    if uses > 1:
        raise ValueError(f"the {kind} {name!r} is given more than once")
    return dict(pairs)
