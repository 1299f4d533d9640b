"""Writing to the surface's sheets, and keeping the finer ones in step."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.units import HEIGHT_METRE, METRE, ONE
from ..field.edits.edits import Edits
from ..field.edits.surface_tiles import ADD, FADE, NO_TILES, spacing, tile_values
from ..field.snapshot import Field
from ..sparse.block_map import KINDS_PER_SHEET, BlockMap
from .edit_region import EditRegion, stored_regions, written


class HeightChange(NamedTuple):
    """Makes the height `height * (1 - fade) + add` metres in a region."""

    region: EditRegion
    add: Array
    fade: Array | None = None


def positions_of(region: EditRegion) -> tuple[Array, Array]:
    """The region's samples over the map, flat, in position units."""
    x, y = np.broadcast_arrays(*region.axes()[:2])
    return np.rint(x.ravel() * METRE).astype(np.int32), np.rint(y.ravel() * METRE).astype(np.int32)


class Spread:
    """The values of regions on one sheet as the spline that the field will see, for use on finer sheets."""

    def __init__(self, parts: Sequence[tuple[EditRegion, Array]], unit: int) -> None:
        self._sheet, self._unit = parts[0][0].sheet, unit
        self._tiles = NO_TILES.written(region.patch(ADD, values * unit) for region, values in parts)

    def over(self, region: EditRegion) -> Array:
        values = tile_values(self._tiles, self._sheet, ADD, *positions_of(region))
        return values.reshape(*region.shape[:2], 1) / self._unit


def finer_regions(region: EditRegion, kinds: range | tuple[int, ...]) -> list[EditRegion]:
    low = (np.array(region.low) - 2) * region.step
    high = low + (np.array(region.shape) + 4) * region.step
    return list(stored_regions(region.blocks, spacing(np.arange(region.sheet)), kinds, low, high))


def coarser_tiles(region: EditRegion) -> BlockMap:
    tiles = region.blocks
    others = tiles.index[0, tiles.page_places[:, 0] < region.channel(KINDS_PER_SHEET)]
    return tiles.with_pages(dict.fromkeys(others.tolist()))


def lay_heights(field: Field, *changes: HeightChange) -> Edits:
    """Apply changes, in regions on one sheet that do not overlap, over all that has been done so far."""
    limit = field.max_z * HEIGHT_METRE
    patches = []
    finer = {}
    for region, add, fade in changes:
        keep = 1 if fade is None else 1 - fade
        patches.append(region.patch(ADD, np.clip(region.read(ADD) * keep + add * HEIGHT_METRE, -limit, limit)))
        if fade is not None:
            patches.append(region.patch(FADE, ONE - (ONE - region.read(FADE)) * keep))
        for fine in finer_regions(region, (FADE,) if fade is None else (ADD, FADE)):
            finer[fine.sheet, fine.low] = fine
    # Finer sheets apply later, so they must be brought in line for this dab to come last.
    if finer:
        adds = Spread([(region, add) for region, add, _ in changes], HEIGHT_METRE)
        fading = [(region, fade) for region, _, fade in changes if fade is not None]
        fades = Spread(fading, ONE) if fading else None
        for fine in finer.values():
            kept = fine.read(ADD) * (1 - fades.over(fine) if fades else 1)
            patches.append(fine.patch(ADD, kept + adds.over(fine) * (fine.read(FADE) * (HEIGHT_METRE / ONE))))
    return written(field.edits, patches)
