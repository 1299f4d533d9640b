"""What the ground is made of at points of its surface: first the climate and biomes, then the paint."""

from typing import NamedTuple

from ...jit.annotations import FloatRows, IntRows, Ints, Longs
from ...jit.decorators import caller_of, entry_point, inline
from ...jit.intrinsics import count_bits
from ...jit.memory import clear, row_of
from ...jit.records import read
from ...sparse.block_index import Box
from ..program import Stage, Step, opcode_decorator
from ..ramps import SHARE as SHARE
from ..selection import Selected, box_around, select, step_at

# Rows of a table of surface points. The first four are in position units, and the others in SHARE.
POINT_X, POINT_Y, POINT_Z, DEPTH, NORMAL_Y, NORMAL_Z, POINT_FLOW, POINT_SEDIMENT = range(8)
POINT_WETNESS, POINT_WATER, POINT_SCREE, POINT_GRAVEL, POINT_MUD, POINT_CURVATURE = range(8, 14)  # of a survey
POINT_HARDNESS = 14  # of the bed of rock
POINT_DAYLIGHT = 15  # the distance to daylight, in position units
POINT_IN_PASSAGE = 16  # how near a passage is
POINT_IN_THE_WAY = 17  # whether it is on a passage's path, where nothing may stand
POINT_FROM_ORIGIN = 18  # the horizontal distance, in position units; the last row that a survey fills
POINT_MOISTURE, POINT_TEMPERATURE, POINT_NOISE = range(19, 22)
POINT_ROWS = 22
GRASS, ROCK, SAND, SNOW, MOISTURE, TEMPERATURE = range(6)  # rows of the climate
BIOME_COUNT, CLIMATE_ROWS = 4, 6
SCRATCH_ROWS = 16  # the most that the operations take for each point, besides a row for each painted layer
SURVEY_WORDS = 1 << 15  # and besides those, for a batch of columns

PAINT = 32  # the kind of layer 0's paint, in bricks and in tiles
BARE = PAINT - 1  # paint that hides coarser paint and shows the biomes: what a small eraser leaves
FULL_PAINT = 4096
ALL_LAYERS = (1 << 32) - 1


class Paint(NamedTuple):
    """`weights` has a row for each layer whose bit is set in `layers`."""

    surface: IntRows
    layers: int
    weights: FloatRows


def _material_operation(step: Step, surface: IntRows, climate: FloatRows, scratch: Ints) -> None:
    """An operation changes rows of the table of points, or of their climate."""


def _paint_operation(step: Step, paint: Paint, scratch: Ints) -> None:
    """An operation changes the weights. These are floats, so the CPU runs them for both backends."""


survey_opcode = opcode_decorator(Stage.SURVEY, _material_operation)
material_opcode = opcode_decorator(Stage.MATERIAL, _material_operation)
paint_opcode = opcode_decorator(Stage.PAINT, _paint_operation)
_call_material = caller_of(_material_operation)
_call_paint = caller_of(_paint_operation)


@inline
def _box_of(surface: IntRows) -> Box:
    return box_around(row_of(surface, POINT_X), row_of(surface, POINT_Y), row_of(surface, POINT_Z))


@entry_point
def run_materials(code: Longs, surface: IntRows, climate: FloatRows, scratch: Ints) -> None:
    """Fill in the climate, and the table's rows after NORMAL_Z. Its flow and sediment come as zeros."""
    selected, scratch = select(code, Stage.SURVEY, Stage.MATERIAL, _box_of(surface), scratch)
    for number in range(len(selected)):
        function, step = step_at(code, selected, number)
        _call_material(function, (step, surface, climate, scratch))


@entry_point
def layers_near(code: Longs, surface: IntRows, scratch: Ints) -> int:
    """A bit for each layer that may be painted at any of some points."""
    selected, _ = select(code, Stage.PAINT, Stage.PAINT, _box_of(surface), scratch)
    kinds = 0
    for number in range(len(selected)):
        kinds |= read(Selected, selected, number).kinds
    return (kinds >> PAINT) & ALL_LAYERS


@entry_point
def run_paint(code: Longs, paint: Paint, scratch: Ints) -> int:
    """Fill in the weights of the `layers_near` the points. Returns the bits of those that are not all 0."""
    if not paint.layers:
        return 0
    clear(paint.weights)
    selected, scratch = select(code, Stage.PAINT, Stage.PAINT, _box_of(paint.surface), scratch)
    for number in range(len(selected)):
        function, step = step_at(code, selected, number)
        _call_paint(function, (step, paint, scratch))
    present = 0
    layers = paint.layers
    for row in range(len(paint.weights)):
        weights = row_of(paint.weights, row)
        for i in range(len(weights)):
            if weights[i]:
                present |= layers & -layers
                break
        layers &= layers - 1
    return present


@inline
def row_for(mask: int, bit: int) -> int:
    """The row of a bit, in a table that has one row for each set bit of the mask."""
    return count_bits(mask & ~(-1 << bit))
