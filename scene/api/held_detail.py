"""Noting where the camera goes, so that renders can keep one mesh for the whole shot."""

from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ...core.base.arrays import Array
from ...core.base.errors import KarstError
from ...core.base.steps import Steps, finished, on_thread
from ...core.streaming.camera_path import CameraPath, path_through, tree_along
from ...core.streaming.octree import OctreeGeometry
from ...core.streaming.view_limits import largest_view
from ..common.matrices import inverse
from ..common.viewer import camera_viewer
from ..runtime.live_terrain import LiveTerrain

_FOLLOWED = 0.5  # of the whole, when every frame has been visited


def _viewers(live: LiveTerrain, scene: Any) -> Iterator[Array]:
    obj, field = live.state.object, live.current_field()
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)  # markers may choose another camera
        if scene.camera is None:
            raise KarstError(f"The scene {scene.name} has no camera, so there is no path to hold detail along.")
        depsgraph = bpy.context.evaluated_depsgraph_get()
        camera = scene.camera.evaluated_get(depsgraph)
        posed = obj.evaluated_get(depsgraph)
        for each in posed, camera:
            if not each.is_evaluated:
                raise KarstError(f"{each.name} is disabled in viewports, so its movement cannot be followed.")
        into = inverse(obj.name, np.array(posed.matrix_world))
        yield camera_viewer(field, into, camera, np.array(camera.matrix_world))


def hold_detail(live: LiveTerrain, scene: Any) -> None:
    finished(holding_detail(live, scene))


def holding_detail(live: LiveTerrain, scene: Any) -> Steps[None]:
    state = live.state
    voxel_size = state.field.voxel_size
    frame, subframe = scene.frame_current, scene.frame_subframe
    viewers = []
    try:
        for viewer in _viewers(live, scene):
            viewers.append(viewer)
            yield _FOLLOWED * len(viewers) / (scene.frame_end - scene.frame_start + 1)
    finally:
        scene.frame_set(frame, subframe=subframe)
    view = largest_view(voxel_size, state.view.replace(split_factor=state.presentation.render_detail))

    def checked_path() -> CameraPath:
        path = path_through(viewers, voxel_size)
        tree_along(OctreeGeometry.of(voxel_size, view), view, path)  # which refuses one that is too long
        return path

    path = yield from on_thread("camera-path", checked_path, _FOLLOWED)
    release_detail(state.object)
    for place in path:
        state.object.karst.camera_path.add().position = place


def release_detail(obj: Any) -> None:
    obj.karst.camera_path.clear()
