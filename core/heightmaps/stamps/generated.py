"""The height images of the stamps that come with Karst."""

import functools

import numpy as np

from ...base.arrays import Array
from ...base.easing import smoothstep
from . import craters as stamp_craters
from . import mountains as stamp_mountains
from . import rocks as stamp_rocks
from .noise import square

_GENERATORS = {
    "peak": stamp_mountains.peak,
    "massif": stamp_mountains.massif,
    "range": stamp_mountains.mountain_range,
    "mesa": stamp_mountains.mesa,
    "crater": stamp_craters.crater,
    "basin": stamp_craters.basin,
    "crater_field": stamp_craters.crater_field,
    "volcano": stamp_mountains.volcano,
    "crag": stamp_rocks.crag,
    "boulders": stamp_rocks.boulders,
    "ledges": stamp_rocks.ledges,
}


@functools.cache
def generated_stamp(name: str) -> Array:
    """North row first. It is 0 outside the brush's ring, and its greatest height or depth is 1."""
    heights = _GENERATORS[name]() * smoothstep(np.hypot(*square()), 1, 0.82)
    heights /= np.abs(heights).max()
    heights.flags.writeable = False
    return heights
