"""A lake as a level and a mask."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...base.arrays import Array
from ...base.boxes import grown
from ...base.cached import cached_property
from ...base.hashing import hash_of, key_of

OUTSIDE, SHORE, WET = range(3)  # what a sample of a mask is. The shore is a rim of dry land, which hides the edge


@dataclass(frozen=True, eq=False)
class LakeMask:
    """Water lies in the cells that have no corner OUTSIDE, wherever the ground is below the level."""

    level: float
    bottom: tuple[float, float, float]  # its deepest point
    corner: tuple[float, float]  # of the mask, in the south-west
    cell: float
    mask: Array  # int8 [y, x]
    ground_key: str  # of the landscape that it was filled on
    edits_key: str  # and of the edits within it

    @cached_property
    def reach(self) -> Array:
        """The box that it may spread over when it is filled again."""
        return grown(self.box, 1)

    def header(self) -> dict[str, Any]:
        """All but the mask."""
        return {name: getattr(self, name) for name in ("level", "bottom", "corner", "cell", "ground_key", "edits_key")}

    @cached_property
    def key(self) -> str:
        return key_of(self.header(), self.mask.shape, hash_of(self.mask))

    @cached_property
    def box(self) -> Array:
        """(2, 2), in metres."""
        return np.add(self.corner, np.array([[0], [self.cell]]) * np.subtract(self.mask.shape[::-1], 1))

    @cached_property
    def cells(self) -> Array:
        """[y, x]: true where water may lie."""
        inside = self.mask != OUTSIDE
        return inside[:-1, :-1] & inside[1:, :-1] & inside[:-1, 1:] & inside[1:, 1:]

    def covers(self, places: Array) -> Array:
        """Whether water may lie at (n, 2) places."""
        return _looked_up(self.cells, (places - self.corner) / self.cell)

    def is_wet(self, places: Array) -> Array:
        """By the nearest samples."""
        return _looked_up(self.mask, (places - self.corner) / self.cell + 0.5) == WET

    def overlaps(self, other: "LakeMask") -> bool:
        """Two lakes that share any water lie in one hollow, so one has the other's deepest point."""
        return any(one.is_wet(np.array([two.bottom[:2]]))[0] for one, two in ((self, other), (other, self)))


def _looked_up(grid: Array, places: Array) -> Array:
    """Zero beyond the grid."""
    x, y = np.floor(places).astype(np.int64).T
    is_inside = (x >= 0) & (y >= 0) & (x < grid.shape[1]) & (y < grid.shape[0])
    values = np.zeros(len(places), grid.dtype)
    values[is_inside] = grid[y[is_inside], x[is_inside]]
    return values
