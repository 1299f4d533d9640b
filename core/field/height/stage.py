"""The 2-D half of the field: all that is the same up and down a column."""

from typing import NamedTuple

from ...base.units import HEIGHT_METRE, MAX_HEIGHT_METRES, MAX_HEIGHT_VOXELS, ONE, VOXEL
from ...jit.annotations import IntRows, Ints, Longs
from ...jit.decorators import caller_of, entry_point, inline, routine, subroutine
from ...jit.int32 import clamp, mul_q24
from ...jit.memory import clear, row_of
from ...sparse.block_index import Box
from ..program import MARGIN_ABOVE, MARGIN_BELOW, Stage, Step, opcode_decorator, scale_in
from ..scale import Scale, to_field, to_position
from ..selection import box_around, select, step_at

# Rows of a table of columns.
(
    X,  # lattice coordinates
    Y,
    POS_X,  # positions
    POS_Y,
    HEIGHT,
    UNFLATTENED,  # 1 where the landscape is as generated, 0 where it has been levelled
    STEEPNESS,  # about how steep the landform is
    SLOPE,  # the same for masks, which need it on heightmaps too
    OVERHANG_RANGE,  # how far overhang noise reaches above and below the height, in position units
    LEDGE_SLOPE,  # how far a ledge moves the surface up or down for each unit that it stands out
    LEDGE_SPAN,  # the most that ledges and blocks lower it, in position units
    ARCH_RADIUS,  # 0 away from any arch
    ARCH_ALONG,
    ARCH_ACROSS,
    ARCH_FOOT,  # above the height
    SURFACE_Z,  # the height in field units
    SOIL_TOP,  # where depth is measured from, in field units
) = range(17)
ROWS = 17
SHEER = 8 * ONE  # the greatest SLOPE
# The BASE stage borrows two rows that later stages overwrite.
SHOWN_MASK = SURFACE_Z  # the cover of the landform whose mask is shown
CRAG_SIDE = LEDGE_SLOPE  # how near the side of a buttress is
SCRATCH_ROWS = 48  # the most that the operations take, for each column
HEIGHT_SHIFT = 4  # from height units to position units


class Grid(NamedTuple):
    """A rectangle of lattice columns."""

    x: int
    y: int
    stride: int
    nx: int
    ny: int


def _operation(step: Step, columns: IntRows, scratch: Ints) -> None:
    """An operation changes rows of a table of columns. One of the base may read only their positions."""


base_opcode = opcode_decorator(Stage.BASE, _operation)
height_opcode = opcode_decorator(Stage.HEIGHT, _operation)
_call = caller_of(_operation)


@inline
def _box_of(columns: IntRows) -> Box:
    xs = row_of(columns, POS_X)
    return box_around(xs, row_of(columns, POS_Y), xs)  # no operation of these stages has a top or a bottom


@routine
def run_base(code: Longs, columns: IntRows, scratch: Ints) -> None:
    """Find the bare height at the positions in a table."""
    selected, scratch = select(code, Stage.BASE, Stage.BASE, _box_of(columns), scratch)
    for number in range(len(selected)):
        function, step = step_at(code, selected, number)
        _call(function, (step, columns, scratch))


@inline
def reach_of_column(scale: Scale, columns: IntRows, i: int) -> tuple[int, int]:
    """How far below and above its height overhangs, ledges and arches can put the surface, in field units."""
    above = to_field(mul_q24(columns[OVERHANG_RANGE, i], columns[UNFLATTENED, i]), scale)
    below = above + to_field(mul_q24(columns[LEDGE_SPAN, i], columns[UNFLATTENED, i]), scale)
    if columns[ARCH_RADIUS, i]:
        return below, max(above, to_field(columns[ARCH_FOOT, i] + 2 * columns[ARCH_RADIUS, i], scale))
    return below, above


@subroutine
def _surface_bounds(scale: Scale, columns: IntRows) -> tuple[int, int]:
    """Fill in the rows in field units. Returns the lattice heights that the surface stays between."""
    low = MAX_HEIGHT_VOXELS
    high = -MAX_HEIGHT_VOXELS
    limit = MAX_HEIGHT_VOXELS * VOXEL
    for i in range(columns.shape[1]):
        height = clamp(columns[HEIGHT, i], -MAX_HEIGHT_METRES * HEIGHT_METRE, MAX_HEIGHT_METRES * HEIGHT_METRE)
        level = max(-limit, min(limit, to_field(height, scale) >> HEIGHT_SHIFT))
        below, above = reach_of_column(scale, columns, i)
        columns[SURFACE_Z, i] = level
        columns[SOIL_TOP, i] = level - (below >> 1) + scale.offset
        low = min(low, (level - below) >> 10)
        high = max(high, (level + above) >> 10)
    return low, high


@entry_point
def run_heights(code: Longs, columns: IntRows, scratch: Ints) -> tuple[int, int]:
    """Fill in a table that has its coordinates and positions, and zeros.

    Returns the lattice heights outside which the columns are all air or all solid, but for operations
    that can put a surface anywhere.
    """
    selected, scratch = select(code, Stage.BASE, Stage.HEIGHT, _box_of(columns), scratch)
    for number in range(len(selected)):
        function, step = step_at(code, selected, number)
        _call(function, (step, columns, scratch))
    low, high = _surface_bounds(scale_in(code), columns)
    return low - code[MARGIN_BELOW], high + code[MARGIN_ABOVE]


@entry_point
def place_grid(code: Longs, grid: Grid, columns: IntRows) -> None:
    """Make a table ready for `run_heights`."""
    scale = scale_in(code)
    clear(columns)
    for i in range(grid.nx):
        x = grid.x + i * grid.stride
        for j in range(grid.ny):
            y = grid.y + j * grid.stride
            column = i * grid.ny + j
            columns[X, column] = x
            columns[Y, column] = y
            columns[POS_X, column] = to_position(x, scale)
            columns[POS_Y, column] = to_position(y, scale)
