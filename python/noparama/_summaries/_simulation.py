"""New rows, and the gaps in the given ones, from the posterior predictive."""

from typing import TYPE_CHECKING

import numpy as np

from noparama._backend import core
from noparama._sampling._job import Job
from noparama._summaries._columns import modelled_by, response
from noparama._summaries._mixtures import Mixtures, batches, key_from
from noparama._table import Table
from noparama._types import Column, Floats, Name

if TYPE_CHECKING:
    import pandas as pd

_IMPUTATION_DRAWS = 512


def sample(mixtures: Mixtures, count: int, rng: np.random.Generator) -> "Column | pd.DataFrame":
    job = mixtures.job
    weights = np.concatenate([mixtures.weights, mixtures.new_shares])
    components = rng.choice(len(weights), count, p=weights / weights.sum()).astype(np.int32)
    fresh = components >= len(mixtures.weights)
    drawn = mixtures.draw_from_base(components[fresh] - len(mixtures.weights), rng)
    components[fresh] = len(mixtures.weights) + np.arange(len(drawn))
    parameters = np.concatenate([mixtures.parameters, drawn])
    blank = np.full((count, job.rows.shape[1]), np.nan)
    if response(job.encoding) is not None:
        blank[:, :-1] = job.rows[rng.integers(len(job.rows), size=count), :-1]
    rows = _simulate(mixtures, parameters, components, blank, rng)
    return _container(job.table, _with_left_out(job, job.encoding.decode(rows)))


def impute(mixtures: Mixtures) -> "Column | pd.DataFrame":
    job, rng = mixtures.job, mixtures.rng()
    draws = mixtures.for_averages(_IMPUTATION_DRAWS)
    given = dict(zip(job.table.names, job.table.columns, strict=True))
    filled = {name: given[name].copy() for name in job.encoding.used()}
    categories = modelled_by(job.encoding, "categorical")
    counts = modelled_by(job.encoding, "poisson", "multinomial")
    gappy = np.flatnonzero(np.isnan(job.rows).any(axis=1))
    for batch in batches(len(gappy), draws.count * job.rows.shape[1]):
        items = gappy[batch]
        components = draws.starts[:-1, None] + draws.partitions[np.ix_(draws.chosen, items)]
        rows = np.tile(job.rows[items], (draws.count, 1))
        rows = _simulate(draws, draws.parameters, components.ravel(), rows, rng)
        for name, values in job.encoding.decode(rows).items():
            gaps = _gaps(given[name][items])
            simulated = values.reshape(draws.count, -1)[:, gaps]
            typical = _commonest(simulated) if name in categories else simulated.mean(axis=0)
            filled[name][items[gaps]] = np.round(typical) if name in counts else typical
    columns = _with_left_out(job, filled)
    return _container(job.table, {n: np.where(_gaps(c), columns[n], c) for n, c in given.items()})


def _simulate(
    mixtures: Mixtures,
    parameters: Floats,
    components: Column,
    rows: Floats,
    rng: np.random.Generator,
) -> Floats:
    return core.simulate(mixtures.job.encoding.family, parameters, components, rows, key_from(rng))


def _gaps(column: Column) -> Column:
    gaps: Column = np.equal(column, np.array(None)) if column.dtype == object else np.isnan(column)
    return gaps


def _commonest(simulated: Column) -> Column:
    """Along the first axis. The levels may be of types that cannot be sorted together."""
    import pandas as pd
    from scipy.stats import mode

    codes, levels = pd.factorize(simulated.ravel())
    commonest: Column = levels[mode(codes.reshape(simulated.shape)).mode.astype(int)]
    return commonest


def _with_left_out(job: Job, columns: dict[Name, Column]) -> dict[Name, Column]:
    """Adds the columns that the model left out: computed if the others fix them, else as gaps."""
    if not job.encoding.left_out:
        return columns
    given = dict(zip(job.table.names, job.table.columns, strict=True))
    numeric = [name for name in columns if given[name].dtype != object]
    count, result = len(next(iter(columns.values()))), dict(columns)
    for name, _ in job.encoding.left_out:
        column = given[name]
        seen = column[~_gaps(column)]
        result[name] = np.full(count, None if column.dtype == object else np.nan)
        if len(seen) and (seen == seen[0]).all():
            result[name][:] = seen[0]
        elif numeric and column.dtype != object:
            known = np.column_stack([given[n] for n in [*numeric, name]])
            result[name] = _implied(known, np.column_stack([columns[n] for n in numeric]))
    return result


def _implied(known: Floats, others: Floats) -> Floats:
    """The last column of `known` at new values of the others, if it is linear in them."""
    known = known[~np.isnan(known).any(axis=1)]
    if len(known) > known.shape[1]:
        centre, spread = np.median(known, axis=0), np.ptp(known, axis=0)
        spread[spread == 0] = 1
        scaled = np.column_stack([np.ones(len(known)), (known - centre) / spread])
        slopes = np.linalg.lstsq(scaled[:, :-1], scaled[:, -1])[0]
        if np.allclose(scaled[:, :-1] @ slopes, scaled[:, -1], atol=1e-4):
            relative = slopes[0] + ((others - centre[:-1]) / spread[:-1]) @ slopes[1:]
            implied: Floats = centre[-1] + spread[-1] * relative
            return implied
    return np.full(len(others), np.nan)


def _container(table: Table, columns: dict[Name, Column]) -> "Column | pd.DataFrame":
    """A DataFrame for data with names, else an array: flat if there is one column."""
    ordered = {name: columns[name] for name in table.names}
    if any(isinstance(name, str) for name in table.names):
        import pandas as pd

        return pd.DataFrame(ordered)
    array = np.column_stack(list(ordered.values()))
    return array[:, 0] if len(ordered) == 1 else array
