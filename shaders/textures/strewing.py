"""Strewing blades, leaves and stones over a tile, so that the higher hide the lower."""

from collections.abc import Sequence

import numpy as np

from ...core.base.arrays import Array
from .patterns import SIZE

_FINE = 2  # samples along a pixel's side, to smooth the edges
_SIDE = SIZE * _FINE


def places(rng: np.random.Generator, count: int, density: Array | None = None) -> Array:
    """Random points in pixels, as x + iy."""
    if density is None:
        return (SIZE * (rng.random(count) + 1j * rng.random(count))).astype(np.complex64)
    shares = np.cumsum(density, dtype=np.float64)
    row, column = np.divmod(np.searchsorted(shares, np.sort(rng.random(count)) * shares[-1]), SIZE)
    return (column + 1j * row + places(rng, count) / SIZE).astype(np.complex64)


def spaced(rng: np.random.Generator, across: int) -> Array:
    """One point in each square of a grid, for large things that fell in clumps would mark every repeat."""
    row, column = np.divmod(np.arange(across**2), across)
    return ((SIZE * (column + 1j * row) + places(rng, across**2)) / across).astype(np.complex64)


def at(values: Array, points: Array) -> Array:
    return values[np.floor(points.imag).astype(np.int32) % SIZE, np.floor(points.real).astype(np.int32) % SIZE]


def headings(rng: np.random.Generator, count: int) -> Array:
    return np.exp(2j * np.pi * rng.random(count)).astype(np.complex64)


def brightness(rng: np.random.Generator, count: int, scatter: float) -> Array:
    """Factors round 1, as a column. They are bounded, for one far paler thing would mark every repeat."""
    return np.exp(1.7 * scatter * rng.uniform(-1, 1, (count, 1)))


def tints(rng: np.random.Generator, count: int, ramp: Sequence[tuple[float, float, float]], scatter: float) -> Array:
    """Colours from anywhere along a ramp, each made lighter or darker."""
    along = rng.uniform(0, len(ramp) - 1, count)
    colours = np.stack([np.interp(along, range(len(ramp)), channel) for channel in np.transpose(ramp)], axis=-1)
    return colours * brightness(rng, count, scatter)


def _window(reach: float) -> Array:
    """The samples within `reach` pixels of a point, from that point."""
    steps = np.arange(-np.ceil(reach * _FINE), reach * _FINE + 1) / _FINE
    offsets = (steps + 1j * steps[:, None]).astype(np.complex64)
    return offsets[np.abs(offsets) <= reach]


def _snapped(points: Array) -> Array:
    """Windows must line up with the samples, or rounding would leave holes in them."""
    return ((np.round(points * _FINE) + 0.5 + 0.5j) / _FINE).astype(np.complex64)


def _coarse(values: Array) -> Array:
    samples = values.reshape(SIZE, _FINE, SIZE, _FINE, *values.shape[1:])
    return np.add.reduce([samples[:, i, :, j] for i in range(_FINE) for j in range(_FINE)]) / _FINE**2


class Heap:
    """Things lying on the ground. Places and sizes are in pixels, and each argument has a row for each thing."""

    def __init__(self, albedo: Array, height: Array) -> None:
        self._albedo = albedo.astype(np.float32).repeat(_FINE, 0).repeat(_FINE, 1).reshape(-1, 3)
        self._height = height.astype(np.float32).repeat(_FINE, 0).repeat(_FINE, 1).reshape(-1)

    def maps(self) -> tuple[Array, Array]:
        """The albedo and the height."""
        return _coarse(self._albedo), _coarse(self._height)

    def _lay(self, points: Array, heights: Array, colours: Array, light: Array, inside: Array | None = None) -> None:
        """All but `colours` are [thing, sample]."""
        kept = np.arange(points.size) if inside is None else np.flatnonzero(inside)
        spots = points.take(kept) * _FINE
        row, column = (np.floor(part).astype(np.int32) % _SIDE for part in (spots.imag, spots.real))
        samples = (row * _SIDE + column).astype(np.intp)
        levels = heights.take(kept).astype(np.float32)
        np.maximum.at(self._height, samples, levels)
        on_top = levels == self._height.take(samples)
        kept = kept[on_top]
        lit = np.broadcast_to(light, points.shape).take(kept)[:, None]
        self._albedo[samples[on_top]] = colours.astype(np.float32).take(kept // points.shape[1], axis=0) * lit

    def strands(
        self, roots: Array, spans: Array, bends: Array, levels: Array, colours: Array, rise: float, width: float = 0.5
    ) -> None:
        """Blades, needles and twigs. Those that rise from their roots are paler towards their tips."""
        count = int(np.abs(spans).max() * _FINE * 1.2) + 2
        lines = round(width * _FINE)
        along = np.tile(np.linspace(0, 1, count, dtype=np.float32), lines)
        aside = np.repeat(np.arange(lines, dtype=np.float32) - (lines - 1) / 2, count) / _FINE
        spans = spans.astype(np.complex64)[:, None]
        curve = along + 1j * bends.astype(np.float32)[:, None] * along**2
        points = roots[:, None] + spans * curve + spans / np.abs(spans) * (0.8j * aside * (1 - 0.6 * along**2))
        heights = levels[:, None] + rise * along * (2 - along) - 0.1 * np.abs(aside)
        self._lay(points, heights, colours, 1 + rise * (along - 0.5))

    def leaves(self, rng: np.random.Generator, middles: Array, spans: Array, levels: Array, colours: Array) -> None:
        """Pointed leaves, some lobed, each curled and tipped its own way. `spans` reach from middle to tip."""
        window = _window(np.abs(spans).max())
        local = window * (1 / spans).astype(np.complex64)[:, None]
        lows, highs = (0.4, -0.25, -0.25, -0.1, -0.12, -0.15, 9), (0.72, 0.4, 0.25, 0.22, 0.12, 0.15, 15)
        traits = rng.uniform(lows, highs, (len(spans), 7)).astype(np.float32)
        breadth, lobing, sweep, curl, pitch, roll, lobes = traits.T[..., None]
        along = local.real
        aside = local.imag + sweep * along**2
        waves = np.sin(lobes * (along - 0.5 * np.abs(aside)))
        outline = (breadth * (1 + np.maximum(lobing, 0) * waves)) * (1 - along**2) * (1 - 0.25 * along)
        shape = curl * np.abs(aside) + pitch * along + roll * aside + 0.012 * waves
        heights = levels.astype(np.float32)[:, None] + 0.6 * shape
        midrib = np.abs(aside) < 0.05
        light = 1 + 0.06 * waves + 1.2 * roll * np.sign(aside) + 1.5 * pitch * along - 0.2 * midrib.astype(np.float32)
        inside = (np.abs(aside) < outline) & (np.abs(along) < 1)
        self._lay(_snapped(middles)[:, None] + window, heights, colours, light, inside)

    def stones(
        self, rng: np.random.Generator, middles: Array, radius: float, levels: Array, colours: Array, thickness: float
    ) -> None:
        """Broken stones of up to `radius`: solids with steep sides, cut off by a few flatter faces."""
        count, sides, tops = len(middles), 6, 3
        window = _window(radius)
        turns = (np.arange(sides) + rng.uniform(-0.42, 0.42, (count, sides))) / sides
        outward = np.exp(2j * np.pi * turns) / rng.uniform(0.52, 0.8, (count, sides))
        steepness = rng.uniform(1.6, 6, (count, sides))
        slopes = np.hstack([outward * steepness, rng.normal(0, 0.7, (count, tops, 2)) @ (1, 1j)])
        peaks = np.hstack([steepness, rng.uniform(0.8, 1.15, (count, tops))])
        narrowing = rng.uniform(1, 1.9, (count, 1))
        slopes = (slopes.real + 1j * slopes.imag * narrowing) * headings(rng, count)[:, None]
        slopes *= rng.uniform(1, 1.4, (count, 1)) / radius
        planes = np.stack([-slopes.real, -slopes.imag, peaks], axis=-1).astype(np.float32)
        faces = planes @ np.stack([window.real, window.imag, np.ones_like(window.real)])
        shape = faces.min(axis=1)
        # Faces broke at different times, so each has weathered to its own tone.
        tones = rng.uniform(0.86, 1.14, (count, 1, sides + tops)).astype(np.float32)
        light = (tones @ (faces == shape[:, None]).astype(np.float32))[:, 0].clip(max=1.14)
        self._lay(_snapped(middles)[:, None] + window, levels[:, None] + thickness * shape, colours, light, shape > 0)
