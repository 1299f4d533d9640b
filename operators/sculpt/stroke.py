"""The modal operator behind every brush, and the eyedropper."""

from typing import Any

from bpy.props import EnumProperty

from ...core.base.errors import KarstError
from ...core.settings.brush import BRUSH_KINDS, SCATTER_BRUSH
from ..common.base import (
    VIEW_EVENTS,
    DragOperator,
    TerrainOperator,
    active_live_terrain,
    check_compiled,
    hit_under_mouse,
    pixel_of,
)
from .brush_storage import store_brushes
from .brushes import INVERSES, SMOOTHERS, family_of
from .stroke_brush import brush_for, scatter_brush, stamp_brush


def _draw_hints(header: Any, _context: Any) -> None:
    for icon, text in (
        ("MOUSE_LMB_DRAG", "Sculpt"),
        ("MOUSE_MMB", "Navigate"),
        ("MOUSE_RMB", ""),
        ("EVENT_ESC", "   Cancel"),
    ):
        header.layout.label(text=text, icon=icon)


class KARST_OT_stroke(DragOperator):
    """Drag over the terrain. Ctrl inverts, Shift smooths"""

    bl_idname = "karst.stroke"
    bl_label = "Terrain Stroke"
    bl_options = {"UNDO", "BLOCKING", "INTERNAL"}
    kind: EnumProperty(
        name="Brush", description="What the stroke does", items=[(kind, kind.title(), "") for kind in BRUSH_KINDS]
    )
    mode: EnumProperty(
        name="Mode",
        description="How a modifier key changes it",
        items=[(mode, mode.title(), "") for mode in ("normal", "invert", "smooth")],
        options={"SKIP_SAVE"},
    )

    under_way = None  # the Drag, for the cursor, which shows where the brush really is

    def run(self, _context: Any) -> None:
        raise KarstError("A stroke follows the mouse. In a script, use terrain.world.sculpt or terrain.world.paint.")

    def begin(self, context: Any, event: Any) -> set[str]:
        check_compiled()
        from .stroke_input import Drag

        changed = {"invert": INVERSES.get(self.kind), "smooth": SMOOTHERS.get(family_of(self.kind))}.get(self.mode)
        if self.kind == SCATTER_BRUSH:
            brush = scatter_brush(context, active_live_terrain(context).state.field, self.mode)
        elif self.kind == "stamp" and not changed:
            brush = stamp_brush(context, self.mode == "invert")
        else:
            brush = brush_for(context, self.kind, changed or self.kind)
        self._drag = Drag(context, active_live_terrain(context), brush, pixel_of(event))
        self._pressure = 1.0
        self._timer = context.window_manager.event_timer_add(0.05, window=context.window)
        try:
            self._move(context, event)
        except BaseException:
            self.cancel(context)
            raise
        KARST_OT_stroke.under_way = self._drag
        context.workspace.status_text_set(_draw_hints)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        KARST_OT_stroke.under_way = None
        super().cancel(context)

    def _move(self, context: Any, event: Any) -> None:
        if context.window_manager.karst.pressure and event.is_tablet:
            self._pressure = event.pressure
        self._drag.move(context, pixel_of(event), self._pressure)

    def handle(self, context: Any, event: Any) -> set[str]:
        if event.type in ("ESC", "RIGHTMOUSE") and event.value == "PRESS":
            return {"CANCELLED"}
        if event.type in ("LEFTMOUSE", "WINDOW_DEACTIVATE") and event.value != "PRESS":
            if self._drag.notice:
                self.report({"WARNING"}, self._drag.notice)
            store_brushes()  # for autosave, which calls no handler
            return {"FINISHED" if self._drag.finish() else "CANCELLED"}
        if event.type.startswith(VIEW_EVENTS):
            self._drag.lift()
            return {"PASS_THROUGH"}
        if event.type == "MOUSEMOVE":
            self._move(context, event)
        elif event.type == "TIMER":
            self._drag.hold(context, self._pressure)
        return {"RUNNING_MODAL"}


class KARST_OT_pick(TerrainOperator):
    """Take the layer or the height of the ground under the mouse"""

    bl_idname = "karst.pick"
    bl_label = "Pick"
    bl_options = {"INTERNAL"}
    what: EnumProperty(
        name="Pick", description="What to take", items=[("layer", "Layer", ""), ("height", "Height", "")]
    )

    def invoke(self, context: Any, event: Any) -> set[str]:
        return self.reporting(lambda: self._pick(context, event))

    def _pick(self, context: Any, event: Any) -> None:
        hit = hit_under_mouse(context, event)
        from ...core.field.surface_queries import strongest_layers

        state = active_live_terrain(context).state
        brushes = context.window_manager.karst
        if self.what == "height":
            brushes.height = hit.position[2]
            brushes.fixed_height = True
        else:
            points = hit.position[None]
            palette = state.object.karst.palette
            number = strongest_layers(state.field, points, state.field.gradient(points))[0]
            palette.active = next((at for at, layer in enumerate(palette.layers) if layer.number == number), 0)
            self.report({"INFO"}, f"Layer: {palette.layers[palette.active].name}")
        context.area.tag_redraw()


CLASSES = KARST_OT_stroke, KARST_OT_pick
