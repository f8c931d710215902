"""The form in which families, partition priors and moves reach the core."""

from dataclasses import dataclass, field
from typing import TypeAlias

from numpy.typing import ArrayLike

Values: TypeAlias = dict[str, ArrayLike]


@dataclass(frozen=True)
class Settings:
    """`name` is the one that the C++ file registers; values are checked and in encoded units."""

    name: str
    values: Values = field(default_factory=dict)
    parts: tuple["Settings", ...] = ()
