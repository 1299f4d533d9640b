"""A set of groups that are built apart and shown together."""

import functools
import math
from collections.abc import Hashable
from typing import NamedTuple

from ..base.arrays import Array
from ..chunks.cpu_builder import Chunk, ChunkBuilder
from ..chunks.keys import column_place
from ..chunks.mesh_buffers import MeshBuffers, buffers_of
from ..chunks.style import VertexStyle
from ..meshing.chunk_mesh import ChunkMesh
from .group_build import GroupBuild
from .lod_steps import LodStep
from .octree import Tree
from .workers import Job, Workers


class GroupContent(NamedTuple):
    """What one group shows. Equal content keys mean equal meshes."""

    content_key: Hashable
    chunks: list[Chunk]

    @property
    def meshes(self) -> list[ChunkMesh]:
        return [chunk.mesh for chunk in self.chunks if chunk.mesh]


class Built(NamedTuple):
    content: GroupContent
    buffers: MeshBuffers | None  # None where it is empty, or is what was expected to be shown already


def _build(group_build: GroupBuild, style: VertexStyle, shown: GroupContent | None) -> Built:
    chunks = group_build.chunks()
    builder = group_build.builder
    content_key = builder.caches.identity, style, [chunk.cache_key for chunk in chunks]
    content = GroupContent(content_key, chunks)
    if not chunks or (shown and shown.content_key == content_key):
        return Built(content, None)
    return Built(content, buffers_of(content.meshes, builder.field.landscape, style))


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
        self.landscape = builder.field.landscape
        self.style = style
        self.changes: dict[int, GroupContent | None] = {}  # staged so far; None removes the group
        self.jobs: dict[int, Job[Built]] = {}
        tree = step.visible.tree
        for group, columns in step.members.items():
            if columns:
                group_build = GroupBuild(
                    builder, tree, columns, step.dirty_ranges, shown[group].chunks if group in shown else []
                )
                work = functools.partial(_build, group_build, style, shown.get(group))
                self.jobs[group] = Job(work, rank, functools.partial(_distance, tree, columns[0]), group_build)
            else:
                self.changes[group] = None
        self.jobs = workers.submit_all(self.jobs)

    def cancel(self) -> None:
        for job in self.jobs.values():
            job.cancelled = True
