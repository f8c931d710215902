"""A scikit-learn estimator."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from noparama import _checks
from noparama._extras import require
from noparama._run import run
from noparama._sampling._schedule import SamplerChoice
from noparama._types import Floats, Labels
from noparama.models import Model
from noparama.priors import PartitionPrior

_validation = require("sklearn.utils.validation", "sklearn")

from sklearn.base import BaseEstimator, DensityMixin  # noqa: E402

if TYPE_CHECKING:
    from noparama._fit import Fit

__all__ = ["DirichletProcessMixture"]


class DirichletProcessMixture(DensityMixin, BaseEstimator):  # type: ignore[misc]
    """A mixture with an unknown number of clusters, for numeric data that may have gaps.

    The parameters are those of `noparama.run`, with `random_state` for its seed.

    Attributes:
        result_: The `noparama.Fit`, with intervals, diagnostics and plots.
        labels_: `predict` of the training rows, as in scikit-learn's own mixtures.
        n_clusters_: The number of clusters found.
        weights_: Their weights. The little that is left of 1 belongs to new clusters.
        means_: Their means, if the model has any; likewise `covariances_`.
        converged_: Whether the chains agree on the clustering.
    """

    def __init__(
        self,
        model: str | Model = "auto",
        *,
        prior: PartitionPrior | None = None,
        sampler: SamplerChoice = "auto",
        draws: int = 1000,
        burn: int = 500,
        thin: int = 1,
        chains: int = 4,
        threads: int | None = None,
        max_seconds: float | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.model = model
        self.prior = prior
        self.sampler = sampler
        self.draws = draws
        self.burn = burn
        self.thin = thin
        self.chains = chains
        self.threads = threads
        self.max_seconds = max_seconds
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Samples the posterior. `y` is ignored."""
        rows = self._validated(X, reset=True)
        options = self.get_params(deep=False)
        seed = self._seed(options.pop("random_state"))
        self.result_: Fit = run(rows, seed=seed, progress=False, **options)
        self.labels_ = self.result_.predict(rows)
        self.n_clusters_ = self.result_.n_clusters
        self.converged_ = self.result_.converged
        return self

    def fit_predict(self, X: ArrayLike, y: object = None) -> Labels:
        """Fits, and returns `labels_`."""
        return self.fit(X).labels_

    def predict(self, X: ArrayLike) -> Labels:
        """The likeliest cluster of each row."""
        return self._result().predict(self._validated(X))

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The chance of each cluster for each row."""
        return self._result().predict_proba(self._validated(X))

    def score_samples(self, X: ArrayLike) -> Floats:
        """The log posterior predictive density of each row."""
        return self._result().log_density(self._validated(X))

    def score(self, X: ArrayLike, y: object = None) -> float:
        """The mean of `score_samples`."""
        return float(self.score_samples(X).mean())

    def sample(self, n_samples: int = 1) -> tuple[Floats, Labels]:
        """New rows, and for each a cluster drawn from `predict_proba`."""
        result, count = self._result(), _checks.integer("n_samples", n_samples, 1)
        seed = self._seed(self.random_state)
        rows = np.reshape(result.sample(count, seed), (count, -1))
        # Its own stream, or the clusters would depend on the numbers that made the rows.
        rng = np.random.default_rng(seed).spawn(1)[0]
        return rows, rng.multinomial(1, result.predict_proba(rows)).argmax(axis=1).astype(np.int32)

    @property
    def weights_(self) -> Floats:
        return self._parameter("weight")

    @property
    def means_(self) -> Floats:
        return self._parameter("mean")

    @property
    def covariances_(self) -> Floats:
        return self._parameter("covariance")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _result(self) -> "Fit":
        _validation.check_is_fitted(self)
        return self.result_

    def _parameter(self, name: str) -> Floats:
        if name not in (parameters := self._result().parameters):
            raise AttributeError(f"this model's clusters have no {name}; see result_.parameters")
        return parameters[name]

    def _validated(self, X: ArrayLike, reset: bool = False) -> Floats:
        rows: Floats = _validation.validate_data(
            self, X, reset=reset, dtype=np.float64, ensure_all_finite="allow-nan"
        )
        return rows

    @staticmethod
    def _seed(random_state: object) -> int:
        if isinstance(random_state, int | np.integer):
            return int(random_state)
        return int(_validation.check_random_state(random_state).randint(2**31 - 1))
