"""Between the lattice, positions and field units."""

from typing import Any, NamedTuple

from ..base.units import VOXEL, fixed
from ..jit.annotations import Wide
from ..jit.decorators import inline
from ..settings.resolution import Resolution


class Scale(NamedTuple):
    metres_per_voxel: Wide  # 30 fraction bits
    voxels_per_metre: Wide  # 28 fraction bits
    offset: int  # the iso level, in field units
    voxel_size: float


def scale_of(resolution: Resolution) -> Scale:
    size = float(resolution.voxel_size)
    return Scale(round(size * 2**30), round(2**28 / size), fixed(resolution.surface_offset, VOXEL), size)


@inline
def to_position(lattice: Any, scale: Scale) -> Any:
    return (lattice * scale.metres_per_voxel + (1 << 19)) >> 20


@inline
def to_field(position: int, scale: Scale) -> int:
    return (position * scale.voxels_per_metre) >> 28
