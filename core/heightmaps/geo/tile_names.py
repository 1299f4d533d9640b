"""Where tiles lie that have no georeferencing, by their names and their edges."""

import itertools
import math
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from affine import Affine

from ...base.arrays import Array
from ...base.errors import KarstError
from ..options import Guess

Place = tuple[int, int]  # column and row
# A dash before a number may be its sign, or only part it from the word.
_COLUMN = r"(?<![a-z])(?:x|c|col|column)[-_ ]??({}\d+)"
_ROW = r"(?<![a-z])(?:y|r|row)[-_ ]??({}\d+)"
_WEB_TILE = re.compile(r"(?:^|/)(\d\d?)([-_/])(\d+)\2(\d+)(?:@\dx)?$")
_WORLD_WIDTH = math.tau * 6_378_137
_SMALLEST_TILE = 16
_MOST_MISFIT = 6  # usual steps between samples. Files with numbers in their names need not be tiles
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


def _lettered(paths: Sequence[Path], sign: str) -> list[list[Place]]:
    found = [[re.findall(each.format(sign), path.stem, re.IGNORECASE) for each in (_COLUMN, _ROW)] for path in paths]
    return [[(int(columns[-1]), int(rows[-1])) for columns, rows in found]] if all(map(all, found)) else []


def _numbered(paths: Sequence[Path], sign: str) -> list[list[Place]]:
    """By the numbers that differ between the names. One alone may count along a strip, or through a square."""
    numbers = [list(map(int, re.findall(rf"{sign}\d+", f"{path.parent.name} {path.stem}"))) for path in paths]
    if len(set(map(len, numbers))) > 1:
        return []
    varying = [each for each in zip(*numbers, strict=True) if len(set(each)) > 1]
    if len(varying) == 2:
        readings = [list(zip(varying[0], varying[1], strict=True))]
    elif len(varying) == 1:
        counts = [number - min(varying[0]) for number in varying[0]]
        widths = [width for width in range(len(paths), 1, -1) if len(paths) % width == 0]
        readings = [[(count % width, count // width) for count in counts] for width in widths]
        readings.append([(count, 0) for count in counts])
    else:
        return []
    return [each for places in readings for each in (places, [(y, x) for x, y in places])]


def _step_of(values: list[int]) -> int:
    step = math.gcd(*values)
    return step if step >= _SMALLEST_TILE else 1


def _from_zero(places: list[Place]) -> list[Place]:
    """From 0, in steps of 1, since some names give a tile's first pixel."""
    axes = [[value - min(values) for value in values] for values in zip(*places, strict=True)]
    xs, ys = ([value // step for value in values] for values in axes for step in [_step_of(values)])
    return list(zip(xs, ys, strict=True))


def _readings(paths: Sequence[Path]) -> tuple[list[list[Place]], bool]:
    """The ways to read the names, the likelier first, and whether they say which number is which."""
    for read, signs in (_lettered, ("-?", "")), (_numbered, ("", "-?")):
        readings = [
            _from_zero(places) for sign in signs for places in read(paths, sign) if len(set(places)) == len(paths)
        ]
        if readings:
            return readings, read is _lettered
    raise _unplaced(paths)


def _unplaced(paths: Sequence[Path]) -> KarstError:
    return KarstError(
        f"{paths[0].name}, {paths[1].name} and any others do not say where they lie. "
        "Tiles need georeferencing, or one file each with a column and row in its name, such as hill_x0_y1.png."
    )


def _seams(places: Sequence[Place], edges: Sequence[Edges]) -> list[tuple[Array, Array]]:
    """The pairs of edges that meet, with row 0 in the north."""
    tiles = dict(zip(places, edges, strict=True))
    seams = [(own.east, tiles[x + 1, y].west) for (x, y), own in tiles.items() if (x + 1, y) in tiles]
    return seams + [(own.south, tiles[x, y + 1].north) for (x, y), own in tiles.items() if (x, y + 1) in tiles]


def _mean_gap(pairs: Sequence[tuple[Array, Array]]) -> float:
    if not pairs or any(first.shape != second.shape for first, second in pairs):
        return math.inf
    return float(np.nan_to_num(np.abs(np.concatenate([(first - second).ravel() for first, second in pairs]))).mean())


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
    readings, is_lettered = _readings(paths)
    edges = list(map(edges_of, range(len(paths))))
    sides = ("north", "south") if order == "auto" else (order,)
    choices = [(side, [(x, y if side == "north" else -y) for x, y in places]) for places in readings for side in sides]
    misfits = [_mean_gap(_seams(places, edges)) for _, places in choices]
    side, places = choices[int(np.argmin([misfits[0] * _CLEARLY, *misfits[1:]]))]
    seams = _seams(places, edges)
    usual_step = _mean_gap([(edge[..., 1:], edge[..., :-1]) for own in edges for edge in own])
    if not is_lettered and _mean_gap(seams) > _MOST_MISFIT * usual_step:
        raise _unplaced(paths)
    rows, columns = zip(*shapes, strict=True)
    is_level = all(np.ptp(first) == 0 for first, _ in seams)
    overlap = int(_mean_gap(seams) == 0 and (not is_level or columns[0] % 2 == 1))
    xs, ys = zip(*places, strict=True)
    lefts, tops = _starts(paths[0].name, xs, columns, overlap), _starts(paths[0].name, ys, rows, overlap)
    guesses = [Guess(f"The first row of tiles was taken to be {side}", "tile_order")]
    transforms = [Affine(1, 0, left, 0, -1, -top) for left, top in zip(lefts, tops, strict=True)]
    return transforms, guesses if order == "auto" and len(set(ys)) > 1 else []
