"""Contours and the tint of steep ground: the shown chunks, drawn again over the viewport."""

import contextlib
import math
from collections.abc import Iterator
from typing import Any

import bpy
import gpu
import numpy as np

from ...core.base.arrays import Array
from ...scene.common import runtime_data
from ...scene.common.studio_light import KEY_DIRECTION
from ...scene.common.viewports import redraw_viewports
from ...scene.display.object_pool import PooledObject
from ...scene.runtime.live_terrain import LiveTerrain
from . import ground_batches
from .ground_shader import OverlayLook, overlay_shader

UPLOAD_TRIANGLES = 250_000  # in one redraw, for each terrain
_BIAS_PIXELS = 6  # anti-aliasing shifts the depth buffer by part of a pixel, which is far at a grazing angle


def draw_ground_overlays(context: Any, terrains: list[LiveTerrain]) -> None:
    ground_batches.keep_only(slot for live in terrains for slot in live.display.shown.values())
    if not context.space_data.overlay.show_overlays:
        return
    for live in terrains:
        if slots := _visible_slots(live, context.space_data):
            _draw_terrain(live, slots, context.preferences.system.ui_scale or 1)


def _visible_slots(live: LiveTerrain, space: Any) -> list[PooledObject]:
    if not live.state.object.visible_get():
        return []
    slots = [slot for slot in live.display.shown.values() if runtime_data.is_alive(slot.obj)]
    return [slot for slot in slots if slot.obj.local_view_get(space)] if space.local_view else slots


def _draw_terrain(live: LiveTerrain, slots: list[PooledObject], ui_scale: float) -> None:
    terrain = live.state.object
    to_world = np.array(terrain.matrix_world)
    determinant = np.linalg.det(to_world)
    if not determinant:
        return
    projection = np.array(gpu.matrix.get_projection_matrix())
    to_view = np.array(gpu.matrix.get_model_view_matrix()) @ to_world
    to_clip = _chunk_matrices(projection @ to_view, slots)
    in_view = _in_view(slots, to_clip)
    _upload(live, [slots[index] for index in in_view])

    look = _look_of(live, to_view, projection, ui_scale).uniform_buffer()
    viewer_x, viewer_y = live.display.look.viewer
    strong_interval = 5 * terrain.karst_overlays.contour_interval
    shader = overlay_shader()
    shader.bind()
    shader.uniform_block("look", look)
    with _over_the_ground(is_mirrored=determinant < 0):
        for index in in_view:
            if batch := ground_batches.copy_of(slots[index]).batch:
                x, y, z = slots[index].origin
                shader.uniform_float("to_clip", to_clip[index].T.ravel().tolist())
                shader.uniform_float("viewer", (viewer_x - x, viewer_y - y))
                shader.uniform_float("base_height", z % strong_interval)
                batch.draw(shader)


def _look_of(live: LiveTerrain, to_view: Array, projection: Array, ui_scale: float) -> OverlayLook:
    terrain = live.state.object
    settings = terrain.karst_overlays
    to_world = np.array(terrain.matrix_world)[:3, :3]
    scale = np.linalg.norm(to_world, axis=0)
    return OverlayLook(
        up=to_world[2] / scale,
        light=KEY_DIRECTION @ to_view[:3, :3] / scale,
        scale=scale,
        max_slope=math.radians(settings.max_slope) if settings.walkable_slope else 0,
        interval=settings.contour_interval if settings.contours else 0,
        depth_bias=_depth_bias(projection),
        ui_scale=ui_scale,
        view_distance=live.display.look.view_distance,
        edge_band=live.display.look.edge_band,
    )


def _chunk_matrices(terrain_to_clip: Array, slots: list[PooledObject]) -> Array:
    """In doubles, so that they stay exact far from the origin."""
    matrices = np.tile(terrain_to_clip, (len(slots), 1, 1))
    matrices[:, :, 3] += np.array([slot.origin for slot in slots]) @ terrain_to_clip[:, :3].T
    return matrices


def _in_view(slots: list[PooledObject], to_clip: Array) -> list[int]:
    """The indices of those whose boxes may reach into the view, nearest first."""
    corners = np.array([ground_batches.copy_of(slot).corners for slot in slots]) @ to_clip.transpose(0, 2, 1)
    xyz, w = corners[..., :3], corners[..., 3:]
    is_outside = ((xyz > w).all(axis=1) | (xyz < -w).all(axis=1)).any(axis=1)
    nearest_first = np.argsort(corners[..., 2].min(axis=1))
    return nearest_first[~is_outside[nearest_first]].tolist()


def _upload(live: LiveTerrain, slots: list[PooledObject]) -> None:
    """What exceeds the budget is left for the next redraw."""
    budget = UPLOAD_TRIANGLES
    for slot in slots:
        copy = ground_batches.copy_of(slot)
        if copy.batch or not (slot.triangles and slot.is_intact()):
            continue
        if budget <= 0:
            _redraw_soon()
            return
        copy.batch = ground_batches.batch_of(slot, live.display.look.cut, live.state.object.karst.voxel_size)
        budget -= slot.triangles


def _redraw_soon() -> None:
    """Blender ignores a request that is made while it draws."""
    if not bpy.app.timers.is_registered(redraw_viewports):
        bpy.app.timers.register(redraw_viewports)


def _depth_bias(projection: Array) -> float:
    """The change of clip z that brings a point nearer by some pixels' widths, whatever its distance."""
    pixel = 2 / (projection[1, 1] * gpu.state.viewport_get()[3])
    is_perspective = projection[3, 3] == 0
    return float(_BIAS_PIXELS * abs(pixel * projection[2, 3 if is_perspective else 2]))


@contextlib.contextmanager
def _over_the_ground(is_mirrored: bool) -> Iterator[None]:
    depth_test, depth_mask, blend = gpu.state.depth_test_get(), gpu.state.depth_mask_get(), gpu.state.blend_get()
    gpu.state.depth_test_set("LESS_EQUAL")
    gpu.state.depth_mask_set(False)
    gpu.state.blend_set("ALPHA_PREMULT")
    # Just behind a ridge, the far side is within the bias.
    gpu.state.face_culling_set("FRONT" if is_mirrored else "BACK")
    try:
        yield
    finally:
        gpu.state.face_culling_set("NONE")
        gpu.state.blend_set(blend)
        gpu.state.depth_mask_set(depth_mask)
        gpu.state.depth_test_set(depth_test)
