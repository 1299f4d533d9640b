"""The 3-D viewports: which one is the viewer, and setting them up for a terrain."""

import contextlib
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy
from mathutils import Euler, Vector

from . import studio_light

_last_moved: int = 0
_matrices: dict[int, Any] = {}

CLIP_PER_VIEW_DISTANCE = 2.5
_TAB_TRIES = 100

# Settings, each with Blender's default and what suits a terrain. Bright ridges would look like highlights.
_CAVITY = {
    "show_cavity": (False, True),
    "cavity_type": ("SCREEN", "BOTH"),
    "cavity_ridge_factor": (1.0, 0.25),
    "curvature_ridge_factor": (1.0, 0.4),
    "curvature_valley_factor": (1.0, 0.8),
}
_CAVITY_REACH = {"matcap_ssao_distance": (0.2, 3.0), "matcap_ssao_attenuation": (1.0, 0.2)}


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


def fit_clipping(scene: Any, distance: float) -> None:
    """Raise the clip distance of every view, and the camera's, to see this far."""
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


@contextlib.contextmanager
def in_solid_view(space: Any) -> Iterator[None]:
    """In the other modes, the same properties name other lights."""
    mode = space.shading.type
    if mode != "SOLID":
        space.shading.type = "SOLID"
    try:
        yield
    finally:
        if mode != "SOLID":
            space.shading.type = mode


def has_value(owner: Any, path: str, value: Any) -> bool:
    current = owner.path_resolve(path)
    return math.isclose(current, value, rel_tol=1e-5) if isinstance(value, float) else bool(current == value)


def _replace_defaults(owner: Any, settings: dict[str, tuple[Any, Any]]) -> None:
    """All or none, since they are chosen to go together."""
    if all(has_value(owner, name, default) for name, (default, _) in settings.items()):
        for name, (_, suited) in settings.items():
            setattr(owner, name, suited)


def suit_shading() -> None:
    """Have Solid view show the ground's form and colours. A setting that the user has changed stays."""
    studio_light.load()
    for space in (each.space for each in viewports()):
        # These would draw every chunk's border.
        space.shading.show_object_outline = space.overlay.show_relationship_lines = False
        space.overlay.show_floor = False  # it would cover all ground below z = 0
        with in_solid_view(space):
            space.shading.show_specular_highlight = False  # it makes leaves look like plastic
            _replace_defaults(space.shading, {"color_type": ("MATERIAL", "VERTEX")})
            _replace_defaults(space.shading, {"studio_light": ("Default", studio_light.NAME)})
            _replace_defaults(space.shading, _CAVITY)
    scene = bpy.context.scene
    if not (scene.library or scene.display.shading.show_cavity):  # Workbench renders have the same reach
        _replace_defaults(scene.display, _CAVITY_REACH)


def show_sky(is_shown: bool) -> None:
    """Material Preview takes the scene's own light, and Solid view the colour of its sky."""
    for space in (each.space for each in viewports()):
        space.shading.use_scene_world = space.shading.use_scene_lights = is_shown
        if space.shading.background_type == ("THEME" if is_shown else "WORLD"):
            space.shading.background_type = "WORLD" if is_shown else "THEME"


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


def look_from(viewport: Viewport, eye: Any, target: Any) -> None:
    view = viewport.view
    offset = Vector(target) - Vector(eye)
    view.view_perspective = "PERSP"
    view.view_rotation = offset.to_track_quat("-Z", "Y")
    view.view_distance = offset.length
    view.view_location = Vector(target)


def look_at(target: Any, distance: float, heading: float, pitch: float) -> None:
    for each in viewports():
        if not each.view.lock_rotation:
            each.view.view_perspective = "PERSP"
            each.view.view_distance = distance
            each.view.view_rotation = Euler((math.pi / 2 - pitch, 0, heading)).to_quaternion()
            each.view.view_location = Vector(target)
