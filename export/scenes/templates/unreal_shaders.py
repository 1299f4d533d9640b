"""The code of the materials' Custom nodes. Only numbers from the manifest go into it. None of this needs the engine."""

from __future__ import annotations

import math
import re
from string import Template
from typing import Any, NamedTuple

from .unreal_bake import Bake

SHADERS = "noise", "ground", "layer", "colours", "tint", "foliage", "solid", "wind", "water"
# Each material of the built-in models: its shader, its `surface` there, and its texture.
SURFACES = {
    "Karst_Cards": ("foliage", 0, "leaves"),
    "Karst_Leaves": ("foliage", 1, "leaves"),
    "Karst_Grass": ("foliage", 2, "leaves"),
    "Karst_Bark": ("solid", 0, "bark"),
    "Karst_Rock": ("solid", 1, "rock"),
    "Karst_Calcite": ("solid", 2, "rock"),
}
# Direct3D 12 gives a shader 64 textures, and Unreal's lighting needs some of them.
MOST_TEXTURES = 44
# What stands in for a map that a layer lacks, from the most needed kind to the least.
_NEUTRAL_MAPS = {"albedo": (1, 1, 1, 1), "normal": (0.5, 0.5, 1, 1), "orm": (1, 1, 0, 1), "height": (0.5, 0, 0, 1)}
_CHANNELS = "Colour.r", "Colour.g", "Colour.b", "Alpha", *(f"Uv{n}.{axis}" for n in range(1, 8) for axis in "xy")
_BED_VECTORS = "dip", "fold_x", "fold_y", "fold_start", "fold_height", "formation_start", "bed_start"
_NO_BEDS = {"layer": -1, "rate": 0, "bands": 0, "stains": 0} | dict.fromkeys(_BED_VECTORS, (0, 0, 0))
_NO_PHOTO = {"box": (0, 0, 1, 1), "strength": 0, "brightness": 1, "edge": 1, "upness": (0, 1), "fray": 0}
_PHOTO_SAMPLE = "Texture2DSampleGrad(Photo, PhotoSampler, photo_uv, along_x.xy * photo_scale, along_y.xy * photo_scale)"
_NO_SEA = -1e9
_CAVE_LIGHT = 0.015  # how much of the sky's light is left deep in a cave


class Shader(NamedTuple):
    code: str
    textures: dict[str, tuple[str, str]]  # by the input's name, a file and its kind

    def names(self) -> set[str]:
        """Its inputs and outputs are among these. Only they are connected, as each input costs an interpolator."""
        return set(re.findall(r"\w+", re.sub(r"//.*", "", self.code)))


def shader_file(name: str, kind: str) -> str:
    return f"{name}_{kind}.hlsl"


def _literal(value: Any) -> str:
    if isinstance(value, (list, tuple)):
        return f"float{len(value)}({', '.join(map(_literal, value))})"
    return f"({float(value)!r})"


def _filled(bake: Bake, kind: str, numbers: dict[str, Any], **code: str) -> str:
    text = (bake.folder / shader_file(bake.name, kind)).read_text(encoding="utf-8")
    if "$noise" in text:
        code["noise"] = _filled(bake, "noise", {})
    literals = {name: _literal(value) for name, value in numbers.items()}
    return Template(text).substitute(literals, cave_light=_literal(_CAVE_LIGHT), **code)


def _layer_textures(layers: list[dict[str, Any]]) -> dict[str, tuple[str, str]]:
    """Where there are too many, the heights go first."""
    textures = [
        (f"{kind.title()}{int(layer['number'])}", (layer["maps"][kind], kind))
        for kind in _NEUTRAL_MAPS
        for layer in layers
        if kind in layer.get("maps", {})
    ]
    return dict(textures[:MOST_TEXTURES])


def _layer_code(bake: Bake, layer: dict[str, Any], textures: dict[str, tuple[str, str]], is_bedded: bool) -> str:
    samples = {}
    for kind, neutral in _NEUTRAL_MAPS.items():
        texture = f"{kind.title()}{int(layer['number'])}"
        # A shader has 16 samplers, so every map is read through that of the first.
        samples[kind] = (
            f"Texture2DSampleGrad({texture}, {next(iter(textures))}Sampler, uv, dx, dy)"
            if texture in textures
            else _literal(neutral)
        )
    settings = "scale", "tint", "roughness", "variation", "mottle", "two_scales"
    strengths = "normal_strength", "occlusion_strength", "height_strength"
    turn = layer["number"] * 2.4
    numbers = {name: layer[name] for name in (*settings, *strengths)}
    numbers |= {"fray": (3 * math.cos(turn), 3 * math.sin(turn)), "is_bedded": is_bedded}
    numbers["mean"] = *layer.get("mean_albedo", (0, 0, 0)), layer.get("takes_photo", False)
    numbers |= {name: bake.manifest["palette"][name] for name in ("height_blend", "blend_sharpness")}
    return _filled(bake, "layer", numbers, weight=_CHANNELS[layer["vertex_channel"]], **samples)


def ground_shader(bake: Bake) -> Shader:
    """For weights or for colours."""
    manifest = bake.manifest
    if manifest["material"] == "colours":
        return Shader(_filled(bake, "colours", {}), {})
    palette, sea_level = manifest["palette"], manifest["water"]["sea_level"]
    beds = palette["beds"] or _NO_BEDS
    layers = [layer for layer in manifest["layers"] if layer["vertex_channel"] >= 0]
    textures = _layer_textures(layers)
    numbers = {name: palette[name] for name in ("triplanar_sharpness", "variation_scale", "wet_band")}
    numbers |= {f"beds_{name}": value for name, value in beds.items()}
    numbers["sea_level"] = _NO_SEA if sea_level is None else sea_level
    code = "\n".join(_layer_code(bake, layer, textures, layer["number"] == beds["layer"]) for layer in layers)
    photo = manifest["photo"]
    numbers |= {f"photo_{name}": (photo or _NO_PHOTO)[name] for name in _NO_PHOTO}
    if photo:
        textures["Photo"] = photo["file"], "albedo"
    sample = _PHOTO_SAMPLE if photo else _literal((0, 0, 0, 0))
    return Shader(_filled(bake, "ground", numbers, layers=code, photo_sample=sample), textures)


def surface_shader(bake: Bake, material: str) -> Shader:
    kind, surface, image = SURFACES[material]
    textures = bake.manifest["instances"]["textures"]
    code = _filled(bake, kind, {"surface": surface, "rock_scale": textures["rock_scale"]})
    return Shader(code, {"Pattern": (textures[image], "cutout" if image == "leaves" else "albedo")})


def tint_shader(bake: Bake, material: str) -> Shader:
    """The colour of foliage at a vertex."""
    manifest = bake.manifest
    meadow = {layer["number"]: layer for layer in manifest["layers"]}.get(manifest["instances"]["grass_layer"], {})
    numbers = {name: meadow.get(name, 0) for name in ("variation", "mottle")}
    numbers |= {"surface": SURFACES[material][1], "variation_scale": manifest["palette"]["variation_scale"]}
    return Shader(_filled(bake, "tint", numbers), {})


def wind_shader(bake: Bake) -> Shader:
    return Shader(_filled(bake, "wind", {"wind": bake.manifest["instances"]["wind"]}), {})


def water_shader(bake: Bake, is_sea: bool) -> Shader:
    return Shader(_filled(bake, "water", {"is_sea": is_sea}), {})
