"""One twig of each foliage, as strokes to paint.

Points are complex numbers. A card's stalk is at 0 and its tip at 1, and it is a rhombus as wide as it is long.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ...core.base.arrays import Array
from ...core.models.model import Random

_TWIG = (0.95, 0.45, 0.9)


class Strokes(NamedTuple):
    """Pointed ovals, from the lowest to the uppermost."""

    starts: Array
    spans: Array
    widths: Array
    colours: Array

    def subset(self, which: Array) -> "Strokes":
        return Strokes(*(each[which] for each in self))


def _strokes(starts: Array, spans: Array, widths: Array | float, colours: Array | tuple[float, ...]) -> Strokes:
    starts, spans, widths = (each.reshape(-1) for each in np.broadcast_arrays(starts, spans, widths))
    return Strokes(starts, spans, widths, np.broadcast_to(colours, (len(starts), 3)))


def _joined(parts: Iterable[Strokes]) -> Strokes:
    return Strokes(*map(np.concatenate, zip(*parts, strict=True)))


def random_tones(rng: Random, count: int, spread: float) -> Array:
    """Lighter leaves are also yellower."""
    return np.exp(rng.normal(0, spread, (count, 1)) * (1.25, 1, 0.7) + rng.normal(0, spread / 4, (count, 3)))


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
    blades = _strokes(stalks + 0.012 * ways, ways * lengths, widths, random_tones(rng, stalks.size, 0.2))
    blades = blades.subset(rng.permutation(stalks.size))
    shade = np.linspace(0.5, 1.25, stalks.size)[:, None]  # of the leaves above
    return _joined([_strokes(starts, spans, 0.009, _TWIG), blades._replace(colours=blades.colours * shade)])


def _needles(rng: Random, starts: Array, spans: Array, count: int, length: float, tones: Array) -> Strokes:
    """Brushes of needles round some shoots, paler towards their tips."""
    along = rng.random((len(starts), count))
    ways = (spans / np.abs(spans))[:, None] * np.exp(1j * rng.uniform(-1.1, 1.1, along.shape))
    colours = random_tones(rng, along.size, 0.2) * (tones[:, None] * (0.7 + 0.6 * along[..., None])).reshape(-1, 3)
    return _strokes(starts[:, None] + spans[:, None] * along, ways * length, 0.0055, colours)


def _pine_spray(rng: Random) -> Strokes:
    starts, spans = _twigs(rng, 11, 0.75, 0.09)
    forks, ways = _offshoots(rng, starts[1:], 0.7 * spans[1:], 1, 0.9)
    tips = np.append(starts + 0.5 * spans, forks), np.append(0.5 * spans, 0.09 * ways)
    needles = _needles(rng, *tips, 58, 0.09, random_tones(rng, len(tips[0]), 0.16))
    return _joined([_strokes(starts, spans, 0.011, _TWIG), needles])


def _spruce_spray(rng: Random) -> Strokes:
    starts, spans = _twigs(rng, 15, 0.8, 0.03)
    forks, ways = _offshoots(rng, starts[1:], 0.85 * spans[1:], 6, 0.7)
    shoots = np.append(forks, starts), np.append(ways * np.abs(spans[1:, None]) * 0.3, spans)
    tones = random_tones(rng, len(shoots[0]), 0.16)
    return _joined([_strokes(*shoots, 0.018, 0.65 * tones), _needles(rng, *shoots, 46, 0.024, tones)])


SPRAYS: dict[str, Callable[[Random], Strokes]] = {
    "broadleaf": lambda rng: _leafy_spray(rng, 9, 8, 0.125, 0.6),
    "birch": lambda rng: _leafy_spray(rng, 11, 9, 0.092, 0.72),
    "pine": _pine_spray,
    "spruce": _spruce_spray,
}
