"""Turns the `sampler` argument into the moves of one sweep."""

from collections.abc import Sequence
from typing import TypeAlias

from noparama import _checks, samplers
from noparama._settings import Settings, Values
from noparama.models._base import Shape
from noparama.priors import PartitionPrior
from noparama.samplers import Sampler, _repeated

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

# From here on, a Gibbs scan over the rows costs more than it gives.
_LARGE = 2000
# From here on, one proposal that runs its course is a large share of a pruned sweep.
_HUGE = 400_000
# From here on, it is too dear to propose parameters for every row in every sweep, or to reweigh.
_MIDDLING = 300
# With fewer rows than this to a parameter, a small cluster's draw pins its members, so the slice
# sampler moves them far more slowly than a collapsed scan does.
_ROWS_PER_PARAMETER = 5
# Up to here, a proposal or a slice sweep is so cheap that several to a draw pay.
_FEW_PARAMETERS = 9


def _automatic(rows: int, shape: Shape, prior: PartitionPrior) -> list[Settings]:
    """The schedule that benchmarks/samplers.py favours."""
    screened: Values = {"collapsed": shape.conjugate, "singly": 8, "screen": 48}
    scan = (samplers.Algorithm3() if shape.conjugate else samplers.Informed(1))._moves(
        shape.conjugate
    )
    can_slice = not samplers.Slice()._obstacle(shape.conjugate, prior)
    (slice_sweep,) = samplers.Slice()._moves(shape.conjugate)
    if rows >= _LARGE and can_slice:
        # Split-merge moves need member lists, so they come in bursts between sweeps that need none.
        if not shape.conjugate:
            return [_repeated(Settings("sams", screened | {"levels": 6}), 2, 4), slice_sweep]
        directed = Settings("directed_sams", screened | {"cap": rows // 200})
        if rows < _HUGE:
            return [_repeated(directed, min(64, 4 + rows // 1600), 8), slice_sweep]
        return [_repeated(directed, 32, 8, until=64), _repeated(directed, 64, 32), slice_sweep]
    sams = Settings("sams", screened | {"levels": 2 if shape.conjugate else 3})
    scan_period = min(16, rows // (_ROWS_PER_PARAMETER * shape.parameters))
    if shape.conjugate and can_slice and scan_period > 1:
        if shape.parameters > _FEW_PARAMETERS:
            return [sams, _repeated(scan[0], 1, scan_period), slice_sweep]
        sams = Settings("sams", sams.values | {"singly": 4, "batch": 16, "levels": 3})
        rare_scan = _repeated(scan[0], 1, min(64, 8 * scan_period))
        if prior._discount() <= 0:
            if rows < _MIDDLING:
                return [_repeated(sams, 2), rare_scan, _repeated(Settings("reweigh", {}), 2)]
            # A low threshold lets small clusters come and go faster, for a few more sticks.
            slice_sweep = Settings("slice", slice_sweep.values | {"threshold": 0.7 / rows})
        return [_repeated(sams, 3), rare_scan, _repeated(slice_sweep, 2)]
    if not shape.conjugate and can_slice and rows >= _MIDDLING:
        return [*(_repeated(move, 1, 4) for move in (sams, *scan)), slice_sweep]
    return [sams, *scan]


def _gathering(start_clusters: int, conjugate: bool) -> list[Settings]:
    """Extra merges in the first sweeps, for a start with far too many clusters. Their number is
    fixed in advance, so they are exact too."""
    sams = Settings("sams", {"collapsed": conjugate, "singly": 8, "screen": 48, "levels": 8})
    return [
        _repeated(sams, times, until=until)
        for until in (16, 64, 256)
        if (times := 4 * start_clusters // until) > 2 and conjugate
    ]


def _expand(choice: object, conjugate: bool) -> list[Sampler]:
    if isinstance(choice, Sampler):
        return [choice]
    if not isinstance(choice, str):
        raise TypeError(f"sampler must be a name, a noparama.samplers object or a list: {choice!r}")
    if choice in _WITH_SCAN:
        return [_WITH_SCAN[choice], samplers.Algorithm3() if conjugate else samplers.Algorithm8()]
    if choice in _ALONE:
        return [_ALONE[choice]]
    raise _checks.unknown("sampler", choice, NAMES)


def moves_for(
    choice: SamplerChoice, rows: int, shape: Shape, prior: PartitionPrior, start_clusters: int = 0
) -> tuple[Settings, ...]:
    """Raises ValueError, naming those that can, if a sampler cannot serve the model or prior."""

    def obstacle(part: object) -> str | None:
        reasons = (s._obstacle(shape.conjugate, prior) for s in _expand(part, shape.conjugate))
        return next(filter(None, reasons), None)

    parts = choice if isinstance(choice, list | tuple) else [choice]
    if not parts:
        raise ValueError("sampler is an empty list")
    moves: list[Settings] = []
    for part in parts:
        if part == "auto":
            moves += _gathering(start_clusters, shape.conjugate) + _automatic(rows, shape, prior)
        elif reason := obstacle(part):
            able = ", ".join(name for name in NAMES if name == "auto" or not obstacle(name))
            raise ValueError(f"sampler {part!r} {reason}. These work here: {able}")
        else:
            for sampler in _expand(part, shape.conjugate):
                moves += sampler._moves(shape.conjugate)
    return tuple(moves)
