"""A landform's settings in fixed point.

A landform has a plane of its own, in which it is unturned and unstretched, and its radius is RADIUS. Its noise lies in
that plane, so it keeps its looks wherever it is moved.
"""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.hashing import mix_seed
from ...base.units import HEIGHT_METRE, METRE, ONE, fixed
from ...jit.annotations import LongRows, Wide
from ...settings.landforms import BLENDS, CURVE_KINDS, REACH, Landform
from ...settings.landscape import NoiseSettings
from ..height.grid_spline import CELL_BITS
from ..noise import octave_table
from ..ramps import noise_table, ramp_table, ramps_of
from .kinds import KIND_SHAPES, Curve

RADIUS_BITS = 22
RADIUS = 1 << RADIUS_BITS
AXIS_BITS = 20  # the fraction bits of the matrix from positions to its plane
PROFILE_STEPS = 64
FARTHEST_MEANDER = fixed(0.14, RADIUS)  # along each axis
BLEND_ADD, BLEND_HIGHEST, BLEND_LOWEST, BLEND_REPLACE = range(len(BLENDS))
PLAIN, DUNES, TERRACES, STAMP, CELLS = range(5)  # patterns
START_U, START_V, HEADING_U, HEADING_V, LENGTH = range(5)  # columns of the segments
RISE, GULLY_DEPTH = range(2)  # columns of the profile
MASK_HEIGHT, MASK_SLOPE, MASK_NOISE = range(3)  # the quantities of the ramps
_RADIUS_METRES = RADIUS / METRE  # as the noise sees it
_USUAL_STEEPNESS = 0.8  # gullies are laid out for this ratio of height to radius, whatever the landform's own
_SHORT_PATH = 0.55  # in radii: how far each way a ridge or canyon runs if it has no path, and how wide it is
_MOST_DUNE_SPACING = 0.45
_DUNE_ASPECT = 9.0  # of spacing to height, which gives the lee side the slope of dry sand
_LEAST_FINE = 2.0
_FINEST_CELL, _WIDEST_CELL = 0.001, 0.4  # in radii
_CELL_WARP = 0.24  # in cells


class LandformParams(NamedTuple):
    segments: LongRows
    profile: LongRows  # with one more row before the middle
    meander_u: LongRows  # these five are octaves, and have no rows where they are not used
    meander_v: LongRows
    outline: LongRows
    gullies: LongRows
    dips: LongRows
    ramps: LongRows
    mask_noise: LongRows
    x: int  # the origin of its plane
    y: int
    x0: int  # its bounds
    y0: int
    x1: int
    y1: int
    u_from_x: Wide
    u_from_y: Wide
    v_from_x: Wide
    v_from_y: Wide
    reach: int  # the distance, before raggedness, beyond which it is 0
    meander: int
    raggedness: int
    softness: int
    roughness: int
    dip_depth: int
    pattern: int
    blend: int
    strength: int
    height: int
    base: int
    steepness: int  # the slope that one unit of its own pattern's stands for
    cell_warp: int  # how far the cells of a field of forms are bent
    step_height: int
    waves: int  # dunes in each radius, with 12 fraction bits
    brink: int
    image_rows: int
    image_columns: int
    image_rate: int  # cells for each unit of its plane
    image_gain: Wide  # from the image's levels to ONE, with 24 fraction bits
    shows_mask: int


_NO_OCTAVES = np.zeros((0, 8), np.int64)


def _octaves(spacing: float, count: int, persistence: float, seed: int, height: float = 1.0) -> Array:
    scale = max(spacing * _RADIUS_METRES, _LEAST_FINE)
    return octave_table(NoiseSettings(scale=scale, octaves=count, persistence=persistence), seed, height)


def _sampled(curve: Curve) -> list[int]:
    """Straight between its points. Not NumPy's `interp`, whose rounding differs between processors."""
    points = [(0.0, curve[min(curve)]), *curve.items(), (2.0, curve[max(curve)])]
    values = []
    for step in range(-1, PROFILE_STEPS + 2):
        at = abs(step) / PROFILE_STEPS
        (start, first), (end, last) = next(pair for pair in itertools.pairwise(points) if at < pair[1][0])
        values.append(fixed(first + (last - first) * (at - start) / (end - start)))
    return values


@functools.cache
def profile_of(kind: str) -> Array:
    return np.column_stack([_sampled(KIND_SHAPES[kind].profile), _sampled(KIND_SHAPES[kind].gully_depth)]).astype(
        np.int64
    )


def _segments(points: list[tuple[float, float]]) -> Array:
    """Between points in radii."""
    rows = []
    for (u0, v0), (u1, v1) in itertools.pairwise(points):
        length = math.sqrt((u1 - u0) * (u1 - u0) + (v1 - v0) * (v1 - v0))
        heading = (fixed((u1 - u0) / length), fixed((v1 - v0) / length)) if length else (ONE, 0)
        rows.append((fixed(u0, RADIUS), fixed(v0, RADIUS), *heading, fixed(length, RADIUS)))
    return np.array(rows, np.int64)


def _skeleton(form: Landform) -> tuple[tuple[float, float], float, list[tuple[float, float]]]:
    """The origin of its plane in metres from its center, its radius in metres, and its line in radii."""
    if form.follows_path:
        # A path far from the center would overflow the plane. Moving the origin in large steps keeps the noise still.
        step = 32 * form.radius
        x, y = (round((min(values) + max(values)) / 2 / step) * step for values in zip(*form.path, strict=True))
        return (x, y), form.radius, [((u - x) / form.radius, (v - y) / form.radius) for u, v in form.path]
    if form.kind in CURVE_KINDS:
        return (0, 0), _SHORT_PATH * form.radius, [(-1.1, -0.25), (-0.4, 0.2), (0.35, -0.2), (1.1, 0.25)]
    return (0, 0), form.radius, [(0.0, 0.0), (0.0, 0.0)]


def landform_params(form: Landform, land_seed: int, shows_mask: bool) -> LandformParams:
    look = KIND_SHAPES[form.kind]
    seeds = (mix_seed(land_seed, 10, form.seed, part) for part in itertools.count())
    cos, sin = form.axes()
    (east, north), radius, line = _skeleton(form)
    along = (RADIUS << AXIS_BITS) / (radius * METRE)
    across = along / (1.0 if form.follows_path else form.stretch)
    is_curve = form.kind in CURVE_KINDS
    reach = REACH - 0.2 if is_curve else REACH  # a meander takes up the rest
    pattern = {"dunes": DUNES, "terraces": TERRACES, "stamp": STAMP}.get(form.kind, CELLS if look.cell else PLAIN)
    cell = min(max(look.cell * form.height / radius / form.frequency, _FINEST_CELL), _WIDEST_CELL)
    dune_spacing = max(min(_DUNE_ASPECT * form.height / radius, _MOST_DUNE_SPACING) / form.frequency, 0.002)
    has_gullies = any(look.gully_depth.values()) and form.roughness > 0
    gully_height = max(look.gully_depth.values()) * _USUAL_STEEPNESS * _RADIUS_METRES
    rows, columns = form.image.levels.shape if form.image else (2, 2)
    cells = (max(rows, columns) - 1) / 2  # in each radius
    steepness = form.height / radius * {DUNES: 1 / dune_spacing, STAMP: cells / 64, CELLS: 1 / cell}.get(pattern, 1.0)
    meander_spacing = {DUNES: 3.5 * dune_spacing, CELLS: 0.9 * cell}.get(pattern, 1.7)
    meanders = [_octaves(meander_spacing, 3, 0.6 if pattern == CELLS else 0.4, next(seeds)) for _ in "uv"]
    outline = _octaves(look.outline_spacing, 4, look.outline_persistence, next(seeds))
    gullies = _octaves(look.gully_spacing / form.frequency, 5, 0.42, next(seeds), gully_height)
    dip_spacing = {DUNES: 2.3 * dune_spacing, CELLS: cell}.get(pattern, look.dip_spacing / form.frequency)
    dips = _octaves(dip_spacing, 1 if pattern == CELLS else 4, 0.38, next(seeds))
    is_patterned = pattern in (DUNES, CELLS)
    x0, y0, x1, y1 = (fixed(each, METRE) for each in form.bounds())
    quantities = {"height": MASK_HEIGHT, "slope": MASK_SLOPE, "noise": MASK_NOISE}
    return LandformParams(
        segments=_segments(line),
        profile=profile_of(form.kind),
        meander_u=meanders[0] if is_curve or is_patterned else _NO_OCTAVES,
        meander_v=meanders[1] if is_curve or is_patterned else _NO_OCTAVES,
        outline=outline if form.raggedness else _NO_OCTAVES,
        gullies=gullies if has_gullies else _NO_OCTAVES,
        dips=dips if look.dip_depth or is_patterned else _NO_OCTAVES,
        ramps=ramp_table(ramps_of(0, form.mask, quantities)),
        mask_noise=noise_table(form.mask, next(seeds)),
        x=fixed(form.center[0] + east * cos - north * sin, METRE),
        y=fixed(form.center[1] + east * sin + north * cos, METRE),
        x0=x0,
        y0=y0,
        x1=x1,
        y1=y1,
        u_from_x=round(along * cos),
        u_from_y=round(along * sin),
        v_from_x=round(-across * sin),
        v_from_y=round(across * cos),
        reach=fixed(reach - 0.001),
        meander=fixed(0.45 * form.raggedness, RADIUS) if is_curve else 0,
        raggedness=fixed(form.raggedness * look.outline_wander * (1 - 1 / reach)),
        softness=fixed(form.edge_softness),
        roughness=fixed(form.roughness),
        dip_depth=fixed(min(look.dip_depth * form.roughness, 1)),
        pattern=pattern,
        blend=BLENDS.index(form.blend),
        strength=fixed(form.strength),
        height=fixed(form.height, HEIGHT_METRE),
        base=fixed(form.base, HEIGHT_METRE),
        steepness=fixed(min(steepness, 8)),
        cell_warp=fixed(_CELL_WARP * form.roughness * cell, RADIUS),
        step_height=fixed(form.step_height, HEIGHT_METRE),
        waves=fixed(1 / dune_spacing, 1 << 12),
        brink=fixed(form.brink),
        image_rows=rows,
        image_columns=columns,
        image_rate=fixed(cells * (1 << CELL_BITS) / RADIUS),
        image_gain=round(ONE * ONE / form.image.top) if form.image else 0,
        shows_mask=shows_mask,
    )
