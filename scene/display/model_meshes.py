"""Writing the built-in plants and rocks into Blender meshes."""

import functools
from typing import Any, NamedTuple

import numpy as np

from ...core.base.arrays import Array
from ...core.base.quads import edges_of
from ...core.models.library import models_of, surfaces_of
from ...core.models.model import Model, Surface, joined
from ...core.settings.scatter_kinds import LODS
from ...shaders.plants import SOLID_GAIN
from ...shaders.triplanar import POSITION
from .upload import COLOUR, UV_MAP, activate, set_attribute, write_faces

MODEL, SWAY = "karst_model", "karst_sway"
_VARIANT_SHIFT = 3.7  # metres, so that each rock wears a different part of the maps


class _Buffers(NamedTuple):
    model: Model
    edges: Array
    corner_edges: Array
    numbers: Array  # of the model that each triangle belongs to
    slots: Array


@functools.cache
def _buffers(kind: str) -> _Buffers:
    models = [model for levels in models_of(kind) for model in levels]
    whole = joined(models)
    is_foliage = np.zeros(len(whole.positions), bool)
    is_foliage[whole.triangles[np.isin(whole.surfaces, (Surface.CARDS, Surface.LEAVES))]] = True
    whole.colours[is_foliage] *= SOLID_GAIN
    edges, corner_edges = edges_of(whole.triangles)
    numbers = np.repeat(np.arange(len(models)), [len(model.triangles) for model in models])
    slots = np.zeros(len(Surface), int)
    slots[list(surfaces_of(kind))] = range(len(surfaces_of(kind)))
    return _Buffers(whole, *(each.astype(np.int32) for each in (edges, corner_edges, numbers, slots[whole.surfaces])))


def write_models(mesh: Any, kind: str) -> None:
    """Fill a mesh with all of a kind's models, at the origin. Faces say which: `variant * LODS + lod`."""
    model, edges, corner_edges, numbers, slots = _buffers(kind)
    corners = model.triangles.reshape(-1)
    write_faces(mesh, model.positions, edges, corners, corner_edges, 3)
    set_attribute(mesh, "custom_normal", "FLOAT_VECTOR", "POINT", model.normals)
    set_attribute(mesh, UV_MAP, "FLOAT2", "CORNER", model.uvs.take(corners, axis=0))
    set_attribute(mesh, COLOUR, "FLOAT_COLOR", "POINT", np.pad(model.colours, ((0, 0), (0, 1)), constant_values=1))
    set_attribute(mesh, SWAY, "FLOAT", "POINT", model.sway)
    set_attribute(mesh, MODEL, "INT", "FACE", numbers)
    set_attribute(mesh, "material_index", "INT", "FACE", slots)
    if {Surface.ROCK, Surface.CALCITE}.intersection(surfaces_of(kind)):
        places = model.positions.copy()
        places[model.triangles] += (numbers // LODS)[:, None, None] * _VARIANT_SHIFT
        set_attribute(mesh, POSITION, "FLOAT_VECTOR", "POINT", places)
    activate(mesh, COLOUR, COLOUR)
