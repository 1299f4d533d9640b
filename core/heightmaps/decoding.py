"""From a raster's samples to heights as it stores them, with NaN for voids."""

import contextlib
import math
from collections.abc import Callable, Iterator

import numpy as np

from ..base.arrays import Array
from ..base.errors import KarstError
from .bands import alpha_band, grey_of, height_bands
from .geo.crs import height_unit
from .options import Guess, ReadOptions
from .raster import COLOURS, Raster, Reader, Window
from .voids import as_floats, void_huge_values, void_sentinels

# The metres in a step of the 24-bit number that red, green and blue make, and the height of 0.
_ENCODINGS = {"terrain-rgb": (0.1, -10_000.0), "terrarium": (1 / 256, -32_768.0)}


class Decoder:
    """It adds to its guesses as it reads."""

    def __init__(self, raster: Raster, options: ReadOptions) -> None:
        self.raster, self._options = raster, options
        self._bands, guess = height_bands(raster, options.band)
        self.alpha = alpha_band(raster, self._bands[0])
        self.guesses = dict.fromkeys([*raster.guesses, *filter(None, [guess])])
        self._is_encoded = options.encoding in _ENCODINGS
        # Overviews are means, which spoil an encoding, and mix the marks of voids into the ground.
        self._needs_exact = self._is_encoded or options.nodata is not None
        self._is_shaded = not raster.holds_heights and not self._is_encoded
        self._palette = None if raster.holds_heights and not self._is_encoded else raster.palette
        self.stored_type = np.dtype(np.uint8 if self._palette is not None else raster.dtype)
        if self._is_encoded:
            if self.stored_type != np.uint8 or not (len(self._bands) == len(COLOURS) or self._palette is not None):
                raise KarstError(f"{raster.name} is not an 8-bit colour picture, which {options.encoding} needs.")
            self.stored_type = np.dtype(np.float32)
        band = raster.bands[self._bands[0]]
        of_crs = height_unit(raster.crs)
        own = math.copysign(band.unit, of_crs or 1) if band.unit else of_crs
        self.unit = options.height_scale or (1.0 if self._is_encoded else own)
        self.to_metres: tuple[float, float] | None = None
        if options.height_scale or not self._is_shaded:
            self.to_metres = band.scale * (self.unit or 1), band.offset * (self.unit or 1)

    @contextlib.contextmanager
    def reading(self) -> Iterator[Callable[[Window], Array]]:
        with self.raster.reading() as reader:
            yield lambda window: self._heights(reader, window)

    def _heights(self, reader: Reader, window: Window) -> Array:
        window = window._replace(is_exact=self._needs_exact)
        samples, masked, unwritten = reader(self._bands + ([] if self.alpha is None else [self.alpha]), window)
        voids = [masked]
        if self.alpha is not None:
            voids.append(samples[-1] == 0)
        samples = samples[: len(self._bands)]
        if self._palette is not None:
            *colours, alpha = self._palette[samples[0]].transpose(2, 0, 1)
            samples = np.stack(colours)
            voids.append(alpha == 0)
        values = self._decoded(samples) if self._is_encoded else as_floats(grey_of(self.raster.name, samples))
        if unwritten is not None and self._options.nodata is None:
            voids.append(unwritten)
            self.guesses[Guess("The blocks that the file leaves out were taken to be voids", "nodata")] = None
        for each in voids:
            if each is not None:
                values[each] = np.nan
        if self._void_marks(values) and window.stride > 1 and not window.is_exact:
            self._needs_exact = True
            return self._heights(reader, window)
        return self._shades(values) if self._is_shaded and self._palette is None else values

    def _decoded(self, colours: Array) -> Array:
        step, zero = _ENCODINGS[self._options.encoding]
        red, green, blue = colours.astype(np.int32)
        return (((red << 16) | (green << 8) | blue) * step + zero).astype(np.float32)

    def _void_marks(self, values: Array) -> bool:
        """True if it found any that the file does not declare."""
        marks = []
        if self.stored_type.kind == "f":
            void_huge_values(values)
        if self._options.nodata is not None:
            with np.errstate(over="ignore"):
                values[values == values.dtype.type(self._options.nodata)] = np.nan
        elif self.stored_type.kind != "u" or not (self._is_shaded or self.raster.is_picture):
            marks = void_sentinels(values)
        self.guesses |= {Guess(f"Samples of {mark:.8g} were taken to be voids", "nodata"): None for mark in marks}
        return bool(marks)

    def _shades(self, values: Array) -> Array:
        """From black at 0 to white at the greatest value of their type."""
        raster = self.raster
        if raster.is_negative:
            values = raster.white - values
        return np.rint(values * (np.iinfo(raster.dtype).max / raster.white)) if raster.bits else values
