"""Reading a heightmap of any supported kind."""

import dataclasses
import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..base.errors import KarstError
from .dataset import opened_dataset
from .heightmap import Heightmap, cell_size_for, check_shape
from .options import ReadOptions
from .raster import Band, Raster, array_raster
from .voids import SRTM_VOID, as_floats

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
    """Read a path, a list of paths, an array or a Heightmap. The values are a copy, so the caller may change them."""
    if isinstance(source, Heightmap):
        ReadOptions.of({name: value for name, value in options.items() if name not in ("window", "resolution")})
        if late := options.keys() - _RAW_OPTIONS:
            raise KarstError(f"This Heightmap has been read already; give {min(late)} to read_heightmap.")
        rows, columns = source.values.shape
        check_shape(source.name, rows, columns)
        cell_size = source.cell_size if size is None else cell_size_for(rows, columns, source.cell_size, size)
        return dataclasses.replace(source, values=as_floats(source.values), cell_size=cell_size)
    if isinstance(source, np.ndarray) and source.ndim == 2 and source.dtype.kind in "fiu":
        check_shape("The array", *source.shape)
        values = as_floats(source).filled(np.nan) if np.ma.isMaskedArray(source) else source  # type: ignore[attr-defined]
        raster = dataclasses.replace(array_raster("The array", values, holds_heights=True), bands=(Band(unit=1.0),))
        options.setdefault("nodata", SRTM_VOID)
        return read_heightmap(raster, size=size, **options)
    paths = source if isinstance(source, list | tuple) else [source]
    if not all(isinstance(each, str | os.PathLike) for each in paths):
        raise KarstError(
            "A heightmap must be a file path, a list of them, a Heightmap or a 2-D NumPy array of numbers."
        )
    return read_heightmap(paths, size=size, **options)
