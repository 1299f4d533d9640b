"""A set of groups that are built apart and shown together."""

import functools
import math
from collections.abc import Hashable
from typing import NamedTuple

from ..base.arrays import Array
from ..chunks.cpu_builder import Chunk, ChunkBuilder, with_surface
from ..chunks.keys import column_place
from ..chunks.mesh_buffers import MeshBuffers
from ..chunks.style import VertexStyle
from ..meshing.chunk_mesh import ChunkMesh
from .group_build import GroupBuild, is_dirty, requests_for
from .lod_steps import LodStep
from .octree import Tree
from .workers import Job, Workers


class GroupContent(NamedTuple):
    """What one group shows. Equal content keys mean equal meshes."""

    content_key: Hashable
    chunks: list[Chunk]

    @property
    def meshes(self) -> list[ChunkMesh]:
        return [chunk.mesh for chunk in self.chunks]


class Built(NamedTuple):
    content: GroupContent
    buffers: MeshBuffers | None  # None where it is empty, or is what was expected to be shown already


def _content(builder: ChunkBuilder, style: VertexStyle, chunks: list[Chunk]) -> GroupContent:
    return GroupContent((builder.caches.identity, style, [chunk.task for chunk in chunks]), chunks)


def _build(group_build: GroupBuild, style: VertexStyle, shown: GroupContent | None, step: LodStep) -> Built:
    builder = group_build.builder
    chunks = group_build.plan()
    if step.dirty_ranges is not None:
        before = shown.chunks if shown else []
        kept = [chunk for chunk in before if not is_dirty(chunk.task, step.visible.tree, step.dirty_ranges)]
        chunks = sorted(kept + chunks, key=lambda chunk: chunk.task)
    if shown and shown.content_key == _content(builder, style, chunks).content_key:
        return Built(shown, None)
    buffers = builder.build(chunks, style)
    return Built(_content(builder, style, with_surface(chunks)), buffers)


def _distance(tree: Tree, column: int, viewer: Array) -> float:
    level, x, y = column_place(column)
    width = tree.geometry.width(level)
    return math.hypot((x + 0.5) * width - viewer[0], (y + 0.5) * width - viewer[1])


class Swap:
    def __init__(
        self,
        step: LodStep,
        builder: ChunkBuilder,
        style: VertexStyle,
        shown: dict[int, GroupContent],
        workers: Workers,
        rank: int,
    ) -> None:
        self.visible = step.visible
        self.builder = builder
        self.style = style
        self.changes: dict[int, GroupContent | None] = {}  # staged so far; None removes the group
        self.jobs: dict[int, Job[Built]] = {}
        tree = step.visible.tree
        for group, columns in step.members.items():
            if columns:
                requests = requests_for(tree, columns, builder.field.z_bounds, step.dirty_ranges)
                group_build = GroupBuild(builder, tree.for_kernels, requests)
                work = functools.partial(_build, group_build, style, shown.get(group), step)
                self.jobs[group] = Job(work, rank, functools.partial(_distance, tree, columns[0]), group_build)
            else:
                self.changes[group] = None
        self.jobs = workers.submit_all(self.jobs)

    def cancel(self) -> None:
        for job in self.jobs.values():
            job.cancelled = True
