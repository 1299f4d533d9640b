"""The built-in layers' maps, generated so that they tile."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..core.base.arrays import Array
from .patterns import SIZE, X, Y, cells, mix, noise, shaded, spread, step


class Texture(NamedTuple):
    albedo: Array  # linear
    height: Array  # 0 to 1
    roughness: Array
    relief: float  # the height's range, as a share of the tile's width


def _grass(rng: np.random.Generator) -> Texture:
    blades = np.max(
        [noise(rng, 50, 200, 0.4, 7, turn * np.pi / 7) + 0.7 * noise(rng, 8, 24) for turn in range(7)], axis=0
    )
    tufts = noise(rng, 7, 50)
    height = spread(blades + 0.4 * tufts)
    green = mix((0.075, 0.145, 0.022), (0.165, 0.195, 0.042), step(noise(rng, 5, 120, 0.8), -1.4, 1.9))
    straw = step(noise(rng, 60, 200, 0.3, 6, 0.9) + 0.5 * noise(rng, 5, 20), 2.1, 2.9)
    albedo = mix(mix((0.03, 0.042, 0.013), green, step(height, 0.02, 0.45)), (0.3, 0.26, 0.1), straw * 0.7)
    return Texture(shaded(albedo, 0.7 * (height - 0.45)), height, 0.95 - 0.15 * height, 0.006)


def _rock(rng: np.random.Generator) -> Texture:
    height = 0.07 * noise(rng, 3, 220, 1.55)
    tone = 0.09 * noise(rng, 4, 250, 0.8)
    cracks = np.zeros_like(X)
    for across, up, size in (3, 6, 0.5), (8, 15, 0.22), (22, 33, 0.07):
        slabs = cells(rng, across, up, 0.005)
        luck = slabs.luck - 0.5
        face = luck[..., 0] + 1.3 * (luck[..., 1] * slabs.x + luck[..., 2] * slabs.y)
        crack = step(slabs.border, 0.03, 0) * step(noise(rng, 3, 14), 0, 1.2)
        height += size * (face * step(slabs.border, -0.04, 0.09) - 0.35 * crack)
        tone = tone + 0.16 * luck[..., 0]
        cracks = np.maximum(cracks, crack * min(size * 3.5, 1))
    strata = noise(rng, 8, 90, 0.8, 9, 0.12)
    height = spread(height + 0.025 * strata)
    stone = mix((0.2, 0.195, 0.19), (0.255, 0.22, 0.175), step(noise(rng, 3, 60, 1.2), -1.2, 1.6))
    lichen = step(noise(rng, 14, 200, 0.8) + 0.6 * noise(rng, 3, 10), 1.8, 2.6)
    albedo = shaded(
        mix(stone, (0.33, 0.34, 0.27), lichen * 0.6), tone + 0.06 * strata + 0.3 * (height - 0.5) - 0.8 * cracks
    )
    return Texture(albedo, height, 0.88 - 0.08 * height, 0.05)


def _sand(rng: np.random.Generator) -> Texture:
    phases = (2 * np.pi * (a * X + b * Y) + 2.4 * noise(rng, 2, 7, 1.5) for a, b in ((5, 15), (8, 12)))
    first, second = (np.sin(phase + 0.45 * np.sin(phase)) for phase in phases)
    which = step(noise(rng, 2, 5), -0.7, 0.7)
    grain = noise(rng, 90, 400, 0.1)
    height = spread((first * which + second * (1 - which)) * 0.55 + 0.6 * noise(rng, 2, 14, 1.5) + 0.04 * grain)
    albedo = mix((0.47, 0.36, 0.215), (0.56, 0.45, 0.29), height)
    return Texture(shaded(albedo, 0.06 * grain), height, np.full_like(height, 0.92), 0.014)


def _snow(rng: np.random.Generator) -> Texture:
    drifts = noise(rng, 2, 40, 1.9, 1.8, 0.5) - 0.2 * np.abs(noise(rng, 8, 50, 1.5, 3, 0.6))
    grain = noise(rng, 80, 400, 0.2)
    height = spread(drifts + 0.018 * grain)
    return Texture(mix((0.76, 0.8, 0.86), (0.87, 0.88, 0.9), height), height, 0.62 + 0.06 * grain, 0.025)


def _dirt(rng: np.random.Generator) -> Texture:
    height = 0.12 * noise(rng, 4, 200, 1.3)
    albedo = shaded(
        mix((0.115, 0.075, 0.043), (0.19, 0.132, 0.08), step(height, -0.25, 0.25)), 0.13 * noise(rng, 30, 300, 0.4)
    )
    for count, share, size in (48, 0.3, 0.16), (17, 0.22, 0.36):
        pebbles = cells(rng, count, count, 0.002)
        radius = 0.14 + 0.2 * pebbles.luck[..., 1]
        dome = np.sqrt(np.clip(1 - (pebbles.near / radius) ** 2, 0, 1)) * (pebbles.luck[..., 0] < share)
        height += size * dome
        albedo = mix(albedo, mix((0.16, 0.135, 0.11), (0.3, 0.26, 0.21), pebbles.luck[..., 2]), step(dome, 0.1, 0.5))
    return Texture(albedo, spread(height), np.full_like(height, 0.95), 0.02)


def _cobbles(rng: np.random.Generator) -> Texture:
    stones = cells(rng, 9, 11, 0.003, 0.62)
    grain = noise(rng, 14, 260, 0.9)
    inside = np.clip(np.minimum(stones.border - 0.025, 0.5 * (0.66 - stones.near)) / 0.2, 0, 1)
    dome = np.sqrt(inside * (2 - inside))
    height = spread(dome * (0.75 + 0.25 * stones.luck[..., 0]) + 0.018 * grain)
    stone = shaded(mix((0.2, 0.2, 0.21), (0.29, 0.24, 0.185), stones.luck[..., 1]), 0.5 * (stones.luck[..., 2] - 0.5))
    joints = mix((0.06, 0.045, 0.03), (0.05, 0.08, 0.025), step(noise(rng, 3, 40), 0, 1))
    return Texture(shaded(mix(joints, stone, step(dome, 0.1, 0.5)), 0.1 * grain), height, 0.95 - 0.3 * dome, 0.028)


def _gravel(rng: np.random.Generator) -> Texture:
    height = 0.04 * noise(rng, 20, 250, 0.6)
    albedo = shaded(np.full((SIZE, SIZE, 3), (0.12, 0.1, 0.072)), 0.2 * noise(rng, 40, 300, 0.3))
    for count, share, size in (60, 0.9, 0.3), (29, 0.65, 0.6), (12, 0.25, 1.0):
        pebbles = cells(rng, count, count + count // 4, 0.003)
        radius = 0.3 + 0.22 * pebbles.luck[..., 1]
        inside = np.clip(np.minimum(1 - (pebbles.near / radius) ** 2, 9 * pebbles.border), 0, 1)
        dome = size * np.sqrt(inside) * (pebbles.luck[..., 0] < share)
        stone = mix((0.2, 0.195, 0.185), (0.3, 0.24, 0.165), pebbles.luck[..., 2])
        stone = shaded(stone, 0.9 * (pebbles.luck[..., 0] / share - 0.5))
        albedo = mix(albedo, stone, step(dome - height, 0.02, 0.15))
        height = np.maximum(height, dome)
    return Texture(shaded(albedo, 0.07 * noise(rng, 40, 300, 0.4)), spread(height), 0.85 - 0.2 * height, 0.022)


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
