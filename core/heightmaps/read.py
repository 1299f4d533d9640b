"""Reading a heightmap of any supported kind."""

import dataclasses
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from affine import Affine

from ..base.errors import KarstError
from .crs import LOCAL_METRES
from .dataset import opened_dataset
from .heightmap import Heightmap, check_shape
from .options import ReadOptions
from .raster import Band, Raster, array_raster
from .voids import SRTM_VOID

Path = str | os.PathLike[str]
_RAW_OPTIONS = {"width", "height", "byte_order", "sample_type"}


def read_heightmap(
    path: Path | Sequence[Path] | Raster,
    *,
    size: float | tuple[float, float] | None = None,
    window: tuple[float, float, float, float] | None = None,
    resolution: float | None = None,
    **options: Any,
) -> Heightmap:
    """The stored values of a file, or of several tiles. docs/heightmaps.md lists the options."""
    with opened_dataset(path, ReadOptions.of(options)) as dataset:
        return dataset.read(dataset.part(size, window, resolution), size)


def as_heightmap(source: Any, size: Any = None, **options: Any) -> Heightmap:
    """Never one whose values are the source's own, so they can be changed."""
    if isinstance(source, Heightmap):
        data = read_heightmap(_raster_of(source), size=size, **{"nodata": np.nan} | options)
        is_same = not options.keys() - _RAW_OPTIONS
        place = source.georeference if is_same else None
        return dataclasses.replace(data, guesses=source.guesses, georeference=place)
    if isinstance(source, np.ndarray) and source.ndim == 2 and source.dtype.kind in "fiu":
        check_shape("The array", *source.shape)
        raster = dataclasses.replace(array_raster("The array", source, holds_heights=True), bands=(Band(unit=1.0),))
        return read_heightmap(raster, size=size, **{"nodata": SRTM_VOID} | options)
    paths = source if isinstance(source, list | tuple) else [source]
    if not all(isinstance(each, str | os.PathLike) for each in paths):
        raise KarstError(
            "A heightmap must be a file path, a list of them, a Heightmap or a 2-D NumPy array of numbers."
        )
    return read_heightmap(paths, size=size, **options)


def _raster_of(data: Heightmap) -> Raster:
    scale, offset = data.to_metres or (1.0, 0.0)
    east, north = data.cell_size or (None, 0)
    return dataclasses.replace(
        array_raster(data.name, data.values),
        dtype=np.dtype(data.stored_type),
        bands=(Band(scale=scale, offset=offset, unit=1.0),),
        transform=Affine.scale(east, -north) if east else None,
        crs=LOCAL_METRES,
        holds_heights=data.to_metres is not None,
        is_picture=data.is_picture,
    )
