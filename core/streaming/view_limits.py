"""Estimating the size of a view, and refusing or reducing one that is too large."""

import functools
import math

from ..base.errors import KarstError
from ..base.memory import memory_limit
from ..settings.streaming import LEAST_DETAIL, LodSettings
from .octree import OctreeGeometry

_MAX_COLUMNS, _MAX_TRIANGLES = 20_000, 40e6
_RENDERED_TRIANGLE_BYTES = 1500  # in Karst, in Blender and in the render engine together


def columns_by_level(geometry: OctreeGeometry, view: LodSettings) -> list[float]:
    """About how many columns each level shows, for a viewer on the ground."""
    counts = []
    for level in range(geometry.top + 1):
        outer = view.view_distance / geometry.width(level)
        step = 1
        inner = min(outer, view.split_factor) if level else -1
        if level < geometry.top:
            outer = min(outer, 2 * view.split_factor)
            step = 2
        counts.append(math.pi * ((outer + 0.65 * step) ** 2 - max(inner + 0.65, 0) ** 2))
    return counts


def _triangles_in(geometry: OctreeGeometry, columns: float) -> float:
    return columns * 3 * geometry.cells**2


def _triangles(geometry: OctreeGeometry, view: LodSettings) -> float:
    return _triangles_in(geometry, sum(columns_by_level(geometry, view)))


def can_hold(geometry: OctreeGeometry, columns: float) -> bool:
    return columns <= _MAX_COLUMNS and _triangles_in(geometry, columns) <= _MAX_TRIANGLES


@functools.lru_cache(maxsize=64)  # every tick asks
def _is_within_limits(geometry: OctreeGeometry, view: LodSettings) -> bool:
    return can_hold(geometry, sum(columns_by_level(geometry, view)))


def largest_view(voxel_size: float, view: LodSettings) -> LodSettings:
    """The view, or if it is past the limits, the same with the most detail that this machine can render."""
    geometry = OctreeGeometry.of(voxel_size, view)
    if _is_within_limits(geometry, view):
        return view
    while view.split_factor > LEAST_DETAIL and not (
        _is_within_limits(geometry, view) and _triangles(geometry, view) * _RENDERED_TRIANGLE_BYTES <= memory_limit()
    ):
        view = view.replace(split_factor=max(round(view.split_factor - 0.1, 1), LEAST_DETAIL))
    return view


def check_size(geometry: OctreeGeometry, view: LodSettings) -> None:
    if not _is_within_limits(geometry, view):
        triangles = _triangles(geometry, view)
        raise KarstError(
            f"A view distance of {view.view_distance:,.0f} m with {geometry.top + 1} LOD levels of "
            f"{geometry.voxel_size:g} m voxels is too large for memory: about {triangles / 1e6:,.0f} million "
            "triangles. Use more LOD levels, a shorter view distance or less detail."
        )
