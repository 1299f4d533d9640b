"""Shows tiles of instances in pooled point objects."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.base.arrays import Array
from ...core.field.volume.section import SectionCut
from ...core.streaming.cutaway import batch_outside
from ...shaders import instancing
from ...shaders.triplanar import POSITION
from ..common import runtime_data
from ..materials.plants import canopy_material
from .models import Models, Sources, use_nodes
from .object_pool import ObjectPool, PooledObject
from .upload import COLOUR, set_attribute, set_materials, write_faces

if TYPE_CHECKING:
    from ...core.scatter.batch import Batch
    from ...core.streaming.scatter_tiles import Tile

_SPARE = 14  # for tiles that wait to be replaced. Linking an object is slow, so the pool grows by as many


class ScatterDisplay:
    def __init__(self, owner: Callable[[], Any], pool: ObjectPool) -> None:
        self._owner = owner
        self._pool = pool
        self.models = Models(owner)
        self.shown: dict[Tile, tuple[PooledObject, Batch]] = {}
        self.is_attached = False  # False until `use` has been called, after each undo
        self.sources = Sources()
        self._lost: dict[Tile, Batch] = {}  # what must be written again
        self._free: list[PooledObject] = []
        self._cut: SectionCut | None = None

    @property
    def nbytes(self) -> int:
        """Each batch is held by Karst, by its mesh, and as instances."""
        return 3 * sum(batch.nbytes for _, batch in self.shown.values())

    def use(self, sources: Sources) -> None:
        """Say what the numbers in batches stand for. This also puts back what has been lost."""
        self.sources = sources
        self.is_attached = True
        if self._pool.point_slots:
            self._equip(self._pool.point_slots)
        while self._lost:
            self.show(*self._lost.popitem())

    def cut_away(self, cut: SectionCut | None) -> None:
        """Hide what stands in section view's cut. Nothing is placed again, so this keeps up with a drag."""
        before, self._cut = self._cut, cut
        for tile, (_, batch) in list(self.shown.items()) if cut != before else ():
            if any(batch_outside(batch, each) is not batch for each in (before, cut)):
                self.show(tile, batch)

    def make_room(self, tiles: int) -> None:
        if (lacking := tiles - len(self._pool.point_slots)) > 0:
            slots = [self._pool.new_point_slot() for _ in range(lacking + _SPARE)]
            self._equip(slots)
            self._free += slots

    def show(self, tile: "Tile", batch: "Batch | None") -> None:
        slot, _ = self.shown.pop(tile, (None, None))
        if batch is None:
            if slot:
                slot.obj.data.clear_geometry()
                self._free.append(slot)
            return
        if slot is None:
            self.make_room(len(self._pool.point_slots) + (not self._free))
            slot = self._free.pop()
        _write(slot.obj.data, batch_outside(batch, self._cut))
        slot.mark_written()
        slot.triangles = len(slot.obj.data.polygons)
        slot.origin = tuple(batch.origin)
        slot.show()
        self.shown[tile] = slot, batch

    def reattach(self) -> None:
        """Take stock after the pool has. The user's sources may be gone too, so the rest waits for `use`."""
        self.is_attached = False
        slots = set(self._pool.point_slots)
        for tile, (slot, batch) in list(self.shown.items()):
            if slot in slots and slot.is_intact():
                slots.remove(slot)
                slot.show()
            else:
                self._lost[tile] = batch
                del self.shown[tile]
        self._free = [slot for slot in self._pool.point_slots if slot in slots]
        for slot in self._free:
            slot.obj.data.clear_geometry()

    def is_untouched(self) -> bool:
        return all(runtime_data.is_alive(slot.obj) and slot.is_intact() for slot, _ in self.shown.values())

    def _equip(self, slots: list[PooledObject]) -> None:
        group, material = self.models.provide(self.sources), canopy_material(self._owner())
        for slot in slots:
            use_nodes(slot.obj, group)
            set_materials(slot.obj.data, [material])


def _write(mesh: Any, batch: "Batch") -> None:
    """The vertices of the canopy come first, and then a loose one for each instance."""
    canopy = batch.canopy
    sheet = (canopy.positions - batch.origin).astype(np.float32) if canopy else np.zeros((0, 3), np.float32)

    def padded(values: Array, value: float = 0, first: bool = True) -> Array:
        filler = np.full((len(sheet if first else batch.positions), *values.shape[1:]), value, values.dtype)
        return np.concatenate([filler, values] if first else [values, filler])

    positions = np.concatenate([sheet, batch.positions])
    places = positions + batch.origin.astype(np.float32)
    if canopy:
        write_faces(mesh, positions, canopy.edges, canopy.corners, canopy.corner_edges, 4)
    else:
        mesh.clear_geometry()
        mesh.vertices.add(len(positions))
        set_attribute(mesh, "position", "FLOAT_VECTOR", "POINT", positions)
    set_attribute(mesh, instancing.SOURCE, "INT", "POINT", padded(batch.sources, -1))
    set_attribute(mesh, instancing.MODEL, "INT", "POINT", padded(batch.models))
    set_attribute(mesh, instancing.ROTATION, "QUATERNION", "POINT", padded(batch.rotations))
    set_attribute(mesh, instancing.SCALE, "FLOAT_VECTOR", "POINT", padded(batch.scales))
    set_attribute(mesh, instancing.TINT, "FLOAT", "POINT", padded(batch.tints))
    set_attribute(mesh, instancing.GROUND_COLOUR, "FLOAT_VECTOR", "POINT", padded(batch.ground_colours))
    set_attribute(mesh, instancing.PLACE, "FLOAT_VECTOR", "POINT", places)
    if canopy:
        set_attribute(mesh, POSITION, "FLOAT_VECTOR", "POINT", places)
        set_attribute(mesh, instancing.COVER, "FLOAT", "POINT", padded(canopy.covers.astype(np.float32), first=False))
        colours = np.pad(canopy.colours, ((0, 0), (0, 1)), constant_values=1).astype(np.float32)
        set_attribute(mesh, COLOUR, "FLOAT_COLOR", "POINT", padded(colours, 1, first=False))
        mesh.attributes.active_color_name = COLOUR
    mesh.update()
