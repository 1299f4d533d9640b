"""Pointing the viewports at the ground, and giving a scene its camera."""

import math
from typing import TYPE_CHECKING, Any

import bpy
import numpy as np
from mathutils import Euler, Vector

from .matrices import inverse, transformed, world_matrix
from .viewports import Viewport, viewports

if TYPE_CHECKING:
    from ...core.field.snapshot import Field


def look_from(viewport: Viewport, eye: Any, target: Any) -> None:
    view = viewport.view
    offset = Vector(target) - Vector(eye)
    view.view_perspective = "PERSP"
    view.view_rotation = offset.to_track_quat("-Z", "Y")
    view.view_distance = offset.length
    view.view_location = Vector(target)


def look_at(target: Any, distance: float, heading: float, pitch: float) -> None:
    for each in viewports():
        if not each.view.lock_rotation:
            each.view.view_perspective = "PERSP"
            each.view.view_distance = distance
            each.view.view_rotation = Euler((math.pi / 2 - pitch, 0, heading)).to_quaternion()
            each.view.view_location = Vector(target)


def go_to(viewport: Viewport, obj: Any, field: "Field", place: tuple[float, float], farthest: float) -> None:
    """Look at a place from the side that the view has, from no further than this, and from above the ground."""
    view, matrix = viewport.view, world_matrix(obj)
    scale = float(np.linalg.norm(matrix[:3, 0]))
    ground = field.height_at(*place)
    if field.landscape.water:
        ground = max(ground, field.landscape.sea_level)
    target = transformed(matrix, (*place, ground))
    if view.view_perspective == "ORTHO":
        view.view_location = target
        return
    back = np.array(view.view_matrix.inverted().col[2].xyz.normalized())
    eye = transformed(inverse(obj.name, matrix), target + back * min(view.view_distance, farthest * scale))
    x, y = np.clip(eye[:2], -field.max_xy, field.max_xy)
    clearance = max(float(np.hypot(x - place[0], y - place[1])) / 5, 2)
    eye[2] = max(eye[2], field.height_at(x, y) + clearance)
    look_from(viewport, transformed(matrix, eye), target)


def frame(obj: Any, field: "Field", view_distance: float) -> None:
    """Point the views at the ground by the terrain's origin, from the side with the clearest view."""
    land = field.landscape
    relief = abs(land.placement.high - land.placement.low) if land.elevation else land.relief
    distance = min(max(1.5 * relief, 150), view_distance / 2.5)
    pitch = math.radians(15)
    headings = np.radians(np.arange(30, 390, 30))
    steps = np.linspace(0.05, 1, 20)[:, None] * distance
    heights = field.heights(np.sin(headings) * steps * math.cos(pitch), -np.cos(headings) * steps * math.cos(pitch))
    ground = max(field.height_at(0, 0), land.sea_level if land.water else -math.inf)
    blocked = np.maximum((heights - ground - steps * math.sin(pitch))[8:].max(axis=0) + distance / 10, 0)
    best = int(np.argmin(blocked))
    matrix = world_matrix(obj)
    target = transformed(matrix, (0, 0, ground + blocked[best]))
    look_at(target, distance * float(np.linalg.norm(matrix[:3, 0])), headings[best], pitch)


def add_camera(scene: Any) -> None:
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
