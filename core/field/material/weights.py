"""Each palette layer's final share of the ground: the biomes, under the paint."""

from collections.abc import Iterable

import numpy as np

from ...base.arrays import Array
from ...base.units import PALETTE_SIZE
from ...jit.annotations import FloatRows, Ints, Longs
from ...jit.decorators import entry_point
from ...jit.memory import clear, row_of, scratch_for, take
from ...settings.landscape import Landscape
from .stage import BIOME_COUNT, row_for

LayerWeights = dict[int, Array]  # layer -> its share at each point

_F = np.float32
_FAINT = _F(1e-3)


def layers_of(layers: int, present: int, rows: Array) -> LayerWeights:
    """Of the rows for the layers whose bits are set, those that are present."""
    if not present:
        return {}
    return {layer: row for layer, row in zip(layers_in(layers), rows, strict=True) if (present >> layer) & 1}


def biome_layers(land: Landscape) -> list[int]:
    return [rule.layer for rule in land.biomes.named_rules]


@entry_point
def share_out(climate: FloatRows, paint: FloatRows, sources: Longs, shares: FloatRows, scratch: Ints) -> int:
    """Fill in a row of shares for each layer, in order, and return a bit for each layer that is not all 0.

    `sources` is the layer of each biome, and then that of each row of paint.
    """
    count = shares.shape[1]
    painted, scratch = take(scratch, np.float32, (count,))
    keep, _ = take(scratch, np.float32, (count,))
    clear(painted)
    clear(shares)
    for row in range(len(paint)):
        source = row_of(paint, row)
        for i in range(count):
            painted[i] += source[i]
    for i in range(count):
        # Rounding leaves full paint a hair short of 1; the ground below must not show through it.
        gain = _F(1) / max(painted[i], _F(0.995))
        keep[i] = _F(1) - painted[i] * gain
        painted[i] = gain
    layers = 0
    for at in range(len(sources)):
        layers |= 1 << sources[at]
    for at in range(len(sources)):
        target = row_of(shares, row_for(layers, sources[at]))
        scale = keep if at < BIOME_COUNT else painted
        source = row_of(climate, at) if at < BIOME_COUNT else row_of(paint, at - BIOME_COUNT)
        for i in range(count):
            target[i] += source[i] * scale[i]
    present = 0
    for row in range(len(shares)):
        target = row_of(shares, row)
        seen = False
        for i in range(count):
            seen |= target[i] > _FAINT
            target[i] = target[i] if target[i] > _FAINT else _F(0)
        if seen:
            present |= layers & -layers
        layers &= layers - 1
    return present


def layer_weights(land: Landscape, climate: Array, paint: LayerWeights) -> LayerWeights:
    """Each layer's final share, given the rows of the climate. Traces too faint to see become 0."""
    sources = [*biome_layers(land), *paint]
    count = climate.shape[1]
    layers = layer_mask(sources)
    shares = np.empty((layers.bit_count(), count), _F)
    coats = np.array(list(paint.values()), _F).reshape(len(paint), count)
    arguments = np.ascontiguousarray(climate), coats, np.array(sources, np.int64), shares, scratch_for(2 * count)
    return layers_of(layers, share_out(*arguments), shares)


def layer_mask(layers: Iterable[int]) -> int:
    return sum(1 << layer for layer in set(layers))


def layers_in(bits: int) -> tuple[int, ...]:
    return tuple(layer for layer in range(PALETTE_SIZE) if (bits >> layer) & 1)
