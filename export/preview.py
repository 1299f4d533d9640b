"""What the Export panel shows before a bake: its size and its grid. A thread works them out, so no redraw waits."""

from typing import TYPE_CHECKING, Any, NamedTuple

import bpy

from ..core.base.errors import KarstError
from ..scene.common.latest import Latest
from ..scene.common.viewports import redraw_areas
from ..scene.runtime import registry
from ..scene.runtime.warm_up import warm_up
from .options import HeightmapOptions, MeshOptions, Region
from .settings import options_of, region_of

if TYPE_CHECKING:
    from ..core.base.arrays import Array
    from ..core.field.snapshot import Field
    from .estimate import Estimate

_MOST_LINES, _LINE_POINTS = 65, 129  # along each axis


class Preview(NamedTuple):
    estimate: "Estimate | None" = None
    grid: "Array | None" = None  # the two ends of each segment, on the ground
    problem: str = ""


class _Request(NamedTuple):
    field: "Field"
    region: Region
    options: MeshOptions | HeightmapOptions


def _grid(request: _Request) -> "Array":
    import numpy as np

    from ..core.field.ground import heights_at
    from .heights.grid import grid_of
    from .meshes.tiles import tiles_of

    field, region, options = request
    if isinstance(options, MeshOptions):
        tiles = tiles_of(field, region, options.tile_size, options.world_grid)
        areas = np.array([tile.area(field.voxel_size) for tile in tiles])
        borders = [np.unique(areas[:, axis::2]) for axis in (0, 1)]
    else:
        grid = grid_of(region, options, field.voxel_size)
        first, last = grid.axes(0, 0), grid.axes(options.tiles - 1, options.tiles - 1)
        borders = [
            np.linspace(*ends, options.tiles + 1) for ends in ((first[0][1], last[0][-2]), (first[1][-2], last[1][1]))
        ]
    segments = []
    for axis in 0, 1:
        lines = borders[axis] if len(borders[axis]) <= _MOST_LINES else borders[axis][[0, -1]]
        along = np.linspace(borders[1 - axis][0], borders[1 - axis][-1], _LINE_POINTS)
        fixed, running = np.broadcast_arrays(lines[:, None], along)
        places = np.dstack((fixed, running) if axis == 0 else (running, fixed))
        points = np.dstack([places, heights_at(field, places)])
        segments.append(np.stack([points[:, :-1], points[:, 1:]], axis=2).reshape(-1, 3))
    return np.concatenate(segments).astype(np.float32)


def _worked_out(request: _Request) -> Preview:
    from .estimate import estimate

    try:
        return Preview(estimate(*request), _grid(request))
    except KarstError as error:
        return Preview(problem=str(error))


_previews = Latest(_worked_out, redraw_areas)


def preview_of(obj: Any) -> Preview:
    """It may be that of earlier settings. The viewports are drawn again when the right one is ready."""
    live = registry.running.get(obj.session_uid)
    if not live or live.problem or (warm_up.status and not bpy.app.background):
        return Preview()
    try:
        _previews.ask(obj.session_uid, _Request(live.state.stored, region_of(obj), options_of(obj)))
    except KarstError as error:
        return Preview(problem=str(error))
    return _previews.result(obj.session_uid) or Preview()
