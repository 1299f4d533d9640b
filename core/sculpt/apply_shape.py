"""Turning a shape into ordinary edits."""

import itertools

import numpy as np

from ..base.errors import KarstError
from ..base.progress import counted, part
from ..base.units import HEIGHT_METRE, METRE, VOXEL
from ..field.edits.edits import Edits
from ..field.edits.shape_stack import Shape, ShapeBlock, Shapes, ShapeStage
from ..field.evaluate import evaluate_paint, evaluate_volume
from ..field.height.stage import HEIGHT, UNFLATTENED
from ..field.material.stage import POINT_ROWS, POINT_X, POINT_Z
from ..field.program import Program
from ..field.snapshot import Field
from .edit_region import EditRegion, tile_region, top_region, with_top_sheet, written
from .paint import paint_patches
from .surface_edits import HeightChange, lay_heights
from .voxel_brushes import bound_patches

_MAX_VOXELS = 3e8
_SLAB = 64
_HALVED_UP_TO = 1 << 20  # samples; up to here, heights are stored twice as finely as the shape, to keep its edges
_AIR = 1 << 28


def _painted(field: Field, edits: Edits, shape: Shape, region: EditRegion, heights: np.ndarray) -> Edits:
    if shape.form.layer < 0:
        return edits
    x, y, _ = region.axes()
    surface = np.zeros((POINT_ROWS, np.prod(region.shape)), np.int32)
    surface[POINT_X : POINT_Z + 1] = [np.rint(each.ravel() * METRE) for each in np.broadcast_arrays(x, y, heights)]
    solid = shape.form.stage == ShapeStage.VOLUME
    region.blocks = edits.bricks if solid else edits.tiles
    for layer, weights in evaluate_paint(Program(field.scale, [shape.operations]), surface).items():
        patches = list(paint_patches(region, {layer: weights.reshape(region.shape)}))
        edits = written(edits, bricks=patches) if solid else written(edits, patches)
    return edits


def _apply_heights(field: Field, shown: Field, bare: Field, shape: Shape, block: ShapeBlock) -> Edits:
    step = shape.step / (2 if block.data[0].size <= _HALVED_UP_TO else 1)
    low = np.multiply(block.low[:2], shape.step)
    region = tile_region(field.edits, step, low, low + np.subtract(block.data.shape[1:], 1) * shape.step)
    region.shape = region.shape[0] - 1, region.shape[1] - 1, 1  # the next block has the last row
    x, y, _ = region.axes()
    fade, add, heights = np.empty((3, *region.shape))
    for row in counted(range(0, len(x), _SLAB), 0, 0.5):
        rows = slice(row, row + _SLAB)
        metres = np.reshape(np.broadcast_arrays(x[rows], y), (2, -1))
        after, before = (
            each.columns_between(metres).table[[HEIGHT, UNFLATTENED]].astype(float) for each in (shown, bare)
        )
        keep = np.where(before[1] > 0, after[1] / np.maximum(before[1], 1), 1)
        for target, values in (fade, 1 - keep), (add, after[0] - before[0] * keep), (heights, after[0]):
            target[rows] = values.reshape(target[rows].shape)
    with part(0.5, 0.8):
        edits = lay_heights(field, HeightChange(region, add / HEIGHT_METRE, fade))
    with part(0.8, 1):
        return _painted(field, edits, shape, region, heights / HEIGHT_METRE)


def _apply_volume(field: Field, shown: Field, bare: Field, shape: Shape) -> Edits:
    size = field.voxel_size
    digging = shape.form.operation == "subtract"
    boxes = np.floor(shape.rows[:, :6] / METRE / size).astype(np.int64) // _SLAB
    slabs = {place for box in boxes for place in itertools.product(*map(range, box[:3], box[3:] + 1))}
    if len(slabs) * _SLAB**3 > _MAX_VOXELS:
        raise KarstError(f"{shape.name} is too large to apply with {size:g} m voxels; leave it as a shape.")
    edits = with_top_sheet(field.edits, size)
    alone = Program(field.scale, [Shape("", shape.form._replace(blend=0), shape.blocks).operations])
    for slab in counted(sorted(slabs)):
        region = top_region(edits, np.zeros(3), np.zeros(3))
        region.low = (slab[0] * _SLAB, slab[1] * _SLAB, slab[2] * _SLAB)
        region.shape = (_SLAB,) * 3
        own = np.full((_SLAB**2, _SLAB), -_AIR if digging else _AIR, np.int32)
        columns = field.grid_columns(*region.low[:2], 1, (_SLAB, _SLAB))
        evaluate_volume(alone, columns.table, np.array([region.low[2]]), 1, own)
        own = own.reshape(region.shape)
        sign = 1 if digging else -1
        after, before = (each.sample_grid(region.low, region.shape) + field.scale.offset for each in (shown, bare))
        # Where it changes nothing today, it still has to hold once the landscape changes.
        bound = np.where(after != before, sign * after, np.minimum(sign * own, sign * after)) / VOXEL
        edits = written(edits, bricks=bound_patches(region, digging, bound, np.abs(own) < _AIR))
        edits = _painted(field, edits, shape, region, region.axes()[2])
    return edits


def _check_order(shapes: tuple[Shape, ...], shape: Shape) -> None:
    """Edits have one place in the stack. A shape that had to pass another to get there would change the ground."""
    at = shapes.index(shape)
    for other in shapes[:at] if shape.form.stage == ShapeStage.OVER else shapes[at + 1 :]:
        if other.form.stage == shape.form.stage:
            near = Shapes(other).near
            if any(near(x0, y0, x1, y1, z0, z1) for x0, y0, z0, x1, y1, z1 in shape.rows[:, :6].tolist()):
                raise KarstError(
                    f"Applying {shape.name} would change how it meets {other.name}; apply or disable that first."
                )


def apply_shape(field: Field, shape: Shape) -> Field:
    """The field without the shape, and with edits that do what it did."""
    if shape.rivers:
        raise KarstError(
            f"Applying {shape.name} would take away its water; to keep only a bed, turn off Drape and Graded."
        )
    _check_order(field.edits.shapes.list, shape)
    others = Shapes(*(each for each in field.edits.shapes.list if each is not shape))
    result = bare = field.with_edits(field.edits.with_shapes(others))
    if shape.form.stage == ShapeStage.VOLUME:
        return bare.with_edits(_apply_volume(result, field, bare, shape))
    bare = bare.under_shapes()
    kept = (each for each in field.edits.shapes.list if each is shape or each.form.stage == ShapeStage.UNDER)
    shown = bare.with_edits(field.edits.with_shapes(Shapes(*kept)))
    for block in counted(shape.blocks):
        result = result.with_edits(_apply_heights(result, shown, bare, shape, block))
    return result
