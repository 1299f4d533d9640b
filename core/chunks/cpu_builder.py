"""Planning, building and joining chunks on the CPU, and caching them."""

from collections.abc import Sequence
from contextlib import AbstractContextManager

import numpy as np

from ..base.arrays import Array
from ..base.lru import Lru
from ..field.selection import selection_words
from ..field.snapshot import Field
from ..jit.annotations import Doubles, Ints, LongRows, Longs
from ..jit.decorators import allocating_entry_point
from ..jit.memory import address_of
from ..jit.records import read
from ..jit.slot_cache import filled_bytes
from ..meshing.chunk_mesh import ChunkMesh
from .extract import build_chunk, chunk_words
from .joining import LayerStyle, join_chunks
from .leaves import REQUEST, Octree
from .mesh_buffers import MIDDLE, MeshBuffers, layer_style, unpack_buffers
from .packed_mesh import is_empty, unpack_mesh
from .plan import plan_chunks
from .sampling import SampleCaches, sample_caches
from .scratch import borrowed_scratch
from .splitting import join_with_crests
from .style import VertexStyle
from .task import ChunkTask

_MEGABYTE = 1 << 20
_UNBUILT = np.zeros(0, np.int32)
_NO_JOIN = LayerStyle(np.zeros(0, np.int64), np.zeros((0, 3), np.float32))


class Chunk:
    """A chunk's task and, once it is built, its packed mesh and that mesh's address."""

    __slots__ = ("_mesh", "address", "packed", "task")

    def __init__(self, task: ChunkTask) -> None:
        self.task = task
        self.packed: Array = _UNBUILT
        self.address = 0
        self._mesh: ChunkMesh | None = None

    @property
    def mesh(self) -> ChunkMesh:
        self._mesh = self._mesh or unpack_mesh(self.packed)
        return self._mesh


def with_surface(chunks: Sequence[Chunk]) -> list[Chunk]:
    """Drop the chunks that were built and came out empty."""
    return [chunk for chunk in chunks if not is_empty(chunk.packed)]


class Caches:
    """What was built on one landscape. Sizes are in megabytes."""

    def __init__(self, cells: int, heights: int = 32, samples: int = 32, meshes: int = 160) -> None:
        self.cells = cells
        self.identity = object()  # names the landscape without keeping these caches alive
        self.sampled = sample_caches(cells, heights * _MEGABYTE, samples * _MEGABYTE)
        self.chunks: Lru[Chunk] = Lru(meshes * _MEGABYTE)

    @property
    def sampled_bytes(self) -> int:
        return sum(map(filled_bytes, self.sampled))


@allocating_entry_point
def build_chunks(
    code: Longs,
    caches: SampleCaches,
    tasks: LongRows,
    addresses: Longs,
    origin: Doubles,
    look: LayerStyle,
    scratch: Ints,
) -> list[Ints]:
    """A packed mesh for each task, whose address takes the place of the next 0 among the addresses.

    Given a look, the list ends in all of the meshes joined.
    """
    built: list[Ints] = []
    for number in range(len(addresses)):
        if not addresses[number]:
            words = build_chunk(code, caches, read(ChunkTask, tasks, len(built)), scratch)
            addresses[number] = address_of(words)
            built.append(words)
    if len(look.swatches):
        built.append(join_chunks(addresses, origin, look))
    return built


class ChunkBuilder:
    """Plans and builds the chunks of one field. Tests turn off `cull` to check that the bounds skip no surface."""

    def __init__(self, field: Field, caches: Caches, cull: bool = True) -> None:
        self.field = field
        self.caches = caches
        self._cull = cull

    def scratch(self) -> AbstractContextManager[Array]:
        return borrowed_scratch(chunk_words(self.caches.cells) + selection_words(self.field.program.code))

    def plan(self, tree: Octree, requests: Array) -> list[Chunk]:
        """The chunks that may have a surface. Those that the cache had are built already."""
        code = self.field.program.code
        with self.scratch() as scratch:
            rows, count = plan_chunks(code, self.caches.sampled, tree, requests, self._cull, scratch)
        return with_surface(self.chunks_for(rows[:count]))

    def chunks_for(self, rows: Array) -> list[Chunk]:
        tasks = list(map(ChunkTask._make, rows[:, :REQUEST].tolist()))
        if not self.caches.chunks.capacity:
            return list(map(Chunk, tasks))
        return [chunk or Chunk(task) for task, chunk in zip(tasks, self.caches.chunks.get_all(tasks), strict=True)]

    def build(self, chunks: Sequence[Chunk], style: VertexStyle | None = None) -> MeshBuffers | None:
        """Build those that are not built. Given a style, also join them, if any has a surface."""
        missing = [chunk for chunk in chunks if not chunk.address]
        if not (missing or (style and chunks)):
            return None
        tasks = np.array([chunk.task for chunk in missing], np.int64).reshape(-1, REQUEST)
        addresses = np.array([chunk.address for chunk in chunks], np.int64)
        were_missing = addresses == 0
        look = layer_style(self.field.landscape, style, chunks[0].task.level) if style else _NO_JOIN
        code = self.field.program.code
        has_crests = bool(style and style.sharp_crests and chunks[0].task.level)
        with self.scratch() as scratch:
            first_look = _NO_JOIN if has_crests else look
            built = build_chunks(code, self.caches.sampled, tasks, addresses, MIDDLE, first_look, scratch)
            if has_crests:
                built.append(join_with_crests(code, addresses, MIDDLE, look, scratch))
        self.keep(missing, built, addresses[were_missing].tolist())
        return unpack_buffers(built[-1], self.field.landscape) if style and len(built[-1]) else None

    def keep(self, chunks: Sequence[Chunk], packed: Sequence[Array], addresses: Sequence[int]) -> None:
        """Give chunks their meshes."""
        for chunk, words, address in zip(chunks, packed, addresses, strict=False):
            chunk.packed = words
            chunk.address = address
        if self.caches.chunks.capacity:
            self.caches.chunks.put_all((chunk.task, chunk, chunk.packed.nbytes) for chunk in chunks)
