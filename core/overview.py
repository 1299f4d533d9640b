"""Pictures of a world from above, as a map shows it."""

import math
from collections.abc import Sequence

import numpy as np

from .base.arrays import Array
from .base.boxes import Bounds
from .base.polylines import distances_along
from .drainage.solving import solve_steps
from .field.edits.edits import Edits
from .field.snapshot import Field
from .field.surface_queries import weights_at
from .scatter.canopy import crown_cover
from .sculpt.erosion import region_erosion
from .settings.erosion import ErosionOptions
from .settings.landscape import Landscape
from .settings.resolution import Resolution
from .settings.scatter import ScatterRule
from .water.features import rivers_of
from .water.finding import find_network
from .water.network import usual_region, with_network
from .water.standing import water_levels

Colours = Sequence[Sequence[float]]  # linear, by the number of the layer

_LIGHT = np.array([-0.55, 0.55, 0.63])  # from the north-west, as on any map
_SHALLOWS, _DEEPS = np.array([0.14, 0.42, 0.75]), np.array([0.05, 0.22, 0.55])
_WOODS = 0.75  # how much of the ground a closed wood hides
_PIXELS_PER_BLUR = 6
_DEEP = 12.0  # metres
_THINNEST_RIVER = 0.55  # how strongly it tints its pixels
_COARSE_DRAINAGE, _COARSE_SEARCH = 257, 129  # samples along a side


def overview(field: Field, region: Bounds, side: int, colours: Colours) -> Array:
    """Draw a map of a region, as linear [row, column, RGB] with the south row first.

    `side` is the pixels along its longer side.
    """
    west, south, east, north = region
    pixel = max(east - west, north - south) / side
    xs = west + (np.arange(max(round((east - west) / pixel), 2)) + 0.5) * pixel
    ys = south + (np.arange(max(round((north - south) / pixel), 2)) + 0.5) * pixel
    places = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    field.check_reach("The map", places)
    heights = field.heights(xs, ys[:, None])
    normals = _normals(heights, pixel).reshape(-1, 3)
    weights = weights_at(field, np.column_stack([places, heights.ravel()]), normals)
    ground = np.array(list(weights.values()), float).T @ np.array(colours)[list(weights)]
    ground /= np.maximum(sum(weights.values()), 1e-9)[:, None]
    cover, crowns = crown_cover(field, places)
    picture = _mixed(ground, crowns, _WOODS * cover) * _shading(heights, pixel).reshape(-1, 1)
    depths = np.nan_to_num(water_levels(field, places, of_rivers=False) - heights.ravel())
    water = _mixed(_SHALLOWS, _DEEPS, np.clip(depths / _DEEP, 0, 1))
    rivers = _river_cover(field, (west, south), pixel, heights.shape).ravel()
    return _mixed(picture, water, np.maximum(depths > 0, rivers)).reshape(*heights.shape, 3)


def seed_overview(
    land: Landscape, rules: tuple[ScatterRule, ...], region: Bounds, side: int, colours: Colours
) -> Array:
    """Draw a quick map of a landscape that has not been solved, with coarse drainage and water."""
    field = Field(land, Resolution(), Edits()).with_scatter_rules(rules)
    if land.drainage.acts:
        field = field.with_drained(next(step.ground for step in solve_steps(land, [_COARSE_DRAINAGE]) if step.ground))
        if land.rivers.automatic:
            field = with_network(field, find_network(field, usual_region(land), _COARSE_SEARCH, False))
    return overview(field, region, side, colours)


def erosion_overviews(field: Field, region: Bounds, options: ErosionOptions, side: int) -> tuple[Array, Array]:
    """The bare form of a region before and after an erosion, which is worked out no finer than the pictures."""
    pixel = (region[2] - region[0]) / side
    coarse = options.replace(resolution=min(max(options.resolution, pixel), 1000))
    erosion = region_erosion(field, np.array(region[:2]), np.array(region[2:]), coarse)
    return _relief(field, region, side), _relief(field.with_edits(erosion.finish()), region, side)


def _relief(field: Field, region: Bounds, side: int) -> Array:
    xs, ys = np.linspace(region[0], region[2], side), np.linspace(region[1], region[3], side)
    return 0.2 * _shading(field.heights(xs, ys[:, None]), xs[1] - xs[0])[..., None].repeat(3, axis=2)


def _shading(heights: Array, pixel: float) -> Array:
    """Over 1 on level ground, since a map is paler than the land.

    Half of the light falls on a blurred copy, and high ground is paler, so that hills stand out from their gullies.
    """
    blurred = heights
    for _ in range(len(heights) // _PIXELS_PER_BLUR):
        padded = np.pad(blurred, 1, mode="edge")
        blurred = (blurred + padded[2:, 1:-1] + padded[:-2, 1:-1] + padded[1:-1, 2:] + padded[1:-1, :-2]) / 5
    light = (_light_on(heights, pixel) + _light_on(blurred, pixel / 2)) / 2
    rise = (heights - heights.min()) / max(np.ptp(heights), 20)
    return (0.35 + 2.2 * light**2) * (0.85 + 0.5 * rise)


def _light_on(heights: Array, pixel: float) -> Array:
    return np.maximum(_normals(heights, pixel) @ _LIGHT, 0)


def _normals(heights: Array, pixel: float) -> Array:
    northward, eastward = np.gradient(heights, pixel)
    normals = np.dstack([-eastward, -northward, np.ones(heights.shape)])
    return normals / np.linalg.norm(normals, axis=2, keepdims=True)


def _mixed(under: Array, over: Array, share: Array) -> Array:
    return under + (over - under) * share[:, None]


def _river_cover(field: Field, corner: tuple[float, float], pixel: float, shape: tuple[int, ...]) -> Array:
    """Most rivers are narrower than a pixel, so they are drawn as lines."""
    cover = np.zeros(shape)
    for river in rivers_of(field):
        line = (river.points[:, :2] - corner) / pixel
        along = distances_along(line)
        steps = np.linspace(0, along[-1], math.ceil(along[-1] * 1.5) + 1)
        columns, rows = (np.floor(np.interp(steps, along, line[:, axis])).astype(np.int64) for axis in (0, 1))
        strengths = np.clip(np.interp(steps, along, river.width) / pixel, _THINNEST_RIVER, 1)
        is_inside = (rows >= 0) & (rows < shape[0]) & (columns >= 0) & (columns < shape[1])
        np.maximum.at(cover, (rows[is_inside], columns[is_inside]), strengths[is_inside])
    return cover
