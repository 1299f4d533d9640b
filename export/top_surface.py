"""The ground as seen from straight above."""

import math
from typing import NamedTuple

import numpy as np

from ..core.base.arrays import Array
from ..core.field.edits.shape_stack import ShapeStage
from ..core.field.evaluate import evaluate_volume
from ..core.field.height.stage import X, Y
from ..core.field.snapshot import Field

_BLOCK = 32


class Top(NamedTuple):
    heights: Array
    holes: Array  # where a heightfield would wall off a cave's mouth


def _march(field: Field, metres: Array) -> tuple[Array, Array]:
    """The highest surface in each column, and the underside of the rock that it tops, if it has one."""
    columns = field.columns_between(metres)
    size = field.voxel_size
    (x0, y0), (x1, y1) = (
        ends.tolist() for ends in (columns.table[X : Y + 1].min(axis=1), columns.table[X : Y + 1].max(axis=1))
    )
    low, high = columns.low, columns.high
    bottom, top = (round(each / size) for each in field.z_bounds)
    hashes = field.hashes((x0, y0, bottom), (x1, y1, top))
    for shape, _ in field.edits.shapes.at(ShapeStage.VOLUME, hashes.shapes):
        low = min(low, math.floor(shape.span[0] / size) - 1)
        high = max(high, math.ceil(shape.span[1] / size) + 1)
    if hashes.bricks is not None:
        slabs = [z for z in range(bottom, top, 64) if field.brick_hashes((x0, y0, z), (x1, y1, z + 64)) is not None]
        low, high = min(low, slabs[0] - 1), max(high, slabs[-1] + 65)
    samples = np.empty((metres.shape[1], high - low + 1), np.int32)
    evaluate_volume(field.program, columns.table, np.array([low]), 1, samples)
    solid = samples[:, ::-1] < 0
    rows = np.arange(len(samples))
    under = samples.shape[1] - 1 - np.maximum(solid.argmax(axis=1), 1)
    below = samples[rows, under].astype(np.float64)
    above = samples[rows, under + 1]
    gaps = ~solid & np.logical_or.accumulate(solid, axis=1)
    roofs = np.where(gaps.any(axis=1), high - gaps.argmax(axis=1), -np.inf)
    return (low + under + below / np.minimum(below - above, -1)) * size, roofs * size


def top_surface(field: Field, xs: Array, ys: Array) -> Top:
    """[row, column] for these y and x in metres."""
    heights, roofs = np.empty((2, len(ys), len(xs)), np.float32)
    for row in range(0, len(ys), _BLOCK):
        for column in range(0, len(xs), _BLOCK):
            block = slice(row, row + _BLOCK), slice(column, column + _BLOCK)
            grid = np.meshgrid(xs[block[1]], ys[block[0]])
            found = _march(field, np.stack([grid[0].ravel(), grid[1].ravel()]))
            heights[block], roofs[block] = (each.reshape(grid[0].shape) for each in found)
    holes = np.zeros(heights.shape, bool)
    for turn in lambda array: array, np.transpose:
        height, roof, hole = turn(heights), turn(roofs), turn(holes)
        opens = (height[1:] < roof[:-1]) | (height[:-1] < roof[1:])
        hole[1:] |= opens
        hole[:-1] |= opens
    return Top(heights, holes)
