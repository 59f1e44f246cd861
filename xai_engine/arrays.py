"""Names for the array types that pass between the engines."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Pixels = NDArray[np.uint8]
type Mask = NDArray[np.bool_]
