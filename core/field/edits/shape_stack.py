"""Shapes as the field sees them: grids of samples, made from meshes and curves and laid over the ground."""

import enum
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.cached import cached_property
from ...base.hashing import hash_of
from ...base.units import HEIGHT_METRE, METRE
from ...sparse.block_index import Box
from ..material.stage import PAINT
from ..program import ENDLESS, Segment, joined, kind_bits
from ..water.rivers import NO_RIVERS, Rivers
from .shape_sampling import (
    LEVEL,
    PAINT_PLANE,
    WEIGHT,
    GridParams,
    shape_distances,
    shape_ground_paint,
    shape_heights,
    shape_solid_paint,
)

OPERATIONS = "set", "raise", "lower", "add", "subtract"  # in the order of the effects that kernels know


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
    rivers: Rivers = NO_RIVERS  # the water in it
    roads: tuple[Array, ...] = ()  # of a graded road: rows of x, y, z and half the width along each middle line

    def __reduce__(self) -> tuple[Any, ...]:
        """Without what is cached, which holds addresses."""
        return Shape, (self.name, self.form, self.blocks, self.rivers, self.roads)

    @property
    def step(self) -> float:
        return (1 << self.form.shift) / METRE

    @cached_property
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
            rows[:, 2], rows[:, 5] = -ENDLESS, ENDLESS
        return rows

    @property
    def hash(self) -> int:
        return hash_of(self.rows)

    @cached_property
    def operations(self) -> Segment:
        """One for each block, and one more for each if it paints."""
        form = self.form
        is_solid = form.stage == ShapeStage.VOLUME
        effect = OPERATIONS.index(form.operation)
        grids = [block.data for block in self.blocks]
        params = np.zeros((len(grids), len(GridParams._fields)), np.int64)
        for row, block in zip(params, self.blocks, strict=True):
            counts = block.data.shape if is_solid else (*block.data.shape[1:], len(block.data))
            row[:] = *block.low, *counts, form.shift, effect, form.blend
        fields = dict(zip((*Box._fields, "hash"), self.rows.T, strict=False))
        shaping = shape_distances if is_solid else shape_heights
        segments = [shaping.operations(params, grids, anywhere=is_solid, **fields)]
        if form.layer >= 0:
            painting = shape_solid_paint if is_solid else shape_ground_paint
            segments.append(painting.operations(params, grids, kinds=kind_bits([PAINT + form.layer]), **fields))
        return joined(segments)

    def without_layer(self) -> "Shape":
        blocks = self.blocks
        if self.form.stage != ShapeStage.VOLUME:
            blocks = tuple(ShapeBlock(block.low, block.data[:PAINT_PLANE].copy()) for block in blocks)
        return Shape(self.name, self.form._replace(layer=-1), blocks, self.rivers, self.roads)

    @cached_property
    def span(self) -> tuple[float, float]:
        """The heights in metres between which it can put the surface."""
        if self.form.stage == ShapeStage.VOLUME and self.blocks:
            return self.rows[:, 2].min() / METRE, self.rows[:, 5].max() / METRE
        levels = [block.data[LEVEL][block.data[WEIGHT] > 0] for block in self.blocks]
        ends = [end for each in levels if each.size for end in (each.min(), each.max())] or [0]
        return min(ends) / HEIGHT_METRE, max(ends) / HEIGHT_METRE


class Shapes:
    """An ordered list of shapes. Their blocks are numbered through the whole list."""

    def __init__(self, *shapes: Shape) -> None:
        self.list = shapes
        self._operations: dict[ShapeStage, Segment] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Shapes, self.list

    @cached_property
    def _blocks(self) -> Sequence[tuple[Shape, ShapeBlock]]:
        return [(shape, block) for shape in self.list for block in shape.blocks]

    @cached_property
    def _rows(self) -> Array:
        return np.concatenate([np.zeros((0, 8), np.int64), *(shape.rows for shape in self.list)])

    def __bool__(self) -> bool:
        return bool(self.list)

    @property
    def nbytes(self) -> int:
        return sum(block.data.nbytes for _, block in self._blocks)

    def only(self, *stages: ShapeStage) -> "Shapes":
        return Shapes(*(shape for shape in self.list if shape.form.stage in stages))

    def near(self, x0: int, y0: int, x1: int, y1: int, z0: int = -ENDLESS, z1: int = ENDLESS) -> tuple[int, ...]:
        """The blocks that meet a box of positions."""
        if not self.list:
            return ()
        meets = (self._rows[:, :3] <= (x1, y1, z1)) & (self._rows[:, 3:6] >= (x0, y0, z0))
        return tuple(np.flatnonzero(meets.all(axis=1)).tolist())

    def hashes(self, numbers: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(self._rows[list(numbers), 6].tolist()) if numbers else ()

    def at(self, stage: ShapeStage, numbers: tuple[int, ...]) -> list[tuple[Shape, ShapeBlock]]:
        return [entry for number in numbers if (entry := self._blocks[number])[0].form.stage == stage]

    def operations(self, stage: ShapeStage) -> Segment:
        if stage not in self._operations:
            self._operations[stage] = joined(shape.operations for shape in self.list if shape.form.stage == stage)
        return self._operations[stage]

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
        return np.where(np.abs(boxes) < ENDLESS, boxes / METRE, np.copysign(np.inf, boxes))


NO_SHAPES = Shapes()
