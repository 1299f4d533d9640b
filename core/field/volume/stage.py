"""The 3-D half of the field: the signed distance, in runs of samples up each column."""

from typing import NamedTuple

from ...jit.annotations import IntRows, Ints, Longs
from ...jit.decorators import caller_of, entry_point, inline
from ...jit.intrinsics import i64
from ...jit.memory import row_of
from ...sparse.block_index import Box
from ..height.stage import POS_X, POS_Y
from ..program import Stage, Step, opcode_decorator, scale_in
from ..scale import to_position
from ..selection import box_around, select, step_at


class Volume(NamedTuple):
    """samples[column, k] lies at the lattice height bottoms[column] + k * stride. One bottom may stand for all."""

    columns: IntRows
    bottoms: Ints
    stride: int
    samples: IntRows


def _operation(step: Step, volume: Volume, scratch: Ints) -> None:
    """An operation changes the samples."""


volume_opcode = opcode_decorator(Stage.VOLUME, _operation)
_call = caller_of(_operation)


@inline
def bottom_of(volume: Volume, column: int) -> int:
    return i64(volume.bottoms[column if len(volume.bottoms) > 1 else 0])


@entry_point
def run_volume(code: Longs, volume: Volume, scratch: Ints) -> None:
    scale = scale_in(code)
    x0, y0, z0, x1, y1, z1 = box_around(row_of(volume.columns, POS_X), row_of(volume.columns, POS_Y), volume.bottoms)
    top = z1 + (volume.samples.shape[1] - 1) * volume.stride
    # A column between lattice points has the volume edits of the nearest.
    voxel = to_position(1, scale)
    box = Box(x0 - voxel, y0 - voxel, to_position(z0, scale), x1 + voxel, y1 + voxel, to_position(top, scale))
    selected, scratch = select(code, Stage.VOLUME, Stage.VOLUME, box, scratch)
    for number in range(len(selected)):
        function, step = step_at(code, selected, number)
        _call(function, (step, volume, scratch))
