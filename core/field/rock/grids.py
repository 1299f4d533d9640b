"""The beds and joints on a grid of samples, for the brushes and shapes that follow them."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.units import METRE, fixed
from ...jit.annotations import IntRows, Ints
from ...jit.decorators import entry_point
from ...jit.memory import address_of
from ...settings.landscape import Landscape
from .beds import rock_table
from .relief import floor_relief, recess, rock_column, roof_relief


class RockGrid(NamedTuple):
    """In metres. Each broadcasts to [x, y, z]."""

    recesses: Array  # how far a wall is set back
    roofs: Array  # how far a roof is raised
    floors: Array  # and a floor


@entry_point
def _fill(table: Ints, xs: Ints, ys: Ints, zs: Ints, rough: int, values: IntRows) -> None:
    """A row for each column, which ends in its roof and its floor."""
    rock = address_of(table)
    for i in range(len(xs)):
        for j in range(len(ys)):
            row, column = i * len(ys) + j, rock_column(rock, xs[i], ys[j])
            for k in range(len(zs)):
                values[row, k] = recess(rock, column, zs[k], rough)
            values[row, len(zs)], values[row, len(zs) + 1] = roof_relief(column, rough), floor_relief(column, rough)


def rock_grid(land: Landscape, axes: tuple[Array, ...], rough: float) -> RockGrid:
    """At these metres along each axis. Beds and blocks stand out by `rough`, as in a cave network."""
    xs, ys, zs = (np.rint(np.ravel(each) * METRE).astype(np.int32) for each in axes)
    values = np.empty((len(xs) * len(ys), len(zs) + 2), np.int32)
    _fill(rock_table(land.bedrock.without_colour, land.seed), xs, ys, zs, fixed(rough, METRE), values)
    metres = values.reshape(len(xs), len(ys), -1).astype(np.float32) / np.float32(METRE)
    return RockGrid(metres[..., :-2], metres[..., -2:-1], metres[..., -1:])
