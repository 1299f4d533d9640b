"""Pictures that lie over a terrain: masks, splat maps and aerial photos."""

import contextlib
import functools
import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from affine import Affine

from ..base.arrays import Array
from ..base.boxes import Bounds
from ..base.errors import KarstError
from ..base.progress import part, report
from .bands import alpha_band, main_bands
from .dataset import opened_rasters, title_of
from .elevation import Georeference
from .geo.mosaic import Grid, blocks_of, joined_grid
from .geo.tiles import laid_out
from .options import ReadOptions, as_box
from .raster import COLOURS, Raster, Reader, Window

GREY_TOLERANCE = 0.1
_RGBA = 4
_SAMPLED_SIDE = 256
_DARK = 0.25  # a deep image that stays under this share of its range does not use it


class Site(NamedTuple):
    """The ground of a heightmap, centred on the origin."""

    size: tuple[float, float]
    shape: tuple[int, int]
    georeference: Georeference | None

    @property
    def box(self) -> Bounds:
        return -self.size[0] / 2, -self.size[1] / 2, self.size[0] / 2, self.size[1] / 2

    @property
    def whole_box(self) -> Bounds:
        """That of the files, of which the ground may be a window."""
        place = self.georeference
        if place is None or place.whole == place.bounds:
            return self.box
        onto = _box_to_box(place.bounds, self.box)
        return *(onto @ place.whole[:2]), *(onto @ place.whole[2:])


def _box_to_box(source: Bounds, target: Bounds) -> Affine:
    across, up = ((target[axis + 2] - target[axis]) / (source[axis + 2] - source[axis]) for axis in (0, 1))
    return Affine(across, 0, target[0] - across * source[0], 0, up, target[1] - up * source[1])


class _Picture:
    """A raster as red, green, blue and alpha from 0 to 1, and NaN where it has nothing. Grey fills three of them."""

    def __init__(self, raster: Raster, is_mask: bool) -> None:
        self.raster, self._is_mask = raster, is_mask
        self._bands = main_bands(raster)
        alpha = alpha_band(raster, self._bands[0])
        # A GIS gives the bands of a splat map or a deep image no roles.
        others = [index for index in range(len(raster.bands)) if index != alpha]
        if len(self._bands) == 1 and not any("." in band.name for band in raster.bands):
            self._bands = others[: len(COLOURS)]
        if alpha is None and len(others) == _RGBA and is_mask:  # that of a photo is infrared
            alpha = _RGBA - 1
        self._alpha = [] if alpha is None or alpha in self._bands else [alpha]
        self.channel_count = _RGBA if raster.palette is not None else len(self._bands)
        self.channel_count += len(self._bands) > 1 and bool(self._alpha)

    @contextlib.contextmanager
    def reading(self) -> Iterator[Callable[[Window], Array]]:
        with self.raster.reading() as reader:
            yield functools.partial(self._pixels, reader)

    def _pixels(self, reader: Reader, window: Window) -> Array:
        raster = self.raster
        samples, masked, _ = reader(self._bands + self._alpha, window)
        pixels = np.ones((_RGBA, *samples.shape[1:]), np.float32)
        if raster.palette is not None:
            pixels[:] = raster.palette[samples[0]].transpose(2, 0, 1) / np.float32(255)
        else:
            shades = np.clip(samples / np.float32(raster.white), 0, 1)
            colours = shades[: len(self._bands)]
            pixels[:-1] = colours[0] if len(colours) == 1 else 0
            pixels[: len(colours)] = colours
            if raster.is_negative:
                pixels[:-1] = 1 - pixels[:-1]
            pixels[-1] = shades[-1] if self._alpha else 1
        if masked is not None:
            is_black = self._is_mask & ~pixels[:-1].any(axis=0)  # a GIS calls the 0 of a mask nodata
            pixels[:, masked & ~is_black] = np.nan
        return pixels


class Overlay:
    """Its `box` is what it covers of the terrain, in metres."""

    def __init__(
        self, rasters: Sequence[Raster], paths: Sequence[Path], site: Site | None, bounds: Any, is_mask: bool
    ) -> None:
        self.name = title_of(rasters)
        self._pictures = [_Picture(raster, is_mask) for raster in rasters]
        self.channel_count = max(picture.channel_count for picture in self._pictures)
        self.is_linear = rasters[0].dtype.kind == "f"
        self._dtype = rasters[0].dtype
        self._grids, is_on_map, _ = laid_out(self._pictures, paths, ReadOptions())
        self._whole = whole = joined_grid(self._grids)
        place = site.georeference if site and is_on_map and bounds is None else None
        self.is_georeferenced = place is not None and place.is_on_map
        if site and place and place.is_on_map:
            self._crs, self._to_map = place.crs, _box_to_box(site.box, place.bounds)
            self.box = self._shared_box(site)
        else:
            self.box = as_box("bounds", bounds) if bounds is not None else self._box_over(site)
            self._crs, self._to_map = whole.crs, _box_to_box(self.box, whole.bounds(whole.crs))
            if site and bounds is None and site.whole_box != site.box:
                self.box = self._shared_box(site)
        across, up = whole.cell_on(self._crs)
        self.pixel_size = across / self._to_map.a, up / self._to_map.e

    def _shared_box(self, site: Site) -> Bounds:
        west, south, east, north = self._whole.bounds(self._crs)
        low = np.maximum(~self._to_map @ (west, south), site.box[:2])
        high = np.minimum(~self._to_map @ (east, north), site.box[2:])
        if not (low < high).all():
            raise KarstError(
                f"By its georeferencing, {self.name} lies outside the heightmap. To place it yourself, give its bounds."
            )
        return float(low[0]), float(low[1]), float(high[0]), float(high[1])

    def _box_over(self, site: Site | None) -> Bounds:
        """A picture with a pixel for each sample reaches half a pixel beyond the outermost."""
        if site is None:
            raise KarstError(f"There is no heightmap for {self.name} to cover; give its bounds.")
        rows, columns = site.shape
        is_matched = site.shape == (self._whole.rows, self._whole.columns)
        west, south, east, north = site.whole_box
        across, up = (east - west) / (columns - 1) / 2 * is_matched, (north - south) / (rows - 1) / 2 * is_matched
        return west - across, south - up, east + across, north + up

    def blocks(self, box: Bounds, rows: int, columns: int) -> Iterator[tuple[tuple[slice, slice], Array]]:
        """Places on a grid over a box, north row first, and [RGBA, row, column] there."""
        cells = _box_to_box((0, rows, columns, 0), box)
        target = Grid(self._to_map @ cells, rows, columns, self._crs)
        done = 0
        for grid, picture in zip(self._grids, self._pictures, strict=True):
            if all(target.cells_under(grid)):
                with picture.reading() as read:
                    for place, block in blocks_of(grid, read, target):
                        yield place, block
                        done += block[0].size
                        report(min(done / (rows * columns), 1))

    def read(self, box: Bounds, rows: int, columns: int) -> Array:
        pixels = np.full((_RGBA, rows, columns), np.nan, np.float32)
        for (down, across), block in self.blocks(box, rows, columns):
            np.copyto(pixels[:, down, across], block, where=~np.isnan(block))
        return pixels

    def read_mask(self, box: Bounds, rows: int, columns: int) -> Array:
        """A GIS writes a mask as 0 and 1 or as 0 and 255, whatever its type could hold."""
        pixels = self.read(box, rows, columns)
        brightest = np.fmax.reduce(pixels[:-1], None)
        full = self._pictures[0].raster.white
        white = next((each for each in (1, 255) if brightest * full < each + 0.5), full)
        pixels[:-1] *= full / min(white, full)
        return pixels

    def used_channels(self) -> list[int]:
        """Those of a splat map that hold weights. A grey picture has one, and an alpha that is all white none."""
        *colours, alpha = np.nan_to_num(self.read(self.box, _SAMPLED_SIDE, _SAMPLED_SIDE), nan=1)
        if np.ptp(colours, axis=0).max() < GREY_TOLERANCE:
            return [0]
        return list(range(_RGBA if np.median(alpha) < 1 else len(COLOURS)))

    def read_photo(self, largest_side: int) -> Array:
        """uint8 [row, column, RGBA] in sRGB, over the box."""
        west, south, east, north = self.box
        counts = (north - south) / self.pixel_size[1], (east - west) / self.pixel_size[0]
        rows, columns = (max(math.ceil(count * min(largest_side / max(counts), 1) - 0.01), 1) for count in counts)
        with part(0, 0):
            gain = self._gain()
        photo = np.zeros((rows, columns, _RGBA), np.uint8)
        for place, block in self.blocks(self.box, rows, columns):
            block[:-1] = np.minimum(block[:-1] * gain, 1) ** np.float32(1 / 2.2 if self.is_linear else 1)
            pixels = np.rint(np.nan_to_num(block) * 255).astype(np.uint8).transpose(1, 2, 0)
            np.copyto(photo[place], pixels, where=pixels[..., -1:] > 0)
        if not photo[..., -1].any():
            raise KarstError(f"{self.name} has nothing but transparent pixels over this ground.")
        return photo

    def _gain(self) -> float:
        """Satellites fill only a little of their 16 bits."""
        if self._dtype.itemsize == 1 or self.is_linear:
            return 1.0
        colours = np.nan_to_num(self.read(self.box, _SAMPLED_SIDE, _SAMPLED_SIDE)[:-1])
        bright = float(np.percentile(colours, 99.5))
        return 0.8 / bright if 0 < bright < _DARK else 1.0


@contextlib.contextmanager
def opened_overlay(source: Any, site: Site | None, bounds: Any, is_mask: bool) -> Iterator[Overlay]:
    """Without bounds, it lies where its georeferencing says, or else over the whole heightmap."""
    with opened_rasters(source, ReadOptions()) as (rasters, paths):
        yield Overlay(rasters, paths, site, bounds, is_mask)
