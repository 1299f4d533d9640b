"""The sun and sky, and setting up the camera's shot."""

from typing import Any

from ..core.base.steps import Steps
from ..scene.common.shading import show_sky
from ..scene.common.viewports import viewport_of
from ..scene.properties.sky import sky_of
from .common.base import Operator, TerrainOperator, active_live_terrain, check_not_compiling
from .common.progress import ProgressOperator


class KARST_OT_add_sky(ProgressOperator):
    """Light the scene with a sun, a sky with clouds, and haze. The world that it has now is kept in the file"""

    bl_idname = "karst.add_sky"
    bl_label = "Add Sun and Sky"

    def run(self, context: Any) -> None:
        check_not_compiling()
        from ..scene.api.sky import add_sky

        add_sky(active_live_terrain(context), context.scene)
        show_sky(True)


class KARST_OT_remove_sky(Operator):
    """Take the sun, the sky and the haze away, and bring back the world that the scene had"""

    bl_idname = "karst.remove_sky"
    bl_label = "Remove Sun and Sky"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return sky_of(context.scene) is not None

    def run(self, context: Any) -> None:
        from ..scene.api.sky import remove_sky

        remove_sky(context.scene)
        show_sky(False)  # or Material Preview would be left in the dark


class KARST_OT_camera_to_view_point(ProgressOperator):
    """Stand the camera at eye height on a spot with a view, and look through it. Press again for the next spot"""

    bl_idname = "karst.camera_to_view_point"
    bl_label = "Camera to View Point"

    def steps(self, context: Any) -> Steps[None]:
        check_not_compiling()
        from ..scene.api.view_points import going_to_view_point

        live = active_live_terrain(context)
        yield from going_to_view_point(live, context.scene, live.next_view_point)
        live.next_view_point += 1
        if viewport := viewport_of(context):
            viewport.view.view_perspective = "CAMERA"


class KARST_OT_hold_detail(ProgressOperator):
    """Render every frame with the detail of all the places that the camera passes, so that nothing pops"""

    bl_idname = "karst.hold_detail"
    bl_label = "Hold Detail Along Camera Path"

    def steps(self, context: Any) -> Steps[None]:
        check_not_compiling()
        from ..scene.api.held_detail import holding_detail

        yield from holding_detail(active_live_terrain(context), context.scene)


class KARST_OT_release_detail(TerrainOperator):
    """Build each frame for its own camera again"""

    bl_idname = "karst.release_detail"
    bl_label = "Release Detail"

    def run(self, context: Any) -> None:
        from ..scene.api.held_detail import release_detail

        release_detail(active_live_terrain(context).state.object)


CLASSES = (
    KARST_OT_add_sky,
    KARST_OT_remove_sky,
    KARST_OT_camera_to_view_point,
    KARST_OT_hold_detail,
    KARST_OT_release_detail,
)
