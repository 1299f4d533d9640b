"""The operators that change the brush from the keyboard."""

from typing import TYPE_CHECKING, Any

from bpy.props import EnumProperty, FloatProperty, IntProperty

from ...core.settings.brush import BRUSH_KINDS
from ...scene.properties.active import required_object
from ..common.base import TerrainOperator

if TYPE_CHECKING:
    pass

from .brushes import FAMILIES, kinds_in, tool_settings

_PIXELS_TO_DOUBLE = 150


def _family_property() -> Any:
    return EnumProperty(
        name="Brushes", description="Which brushes", items=[(each, each.title(), "") for each in FAMILIES]
    )


def _tool_property() -> Any:
    items = [("all", "All", "Every tool of the family"), *((kind, kind.title(), "") for kind in BRUSH_KINDS)]
    return EnumProperty(name="Tool", description="Which one alone", items=items, options={"SKIP_SAVE"})


def _adjusted_by(operator: Any, context: Any) -> list[Any]:
    kinds = kinds_in(operator.family) if operator.tool == "all" else [operator.tool]
    return [tool_settings(context, kind) for kind in kinds]


class KARST_OT_adjust_brush(TerrainOperator):
    """Move the mouse sideways to change the brush"""

    bl_idname = "karst.adjust_brush"
    bl_label = "Adjust Brush"
    bl_options = {"INTERNAL", "BLOCKING"}
    family: _family_property()
    tool: _tool_property()
    setting: EnumProperty(
        name="Setting", description="What to change", items=[("radius", "Radius", ""), ("strength", "Strength", "")]
    )
    pinned = None  # where the ring stays meanwhile

    def invoke(self, context: Any, event: Any) -> set[str]:
        self._groups = _adjusted_by(self, context)
        self._before = [getattr(group, self.setting) for group in self._groups]
        self._x = event.mouse_x
        KARST_OT_adjust_brush.pinned = event.mouse_x, event.mouse_y
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        cancelled = event.type in ("ESC", "RIGHTMOUSE")
        moved = 0 if cancelled else min((event.mouse_x - self._x) / _PIXELS_TO_DOUBLE, 30)
        for group, before in zip(self._groups, self._before, strict=True):
            setattr(group, self.setting, before * 2**moved if self.setting == "radius" else before + moved / 2)
        context.area.header_text_set(f"{self.setting.title()}: {getattr(self._groups[0], self.setting):.3g}")
        if cancelled or (event.type in ("LEFTMOUSE", "RET", "NUMPAD_ENTER", "SPACE") and event.value == "PRESS"):
            self.cancel(context)
            return {"CANCELLED" if cancelled else "FINISHED"}
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        KARST_OT_adjust_brush.pinned = None
        if context.area:
            context.area.header_text_set(None)


class KARST_OT_scale_brush(TerrainOperator):
    """Make the brush larger or smaller"""

    bl_idname = "karst.scale_brush"
    bl_label = "Scale Brush"
    bl_options = {"INTERNAL"}
    family: _family_property()
    tool: _tool_property()
    factor: FloatProperty(name="Factor", description="What to multiply the radius by", default=1)

    def run(self, context: Any) -> None:
        for group in _adjusted_by(self, context):
            group.radius *= self.factor
        if context.area:
            context.area.tag_redraw()


class KARST_OT_choose_layer(TerrainOperator):
    """Paint and build with this layer"""

    bl_idname = "karst.choose_layer"
    bl_label = "Choose Layer"
    bl_options = {"INTERNAL"}
    index: IntProperty(name="Index", description="Its place in the list", min=0)

    def run(self, context: Any) -> None:
        palette = required_object(context).karst.palette
        if self.index < len(palette.layers):
            palette.active = self.index
            context.window_manager.karst.build_with_layer = True
            self.report({"INFO"}, f"Layer: {palette.layers[self.index].name}")
            if context.area:
                context.area.tag_redraw()


CLASSES = KARST_OT_adjust_brush, KARST_OT_scale_brush, KARST_OT_choose_layer
