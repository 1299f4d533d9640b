"""The heightmap of a stamp landform."""

from typing import Any

import numpy as np

from ..elevation import Elevation
from ..normalise import normalise
from ..read import as_heightmap
from .averaging import in_blocks

_LARGEST_SIDE = 2049


def as_landform_image(source: Any) -> Elevation:
    """Without voids, and averaged down if it is large. The file's own size and heights do not count."""
    if isinstance(source, Elevation):
        return source
    whole = normalise(as_heightmap(source, size=1.0), height_range=(0, 1), destep=True).elevation
    factor = -(-max(whole.levels.shape) // _LARGEST_SIDE)
    down, across = (min(factor, count // 2) for count in whole.levels.shape)
    levels = in_blocks(whole.levels, down, across).sum(axis=(1, 3), dtype=np.int64) // (down * across)
    return Elevation(levels.astype(np.int32), whole.top, whole.name)
