"""Grids that are text: ESRI ASCII, and lists of x, y and z."""

import array
import dataclasses
import itertools
import math
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from affine import Affine

from ...base.arrays import Array
from ...base.errors import KarstError
from ..heightmap import check_shape
from ..raster import Raster, array_raster
from .gdal import gdal_raster
from .sidecars import DataFile
from .text import NumberReader, lines_of, open_text, starts_with_number

Lines = Iterator[tuple[int, str]]
_KEYS = "ncols", "nrows", "xllcorner", "xllcenter", "yllcorner", "yllcenter", "cellsize", "dx", "dy", "nodata_value"
_ALIASES = {"nodata": "nodata_value", "xllcentre": "xllcenter", "yllcentre": "yllcenter"}
_HEADER_LINE = re.compile(r"[\s,]*([A-Za-z_]+)([\s,=:]+)(\S+?)[\s,]*")
_DECIMAL = re.compile(r"[\s,]-?\d+(?:\.\d+)?(?=[\s,]|$)")
_MOST_TITLE_LINES = 20
_COLUMN_NAMES = (
    "x|e|east(ing)?|lon(g|gitude)?",
    "y|n|north(ing)?|lat(itude)?",
    "z|h|height|elev(ation)?|alt(itude)?|value",
)
_OFF_GRID = 0.1  # of a cell: coordinates are rounded as they are written
_LEAST_FILLED = 0.02  # scattered points lie on some very fine grid, but leave it nearly empty


def _split_header(lines: Lines) -> tuple[list[tuple[int, str]], Lines]:
    """The lines before the first number, and the rest."""
    header: list[tuple[int, str]] = []
    for number, line in lines:
        if starts_with_number(line) or len(header) > _MOST_TITLE_LINES:
            return header, itertools.chain([(number, line)], lines)
        header.append((number, line))
    return header, lines


def _ascii_header(name: str, lines: list[tuple[int, str]], reader: NumberReader) -> dict[str, float]:
    header: dict[str, float] = {}
    for number, line in lines:
        found = _HEADER_LINE.fullmatch(line) if len(line) < 100_000 else None
        key = _ALIASES.get(found[1].lower(), found[1].lower()) if found else ""
        if found and key in _KEYS:
            reader.commas_separate |= found[2] == ","
            header[key] = float(reader.cleaned(number, found[3]).partition(" ")[0] or "nan")
        elif header and key != "byteorder":
            reader.cleaned(number, line)  # only a title above the header may hold words
    for key in "ncols", "nrows":
        if not (header.get(key, 0.5).is_integer() and header[key] > 0):
            raise KarstError(f"{name} is not an ESRI ASCII grid: its header has no whole {key}.")
    for key, value in header.items():
        if key != "nodata_value" and not math.isfinite(value):
            raise KarstError(f"{name} has a {key} of {value:g}.")
        if key in ("cellsize", "dx", "dy") and value <= 0:
            raise KarstError(f"{name} has a {key} of {value:g}; it must be above 0.")
    return header


def _header_text(header: dict[str, float]) -> str:
    """With all that GDAL insists on."""
    across, down = (header.get(key, header.get("cellsize", 1)) for key in ("dx", "dy"))
    west, south = (
        header[f"{axis}llcenter"] - cell / 2 if f"{axis}llcenter" in header else header.get(f"{axis}llcorner", 0)
        for axis, cell in (("x", across), ("y", down))
    )
    values = {"ncols": int(header["ncols"]), "nrows": int(header["nrows"]), "xllcorner": west, "yllcorner": south}
    values |= {"dx": across, "dy": down, "nodata_value": header.get("nodata_value", -9999)}
    return "".join(f"{key} {value!r}\n" for key, value in values.items())


def ascii_raster(file: DataFile, scratch: Path) -> Raster:
    """GDAL reads a clean copy, since it refuses much that editors save, and reads a word as 0."""
    reader = NumberReader(file.name)
    titles, lines = _split_header(lines_of(file.path))
    header = _ascii_header(file.name, titles, reader)
    rows, columns = int(header["nrows"]), int(header["ncols"])
    if rows * columns > file.path.stat().st_size:
        check_shape(file.name, rows, columns)
    count = 0
    with tempfile.NamedTemporaryFile("w", encoding="ascii", dir=scratch, delete=False) as clean:
        clean.write(_header_text(header))
        for number, line in lines:
            text = reader.cleaned(number, line)
            count += len(text.split())
            if count > rows * columns:
                raise KarstError(
                    f"{file.name}, line {number}: there are more values than the header's {columns:,} by {rows:,}."
                )
            clean.write(re.sub(r"[-+]?[in][a-z]+", "nan", text.lower()) + "\n" if "n" in text.lower() else text + "\n")
    reader.finish()
    if count < rows * columns:
        raise KarstError(
            f"{file.name} is truncated: it holds {count:,} of the {rows * columns:,} values that it declares."
        )
    raster = gdal_raster(file, ["AAIGrid"], Path(clean.name))
    has_cells = "cellsize" in header or {"dx", "dy"} <= header.keys()
    return raster if has_cells else dataclasses.replace(raster, transform=None)


def _column_order(path: Path, count: int) -> tuple[int, ...]:
    """Where x, y and the height are among so many numbers, by the last title that names them."""
    with open_text(path) as text:
        titles = [line for line in itertools.islice(text, _MOST_TITLE_LINES) if not starts_with_number(line.strip())]
    for title in reversed(titles):
        bare = re.sub(r"[(\[].*?[)\]]", "", title.lower()).strip("#/ \n")
        fields = re.split(r"[,;\t|]", bare) if re.search(r"[,;\t|]", bare) else bare.split()
        words = [re.findall("[a-z]+", field) for field in fields[:count]]
        x, y, z = (
            next((at for at, own in enumerate(words) if any(re.fullmatch(name, word) for word in own)), None)
            for name in _COLUMN_NAMES
        )
        if x is not None and y is not None and x != y:
            others = [at for at in range(max(count, 3)) if at not in (x, y)]
            return x, y, z if z in others else next((at for at in others if at > max(x, y)), others[0])
    return 0, 1, 2


def _points(file: DataFile) -> Array:
    """(n, 3)."""
    reader = NumberReader(file.name)
    values, order = array.array("d"), None
    titles, lines = _split_header(lines_of(file.path))
    for number, line in titles[-1:]:
        if len(_DECIMAL.findall(line)) >= 2:  # the first point, with a fault, and no title
            reader.cleaned(number, line)
    for number, line in lines:
        words = reader.words(number, line) + ["nan"] * line.endswith(",")
        if order is None and len(words) == 1:  # the number of points
            continue
        order = order or _column_order(file.path, len(words))
        if len(words) <= max(order):
            raise KarstError(f"{file.name}, line {number}: there should be an x, a y and a height.")
        values.extend(map(float, reader.checked(number, [words[at] for at in order]).split()))
    reader.finish()
    return np.frombuffer(values).reshape(-1, 3)


def _along_grid(name: str, places: Array) -> tuple[Array, float]:
    """The index of each place on an even grid, and its spacing."""
    distinct = np.unique(places)
    if len(distinct) < 2 or not np.isfinite(distinct).all():
        raise KarstError(f"{name} holds no grid of at least 2 by 2 points.")
    gaps = np.diff(distinct)
    usual = gaps[gaps < 1.5 * gaps.min()].mean()
    spacing = (distinct[-1] - distinct[0]) / np.rint(gaps / usual).sum()
    indexes = (places - distinct[0]) / spacing
    if np.abs(indexes - np.rint(indexes)).max() > _OFF_GRID or len(distinct) < _LEAST_FILLED * indexes.max():
        raise _scattered(name)
    return np.rint(indexes).astype(np.int64), float(spacing)


def _scattered(name: str) -> KarstError:
    return KarstError(f"{name} holds scattered points, not an even grid; make a raster of them in a GIS first.")


def xyz_raster(file: DataFile) -> Raster:
    """The points may come in any order, and some may be missing. GDAL's driver allows neither in general."""
    xs, ys, heights = _points(file).T
    (columns, across), (rows, down) = _along_grid(file.name, xs), _along_grid(file.name, -ys)
    shape = int(rows.max()) + 1, int(columns.max()) + 1
    if len(heights) < _LEAST_FILLED * shape[0] * shape[1]:
        raise _scattered(file.name)
    values = np.full(shape, np.nan)
    values[rows, columns] = heights
    if not np.array_equal(values[rows, columns], heights, equal_nan=True):
        raise KarstError(f"{file.name} gives two heights for one point; keep one surface only.")
    transform = Affine(across, 0, xs.min() - across / 2, 0, -down, ys.max() + down / 2)
    return array_raster(file.name, values, transform=transform, holds_heights=True)
