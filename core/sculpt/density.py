"""Painting the density of scatter rules."""

import dataclasses
from collections.abc import Iterator

from ..base.arrays import Array
from ..field.edits.densities import COVER, FULL, ONE_A_HECTARE, OWN, PAINTED
from ..field.edits.edits import Edits
from ..field.snapshot import Field
from ..sparse.block_map import Patch
from .dab import Dab, falloff
from .edit_region import EditRegion
from .height_brushes import Spread, dab_region, finer_regions

_CORE = 0.8


def _patches(region: EditRegion, alpha: Array, number: int, density: float | None) -> Iterator[Patch]:
    wanted = {PAINTED + number: (density or 0) * ONE_A_HECTARE, OWN + number: FULL * (density is None)}
    for kind, value in (wanted | {COVER + number: FULL}).items():
        yield region.patch(kind, region.read(kind) * (1 - alpha) + value * alpha)
    spread = None
    for fine in finer_regions(region, (COVER + number,)):
        # Where a finer sheet does not cover, this one shows through, with the new paint.
        spread = spread or Spread([(region, alpha)], FULL)
        cover, share = fine.read(COVER + number) / FULL, spread.over(fine)
        for kind, value in wanted.items():
            yield fine.patch(kind, fine.read(kind) * (1 - share) + value * share * cover)


def paint_density(field: Field, dab: Dab) -> Edits:
    brush = dab.brush
    region = dab_region(field, dab)
    region.blocks = field.edits.densities
    alpha = falloff(brush, *region.axes(dab.centre)[:2], core=_CORE) * dab.strength
    patches = (patch for number in brush.rules for patch in _patches(region, alpha, number, brush.density))
    return dataclasses.replace(field.edits, densities=field.edits.densities.written(patches))
