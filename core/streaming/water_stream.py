"""Keeps the mesh of the rivers, lakes and cave water in step with a field and a moving viewer."""

import functools
import time

import numpy as np

from ..base.arrays import Array
from ..base.boxes import meets, padded, union
from ..field.snapshot import Field
from ..settings.streaming import LodSettings
from ..water.sheets import WaterMesh
from ..water.standing import all_rivers
from .water_mesh import water_mesh
from .workers import Job, Workers

_MOVE_CHUNKS = 1.0  # how far the viewer goes, in the finest chunks, before the mesh follows
_REST_SECONDS = 0.2  # between meshes, so that a brush or a flight keeps the threads
_TURN_SECONDS = 0.003
_NEAR_WATER = 30.0  # metres
FIRST_RANK = -3  # before any ground
_RANK = 0  # after the ground of an edit, and before that of a move


def _has_water(field: Field) -> bool:
    return bool(field.waters.lakes or all_rivers(field) or field.caves.key)


class WaterStream:
    def __init__(self) -> None:
        self.mesh: WaterMesh | None = None
        self._asked: tuple[Field, Array, LodSettings] | None = None  # what the mesh, or the job, is for
        self._job: Job[WaterMesh | None] | None = None
        self._rest_until = 0.0
        self._last_seen: Field | None = None

    def tick(self, field: Field, viewer: Array, view: LodSettings, workers: Workers) -> bool:
        """True while there is more to do."""
        if self._last_seen and not field.same_landscape(self._last_seen):
            self._rest_until = time.perf_counter() + _REST_SECONDS  # a dragged landform needs the threads
        self._last_seen = field
        if self._job:
            if not workers.threads and not self._job.done:
                workers.help()
            if not self._job.done:
                return True
            self._collect()
        if self._is_current(field, viewer, view):
            return False
        if not workers.threads or time.perf_counter() >= self._rest_until:
            self.start(field, viewer, view, workers)
        return self._job is not None or not self._is_current(field, viewer, view)

    def give_way(self) -> None:
        """Sleep briefly, so that a script that ticks in a loop does not keep the GIL from the job."""
        time.sleep(_TURN_SECONDS)

    def start(self, field: Field, viewer: Array, view: LodSettings, workers: Workers, rank: int = _RANK) -> None:
        if self._job:
            self._job.cancelled = True
        self._asked, self._job = (field, viewer, view), None
        if _has_water(field):
            self._job = workers.submit(Job(functools.partial(water_mesh, field, viewer, view), rank))
        else:
            self.mesh = None

    def finish(self, workers: Workers) -> None:
        if self._job:
            workers.wait(self._job, None)
            self._collect()

    def _collect(self) -> None:
        job, self._job = self._job, None
        assert job is not None
        self._rest_until = time.perf_counter() + _REST_SECONDS
        if job.error:
            self._asked = None
            raise job.error
        self.mesh = job.result

    def _is_current(self, field: Field, viewer: Array, view: LodSettings) -> bool:
        if self._asked is None:
            return False
        last, place, last_view = self._asked
        if view != last_view or np.abs(viewer - place).max() > _MOVE_CHUNKS * view.chunk_cells * field.voxel_size:
            return False
        if field is not last and self._changes_water(last, field):
            return False
        self._asked = field, place, view
        return True

    def _changes_water(self, before: Field, after: Field) -> bool:
        if (
            after.waters is not before.waters
            or after.caves is not before.caves
            or all_rivers(after) != all_rivers(before)
        ):
            return True
        if not _has_water(after):
            return False
        if not after.same_landscape(before) or after.cut != before.cut:
            return True
        boxes = after.edits.changed_boxes(before.edits)[..., :2]
        if not len(boxes):
            return False
        box = padded(union(boxes), _NEAR_WATER)
        if any(meets(lake.box, box) for lake in after.waters.lakes):
            return True
        if self.mesh is None:
            return False
        (x0, y0), (x1, y1) = box - self.mesh.origin[:2]
        xs, ys = self.mesh.positions[:, 0], self.mesh.positions[:, 1]
        return bool(((xs >= x0) & (xs <= x1) & (ys >= y0) & (ys <= y1)).any())
