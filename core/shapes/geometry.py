"""A source's parts: each object or instance in it. Those far apart get grids of their own."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array

_MOST_SEPARATE = 1000  # parts; more share one grid


class Geometry(NamedTuple):
    """In the terrain's space: a mesh, or with no triangles the segments of a curve."""

    points: Array
    triangles: Array | None = None
    starts: Array = np.zeros(1, np.int64)  # the first point of each of a mesh's parts


def part_boxes(mesh: Geometry) -> Array:
    """(parts, 2, 3): their low and high corners."""
    ends = [[end.reduceat(mesh.points[:, axis], mesh.starts) for axis in range(3)] for end in (np.minimum, np.maximum)]
    return np.transpose(ends, (2, 0, 1))


def clustered(boxes: Array, gap: float) -> tuple[Array, Array]:
    """The cluster of each box, and the clusters' own boxes, which are all more than `gap` apart."""
    labels = np.arange(len(boxes))
    while True:
        firsts = np.zeros(len(boxes), np.int64)
        if len(boxes) <= _MOST_SEPARATE:
            reaches = (boxes[:, None, 0] <= boxes[:, 1] + gap).all(axis=2)
            firsts = (reaches & reaches.T).argmax(axis=1)
            while (firsts != firsts[firsts]).any():
                firsts = firsts[firsts]
        leaders, firsts = np.unique(firsts, return_inverse=True)
        if len(leaders) == len(boxes):
            return labels, boxes
        joined = boxes[leaders]
        np.minimum.at(joined[:, 0], firsts, boxes[:, 0])
        np.maximum.at(joined[:, 1], firsts, boxes[:, 1])
        labels = firsts[labels]
        boxes = joined


def split(mesh: Geometry, labels: Array) -> list[Geometry]:
    """A mesh for each cluster."""
    if not labels.any():
        return [mesh]
    assert mesh.triangles is not None
    owners = np.repeat(labels, np.diff(mesh.starts, append=len(mesh.points)))
    meshes = []
    face_owners = owners[mesh.triangles[:, 0]]
    for label in range(labels.max() + 1):
        own = np.flatnonzero(owners == label)
        triangles = np.searchsorted(own, mesh.triangles[face_owners == label]).astype(np.int32)
        meshes.append(Geometry(mesh.points[own], triangles, np.searchsorted(own, mesh.starts[labels == label])))
    return meshes
