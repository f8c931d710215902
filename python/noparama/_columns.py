"""The roles of a table's columns in a fit."""

from noparama._types import Name
from noparama.models._base import Encoding


def used(encoding: Encoding) -> list[Name]:
    left_out = dict(encoding.left_out)
    return [name for name in encoding.names if name not in left_out]


def response(encoding: Encoding) -> Name | None:
    """The one column that is modelled given the others, if the model is a regression."""
    return getattr(encoding, "response", None)
