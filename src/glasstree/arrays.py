"""The array types that the package passes around, named once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Hashes = NDArray[np.uint64]

# A class or a category: the values that JSON holds without loss.
Label = bool | int | float | str
