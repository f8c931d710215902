"""Priors on the partition, and the prior that makes a hyperparameter learnt."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from noparama import _checks
from noparama._backend import core
from noparama._settings import Settings, Values
from noparama._types import Floats, Labels

__all__ = ["DirichletProcess", "FiniteMixture", "Gamma", "PartitionPrior", "PitmanYor"]


@dataclass(frozen=True)
class Gamma:
    """In place of a positive hyperparameter: learn it, under a prior with mean shape / rate."""

    shape: float
    rate: float

    def __post_init__(self) -> None:
        _checks.pure_number("shape", self.shape)
        _checks.positive("shape / rate", self.shape / _checks.positive("rate", self.rate))


_UNIT_MEAN = Gamma(1, 1)


def _check_learnable(name: str, value: float | Gamma | None) -> None:
    if value is not None and not isinstance(value, Gamma):
        _checks.positive(name, value)


def _learnable_values(name: str, value: float | Gamma, unit: float | Floats = 1.0) -> Values:
    """The core's settings for a hyperparameter of which `unit` is 1 once the data are encoded."""
    if not isinstance(value, Gamma):
        return {name: value / unit}
    rate = value.rate * np.asarray(unit)
    return {
        name: value.shape / rate,
        f"{name}_shape": np.full(rate.shape, value.shape),
        f"{name}_rate": rate,
    }


class PartitionPrior(ABC):
    """A law for how the rows divide into clusters."""

    @abstractmethod
    def _settings(self) -> Settings: ...

    @abstractmethod
    def _new_cluster_share(self, rows: int, clusters: Labels, alpha: Floats) -> Floats:
        """For each draw, the prior chance that one more row starts a cluster."""

    def _discount(self) -> float:
        """A row joins a cluster with weight size − discount."""
        return 0


@dataclass(frozen=True)
class PitmanYor(PartitionPrior):
    """Cluster sizes with a power-law tail: the count grows like rows ** discount."""

    alpha: float | Gamma = _UNIT_MEAN
    discount: float = 0.25

    def __post_init__(self) -> None:
        if not 0 <= _checks.number("discount", self.discount) < 1:
            raise ValueError(f"discount must be at least 0 and below 1, not {self.discount}")
        if not isinstance(self.alpha, Gamma) and (
            _checks.number("alpha", self.alpha) <= -self.discount
        ):
            raise ValueError(f"alpha must be above minus the discount, not {self.alpha}")

    def _settings(self) -> Settings:
        values = _learnable_values("alpha", self.alpha)
        return Settings("pitman_yor", {**values, "discount": self.discount})

    def _new_cluster_share(self, rows: int, clusters: Labels, alpha: Floats) -> Floats:
        return (alpha + self.discount * clusters) / (alpha + rows)

    def _discount(self) -> float:
        return self.discount


@dataclass(frozen=True)
class DirichletProcess(PartitionPrior):
    """The count of clusters grows like alpha × log(rows). It does not estimate a finite number of
    components: use FiniteMixture for that."""

    alpha: float | Gamma = _UNIT_MEAN

    def __post_init__(self) -> None:
        if not isinstance(self.alpha, Gamma):
            _checks.positive("alpha", self.alpha)

    def _settings(self) -> Settings:
        return PitmanYor(self.alpha, 0)._settings()

    def _new_cluster_share(self, rows: int, clusters: Labels, alpha: Floats) -> Floats:
        return alpha / (alpha + rows)


@dataclass(frozen=True)
class FiniteMixture(PartitionPrior):
    """An unknown, finite number of components, whose weights are Dirichlet(gamma).

    `components` holds P(K=1), P(K=2), ..., and is normalised. The default is geometric, with
    P(K=k) = 0.1 × 0.9 ** (k − 1).
    """

    components: Sequence[float] | None = None
    gamma: float = 1

    def __post_init__(self) -> None:
        _checks.pure_number("gamma", self.gamma)
        if self.components is None:
            return
        weights = _checks.finite_array("components", self.components, 1)
        if weights.ndim == 0 or weights.min() < 0 or weights.sum() == 0:
            raise ValueError("components must list the probabilities P(K=1), P(K=2), ...")
        object.__setattr__(self, "components", tuple(weights.tolist()))

    def _settings(self) -> Settings:
        if self.components is None:
            return Settings("finite_mixture", {"gamma": self.gamma, "geometric": 0.1})
        weights = np.trim_zeros(np.array(self.components), "b")
        values: Values = {"gamma": self.gamma, "components": weights / weights.sum()}
        return Settings("finite_mixture", values)

    def _discount(self) -> float:
        return -self.gamma

    def _components_given(self, rows: int, clusters: int) -> Floats:
        """P(K = clusters), P(K = clusters + 1), ..., given that many occupied clusters."""
        settings = self._settings()
        terms = core.log_component_terms(
            Settings(settings.name, {**settings.values, "items": rows}), clusters
        )
        weights: Floats = np.exp(terms - terms.max())
        return weights / float(weights.sum())

    def _new_cluster_share(self, rows: int, clusters: Labels, alpha: Floats) -> Floats:
        shares = np.empty(clusters.shape)
        for count in np.unique(clusters).tolist():
            law = self._components_given(rows, count)
            empty = self.gamma * np.arange(len(law))
            shares[clusters == count] = law @ (empty / (rows + self.gamma * count + empty))
        return shares
