"""Long operators: run to the end from a script, and step by step with progress and Esc in the interface."""

import math
import time
from collections.abc import Callable, Generator
from typing import Any

import bpy

from ...core.base.steps import Steps
from ...scene.runtime import operations
from ...scene.runtime.status_bar import Bar
from ...scene.runtime.work import Work, catching_up, compiled
from .base import NAVIGATION, VIEW_EVENTS, ModalOperator, Operator, TerrainOperator, active_live_terrain

_QUICK_SECONDS = 0.3  # what ends by then shows no bar
_TURN_SECONDS = 0.01
_INTERVAL_SECONDS = 0.02


def _is_navigation(event: Any) -> bool:
    if event.type == "NUMPAD_ENTER":
        return False
    is_orbiting = event.alt and event.type.endswith("MOUSE")  # in the Industry Compatible keymap
    return bool(is_orbiting or event.type.startswith((*NAVIGATION, *VIEW_EVENTS)))


class LongOperator(Operator):
    """Subclasses write `steps`, which may return a report. Closing it must leave everything as it was."""

    interactive = False  # whether it may go on after `execute` has returned
    is_under_way = False  # whether it does

    def steps(self, context: Any) -> Steps[str | None]:
        raise NotImplementedError

    def waits(self, context: Any) -> Generator[Work | None, None, None]:
        """What the interface waits for first, where a script would simply block."""
        yield from ()

    def execute(self, context: Any) -> set[str]:
        return self.start(context, context.window_manager.modal_handler_add)

    def start(self, context: Any, become_modal: Callable[[Any], object] | None = None) -> set[str]:
        """An operator that is modal already has no need to become so."""
        options = self.options
        is_redone = options.is_repeat or options.is_repeat_last  # Blender needs that to end at once
        self.interactive = (self.interactive or options.is_invoke) and not (is_redone or bpy.app.background)
        self._steps = steps = self._all_steps(context)
        try:
            outcome = self.reporting(lambda: self._advance(_QUICK_SECONDS if self.interactive else math.inf))
        except BaseException:  # Ctrl+C between two steps must not leave a thread running
            steps.close()
            raise
        if "RUNNING_MODAL" in outcome:
            self._end = _take_over(context, steps)
            self.is_under_way = True
            self._show_bar(context)
            if become_modal:
                become_modal(self)
        return outcome

    def modal(self, context: Any, event: Any) -> set[str]:
        outcome = {"CANCELLED"}
        try:
            if self._end not in operations.under_way:  # an undo has ended it
                outcome = {"CANCELLED", "PASS_THROUGH"}
            elif event.type == "TIMER":
                outcome = self.reporting(lambda: self._advance(_TURN_SECONDS))
                self._show_bar(context)
            elif event.type == "ESC" and event.value == "PRESS":
                self.report({"WARNING"}, f"{self.bl_label} was cancelled")
            else:
                outcome = {"PASS_THROUGH" if _is_navigation(event) else "RUNNING_MODAL"}
        finally:
            if outcome & {"FINISHED", "CANCELLED"}:
                self.cancel(context)
        return outcome

    def cancel(self, context: Any) -> None:
        if self.is_under_way:  # a file browser that is closed cancels too
            self._end()

    def _all_steps(self, context: Any) -> Generator[Work | float | None, None, str | None]:
        if self.interactive:
            yield from self.waits(context)
        return (yield from self.steps(context))

    def _advance(self, seconds: float) -> set[str]:
        deadline = time.perf_counter() + seconds
        try:
            self._step = next(self._steps)
            while time.perf_counter() < deadline:
                self._step = next(self._steps)
        except StopIteration as finished:
            if finished.value:
                self.report({"INFO"}, finished.value)
            return {"FINISHED"}
        return {"RUNNING_MODAL"}

    def _show_bar(self, context: Any) -> None:
        step = self._step
        if isinstance(step, Work):
            bar = Bar(step, f"{self.bl_label} comes next", "Cancel")
        else:
            bar = Bar(Work(self.bl_label, step), esc="Cancel")
        context.workspace.status_text_set(lambda header, _context: bar.draw(header.layout))


def _take_over(context: Any, steps: Generator[Any, None, Any]) -> Callable[[], None]:
    """Start the timer. Returns what ends it all, which holds no operator, since its class may be unregistered first."""
    manager, workspace = context.window_manager, context.workspace
    timer = manager.event_timer_add(_INTERVAL_SECONDS, window=context.window)

    def end() -> None:
        if end in operations.under_way:
            operations.under_way.remove(end)
            manager.event_timer_remove(timer)
            workspace.status_text_set(None)
            steps.close()

    operations.under_way.append(end)
    return end


class ProgressOperator(LongOperator, TerrainOperator):
    """It needs the terrain's finished ground. One that is quick once it has that writes `run` in place of `steps`."""

    def waits(self, context: Any) -> Generator[Work | None, None, None]:
        yield from compiled()
        yield from catching_up(active_live_terrain(context))

    def steps(self, context: Any) -> Steps[str | None]:
        yield from ()
        self.run(context)
        return None


class ModalProgressOperator(ProgressOperator, ModalOperator):
    """It follows the mouse first, and its `begin` or `handle` may then start its steps."""

    def modal(self, context: Any, event: Any) -> set[str]:
        kind = ProgressOperator if self.is_under_way else ModalOperator
        return kind.modal(self, context, event)
