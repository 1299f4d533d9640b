"""OpenEXR files, for which GDAL has no driver."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ...base.arrays import Array
from ..images import damaged, opened_image
from ..raster import COLOURS, Band, Raster, Reader, Samples, Window

_ROLES = dict(zip("rgba", (*COLOURS, "alpha"), strict=True))
_SIGNATURE = b"v/1\x01"
_SAMPLES_AT_ONCE = 1 << 22


def is_exr(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_SIGNATURE)) == _SIGNATURE


def exr_raster(name: str, path: Path) -> Raster:
    """Its bands are the channels of every part that is as large as the first."""
    bands, places = [], []
    with opened_image(path) as image:
        rows, columns = image.spec().height, image.spec().width
        kind = "uint32" if str(image.spec().format) == "uint" else "float32"
        for part in itertools.takewhile(lambda each: image.seek_subimage(each, 0), itertools.count()):
            spec = image.spec()
            title = spec.get_string_attribute("name")
            for channel, own in enumerate(spec.channelnames if (spec.height, spec.width) == (rows, columns) else ()):
                full = f"{title}.{own}" if title and "." not in own else own
                bands.append(Band(full, _ROLES.get(own.rpartition(".")[2].lower(), "")))
                places.append((part, channel))
    return Raster(name, rows, columns, np.dtype(kind), tuple(bands), lambda: _reading(name, path, places, kind))


@contextlib.contextmanager
def _reading(name: str, path: Path, places: list[tuple[int, int]], kind: str) -> Iterator[Reader]:
    sample_type = "uint" if kind == "uint32" else "float"
    with opened_image(path) as image:

        def from_part(part: int, channels: list[int], window: Window) -> Iterator[Array]:
            """Some rows at a time, since a row is read whole."""
            spec = image.spec(part, 0)
            down, across = window.slices
            first, end = min(channels), max(channels) + 1
            step = max(_SAMPLES_AT_ONCE // (spec.width * (end - first) * window.stride), 1) * window.stride
            for start in range(down.start, down.stop, step):
                stop = min(start + step, down.stop)
                if spec.tile_width:
                    top = start - start % spec.tile_height
                    bottom = min(stop + -stop % spec.tile_height, spec.height)
                    box = spec.x, spec.x + spec.width, spec.y + top, spec.y + bottom, 0, 1
                    pixels = image.read_tiles(part, 0, *box, first, end, sample_type)
                else:
                    top, bottom = start, stop
                    pixels = image.read_scanlines(part, 0, spec.y + top, spec.y + bottom, 0, first, end, sample_type)
                if pixels is None or image.has_error:
                    raise damaged(name, image)
                pixels = pixels.reshape(bottom - top, spec.width, -1)[start - top : stop - top : window.stride, across]
                yield pixels[..., np.subtract(channels, first)].transpose(2, 0, 1)

        def read(bands: Sequence[int], window: Window) -> Samples:
            parts = itertools.groupby((places[band] for band in bands), lambda place: place[0])
            blocks = [list(from_part(part, [channel for _, channel in own], window)) for part, own in parts]
            return Samples(np.concatenate([np.concatenate(each, axis=1) for each in blocks]))

        yield read
