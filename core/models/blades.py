"""Long, narrow leaves that taper to a point."""

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Array
from .model import Model, Surface, pieces, strip_triangles


def blades(surface: Surface, paths: Array, halves: Array, normals: Array, uvs: ArrayLike, colours: ArrayLike) -> Model:
    """Paths are [blade, step, axis], and the rest broadcast to them. `halves` lead from a path to one edge.

    The last step is the tip, so two steps make one triangle, and each further step two more.
    """
    count, steps = paths.shape[:2]
    rows = np.arange(2 * steps - 1) // 2
    edges = np.append(np.tile([-1.0, 1.0], steps - 1), 0)[:, None]

    def at_vertices(values: ArrayLike, width: int = 3) -> Array:
        return np.broadcast_to(values, (count, steps, width))[:, rows]

    tip = 2 * steps - 2
    triangles = np.vstack([strip_triangles(steps - 1, 2), (tip - 2, tip - 1, tip)])
    positions = at_vertices(paths) + at_vertices(halves) * edges
    return pieces(surface, positions, triangles, at_vertices(normals), at_vertices(uvs, 2), at_vertices(colours))
