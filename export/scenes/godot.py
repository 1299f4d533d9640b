"""A level as a scene for Godot 4.

`Name_level.tscn` is written anew by each bake. `Name.tscn` holds it and a camera, and is the user's to build on.
"""

import math
from typing import Any

import numpy as np

from ...core.base.arrays import Array
from ...core.settings.scatter_kinds import GROUND_COVER
from ..axes import engine_points
from ..engines import ENGINES
from ..jobs import Baked
from .godot_materials import SHADERS, GodotMaterials, shader_name, shader_text
from .godot_tables import resource_name
from .godot_text import Raw, Scene, call
from .template_files import template

_GODOT = ENGINES["godot"]
_OFF, _DOUBLE_SIDED = 0, 2  # ways of casting a shadow
_SKY_BACKGROUND, _LINEAR_TONES = 2, 0
_SHADOW_DISTANCE = 1200.0
_PLAIN_SUN = {"engine_direction": [-0.6, 0.6, 0.53], "colour": [1, 0.95, 0.85], "strength": 5.0, "sky": None}


def file_names(name: str) -> list[str]:
    return [f"{name}_level.tscn", f"{name}_plants.gd", *(shader_name(name, kind) for kind in SHADERS)]


def _facing(backward: Array, place: Array) -> Raw:
    """The transform of a light or a camera, which looks along its negative Z."""
    backward = backward / np.linalg.norm(backward)
    right = np.cross((0, 1, 0) if abs(backward[1]) < 0.999 else (0, 0, -1), backward)
    right /= np.linalg.norm(right)
    return call("Transform3D", [*np.column_stack([right, np.cross(backward, right), backward]).ravel(), *place])


def _box_of(tile: dict[str, Any], margin: float) -> Raw:
    corners = engine_points(_GODOT, np.subtract(tile["bounds"], tile["origin"]))
    return call("AABB", [*corners.min(axis=0) - margin, *np.ptp(corners, axis=0) + 2 * margin])


def _add_ground(level: Scene, manifest: dict[str, Any], material: Raw | None) -> None:
    ground = level.node(".", "Ground", "Node3D")
    ends = [0.0, *manifest["lod_distances"]]
    for tile in manifest["tiles"]:
        parent = level.node(ground, tile["name"], "Node3D")
        lods = tile["lods"][: len(ends)]
        for number, lod in enumerate(lods):
            properties = {
                "cast_shadow": _DOUBLE_SIDED,  # or the sun would shine into a cave that the region's edge cuts
                # Ranges go by the middle of this box. If the LODs' boxes differed, a tile could vanish between two.
                "custom_aabb": _box_of(tile, 8 * manifest["voxel_size"]),
                "visibility_range_begin": ends[number],
                "visibility_range_end": ends[number + 1] if number + 1 < len(lods) else 0.0,
            }
            if material and lod.get("material", manifest["material"]) != "textures":
                properties["material_override"] = material
            level.override(level.instance(parent, f"LOD{number}", lod["file"]), lod["node"], properties)


def _add_water(level: Scene, water: dict[str, Any], materials: GodotMaterials) -> None:
    parent = level.node(".", "Water", "Node3D")
    for surfaces, is_sea in (water["tiles"], False), ([water["sea"]] if water["sea"] else [], True):
        material = surfaces and materials.shaded("water", {"is_sea": is_sea})
        for surface in surfaces:
            instance = level.instance(parent, surface["node"], surface["file"])
            level.override(instance, surface["node"], {"material_override": material, "cast_shadow": _OFF})


def _add_plants(level: Scene, manifest: dict[str, Any], materials: GodotMaterials) -> None:
    instances = manifest["instances"]
    models = {
        model["name"]: {
            "scene": level.file("PackedScene", model["file"]),
            "variants": [[lod["node"] for lod in variant["lods"]] for variant in model["variants"]],
            "lod_distances": model["lod_distances"],
            "is_ground_cover": model["name"] in GROUND_COVER,
            "materials": model["materials"] if model["built_in"] else [],
        }
        for model in instances["models"]
    }
    properties = {
        "script": level.file("Script", f"{manifest['name']}_plants.gd"),
        "models": models,
        "materials": materials.plants(),
        "tables": [level.file("Resource", resource_name(tile["file"])) for tile in instances["tiles"]],
    }
    level.node(".", "Plants", "Node3D", properties)


def _add_lines(level: Scene, manifest: dict[str, Any]) -> None:
    for kind in (kind for kind in ("roads", "rivers", "caves") if manifest[kind]):
        parent = level.node(".", kind.title(), "Node3D")
        for number, line in enumerate(manifest[kind], 1):
            count = len(line["widths"])
            points = np.pad(line["engine_points"], ((0, 0), (6, 0)))  # after two handles of no length
            data = {
                "points": call("PackedVector3Array", points.ravel()),
                "tilts": call("PackedFloat32Array", [0] * count),
            }
            properties = {
                "curve": level.resource("Curve3D", {"bake_interval": 2.0, "_data": data, "point_count": count}),
                "metadata/title": line["name"],
                "metadata/widths": call("PackedFloat32Array", line["widths"]),
            }
            level.node(parent, f"{kind.title()[:-1]}{number}", "Path3D", properties)


def _add_daylight(level: Scene, sun: dict[str, Any], materials: GodotMaterials) -> None:
    lamp = {
        "transform": _facing(np.array(sun["engine_direction"], float), np.zeros(3)),
        "light_color": call("Color", [*np.clip(sun["colour"], 0, 1) ** (1 / 2.2), 1]),
        "light_energy": sun["strength"] / math.pi,
        "shadow_enabled": True,
        "directional_shadow_max_distance": _SHADOW_DISTANCE,
        "directional_shadow_split_1": 0.015,
        "directional_shadow_split_2": 0.06,
        "directional_shadow_split_3": 0.25,
    }
    level.node(".", "Sun", "DirectionalLight3D", lamp)
    weather = sun["sky"] or {"cloud": 0.2, "haze": 0.2}
    sky = level.resource("Sky", {"sky_material": materials.shaded("sky", {"cloud": weather["cloud"]})})
    environment = {
        "background_mode": _SKY_BACKGROUND,
        "sky": sky,
        "tonemap_mode": _LINEAR_TONES,
        # Blender's view transform takes a little grey out of every colour.
        "adjustment_enabled": True,
        "adjustment_saturation": 1.12,
        "ssao_enabled": True,
        "ssao_intensity": 1.2,
        "fog_enabled": True,
        "fog_light_color": call("Color", [0.68, 0.78, 0.87, 1]),
        "fog_light_energy": min(sun["strength"] / 5, 1.0),
        "fog_density": (0.1 * weather["haze"] + 0.55 * weather["haze"] ** 3) / 1000,
        "fog_sky_affect": 0.0,
    }
    level.node(".", "Sky", "WorldEnvironment", {"environment": level.resource("Environment", environment)})


def _own_scene(manifest: dict[str, Any]) -> bytes:
    """Its camera looks over the level from the south."""
    own = Scene(manifest["name"])
    own.instance(".", "Level", f"{manifest['name']}_level.tscn")
    x0, y0, x1, y1 = manifest["region"]
    tops = [tile["bounds"][1][2] for tile in manifest["tiles"]] or [0]
    target = np.array([(x0 + x1) / 2, (y0 + y1) / 2, np.median(tops)])
    eye = np.array([target[0], y0, max(tops) + (y1 - y0) / 12 + 2])
    eye, target = engine_points(_GODOT, np.array([eye, target]))
    far = max(4000.0, 2 * math.hypot(x1 - x0, y1 - y0))
    own.node(".", "Camera", "Camera3D", {"transform": _facing(eye - target, eye), "fov": 50.0, "near": 0.2, "far": far})
    return own.text()


def scene(manifest: dict[str, Any], _token: str) -> Baked:
    name = manifest["name"]
    level = Scene(name)
    materials = GodotMaterials(level, manifest)
    _add_ground(level, manifest, materials.ground())
    _add_water(level, manifest["water"], materials)
    _add_plants(level, manifest, materials)
    _add_lines(level, manifest)
    _add_daylight(level, manifest["sun"] or _PLAIN_SUN, materials)
    files = {shader_name(name, kind): shader_text(kind) for kind in SHADERS}
    files[f"{name}_plants.gd"] = template("godot_plants.gd").encode()
    files |= {f"{name}_level.tscn": level.text(), f"{name}.tscn": _own_scene(manifest)}
    next_step = f"Put this folder in a Godot project, 4.4 or later, and open {name}.tscn."
    return Baked(files, {"file": f"{name}.tscn", "next_step": next_step})
