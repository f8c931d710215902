"""The result of a run."""

import os
import warnings
from collections import Counter
from functools import cached_property

import numpy as np

from noparama import _checks, metrics
from noparama._backend import core
from noparama._draws import TRACE_COLUMNS, Draws
from noparama._job import Job
from noparama._mixtures import Mixtures
from noparama._report import summary
from noparama._table import as_table
from noparama._types import Column, Floats, Labels
from noparama.models import Model
from noparama.priors import FiniteMixture, PartitionPrior

# The point estimate looks at this many labels at most, and at no fewer draws than this.
_ESTIMATE_LABELS, _ESTIMATE_DRAWS = 4_000_000, 64


class Fit:
    """Posterior draws, and what follows from them. Summaries are computed when first asked for."""

    def __init__(
        self,
        model: Model,
        job: Job,
        draws: Draws,
        truth: Column | None,
        seconds: float,
        stopped_early: bool,
    ) -> None:
        self.model = model
        self.seconds = seconds
        self.stopped_early = stopped_early
        self._job = job
        self._draws = draws
        self._truth = truth

    @property
    def prior(self) -> PartitionPrior:
        return self._job.prior

    @property
    def seed(self) -> int:
        """The seed that was given or drawn; it repeats the run."""
        return self._job.seed

    @cached_property
    def labels(self) -> Labels:
        """The partition with the least expected variation of information; 0 is the largest."""
        return self.point_estimate()

    @property
    def n_clusters(self) -> int:
        """The number of clusters in `labels`."""
        return int(self.labels.max()) + 1

    def point_estimate(self, loss: str = "vi") -> Labels:
        """The partition that a search finds to minimise the expected "vi" or "binder" loss."""
        if loss not in ("vi", "binder"):
            raise _checks.unknown("loss", loss, ["vi", "binder"])
        chains, kept, rows = self.partitions.shape
        wanted = max(_ESTIMATE_DRAWS, _ESTIMATE_LABELS // rows)
        spaced = self.partitions[:, :: min(kept, max(1, chains * kept // wanted))]
        return core.point_estimate(spaced.reshape(-1, rows), loss == "binder")

    @property
    def partitions(self) -> Labels:
        """(chains, kept, n) labels: every draw up to about 256 MB, evenly thinned beyond."""
        view = self._draws.partitions.view()
        view.flags.writeable = False
        return view

    @cached_property
    def trace(self) -> dict[str, Column]:
        """(chains, draws) arrays: n_clusters, entropy, log_joint and each learnt hyperparameter."""
        job, values = self._job, self._draws.trace.copy()
        trace: dict[str, Column] = dict(zip(TRACE_COLUMNS, np.moveaxis(values, 2, 0), strict=False))
        trace["n_clusters"] = trace["n_clusters"].astype(np.int64)
        trace["log_joint"] += job.encoding.log_jacobian(job.rows).sum()
        if "alpha_shape" not in job.prior._settings().values:
            del trace["alpha"]
        return trace | job.encoding.learnt(values[..., len(TRACE_COLUMNS) :])

    @cached_property
    def n_clusters_posterior(self) -> dict[int, float]:
        """The probability of each number of occupied clusters."""
        counts, times = np.unique(self._draws.trace[..., 0].astype(int), return_counts=True)
        return dict(zip(counts.tolist(), (times / times.sum()).tolist(), strict=True))

    @cached_property
    def n_components_posterior(self) -> dict[int, float]:
        """Under FiniteMixture, the probability of each number of components, occupied or not."""
        if not isinstance(self.prior, FiniteMixture):
            raise AttributeError(
                f"{type(self.prior).__name__} has infinitely many components; "
                "run with prior=FiniteMixture(), or use n_clusters_posterior"
            )
        posterior: dict[int, float] = {}
        for clusters, share in self.n_clusters_posterior.items():
            law = self.prior._components_given(len(self._job.rows), clusters)
            for components, probability in enumerate(law.tolist(), clusters):
                posterior[components] = posterior.get(components, 0) + share * probability
        return {k: posterior[k] for k in sorted(posterior) if posterior[k] > 0}

    def log_density(self, x: object) -> Floats:
        """The log posterior predictive density of each row, new clusters included."""
        rows, mixtures = self._encode(x), self._mixtures
        total: Floats = np.logaddexp(
            mixtures.log_density_in_clusters(rows), mixtures.log_density_in_new_cluster(rows)
        )
        return total + self._job.encoding.log_jacobian(rows)

    def density(self, x: object) -> Floats:
        """The posterior predictive density of each row. It integrates to 1."""
        return np.exp(self.log_density(x))

    @property
    def acceptance(self) -> dict[str, dict[str, int]]:
        """For each type of move, how many were "proposed" and "accepted", burn-in included."""
        return {
            move: {"proposed": proposed, "accepted": accepted}
            for move, (proposed, accepted) in sorted(self._tally.items())
            if move not in ("last_stick", "slice_scored")
        }

    @property
    def scores(self) -> dict[str, float]:
        """Purity, Rand and adjusted Rand index of `labels` against the `truth` given to run()."""
        if self._truth is None:
            raise AttributeError("scores need true labels: pass truth= to run()")
        return metrics.scores(self._truth, self.labels)

    @cached_property
    def groups(self) -> Labels:
        """`labels`, with the clusters that form one bump of the density joined."""
        from noparama._groups import groups

        return groups(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the fit, with its data, atomically to a file that `noparama.load` reads."""
        from noparama._fit_file import save

        save(self, path)

    def extend(
        self,
        draws: int,
        *,
        threads: int | None = None,
        max_seconds: float | None = None,
        checkpoint: str | os.PathLike[str] | None = None,
        progress: bool | None = None,
        executor: object = None,
    ) -> "Fit":
        """A new fit with `draws` more per chain, equal to one uninterrupted run."""
        from noparama._run import extend

        return extend(self, draws, threads, max_seconds, checkpoint, progress, executor)

    def __repr__(self) -> str:
        return summary(self)

    def _warn(self) -> None:
        """Called once, when a run ends."""
        sweeps, reached = self._tally.get("last_stick", (0, 0))
        if reached:
            warnings.warn(
                f"blocked Gibbs used its last stick in {reached} of {sweeps} sweeps, so the "
                "truncation affects the result; raise it, or leave it as None",
                stacklevel=3,
            )

    @cached_property
    def _mixtures(self) -> Mixtures:
        return Mixtures.of(self._job, self._draws)

    @cached_property
    def _tally(self) -> dict[str, tuple[int, int]]:
        proposed, accepted = Counter[str](), Counter[str]()
        for tally in self._draws.tallies:
            for move, counts in tally.items():
                proposed[move] += counts[0]
                accepted[move] += counts[1]
        return {move: (proposed[move], accepted[move]) for move in proposed}

    def _encode(self, x: object) -> Floats:
        encoding = self._job.encoding
        table = as_table([x] if isinstance(x, int | float | np.number) else x)
        return encoding.encode(table.matching(encoding.names))
