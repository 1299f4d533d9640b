"""The atlas of leaf cards, painted stroke by stroke.

Points are complex numbers. A card's stalk is at 0 and its tip at 1, and it is a rhombus as wide as it is long.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ..core.base.arrays import Array
from ..core.models.atlas import FOLIAGES, MARGIN, MASS_ROW, TILES
from ..core.models.model import Random

HEADROOM = 4.0  # an atlas holds what a model's colour is multiplied by, divided by this
_SIDE = 320
_TWIG = (0.95, 0.45, 0.9)


class Strokes(NamedTuple):
    """Pointed ovals, from the lowest to the uppermost."""

    starts: Array
    spans: Array
    widths: Array
    colours: Array

    def subset(self, which: Array) -> "Strokes":
        return Strokes(*(each[which] for each in self))

    def moved(self, start: complex, span: complex, tone: Array) -> "Strokes":
        return Strokes(start + self.starts * span, self.spans * span, self.widths * abs(span), self.colours * tone)


def _strokes(starts: Array, spans: Array, widths: Array | float, colours: Array | tuple[float, ...]) -> Strokes:
    starts, spans, widths = (each.reshape(-1) for each in np.broadcast_arrays(starts, spans, widths))
    return Strokes(starts, spans, widths, np.broadcast_to(colours, (len(starts), 3)))


def _joined(parts: Iterable[Strokes]) -> Strokes:
    return Strokes(*map(np.concatenate, zip(*parts, strict=True)))


def _tones(rng: Random, count: int, spread: float) -> Array:
    """Lighter leaves are also yellower."""
    return np.exp(rng.normal(0, spread, (count, 1)) * (1.25, 1, 0.7) + rng.normal(0, spread / 4, (count, 3)))


def _inside(points: Array) -> Array:
    return np.abs(points.real - 0.5) + np.abs(points.imag) < 0.495


def _offshoots(rng: Random, starts: Array, spans: Array, count: int, angle: float) -> tuple[Array, Array]:
    """[parent, offshoot]: where they leave their parents, left and right in turn, and their directions."""
    shape = len(starts), count
    along = (np.arange(count) + rng.uniform(0.3, 1, shape)) / count
    turns = np.resize([1, -1], count) * angle * rng.uniform(0.7, 1.2, shape) * (1 - along**8)
    return starts[:, None] + spans[:, None] * along, (spans / np.abs(spans))[:, None] * np.exp(1j * turns)


def _twigs(rng: Random, count: int, angle: float, clearance: float) -> tuple[Array, Array]:
    """A stem and its side shoots, which stop short of the card's edge."""
    starts, ways = (each[0] for each in _offshoots(rng, np.array([0.03 + 0j]), np.array([0.7 + 0j]), count, angle))
    room = (1 - starts.real) / (ways.real + np.abs(ways.imag)) - clearance
    lengths = np.minimum(room, 0.1 + 1.6 * starts.real) * rng.uniform(0.72, 1, count)
    return np.append(0j, starts), np.append(0.97 - clearance, ways * lengths)


def _leafy_spray(rng: Random, twigs: int, leaves: int, length: float, width: float) -> Strokes:
    starts, spans = _twigs(rng, twigs, 0.8, 0.8 * length)
    stalks, ways = _offshoots(rng, starts, spans, leaves, 0.95)
    lengths = length * rng.uniform(0.7, 1.15, stalks.shape)
    widths = lengths * width * rng.uniform(0.65, 1.1, stalks.shape)
    blades = _strokes(stalks + 0.012 * ways, ways * lengths, widths, _tones(rng, stalks.size, 0.2))
    return _joined([_strokes(starts, spans, 0.009, _TWIG), blades.subset(rng.permutation(stalks.size))])


def _needles(rng: Random, starts: Array, spans: Array, count: int, length: float, tones: Array) -> Strokes:
    """Brushes of needles round some shoots, paler towards their tips."""
    along = rng.random((len(starts), count))
    ways = (spans / np.abs(spans))[:, None] * np.exp(1j * rng.uniform(-1.1, 1.1, along.shape))
    colours = _tones(rng, along.size, 0.2) * (tones[:, None] * (0.7 + 0.6 * along[..., None])).reshape(-1, 3)
    return _strokes(starts[:, None] + spans[:, None] * along, ways * length, 0.0055, colours)


def _pine_spray(rng: Random) -> Strokes:
    starts, spans = _twigs(rng, 11, 0.75, 0.09)
    forks, ways = _offshoots(rng, starts[1:], 0.7 * spans[1:], 1, 0.9)
    tips = np.append(starts + 0.62 * spans, forks), np.append(0.38 * spans, 0.09 * ways)
    needles = _needles(rng, *tips, 64, 0.09, _tones(rng, len(tips[0]), 0.16))
    return _joined([_strokes(starts, spans, 0.014, _TWIG), needles])


def _spruce_spray(rng: Random) -> Strokes:
    starts, spans = _twigs(rng, 15, 0.8, 0.03)
    forks, ways = _offshoots(rng, starts[1:], 0.85 * spans[1:], 6, 0.7)
    shoots = np.append(forks, starts), np.append(ways * np.abs(spans[1:, None]) * 0.3, spans)
    tones = _tones(rng, len(shoots[0]), 0.16)
    return _joined([_strokes(*shoots, 0.018, 0.65 * tones), _needles(rng, *shoots, 46, 0.024, tones)])


_SPRAYS: dict[str, Callable[[Random], Strokes]] = {
    "broadleaf": lambda rng: _leafy_spray(rng, 9, 8, 0.125, 0.6),
    "birch": lambda rng: _leafy_spray(rng, 11, 9, 0.092, 0.72),
    "pine": _pine_spray,
    "spruce": _spruce_spray,
}


def _gathered(rng: Random, spray: Strokes, count: int, scale: float, source: float) -> Strokes:
    """Smaller sprays that fill the card, pointing away from a point on its axis, with the outer ones lowest."""
    order = np.arange(count)[::-1]
    middles = np.sqrt((order + 0.3) / count) * np.exp(1j * (order * 2.4 + rng.normal(0, 0.2, count)))
    # Halfway between a disc and the rhombus, so that the card's straight edges do not show.
    squareness = (np.abs(middles.real) + np.abs(middles.imag)) / np.abs(middles)
    middles = 0.5 + middles * (0.47 - 0.42 * scale) / squareness**0.75
    spans = scale * np.exp(1j * (np.angle(middles - source) + rng.normal(0, 0.3, count)))
    tones = _tones(rng, count, 0.2)
    return _joined(spray.moved(*each) for each in zip(middles - spans / 2, spans, tones, strict=True))


def _painted(rng: Random, strokes: Strokes) -> Array:
    """A tile whose mean colour is 1, with alpha."""
    strokes = strokes.subset(_inside(strokes.starts + strokes.spans) & _inside(strokes.starts + strokes.spans / 2))
    to_pixels = (1 + 1j) * _SIDE * (1 - 2 * MARGIN)
    # A stroke thinner than a pixel would cover too much, so only some of those are drawn.
    strokes = strokes.subset(rng.random(len(strokes.widths)) < strokes.widths * abs(to_pixels))
    lengths = np.abs(strokes.spans)
    tile = np.zeros((_SIDE, _SIDE, 4), np.float32)
    is_long = lengths > 1.5 * np.percentile(lengths, 80)
    # Twigs lie under leaves, and are drawn apart so that leaves need not be sampled as finely.
    for starts, spans, widths, colours in strokes.subset(is_long), strokes.subset(~is_long):
        if not len(starts):
            continue
        along = np.linspace(0, 1, int(np.abs(spans * to_pixels).max() * 1.5) + 2)[:, None]
        samples = int(widths.max() * abs(to_pixels) * 1.5) + 1
        aside = (np.arange(samples) + 0.5) / samples * 2 - 1
        outline = np.sin(np.pi * along**0.8).clip(0) ** 0.75 * aside / 2
        points = spans[:, None, None] * (along + 1j * outline * (widths / np.abs(spans))[:, None, None])
        points = (starts[:, None, None] + points) * to_pixels + (1 + 1j) * _SIDE * MARGIN
        rows, columns = (each.astype(np.int32).clip(0, _SIDE - 1) for each in (points.imag, points.real))
        # One half of a folded leaf catches more light, and its midrib is pale.
        light = (0.85 + 0.3 * along) * (1 + 0.13 * np.sign(aside) + 0.25 * (np.abs(aside) < 0.08))
        tile[rows, columns, :3] = colours[:, None, None] * light[..., None]
        tile[rows, columns, 3] = 1
    covered = tile[..., 3] > 0
    tile[..., :3] = np.where(covered[..., None], tile[..., :3] / tile[covered, :3].mean(axis=0), 1)
    return tile


def _mass(rng: Random) -> Array:
    """Heaped clumps of foliage, each lit from above."""
    y, x = np.mgrid[:_SIDE, :_SIDE] / _SIDE
    light = np.full((_SIDE, _SIDE), 0.25)
    for centre_x, centre_y, radius, tone in rng.uniform((0, 0, 0.035, 0.6), (1, 1, 0.085, 1.4), (260, 4)):
        rows, columns = (
            slice(max(int((centre - radius) * _SIDE), 0), int((centre + radius) * _SIDE))
            for centre in (centre_y, centre_x)
        )
        right, up = (x[rows, columns] - centre_x) / radius, (y[rows, columns] - centre_y) / radius * 1.4
        within = right**2 + up**2 < rng.uniform(0.6, 1, up.shape)
        light[rows, columns][within] = tone * np.clip(0.85 + 0.85 * up[within], 0.2, 1.4)
    return np.dstack([light / light.mean()] * 3 + [np.ones_like(light)])


def leaf_atlas() -> Array:
    """[row, column, channel], bottom row first."""
    atlas = np.empty((TILES, _SIDE, TILES, _SIDE, 4), np.float32)
    for column, foliage in enumerate(FOLIAGES):
        rng = np.random.default_rng(list(foliage.encode()))
        spray = _SPRAYS[foliage](rng)
        clump = _gathered(rng, spray, 44, 0.25, -0.1 if foliage == "spruce" else 0.4)
        for row, strokes in enumerate((spray, _gathered(rng, spray, 10, 0.45, 0.0), clump)):
            atlas[row, :, column] = _painted(rng, strokes)
        atlas[MASS_ROW, :, column] = _mass(rng)
    atlas[..., :3] /= HEADROOM
    return atlas.reshape(TILES * _SIDE, TILES * _SIDE, 4)
