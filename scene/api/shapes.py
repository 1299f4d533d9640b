"""Adding a shape to a terrain's list."""

import functools
from typing import Any

import bpy
from numpy.typing import ArrayLike

from ...core.base.errors import KarstError, brief
from ...core.base.steps import Steps, on_thread
from ...core.settings.shapes import CURVE_MODES, ShapeOptions
from ..common import change_tracking, runtime_data
from ..common.linking import check_editable
from ..common.matrices import is_plain
from ..display.homes import own_collections
from ..materials.palette import take_back_last_layer
from ..materials.preset_layers import built_in_number
from ..properties import generate
from ..properties.shapes import shaping_objects
from ..runtime.live_terrain import LiveTerrain
from ..sources.mesh_geometry import is_as_stored
from ..sources.shape_sampling import evaluated_sources, sample_shape, source_geometry, source_hash, stored_hash
from ..storage.shape_list import new_item

_LAYERS = {"road": "dirt", "river": "gravel"}
_FOR_CURVES = {"project": "road", "subtract": "tunnel"}


def _is_bare_curve(obj: Any) -> bool:
    return obj.type == "CURVE" and not ((geometry := obj.evaluated_geometry()).mesh and geometry.mesh.polygons)


def adding_shape(
    live: LiveTerrain, source: Any, automatic: bool = True, wire: bool = False, **values: Any
) -> Steps[Any]:
    """Returns the list's new entry. Nothing is added if the source cannot be used."""
    terrain = live.state.object
    options = ShapeOptions().replace(**values)
    check_editable(terrain)
    if isinstance(source, bpy.types.ID) and not runtime_data.is_alive(source):
        raise KarstError("The shape's source has been deleted.")
    is_object = isinstance(source, bpy.types.Object)
    if not (is_object or isinstance(source, bpy.types.Collection)) or source.is_embedded_data:
        raise KarstError(f"{brief(source)} is not an object, or a collection other than the scene's own.")
    source = source.original
    if is_object and not shaping_objects([source]):
        raise KarstError(f"{source.name} cannot shape the ground: it is not a mesh or a curve.")
    objects = shaping_objects([source] if is_object else source.all_objects)
    depsgraph = None
    # Each new shape has Blender rebuild its whole depsgraph, so asking for that each time would be quadratic.
    if options.mode in CURVE_MODES or not (is_plain(terrain) and all(map(is_as_stored, objects))):
        depsgraph = bpy.context.evaluated_depsgraph_get()
        objects = evaluated_sources(objects, depsgraph)
    if not objects:
        raise KarstError(f"{source.name} cannot shape the ground: it is empty, disabled or not in this view layer.")
    if options.mode in _FOR_CURVES and all(map(_is_bare_curve, objects)):
        options = options.replace(mode=_FOR_CURVES[options.mode])
    field = live.current_field() if options.follows_ground else live.state.for_sampling_shapes()
    geometry = source_geometry(terrain, source.name, objects, options, depsgraph)
    sample = functools.partial(sample_shape, "", field, source.name, geometry, options)
    _, shape, records = yield from on_thread("new-shape", sample)
    item = new_item(terrain, source.name)
    setattr(item, "object" if is_object else "collection", source)
    generate.write_settings(item, options)
    item.automatic = bool(automatic)
    live.state.shapes.put(
        item, stored_hash(source_hash(item.key, field, geometry, options), shape, options), shape, records
    )
    change_tracking.settings_changed(terrain)
    if wire:
        item.wire = True
    return item


def usual_layer(terrain: Any, mode: str) -> int:
    """So that a new road or river can be seen. A full palette may have none."""
    try:
        return built_in_number(terrain, _LAYERS[mode]) if mode in _LAYERS else -1
    except KarstError:
        return -1


def adding_from_data(live: LiveTerrain, data: Any, place: ArrayLike, layer_of: str = "", **values: Any) -> Steps[Any]:
    """Give a new curve or mesh an object, and make a shape of it. Nothing is left if it is refused or cancelled.

    Unless the values name a layer, it has the usual one of the mode `layer_of`.
    """
    terrain = live.state.object
    layers = terrain.karst.palette.layers
    layer_count = len(layers)
    obj = bpy.data.objects.new(data.name, data)
    try:
        check_editable(terrain)
        obj.parent, obj.location, obj.show_in_front = terrain, place, True
        next(iter(own_collections(terrain)), bpy.context.scene.collection).objects.link(obj)
        if "layer" not in values:
            values["layer"] = usual_layer(terrain, layer_of)
        return (yield from adding_shape(live, obj, **values))
    except (KarstError, GeneratorExit):
        bpy.data.batch_remove([obj, data])
        if len(layers) > layer_count:
            take_back_last_layer(terrain)
        raise
