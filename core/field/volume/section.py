"""Section view: a box that is cut out of the ground as it is shown, and of nothing that is stored."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.boxes import padded
from ...base.units import METRE, fixed
from ...jit.annotations import Ints, LongRows
from ...jit.int32 import abs_i32, mul_q24
from ...jit.memory import row_of
from ...jit.records import read
from ...sparse.block_index import Box
from ..height.stage import POS_X, POS_Y
from ..program import Segment, Step, scale_in
from ..scale import to_field, to_position
from .stage import Volume, bottom_of, volume_opcode

Vector = tuple[float, float, float]
_RIM_VOXELS = 32


class SectionCut(NamedTuple):
    """In metres, in the terrain's space. It stands on the plane of the section, whose normal is its last axis."""

    middle: Vector
    axes: tuple[Vector, Vector, Vector]  # unit vectors at right angles
    halves: Vector  # its half width along each

    @property
    def box(self) -> Array:
        """(2, 3), around it."""
        return padded(np.array(self.middle), self.halves @ np.abs(self.axes))

    def holds(self, points: Array) -> Array:
        return (np.abs((points - self.middle) @ np.transpose(self.axes)) < self.halves).all(axis=1)


class SectionParams(NamedTuple):
    axes: LongRows  # each row ends in the half width
    x: int
    y: int
    z: int
    rim: int


@volume_opcode(SectionParams)
def cut_section(step: Step, volume: Volume, scratch: Ints) -> None:
    params = read(SectionParams, step.code, step.params)
    scale = scale_in(step.code)
    axes = params.axes
    for i in range(len(volume.samples)):
        x, y = volume.columns[POS_X, i] - params.x, volume.columns[POS_Y, i] - params.y
        run = row_of(volume.samples, i)
        for k in range(len(run)):
            z = to_position(bottom_of(volume, i) + k * volume.stride, scale) - params.z
            inside = 1 << 30
            for axis in range(3):
                along = mul_q24(x, axes[axis, 0]) + mul_q24(y, axes[axis, 1]) + mul_q24(z, axes[axis, 2])
                inside = min(inside, axes[axis, 3] - abs_i32(along))
            if inside > -params.rim:
                run[k] = max(run[k], to_field(inside, scale))


def section_rim(voxel_size: float) -> float:
    """How far around the cut it changes the field, in metres along any axis."""
    return 2 * _RIM_VOXELS * voxel_size


def section_operations(cut: SectionCut | None, voxel_size: float) -> Iterator[Segment]:
    if cut:
        axes = [[*map(fixed, axis), fixed(half, METRE)] for axis, half in zip(cut.axes, cut.halves, strict=True)]
        x, y, z = (fixed(each, METRE) for each in cut.middle)
        params = SectionParams(np.array(axes, np.int64), x, y, z, fixed(_RIM_VOXELS * voxel_size, METRE))
        corners = padded(cut.box, section_rim(voxel_size))
        box = Box(*(fixed(each, METRE) for each in corners.ravel()))
        yield cut_section.operation(params, anywhere=True, **box._asdict())
