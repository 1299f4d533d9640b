"""Keeps the far maps in step with a field and a viewer. They are built only while the ground and the viewer rest."""

import contextlib
import functools
import itertools
import secrets
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.boxes import union
from ..far_maps.format import FarMaps, Rings
from ..far_maps.image import write_maps
from ..far_maps.rings import rings_around, tiles_in, tiles_meeting, window_over
from ..far_maps.tiles import Tile, map_tiles, mapped_layers
from ..field.differences import changed_boxes
from ..field.snapshot import Field
from ..settings.streaming import LodSettings
from .workers import Job, Workers

_BATCH = 4  # tiles in a job, which is the most that an edit may have to wait for
_REST_SECONDS = 0.4
_MOVE_SHARE = 0.12  # of the finest ring's radius, which the viewer goes before the rings follow
_RANK = 1 << 60  # after all ground
_EVERYWHERE = np.array([[[-np.inf] * 2, [np.inf] * 2]])
_NOWHERE = np.zeros((0, 2, 2))
_MOST_AREAS = 64


class MapInputs(NamedTuple):
    field: Field
    view: LodSettings
    most_bytes: float  # of the image


def _bounds(areas: Array) -> Array:
    """One box around (n, 2, 2) boxes, if there are any."""
    return union(areas)[None] if len(areas) else areas


class FarMapStream:
    def __init__(self, folder: Path) -> None:
        self.maps: FarMaps | None = None
        self.outdated = _NOWHERE  # none or one box in metres, within which `maps` may be wrong
        self._folder = folder
        self._field: Field | None = None
        self._tiles: dict[Tile, Array] = {}
        self._changed = _NOWHERE  # boxes within which `_tiles` may be wrong
        self._layers: tuple[int, ...] = ()
        self._asked: Rings | None = None  # what the maps, or the jobs, are for, unless that is one camera alone
        self._wanted: FarMaps | None = None
        self._jobs: list[Job[dict[Tile, Array]]] = []
        self._writing: Job[FarMaps] | None = None
        self._files: list[Path] = []
        self._rest_until = 0.0

    @property
    def nbytes(self) -> int:
        return sum(texels.nbytes for texels in self._tiles.values())

    def tick(self, inputs: MapInputs, viewer: Array, workers: Workers, must_wait: bool) -> bool:
        """True while there is more to do."""
        self._follow(inputs.field)
        if must_wait:
            self.interrupt()
            self._rest_until = time.perf_counter() + _REST_SECONDS
            return False
        rings = rings_around(inputs.field, inputs.view, viewer, inputs.most_bytes)
        if not self._serves(rings):
            if time.perf_counter() < self._rest_until:
                return True
            self._start(inputs, rings, None, workers)
        if not workers.threads:
            workers.help()
        return self._advance(workers)

    def build(self, inputs: MapInputs, viewer: Array, workers: Workers, frustum: Array | None = None) -> None:
        """Block until they are ready. With a frustum, only what lies in it is mapped."""
        self._follow(inputs.field)
        rings = rings_around(inputs.field, inputs.view, viewer, inputs.most_bytes)
        if rings != self._asked:
            self._start(inputs, rings, frustum, workers)
        while self._advance(workers):
            unfinished: list[Any] = [*self._jobs, self._writing]
            workers.help_until(next(job for job in reversed(unfinished) if job))

    def clear(self) -> None:
        self.interrupt()
        self.maps = self._field = self._asked = None
        self._tiles = {}
        self._remove_files()

    def _serves(self, rings: Rings) -> bool:
        asked = self._asked
        if asked is None or asked._replace(eye=rings.eye) != rings:
            return False
        return bool(np.linalg.norm(np.subtract(rings.eye, asked.eye)) < _MOVE_SHARE * rings.radius)

    def _follow(self, field: Field) -> None:
        before, self._field = self._field, field
        if before is field:
            return
        boxes = changed_boxes(before, field) if before else None
        areas = _EVERYWHERE if boxes is None else boxes[..., :2]
        if len(areas):
            self.interrupt()
            self._asked = None
            changed = np.concatenate([self._changed, areas if len(areas) < _MOST_AREAS else _bounds(areas)])
            self._changed = changed if len(changed) < _MOST_AREAS else _bounds(changed)
            self.outdated = _bounds(np.concatenate([self.outdated, areas]))

    def interrupt(self) -> None:
        """The tiles that are finished are kept."""
        for job in self._jobs:
            job.cancelled = True
            self._tiles |= job.result or {}
        if self._writing:
            self._writing.cancelled = True
        if self._wanted:
            self._asked = None
        self._jobs, self._writing, self._wanted = [], None, None

    def _start(self, inputs: MapInputs, rings: Rings, frustum: Array | None, workers: Workers) -> None:
        self.interrupt()
        field = inputs.field
        tiles = tiles_in(rings, field, inputs.view.view_distance, frustum)
        layers = mapped_layers(field)
        kept = set(tiles) - set(tiles_meeting(tiles, self._changed, field.voxel_size))
        self._tiles = {tile: self._tiles[tile] for tile in kept & self._tiles.keys() if layers == self._layers}
        self._changed, self._layers = _NOWHERE, layers
        self._asked = rings if frustum is None else None
        if not tiles:
            self.maps = None
            return
        path = self._folder / f"karst-far-maps-{secrets.token_hex(6)}.tif"
        self._wanted = FarMaps(path, rings, window_over(rings, tiles), layers)
        missing = (tile for tile in tiles if tile not in self._tiles)
        while batch := list(itertools.islice(missing, _BATCH)):
            self._jobs.append(Job(functools.partial(map_tiles, field, layers, batch), _RANK))
        workers.submit_all(dict(enumerate(self._jobs)))

    def _advance(self, workers: Workers) -> bool:
        while self._jobs and self._jobs[-1].done:
            self._tiles |= self._result_of(self._jobs.pop())
        if self._jobs or self._wanted is None:
            return bool(self._jobs)
        if self._writing is None:
            self._remove_files()
            self._files.append(self._wanted.path)
            self._writing = workers.submit(Job(functools.partial(write_maps, self._wanted, dict(self._tiles)), _RANK))
        if not self._writing.done:
            return True
        self.maps, self.outdated = self._result_of(self._writing), _NOWHERE
        self._wanted = self._writing = None
        return False

    def _result_of(self, job: Job[Any]) -> Any:
        """After a failure, nothing is tried again until the field or the viewer changes."""
        if job.error:
            field, asked = self._field, self._asked
            self.clear()
            self._field, self._asked = field, asked
            raise job.error
        return job.result

    def _remove_files(self) -> None:
        """All but that of the maps. One that Windows will not let go of is tried again the next time."""
        for path in list(self._files):
            if not (self.maps and path == self.maps.path):
                with contextlib.suppress(OSError):
                    path.unlink(missing_ok=True)
                    self._files.remove(path)
