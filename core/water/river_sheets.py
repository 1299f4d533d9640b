"""Rivers as ribbons, with fewer points the farther off they are."""

import weakref
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.easing import ramp
from ..base.polylines import greatest_near, smoothed
from ..base.units import METRE
from ..field.ground import heights_at, open_ground
from ..field.snapshot import Field
from ..field.water.beds import MARGIN
from ..field.water.lakes import LakeMask
from ..field.water.rivers import RIVER_HALF, RIVER_LEVEL, RIVER_NUMBER, RIVER_SHOWN, Rivers
from ..settings.streaming import LodSettings
from .sheets import Sheet
from .standing import still_levels

_ACROSS = np.array([-1, -1, -0.55, 0, 0.55, 1, 1])  # in half widths. The outermost are a margin farther out
_MARGINS = np.array([-1, 0, 0, 0, 0, 0, 1]) * MARGIN / METRE
_RAGGEDNESS = np.array([0, 0.1, 0.7, 0.8, 0.7, 0.1, 0])  # in segments
_FAR = 12, 45  # widths away, between which the steps merge
_ABOVE = 0.02  # metres, since Cycles draws black where two surfaces coincide
_LONGEST_STRIDE = 8
_SLACK = 8.0  # metres by which a ribbon, with its margins and its ragged steps, may pass the reach of its bed


class _Lines(NamedTuple):
    """What never changes, for each row of some rivers."""

    rows: Array  # in metres and shares
    lefts: Array
    lengths: Array  # of a segment beside it
    turns: Array  # from its source. The mouth has 0 too, so that every stride keeps both
    foam: Array
    far_foam: Array  # spread over its pools, since single steps would look like a dashed line
    lips: Array  # (n, across, 2): how far downstream each point lies, so that no step is straight
    journeys: Array  # the time that water takes to get there, in metres of a usual river


_lines: weakref.WeakKeyDictionary[Rivers, _Lines] = weakref.WeakKeyDictionary()


def _lines_of(rivers: Rivers) -> _Lines:
    rows = rivers.rows / METRE
    numbers, at = rivers.rows[:, RIVER_NUMBER], np.arange(len(rows))
    first, last = np.searchsorted(numbers, numbers), np.searchsorted(numbers, numbers, "right") - 1
    before, after = np.maximum(at - 1, first), np.minimum(at + 1, last)
    east, north = (rows[after, :2] - rows[before, :2]).T
    spans = np.maximum(np.hypot(east, north), 1e-6)
    lengths = spans / (after - before)
    arriving = (rows[before, RIVER_LEVEL] - rows[:, RIVER_LEVEL]) / lengths
    # Foam is made on the way down a step, and lasts a little way into the pool below.
    foam = ramp(np.maximum(arriving, 0.45 * arriving[after]), 0.035, 0.5) ** 0.6
    foam = np.maximum(foam, 0.45 * foam[before])
    journeys = np.cumsum(lengths / (1 + 2.5 * foam))
    lefts = np.column_stack([-north, east]) / spans[:, None]
    chances = np.random.default_rng(0).uniform(0, 1, (len(rows), len(_ACROSS))) * _RAGGEDNESS
    lips = (chances * greatest_near(foam, 1)[:, None])[..., None] * (rows[after, :2] - rows[:, :2])[:, None]
    turns = (at - first) * (at < last)
    return _Lines(rows, lefts, lengths, turns, foam, 0.8 * smoothed(foam, 4), lips, journeys - journeys[first])


def _mesh_heights(field: Field, places: Array, cells: Array) -> Array:
    """About the highest that a mesh with such cells can put the ground."""
    lows = np.floor(places / cells[:, None])
    u, v = (places / cells[:, None] - lows).T
    a, b, c, d = heights_at(field, (lows + np.array([[(0, 0)], [(1, 0)], [(0, 1)], [(1, 1)]])) * cells[:, None])
    twist = a - b - c + d
    return a + u * (b - a) + v * (c - a) + twist * np.where(twist > 0, np.minimum(u, v), np.maximum(u + v - 1, 0))


def _known_lines(rivers: Rivers) -> _Lines:
    if (lines := _lines.get(rivers)) is None:
        lines = _lines[rivers] = _lines_of(rivers)
    return lines


def river_sheet(field: Field, rivers: Rivers, lakes: Sequence[LakeMask], viewer: Array, view: LodSettings) -> Sheet:
    lines = _known_lines(rivers)
    away = np.hypot(lines.rows[:, 0] - viewer[0], lines.rows[:, 1] - viewer[1])
    # The widest cells that the ground can have there.
    splits = np.hypot(away, lines.rows[:, RIVER_LEVEL] - viewer[2]) / (view.split_factor * view.chunk_cells)
    levels = np.clip(np.floor(np.log2(splits / field.voxel_size + 1e-9)), 0, view.lod_levels - 1)
    cells = field.voxel_size * 2**levels
    strides = 2 ** np.floor(np.log2(np.clip(cells / lines.lengths, 1, _LONGEST_STRIDE))).astype(np.int64)
    kept = np.flatnonzero((lines.turns % strides == 0) & (away < 1.05 * view.view_distance))
    distances = np.linalg.norm(lines.rows[kept, :3] - viewer, axis=1)
    return _ribbons(field, lines, lakes, kept, cells[kept], distances)


def rows_near(rivers: Rivers, box: Array) -> Array:
    """The indexes of the ends of each segment that reaches a (2, 2) box in metres."""
    boxes = rivers.boxes / METRE
    firsts = rivers.segments[((boxes[:, 0] - _SLACK <= box[1]) & (boxes[:, 1] + _SLACK >= box[0])).all(axis=1)]
    return np.union1d(firsts, firsts + 1)


def river_sheet_in(field: Field, rivers: Rivers, lakes: Sequence[LakeMask], box: Array) -> Sheet:
    """Over a (2, 2) box, for a viewer who may be anywhere."""
    kept = rows_near(rivers, box)
    cells = np.full(len(kept), field.voxel_size)
    sheet = _ribbons(field, _known_lines(rivers), lakes, kept, cells, np.zeros(len(kept)))
    starts = sheet.quads[:, 0] // len(_ACROSS)
    return sheet._replace(quads=sheet.quads[kept[starts + 1] == kept[starts] + 1])


def _ribbons(
    field: Field, lines: _Lines, lakes: Sequence[LakeMask], kept: Array, cells: Array, distances: Array
) -> Sheet:
    """For some of the rows, with the width of the ground's cells at each, and its distance from the viewer."""
    rows = lines.rows[kept]
    is_linked = (np.diff(kept) <= _LONGEST_STRIDE) & (np.diff(rows[:, RIVER_NUMBER]) == 0)
    offsets = rows[:, RIVER_HALF, None] * _ACROSS + _MARGINS
    places = rows[:, None, :2] + lines.lefts[kept, None] * offsets[..., None] + lines.lips[kept]
    depths = rows[:, RIVER_LEVEL, None] - open_ground(field, places)
    is_drowned = still_levels(field, lakes, rows[:, :2]) > rows[:, RIVER_LEVEL] + _ABOVE
    is_linked &= ~(is_drowned[:-1] & is_drowned[1:])  # Solid view would show it
    shown = np.outer(rows[:, RIVER_SHOWN] * ~is_drowned, _MARGINS == 0)
    heights = np.tile(rows[:, RIVER_LEVEL, None] + _ABOVE * (2 - rows[:, RIVER_SHOWN, None]), len(_ACROSS))
    # Coarse ground has no bed, so the river is laid on top of it.
    coarse = np.flatnonzero((cells > 0.4 * rows[:, RIVER_HALF]) & (cells > field.voxel_size) & (depths[:, 3] > 0))
    ground = _mesh_heights(field, rows[coarse, :2], cells[coarse]) + 0.04 * cells[coarse] + 0.2
    heights[coarse] = np.maximum(heights[coarse], ground[:, None])
    # Where a bank has been dug away, the edge runs down to the ground.
    heights[:, [0, -1]] = np.minimum(heights, rows[:, RIVER_LEVEL, None] - depths.clip(0))[:, [0, -1]]
    count = len(_ACROSS)
    firsts = (np.flatnonzero(is_linked)[:, None] * count + np.arange(count - 1)).reshape(-1, 1)
    # Far off, the bed that would colour it is not there.
    depths = depths * (1 + 2 * ramp(cells / rows[:, RIVER_HALF], 0.4, 2))[:, None]
    farness = ramp(distances / (2 * rows[:, RIVER_HALF]).clip(5), *_FAR)
    foam = lines.foam[kept] + farness * (lines.far_foam[kept] - lines.foam[kept])
    looks = np.dstack(np.broadcast_arrays(depths, shown, foam[:, None]))
    flows = np.dstack(np.broadcast_arrays(lines.journeys[kept, None], offsets, 1.1))
    points = np.dstack([places, heights])
    return Sheet(points.reshape(-1, 3), firsts + (0, count, count + 1, 1), looks.reshape(-1, 3), flows.reshape(-1, 3))
