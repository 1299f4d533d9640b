"""About how large a bake will be, from a few thousand samples. None of this needs Blender."""

from typing import NamedTuple

import numpy as np

from ..core.base.arrays import Array
from ..core.caves.network import passages_of
from ..core.field.ground import heights_at
from ..core.field.snapshot import Field
from ..core.scatter.crossings import GROUND
from ..core.scatter.density_maps import densities_at
from ..core.scatter.placer import Placer
from ..core.settings.scatter_kinds import GROUND_COVER
from .heights.grid import grid_of
from .layers import DAYLIGHT_CHANNEL, channels_of, layers_in
from .meshes.tiles import tiles_of
from .options import HeightmapOptions, MeshOptions, Region

_SAMPLES = 2500
_GOLDEN = (5**0.5 - 1) / 2
_CAVE_TRIANGLES = 55  # for each voxel of a passage's length and each of its radius
# Fitted to bakes of the presets: the bytes of a bare triangle, and those that each further float of a vertex adds.
_TRIANGLE_BYTES = {"glb": (19, 2.0), "fbx": (22, 0.8), "obj": (75, 8.0), "usd": (48, 2.0), "stl": (50, 0.0)}
_INSTANCE_BYTES, _GODOT_INSTANCE_BYTES = 28, 55
_MODEL_BYTES, _LAYER_BYTES, _TEXEL_BYTES, _MAP_BYTES = 1.8e6, 2.2e6, 3.5, 0.2
_TRIANGLE_SECONDS, _SIMPLIFYING_SECONDS, _TEXEL_SECONDS = 6e-6, 8e-6, 7e-5
_MODEL_SECONDS, _LAYER_SECONDS = 0.15, 0.3
_SAMPLE_SECONDS = {False: 1e-6, True: 5e-6}  # without and with maps


class Estimate(NamedTuple):
    tiles: int
    spacing: float  # metres between samples
    megabytes: float
    seconds: float
    triangles: int = 0  # of the first LOD, before Simplify
    instances: int = 0


def _places(low: Array, high: Array) -> Array:
    """Sample points over a box, on a golden-ratio lattice, so that no pattern of the ground lines up with them."""
    steps = np.arange(_SAMPLES) + 0.5
    return low + np.column_stack([steps / _SAMPLES, steps * _GOLDEN % 1]) * (high - low)


def _triangles(field: Field, low: Array, high: Array) -> float:
    """A surface has two for each cell's edge that it crosses."""
    size = field.voxel_size
    here, east, north = heights_at(field, _places(low, high) + np.array([[(0, 0)], [(size, 0)], [(0, size)]]))
    count = 2 * np.prod((high - low) / size) * np.mean(1 + (np.abs(east - here) + np.abs(north - here)) / size)
    for points, radii in passages_of(field.caves):
        is_inside = ((points[1:, :2] >= low) & (points[1:, :2] < high)).all(axis=1)
        lengths = np.linalg.norm(np.diff(points, axis=0), axis=1)
        count += _CAVE_TRIANGLES * (lengths * radii[1:])[is_inside].sum() / size**2
    return float(count)


def _instances(field: Field, low: Array, high: Array, options: MeshOptions) -> dict[str, float]:
    """By their source. The few on walls and in caves are left out."""
    placer = Placer(field)
    rules = [
        each
        for each in placer.rules.enabled
        if each.surface == GROUND and options.plants and options.allows_plants_and_water
    ]
    rules = [each for each in rules if options.ground_cover or each.rule.source not in GROUND_COVER]
    counts = dict.fromkeys((each.rule.source for each in rules), 0.0)
    for each, densities in zip(rules, densities_at(placer, rules, _places(low, high)), strict=True):
        counts[each.rule.source] += densities.mean() * np.prod(high - low) / 1e4
    return counts


def _ground_bytes(field: Field, triangles: float, tiles: int, options: MeshOptions) -> float:
    layers = layers_in(field)
    in_uvs = max(DAYLIGHT_CHANNEL, *channels_of(layers).values()) - 3
    numbers = {"colours": 4, "textures": 6, "weights": 2 + 4 * (layers[-1] // 4 + 1) + in_uvs}[options.material]
    bare, per_number = _TRIANGLE_BYTES[options.file_format]
    total = triangles * sum(0.25**lod for lod in range(options.lods)) * (bare + per_number * numbers)
    total += triangles * 0.25**options.collision * bare * (options.collision >= 0)
    sides = [options.texture_size_of(lod) for lod in range(1 if options.far_map else options.lods)]
    texels = sum(side**2 for side in sides) * (options.material == "textures") + options.far_map**2 * (options.lods - 1)
    return total + tiles * texels * _TEXEL_BYTES + len(layers) * _LAYER_BYTES * (options.material == "weights")


def _seconds(triangles: float, tiles: int, options: MeshOptions) -> float:
    """On a slow machine with two cores, when nothing has been baked before."""
    simplified = options.lods > 1 or options.simplify > 0
    meshing = triangles * (_TRIANGLE_SECONDS + _SIMPLIFYING_SECONDS * simplified)
    texels = options.texture_size**2 * (options.material == "textures") + options.far_map**2 * (options.lods > 1)
    return meshing + tiles * texels * _TEXEL_SECONDS


def estimate(field: Field, region: Region, options: MeshOptions | HeightmapOptions) -> Estimate:
    """Estimate a bake's size and time. Raises the KarstError that the bake would for a bad region or options."""
    if isinstance(options, HeightmapOptions):
        grid = grid_of(region, options, field.voxel_size)
        maps = (2 * len(layers_in(field)) + len(field.scatter_rules) / 2 + 8) * _MAP_BYTES * options.maps
        size = grid.columns * grid.rows * options.tiles**2 * ((4 if grid.kind == "exr" else 2) + maps)
        return Estimate(
            options.tiles**2,
            max(grid.spacing),
            size / 1e6,
            grid.columns * grid.rows * options.tiles**2 * _SAMPLE_SECONDS[options.maps],
        )
    options.check()
    tiles = tiles_of(field, region, options.tile_size, options.world_grid)
    low, high = np.array(tiles[0].area(field.voxel_size)[:2]), np.array(tiles[-1].area(field.voxel_size)[2:])
    triangles, counts = _triangles(field, low, high), _instances(field, low, high, options)
    each = _INSTANCE_BYTES + _GODOT_INSTANCE_BYTES * options.has_godot_scene
    size = _ground_bytes(field, triangles, len(tiles), options) + sum(counts.values()) * each
    models = np.count_nonzero(list(counts.values()))
    size += models * _MODEL_BYTES
    size *= 1.8 if options.one_file and options.file_format == "glb" else 1
    seconds = _seconds(triangles, len(tiles), options) + models * _MODEL_SECONDS
    if options.material == "weights":
        seconds += len(layers_in(field)) * _LAYER_SECONDS
    return Estimate(len(tiles), field.voxel_size, size / 1e6, seconds, round(triangles), round(sum(counts.values())))
