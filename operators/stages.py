"""Stopping and resuming the slow stages of a landscape: drainage, rivers and caves."""

from typing import Any

from ..scene.runtime import registry
from ..scene.runtime.work import stage_of
from .common.base import Operator, TerrainOperator, active_live_terrain


class KARST_OT_stop_stage(Operator):
    """Leave the landscape as it is for now. A render or a bake still finishes it"""

    bl_idname = "karst.stop_stage"
    bl_label = "Stop"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, _context: Any) -> bool:
        """Esc keeps its other meanings unless there is something to stop."""
        return any(map(stage_of, registry.running.values()))

    def run(self, _context: Any) -> None:
        for live in registry.running.values():
            if stage := stage_of(live):
                live.stop_stages()
                self.report({"WARNING"}, f"{stage.name} was stopped. The Terrain panel has a button to finish it")


class KARST_OT_resume_stage(TerrainOperator):
    """Finish the work on the landscape that was stopped"""

    bl_idname = "karst.resume_stage"
    bl_label = "Resume"
    bl_options = {"INTERNAL"}

    def run(self, context: Any) -> None:
        active_live_terrain(context).resume_stages()


CLASSES = KARST_OT_stop_stage, KARST_OT_resume_stage
