"""Ground that holds water, things drawn on it, and ways to measure them through the public API."""

import numpy as np
from scipy import ndimage

from karst import Landscape, World
from karst.core.field.edits.shape_stack import Shapes
from karst.core.settings.shapes import ShapeOptions
from karst.core.shapes.build import make_shape
from karst.core.shapes.geometry import Geometry

BOWL, BRIM = (0, 0), 20.0


def ground_of(height, size=600, samples=301):
    """The landscape of a function of x and y, around the origin."""
    x, y = np.meshgrid(np.linspace(-size / 2, size / 2, samples), np.linspace(size / 2, -size / 2, samples))
    heights = np.broadcast_to(height(x, y), x.shape).astype(np.float32)
    return Landscape.from_heightmap(heights, size=size, detail=0).replace(
        water=False, placement={"edge": "level", "edge_level": heights.min() - 1}
    )


def bowl(x, y):
    """20 m deep and 100 m in radius, at the top of a cone."""
    away = np.hypot(x, y)
    return np.where(away < 100, BRIM * (away / 100) ** 2, BRIM - 0.1 * (away - 100).clip(8) + 0.8)


def trough(x, y):
    """A valley that falls to the east."""
    return 0.25 * np.hypot(y, 12) - 0.04 * x + 20


def ridge(x, y):
    return 50 * np.exp(-((x / 60) ** 2))


def world_of(height):
    return World(ground_of(height))


def dammed(world, x=100, height=32.0):
    world.sculpt("level", [(x, -90, height), (x, 90, height)], 22, height=height)
    return world


def drawn(world, mode, points, **options):
    """Add a shape that is draped along (x, y) points, after those that the world has."""
    line = np.zeros((len(points), 5))
    line[:, :2], line[:, 3] = np.asarray(points)[:, :2], 1
    field = world._field
    geometry = Geometry(np.stack([line[:-1], line[1:]], axis=1))
    shape = make_shape(field, mode, geometry, ShapeOptions(mode, drape=True).replace(**options))
    world._field = field.with_edits(field.edits.with_shapes(Shapes(*field.edits.shapes.list, shape)))
    return shape


def length_of(points):
    return np.linalg.norm(np.diff(points[:, :2], axis=0), axis=1).sum()


def evenly(points, spacing):
    """(n, 2) places along a line."""
    points = np.asarray(points, float)[:, :2]
    along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))]
    return np.column_stack([np.interp(np.arange(0, along[-1], spacing), along, values) for values in points.T])


def grades(world, points, span=8.0):
    """In percent, on the finished ground."""
    return 100 * np.abs(np.diff(world.height(evenly(points, span)))) / span


def banks_of(river, beyond=1.5):
    """(2, n, 2): places on either side, where the water's surface ends."""
    east, north = np.gradient(river.points[:, :2], axis=0).T
    lefts = np.column_stack([-north, east]) / np.hypot(east, north)[:, None]
    offsets = lefts * (river.width / 2 + beyond)[:, None]
    return river.points[:, :2] + np.array([offsets, -offsets])


def edges_in_the_air(world, river):
    """How far each edge of a river lies above the ground. One that runs into other water has no edge there.

    Beside a fall, the water to hold is the pool below it.
    """
    places = banks_of(river, 1.6).reshape(-1, 2)
    pools = ndimage.minimum_filter1d(river.points[:, 2], 5)
    return np.where(np.isnan(world.water_level(places)), np.tile(pools, 2) - world.height(places), 0)
