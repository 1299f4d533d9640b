"""The materials of a Godot level, from its manifest."""

import cmath
from typing import Any

from .godot_text import Raw, Scene, call
from .template_files import with_includes
from .templates.unreal_shaders import SURFACES  # it is there since Unreal's script cannot import Karst

SHADERS = "ground", "foliage", "solid", "water", "sky"
_NO_SEA = -1e9


def shader_text(kind: str) -> bytes:
    return with_includes(f"godot_{kind}.gdshader").encode()


def shader_name(name: str, kind: str) -> str:
    return f"{name}_{kind}.gdshader"


class GodotMaterials:
    def __init__(self, scene: Scene, manifest: dict[str, Any]) -> None:
        self._scene, self._manifest = scene, manifest

    def shaded(self, kind: str, parameters: dict[str, Any]) -> Raw:
        shader = self._scene.file("Shader", shader_name(self._manifest["name"], kind))
        named = {f"shader_parameter/{name}": value for name, value in parameters.items()}
        return self._scene.resource("ShaderMaterial", {"shader": shader} | named)

    def ground(self) -> Raw | None:
        """None for baked textures, which bring their own."""
        material = self._manifest["material"]
        if material == "colours":
            return self._scene.resource("StandardMaterial3D", {"vertex_color_use_as_albedo": True, "roughness": 0.9})
        return (
            self.shaded("ground", self._palette() | self._layers() | self._photo()) if material == "weights" else None
        )

    def _palette(self) -> dict[str, Any]:
        palette, sea_level = self._manifest["palette"], self._manifest["water"]["sea_level"]
        values: dict[str, Any] = {name: value for name, value in palette.items() if isinstance(value, float)}
        values["sea_level"] = _NO_SEA if sea_level is None else sea_level
        for role in "colour", "surface":
            values[f"{role}_maps"] = self._scene.file("CompressedTexture2DArray", palette["sheets"][role])
        for name, value in (palette["beds"] or {}).items():
            if name != "layer":
                values[f"beds_{name}"] = call("Vector3", value) if isinstance(value, list) else value
        return values

    def _layers(self) -> dict[str, Any]:
        beds = self._manifest["palette"]["beds"]
        rows: dict[str, list[float]] = {"maps": [], "tints": [], "patches": [], "places": []}
        layers = [(at, each) for at, each in enumerate(self._manifest["layers"]) if each["vertex_channel"] >= 0]
        for at, layer in layers:
            fray = cmath.rect(3, layer["number"] * 2.4)
            is_bedded = bool(beds and beds["layer"] == layer["number"])
            rows["maps"] += (
                1 / layer["scale"],
                layer["roughness"],
                layer["normal_strength"],
                layer["occlusion_strength"],
            )
            rows["tints"] += *layer["tint"], layer["height_strength"]
            rows["patches"] += layer["variation"], layer["mottle"], fray.real, fray.imag
            rows["places"] += layer["vertex_channel"], at, layer["facets"], layer["two_scales"] + 2 * is_bedded
        arrays = {f"layer_{name}": call("PackedVector4Array", values) for name, values in rows.items()}
        return arrays | {"layer_count": len(layers)}

    def _photo(self) -> dict[str, Any]:
        if not (photo := self._manifest["photo"]):
            return {}
        layers = [each for each in self._manifest["layers"] if each["vertex_channel"] >= 0]
        means = [value for layer in layers for value in (*layer["mean_albedo"], float(layer["takes_photo"]))]
        return {f"photo_{name}": photo[name] for name in ("strength", "brightness", "edge", "fray")} | {
            "photo_map": self._scene.file("Texture2D", photo["file"]),
            "photo_box": call("Vector4", photo["box"]),
            "photo_upness": call("Vector2", photo["upness"]),
            "layer_means": call("PackedVector4Array", means),
        }

    def plants(self) -> dict[str, Raw]:
        """By the names that they have in the models' files."""
        instances = self._manifest["instances"]
        if not (textures := instances["textures"]):
            return {}
        meadow: dict[str, Any] = next(
            (each for each in self._manifest["layers"] if each["number"] == instances["grass_layer"]), {}
        )
        shared = {"wind": float(instances["wind"])}
        own = {
            "foliage": {"variation_scale": self._manifest["palette"]["variation_scale"]}
            | {name: meadow[name] for name in ("variation", "mottle") if name in meadow},
            "solid": {"rock_scale": float(textures["rock_scale"])},
        }
        return {
            name: self.shaded(
                kind,
                shared | own[kind] | {"surface": surface, "pattern": self._scene.file("Texture2D", textures[image])},
            )
            for name, (kind, surface, image) in SURFACES.items()
        }
