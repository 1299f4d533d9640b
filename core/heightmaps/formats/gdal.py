"""Rasters through rasterio.

GDAL never gets a real path. It sees a folder that holds the one file and the sidecars that Karst has put there, so
that no name within a file leads anywhere.
"""

import contextlib
import errno
import io
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from affine import Affine

from ...base.arrays import Array
from ...base.errors import KarstError
from ..geo.crs import WGS_84, local_crs, metres_in
from ..geo.rasterio_env import first_cause, gdal_errors, rasterio_environment
from ..raster import COLOURS, Band, Raster, Reader, Samples, Window
from .projection_files import wkt_of
from .sidecars import DataFile
from .suffixes import IMAGE_DRIVERS
from .text import short_text
from .tiff_tags import PatchedFile, TiffTags, tiff_tags

_STEM = "/folder/data"
_NOT_RECOGNISED = "not recognized as"
_NEEDS_HEADER = "EHdr", "ENVI"
_KINDS = {"GTiff": "an image", "HFA": "an ERDAS Imagine file, nor has it an ENVI header"}


class _Patched(NamedTuple):
    path: Path
    patches: tuple[tuple[int, bytes], ...] = ()


Content = _Patched | bytes
Contents = Mapping[str, Content]  # by suffix


class _Folder:
    """A virtual folder with the methods of rasterio's FileContainer, which rasterio calls."""

    def __init__(self, contents: Contents) -> None:
        self._files = {_STEM + suffix: content for suffix, content in contents.items()}

    def _content(self, path: str) -> Content:
        if path not in self._files:
            raise FileNotFoundError(errno.ENOENT, "No such file", path)
        return self._files[path]

    def open(self, path: str, mode: str = "rb", **_options: Any) -> IO[bytes]:
        content = self._content(path if set(mode) <= set("rbt") else "")
        return io.BytesIO(content) if isinstance(content, bytes) else PatchedFile(*content)

    def size(self, path: str) -> int:
        content = b"" if self.isdir(path) else self._content(path)
        return len(content) if isinstance(content, bytes) else content.path.stat().st_size

    def isfile(self, path: str) -> bool:
        return path in self._files

    def isdir(self, path: str) -> bool:
        return path.rstrip("/") == _STEM.rpartition("/")[0]

    def ls(self, _path: str) -> list[str]:
        return [path.rpartition("/")[2] for path in self._files]

    def mtime(self, _path: str) -> int:
        return 0

    def rm(self, path: str) -> None:
        raise PermissionError(errno.EACCES, "Read only", path)


@contextlib.contextmanager
def _opened(name: str, contents: Contents, drivers: Sequence[str], **options: str) -> Iterator[Any]:
    """The first of the contents, by the first driver that knows it."""
    with rasterio_environment() as rasterio, gdal_errors(f"{name} is damaged or truncated"):
        rasterio.abc.FileContainer.register(_Folder)
        for driver in drivers:
            try:
                dataset = rasterio.open(
                    _STEM + next(iter(contents)), driver=driver, opener=_Folder(contents), **options
                )
            except rasterio.errors.RasterioIOError as error:
                if _NOT_RECOGNISED in str(error):
                    continue
                if "codec" in str(error):
                    raise KarstError(f"{name} is compressed in a way that GDAL lacks: {first_cause(error)}.") from error
                raise
            with dataset:
                # GDAL would open that with any driver, as soon as it looked for a mask.
                if dataset.get_tag_item("OVERVIEW_FILE", "OVERVIEWS"):
                    raise KarstError(f"{name} names another file as its overviews; save it without them.")
                yield dataset
            return
    if drivers[0] in _NEEDS_HEADER and ".hdr" not in contents:
        raise KarstError(f"{name} needs its header, {Path(name).stem}.hdr, in the same folder.")
    kind = _KINDS.get(drivers[0], f"a {Path(name).suffix.lower()} grid that Karst knows")
    raise KarstError(f"{name} is not {kind}; it may be of another format with the same suffix.")


def _contents(file: DataFile, data: Content, header: str | None) -> Contents:
    contents: dict[str, Content] = {file.suffix: data}
    if path := file.neighbour(f"{file.name}.aux.xml"):
        contents[f"{file.suffix}.aux.xml"] = short_text(path).encode()
    if path := file.sidecar(".ige"):
        contents[".ige"] = _Patched(path)
    if header is not None:
        contents[".hdr"] = header.encode()
    return contents


def _bands(dataset: Any) -> tuple[Band, ...]:
    facts = zip(dataset.descriptions, dataset.colorinterp, dataset.scales, dataset.offsets, dataset.units, strict=True)
    roles = (*COLOURS, "alpha")
    return tuple(
        Band(name or "", colour.name if colour.name in roles else "", scale, offset, metres_in(unit))
        for name, colour, scale, offset, unit in facts
    )


def _palette(dataset: Any) -> Array | None:
    if dataset.colorinterp[0].name != "palette" or dataset.dtypes[0] not in ("uint8", "uint16"):
        return None
    palette = np.zeros((np.iinfo(dataset.dtypes[0]).max + 1, 4), np.uint8)
    with contextlib.suppress(ValueError):  # a band may claim a palette that it lacks
        colours = np.array(list(dataset.colormap(1).values()))[: len(palette)]
        palette[: len(colours)] = colours
        return palette
    return None


def _transform(dataset: Any) -> Affine | None:
    transform = dataset.transform
    if dataset.driver == "Terragen":  # GDAL turns its rows north first, and then says that they run north
        return Affine.scale(transform.a, -abs(transform.e))
    return None if transform.is_identity or transform.is_degenerate else transform


def gdal_raster(file: DataFile, drivers: Sequence[str], data: Path | None = None, header: str | None = None) -> Raster:
    """`data` stands in for the file, if that had to be rewritten. `header` is the text of its .hdr file."""
    tags = tiff_tags(file.path) if "GTiff" in drivers else TiffTags()
    contents = _contents(file, _Patched(data or file.path, tags.patches), header)
    with _opened(file.name, contents, drivers) as dataset:
        driver = dataset.driver
        if not dataset.count or "complex" in dataset.dtypes[0]:
            raise KarstError(f"{file.name} holds no band of plain numbers.")
        transform, bands = _transform(dataset), _bands(dataset)
        if tags.height_unit:
            bands = tuple(band._replace(unit=tags.height_unit) if band.unit in (None, 1) else band for band in bands)
        dtype = np.dtype(dataset.dtypes[0])
        bits = int(dataset.tags(1, "IMAGE_STRUCTURE").get("NBITS", 0)) if dtype.kind == "u" else 0
        is_negative = dataset.tags(ns="IMAGE_STRUCTURE").get("MINISWHITE") == "YES"
        is_described = any(band.unit or (band.scale, band.offset) != (1, 0) for band in bands)
        is_deep = driver == "GTiff" or (driver == "JP2OpenJPEG" and dtype.itemsize > 1)
        return Raster(
            file.name,
            dataset.height,
            dataset.width,
            dtype,
            bands,
            lambda: _reading(file, contents, driver),
            transform,
            _crs(dataset, tags),
            holds_heights=is_described or driver not in IMAGE_DRIVERS or (is_deep and transform is not None),
            bits=bits or None,
            is_negative=is_negative and dtype == np.uint8,
            palette=None if is_negative else _palette(dataset),
        )


def _crs(dataset: Any, tags: TiffTags) -> str | None:
    if dataset.crs and (dataset.crs.is_geographic or dataset.crs.is_projected):
        return wkt_of(dataset.crs)
    return WGS_84 if tags.is_geographic else local_crs(tags.map_unit) if tags.map_unit else wkt_of(dataset.crs)


@contextlib.contextmanager
def _reading(file: DataFile, contents: Contents, driver: str) -> Iterator[Reader]:
    with contextlib.ExitStack() as stack:
        dataset = bare = stack.enter_context(_opened(file.name, contents, [driver]))
        mask = overviews = None
        if dataset.overviews(1):
            bare = stack.enter_context(_opened(file.name, contents, [driver], OVERVIEW_LEVEL="NONE"))
        if path := file.neighbour(f"{file.name}.msk"):
            mask = stack.enter_context(_opened(path.name, {".tif": _Patched(path)}, ["GTiff"]))
        if path := file.neighbour(f"{file.name}.ovr"):
            with contextlib.suppress(KarstError):  # they only save time
                overviews = stack.enter_context(_opened(path.name, {".tif": _Patched(path)}, ["GTiff"]))
        yield _DatasetReader(file.name, dataset, bare, mask, overviews)


class _DatasetReader:
    """`bare` is the dataset without the overviews that it holds. The mask and `overviews` are files beside it."""

    def __init__(self, name: str, dataset: Any, bare: Any, mask: Any, overviews: Any) -> None:
        self._name, self._dataset, self._bare, self._mask, self._overviews = name, dataset, bare, mask, overviews

    def __call__(self, bands: Sequence[int], window: Window) -> Samples:
        indexes = [band + 1 for band in bands]
        with gdal_errors(f"{self._name} is damaged or truncated"):
            source = self._source(window)
            values = source.read(indexes, **self._part(source, window))
            masked = self._masked(indexes[0], values, window)
            return Samples(values, masked, self._unwritten(indexes[0], values, window))

    def _source(self, window: Window) -> Any:
        dataset, overviews = self._dataset, self._overviews
        if window.is_exact:
            return self._bare
        are_fine_enough = overviews and overviews.width * window.stride >= dataset.width
        return overviews if are_fine_enough and overviews.count == dataset.count else dataset

    def _part(self, source: Any, window: Window) -> dict[str, Any]:
        """The arguments that read a window, from a dataset of any size that covers the same ground."""
        from rasterio.windows import Window as Part

        across, down = source.width / self._dataset.width, source.height / self._dataset.height
        width, height = window.columns * window.stride * across, window.rows * window.stride * down
        part = Part(window.column * across, window.row * down, width, height)
        return {"window": part, "out_shape": (window.rows, window.columns)}

    def _masked(self, index: int, values: Array, window: Window) -> Array | None:
        dataset, masks = self._dataset, []
        if self._mask:
            masks.append(self._mask.read(1, **self._part(self._mask, window)) == 0)
        if [flag.name for flag in dataset.mask_flag_enums[index - 1]] == ["per_dataset"]:
            masks.append(dataset.read_masks(index, **self._part(dataset, window)) == 0)
        if (nodata := dataset.nodatavals[index - 1]) is not None:
            colours = values[: len(COLOURS)] if len(values) >= len(COLOURS) else values[:1]
            with np.errstate(over="ignore"):
                masks.append(
                    (colours == (values.dtype.type(nodata) if values.dtype.kind == "f" else nodata)).all(axis=0)
                )
        return np.logical_or.reduce(masks) if masks else None

    def _unwritten(self, index: int, values: Array, window: Window) -> Array | None:
        """Without a nodata value, GDAL reads the blocks that a TIFF leaves out as 0."""
        dataset = self._dataset
        if dataset.driver != "GTiff" or dataset.nodata is not None or np.count_nonzero(values[0]) == values[0].size:
            return None
        (ys, in_ys), (xs, in_xs) = (
            np.unique(np.arange(part.start, part.stop, part.step) // size, return_inverse=True)
            for part, size in zip(window.slices, dataset.block_shapes[index - 1], strict=True)
        )
        is_missing = np.array(
            [[not dataset.get_tag_item(f"BLOCK_OFFSET_{x}_{y}", "TIFF", index) for x in xs] for y in ys]
        )
        return is_missing[in_ys][:, in_xs] if is_missing.any() else None
