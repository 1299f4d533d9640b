"""What is to be built, and where its samples lie."""

from typing import NamedTuple

from ..field.height.stage import Grid
from ..field.program import ENDLESS
from ..field.scale import Scale, to_position
from ..jit.annotations import Wide
from ..jit.decorators import inline, subroutine
from ..meshing.transition import face_shape
from ..meshing.transition_mask import Face
from ..sparse.block_index import Box

# The order in which a chunk's boxes of samples are meshed.
FACES = (Face.INTERIOR.value, *range(Face.INTERIOR))


class ChunkTask(NamedTuple):
    """Equal tasks on the same landscape give equal meshes."""

    x: int  # its first lattice point
    y: int
    z: int
    level: int
    cells: int
    mask: int
    faces: int  # a bit for each `Face` that has cells to mesh
    hash: Wide  # of all that the field does in it


@subroutine
def grid_of(task: ChunkTask, face: int) -> Grid:
    """The columns of the chunk's own samples, or of the fine ones of a face. Each has an apron of one."""
    stride = 1 << task.level
    if face == Face.INTERIOR:
        return Grid(task.x - stride, task.y - stride, stride, task.cells + 3, task.cells + 3)
    fine = stride >> 1
    size = task.cells << task.level
    x = task.x + size if face == Face.EAST else task.x
    y = task.y + size if face == Face.NORTH else task.y
    nx, ny, _ = face_shape(face, task.cells)
    return Grid(x - fine, y - fine, fine, nx, ny)


@subroutine
def run_of(task: ChunkTask, face: int) -> tuple[int, int]:
    """The z of the lowest samples in those columns, and how many each has."""
    stride = 1 << task.level
    if face == Face.INTERIOR:
        return task.z - stride, task.cells + 3
    z = task.z + (task.cells << task.level) if face == Face.TOP else task.z
    return z - (stride >> 1), face_shape(face, task.cells)[2]


@subroutine
def box_over(grid: Grid, scale: Scale) -> Box:
    """The positions of a grid's columns, at any height."""
    east, north = grid.x + (grid.nx - 1) * grid.stride, grid.y + (grid.ny - 1) * grid.stride
    x0, y0 = to_position(grid.x, scale), to_position(grid.y, scale)
    return Box(x0, y0, -ENDLESS, to_position(east, scale), to_position(north, scale), ENDLESS)


@inline
def box_of(task: ChunkTask, scale: Scale) -> Box:
    """The positions of all the samples that a chunk is made from."""
    x0, y0, _, x1, y1, _ = box_over(grid_of(task, Face.INTERIOR.value), scale)
    bottom = task.z - (1 << task.level)
    top = bottom + ((task.cells + 2) << task.level)
    return Box(x0, y0, to_position(bottom, scale), x1, y1, to_position(top, scale))
