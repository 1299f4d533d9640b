"""The sun and the sky, for a manifest."""

from typing import Any

import bpy
import numpy as np

from ...scene.common.matrices import inverse, world_matrix
from ...scene.properties.sky import sky_of
from ..axes import engine_directions
from ..engines import ENGINES


def _lamp(scene: Any) -> Any:
    """The sun lamp of Karst's sky, or else the strongest one that renders."""
    suns = [obj for obj in scene.objects if obj.type == "LIGHT" and obj.data.type == "SUN" and not obj.hide_render]
    sky = sky_of(scene)
    return sky.sun if sky and sky.sun in suns else max(suns, key=lambda obj: obj.data.energy, default=None)


def sun_of(terrain: Any, engine: str) -> dict[str, Any] | None:
    """In the terrain's space. None if the scene has no sun."""
    scene = bpy.context.scene
    if (lamp := _lamp(scene)) is None:
        return None
    lamp = lamp.evaluated_get(bpy.context.evaluated_depsgraph_get())
    direction = inverse(terrain.name, world_matrix(terrain))[:3, :3] @ np.array(lamp.matrix_world)[:3, 2]
    direction = (direction / (np.linalg.norm(direction) or 1)).round(6)
    sky = sky_of(scene)
    return {
        "direction": direction.tolist(),
        "engine_direction": engine_directions(ENGINES[engine], direction).tolist(),
        "colour": list(lamp.data.color),
        "strength": lamp.data.energy,
        "sky": sky and {name: getattr(sky, name) for name in ("time", "haze", "cloud")},
    }
