"""Rivers as one table of points, and an index of the segments that reach each part of the map."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Array, spans_of
from ...base.cached import cached_property
from ...base.hashing import hash_of
from ...base.units import METRE, ONE

# Columns of the table. All but the last are in position units, and METRE stands for 1 in the shares.
(
    RIVER_X,
    RIVER_Y,
    RIVER_LEVEL,  # of the water
    RIVER_HALF,  # half the water's width
    RIVER_DEPTH,
    RIVER_BANK,  # how far beyond the water the ground may change
    RIVER_CUT,  # the most that the bed cuts, so that ground which is raised later can dam it
    RIVER_FILL,  # the most that the banks are raised
    RIVER_GRAVEL,  # a share; the rest of the bed is mud
    RIVER_SHOWN,  # a share, which falls to 0 where the river has run into other water
    RIVER_NUMBER,  # the points of one river share this, and run from its source to its mouth
) = range(11)
COLUMNS = 11
# An index adds these to each row, for the segment from it to the next.
RIVER_EAST, RIVER_NORTH, RIVER_LENGTH = range(COLUMNS, COLUMNS + 3)
RIVER_WORDS = COLUMNS + 3
WIDEST_REACH = 2000 * METRE  # of each length but the level
_FINEST_SHIFT = 15
_MOST_CELLS = 1 << 20


class IndexParams(NamedTuple):
    """Its data is where each cell's list starts, the lists, and the rows. An entry is the word where a row starts."""

    low_x: int
    low_y: int
    nx: int
    ny: int
    shift: int  # a cell is 2^shift position units wide


class Rivers:
    def __init__(self, rows: Array) -> None:
        self.rows = np.ascontiguousarray(rows, np.int32).reshape(-1, COLUMNS)
        self.rows.flags.writeable = False
        self.hash = hash_of(self.rows.ravel())

    @classmethod
    def of(cls, tables: Iterable[Array]) -> "Rivers":
        """From a table for each river, in metres and shares."""
        parts = [np.zeros((0, COLUMNS))]
        for number, table in enumerate(tables):
            parts.append(np.rint(table * METRE))
            parts[-1][:, RIVER_NUMBER] = number
        return cls(np.concatenate(parts))

    def __reduce__(self) -> tuple[Any, ...]:
        return Rivers, (self.rows,)

    def __bool__(self) -> bool:
        return len(self.rows) > 0

    @cached_property
    def spans(self) -> list[slice]:
        """The rows of each river."""
        return spans_of(self.rows[:, RIVER_NUMBER])

    def tables(self) -> list[Array]:
        """One for each river, in metres and shares."""
        return [self.rows[span] / METRE for span in self.spans]

    @cached_property
    def segments(self) -> Array:
        """The rows that have a next."""
        return np.flatnonzero(np.diff(self.rows[:, RIVER_NUMBER]) == 0)

    @cached_property
    def boxes(self) -> Array:
        """(segments, 2, 2): the positions that each reaches."""
        ends = np.stack([self.rows[self.segments], self.rows[self.segments + 1]]).astype(np.int64)
        reach = ends[..., RIVER_HALF].max(axis=0) + ends[..., RIVER_BANK].max(axis=0) + METRE // 16
        return np.stack([ends[..., :2].min(axis=0) - reach[:, None], ends[..., :2].max(axis=0) + reach[:, None]], 1)

    @cached_property
    def span(self) -> tuple[float, float]:
        """The heights in metres between which the beds and the raised banks lie."""
        levels = self.rows[:, RIVER_LEVEL] / METRE
        return levels.min() - self.rows[:, RIVER_DEPTH].max() / METRE, levels.max() + 1

    @cached_property
    def index(self) -> tuple[IndexParams, Array]:
        shift = _FINEST_SHIFT
        while max(np.prod(np.ptp(self.boxes >> shift, axis=(0, 1)) + 1), _entries(self.boxes >> shift)) > _MOST_CELLS:
            shift += 1
        boxes = self.boxes >> shift
        low = boxes[:, 0].min(axis=0)
        nx, ny = (boxes[:, 1].max(axis=0) - low + 1).tolist()
        sizes = boxes[:, 1] - boxes[:, 0] + 1
        owners = np.repeat(np.arange(len(boxes)), sizes.prod(axis=1))
        across, up = np.divmod(np.arange(len(owners)) - np.searchsorted(owners, owners), sizes[owners, 1])
        cells = (boxes[owners, 0, 0] - low[0] + across) * ny + boxes[owners, 0, 1] - low[1] + up
        starts = nx * ny + 1 + np.cumsum(np.bincount(cells + 1, minlength=nx * ny + 1))
        lists = starts[-1] + RIVER_WORDS * self.segments[owners[np.argsort(cells, kind="stable")]]
        data = np.concatenate([starts, lists, self._with_headings().ravel()], dtype=np.int32, casting="unsafe")
        return IndexParams(int(low[0]), int(low[1]), nx, ny, shift), data

    def _with_headings(self) -> Array:
        steps = np.zeros((len(self.rows), 2))
        steps[self.segments] = np.diff(self.rows[:, :2].astype(np.float64), axis=0)[self.segments]
        lengths = np.sqrt((steps * steps).sum(axis=1, keepdims=True))
        headings = np.where(lengths > 0, steps / np.maximum(lengths, 1), (1, 0))
        return np.column_stack([self.rows, np.rint(headings * ONE), np.maximum(np.rint(lengths), 1)])


def _entries(boxes: Array) -> int:
    """Beyond the four that a small segment may have in cells of any size."""
    return int((boxes[:, 1] - boxes[:, 0] + 1).prod(axis=1).sum()) - 4 * len(boxes)


NO_RIVERS = Rivers.of([])
