"""The atlas of leaf cards: sprays painted stroke by stroke, and boughs and clumps stamped together from them."""

import numpy as np

from ...core.base.arrays import Array
from ...core.models.atlas import FOLIAGES, MARGIN, MASS_ROW, TILES
from ...core.models.model import GOLDEN_ANGLE, Random
from .sprays import SPRAYS, Strokes, random_tones

HEADROOM = 4.0  # an atlas holds what a model's colour is multiplied by, divided by this
_SIDE = 320
_TO_PIXELS, _STALK = (1 + 1j) * _SIDE * (1 - 2 * MARGIN), (1 + 1j) * _SIDE * MARGIN
_PIXELS = np.arange(_SIDE) + 1j * np.arange(_SIDE)[:, None] + (0.5 + 0.5j)


def _inside(points: Array) -> Array:
    return np.abs(points.real - 0.5) + np.abs(points.imag) < 0.495


def _indices(points: Array) -> tuple[Array, Array]:
    """The rows and columns of some points on a card."""
    pixels = points * _TO_PIXELS + _STALK
    return pixels.imag.astype(np.int32).clip(0, _SIDE - 1), pixels.real.astype(np.int32).clip(0, _SIDE - 1)


def _window(centre: complex, radius: float) -> tuple[slice, ...]:
    return tuple(slice(max(int(each - radius), 0), int(each + radius) + 1) for each in (centre.imag, centre.real))


def _painted(strokes: Strokes) -> Array:
    strokes = strokes.subset(_inside(strokes.starts + strokes.spans) & _inside(strokes.starts + strokes.spans / 2))
    lengths = np.abs(strokes.spans)
    tile = np.zeros((_SIDE, _SIDE, 4), np.float32)
    is_long = lengths > 1.5 * np.percentile(lengths, 80)
    # Twigs lie under leaves, and are drawn apart so that leaves need not be sampled as finely.
    for starts, spans, widths, colours in strokes.subset(is_long), strokes.subset(~is_long):
        if not len(starts):
            continue
        along = np.linspace(0, 1, int(np.abs(spans * _TO_PIXELS).max() * 1.5) + 2)[:, None]
        samples = int(widths.max() * abs(_TO_PIXELS) * 1.5) + 1
        aside = (np.arange(samples) + 0.5) / samples * 2 - 1
        outline = np.sin(np.pi * along**0.8).clip(0) ** 0.75 * aside / 2
        points = spans[:, None, None] * (along + 1j * outline * (widths / np.abs(spans))[:, None, None])
        rows, columns = _indices(starts[:, None, None] + points)
        # One half of a folded leaf catches more light, and its midrib is pale.
        light = (0.85 + 0.3 * along) * (1 + 0.13 * np.sign(aside) + 0.25 * (np.abs(aside) < 0.08))
        tile[rows, columns, :3] = colours[:, None, None] * light[..., None]
        tile[rows, columns, 3] = 1
    return tile


def _gathered(rng: Random, spray: Array, count: int, scale: float, source: float) -> Array:
    """Small copies of a spray that fill a card, pointing away from a point on its axis. Lower ones are in shade."""
    order = rng.permutation(count)
    ways = np.exp(1j * (order * GOLDEN_ANGLE + rng.normal(0, 0.22, count)))
    to_edge = 0.5 / (np.abs(ways.real) + np.abs(ways.imag))
    middles = 0.5 + ways * np.sqrt((order + 0.5) / count) * (to_edge - 0.46 * scale)
    spans = (
        scale * rng.uniform(0.8, 1.15, count) * np.exp(1j * (np.angle(middles - source) + rng.normal(0, 0.4, count)))
    )
    tones = random_tones(rng, count, 0.14) * np.linspace(0.55, 1.2, count)[:, None]
    tile = np.zeros_like(spray)
    for middle, span, tone in zip(middles, spans, tones, strict=True):
        window = _window(middle * _TO_PIXELS + _STALK, abs(span * _TO_PIXELS) / 2)
        within = ((_PIXELS[window] - _STALK) / _TO_PIXELS - middle) / span + 0.5
        stamp = spray[_indices(within)]
        stamp[..., :3] *= tone * (0.35 + within.real[..., None].clip(0, 1))
        tile[window][..., :3] *= np.clip(2.2 * np.abs(within - 0.5), 0.45, 1)[..., None]  # its shadow
        np.copyto(tile[window], stamp, where=stamp[..., 3:] > 0)
    tile[~_inside((_PIXELS - _STALK) / _TO_PIXELS)] = 0
    return tile


def _balanced(tile: Array) -> Array:
    """Its mean colour is 1, and so is the colour of its clear parts, which mipmaps mix in."""
    covered = tile[..., 3] > 0
    return np.where(covered[..., None], tile / tile[covered].mean(axis=0), (1, 1, 1, 0))


def _mass(rng: Random) -> Array:
    """Heaped clumps of foliage, each lit from above."""
    light = np.full((_SIDE, _SIDE), 0.3)
    for x, y, radius, tone in rng.uniform((0, 0, 0.04, 0.7), (1, 1, 0.11, 1.3), (330, 4)):
        centre = complex(x, y) * _SIDE
        window = _window(centre, radius * _SIDE)
        offsets = (_PIXELS[window] - centre) / (radius * _SIDE)
        lobes = 0.88 + 0.12 * np.sin(3 * np.angle(offsets) + 40 * tone)
        within = np.hypot(offsets.real, 1.5 * offsets.imag) < lobes * rng.uniform(0.55, 1, lobes.shape)
        light[window][within] = tone * np.clip(0.8 + 1.3 * offsets.imag[within], 0.25, 1.3)
    return np.dstack([light / light.mean()] * 3 + [np.ones_like(light)])


def leaf_atlas() -> Array:
    """[row, column, channel], bottom row first."""
    atlas = np.empty((TILES, _SIDE, TILES, _SIDE, 4), np.float32)
    for column, foliage in enumerate(FOLIAGES):
        rng = np.random.default_rng(list(foliage.encode()))
        spray = _painted(SPRAYS[foliage](rng))
        bough = _gathered(rng, spray, 14, 0.34, 0.0)
        clump = _gathered(rng, spray, 56, 0.19, -0.1 if foliage == "spruce" else 0.4)
        for row, tile in enumerate((spray, bough, clump)):
            atlas[row, :, column] = _balanced(tile)
        atlas[MASS_ROW, :, column] = _mass(rng)
    atlas[..., :3] /= HEADROOM
    return atlas.reshape(TILES * _SIDE, TILES * _SIDE, 4)
