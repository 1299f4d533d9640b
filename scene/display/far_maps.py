"""Giving the far maps to a terrain's materials."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from ...core.base.arrays import Array
from ...core.far_maps.format import FarMaps
from ...shaders.far_maps import MAPPED, far_map_knobs
from ...shaders.graph.nodes import set_knobs
from ..materials.far_map_blocks import FarMapBlocks, show_file
from .object_pool import PooledObject

_NO_MAPS, _ALL_MAPPED = (0, 0, 0), (0, 0, 1)
_MARGIN = 0.02  # of the distance from the eye: a few texels, and more than a cell


class FarMapDisplay:
    def __init__(self, owner: Callable[[], Any]) -> None:
        self._owner = owner
        self._maps: FarMaps | None = None
        self._is_known = False  # whether the materials still have what they were given
        self._outdated: tuple[float, float, float] | None = None  # a circle

    def show(self, maps: FarMaps | None, outdated: Array, slots: Iterable[PooledObject]) -> None:
        """`outdated` is none or one box, within which chunks do without them."""
        circle = _circle_around(outdated[0], maps) if maps and len(outdated) else None
        if self._is_known and maps is self._maps and circle == self._outdated:
            return
        if not self._is_known or maps is not self._maps:
            self._give(maps)
        self._maps, self._outdated, self._is_known = maps, circle, True
        for slot in slots:
            self.mark(slot)

    def mark(self, slot: PooledObject) -> None:
        value: tuple[float, float, float] = _ALL_MAPPED if self._maps else _NO_MAPS
        if self._outdated:
            x, y, radius = self._outdated
            if radius == math.inf:
                value = _NO_MAPS
            elif math.dist(slot.origin[:2], (x, y)) < slot.radius + radius:
                value = x, y, radius + 1
        slot.set(MAPPED, value)

    def look_again(self) -> None:
        """An undo or a deletion may have changed the materials."""
        self._is_known = False

    def _give(self, maps: FarMaps | None) -> None:
        blocks = FarMapBlocks(self._owner())
        if maps or blocks.has_far_maps:
            group, image = blocks.far_maps()
            show_file(image, maps.path if maps else None)
            if maps:
                set_knobs(group, far_map_knobs(maps), exactly=True)


def _circle_around(box: Array, maps: FarMaps) -> tuple[float, float, float]:
    """It grows in steps, so that a stroke does not touch its chunks' properties at every dab."""
    (x0, y0), (x1, y1) = box.tolist()
    if not math.isfinite(x1 - x0 + y1 - y0):
        return 0, 0, math.inf
    x, y = (x0 + x1) / 2, (y0 + y1) / 2
    size = maps.rings.voxel_size
    away = math.dist((x, y), [each * size for each in maps.rings.eye[:2]])
    radius = math.hypot(x1 - x, y1 - y) + _MARGIN * away + size
    step = 2.0 ** math.floor(math.log2(radius / 4))
    return round(x / step) * step, round(y / step) * step, (math.ceil(radius / step) + 1) * step
