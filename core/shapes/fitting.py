"""Roads, rivers and tunnels that are fitted to the ground under them."""

import numpy as np

from ..base.arrays import Array
from ..base.errors import KarstError
from ..base.polylines import distances_along, resampled, segments_of
from ..field.edits.shape_stack import Shape, ShapeParams, ShapeStage
from ..field.ground import heights_at
from ..field.snapshot import Field
from ..field.water.rivers import Rivers
from ..settings.caves import FLOOR
from ..settings.shapes import ShapeOptions
from .curves import RADIUS, STEEPEST_TILT, TILT
from .grading import HALF, SPACING, Z, road_surfaces
from .roads import as_stored, road_blocks, road_line
from .streams import stream_blocks, stream_table

_NARROWEST = 0.05  # half a width, in metres


def lines_of(segments: Array) -> list[Array]:
    """The runs of a curve's segments that join up, as evenly spaced rows like theirs."""
    breaks = np.flatnonzero(np.abs(segments[1:, 0, :3] - segments[:-1, 1, :3]).max(axis=1) > 1e-3) + 1
    lines = [np.vstack([run[:, 0], run[-1, 1]]) for run in np.split(segments, breaks)]
    lengths = [distances_along(line)[-1] for line in lines]
    # Even a very short one needs a few points.
    even = [
        resampled(line, min(SPACING, length / 4)) for line, length in zip(lines, lengths, strict=True) if length > 1e-3
    ]
    if not even:
        raise KarstError("its curve has no length over the map.")
    return even


def fitted_strip(field: Field, name: str, segments: Array, options: ShapeOptions, shift: int, cell: float) -> Shape:
    """A road or a river, on a field that has the shapes before it."""
    lines = lines_of(segments)
    for line in lines:
        line[:, Z] += options.offset
        line[:, HALF] = np.maximum(line[:, RADIUS] * options.width / 2, _NARROWEST)
        line[:, TILT] = np.tan(np.clip(line[:, TILT], -STEEPEST_TILT, STEEPEST_TILT))
    stage = ShapeStage.OVER if options.over_edits else ShapeStage.UNDER
    if options.mode == "river":
        rivers = Rivers.of(stream_table(field, line, options) for line in lines)
        blocks = tuple(stream_blocks(field, rivers, options, cell))
        return Shape(name, ShapeParams("set", stage, shift, 0, options.layer), blocks, rivers=rivers)
    earlier = road_surfaces(road for shape in field.edits.shapes.list for road in shape.roads)
    roads: list[Array] = []
    for line in lines:
        others = np.concatenate([earlier, road_surfaces(map(as_stored, roads))])
        roads.append(road_line(field, line, options, others))
    blocks = tuple(road_blocks(field, roads, options, cell, earlier))
    form = ShapeParams(options.effect, stage, shift, 0, options.layer)
    return Shape(name, form, blocks, roads=tuple(map(as_stored, roads)))


def draped_tunnel(field: Field, segments: Array, options: ShapeOptions) -> Array:
    """Segments whose floor runs at an even grade from the ground at one end to the ground at the other."""
    runs = []
    has_roof = False
    for line in lines_of(segments):
        ground, along = heights_at(field, line[:, :2]), distances_along(line)
        radii = line[:, RADIUS] * options.width / 2
        line[:, Z] = np.interp(along, along[[0, -1]], ground[[0, -1]]) + radii * (FLOOR if options.flat_floor else 1)
        has_roof |= bool((ground > line[:, Z] + options.offset + radii).any())
        runs.append(segments_of(line))
    if not has_roof:
        raise KarstError("no rock would cover it; draw it from one side of a hill to the other.")
    return np.concatenate(runs)
