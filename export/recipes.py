"""Digests of all that a tile's files depend on, so that a rerun can skip what has not changed."""

import hashlib
import json
from typing import Any

from ..core.field.field import Field
from ..core.formats.version import VERSION
from .options import MeshOptions
from .tile_job import Source, TileJob

_BAKER = 1  # raise this when the same world should give different files


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, default=repr).encode()).hexdigest()[:24]


def _values(group: Any) -> list[Any]:
    """A palette's properties, with images by their content."""
    values: list[Any] = []
    for each in group.bl_rna.properties:
        value = getattr(group, each.identifier)
        if each.type == "COLLECTION":
            values.append([_values(item) for item in value])
        elif each.identifier.startswith("packed"):
            values.append(value and value.packed_file and hashlib.sha256(value.packed_file.data).hexdigest())
        elif each.type != "POINTER" and each.identifier != "active":
            values.append(list(value) if getattr(each, "is_array", False) else value)
    return values


def palette_recipe(terrain: Any) -> str:
    return digest(_values(terrain.karst.palette))


def shared_recipe(source: Source, options: MeshOptions) -> str:
    land = source.field.landscape
    look = (
        palette_recipe(source.terrain)
        if options.material == "textures"
        else source.style.colours * (options.material == "colours")
    )
    elevation = land.elevation and land.elevation.digest
    return digest(
        _BAKER,
        VERSION,
        land.to_dict(),
        elevation,
        source.field.resolution.to_dict(),
        options.replace(backend="cpu").to_dict(),
        look,
    )


def tile_recipe(field: Field, shared: str, job: TileJob) -> str:
    x0, y0, x1, y1 = job.tile.x0 - 1, job.tile.y0 - 1, job.tile.x1 + 1, job.tile.y1 + 1
    reach = round(field.ceiling / field.voxel_size)
    edits = field.digest(field.stamps((x0, y0, -reach), (x1, y1, reach)))
    return digest(shared, job.label, job.tile, job.floor, job.weight_sets, edits)
