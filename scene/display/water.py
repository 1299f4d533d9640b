"""The objects that show the sea, and the rivers and lakes."""

import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import bpy
import numpy as np

from ...core.base.arrays import Array
from ...core.field.volume.section import SectionCut
from ...core.streaming.cutaway import polygon_outside
from ...shaders.water import FLOW, LOOK
from ..materials.materials import Materials
from .object_pool import ObjectPool
from .upload import set_attribute, set_materials, write_faces

if TYPE_CHECKING:
    from ...core.water.sheets import WaterMesh

SEA, RIVERS = "Karst Water", "Karst Rivers"
_SEA_SIDES = 96
_TURNS = 2 * np.pi * np.arange(_SEA_SIDES) / _SEA_SIDES
_RIM = np.column_stack([np.cos(_TURNS), np.sin(_TURNS), np.zeros(_SEA_SIDES)])


class WaterDisplay:
    def __init__(self, owner: Callable[[], Any], pool: ObjectPool) -> None:
        self._owner = owner
        self._pool = pool
        self.mesh: WaterMesh | None = None
        self._written: tuple[object, object] = None, None  # the slot, and the mesh that it holds

    def place_sea(
        self, level: float | None, viewer: tuple[float, float], view_distance: float, cut: SectionCut | None
    ) -> None:
        if level is None:
            self._remove(SEA)
            return
        obj = self._object(SEA, Materials.sea)
        radius = 1.5 * view_distance  # whole chunks reach past the view distance
        middle, scale = np.array([*viewer, level]), np.array([radius, radius, 1])
        pieces = polygon_outside(_RIM * scale + middle, cut) if cut and cut.box[0, 2] < level < cut.box[1, 2] else None
        if pieces is not None:
            _write_polygons(obj.data, [(piece - middle) / scale for piece in pieces])
        elif len(obj.data.polygons) != _SEA_SIDES:
            obj.data.clear_geometry()
            fan = [(side, (side + 1) % _SEA_SIDES, _SEA_SIDES) for side in range(_SEA_SIDES)]
            obj.data.from_pydata([*_RIM.tolist(), (0, 0, 0)], [], fan)
        obj.location = middle
        obj.scale = scale

    def is_showing(self, water: "WaterMesh | None") -> bool:
        slot, written = self._written
        return written is water and slot is self._pool.extras.get(RIVERS)

    def show_rivers(self, water: "WaterMesh | None") -> None:
        """With the lakes."""
        self.mesh = water
        if water is None:
            self._remove(RIVERS)
        else:
            obj = self._object(RIVERS, Materials.rivers)
            if not self.is_showing(water):
                _write(obj.data, water)
                obj.location = water.origin
        self._written = self._pool.extras.get(RIVERS), water

    def _object(self, name: str, material_of: Callable[[Materials], Any]) -> Any:
        obj = self._pool.extra(name, casts_shadows=False).obj
        if not any(obj.data.materials):
            set_materials(obj.data, [material_of(Materials(self._owner()))])
            obj.color = obj.data.materials[0].diffuse_color
        return obj

    def _remove(self, name: str) -> None:
        if slot := self._pool.extras.pop(name, None):
            bpy.data.batch_remove([slot.obj, slot.obj.data])


def _write_polygons(mesh: Any, polygons: list[Array]) -> None:
    ends = itertools.pairwise(itertools.accumulate(map(len, polygons), initial=0))
    corners = [corner for polygon in polygons for corner in polygon.tolist()]
    mesh.clear_geometry()
    mesh.from_pydata(corners, [], [list(range(*each)) for each in ends])


def _write(mesh: Any, water: "WaterMesh") -> None:
    write_faces(mesh, water.positions, water.edges, water.corners, water.corner_edges, 4)
    set_attribute(mesh, LOOK, "FLOAT_VECTOR", "POINT", water.looks)
    set_attribute(mesh, FLOW, "FLOAT_VECTOR", "POINT", water.flows)
    mesh.update()
