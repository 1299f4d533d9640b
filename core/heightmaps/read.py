"""Reading a heightmap of any supported kind."""

import os

from ..base.checks import Spec, checked
from ..base.errors import KarstError
from ..base.files import existing_file, os_errors_as_karst
from .esri_ascii import read_esri_ascii
from .heightmap import Heightmap, with_voids
from .images import grey_of, read_pixels
from .raw import read_hgt, read_raw
from .suffixes import HEIGHTMAP_SUFFIXES, RAW_SUFFIXES

_SIDE = Spec("", "", 2, 2**31)


def read_heightmap(
    path: str | os.PathLike[str],
    *,
    width: int | None = None,
    height: int | None = None,
    byte_order: str = "auto",
    sample_type: str | None = None,
) -> Heightmap:
    """The stored values of a file. The options describe a RAW file, which cannot describe itself."""
    file = existing_file(path)
    suffix = file.suffix.lower()
    with os_errors_as_karst("read", file):
        if suffix in RAW_SUFFIXES:
            shape = None
            if width is not None or height is not None:
                shape = checked("width", width, 0, _SIDE), checked("height", height, 0, _SIDE)
            return read_raw(file, shape, byte_order, sample_type)
        if suffix == ".hgt":
            return read_hgt(file)
        if suffix == ".asc":
            return read_esri_ascii(file)
        if suffix not in HEIGHTMAP_SUFFIXES:
            raise KarstError(
                f"{file.name} is not a kind of heightmap that Karst reads: {', '.join(HEIGHTMAP_SUFFIXES)}."
            )
        stored = grey_of(file.name, read_pixels(file))
        with file.open("rb") as start:
            if start.read(2) in (b"II", b"MM"):
                from .geotiff import describe_tiff

                return describe_tiff(file, stored)
        return Heightmap(with_voids(stored), None, file.name, stored.dtype.name)
