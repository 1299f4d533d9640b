"""Detail for all the places that a camera passes, so that no mesh changes during a shot."""

import functools
from collections.abc import Iterable

import numpy as np

from ..base.arrays import Array
from ..base.errors import KarstError
from ..base.progress import counted
from ..chunks.keys import Z_BITS
from ..settings.streaming import LodSettings
from .octree import NO_KEYS, OctreeGeometry, Tree, tree_for, union_sorted
from .view_limits import can_hold

CameraPath = tuple[tuple[float, float, float], ...]
_SPACING = 8  # voxels between its places
_MOST_PLACES = 4000
_TOO_LONG = "The camera's path is too long for its detail. Lower Render Detail, hold fewer frames, or release it."


def _gap(places: Array, viewer: Array) -> float:
    return float(np.linalg.norm(places - viewer, axis=1).min(initial=np.inf))


def path_through(viewers: Iterable[Array], voxel_size: float) -> CameraPath:
    places = np.zeros((0, 3))
    for viewer in viewers:
        if _gap(places, viewer) > _SPACING * voxel_size:
            places = np.vstack([places, viewer])
        if len(places) > _MOST_PLACES:
            raise KarstError(_TOO_LONG)
    return tuple((x, y, z) for x, y, z in places.tolist())


def is_on_path(path: CameraPath, viewer: Array, voxel_size: float) -> bool:
    """With a voxel to spare, since files round the places."""
    return _gap(np.reshape(path, (-1, 3)), viewer) <= (_SPACING + 1) * voxel_size


@functools.lru_cache(maxsize=4)  # every frame asks
def tree_along(geometry: OctreeGeometry, view: LodSettings, path: CameraPath) -> Tree:
    """The union of balanced trees is balanced."""
    split = NO_KEYS
    for place in counted(path):
        split = union_sorted(split, tree_for(geometry, view, np.array(place)).split)
        # A split column has four under it, and most are then no longer shown themselves.
        if len(path) > 1 and not can_hold(geometry, 3 * len(union_sorted(split >> Z_BITS))):
            raise KarstError(_TOO_LONG)
    return Tree(geometry, split)
