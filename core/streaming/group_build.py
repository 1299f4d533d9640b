"""Building the chunks of one group."""

import math

from ..chunks.cpu_builder import Chunk, ChunkBuilder, Request
from ..chunks.keys import column_key
from ..chunks.vertex_attributes import ChunkCoords
from .lod_steps import DirtyRanges
from .octree import Tree, masks_of


class GroupBuild:
    """The chunks of some columns, which the GPU may have built already.

    Given what an edit has changed, the other chunks are kept from those shown `before` it.
    """

    def __init__(
        self,
        builder: ChunkBuilder,
        tree: Tree,
        columns: list[int],
        dirty_ranges: DirtyRanges | None,
        before: list[Chunk],
    ) -> None:
        self.builder = builder
        self._tree = tree
        self._dirty_ranges = dirty_ranges
        self._before = before
        self.columns = columns if dirty_ranges is None else [column for column in columns if column in dirty_ranges]
        self.ready: list[Chunk] | None = None

    def requests(self) -> list[Request]:
        span = self.builder.field.z_bounds
        requests = []
        for column in self.columns:
            low, high = self._dirty_ranges[column] if self._dirty_ranges else span
            leaves = self._tree.leaves(column, max(low, span[0]), min(high, span[1]))
            requests.append((column, masks_of(self._tree, column, leaves)))
        return requests

    def chunks(self) -> list[Chunk]:
        fresh = self.ready
        if fresh is None:
            fresh = [chunk for request in self.requests() for chunk in self.builder.chunks(*request)]
        if self._dirty_ranges is None:
            return fresh
        kept = [chunk for chunk in self._before if not self._is_dirty(chunk.coords, self._dirty_ranges)]
        return sorted(kept + fresh, key=lambda chunk: chunk.coords)

    def _is_dirty(self, coords: ChunkCoords, dirty_ranges: DirtyRanges) -> bool:
        size = coords.cells << coords.level
        width = self._tree.geometry.width(coords.level)
        low, high = dirty_ranges.get(
            column_key(coords.level, coords.x // size, coords.y // size), (math.inf, -math.inf)
        )
        return low / width < coords.z // size + 1 and coords.z // size <= high / width
