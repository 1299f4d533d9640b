"""Dense boxes of samples, through which brushes read and write the sparse edits."""

import copy
import dataclasses
import itertools
import math
from collections.abc import Iterable, Iterator

import numpy as np

from ..base.arrays import Array
from ..base.errors import KarstError
from ..base.progress import counted
from ..field.edits.edits import MAX_BRICK_SHEETS, Edits
from ..field.edits.surface_tiles import SHEETS, spacing
from ..sparse.block_map import KINDS_PER_SHEET, BlockMap, Patch

SQUARE = 32  # samples along each of `square_regions`
_BAND = 128  # samples


class EditRegion:
    """The samples of one sheet between two corners in metres."""

    def __init__(self, blocks: BlockMap, sheet: int, step: float, low: Iterable[float], high: Iterable[float]) -> None:
        self.blocks, self.sheet, self.step = blocks, sheet, step
        x, y, z = (math.floor(each / step) for each in low)
        nx, ny, nz = (math.ceil(end / step) - start + 1 for start, end in zip((x, y, z), high, strict=True))
        self.low, self.shape = (x, y, z), (nx, ny, nz)

    def axes(self, origin: Iterable[float] = (0, 0, 0), dtype: type = np.float64) -> tuple[Array, Array, Array]:
        """Metres from `origin` along each axis, shaped to broadcast."""
        spans = zip(self.low, self.shape, origin, strict=True)
        axes: list[Array] = [
            (np.arange(start, start + count) * self.step - zero).astype(dtype) for start, count, zero in spans
        ]
        return axes[0][:, None, None], axes[1][:, None], axes[2]

    def moved(self, low: tuple[int, int, int], shape: tuple[int, int, int]) -> "EditRegion":
        """Another region on the same sheet, from the sample `low`."""
        region = copy.copy(self)
        region.low, region.shape = low, shape
        return region

    def channel(self, kind: int) -> int:
        return self.sheet * KINDS_PER_SHEET + kind

    def kinds(self) -> list[int]:
        """Those that are stored anywhere in the region."""
        boxes = np.zeros((self.sheet + 1, 6), np.int64)
        boxes[:] = (*self.low, *np.add(self.low, self.shape) - 1)
        return list(map(int, np.flatnonzero(self.blocks.hashes(boxes)[self.sheet])))

    def read(self, kind: int) -> Array:
        return self.blocks.read(self.channel(kind), self.low, self.shape)

    def patch(self, kind: int, values: Array) -> Patch:
        if values.dtype != self.blocks.dtype:
            limit = np.iinfo(self.blocks.dtype).max
            values = np.clip(np.rint(values), -limit, limit).astype(self.blocks.dtype)
        return Patch(self.channel(kind), self.low, np.broadcast_to(values, self.shape))


def square_regions(edits: Edits, finest: float, boxes: Array) -> list[EditRegion]:
    """Regions that do not overlap, on the sheet that `tile_region` chooses, covering (n, 2, 2) boxes in metres."""
    first = tile_region(edits, finest, np.zeros(2), np.zeros(2))
    squares = np.floor((boxes / first.step + [[-1], [1]]) / SQUARE).astype(np.int64)
    places = {
        place
        for (x0, y0), (x1, y1) in squares.tolist()
        for place in itertools.product(range(x0, x1 + 1), range(y0, y1 + 1))
    }
    return [first.moved((x * SQUARE, y * SQUARE, 0), (SQUARE, SQUARE, 1)) for x, y in sorted(places)]


def tile_region(edits: Edits, finest: float, low: Array, high: Array) -> EditRegion:
    """A region on the coarsest sheet whose samples are at most `finest` metres apart."""
    sheet = min(max(math.floor(math.log2(finest / spacing(0))), 0), SHEETS - 1)
    return EditRegion(edits.tiles, sheet, float(spacing(sheet)), (*low[:2], 0), (*high[:2], 0))


def with_top_sheet(edits: Edits, voxel_size: float) -> Edits:
    """Edits whose last sheet of bricks has this voxel size."""
    if edits.brick_sizes[-1:] == (voxel_size,):
        return edits
    if len(edits.brick_sizes) == MAX_BRICK_SHEETS:
        raise KarstError(
            f"This world has been sculpted after {MAX_BRICK_SHEETS} changes of voxel size, which is the limit; "
            f"go back to {edits.brick_sizes[-1]:g} m to go on."
        )
    return dataclasses.replace(edits, brick_sizes=(*edits.brick_sizes, voxel_size))


def top_region(edits: Edits, low: Array, high: Array) -> EditRegion:
    return EditRegion(edits.bricks, len(edits.brick_sizes) - 1, edits.brick_sizes[-1], low, high)


def stored_regions(
    blocks: BlockMap, steps: Iterable[float], kinds: Iterable[int], low: Array, high: Array
) -> Iterator[EditRegion]:
    """A region on each block within a box that stores one of `kinds`, on sheets with these steps."""
    kinds = set(kinds)
    for sheet, step in enumerate(steps):
        first = np.floor(low / step).astype(np.int64)
        last = np.ceil(high / step).astype(np.int64)
        if blocks.shape[2] == 1:
            first[2] = last[2] = 0
        channels = [
            each for each in blocks.channels if each // KINDS_PER_SHEET == sheet and each % KINDS_PER_SHEET in kinds
        ]
        for corner in {tuple(patch.low) for each in channels for patch in blocks.blocks_in(each, first, last)}:
            yield EditRegion(blocks, sheet, step, (0, 0, 0), (0, 0, 0)).moved(
                (corner[0], corner[1], corner[2]), blocks.shape
            )


def in_bands(patches: Iterable[Patch]) -> Iterator[Patch]:
    """The same samples in narrow patches, between which writing can report and be stopped."""
    for channel, (x, y, z), values in patches:
        for start in counted(range(0, len(values), _BAND)):
            yield Patch(channel, (x + start, y, z), values[start : start + _BAND])


def written(edits: Edits, tiles: Iterable[Patch] = (), bricks: Iterable[Patch] = ()) -> Edits:
    return dataclasses.replace(edits, tiles=edits.tiles.written(in_bands(tiles)), bricks=edits.bricks.written(bricks))
