"""Finding, adding and removing rivers and lakes."""

from typing import Any

from bpy.props import BoolProperty, FloatProperty, FloatVectorProperty

from ..core.base.steps import Steps
from ..core.base.units import MAX_HEIGHT_METRES
from ..scene.properties.active import required_object
from ..scene.runtime.work import is_caught_up
from .common.base import DragOperator, TerrainOperator, active_live_terrain, hit_under_mouse
from .common.progress import ModalProgressOperator, ProgressOperator

_LEVEL_PER_PIXEL = 0.0003  # of the distance to the lake
_DRAG_PIXELS = 5
_REMOVING_REACH = 0.01  # of the distance to the click


def _location_property() -> Any:
    return FloatVectorProperty(name="Location", description="In the terrain's space", size=2, options={"HIDDEN"})


class KARST_OT_find_water(ProgressOperator):
    """Find the rivers and lakes of the ground as it now is, in place of those found before"""

    bl_idname = "karst.find_water"
    bl_label = "Find Rivers and Lakes"
    bl_options = {"UNDO"}

    def steps(self, context: Any) -> Steps[None]:
        from ..scene.api.water import finding_water

        x, y, _ = required_object(context).matrix_world.inverted_safe() @ context.scene.cursor.location
        yield from finding_water(active_live_terrain(context), (x, y), waits=self.interactive)


class KARST_OT_clear_water(TerrainOperator):
    """Remove every river and lake that Karst has found. Those that you have added or drawn stay"""

    bl_idname = "karst.clear_water"
    bl_label = "Clear Rivers and Lakes"
    bl_options = {"UNDO"}

    def run(self, context: Any) -> None:
        from ..scene.api.water import clear_water

        clear_water(active_live_terrain(context))


class KARST_OT_add_lake(ModalProgressOperator, DragOperator):
    """Click a hollow to fill it to its brim. Drag up or down to set the level, also of a lake that is there"""

    bl_idname = "karst.add_lake"
    bl_label = "Add Lake"
    location: _location_property()
    to_brim: BoolProperty(
        name="To the Brim", description="Fill it until it spills", default=True, options={"SKIP_SAVE"}
    )
    level: FloatProperty(
        name="Level",
        description="The height of its surface",
        min=-MAX_HEIGHT_METRES,
        max=MAX_HEIGHT_METRES,
        unit="LENGTH",
        options={"SKIP_SAVE"},
    )

    def draw(self, _context: Any) -> None:
        self.layout.use_property_split = True
        self.layout.prop(self, "to_brim")
        row = self.layout.row()
        row.enabled = not self.to_brim
        row.prop(self, "level")

    def run(self, context: Any) -> None:
        from ..scene.api.terrain import Terrain

        world = Terrain(required_object(context)).world
        self.level = world.add_lake(self.location[:], None if self.to_brim else self.level).level

    def cancel(self, context: Any) -> None:
        kind = ProgressOperator if self.is_under_way else DragOperator
        kind.cancel(self, context)

    def begin(self, context: Any, event: Any) -> set[str]:
        hit = hit_under_mouse(context, event)
        if not is_caught_up(active_live_terrain(context)):  # the ground will change, so there is no level to drag yet
            self.location = hit.position[:2]
            return self.execute(context)
        from ..scene.api.water import LakeDrag

        self._drag = LakeDrag(active_live_terrain(context), hit.position[:2])
        self._start = self._row = event.mouse_y
        self._rate = _LEVEL_PER_PIXEL * min(hit.distance, 2 * context.region_data.view_distance)
        self._has_moved = False
        self._timer = context.window_manager.event_timer_add(0.1, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def handle(self, context: Any, event: Any) -> set[str]:
        if event.type in ("ESC", "RIGHTMOUSE") and event.value == "PRESS":
            return {"CANCELLED"}
        is_done = event.type in ("LEFTMOUSE", "WINDOW_DEACTIVATE") and event.value != "PRESS"
        if event.type == "MOUSEMOVE":
            self._row = event.mouse_y
            self._has_moved |= abs(self._row - self._start) > _DRAG_PIXELS
        elif event.type == "TIMER" or is_done:  # filling takes too long to follow every move
            if self._has_moved:
                self._drag.raise_by((self._row - self._start) * self._rate)
            context.workspace.status_text_set(f"Level {self._drag.lake.level:,.1f} m. Drag up or down. Esc cancels")
        if not is_done:
            return {"RUNNING_MODAL"}
        self.location, self.level, self.to_brim = self._drag.place, self._drag.lake.level, self._drag.is_brimful
        self._drag.finish()
        return {"FINISHED"}


class KARST_OT_remove_water(ProgressOperator):
    """Click a lake, or a river that Karst has found, to remove it"""

    bl_idname = "karst.remove_water"
    bl_label = "Remove Water"
    bl_options = {"UNDO"}
    location: _location_property()
    reach: FloatProperty(name="Reach", description="How far off a river may be", min=0, options={"HIDDEN", "SKIP_SAVE"})

    def invoke(self, context: Any, event: Any) -> set[str]:
        def click() -> set[str]:
            hit = hit_under_mouse(context, event)
            self.location = hit.position[:2]
            self.reach = _REMOVING_REACH * min(hit.distance, 2 * context.region_data.view_distance)
            return self.execute(context)

        return self.reporting(click)

    def run(self, context: Any) -> None:
        from ..scene.api.water import remove_water

        remove_water(active_live_terrain(context), self.location[:], self.reach)


CLASSES = KARST_OT_find_water, KARST_OT_clear_water, KARST_OT_add_lake, KARST_OT_remove_water
