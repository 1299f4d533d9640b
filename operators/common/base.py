"""What all operators share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import bpy

from ...core.base.errors import KarstError, printable
from ...scene.common.keyframes import move_entry
from ...scene.common.viewports import Viewport, viewport_of
from ...scene.properties.active import active_object, required_object
from ...scene.runtime import registry
from ...scene.runtime.warm_up import warm_up

if TYPE_CHECKING:
    from ...scene.runtime.live_terrain import LiveTerrain
    from .picking import PickHit


# The starts of the events that a modal operator leaves to the viewport.
NAVIGATION = "MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF", "MOUSEMOVE", "TIMER"
# Those that move the view.
VIEW_EVENTS = "MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF", "NUMPAD", "MOUSEROTATE", "MOUSESMARTZOOM"


class Operator(bpy.types.Operator):
    """Subclasses write `run`. A refusal becomes a report."""

    bl_options = {"REGISTER", "UNDO"}

    def run(self, context: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> set[str]:
        return self.reporting(lambda: self.run(context))

    def reporting(self, action: Callable[[], set[str] | None]) -> set[str]:
        try:
            return action() or {"FINISHED"}
        except KarstError as error:
            self.report({"ERROR"}, printable(str(error)))
            return {"CANCELLED"}


def is_in_object_mode(operator: Any, context: Any) -> bool:
    """For a poll. Karst's tools exist only there, and selecting a new object would leave another stuck in its mode."""
    if context.mode != "OBJECT":
        operator.poll_message_set("This works in Object Mode")
    return bool(context.mode == "OBJECT")


class TerrainOperator(Operator):
    @classmethod
    def poll(cls, context: Any) -> bool:
        if active_object(context) is None:
            cls.poll_message_set("Add a terrain first: Add > Karst Terrain")
            return False
        return True


class ModalOperator(TerrainOperator):
    """Subclasses write `begin` and `handle`, and `cancel`, which tidies up however it ends."""

    def begin(self, context: Any, event: Any) -> set[str]:
        raise NotImplementedError

    def handle(self, context: Any, event: Any) -> set[str]:
        raise NotImplementedError

    def invoke(self, context: Any, event: Any) -> set[str]:
        return self.reporting(lambda: self.begin(context, event))

    def modal(self, context: Any, event: Any) -> set[str]:
        outcome = {"CANCELLED"}
        try:
            outcome = self.reporting(lambda: self.handle(context, event))
        finally:
            if outcome & {"FINISHED", "CANCELLED"}:
                self.cancel(context)
        return outcome


class DragOperator(ModalOperator):
    """Its `begin` sets `_drag`, which can be abandoned, and `_timer`."""

    def cancel(self, context: Any) -> None:
        self._drag.abandon()
        context.window_manager.event_timer_remove(self._timer)
        if context.workspace:
            context.workspace.status_text_set(None)


def active_live_terrain(context: Any) -> "LiveTerrain":
    return registry.live_terrain_of(required_object(context))


def required_viewport(context: Any) -> Viewport:
    if viewport := viewport_of(context):
        return viewport
    raise KarstError("This needs a 3-D viewport, and none is open.")


def pixel_of(event: Any) -> tuple[int, int]:
    return event.mouse_region_x, event.mouse_region_y


def check_compiled() -> None:
    if warm_up.status:
        raise KarstError(warm_up.error or "Karst is still compiling; this is slow only the first time.")


def check_not_compiling() -> None:
    """For what scripts may call too, which compile what they need."""
    if warm_up.is_under_way:
        check_compiled()


def hit_under_mouse(context: Any, event: Any) -> "PickHit":
    check_compiled()
    from .picking import Picker

    state = active_live_terrain(context).state
    if (hit := Picker(context, state.object).pick(state.field, pixel_of(event))) is None:
        raise KarstError("There is no ground under the mouse.")
    return hit


def direction_property() -> Any:
    items = [("UP", "Up", ""), ("DOWN", "Down", "")]
    return bpy.props.EnumProperty(name="Direction", description="Which way", items=items)


def next_index(index: int, direction: str, count: int) -> int:
    """One place UP or DOWN, and no further than the ends of the list."""
    step = 1 if direction == "DOWN" else -1
    return min(max(index + step, 0), count - 1)


def move_item(items: Any, index: int, direction: str) -> int:
    """Move an entry of a list one place UP or DOWN. Returns where it now is."""
    to = next_index(index, direction, len(items))
    move_entry(items, index, to)
    return to


def choose_file(operator: Any, context: Any) -> set[str]:
    context.window_manager.fileselect_add(operator)
    return {"RUNNING_MODAL"}


def invoked_property() -> Any:
    """For `invoke` to set. Scripts count on a small region to bake, so only the mouse makes it the level's."""
    return bpy.props.BoolProperty(options={"SKIP_SAVE", "HIDDEN"})


def file_filter(*suffixes: str) -> Any:
    return bpy.props.StringProperty(default=";".join(f"*{suffix}" for suffix in suffixes), options={"HIDDEN"})


def path_property(subtype: str = "FILE_PATH") -> Any:
    return bpy.props.StringProperty(
        name="Path", description="Where on disk", subtype=subtype, options={"SKIP_SAVE", "HIDDEN"}
    )
