"""From a chunk's samples to its packed mesh."""

import numpy as np

from ..field.height.stage import ROWS, SCRATCH_ROWS, SOIL_TOP
from ..field.material import stage as material
from ..field.material.stage import POINT_ROWS, Paint, layers_near, run_materials, run_paint
from ..field.program import scale_in
from ..field.volume.bands import band_words
from ..jit.annotations import FloatRows, IntRows, Ints, Longs
from ..jit.decorators import allocating_entry_point, inline, routine
from ..jit.memory import address_of, copy, flat, row_of, span_of, take
from ..meshing.regular import EDGES, mesh_regular, pack_signs, sign_shape
from ..meshing.transition import mesh_transition
from ..meshing.transition_mask import Face
from .edge_samples import read_edges
from .packed_mesh import new_mesh, set_present, views_at
from .sampling import SampleCaches, sample_box
from .task import FACES, ChunkTask, grid_of, run_of
from .vertex_attributes import RawVertices, find_surface_points, to_metres, write_normals

_VERTEX_WORDS = 10  # of `RawVertices`
_POINT_WORDS = material.SCRATCH_ROWS


@inline
def _most_vertices(cells: int) -> int:
    side, fine = cells + 1, 2 * cells + 1
    return 3 * side * side * side + 12 * fine * fine


@inline
def _most_corners(cells: int) -> int:
    return (15 * cells + 6 * 36) * cells * cells


def chunk_words(cells: int) -> int:
    """The scratch for the largest mesh that a chunk can have. Pages that are never touched cost nothing."""
    mesh = (_VERTEX_WORDS + POINT_ROWS + _POINT_WORDS) * _most_vertices(cells) + _most_corners(cells)
    columns = (2 * cells + 3) ** 2
    sampling = (ROWS + SCRATCH_ROWS) * columns + band_words(columns, 2 * cells + 3)
    return mesh + sampling + material.SURVEY_WORDS + 4 * (cells + 3) ** 3


@routine
def _mesh_interior(
    cells: int, samples: Ints, ids: Ints, places: FloatRows, corners: Ints, scratch: Ints
) -> tuple[int, int]:
    side = cells + 3
    signs, scratch = take(scratch, np.int64, sign_shape(cells + 1, cells + 1, cells + 1))
    reach, _ = take(scratch, np.int64, (EDGES,))
    pack_signs(samples, (side, side, side), 1, signs)
    return mesh_regular(signs, cells + 1, ids, places, corners, reach)


@routine
def _mesh_faces(
    code: Longs, caches: SampleCaches, task: ChunkTask, raw: RawVertices, corners: Ints, scratch: Ints
) -> tuple[int, int, int]:
    """Returns the numbers of regular vertices, of all vertices and of corners."""
    side = task.cells + 1
    ids, scratch = take(scratch, np.int32, (3 * side * side * side,))
    regular = vertices = count = 0
    for face in FACES:
        if not (task.faces >> face) & 1:
            continue
        grid = grid_of(task, face)
        columns, rest = take(scratch, np.int32, (ROWS, grid.nx * grid.ny))
        samples, rest = take(rest, np.int32, (grid.nx * grid.ny, run_of(task, face)[1]))
        sample_box(code, caches, task, face, columns, samples, rest)
        start = vertices
        if face == Face.INTERIOR:
            vertices, count = _mesh_interior(task.cells, flat(samples), ids, raw.places, corners, rest)
            regular = vertices
        else:
            vertices, count = mesh_transition(
                face, task.cells, flat(samples), ids, raw.places, corners, start, count, rest
            )
        read_edges(task, face, flat(samples), row_of(columns, SOIL_TOP), raw, start, vertices, rest)
    return regular, vertices, count


@allocating_entry_point
def paint_mesh(code: Longs, address: int, surface: IntRows, scratch: Ints) -> None:
    """Fill in the paint of the packed mesh at an address."""
    mesh = views_at(address)
    if mesh.header.layers:
        # Room for all 32 layers on the largest chunk would be too much to set aside.
        words = (len(mesh.paint) + _POINT_WORDS) * (surface.shape[1] + 16) + 8 * len(code) + material.SURVEY_WORDS
        room = scratch if words <= len(scratch) else np.empty(words, np.int32)
        set_present(address, run_paint(code, Paint(surface, mesh.header.layers, mesh.paint), room))


@allocating_entry_point
def build_chunk(code: Longs, caches: SampleCaches, task: ChunkTask, scratch: Ints) -> Ints:
    most = _most_vertices(task.cells)
    places, scratch = take(scratch, np.float32, (most, 3))
    steps, scratch = take(scratch, np.int32, (most, 3))
    gradients, scratch = take(scratch, np.int32, (3, most))
    depths, scratch = take(scratch, np.int32, (most,))
    corners, scratch = take(scratch, np.int32, (_most_corners(task.cells),))
    raw = RawVertices(places, steps, gradients, depths)
    regular, vertices, count = _mesh_faces(code, caches, task, raw, corners, scratch)
    if not count:
        return new_mesh(0, 0, task.level, 0)
    scale = scale_in(code)
    surface, scratch = take(scratch, np.int32, (POINT_ROWS, vertices))
    find_surface_points(task, scale, regular, raw, surface)
    words = new_mesh(vertices, count // 3, task.level, layers_near(code, surface, scratch))
    mesh = views_at(address_of(words))
    copy(span_of(corners, 0, count), mesh.triangles)
    write_normals(gradients, mesh.normals)
    to_metres(task, scale.voxel_size, regular, steps, mesh.origin, mesh.positions)
    run_materials(code, surface, mesh.climate, scratch)
    paint_mesh(code, address_of(words), surface, scratch)
    return words
