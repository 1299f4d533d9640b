"""Cutting a tile into a few large islands for its baked textures. None of this needs Blender."""

import numpy as np

from ...core.base.arrays import Array
from ...core.meshing.chunk_mesh import ChunkMesh

_STEEPEST = 0.3  # the z of the normal of ground that a map from above still shows well
_STRETCHED_SHARE = 0.004  # of a height field's area
_SMOOTHINGS = 24
_SMALL_SHARE = 0.02  # of the tile's area: a smaller island joins a neighbour that faces the same way
_TINY_SHARE = 0.0003  # and this joins any
_DEEPEST = 14  # the triangles of a small island for each edge of the border across which it joins another
_DIRECTIONS = np.array([(0, 0, 1.7), (0, 0, -1), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])  # the top is favoured


def _face_normals(positions: Array, triangles: Array) -> Array:
    """Each is as long as its triangle's area."""
    a, b, c = positions[triangles.T].astype(np.float64)
    return np.cross(b - a, c - a) / 2


def is_height_field(mesh: ChunkMesh) -> bool:
    """Whether one map from above serves it: nothing overhangs, and little is steep."""
    normals = _face_normals(mesh.positions, mesh.triangles)
    areas = np.linalg.norm(normals, axis=1)
    return bool(areas[normals[:, 2] < _STEEPEST * areas].sum() < _STRETCHED_SHARE * areas.sum())


def seen_from_above(mesh: ChunkMesh) -> Array:
    """The triangles that face up, lowest first, so that those which are drawn last are those that show."""
    upward = mesh.triangles[_face_normals(mesh.positions, mesh.triangles)[:, 2] > 0]
    return upward[np.argsort(mesh.positions[upward, 2].sum(axis=1), kind="stable")]


def _smoothed(normals: Array, triangles: Array) -> Array:
    corners = triangles.ravel()
    for _ in range(_SMOOTHINGS):
        at_vertices = np.column_stack([np.bincount(corners, np.repeat(each, 3)) for each in normals.T])
        normals = at_vertices[triangles].sum(axis=1)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-30
    return normals


def _is_roofed(positions: Array, triangles: Array, normals: Array) -> Array:
    """Whether ground that faces down lies over each triangle."""
    middles = positions[triangles].mean(axis=1)
    cell = 2 * np.sqrt(2 * np.linalg.norm(normals, axis=1).mean())
    x, y = ((middles[:, :2] - middles[:, :2].min(axis=0)) / cell).astype(np.int64).T
    roofs = np.full((x.max() + 1, y.max() + 1), -np.inf)
    down = normals[:, 2] < 0
    np.maximum.at(roofs, (x[down], y[down]), middles[down, 2])
    return roofs[x, y] > middles[:, 2] + cell


def _components(count: int, pairs: Array) -> Array:
    """For each of so many things, the number of the group that these pairs join it to."""
    roots = np.arange(count)
    while len(pairs := roots[pairs][roots[pairs[:, 0]] != roots[pairs[:, 1]]]):
        np.minimum.at(roots, pairs.max(axis=1), pairs.min(axis=1))
        while (roots != roots[roots]).any():
            roots = roots[roots]
    return np.unique(roots, return_inverse=True)[1]


def _merged(islands: Array, pairs: Array, normals: Array) -> Array:
    """Once, each small island joins the larger neighbour with which it has the longest border."""
    sizes = np.bincount(islands)
    areas = np.bincount(islands, np.linalg.norm(normals, axis=1))
    facing = np.column_stack([np.bincount(islands, each) for each in normals.T])
    touching = islands[pairs]
    touching = touching[touching[:, 0] != touching[:, 1]]
    touching, lengths = np.unique(np.concatenate([touching, touching[:, ::-1]]), axis=0, return_counts=True)
    own, other = touching.T
    is_tiny = (areas < _TINY_SHARE * areas.sum())[own]
    is_small = (areas < _SMALL_SHARE * areas.sum())[own]
    # An island that went round a passage, or down a shaft, could not lie flat.
    is_alike = np.linalg.norm(facing[own] + facing[other], axis=1) > 0.6 * (areas[own] + areas[other])
    is_alike &= (facing[own] * facing[other]).sum(axis=1) > -0.1 * areas[own] * areas[other]
    is_shallow = sizes[own] < _DEEPEST * lengths
    may_join = (areas[other] >= areas[own]) & (is_tiny | (is_small & is_alike & is_shallow))
    joins = np.flatnonzero(may_join)[np.argsort(-lengths[may_join], kind="stable")]
    joins = joins[np.unique(own[joins], return_index=True)[1]]
    # Two joins that are each safe may not be safe together, so some wait for the next pass.
    is_first = np.isin(np.arange(len(joins)), np.unique(other[joins], return_index=True)[1])
    is_slight = areas[own[joins]] < 0.05 * areas[other[joins]]
    is_due = is_tiny[joins] | (~np.isin(own[joins], other[joins]) & (is_first | is_slight))
    return _components(len(areas), touching[joins[is_due]])[islands]


def seams_of(positions: Array, triangles: Array, corner_edges: Array) -> Array:
    """The indexes of the edges between islands. Each island faces one way on the whole, so that it can lie flat."""
    normals = _face_normals(positions, triangles)
    kinds = (_smoothed(normals, triangles) @ _DIRECTIONS.T).argmax(axis=1)
    kinds[(kinds == 0) & _is_roofed(positions, triangles, normals)] = len(_DIRECTIONS)
    order = np.argsort(corner_edges, kind="stable")
    shared = np.flatnonzero(np.diff(corner_edges[order]) == 0)
    pairs = np.column_stack([order[shared], order[shared + 1]]) // 3
    islands = _components(len(triangles), pairs[kinds[pairs[:, 0]] == kinds[pairs[:, 1]]])
    while (fewer := _merged(islands, pairs, normals)).max() < islands.max():
        islands = fewer
    return corner_edges[order[shared]][islands[pairs[:, 0]] != islands[pairs[:, 1]]]
