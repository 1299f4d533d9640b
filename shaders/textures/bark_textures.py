"""The atlas of barks. Each wraps once round a stem, and is as tall as the stem's girth."""

from collections.abc import Callable

import numpy as np

from ...core.base.arrays import Array
from ...core.base.easing import smoothstep
from ...core.models.atlas import BARKS, MARGIN
from ...core.models.cactus import RIBS
from ...core.models.model import Random
from .leaf_textures import HEADROOM
from .patterns import SIZE, X, Y, cells, mix, noise, shaded, spread

_UPRIGHT = np.pi / 2


def _furrowed(rng: Random) -> tuple[Array, Array]:
    ridges = np.minimum(np.abs(noise(rng, 18, 45, 0.5, 6, _UPRIGHT)), 1.3) ** 0.7
    height = spread(ridges + 0.13 * noise(rng, 30, 200, 0.7, 2, _UPRIGHT))
    lichen = smoothstep(noise(rng, 3, 120, 0.9), 0.6, 1.8) * height
    return mix(mix((0.3, 0.27, 0.24), (1.25, 1.2, 1.15), height), (1.5, 1.9, 1.8), 0.7 * lichen), height


def _plated(rng: Random) -> tuple[Array, Array]:
    plates = cells(rng, 24, 8, 0.005)
    flakes = noise(rng, 25, 220, 0.6, 1.5, _UPRIGHT)
    raised = smoothstep(plates.border + 0.015 * flakes, 0, 0.13)
    colour = mix((1.0, 1.05, 1.1), (1.35, 1.1, 0.9), plates.random[..., 0])
    colour = shaded(mix((0.35, 0.3, 0.28), colour, raised), 0.17 * flakes + 0.4 * plates.random[..., 1])
    return colour, spread(raised * (0.6 + 0.4 * plates.random[..., 2]) + 0.08 * flakes)


def _birch(rng: Random) -> tuple[Array, Array]:
    lenticels = smoothstep(noise(rng, 50, 130, 0.3, 7), 1.3, 2.0)
    scars = smoothstep(noise(rng, 4, 90, 1.2, 2.2) + 0.25 * noise(rng, 40, 150, 0.5, 3, _UPRIGHT), 1.0, 1.35)
    paper = mix((1.0, 1.0, 1.0), (0.85, 0.76, 0.64), smoothstep(noise(rng, 5, 80, 1, 6), -0.3, 2))
    dark = np.maximum(0.75 * lenticels, scars)
    return mix(paper, (0.06, 0.055, 0.05), dark), 0.6 - 0.25 * dark


def _palm(rng: Random) -> tuple[Array, Array]:
    rings = (Y * 11 + 0.09 * noise(rng, 2, 12)) % 1
    height = spread(smoothstep(rings, 0, 0.2) * (1 - 0.5 * rings) + 0.1 * noise(rng, 40, 160, 0.4, 6, _UPRIGHT))
    return shaded(mix((0.45, 0.4, 0.35), (1.2, 1.2, 1.2), height), 0.1 * noise(rng, 3, 40)), height


def _cactus(rng: Random) -> tuple[Array, Array]:
    from_crest = np.abs((X * RIBS + 0.5) % 1 - 0.5) * 2
    areoles = smoothstep(np.hypot(from_crest * 2.2, (Y * 44) % 1 - 0.5), 0.45, 0.2)
    skin = shaded(mix((1.2, 1.15, 1.0), (0.5, 0.6, 0.6), from_crest), 0.09 * noise(rng, 3, 90, 1, 3, _UPRIGHT))
    return mix(skin, (3.2, 2.0, 3.2), areoles), 0.8 * (1 - from_crest) + 0.2 * areoles


_GENERATORS: dict[str, Callable[[Random], tuple[Array, Array]]] = {
    "furrowed": _furrowed,
    "plated": _plated,
    "birch": _birch,
    "palm": _palm,
    "cactus": _cactus,
}


def bark_atlas() -> Array:
    """[row, column, channel], with heights in the fourth channel."""
    margin = round(SIZE * MARGIN / (1 - 2 * MARGIN))
    columns = []
    for bark in BARKS:
        colour, height = _GENERATORS[bark](np.random.default_rng(list(bark.encode())))
        pixels = np.dstack([colour / colour.mean(axis=(0, 1)) / HEADROOM, height])
        columns.append(np.pad(pixels, ((0, 0), (margin, margin), (0, 0)), "wrap"))
    return np.hstack(columns)
