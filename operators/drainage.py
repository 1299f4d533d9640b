"""Stopping and resuming drainage."""

from typing import Any

from ..scene.runtime import registry
from .common.base import Operator, TerrainOperator, active_live_terrain


class KARST_OT_stop_drainage(Operator):
    """Leave the ground as coarse as it is. A render or a bake still finishes it"""

    bl_idname = "karst.stop_drainage"
    bl_label = "Stop"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, _context: Any) -> bool:
        """Esc keeps its other meanings unless there is something to stop."""
        return any(live.drainage.share is not None for live in registry.running.values())

    def run(self, _context: Any) -> None:
        for live in registry.running.values():
            live.drainage.stop()
        self.report({"WARNING"}, "Drainage was stopped")


class KARST_OT_resume_drainage(TerrainOperator):
    """Finish the drainage that was stopped"""

    bl_idname = "karst.resume_drainage"
    bl_label = "Resume"
    bl_options = {"INTERNAL"}

    def run(self, context: Any) -> None:
        active_live_terrain(context).drainage.resume()


CLASSES = KARST_OT_stop_drainage, KARST_OT_resume_drainage
