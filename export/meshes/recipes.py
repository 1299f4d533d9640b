"""Digests of all that each part of a tile is made from, so that a rerun can skip what has not changed."""

import math
from typing import Any

import numpy as np

from ...core.base.units import METRE
from ...core.caves.daylight import daylight_reach
from ...core.field.edits.densities import painted_hash
from ...core.scatter.placer import Placer
from ...core.settings.scatter_kinds import GROUND_COVER
from ...core.water.river_sheets import rows_near
from ...core.water.standing import all_rivers
from ...core.water.tile_sheets import waters_key
from ...core.worldfile.version import VERSION
from ...scene.materials.albedos import layer_albedos
from ..cache_keys import BAKE_VERSION, hash_parts, material_key, palette_key, photo_key
from ..jobs import GROUND, PLANTS, Source, TileJob
from ..options import MeshOptions

_NOT_OF_THE_GROUND = {"backend": "cpu", "plants": True, "ground_cover": True, "water": True, "one_file": False}
_WATER_REACH = 16.0  # metres beyond a tile at which its water's vertices may lie


def _look(source: Source, options: MeshOptions) -> Any:
    if options.material == "colours":
        return source.style.colours
    if options.material == "weights":
        return palette_key(source.terrain) if options.far_map else None
    custom = source.terrain.karst.material
    return palette_key(source.terrain), custom and material_key(custom)


class Recipes:
    """Call it with a job, for the recipe of each of its parts by that part's key."""

    def __init__(self, source: Source, options: MeshOptions) -> None:
        self._field = field = source.field
        land = field.landscape
        elevation = land.elevation and land.elevation.hash
        world = BAKE_VERSION, VERSION, land.to_dict(), elevation, field.caves.content_key, field.resolution.to_dict()
        self._world = hash_parts(world, options.engine, options.file_format)
        self._ground = hash_parts(options.replace(**_NOT_OF_THE_GROUND).to_dict(), _look(source, options))
        # A rule that is left out still keeps others away from its trunks.
        is_cover_out = not options.ground_cover
        rules = [
            each for each in field.scatter_rules if each.trunk or not (is_cover_out and each.source in GROUND_COVER)
        ]
        self._plants = hash_parts([rule.to_dict() for rule in rules], layer_albedos(source.terrain))
        self._reads_daylight = options.material == "weights"
        if photo := photo_key(source.terrain):
            self._reads_daylight |= options.material == "colours"  # a photo tints no ground under a roof
            self._plants = hash_parts(self._plants, photo)
            if options.material != "weights" or options.far_map:
                self._ground = hash_parts(self._ground, photo)
        self._plant_reach = Placer(field).reach / METRE + field.voxel_size if field.scatter_rules else 0

    def __call__(self, job: TileJob) -> dict[str, str]:
        area = np.reshape(job.tile.area(self._field.voxel_size), (2, 2))
        shared = self._world, job.label, job.tile, waters_key(self._field, area)
        return {job.key(part): hash_parts(shared, self._own(job, part)) for part in job.parts}

    def _own(self, job: TileJob, part: str) -> Any:
        if part == GROUND:
            # Whether a vertex has a roof depends on the ground a little way before it.
            reach = daylight_reach(self._field) if self._reads_daylight else 0
            return self._ground, job.floor, job.layers, self._edits(job, reach)
        if part == PLANTS:
            reach = max(self._plant_reach, daylight_reach(self._field))
            return self._plants, job.plantings, self._edits(job, reach), self._densities(job, reach)
        # A river's ripples and steps depend on all of it that lies upstream.
        area = np.reshape(job.tile.area(self._field.voxel_size), (2, 2))
        rivers = [each.hash for each in all_rivers(self._field) if len(rows_near(each, area))]
        return rivers, self._edits(job, _WATER_REACH)

    def _edits(self, job: TileJob, reach: float) -> tuple[int, ...]:
        field, tile = self._field, job.tile
        margin, height = 1 + math.ceil(reach / field.voxel_size), round(field.max_z / field.voxel_size)
        low, high = (tile.x0 - margin, tile.y0 - margin, -height), (tile.x1 + margin, tile.y1 + margin, height)
        return field.content_hash(field.hashes(low, high))

    def _densities(self, job: TileJob, reach: float) -> int:
        box = (np.add(job.tile.area(self._field.voxel_size), [-reach, -reach, reach, reach]) * METRE).astype(np.int64)
        return painted_hash(self._field.edits.densities, box.tolist())
