"""The mixtures that the kept draws describe, and densities under them."""

from dataclasses import dataclass

import numpy as np

from noparama._backend import core
from noparama._chains import available_threads
from noparama._draws import TRACE_COLUMNS, Draws
from noparama._job import Job
from noparama._types import Floats, Labels

# A new cluster's density varies little between draws, and its weight is small.
_BASE_DRAWS = 32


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

    @staticmethod
    def of(job: Job, draws: Draws) -> "Mixtures":
        trace = np.concatenate(draws.trace[:, :: draws.strides.components])
        counts, rows = trace[:, 0].astype(np.int32), len(job.rows)
        new_shares = job.prior._new_cluster_share(
            rows, counts, trace[:, TRACE_COLUMNS.index("alpha")]
        )
        sizes, discount = np.concatenate(draws.sizes), job.prior._discount()
        joining = (1 - new_shares) / (rows - discount * counts)
        return Mixtures(
            job,
            np.concatenate([[0], np.cumsum(counts)]).astype(np.int32),
            sizes,
            np.concatenate(draws.parameters),
            (sizes - discount) * np.repeat(joining, counts),
            new_shares,
            trace[:, len(TRACE_COLUMNS) :],
        )

    def log_sums(
        self, rows: Floats, parameters: Floats, weights: Floats, starts: Labels | None = None
    ) -> Floats:
        """log Σ weight × density for each row, and each run of components between `starts`."""
        if starts is None:
            starts = np.array([0, len(weights)], np.int32)
        with np.errstate(divide="ignore"):
            log_weights = np.log(weights)
        family = self.job.encoding.family
        return core.mixture_log_density(
            family, parameters, log_weights, starts, rows, available_threads()
        )

    def log_density_in_clusters(self, rows: Floats) -> Floats:
        """The part of the predictive density that the occupied clusters give."""
        return self.log_sums(rows, self.parameters, self.weights / len(self.new_shares))[:, 0]

    def log_density_in_new_cluster(self, rows: Floats) -> Floats:
        """The rest: in closed form if the model is conjugate, else over draws from the base."""
        encoding, share = self.job.encoding, self.new_shares.mean()
        if share == 0:
            return np.full(len(rows), -np.inf)
        if encoding.shape.conjugate:
            spaced = self.hyperparameters[:: max(1, len(self.new_shares) // _BASE_DRAWS)]
            bases = spaced[:1] if (spaced == spaced[0]).all() else spaced
            result: Floats = np.log(share) + core.prior_log_density(encoding.family, bases, rows)
            return result
        key = int(self.job.seed_sequence(self.job.chains).generate_state(1, np.uint64)[0])
        drawn = core.draw_prior_parameters(encoding.family, self.hyperparameters, key)
        parameters = drawn.reshape(len(self.new_shares), -1)
        return self.log_sums(rows, parameters, self.new_shares / len(self.new_shares))[:, 0]
