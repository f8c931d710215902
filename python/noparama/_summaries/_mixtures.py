"""The mixtures that the kept draws describe, and densities under them."""

from dataclasses import dataclass

import numpy as np

from noparama._backend import available_threads, core
from noparama._sampling._draws import TRACE_COLUMNS, Draws
from noparama._sampling._job import Job
from noparama._types import Floats, Labels, Partitions

# A new cluster's density varies little between draws, and its weight is small.
_BASE_DRAWS = 32
# Without a closed form, it is an average over this many components from each draw's base.
_ATOMS = 8


def spaced(count: int, most: int) -> Labels:
    """At most `most` of the positions below `count`, evenly spread."""
    most = min(count, most)
    return (np.arange(most) * count // most).astype(np.int32)


def batches(count: int, width: int) -> list[slice]:
    """Runs of rows, short enough for `width` numbers a row to take little memory."""
    length = max(1, 2_000_000 // width)
    return [slice(first, first + length) for first in range(0, count, length)]


def log_of(weights: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(weights)


def key_from(rng: "np.random.Generator") -> int:
    return int(rng.integers(2**63))


@dataclass(frozen=True, eq=False)
class Mixtures:
    """The components of the draws that kept them, chain after chain. Rows are encoded."""

    job: Job
    starts: Labels
    """Draw t has the components from starts[t] to starts[t + 1]."""
    sizes: Labels
    parameters: Floats
    weights: Floats
    """The chance, given its draw, that a new row joins each component."""
    new_shares: Floats
    """For each draw, the chance that a new row starts a cluster."""
    hyperparameters: Floats
    partitions: Partitions
    """Those of all chains, a row each. Label c of a draw is its component c."""
    chosen: Labels
    """Each draw's row in `partitions`."""

    @staticmethod
    def of(job: Job, draws: Draws) -> "Mixtures":
        trace = np.concatenate(draws.trace[:, :: draws.strides.components])
        counts, rows = trace[:, 0].astype(np.int32), len(job.rows)
        new_shares = job.prior._new_cluster_share(
            rows, counts, trace[:, TRACE_COLUMNS.index("alpha")]
        )
        sizes, discount = np.concatenate(draws.sizes), job.prior._discount()
        joining = (1 - new_shares) / (rows - discount * counts)
        chains, kept, _ = draws.partitions.shape
        step = draws.strides.components // draws.strides.partitions
        return Mixtures(
            job,
            _starts(counts),
            sizes,
            np.concatenate(draws.parameters),
            (sizes - discount) * np.repeat(joining, counts),
            new_shares,
            trace[:, len(TRACE_COLUMNS) :],
            draws.partitions.reshape(-1, rows),
            np.arange(chains * kept, dtype=np.int32).reshape(chains, kept)[:, ::step].ravel(),
        )

    @property
    def count(self) -> int:
        return len(self.new_shares)

    @property
    def draw_of(self) -> Labels:
        """The draw that each component belongs to."""
        return np.repeat(np.arange(self.count, dtype=np.int32), np.diff(self.starts))

    def thinned(self, most: int) -> "Mixtures":
        if self.count <= most:
            return self
        draws = spaced(self.count, most)
        components = np.isin(self.draw_of, draws)
        return Mixtures(
            self.job,
            _starts(np.diff(self.starts)[draws]),
            self.sizes[components],
            self.parameters[components],
            self.weights[components],
            self.new_shares[draws],
            self.hyperparameters[draws],
            self.partitions,
            self.chosen[draws],
        )

    def for_averages(self, most: int) -> "Mixtures":
        """Draws differ by about 1 / √rows, so a fit to many rows needs few for an average."""
        return self.thinned(min(most, max(32, 5_000_000 // len(self.job.rows))))

    def rng(self) -> "np.random.Generator":
        """The same stream each time, and none of the chains': one seed gives one summary."""
        return np.random.default_rng(self.job.seed_sequence(self.job.chains))

    def draw_from_base(self, draws: Labels, rng: "np.random.Generator") -> Floats:
        """A new component's parameters under the hyperparameters of each of `draws`."""
        encoding, bases = self.job.encoding, self.hyperparameters[draws]
        packed = core.draw_prior_parameters(encoding.family, bases, key_from(rng))
        return packed.reshape(len(draws), encoding.shape.parameters)

    def draw_weights(self, rng: "np.random.Generator", atoms: int = 1) -> tuple[Floats, Floats]:
        """Weights from their Dirichlet law given each partition; `weights` is its mean. Also the
        rest of each draw's weight, divided among `atoms` unoccupied components."""
        shapes, firsts = self.sizes - self.job.prior._discount(), self.starts[:-1]
        rest = (
            np.add.reduceat(shapes, firsts)
            * self.new_shares
            / np.maximum(1 - self.new_shares, 1e-16)
        )
        occupied = rng.gamma(shapes)
        unoccupied = rng.gamma(rest[:, None] / atoms, size=(self.count, atoms))
        totals = np.add.reduceat(occupied, firsts) + unoccupied.sum(axis=1)
        return occupied / totals[self.draw_of], unoccupied / totals[:, None]

    def log_sums(
        self, rows: Floats, parameters: Floats, weights: Floats, starts: Labels | None = None
    ) -> Floats:
        """log Σ weight × density for each row, and each run of components between `starts`."""
        if starts is None:
            starts = np.array([0, len(weights)], np.int32)
        family = self.job.encoding.family
        return core.mixture_log_density(
            family, parameters, log_of(weights), starts, rows, available_threads()
        )

    def log_density_in_clusters(self, rows: Floats) -> Floats:
        """The part of the predictive density that the occupied clusters give."""
        return self.log_sums(rows, self.parameters, self.weights / self.count)[:, 0]

    def log_density_in_new_cluster(self, rows: Floats) -> Floats:
        """The rest: in closed form if the model is conjugate, else over draws from the base."""
        encoding, share = self.job.encoding, self.new_shares.mean()
        if share == 0:
            return np.full(len(rows), -np.inf)
        if encoding.shape.conjugate:
            bases = self.hyperparameters[spaced(self.count, _BASE_DRAWS)]
            bases = bases[:1] if (bases == bases[0]).all() else bases
            result: Floats = np.log(share) + core.prior_log_density(encoding.family, bases, rows)
            return result
        draws = np.tile(np.arange(self.count, dtype=np.int32), _ATOMS)
        parameters = self.draw_from_base(draws, self.rng())
        return self.log_sums(rows, parameters, self.new_shares[draws] / len(draws))[:, 0]


def _starts(counts: Labels) -> Labels:
    return np.concatenate([[0], np.cumsum(counts)]).astype(np.int32)
