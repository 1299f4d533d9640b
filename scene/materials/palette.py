"""Adding, removing and loading the layers of a palette."""

import os
from collections.abc import Collection, Sequence
from typing import Any

import bpy

from ...core.base.arrays import Array
from ...core.base.errors import KarstError
from ...core.base.units import PALETTE_SIZE
from ...core.settings.biomes import NAMED_RULES
from ...core.settings.layers import GRAVEL
from ...shaders.image_cache import built_in, built_in_name
from ...shaders.packing import GREY_MAPS, MAPS, ROLES, pack
from ...shaders.pixels import stored_channel, stored_map, thumbnail
from ..common.change_tracking import quietly, settings_changed
from ..common.keyframes import remove_entry
from .built_in_layers import LAYER_DEFAULTS, SOURCES, layer_title
from .materials import Materials, check_has_layers
from .plants import repair_plants


def add_default_layers(obj: Any) -> None:
    with quietly():
        obj.karst.palette.far_maps = True
        for source in SOURCES[:GRAVEL]:  # scripts count on the numbers that follow these six
            repack(new_layer(obj.karst.palette, layer_title(source), source=source, **LAYER_DEFAULTS[source]))
    obj.karst.palette.active = 0


def free_number(palette: Any) -> int:
    free = set(range(PALETTE_SIZE)) - {layer.number for layer in palette.layers}
    if not free:
        raise KarstError(f"The palette has {PALETTE_SIZE} layers, which is the limit; remove one first.")
    return min(free)


def new_layer(palette: Any, name: str, **values: Any) -> Any:
    """It has no packed images yet."""
    number = free_number(palette)
    layer = palette.layers.add()
    layer.name = name
    layer.number = number
    for key, value in values.items():
        setattr(layer, key, value)
    palette.active = len(palette.layers) - 1
    return layer


def add_layer(obj: Any, name: str = "Layer", **values: Any) -> Any:
    with quietly():
        layer = new_layer(obj.karst.palette, name, **values)
        repack(layer)
    Materials(obj).update()
    settings_changed(obj)
    return layer


def take_back_last_layer(obj: Any) -> None:
    """Undo `add_layer`."""
    layers = obj.karst.palette.layers
    layers.remove(len(layers) - 1)
    Materials(obj).update()
    settings_changed(obj)


def active_layer(obj: Any) -> Any:
    palette = obj.karst.palette
    check_has_layers(palette)
    return palette.layers[min(max(palette.active, 0), len(palette.layers) - 1)]


def _has_its_images(layer: Any) -> bool:
    packed = layer.packed_colour, layer.packed_surface
    if layer.source != "images":
        return all(built_in_name(image) == layer.source for image in packed)
    has_maps = any((image := getattr(layer, f"{name}_map")) and image.size[0] for name in MAPS if not any(packed))
    return not has_maps and not any(map(built_in_name, packed))


def _repack_stale(obj: Any) -> None:
    check_has_layers(obj.karst.palette)
    with quietly():
        for layer in obj.karst.palette.layers:
            if not _has_its_images(layer):
                repack(layer)


def update_palette(obj: Any) -> None:
    """Bring the shaders in line with values that have changed without an update, as keyframed ones do."""
    _repack_stale(obj)
    Materials(obj).update()


def repair_palette(obj: Any) -> None:
    """As `update_palette`, and make again the images and node groups that have been deleted."""
    _repack_stale(obj)
    Materials(obj).repair()
    repair_plants(obj)


def _is_on_disk(image: Any) -> bool:
    return os.path.isfile(bpy.path.abspath(image.filepath, library=image.library))


def reload_images(layer: Any) -> None:
    if missing := missing_images(layer):
        raise KarstError(f"Cannot read {', '.join(missing)}; the layer keeps the maps that it had.")
    for name in MAPS:
        image = getattr(layer, f"{name}_map")
        if image and image.source == "FILE" and not image.is_dirty and _is_on_disk(image):
            image.reload()


def biome_rules(obj: Any) -> list[Any]:
    biomes = obj.karst.landscape.biomes
    return [*(getattr(biomes, name) for name in NAMED_RULES), *biomes.rules]


def remove_layer(obj: Any, layer: Any) -> None:
    """The caller takes its paint off. Rules that had only it move to the first layer, and shapes to none."""
    palette = obj.karst.palette
    if len(palette.layers) == 1:
        raise KarstError("A palette needs one layer at least.")
    number = layer.number
    index = palette.layers[:].index(layer)
    for shape in obj.karst.shapes:
        if shape.layer == number:
            shape.layer = -1
    remove_entry(palette.layers, index)
    palette.active = min(index, len(palette.layers) - 1)
    for rule in biome_rules(obj):
        if rule.layer == number:
            rule.layer = palette.layers[0].number
    for rule in obj.karst.scatter_rules:
        if number in rule.layers:
            rule.layers = set(rule.layers) - {number} or {palette.layers[0].number}
    Materials(obj).update()
    settings_changed(obj)


def missing_images(layer: Any) -> list[str]:
    images = [getattr(layer, f"{name}_map") for name in MAPS] if layer.source == "images" else []
    return [
        image.name
        for image in images
        if image and image.source == "FILE" and not image.packed_file and not (_is_on_disk(image) and image.size[0])
    ]


def keep_channels_apart(layer: Any) -> None:
    """Stop Blender from dropping the alpha of a packed map, or multiplying the other channels by it."""
    for name in GREY_MAPS:
        image = getattr(layer, f"{name}_map")
        is_packed = image and getattr(layer, f"{name}_channel") != "R"
        # The change reads the file again, which would lose unsaved paint.
        can_change = is_packed and image.source == "FILE" and image.is_editable and not image.is_dirty
        if can_change and image.alpha_mode != "CHANNEL_PACKED":
            image.alpha_mode = "CHANNEL_PACKED"


def map_values(layer: Any, name: str) -> Array:
    image = getattr(layer, f"{name}_map")
    if name not in GREY_MAPS:
        return stored_map(image, name)
    values = stored_channel(image, getattr(layer, f"{name}_channel"))
    return 1 - values if getattr(layer, f"{name}_invert") else values


def repack(layer: Any) -> None:
    """Make the layer's two images from its maps. A map that cannot be read counts as empty."""
    if layer.source == "images":
        keep_channels_apart(layer)
        images = {name: getattr(layer, f"{name}_map") for name in MAPS}
        maps = {name: map_values(layer, name) for name, image in images.items() if image and image.size[0]}
        use_packed(layer, [pack(layer.name, role, maps) for role in ROLES], maps)
    else:
        use_packed(layer, built_in(layer.source), ["height"])
        if not (layer.packed_colour.preview and layer.packed_colour.preview.is_icon_custom):
            thumbnail(layer.packed_colour)


def use_packed(layer: Any, images: Sequence[Any], maps: Collection[str]) -> None:
    """Give a layer its two images, and take its swatch from them if `maps` names an albedo."""
    before = layer.packed_colour, layer.packed_surface
    layer.packed_colour, layer.packed_surface = images
    layer.has_heights = "height" in maps
    if "albedo" in maps:
        layer.colour = thumbnail(layer.packed_colour) * tuple(layer.tint)
    for image in before:
        if image and image not in images:
            image.buffers_free()


def describe_maps(layer: Any) -> str:
    """Which file each of a layer's maps is, and how it is read."""
    images = {name: image for name in MAPS if (image := getattr(layer, f"{name}_map"))}
    parts = []
    for name, image in images.items():
        notes = []
        if name == "normal":
            notes.append(layer.bl_rna.properties["normal_format"].enum_items[layer.normal_format].name)
        elif name in GREY_MAPS:
            channel = getattr(layer, f"{name}_channel")
            is_shared = list(images.values()).count(image) > 1
            if channel != "R" or is_shared:
                notes.append(f"channel {channel}")
            if getattr(layer, f"{name}_invert"):
                notes.append("inverted")
        file = bpy.path.basename(image.filepath) or image.name
        parts.append(f"{name} from {file} ({', '.join(notes)})" if notes else f"{name} from {file}")
    return "; ".join(parts)
