"""Keeps a display in step with a field and a moving viewer, a few milliseconds at a time."""

import functools
import itertools
import math
import time
from collections import deque
from collections.abc import Mapping
from typing import NamedTuple, Protocol

from ..base.arrays import Array
from ..base.errors import KarstError, log_and_summarise, summary
from ..chunks.cpu_builder import Caches, ChunkBuilder
from ..chunks.mesh_buffers import MeshBuffers
from ..chunks.scratch import release_scratch
from ..chunks.style import VertexStyle
from ..field.differences import changed_boxes
from ..field.snapshot import Field
from ..settings.streaming import GpuSettings, LodSettings, StreamingSettings
from .camera_path import CameraPath, tree_along
from .cutaway import with_cut_face
from .gpu_worker import GpuWorker
from .invalidation import step_for_boxes, step_for_preview
from .lod_steps import Grouping, LodStep, VisibleTree, advance, jump
from .octree import OctreeGeometry, Tree
from .swap import GroupContent, Swap
from .view_limits import check_size
from .viewer_history import LodRequest, ViewerHistory
from .workers import Job, Workers

_SWAPS_AHEAD = 3
_STEP_SIZE = 4
_CROWDED = 330  # groups; staging needs the rest of the 400 objects
_URGENT_SECONDS = 0.014  # an edit may overrun the upload budget to land within its frame
STARTING_SHARE = 0.5  # of the budget, in which uploads may start; the rest is for Blender to evaluate them
_PREVIEW_SECONDS = 0.3  # how long a coarse preview waits for the next change before it refines
_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 1.0, 30.0
_URGENT, _PLANNING = -2, -1  # ranks of jobs; lower runs first


class MeshSink(Protocol):
    def stage(self, group: int, buffers: MeshBuffers) -> None:
        """Take a mesh, but do not show it yet."""

    def commit(self, changes: Mapping[int, GroupContent | None], edited: bool) -> None:
        """Show what was staged for these groups, or nothing for None, all at once."""

    def discard(self) -> None:
        """Forget what was staged."""


class StreamInputs(NamedTuple):
    field: Field
    view: LodSettings
    style: VertexStyle
    path: CameraPath = ()  # if there is one, `build` takes its detail from that and not from the viewer


class Streamer:
    def __init__(self, display: MeshSink, inputs: StreamInputs) -> None:
        self.display = display
        self.workers = Workers()
        self.shown: dict[int, GroupContent] = {}
        self.error = ""
        self.gpu_worker: GpuWorker | None = None
        self._leaving: list[GpuWorker] = []
        self._inputs = inputs
        self._builder = ChunkBuilder(inputs.field, Caches(inputs.view.chunk_cells))
        self._visible = _nothing_visible(inputs)
        self._viewers = ViewerHistory(self._visible.tree.geometry, inputs.view)
        self._swaps: deque[Swap] = deque()
        self._urgent: Swap | None = None
        self._plan: Job[tuple[LodRequest, list[LodStep], bool]] | None = None
        self._settled = False
        self._failure: Exception | None = None
        self._retry_at = math.inf
        self._retry_seconds = _FIRST_RETRY_SECONDS
        self._refine_at = 0.0
        self._ranks = itertools.count()

    @property
    def caches(self) -> Caches:
        return self._builder.caches

    def is_showing_an_edit(self, inputs: StreamInputs) -> bool:
        """Whether an edit, or other changed inputs, are waiting to be shown."""
        return self._urgent is not None or inputs != self._inputs

    def close(self) -> None:
        self._cancel(0)
        self.use_gpu(GpuSettings())
        self.workers.resize(0)
        while self._leaving:
            self._leaving.pop().join()
        release_scratch()

    def use_gpu(self, use: GpuSettings) -> None:
        """Nothing is rebuilt, since every backend gives the same meshes."""
        if self.gpu_worker and self.gpu_worker.use != use:
            self.gpu_worker.stop()
            self._leaving = [each for each in (*self._leaving, self.gpu_worker) if each.is_alive]
            self.gpu_worker = None
        if self.gpu_worker is None and use.backend != "cpu":
            self.gpu_worker = GpuWorker(self.workers, use)

    def check(self, inputs: StreamInputs, viewer: Array) -> None:
        """Refuse what cannot be shown. Call this before `tick` or `build`."""
        check_size(OctreeGeometry.of(inputs.field.voxel_size, inputs.view), inputs.view)
        inputs.field.check_reach("The view", viewer, inputs.view.view_distance)

    def tick(
        self,
        inputs: StreamInputs,
        viewer: Array,
        streaming: StreamingSettings,
        patient: bool = False,
        spent: float = 0.0,
    ) -> bool:
        """Show finished work until the upload budget, less `spent` seconds, runs out. True while there is more to do.

        If `patient`, wait for the workers until then.
        """
        started = time.perf_counter() - spent
        self.workers.resize(streaming.threads)
        self._follow_viewer(inputs, viewer, streaming)
        if not self._urgent and inputs != self._inputs:
            self._adopt(inputs)
        elif self._settled and not self._swaps and time.perf_counter() >= self._retry_at:
            self._retry_gaps()
        seconds = max(streaming.upload_budget / 1000 * STARTING_SHARE, _URGENT_SECONDS if self._urgent else 0)
        deadline = started + seconds
        uploads = streaming.upload_count
        patient = patient or not streaming.threads
        edited = self._urgent is not None
        for turn in itertools.count():
            self._look_ahead()
            waits = patient or self._urgent is not None
            if not turn and not streaming.threads:
                self.workers.help()  # however small the budget, a tick makes progress
            if not self._swaps:
                if self._plan and self.workers.wait(self._plan, deadline if waits else started):
                    continue
                break
            swap = self._swaps[0]
            if swap.jobs:
                group = next((group for group, job in swap.jobs.items() if job.done), next(iter(swap.jobs)))
                if not self.workers.wait(swap.jobs[group], deadline if waits else started):
                    break
                uploads -= self._stage(swap, group)
            if not swap.jobs and self._commit(swap):
                break
            if uploads <= 0 or time.perf_counter() >= deadline:
                break
        if self._settled and not self._swaps and self._retry_at == math.inf:
            self._forget_failure()
        busy = bool(self._swaps or not self._settled or self._viewers.current.earlier or inputs != self._inputs)
        if busy and patient and not (turn or self._swaps or self._plan or edited):
            time.sleep(max(0.0, deadline - time.perf_counter()))
        return busy

    def build(self, inputs: StreamInputs, viewer: Array, streaming: StreamingSettings) -> None:
        """Go straight to the settled state, showing each group as it comes. Raises if any cannot be built."""
        self.workers.resize(streaming.threads)
        self._follow_viewer(inputs, viewer, streaming.replace(move_threshold=0))
        self._viewers.expire(math.inf)
        target = self._viewers.current.target()
        if inputs.path:
            target = target._replace(tree=tree_along(target.tree.geometry, inputs.view, inputs.path))
        if self._urgent:
            self._visible = self._visible.all_stale()
        self._cancel(0)
        visible = _nothing_visible(inputs)
        if (visible.tree.geometry, visible.grouping) != (self._visible.tree.geometry, self._visible.grouping):
            self._show(dict.fromkeys(self.shown))
            self._visible = visible
        elif inputs != self._inputs or self._has_gaps:
            self._visible = self._visible.all_stale()
        self._take(inputs)
        self._retry_at = math.inf
        self._forget_failure()
        swap = self._swap(jump(self._visible, target), _URGENT)
        # Should this be interrupted, ticks will rebuild everything.
        self._visible = swap.visible.all_stale()
        while swap.changes or swap.jobs:
            self._show(swap.changes)
            swap.changes = {}
            if swap.jobs:
                group = next(iter(swap.jobs))
                self.workers.wait(swap.jobs[group], None)
                self._stage(swap, group)
            if self._failure:
                swap.cancel()
                raise KarstError(f"Part of the terrain could not be built. {self.error}") from self._failure
        self._visible = swap.visible
        self._settled = True
        self._refine_at = 0.0

    def restore(self, groups: list[int]) -> None:
        """Give the display again the groups that it has lost."""
        if self._urgent:
            self._visible = self._visible.all_stale()
        self._cancel(0)
        join = functools.partial(self._builder.build, style=self._inputs.style)
        jobs = {
            group: self.workers.submit(Job(functools.partial(join, self.shown[group].chunks), _URGENT))
            for group in groups
        }
        for group, job in jobs.items():
            if self.workers.wait(job, None) and job.result:
                self.display.stage(group, with_cut_face(job.result, self._inputs.field))
                self._show({group: self.shown[group]})
            else:
                self._show({group: None})
                self._fail(job.error)

    @property
    def _has_gaps(self) -> bool:
        return self._retry_at < math.inf

    def _fail(self, error: Exception | None) -> None:
        """Report a job that has run out of retries, and schedule another try of the whole view."""
        if summary(error) != self.error:  # each failure is logged once
            self.error = log_and_summarise(error)
        self._failure, self._retry_at = error, time.perf_counter() + self._retry_seconds

    def _retry_gaps(self) -> None:
        """Groups that are as they should be are not written again."""
        self._visible = self._visible.all_stale()
        self._settled = False
        self._retry_at, self._retry_seconds = math.inf, min(2 * self._retry_seconds, _LAST_RETRY_SECONDS)

    def _forget_failure(self) -> None:
        self.error = ""
        self._failure = None
        self._retry_seconds = _FIRST_RETRY_SECONDS

    def _follow_viewer(self, inputs: StreamInputs, viewer: Array, streaming: StreamingSettings) -> None:
        geometry = OctreeGeometry.of(inputs.field.voxel_size, inputs.view)
        if self._viewers.stands(geometry, inputs.view, viewer, streaming.move_threshold):
            return
        self._viewers.move(geometry, inputs.view, viewer, streaming.swap_linger)
        self.workers.follow(viewer)
        # The swap under way is finished, or a fast viewer would never see one land.
        self._cancel(1, planning=False)

    def _take(self, inputs: StreamInputs) -> None:
        cells = inputs.view.chunk_cells
        same = inputs.field.same_landscape(self._inputs.field) and cells == self.caches.cells
        self._builder = ChunkBuilder(inputs.field, self.caches if same else Caches(cells))
        self._inputs = inputs

    def _adopt(self, inputs: StreamInputs) -> None:
        """Start showing a changed field, view or style, ahead of all else."""
        before = self._inputs
        visible = self._visible
        now = time.perf_counter()
        self._cancel(0)
        self._take(inputs)
        empty = _nothing_visible(inputs)
        new_geometry = (empty.tree.geometry, empty.grouping) != (visible.tree.geometry, visible.grouping)
        boxes = changed_boxes(before.field, inputs.field)
        new_ground = boxes is None
        dragging = new_ground and (len(visible.stale) > 0 or now < self._refine_at or inputs.field.is_preview)
        if not self.shown:
            self._visible, self._retry_at = empty, math.inf
            return
        if new_ground or inputs.style != before.style or self._has_gaps:
            self._retry_at = math.inf
            visible = self._visible = visible.all_stale()
        if new_geometry or dragging:
            step = step_for_preview(empty, self._viewers.current.target())
            coarse = True
        elif boxes is not None and (found := step_for_boxes(visible, boxes, before.field, inputs.field)):
            step, coarse = found
        else:
            return
        self._urgent = self._swap(step, _URGENT)
        if new_geometry or dragging:
            self._urgent.changes.update(dict.fromkeys(self.shown.keys() - self._urgent.jobs.keys()))
        self._swaps.append(self._urgent)
        if coarse or now < self._refine_at:
            self._refine_at = math.inf

    def _swap(self, step: LodStep, rank: int) -> Swap:
        return Swap(step, self._builder, self._inputs.style, self.shown, self.workers, rank)

    def _end_urgent_swap(self) -> None:
        """Forget it, and let a coarse preview refine after a pause."""
        self._urgent, self._refine_at = None, min(self._refine_at, time.perf_counter() + _PREVIEW_SECONDS)

    def _cancel(self, keep: int, planning: bool = True) -> None:
        """Cancel all but the first `keep` swaps. The planning job goes too, if `planning` or if any was dropped."""
        dropped = len(self._swaps) > keep
        while len(self._swaps) > keep:
            self._swaps.pop().cancel()
        if self._plan and (planning or dropped):
            self._plan.cancelled, self._plan = True, None
        if not keep:
            self._end_urgent_swap()
            self.display.discard()
        self._settled = False

    def _look_ahead(self) -> None:
        """Keep a few swaps building. The octree is worked out on a worker."""
        if self._plan and self._plan.done:
            plan, self._plan = self._plan, None
            if plan.result is None:
                if self.workers.retry(plan):
                    self._plan = plan
                else:
                    self._fail(plan.error)
                    self._settled = True
                return
            request, steps, arrived = plan.result
            self._swaps.extend(self._swap(step, next(self._ranks)) for step in steps)
            self._settled = arrived and request is self._viewers.current
        if self._viewers.expire():
            self._settled = False
        room = _SWAPS_AHEAD - len(self._swaps)
        if self._viewers.current.geometry != self._visible.tree.geometry:
            return  # the new lattice is about to be adopted
        if room > 0 and not (self._plan or self._settled or self._urgent) and time.perf_counter() >= self._refine_at:
            visible = self._swaps[-1].visible if self._swaps else self._visible
            plan_steps = functools.partial(_plan, visible, self._viewers.current, room, len(self.shown) > _CROWDED)
            self._plan = self.workers.submit(Job(plan_steps, _PLANNING))

    def _stage(self, swap: Swap, group: int) -> bool:
        """Hand one finished job to the display. True if that took an upload."""
        job = swap.jobs.pop(group)
        if job.result is None:
            if self.workers.retry(job):
                swap.jobs[group] = job
            else:
                self._fail(job.error)  # what the group showed before stays
            return False
        content, buffers = job.result
        if not content.chunks:
            swap.changes[group] = None
        elif group not in self.shown or self.shown[group].content_key != content.content_key:
            buffers = buffers or swap.builder.build(content.chunks, swap.style)
            assert buffers is not None
            self.display.stage(group, with_cut_face(buffers, swap.builder.field))
            swap.changes[group] = content
            return True
        return False

    def _commit(self, swap: Swap) -> bool:
        """Show the first swap. True if it was the urgent one, which should reach the screen now."""
        self._swaps.popleft()
        urgent = swap is self._urgent
        self._show(swap.changes, urgent)
        self._visible = swap.visible
        if urgent:
            self._end_urgent_swap()
        return urgent

    def _show(self, changes: Mapping[int, GroupContent | None], edited: bool = False) -> None:
        self.display.commit(changes, edited)
        for group, content in changes.items():
            if content:
                self.shown[group] = content
            else:
                self.shown.pop(group, None)


def _nothing_visible(inputs: StreamInputs) -> VisibleTree:
    geometry = OctreeGeometry.of(inputs.field.voxel_size, inputs.view)
    return VisibleTree(Tree(geometry), Grouping.of(geometry, inputs.view))


def _plan(
    visible: VisibleTree, request: LodRequest, count: int, crowded: bool
) -> tuple[LodRequest, list[LodStep], bool]:
    steps: list[LodStep] = []
    target = request.target()
    while len(steps) < count and (step := advance(visible, target, _STEP_SIZE, crowded)):
        steps.append(step)
        _ = step.members  # worked out here, to spare the main thread
        visible = step.visible
    return request, steps, len(steps) < count
