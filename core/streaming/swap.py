"""A set of groups that are built apart and shown together."""

import functools
import math
from collections.abc import Hashable
from typing import NamedTuple

from ..base.arrays import Array
from ..chunks.cpu_builder import Chunk, ChunkBuilder
from ..chunks.keys import column_place
from ..chunks.mesh_buffers import Batch, batch_of
from ..chunks.style import Style
from ..meshing.chunk_mesh import ChunkMesh
from .group_build import Meshing
from .lod_steps import Step
from .octree import Tree
from .workers import Job, Workers


class Content(NamedTuple):
    """What one group shows. Equal signatures mean equal meshes."""

    signature: Hashable
    chunks: list[Chunk]

    @property
    def meshes(self) -> list[ChunkMesh]:
        return [chunk.mesh for chunk in self.chunks if chunk.mesh]


class Built(NamedTuple):
    content: Content
    batch: Batch | None  # None where it is empty, or is what was expected to be shown already


def _build(meshing: Meshing, style: Style, shown: Content | None) -> Built:
    chunks, builder = meshing.chunks(), meshing.builder
    signature = builder.caches.identity, style, [chunk.recipe for chunk in chunks]
    content = Content(signature, chunks)
    if not chunks or (shown and shown.signature == signature):
        return Built(content, None)
    return Built(content, batch_of(content.meshes, builder.field.landscape, style))


def _distance(tree: Tree, column: int, viewer: Array) -> float:
    level, x, y = column_place(column)
    width = tree.lattice.width(level)
    return math.hypot((x + 0.5) * width - viewer[0], (y + 0.5) * width - viewer[1])


class Swap:
    def __init__(
        self, step: Step, builder: ChunkBuilder, style: Style, shown: dict[int, Content], workers: Workers, rank: int
    ) -> None:
        self.layout, self.landscape, self.style = step.layout, builder.field.landscape, style
        self.changes: dict[int, Content | None] = {}  # staged so far; None removes the group
        self.jobs: dict[int, Job[Built]] = {}
        tree = step.layout.tree
        for group, columns in step.members.items():
            if columns:
                meshing = Meshing(builder, tree, columns, step.touched, shown[group].chunks if group in shown else [])
                work = functools.partial(_build, meshing, style, shown.get(group))
                self.jobs[group] = Job(work, rank, functools.partial(_distance, tree, columns[0]), meshing)
            else:
                self.changes[group] = None
        self.jobs = workers.submit_all(self.jobs)

    def cancel(self) -> None:
        for job in self.jobs.values():
            job.cancelled = True
