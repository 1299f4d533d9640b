"""Where a ray meets the surface."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from .snapshot import Field
from .surface_queries import strongest_layers

_STEP_VOXELS = 0.5


class Hit(NamedTuple):
    position: Array
    normal: Array
    distance: float
    material: int


def hit_distance(
    field: Field, origin: Array, direction: Array, max_distance: float, spread: float = 0.0
) -> float | None:
    """The distance to the first change of sign, from either side.

    The field is not a true distance, so the ray is walked in even steps. A `spread` lengthens them
    by that share of the distance, for callers that need no more than a pixel's accuracy.
    """
    near, far = 0.0, max_distance
    edge = field.max_xy - 2 * field.voxel_size
    for start, rate, (low, high) in zip(origin, direction, [(-edge, edge)] * 2 + [field.z_bounds], strict=True):
        if abs(rate) > 1e-12:
            enter, leave = sorted([(low - start) / rate, (high - start) / rate])
            near, far = max(near, enter), min(far, leave)
        elif not low <= start <= high:
            return None
    count = 128
    while near < far:
        step = max(_STEP_VOXELS * field.voxel_size, near * spread, near * 1e-15)
        distances = np.minimum(near + step * np.arange(count + 1), far)
        if (found := _first_change(field, origin, direction, distances)) is not None:
            closer = _first_change(field, origin, direction, np.linspace(found[0], found[1], 33)) or found
            return closer[2]
        near = distances[-1]
        count = min(2 * count, 256 if spread else 4096)
    return None


def _first_change(field: Field, origin: Array, direction: Array, distances: Array) -> tuple[float, float, float] | None:
    """The two distances that bracket the first crossing, and an estimate between them."""
    values = field.sample(origin + distances[:, None] * direction)
    changes = np.flatnonzero((values[1:] < 0) != (values[:-1] < 0))
    if not len(changes):
        return None
    near, far = distances[changes[0] :][:2]
    before, after = values[changes[0] :][:2]
    return near, far, float(near + (far - near) * before / (before - after))


def raycast(field: Field, origin: Array, direction: Array, max_distance: float, spread: float = 0.0) -> Hit | None:
    distance = hit_distance(field, origin, direction, max_distance, spread)
    if distance is None:
        return None
    position = (origin + distance * direction)[None]
    normal = field.gradient(position)
    return Hit(position[0], normal[0], distance, int(strongest_layers(field, position, normal)[0]))
