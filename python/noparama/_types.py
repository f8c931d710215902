"""Type aliases."""

import os
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Labels: TypeAlias = NDArray[np.int32]
Column: TypeAlias = NDArray[Any]
Name: TypeAlias = str | int
FilePath: TypeAlias = str | os.PathLike[str]
