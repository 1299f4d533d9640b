"""ESRI ASCII grids, however an editor or a spreadsheet has saved them."""

import codecs
import itertools
import math
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..base.arrays import Array
from ..base.errors import KarstError
from .heightmap import Heightmap, check_shape, degrees_to_metres, with_voids

_KEYS = {"ncols", "nrows", "xllcorner", "yllcorner", "xllcenter", "yllcenter", "cellsize", "dx", "dy", "nodata_value"}
_ALIASES = {"nodata": "nodata_value", "xllcentre": "xllcenter", "yllcentre": "yllcenter"}
_HEADER_LINE = re.compile(r"([A-Za-z_]+)[\s;,=:]+(\S+?)[\s;,]*")
_SPELLINGS = str.maketrans({"\u2212": "-", '"': " ", "\x1a": " ", "\ufeff": " "})
_LARGEST_CELL_IN_DEGREES = 0.01


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    with path.open("rb") as file:
        wide = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    with path.open(encoding="utf-16" if wide else "utf-8-sig", errors="replace") as text:
        for number, line in enumerate(text, 1):
            line = line.translate(_SPELLINGS).strip()
            if line.strip(",;") and not line.startswith("#"):
                yield number, line


def _numbers(path: Path, number: int, line: str) -> Array:
    """Commas are decimal marks where something else parts the numbers."""
    words = line.replace(";", " ").split()
    if "," in line:
        parted = ("." in line or ", " in line) or (len(words) == 1 and line.count(",") > 1)
        if parted and len(words) > 1 and any("," in word.strip(",") for word in words):
            raise KarstError(
                f"{path.name}, line {number}: commas are used in more than one way; remove the thousands marks."
            )
        words = line.replace(",", " ").split() if parted else [word.replace(",", ".") for word in words]
    try:
        return np.array(words, np.float64)
    except ValueError:
        bad = next(
            (word for word in words if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|nan", word)), line
        )
        raise KarstError(f"{path.name}, line {number}: {bad[:30]!r} is not a number.") from None


def _header(path: Path, lines: Iterator[tuple[int, str]]) -> tuple[dict[str, float], Iterator[tuple[int, str]]]:
    header: dict[str, float] = {}
    for number, line in lines:
        match = _HEADER_LINE.fullmatch(line) if len(line) < 100_000 else None
        key = _ALIASES.get(match[1].lower(), match[1].lower()) if match else ""
        if match is None or key not in _KEYS:
            return header, itertools.chain([(number, line)], lines)
        header[key] = float(_numbers(path, number, match[2])[:1].sum())
    return header, lines


def _cell_size(path: Path, header: dict[str, float], rows: int) -> tuple[float, float] | None:
    east, north = (header.get(key, header.get("cellsize")) for key in ("dx", "dy"))
    if east is None or north is None:
        return None
    if not (0 < east < math.inf and 0 < north < math.inf):
        raise KarstError(f"{path.name} has a cellsize of {east:g} by {north:g}; it must be above 0.")
    west = header.get("xllcorner", header.get("xllcenter", 0))
    south = header["yllcenter"] - north / 2 if "yllcenter" in header else header.get("yllcorner", 0)
    in_degrees = north < _LARGEST_CELL_IN_DEGREES and abs(west) <= 360 and abs(south) <= 90
    for projection in filter(Path.is_file, (path.with_suffix(".prj"), path.with_suffix(".PRJ"))):
        in_degrees = projection.read_bytes()[:64].lstrip(codecs.BOM_UTF8 + b" \r\n").upper().startswith(b"GEOG")
    return degrees_to_metres(path.name, east, north, south + north * rows / 2) if in_degrees else (east, north)


def read_esri_ascii(path: Path) -> Heightmap:
    header, lines = _header(path, _lines(path))
    for key in "ncols", "nrows":
        if not header.get(key, 0.5).is_integer():
            raise KarstError(f"{path.name} is not an ESRI ASCII grid: its header has no whole {key}.")
    rows, columns = int(header["nrows"]), int(header["ncols"])
    check_shape(path.name, rows, columns)
    cell_size = _cell_size(path, header, rows)
    # A value takes two bytes at least, so a lying header cannot claim memory.
    stored = np.empty(min(rows * columns, path.stat().st_size // 2 + 1))
    count = 0
    for number, line in lines:
        values = _numbers(path, number, line)
        if count + len(values) > len(stored):
            raise KarstError(
                f"{path.name}, line {number}: there are more values than the header's {columns:,} by {rows:,}."
            )
        stored[count : count + len(values)] = values
        count += len(values)
    if count < rows * columns:
        raise KarstError(
            f"{path.name} is truncated: it holds {count:,} of the {rows * columns:,} values that it declares."
        )
    values = with_voids(stored.reshape(rows, columns), header.get("nodata_value", -9999))
    return Heightmap(values, cell_size, path.name, "float64", (1.0, 0.0))
