"""Gradient noise in integers, so that it is the same on every machine.

Saved worlds depend on every bit of it: tests/core/test_world.py pins it with checksums.
"""

import numpy as np

from ..base.arrays import Array
from ..base.hashing import mix_seed
from ..base.units import METRE, ONE, fixed
from ..jit.annotations import Ints, LongRows
from ..jit.decorators import entry_point, inline
from ..jit.int32 import clamp, div_q24, i32, int32_math, mul_q24, shift_down
from ..jit.intrinsics import i64
from ..jit.memory import clear
from ..settings.landscape import NoiseSettings

# Columns of an octave table. A position times a frequency is a phase with 40 fraction bits.
COS, SIN, PHASE_U, PHASE_V, SEED, AMPLITUDE, SLOPE_COS, SLOPE_SIN = range(8)
_PHASE_BITS = 40
PRIME_X = 0x2F0B4C47
PRIME_Y = 0x5BD1E995
PRIME_Z = 0x1B873593
SCRAMBLE_FIRST, SCRAMBLE_SECOND = 0x2C1B3C6D, 0x297A2D39
CELL_3D = 1 << 15


def frequency(wavelength: float) -> int:
    return fixed(1 / wavelength, (1 << _PHASE_BITS) // METRE)


def octave_table(channel: NoiseSettings, seed: int, height: float = 1.0) -> Array:
    """One row an octave, with amplitudes that sum to 1 and wavelengths down to 1 m.

    `height` is the metres that a value of 1 stands for, which makes slopes metres per metre.
    Only arithmetic that IEEE 754 fixes is used: pow and cos differ between platforms.
    """
    octaves: list[tuple[float, float, float, float]] = []
    wavelength = channel.scale
    amplitude = 1.0
    total = 0.0
    cos = 0.96
    sin = 0.28
    while len(octaves) < channel.octaves and wavelength >= 1:
        octaves.append((wavelength, amplitude, cos, sin))
        total += amplitude
        wavelength, amplitude = wavelength / channel.lacunarity, amplitude * channel.persistence
        cos, sin = 0.8 * cos - 0.6 * sin, 0.6 * cos + 0.8 * sin
    x, y = round(channel.offset_x * METRE), round(channel.offset_y * METRE)
    table = np.empty((len(octaves), 8), np.int64)
    for index, (wavelength, amplitude, cos, sin) in enumerate(octaves):
        along, across = round(frequency(wavelength) * cos), round(frequency(wavelength) * sin)
        own, u, v = (mix_seed(seed, channel.seed, index, part) for part in range(3))
        slope = min(amplitude / total * height / wavelength, 2.0)
        table[index] = (
            along,
            across,
            (u << 9) - x * along - y * across,
            (v << 9) - y * along + x * across,
            own,
            fixed(amplitude / total),
            fixed(slope * cos),
            fixed(slope * sin),
        )
    return table


Octave = tuple[int, int, int, int, int]


@inline
def octave_of(table: Array, row: int) -> Octave:
    cos, sin, seed = i32(table[row, COS]), i32(table[row, SIN]), i32(table[row, SEED])
    return cos, sin, table[row, PHASE_U], table[row, PHASE_V], seed


@inline
def _locate(x: int, y: int, cos: int, sin: int, start: int) -> tuple[int, int]:
    """The noise cell along one axis, and the place within it."""
    phase = x * cos + y * sin + start
    return i32(phase >> _PHASE_BITS), i32((phase >> (_PHASE_BITS - 24)) & (ONE - 1))


@int32_math
def scramble(bits: int) -> int:
    bits *= SCRAMBLE_FIRST
    return (bits ^ shift_down(bits, 15)) * SCRAMBLE_SECOND


@int32_math
def corner_hashes(x: int, y: int, octave: Octave) -> tuple[int, int, int, int, int, int]:
    """Hashes of the four corners of the noise cell at (x, y), and the place within it."""
    cos, sin, phase_u, phase_v, seed = octave
    cell_u, u = _locate(x, y, cos, sin, phase_u)
    cell_v, v = _locate(y, x, cos, 0 - sin, phase_v)
    west = cell_u * PRIME_X + seed
    south = cell_v * PRIME_Y
    east, north = west + PRIME_X, south + PRIME_Y
    return scramble(west ^ south), scramble(east ^ south), scramble(west ^ north), scramble(east ^ north), u, v


@int32_math
def smoothstep(t: int) -> int:
    """The smoothstep curve on 0..1."""
    return mul_q24(mul_q24(t, t), 3 * ONE - 2 * t)


@int32_math
def _ramp(hashed: int, u: int, v: int) -> tuple[int, int, int]:
    """A corner's value and gradient. Six-bit gradients keep the products inside 32 bits."""
    along = (hashed >> 26) | 1
    across = ((hashed << 6) >> 26) | 1
    return (along * u + across * v) >> 4, along << 20, across << 20


@int32_math
def noise_2d(x: int, y: int, octave: Octave) -> tuple[int, int, int]:
    """The value, within ±2 and mostly within ±1, and its slope along the octave's own axes."""
    h00, h10, h01, h11, u, v = corner_hashes(x, y, octave)
    a, a_u, a_v = _ramp(h00, u, v)
    b, b_u, b_v = _ramp(h10, u - ONE, v)
    c, c_u, c_v = _ramp(h01, u, v - ONE)
    d, d_u, d_v = _ramp(h11, u - ONE, v - ONE)
    uu, vv = mul_q24(u, u), mul_q24(v, v)
    s = mul_q24(mul_q24(uu, u), 6 * uu - 15 * u + 10 * ONE)
    t = mul_q24(mul_q24(vv, v), 6 * vv - 15 * v + 10 * ONE)
    south, north = a + mul_q24(s, b - a), c + mul_q24(s, d - c)
    south_u, north_u = a_u + mul_q24(s, b_u - a_u), c_u + mul_q24(s, d_u - c_u)
    south_v, north_v = a_v + mul_q24(s, b_v - a_v), c_v + mul_q24(s, d_v - c_v)
    across = b - a + mul_q24(t, d - c - b + a)
    return (
        south + mul_q24(t, north - south),
        south_u + mul_q24(t, north_u - south_u) + mul_q24(30 * mul_q24(u - uu, u - uu), across),
        south_v + mul_q24(t, north_v - south_v) + mul_q24(30 * mul_q24(v - vv, v - vv), north - south),
    )


@entry_point
def fractal_2d(table: LongRows, xs: Ints, ys: Ints, values: Ints) -> None:
    """The sum of the table's octaves at each position."""
    clear(values)
    for row in range(len(table)):
        octave = octave_of(table, row)
        amplitude = table[row, AMPLITUDE]
        for i in range(len(values)):
            values[i] += mul_q24(amplitude, noise_2d(xs[i], ys[i], octave)[0])


@inline
def _locate_3d(x: int, rate: int, start: int) -> tuple[int, int]:
    phase = x * i32(rate) + (start << 9)
    return i32(phase >> _PHASE_BITS), i32((phase >> (_PHASE_BITS - 15)) & (CELL_3D - 1))


@int32_math
def _ramp_3d(corner: int, u: int, v: int, w: int) -> int:
    hashed = scramble(corner)
    return (((hashed >> 27) | 1) * u + (((hashed << 5) >> 27) | 1) * v + (((hashed << 10) >> 27) | 1) * w) >> 5


@int32_math
def _blend_3d(a: int, b: int, u: int) -> int:
    eased = (((u * u) >> 16) * (3 * CELL_3D - 2 * u)) >> 15
    return a + (((b - a) * eased) >> 14)


@int32_math
def _edge_3d(west: int, rest: int, u: int, v: int, w: int) -> int:
    return _blend_3d(_ramp_3d(west ^ rest, u, v, w), _ramp_3d((west + PRIME_X) ^ rest, u - CELL_3D, v, w), u)


@int32_math
def _noise_3d(x: int, y: int, z: int, flat: int, upright: int, seed: int) -> int:
    cell_x, u = _locate_3d(x, flat, seed)
    cell_y, v = _locate_3d(y, flat, seed * 3)
    cell_z, w = _locate_3d(z, upright, seed * 5)
    west = cell_x * PRIME_X + seed
    south = cell_y * PRIME_Y
    low = cell_z * PRIME_Z
    north, high = south + PRIME_Y, low + PRIME_Z
    a = _edge_3d(west, south ^ low, u, v, w)
    b = _edge_3d(west, north ^ low, u, v - CELL_3D, w)
    c = _edge_3d(west, south ^ high, u, v, w - CELL_3D)
    d = _edge_3d(west, north ^ high, u, v - CELL_3D, w - CELL_3D)
    return _blend_3d(_blend_3d(a, b, v), _blend_3d(c, d, v), w) << 11


@entry_point
def noise_3d(xs: Ints, ys: Ints, zs: Ints, flat: int, upright: int, seed: int, values: Ints) -> None:
    """Noise within ±3 and mostly within ±1, at a horizontal and a vertical frequency.

    It only ever moves the ground by metres, so 15 bits within a cell are enough.
    """
    for i in range(len(values)):
        values[i] = _noise_3d(xs[i], ys[i], zs[i], flat, upright, seed)


@inline
def falloff(value: int, width: int) -> int:
    """From ONE at 0, smoothly to 0 at `width`."""
    return i64(ONE - smoothstep(div_q24(clamp(value, 0, width), width)))
