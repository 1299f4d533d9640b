"""A stroke: a path, turned into evenly spaced dabs."""

import itertools
import math
from collections.abc import Callable

import numpy as np

from ..base.arrays import Array
from ..base.errors import KarstError
from ..field.edits.edits import Edits
from ..field.snapshot import Field
from ..settings.brush import SCATTER_BRUSH, SURFACE_KINDS, VOLUME_KINDS, Brush
from .dab import Dab, dab_step
from .density import paint_density
from .erosion import erode_dab
from .height_brushes import level_heights, shape_heights
from .paint import erase, paint
from .shape_mask import keep_shaped_ground
from .voxel_brushes import reshape, restore, sweep

_ACTIONS: dict[str, Callable[[Field, Dab], Edits]] = {
    "dig": sweep,
    "build": sweep,
    "smooth": reshape,
    "flatten": reshape,
    "roughen": reshape,
    "restore": restore,
    "paint": paint,
    "erase": erase,
    **dict.fromkeys(SURFACE_KINDS, shape_heights),
    "level": level_heights,
    "ramp": level_heights,
    "erode": erode_dab,
    SCATTER_BRUSH: paint_density,
}
_MAX_DABS = 100_000
_MAX_VOXELS = 1e9
_MAX_RAMP_SAMPLES = 500_000  # along it


class Stroke:
    """Dabs fall by distance along the path, however many points describe it."""

    def __init__(self, brush: Brush) -> None:
        self.brush = brush
        self._anchor: Array | None = None
        self._last: Array | None = None
        self._travelled = 0.0
        self._held_by: set[str] = set()

    @property
    def notice(self) -> str:
        """Why the stroke did nothing in some places, if so."""
        if not self._held_by:
            return ""
        names = ", ".join(sorted(self._held_by))
        return f"The brush left the ground of {names} alone. Turn off Over Edits to sculpt a shape's ground."

    def along(self, field: Field, path: Array) -> Field:
        """A whole stroke, refused before it starts if any of it cannot be done."""
        _check_reach(field, self.brush, path)
        if self.brush.kind == "ramp" and len(path) < 2:
            raise KarstError("A ramp needs a path of at least two points.")
        _check_size(field, self.brush, path)
        for point in path:
            field = self.to(field, point)
        return field

    def lift(self) -> None:
        """Let the next point start afresh, with nothing between it and the last."""
        self._last = None

    def to(self, field: Field, point: Array, pressure: float = 1.0) -> Field:
        _check_reach(field, self.brush, point[None])
        if self._anchor is None:
            self._anchor = point
        strength = self.brush.strength * pressure
        for start, centre in self._places(field, point):
            dabs = [Dab(self.brush, start, centre, strength, self._anchor, np.ones(3))]
            for axis, mirrored in enumerate((self.brush.mirror_x, self.brush.mirror_y)):
                if mirrored:
                    dabs += [dab.mirrored(axis) for dab in dabs if dab.start[axis] or dab.centre[axis]]
            for dab in dabs if strength > 0 else ():
                field = self._dab(field, dab)
        self._last = point
        return field

    def _dab(self, field: Field, dab: Dab) -> Field:
        after = field.with_edits(_ACTIONS[self.brush.kind](field, dab))
        if self.brush.kind in SURFACE_KINDS:
            after, names = keep_shaped_ground(field, after, dab)
            self._held_by |= names
        return after

    def _places(self, field: Field, point: Array) -> list[tuple[Array, Array]]:
        brush, last = self.brush, self._last
        if brush.kind == "ramp":
            return [] if last is None else [(last, point)]
        if last is None or brush.kind == "stamp":
            self._travelled = 0.0
            return [(point, point)]
        length = math.dist(last, point)
        step = _step(field, brush)
        if brush.kind in ("dig", "build"):
            ends = np.linspace(last, point, max(math.ceil(length / step), 1) + 1)
            return list(itertools.pairwise(ends))
        count = math.floor((self._travelled + length) / step + 1e-9)
        centres = [last + (point - last) * ((n + 1) * step - self._travelled) / length for n in range(count)]
        self._travelled += length - count * step
        return [(centre, centre) for centre in centres]


def _step(field: Field, brush: Brush) -> float:
    if brush.kind in ("dig", "build"):
        return (
            max(brush.radius, 4 * field.voxel_size)
            if brush.tip == "sphere"
            else max(brush.radius / 2, field.voxel_size)
        )
    return max(brush.radius * brush.spacing, field.voxel_size / 4)


def _check_reach(field: Field, brush: Brush, path: Array) -> None:
    brush.check(field.voxel_size)
    margin = (1.5 + brush.rock) * brush.radius + 32 * field.voxel_size
    field.check_reach("The stroke", path, margin)
    highest = max(
        np.abs(path[:, 2]).max(initial=0) + (margin if brush.kind in VOLUME_KINDS else 0), abs(brush.height or 0)
    )
    if highest > field.max_z:
        raise KarstError(
            f"The stroke reaches {highest:,.0f} m from z = 0, but with {field.voxel_size:g} m voxels "
            f"the world ends at {field.max_z:,.0f} m."
        )


def _check_size(field: Field, brush: Brush, path: Array) -> None:
    length = 0.0 if brush.kind == "stamp" else float(np.linalg.norm(np.diff(path, axis=0), axis=1).sum())
    if brush.kind == "ramp":
        too_large = length / dab_step(field, brush) > _MAX_RAMP_SAMPLES
    else:
        voxels = length * (3 * brush.radius + 8 * field.voxel_size) ** 2 / field.voxel_size**3
        too_large = length / _step(field, brush) > _MAX_DABS or (brush.kind in VOLUME_KINDS and voxels > _MAX_VOXELS)
    if too_large:
        raise KarstError(
            f"A {brush.kind} stroke {length:,.0f} m long with a radius of {brush.radius:g} m is too large "
            "for memory; use a shorter path."
        )
