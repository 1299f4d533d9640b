"""Masks in integers. Each limit of a range is a ramp, and a mask is the product of its ramps."""

import math
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from ..base.arrays import Array
from ..base.units import METRE, ONE, fixed
from ..jit.annotations import Ints, LongRows, Longs
from ..jit.decorators import routine
from ..jit.int32 import clamp, int32_math, mul_q24
from ..settings.biomes import Limits
from ..settings.landforms import Mask
from ..settings.landscape import NoiseSettings
from .noise import fractal_2d, octave_table, smoothstep

SHARE = 1 << 20  # 1.0 in every quantity but lengths, which are in position units
NOISE_SWING = fixed(0.9, SHARE)
NOISE_OCTAVES = 4
# Columns of a table of ramps. Past ZERO, in the direction SIGN, a ramp opens over WIDTH.
OWNER, QUANTITY, ZERO, SIGN, WIDTH, RATE = range(6)

Ramp = tuple[int, ...]


def ramp(owner: int, quantity: int, zero: int, one: int) -> Ramp:
    width = max(abs(one - zero), 1)
    return owner, quantity, zero, 1 if one > zero else -1, width, -(-(1 << 30) // width)


def limits_of(mask: Limits | Mask) -> dict[str, float]:
    """The settings such as `slope_min` that limit anything."""
    declared = Limits.declared() if isinstance(mask, Limits) else mask.declared()  # a rule has other ranges too
    return {
        name: getattr(mask, name)
        for name, _, spec in declared
        if spec and name.endswith(("_min", "_max"))
        if getattr(mask, name) != (spec.low if name.endswith("_min") else spec.high)
    }


def limited_quantities(mask: Limits | Mask) -> set[str]:
    return {name.rpartition("_")[0] for name in limits_of(mask)}


def has_range(mask: Limits | Mask, *quantities: str) -> bool:
    return not limited_quantities(mask).isdisjoint(quantities)


def ramps_of(owner: int, mask: Limits | Mask, rows: Mapping[str, int], datum: float = 0.0) -> Iterator[Ramp]:
    """`rows` says where each quantity is. Heights are measured from the `datum`."""
    for setting, limit in limits_of(mask).items():
        name, _, end = setting.rpartition("_")
        widths = {"slope": mask.softness * 15, "height": mask.height_softness / 2, "daylight": mask.softness * limit}
        soft = widths.get(name, mask.softness / 8)
        ends = [limit - soft, limit + soft] if end == "min" else [limit + soft, limit - soft]
        if name == "slope":  # compared as the z of the normal
            ends = [math.cos(math.radians(min(max(angle, 0), 180))) for angle in ends]
        unit = METRE if name in ("height", "daylight") else SHARE
        zero, one = (fixed(each + datum * (name == "height"), unit) for each in ends)
        yield ramp(owner, rows[name], zero, one)


def ramp_table(ramps: Iterable[Ramp]) -> Array:
    return np.array(list(ramps), np.int64).reshape(-1, RATE + 1)


def noise_table(mask: Limits | Mask, seed: int) -> Array:
    """Always NOISE_OCTAVES rows, so that several such tables can be stacked."""
    octaves = octave_table(NoiseSettings(scale=mask.noise_scale, octaves=NOISE_OCTAVES), seed)
    return np.pad(octaves, ((0, NOISE_OCTAVES - len(octaves)), (0, 0)))


@int32_math
def _narrow(weights: Ints, values: Ints, limit: Longs) -> None:
    zero, sign, width, rate = limit[ZERO], limit[SIGN], limit[WIDTH], limit[RATE]
    for i in range(len(weights)):
        past = clamp((values[i] - zero) * sign, 0, width)
        weights[i] = mul_q24(weights[i], smoothstep(clamp((past * rate) >> 6, 0, ONE)))


@routine
def narrow(weights: Ints, values: Ints, limit: Longs) -> None:
    """Multiply weights by one ramp of a quantity's values."""
    _narrow(weights, values, limit)


@routine
def is_blank(weights: Ints) -> bool:
    most = 0
    for i in range(len(weights)):
        most = max(most, weights[i])
    return most == 0


@routine
def mask_noise(octaves: LongRows, xs: Ints, ys: Ints, values: Ints) -> None:
    fractal_2d(octaves, xs, ys, values)
    for i in range(len(values)):
        values[i] = clamp(SHARE // 2 + mul_q24(values[i], NOISE_SWING), 0, SHARE)
