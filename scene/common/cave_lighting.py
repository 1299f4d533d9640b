"""Viewport settings that make the inside of a cave readable. What they replace is kept, and can be put back."""

import contextlib
import json
from typing import Any

from . import studio_light
from .shading import has_value, in_solid_view

_KEPT = "karst_cave_lighting"  # a custom property of the screen, which is saved, and which undo leaves alone
_SETTINGS = {
    "shading.show_cavity": True,
    "shading.cavity_type": "BOTH",
    "shading.curvature_ridge_factor": 0.6,
    "shading.curvature_valley_factor": 1.2,
    # A light that goes with the view reaches the roof too, and one that casts shadows reaches nothing.
    "shading.light": "STUDIO",
    "shading.studio_light": studio_light.NAME,
    "shading.use_world_space_lighting": False,
    "shading.show_shadows": False,
    "shading.use_scene_world": False,
    "shading.use_scene_lights": False,
    "overlay.show_floor": False,
    "overlay.show_axis_x": False,
    "overlay.show_axis_y": False,
}
_CLIP_START = 0.1


def _name(space: Any) -> str:
    """Spaces cannot hold properties, so they go by their area's place in the screen."""
    index = next(at for at, area in enumerate(space.id_data.areas) if space in area.spaces[:])
    return f"{_KEPT}_{index}"


def _assign(space: Any, path: str, value: Any) -> None:
    owner, _, name = path.rpartition(".")
    setattr(space.path_resolve(owner) if owner else space, name, value)


def _wanted(space: Any) -> dict[str, Any]:
    return _SETTINGS | {"clip_start": min(space.clip_start, _CLIP_START)}


def has_cave_lighting(space: Any) -> bool:
    return _name(space) in space.id_data


def start_cave_lighting(space: Any) -> None:
    if has_cave_lighting(space):
        return
    studio_light.load()
    changes = []
    with in_solid_view(space):
        for path, value in _wanted(space).items():
            if not has_value(space, path, value):
                changes.append((path, space.path_resolve(path), value))
                _assign(space, path, value)
    space.id_data[_name(space)] = json.dumps(changes)


def stop_cave_lighting(space: Any) -> None:
    """What the user has changed meanwhile stays."""
    with in_solid_view(space):
        for path, before, given in reversed(json.loads(space.id_data.pop(_name(space), "[]"))):
            if has_value(space, path, given):
                with contextlib.suppress(TypeError):  # a light of the user's own that this machine lacks
                    _assign(space, path, before)
