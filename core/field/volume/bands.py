"""Gathering the samples that lie within a band of each column.

A feature acts only in its band, so noise is spent on few samples, and all outside is known to be solid or air.
"""

import numpy as np

from ...base.hashing import mix_seed
from ...base.units import VOXEL
from ...jit.annotations import IntRows, Ints
from ...jit.decorators import inline, routine
from ...jit.memory import row_of, span_of, take
from ...settings.landscape import Landscape
from ..height.stage import POS_X, POS_Y, SURFACE_Z
from ..noise import noise_3d
from ..scale import Scale, to_field, to_position
from .stage import Volume, bottom_of

LOW, HIGH = range(2)  # rows of a table of bands: from where to where above the height, in position units
# Rows of a batch of samples. ABOVE is the distance over the height, and SAMPLE the place in the flat samples.
AT_X, AT_Y, AT_Z, ABOVE, COLUMN, SAMPLE, NOISE = range(7)
_BATCH_ROWS = NOISE + 4
_BATCH = 1024


def band_words(columns: int, depth: int) -> int:
    """The scratch that a feature takes."""
    return 2 * columns + _BATCH_ROWS * (_BATCH + depth)


@inline
def take_bands(volume: Volume, scratch: Ints) -> tuple[IntRows, IntRows]:
    """Room for a table of bands, and for a batch."""
    columns, depth = volume.samples.shape
    bands, scratch = take(scratch, np.int32, (2, columns))
    batch, _ = take(scratch, np.int32, (_BATCH_ROWS, _BATCH + depth))
    return bands, batch


@routine
def gather(scale: Scale, volume: Volume, bands: IntRows, column: int, batch: IntRows) -> tuple[int, int]:
    """Fill a batch from a column on. Returns the next column, and how many samples there are."""
    columns, depth = volume.samples.shape
    stride = volume.stride
    rise = stride * VOXEL
    count = 0
    while column < columns and count < _BATCH:
        if bands[LOW, column] < bands[HIGH, column]:
            bottom = bottom_of(volume, column)
            first = bottom * VOXEL - volume.columns[SURFACE_Z, column]
            start = max(0, (to_field(bands[LOW, column], scale) - first) // rise + 1)
            end = min(depth, (to_field(bands[HIGH, column], scale) - first - 1) // rise + 1)
            x, y = volume.columns[POS_X, column], volume.columns[POS_Y, column]
            for k in range(start, end):
                at = np.uint64(count)
                batch[AT_X, at] = x
                batch[AT_Y, at] = y
                batch[AT_Z, at] = to_position(bottom + k * stride, scale)
                batch[ABOVE, at] = to_position(first + k * rise, scale) >> 10
                batch[COLUMN, at] = column
                batch[SAMPLE, at] = column * depth + k
                count += 1
        column += 1
    return column, count


@inline
def add_noise(batch: IntRows, count: int, row: int, flat: int, upright: int, seed: int) -> None:
    """Fill a row of a batch with noise."""
    values = span_of(row_of(batch, row), 0, count)
    noise_3d(row_of(batch, AT_X), row_of(batch, AT_Y), row_of(batch, AT_Z), flat, upright, seed, values)


def feature_seed(land: Landscape) -> int:
    return mix_seed(land.seed, 7) >> 1
