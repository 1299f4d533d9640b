"""The maps of the layers that plants make: turf, moss and litter."""

import numpy as np

from ...core.base.arrays import Array
from ...core.base.easing import smoothstep
from .patterns import SIZE, Texture, blurred, cells, evened, mix, noise, shaded, spread
from .strewing import Heap, at, brightness, headings, places, tints


def grass(rng: np.random.Generator) -> Texture:
    blades = np.max(
        [noise(rng, 50, 200, 0.4, 7, turn * np.pi / 7) + 0.7 * noise(rng, 8, 24) for turn in range(7)], axis=0
    )
    tufts = noise(rng, 7, 50)
    height = spread(blades + 0.4 * tufts)
    green = mix((0.075, 0.145, 0.022), (0.165, 0.195, 0.042), smoothstep(noise(rng, 5, 120, 0.8), -1.4, 1.9))
    straw = smoothstep(noise(rng, 60, 200, 0.3, 6, 0.9) + 0.5 * noise(rng, 5, 20), 2.1, 2.9)
    albedo = mix(mix((0.03, 0.042, 0.013), green, smoothstep(height, 0.02, 0.45)), (0.3, 0.26, 0.1), straw * 0.7)
    return Texture(shaded(albedo, 0.7 * (height - 0.45)), height, 0.95 - 0.15 * height, 0.006)


_GREENS = (0.06, 0.105, 0.035), (0.095, 0.14, 0.036), (0.145, 0.17, 0.048)
_STRAWS = (0.13, 0.1, 0.055), (0.24, 0.195, 0.09), (0.34, 0.3, 0.16)


def _humus(rng: np.random.Generator, colour: Array | tuple[float, float, float]) -> Heap:
    crumbs = noise(rng, 30, 300, 0.5)
    return Heap(shaded(np.full((SIZE, SIZE, 3), colour), 0.25 * crumbs), 0.025 * crumbs)


def _strew(
    rng: np.random.Generator, heap: Heap, roots: Array, length: float, top: float, colours: Array, width: float = 0.5
) -> None:
    """Dead stalks and needles, lying flat and every which way."""
    count = len(roots)
    spans = headings(rng, count) * rng.uniform(0.35 * length, length, count)
    heap.strands(roots, spans, rng.normal(0, 0.12, count), rng.uniform(0.25 * top, top, count), colours, 0, width)


def _tufts(rng: np.random.Generator, heap: Heap, crowns: Array, blades: int, length: float, colours: Array) -> None:
    """Blades that fan out from each crown, and lean as their neighbours do."""
    count = len(crowns) * blades
    vigour = rng.uniform(0.5, 1, len(crowns)).repeat(blades)
    leaning = at(noise(rng, 6, 20) + 1j * noise(rng, 6, 20), crowns).repeat(blades)
    outward = headings(rng, count) * rng.uniform(0.25, 1, count)
    roots = crowns.repeat(blades) + 0.3 * length * vigour * (outward + 1.3 * headings(rng, count) * rng.random(count))
    spans = outward + 0.45 * leaning
    spans *= length * vigour / np.maximum(np.abs(spans), 1)
    levels = 0.05 + 0.45 * vigour * (1.2 - np.abs(outward))
    colours = colours.repeat(blades, axis=0) * brightness(rng, count, 0.2)
    heap.strands(roots, spans, rng.normal(0, 0.25, count), levels, colours, 0.4)


def meadow(rng: np.random.Generator) -> Texture:
    growth = noise(rng, 10, 40, 0.7)
    turf = smoothstep(growth, -1.6, -0.7)
    heap = _humus(rng, mix((0.115, 0.098, 0.052), (0.048, 0.064, 0.022), turf))
    _strew(rng, heap, places(rng, 11000, 0.35 + turf), 11, 0.2, tints(rng, 11000, _STRAWS, 0.2) * 0.75)
    _tufts(rng, heap, places(rng, 9500, turf), 5, 9, tints(rng, 9500, _GREENS, 0.1))
    _tufts(rng, heap, places(rng, 800, smoothstep(growth, -1, 1.2)), 22, 18, tints(rng, 800, _GREENS, 0.07))
    _tufts(rng, heap, places(rng, 700), 4, 15, tints(rng, 700, _STRAWS, 0.1) * (0.72, 0.78, 0.8))
    stalks = places(rng, 1700, smoothstep(noise(rng, 9, 20), 0, 1.8) * turf)
    spans = ((1.5 * headings(rng, 1700))[:, None] * np.exp(2j * np.pi * np.arange(3) / 3)).reshape(-1)
    clover = tints(rng, 1700, ((0.07, 0.11, 0.037), (0.125, 0.168, 0.056)), 0.12).repeat(3, axis=0)
    heap.leaves(rng, stalks.repeat(3) + spans, 1.3 * spans, rng.uniform(0.55, 0.95, 1700).repeat(3), clover)
    albedo, height = heap.maps()
    height = spread(0.45 * height + 0.55 * blurred(height, 1.5))
    albedo *= mix((0.92, 0.98, 1), (1.2, 1.05, 1), smoothstep(noise(rng, 12, 60, 0.6), -1, 2))
    albedo = evened(shaded(albedo, 1.1 * (height - blurred(height, 4))), (0.095, 0.125, 0.04), 26)
    return Texture(albedo, height, 0.95 - 0.17 * height, 0.009)


def dry_grass(rng: np.random.Generator) -> Texture:
    growth = noise(rng, 12, 60, 0.7)
    turf = smoothstep(growth, -1.9, -0.6)
    heap = _humus(rng, mix((0.19, 0.15, 0.085), (0.14, 0.12, 0.055), turf))
    _strew(rng, heap, places(rng, 15000, 0.3 + turf), 13, 0.22, tints(rng, 15000, _STRAWS, 0.2) * (0.8, 0.82, 0.95))
    # Some green is left low down, which ties it to the meadow beside it.
    _tufts(
        rng,
        heap,
        places(rng, 2600, smoothstep(noise(rng, 9, 40), -1, 1.5)),
        6,
        7,
        tints(rng, 2600, _GREENS[1:], 0.1) * 1.1,
    )
    ripe = (0.16, 0.16, 0.06), (0.235, 0.195, 0.085), (0.29, 0.245, 0.13)
    _tufts(rng, heap, places(rng, 6000, turf), 5, 11, tints(rng, 6000, ripe, 0.1))
    _tufts(rng, heap, places(rng, 800, smoothstep(growth, -1, 1.2)), 18, 22, tints(rng, 800, ripe, 0.05))
    _strew(rng, heap, places(rng, 600), 24, 0.9, tints(rng, 600, _STRAWS[1:], 0.1))
    albedo, height = heap.maps()
    height = spread(0.45 * height + 0.55 * blurred(height, 1.5))
    albedo = evened(shaded(albedo, 0.45 * (height - blurred(height, 4))), (0.2, 0.18, 0.08), 26)
    return Texture(albedo, height, 0.95 - 0.15 * height, 0.007)


def forest_floor(rng: np.random.Generator) -> Texture:
    mossy = smoothstep(noise(rng, 9, 40), 0.7, 2)
    heap = _humus(rng, mix((0.06, 0.042, 0.025), (0.062, 0.062, 0.022), mossy))
    _tufts(rng, heap, places(rng, 2200, mossy), 8, 3, tints(rng, 2200, _GREENS, 0.15) * (0.85, 0.6, 0.55))
    needles = (0.06, 0.036, 0.02), (0.14, 0.075, 0.033), (0.21, 0.145, 0.075)
    _strew(rng, heap, places(rng, 15000, 1.05 - mossy), 13, 0.35, tints(rng, 15000, needles, 0.2))
    leafy = smoothstep(noise(rng, 8, 24), -1.6, 0.8) * (1 - mossy)
    rotten = (0.06, 0.042, 0.027), (0.115, 0.072, 0.038), (0.15, 0.11, 0.065)
    fallen = (0.065, 0.046, 0.03), (0.14, 0.08, 0.038), (0.145, 0.105, 0.058), (0.19, 0.145, 0.085)
    for count, size, ramp, low, high in (3000, 5, rotten, 0.1, 0.55), (2600, 9.5, fallen, 0.15, 0.75):
        spans = headings(rng, count) * rng.uniform(0.55 * size, size, count)
        levels = rng.uniform(low, high, count)
        heap.leaves(rng, places(rng, count, leafy), spans, levels, tints(rng, count, ramp, 0.22))
    _strew(rng, heap, places(rng, 4000), 14, 0.85, tints(rng, 4000, needles, 0.2))
    _twigs(rng, heap, 110)
    albedo, height = heap.maps()
    albedo = shaded(albedo, 0.1 * noise(rng, 40, 250, 0.5) + 1.2 * (height - blurred(height, 2.5)))
    height = spread(0.6 * height + 0.4 * blurred(height, 2))
    return Texture(evened(albedo, (0.115, 0.08, 0.043), 26), height, 0.95 - 0.2 * height, 0.012)


def _twigs(rng: np.random.Generator, heap: Heap, count: int) -> None:
    roots = places(rng, count)
    spans = headings(rng, count) * rng.uniform(14, 52, count)
    bends = rng.normal(0, 0.13, count)
    levels = rng.uniform(0.65, 0.95, count)
    colours = tints(rng, count, ((0.05, 0.036, 0.026), (0.16, 0.13, 0.095)), 0.1)
    heap.strands(roots, spans, bends, levels, colours, 0, 2.5)
    for side in -1, 1:
        along = rng.uniform(0.2, 0.8, count)
        forks = roots + spans * (along + 1j * bends * along**2)
        shoots = spans * rng.uniform(0.1, 0.4, count) * np.exp(0.7j * side)
        heap.strands(forks, shoots, -bends, levels, colours, 0, 1.5)


def moss(rng: np.random.Generator) -> Texture:
    cushions = cells(rng, 16, 16, 0.009, 0.9)
    lumps = cells(rng, 37, 37, 0.004, 1)
    swell = -0.8 * cushions.near**2 - 0.25 * lumps.near**2 + 0.04 * noise(rng, 6, 40)
    swell = spread(blurred(swell, 1.5))
    vigour = 0.2 + 0.65 * swell + 0.14 * noise(rng, 14, 90, 0.6) + 0.2 * (cushions.random[..., 0] - 0.5)
    colour = mix((0.035, 0.062, 0.016), (0.105, 0.14, 0.024), smoothstep(vigour, 0.1, 1.15))
    colour = mix(colour, (0.1, 0.075, 0.028), 0.8 * smoothstep(noise(rng, 14, 120, 0.6) - swell, -0.4, 1.4))
    fuzz = noise(rng, 90, 400, 0.1)
    heap = Heap(shaded(0.62 * colour, 0.3 * fuzz), swell + 0.025 * fuzz)
    # Seen from above, each shoot is a small star.
    shoots = places(rng, 20000)
    count = 5 * len(shoots)
    levels = (at(swell, shoots) + rng.uniform(0, 0.1, len(shoots))).repeat(5)
    colours = (at(colour, shoots) * brightness(rng, len(shoots), 0.2)).repeat(5, axis=0)
    spans = headings(rng, count) * rng.uniform(1, 2.6, count)
    heap.strands(shoots.repeat(5), spans, rng.normal(0, 0.3, count), levels, colours, 0.1)
    _strew(rng, heap, places(rng, 520), 14, 1.1, tints(rng, 520, _STRAWS, 0.2) * (0.7, 0.55, 0.5))
    albedo, height = heap.maps()
    return Texture(evened(albedo, (0.068, 0.092, 0.02), 26), spread(height), np.full_like(height, 0.96), 0.024)
