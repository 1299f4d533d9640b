"""The cross-sections along floors, and those of shafts, chambers and mouths. Tables are in metres."""

import math

import numpy as np

from ..base.arrays import Array
from ..base.easing import ramp, smoothstep
from ..base.hashing import mix_seed
from ..base.polylines import distances_along, greatest_near, least_near, smoothed, unit_circle
from ..field.caves.network import (
    CAVE_CLEAR,
    CAVE_DARK,
    CAVE_FLOOR,
    CAVE_HALF,
    CAVE_LIFT,
    CAVE_RISE,
    CAVE_ROUGH,
    CAVE_RUBBLE,
    CAVE_SHAFT,
    CAVE_SLOT,
    CAVE_Z,
    SECTION_COLUMNS,
)
from ..field.ground import heights_at
from ..field.snapshot import Field
from ..settings.caves import SECTION_FORMS, roughness_of
from .courses import noise_at
from .lattice import passage_size

_ON_THE_LEVEL, _ON_SLOPES = (0.36, 0.14, 0.22, 0.28), (0.25, 0.45, 0.3, 0.0)  # how often each form is found
_RUN = 15  # passage sizes: the width of the blocks of rock that have one form
_SIZED = [CAVE_HALF, CAVE_RISE, CAVE_FLOOR, CAVE_SLOT]
_NARROWEST = 0.8  # the radius of the least hole that voxels of 1 m can show
_LEAST_ROOF = 3.0
_STEEPEST = 1.5
_AROUND = unit_circle(8)
MESH_SLACK = 0.3  # metres that the open space has to spare, since a mesh cuts across it between samples


class Sections:
    def __init__(self, field: Field, rng: np.random.Generator) -> None:
        settings = field.landscape.caves
        self._field = field
        self._rng = rng
        self.seed = mix_seed(field.landscape.seed, 25, settings.seed)
        self.size = passage_size(settings)
        self.rough = settings.roughness * roughness_of(self.size)
        self.least = max(settings.clear_width / 2, _NARROWEST) + MESH_SLACK
        self.stand = max(0.6 * self.size, 1.2 * self.least + 0.3)  # the height of the axis where passages meet

    def blank(self, floors: Array) -> Array:
        """Until `finished`, its z is that of the floor."""
        table = np.zeros((len(floors), SECTION_COLUMNS))
        table[:, :3] = floors[:, :3]
        table[:, CAVE_ROUGH] = self.rough
        return table

    def along(self, floors: Array, scale: float) -> Array:
        spacing = distances_along(floors)[-1] / (len(floors) - 1)
        is_sloping = smoothed(np.abs(np.gradient(floors[:, 2])), 3) > 0.15 * spacing
        blocks = np.floor(floors[:, :3] / (_RUN * self.size)).astype(np.int64).tolist()
        draws = np.array([mix_seed(self.seed, *block) for block in blocks]) / 2**31
        chances = np.where(is_sloping[:, None], np.cumsum(_ON_SLOPES), np.cumsum(_ON_THE_LEVEL))
        forms = np.array(list(SECTION_FORMS.values()))[(draws[:, None] >= chances[:, :-1]).sum(axis=1)]
        forms = smoothed(forms, 1.2 * self.size / spacing)
        forms *= np.exp(0.16 * noise_at(floors, 13 * self.size, self.seed))[:, None]
        for column in range(2):
            forms[:, column] *= np.exp(0.14 * noise_at(floors, 4.5 * self.size, mix_seed(self.seed, column)))
        table = self.blank(floors)
        table[:, _SIZED] = forms * self.size * scale
        return table

    def roof_room(self, table: Array) -> Array:
        """How high each section may be over its floor."""
        places = (
            table[:, None, :2] + _AROUND * (table[:, CAVE_HALF] + table[:, CAVE_ROUGH] + _LEAST_ROOF)[:, None, None]
        )
        return heights_at(self._field, places).min(axis=1) - _LEAST_ROOF - table[:, CAVE_ROUGH] - table[:, CAVE_Z]

    def keep_roof(self, table: Array) -> None:
        """Shrink the sections that would break through the ground."""
        shares = self.roof_room(table) / (table[:, CAVE_FLOOR] + table[:, CAVE_RISE])
        shares = smoothed(least_near(np.clip(shares, 0.45, 1), 2), 1)
        table[:, _SIZED] *= shares[:, None]

    def flare(self, table: Array, radius: float, reach: float) -> None:
        """Open its start out into a mouth, over so many metres."""
        along = distances_along(table)
        shares = smoothstep(along, 1.8 * reach, 0.7 * reach)[:, None]
        mouth = np.array([1.0, 0.8, 0.55, 0.5]) * radius * self._rng.uniform(0.88, 1.12, 4)
        table[:, _SIZED] += shares * (mouth - table[:, _SIZED])
        table[:, CAVE_ROUGH] *= 1 + 0.5 * shares[:, 0]

    def lobes(self, table: Array, reach: float) -> list[Array]:
        """Two smaller sweeps beside the start of a mouth, which make its outline irregular."""
        part = table[distances_along(table) < 1.6 * reach]
        if len(part) < 3:
            return []
        east, north = (part[-1, :2] - part[0, :2]) / math.dist(part[-1, :2], part[0, :2])
        narrowing = np.sqrt(np.linspace(1, 0.05, len(part)))
        side = self._rng.choice([-1, 1])
        lobes = []
        for aside, sizes in (0.75, (0.75, 0.5, 0.55, 0.5)), (-0.3, (0.42, 1.2, 1.7, 0.4)):
            lobe = part.copy()
            lobe[:, :2] += np.outer(side * aside * part[:, CAVE_HALF] * narrowing, (-north, east))
            lobe[:, _SIZED] *= np.outer(narrowing, sizes * self._rng.uniform(0.8, 1.2, 4))
            lobes.append(self.finished(lobe))
        return lobes

    def passable(self, table: Array) -> Array:
        """The finished table of a passage. Its axis is at one height at both ends, where others meet it."""
        along = distances_along(table)
        wall = self.least + 0.6 * table[:, CAVE_ROUGH]
        for column, least in (CAVE_HALF, wall), (CAVE_SLOT, wall), (CAVE_RISE, self.least), (CAVE_FLOOR, self.stand):
            table[:, column] = np.maximum(table[:, column], least)
        middles = table[:, CAVE_FLOOR].copy()
        from_ends = ramp(np.minimum(along, along[-1] - along), 0, 4 * self.size)
        table[:, CAVE_FLOOR] = self.stand + from_ends * (middles - self.stand)
        table[:, CAVE_LIFT] = middles - table[:, CAVE_FLOOR]
        room = np.minimum(table[:, CAVE_HALF], table[:, CAVE_RISE]) - table[:, CAVE_LIFT]
        table[:, CAVE_CLEAR] = np.maximum(np.minimum(0.55 * room, 0.7 * table[:, CAVE_FLOOR]), self.least)
        table = self.finished(table)
        # A section is upright, so on a slope it must be taller than the ball that passes.
        slopes = greatest_near(np.abs(np.gradient(table[:, CAVE_Z], along)), 1).clip(max=_STEEPEST)
        table[:, CAVE_CLEAR] = np.maximum(table[:, CAVE_CLEAR], self.least * np.hypot(1, slopes))
        return table

    def finished(self, table: Array) -> Array:
        table[:, CAVE_Z] += table[:, CAVE_FLOOR]
        table[:, CAVE_SLOT] = np.minimum(table[:, CAVE_SLOT], table[:, CAVE_HALF])
        table[:, CAVE_RISE] = np.maximum(table[:, CAVE_RISE], table[:, CAVE_SLOT])
        table[:, _SIZED] = np.maximum(table[:, _SIZED], 0.1)
        return table

    def shaft(self, bottom: Array, top: float) -> Array:
        """From one floor up to another. It is longer along a joint than across it."""
        angle = math.radians(self._field.landscape.bedrock.joint_angle + 90 * self._rng.integers(2))
        half = max(self.size * self._rng.uniform(0.7, 1), self.least + 0.6 * self.rough)
        table = self.blank(bottom + np.outer((-0.4 * half, 0.4 * half), (math.cos(angle), math.sin(angle), 0)))
        height = top - bottom[2]
        table[:, CAVE_ROUGH] *= 1.5
        table[:, _SIZED] = half, height / 2 + half + self.stand / 2, self.stand, half
        table[:, [CAVE_LIFT, CAVE_SHAFT, CAVE_CLEAR]] = height / 2, height, self.least
        return self.finished(table)

    def bowl(self, point: Array, radius: float) -> Array:
        """A collapse around a sinkhole."""
        depth = 0.4 * radius
        table = self.blank((point - (0, 0, depth))[None])
        table[:, _SIZED] = radius, radius, radius, 0.1
        return self.finished(table)

    def chamber(self, floor: Array, radius: float, is_asked_for: bool) -> list[Array]:
        """A long dome and a smaller one beside it, with fallen blocks. None, if that would break through the ground."""
        rng = self._rng
        tables = []
        for share, aside in (0.78, 0), (0.55, 0.5):
            along, across = _AROUND[[(turn := rng.integers(8)), (turn + 2) % 8]] * radius
            middle = floor + np.append(across * aside, 0)
            table = self.blank(middle + np.outer((-0.3, 0, 0.3), np.append(along, 0)))
            half = share * radius * rng.uniform(0.88, 1.1, 3)
            table[:, CAVE_HALF] = half
            table[:, CAVE_ROUGH] *= np.clip(half / self.size * 0.6, 1, 2.2)
            height = np.minimum(half * rng.uniform(1.0, 1.3), self.roof_room(table))
            if height.min() < 2 * self.stand and not is_asked_for:
                return []
            height = np.maximum(height, 2 * self.stand)
            table[:, CAVE_RISE], table[:, CAVE_FLOOR], table[:, CAVE_SLOT] = 0.8 * height, 0.2 * height, 0.1
            table[:, CAVE_RUBBLE] = np.minimum(0.22 * height, 3.0)
            tables.append(self.finished(table))
        return tables


def darkened(tables: list[Array], distance: Array | float) -> list[Array]:
    """Set how far the sections are from daylight."""
    for table in tables:
        table[:, CAVE_DARK] = distance
    return tables
