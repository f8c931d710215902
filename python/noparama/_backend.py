"""Loads the build of the C++ core that suits this processor, and counts its threads."""

import importlib
import os
from types import ModuleType
from typing import TYPE_CHECKING

from noparama import _cpu


def available_threads() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _load() -> tuple[str, ModuleType]:
    supported = _cpu.supported.split()
    forced = os.environ.get("NOPARAMA_ISA")
    if forced and forced not in supported:
        raise ImportError(f"NOPARAMA_ISA is {forced!r}, but this processor runs only {supported}")
    wanted = [forced] if forced else supported
    for variant in wanted:
        try:
            return variant, importlib.import_module(f"noparama._variants.{variant}._core")
        except ModuleNotFoundError:
            continue
    raise ImportError(f"this installation of noparama was built without the cores {wanted}")


instruction_set, _module = _load()

if TYPE_CHECKING:
    from noparama import _core as core
else:
    core = _module

__all__ = ["available_threads", "core", "instruction_set"]
