"""The 3-D viewports: which one is the viewer, and setting them up for a terrain."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy

_last_moved: int = 0
_matrices: dict[int, Any] = {}

_CLIP_PER_VIEW_DISTANCE = 2.5
_TAB_TRIES = 100


class Viewport(NamedTuple):
    space: Any
    region: Any
    view: Any  # its RegionView3D

    @property
    def shows_materials(self) -> bool:
        return self.space.shading.type in ("MATERIAL", "RENDERED")


def viewports() -> Iterator[Viewport]:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                for region in area.regions:
                    if region.type == "WINDOW" and (view := region.data or area.spaces.active.region_3d):
                        yield Viewport(area.spaces.active, region, view)


def leading_viewport() -> Viewport | None:
    """The one that moved last, or else the largest."""
    global _last_moved, _matrices
    found = {each.view.as_pointer(): each for each in viewports()}
    matrices = {key: (each.view.view_matrix.copy(), each.view.view_distance) for key, each in found.items()}
    _last_moved = next((key for key in found if matrices[key] != _matrices.get(key, matrices[key])), _last_moved)
    _matrices = matrices
    return found.get(_last_moved) or max(
        found.values(), key=lambda each: each.region.width * each.region.height, default=None
    )


def viewport_of(context: Any) -> Viewport | None:
    """The one whose sidebar or menu is in use, or else the leading one."""
    leading = leading_viewport()
    own = [each for each in (leading, *viewports()) if each and each.space == context.space_data]
    return own[0] if own else leading


def redraw_sidebars() -> None:
    """Only the panels: redrawing a view would restart EEVEE's sampling."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                for region in area.regions:
                    if region.type == "UI":
                        region.tag_redraw()


def redraw_areas() -> None:
    """The views with their sidebars."""
    redraw_viewports()
    redraw_sidebars()


def redraw_viewports() -> None:
    for each in viewports():
        each.region.tag_redraw()


def clip_distance(terrain: Any) -> float:
    return terrain.karst.view_distance * max(map(abs, terrain.scale)) * _CLIP_PER_VIEW_DISTANCE


def fit_clipping(scene: Any, terrain: Any) -> None:
    """Raise the clip distance of every view, and the camera's, to see all of a terrain."""
    distance = clip_distance(terrain)
    spaces = [
        space
        for screen in bpy.data.screens
        for area in screen.areas
        for space in area.spaces
        if space.type == "VIEW_3D"
    ]
    cameras = (
        [scene.camera.data] if scene.camera and scene.camera.type == "CAMERA" and not scene.camera.data.library else []
    )
    for each in spaces + cameras:
        if each.clip_end < distance:
            # The depth buffer spans about five powers of ten before distant ground flickers.
            each.clip_end, each.clip_start = distance, max(each.clip_start, min(distance / 1e5, 0.1))


def open_sidebar(area: Any, tab: str) -> None:
    area.spaces.active.show_region_ui = True
    address, tries = area.as_pointer(), iter(range(_TAB_TRIES))

    def choose_tab() -> float | None:
        """A sidebar has no tabs until it has been drawn."""
        areas = (each for window in bpy.context.window_manager.windows for each in window.screen.areas)
        regions = (region for each in areas if each.as_pointer() == address for region in each.regions)
        sidebar = next((region for region in regions if region.type == "UI"), None)
        if sidebar and not sidebar.is_property_readonly("active_panel_category"):
            sidebar.active_panel_category = tab
            sidebar.tag_redraw()
            return None
        return None if next(tries, None) is None else 0.05

    bpy.app.timers.register(choose_tab)
