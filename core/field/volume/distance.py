"""The first and last operations of the volume: the distance to the height, and the iso level."""

from collections.abc import Iterator

from ...base.units import VOXEL
from ...jit.annotations import Ints
from ...jit.int32 import int32_math
from ...jit.memory import flat, row_of
from ..height.stage import SURFACE_Z
from ..program import Segment, Step, scale_in
from ..scale import Scale
from .stage import Volume, bottom_of, volume_opcode


@int32_math
def _fill_ramp(run: Ints, first: int, rise: int) -> None:
    for k in range(len(run)):
        run[k] = first + k * rise


@volume_opcode()
def distance_to_height(step: Step, volume: Volume, scratch: Ints) -> None:
    for column in range(len(volume.samples)):
        first = bottom_of(volume, column) * VOXEL - volume.columns[SURFACE_Z, column]
        _fill_ramp(row_of(volume.samples, column), first, volume.stride * VOXEL)


@volume_opcode()
def offset_surface(step: Step, volume: Volume, scratch: Ints) -> None:
    offset = scale_in(step.code).offset
    samples = flat(volume.samples)
    for i in range(len(samples)):
        samples[i] -= offset


def offset_operations(scale: Scale) -> Iterator[Segment]:
    if scale.offset:
        voxels = -(-abs(scale.offset) // VOXEL)
        yield offset_surface.operation(below=voxels, above=voxels)
