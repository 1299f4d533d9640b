"""One touch of a brush, and how strongly it acts at each place."""

import math
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.easing import smoothstep
from ..field.snapshot import Field
from ..settings.brush import Brush
from .edit_region import EditRegion, tile_region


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


_SAMPLES_PER_RADIUS = {"terrace": 64, "soften": 48, "stamp": 96, "erode": 32}


def dab_step(field: Field, brush: Brush, per_radius: int | None = None) -> float:
    """The widest spacing of samples that holds a dab's shape."""
    return max(brush.radius / (per_radius or _SAMPLES_PER_RADIUS.get(brush.kind, 16)), field.voxel_size / 2)


def dab_boxes(dab: Dab, longest: float = math.inf) -> Array:
    """(n, 2, 2): boxes over the map that hold a dab, one for each stretch of a ramp."""
    reach = dab.brush.radius * (math.sqrt(2) if dab.brush.kind == "stamp" else 1)
    count = max(math.ceil(math.dist(dab.start[:2], dab.centre[:2]) / longest), 1)
    ends = np.linspace(dab.start[:2], dab.centre[:2], count + 1)
    return np.stack([np.minimum(ends[:-1], ends[1:]) - reach, np.maximum(ends[:-1], ends[1:]) + reach], axis=1)


def dab_region(field: Field, dab: Dab, per_radius: int | None = None) -> EditRegion:
    return tile_region(field.edits, dab_step(field, dab.brush, per_radius), *dab_boxes(dab)[0])
