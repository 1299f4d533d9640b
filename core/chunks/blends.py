"""Which layers each material blends. A material holds few layers and is slow to make, so materials are shared."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..base.arrays import Array
from ..field.material.weights import LayerWeights, biome_layers, layer_mask, layers_in
from ..settings.landscape import Landscape
from .style import MAX_BLENDED, Blend

_TRACE = 0.02  # a share that sharpening leaves next to nothing of


def natural_blend(land: Landscape) -> Blend:
    """What unpainted ground shares. With one material for all of it, flying changes no object's materials."""
    layers = layers_in(layer_mask(rule.layer for rule in land.biomes.all_rules))
    return layers if len(layers) <= MAX_BLENDED else layers_in(layer_mask(biome_layers(land)))


def needed_blends(weights: LayerWeights, triangles: Array) -> tuple[list[Blend], Array | None]:
    """The sets of layers that the triangles need, and unless one serves all, which each has.

    Where there are too many layers for one material, a triangle does without those that it has only a trace of.
    """
    if len(weights) <= MAX_BLENDED:
        return [tuple(weights)], None
    present = np.sum([(values > _TRACE).astype(np.int64) << layer for layer, values in weights.items()], axis=0)
    sets, face_sets = np.unique(np.bitwise_or.reduce(present[triangles], axis=1), return_inverse=True)
    needs = list(map(layers_in, sets.tolist()))
    for number, layers in enumerate(needs):
        if len(layers) > MAX_BLENDED:
            corners = triangles[face_sets == number]
            strongest = sorted(layers, key=lambda layer: -weights[layer][corners].sum())[:MAX_BLENDED]
            needs[number] = tuple(sorted(strongest))
    return needs, face_sets


def _add_to(new: list[int], need: int) -> None:
    """Grow the blend that this adds least to, or start another."""
    fitting = [at for at, blend in enumerate(new) if (blend | need).bit_count() <= MAX_BLENDED]
    if fitting:
        new[min(fitting, key=lambda at: (need & ~new[at]).bit_count())] |= need
    else:
        new.append(need)


def _padded(blend: int, natural: int, needs: list[int]) -> int:
    """With room to spare, add what its layers are likely to meet elsewhere: the biomes, or else their neighbours."""
    if len(needs) == 1:
        return blend | natural if (blend | natural).bit_count() <= MAX_BLENDED else blend
    for need in sorted(needs, key=lambda need: (need & ~blend).bit_count()):
        for layer in layers_in(need & ~blend)[: MAX_BLENDED - blend.bit_count()]:
            blend |= 1 << layer
    return blend


def cover(needs: Sequence[Blend], biomes: Blend, known: Iterable[Blend]) -> tuple[list[Blend], list[int]]:
    """Few blends that between them hold every need, and which holds each. The `known` are used where they can be.

    A layer with no weight leaves no trace, so any blend that holds a need shows it alike. Unpainted ground gets
    the biomes alone, since that is most of the screen.
    """
    natural = layer_mask(biomes)
    wanted = list(map(layer_mask, needs))
    if not any(need & ~natural for need in wanted):
        return [layers_in(natural)], [0] * len(needs)
    reusable = sorted(map(layer_mask, known), key=int.bit_count)
    reused: list[int] = []
    new: list[int] = []
    for need in sorted(wanted, key=int.bit_count, reverse=True):
        if all(need & ~blend for blend in reused):
            if holder := next((blend for blend in reusable if not need & ~blend), 0):
                reused.append(holder)
            else:
                _add_to(new, need)
    blends = reused + [_padded(blend, natural, wanted) for blend in new]
    chosen = [next(at for at, blend in enumerate(blends) if not need & ~blend) for need in wanted]
    return list(map(layers_in, blends)), chosen
