"""The quadtree that instances stream in, and which of its tiles a change to the field touches."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.boxes import meets, union
from ..field.differences import changed_boxes
from ..field.edits.densities import changed_densities
from ..field.snapshot import Field

NARROWEST = 64.0  # metres
_SPLIT = 0.5  # a tile is split while the viewer is within this share of its width
_CELL = 1 / 32  # of a tile's width: about the cells of its canopy and its ground, which reach beyond an edit


class Tile(NamedTuple):
    x: float  # its south-west corner
    y: float
    width: float

    def distance(self, viewer: Array) -> float:
        """Over the map."""
        x, y = float(viewer[0]) - self.x, float(viewer[1]) - self.y
        return math.hypot(max(-x, x - self.width, 0), max(-y, y - self.width, 0))

    def meets(self, other: "Tile") -> bool:
        return -other.width < other.x - self.x < self.width and -other.width < other.y - self.y < self.width


def _leaves(tile: Tile, viewer: Array, reach: float) -> Iterator[Tile]:
    distance = tile.distance(viewer)
    if distance >= reach:
        return
    if tile.width > NARROWEST and distance < _SPLIT * tile.width:
        half = tile.width / 2
        for east, north in (0, 0), (0, half), (half, 0), (half, half):
            yield from _leaves(Tile(tile.x + east, tile.y + north, half), viewer, reach)
    else:
        yield tile


def tiles_around(viewer: Array, reach: float) -> list[Tile]:
    """The nearest first."""
    width = max(2.0 ** math.ceil(math.log2(reach)), NARROWEST)
    x, y = (math.floor(each / width) for each in viewer[:2])
    roots = (Tile((x + i) * width, (y + j) * width, width) for i in (-1, 0, 1) for j in (-1, 0, 1))
    return sorted((leaf for root in roots for leaf in _leaves(root, viewer, reach)), key=lambda t: t.distance(viewer))


def tiles_touched(tiles: list[Tile], areas: Array, margin: float) -> list[Tile]:
    """Those that come within a margin of any of (n, 2, 2) boxes."""
    table = np.reshape(tiles, (-1, 3))
    corners, widths = table[:, None, :2], table[:, None, 2:]
    margins = margin + widths * _CELL
    is_touched = (areas[:, 0] <= corners + widths + margins) & (areas[:, 1] >= corners - margins)
    return list(itertools.compress(tiles, is_touched.all(axis=2).any(axis=1)))


def changed_areas(before: Field, after: Field) -> Array | None:
    """(n, 2, 2): boxes in metres around all that may move an instance. None if any may move."""
    if [(rule, rule.number) for rule in before.scatter_rules] != [(rule, rule.number) for rule in after.scatter_rules]:
        return None
    if (boxes := changed_boxes(before, after)) is None:
        return None
    areas = [boxes[..., :2], changed_densities(after.edits.densities, before.edits.densities)]
    if len(boxes):
        # An edit to a lake's rim may drain it.
        edited = union(boxes[..., :2])
        areas += [lake.reach[None] for lake in after.waters.lakes if meets(lake.box, edited)]
    return np.concatenate(areas)
