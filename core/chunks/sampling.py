"""The heights and samples of chunks, from the caches where they have them."""

from typing import NamedTuple

import numpy as np

from ..field.height.stage import ROWS, Grid, place_grid, run_heights
from ..field.program import Stage, scale_in
from ..field.selection import hash_in_box
from ..field.volume.stage import Volume, run_volume
from ..jit.annotations import IntRows, Ints, Longs
from ..jit.decorators import inline, routine, subroutine
from ..jit.intrinsics import i64, mix_hash
from ..jit.memory import flat, take
from ..jit.slot_cache import cache_get, cache_put, new_cache
from ..meshing.transition_mask import Face
from .task import ChunkTask, box_of, box_over, grid_of, run_of

_BOUNDS_SLOTS = 2048


class SampleCaches(NamedTuple):
    """Their keys hold the hashes of the edits, so no entry goes stale."""

    bounds: Longs
    heights: Longs
    samples: Longs


def sample_caches(cells: int, height_bytes: int, sample_bytes: int) -> SampleCaches:
    side = cells + 3
    table, samples = 4 * ROWS * side**2, 4 * side**3
    return SampleCaches(
        new_cache(_BOUNDS_SLOTS, 8),
        new_cache(height_bytes // table, table),
        new_cache(sample_bytes // samples, samples),
    )


@inline
def _key(content: int, x: int, y: int, z: int, size: int) -> int:
    return mix_hash(mix_hash(mix_hash(mix_hash(content, x), y), z), size)


@subroutine
def _grid_key(code: Longs, grid: Grid, scratch: Ints) -> int:
    content = hash_in_box(code, Stage.HEIGHT, box_over(grid, scale_in(code)), scratch)
    return _key(content, grid.x, grid.y, grid.stride, (grid.nx << 16) | grid.ny)


@routine
def _evaluate(
    code: Longs, caches: SampleCaches, grid: Grid, key: int, columns: IntRows, scratch: Ints
) -> tuple[int, int]:
    place_grid(code, grid, columns)
    low, high = run_heights(code, columns, scratch)
    cache_put(caches.heights, key, flat(columns))
    return low, high


@subroutine
def grid_bounds(code: Longs, caches: SampleCaches, grid: Grid, scratch: Ints) -> tuple[int, int]:
    """The lattice heights between which the surface stays over a grid."""
    key = _grid_key(code, grid, scratch)
    bounds, scratch = take(scratch, np.int32, (2,))
    if not cache_get(caches.bounds, key, bounds):
        columns, scratch = take(scratch, np.int32, (ROWS, grid.nx * grid.ny))
        bounds[0], bounds[1] = _evaluate(code, caches, grid, key, columns, scratch)
        cache_put(caches.bounds, key, bounds)
    return i64(bounds[0]), i64(bounds[1])


@routine
def sample_box(
    code: Longs, caches: SampleCaches, task: ChunkTask, face: int, columns: IntRows, samples: IntRows, scratch: Ints
) -> None:
    """Fill in the table of columns and the samples of a chunk, or of one of its faces."""
    grid = grid_of(task, face)
    key = _grid_key(code, grid, scratch)
    if not cache_get(caches.heights, key, flat(columns)):
        _evaluate(code, caches, grid, key, columns, scratch)
    # Only the samples of a chunk whose mask can change are used again.
    is_reusable = face == Face.INTERIOR and task.level > 0
    if is_reusable:
        content = hash_in_box(code, Stage.VOLUME, box_of(task, scale_in(code)), scratch)
        key = _key(content, task.x, task.y, task.z, task.level)
        if cache_get(caches.samples, key, flat(samples)):
            return
    bottoms, scratch = take(scratch, np.int32, (1,))
    bottoms[0] = run_of(task, face)[0]
    run_volume(code, Volume(columns, bottoms, grid.stride, samples), scratch)
    if is_reusable:
        cache_put(caches.samples, key, flat(samples))
