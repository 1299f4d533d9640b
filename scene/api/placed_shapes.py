"""Pads and chambers, with the meshes that shape them."""

from collections.abc import Sequence
from typing import Any

import bmesh
import bpy
import numpy as np
from mathutils import Vector, noise

from ...core.base.steps import finished
from ...core.settings.shapes import PAD_APRON
from ..runtime.live_terrain import LiveTerrain
from .shapes import adding_from_data

_HEIGHT = 0.4  # of a chamber, against its width
_ROOF = 4.0  # metres of rock that are left over a chamber
_STEP = 0.5  # metres, in looking for a passage
_DEEPEST = 400.0


def place_pad(live: LiveTerrain, place: Sequence[float], size: float) -> Any:
    mesh = bmesh.new()
    bmesh.ops.create_grid(mesh, x_segments=1, y_segments=1, size=size / 2)
    options: dict[str, Any] = {"side": "base", "apron": PAD_APRON, "margin": max(size / 3, 8)}
    return finished(adding_from_data(live, _as_data("Pad", mesh), place, "road", wire=True, **options))


def place_chamber(live: LiveTerrain, place: Sequence[float], size: float) -> Any:
    """Its floor is that of the passage at the place or under it, if there is one."""
    floor = _floor_under(live, place, size)
    mesh = bmesh.new()
    bmesh.ops.create_icosphere(mesh, subdivisions=3, radius=1)
    for vertex in mesh.verts:
        lumps = noise.fractal(vertex.co * 1.3 + Vector(place) / 7, 0.9, 2, 3)
        x, y, z = vertex.co * (1 + 0.16 * lumps)
        vertex.co = x * size / 2, y * size / 2, max(z + 0.25, 0) / 1.25 * size * _HEIGHT
    item = finished(
        adding_from_data(live, _as_data("Chamber", mesh), (*place[:2], floor), wire=True, mode="subtract", blend=2)
    )
    item.object.display_type = "BOUNDS"  # its wires would hide the cave
    return item


def _floor_under(live: LiveTerrain, place: Sequence[float], size: float) -> float:
    field = live.state.field
    x, y, z = place
    top = field.height_at(x, y)
    if is_inside := z < top - _ROOF:  # the click was in a cave
        top = z + _STEP
    # A click from above need not be exactly over the passage.
    across = np.linspace(-size / 3, size / 3, 7)
    xs, ys, zs = np.meshgrid(x + across, y + across, top - np.arange(0, _DEEPEST, _STEP), indexing="ij")
    is_air = field.sample(np.stack([xs, ys, zs], axis=-1).reshape(-1, 3)).reshape(xs.shape) > 0
    is_covered = zs < field.heights(xs[..., 0], ys[..., 0])[..., None] - _ROOF
    passage = zs[is_air & is_covered]
    if not len(passage):
        return z if is_inside else top - _ROOF - 1.2 * size * _HEIGHT
    levels = np.unique(passage)[::-1]
    gaps = np.flatnonzero(np.diff(levels) < -2 * _STEP)
    return float(levels[gaps[0] if len(gaps) else -1])  # the foot of the highest storey


def _as_data(name: str, mesh: Any) -> Any:
    data = bpy.data.meshes.new(name)
    mesh.to_mesh(data)
    mesh.free()
    return data
