"""The water of a network: a stream down its trunk and out of its spring, and pools. Each is a sweep of its own."""

from collections.abc import Iterator

import numpy as np

from ..base.arrays import Array
from ..base.boxes import padded
from ..base.easing import ramp
from ..base.polylines import distances_along, lefts_of, resampled, smoothed
from ..field.caves.network import (
    CAVE_DARK,
    CAVE_DEEP,
    CAVE_FLOOR,
    CAVE_HALF,
    CAVE_RISE,
    CAVE_ROUGH,
    CAVE_SLOT,
    CAVE_WET,
    CAVE_Z,
)
from ..field.ground import MapGrid, heights_at
from ..field.snapshot import Field
from ..water.flooding import flood
from ..water.standing import water_levels
from .courses import wandering
from .sections import Sections

_OUTFLOW_REACH, _OUTFLOW_CELL = 450.0, 6.0
_DEEPEST_CUT = 3.5
_SUNK = 0.35  # how far the stream's floor lies under the open ground
_LEAST_POOL = 5  # sections


def _channel(sections: Sections, floors: Array, wet: Array, dark: Array, cuts: Array | float = 0.0) -> Array:
    """Where it `cuts` into open ground, it has gentle banks."""
    table = sections.blank(floors)
    table[:, CAVE_WET], table[:, CAVE_DARK] = wet, dark
    table[:, CAVE_DEEP] = np.clip(0.3 + 0.28 * wet, 0, 1.0)
    table[:, CAVE_ROUGH] *= 0.3
    table[:, CAVE_HALF] = wet + 1.6 + 2.5 * cuts
    table[:, CAVE_RISE] = 1.9 + 2.5 * cuts
    table[:, CAVE_FLOOR] = table[:, CAVE_RISE] - 1.4
    table[:, CAVE_SLOT] = 0.1
    return sections.finished(table)


def _floors_of(table: Array) -> Array:
    return np.column_stack([table[:, :2], table[:, CAVE_Z] - table[:, CAVE_FLOOR]])


def _outflow(field: Field, spring: Array, spacing: float, rng: np.random.Generator) -> tuple[Array, Array]:
    """The floor from the spring down to other water, or as far as it need not cut deep; and how deep it cuts."""
    grid = MapGrid.over(padded(spring[:2], _OUTFLOW_REACH), _OUTFLOW_CELL)
    places = grid.places(np.arange(grid.nx * grid.ny))
    heights = heights_at(field, places)
    is_wet = ~np.isnan(water_levels(field, np.clip(places, -field.max_xy, field.max_xy)))
    outlets = is_wet if is_wet.any() else grid.rim().ravel()
    receivers = flood(heights.reshape(grid.ny, grid.nx), np.flatnonzero(outlets)).receivers
    cells = [grid.nearest(spring[None])[0]]
    while receivers[cells[-1]] != cells[-1]:
        cells.append(receivers[cells[-1]])
    if len(cells) < 4:
        return np.zeros((0, 3)), np.zeros(0)
    line = smoothed(resampled(np.vstack([spring[:2], places[cells[2:]]]), spacing), 2.5)
    line += lefts_of(line) * (2.5 * wandering(rng, len(line), 3) * ramp(np.arange(len(line)), 0, 6))[:, None]
    ground = heights_at(field, line)
    floors = smoothed(np.minimum.accumulate(np.minimum(ground - _SUNK, spring[2])), 1.5)
    cuts = np.maximum(ground - floors, 0)
    count = np.append(cuts > _DEEPEST_CUT, True).argmax()
    return np.column_stack([line, np.minimum(floors, spring[2])])[1:count], cuts[1:count]


def stream(field: Field, sections: Sections, trunk: Array, rng: np.random.Generator) -> Array:
    """The stream's sections, from a pool down to beyond the spring. `trunk` runs from the spring upwards."""
    trunk = trunk[np.diff(distances_along(trunk), prepend=-1) > 0.01][::-1]
    floors = _floors_of(trunk)
    spacing = distances_along(floors)[-1] / (len(floors) - 1)
    room = smoothed(trunk[:, CAVE_SLOT], 2)
    swing = 0.4 * room * wandering(rng, len(floors), 2.5) * ramp(np.arange(len(floors))[::-1], 0, 4)
    floors[:, :2] = smoothed(floors[:, :2], 1) + lefts_of(floors) * swing[:, None]
    outflow, cuts = _outflow(field, floors[-1], spacing, rng)
    floors, cuts = np.vstack([floors, outflow]), np.concatenate([np.zeros(len(floors)), cuts])
    is_level = ramp(np.abs(smoothed(np.gradient(floors[:, 2]), 2)) / spacing, 0.04, 0)
    pools = ramp(wandering(rng, len(floors), 4), 0.2, 1.2) * is_level
    wet = sections.size * (0.34 + 0.45 * pools)
    wet[[0, -1]] = 0
    dark = np.concatenate([trunk[:, CAVE_DARK], np.zeros(len(outflow))])
    return _channel(sections, floors, wet, dark, smoothed(cuts, 1))


def pools(sections: Sections, table: Array, rng: np.random.Generator) -> Iterator[Array]:
    """On some of the level stretches of a passage."""
    floors = _floors_of(table)
    is_level = np.abs(np.diff(floors[:, 2])) < 0.02
    for run in np.split(np.arange(len(is_level)), np.flatnonzero(np.diff(is_level)) + 1):
        run = run[1:-1][: rng.integers(_LEAST_POOL, 3 * _LEAST_POOL)]
        if len(run) >= _LEAST_POOL and is_level[run[0]] and rng.random() < 0.6:
            level = np.column_stack([floors[run, :2], np.full(len(run), floors[run, 2].min())])
            wet = 0.55 * table[run, CAVE_HALF] * np.sqrt(1 - np.linspace(-1, 1, len(run)) ** 2)
            yield _channel(sections, level, wet, table[run, CAVE_DARK])
