"""Height images for the stamp brush."""

import os
from typing import Any

import numpy as np

from ...base.arrays import Array
from ..read import as_heightmap
from .averaging import in_blocks
from .generated import generated_stamp
from .names import STAMPS

_MAX_SHORT_SIDE = 512  # a stamp is laid down at about 200 samples across


def as_brush_image(source: Any) -> Array:
    """A small image with its voids at 0, scaled so that its greatest value is 1.

    The source may also be the name of a generated stamp, unless a folder of tiles has that name.
    """
    if isinstance(source, str) and source in STAMPS and not os.path.isdir(source):
        return generated_stamp(source)
    values = np.nan_to_num(as_heightmap(source).values)
    while min(values.shape) > _MAX_SHORT_SIDE:
        values = in_blocks(values, 2, 2).mean(axis=(1, 3))
    return values / (np.abs(values).max() or 1)
