"""Drawing roads, rivers and tunnels on the ground, and routing roads."""

import copy
import functools
import itertools
import math
from typing import Any

import bpy
from bpy.props import CollectionProperty, EnumProperty, FloatVectorProperty

from ..core.base.errors import KarstError
from ..core.base.steps import Steps, on_thread
from ..core.settings.shapes import CURVE_MODES, ShapeOptions
from ..scene.properties.active import required_object, select_only
from ..scene.properties.generate import properties_of
from .common.base import VIEW_EVENTS, active_live_terrain, check_compiled, pixel_of
from .common.progress import ModalProgressOperator
from .shapes import ROUGH_TUNNEL

OPTIONS = {"road": ("width", "grade"), "river": ("width", "depth"), "tunnel": ("width", "section", *ROUGH_TUNNEL)}
_DRAG_PIXELS = 14  # between the points of a drag
_NOWHERE: tuple[float, float] = math.inf, math.inf


class KarstPoint(bpy.types.PropertyGroup):
    co: FloatVectorProperty(name="Place", description="In the terrain's space")


class _PointsOperator(ModalProgressOperator):
    """Gathers points on the ground, and shows the line through them."""

    hints = ""
    _last_pixel = _NOWHERE
    _preview = None

    def draw(self, _context: Any) -> None:
        self.layout.use_property_split = True
        for name in OPTIONS[self.mode]:
            self.layout.prop(self, name)

    def cancel(self, context: Any) -> None:
        self._stop_gathering(context)
        super().cancel(context)

    def _stop_gathering(self, context: Any) -> None:
        if self._preview is None:
            return
        bpy.types.SpaceView3D.draw_handler_remove(self._preview, "WINDOW")
        self._preview = None
        if context.workspace:
            context.workspace.status_text_set(None)
        if context.area:
            context.area.tag_redraw()

    def is_complete(self, context: Any, event: Any) -> bool:
        """Take an event that is not for the view, and say whether it ends the line."""
        raise NotImplementedError

    def add_point(self, event: Any) -> None:
        if self._hover is not None and math.dist(pixel_of(event), self._last_pixel) > 4:
            self._places.append(self._hover)
            self._last_pixel = pixel_of(event)

    def adding(self, context: Any, places: Any) -> Steps[None]:
        from ..scene.api.drawing import drawing_curve
        from ..scene.runtime.steep_roads import steep_length

        live = active_live_terrain(context)
        # A script's tunnel is smooth unless it asks otherwise.
        names = [
            name for name in OPTIONS[self.mode] if name not in ROUGH_TUNNEL or self.properties.is_property_set(name)
        ]
        item = yield from drawing_curve(live, self.mode, places, **{name: getattr(self, name) for name in names})
        select_only(context, item.object)
        if length := steep_length(live.state, item):
            self.report({"WARNING"}, f"{length:,.0f} m of it is steeper than {self.grade:g}%, and is marked in red")

    def begin(self, context: Any, event: Any) -> set[str]:
        check_compiled()
        for name in OPTIONS[self.mode]:
            setattr(self, name, getattr(self, name))  # what the header shows counts as asked for
        self._places: list[tuple[float, ...]] = []
        self._last_pixel = _NOWHERE
        self._is_pressed, self._has_clicked = True, False
        self._aim(context, event)
        if self._hover is None:
            raise KarstError("There is no ground under the mouse.")
        self.add_point(event)
        self._preview = bpy.types.SpaceView3D.draw_handler_add(self._draw_preview, (), "WINDOW", "POST_VIEW")
        context.workspace.status_text_set(self.hints)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def _aim(self, context: Any, event: Any) -> None:
        from .common.picking import Picker

        state = active_live_terrain(context).state
        hit = Picker(context, state.object).pick(state.field, pixel_of(event))
        self._hover = tuple(hit.position) if hit else None

    def handle(self, context: Any, event: Any) -> set[str]:
        if event.type == "ESC" and event.value == "PRESS":
            return {"CANCELLED"}
        if (event.type.startswith(VIEW_EVENTS) and event.type != "NUMPAD_ENTER") or event.alt:
            return {"PASS_THROUGH"}
        if event.type in ("MOUSEMOVE", "LEFTMOUSE"):
            self._aim(context, event)
        context.area.tag_redraw()
        if not self.is_complete(context, event):
            return {"RUNNING_MODAL"}
        if len(self._places) < 2:
            return {"CANCELLED"}
        for place in self._places:
            self.points.add().co = place
        self._stop_gathering(context)
        return self.start(context)

    def _draw_preview(self) -> None:
        from .widgets.lines import LINE_COLOURS, draw_on_terrain

        places = [*self._places, *filter(None, [self._hover])]
        ends = [end for pair in itertools.pairwise(places) for end in pair]
        draw_on_terrain(required_object(bpy.context), ends, LINE_COLOURS[self.mode], 3)


class KARST_OT_draw_curve(_PointsOperator):
    """Click or drag along the ground. The curve can be edited afterwards, and the ground follows it"""

    bl_idname = "karst.draw_curve"
    bl_label = "Draw on Terrain"
    mode: EnumProperty(
        name="Mode", description="What to draw", items=[(mode, mode.title(), f"A {mode}") for mode in CURVE_MODES]
    )
    hints = "Click or drag to add points. Enter or a double click finishes. Backspace takes one back. Esc cancels"

    def is_complete(self, _context: Any, event: Any) -> bool:
        if event.type == "LEFTMOUSE":
            is_again = math.dist(pixel_of(event), self._last_pixel) <= 4
            self._is_pressed = event.value != "RELEASE"
            if self._is_pressed:
                self._has_clicked = True
                self.add_point(event)
                return is_again and len(self._places) > 1
            if len(self._places) > 1 and not self._has_clicked:  # the first press was a drag
                self.add_point(event)
                return True
        elif event.type == "MOUSEMOVE":
            if self._is_pressed and math.dist(pixel_of(event), self._last_pixel) > _DRAG_PIXELS:
                self.add_point(event)
        elif event.type == "BACK_SPACE" and event.value == "PRESS" and len(self._places) > 1:
            self._places.pop()
            self._last_pixel = _NOWHERE
        return event.type in ("RET", "NUMPAD_ENTER", "SPACE", "RIGHTMOUSE") and event.value == "PRESS"

    def steps(self, context: Any) -> Steps[None]:
        yield from self.adding(context, [point.co[:] for point in self.points])


class KARST_OT_route(_PointsOperator):
    """Click two places. Karst finds a road between them that keeps within the grade and goes around lakes"""

    bl_idname = "karst.route"
    bl_label = "Route a Road"
    mode = "road"
    hints = "Click where the road ends. Esc cancels"

    def is_complete(self, _context: Any, event: Any) -> bool:
        if event.type == "LEFTMOUSE" and math.dist(pixel_of(event), self._last_pixel) > _DRAG_PIXELS:
            self.add_point(event)
        return len(self._places) == 2 or event.type == "RIGHTMOUSE"

    def steps(self, context: Any) -> Steps[None]:
        from ..scene.api.terrain import Terrain

        if len(self.points) != 2:
            raise KarstError("A route needs two points.")
        start, end = (point.co[:] for point in self.points)
        world = copy.copy(Terrain(required_object(context)).world)  # a copy belongs to no terrain, so needs no bpy
        places = yield from on_thread("route", functools.partial(world.route, start, end, self.grade, self.width))
        yield from self.adding(context, places)


def _properties(*options: str) -> dict[str, Any]:
    """An operator inherits none from another."""
    declared = properties_of(ShapeOptions().replace(**ROUGH_TUNNEL), None, [])
    points = CollectionProperty(type=KarstPoint, name="Points", description="Along it", options={"HIDDEN", "SKIP_SAVE"})
    return {"points": points} | {name: declared[name] for name in options}


KARST_OT_draw_curve.__annotations__ |= _properties("width", "grade", "depth", "section", *ROUGH_TUNNEL)
KARST_OT_route.__annotations__ |= _properties("width", "grade")
CLASSES = KarstPoint, KARST_OT_draw_curve, KARST_OT_route
