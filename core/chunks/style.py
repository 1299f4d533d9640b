"""How chunks are dressed. A change of style rewrites meshes but builds none."""

from typing import NamedTuple

from ..base.arrays import Colour
from ..base.units import PALETTE_SIZE

Blend = tuple[int, ...]  # the layers of one material, in order

MAX_BLENDED = 6  # layers in one material: each takes two of its twelve images
# EEVEE reads only so many weights from one mesh, over all of its materials. A mesh with more layers also has them
# packed into vectors, and in its blends, PACKED is added to each layer's number.
MAX_UNPACKED = 12
LAYERS_PER_VECTOR = 3
PACKED = PALETTE_SIZE
LOD_COLOURS: tuple[Colour, ...] = (
    (0.9, 0.1, 0.1),
    (0.9, 0.5, 0.05),
    (0.8, 0.8, 0.1),
    (0.1, 0.7, 0.15),
    (0.05, 0.6, 0.8),
    (0.15, 0.15, 0.9),
    (0.7, 0.1, 0.8),
)


class VertexStyle(NamedTuple):
    colours: tuple[Colour, ...] = ((0.5, 0.5, 0.5),) * PALETTE_SIZE  # of each layer, in Solid view
    lod_tint: bool = False
    smooth: bool = True
    sharp_crests: bool = False
