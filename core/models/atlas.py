"""Where each picture lies in the two shared textures."""

import numpy as np

from ..base.arrays import Array

# Rows 0 to 2 hold a spray, which is one twig, a bough and a clump. Each level of detail uses the next.
FOLIAGES = "broadleaf", "birch", "pine", "spruce"
TILES = 4  # along each side: a column for each foliage, and a row for each size
MARGIN = 0.02  # of a tile or a column, against its neighbours showing in mipmaps
MASS_ROW = 3  # opaque crowns, seen from afar
BARKS = "furrowed", "plated", "birch", "palm", "cactus"  # columns that wrap round a stem and repeat along it
PLAIN_UV = 0.5 / TILES, 0.25 * MARGIN / TILES  # in a margin, for opaque leaves that want no picture


def tile_uvs(foliage: str, row: int, within: Array) -> Array:
    return (within * (1 - 2 * MARGIN) + MARGIN + (FOLIAGES.index(foliage), row)) / TILES


def bark_uvs(bark: str, around: Array, along: Array) -> Array:
    u = (BARKS.index(bark) + MARGIN + around * (1 - 2 * MARGIN)) / len(BARKS)
    return np.stack(np.broadcast_arrays(u, along), axis=-1)
