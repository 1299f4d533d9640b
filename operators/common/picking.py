"""From a pixel in a viewport to the ground under it."""

from typing import Any, NamedTuple

import numpy as np

from ...core.base.arrays import Array
from ...core.field.raycast import hit_distance
from ...core.field.snapshot import Field
from ...scene.common.matrices import inverse, transformed, world_matrix
from ...scene.runtime.registry import live_terrain_of
from ...scene.runtime.section_view import plane_hit

_LEAST_SNAP = 10.0  # metres; the floors of most passages are nearer than this to a plane through them


class PickHit(NamedTuple):
    position: Array  # in the terrain's space
    distance: float
    is_on_section: bool = False


class Picker:
    """It picks what is visible, so in section view it sees through the cut."""

    def __init__(self, context: Any, obj: Any) -> None:
        self._region = context.region
        self._view = context.region_data
        self.shown = live_terrain_of(obj).section.shown
        self._out = world_matrix(obj)
        self._into = inverse(obj.name, self._out)
        self._reach = max(3 * obj.karst.view_distance, context.space_data.clip_end / max(map(abs, obj.scale)))

    def pick(self, field: Field, pixel: Any, dig_radius: float = 0.0) -> PickHit | None:
        """A dig over an opened passage stays on the section's plane. On the floor, it would leave a pit."""
        field = self.shown(field)
        origin, direction = self._ray(pixel)
        # An orthographic ray starts far behind the view, so its steps must grow more slowly.
        distance = hit_distance(field, origin, direction, self._reach, 0.003 if self._view.is_perspective else 0.0005)
        if distance is None:
            return None
        position = origin + direction * distance
        if field.cut and (plane := plane_hit(field.cut, origin, direction)):
            behind = float((plane.position - position) @ field.cut.axes[2])
            is_in_a_cave = dig_radius > 0 and plane.position[2] < field.heights(*plane.position[:2])
            deepest = max(2 * dig_radius, _LEAST_SNAP) if is_in_a_cave else field.voxel_size / 4
            if -field.voxel_size / 4 < behind < deepest:
                return PickHit(*plane, is_on_section=True)
        return PickHit(position, distance)

    def _ray(self, pixel: Any) -> tuple[Array, Array]:
        """In doubles. Blender's own helpers are pixels off once the eye is some kilometres from the origin."""
        x, y = 2 * np.divide(pixel, (self._region.width, self._region.height)) - 1
        unprojected = np.linalg.solve(np.array(self._view.window_matrix), (x, y, -1, 1))
        near = unprojected[:3] / unprojected[3]  # on the near plane, in the view's space
        origin, direction = ((0, 0, 0), near) if self._view.is_perspective else (near, (0, 0, -1))
        from_view = self._into @ np.linalg.inv(np.array(self._view.view_matrix))
        along = from_view[:3, :3] @ np.array(direction)
        return transformed(from_view, origin), along / np.linalg.norm(along)

    def pixels(self, points: Array) -> Array:
        """Region coordinates of points in the terrain's space; NaN behind the eye."""
        clip = np.column_stack([points, np.ones(len(points))]) @ (np.array(self._view.perspective_matrix) @ self._out).T
        depth = np.where(clip[:, 3:] > 1e-6, clip[:, 3:], np.nan)
        return (clip[:, :2] / depth + 1) / 2 * (self._region.width, self._region.height)
