"""Running the stages of a program from Python."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..jit.memory import scratch_for
from .height import stage as height
from .material import stage as material
from .material.weights import LayerWeights, layers_of
from .program import Program
from .selection import selection_words
from .volume.bands import band_words
from .volume.stage import Volume, run_volume


class HeightSamples(NamedTuple):
    """A table of columns, and the lattice heights outside which they are all air or all solid."""

    table: Array
    low: int
    high: int


def _scratch(program: Program, words: int) -> Array:
    return scratch_for(selection_words(program.code) + material.SURVEY_WORDS + words)


def evaluate_heights(program: Program, table: Array) -> HeightSamples:
    """Fill in a table of columns that has its coordinates and positions."""
    scratch = _scratch(program, height.SCRATCH_ROWS * table.shape[1])
    return HeightSamples(table, *height.run_heights(program.code, table, scratch))


def evaluate_volume(program: Program, table: Array, bottoms: Array, stride: int, samples: Array) -> None:
    """samples[column, k] = the field at the lattice height bottoms[column] + k * stride."""
    volume = Volume(table, bottoms.astype(np.int32), stride, samples)
    run_volume(program.code, volume, _scratch(program, band_words(*samples.shape)))


def evaluate_climate(program: Program, surface: Array) -> Array:
    """The climate at a table of surface points, whose flow and sediment are filled in too."""
    count = surface.shape[1]
    climate = np.empty((material.CLIMATE_ROWS, count), np.float32)
    material.run_materials(program.code, surface, climate, _scratch(program, material.SCRATCH_ROWS * count))
    return climate


def evaluate_paint(program: Program, surface: Array) -> LayerWeights:
    """The paint at a table of surface points."""
    count = surface.shape[1]
    layers = material.layers_near(program.code, surface, _scratch(program, 0))
    weights = np.empty((layers.bit_count(), count), np.float32)
    scratch = _scratch(program, (material.SCRATCH_ROWS + len(weights)) * count)
    present = material.run_paint(program.code, material.Paint(surface, layers, weights), scratch)
    return layers_of(layers, present, weights)
