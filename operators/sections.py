"""Section view."""

from typing import Any

from bpy.props import BoolProperty, FloatProperty

from ..scene.common.viewports import viewport_of
from ..scene.properties.active import active_object, required_object, select_only
from ..scene.properties.section_plane import shown_plane
from .common.base import TerrainOperator, active_live_terrain, check_not_compiling, required_viewport


class KARST_OT_section_view(TerrainOperator):
    """Cut the ground away at a plane, to see and sculpt caves from outside. Renders and bakes never show the cut"""

    bl_idname = "karst.section_view"
    bl_label = "Section View"
    bl_options = {"UNDO"}

    def run(self, context: Any) -> None:
        check_not_compiling()
        from ..scene.api.sections import hide_section, show_section

        terrain = required_object(context)
        if shown_plane(terrain):
            hide_section(terrain)
        else:
            select_only(context, show_section(active_live_terrain(context), viewport_of(context)))


class _SectionOperator(TerrainOperator):
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        obj = active_object(context)
        return obj is not None and shown_plane(obj) is not None and not obj.library


class KARST_OT_turn_section(_SectionOperator):
    """Lay the section's plane level, or stand it upright, facing the view"""

    bl_idname = "karst.turn_section"
    bl_label = "Turn Section"
    upright: BoolProperty(name="Upright", description="Stand it up, facing the view")

    def run(self, context: Any) -> None:
        from ..scene.api.sections import turn_section

        turn_section(required_object(context), viewport_of(context), self.upright)


class KARST_OT_step_section(_SectionOperator):
    """Move the section's plane out of the ground, or deeper into it"""

    bl_idname = "karst.step_section"
    bl_label = "Step Section"
    distance: FloatProperty(name="Distance", description="Below 0 cuts deeper", default=-2, unit="LENGTH")

    def run(self, context: Any) -> None:
        from ..scene.api.sections import step_section

        step_section(required_object(context), self.distance)


class KARST_OT_move_section(_SectionOperator):
    """Move the section's plane to the passage that is nearest to the middle of the view"""

    bl_idname = "karst.move_section"
    bl_label = "Bring Here"

    def run(self, context: Any) -> None:
        from ..scene.api.sections import move_section

        move_section(active_live_terrain(context), viewport_of(context))


class KARST_OT_face_section(_SectionOperator):
    """Point the view at the section's plane, and select it for G, R and S"""

    bl_idname = "karst.face_section"
    bl_label = "Look at It"

    def run(self, context: Any) -> None:
        from ..scene.api.sections import face_section

        terrain = required_object(context)
        face_section(terrain, required_viewport(context))
        select_only(context, shown_plane(terrain))


CLASSES = (
    KARST_OT_section_view,
    KARST_OT_turn_section,
    KARST_OT_step_section,
    KARST_OT_move_section,
    KARST_OT_face_section,
)
