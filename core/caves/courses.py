"""From a branch's nodes to the smooth floors that run along it, between its shafts."""

import itertools
import math

import numpy as np

from ..base.arrays import Array
from ..base.easing import ramp
from ..base.hashing import mix_seed
from ..base.polylines import distances_along, lefts_of, resampled, smoothed
from ..base.units import METRE, ONE
from ..field.noise import frequency, noise_3d

_WINDING = 0.2  # in cells
_NOISE_GAIN = 2.2


def wandering(rng: np.random.Generator, count: int, spread: float) -> Array:
    """Smooth noise of about ±1 along so many points."""
    margin = math.ceil(3 * spread)
    noise = smoothed(rng.normal(size=count + 2 * margin), spread)[margin:-margin]
    return np.clip(noise * math.sqrt(3.5 * spread), -2, 2)


def noise_at(points: Array, wavelength: float, seed: int) -> Array:
    """Of about ±1. It goes by the place, so a passage keeps its looks when a new junction cuts it in two."""
    xs, ys, zs = np.rint(points[:, :3].T * METRE).astype(np.int32, "C")
    noise = np.empty(len(xs), np.int32)
    noise_3d(xs, ys, zs, frequency(wavelength), frequency(2 * wavelength), seed >> 1, noise)
    return np.clip(noise * (_NOISE_GAIN / ONE), -2, 2)


def legs_of(points: Array) -> list[Array]:
    """The parts between its shafts. A part is a single point where a shaft is all that leads to it."""
    is_shaft = np.hypot(*np.diff(points[:, :2], axis=0).T) < 0.01
    legs = np.split(points, np.flatnonzero(is_shaft) + 1)
    return [leg for at, leg in enumerate(legs) if len(leg) > 1 or at in (0, len(legs) - 1)]


def floor_along(leg: Array, cell: float, spacing: float, landings: tuple[float, float], seed: int) -> Array:
    """(n, 3), with the same ends. It is level for so many metres from each, and rises nowhere that the leg does not."""
    if len(leg) == 1:
        return leg
    line = resampled(leg, spacing)
    line = np.column_stack([smoothed(line[:, :2], 0.3 * cell / spacing), smoothed(line[:, 2], 0.6 * cell / spacing)])
    along = distances_along(line)
    from_ends = np.minimum(along, along[-1] - along)
    winding = np.column_stack([noise_at(line, 2.6 * cell, mix_seed(seed, axis)) for axis in range(2)])
    lefts = lefts_of(line)
    line[:, :2] += lefts * ((winding * lefts).sum(axis=1) * _WINDING * cell * ramp(from_ends, 0, cell))[:, None]
    line = resampled(np.column_stack([smoothed(line[:, :2], 0.7), line[:, 2]]), spacing)  # a tight bend may have folded
    along = distances_along(line)
    first, last = (min(each, 0.3 * along[-1]) for each in landings)
    sloping = ramp(along, first - spacing, first + spacing) * ramp(along[-1] - along, last - spacing, last + spacing)
    climbed = np.concatenate([[0], np.cumsum(sloping[1:] + sloping[:-1] + 1e-6)])
    line[:, 2] = np.interp(climbed / climbed[-1] * along[-1], along, line[:, 2])
    line[[0, -1]] = leg[[0, -1]]
    return line


def length_of(legs: list[Array]) -> float:
    return float(np.linalg.norm(np.diff(np.concatenate(legs)[:, :3], axis=0), axis=1).sum())


def distances_from(sources: dict[int, float], branches: list[tuple[int, int, float]]) -> dict[int, float]:
    """The shortest way from each node to any source, along branches that are two nodes and a length."""
    found = dict.fromkeys(itertools.chain.from_iterable(branch[:2] for branch in branches), math.inf) | sources
    is_changed = True
    while is_changed:
        is_changed = False
        for first, last, length in branches:
            for one, other in (first, last), (last, first):
                if found[one] + length < found[other]:
                    found[other], is_changed = found[one] + length, True
    return found
