"""Building the chunks of one group."""

import math

from ..chunks.cpu_builder import Chunk, ChunkBuilder, Request
from ..chunks.keys import column_key
from ..chunks.vertex_attributes import Frame
from .lod_steps import Touched
from .octree import Tree, masks_of


class Meshing:
    """The chunks of some columns, which the GPU may have built already.

    Given what an edit `touched`, the other chunks are kept from those shown `before` it.
    """

    def __init__(
        self, builder: ChunkBuilder, tree: Tree, columns: list[int], touched: Touched | None, before: list[Chunk]
    ) -> None:
        self.builder, self._tree, self._touched, self._before = builder, tree, touched, before
        self.columns = columns if touched is None else [column for column in columns if column in touched]
        self.ready: list[Chunk] | None = None

    def requests(self) -> list[Request]:
        span, requests = self.builder.field.span, []
        for column in self.columns:
            low, high = self._touched[column] if self._touched else span
            leaves = self._tree.leaves(column, max(low, span[0]), min(high, span[1]))
            requests.append((column, masks_of(self._tree, column, leaves)))
        return requests

    def chunks(self) -> list[Chunk]:
        fresh = self.ready
        if fresh is None:
            fresh = [chunk for request in self.requests() for chunk in self.builder.chunks(*request)]
        if self._touched is None:
            return fresh
        kept = [chunk for chunk in self._before if not self._is_touched(chunk.frame, self._touched)]
        return sorted(kept + fresh, key=lambda chunk: chunk.frame)

    def _is_touched(self, frame: Frame, touched: Touched) -> bool:
        size, width = frame.cells << frame.level, self._tree.lattice.width(frame.level)
        low, high = touched.get(column_key(frame.level, frame.x // size, frame.y // size), (math.inf, -math.inf))
        return low / width < frame.z // size + 1 and frame.z // size <= high / width
