"""Shapes as the field sees them: grids of samples, made from meshes and curves and laid over the ground."""

import enum
import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.hashing import hash_of
from ...base.units import HEIGHT_METRE, METRE
from ...jit.decorators import kernel
from ..height.stage import Scale
from .shape_sampling import (
    CELL,
    FULL,
    LEVEL,
    PAINT_PLANE,
    WEIGHT,
    blend_distances,
    blend_heights,
    cover_near_surface,
    cover_on_ground,
)

_TALL = 1 << 40  # the box of a block of heights has no top or bottom
OPERATIONS = "set", "raise", "lower", "add", "subtract"


class ShapeStage(enum.IntEnum):
    UNDER = 0  # heights, below surface edits
    OVER = 1
    VOLUME = 2


class ShapeBlock:
    """A dense part of a shape, from the sample `low`: [plane, x, y] of heights, or [x, y, z] of distances.

    It owns the cells between its samples, so neighbouring blocks repeat the samples along their border.
    """

    def __init__(self, low: tuple[int, int, int], data: Array) -> None:
        data.flags.writeable = False
        self.low, self.data = low, data
        self.hash = hash_of(data) ^ hash_of(np.array([*low, *data.shape], np.int64))

    def __reduce__(self) -> tuple[Any, ...]:
        return ShapeBlock, (self.low, self.data)


class ShapeParams(NamedTuple):
    """How a shape's samples act."""

    operation: str
    stage: ShapeStage
    shift: int  # its samples are 2^shift position units apart
    blend: int = 0  # of a volume, in position units
    layer: int = -1


@dataclass(frozen=True, eq=False)
class Shape:
    name: str
    form: ShapeParams
    blocks: tuple[ShapeBlock, ...]

    @property
    def step(self) -> float:
        return (1 << self.form.shift) / METRE

    @functools.cached_property
    def rows(self) -> Array:
        """For each block: its box in position units, low then high, its hash and its stage."""
        form = self.form
        rows = np.empty((len(self.blocks), 8), np.int64)
        own = hash_of(np.array([OPERATIONS.index(form.operation), *form[1:]], np.int64))
        for row, block in zip(rows, self.blocks, strict=True):
            shape = block.data.shape if form.stage == ShapeStage.VOLUME else (*block.data.shape[1:], 1)
            low = np.array(block.low, np.int64)
            row[:3], row[3:6] = low << form.shift, (low + shape - 1) << form.shift
            row[6:] = block.hash ^ own, form.stage
        if form.stage != ShapeStage.VOLUME:
            rows[:, 2], rows[:, 5] = -_TALL, _TALL
        return rows

    @property
    def hash(self) -> int:
        return hash_of(self.rows)

    def without_layer(self) -> "Shape":
        blocks = self.blocks
        if self.form.stage != ShapeStage.VOLUME:
            blocks = tuple(ShapeBlock(block.low, block.data[:PAINT_PLANE].copy()) for block in blocks)
        return Shape(self.name, self.form._replace(layer=-1), blocks)

    @functools.cached_property
    def span(self) -> tuple[float, float]:
        """The heights in metres between which it can put the surface."""
        if self.form.stage == ShapeStage.VOLUME and self.blocks:
            return self.rows[:, 2].min() / METRE, self.rows[:, 5].max() / METRE
        levels = [block.data[LEVEL][block.data[WEIGHT] > 0] for block in self.blocks]
        ends = [end for each in levels if each.size for end in (each.min(), each.max())] or [0]
        return min(ends) / HEIGHT_METRE, max(ends) / HEIGHT_METRE


@kernel
def _find_blocks(rows: Array, box: tuple[int, int, int, int, int, int], found: Array) -> int:
    count = 0
    for at in range(len(rows)):
        row = rows[at]
        if row[0] <= box[3] and row[3] >= box[0] and row[1] <= box[4] and row[4] >= box[1]:
            found[count] = at
            count += row[2] <= box[5] and row[5] >= box[2]
    return count


class Shapes:
    """An ordered list of shapes. Their blocks are numbered through the whole list."""

    def __init__(self, *shapes: Shape) -> None:
        self.list = shapes
        self._blocks = [(shape, block) for shape in shapes for block in shape.blocks]
        self._rows = np.concatenate([np.zeros((0, 8), np.int64), *(shape.rows for shape in shapes)])

    def __bool__(self) -> bool:
        return bool(self.list)

    @property
    def nbytes(self) -> int:
        return sum(block.data.nbytes for _, block in self._blocks)

    def only(self, *stages: ShapeStage) -> "Shapes":
        return Shapes(*(shape for shape in self.list if shape.form.stage in stages))

    def near(self, x0: int, y0: int, x1: int, y1: int, z0: int = -_TALL, z1: int = _TALL) -> tuple[int, ...]:
        """The blocks that meet a box of positions."""
        if not self.list:
            return ()
        found = np.empty(len(self._rows), np.int64)
        count = _find_blocks(self._rows, (x0, y0, z0, x1, y1, z1), found)
        return tuple(found[:count].tolist()) if count else ()

    def hashes(self, numbers: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(self._rows[list(numbers), 6].tolist()) if numbers else ()

    def at(self, stage: ShapeStage, numbers: tuple[int, ...]) -> list[tuple[Shape, ShapeBlock]]:
        return [entry for number in numbers if (entry := self._blocks[number])[0].form.stage == stage]

    def lay_heights(self, stage: ShapeStage, numbers: tuple[int, ...], columns: Array) -> None:
        for shape, block in self.at(stage, numbers):
            blend_heights(block.data, block.low, shape.form.shift, OPERATIONS.index(shape.form.operation), columns)

    def lay_volumes(
        self, numbers: tuple[int, ...], scale: Scale, columns: Array, bottoms: Array, stride: int, samples: Array
    ) -> None:
        for shape, block in self.at(ShapeStage.VOLUME, numbers):
            form = shape.form
            sign = 1 if shape.form.operation == "add" else -1
            blend_distances(
                block.data, block.low, form.shift, sign, form.blend, scale, columns, bottoms, stride, samples
            )

    def covers(self, stage: ShapeStage, numbers: tuple[int, ...], surface: Array) -> Iterator[dict[int, Array]]:
        """The paint of each shape that has a layer."""
        covers: dict[Shape, Array] = {}
        for shape, block in self.at(stage, numbers):
            if (form := shape.form).layer >= 0:
                cover = covers.setdefault(shape, np.zeros(surface.shape[1], np.float32))
                if stage == ShapeStage.VOLUME:
                    reach = CELL * (1 + form.blend / (2 << form.shift))
                    cover_near_surface(block.data, block.low, form.shift, reach, surface, cover)
                else:
                    cover_on_ground(block.data, block.low, form.shift, OPERATIONS.index(form.operation), surface, cover)
        return ({shape.form.layer: cover * np.float32(1 / FULL)} for shape, cover in covers.items())

    def changed_boxes(self, other: "Shapes") -> Array:
        """(n, 2, 3): boxes in metres round the blocks that came, went or changed places with another."""
        if self is other:
            return np.zeros((0, 2, 3))
        ours, theirs = self._rows, other._rows
        kept, stayed = np.isin(ours[:, 6], theirs[:, 6]), np.isin(theirs[:, 6], ours[:, 6])
        a = ours[kept]
        b = theirs[stayed]
        moved = a if len(a) != len(b) else a[a[:, 6] != b[:, 6]]
        boxes = np.concatenate([ours[~kept], theirs[~stayed], moved])[:, :6].reshape(-1, 2, 3)
        return np.where(np.abs(boxes) < _TALL, boxes / METRE, np.copysign(np.inf, boxes))


NO_SHAPES = Shapes()
