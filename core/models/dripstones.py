"""Stalactites, stalagmites and columns. All grow along +Z, and the placer turns those on a ceiling over."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..settings.scatter_kinds import Kind
from .model import GOLDEN_ANGLE, UP, Model, Random, Surface, blend, heading, joined, pieces, unit

CREAM, HONEY, RUST = (0.62, 0.55, 0.42), (0.48, 0.33, 0.16), (0.3, 0.14, 0.06)
ROOT = 0.55  # metres that every piece goes on into the rock, so that no gap shows where that slopes
OVERRUN = 0.12  # the share of its height that a column goes on beyond each end

_Grid = tuple[int, int]  # sides, and rings between the rock and the tip
_Wave = Callable[[Array, Array], Array]


class _Piece(NamedTuple):
    make: Callable[[int, int], Model]
    grids: tuple[_Grid, ...]  # for each level of detail that keeps it


def _wave(rng: Random, around: tuple[int, int], along: float) -> _Wave:
    """Noise of an angle and a height, from about -1 to 1, with some turns `around` and radians a metre `along`."""
    turns = rng.integers(around[0], around[1] + 1, 6)
    rates = rng.uniform(0.3, 1, 6) * rng.choice((-along, along), 6)
    phases = rng.uniform(0, 2 * np.pi, 6)
    return lambda angles, z: np.sin(angles[..., None] * turns + z[..., None] * rates + phases).sum(axis=-1) / 3


def _calcite(stain: Array) -> Array:
    """Pure at 0, and full of iron at 1."""
    return blend(blend(CREAM, HONEY, 2 * stain), RUST, 2 * stain - 1)


def _skin(points: Array, colours: Array, is_pointed: bool = True) -> Model:
    """Over [ring, side, axis], with each ring anticlockwise from above. A pointed one's last ring is one point."""
    rings, sides, _ = points.shape
    here = np.arange(rings * sides).reshape(rings, sides)
    beside = np.roll(here, -1, axis=1)
    lower = np.stack([here[:-1], beside[:-1], beside[1:]], axis=-1)
    upper = np.stack([here[:-1], beside[1:], here[1:]], axis=-1)
    triangles = np.vstack([lower, upper[:-1] if is_pointed else upper]).reshape(-1, 3)
    around = np.roll(points, -1, axis=1) - np.roll(points, 1, axis=1)
    normals = unit(np.cross(unit(around), unit(np.gradient(points, axis=0))))
    if is_pointed:
        normals[-1] = normals[-2] + 0.5 * UP
    return pieces(Surface.CALCITE, points[None], triangles, normals, (0, 0), colours)


def _lattice(sides: int, heights: Array) -> list[Array]:
    """The angle and the height of each vertex."""
    return list(np.meshgrid(np.arange(sides) * 2 * np.pi / sides, heights))


def _turned(place: Array, angles: Array, z: Array, radii: Array) -> Array:
    # A polygon of few sides looks thinner than the circle through its corners.
    fuller = np.sinc(1 / angles.shape[1]) ** -1
    return place + heading(angles) * (fuller * radii)[..., None] + z[..., None] * UP


def _levels(parts: list[_Piece]) -> list[Model]:
    return [joined(make(*grids[lod]) for make, grids in parts if lod < len(grids)) for lod in range(4)]


def _spike(rng: Random, place: Array, length: float, radius: float) -> Callable[[int, int], Model]:
    """One stalactite: a ribbed shoulder that thins to a carrot, with swellings where the drip has changed."""
    ribs, swellings, streaks = _wave(rng, (2, 5), 2), _wave(rng, (0, 1), 22 / length**0.5), _wave(rng, (1, 4), 1.5)
    stain = rng.uniform(0.15, 0.65)

    def make(sides: int, rings: int) -> Model:
        heights = length * np.linspace(0, 1, rings + 1) ** 1.2
        angles, z = _lattice(sides, np.append(-ROOT, heights if rings > 1 else length))
        share = np.maximum(z / length, 0)
        radii = radius * (0.55 * (1 - share) ** 0.75 + 0.7 * np.exp(-5 * share) - 0.5 * np.minimum(z, 0))
        rib = ribs(angles, z)
        radii *= 1 + 0.34 * rib * (1 - share) + 0.2 * swellings(angles, z) * (rings > 4)
        colours = _calcite(stain + 0.3 * streaks(angles, z) - 0.15 * rib - 0.55 * share + 0.1)
        return _skin(_turned(place, angles, z, radii), colours)

    return make


def _curtain(rng: Random, start: Array, end: Array, length: float) -> Callable[[int, int], Model]:
    """A folded sheet, whose hem is drawn out into teeth and rises towards its far end."""
    phase = rng.uniform(0, 2 * np.pi)
    teeth = rng.uniform(0.6, 1, 7)
    sideways = np.cross(unit(end - start), UP)

    def make(sides: int, rings: int) -> Model:
        along = np.linspace(0, 1, sides // 2)
        along, face = np.append(along, along[::-1]), np.repeat((1, -1), sides // 2)
        tooth = np.abs(6 * along % 1 - 0.5) * 2
        hem = length * (1 - 0.92 * along**1.6) * (0.62 + 0.38 * tooth**2 * teeth[np.rint(6 * along).astype(int)])
        share = np.append(0, np.linspace(0, 1, rings + 1))[:, None]
        z = share * hem
        z[0] = -ROOT
        folds = np.sin(15 * along + phase + z) * (0.04 + 0.05 * share)
        thickness = (0.004 + 0.06 * (1 - share) ** 1.5) * (0.5 + tooth)
        points = blend(start, end, along) + (folds + face * thickness)[..., None] * sideways + z[..., None] * UP
        # Bands follow the hem, as the sheet grew.
        return _skin(points, _calcite(0.5 - 0.35 * share + 0.25 * np.sin(9 * share + phase)), False)

    return make


def _mound(rng: Random, radius: float, height: float, spread: float) -> Callable[[int, int], Model]:
    """Flowstone, in lobes and low steps. Its root widens by `spread`, so it is still a slope where it shows."""
    lobes, ripples, streaks = _wave(rng, (2, 7), 3), _wave(rng, (0, 3), 22 / height), _wave(rng, (3, 9), 2)

    def make(sides: int, rings: int) -> Model:
        angles, z = _lattice(sides, np.append(-ROOT, height * np.linspace(0, 1, rings + 1)))
        share = np.maximum(z / height, 0)
        radii = radius * (0.8 * (1 - share) ** 0.9 - spread * np.minimum(z, 0))
        radii *= 1 + 0.17 * lobes(angles, z) + 0.09 * ripples(angles, z) * (rings > 2)
        colours = _calcite(0.5 - 0.15 * share + 0.25 * streaks(angles, z))
        return _skin(_turned(np.zeros(3), angles, z, radii), colours)

    return make


def stalactite(rng: Random, kind: Kind) -> list[Model]:
    """A few large ones, curtains that run out from the largest, and many thin ones around them."""
    turn = rng.uniform(0, 2 * np.pi)
    centre = 0.12 * heading(np.array(turn))
    parts = [
        _Piece(_spike(rng, centre, kind.height, 0.24), ((12, 16), (6, 6), (4, 3), (4, 1))),
        _Piece(_mound(rng, 0.8 * kind.crown, 0.22, 0.8), ((16, 3), (8, 1))),
    ]
    for number in range(1, 24):
        is_large = number < 5
        distance = kind.crown * (rng.uniform(0.45, 0.72) if is_large else rng.uniform(0.3, 1) ** 0.6)
        place = distance * heading(np.array(turn + number * GOLDEN_ANGLE))
        if is_large:
            length = kind.height * rng.uniform(0.7, 0.85) * number**-0.35
            spike = _spike(rng, place, length, length * rng.uniform(0.09, 0.125))
            parts.append(_Piece(spike, ((8, 10), (5, 4), (3, 2), (3, 1))))
        else:
            length = kind.height * rng.uniform(0.18, 0.55) * (1.3 - 0.6 * distance / kind.crown)
            spike = _spike(rng, place, length, rng.uniform(0.025, 0.06))
            parts.append(_Piece(spike, ((5, 3), (3, 1), (3, 1))[: 3 if number < 12 else 2]))
    for angle in turn + 1.2, turn + rng.uniform(3.2, 4.4):
        curtain = _curtain(rng, centre, kind.crown * heading(np.array(angle)), kind.height * rng.uniform(0.5, 0.7))
        parts.append(_Piece(curtain, ((50, 3), (26, 1))))
    return _levels(parts)


def _plates(rng: Random, height: float, count: int) -> _Wave:
    """From 0 in the neck under each plate, quickly out to 1 at its rim, and slowly in again. No plate is level."""
    edges = np.cumsum(rng.uniform(0.55, 1.6, count + 3))
    edges = (edges - edges[0]) * height / count - 0.1 * height
    widths = rng.uniform(0.45, 1, count + 3)
    droop = _wave(rng, (1, 4), 9 / height)

    def plates(angles: Array, z: Array) -> Array:
        number = np.interp(z + 0.3 * height / count * droop(angles, z), edges, np.arange(count + 3))
        return np.sin(np.pi * (number % 1) ** 0.55) * widths[number.astype(int)]

    return plates


def _stump(rng: Random, place: Array, height: float, radius: float) -> Callable[[int, int], Model]:
    """One stalagmite. Drops splash where they land, so it is blunt, and palest on top."""
    plates = _plates(rng, height, round(3 + 3.5 * height))
    lumps, ribs, streaks = _wave(rng, (0, 2), 7), _wave(rng, (4, 7), 3), _wave(rng, (1, 5), 1.5)
    stain, cap = rng.uniform(0.3, 0.55), 0.55 * radius

    def make(sides: int, rings: int) -> Model:
        is_fine = rings > 8
        dome = height - cap * np.array([0.5, 0.14, 0] if is_fine else [0])
        shaft = np.linspace(height - cap, 0, rings)[::-1]
        angles, z = _lattice(sides, np.concatenate([[-ROOT], shaft, dome]))
        share = np.maximum(z / height, 0)
        radii = radius * (1 - 0.5 * share + 0.45 * np.exp(-6 * share) - 0.4 * np.minimum(z, 0))
        radii *= np.sqrt(np.maximum(1 - np.clip((z - height) / cap + 1, 0, 1) ** 2, 0))
        plate = plates(angles, z) - 0.5 if is_fine else 0
        radii *= 1 + 0.42 * plate + 0.14 * lumps(angles, z) + 0.08 * ribs(angles, z)
        colours = _calcite(stain + 0.28 * streaks(angles, z) - 0.3 * plate - 0.55 * share**2 + 0.1)
        return _skin(_turned(place, angles, z, radii), colours)

    return make


def stalagmite(rng: Random, kind: Kind) -> list[Model]:
    turn = rng.uniform(0, 2 * np.pi)
    parts = [
        _Piece(_stump(rng, np.zeros(3), kind.height, rng.uniform(0.23, 0.29)), ((14, 40), (8, 16), (5, 3), (5, 1))),
        _Piece(_mound(rng, 0.68 * kind.crown, 0.24, 1.15), ((28, 8), (12, 3), (6, 1))),
    ]
    for number in range(1, 7):
        height = kind.height * rng.uniform(0.52, 0.72) * number**-0.6
        distance = kind.crown * (0.34 + 0.035 * number) * rng.uniform(0.9, 1.1)
        place = distance * heading(np.array(turn + number * GOLDEN_ANGLE))
        stump = _stump(rng, place, height, 0.05 + 0.12 * height)
        grids = ((10, 20), (5, 4), (4, 1), (3, 1)) if number < 3 else ((7, 9), (4, 2))
        parts.append(_Piece(stump, grids[: 4 if number == 1 else 3]))
    return _levels(parts)


def _shaft(rng: Random, kind: Kind) -> Callable[[int, int], Model]:
    """Tiers of canopies, each with a fringe of flutes under it, that narrow to where the two halves met."""
    waist, slimness = rng.uniform(0.48, 0.64), rng.uniform(0.28, 0.38)
    edges = np.cumsum(rng.uniform(0.6, 1.5, 11))
    edges = np.interp(edges, edges[[0, -1]], (-0.25, 1.25)) * kind.height
    widths = rng.uniform(0.4, 1, len(edges))
    droop, lumps = _wave(rng, (1, 4), 1.2), _wave(rng, (1, 3), 1.5)
    wander, streaks = _wave(rng, (2, 5), 0.8), _wave(rng, (2, 9), 0.6)

    def make(sides: int, rings: int) -> Model:
        inner = np.linspace(0, 1, rings + 1) if rings > 1 else [0.3, 0.72]
        angles, z = _lattice(sides, kind.height * np.concatenate([[-OVERRUN], inner, [1 + OVERRUN]]))
        share = z / kind.height
        outward = np.where(share < waist, 1 - share / waist, (share - waist) / (1 - waist))
        flare = 0.45 * outward**1.4 + 0.55 * np.minimum(outward, 1.03) ** 6
        radii = kind.crown * (slimness + (0.8 - slimness) * flare)
        stain = 0.22 + 0.3 * outward**2 + 0.36 * streaks(angles, z)
        if rings > 8:
            tier = np.interp(z + 0.2 * droop(angles, z), edges, np.arange(len(edges)))
            rise = tier % 1
            canopy = np.minimum(rise / 0.25, ((1 - rise) / 0.75) ** 0.6) * widths[tier.astype(int)]
            flutes = np.abs(np.sin(7 * angles + 0.9 * wander(angles, z))) - 0.6
            flutes *= (1.1 - 0.8 * rise) * (sides > 24)
            radii *= 1 + 0.1 * lumps(angles, z) + 0.24 * flutes
            radii += 0.23 * (canopy - 0.5)
            stain += 0.12 - 0.3 * canopy - 0.4 * flutes
        return _skin(_turned(np.zeros(3), angles, z, radii), _calcite(stain), False)

    return make


def _hung(make: Callable[[int, int], Model], roof: float) -> Callable[[int, int], Model]:
    def turned_over(sides: int, rings: int) -> Model:
        model = make(sides, rings)
        over = np.array([1, 1, -1], np.float32)
        positions = (model.positions * over + roof * UP).astype(np.float32)
        return model._replace(positions=positions, normals=model.normals * over)

    return turned_over


def column(rng: Random, kind: Kind) -> list[Model]:
    """Its floor is at 0 and its roof at the kind's height. Stalactites hang around its head."""
    parts = [_Piece(_shaft(rng, kind), ((56, 42), (16, 20), (7, 6), (4, 1)))]
    for number in range(13):
        place = kind.crown * rng.uniform(0.48, 0.74) * heading(np.array(number * GOLDEN_ANGLE))
        length = kind.height * rng.uniform(0.3, 0.42) * (1 + number) ** -0.22
        spike = _spike(rng, place, length, length * rng.uniform(0.08, 0.12))
        parts.append(_Piece(_hung(spike, kind.height), ((6, 6), (4, 2), (3, 1))[: 3 if number < 8 else 2]))
    for number in range(3):
        place = kind.crown * rng.uniform(0.62, 0.76) * heading(np.array(1 + number * GOLDEN_ANGLE))
        height = kind.height * rng.uniform(0.2, 0.28) * (1 + number) ** -0.5
        parts.append(_Piece(_stump(rng, place, height, 0.08 + 0.11 * height), ((9, 18), (5, 3))))
    return _levels(parts)
