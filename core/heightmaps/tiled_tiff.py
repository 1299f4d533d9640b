"""Tiled TIFFs of 64-bit samples, which OpenImageIO reads as garbage without a word.

A compressed tile is also a valid strip. So the tiles are stacked, still compressed, into a tall
file of strips, which it reads well.
"""

import struct
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ..base.arrays import Array
from ..base.errors import KarstError
from ..base.files import scratch_folder
from .geotiff import first_page

_SHORT, _LONG8 = 3, 16


def read_as_strips(path: Path, read: Callable[[Path], Array]) -> Array:
    with first_page(path) as page, path.open("rb") as source, scratch_folder() as folder:
        width = page.tilewidth
        length = page.tilelength
        sizes = page.databytecounts
        order = page.parent.byteorder
        across, down = -(-page.imagewidth // width), -(-page.imagelength // length)
        if page.samplesperpixel != 1 or len(sizes) != across * down or not all(sizes):
            raise KarstError(
                f"{path.name} is a tiled 64-bit TIFF with several bands or missing tiles; save it as float32."
            )
        count = len(sizes)
        lists_at = 16 + sum(sizes)
        lists = (16, sizes[0]) if count == 1 else (lists_at, lists_at + 8 * count)
        shorts = {258: 64, 259: page.compression, 262: 1, 277: 1, 317: page.predictor, 339: page.sampleformat}
        longs = {
            256: (1, width),
            257: (1, length * count),
            273: (count, lists[0]),
            278: (1, length),
            279: (count, lists[1]),
        }
        tags = {code: struct.pack(f"{order}HHQH6x", code, _SHORT, 1, value) for code, value in shorts.items()}
        tags |= {code: struct.pack(f"{order}HHQQ", code, _LONG8, *value) for code, value in longs.items()}
        with (strips := folder / path.name).open("wb") as file:
            file.write(
                (b"II" if order == "<" else b"MM") + struct.pack(f"{order}HHHQ", 43, 8, 0, lists_at + 16 * count)
            )
            for offset, size in zip(page.dataoffsets, sizes, strict=True):
                source.seek(offset)
                file.write(source.read(size))
            file.write(np.array([16 + np.cumsum(sizes, dtype=np.int64) - sizes, sizes], f"{order}u8").tobytes())
            file.write(struct.pack(f"{order}Q", len(tags)) + b"".join(tags[code] for code in sorted(tags)) + bytes(8))
        tiles = read(strips).reshape(down, across, length, width).swapaxes(1, 2)
        return tiles.reshape(down * length, across * width, 1)[: page.imagelength, : page.imagewidth]
