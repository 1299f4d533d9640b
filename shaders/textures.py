"""The built-in layers' maps, generated so that they tile."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..core.base.arrays import Array

SIZE = 512
_Y, _X = np.mgrid[:SIZE, :SIZE].astype(np.float32) / SIZE


class Texture(NamedTuple):
    albedo: Array  # linear
    height: Array  # 0 to 1
    roughness: Array
    relief: float  # the height's range, as a share of the tile's width


class Cells(NamedTuple):
    near: Array  # distance to the nearest seed, in cells
    border: Array  # about the distance to the cell's border
    luck: Array  # (SIZE, SIZE, 3), the same within a cell
    x: Array  # from the seed
    y: Array


def _noise(
    rng: np.random.Generator, low: float, high: float, slope: float = 1.0, streak: float = 1.0, angle: float = 0.0
) -> Array:
    """Unit-variance noise between two frequencies, `streak` times as long along `angle` as across."""
    v = np.fft.fftfreq(SIZE, 1 / SIZE)[:, None]
    u = np.fft.rfftfreq(SIZE, 1 / SIZE)
    rate = np.hypot((u * np.cos(angle) + v * np.sin(angle)) * streak, v * np.cos(angle) - u * np.sin(angle)) + 1e-6
    gain = rate**-slope * (1 - np.exp(-((rate / low) ** 4))) * np.exp(-((rate / high) ** 2))
    values = np.fft.irfft2(gain * np.exp(2j * np.pi * rng.random(gain.shape)), (SIZE, SIZE))
    return (values / values.std()).astype(np.float32)


def _cells(rng: np.random.Generator, across: int, up: int, warp: float, jitter: float = 0.9) -> Cells:
    x = (_X + warp * _noise(rng, 3, 60, 1.8)) * across
    y = (_Y + warp * _noise(rng, 3, 60, 1.8)) * up
    seeds = rng.random((5, up * across), np.float32)
    column, row = np.floor(x), np.floor(y)
    first, second = np.full((2, SIZE, SIZE), 9, np.float32)
    owner, offsets = np.zeros(x.shape, np.int32), np.zeros((2, SIZE, SIZE), np.float32)
    for i in -1, 0, 1:
        for j in -1, 0, 1:
            cell = (row.astype(np.int32) + j) % up * across + (column.astype(np.int32) + i) % across
            offset = np.stack([x - column - i, y - row - j]) - 0.5 - jitter * (seeds[:2].take(cell, axis=1) - 0.5)
            distance = np.sqrt(offset[0] ** 2 + offset[1] ** 2)
            nearer = distance < first
            first, second = np.minimum(first, distance), np.minimum(second, np.maximum(first, distance))
            owner, offsets = np.where(nearer, cell, owner), np.where(nearer, offset, offsets)
    return Cells(first, (second - first) / 2, seeds[2:].T[owner], *offsets)


def _step(values: Array, zero: float, one: float) -> Array:
    t = np.clip((values - zero) / (one - zero), 0, 1)
    return t * t * (3 - 2 * t)


def _spread(values: Array) -> Array:
    low, high = np.percentile(values[::4, ::4], [0.2, 99.8])
    return np.clip((values - low) / (high - low), 0, 1)


def _mix(a: Array | tuple[float, ...], b: Array | tuple[float, ...], factor: Array) -> Array:
    return np.add(a, np.subtract(b, a) * factor[..., None])


def _shaded(albedo: Array, light: Array) -> Array:
    return albedo * np.exp(light)[..., None]


def _grass(rng: np.random.Generator) -> Texture:
    blades = np.max(
        [_noise(rng, 50, 200, 0.4, 7, turn * np.pi / 7) + 0.7 * _noise(rng, 8, 24) for turn in range(7)], axis=0
    )
    tufts = _noise(rng, 7, 50)
    height = _spread(blades + 0.4 * tufts)
    green = _mix((0.075, 0.145, 0.022), (0.165, 0.195, 0.042), _step(_noise(rng, 5, 120, 0.8), -1.4, 1.9))
    straw = _step(_noise(rng, 60, 200, 0.3, 6, 0.9) + 0.5 * _noise(rng, 5, 20), 2.1, 2.9)
    albedo = _mix(_mix((0.03, 0.042, 0.013), green, _step(height, 0.02, 0.45)), (0.3, 0.26, 0.1), straw * 0.7)
    return Texture(_shaded(albedo, 0.7 * (height - 0.45)), height, 0.95 - 0.15 * height, 0.006)


def _rock(rng: np.random.Generator) -> Texture:
    height = 0.07 * _noise(rng, 3, 220, 1.55)
    tone = 0.09 * _noise(rng, 4, 250, 0.8)
    cracks = np.zeros_like(_X)
    for across, up, size in (3, 6, 0.5), (8, 15, 0.22), (22, 33, 0.07):
        slabs = _cells(rng, across, up, 0.005)
        luck = slabs.luck - 0.5
        face = luck[..., 0] + 1.3 * (luck[..., 1] * slabs.x + luck[..., 2] * slabs.y)
        crack = _step(slabs.border, 0.03, 0) * _step(_noise(rng, 3, 14), 0, 1.2)
        height += size * (face * _step(slabs.border, -0.04, 0.09) - 0.35 * crack)
        tone = tone + 0.16 * luck[..., 0]
        cracks = np.maximum(cracks, crack * min(size * 3.5, 1))
    strata = _noise(rng, 8, 90, 0.8, 9, 0.12)
    height = _spread(height + 0.025 * strata)
    stone = _mix((0.2, 0.195, 0.19), (0.255, 0.22, 0.175), _step(_noise(rng, 3, 60, 1.2), -1.2, 1.6))
    lichen = _step(_noise(rng, 14, 200, 0.8) + 0.6 * _noise(rng, 3, 10), 1.8, 2.6)
    albedo = _shaded(
        _mix(stone, (0.33, 0.34, 0.27), lichen * 0.6), tone + 0.06 * strata + 0.3 * (height - 0.5) - 0.8 * cracks
    )
    return Texture(albedo, height, 0.88 - 0.08 * height, 0.05)


def _sand(rng: np.random.Generator) -> Texture:
    phases = (2 * np.pi * (a * _X + b * _Y) + 2.4 * _noise(rng, 2, 7, 1.5) for a, b in ((5, 15), (8, 12)))
    first, second = (np.sin(phase + 0.45 * np.sin(phase)) for phase in phases)
    which = _step(_noise(rng, 2, 5), -0.7, 0.7)
    grain = _noise(rng, 90, 400, 0.1)
    height = _spread((first * which + second * (1 - which)) * 0.55 + 0.6 * _noise(rng, 2, 14, 1.5) + 0.04 * grain)
    albedo = _mix((0.47, 0.36, 0.215), (0.56, 0.45, 0.29), height)
    return Texture(_shaded(albedo, 0.06 * grain), height, np.full_like(height, 0.92), 0.014)


def _snow(rng: np.random.Generator) -> Texture:
    drifts = _noise(rng, 2, 40, 1.9, 1.8, 0.5) - 0.2 * np.abs(_noise(rng, 8, 50, 1.5, 3, 0.6))
    grain = _noise(rng, 80, 400, 0.2)
    height = _spread(drifts + 0.018 * grain)
    return Texture(_mix((0.76, 0.8, 0.86), (0.87, 0.88, 0.9), height), height, 0.62 + 0.06 * grain, 0.025)


def _dirt(rng: np.random.Generator) -> Texture:
    height = 0.12 * _noise(rng, 4, 200, 1.3)
    albedo = _shaded(
        _mix((0.115, 0.075, 0.043), (0.19, 0.132, 0.08), _step(height, -0.25, 0.25)), 0.13 * _noise(rng, 30, 300, 0.4)
    )
    for count, share, size in (48, 0.3, 0.16), (17, 0.22, 0.36):
        pebbles = _cells(rng, count, count, 0.002)
        radius = 0.14 + 0.2 * pebbles.luck[..., 1]
        dome = np.sqrt(np.clip(1 - (pebbles.near / radius) ** 2, 0, 1)) * (pebbles.luck[..., 0] < share)
        height += size * dome
        albedo = _mix(albedo, _mix((0.16, 0.135, 0.11), (0.3, 0.26, 0.21), pebbles.luck[..., 2]), _step(dome, 0.1, 0.5))
    return Texture(albedo, _spread(height), np.full_like(height, 0.95), 0.02)


def _cobbles(rng: np.random.Generator) -> Texture:
    stones = _cells(rng, 9, 11, 0.003, 0.62)
    grain = _noise(rng, 14, 260, 0.9)
    inside = np.clip(np.minimum(stones.border - 0.025, 0.5 * (0.66 - stones.near)) / 0.2, 0, 1)
    dome = np.sqrt(inside * (2 - inside))
    height = _spread(dome * (0.75 + 0.25 * stones.luck[..., 0]) + 0.018 * grain)
    stone = _shaded(_mix((0.2, 0.2, 0.21), (0.29, 0.24, 0.185), stones.luck[..., 1]), 0.5 * (stones.luck[..., 2] - 0.5))
    joints = _mix((0.06, 0.045, 0.03), (0.05, 0.08, 0.025), _step(_noise(rng, 3, 40), 0, 1))
    return Texture(_shaded(_mix(joints, stone, _step(dome, 0.1, 0.5)), 0.1 * grain), height, 0.95 - 0.3 * dome, 0.028)


def _gravel(rng: np.random.Generator) -> Texture:
    height = 0.04 * _noise(rng, 20, 250, 0.6)
    albedo = _shaded(np.full((SIZE, SIZE, 3), (0.12, 0.1, 0.072)), 0.2 * _noise(rng, 40, 300, 0.3))
    for count, share, size in (60, 0.9, 0.3), (29, 0.65, 0.6), (12, 0.25, 1.0):
        pebbles = _cells(rng, count, count + count // 4, 0.003)
        radius = 0.3 + 0.22 * pebbles.luck[..., 1]
        inside = np.clip(np.minimum(1 - (pebbles.near / radius) ** 2, 9 * pebbles.border), 0, 1)
        dome = size * np.sqrt(inside) * (pebbles.luck[..., 0] < share)
        stone = _mix((0.2, 0.195, 0.185), (0.3, 0.24, 0.165), pebbles.luck[..., 2])
        stone = _shaded(stone, 0.9 * (pebbles.luck[..., 0] / share - 0.5))
        albedo = _mix(albedo, stone, _step(dome - height, 0.02, 0.15))
        height = np.maximum(height, dome)
    return Texture(_shaded(albedo, 0.07 * _noise(rng, 40, 300, 0.4)), _spread(height), 0.85 - 0.2 * height, 0.022)


RECIPES: dict[str, Callable[[np.random.Generator], Texture]] = {
    "grass": _grass,
    "rock": _rock,
    "sand": _sand,
    "snow": _snow,
    "dirt": _dirt,
    "cobbles": _cobbles,
    "gravel": _gravel,
}


def generated_maps(name: str) -> dict[str, Array]:
    """Maps as [row, column, channel] with the bottom row first, albedo in linear light."""
    albedo, height, roughness, relief = RECIPES[name](np.random.default_rng(list(name.encode())))
    slopes = [(np.roll(height, 1, axis) - np.roll(height, -1, axis)) * relief * SIZE / 2 for axis in (1, 0)]
    normal = np.stack([*slopes, np.ones_like(height)], axis=-1)
    normal /= np.linalg.norm(normal, axis=-1, keepdims=True)
    v = np.fft.fftfreq(SIZE)[:, None]
    u = np.fft.rfftfreq(SIZE)
    around = np.fft.irfft2(np.fft.rfft2(height) * np.exp(-(u * u + v * v) * 900), height.shape)
    occlusion = np.clip(1 - (around - height) * min(relief * 70, 1.6), 0.3, 1)
    grey = {"height": height, "roughness": roughness, "occlusion": occlusion}
    return {"albedo": albedo, "normal": normal / 2 + 0.5} | {key: values[..., None] for key, values in grey.items()}
