"""Type aliases."""

import os
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Labels: TypeAlias = NDArray[np.int32]
# Drawn labels take a byte each while they fit.
Partitions: TypeAlias = NDArray[np.uint8 | np.int32]
Column: TypeAlias = NDArray[Any]
Name: TypeAlias = str | int
FilePath: TypeAlias = str | os.PathLike[str]
