"""Adding a shape."""

from typing import Any

import bpy

from ...core.base.errors import KarstError, brief
from ...core.settings.shapes import CURVE_MODES, ShapeOptions
from ..common import change_tracking, runtime_data
from ..common.viewer import is_plain
from ..properties import generate
from ..properties.shapes import shaping_objects
from ..runtime.live_terrain import LiveTerrain
from ..sources.mesh_geometry import is_as_stored
from ..sources.tracker import gather, make, present, source_hash, stamp_of
from ..storage.shape_list import new_item
from ..storage.world_records import check_editable

_FOR_CURVES = {"project": "road", "subtract": "tunnel"}


def _is_bare_curve(obj: Any) -> bool:
    return obj.type == "CURVE" and not ((geometry := obj.evaluated_geometry()).mesh and geometry.mesh.polygons)


def add_shape(live: LiveTerrain, source: Any, automatic: bool = True, wire: bool = False, **values: Any) -> Any:
    """The list's new entry. Nothing is added if the source cannot be used."""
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
        objects = present(objects, depsgraph)
    if not objects:
        raise KarstError(f"{source.name} cannot shape the ground: it is empty, disabled or not in this view layer.")
    if options.mode in _FOR_CURVES and all(map(_is_bare_curve, objects)):
        options = options.replace(mode=_FOR_CURVES[options.mode])
    field = live.current_field() if options.follows_ground else live.state.for_sampling_shapes()
    geometry = gather(terrain, source.name, objects, options, depsgraph)
    _, shape, records = make("", field, source.name, geometry, options)
    item = new_item(terrain, source.name)
    setattr(item, "object" if is_object else "collection", source)
    generate.write_settings(item, options)
    item.automatic = bool(automatic)
    live.state.shapes.put(
        item, stamp_of(source_hash(item.key, field, geometry, options), shape, options), shape, records
    )
    change_tracking.settings_changed(terrain)
    if wire:
        item.wire = True
    return item
