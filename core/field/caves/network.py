"""A cave network as tables of integers."""

import functools
import itertools
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Array, spans_of
from ...base.cached import cached_property
from ...base.hashing import hash_of, key_of
from ...base.units import METRE, ONE
from ...settings.caves import CaveSettings
from ...settings.landscape import Landscape
from ..water.waters import network_key

# Columns of the table of cross-sections, in position units. A section is a rounded box, over a slot and a floor.
(
    CAVE_X,  # a point of the axis
    CAVE_Y,
    CAVE_Z,
    CAVE_HALF,  # half the box's width
    CAVE_RISE,  # half its height
    CAVE_LIFT,  # how far its middle is above the axis
    CAVE_SLOT,  # half the width of the slot, which runs from there down to the floor
    CAVE_FLOOR,  # how far that is below the axis
    CAVE_CLEAR,  # the radius around the axis that is open, whatever the rock does
    CAVE_SHAFT,  # how far that open space carries on upwards
    CAVE_ROUGH,  # how far the beds and blocks stand out
    CAVE_RUBBLE,  # the height of the fallen blocks
    CAVE_WET,  # half the width of the water, or 0
    CAVE_DEEP,  # its depth
    CAVE_DARK,  # the way from here to daylight
    CAVE_NUMBER,  # the sections of one sweep share this
) = range(16)
SECTION_COLUMNS = 16
# Kernels also have the heading and length of the segment to the next section, and the heading from the last.
CAVE_EAST, CAVE_NORTH, CAVE_LENGTH, CAVE_LAST_EAST, CAVE_LAST_NORTH = range(SECTION_COLUMNS, SECTION_COLUMNS + 5)
CAVE_WORDS = SECTION_COLUMNS + 5
WAY_RADIUS, WAY_NUMBER, WAY_COLUMNS = 3, 4, 5  # after x, y and z, in the table of the passages' middles
MOUTH_COLUMNS = 6  # the x, y and z of a point in a mouth, and of one farther in
WATER_DROP = METRE // 4  # from the floor to the water
_RUN = 16  # sections that one operation carves


def caves_key(land: Landscape) -> str:
    """Equal where the same network is wanted. Empty if none is."""
    return _key_for(network_key(land), land.caves) if land.caves.enabled else ""


@functools.lru_cache(16)  # every tick asks
def _key_for(ground_key: str, settings: CaveSettings) -> str:
    return key_of(ground_key, settings.changed_from(CaveSettings.defaults()))


@dataclass(frozen=True, eq=False)
class CaveNetwork:
    key: str  # the `caves_key` of the landscape that it was laid out in
    sections: Array  # all are int32
    ways: Array
    mouths: Array
    notice: str = ""  # what could not be made as it was asked for

    @cached_property
    def content_key(self) -> str:
        return key_of(self.key, hash_of(self.sections))

    @cached_property
    def with_headings(self) -> Array:
        """The table that kernels read, with a last row to spare."""
        rows = self.sections
        steps = np.diff(rows[:, :2].astype(np.float64), axis=0, append=0)
        lengths = np.sqrt((steps * steps).sum(axis=1, keepdims=True))
        has_next = (np.diff(rows[:, CAVE_NUMBER], append=-1) == 0)[:, None] & (lengths > 0)
        headings = np.rint(steps / np.maximum(lengths, 1) * ONE) * has_next
        table = np.column_stack([rows, headings, np.rint(lengths) * has_next, np.roll(headings, 1, axis=0)])
        return np.vstack([table, table[-1:]]).astype(np.int32)

    @cached_property
    def runs(self) -> Array:
        """(n, 2): the first row of each operation, and the row after its last."""
        starts = [
            start for span in spans_of(self.sections[:, CAVE_NUMBER]) for start in range(span.start, span.stop, _RUN)
        ]
        return np.array(list(itertools.pairwise([*starts, len(self.sections)])), np.int64).reshape(-1, 2)

    @cached_property
    def hashes(self) -> Array:
        """Of each run, whatever its place in the table."""
        table = np.delete(self.with_headings, CAVE_NUMBER, axis=1)
        ends = self.runs[:, 1] + (self.with_headings[self.runs[:, 1] - 1, CAVE_LENGTH] > 0)
        return np.array([hash_of(table[first:end].tobytes()) for first, end in zip(self.runs[:, 0], ends, strict=True)])

    @cached_property
    def boxes(self) -> Array:
        """(runs, 2, 3): the positions within which each can open the rock."""
        rows = self.sections.astype(np.int64)
        if not len(rows):
            return np.zeros((0, 2, 3), np.int64)
        wide = rows[:, [CAVE_HALF, CAVE_SLOT, CAVE_CLEAR]].max(axis=1) + rows[:, CAVE_ROUGH]
        below = np.maximum(rows[:, CAVE_FLOOR] + rows[:, CAVE_DEEP] + WATER_DROP, rows[:, CAVE_CLEAR])
        above = rows[:, CAVE_LIFT] + np.maximum(rows[:, CAVE_RISE], rows[:, CAVE_SLOT]) + rows[:, CAVE_ROUGH]
        above = np.maximum(above, rows[:, CAVE_SHAFT] + rows[:, CAVE_CLEAR])
        lows = rows[:, :3] - np.column_stack([wide, wide, below])
        highs = rows[:, :3] + np.column_stack([wide, wide, above])
        nexts = np.arange(len(rows)) + (self.with_headings[:-1, CAVE_LENGTH] > 0)
        lows, highs = np.minimum(lows, lows[nexts]), np.maximum(highs, highs[nexts])
        starts = self.runs[:, 0]
        return np.stack([np.minimum.reduceat(lows, starts), np.maximum.reduceat(highs, starts)], axis=1)

    def span_over(self, low: Array | float = -np.inf, high: Array | float = np.inf) -> tuple[float, float]:
        """The heights in metres between which it lies, over a part of the map. If it does not, the first is greater."""
        boxes = self.boxes / METRE
        near = boxes[((boxes[:, 0, :2] <= high) & (boxes[:, 1, :2] >= low)).all(axis=1)]
        return float(near[:, 0, 2].min(initial=np.inf)), float(near[:, 1, 2].max(initial=-np.inf))

    def changed_boxes(self, other: "CaveNetwork") -> Array:
        """(n, 2, 3): boxes in metres around the runs that only one of the two has."""
        pairs = (self, other), (other, self)
        return np.concatenate([one.boxes[~np.isin(one.hashes, two.hashes)] for one, two in pairs]) / METRE


def no_rows(columns: int) -> Array:
    return np.zeros((0, columns), np.int32)


NO_CAVES = CaveNetwork("", no_rows(SECTION_COLUMNS), no_rows(WAY_COLUMNS), no_rows(MOUTH_COLUMNS))
