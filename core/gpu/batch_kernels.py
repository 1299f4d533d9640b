"""What the CPU does for a batch on the GPU: describing its boxes, and packing what comes back."""

import numpy as np

from ..chunks.extract import paint_mesh
from ..chunks.leaves import REQUEST
from ..chunks.packed_mesh import new_mesh, views_at
from ..chunks.plan import bounds_row
from ..chunks.task import FACES, ChunkTask, box_over, grid_of, run_of
from ..chunks.vertex_attributes import to_metres
from ..field.height.stage import Grid
from ..field.material.stage import CLIMATE_ROWS, NORMAL_Z, POINT_ROWS, layers_near, run_materials
from ..field.program import is_surveyed, scale_in
from ..field.scale import Scale, to_position
from ..field.selection import SELECTED_WORDS, select
from ..jit.annotations import IntRows, Ints, LongRows, Longs
from ..jit.decorators import allocating_entry_point, routine, subroutine
from ..jit.intrinsics import count_bits
from ..jit.memory import address_of, array_at, clear, copy, row_of, span_of, take
from ..jit.records import read, write
from ..sparse.block_index import Box
from .records import BOX_WORDS, BoxRecord, DispatchHeader

VERTEX_WORDS = 6 + CLIMATE_ROWS  # in the output: steps, normal and climate
SURFACE_ROWS = NORMAL_Z + 1
_FIRST_STEP, _END_STEP = map(BoxRecord._fields.index, ("first_step", "end_step"))


@allocating_entry_point
def list_boxes(tasks: LongRows) -> LongRows:
    """A `BoxRecord` for each face of each task, filled in as far as its `grid`."""
    count = 0
    for number in range(len(tasks)):
        count += count_bits(read(ChunkTask, tasks, number).faces)
    boxes = np.empty((count, BOX_WORDS), np.int64)
    clear(boxes)
    count = 0
    for number in range(len(tasks)):
        task = read(ChunkTask, tasks, number)
        for face in FACES:
            if (task.faces >> face) & 1:
                bottom, depth = run_of(task, face)
                grid = bounds_row(tasks[number, REQUEST], face)
                x, y, stride, nx, ny = grid_of(task, face)
                write(
                    boxes,
                    count,
                    (task.x, task.y, task.z, task.level, task.mask, face, x, y, stride, nx, ny, depth, bottom, grid),
                )
                count += 1
    return boxes


@subroutine
def _positions(box: BoxRecord, scale: Scale) -> Box:
    x0, y0, _, x1, y1, _ = box_over(Grid(box.grid_x, box.grid_y, box.stride, box.nx, box.ny), scale)
    top = box.bottom + (box.nz - 1) * box.stride
    return Box(x0, y0, to_position(box.bottom, scale), x1, y1, to_position(top, scale))


@routine
def _select(code: Longs, first: int, last: int, boxes: LongRows, steps: LongRows, scratch: Ints) -> int:
    """Count the operations, and list them if there is room."""
    count = 0
    for number in range(len(boxes)):
        selected, _ = select(code, first, last, _positions(read(BoxRecord, boxes, number), scale_in(code)), scratch)
        if count + len(selected) <= len(steps):
            copy(selected, span_of(steps, count, len(selected)))
        boxes[number, _FIRST_STEP] = count
        count += len(selected)
        boxes[number, _END_STEP] = count
    return count


@allocating_entry_point
def select_steps(code: Longs, first: int, last: int, boxes: LongRows, scratch: Ints) -> LongRows:
    """The operations from one stage to another that act in each box, whose record is told where they are."""
    steps = np.empty((_select(code, first, last, boxes, span_of(boxes, 0, 0), scratch), SELECTED_WORDS), np.int64)
    _select(code, first, last, boxes, steps, scratch)
    return steps


@subroutine
def _copy_rows(rows: IntRows, start: int, target: IntRows) -> None:
    for row in range(len(target)):
        copy(span_of(row_of(rows, row), start, target.shape[1]), row_of(target, row))


@allocating_entry_point
def _pack_chunk(
    code: Longs, task: ChunkTask, own: BoxRecord, last: BoxRecord, header: DispatchHeader, output: Ints, scratch: Ints
) -> Ints:
    """Pack one chunk's mesh from the GPU's output, given its first and last boxes."""
    start = own.first_vertex
    vertices = last.first_vertex + last.vertices - start
    corners = last.first_corner + last.corners - own.first_corner
    if not corners:
        return new_mesh(0, 0, task.level, 0)
    total = header.vertices
    surface, scratch = take(scratch, np.int32, (POINT_ROWS, vertices))
    layers = 0
    if header.surface:
        points = array_at(address_of(output) + 4 * header.surface, np.int32, (SURFACE_ROWS, total))
        _copy_rows(points, start, span_of(surface, 0, SURFACE_ROWS))
        layers = layers_near(code, surface, scratch)
    words = new_mesh(vertices, corners // 3, task.level, layers)
    mesh = views_at(address_of(words))
    steps = array_at(address_of(output) + 12 * start, np.int32, (vertices, 3))
    to_metres(task, scale_in(code).voxel_size, own.vertices, steps, mesh.origin, mesh.positions)
    copy(span_of(output, 3 * (total + start), 3 * vertices), mesh.normals)
    if is_surveyed(code):
        clear(span_of(surface, SURFACE_ROWS, POINT_ROWS - SURFACE_ROWS))
        run_materials(code, surface, mesh.climate, scratch)
    else:
        climate = array_at(address_of(output) + 4 * 6 * total, np.int32, (CLIMATE_ROWS, total))
        _copy_rows(climate, start, array_at(address_of(mesh.climate), np.int32, mesh.climate.shape))
    copy(span_of(output, own.first_corner, corners), mesh.triangles)
    paint_mesh(code, address_of(words), surface, scratch)
    return words


@allocating_entry_point
def pack_chunks(
    code: Longs, tasks: LongRows, boxes: LongRows, header: DispatchHeader, output: Ints, addresses: Longs, scratch: Ints
) -> list[Ints]:
    """A packed mesh for each task, whose address is noted too."""
    packed = []
    first = 0
    for number in range(len(tasks)):
        task = read(ChunkTask, tasks, number)
        last = first + count_bits(task.faces) - 1
        words = _pack_chunk(
            code, task, read(BoxRecord, boxes, first), read(BoxRecord, boxes, last), header, output, scratch
        )
        addresses[number] = address_of(words)
        packed.append(words)
        first = last + 1
    return packed
