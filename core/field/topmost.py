"""The highest ground in columns."""

import math

import numpy as np

from ..base.arrays import Array
from .edits.shape_stack import ShapeStage
from .evaluate import HeightSamples, evaluate_volume
from .height.stage import X, Y
from .program import Stage, operations_in
from .snapshot import Field

_TILE_VOXELS = 128
_BATCH = 1024


def surface_span(field: Field, columns: HeightSamples) -> tuple[int, int]:
    """The lattice heights between which all surfaces in some columns lie, those of caves and volume edits too."""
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
    deepest, _ = field.caves.span_over(np.multiply((x0, y0), size), np.multiply((x1, y1), size))
    if deepest < low * size:
        low = math.floor(deepest / size) - 1
    if hashes.bricks is not None:
        slabs = [z for z in range(bottom, top, 64) if field.brick_hashes((x0, y0, z), (x1, y1, z + 64)) is not None]
        low, high = min(low, slabs[0] - 1), max(high, slabs[-1] + 65)
    return low, high


def tops_and_roofs(field: Field, metres: Array) -> tuple[Array, Array]:
    """The highest surface in each column, and the underside of the rock that it tops, if it has one.

    The (2, n) columns should lie close together, since all are sampled over the same heights.
    """
    columns = field.columns_between(metres)
    size = field.voxel_size
    low, high = surface_span(field, columns)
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


def topmost_heights(field: Field, points: Array) -> Array:
    """At points in metres, whose z is ignored."""
    if np.count_nonzero(operations_in(field.program.code)["stage"] == Stage.VOLUME) == 1:  # nothing but the heights
        return field.heights(points[:, 0], points[:, 1])
    tiles = np.floor(points[:, :2] / (_TILE_VOXELS * field.voxel_size))
    order = np.lexsort(tiles.T)
    heights = np.empty(len(points))
    for tile in np.split(order, np.flatnonzero(np.diff(tiles[order], axis=0).any(axis=1)) + 1):
        for start in range(0, len(tile), _BATCH):
            batch = tile[start : start + _BATCH]
            heights[batch] = tops_and_roofs(field, points[batch, :2].T)[0]
    return heights
