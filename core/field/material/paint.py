"""Laying paint over paint. Surface paint comes first, then soaks into the ground, and voxel paint goes over it."""

from typing import Any

import numpy as np

from ...base.units import METRE, PALETTE_SIZE
from ...jit.annotations import FloatRows, Ints
from ...jit.decorators import inline, routine
from ...jit.intrinsics import count_bits
from ...jit.memory import clear, row_of, take
from ..program import Step
from .stage import DEPTH, FULL_PAINT, PAINT, Paint, paint_opcode, row_for

# Surface paint soaks this deep, then fades out over half as much, so caves below keep their rock.
SOAK_DEPTH = 8.0
_F = np.float32


def soaked(depths: Any) -> Any:
    """The share of surface paint that is left at depths in metres."""
    return np.clip(3 - depths / (SOAK_DEPTH / 2), 0, 1).astype(np.float32)


@paint_opcode()
def soak_paint(step: Step, paint: Paint, scratch: Ints) -> None:
    depths = row_of(paint.surface, DEPTH)
    for row in range(len(paint.weights)):
        weights = row_of(paint.weights, row)
        for i in range(len(weights)):
            weights[i] *= _F(min(max(3 - depths[i] / METRE / (SOAK_DEPTH / 2), 0.0), 1.0))


@inline
def take_coats(step: Step, paint: Paint, scratch: Ints) -> tuple[FloatRows, Ints]:
    """A row of zeros for each kind that an operation paints, and the scratch left."""
    coats, scratch = take(scratch, np.float32, (count_bits(step.kinds), paint.surface.shape[1]))
    clear(coats)
    return coats, scratch


@routine
def lay_over(paint: Paint, kinds: int, coats: FloatRows, scratch: Ints) -> None:
    """Lay a row of paint for each of some kinds, in FULL_PAINT, over the weights so far."""
    count = coats.shape[1]
    keep, _ = take(scratch, np.float32, (count,))
    clear(keep)
    for row in range(len(coats)):
        coat = row_of(coats, row)
        for i in range(count):
            coat[i] *= _F(1 / FULL_PAINT)
            keep[i] += coat[i]
    for i in range(count):
        keep[i] = max(_F(1) - keep[i], _F(0))
    row = 0
    for layer in range(PALETTE_SIZE):
        if (paint.layers >> layer) & 1:
            weights = row_of(paint.weights, row)
            row += 1
            kind = PAINT + layer
            if (kinds >> kind) & 1:
                coat = row_of(coats, row_for(kinds, kind))
                for i in range(count):
                    weights[i] = weights[i] * keep[i] + coat[i]
            else:
                for i in range(count):
                    weights[i] = weights[i] * keep[i] + _F(0)  # the sum turns -0 into 0
