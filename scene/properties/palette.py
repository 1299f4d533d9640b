"""The properties of a terrain's palette."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ..common.change_tracking import is_quiet, on_setting, settings_changed
from ..materials.built_in_layers import SOURCES, layer_title


def on_look(group: Any, _context: Any) -> None:
    """Shaders are updated here and not from the timer, so that the undo step holds them."""
    if not is_quiet():
        from ..materials.materials import Materials

        Materials(group.id_data).update()
        settings_changed(group.id_data)


def _on_maps(layer: Any, context: Any) -> None:
    if not is_quiet():
        from ..materials.palette import repack

        repack(layer)
        on_look(layer, context)


def _map(name: str, description: str) -> Any:
    return PointerProperty(type=bpy.types.Image, name=name, description=description, update=_on_maps)


def _channel(of: str) -> Any:
    names = {"R": "Red", "G": "Green", "B": "Blue", "A": "Alpha"}
    return EnumProperty(
        name=f"{of.title()} Channel",
        description=f"Which channel of its image holds the {of}. Red suits a grey image",
        items=[(letter, name, f"The {name.lower()} channel") for letter, name in names.items()],
        update=_on_maps,
    )


def _invert(of: str, description: str) -> Any:
    return BoolProperty(name=f"Invert {of.title()}", description=description, update=_on_maps)


def _slider(name: str, description: str, default: float, low: float, high: float, **options: Any) -> Any:
    options = {"subtype": "FACTOR"} | options
    return FloatProperty(
        name=name, description=description, default=default, min=low, max=high, update=on_look, **options
    )


def _length(name: str, description: str, default: float, low: float, high: float) -> Any:
    return _slider(name, description, default, low, high, subtype="DISTANCE", unit="LENGTH")


class KarstLayer(bpy.types.PropertyGroup):
    name: StringProperty(name="Name", description="The layer's name")
    number: IntProperty(name="Number", description="What paint and biome rules call this layer. Reordering keeps it")
    source: EnumProperty(
        name="Maps",
        description="Where the layer's maps come from",
        items=[("images", "Images", "Your own images; empty slots are neutral")]
        + [(name, layer_title(name), f"The built-in {layer_title(name).lower()} maps") for name in SOURCES],
        update=_on_maps,
    )
    albedo_map: _map("Albedo", "Base colour")
    normal_map: _map("Normal", "Tangent-space normals")
    roughness_map: _map("Roughness", "Roughness, multiplied by the slider")
    occlusion_map: _map("Occlusion", "Ambient occlusion")
    height_map: _map("Height", "Heights, for blending and parallax")
    roughness_channel: _channel("roughness")
    roughness_invert: _invert("roughness", "The image holds gloss or smoothness, in which white is smooth")
    occlusion_channel: _channel("occlusion")
    occlusion_invert: _invert("occlusion", "White is occluded in the image")
    height_channel: _channel("height")
    height_invert: _invert("height", "The image holds depth, in which white is low")
    normal_format: EnumProperty(
        name="Normal Format",
        description="Which way the normal map's green points",
        items=[("opengl", "OpenGL", "Green is up"), ("directx", "DirectX", "Green is down")],
        update=on_look,
    )
    tint: FloatVectorProperty(
        name="Tint",
        description="Multiplies the albedo",
        subtype="COLOR",
        default=(1, 1, 1),
        min=0,
        soft_max=2,
        update=on_look,
    )
    colour: FloatVectorProperty(
        name="Solid Colour",
        description="The layer's colour in Solid view",
        subtype="COLOR",
        default=(0.5,) * 3,
        min=0,
        max=1,
        update=on_setting,
    )
    scale: _length("Repeat Size", "Width of one repeat of the maps", 4, 0.01, 10_000)
    roughness: _slider("Roughness", "Roughness, or the multiplier of its map", 1, 0, 2, soft_max=1)
    normal_strength: _slider("Normal Strength", "How much the normal map bends the light", 1, 0, 2)
    occlusion_strength: _slider("Occlusion", "How much the occlusion map darkens", 1, 0, 1)
    height_strength: _slider("Height Strength", "How much the height map counts where layers meet", 1, 0, 2)
    parallax_depth: _length("Parallax Depth", "Depth from the top of the height map to its bottom", 0.05, 0, 10)
    variation: _slider("Variation", "Large patches of light and hue that hide tiling", 0.5, 0, 2)
    mottle: _slider("Mottle", "Patches and hummocks a few metres wide, for ground that is too even", 0, 0, 2)
    facets: BoolProperty(name="Facets", description="Break far rock into sharp faces and dark clefts", update=on_look)
    facet_strength: _slider("Facet Strength", "How much the facets differ in tilt and tone", 1, 0, 2)
    two_scales: BoolProperty(
        name="Two Scales",
        description="Mix in a far larger repeat of the maps, for cliffs seen from afar",
        update=on_look,
    )
    packed_colour: PointerProperty(type=bpy.types.Image, options={"HIDDEN"})
    packed_surface: PointerProperty(type=bpy.types.Image, options={"HIDDEN"})
    has_heights: BoolProperty(options={"HIDDEN"})


class KarstPalette(bpy.types.PropertyGroup):
    layers: CollectionProperty(type=KarstLayer, name="Layers")
    active: IntProperty(name="Active Layer", description="The layer that is shown below, and that brushes lay down")
    blend_sharpness: _slider("Layer Edges", "How abruptly one layer gives way to the next", 3, 1, 16)
    height_blend: _slider("Height Blend", "How far the higher layer cuts through the lower", 0.5, 0, 1)
    variation_scale: _length("Variation Scale", "Width of the largest patches of variation", 90, 1, 10_000)
    wet_band: _length("Wet Band", "How far above the sea the shore is dark and glossy", 0, 0, 20)
    surf: _length("Surf", "The depth of the sea down to which lines of foam follow the shore", 0, 0, 20)
    # Off in the files that were saved without it, which keep their look. A new terrain turns it on.
    far_maps: BoolProperty(
        name="Far Maps",
        description="Shade far ground from maps of its normals and layers that are finer than its meshes",
        update=on_look,
    )
    triplanar: BoolProperty(
        name="Triplanar",
        description="Map from three sides, so that cliffs are not streaked",
        default=True,
        update=on_look,
    )
    triplanar_sharpness: _slider("Side Edges", "How abruptly one side gives way to the next", 8, 1, 32)
    parallax: BoolProperty(
        name="Parallax", description="Give height maps depth near the viewer", default=True, update=on_look
    )
    parallax_min_steps: IntProperty(
        name="Min Steps",
        description="Steps when looking straight at the ground",
        default=3,
        min=1,
        max=16,
        update=on_look,
    )
    parallax_max_steps: EnumProperty(
        name="Max Steps",
        description="Steps at a grazing angle. Changing this compiles the shaders again",
        items=[(str(count), str(count), f"{count} steps") for count in (4, 8, 16)],
        default="4",
        update=on_look,
    )
    parallax_distance: _length("Fade Distance", "Parallax is gone at this distance", 40, 0.1, 100_000)
