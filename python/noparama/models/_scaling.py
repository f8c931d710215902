"""Standardises numeric columns, so that defaults do not depend on units."""

from dataclasses import dataclass

import numpy as np

from noparama import _limits
from noparama._table import Table
from noparama._types import Column, Floats, Name
from noparama.models._ties import FEW_TIES, tie_variances

# Enough rows to learn a column's centre, spread and resolution.
_SURVEYED = 50_000
# A value this many times the central 80% range from the median does not count towards the spread.
_WILD = 10


@dataclass(frozen=True, eq=False)
class Scaling:
    """encoded = (value − centre) / spread, for the columns at `positions`."""

    positions: tuple[int, ...]
    centre: Floats
    spread: Floats
    reach: float = 0.0
    """The largest size of an encoded value, if the columns were surveyed."""

    @staticmethod
    def identity(columns: int) -> "Scaling":
        return Scaling(tuple(range(columns)), np.zeros(columns), np.ones(columns))

    def encode(self, table: Table) -> Floats:
        rows = np.empty((table.rows, len(self.positions)))
        for j, position in enumerate(self.positions):
            with np.errstate(over="ignore"):
                values = (table.numbers(position) - self.centre[j]) / self.spread[j]
            if (huge := np.abs(values) > _limits.FARTHEST).any():
                place = table.locate(int(huge.argmax()), position)
                raise ValueError(f"{place} is over {_limits.FARTHEST:g} deviations out")
            rows[:, j] = values
        return rows

    def decode(self, rows: Floats, names: tuple[Name, ...]) -> dict[Name, Column]:
        values = self.centre + self.spread * rows
        return {names[position]: values[:, j] for j, position in enumerate(self.positions)}

    def log_jacobian(self, rows: Floats) -> Floats:
        result: Floats = -(~np.isnan(rows) @ np.log(self.spread))
        return result


@dataclass(frozen=True, eq=False)
class Survey:
    """What the defaults may know of the columns."""

    scaling: Scaling
    rounding: Floats
    """The variance of each column's rounding error, in encoded units."""
    left_out: tuple[tuple[Name, str], ...]


def survey(table: Table, drop_redundant: bool) -> Survey:
    """With `drop_redundant`, constant columns and linear combinations of others are left out, and
    the rounding also allows for repeated rows and for columns with hardly any values."""
    sampled: slice | Column = slice(None)
    if table.rows > _SURVEYED:
        sampled = np.sort(np.random.default_rng(0).choice(table.rows, _SURVEYED, replace=False))
    columns = [table.numbers(position) for position in range(len(table.names))]
    centre, spread, resolution = np.array([_measure(c, c[sampled]) for c in columns]).T
    constant = spread == 0
    if len(faint := np.flatnonzero(~constant & (spread < _limits.LEAST_SPREAD))):
        name = table.names[faint[0]]
        raise ValueError(f"column {name!r} varies by less than {_limits.LEAST_SPREAD:g}")
    sizes = np.abs(centre[constant])
    spread[constant] = np.where(sizes < _limits.LEAST_SPREAD, 1, sizes)
    resolution[constant] = spread[constant]

    reasons: dict[int, str] = {}
    if drop_redundant and not constant.all():
        reasons = dict.fromkeys(np.flatnonzero(constant).tolist(), "constant")
        varying = np.flatnonzero(~constant)
        whole = Scaling(tuple(varying.tolist()), centre[varying], spread[varying])
        for j in _combinations(whole, table, sampled):
            reasons[int(varying[j])] = "a combination of other columns"
    kept = [position for position in range(len(columns)) if position not in reasons]
    centre, spread, steps = centre[kept], spread[kept], resolution[kept] / spread[kept]
    rounding = steps**2 / 12
    if drop_redundant and steps.any():
        sample = Scaling(tuple(kept), centre, spread).encode(_rows_of(table, sampled))
        rounding = np.maximum(rounding, tie_variances(sample, steps))
        # No cluster is narrower than the rounding, so the prior must not expect one that is.
        widening = np.maximum(1, 4 * rounding)
        spread, rounding = spread * np.sqrt(widening), rounding / widening
    ends = np.array([[end.reduce(columns[j]) for j in kept] for end in (np.fmin, np.fmax)])
    with np.errstate(over="ignore"):
        reach = np.fmax.reduce(np.abs(ends - centre) / spread, axis=None, initial=0)
    return Survey(
        Scaling(tuple(kept), centre, spread, min(float(reach), _limits.FARTHEST)),
        rounding,
        tuple((table.names[position], reasons[position]) for position in sorted(reasons)),
    )


def _rows_of(table: Table, sampled: slice | Column) -> Table:
    return Table(table.names, tuple(column[sampled] for column in table.columns))


def _measure(column: Floats, sample: Floats) -> tuple[float, float, float]:
    """Centre, spread and resolution; the last is 0 where ties are too few to suggest rounding."""
    values = np.sort(sample[~np.isnan(sample)])
    if len(values) < len(column) and (len(values) < 100 or values[0] == values[-1]):
        values = np.sort(column[~np.isnan(column)])
    if len(values) == 0 or values[0] == values[-1]:
        return (values[0] if len(values) else 0.0), 0.0, 0.0
    median, tail = values[len(values) // 2], max(len(values) // 10, int(len(values) > 4))
    width = values[-1 - tail] - values[tail] or values[-1] - values[0]
    with np.errstate(over="ignore"):
        relative = (values - median) / width
    tame = relative[np.abs(relative) <= _WILD]
    gaps = np.diff(values)
    tied = np.mean(gaps == 0) > FEW_TIES
    return median + width * tame.mean(), width * tame.std(), np.median(gaps[gaps > 0]) * tied


def _combinations(scaling: Scaling, table: Table, sampled: slice | Column) -> list[int]:
    """The encoded columns that earlier ones determine in every row."""
    if len(scaling.positions) < 2:
        return []
    sample = scaling.encode(_rows_of(table, sampled))
    found = _dependent(sample)
    # A rare group can break a relation that holds in the sample.
    return _dependent(scaling.encode(table)) if found and len(sample) < table.rows else found


def _dependent(rows: Floats) -> list[int]:
    rows = np.column_stack([np.ones(len(rows)), rows])[~np.isnan(rows).any(axis=1)]
    if len(rows) < rows.shape[1] + 2:
        return []
    # Scaling a row keeps linear relations, and stops an outlier from dwarfing the rest.
    rows /= np.abs(rows).max(axis=1, keepdims=True)
    gram = rows.T @ rows
    totals, found = gram.diagonal().copy(), []
    for j in range(len(gram)):
        if gram[j, j] <= 1e-11 * totals[j]:
            found.append(j - 1)
        else:
            gram[j + 1 :, j + 1 :] -= np.outer(gram[j + 1 :, j], gram[j, j + 1 :] / gram[j, j])
    return found
