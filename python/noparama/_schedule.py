"""Turns the `sampler` argument into the moves of one sweep."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from noparama import _checks, samplers
from noparama._settings import Settings, Values
from noparama.priors import PartitionPrior
from noparama.samplers import Sampler

SamplerChoice: TypeAlias = str | Sampler | Sequence[str | Sampler]

_ALONE: dict[str, Sampler] = {
    "algorithm2": samplers.Algorithm2(),
    "algorithm3": samplers.Algorithm3(),
    "algorithm8": samplers.Algorithm8(),
    "informed": samplers.Informed(),
    "blocked": samplers.Blocked(),
    "slice": samplers.Slice(),
}
_WITH_SCAN: dict[str, Sampler] = {
    "jain_neal_split": samplers.RandomSplit(),
    "jain_neal": samplers.JainNeal(),
    "sams": samplers.Sams(),
    "triadic": samplers.Triadic(),
    "sdds": samplers.SmartDumb(),
}
NAMES = ("auto", *_ALONE, *_WITH_SCAN)

# From here on the slice sampler gives more effective samples per second than a Gibbs scan.
_LARGE = 2000


@dataclass(frozen=True)
class _ScreenedSams(Sampler):
    """SAMS with anchors that tend to be neighbours, which drops hopeless proposals early."""

    proposals: int
    period: int
    levels: int

    def _moves(self, conjugate: bool) -> list[Settings]:
        values: Values = {"collapsed": conjugate, "levels": self.levels, "singly": 8, "screen": 48}
        return [samplers._repeated(Settings("sams", values), self.proposals, self.period)]


def _automatic(rows: int, conjugate: bool, prior: PartitionPrior) -> list[Sampler]:
    scan = samplers.Algorithm3() if conjugate else samplers.Informed(auxiliary=1)
    if rows < _LARGE or samplers.Slice()._obstacle(conjugate, prior):
        return [_ScreenedSams(1 if conjugate else 4, 1, 3), scan]
    # Split-merge moves need member lists, so they come in bursts between sweeps that need none.
    proposals = min(32, 2 + rows // 3000) if conjugate else 4
    return [_ScreenedSams(proposals, 4, 6), samplers.Slice()]


def _expand(choice: object, rows: int, conjugate: bool, prior: PartitionPrior) -> list[Sampler]:
    if isinstance(choice, Sampler):
        return [choice]
    if not isinstance(choice, str):
        raise TypeError(f"sampler must be a name, a noparama.samplers object or a list: {choice!r}")
    if choice == "auto":
        return _automatic(rows, conjugate, prior)
    if choice in _WITH_SCAN:
        return [_WITH_SCAN[choice], samplers.Algorithm3() if conjugate else samplers.Algorithm8()]
    if choice in _ALONE:
        return [_ALONE[choice]]
    raise _checks.unknown("sampler", choice, NAMES)


def moves_for(
    choice: SamplerChoice, rows: int, conjugate: bool, prior: PartitionPrior
) -> tuple[Settings, ...]:
    """Raises ValueError, naming those that can, if a sampler cannot serve the model or prior."""

    def obstacle(part: object) -> str | None:
        reasons = (s._obstacle(conjugate, prior) for s in _expand(part, rows, conjugate, prior))
        return next(filter(None, reasons), None)

    parts = choice if isinstance(choice, list | tuple) else [choice]
    if not parts:
        raise ValueError("sampler is an empty list")
    for part in parts:
        if reason := obstacle(part):
            able = ", ".join(name for name in NAMES if not obstacle(name))
            raise ValueError(f"sampler {part!r} {reason}. These work here: {able}")
    return tuple(
        move
        for part in parts
        for sampler in _expand(part, rows, conjugate, prior)
        for move in sampler._moves(conjugate)
    )
