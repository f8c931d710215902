"""The result of a run. Most summaries are imported on first use, to keep the import quick."""

import os
import warnings
from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from noparama import _checks, metrics
from noparama._sampling._draws import TRACE_COLUMNS, Draws
from noparama._sampling._job import Job
from noparama._summaries import _density, _partitions
from noparama._summaries._mixtures import Mixtures
from noparama._summaries._verdict import trouble
from noparama._table import Source, as_table
from noparama._types import Column, Floats, Labels
from noparama.models import Model
from noparama.priors import FiniteMixture, PartitionPrior

if TYPE_CHECKING:
    import pandas as pd
    from xarray import DataTree

    from noparama._summaries._cluster_table import Summary
    from noparama._summaries._matching import Matching

# Membership is averaged over this many draws at most.
_MEMBERSHIP_DRAWS = 512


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
        self._source = Source()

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
        return _partitions.point_estimate(self._draws.partitions, loss)

    @cached_property
    def probabilities(self) -> Floats:
        """(n, n_clusters): the chance that each row belongs to each cluster of `labels`."""
        return self._matching.probabilities(self._job.rows)

    @property
    def clusters(self) -> "pd.DataFrame":
        """A row per cluster: size, weight and parameters, each with its 95% credible interval."""
        from noparama._summaries import _cluster_table

        return _cluster_table.as_frame(self._summary)

    @property
    def parameters(self) -> dict[str, Floats]:
        """The estimates of `clusters` as arrays, such as "mean" and "covariance", by cluster."""
        return {name: values.copy() for name, values in self._summary.estimates.items()}

    def coclustering(self, rows: ArrayLike | slice | None = None) -> Floats:
        """The chance that two rows share a cluster, for 10,000 rows at most.

        `rows` chooses them by position, mask or slice. The default is all.
        """
        return _partitions.coclustering(self._draws.partitions, rows)

    @cached_property
    def partitions(self) -> Labels:
        """(chains, kept, n) labels: every draw up to about 256 MB, evenly thinned beyond."""
        view = self._draws.partitions.astype(np.int32, copy=False).view()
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
        return _density.log_density(self._mixtures, self._encode(x))

    def density(self, x: object) -> Floats:
        """The posterior predictive density of each row. It integrates to 1."""
        return np.exp(self.log_density(x))

    def density_band(self, x: object, level: float = 0.95) -> tuple[Floats, Floats]:
        """A pointwise credible band (lower, upper) for the density that the data came from."""
        return _density.band(self._mixtures, self._encode(x), level)

    def predict(self, x: object) -> Labels:
        """The likeliest cluster of `labels` for each new row."""
        return self._matching.likeliest(self._encode(x))

    def predict_proba(self, x: object) -> Floats:
        """For each new row, the chance of each cluster of `labels`, given that it joins one."""
        return self._matching.probabilities(self._encode(x))

    def novelty(self, x: object) -> Floats:
        """For each new row, the chance that it starts a cluster of its own."""
        return _density.novelty(self._mixtures, self._encode(x))

    def sample(self, n: int, seed: int | None = None) -> "Column | pd.DataFrame":
        """New rows from the posterior predictive. Regression draws covariates from the data's."""
        from noparama._summaries import _simulation

        count = _checks.integer("n", n, 0)
        rng = np.random.default_rng(
            None if seed is None else _checks.integer("seed", seed, 0, 2**128)
        )
        return _simulation.sample(self._mixtures, count, rng)

    def impute(self) -> "Column | pd.DataFrame":
        """The data with gaps filled: posterior means, rounded if counts, or likeliest levels."""
        from noparama._summaries import _simulation

        return self._source.restore(_simulation.impute(self._mixtures))

    @property
    def converged(self) -> bool:
        """Whether the chains move and agree on the clustering. The print-out says why not."""
        return self._trouble is None

    @cached_property
    def diagnostics(self) -> "pd.DataFrame":
        """A row per trace: rank-normalised split R-hat, and bulk and tail effective sample size."""
        from noparama._summaries._diagnostics import diagnostics

        return diagnostics(self.trace)

    def to_arviz(self) -> "DataTree":
        """The traces, as the posterior group of the tree that ArviZ works on."""
        from noparama._summaries._diagnostics import to_arviz

        return to_arviz(self.trace)

    def plot(self, kind: str | None = None, ax: Any = None) -> Any:
        """Draws the fit, or "density", "scatter", "pairs", "profile", "trace", "n_clusters" or
        "coclustering". Returns the matplotlib Axes, or an array of them if there are several."""
        from noparama._plots import plot

        return plot(self, kind, ax)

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
        from noparama._summaries._groups import groups

        return groups(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the fit, with its data, atomically to a file that `noparama.load` reads."""
        from noparama._saving._fit_file import save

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
        from noparama._summaries import _report

        return _report.text(self)

    def _repr_html_(self) -> str:
        from noparama._summaries import _report

        return _report.html(self)

    def _warn(self) -> None:
        """Called once, when a run ends."""
        sweeps, reached = self._tally.get("last_stick", (0, 0))
        truncated = (
            f"blocked Gibbs used its last stick in {reached} of {sweeps} sweeps, so the "
            "truncation affects the result; raise it, or leave it as None"
        )
        messages = [truncated] if reached else []
        if not self.converged:
            messages.insert(0, f"the run has not converged: {self._trouble}")
        if messages:
            warnings.warn(". Also, ".join(messages), stacklevel=3)

    @cached_property
    def _trouble(self) -> str | None:
        return trouble(self._job, self._draws)

    @cached_property
    def _matching(self) -> "Matching":
        from noparama._summaries._matching import Matching

        return Matching.of(self._mixtures.for_averages(_MEMBERSHIP_DRAWS), self.labels)

    @cached_property
    def _summary(self) -> "Summary":
        from noparama._summaries import _cluster_table, _matching

        return _cluster_table.summarise(_matching.Matching.of(self._mixtures, self.labels))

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
        is_scalar = isinstance(x, int | float) or getattr(x, "shape", None) == ()
        table = as_table(np.array([x]) if is_scalar else x)
        return encoding.encode(table.matching(encoding.names))
