"""Cutting rivers' beds and banks into the heights, from their lines."""

from collections.abc import Iterator
from typing import NamedTuple

from ...base.units import METRE, ONE, fixed
from ...jit.annotations import IntRows, Ints, Longs
from ...jit.decorators import entry_point, inline, routine
from ...jit.int32 import clamp, div_q24, hypot, mul_q24
from ...jit.intrinsics import i64, load32
from ...jit.memory import address_of
from ...jit.records import read
from ..height.stage import HEIGHT, HEIGHT_SHIFT, POS_X, POS_Y, UNFLATTENED, height_opcode
from ..noise import falloff
from ..program import Opcode, Segment, Step
from .rivers import (
    RIVER_BANK,
    RIVER_CUT,
    RIVER_DEPTH,
    RIVER_EAST,
    RIVER_FILL,
    RIVER_HALF,
    RIVER_LENGTH,
    RIVER_LEVEL,
    RIVER_NORTH,
    RIVER_NUMBER,
    RIVER_WORDS,
    RIVER_X,
    RIVER_Y,
    IndexParams,
    Rivers,
)

BANK_SLOPE = fixed(0.55)  # at the water. It steepens into a gorge, so that a deep cut stays narrow
STEEPENING = fixed(1 / 24, ONE // METRE)  # for each metre from the water
WIDEST_BANK = fixed(50, METRE)
FREEBOARD = fixed(0.4, METRE)  # how far a raised bank stands above the water
MARGIN = fixed(1.5, METRE)  # beyond the shore, where the water's surface ends inside the bank
DRY = -(2**31)


class Nearest(NamedTuple):
    """The nearest point of one river."""

    row: int  # the word where its segment starts
    share: int  # of the way along that
    distance: int
    following: int  # the entry after that river's


@inline
def entries_at(index: IndexParams, data: int, x: int, y: int) -> tuple[int, int]:
    across, up = (x >> index.shift) - index.low_x, (y >> index.shift) - index.low_y
    if across < 0 or up < 0 or across >= index.nx or up >= index.ny:
        return 0, 0
    cell = across * index.ny + up
    return i64(load32(data, cell)), i64(load32(data, cell + 1))


@routine
def nearest_on_river(data: int, entry: int, end: int, x: int, y: int) -> Nearest:
    """Find the nearest point on the river that an entry of the index belongs to."""
    number = load32(data, load32(data, entry) + RIVER_NUMBER)
    best_row = best_along = 0
    least = 1 << 40
    while entry < end:
        row = i64(load32(data, entry))
        if load32(data, row + RIVER_NUMBER) != number:
            break
        east, north = load32(data, row + RIVER_EAST), load32(data, row + RIVER_NORTH)
        dx, dy = x - load32(data, row + RIVER_X), y - load32(data, row + RIVER_Y)
        ahead = mul_q24(dx, east) + mul_q24(dy, north)
        along = i64(clamp(ahead, 0, load32(data, row + RIVER_LENGTH)))
        if abs(ahead - along) < least:
            distance = i64(hypot(ahead - along, mul_q24(dy, east) - mul_q24(dx, north)))
            if distance < least:
                best_row, best_along, least = row, along, distance
        entry += 1
    return Nearest(best_row, i64(div_q24(best_along, load32(data, best_row + RIVER_LENGTH))), least, entry)


@inline
def river_value(data: int, nearest: Nearest, column: int) -> int:
    first = load32(data, nearest.row + column)
    return i64(first + mul_q24(load32(data, nearest.row + RIVER_WORDS + column) - first, nearest.share))


@inline
def _within(needed: int, most: int) -> int:
    """Ground that needs twice the most has been changed on purpose, and is left alone."""
    return max(min(needed, 2 * most - needed), 0)


@height_opcode(IndexParams)
def cut_beds(step: Step, columns: IntRows, scratch: Ints) -> None:
    """Where rivers meet, the deepest cut counts, and no bank is raised in another's water."""
    index = read(IndexParams, step.code, step.params)
    data = step.data
    for i in range(columns.shape[1]):
        x, y = i64(columns[POS_X, i]), i64(columns[POS_Y, i])
        entry, end = entries_at(index, data, x, y)
        if entry == end:
            continue
        ground = i64(columns[HEIGHT, i] >> HEIGHT_SHIFT)
        cut = fill = reached = in_water = 0
        while entry < end:
            nearest = nearest_on_river(data, entry, end, x, y)
            entry = nearest.following
            half, bank = river_value(data, nearest, RIVER_HALF), river_value(data, nearest, RIVER_BANK)
            outside = nearest.distance - half
            if outside >= bank:
                continue
            level = river_value(data, nearest, RIVER_LEVEL)
            if outside < 0:
                across = div_q24(nearest.distance, half)
                rise = i64(mul_q24(river_value(data, nearest, RIVER_DEPTH), mul_q24(across, across) - ONE))
            else:
                rise = i64(mul_q24(outside, BANK_SLOPE + min(outside, WIDEST_BANK) * STEEPENING))
            weight = falloff(2 * outside - bank, bank)
            too_high = _within(ground - level - rise, river_value(data, nearest, RIVER_CUT))
            too_low = _within(level + min(rise, FREEBOARD) - ground, river_value(data, nearest, RIVER_FILL))
            cut = max(cut, i64(mul_q24(too_high, weight)))
            fill = max(fill, i64(mul_q24(too_low, weight)))
            reached = max(reached, weight)
            in_water = max(in_water, falloff(outside + MARGIN, MARGIN))
        columns[HEIGHT, i] += (mul_q24(fill, ONE - in_water) - cut) << HEIGHT_SHIFT
        columns[UNFLATTENED, i] -= mul_q24(columns[UNFLATTENED, i], reached)


@entry_point
def water_in_rivers(index: IndexParams, table: Ints, xs: Longs, ys: Longs, levels: Longs, numbers: Longs) -> None:
    """Raise levels to the surface of any river at those positions, whatever the ground, and note which river."""
    data = address_of(table)
    for i in range(len(levels)):
        entry, end = entries_at(index, data, xs[i], ys[i])
        while entry < end:
            nearest = nearest_on_river(data, entry, end, xs[i], ys[i])
            entry = nearest.following
            level = river_value(data, nearest, RIVER_LEVEL)
            if nearest.distance <= river_value(data, nearest, RIVER_HALF) + MARGIN and level > levels[i]:
                levels[i], numbers[i] = level, load32(data, nearest.row + RIVER_NUMBER)


def operation_on(opcode: Opcode, rivers: Rivers) -> Segment:
    (x0, y0), (x1, y1) = rivers.boxes[:, 0].min(axis=0).tolist(), rivers.boxes[:, 1].max(axis=0).tolist()
    index, data = rivers.index
    return opcode.operation(index, data, x0=x0, y0=y0, x1=x1, y1=y1, hash=rivers.hash)


def bed_operations(rivers: Rivers) -> Iterator[Segment]:
    if rivers:
        yield operation_on(cut_beds, rivers)
