"""Keeps the tiles of instances in step with a field and a moving viewer."""

import functools
import math
import time
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from ..base.arrays import Array
from ..base.errors import KarstError, log_and_summarise
from ..base.units import METRE
from ..field.snapshot import Field
from ..models.library import models_of
from ..scatter.batch import MOVE_SHARE, Batch, Dressing, batch_in, tile_box
from ..scatter.budget import whole_share
from ..scatter.canopy import has_canopy
from ..scatter.placer import Placer
from ..scatter.rules import PreparedRule
from ..scatter.thinning import Thinning
from ..settings.scatter_kinds import BUILT_IN
from ..settings.streaming import LodSettings
from .scatter_tiles import NARROWEST, Tile, changed_areas, tiles_around, tiles_touched
from .workers import Job, Workers

_EDIT_RANK, _MOVE_RANK = range(2)
_STEP = 8.0  # metres that the viewer goes before the tiles are looked at again
_ESTIMATE_STEP = 100.0  # and before the budget is
_FALLBACK_WHOLE = 0.1  # for when no estimate can be made
_LINGERING = 3  # tiles beyond those that are wanted
_STEADY = 1.1  # a smaller change of the thinning is not worth making every tile again
_REST_SECONDS = 0.25  # after a change to the whole landscape, which may be one of a drag's many


class BatchSink(Protocol):
    def show(self, tile: Tile, batch: Batch | None) -> None:
        """In place of what the tile showed."""

    def make_room(self, tiles: int) -> None:
        """Be ready to show so many at once."""


class ScatterInputs(NamedTuple):
    field: Field
    view: LodSettings
    dressing: Dressing
    budget: int


@dataclass
class _Made:
    """What a tile was made for, or is being made for."""

    viewer: Array
    whole: float
    started: float
    is_outdated: bool = False


class ScatterStream:
    def __init__(self, display: BatchSink) -> None:
        self.display = display
        self.counts: dict[Tile, int] = {}  # of the instances in each tile that is shown
        self.error = ""
        self._inputs: ScatterInputs | None = None
        self._placer: Placer | None = None
        self._made: dict[Tile, _Made] = {}
        self._running: dict[Tile, Job[Batch | None]] = {}
        self._wanted: list[Tile] = []
        self._waiting: list[Tile] = []  # to be made, the most urgent last
        self._viewer: Array | None = None
        self._whole = 0.0
        self._estimated_at: Array | None = None
        self._estimate: Job[float] | None = None
        self._rest_until = 0.0

    @property
    def has_finished_tiles(self) -> bool:
        return any(job.done for job in self._running.values())

    def show_finished(self, most: int) -> int:
        """Returns how many tiles were shown."""
        finished = [job for job in self._running.values() if job.done][:most]
        for job in finished:
            self._collect(job)
        return len(finished)

    def tick(
        self, inputs: ScatterInputs, viewer: Array, workers: Workers, deadline: float, patient: bool = False
    ) -> bool:
        """Keep the threads at work. True while there is more to do. If `patient`, wait for them until the deadline."""
        self._take(inputs)
        self._follow(viewer, workers)
        if self._estimate and self._estimate.done:
            self._collect(self._estimate)
        if workers.threads and time.perf_counter() < self._rest_until:
            time.sleep(max(deadline - time.perf_counter(), 0) * patient)
            return True
        self._start_jobs(workers, max(workers.threads, 1))
        if job := self._estimate or next(iter(self._running.values()), None):
            if not (workers.threads or job.done):
                workers.help()
            elif patient:
                workers.wait(job, deadline)
        return bool(self._estimate or self._running or self._waiting)

    def build(self, inputs: ScatterInputs, viewer: Array, workers: Workers) -> None:
        """Go straight to the settled state, which depends on the inputs and the viewer alone."""
        self._take(inputs)
        is_settled = not (self._estimate or self._running or self._waiting or self.error)
        places = self._estimated_at, *(made.viewer for made in self._made.values())
        if is_settled and all(place is not None and (place == viewer).all() for place in places):
            return
        self._start_over()
        self._whole = 0.0
        self._follow(viewer, workers)
        while self._estimate or self._running or self._waiting:
            self._start_jobs(workers, len(self._wanted))
            job = self._estimate or next(iter(self._running.values()))
            workers.wait(job, None)
            self._collect(job)
            if job.error:
                raise KarstError(self.error) from job.error

    def close(self) -> None:
        self._start_over()

    @property
    def _rules(self) -> list[PreparedRule]:
        """Those that can be shown."""
        assert self._placer and self._inputs
        return list(self._placer.rules.enabled) if self._inputs.budget else []

    def _thinning(self) -> Thinning:
        assert self._inputs and self._viewer is not None
        x, y, z = self._viewer.tolist()
        return Thinning((x, y, z), self._inputs.view, self._inputs.field.voxel_size, self._whole or 1.0)

    def _start_over(self) -> None:
        """What is shown stays until it is replaced."""
        for job in self._running.values():
            job.cancelled = True
        if self._estimate:
            self._estimate.cancelled = True
        self._running.clear()
        self._made.clear()
        self._waiting = []
        self._viewer = self._estimate = self._estimated_at = None
        self.error = ""

    def _take(self, inputs: ScatterInputs) -> None:
        before = self._inputs
        if inputs == before:
            return
        self._inputs, self._placer = inputs, Placer(_without_unshown_rules(inputs))
        if before and self._wanted and not inputs.field.same_landscape(before.field):
            self._rest_until = time.perf_counter() + _REST_SECONDS
            self._hide_on_moved_ground(before.field, inputs.field)
        is_same = before and before[1:] == inputs[1:] and self._made
        areas = changed_areas(before.field, inputs.field) if before and is_same else None
        if areas is None:
            self._start_over()
        elif len(areas):
            for tile in tiles_touched(list(self._made), areas, self._placer.reach / METRE):
                self._made[tile].is_outdated = True
            if inputs.field.edits.densities is not (before and before.field.edits.densities):
                self._estimated_at = None
            self._list_waiting()

    def _hide_on_moved_ground(self, before: Field, after: Field) -> None:
        """Their tiles may be a while in coming, and they would hang in the air meanwhile."""
        if before.landscape.ground_key != after.landscape.ground_key or before.drained is not after.drained:
            areas, shown = changed_areas(before, after), list(self.counts)
            for tile in shown if areas is None else tiles_touched(shown, areas, 0):
                self._show(tile, None)
                del self.counts[tile]
                self._made.pop(tile, None)
                if job := self._running.pop(tile, None):
                    job.cancelled = True

    def _follow(self, viewer: Array, workers: Workers) -> None:
        if self._viewer is None or math.dist(viewer, self._viewer) > _STEP:
            self._viewer = viewer
            view, rules = self._thinning(), self._rules
            reaches = [view.ground.view_distance if has_canopy(each) else view.view_distance(each) for each in rules]
            self._wanted = tiles_around(viewer, max(reaches)) if rules else []
            for tile in self._made.keys() - set(self._wanted):
                del self._made[tile]
                if job := self._running.pop(tile, None):
                    job.cancelled = True
            self._hide_replaced()
            self._list_waiting()
        is_due = self._estimated_at is None or math.dist(viewer, self._estimated_at) > _ESTIMATE_STEP
        if is_due and not self._estimate:
            self._estimated_at = viewer
            if self._wanted:
                assert self._placer and self._inputs
                view = self._thinning()._replace(whole=1.0)
                work = functools.partial(_estimate, self._placer, self._rules, view, self._inputs.budget)
                self._estimate = workers.submit(Job(work, _MOVE_RANK if self._made else _EDIT_RANK))

    def _urgency(self, tile: Tile) -> float:
        """Above 1, it must be made."""
        assert self._viewer is not None
        distance = max(tile.distance(self._viewer), NARROWEST / 2)
        made = self._made.get(tile)
        if made is None:
            return 4 + NARROWEST / distance
        if made.is_outdated:  # the oldest first, or a long stroke would keep one tile waiting
            return 1000 + time.perf_counter() - made.started
        moved = math.dist(self._viewer, made.viewer) / (MOVE_SHARE * distance)
        return max(moved, 1 + NARROWEST / distance if made.whole != self._whole else 0)

    def _list_waiting(self) -> None:
        urgencies = {tile: self._urgency(tile) for tile in self._wanted}
        self._waiting = sorted((tile for tile in self._wanted if urgencies[tile] > 1), key=urgencies.__getitem__)

    def _start_jobs(self, workers: Workers, most: int) -> None:
        if not self._waiting or (self._estimate and not self._made):
            return
        assert self._placer and self._inputs and self._viewer is not None
        free = (tile for tile in self._waiting[::-1] if tile not in self._running)
        while len(self._running) < most and (tile := next(free, None)):
            self._waiting.remove(tile)
            is_edited = tile in self._made and self._made[tile].is_outdated
            work = functools.partial(batch_in, self._placer, self._thinning(), self._inputs.dressing, tile_box(*tile))
            self._running[tile] = workers.submit(Job(work, _EDIT_RANK if is_edited else _MOVE_RANK))
            self._made[tile] = _Made(self._viewer, self._whole, time.perf_counter())

    def _collect(self, job: Job[Any]) -> None:
        if job.error:
            self.error = f"Some plants and rocks could not be placed. {log_and_summarise(job.error)}"
        if job is self._estimate:
            self._estimate = None
            self.display.make_room(len(self._wanted))
            whole = job.result or self._whole or _FALLBACK_WHOLE
            if not (self._made and 1 / _STEADY < whole / self._whole < _STEADY):
                self._thin(whole)
            return
        tile = next(tile for tile, running in self._running.items() if running is job)
        del self._running[tile]
        self._show(tile, job.result)
        self._hide_replaced()
        assert self._inputs
        total = sum(self.counts.values())
        if total > self._inputs.budget and not (self._running or self._waiting):
            self._thin(self._whole * 0.95 * math.sqrt(self._inputs.budget / total))

    def _thin(self, whole: float) -> None:
        self._whole = whole
        self._list_waiting()

    def _show(self, tile: Tile, batch: Batch | None) -> None:
        self.counts[tile] = len(batch.positions) if batch else 0
        self.display.show(tile, batch)

    def _hide_replaced(self) -> None:
        """A tile stays until all that take its place are shown, so that no hole opens, unless too many are waiting."""
        assert self._viewer is not None
        wanted = set(self._wanted)
        missing = wanted - self.counts.keys()
        for tile in sorted(self.counts.keys() - wanted, key=functools.partial(_farness, self._viewer), reverse=True):
            if len(self.counts) > len(wanted) + _LINGERING or not any(map(tile.meets, missing)):
                self._show(tile, None)
                del self.counts[tile]


def _without_unshown_rules(inputs: ScatterInputs) -> Field:
    """Disable the rules that have no model to show, so that their trunks keep no other instance away."""
    entries = zip(inputs.field.scatter_rules, inputs.dressing.sources, strict=True)
    rules = (rule.replace(enabled=False) if rule.enabled and source < 0 else rule for rule, source in entries)
    return inputs.field.with_scatter_rules(tuple(rules))


def _farness(viewer: Array, tile: Tile) -> float:
    return tile.distance(viewer) + tile.width


def _estimate(placer: Placer, rules: list[PreparedRule], view: Thinning, budget: int) -> float:
    """Estimate the thinning that fits the budget. This also builds the models, to spare the main thread."""
    for source in {each.rule.source for each in rules}.intersection(BUILT_IN):
        models_of(source)
    return whole_share(placer, rules, view, budget)
