"""The records that tell the GPU's kernels what to work on. Offsets count the words of their own buffer."""

from typing import NamedTuple

from ..base.units import MAX_HEIGHT_VOXELS

WORKGROUP = 64
BOUNDS_BIAS = 2 * MAX_HEIGHT_VOXELS  # makes both bounds of a grid positive


class DispatchHeader(NamedTuple):
    """Heads the batch. The boxes follow it, and then the operations selected for them."""

    cells: int
    steps: int  # where those operations start
    vertices: int
    surface: int  # where the surface points go in the output; 0 where none are wanted


class BoxRecord(NamedTuple):
    """A chunk's own samples, or the fine ones of one of its faces."""

    x: int  # of its chunk
    y: int
    z: int
    level: int
    mask: int
    face: int
    grid_x: int
    grid_y: int
    stride: int
    nx: int
    ny: int
    nz: int
    bottom: int
    grid: int  # its row in the table of bounds; boxes that share it share their table of columns
    first_step: int
    end_step: int
    table: int
    samples: int
    rows: int
    own_rows: int  # those of the chunk's own box
    # Known once its cells are counted.
    vertices: int
    corners: int
    first_vertex: int
    chunk_vertex: int
    first_corner: int


HEADER_WORDS, BOX_WORDS = len(DispatchHeader._fields), len(BoxRecord._fields)
