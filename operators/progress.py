"""Long operators: run to the end from a script, and step by step with progress and Esc in the interface."""

from collections.abc import Generator
from typing import Any

from .base import NAVIGATION, TerrainOperator


class ProgressOperator(TerrainOperator):
    """Subclasses write `steps`, which yields the share done and returns a report. Closing it must undo nothing."""

    interactive = False

    def steps(self, context: Any) -> Generator[float, None, str]:
        raise NotImplementedError

    def invoke(self, context: Any, _event: Any) -> set[str]:
        self.interactive = True
        return self.execute(context)

    def execute(self, context: Any) -> set[str]:
        self._steps = self.steps(context)
        self._share = 0.0
        outcome = self.reporting(self._advance)
        while "RUNNING_MODAL" in outcome and not self.interactive:
            outcome = self.reporting(self._advance)
        if "RUNNING_MODAL" in outcome:
            self._timer = context.window_manager.event_timer_add(0.02, window=context.window)
            context.window_manager.modal_handler_add(self)
        return outcome

    def modal(self, context: Any, event: Any) -> set[str]:
        outcome = {"CANCELLED"}
        try:
            if event.type == "TIMER":
                outcome = self.reporting(self._advance)
                context.workspace.status_text_set(self._status_drawer())
            elif event.type == "ESC":
                self.report({"WARNING"}, f"{self.bl_label} was cancelled")
            else:
                outcome = {"PASS_THROUGH" if event.type.startswith(NAVIGATION) else "RUNNING_MODAL"}
        finally:
            if outcome & {"FINISHED", "CANCELLED"}:
                self.cancel(context)
        return outcome

    def cancel(self, context: Any) -> None:
        if hasattr(self, "_timer"):  # a file browser that is closed cancels too
            self._steps.close()
            context.window_manager.event_timer_remove(self._timer)
            context.workspace.status_text_set(None)

    def _advance(self) -> set[str]:
        try:
            self._share = next(self._steps)
        except StopIteration as finished:
            self.report({"INFO"}, finished.value)
            return {"FINISHED"}
        return {"RUNNING_MODAL"}

    def _status_drawer(self) -> Any:
        share = self._share
        text = f"{self.bl_label}: {self._share:.0%}"

        def draw(header: Any, _context: Any) -> None:
            row = header.layout.row()
            row.ui_units_x = 12
            row.progress(factor=share, text=text)
            header.layout.label(text="   Cancel", icon="EVENT_ESC")

        return draw
