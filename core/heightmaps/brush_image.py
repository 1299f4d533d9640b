"""Height images for the stamp brush."""

from typing import Any

import numpy as np

from ..base.arrays import Array
from .read import as_heightmap

_LARGEST_SIDE = 512  # a stamp is laid down at about 200 samples across


def as_stamp(source: Any) -> Array:
    """A small image with its voids at 0, scaled so that its greatest value is 1."""
    values = np.nan_to_num(as_heightmap(source).values)
    while min(values.shape) > _LARGEST_SIDE:
        rows, columns = (count // 2 for count in values.shape)
        values = values[: 2 * rows, : 2 * columns].reshape(rows, 2, columns, 2).mean(axis=(1, 3))
    return values / (np.abs(values).max() or 1)
