"""Operators that wait for one click on the ground."""

from typing import TYPE_CHECKING, Any

from ...core.base.errors import KarstError
from ...scene.properties.active import required_object
from ...scene.runtime.warm_up import warm_up
from .base import NAVIGATION, TerrainOperator, active_live_terrain

if TYPE_CHECKING:
    from .picking import PickHit


def _view_under(context: Any, event: Any) -> tuple[Any, Any] | None:
    """The area and region of the 3-D view that the mouse is in, unless it is over a sidebar or header of it."""
    for area in context.window.screen.areas:
        regions = [
            region
            for region in area.regions
            if 0 <= event.mouse_x - region.x < region.width and 0 <= event.mouse_y - region.y < region.height
        ]
        if area.type == "VIEW_3D" and [region.type for region in regions] == ["WINDOW"]:
            return area, regions[0]
    return None


class ClickOperator(TerrainOperator):
    """Subclasses call `await_click` when they are invoked, and write `take_click` and `run`."""

    def take_click(self, context: Any, hit: "PickHit") -> None:
        """Set the operator's properties. The context is that of the view that was clicked in."""
        raise NotImplementedError

    def await_click(self, context: Any, hint: str) -> set[str]:
        context.window.cursor_modal_set("CROSSHAIR")
        context.workspace.status_text_set(f"{hint}. Esc cancels")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        if event.type in ("ESC", "RIGHTMOUSE") and event.value == "PRESS":
            outcome = {"CANCELLED"}
        elif event.type == "LEFTMOUSE" and event.value == "PRESS" and not event.alt:
            outcome = self.reporting(lambda: self._click(context, event))
        else:
            is_navigation = event.alt or event.type.startswith(NAVIGATION)
            outcome = {"PASS_THROUGH" if is_navigation else "RUNNING_MODAL"}
        if outcome & {"FINISHED", "CANCELLED"}:
            self.cancel(context)
        return outcome

    def cancel(self, context: Any) -> None:
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)

    def _click(self, context: Any, event: Any) -> set[str]:
        terrain = required_object(context)
        if (view := _view_under(context, event)) is None:
            return {"CANCELLED"}
        if not warm_up.can_show(terrain):
            raise KarstError("The terrain is still being compiled; try again in a moment.")
        from .picking import Picker

        area, region = view
        with context.temp_override(area=area, region=region):
            pixel = event.mouse_x - region.x, event.mouse_y - region.y
            if (hit := Picker(context, terrain).pick(active_live_terrain(context).state.field, pixel)) is None:
                self.report({"WARNING"}, "There is no ground under the mouse")
                return {"RUNNING_MODAL"}
            self.take_click(context, hit)
        self.run(context)
        return {"FINISHED"}
