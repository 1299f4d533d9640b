"""The map in the corner of the viewport. It is a gizmo, so that a click on it never reaches the tool in hand."""

import contextlib
import sys
from typing import TYPE_CHECKING, Any

import bpy

from ...core.base.errors import KarstError
from ...scene.common.latest import Latest
from ...scene.common.viewports import Viewport, redraw_viewports
from ...scene.properties.active import active_object
from ...scene.properties.level import level_bounds
from ...scene.runtime import registry
from ...scene.runtime.idle import idle_terrain
from .regions import overlaid_terrain

if TYPE_CHECKING:
    from ...core.base.arrays import Array

SIDE, _MARGIN = 200, 14  # pixels, at an interface scale of 1
Frame = tuple[float, float, float, float]  # left, bottom, width and height, in the region's pixels


def _overview(*arguments: Any) -> "Array":
    from ...core.overview import overview

    return overview(*arguments)


# A map takes half a second of a core, which a quick run of strokes must not have to share.
maps = Latest(_overview, redraw_viewports, delay=1.0)


def map_frame(context: Any, obj: Any) -> Frame:
    scale = context.preferences.system.ui_scale
    west, south, east, north = level_bounds(obj)
    side = min(SIDE * scale, context.region.height / 3)
    width, height = (side * each / max(east - west, north - south) for each in (east - west, north - south))
    sidebar = next(region for region in context.area.regions if region.type == "UI")
    right = context.region.width
    if sidebar.alignment == "RIGHT" and sidebar.width > 1:
        right = min(right, sidebar.x - context.region.x)
    return right - _MARGIN * scale - width, _MARGIN * scale, width, height


def _mapped_terrain(context: Any) -> Any:
    obj = overlaid_terrain(context)
    return obj if obj and obj.karst_overlays.map else None


class KARST_GT_map(bpy.types.Gizmo):
    bl_idname = "KARST_GT_map"

    def draw(self, context: Any) -> None:
        if (obj := _mapped_terrain(context)) is None:
            return
        from .map_drawing import draw_map

        if live := idle_terrain(obj):
            maps.ask(obj.session_uid, live.state.stored, level_bounds(obj), SIDE, live.state.style.colours)
        draw_map(context, obj, map_frame(context, obj), maps.result(obj.session_uid), self.is_highlight)

    def test_select(self, context: Any, location: tuple[int, int]) -> int:
        if (obj := _mapped_terrain(context)) is None:
            return -1
        left, bottom, width, height = map_frame(context, obj)
        return 0 if 0 <= location[0] - left <= width and 0 <= location[1] - bottom <= height else -1

    def invoke(self, context: Any, event: Any) -> set[str]:
        return self.modal(context, event, set())

    def modal(self, context: Any, event: Any, _tweak: set[str]) -> set[str]:
        from ...scene.common.framing import go_to

        if (obj := _mapped_terrain(context)) is None:
            return {"CANCELLED"}
        viewport = Viewport(context.space_data, context.region, context.region_data)
        left, bottom, width, height = map_frame(context, obj)
        west, south, east, north = level_bounds(obj)
        x = west + min(max((event.mouse_region_x - left) / width, 0), 1) * (east - west)
        y = south + min(max((event.mouse_region_y - bottom) / height, 0), 1) * (north - south)
        with contextlib.suppress(KarstError):
            go_to(viewport, obj, registry.live_terrain_of(obj).state.field, (x, y), (east - west) / 4)
        context.region.tag_redraw()
        return {"RUNNING_MODAL"}


class KARST_GGT_map(bpy.types.GizmoGroup):
    bl_idname = "KARST_GGT_map"
    bl_label = "Karst Map"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"PERSISTENT", "SCALE", "SHOW_MODAL_ALL"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        obj = active_object(context) if registry.running else None
        return bool(obj and obj.karst_overlays.map)

    def setup(self, _context: Any) -> None:
        self.gizmos.new(KARST_GT_map.bl_idname).use_draw_modal = True


def release_texture() -> None:
    if drawing := sys.modules.get(f"{__package__}.map_drawing"):  # importing it would load NumPy and the GPU module
        drawing.textures.clear()


CLASSES = KARST_GT_map, KARST_GGT_map
