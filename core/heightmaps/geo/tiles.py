"""Giving each of the chosen rasters its place on one map."""

import dataclasses
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, Protocol

from affine import Affine

from ...base.arrays import Array
from ...base.errors import KarstError
from ..formats.projection_files import crs_of_code
from ..options import Guess, ReadOptions
from ..raster import Raster, Window
from .crs import map_unit
from .mosaic import Grid
from .tile_names import Edges, named_transforms, web_tile_transform

_WEB_MERCATOR = 3857


class Tile(Protocol):
    raster: Raster

    def reading(self) -> AbstractContextManager[Callable[[Window], Array]]: ...


class Layout(NamedTuple):
    grids: list[Grid]
    is_on_map: bool  # or else their unit is a sample
    guesses: list[Guess]


def _flipped(grid: Grid) -> Grid:
    return grid._replace(transform=grid.transform @ Affine(1, 0, 0, 0, -1, grid.rows))


def _unwrap_longitude(grid: Grid, first: Grid) -> Grid:
    """Tiles on either side of the date line are neighbours."""
    turns = round((first.transform.c - grid.transform.c) / 360)
    if abs(turns) != 1 or not all(each.crs and map_unit(each.crs) is None for each in (grid, first)):
        return grid
    return grid._replace(transform=Affine.translation(360 * turns, 0) @ grid.transform)


def _edges(tile: Tile, is_flipped: bool) -> Edges:
    rows, columns = tile.raster.rows, tile.raster.columns
    with tile.reading() as read:
        values = read(Window(0, 0, rows, columns))[..., :: -1 if is_flipped else 1, :]
    return Edges(*(each.copy() for each in (values[..., 0, :], values[..., -1, :], values[..., 0], values[..., -1])))


def _as_web_tiles(rasters: list[Raster], paths: Sequence[Path]) -> list[Raster] | None:
    transforms = [web_tile_transform(path, each.rows, each.columns) for path, each in zip(paths, rasters, strict=True)]
    if None in transforms or any(raster.transform is not None for raster in rasters):
        return None
    crs = crs_of_code(_WEB_MERCATOR)
    return [dataclasses.replace(each, transform=at, crs=crs) for each, at in zip(rasters, transforms, strict=True)]


def _check_apart(rasters: Sequence[Raster], grids: Sequence[Grid]) -> None:
    seen: dict[tuple[object, ...], Raster] = {}
    for raster, grid in zip(rasters, grids, strict=True):
        ground = grid.crs, *(f"{side:.9g}" for side in grid.bounds(grid.crs))
        if (other := seen.setdefault(ground, raster)) is not raster:
            raise KarstError(f"{other.name} and {raster.name} cover the same ground; choose one of them.")


def laid_out(tiles: Sequence[Tile], paths: Sequence[Path], options: ReadOptions) -> Layout:
    rasters, guesses = [tile.raster for tile in tiles], []
    if options.encoding != "grey" and (web_tiles := _as_web_tiles(rasters, paths)):
        rasters = web_tiles
        guesses.append(Guess("The size was taken from names of web tiles: zoom, column and row", "size"))
    transforms = [raster.transform for raster in rasters if raster.transform is not None]
    is_on_map = bool(transforms)
    if is_on_map and len(transforms) < len(rasters):
        placed = next(each.name for each in rasters if each.transform is not None)
        lost = next(each.name for each in rasters if each.transform is None)
        raise KarstError(f"{placed} is georeferenced and {lost} is not, so they cannot be joined.")
    if not is_on_map and len(rasters) == 1:
        transforms = [Affine.scale(1, -1)]
    elif not is_on_map:
        shapes = [(raster.rows, raster.columns) for raster in rasters]
        transforms, guesses = named_transforms(
            paths, shapes, lambda index: _edges(tiles[index], options.flip_y), options.tile_order
        )
    grids = [
        Grid(transform, raster.rows, raster.columns, raster.crs if is_on_map else None)
        for transform, raster in zip(transforms, rasters, strict=True)
    ]
    _check_apart(rasters, grids)
    grids = [_unwrap_longitude(grid, grids[0]) for grid in grids]
    return Layout(list(map(_flipped, grids)) if options.flip_y else grids, is_on_map, guesses)
