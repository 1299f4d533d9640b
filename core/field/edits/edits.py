"""Everything that brushes have written, and the shapes, as one immutable value."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Array
from ...base.cached import cached_property
from ...base.units import HEIGHT_METRE
from ...sparse.block_index import BLOCK, PAGE
from ...sparse.block_map import KINDS_PER_SHEET, BlockMap
from .shape_stack import NO_SHAPES, Shapes
from .surface_tiles import ADD, FADE, NO_TILES, spacing
from .voxel_bricks import NO_BRICKS

MAX_BRICK_SHEETS = 255


@dataclass(frozen=True, eq=False)
class Edits:
    tiles: BlockMap = NO_TILES
    bricks: BlockMap = NO_BRICKS
    brick_sizes: tuple[float, ...] = ()  # the voxel size of each sheet of bricks, oldest first
    shapes: Shapes = NO_SHAPES
    densities: BlockMap = NO_TILES  # painted for scatter rules; they are no part of the ground

    @cached_property
    def is_empty(self) -> bool:
        return not (self.tiles or self.bricks or self.shapes)

    def with_shapes(self, shapes: Shapes) -> "Edits":
        return self if shapes is self.shapes else dataclasses.replace(self, shapes=shapes)

    @cached_property
    def brick_span(self) -> tuple[float, float]:
        """The heights between which all bricks lie."""
        places = self.bricks.page_places
        sizes = np.take(self.brick_sizes, places[:, 0] // KINDS_PER_SHEET)
        bottoms = places[:, 3] * BLOCK * sizes
        return bottoms.min(initial=np.inf), (bottoms + PAGE * BLOCK * sizes).max(initial=-np.inf)

    @cached_property
    def _lifts(self) -> list[tuple[int, float, float]]:
        """For each channel of height tiles, coarse first: its kind, least and greatest value."""
        lifts = []
        channels = self.tiles.page_places[:, 0]
        for channel in reversed(self.tiles.channels):
            if channel % KINDS_PER_SHEET in (ADD, FADE):
                least, most = self.tiles.index[3:, channels == channel]
                lifts.append((channel % KINDS_PER_SHEET, least.min() / HEIGHT_METRE, most.max() / HEIGHT_METRE))
        return lifts

    def height_span(self, low: float, high: float) -> tuple[float, float]:
        """Bounds on the edited height, given bounds on the height under the edits."""
        for shape in self.shapes.list:
            low, high = min(low, shape.span[0]), max(high, shape.span[1])
        for kind, least, most in self._lifts:
            if kind == FADE:
                low, high = min(low, 0), max(high, 0)
            else:
                low, high = low + min(least, 0), high + max(most, 0)
        return low, high

    def changed_boxes(self, other: "Edits") -> Array:
        """(n, 2, 3): boxes in metres that hold every difference. Those of tiles have no top or bottom."""
        boxes = [self.shapes.changed_boxes(other.shapes)]
        channels, spans = self.bricks.changed_spans(other.bricks)
        for edits in (self,) if self.brick_sizes == other.brick_sizes else (self, other):
            known = channels // KINDS_PER_SHEET < len(edits.brick_sizes)
            sizes = np.take(edits.brick_sizes, channels[known] // KINDS_PER_SHEET)
            boxes.append((spans[known] + [[-0.99], [0.99]]) * sizes[:, None, None])
        channels, spans = self.tiles.changed_spans(other.tiles)
        boxes.append((spans + [[-1.5], [1.5]]) * spacing(channels // KINDS_PER_SHEET)[:, None, None])
        boxes[-1][:, :, 2] = -np.inf, np.inf
        return np.concatenate(boxes)
