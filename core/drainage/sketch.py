"""A guess at the drained ground while a landform is dragged: the last result, plus the change in the uplift."""

import dataclasses

import numpy as np

from ..base.cached import cached_property
from ..base.units import HEIGHT_METRE, MAX_HEIGHT_METRES
from ..field.height.drained import DrainedGround
from ..settings.landscape import Landscape
from .grids import doubled
from .uplift import UpliftSampler, uplift_of

_MOST_SAMPLES = 6000  # of the change, so that a sketch takes a few milliseconds
_FARTHEST = MAX_HEIGHT_METRES * HEIGHT_METRE


class Sketcher:
    """`ground` is the finished ground of `land`."""

    def __init__(self, ground: DrainedGround, land: Landscape) -> None:
        self.ground = ground
        self._land = land

    @cached_property
    def _before(self) -> UpliftSampler:
        return UpliftSampler(self._land)

    def sketch(self, land: Landscape) -> DrainedGround | None:
        """None unless the landscape differs in its landforms alone."""
        before, after = uplift_of(self._land), uplift_of(land)
        changed = set(before.landforms) ^ set(after.landforms)
        if not changed or before.replace(landforms=()) != after.replace(landforms=()):
            return None
        ground = self.ground
        last = len(ground.heights) - 1
        corner = np.subtract(ground.center, ground.size / 2)
        boxes = (np.reshape([form.bounds() for form in changed], (-1, 2, 2)) - corner) / ground.cell
        low, high = np.clip(boxes[:, 0].min(axis=0), 0, last), np.clip(boxes[:, 1].max(axis=0), 0, last)
        stride = 1
        while np.prod(high - low) > _MOST_SAMPLES * stride * stride:
            stride *= 2
        x0, y0 = np.floor(low / stride).astype(np.int64) * stride
        x1, y1 = np.ceil(high / stride).astype(np.int64) * stride
        xs = corner[0] + np.arange(x0, x1 + 1, stride) * ground.cell
        ys = corner[1] + np.arange(y0, y1 + 1, stride) * ground.cell
        change = (UpliftSampler(after).at(xs, ys) - self._before.at(xs, ys)) * np.float32(HEIGHT_METRE)
        for _ in range(stride.bit_length() - 1):
            change = doubled(change)
        heights = ground.heights.copy()
        changing = heights[y0 : y1 + 1, x0 : x1 + 1]
        changing[:] = np.clip(changing + change.astype(np.int32), -_FARTHEST, _FARTHEST)
        return dataclasses.replace(ground, key="", heights=heights)
