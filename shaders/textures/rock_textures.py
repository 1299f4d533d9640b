"""The maps of solid rock and of ice. Y is up on cliffs."""

import numpy as np

from ...core.base.arrays import Array
from ...core.base.easing import smoothstep
from .patterns import SIZE, Texture, X, Y, blurred, cells, evened, mix, noise, shaded, spread


def rock(rng: np.random.Generator) -> Texture:
    height = 0.07 * noise(rng, 3, 220, 1.55)
    tone = 0.09 * noise(rng, 4, 250, 0.8)
    cracks = np.zeros_like(X)
    for across, up, size in (3, 6, 0.5), (8, 15, 0.22), (22, 33, 0.07):
        slabs = cells(rng, across, up, 0.005)
        random = slabs.random - 0.5
        face = random[..., 0] + 1.3 * (random[..., 1] * slabs.x + random[..., 2] * slabs.y)
        crack = smoothstep(slabs.border, 0.03, 0) * smoothstep(noise(rng, 3, 14), 0, 1.2)
        height += size * (face * smoothstep(slabs.border, -0.04, 0.09) - 0.35 * crack)
        tone = tone + 0.16 * random[..., 0]
        cracks = np.maximum(cracks, crack * min(size * 3.5, 1))
    strata = noise(rng, 8, 90, 0.8, 9, 0.12)
    height = spread(height + 0.025 * strata)
    stone = mix((0.2, 0.195, 0.19), (0.255, 0.22, 0.175), smoothstep(noise(rng, 3, 60, 1.2), -1.2, 1.6))
    lichen = smoothstep(noise(rng, 14, 200, 0.8) + 0.6 * noise(rng, 3, 10), 1.8, 2.6)
    albedo = shaded(
        mix(stone, (0.33, 0.34, 0.27), lichen * 0.6), tone + 0.06 * strata + 0.3 * (height - 0.5) - 0.8 * cracks
    )
    return Texture(albedo, height, 0.88 - 0.08 * height, 0.05)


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
    tilts = scars.random - 0.5
    return (0.4 * tilts[..., 0] + tilts[..., 1] * scars.x + tilts[..., 2] * scars.y) * smoothstep(
        scars.border, -0.03, 0.08
    )


def limestone(rng: np.random.Generator) -> Texture:
    count = 15
    bed, to_parting = _beds(rng, count)
    # Partings and joints fade in and out, for lines that all met would look like masonry.
    opening = smoothstep(noise(rng, 3, 24, 1, 4), -1.1, 1.2)
    parting = smoothstep(to_parting, 0.0036, 0.0004) * opening
    across = X + 0.0025 * noise(rng, 3, 90, 1.3)
    joint, ledges = np.zeros_like(X), np.zeros_like(X)
    for place, middle, reach, lean in rng.uniform((0, 0, 0.05, -0.12), (1, 1, 0.22, 0.12), (13, 4)):
        rise = (Y - middle + 0.5) % 1 - 0.5
        offset = (across - place - lean * rise + 0.5) % 1 - 0.5
        fading = smoothstep(np.abs(rise), reach, 0.3 * reach)
        joint = np.maximum(joint, smoothstep(np.abs(offset), 0.0026, 0.0002) * fading)
        ledges += np.tanh(offset * 500) * smoothstep(np.abs(offset), 0.09, 0) * fading * np.sign(lean)
    # Some beds are massive, and others thinly layered or pitted. Relief all over would look like stucco.
    hardness, layering, pitting = rng.uniform(-1, 1, (3, count))[:, bed]
    laminae = noise(rng, 40, 220, 0.5, 14) * smoothstep(layering, -0.8, 1)
    flutes = np.abs(noise(rng, 22, 50, 1, 9, np.pi / 2)) * smoothstep(noise(rng, 3, 9), 0.5, 1.7)
    pits = smoothstep(noise(rng, 45, 150, 0.5, 1.4) + 0.5 * noise(rng, 5, 24, 1, 3) + 0.4 * pitting, 2, 3.1)
    standing = (0.5 + 0.5 * hardness) * np.sqrt(np.minimum(to_parting / 0.014, 1)) * (0.3 + opening)
    facets = _spalls(rng, 5, 11) + 0.3 * _spalls(rng, 17, 30) * smoothstep(noise(rng, 3, 10), -1.2, 0.6)
    height = 0.11 * noise(rng, 3, 300, 1.56, 1.3) + 0.14 * standing + 0.12 * ledges + 0.3 * facets + 0.009 * laminae
    height = spread(height + 0.045 * flutes - 0.06 * parting - 0.08 * joint - 0.12 * pits)
    stone = mix((0.375, 0.37, 0.35), (0.45, 0.415, 0.34), smoothstep(noise(rng, 3, 120, 1.1, 2.5), -1.6, 1.8))
    tone = 0.085 * noise(rng, 4, 400, 0.65) + 0.05 * laminae + 0.05 * hardness + 0.18 * facets
    albedo = shaded(stone, tone - 0.5 * parting - 0.55 * joint - 0.45 * pits)
    return Texture(albedo, height, 0.86 - 0.1 * height, 0.038)


def _wander(rng: np.random.Generator, count: int, low: float, high: float, slope: float) -> Array:
    """[curve, pixel]: unit-variance curves that join up across the tile."""
    rate = np.arange(SIZE // 2 + 1) + 1e-6
    gain = rate**-slope * (rate >= low) * np.exp(-((rate / high) ** 2))
    curves = np.fft.irfft(gain * np.exp(2j * np.pi * rng.random((count, len(rate)))), SIZE)
    return (curves / curves.std()).astype(np.float32)


def _wedges(rng: np.random.Generator, count: int, sway: float, level: Array) -> tuple[Array, Array, Array]:
    """Each pixel's bed, and how far it is from the bed's floor and roof. These beds thicken and thin."""
    floors = np.cumsum(rng.uniform(0.45, 1.5, count))
    floors = floors[:, None] / floors[-1] + sway * _wander(rng, count, 1, 40, 1.7)
    above = level - floors.astype(np.float32)[:, None, :]
    above -= np.floor(above)
    return above.argmin(axis=0), above.min(axis=0), 1 - above.max(axis=0)


def sandstone(rng: np.random.Generator) -> Texture:
    count = 11
    bed, to_floor, to_roof = _wedges(rng, count, 0.0055, Y + 0.0012 * noise(rng, 6, 90, 1.2))
    hardness, paleness, random = rng.uniform(-1, 1, (3, count))[:, bed]
    # A dune's faces sweep out flat at the foot of their bed, and the next bed cuts off their tops.
    run = rng.choice((-1, 0.8, 1, 1.25), count)[bed] * np.sqrt(to_floor + 0.012)
    is_flat = (np.arange(count) % 3 == 1)[bed]
    phase = np.where(is_flat, 4 * to_floor, X + run) + 0.002 * noise(rng, 5, 30)
    laminae = _wander(rng, count, 10, 55, 0.25)[bed, (phase * SIZE).astype(np.int32) % SIZE]
    laminae = blurred(laminae, 0.5) * (0.45 + 0.55 * smoothstep(noise(rng, 5, 20, 1, 2), -1.2, 0.8))
    to_parting = np.minimum(to_floor, to_roof)
    opening = smoothstep(noise(rng, 5, 30, 1, 3), -1, 1.2)
    parting = smoothstep(to_parting, 0.004, 0.0005) * opening
    standing = (0.65 + 0.35 * hardness) * np.sqrt(smoothstep(to_parting, -0.002, 0.02)) * (0.35 + opening)
    # Joints cross one bed and stop, and the rock steps back at them.
    across = X + 0.0025 * noise(rng, 6, 90, 1.3) + 0.15 * random * to_floor
    offsets = across - rng.random((2, count), np.float32)[:, bed]
    offsets -= np.round(offsets)
    joints = smoothstep(np.abs(offsets).min(axis=0), 0.003, 0.0003) * smoothstep(noise(rng, 8, 30), -0.6, 1.8)
    ledges = (
        (np.tanh(400 * offsets) * smoothstep(np.abs(offsets), 0.1, 0)).sum(axis=0)
        * random
        * smoothstep(to_parting, 0, 0.01)
    )
    facets = _spalls(rng, 7, 11) + 0.3 * _spalls(rng, 20, 27) * smoothstep(noise(rng, 5, 12), -1, 0.8)
    pits = smoothstep(noise(rng, 35, 110, 0.6, 1.6) + 0.35 * noise(rng, 8, 24, 1, 4) + 0.5 * random, 2.5, 3.7)
    height = 0.04 * noise(rng, 4, 400, 1.58, 1.2) + 0.2 * standing + 0.26 * facets + 0.06 * ledges + 0.019 * laminae
    height = spread(height - 0.06 * parting - 0.1 * joints - 0.13 * pits)
    bleaching = 0.7 * paleness + 0.8 * laminae + 0.3 * noise(rng, 5, 120, 0.9, 4)
    stone = mix((0.32, 0.16, 0.085), (0.45, 0.275, 0.155), smoothstep(bleaching, -1.7, 1.9))
    varnish = smoothstep(noise(rng, 16, 70, 0.9, 6, np.pi / 2), 0.2, 2.4)
    tone = 0.06 * noise(rng, 20, 500, 0.3) + 0.14 * facets - 0.2 * varnish
    albedo = shaded(stone, tone - 0.45 * parting - 0.45 * joints - 0.3 * pits)
    return Texture(evened(albedo, (0.36, 0.2, 0.11), 44), height, 0.93 - 0.06 * height, 0.034)


def basalt(rng: np.random.Generator) -> Texture:
    count, breaks = 15, 8
    # Columns stand in bundles, each with its own lean, for joints that ran on and on would look like bark.
    bundles = cells(rng, 4, 4, 0.011)
    leaning = X + bundles.random[..., 0] + 0.045 * (bundles.random[..., 1] - 0.5) * bundles.y
    leaning += 0.0011 * noise(rng, 10, 120, 1.2)
    leaning -= np.floor(leaning)
    edges = np.append(0, np.cumsum(rng.uniform(0.6, 1.4, count)))
    edges /= edges[-1]
    column = np.clip(np.searchsorted(edges, leaning) - 1, 0, count - 1)
    left, right = leaning - edges[column], edges[column + 1] - leaning
    # Each column has cracked across at heights of its own.
    levels = (np.arange(breaks)[:, None] + rng.uniform(0, 0.85, (breaks, count))) / breaks + rng.random(count)
    dips = rng.normal(0, 0.25, (breaks, count))
    above = Y + bundles.random[..., 2] + 0.0015 * noise(rng, 10, 120, 1.2) - levels[:, column] - dips[:, column] * left
    above -= np.floor(above)
    to_floor = above.min(axis=0)
    to_break = np.minimum(to_floor, 1 - above.max(axis=0))
    standing, tilt, tone, frothing = rng.uniform(-1, 1, (4, breaks, count))[:, above.argmin(axis=0), column]
    # A column shows two flat faces and the edge between them.
    ridge, depth = rng.uniform((0.15, -1), (0.85, 1), (count, 2)).T[:, column]
    from_ridge = left - (ridge + 0.08 * tilt) * (left + right)
    prism = 9 * (0.5 - ridge) * from_ridge - 8 * np.abs(from_ridge)
    to_joint = np.minimum(left, right)
    joints = smoothstep(to_joint, 0.0038, 0.0004) * smoothstep(noise(rng, 6, 40), -1.4, 1.4)
    cracks = smoothstep(to_break, 0.003, 0.0003) * smoothstep(noise(rng, 8, 40), -0.5, 1.5)
    to_edge = np.minimum(to_joint, to_break)
    facets = _spalls(rng, 19, 17)
    vesicles = smoothstep(noise(rng, 70, 180, 0.2) + 0.6 * frothing, 1.8, 2.7)
    # Corners are chipped in places and sharp in others.
    chipped = smoothstep(to_edge, 0.012, 0) * smoothstep(noise(rng, 16, 70), 0, 2)
    blocks = 0.15 * depth + 0.17 * standing + 1.4 * tilt * to_floor - 0.2 * chipped
    height = blurred(prism + blocks, 0.7) + 0.2 * facets + 0.018 * noise(rng, 8, 300, 1.2)
    height = spread(height - 0.16 * joints - 0.06 * cracks - 0.05 * vesicles)
    rust = smoothstep(
        0.7 * noise(rng, 7, 200, 0.9, 2, np.pi / 2) + 0.6 * smoothstep(to_edge, 0.016, 0) + 0.7 * tilt, -0.2, 2.4
    )
    stone = mix((0.07, 0.071, 0.074), (0.115, 0.074, 0.046), 0.8 * rust)
    light = 0.11 * noise(rng, 12, 400, 0.5) + 0.12 * tone + 0.25 * facets + 0.4 * height
    albedo = shaded(stone, light - 0.7 * joints - 0.6 * cracks - 0.8 * vesicles)
    return Texture(evened(albedo, (0.078, 0.073, 0.07)), height, 0.78 + 0.15 * np.maximum(rust, vesicles), 0.042)


def ice(rng: np.random.Generator) -> Texture:
    # The flow draws bubbly white ice and clear blue ice out into bands.
    foliation = 0.8 * noise(rng, 9, 160, 0.7, 4, 0.35) + 0.5 * noise(rng, 8, 200, 0.8)
    cups = cells(rng, 17, 20, 0.004)
    height = 0.08 * noise(rng, 6, 90, 1.7) + 0.35 * blurred(cups.near**2, 0.8)
    cracks, frost = np.zeros((2, SIZE, SIZE), np.float32)
    # Cracks come in sets that cross, unlike the polygons of dried mud.
    for across, up, strength in (9, 3, 1.0), (11, -7, 0.6), (-4, 13, 0.4):
        strike = np.arctan2(across, -up)
        phase = across * X + up * Y + 0.3 * noise(rng, 2, 8, 1.5, 2, strike)
        phase += 0.022 * noise(rng, 8, 150, 1.3)
        offset = (phase - np.round(phase)) * SIZE / np.hypot(across, up)
        opening = smoothstep(noise(rng, 9, 24, 1, 2.5, strike), -0.5, 1.1)
        hairline = smoothstep(np.abs(offset), 1.3, 0.1) * opening
        cracks = np.maximum(cracks, hairline * strength)
        # A crack that slants into clear ice shows as a pale sheet on one side.
        sheet = smoothstep(offset, -1, 0.5) * smoothstep(offset / (0.1 + opening), 12 * strength, -3)
        frost = np.maximum(frost, np.maximum(sheet * opening, 0.7 * hairline))
    beads = cells(rng, 90, 90, 0)
    is_bubble = beads.random[..., 0] < 0.3 + 0.22 * foliation
    bubbles = smoothstep(beads.near - 0.24 * beads.random[..., 1] ** 2, 0.2, 0.05) * is_bubble
    grain = noise(rng, 90, 400, 0.1)
    cloud = 0.45 * smoothstep(foliation, -2.4, 2.8)
    whiteness = np.clip(cloud + frost * (0.55 + 0.1 * grain) + 0.5 * bubbles + 0.025 * grain, 0, 1)
    albedo = mix((0.26, 0.43, 0.54), (0.7, 0.77, 0.81), whiteness)
    albedo = mix(albedo, (0.12, 0.27, 0.38), 0.75 * smoothstep(cracks, 0.4, 1))
    height = spread(height - 0.1 * cracks + 0.006 * grain * whiteness)
    return Texture(evened(albedo, (0.39, 0.53, 0.62), 26), height, 0.2 + 0.4 * whiteness, 0.008)
