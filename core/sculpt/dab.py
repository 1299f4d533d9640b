"""One touch of a brush, and how strongly it acts at each place."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..settings.brush import Brush


class Dab(NamedTuple):
    brush: Brush
    start: Array  # dig, build and ramp sweep from here; for the others it is the centre too
    centre: Array
    strength: float  # with the pen's pressure
    anchor: Array  # where the stroke began
    flip: Array  # 1, or -1 on each axis that this dab is a mirror image on

    def mirrored(self, axis: int) -> "Dab":
        flip = np.where(np.arange(3) == axis, -1.0, 1.0)
        return Dab(
            self.brush, self.start * flip, self.centre * flip, self.strength, self.anchor * flip, self.flip * flip
        )


def tip_distance(tip: str, x: Array, y: Array, z: Array | float, radius: float) -> Array:
    """The signed distance to a tip at the origin."""
    if tip == "sphere":
        return np.sqrt(x * x + y * y + z * z) - radius
    beyond = [np.abs(x) - radius, np.abs(y) - radius] if tip == "box" else [np.hypot(x, y) - radius]
    beyond.append(np.abs(z) - radius)
    outside, deepest = 0.0, -np.inf
    for each in beyond:
        outside = outside + np.maximum(each, 0) ** 2
        deepest = np.maximum(deepest, each)
    return np.sqrt(outside) + np.minimum(deepest, 0)


def smoothstep(t: Array) -> Array:
    t = np.clip(t, 0, 1)
    return t * t * (3 - 2 * t)


def falloff(brush: Brush, x: Array, y: Array, z: Array | float = 0.0, core: float = 0.0) -> Array:
    """1 within `core` of the radius, falling to 0 at the rim, at offsets from the centre."""
    t = np.clip(-tip_distance(brush.tip, x, y, z, brush.radius) / (brush.radius * (1 - core)), 0, 1)
    match brush.falloff:
        case "round":
            return np.sqrt(t * (2 - t)) * smoothstep(8 * t)
        case "linear":
            return t
        case "sharp":
            return t * t
        case "constant":
            return smoothstep(t * 10 * (1 - core))
    return smoothstep(t)
