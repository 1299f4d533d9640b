"""The materials of an Unreal level. Each is one Custom node, but for that of baked textures."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import unreal

from .unreal_assets import TEXTURE_KINDS, Library
from .unreal_bake import DAYLIGHT_INDEX, SOIL_INDEX, TINT_INDEX, BuildError, short_name
from .unreal_shaders import SURFACES, Shader, ground_shader, surface_shader, tint_shader, water_shader, wind_shader

_EDITING = unreal.MaterialEditingLibrary
_SCALAR, _VECTOR = unreal.CustomMaterialOutputType.CMOT_FLOAT1, unreal.CustomMaterialOutputType.CMOT_FLOAT3
# By their names in the shaders: a node's class, its settings, and its output.
_INPUTS: dict[str, tuple[Any, dict[str, Any], str]] = {
    "Position": (unreal.MaterialExpressionWorldPosition, {}, ""),
    "Facing": (unreal.MaterialExpressionVertexNormalWS, {}, ""),
    "ToCamera": (unreal.MaterialExpressionCameraVectorWS, {}, ""),
    "Colour": (unreal.MaterialExpressionVertexColor, {}, ""),
    "Alpha": (unreal.MaterialExpressionVertexColor, {}, "A"),
    "Seconds": (unreal.MaterialExpressionTime, {}, ""),
    "Soil": (unreal.MaterialExpressionPerInstanceCustomData3Vector, {"data_index": SOIL_INDEX}, ""),
    "Tint": (
        unreal.MaterialExpressionPerInstanceCustomData,
        {"data_index": TINT_INDEX, "const_default_value": 0.5},
        "",
    ),
    "Daylight": (
        unreal.MaterialExpressionPerInstanceCustomData,
        {"data_index": DAYLIGHT_INDEX, "const_default_value": 1.0},
        "",
    ),
    **{f"Uv{n}": (unreal.MaterialExpressionTextureCoordinate, {"coordinate_index": n}, "") for n in range(8)},
}
_DERIVATIVES = {"PositionDx": unreal.MaterialExpressionDDX, "PositionDy": unreal.MaterialExpressionDDY}
_OUTPUTS = {
    "OutNormal": (_VECTOR, unreal.MaterialProperty.MP_NORMAL),
    "OutRoughness": (_SCALAR, unreal.MaterialProperty.MP_ROUGHNESS),
    "OutSpecular": (_SCALAR, unreal.MaterialProperty.MP_SPECULAR),
    "OutOcclusion": (_SCALAR, unreal.MaterialProperty.MP_AMBIENT_OCCLUSION),
    "OutSubsurface": (_VECTOR, unreal.MaterialProperty.MP_SUBSURFACE_COLOR),
    "OutMask": (_SCALAR, unreal.MaterialProperty.MP_OPACITY_MASK),
    "OutOpacity": (_SCALAR, unreal.MaterialProperty.MP_OPACITY),
}
_BAKED_OUTPUTS = {
    "albedo": {"RGB": unreal.MaterialProperty.MP_BASE_COLOR},
    "normal": {"RGB": unreal.MaterialProperty.MP_NORMAL},
    "orm": {"R": unreal.MaterialProperty.MP_AMBIENT_OCCLUSION, "G": unreal.MaterialProperty.MP_ROUGHNESS},
}


def _struct(kind: Any, **values: Any) -> Any:
    made = kind()
    made.set_editor_properties(values)
    return made


class _Graph:
    """A material's nodes, made anew."""

    def __init__(self, library: Library, name: str, settings: dict[str, Any]) -> None:
        self._library = library
        self._material = library.found_or_made("Materials", name, unreal.Material, unreal.MaterialFactoryNew())
        # Unreal deletes them from the list that it is going through, so one call leaves some.
        for _ in range(_EDITING.get_num_material_expressions(self._material)):
            _EDITING.delete_all_material_expressions(self._material)
        self._material.set_editor_properties(settings)

    def node(self, kind: Any, **settings: Any) -> Any:
        node = _EDITING.create_material_expression(self._material, kind)
        for name, value in settings.items():
            node.set_editor_property(name, value)
        return node

    def link(self, source: Any, output: str, target: Any, pin: str) -> None:
        if not _EDITING.connect_material_expressions(source, output, target, pin):
            raise BuildError(f"Unreal could not connect the input '{pin}' in {self._material.get_name()}.")

    def show(self, source: Any, output: str, target: Any) -> None:
        if not _EDITING.connect_material_property(source, output, target):
            raise BuildError(f"Unreal could not connect the output '{output}' in {self._material.get_name()}.")

    def through(self, kind: Any, source: Any) -> Any:
        node = self.node(kind)
        self.link(source, "", node, "")
        return node

    def custom(self, shader: Shader, **nodes: Any) -> Any:
        """`nodes` are further inputs. What the code returns is left for the caller to connect."""
        names = shader.names()
        inputs = {name: (self.node(kind, **own), pin) for name, (kind, own, pin) in _INPUTS.items() if name in names}
        nodes |= {
            name: self.through(kind, inputs["Position"][0]) for name, kind in _DERIVATIVES.items() if name in names
        }
        for name, (file, kind) in shader.textures.items():
            # Streaming goes by a mesh's UVs, which say nothing of how a Custom node maps a texture.
            texture = self._library.texture(file, kind, streams=False)
            nodes[name] = self.node(
                unreal.MaterialExpressionTextureObject, texture=texture, sampler_type=TEXTURE_KINDS[kind][1]
            )
        inputs |= {name: (node, "") for name, node in nodes.items()}
        outputs = [name for name in _OUTPUTS if name in names]
        custom = self.node(
            unreal.MaterialExpressionCustom,
            code=shader.code,
            output_type=_VECTOR,
            inputs=[_struct(unreal.CustomInput, input_name=name) for name in inputs],
            additional_outputs=[
                _struct(unreal.CustomOutput, output_name=name, output_type=_OUTPUTS[name][0]) for name in outputs
            ],
        )
        for name, (node, pin) in inputs.items():
            self.link(node, pin, custom, name)
        for name in outputs:
            self.show(custom, name, _OUTPUTS[name][1])
        return custom

    def shade(self, shader: Shader, **nodes: Any) -> None:
        self._material.set_editor_property("tangent_space_normal", "OutNormal" not in shader.names())
        self.show(self.custom(shader, **nodes), "", unreal.MaterialProperty.MP_BASE_COLOR)

    def sway(self, shader: Shader) -> None:
        node = self.custom(shader)
        node.set_editor_property("description", "Wind")
        # Before 5.6, Python cannot name this output.
        if (offset := getattr(unreal.MaterialProperty, "MP_WORLD_POSITION_OFFSET", None)) is not None:
            self.show(node, "", offset)
        else:
            name = self._material.get_name()
            unreal.log_warning(f"Karst: for wind, connect the Wind node of {name} to its World Position Offset.")

    def finished(self) -> Any:
        _EDITING.layout_material_expressions(self._material)
        _EDITING.recompile_material(self._material)
        return self._material


class Materials:
    """Each is made when it is first asked for."""

    def __init__(self, library: Library) -> None:
        self._library, self._bake = library, library.bake
        self._made: dict[str, Any] = {}

    def _once(self, name: str, settings: dict[str, Any], fill: Callable[[_Graph], None]) -> Any:
        if name not in self._made:
            graph = _Graph(self._library, name, settings)
            fill(graph)
            self._made[name] = graph.finished()
        return self._made[name]

    def ground(self, lod: dict[str, Any]) -> Any:
        if lod["material"] == "textures":
            return self._baked(lod["maps"])
        return self._once("M_Ground", {}, lambda graph: graph.shade(ground_shader(self._bake)))

    def _baked(self, maps: dict[str, str]) -> Any:
        name = f"MI_{short_name(self._bake, maps['albedo'].removesuffix('_albedo.png'))}"
        if name in self._made:
            return self._made[name]
        textures = {kind: self._library.texture(maps[kind], kind, streams=True) for kind in _BAKED_OUTPUTS}

        def fill(graph: _Graph) -> None:
            for kind, outputs in _BAKED_OUTPUTS.items():
                node = graph.node(
                    unreal.MaterialExpressionTextureSampleParameter2D,
                    parameter_name=kind,
                    texture=textures[kind],
                    sampler_type=TEXTURE_KINDS[kind][1],
                    # Or a tile's border would take in texels from its far side.
                    sampler_source=unreal.SamplerSourceMode.SSM_CLAMP_WORLD_GROUP_SETTINGS,
                )
                for pin, target in outputs.items():
                    graph.show(node, pin, target)
            graph.show(graph.node(unreal.MaterialExpressionConstant, r=0.15), "", unreal.MaterialProperty.MP_SPECULAR)

        factory = unreal.MaterialInstanceConstantFactoryNew()
        instance = self._library.found_or_made("Materials", name, unreal.MaterialInstanceConstant, factory)
        _EDITING.set_material_instance_parent(instance, self._once("M_BakedGround", {}, fill))
        for kind, texture in textures.items():
            _EDITING.set_material_instance_texture_parameter_value(instance, kind, texture)
        _EDITING.update_material_instance(instance)
        self._made[name] = instance
        return instance

    def surface(self, material: str) -> Any:
        """By its name in the files of the built-in models."""
        is_foliage = SURFACES[material][0] == "foliage"
        settings: dict[str, Any] = {"used_with_instanced_static_meshes": True}
        if is_foliage:
            settings |= {"two_sided": True, "shading_model": unreal.MaterialShadingModel.MSM_TWO_SIDED_FOLIAGE}
        if material == "Karst_Cards":
            settings |= {"blend_mode": unreal.BlendMode.BLEND_MASKED, "opacity_mask_clip_value": 0.5}

        def fill(graph: _Graph) -> None:
            nodes = {}
            if is_foliage:
                tint = graph.custom(tint_shader(self._bake, material))
                nodes["Tinted"] = graph.through(unreal.MaterialExpressionVertexInterpolator, tint)
            graph.shade(surface_shader(self._bake, material), **nodes)
            if self._bake.manifest["instances"]["wind"] and (is_foliage or material == "Karst_Bark"):
                graph.sway(wind_shader(self._bake))

        return self._once(f"M_{material.removeprefix('Karst_')}", settings, fill)

    def water(self, is_sea: bool) -> Any:
        settings = {
            "blend_mode": unreal.BlendMode.BLEND_TRANSLUCENT,
            "translucency_lighting_mode": unreal.TranslucencyLightingMode.TLM_SURFACE_PER_PIXEL_LIGHTING,
            "screen_space_reflections": True,
            "two_sided": True,
        }
        name = "M_Sea" if is_sea else "M_Water"
        return self._once(name, settings, lambda graph: graph.shade(water_shader(self._bake, is_sea)))
