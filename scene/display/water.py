"""The objects that show the sea, and the rivers and lakes."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import bpy

from ...shaders.water import FLOW, LOOK
from ..materials.materials import Materials
from .object_pool import ObjectPool
from .upload import set_attribute, set_materials, write_faces

if TYPE_CHECKING:
    from ...core.water.sheets import WaterMesh

SEA, RIVERS = "Karst Water", "Karst Rivers"
_SEA_SIDES = 96


class WaterDisplay:
    def __init__(self, owner: Callable[[], Any], pool: ObjectPool) -> None:
        self._owner = owner
        self._pool = pool
        self.mesh: WaterMesh | None = None
        self._written: tuple[object, object] = None, None  # the slot, and the mesh that it holds

    def place_sea(self, level: float | None, viewer: tuple[float, float], view_distance: float) -> None:
        if level is None:
            self._remove(SEA)
            return
        obj = self._object(SEA, Materials.sea)
        if not obj.data.vertices:
            turns = [2 * math.pi * side / _SEA_SIDES for side in range(_SEA_SIDES)]
            rim = [(math.cos(turn), math.sin(turn), 0) for turn in turns]
            obj.data.from_pydata(
                [*rim, (0, 0, 0)], [], [(side, (side + 1) % len(rim), len(rim)) for side in range(len(rim))]
            )
        radius = 1.5 * view_distance  # whole chunks reach past the view distance
        obj.location = (*viewer, level)
        obj.scale = (radius, radius, 1)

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


def _write(mesh: Any, water: "WaterMesh") -> None:
    write_faces(mesh, water.positions, water.edges, water.corners, water.corner_edges, 4)
    set_attribute(mesh, LOOK, "FLOAT_VECTOR", "POINT", water.looks)
    set_attribute(mesh, FLOW, "FLOAT_VECTOR", "POINT", water.flows)
    mesh.update()
