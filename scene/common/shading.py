"""Setting the viewports' shading to suit a terrain."""

import contextlib
import math
from collections.abc import Iterator
from typing import Any

import bpy

from . import studio_light
from .viewports import viewports

# Settings, each with Blender's default and what suits a terrain. Bright ridges would look like highlights.
_CAVITY = {
    "show_cavity": (False, True),
    "cavity_type": ("SCREEN", "BOTH"),
    "cavity_ridge_factor": (1.0, 0.25),
    "curvature_ridge_factor": (1.0, 0.4),
    "curvature_valley_factor": (1.0, 0.8),
}
_CAVITY_REACH = {"matcap_ssao_distance": (0.2, 3.0), "matcap_ssao_attenuation": (1.0, 0.2)}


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
