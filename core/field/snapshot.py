"""The field: an immutable snapshot that gives the signed distance at any lattice point."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.errors import KarstError
from ..base.units import HEIGHT_METRE, MAX_HEIGHT_METRES, MAX_HEIGHT_VOXELS, MAX_METRES, MAX_VOXELS, METRE, ONE, VOXEL
from ..settings.landscape import Landscape
from ..settings.resolution import Resolution
from ..sparse.block_map import KINDS_PER_SHEET
from .edits.edits import Edits
from .edits.shape_stack import ShapeStage
from .edits.surface_tiles import ADD, FADE, tile_hashes, tile_values
from .edits.voxel_bricks import CUT, FILL, SAME_SIZE, SHIFT, apply_bricks
from .height.fractal import fractal_bounds
from .height.stage import (
    HEIGHT,
    POS_X,
    POS_Y,
    ROWS,
    UNFLATTENED,
    X,
    Y,
    evaluate_heights,
    height_params,
    scale_of,
    surface_bounds,
)
from .material.biomes import biome_params
from .volume.stage import sample_landscape, volume_params

_POINT_BATCH = 4096
_CORNERS = np.array([[0, 0, 1, 1], [0, 1, 0, 1]])


class HeightSamples(NamedTuple):
    """A table of columns, and the lattice heights outside which they are all air or all solid."""

    table: Array
    low: int
    high: int


class EditHashes(NamedTuple):
    """What edits show in a box: hashes by sheet and kind, or None, and the numbers of shapes' blocks."""

    tiles: Array | None = None
    bricks: Array | None = None
    shapes: tuple[int, ...] = ()


NO_EDITS = EditHashes()


class Field:
    def __init__(self, landscape: Landscape, resolution: Resolution, edits: Edits) -> None:
        self.landscape = landscape
        self.resolution = resolution
        self.edits = edits
        self.voxel_size = resolution.voxel_size
        self.max_xy = min(MAX_METRES, MAX_VOXELS * self.voxel_size)
        self.max_z = min(MAX_HEIGHT_METRES, MAX_HEIGHT_VOXELS * self.voxel_size)
        self.scale = scale_of(self.voxel_size, resolution.surface_offset)
        self.climate = biome_params(landscape)
        self.ground = height_params(landscape)
        self.features = volume_params(landscape)
        self._cave_voxels = math.ceil(landscape.volume.cave_depth / self.voxel_size) if self.features.cave_radius else 0
        self._landscape_span = _landscape_span(landscape)
        if (tallest := max(map(abs, self._landscape_span))) > self.max_z:
            raise KarstError(
                f"The landscape may reach {tallest:,.0f} m from z = 0, but {self.voxel_size:g} m voxels "
                f"reach {self.max_z:,.0f} m; use larger voxels or less relief."
            )

    def __reduce__(self) -> tuple[Any, ...]:
        return Field, (self.landscape, self.resolution, self.edits)

    def with_edits(self, edits: Edits) -> "Field":
        field = object.__new__(Field)
        field.__dict__.update(self.__dict__, edits=edits)
        field.__dict__.pop("z_bounds", None)
        return field

    def with_landscape(self, landscape: Landscape, resolution: Resolution) -> "Field":
        if (landscape, resolution) == (self.landscape, self.resolution):
            return self
        field = Field(landscape, resolution, self.edits)
        farthest = np.abs(self.edits.brick_span).max() if self.edits.bricks else 0
        if farthest > 2 * field.max_z:
            raise KarstError(f"Edits lie {farthest:,.0f} m from z = 0, out of reach of {field.voxel_size:g} m voxels.")
        return field

    def same_landscape(self, other: "Field") -> bool:
        """Whether the two differ in their edits at most."""
        return self.ground is other.ground

    @functools.cached_property
    def z_bounds(self) -> tuple[float, float]:
        """Heights in metres that the surface never leaves."""
        low, high = self.edits.height_span(*self._landscape_span)
        bottom, top = self.edits.brick_span
        slack = 4 * self.voxel_size
        return max(min(low, bottom), -self.max_z) - slack, min(max(high, top), self.max_z) + slack

    def check_reach(self, name: str, points: Array, margin: float = 0.0) -> None:
        farthest = np.abs(points[..., :2]).max(initial=0) + margin
        if farthest > self.max_xy:
            raise KarstError(
                f"{name} reaches {farthest / 1000:,.6g} km from the origin, but with {self.voxel_size:g} m "
                f"voxels the world ends at {self.max_xy / 1000:,.6g} km."
            )

    def position(self, lattice: int) -> int:
        return (lattice * self.scale.metres_per_voxel + (1 << 19)) >> 20

    def tile_hashes(self, x0: int, y0: int, x1: int, y1: int) -> Array | None:
        """The hashes of the surface edits that show in a lattice box, if there are any."""
        if not self.edits.tiles:
            return None
        hashes = tile_hashes(self.edits.tiles, *map(self.position, (x0, y0, x1, y1)))
        return hashes if hashes.any() else None

    def brick_hashes(self, low: tuple[int, int, int], high: tuple[int, int, int]) -> Array | None:
        """The hashes of the volume edits that show in a lattice box, if there are any."""
        if not self.edits.bricks:
            return None
        boxes = [
            [(a * ratio) >> 24 for a in low] + [-((-b * ratio) >> 24) for b in high] for ratio in self.brick_ratios()
        ]
        hashes = self.edits.bricks.hashes(np.array(boxes, np.int64))
        return hashes if hashes.any() else None

    def hashes(self, low: tuple[int, int, int], high: tuple[int, int, int]) -> EditHashes:
        """For a lattice box."""
        if self.edits.is_empty:
            return NO_EDITS
        tiles = self.tile_hashes(*low[:2], *high[:2])
        bricks = self.brick_hashes(low, high)
        shapes = self._shapes_near(*low[:2], *high[:2], low[2], high[2])
        return NO_EDITS if tiles is None and bricks is None and not shapes else EditHashes(tiles, bricks, shapes)

    def content_hash(self, hashes: EditHashes, kinds: int | None = None) -> tuple[int, ...]:
        """Equal where the edits are, counting only their first `kinds`."""
        if hashes is NO_EDITS:
            return 0, 0
        sums = (0 if each is None else int(each[:, :kinds].sum()) for each in hashes[:2])
        return *sums, *self.edits.shapes.hashes(hashes.shapes)

    def height_hash(self, x0: int, y0: int, x1: int, y1: int) -> tuple[int, ...]:
        """Equal where the heights in a lattice rectangle are."""
        if self.edits.is_empty:
            return 0, 0
        tiles = self.tile_hashes(x0, y0, x1, y1)
        shapes = self._shapes_near(x0, y0, x1, y1)
        return self.content_hash(EditHashes(tiles, None, shapes), FADE + 1) if tiles is not None or shapes else (0, 0)

    def has_projected_shapes(self, x0: int, y0: int, x1: int, y1: int) -> bool:
        near = self._shapes_near(x0, y0, x1, y1)
        return len(near) > len(self.edits.shapes.at(ShapeStage.VOLUME, near))

    def under_shapes(self) -> "Field":
        """The field that surface brushes act on: without the shapes that lie over their work."""
        shapes = self.edits.shapes
        return self.with_edits(self.edits.with_shapes(shapes.only(ShapeStage.UNDER))) if shapes else self

    def widened(self, low: int, high: int) -> tuple[int, int]:
        """Bounds from `surface_bounds`, with room for caves and the surface offset."""
        slack = ((abs(self.scale.offset) + VOXEL - 1) >> 10) + 1
        return low - slack - self._cave_voxels, high + slack

    def grid_columns(self, x: int, y: int, stride: int, shape: tuple[int, int]) -> HeightSamples:
        return self._evaluated(np.zeros((ROWS, shape[0] * shape[1]), np.int32), (x, y, stride, shape[1]))

    def columns_at(self, xs: Array, ys: Array) -> HeightSamples:
        """The columns at lattice coordinates."""
        table = np.zeros((ROWS, len(xs)), np.int32)
        table[X], table[Y] = xs, ys
        table[POS_X : POS_Y + 1] = (table[X : Y + 1].astype(np.int64) * self.scale.metres_per_voxel + (1 << 19)) >> 20
        return self._evaluated(table, (0, 0, 0, 0))

    def columns_between(self, metres: Array) -> HeightSamples:
        """The columns at (2, n) coordinates in metres. Volume edits are those of the nearest lattice column."""
        table = np.zeros((ROWS, metres.shape[1]), np.int32)
        table[X : Y + 1], table[POS_X : POS_Y + 1] = np.rint(metres / self.voxel_size), np.rint(metres * METRE)
        return self._evaluated(table, (0, 0, 0, 0))

    def heights(self, xs: Array, ys: Array) -> Array:
        """The height stage in metres, at coordinates in metres. Volume features are not in it."""
        xs, ys = np.broadcast_arrays(xs, ys)
        metres = np.stack([xs.ravel(), ys.ravel()])
        heights = np.empty(xs.size)
        for start in range(0, xs.size, _POINT_BATCH):
            part = slice(start, start + _POINT_BATCH)
            heights[part] = self.columns_between(metres[:, part]).table[HEIGHT]
        return heights.reshape(xs.shape) / HEIGHT_METRE

    def sample_volume(
        self, columns: HeightSamples, bottoms: Array, stride: int, samples: Array, hashes: EditHashes
    ) -> None:
        """samples[column, k] = the field at z = bottoms[column] + k * stride, given those samples' stamps."""
        table = columns.table
        sample_landscape(self.features, self.scale, table, bottoms, stride, samples)
        if hashes.shapes:
            self.edits.shapes.lay_volumes(hashes.shapes, self.scale, table, bottoms, stride, samples)
        if hashes.bricks is not None:
            index = self.edits.bricks.index
            for sheet, ratio in enumerate(self.brick_ratios()):
                for kind in SHIFT, CUT, FILL:
                    if hashes.bricks[sheet, kind]:
                        channel = sheet * KINDS_PER_SHEET + kind
                        apply_bricks(index, channel, kind, ratio, table[X], table[Y], bottoms, stride, samples)
        if self.scale.offset:
            samples -= self.scale.offset

    def sample_grid(self, low: tuple[int, int, int], shape: tuple[int, int, int], stride: int = 1) -> Array:
        """samples[x, y, z] of a box of lattice points."""
        x, y, z = low
        far = x + (shape[0] - 1) * stride, y + (shape[1] - 1) * stride, z + (shape[2] - 1) * stride
        samples = np.empty((shape[0] * shape[1], shape[2]), np.int32)
        columns = self.grid_columns(x, y, stride, shape[:2])
        self.sample_volume(columns, np.array([z], np.int64), stride, samples, self.hashes(low, far))
        return samples.reshape(shape)

    def sample(self, points: Array) -> Array:
        """Metres to the surface at (n, 3) points in metres, interpolated between lattice points."""
        values = np.empty(len(points))
        for start in range(0, len(points), _POINT_BATCH):
            part = points[start : start + _POINT_BATCH]
            within = np.clip(part[:, 2], -self.max_z - 100, self.max_z + 100)
            lattice = np.column_stack([part[:, :2], within]) / self.voxel_size
            values[start : start + _POINT_BATCH] = self._interpolate(lattice) * self.voxel_size + part[:, 2] - within
        return values

    def gradient(self, points: Array) -> Array:
        """Unit normals at (n, 3) points in metres; straight up where the field is level."""
        steps = np.concatenate([np.eye(3), -np.eye(3)]) * self.voxel_size / 2
        around = self.sample((points[:, None] + steps).reshape(-1, 3)).reshape(-1, 2, 3)
        slopes = around[:, 0] - around[:, 1]
        slopes[~slopes.any(axis=1), 2] = 1
        return slopes / np.linalg.norm(slopes, axis=1, keepdims=True)

    def _interpolate(self, lattice: Array) -> Array:
        cells = np.floor(lattice).astype(np.int64)
        u, v, w = (lattice - cells).T
        columns = self.columns_at((cells[:, :1] + _CORNERS[0]).ravel(), (cells[:, 1:2] + _CORNERS[1]).ravel())
        samples = np.empty((len(cells) * 4, 2), np.int32)
        hashes = self.hashes(tuple(cells.min(axis=0).tolist()), tuple((cells.max(axis=0) + 1).tolist()))
        self.sample_volume(columns, np.repeat(cells[:, 2], 4), 1, samples, hashes)
        values = samples.reshape(-1, 2, 2, 2) / VOXEL
        for weight in u[:, None, None], v[:, None], w:
            values = values[:, 0] + weight * (values[:, 1] - values[:, 0])
        return values

    def brick_ratios(self) -> list[int]:
        return [round(self.voxel_size / size * SAME_SIZE) for size in self.edits.brick_sizes]

    def _shapes_near(self, *lattice: int) -> tuple[int, ...]:
        return self.edits.shapes.near(*map(self.position, lattice)) if self.edits.shapes else ()

    def _evaluated(self, table: Array, grid: tuple[int, int, int, int]) -> HeightSamples:
        low, high = evaluate_heights(self.ground, self.scale, grid, table)
        edited = bool(self.edits.tiles or self.edits.shapes)
        if grid[2] and edited:
            edited = self.height_hash(*map(int, table[[X, Y, X, Y], [0, 0, -1, -1]])) != (0, 0)
        if edited and table.size and self._edit_heights(table):
            low, high = surface_bounds(self.scale, table)
        return HeightSamples(table, *self.widened(low, high))

    def _edit_heights(self, table: Array) -> bool:
        tiles = self.edits.tiles
        xs = table[POS_X]
        ys = table[POS_Y]
        corners = int(xs.min()), int(ys.min()), int(xs.max()), int(ys.max())
        hashes = tile_hashes(tiles, *corners)
        near = self.edits.shapes.near(*corners)
        self.edits.shapes.lay_heights(ShapeStage.UNDER, near, table)
        sheets = np.flatnonzero(hashes[:, [ADD, FADE]].any(axis=1))
        for sheet in sheets[::-1]:
            if hashes[sheet, FADE]:
                keep = ONE - tile_values(tiles, sheet, FADE, xs, ys).astype(np.int64)
                table[HEIGHT : UNFLATTENED + 1] = (table[HEIGHT : UNFLATTENED + 1] * keep) >> 24
            if hashes[sheet, ADD]:
                table[HEIGHT] += tile_values(tiles, sheet, ADD, xs, ys)
        self.edits.shapes.lay_heights(ShapeStage.OVER, near, table)
        return bool(len(sheets) or near)


def _landscape_span(land: Landscape) -> tuple[float, float]:
    low, high = fractal_bounds(land)
    if land.elevation is not None:
        fit = land.placement
        overshoot = abs(fit.high - fit.low) * 0.3  # of cubic interpolation
        low = min(low, fit.edge_level, fit.low - overshoot, fit.high - overshoot)
        high = max(high, fit.edge_level, fit.low + overshoot, fit.high + overshoot)
    volume = land.volume
    slack = 10 * land.shaping.detail + 3 * volume.overhang
    below = volume.cave_depth if volume.cave_radius else 0
    return low - slack - below, high + slack + (2 * volume.arch_size if volume.arches else 0)
