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


def _beds(rng: np.random.Generator, count: int) -> tuple[Array, Array]:
    """The number of each pixel's bed, and how far it is from a parting, in tiles. Beds differ much in thickness."""
    partings = np.append(0, np.cumsum(rng.uniform(0.45, 1.5, count) ** 2))
    partings /= partings[-1]
    level = (Y + 0.003 * noise(rng, 2, 50, 1.6, 2.5) + 0.03) % 1
    bed = np.clip(np.searchsorted(partings, level) - 1, 0, count - 1)
    return bed, np.minimum(level - partings[bed], partings[bed + 1] - level)


def _spalls(rng: np.random.Generator, across: int, up: int) -> Array:
    """The heights of flat scars where flakes have come away. They meet without a crack."""
    scars = cells(rng, across, up, 0.005)
    tilts = scars.luck - 0.5
    return (0.4 * tilts[..., 0] + tilts[..., 1] * scars.x + tilts[..., 2] * scars.y) * step(scars.border, -0.03, 0.08)


def _limestone(rng: np.random.Generator) -> Texture:
    count = 15
    bed, to_parting = _beds(rng, count)
    # Partings and joints fade in and out, for lines that all met would look like masonry.
    opening = step(noise(rng, 3, 24, 1, 4), -1.1, 1.2)
    parting = step(to_parting, 0.0036, 0.0004) * opening
    across = X + 0.0025 * noise(rng, 3, 90, 1.3)
    joint, ledges = np.zeros_like(X), np.zeros_like(X)
    for place, middle, reach, lean in rng.uniform((0, 0, 0.05, -0.12), (1, 1, 0.22, 0.12), (13, 4)):
        rise = (Y - middle + 0.5) % 1 - 0.5
        offset = (across - place - lean * rise + 0.5) % 1 - 0.5
        fading = step(np.abs(rise), reach, 0.3 * reach)
        joint = np.maximum(joint, step(np.abs(offset), 0.0026, 0.0002) * fading)
        ledges += np.tanh(offset * 500) * step(np.abs(offset), 0.09, 0) * fading * np.sign(lean)
    # Some beds are massive, and others thinly layered or pitted. Relief all over would look like stucco.
    hardness, layering, pitting = rng.uniform(-1, 1, (3, count))[:, bed]
    laminae = noise(rng, 40, 220, 0.5, 14) * step(layering, -0.8, 1)
    flutes = np.abs(noise(rng, 22, 50, 1, 9, np.pi / 2)) * step(noise(rng, 3, 9), 0.5, 1.7)
    pits = step(noise(rng, 45, 150, 0.5, 1.4) + 0.5 * noise(rng, 5, 24, 1, 3) + 0.4 * pitting, 2, 3.1)
    standing = (0.5 + 0.5 * hardness) * np.sqrt(np.minimum(to_parting / 0.014, 1)) * (0.3 + opening)
    facets = _spalls(rng, 5, 11) + 0.3 * _spalls(rng, 17, 30) * step(noise(rng, 3, 10), -1.2, 0.6)
    height = 0.11 * noise(rng, 3, 300, 1.56, 1.3) + 0.14 * standing + 0.12 * ledges + 0.3 * facets + 0.009 * laminae
    height = spread(height + 0.045 * flutes - 0.06 * parting - 0.08 * joint - 0.12 * pits)
    stone = mix((0.375, 0.37, 0.35), (0.45, 0.415, 0.34), step(noise(rng, 3, 120, 1.1, 2.5), -1.6, 1.8))
    tone = 0.085 * noise(rng, 4, 400, 0.65) + 0.05 * laminae + 0.05 * hardness + 0.18 * facets
    albedo = shaded(stone, tone - 0.5 * parting - 0.55 * joint - 0.45 * pits)
    return Texture(albedo, height, 0.86 - 0.1 * height, 0.038)


def _silt(rng: np.random.Generator) -> Texture:
    swell = noise(rng, 3, 30, 1.5)
    ripples = np.sin(2 * np.pi * (7 * X + 19 * Y) + 2.6 * noise(rng, 3, 10, 1.5)) * step(noise(rng, 2, 7), -0.4, 1.3)
    drips = cells(rng, 15, 15, 0.003)
    from_drip = drips.near / (0.1 + 0.16 * drips.luck[..., 1])
    has_drip = drips.luck[..., 0] < 0.24
    pit, rim = step(from_drip, 1, 0.2) * has_drip, step(np.abs(from_drip - 1.15), 0.5, 0) * has_drip
    height = 0.11 * swell + 0.045 * ripples + 0.012 * noise(rng, 25, 250, 0.8) - 0.24 * pit + 0.05 * rim
    damp = np.maximum(step(swell + 0.5 * noise(rng, 8, 90), 0.8, -2), pit)
    albedo = shaded(mix((0.3, 0.215, 0.125), (0.21, 0.14, 0.08), damp), 0.05 * noise(rng, 30, 300, 0.4))
    roughness = 0.78 - 0.36 * damp
    strewn = step(noise(rng, 3, 9), -0.6, 1.4)
    for count, share, size in (64, 0.2, 0.12), (24, 0.17, 0.24):
        chips = cells(rng, count, count, 0.001)
        # Cells shrunk from their borders keep their corners, as broken stone does.
        inside = np.minimum(
            chips.border - 0.1 - 0.14 * chips.luck[..., 1], 0.42 - np.abs(chips.x) - np.abs(chips.y) / 2
        )
        chip = step(inside, 0, 0.05) * step(share * strewn - chips.luck[..., 0], 0, 0.02)
        height += size * chip * (1 + 1.5 * chips.x)
        albedo = mix(albedo, mix((0.27, 0.235, 0.18), (0.44, 0.41, 0.35), chips.luck[..., 2]), chip)
        roughness += (0.85 - roughness) * chip
    return Texture(albedo, spread(height), roughness, 0.02)


RECIPES: dict[str, Callable[[np.random.Generator], Texture]] = {
    "grass": _grass,
    "rock": _rock,
    "sand": _sand,
    "snow": _snow,
    "dirt": _dirt,
    "cobbles": _cobbles,
    "gravel": _gravel,
    "limestone": _limestone,
    "silt": _silt,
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
