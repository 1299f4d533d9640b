"""Where tiles lie that have no georeferencing, by their names and their edges."""

import itertools
import math
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from affine import Affine

from ..base.arrays import Array
from ..base.errors import KarstError
from .options import Guess

Place = tuple[int, int]  # column and row
_COLUMN = re.compile(r"(?<![a-z])(?:x|c|col|column)[-_ ]?(?<=[a-z_ ])(-?\d+)", re.IGNORECASE)
_ROW = re.compile(r"(?<![a-z])(?:y|r|row)[-_ ]?(?<=[a-z_ ])(-?\d+)", re.IGNORECASE)
_WEB_TILE = re.compile(r"(?:^|/)(\d\d?)([-_/])(\d+)\2(\d+)(?:@\dx)?$")
_WORLD_WIDTH = math.tau * 6_378_137
_CLEARLY = 0.5  # another order is taken only if its seams are so much smoother


class Edges(NamedTuple):
    """A tile's outermost samples."""

    north: Array
    south: Array
    west: Array
    east: Array


def web_tile_transform(path: Path, rows: int, columns: int) -> Affine | None:
    """In Web Mercator, for a name such as 12/2134/1456.png or 12-2134-1456.png."""
    found = _WEB_TILE.search(path.with_suffix("").as_posix())
    if found is None:
        return None
    zoom, x, y = int(found[1]), int(found[3]), int(found[4])
    if zoom > 24 or max(x, y) >= 1 << zoom or rows != columns:
        return None
    width = _WORLD_WIDTH / (1 << zoom)
    return Affine(width / columns, 0, x * width - _WORLD_WIDTH / 2, 0, -width / rows, _WORLD_WIDTH / 2 - y * width)


def _named_places(paths: Sequence[Path]) -> list[list[Place]]:
    """The ways to read the names, the likelier first."""
    found = [(_COLUMN.findall(path.stem), _ROW.findall(path.stem)) for path in paths]
    if all(columns and rows for columns, rows in found):
        return [[(int(columns[-1]), int(rows[-1])) for columns, rows in found]]
    numbers = [re.findall(r"\d+", f"{path.parent.name} {path.stem}") for path in paths]
    if len(set(map(len, numbers))) == 1 and len(numbers[0]) >= 2:
        varying = [at for at in range(len(numbers[0])) if len({each[at] for each in numbers}) > 1]
        if 0 < len(varying) <= 2:
            first, second = varying if len(varying) == 2 else sorted((varying[0], varying[0] - 1 if varying[0] else 1))
            if len(varying) == 2 or len(re.findall(r"\d+", paths[0].stem)) >= 2:
                places = [(int(each[first]), int(each[second])) for each in numbers]
                return [places, [(row, column) for column, row in places]]
    raise KarstError(
        f"{paths[0].name} and {paths[1].name} do not say where they lie. "
        "Tiles need georeferencing, or names with their column and row, such as hill_x0_y1.png."
    )


def _seams(places: Sequence[Place], edges: Sequence[Edges]) -> list[tuple[Array, Array]]:
    """The pairs of edges that meet, with row 0 in the north."""
    tiles = dict(zip(places, edges, strict=True))
    seams = [(own.east, tiles[x + 1, y].west) for (x, y), own in tiles.items() if (x + 1, y) in tiles]
    return seams + [(own.south, tiles[x, y + 1].north) for (x, y), own in tiles.items() if (x, y + 1) in tiles]


def _misfit(seams: list[tuple[Array, Array]]) -> float:
    if any(first.shape != second.shape for first, second in seams):
        return math.inf
    return sum(float(np.nansum(np.abs(first - second))) for first, second in seams)


def _starts(name: str, indexes: Sequence[int], sizes: Sequence[int], overlap: int) -> list[int]:
    """Where each tile starts along one axis. A column or row that is missing is as large as the largest."""
    size_at = dict(zip(indexes, sizes, strict=True))
    if any(size_at[index] != size for index, size in zip(indexes, sizes, strict=True)):
        raise KarstError(f"The tiles of {name} do not fit together: those of one row or column differ in size.")
    ordered = sorted(size_at)
    start_at = {ordered[0]: 0}
    for before, index in itertools.pairwise(ordered):
        start_at[index] = start_at[before] + size_at[before] - overlap + (index - before - 1) * (max(sizes) - overlap)
    return [start_at[index] for index in indexes]


def named_transforms(
    paths: Sequence[Path], shapes: Sequence[tuple[int, int]], edges_of: Callable[[int], Edges], order: str
) -> tuple[list[Affine], list[Guess]]:
    """In samples, for tiles whose first row is north. `order` says where row 0 lies."""
    readings = _named_places(paths)
    if len(set(readings[0])) < len(paths):
        twice = next(place for place in readings[0] if readings[0].count(place) > 1)
        first, second = [path.name for path, place in zip(paths, readings[0], strict=True) if place == twice][:2]
        raise KarstError(f"{first} and {second} are named for the same tile; choose one file for each.")
    edges = list(map(edges_of, range(len(paths))))
    sides = ("north", "south") if order == "auto" else (order,)
    choices = [(side, [(x, y if side == "north" else -y) for x, y in places]) for places in readings for side in sides]
    misfits = [_misfit(_seams(places, edges)) for _, places in choices]
    side, places = choices[int(np.argmin([misfits[0] * _CLEARLY, *misfits[1:]]))]
    seams = _seams(places, edges)
    rows, columns = zip(*shapes, strict=True)
    is_level = all(np.ptp(first) == 0 for first, _ in seams)
    overlap = int(_misfit(seams) == 0 and (not is_level or columns[0] % 2 == 1))
    xs, ys = zip(*places, strict=True)
    lefts, tops = _starts(paths[0].name, xs, columns, overlap), _starts(paths[0].name, ys, rows, overlap)
    guesses = [Guess(f"The first row of tiles was taken to be {side}", "tile_order")]
    transforms = [Affine(1, 0, left, 0, -1, -top) for left, top in zip(lefts, tops, strict=True)]
    return transforms, guesses if order == "auto" and len(set(ys)) > 1 else []
