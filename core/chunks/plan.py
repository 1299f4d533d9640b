"""Which chunks of a column can have a surface, and what each is made from. Both backends follow this."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from ..field.edits.shape_stack import ShapeStage
from ..field.snapshot import NO_EDITS, EditHashes, Field
from ..meshing.transition import face_shape
from ..meshing.transition_mask import ANY_FACE, FACE_BITS
from .extract import OWN
from .keys import column_place
from .vertex_attributes import ChunkCoords


class Grid(NamedTuple):
    """A rectangle of lattice columns."""

    x: int
    y: int
    stride: int
    nx: int
    ny: int

    @property
    def corners(self) -> tuple[int, int, int, int]:
        return self.x, self.y, self.x + (self.nx - 1) * self.stride, self.y + (self.ny - 1) * self.stride


class ChunkTask(NamedTuple):
    coords: ChunkCoords
    faces: list[int]  # those that need transition cells
    hashes: EditHashes
    cache_key: Hashable  # equal recipes on the same ground give equal meshes


# The lattice heights between which a column's surface stays, over its own grid or that of a face.
Bounds = Callable[[int, int], tuple[int, int]]


def grid_of(column: int, cells: int, face: int) -> Grid:
    level, x, y = column_place(column)
    stride, size = 1 << level, cells << level
    if face == OWN:
        return Grid(x * size - stride, y * size - stride, stride, cells + 3, cells + 3)
    fine = stride // 2
    nx, ny, _ = face_shape(face, cells)
    return Grid((x + (face == 1)) * size - fine, (y + (face == 3)) * size - fine, fine, nx, ny)


def run_of(coords: ChunkCoords, face: int) -> tuple[int, int]:
    """The z of a box's lowest samples, and how many it has up each column."""
    if face == OWN:
        return coords.z - coords.stride, coords.cells + 3
    return coords.z + (face == 5) * (coords.cells << coords.level) - coords.stride // 2, face_shape(face, coords.cells)[
        2
    ]


def tasks_of(field: Field, cells: int, column: int, masks: dict[int, int], bounds: Bounds) -> list[ChunkTask]:
    """The chunks to build, among those of a column at these z and with these masks."""
    if not masks:
        return []
    level, x, y = column_place(column)
    stride, size = 1 << level, cells << level
    x0 = x * size - stride
    y0 = y * size - stride
    x1 = (x + 1) * size + stride
    y1 = (y + 1) * size + stride
    whole = field.hashes((x0, y0, min(masks) * size - stride), (x1, y1, (max(masks) + 1) * size + stride))
    layered = whole.bricks is not None or bool(whole.shapes)
    low, high = bounds(column, OWN)
    tasks = []
    for z, mask in masks.items():
        bottom = z * size
        hashes = whole
        certain = False
        if layered:
            hashes = field.hashes((x0, y0, bottom - stride), (x1, y1, bottom + size + stride))
            certain = hashes.bricks is not None or bool(field.edits.shapes.at(ShapeStage.VOLUME, hashes.shapes))
        faces = []
        for face, bit in enumerate(FACE_BITS) if mask & ANY_FACE else ():
            if mask & bit:
                # Fine samples can show a surface that the chunk's own do not, so they have their own bounds.
                least, most = bounds(column, face)
                if certain or (least <= bottom + size * (face != 4) and bottom + size * (face == 5) <= most):
                    faces.append(face)
        if certain or faces or (low <= bottom + size and bottom <= high):
            coords = ChunkCoords(x * size, y * size, bottom, level, cells, mask)
            tasks.append(
                ChunkTask(coords, faces, hashes, coords if hashes is NO_EDITS else (coords, field.content_hash(hashes)))
            )
    return tasks
