"""Which leaves can have a surface, and what each is made from. Both backends follow this."""

import numpy as np

from ..field.program import ENDLESS, Operation, Stage, scale_in
from ..field.selection import Selected, hash_in_box, select
from ..jit.annotations import Ints, LongRows, Longs
from ..jit.decorators import allocating_entry_point, entry_point, inline, routine, subroutine
from ..jit.records import read, write
from ..meshing.transition_mask import Face
from ..sparse.block_index import Box
from .leaves import REQUEST, Octree, list_leaves
from .sampling import SampleCaches, grid_bounds
from .task import FACES, ChunkTask, box_of, box_over, grid_of

FACE_COUNT = len(FACES)


@inline
def bounds_row(request: int, face: int) -> int:
    """A table of bounds has the lowest and highest lattice z of the surface, over each face's grid in each column."""
    return request * FACE_COUNT + (Face.BOTTOM.value if face == Face.TOP else face)  # those two share a grid


@routine
def _surface_may_be_anywhere(code: Longs, box: Box, scratch: Ints) -> bool:
    selected, _ = select(code, Stage.VOLUME, Stage.VOLUME, box, scratch)
    anywhere = False
    for number in range(len(selected)):
        anywhere |= read(Operation, code, read(Selected, selected, number).operation).anywhere != 0
    return anywhere


@subroutine
def _crossed_faces(task: ChunkTask, request: int, bounds: LongRows) -> int:
    """Fine samples can show a surface that the chunk's own do not, so each face has bounds of its own."""
    bottom = task.z
    top = bottom + (task.cells << task.level)
    crossed = 0
    for face in range(FACE_COUNT):
        if (task.faces >> face) & 1:
            face_low = top if face == Face.TOP else bottom
            face_high = bottom if face == Face.BOTTOM else top
            row = bounds_row(request, face)
            if bounds[row, 0] <= face_high and face_low <= bounds[row, 1]:
                crossed |= 1 << face
    return crossed


@entry_point
def choose_chunks(code: Longs, tasks: LongRows, bounds: LongRows, scratch: Ints) -> int:
    """Keep the leaves and faces that the surface may cross, at the front, with their hashes. Returns how many."""
    scale = scale_in(code)
    count = 0
    request = -1
    column_is_edited = False
    for number in range(len(tasks)):
        task = read(ChunkTask, tasks, number)
        if request != tasks[number, REQUEST]:
            request = tasks[number, REQUEST]
            over = box_over(grid_of(task, Face.INTERIOR.value), scale)
            column_is_edited = _surface_may_be_anywhere(code, over, scratch)
        box = box_of(task, scale)
        is_edited = column_is_edited and _surface_may_be_anywhere(code, box, scratch)
        faces = task.faces if is_edited else _crossed_faces(task, request, bounds)
        if faces:
            faces |= 1 << Face.INTERIOR
            content = hash_in_box(code, Stage.PAINT, box, scratch)
            write(tasks, count, ChunkTask(task.x, task.y, task.z, task.level, task.cells, task.mask, faces, content))
            tasks[count, REQUEST] = request
            count += 1
    return count


@subroutine
def _face_bounds(code: Longs, caches: SampleCaches, task: ChunkTask, face: int, scratch: Ints) -> tuple[int, int]:
    # The columns of the finer chunks above or below cover such a face, and are needed anyway.
    is_level = face >> 1 == 2
    half = (task.cells << task.level) >> 1
    low, high = ENDLESS, -ENDLESS
    for quarter in range(4 if is_level else 1):
        x, y = task.x + (quarter & 1) * half, task.y + (quarter >> 1) * half
        finer = ChunkTask(x, y, 0, task.level - 1, task.cells, 0, 0, 0)
        grid = grid_of(finer, Face.INTERIOR.value) if is_level else grid_of(task, face)
        least, most = grid_bounds(code, caches, grid, scratch)
        low, high = min(low, least), max(high, most)
    return low, high


@routine
def _find_bounds(
    code: Longs, caches: SampleCaches, tasks: LongRows, cull: bool, bounds: LongRows, scratch: Ints
) -> None:
    request = -1
    known = 0
    for number in range(len(tasks)):
        task = read(ChunkTask, tasks, number)
        if request != tasks[number, REQUEST]:
            request = tasks[number, REQUEST]
            known = 0
        for face in range(FACE_COUNT):
            if ((task.faces & ~known) >> face) & 1:
                row = bounds_row(request, face)
                found = _face_bounds(code, caches, task, face, scratch) if cull else (-ENDLESS, ENDLESS)
                bounds[row, 0], bounds[row, 1] = found
        known |= task.faces


@allocating_entry_point
def plan_chunks(
    code: Longs, caches: SampleCaches, tree: Octree, requests: LongRows, cull: bool, scratch: Ints
) -> tuple[LongRows, int]:
    """Rows of tasks, and how many of them there are. Without `cull`, every leaf is one."""
    tasks = list_leaves(tree, requests)
    bounds = np.empty((len(requests) * FACE_COUNT, 2), np.int64)
    _find_bounds(code, caches, tasks, cull, bounds, scratch)
    return tasks, choose_chunks(code, tasks, bounds, scratch)
