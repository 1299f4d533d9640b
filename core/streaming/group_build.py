"""Building the chunks of one group."""

import math

from ..base.arrays import Array
from ..chunks.cpu_builder import Chunk, ChunkBuilder
from ..chunks.keys import column_key
from ..chunks.leaves import Octree, as_requests
from ..chunks.task import ChunkTask
from .lod_steps import DirtyRanges
from .octree import Tree


class GroupBuild:
    """The chunks that some requests ask for. The GPU may build them beforehand."""

    def __init__(self, builder: ChunkBuilder, tree: Octree, requests: Array) -> None:
        self.builder = builder
        self.tree = tree
        self.requests = requests
        self.ready: list[Chunk] | None = None

    def plan(self) -> list[Chunk]:
        return self.builder.plan(self.tree, self.requests) if self.ready is None else self.ready


def requests_for(tree: Tree, columns: list[int], span: tuple[float, float], dirty_ranges: DirtyRanges | None) -> Array:
    """For the leaves between two heights; given what an edit has changed, only for those."""
    bottom, top = span
    if dirty_ranges is None:
        return as_requests([tree.request(column, bottom, top) for column in columns])
    ranges = [(column, *dirty_ranges[column]) for column in columns if column in dirty_ranges]
    return as_requests([tree.request(column, max(low, bottom), min(high, top)) for column, low, high in ranges])


def is_dirty(task: ChunkTask, tree: Tree, dirty_ranges: DirtyRanges) -> bool:
    size = task.cells << task.level
    width = tree.geometry.width(task.level)
    low, high = dirty_ranges.get(column_key(task.level, task.x // size, task.y // size), (math.inf, -math.inf))
    return low / width < task.z // size + 1 and task.z // size <= high / width
