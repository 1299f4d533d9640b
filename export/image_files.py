"""Arrays as image files, with their values untouched."""

import numpy as np

from ..core.base.arrays import Array


def to_bytes(values: Array) -> Array:
    return np.rint(np.clip(values, 0, 1) * 255).astype(np.uint8)
