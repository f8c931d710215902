"""Samplers. Each leaves the exact posterior invariant, and a list of them is applied in turn.

A split-merge object is the bare move, so that it can be studied alone. Its name in `run()` means
the move followed by a Gibbs scan, as the papers use it.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from noparama import _checks
from noparama._settings import Settings, Values
from noparama.priors import DirichletProcess, Gamma, PartitionPrior, PitmanYor

__all__ = [
    "Algorithm2",
    "Algorithm3",
    "Algorithm8",
    "Blocked",
    "Informed",
    "JainNeal",
    "RandomSplit",
    "Sampler",
    "Sams",
    "Slice",
    "SmartDumb",
    "Triadic",
]

_NEEDS_CONJUGACY = "needs a conjugate model"
# Beyond this, the slice sampler's expected number of sticks explodes.
_LARGEST_SLICE_DISCOUNT = 0.35
_LARGEST_STICK_ALPHA = 1000
# Sequential allocation places this many rows one at a time, and the rest in growing batches.
_PLACED_SINGLY = 128


class Sampler(ABC):
    """One part of a sweep."""

    @abstractmethod
    def _moves(self, conjugate: bool) -> list[Settings]: ...

    def _obstacle(self, conjugate: bool, prior: PartitionPrior) -> str | None:
        """Why this sampler cannot serve, if it cannot."""
        return None


class _ConjugateOnly(Sampler):
    def _obstacle(self, conjugate: bool, prior: PartitionPrior) -> str | None:
        return None if conjugate else _NEEDS_CONJUGACY


def _alpha_obstacle(prior: PartitionPrior) -> str | None:
    alpha = getattr(prior, "alpha", 0)
    typical = alpha.shape / alpha.rate if isinstance(alpha, Gamma) else alpha
    too_large = typical > _LARGEST_STICK_ALPHA
    return f"needs too many sticks at an alpha above {_LARGEST_STICK_ALPHA}" if too_large else None


def _repeated(move: Settings, times: int, period: int = 1, until: int | None = None) -> Settings:
    values: Values = {"times": times, "period": period}
    return Settings("repeat", values if until is None else values | {"until": until}, (move,))


@dataclass(frozen=True)
class Algorithm2(_ConjugateOnly):
    """Neal's Gibbs scan given the clusters' parameters."""

    def _moves(self, conjugate: bool) -> list[Settings]:
        return [Settings("algorithm2")]


@dataclass(frozen=True)
class Algorithm3(_ConjugateOnly):
    """Neal's collapsed Gibbs scan."""

    def _moves(self, conjugate: bool) -> list[Settings]:
        return [Settings("algorithm3")]


@dataclass(frozen=True)
class Algorithm8(Sampler):
    """Neal's Gibbs scan for any model, with `auxiliary` draws from the base measure per row."""

    auxiliary: int = 3

    def __post_init__(self) -> None:
        _checks.integer("auxiliary", self.auxiliary, 1, 10_000)

    def _moves(self, conjugate: bool) -> list[Settings]:
        return [Settings("algorithm8", {"auxiliary": self.auxiliary})]


@dataclass(frozen=True)
class Informed(Sampler):
    """Algorithm 8 with auxiliaries built from the data, then a step in each cluster's parameters:
    a local one with probability `local`, else a global proposal built from its members."""

    auxiliary: int = 3
    local: float = 0.7

    def __post_init__(self) -> None:
        _checks.integer("auxiliary", self.auxiliary, 1, 10_000)
        if not 0 <= _checks.number("local", self.local) <= 1:
            raise ValueError(f"local must be from 0 to 1, not {self.local}")

    def _moves(self, conjugate: bool) -> list[Settings]:
        return [
            Settings("algorithm8", {"auxiliary": self.auxiliary, "informed": 1}),
            Settings("informed", {"local": self.local}),
        ]


@dataclass(frozen=True)
class _SplitMerge(Sampler):
    """`proposals` are made per sweep. `collapsed=False` keeps the parameters even where the model
    would allow integrating them out."""

    proposals: int = field(default=1, kw_only=True)
    collapsed: bool | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        _checks.integer("proposals", self.proposals, 1)
        if self.collapsed not in (None, True, False):
            raise TypeError(f"collapsed must be True, False or None, not {self.collapsed!r}")

    def _obstacle(self, conjugate: bool, prior: PartitionPrior) -> str | None:
        return _NEEDS_CONJUGACY if self.collapsed and not conjugate else None

    def _proposing(self, name: str, conjugate: bool, **more: float) -> list[Settings]:
        collapsed = conjugate if self.collapsed is None else self.collapsed
        values: Values = {"collapsed": collapsed, "singly": _PLACED_SINGLY, **more}
        return [_repeated(Settings(name, values), self.proposals)]


@dataclass(frozen=True)
class RandomSplit(_SplitMerge):
    """Jain and Neal's simple random split."""

    def _moves(self, conjugate: bool) -> list[Settings]:
        return self._proposing("random", conjugate)


@dataclass(frozen=True)
class JainNeal(_SplitMerge):
    """Jain and Neal's split-merge, launched by `scans` restricted Gibbs scans."""

    scans: int = 5

    def __post_init__(self) -> None:
        super().__post_init__()
        _checks.integer("scans", self.scans, 0)

    def _moves(self, conjugate: bool) -> list[Settings]:
        return self._proposing("jain_neal", conjugate, scans=self.scans)


@dataclass(frozen=True)
class Sams(_SplitMerge):
    """Dahl's sequentially allocated merge-split."""

    def _moves(self, conjugate: bool) -> list[Settings]:
        return self._proposing("sams", conjugate)


@dataclass(frozen=True)
class Triadic(_SplitMerge):
    """Moves between one and two clusters, and between two and three. When its first two anchors
    are apart, it proposes their merge with probability `beta`."""

    beta: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        if _checks.positive("beta", self.beta) > 1:
            raise ValueError(f"beta must be at most 1, not {self.beta}")

    def _moves(self, conjugate: bool) -> list[Settings]:
        return self._proposing("triadic", conjugate, beta=self.beta)


@dataclass(frozen=True)
class SmartDumb(_ConjugateOnly):
    """Informed splits paired with blind merges, and the reverse; `proposals` of them per sweep."""

    proposals: int = 1

    def __post_init__(self) -> None:
        _checks.integer("proposals", self.proposals, 1)

    def _moves(self, conjugate: bool) -> list[Settings]:
        return Sams(proposals=self.proposals)._proposing("smart_dumb", conjugate)


@dataclass(frozen=True)
class Blocked(Sampler):
    """Blocked Gibbs on a Dirichlet process truncated to `truncation` sticks. None takes enough for
    the error bound to be below 1e-6."""

    truncation: int | None = None

    def __post_init__(self) -> None:
        if self.truncation is not None:
            _checks.integer("truncation", self.truncation, 1, 100_000)

    def _obstacle(self, conjugate: bool, prior: PartitionPrior) -> str | None:
        if not isinstance(prior, DirichletProcess):
            return "needs a DirichletProcess prior"
        return None if self.truncation else _alpha_obstacle(prior)

    def _moves(self, conjugate: bool) -> list[Settings]:
        return [Settings("blocked", {"truncation": self.truncation or 0})]


@dataclass(frozen=True)
class Slice(Sampler):
    """The exact conditional sampler, vectorised and threaded over rows. With `prune` it skips,
    where that pays, the rows that cannot move; the chain's law is the same either way."""

    prune: bool = True

    def __post_init__(self) -> None:
        if self.prune not in (True, False):
            raise TypeError(f"prune must be True or False, not {self.prune!r}")

    def _obstacle(self, conjugate: bool, prior: PartitionPrior) -> str | None:
        if isinstance(prior, PitmanYor) and prior.discount > _LARGEST_SLICE_DISCOUNT:
            return f"cannot finish a sweep at a discount above {_LARGEST_SLICE_DISCOUNT}"
        return _alpha_obstacle(prior)

    def _moves(self, conjugate: bool) -> list[Settings]:
        return [Settings("slice", {"prune": self.prune})]
