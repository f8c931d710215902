"""Imports of optional dependencies."""

from importlib import import_module
from types import ModuleType


def require(module: str, extra: str) -> ModuleType:
    """Import ``module``, or say how to install the extra that provides it."""
    package = module.partition(".")[0]
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f'this needs {package}, from the "{extra}" extra: '
            f'run pip install ".[{extra}]" in a clone of noparama',
            name=error.name,
        ) from error
