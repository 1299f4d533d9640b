"""One file's samples, whatever its format, and what it says about them."""

import contextlib
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from affine import Affine

from ..base.arrays import Array
from .options import CHANNELS, Guess

COLOURS = CHANNELS[:3]


class Window(NamedTuple):
    """So many rows and columns of squares of `stride` samples. The middle sample stands for each square."""

    row: int
    column: int
    rows: int
    columns: int
    stride: int = 1
    is_exact: bool = False  # or else an overview may be read, whose samples are means

    @property
    def slices(self) -> tuple[slice, slice]:
        down, across = (
            slice(start + self.stride // 2, start + count * self.stride, self.stride)
            for start, count in ((self.row, self.rows), (self.column, self.columns))
        )
        return down, across


class Band(NamedTuple):
    name: str = ""
    role: str = ""  # one of the COLOURS, "alpha" or nothing
    scale: float = 1.0
    offset: float = 0.0
    unit: float | None = None  # in metres


class Samples(NamedTuple):
    values: Array  # [band, row, column], as stored
    masked: Array | None = None  # where the file says that there is nothing
    unwritten: Array | None = None  # where a sparse file has no block


Reader = Callable[[Sequence[int], Window], Samples]


@dataclass(frozen=True, eq=False)
class Raster:
    name: str
    rows: int
    columns: int
    dtype: np.dtype[Any]
    bands: tuple[Band, ...]
    reading: Callable[[], AbstractContextManager[Reader]]  # a mosaic has more files than may be open at once
    transform: Affine | None = None  # from the corners of samples to the map
    crs: Any = None
    holds_heights: bool = False  # and not shades of grey, whose heights the user chooses
    is_picture: bool = False  # it has a black and a white, even if it holds heights
    bits: int | None = None  # if fewer than its type has
    is_negative: bool = False  # its 0 is white
    palette: Array | None = None  # uint8 [index, RGBA]
    guesses: tuple[Guess, ...] = ()

    @property
    def white(self) -> int:
        if self.dtype.kind == "f":
            return 1
        return (1 << self.bits) - 1 if self.bits else np.iinfo(self.dtype).max


def array_reading(load: Callable[[], Array]) -> Callable[[], AbstractContextManager[Reader]]:
    """For samples [band, row, column] that NumPy can slice."""

    def read(bands: Sequence[int], window: Window) -> Samples:
        values = load()
        return Samples(np.stack([values[band][window.slices] for band in bands]))

    return lambda: contextlib.nullcontext(read)


def array_raster(name: str, pixels: Array, **facts: Any) -> Raster:
    """Of [row, column], or of [row, column, channel] that are grey or RGB, and then perhaps alpha."""
    values = np.atleast_3d(pixels).transpose(2, 0, 1)
    count, rows, columns = values.shape
    roles = (*COLOURS, "alpha") if count > 2 else ("", "alpha")
    bands = tuple(Band(role=role) for role in roles[:count])
    return Raster(name, rows, columns, values.dtype, bands, array_reading(lambda: values), **facts)
