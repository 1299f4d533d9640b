"""What the Export panel shows before a bake: its size and its grid. A thread works them out, so no redraw waits."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, NamedTuple

import bpy

from ..core.base.errors import KarstError
from ..scene.runtime import registry
from ..scene.runtime.warm_up import warm_up
from .options import HeightmapOptions, MeshOptions, Region
from .settings import options_of, region_of

if TYPE_CHECKING:
    from ..core.base.arrays import Array
    from ..core.field.snapshot import Field
    from .estimate import Estimate

_POLL_SECONDS = 0.1
_MOST_LINES, _LINE_POINTS = 65, 129  # along each axis


class Preview(NamedTuple):
    estimate: "Estimate | None" = None
    grid: "Array | None" = None  # the two ends of each segment, on the ground
    problem: str = ""


class _Request(NamedTuple):
    terrain: int
    field: "Field"
    region: Region
    options: MeshOptions | HeightmapOptions


def _grid(request: _Request) -> "Array":
    import numpy as np

    from ..core.water.ground import heights_at
    from .height_grid import grid_of
    from .tiles import tiles_of

    _, field, region, options = request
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
        places = np.dstack(np.broadcast_arrays(lines[:, None], along)[:: 1 - 2 * axis])
        points = np.dstack([places, heights_at(field, places)])
        segments.append(np.stack([points[:, :-1], points[:, 1:]], axis=2).reshape(-1, 3))
    return np.concatenate(segments).astype(np.float32)


def _worked_out(request: _Request) -> Preview:
    from .estimate import estimate

    try:
        return Preview(estimate(*request[1:]), _grid(request))
    except KarstError as error:
        return Preview(problem=str(error))


class _Previews:
    def __init__(self) -> None:
        self._asked: _Request | None = None
        self._job: Future[Preview] | None = None
        self._shown: tuple[int, Preview] = 0, Preview()
        self._poll = self._redraw_when_done  # a timer is known by its object

    def of(self, obj: Any) -> Preview:
        """It may be that of earlier settings. The viewports are drawn again when the right one is ready."""
        live = registry.running.get(obj.session_uid)
        if not live or live.problem or (warm_up.status and not bpy.app.background):
            return Preview()
        try:
            request = _Request(obj.session_uid, live.state.stored, region_of(obj), options_of(obj))
        except KarstError as error:
            return Preview(problem=str(error))
        if self._job and self._asked and self._job.done():
            job, self._job = self._job, None
            self._shown = self._asked.terrain, job.result()
        if request != self._asked and not self._job:
            thread = ThreadPoolExecutor(1, "karst-preview")
            self._asked, self._job = request, thread.submit(_worked_out, request)
            thread.shutdown(wait=False)  # it ends with its job
            if not bpy.app.timers.is_registered(self._poll):
                bpy.app.timers.register(self._poll, first_interval=_POLL_SECONDS)
        return self._shown[1] if self._shown[0] == obj.session_uid else Preview()

    def close(self) -> None:
        if bpy.app.timers.is_registered(self._poll):
            bpy.app.timers.unregister(self._poll)
        self._asked, self._job, self._shown = None, None, (0, Preview())

    def _redraw_when_done(self) -> float | None:
        if self._job and not self._job.done():
            return _POLL_SECONDS
        areas = (area for window in bpy.context.window_manager.windows for area in window.screen.areas)
        for area in (area for area in areas if area.type == "VIEW_3D"):
            area.tag_redraw()  # with its sidebar
        return None


previews = _Previews()
