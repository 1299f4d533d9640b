"""Keeping the ground in place through Object > Apply.

Voxels cannot take a transform as a mesh's vertices do. Blender clears the terrain's all the same, and hands it
to the children so that they stay put. The chunks show what it was, and it is put back from them.
"""

from typing import Any

import numpy as np
from mathutils import Matrix

from .object_pool import ORIGIN

NOTICE = "A terrain's transform cannot be applied, so it was kept. To change its scale for good, set the voxel size."


def restore_transform(terrain: Any) -> bool:
    """True if an Apply had cleared it."""
    offsets = [
        child.matrix_parent_inverse @ child.matrix_basis @ Matrix.Translation(child[ORIGIN]).inverted()
        for child in terrain.children
        if ORIGIN in child and child.matrix_basis.determinant()
    ]
    if not offsets or _is_close(offsets[0], Matrix()) or not all(_is_close(each, offsets[0]) for each in offsets):
        return False
    offset = offsets[0]
    if not _was_cleared(terrain.matrix_basis, terrain.matrix_basis @ offset):
        return False
    terrain.matrix_basis = terrain.matrix_basis @ offset
    for child in terrain.children:
        child.matrix_parent_inverse = offset.inverted() @ child.matrix_parent_inverse
    return True


def _is_close(first: Matrix, second: Matrix) -> bool:
    """Float32 leaves distant chunks a little apart."""
    a, b = np.array(first), np.array(second)
    return bool(np.allclose(a[:, :3], b[:, :3], 1e-4, 1e-4) and np.allclose(a[:, 3], b[:, 3], 1e-4, 0.05))


def _was_cleared(now: Matrix, before: Matrix) -> bool:
    """Whether location, rotation and scale are each as they were, or cleared. Affect Only Parents leaves others."""
    if now.translation.length > 1e-6 and (now.translation - before.translation).length > 0.05:
        return False
    new, old = (np.array(each.to_3x3()) for each in (now, before))
    if np.allclose(new, old, 1e-4, 1e-4) or np.allclose(new, np.eye(3), atol=1e-4):
        return True
    inverse = np.linalg.pinv(new)
    only_scale = _is_rotation(new) and _is_scale(inverse @ old)
    only_rotation = _is_scale(new) and _is_rotation(old @ inverse)
    return only_scale or only_rotation


def _is_rotation(matrix: Any) -> bool:
    return bool(np.allclose(matrix @ matrix.T, np.eye(3), atol=1e-3))


def _is_scale(matrix: Any) -> bool:
    return bool(np.allclose(matrix, np.diag(np.diag(matrix)), atol=1e-3))
