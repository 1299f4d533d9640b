"""Painted density: for each scatter rule, three planes of tiles on the sheets of `surface_tiles`.

From coarse to fine, a sheet hides its COVER of what lies under it, and adds the PAINTED density and its share of the
rule's OWN.
"""

import numpy as np

from ...base.arrays import Array
from ...sparse.block_map import KINDS_PER_SHEET, BlockMap
from .surface_tiles import SHEETS, sheet_boxes, spacing, tile_hashes, tile_values

# Added to a rule's number, each gives a kind. So the planes lie on three runs of sheets.
COVER, PAINTED, OWN = (plane * SHEETS * KINDS_PER_SHEET for plane in range(3))
DENSITY_SHEETS = 3 * SHEETS
FULL = 4096  # in COVER and OWN
ONE_A_HECTARE = 256  # in PAINTED


def painted_numbers(densities: BlockMap) -> set[int]:
    return {channel % KINDS_PER_SHEET for channel in densities.channels}


def painted_sheets(densities: BlockMap, box: tuple[int, int, int, int]) -> dict[int, list[int]]:
    """For the number of each rule that is painted in a box of positions, its sheets there from coarse to fine."""
    sheets: dict[int, list[int]] = {}
    for sheet, number in np.argwhere(tile_hashes(densities, *box))[::-1].tolist() if densities else ():
        sheets.setdefault(number, []).append(sheet)
    return sheets


def painted_hash(densities: BlockMap, box: tuple[int, int, int, int]) -> int:
    """Equal where all that is painted in a box of positions is."""
    return int(densities.hashes(np.tile(sheet_boxes(*box), (3, 1))).sum()) if densities else 0


def most_painted(densities: BlockMap, number: int, sheets: list[int]) -> float:
    """A bound on what these sheets add to a rule's density."""
    channels, greatest = densities.page_places[:, 0], densities.index[4]
    stored = (greatest[channels == sheet * KINDS_PER_SHEET + PAINTED + number].max(initial=0) for sheet in sheets)
    return sum(stored) / ONE_A_HECTARE


def painted_at(densities: BlockMap, number: int, sheets: list[int], xs: Array, ys: Array) -> tuple[Array, Array]:
    """The share of a rule's own density that is left at positions, and the density that is painted there."""
    own, painted = np.ones(len(xs)), np.zeros(len(xs))
    for sheet in sheets:
        left = 1 - tile_values(densities, sheet, COVER + number, xs, ys) / FULL
        own = own * left + tile_values(densities, sheet, OWN + number, xs, ys) / FULL
        painted = painted * left + tile_values(densities, sheet, PAINTED + number, xs, ys) / ONE_A_HECTARE
    return own, painted


def changed_densities(ours: BlockMap, theirs: BlockMap) -> Array:
    """(n, 2, 2): boxes in metres that hold every difference."""
    channels, spans = ours.changed_spans(theirs)
    return (spans[..., :2] + [[-1.5], [1.5]]) * spacing(channels // KINDS_PER_SHEET % SHEETS)[:, None, None]
