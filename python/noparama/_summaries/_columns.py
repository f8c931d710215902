"""The roles of a table's columns in a fit."""

from noparama._types import Name
from noparama.models._base import Encoding


def parts(encoding: Encoding) -> list[Encoding]:
    """The factors of a product of models; any other model is its own."""
    factors = getattr(encoding, "parts", None)
    return [part for factor in factors for part in parts(factor)] if factors else [encoding]


def modelled_by(encoding: Encoding, *families: str) -> set[Name]:
    return {
        name for part in parts(encoding) if part.family.name in families for name in part.used()
    }


def response(encoding: Encoding) -> Name | None:
    """The one column that is modelled given the others, if the model is a regression."""
    return getattr(encoding, "response", None)
