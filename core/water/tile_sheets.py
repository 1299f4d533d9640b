"""All the water over a part of the map, as triangles that end at its borders."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.boxes import grown, meets
from ..base.hashing import hash_of, key_of
from ..field.snapshot import Field
from ..field.water.rivers import RIVER_NUMBER
from .cave_sheets import cave_sheets_in
from .lake_sheets import lake_sheet_in
from .river_sheets import river_sheet_in, rows_near
from .sheets import Sheet
from .standing import all_rivers, lakes_meeting, standing_lakes

_MARGIN = 40.0  # metres around a box, within which water and ground may matter to its surface


class WaterSurface(NamedTuple):
    points: Array
    triangles: Array
    looks: Array  # as those of a `Sheet`
    ripples: Array  # as the `flows` of a `Sheet`
    velocities: Array  # (n, 2): east and north, in metres a second


def waters_key(field: Field, box: Array) -> str:
    """Equal where the lakes and rivers near a (2, 2) box are. Empty if there are none."""
    box = grown(box, 0, _MARGIN)
    lakes = *field.waters.lakes, *standing_lakes(field, box).values()
    stretches = (rivers.rows[rows_near(rivers, box), :RIVER_NUMBER] for rivers in all_rivers(field))
    keys = (
        [lake.key for lake in lakes if meets(lake.box, box)],
        [hash_of(each.ravel()) for each in stretches if len(each)],
    )
    return key_of(*keys) if any(keys) else ""


def _velocities(sheet: Sheet) -> Array:
    """From each row of a ribbon towards the next."""
    starts, ends = sheet.quads[:, [0, 3]].ravel(), sheet.quads[:, [1, 2]].ravel()
    steps = np.column_stack(
        [sheet.points[ends, :2] - sheet.points[starts, :2], sheet.flows[ends, 0] - sheet.flows[starts, 0]]
    )
    sums = np.zeros((len(sheet.points), 3))
    for each in starts, ends:
        np.add.at(sums, each, steps)
    return sums[:, :2] * (sheet.flows[:, 2] / np.maximum(sums[:, 2], 1e-6))[:, None]


def _corners(sheet: Sheet, is_flowing: bool) -> Array:
    """[triangle, corner, value]."""
    velocities = _velocities(sheet) if is_flowing else np.zeros((len(sheet.points), 2))
    values = np.column_stack([sheet.points, sheet.looks, sheet.flows, velocities])
    return values[sheet.quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)]


def _crossing(inner: Array, outer: Array, axis: int, limit: float) -> Array:
    """Both sides of a border get the same point, since it is always reckoned from the lower end."""
    is_lower = (inner[:, axis] < outer[:, axis])[:, None]
    low, high = np.where(is_lower, inner, outer), np.where(is_lower, outer, inner)
    point = low + (high - low) * ((limit - low[:, axis]) / (high[:, axis] - low[:, axis]))[:, None]
    point[:, axis] = limit
    return point


def _clipped(corners: Array, axis: int, limit: float, sign: int) -> Array:
    """The parts of triangles that lie on one side of a plane."""
    sides = (corners[..., axis] - limit) * sign
    corners, is_out = corners[sides.max(axis=1) > 0], sides[sides.max(axis=1) > 0] < 0
    outside = is_out.sum(axis=1)
    parts = [corners[outside == 0]]
    for count in 1, 2:
        odd = (is_out[outside == count] == (count == 1)).argmax(axis=1)
        turned = np.take_along_axis(corners[outside == count], ((odd[:, None] + [0, 1, 2]) % 3)[..., None], axis=1)
        a, b, c = turned.transpose(1, 0, 2)
        ab, ac = _crossing(a, b, axis, limit), _crossing(a, c, axis, limit)
        parts += [np.stack(each, axis=1) for each in ([(ab, b, c), (ab, c, ac)] if count == 1 else [(a, ab, ac)])]
    return np.concatenate(parts)


def water_surface(field: Field, box: Array) -> WaterSurface | None:
    """That of the lakes, rivers and cave streams over a (2, 2) box. The sea is not in it."""
    lakes = lakes_meeting(field, grown(box, 0, _MARGIN))
    flowing = [
        *(river_sheet_in(field, rivers, lakes, box) for rivers in all_rivers(field)),
        *cave_sheets_in(field, box),
    ]
    parts = [_corners(lake_sheet_in(field, lake, box), False) for lake in lakes if meets(lake.box, box)]
    parts += [_corners(sheet, True) for sheet in flowing if len(sheet.quads)]
    if not parts:
        return None
    corners = np.concatenate(parts)
    depths, opacities = corners[..., 3], corners[..., 4]
    corners = corners[(depths.max(axis=1) > -1) & (opacities.max(axis=1) > 0)]
    for axis in 0, 1:
        corners = _clipped(_clipped(corners, axis, box[0, axis], 1), axis, box[1, axis], -1)
    sides = corners[:, 1:, :3] - corners[:, :1, :3]
    corners = corners[np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1) > 1e-6]
    if not len(corners):
        return None
    values, triangles = np.unique(corners.reshape(-1, corners.shape[2]), axis=0, return_inverse=True)
    points, looks, ripples, velocities = np.split(values, [3, 6, 9], axis=1)
    return WaterSurface(points, triangles.reshape(-1, 3).astype(np.int32), looks, ripples, velocities)
