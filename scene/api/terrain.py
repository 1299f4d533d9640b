"""The terrain as scripts see it."""

import os
from typing import Any

import bpy
from numpy.typing import ArrayLike

from ...core.base.arrays import Array
from ...core.base.coordinates import as_point
from ...core.base.errors import KarstError
from ...core.base.steps import finished
from ...core.field.snapshot import Field
from ...core.world import World
from ..common import runtime_data
from ..common.matrices import inverse, is_plain, transformed, world_matrix
from ..properties.terrain import check_registered, terrain_with
from ..runtime import registry
from ..runtime.live_terrain import LiveTerrain
from .drawing import drawing_curve
from .handles import ScatterHandle, ShapeHandle
from .held_detail import hold_detail, release_detail
from .scatter import add_scatter
from .shapes import adding_shape
from .sky import add_sky
from .view_points import EYE_HEIGHT, camera_to_view_point


class _LiveWorld(World):
    """A world whose field is its terrain's, so that it follows undo and its changes are saved."""

    def __init__(self, terrain: "Terrain") -> None:
        self._terrain = terrain

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> World:
        return World.load(path)

    def __copy__(self) -> World:
        """A copy belongs to no terrain."""
        world = object.__new__(World)
        world._field = self._field
        return world

    def __reduce__(self) -> tuple[Any, ...]:
        return object.__new__, (World,), self.__copy__().__getstate__()

    @property
    def _field(self) -> Field:
        return self._terrain._live.current_field()

    @_field.setter
    def _field(self, field: Field) -> None:
        self._terrain._live.state.store(field)


class Terrain:
    """Viewers are in Blender's world space. `world` is in the terrain object's own."""

    def __init__(self, obj: Any) -> None:
        self._uid = obj.session_uid
        self._world = _LiveWorld(self)

    def __deepcopy__(self, _memo: dict[int, Any]) -> "Terrain":
        """A handle names a terrain; it holds none."""
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Terrain) and self._uid == other._uid

    def __hash__(self) -> int:
        return hash(self._uid)

    @property
    def object(self) -> Any:
        return self._live.state.object

    @property
    def settings(self) -> Any:
        return self.object.karst

    @property
    def world(self) -> World:
        return self._world

    def tick(self, viewer: ArrayLike | None = None) -> bool:
        """One step of the timer. True while work is left."""
        check_registered()
        registry.prune_if_changed()
        live = self._live
        if any(
            isinstance(each, bpy.types.Object) and runtime_data.is_alive(each) and not is_plain(each)
            for each in (self.object, viewer)
        ):
            bpy.context.view_layer.update()
        shaping = live.follow_sources()
        streaming = live.tick(self._place(viewer), patient=True)
        if not streaming:
            live.give_way()
        return streaming or shaping

    def build(self, viewer: ArrayLike | None = None) -> None:
        """Block until the terrain has settled for this viewer."""
        check_registered()
        registry.prune_if_changed()
        live = self._live
        if not (live.streamer or live.display.pool.slots):
            registry.reserve_for_all(bpy.context.scene)
        bpy.context.view_layer.update()  # for what parents, constraints and drivers make of a script's changes
        live.restore_objects(thorough=True)
        live.leave_render()
        live.catch_up()
        live.build(self._place(viewer))
        bpy.context.view_layer.update()

    def chunk_objects(self) -> list[Any]:
        """The objects that show ground now. Those that are fading out are not among them."""
        live = self._live
        live.restore_objects()
        bpy.context.view_layer.update()
        return [slot.obj for slot in live.display.shown.values()]

    def add_shape(self, obj: Any, mode: str = "project", **options: Any) -> ShapeHandle:
        """Let an object or a collection shape the ground."""
        return ShapeHandle(self, finished(adding_shape(self._live, obj, mode=mode, **options)).key)

    def draw(self, mode: str, points: ArrayLike, **options: Any) -> ShapeHandle:
        """A new curve through (x, y) points, and the road, river or tunnel that is fitted to the ground along it."""
        return ShapeHandle(self, finished(drawing_curve(self._live, mode, points, **options)).key)

    def add_scatter(self, source: Any, **options: Any) -> ScatterHandle:
        """Scatter a built-in kind such as "pine", an object or a collection. The options are those of `ScatterRule`."""
        return ScatterHandle(self, add_scatter(self._live, source, **options).key)

    def add_sky(self, **options: Any) -> Any:
        """Give the scene a sun, a sky and haze. Returns the sky's settings, which the options are among."""
        return add_sky(self._live, bpy.context.scene, **options)

    def camera_to_view_point(self, number: int = 0, height: float = EYE_HEIGHT) -> Any:
        """Stand the scene's camera on a spot with a view, the best being number 0. Returns the camera."""
        return camera_to_view_point(self._live, bpy.context.scene, number, height)

    def hold_detail(self) -> None:
        """Have renders keep the detail of every place that the camera passes in the scene's frame range."""
        hold_detail(self._live, bpy.context.scene)

    def release_detail(self) -> None:
        """Have each frame built for its own camera again."""
        release_detail(self.object)

    def stats(self) -> dict[str, Any]:
        return self._live.stats()

    @property
    def _live(self) -> LiveTerrain:
        check_registered()
        if self._uid in registry.running:
            return registry.running[self._uid]
        return registry.live_terrain_of(terrain_with(self._uid))

    def _place(self, viewer: ArrayLike | None) -> Array:
        obj, live = self.object, self._live
        if viewer is None:
            return live.viewer.find(obj, bpy.context.scene, live.state.field)
        if isinstance(viewer, bpy.types.Object) and not runtime_data.is_alive(viewer):
            raise KarstError("The viewer object has been deleted.")
        point = world_matrix(viewer)[:3, 3] if isinstance(viewer, bpy.types.Object) else as_point("viewer", viewer)
        return transformed(inverse(obj.name, world_matrix(obj)), point)
