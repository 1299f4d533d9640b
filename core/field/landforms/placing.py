"""The operation that lays one landform on the ground below it in the stack."""

import functools
from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from ...base.units import METRE, ONE, fixed
from ...jit.annotations import IntRows, Ints
from ...jit.decorators import routine
from ...jit.int32 import abs_i32, clamp, div_q24, hypot, i32, int32_math, mul_q24
from ...jit.memory import row_of, take
from ...jit.records import read
from ...settings.landforms import Landform
from ...settings.landscape import Landscape
from ..height.stage import HEIGHT, HEIGHT_SHIFT, POS_X, POS_Y, SHEER, SHOWN_MASK, SLOPE, STEEPNESS, base_opcode
from ..noise import smoothstep
from ..program import Segment, Step
from ..ramps import QUANTITY, SHARE, is_blank, mask_noise, narrow
from ..volume.arches import arch_reach
from .outline import COLUMN, COVER, FORM, FORM_SLOPE, find_columns, find_cover
from .params import (
    BLEND_ADD,
    BLEND_HIGHEST,
    BLEND_LOWEST,
    CELLS,
    DUNES,
    MASK_HEIGHT,
    MASK_NOISE,
    MASK_SLOPE,
    STAMP,
    TERRACES,
    LandformParams,
    landform_params,
    profile_of,
)
from .patterns import cell_pattern, dune_pattern, profile_pattern, slopes_of, stamp_pattern, terraced

_BLENDED = HEIGHT, SLOPE, STEEPNESS
_ANY = 2**31 - 1
# While one landform is dragged, the others are not packed again.
_packed: WeakKeyDictionary[Landform, tuple[object, Segment]] = WeakKeyDictionary()


@routine
def _apply_mask(params: LandformParams, columns: IntRows, form: IntRows, scratch: Ints) -> None:
    quantities, _ = take(scratch, np.int32, (MASK_NOISE + 3, form.shape[1]))
    xs, ys = row_of(quantities, MASK_NOISE + 1), row_of(quantities, MASK_NOISE + 2)
    for i in range(len(xs)):
        column = form[COLUMN, i]
        xs[i], ys[i] = columns[POS_X, column], columns[POS_Y, column]
        quantities[MASK_HEIGHT, i] = columns[HEIGHT, column] >> HEIGHT_SHIFT
        quantities[MASK_SLOPE, i] = div_q24(SHARE, hypot(ONE, columns[SLOPE, column]))
    for row in range(len(params.ramps)):
        quantity = params.ramps[row, QUANTITY]
        if quantity == MASK_NOISE:
            mask_noise(params.mask_noise, xs, ys, row_of(quantities, MASK_NOISE))
        narrow(row_of(form, COVER), row_of(quantities, quantity), row_of(params.ramps, row))


@routine
def _is_out_of_range(params: LandformParams, columns: IntRows, form: IntRows, scratch: Ints) -> bool:
    """Whether its mask's heights rule out every column, so that its pattern need not be worked out."""
    rows, _ = take(scratch, np.int32, (2, form.shape[1]))
    heights, covers = row_of(rows, 0), row_of(rows, 1)
    for i in range(len(heights)):
        heights[i], covers[i] = columns[HEIGHT, form[COLUMN, i]] >> HEIGHT_SHIFT, ONE
    for row in range(len(params.ramps)):
        if params.ramps[row, QUANTITY] == MASK_HEIGHT:
            narrow(covers, heights, row_of(params.ramps, row))
    return is_blank(covers)


@int32_math
def _share_of_slope(params: LandformParams, ground: int, target: int) -> int:
    """At full cover. It must not jump where the two cross, or masks further up the stack would make cliffs."""
    band = (params.height >> 4) + 1
    return div_q24(clamp(target - ground if params.blend == BLEND_HIGHEST else ground - target, 0, band), band)


@int32_math
def _nearness(params: LandformParams, ground: int, target: int) -> int:
    """1 where the landform's own surface crosses the ground, and 0 an eighth of its height away."""
    band = (params.height >> 3) + 1
    return ONE - smoothstep(div_q24(clamp(abs_i32(ground - target), 0, band), band))


@int32_math
def _blend_slopes(params: LandformParams, owns: Ints, shares: Ints, most: int, slopes: Ints) -> None:
    if params.blend == BLEND_ADD:
        for i in range(len(slopes)):
            owns[i] = clamp(hypot(slopes[i], owns[i]), 0, most)
    for i in range(len(slopes)):
        slopes[i] += mul_q24(shares[i], owns[i] - slopes[i])


@int32_math
def _blend_rows(params: LandformParams, form: IntRows, work: IntRows) -> None:
    """Each loop does one thing, so that it vectorises."""
    heights, slopes, steepness = row_of(work, 0), row_of(work, 1), row_of(work, 2)
    covers, shares, own_steepness = row_of(work, 3), row_of(work, 4), row_of(work, 5)
    outline, targets, own_slopes = row_of(form, COVER), row_of(form, FORM), row_of(form, FORM_SLOPE)
    for i in range(len(heights)):
        covers[i] = shares[i] = mul_q24(outline[i], params.strength)
    for i in range(len(heights)):
        targets[i] = mul_q24(targets[i], params.height) + (
            heights[i] if params.blend == BLEND_ADD else i32(params.base)
        )
    for i in range(len(heights) if params.pattern == TERRACES else 0):
        targets[i] = terraced(targets[i], params.step_height)
    for i in range(len(heights) if params.blend == BLEND_HIGHEST or params.blend == BLEND_LOWEST else 0):
        shares[i] = mul_q24(covers[i], _share_of_slope(params, heights[i], targets[i]))
    for i in range(len(heights)):
        own_slopes[i], own_steepness[i] = slopes_of(own_slopes[i], params.steepness)
    _blend_slopes(params, own_slopes, shares, SHEER, slopes)
    _blend_slopes(params, own_steepness, shares, 2 * ONE, steepness)
    # The rim of a cut is a sharp crest, which undercuts from both sides would set afloat.
    for i in range(len(heights) if params.blend == BLEND_LOWEST else 0):
        slopes[i] -= mul_q24(slopes[i], mul_q24(covers[i], _nearness(params, heights[i], targets[i])))
    least, most = 0 if params.blend == BLEND_HIGHEST else -_ANY, 0 if params.blend == BLEND_LOWEST else _ANY
    for i in range(len(heights)):
        heights[i] += mul_q24(covers[i], clamp(targets[i] - heights[i], least, most))


@routine
def _blend(params: LandformParams, form: IntRows, columns: IntRows, scratch: Ints) -> None:
    work, _ = take(scratch, np.int32, (6, form.shape[1]))
    chosen = row_of(form, COLUMN)
    for at in range(len(_BLENDED)):
        source, target = row_of(columns, _BLENDED[at]), row_of(work, at)
        for i in range(len(chosen)):
            target[i] = source[np.uint32(chosen[i])]
    _blend_rows(params, form, work)
    for at in range(len(_BLENDED)):
        source, target = row_of(work, at), row_of(columns, _BLENDED[at])
        for i in range(len(chosen)):
            target[np.uint32(chosen[i])] = source[i]
    for i in range(len(chosen) if params.shows_mask else 0):
        columns[SHOWN_MASK, chosen[i]] = form[COVER, i]


@base_opcode(LandformParams)
def place_landform(step: Step, columns: IntRows, scratch: Ints) -> None:
    params = read(LandformParams, step.code, step.params)
    form, scratch = find_columns(params, columns, scratch)
    if len(params.ramps) and not params.shows_mask and _is_out_of_range(params, columns, form, scratch):
        return
    find_cover(params, form, scratch)
    if not params.shows_mask and is_blank(row_of(form, COVER)):
        return
    if params.pattern == DUNES:
        dune_pattern(params, form, scratch)
    elif params.pattern == CELLS:
        cell_pattern(params, form, scratch)
    elif params.pattern == STAMP:
        stamp_pattern(params, step.data, form, scratch)
    else:
        profile_pattern(params, form, scratch)
    if len(params.ramps):
        _apply_mask(params, columns, form, scratch)
    _blend(params, form, columns, scratch)


def _operation(form: Landform, land_seed: int, margin: float, shows_mask: bool) -> Segment:
    params = landform_params(form, land_seed, shows_mask)
    image = np.ascontiguousarray(form.image.levels, np.int32) if form.image and form.kind == "stamp" else None
    x0, y0, x1, y1 = form.bounds()
    sides = {"x0": x0 - margin, "y0": y0 - margin, "x1": x1 + margin, "y1": y1 + margin}
    return place_landform.operation(params, image, **{side: fixed(at, METRE) for side, at in sides.items()})


def landform_operations(land: Landscape, after_drainage: bool, shown: Landform | None = None) -> Iterator[Segment]:
    """The `shown` one also writes its mask."""
    for form in land.landforms_of_stage(after_drainage):
        context = land.seed, arch_reach(land), form is shown
        packed = _packed.get(form)
        if packed is None or packed[0] != context:
            packed = _packed[form] = context, _operation(form, *context)
        yield packed[1]


@functools.lru_cache
def _profile_span(kind: str, roughness: float) -> tuple[float, float]:
    rise, gullies = profile_of(kind).T / ONE
    return (rise - 1.1 * gullies * roughness).min(initial=0), (rise + 1.1 * gullies * roughness).max(initial=0)


def _rise_span(form: Landform) -> tuple[float, float]:
    lowest, highest = _profile_span(form.kind, form.roughness)
    slack = form.step_height if form.kind == "terraces" else 0
    return lowest * form.height - slack, highest * form.height + slack


def span_with(forms: Sequence[Landform], low: float, high: float) -> tuple[float, float]:
    """The heights that ground between `low` and `high` stays between, under some landforms."""
    boxes = np.array([form.bounds() for form in forms]).reshape(-1, 4)
    lows, highs = np.full(len(forms), low), np.full(len(forms), high)
    for number, form in enumerate(forms):
        x0, y0, x1, y1 = boxes[number]
        # Only those that it overlaps pile up under it.
        under = boxes[:number]
        overlaps = (under[:, 0] <= x1) & (under[:, 2] >= x0) & (under[:, 1] <= y1) & (under[:, 3] >= y0)
        least, most = lows[:number][overlaps].min(initial=low), highs[:number][overlaps].max(initial=high)
        fall, rise = _rise_span(form)
        is_added = form.blend == "add"
        lows[number] = least + fall if is_added else min(least, form.base + fall)
        highs[number] = most + rise if is_added else max(most, form.base + rise)
    return float(lows.min(initial=low)), float(highs.max(initial=high))
