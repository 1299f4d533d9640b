"""The grid that passages are routed on. Its axes follow the joints, and a node is a place where a floor may be."""

import math

import numpy as np

from ..base.arrays import Array, lowest_around
from ..field.ground import heights_at
from ..field.rock.beds import beds_of, heading_of, lift_at
from ..field.snapshot import Field
from ..settings.caves import CaveSettings

LAYERS_IN_A_CELL = 6  # so that a rise of one layer is a slope of 1 in 6
_MOST_CELLS = 120  # along the square
_MOST_LAYERS = 120  # over the depth
_ROOF = 4.0  # metres of rock over a usual passage, at least
_JITTER = 0.22  # in cells
_ROOM = 12  # cells
_TILE = 64


def passage_size(settings: CaveSettings) -> float:
    """Half the width of a usual passage."""
    return max(settings.radius, 0.6 * settings.clear_width)


def _mean_around(grid: Array, reach: int) -> Array:
    sums = np.pad(np.pad(grid, reach, "edge").cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    width = 2 * reach + 1
    return (sums[width:, width:] - sums[:-width, width:] - sums[width:, :-width] + sums[:-width, :-width]) / width**2


class Lattice:
    """Cells are numbered along rows. It covers a (2, 2) square of the map, or so many cells around its middle."""

    def __init__(self, field: Field, square: Array, rng: np.random.Generator, reach: int = 0) -> None:
        land = field.landscape
        settings = land.caves
        size = passage_size(settings)
        self.field = field
        self.square = square
        self.cell = max(3.5 * size, settings.size / _MOST_CELLS, LAYERS_IN_A_CELL * settings.depth / _MOST_LAYERS)
        self.rise = self.cell / LAYERS_IN_A_CELL
        self.headroom = 2.2 * size + _ROOF + 2 * land.volume.overhang
        cos, sin = heading_of(land.bedrock.joint_angle)
        self.axes = np.array([(cos, sin), (-sin, cos)])
        self.reach = reach or math.ceil(settings.size * (abs(cos) + abs(sin)) / 2 / self.cell) + 3
        self.side = 2 * self.reach + 1
        fine = self._heights(2 * self.side - 1)
        self.ground = fine[::2, ::2].ravel()
        self.slopes = (np.hypot(*np.gradient(fine)) * 2 / self.cell)[::2, ::2].ravel()
        self.hollows = (_mean_around(fine, 4) - fine)[::2, ::2].ravel()
        self.straight = self.places_at(np.stack(np.divmod(np.arange(self.side**2), self.side)[::-1], axis=1))
        self.places = self.straight + rng.uniform(-_JITTER, _JITTER, self.straight.shape) * self.cell
        is_near = np.abs(self.straight - square.mean(axis=0)).max(axis=1) <= settings.size / 2 + 2 * self.cell
        self.is_inside = is_near | bool(reach)
        # The highest floor that leaves a roof. The rim has none, so that no search leaves the grid.
        roofs = lowest_around(fine, 2)[::2, ::2] - self.headroom
        roofs[[0, -1]] = roofs[:, [0, -1]] = -np.inf
        self.roofs = np.where(self.is_inside, roofs.ravel(), -np.inf)
        self.lifts = lift_at(beds_of(land.bedrock, land.seed), *self.straight.T)

    def widened(self, places: Array, rng: np.random.Generator) -> "Lattice":
        """With the same cells, and more around them, so that there is room beyond (n, 2) places."""
        farthest = np.abs((places - self.square.mean(axis=0)) @ self.axes.T).max() / self.cell
        wider = Lattice(self.field, self.square, rng, max(self.reach, math.ceil(farthest) + _ROOM))
        wider.places[wider.cells_at(self.straight)] = self.places
        return wider

    def coordinates_of(self, cell: int) -> tuple[int, int]:
        """From the middle, so they are the same on a wider lattice."""
        y, x = divmod(cell, self.side)
        return x - self.reach, y - self.reach

    def places_at(self, coordinates: Array) -> Array:
        return self.square.mean(axis=0) + (coordinates - self.reach) @ self.axes * self.cell

    def cells_at(self, places: Array) -> Array:
        """The nearest, of places of any shape."""
        coordinates = np.clip(
            np.rint((places - self.square.mean(axis=0)) @ self.axes.T / self.cell) + self.reach, 0, self.side - 1
        )
        return (coordinates[..., 1] * self.side + coordinates[..., 0]).astype(np.int64)

    def _heights(self, samples: int) -> Array:
        heights = np.empty((samples, samples))
        along = np.arange(samples) / 2
        for y in range(0, samples, _TILE):
            for x in range(0, samples, _TILE):
                coordinates = np.dstack(np.broadcast_arrays(along[x : x + _TILE], along[y : y + _TILE, None]))
                heights[y : y + _TILE, x : x + _TILE] = heights_at(self.field, self.places_at(coordinates))
        return heights
