"""Elevation data as a file holds it."""

import numbers
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.errors import KarstError, brief
from .elevation import MAX_ELEVATION_SAMPLES, Georeference
from .options import Guess, as_numbers


@dataclass(frozen=True, eq=False)
class Heightmap:
    values: Array  # as stored, north row first, NaN for voids
    cell_size: tuple[float, float] | None = None  # metres east and north, where the file says
    name: str = "The heightmap"
    stored_type: str = "float32"
    to_metres: tuple[float, float] | None = None  # scale and offset, where the values are true heights
    is_picture: bool = False  # a range of heights is that of black and white, even if the values are true heights
    guesses: tuple[Guess, ...] = ()
    georeference: Georeference | None = None

    def is_in_metres(self) -> bool:
        """Whether the values are heights. Unsigned codes are not, nor floats that stay near 0 to 1."""
        if self.to_metres or self.stored_type.startswith("uint"):
            return self.to_metres is not None
        return bool(np.fmin.reduce(self.values, None) < -0.5 or np.fmax.reduce(self.values, None) > 1.5)


def check_shape(name: str, rows: int, columns: int, is_limited: bool = True) -> None:
    if min(rows, columns) < 2:
        raise KarstError(f"{name} is {columns:,} by {rows:,} samples; a heightmap needs at least 2 by 2.")
    if is_limited and rows * columns > MAX_ELEVATION_SAMPLES:
        raise KarstError(
            f"{name} is {columns:,} by {rows:,} samples, over the limit of 16,385 by 16,385 in all; "
            "import a window of it, or a coarser resolution."
        )


def cell_size_for(rows: int, columns: int, own: tuple[float, float] | None, size: Any) -> tuple[float, float]:
    """The cell size that makes a grid `size` across: metres along its longer side, or a pair for both sides."""
    east, north = own or (1.0, 1.0)
    if isinstance(size, numbers.Real):
        longer, _ = as_numbers("size", (size, size), 2)
        factor = longer / max((columns - 1) * east, (rows - 1) * north)
        cell = east * factor, north * factor
    else:
        width, length = as_numbers("size", size, 2)
        cell = width / (columns - 1), length / (rows - 1)
    if not min(cell) > 0:
        raise KarstError(f"size is {brief(size)}; it must be above 0.")
    return cell
