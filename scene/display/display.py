"""Shows a streamer's groups in Blender."""

import math
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from ...core.base.arrays import Array
from ...core.chunks.mesh_buffers import MeshBuffers
from ...core.chunks.style import Blend
from ...core.far_maps.format import FarMaps
from ...core.field.volume.section import SectionCut
from ...core.streaming.swap import GroupContent
from ...shaders.dither import EDGE, SCREEN, WINDOW
from ..common import runtime_data
from ..materials.materials import Materials
from .fades import Fades
from .far_maps import FarMapDisplay
from .object_pool import ObjectPool, PooledObject
from .scatter import ScatterDisplay
from .upload import set_materials
from .water import SEA, WaterDisplay

_EDIT_FADE_SECONDS = 0.1


class DisplayParams(NamedTuple):
    smooth: bool = True
    lod_tint: bool = False
    viewer: tuple[float, float] = (0, 0)
    view_distance: float = 0.0
    sea_level: float | None = None
    cut: SectionCut | None = None
    fade_seconds: float = 0.0
    screen: tuple[int, int] = (0, 0)
    edge_band: float = 0.0  # metres; 0 for no dissolve


class Display:
    def __init__(self, owner: Callable[[], Any]) -> None:
        self._owner = owner
        self.pool = ObjectPool(owner)
        self.fades = Fades(self.pool)
        self.water = WaterDisplay(owner, self.pool)
        self.scatter = ScatterDisplay(owner, self.pool)
        self._far_maps = FarMapDisplay(owner)
        self.shown: dict[int, PooledObject] = {}
        self.look = DisplayParams()
        self.clock: Callable[[], float] = time.perf_counter
        self._arrived = False
        self._staged: dict[int, PooledObject] = {}
        self._materials: dict[Blend, Any] = {}

    def stage(self, group: int, buffers: MeshBuffers) -> None:
        self.fades.make_room()
        buffers = buffers.with_few_blends(self._materials)
        materials = self._materials_for(buffers.blends)
        self._staged[group] = self.pool.take(buffers, materials, self.look.smooth, self.look.lod_tint)

    def reserve(self, biomes: Blend) -> None:
        """Link the first objects now, ahead of their meshes."""
        self.reattach()
        self.pool.reserve(*self._materials_for([biomes]))

    def commit(self, changes: Mapping[int, GroupContent | None], edited: bool) -> None:
        leaving = [self.shown.pop(group) for group in changes if group in self.shown]
        arriving = {group: self._staged.pop(group) for group, content in changes.items() if content}
        if not (leaving or arriving):
            return
        self.shown |= arriving
        self._arrived = bool(arriving)
        seconds = min(self.look.fade_seconds, _EDIT_FADE_SECONDS if edited else math.inf)
        self.fades.start(changes.keys(), list(arriving.values()), leaving, seconds, self.clock())
        for slot in arriving.values():
            slot.show()
            self._set_shader_values(slot)

    def discard(self) -> None:
        while self._staged:
            self.pool.retire(self._staged.popitem()[1])

    def apply(self, look: DisplayParams) -> None:
        before, self.look = self.look, look
        if not look.fade_seconds:
            self.fades.finish()
        if (look.edge_band and look != before) or (look.screen, look.edge_band) != (before.screen, before.edge_band):
            for slot in (*self.shown.values(), *self.fades.ghosts):
                self._set_shader_values(slot)
        if look != before or (look.sea_level is not None) != (SEA in self.pool.extras):
            self._place_water()
        self.scatter.cut_away(look.cut)

    def show_far_maps(self, maps: FarMaps | None, outdated: Array) -> None:
        self._far_maps.show(maps, outdated, self.shown.values())

    def tidy(self, most: int) -> bool:
        """Move fades on and empty retired meshes. True while there is more of either."""
        fading = self.fades.advance(self.clock())
        # While meshes arrive, the retired are about to be written over anyway.
        most = 0 if self._arrived else most
        self._arrived = False
        return self.pool.clear_retired(most) or fading

    def renew_materials(self) -> None:
        self._materials.clear()
        self._far_maps.look_again()
        self._materials_for(list({blend: None for slot in self.pool.slots for blend in slot.blends}))
        for slot in self.pool.slots:
            set_materials(slot.obj.data, self._materials_for(slot.blends))
        if self.pool.extras:
            self._place_water()

    def reattach(self) -> list[int]:
        """Take stock after an undo or a deletion. Returns the groups that need their meshes again."""
        self.fades.forget()
        self._staged.clear()
        lost = self.pool.attach(set(self.shown.values()))
        groups = [group for group, slot in self.shown.items() if slot in lost]
        self.shown = {group: slot for group, slot in self.shown.items() if slot not in lost}
        self.renew_materials()
        for slot in self.shown.values():
            slot.set(WINDOW, (0, 0, 0))
            self._set_shader_values(slot)
        self._place_water()
        self.scatter.reattach()
        return groups

    def detach(self) -> None:
        """Hold no pointer that an undo does not know of."""
        self.pool.detach()
        self.scatter.models.detach()

    def claims(self) -> Iterator[int]:
        """The `session_uid` of each datablock that it has made."""
        yield from self.pool.claims()
        yield from self.scatter.models.claims()

    def _materials_for(self, blends: list[Blend]) -> list[Any]:
        if missing := [blend for blend in blends if not runtime_data.is_alive(self._materials.get(blend))]:
            materials = Materials(self._owner())
            self._materials |= {blend: materials.ground(blend) for blend in missing}
        return [self._materials[blend] for blend in blends]

    def _set_shader_values(self, slot: PooledObject) -> None:
        """Only chunks that reach the dissolving band are told where the viewer is."""
        look = self.look
        x, y = look.viewer[0] - slot.origin[0], look.viewer[1] - slot.origin[1]
        dissolves = look.edge_band > 0 and math.hypot(x, y) + slot.radius > look.view_distance - look.edge_band
        slot.set(EDGE, (x, y, look.view_distance) if dissolves else (0, 0, 0))
        slot.set(SCREEN, (*look.screen, look.edge_band if dissolves else 0))
        self._far_maps.mark(slot)

    def _place_water(self) -> None:
        self.water.place_sea(self.look.sea_level, self.look.viewer, self.look.view_distance, self.look.cut)
        self.water.show_rivers(self.water.mesh)
