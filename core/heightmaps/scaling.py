"""The size and heights in metres that a heightmap is given. This module loads no kernel."""

from typing import Any

from ..base.errors import KarstError
from .heightmap import Heightmap
from .options import Guess, as_numbers

FULL_SCALE = {"uint8": 255, "uint16": 65535}
_RELIEF_PER_SIZE = 0.15


def size_of(data: Heightmap) -> tuple[float, float]:
    rows, columns = data.values.shape
    east, north = data.cell_size or (1.0, 1.0)
    if data.cell_size is None and data.name.lower().endswith(".hgt"):
        raise KarstError(
            f"{data.name} gives no latitude, which SRTM keeps in names like N44W072.hgt; rename it, or give its size."
        )
    return (columns - 1) * east, (rows - 1) * north


def heights_of(data: Heightmap, least: float, most: float, height_range: Any) -> tuple[float, float]:
    """The heights in metres of the least and greatest values."""
    if height_range is None and data.is_in_metres():
        scale, offset = data.to_metres or (1, 0)
        return least * scale + offset, most * scale + offset
    ends: tuple[float, float] = least, most
    if data.stored_type in FULL_SCALE and (data.is_picture or not data.to_metres):
        ends = 0, FULL_SCALE[data.stored_type]
    if height_range is None:
        height_range = 0, max(size_of(data)) * _RELIEF_PER_SIZE
    low, high = as_numbers("height_range", height_range, 2)
    rate = (high - low) / ((ends[1] - ends[0]) or 1)
    return low + (least - ends[0]) * rate, low + (most - ends[0]) * rate


def guesses_of(data: Heightmap, height_range: Any) -> list[Guess]:
    """Those of reading it, and those of placing it."""
    guesses = [each for each in data.guesses if height_range is None or each.option != "height_scale"]
    if data.cell_size is None:
        guesses.append(Guess("The samples were taken to be 1 m apart", "size"))
    if height_range is None and not data.is_in_metres():
        guesses.append(Guess(f"The heights were taken to reach {_RELIEF_PER_SIZE} of the size", "height_range"))
    elif height_range is None and not data.to_metres:
        guesses.append(Guess("The heights were taken to be metres", "height_scale"))
    return guesses
