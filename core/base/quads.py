"""Meshes of quads, or of triangles."""

import numpy as np

from .arrays import Array


def edges_of(quads: Array) -> tuple[Array, Array]:
    """The (n, 2) edges of quads or triangles, and the edge that follows each corner, as Blender takes them."""
    quads = quads.astype(np.int64, copy=False)
    following = np.roll(quads, -1, axis=1)
    keys, corner_edges = np.unique(
        np.minimum(quads, following) << 32 | np.maximum(quads, following), return_inverse=True
    )
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF]).astype(np.int32), corner_edges.ravel().astype(np.int32)
