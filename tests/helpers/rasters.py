"""Elevation files, written by other libraries."""

import numpy as np
import rasterio
from PIL import Image, TiffImagePlugin, TiffTags
from rasterio.transform import Affine

GRID = np.add.outer(np.arange(40) * 301, np.arange(50) * 7) + 300
_Y, _X = np.mgrid[:65, :65]
HILL = (100 + 3 * _X + _Y + 20 * np.sin(_X / 7) * np.cos(_Y / 5)).astype("float32")  # no mirror or turn keeps it
UTM = Affine(10, 0, 500_000, 0, -10, 5_000_000)
ASC = "ncols 3\nnrows 2\nxllcorner 100\nyllcorner 200\ncellsize 2.5\nNODATA_value -9999\n1.5 2 3\n4 -9999 6.25\n"


def write_tiff(path, values, transform=None, crs="EPSG:32632", driver="GTiff", then=None, **options):
    """`then` is given the new file, before its samples."""
    bands = values.reshape(-1, *values.shape[-2:])
    count, height, width = bands.shape
    place = {"crs": crs, "transform": Affine(10, 0, 0, 0, -20, 0) if transform is None else transform or None}
    with rasterio.open(path, "w", driver, width, height, count, dtype=values.dtype, **place, **options) as file:
        if then:
            then(file)
        file.write(bands)
    return path


def write_png(path, values):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.ascontiguousarray(values)).save(path)
    return path


def write_keyed_tiff(path, keys, cell=10.0, citation=None):
    """With GeoKeys that GDAL would not write."""
    entries = [(key, 0, 1, value) for key, value in keys.items()] + [(3073, 34737, len(citation or ""), 0)] * bool(
        citation
    )
    tags = TiffImagePlugin.ImageFileDirectory_v2()
    for code, kind, value in (
        (33550, TiffTags.DOUBLE, (cell, cell, 0.0)),
        (33922, TiffTags.DOUBLE, (0.0, 0.0, 0.0, 50_000 * cell if cell > 1 else 9.0, 60 + 32.5 * cell, 0.0)),
        (34735, TiffTags.SHORT, (1, 1, 0, len(entries), *np.ravel(sorted(entries)).tolist())),
        (34737, TiffTags.ASCII, citation or b"|"),
    ):
        tags.tagtype[code], tags[code] = kind, value
    Image.fromarray(HILL).save(path, tiffinfo=tags)
    return path


def metres(data):
    scale, offset = data.to_metres
    return data.values.astype(float) * scale + offset


def guessed(data):
    return {guess.option for guess in data.guesses}
