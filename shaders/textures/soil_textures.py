"""The maps of loose ground, and of the roads laid on it."""

import numpy as np

from ...core.base.arrays import Array
from ...core.base.easing import smoothstep
from .patterns import SIZE, Texture, X, Y, blurred, cells, evened, mix, noise, shaded, spread
from .strewing import Heap, at, places, spaced, tints


def sand(rng: np.random.Generator) -> Texture:
    phases = (2 * np.pi * (a * X + b * Y) + 2.4 * noise(rng, 2, 7, 1.5) for a, b in ((5, 15), (8, 12)))
    first, second = (np.sin(phase + 0.45 * np.sin(phase)) for phase in phases)
    which = smoothstep(noise(rng, 2, 5), -0.7, 0.7)
    grain = noise(rng, 90, 400, 0.1)
    height = spread((first * which + second * (1 - which)) * 0.55 + 0.6 * noise(rng, 2, 14, 1.5) + 0.04 * grain)
    albedo = mix((0.47, 0.36, 0.215), (0.56, 0.45, 0.29), height)
    return Texture(shaded(albedo, 0.06 * grain), height, np.full_like(height, 0.92), 0.014)


def _ripples(rng: np.random.Generator, count: int) -> Array:
    """Heights from 0 to 1, of crests that fork and join. A wind along X makes them rise gently and fall steeply.

    All are of one height, since a calm patch would mark every repeat.
    """
    spectrum = np.fft.fft(noise(rng, count, 1.15 * count, 0, 4.5, 1.75), axis=1)
    phase = np.angle(np.fft.ifft(spectrum * (np.fft.fftfreq(SIZE) > 0), axis=1))
    return blurred(np.interp(phase, (-np.pi, -0.8, 1.3, np.pi), (0, 0.35, 1, 0)), 0.6)


def dune_sand(rng: np.random.Generator) -> Texture:
    grain = noise(rng, 90, 400, 0.1)
    height = spread(_ripples(rng, 26) + 0.025 * grain)
    albedo = mix((0.48, 0.35, 0.195), (0.56, 0.46, 0.3), height)
    return Texture(shaded(albedo, 0.07 * grain), height, np.full_like(height, 0.92), 0.0032)


def red_sand(rng: np.random.Generator) -> Texture:
    """The coarse, stained grains that the wind leaves in troughs. They gather on the crests of wide ripples."""
    grain = noise(rng, 90, 400, 0.1)
    height = spread(_ripples(rng, 18) + 0.04 * grain)
    albedo = mix((0.41, 0.2, 0.085), (0.31, 0.14, 0.065), smoothstep(height, 0.35, 0.9))
    return Texture(shaded(albedo, 0.1 * grain), height, np.full_like(height, 0.94), 0.004)


def snow(rng: np.random.Generator) -> Texture:
    drifts = noise(rng, 2, 40, 1.9, 1.8, 0.5) - 0.2 * np.abs(noise(rng, 8, 50, 1.5, 3, 0.6))
    grain = noise(rng, 80, 400, 0.2)
    height = spread(drifts + 0.018 * grain)
    return Texture(mix((0.76, 0.8, 0.86), (0.87, 0.88, 0.9), height), height, 0.62 + 0.06 * grain, 0.025)


def dirt(rng: np.random.Generator) -> Texture:
    height = 0.12 * noise(rng, 4, 200, 1.3)
    albedo = shaded(
        mix((0.115, 0.075, 0.043), (0.19, 0.132, 0.08), smoothstep(height, -0.25, 0.25)),
        0.13 * noise(rng, 30, 300, 0.4),
    )
    for count, share, size in (48, 0.3, 0.16), (17, 0.22, 0.36):
        pebbles = cells(rng, count, count, 0.002)
        radius = 0.14 + 0.2 * pebbles.random[..., 1]
        dome = np.sqrt(np.clip(1 - (pebbles.near / radius) ** 2, 0, 1)) * (pebbles.random[..., 0] < share)
        height += size * dome
        albedo = mix(
            albedo, mix((0.16, 0.135, 0.11), (0.3, 0.26, 0.21), pebbles.random[..., 2]), smoothstep(dome, 0.1, 0.5)
        )
    return Texture(albedo, spread(height), np.full_like(height, 0.95), 0.02)


def cobbles(rng: np.random.Generator) -> Texture:
    stones = cells(rng, 9, 11, 0.003, 0.62)
    grain = noise(rng, 14, 260, 0.9)
    inside = np.clip(np.minimum(stones.border - 0.025, 0.5 * (0.66 - stones.near)) / 0.2, 0, 1)
    dome = np.sqrt(inside * (2 - inside))
    height = spread(dome * (0.75 + 0.25 * stones.random[..., 0]) + 0.018 * grain)
    stone = shaded(
        mix((0.2, 0.2, 0.21), (0.29, 0.24, 0.185), stones.random[..., 1]), 0.5 * (stones.random[..., 2] - 0.5)
    )
    joints = mix((0.06, 0.045, 0.03), (0.05, 0.08, 0.025), smoothstep(noise(rng, 3, 40), 0, 1))
    return Texture(
        shaded(mix(joints, stone, smoothstep(dome, 0.1, 0.5)), 0.1 * grain), height, 0.95 - 0.3 * dome, 0.028
    )


def gravel(rng: np.random.Generator) -> Texture:
    height = 0.04 * noise(rng, 20, 250, 0.6)
    albedo = shaded(np.full((SIZE, SIZE, 3), (0.12, 0.1, 0.072)), 0.2 * noise(rng, 40, 300, 0.3))
    for count, share, size in (60, 0.9, 0.3), (29, 0.65, 0.6), (12, 0.25, 1.0):
        pebbles = cells(rng, count, count + count // 4, 0.003)
        radius = 0.3 + 0.22 * pebbles.random[..., 1]
        inside = np.clip(np.minimum(1 - (pebbles.near / radius) ** 2, 9 * pebbles.border), 0, 1)
        dome = size * np.sqrt(inside) * (pebbles.random[..., 0] < share)
        stone = mix((0.2, 0.195, 0.185), (0.3, 0.24, 0.165), pebbles.random[..., 2])
        stone = shaded(stone, 0.9 * (pebbles.random[..., 0] / share - 0.5))
        albedo = mix(albedo, stone, smoothstep(dome - height, 0.02, 0.15))
        height = np.maximum(height, dome)
    return Texture(shaded(albedo, 0.07 * noise(rng, 40, 300, 0.4)), spread(height), 0.85 - 0.2 * height, 0.022)


def silt(rng: np.random.Generator) -> Texture:
    swell = noise(rng, 3, 30, 1.5)
    ripples = np.sin(2 * np.pi * (7 * X + 19 * Y) + 2.6 * noise(rng, 3, 10, 1.5)) * smoothstep(
        noise(rng, 2, 7), -0.4, 1.3
    )
    drips = cells(rng, 15, 15, 0.003)
    from_drip = drips.near / (0.1 + 0.16 * drips.random[..., 1])
    has_drip = drips.random[..., 0] < 0.24
    pit, rim = smoothstep(from_drip, 1, 0.2) * has_drip, smoothstep(np.abs(from_drip - 1.15), 0.5, 0) * has_drip
    height = 0.11 * swell + 0.045 * ripples + 0.012 * noise(rng, 25, 250, 0.8) - 0.24 * pit + 0.05 * rim
    damp = np.maximum(smoothstep(swell + 0.5 * noise(rng, 8, 90), 0.8, -2), pit)
    albedo = shaded(mix((0.3, 0.215, 0.125), (0.21, 0.14, 0.08), damp), 0.05 * noise(rng, 30, 300, 0.4))
    roughness = 0.78 - 0.36 * damp
    strewn = smoothstep(noise(rng, 3, 9), -0.6, 1.4)
    for count, share, size in (64, 0.2, 0.12), (24, 0.17, 0.24):
        chips = cells(rng, count, count, 0.001)
        # Cells shrunk from their borders keep their corners, as broken stone does.
        inside = np.minimum(
            chips.border - 0.1 - 0.14 * chips.random[..., 1], 0.42 - np.abs(chips.x) - np.abs(chips.y) / 2
        )
        chip = smoothstep(inside, 0, 0.05) * smoothstep(share * strewn - chips.random[..., 0], 0, 0.02)
        height += size * chip * (1 + 1.5 * chips.x)
        albedo = mix(albedo, mix((0.27, 0.235, 0.18), (0.44, 0.41, 0.35), chips.random[..., 2]), chip)
        roughness += (0.85 - roughness) * chip
    return Texture(albedo, spread(height), roughness, 0.02)


def scree(rng: np.random.Generator) -> Texture:
    grit = noise(rng, 50, 300, 0.3)
    heap = Heap(shaded(np.full((SIZE, SIZE, 3), (0.17, 0.155, 0.135)), 0.3 * grit), 0.1 + 0.03 * grit)
    ramp = (0.2, 0.198, 0.195), (0.23, 0.222, 0.208), (0.255, 0.242, 0.22), (0.245, 0.218, 0.185)
    # Small stones sift down between the large, though a few stay on top.
    sizes = (58, 5, 0.05, 0.45), (44, 10, 0.1, 0.65), (24, 19, 0.15, 0.8), (9, 30, 0.35, 0.8)
    for across, radius, low, high in sizes:
        count = across**2
        levels = rng.uniform(low, high, count)
        heap.stones(rng, spaced(rng, across), radius, levels, tints(rng, count, ramp, 1.8 / (8 + radius)), radius / 80)
    albedo, height = heap.maps()
    grain = noise(rng, 25, 300, 0.6)
    crevices = np.minimum(height - blurred(height, 3), 0.03)
    albedo = evened(shaded(albedo, 0.11 * grain + 1.6 * crevices), (0.22, 0.208, 0.19), 28)
    height = spread(height - 0.8 * blurred(height, 28) + 0.014 * noise(rng, 20, 200, 1.1))
    return Texture(albedo, height, 0.87 + 0.02 * grain, 0.034)


def mud(rng: np.random.Generator) -> Texture:
    swell = noise(rng, 6, 60, 1.7)
    # Smears run several ways, as if trodden.
    smears = np.max([noise(rng, 14, 90, 1.3, 3, turn) + noise(rng, 6, 12) for turn in (0.2, 1.3, 2.3)], axis=0)
    clods = smoothstep(noise(rng, 50, 160, 0.6) + 0.4 * swell, 1.5, 3.2)
    grain = noise(rng, 40, 400, 0.5)
    depth = 0.85 * swell + 0.25 * smears + 0.5
    dryness = smoothstep(depth, 0, 2)
    puddles = smoothstep(depth + 0.06 * grain, 0.35, -0.3)
    # Water lies level in the hollows, and the banks have slumped into it.
    banks = np.logaddexp(0, 4 * depth) / 4
    height = banks + (0.3 * clods + 0.045 * grain * (0.35 + dryness)) * (1 - puddles)
    albedo = mix((0.064, 0.046, 0.03), (0.084, 0.06, 0.038), dryness)
    albedo = shaded(albedo, 0.11 * grain * (0.3 + dryness) + 0.06 * noise(rng, 14, 160, 0.5) - 0.2 * clods)
    albedo = mix(albedo, (0.066, 0.049, 0.032), 0.7 * puddles)
    heap = Heap(albedo, height)
    crumbs = places(rng, 2600, smoothstep(noise(rng, 10, 40), -0.5, 2) * (0.1 + dryness))
    colours = tints(rng, len(crumbs), ((0.05, 0.036, 0.024), (0.1, 0.076, 0.052)), 0.15)
    heap.stones(rng, crumbs, 3, at(height, crumbs) - 0.1, colours, 0.4)
    albedo, height = heap.maps()
    roughness = (0.5 + 0.14 * dryness + 0.05 * grain) * (1 - 0.55 * puddles)
    return Texture(evened(albedo, (0.075, 0.054, 0.035)), spread(height), roughness, 0.008)


def hardpan(rng: np.random.Generator) -> Texture:
    """Baked desert clay, cracked where water stood, and strewn with grit elsewhere."""
    plates = cells(rng, 19, 21, 0.006)
    baked = smoothstep(noise(rng, 5, 14), -0.6, 0.8)
    cracks = smoothstep(plates.border, 0.05, 0.005) * baked
    grain = noise(rng, 40, 400, 0.4)
    curl = smoothstep(plates.border, 0.25, 0.03) * baked
    height = 0.08 * noise(rng, 6, 60, 1.5) + 0.08 * curl - 0.45 * cracks + 0.015 * grain
    albedo = mix((0.3, 0.2, 0.115), (0.335, 0.235, 0.145), baked)
    albedo = shaded(albedo, 0.08 * grain + 0.1 * (plates.random[..., 0] - 0.5) * baked - 0.6 * cracks)
    heap = Heap(albedo, height)
    stony = (0.17, 0.1, 0.06), (0.3, 0.18, 0.1), (0.42, 0.33, 0.23)
    for points, radius, thickness in (places(rng, 7000, 1.1 - baked), 2.5, 0.3), (spaced(rng, 15), 7, 0.7):
        heap.stones(rng, points, radius, at(height, points) - 0.05, tints(rng, len(points), stony, 0.12), thickness)
    albedo, height = heap.maps()
    return Texture(evened(albedo, (0.3, 0.205, 0.125)), spread(height), 0.88 + 0.02 * grain, 0.012)


def asphalt(rng: np.random.Generator) -> Texture:
    grain = noise(rng, 110, 500, 0)
    heap = Heap(shaded(np.full((SIZE, SIZE, 3), (0.075, 0.075, 0.076)), 0.2 * grain), 0.06 * grain)
    ramp = (0.085, 0.087, 0.092), (0.125, 0.123, 0.12), (0.16, 0.148, 0.13)
    worn = smoothstep(noise(rng, 8, 60, 0.6), -3, 2)
    for count, radius in (26000, 1.7), (6000, 2.8):
        heap.stones(rng, places(rng, count, worn), radius, np.zeros(count), tints(rng, count, ramp, 0.17), 0.22)
    albedo, height = heap.maps()
    slabs = cells(rng, 9, 9, 0.009)
    # The crease along a border stays thin, even where the border itself spreads into a blot.
    crease = smoothstep(blurred(slabs.border, 1.2) - slabs.border, 0.002, 0.011) * smoothstep(slabs.border, 0.03, 0.01)
    # Cracks go round the stones, so they are ragged.
    jogs = 0.8 * (noise(rng, 30, 90, 0.8) + 1j * noise(rng, 30, 90, 0.8))
    cracks = at(crease, SIZE * (X + 1j * Y) + jogs) * smoothstep(noise(rng, 6, 14), -1.3, 0.9)
    pits = smoothstep(noise(rng, 70, 200, 0.3), 2.3, 3.1)
    albedo = shaded(albedo, 0.04 * noise(rng, 12, 60, 0.5) - 0.85 * cracks - 0.6 * pits)
    height = spread(height + 0.03 * noise(rng, 6, 40) - 0.4 * cracks - 0.3 * pits)
    return Texture(evened(albedo, (0.105, 0.103, 0.1)), height, 0.95 - 0.17 * height, 0.0022)
