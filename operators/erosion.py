"""Eroding a region in the background, with progress and Esc."""

import threading
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from bpy.props import FloatVectorProperty

from ..core.base.errors import KarstError
from ..core.settings.erosion import ErosionOptions
from ..scene.properties import generate
from .base import active_stream
from .progress import ProgressOperator


def _corner(name: str, which: str) -> Any:
    tip = f"The region's {which} corner. Unset, the region is a square around the 3D cursor"
    return FloatVectorProperty(name=name, description=tip, size=2, unit="LENGTH", options={"SKIP_SAVE"})


class KARST_OT_erode(ProgressOperator):
    """Let water and weather work on the square of ground around the 3D cursor"""

    bl_idname = "karst.erode"
    bl_label = "Erode"
    bl_options = {"UNDO"}
    low: _corner("From", "south-west")
    high: _corner("To", "north-east")

    def steps(self, context: Any) -> Generator[float, None, str]:
        from ..core.base.arrays import as_map_point
        from ..core.sculpt.erosion import region_erosion
        from ..scene.common.viewer import inverse, transformed, world_matrix
        from ..scene.storage.world_records import check_editable

        live = active_stream(context)
        state = live.state
        obj = live.state.object
        field = live.current_field()
        check_editable(obj)
        low, high = as_map_point("low", self.low), as_map_point("high", self.high)
        if not any(map(self.properties.is_property_set, ("low", "high"))):
            centre = transformed(inverse(obj.name, world_matrix(obj)), context.scene.cursor.location)[:2]
            low, high = centre - obj.karst.erosion_size / 2, centre + obj.karst.erosion_size / 2
        erosion = region_erosion(field, low, high, generate.read_settings(ErosionOptions, obj.karst.erosion))
        done = [0.0]
        cancelled = threading.Event()

        def run() -> None:
            for done[0] in erosion.run():
                if cancelled.is_set():
                    return

        with ThreadPoolExecutor(1, "karst-erosion") as pool:
            running = pool.submit(run)
            try:
                while wait([running], 0.005).not_done:
                    yield done[0]
            finally:
                cancelled.set()
        running.result()
        now = state.field
        same_edits = now.edits.tiles is field.edits.tiles and now.edits.bricks is field.edits.bricks
        if not (same_edits and now.same_landscape(field)):
            raise KarstError("The terrain was edited while it eroded, so the erosion was left out; run it again.")
        state.store(now.with_edits(erosion.edits))
        return f"Eroded {high[0] - low[0]:,.0f} by {high[1] - low[1]:,.0f} m"


CLASSES = (KARST_OT_erode,)
