"""Sampling a shape from its source objects."""

import hashlib
from typing import Any

import numpy as np

from ...core.base.errors import KarstError
from ...core.field.edits.shape_stack import Shape
from ...core.field.snapshot import Field
from ...core.settings.shapes import CURVE_MODES, ShapeOptions
from ...core.shapes.build import make_shape, natural_shift, refusal
from ...core.shapes.geometry import Geometry
from ...core.shapes.surroundings import surroundings_key
from ...core.worldfile.shape_records import shape_records
from ..common.matrices import inverse
from ..properties import generate
from .curve_geometry import curve_geometry
from .mesh_geometry import mesh_geometry, placement

SampledShape = tuple[str, Shape, dict[str, bytes]]


def name_of(item: Any) -> str:
    return str((item.object or item.collection or item).name)


def evaluated_sources(objects: list[Any], depsgraph: Any) -> list[Any]:
    """The evaluated objects. One that is deleted, disabled or excluded shapes nothing; one that is hidden does."""
    in_layer = depsgraph.view_layer.objects
    found = (obj.evaluated_get(depsgraph) for obj in objects if not obj.hide_viewport and obj.name in in_layer)
    return [obj for obj in found if obj.is_evaluated]


def source_geometry(terrain: Any, name: str, objects: list[Any], options: ShapeOptions, depsgraph: Any) -> Geometry:
    """Without a depsgraph, the objects are originals that evaluation would leave as they are."""
    into = inverse(terrain.name, placement(terrain.evaluated_get(depsgraph) if depsgraph else terrain))
    try:
        return curve_geometry(objects, into, depsgraph) if options.mode in CURVE_MODES else mesh_geometry(objects, into)
    except KarstError as error:
        raise refusal(name, error) from None
    except TypeError:  # Blender's word for geometry that this depsgraph has passed over
        raise refusal(name, KarstError("Blender has not evaluated it; make it visible.")) from None


def source_hash(key: str, field: Field, geometry: Geometry, options: ShapeOptions) -> str:
    digest = hashlib.sha256(repr((key, options, natural_shift(options.resolution or field.voxel_size))).encode())
    for array in geometry:
        digest.update(b"" if array is None else np.ascontiguousarray(array).data)
    if options.follows_ground:
        digest.update(surroundings_key(field, geometry.points, options).encode())
    if options.roughness:
        digest.update(repr((field.landscape.bedrock.without_colour, field.landscape.seed)).encode())
    return digest.hexdigest()[:24]


def stored_hash(hashed: str, shape: Shape, options: ShapeOptions) -> str:
    """Sculpting changes what a source gives on the ground, so the hash alone would not tell two such shapes apart."""
    return f"{hashed}:{shape.hash:x}" if options.follows_ground else hashed


def follows_ground(item: Any) -> bool:
    return (item.drape or item.graded) and generate.read_settings(ShapeOptions, item).follows_ground


def sample_shape(hashed: str, field: Field, name: str, geometry: Geometry, options: ShapeOptions) -> SampledShape:
    shape = make_shape(field, name, geometry, options)
    return stored_hash(hashed, shape, options), shape, dict(shape_records(shape))
