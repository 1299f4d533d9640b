"""Which layers a bake holds, and where a vertex keeps the weight of each. None of this needs Blender."""

from collections.abc import Sequence

import numpy as np

from ..core.field.edits.shape_stack import ShapeStage
from ..core.field.material.stage import PAINT
from ..core.field.snapshot import Field
from ..core.sparse.block_map import KINDS_PER_SHEET

# Engines read one set of colours and eight of UVs. A vertex's channels are the colour's four, then two for each UV set
# after the first.
DAYLIGHT_CHANNEL, CHANNELS = 4, 18


def drawn_layers(field: Field, x0: int, y0: int, x1: int, y1: int) -> list[int]:
    """Those of paint and of shapes, over a box of voxels."""
    height = round(field.max_z / field.voxel_size)
    near = field.hashes((x0, y0, -height), (x1, y1, height))
    kinds = [np.flatnonzero(each.any(axis=0)) for each in (near.tiles, near.bricks) if each is not None]
    painted = {int(kind) - PAINT for each in kinds for kind in each}
    painted |= {shape.form.layer for stage in ShapeStage for shape, _ in field.edits.shapes.at(stage, near.shapes)}
    return sorted(layer for layer in painted if layer >= 0)


def layers_in(field: Field) -> list[int]:
    """The layers that can occur on the ground."""
    painted = {
        channel % KINDS_PER_SHEET - PAINT
        for blocks in (field.edits.tiles, field.edits.bricks)
        for channel in blocks.channels
    }
    painted |= {shape.form.layer for shape in field.edits.shapes.list}
    natural = {rule.layer for rule in field.landscape.biomes.all_rules}
    return sorted({layer for layer in painted if layer >= 0} | natural)


def channels_of(layers: Sequence[int]) -> dict[int, int]:
    """The vertex channel of each layer's weight. Layers that there is no room for are left out."""
    later = [layer for layer in layers if layer >= DAYLIGHT_CHANNEL]
    in_uvs = dict(zip(later, range(DAYLIGHT_CHANNEL + 1, CHANNELS), strict=False))
    return {layer: layer for layer in layers if layer < DAYLIGHT_CHANNEL} | in_uvs
