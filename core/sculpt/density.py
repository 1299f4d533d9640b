"""Painting the density of scatter rules."""

import dataclasses
from collections.abc import Iterator, Sequence

from ..base.arrays import Array
from ..base.progress import counted, part
from ..field.edits.densities import COVER, FULL, ONE_A_HECTARE, OWN, PAINTED
from ..field.edits.edits import Edits
from ..field.snapshot import Field
from ..sparse.block_map import Patch
from .dab import Dab, dab_region, falloff
from .edit_region import EditRegion, in_bands
from .surface_edits import Spread, finer_regions

_CORE = 0.8


def _patches(region: EditRegion, alpha: Array, number: int, density: float | None, laid: Array) -> Iterator[Patch]:
    wanted = {PAINTED + number: (density or 0) * ONE_A_HECTARE, OWN + number: FULL * (density is None)}
    for kind, value in counted(wanted.items(), 0, 0.6):
        yield region.patch(kind, region.read(kind) * (1 - alpha) + value * laid)
    with part(0.6, 1):
        yield region.patch(COVER + number, region.read(COVER + number) * (1 - alpha) + FULL * alpha)
    finer = finer_regions(region, (COVER + number,))
    spreads = [Spread([(region, each)], FULL) for each in (alpha, laid) if finer]
    for fine in finer:
        # Where a finer sheet does not cover, this one shows through, with the new paint.
        cover = fine.read(COVER + number) / FULL
        hidden, share = (spread.over(fine) for spread in spreads)
        for kind, value in wanted.items():
            yield fine.patch(kind, fine.read(kind) * (1 - hidden) + value * share * cover)


def with_density(
    edits: Edits,
    region: EditRegion,
    alpha: Array,
    numbers: Sequence[int],
    density: float | None,
    shares: Array | float = 1,
) -> Edits:
    """Give rules a share of a density in a region, as far as `alpha` covers it. None stands for their own."""
    region.blocks = edits.densities
    patches = (patch for number in numbers for patch in _patches(region, alpha, number, density, alpha * shares))
    return dataclasses.replace(edits, densities=edits.densities.written(in_bands(patches)))


def paint_density(field: Field, dab: Dab) -> Edits:
    brush = dab.brush
    region = dab_region(field, dab)
    alpha = falloff(brush, *region.axes(dab.centre)[:2], core=_CORE) * dab.strength
    return with_density(field.edits, region, alpha, brush.rules, brush.density)
