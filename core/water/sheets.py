"""Pieces of water's surface, and the mesh that they are joined into."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.quads import edges_of


class Sheet(NamedTuple):
    points: Array  # (n, 3)
    quads: Array  # (m, 4)
    looks: Array  # (n, 3): the depth, which is negative under a bank; how much it shows; and its foam
    flows: Array  # (n, 3): where its ripples are, along the flow and across it; and how fast they move along


class WaterMesh(NamedTuple):
    """As Blender takes it."""

    origin: tuple[float, float, float]
    positions: Array
    edges: Array
    corners: Array
    corner_edges: Array
    looks: Array
    flows: Array


def joined_sheets(sheets: Sequence[Sheet], viewer: Array, view_distance: float) -> WaterMesh:
    """It fades out at the view distance."""
    points, looks, flows = (
        np.concatenate([getattr(sheet, name) for sheet in sheets]) for name in ("points", "looks", "flows")
    )
    starts = np.cumsum([0, *(len(sheet.points) for sheet in sheets)])
    quads = np.concatenate([sheet.quads + start for sheet, start in zip(sheets, starts, strict=False)])
    x, y = (np.rint(viewer[:2] / 1024) * 1024).tolist()
    away = np.hypot(points[:, 0] - viewer[0], points[:, 1] - viewer[1])
    looks[:, 1] *= np.clip(20 * (1 - away / view_distance), 0, 1)
    edges, corner_edges = edges_of(quads)
    positions, looks, flows = (each.astype(np.float32) for each in (points - (x, y, 0), looks, flows))
    return WaterMesh((x, y, 0.0), positions, edges, quads.ravel().astype(np.int32), corner_edges, looks, flows)
