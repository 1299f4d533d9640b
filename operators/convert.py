"""Converting a terrain to ordinary objects."""

from collections.abc import Generator
from typing import Any

from ..scene.properties.active import select_only
from ..scene.runtime.work import Work
from .common.base import active_live_terrain
from .common.progress import ProgressOperator


class KARST_OT_convert_to_mesh(ProgressOperator):
    """Make ordinary objects of the terrain as it is shown, for machines without Karst, and hide the terrain"""

    bl_idname = "karst.convert_to_mesh"
    bl_label = "Convert to Mesh"

    def waits(self, context: Any) -> Generator[Work | None, None, None]:
        yield from super().waits(context)
        while active_live_terrain(context).tick(patient=True):
            yield Work("Building the view", None)

    def run(self, context: Any) -> None:
        from ..scene.api.convert import convert_to_mesh

        live = active_live_terrain(context)
        obj = live.state.object
        live.show_by_instancing(False)
        live.catch_up()
        live.build(live.last_place(context.scene))
        select_only(context, convert_to_mesh(live, context.scene))
        obj.hide_viewport = obj.hide_render = True
        live.follow_visibility()


CLASSES = (KARST_OT_convert_to_mesh,)
