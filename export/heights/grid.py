"""Where a heightmap's samples lie, and the numbers that put them there in an engine. This module loads no kernel."""

import math
from typing import Any, NamedTuple

import numpy as np

from ...core.base.arrays import Array
from ...core.base.errors import KarstError
from ...core.base.units import METRE
from ..axes import engine_position
from ..engines import ENGINES
from ..options import HeightmapOptions, Region

_MAX_SAMPLES = 2**31
_USUAL_SIZE, _LARGEST_SIZE = 513, 8192
# Terrain3D imports whole regions of so many samples, at spacings and positions within these limits.
_TERRAIN3D_REGION, _TERRAIN3D_SPACINGS, _TERRAIN3D_REACH = 256, (0.25, 100.0), 8192


class HeightGrid(NamedTuple):
    kind: str  # of file
    columns: int  # of a tile
    rows: int
    corner: tuple[float, float]  # the south-west sample of the first tile
    spacing: tuple[float, float]
    shares_edges: bool = True

    def axes(self, i: int, j: int) -> tuple[Array, Array]:
        """A tile's x and y, with a border of one sample, from the north-west."""
        across = np.arange(-1, self.columns + 1) + i * (self.columns - self.shares_edges)
        down = np.arange(self.rows, -2, -1) + j * (self.rows - self.shares_edges)
        return self.corner[0] + across * self.spacing[0], self.corner[1] + down * self.spacing[1]


def _size(options: HeightmapOptions, voxels: float) -> int:
    """The number of samples along a tile that is so many voxels wide."""
    legal = ENGINES[options.engine].height_sizes
    if options.size:
        if options.size < 2 or options.size not in (legal or [options.size]):
            listed = ", ".join(map(str, legal)) or "2 or more"
            raise KarstError(f"A size of {options.size} is not one that {options.engine.title()} takes: {listed}.")
        return options.size
    wanted = min(max(round(voxels), 1), _LARGEST_SIZE) + 1 if options.match_voxels else _USUAL_SIZE
    return min(legal or [wanted], key=lambda each: abs(math.log(each / wanted)))


def _on_terrain3d_regions(kind: str, region: Region, spacing: float, tiles: int) -> HeightGrid:
    """It grows to whole regions, which Terrain3D counts from the origin to the east and the south."""
    spacing = min(max(spacing, _TERRAIN3D_SPACINGS[0]), _TERRAIN3D_SPACINGS[1])
    width = spacing * _TERRAIN3D_REGION
    west, north = math.floor(region.x0 / width + 1e-9) * width, math.ceil(region.y1 / width - 1e-9) * width
    columns, rows = (
        max(math.ceil(side / width / tiles - 1e-9), 1) * _TERRAIN3D_REGION
        for side in (region.x1 - west, north - region.y0)
    )
    return HeightGrid(kind, columns, rows, (west, north - (rows * tiles - 1) * spacing), (spacing, spacing), False)


def grid_of(region: Region, options: HeightmapOptions, voxel_size: float) -> HeightGrid:
    engine = ENGINES[options.engine]
    kind = engine.height_formats[0] if options.format == "auto" else options.format
    if kind not in engine.height_formats:
        raise KarstError(
            f"{options.engine.title()} cannot take {kind} heightmaps; use {' or '.join(engine.height_formats)}."
        )
    width, length = (region.x1 - region.x0) / options.tiles, (region.y1 - region.y0) / options.tiles
    longer = max(width, length)
    size = _size(options, longer / voxel_size)
    if (size * options.tiles) ** 2 > _MAX_SAMPLES:
        raise KarstError(
            f"{options.tiles} by {options.tiles} tiles of {size:,} samples are too large; use fewer or smaller ones."
        )
    if options.engine == "godot" and options.size % _TERRAIN3D_REGION == 0:
        spacing = longer / (options.size or size - 1)
        is_matched = options.match_voxels and not options.size and size <= _LARGEST_SIZE
        return _on_terrain3d_regions(kind, region, voxel_size if is_matched else spacing, options.tiles)
    # Engines that fix the size take a different spacing on each axis. The others keep samples square.
    columns, rows = (
        size if engine.height_sizes else max(round((size - 1) * side / longer), 1) + 1 for side in (width, length)
    )
    spacings = width / (columns - 1), length / (rows - 1)
    if min(spacings) < 1 / METRE:
        raise KarstError(
            f"The region is too small: its samples would be {min(spacings):.2g} m apart, under a millimetre."
        )
    return HeightGrid(kind, columns, rows, (region.x0, region.y0), spacings)


def grid_notice(grid: HeightGrid, options: HeightmapOptions) -> str:
    if options.engine != "godot":
        return ""
    if grid.shares_edges:
        return f"Terrain3D will move and pad these heights, unless the size is 0 or a multiple of {_TERRAIN3D_REGION}."
    ends = np.concatenate([*grid.axes(0, 0), *grid.axes(options.tiles - 1, options.tiles - 1)])
    if np.abs(ends).max() > (_TERRAIN3D_REACH + 1) * min(grid.spacing[0], 1):
        return f"Terrain3D's importer takes no position beyond {_TERRAIN3D_REACH:,}, so it cannot place all of these."
    return ""


def engine_numbers(engine: str, grid: HeightGrid, corner: list[float], low: float, span: float) -> dict[str, Any]:
    """What to type into the engine's importer, for the tile with this south-west corner."""
    spacing = grid.spacing
    width, length = spacing[0] * (grid.columns - 1), spacing[1] * (grid.rows - 1)
    if engine == "unity":
        return {
            "depth": "16 bit",
            "byte_order": "Windows",
            "resolution": grid.columns,
            "flip_vertically": False,
            "terrain_size": [width, span, length],
            "position": [corner[0], low, corner[1]],
        }
    west, north = corner[0], corner[1] + length
    if engine == "unreal":
        return {
            "scale": [spacing[0] * 100, spacing[1] * 100, span * 100 / 512],
            # The importer takes the landscape's middle, and puts the actor at its corner.
            "location": engine_position(engine, [west + width / 2, north - length / 2, low + span / 2]),
            "actor_location": engine_position(engine, [west, north, low + span / 2]),
        }
    if engine == "godot":
        return {
            "vertex_spacing": spacing[0],
            "import_position": [round(west, 6) + 0.0, round(-north, 6) + 0.0],  # Terrain3D 1.0 takes metres
            "import_position_in_samples": [round(west / spacing[0]), round(-north / spacing[0])],
            "r16_range": [low, low + span],
            "r16_size": [grid.columns, grid.rows],
        }
    return {}
