"""Baking one tile to the bytes of its files. Every way of running a bake comes down to this."""

from concurrent.futures import ThreadPoolExecutor

from ...core.base.arrays import Colour
from ...scene.materials.albedos import layer_albedos
from ..jobs import GROUND, PLANTS, WATER, Baked, Source, TileJob
from ..level.instances import bake_instances
from ..level.water import bake_water
from ..scenes import godot_tables
from ..scenes.godot_imports import with_import_settings
from .ground import bake_ground
from .photo_tint import PhotoTint, photo_tint


def _bake_plants(source: Source, job: TileJob, albedos: tuple[Colour, ...], photo: PhotoTint | None) -> Baked:
    baked = bake_instances(source.field, job, albedos, photo)
    return godot_tables.with_resource(baked) if job.options.has_godot_scene else baked


def bake_tile(source: Source, job: TileJob) -> dict[str, Baked]:
    """By part. The plants need no Blender, so they are placed while its exporter writes the ground."""
    with ThreadPoolExecutor(1, "karst-bake") as thread:
        plants = None
        if PLANTS in job.parts:
            photo = photo_tint(source.terrain, source.field.voxel_size)
            plants = thread.submit(_bake_plants, source, job, layer_albedos(source.terrain), photo)
        bakers = (GROUND, bake_ground), (WATER, bake_water)
        parts = {
            part: with_import_settings(bake(source, job), job.options) for part, bake in bakers if part in job.parts
        }
        return parts | {PLANTS: plants.result()} if plants else parts
