"""Regular cells: marching cubes that visits only the cells which the surface crosses.

Signs are packed along z, so a whole row of edges or cells is tested with one XOR. Each word holds
the 64 samples of 63 cells, so no cell straddles two words.
"""

import numpy as np

from ..base.arrays import Array
from ..jit.decorators import inline, subroutine
from ..jit.intrinsics import SIGN_LANES, count_bits, lowest_bit, negative_lanes, nonfinite_lanes
from ..jit.memory import constant, row_of, span_of
from .tables import regular_cases, regular_edges
from .vertices import start_vertex

WORD_CELLS = 63
_U = np.uint64
Shape = tuple[int, int, int]
EDGES = 12
_USUAL_CORNERS = 6  # few cells have more
_cases, _edges = constant(regular_cases), constant(regular_edges)


@inline
def sign_shape(nx: int, ny: int, nz: int) -> Shape:
    return nx, ny, (nz + WORD_CELLS - 1) // WORD_CELLS


@inline
def _first(count: int) -> int:
    """A mask of the first `count` bits, at most WORD_CELLS of them."""
    return ~(-1 << min(count, WORD_CELLS))


@inline
def _crossed_edges(signs: Array, x: int, y: int, word: int, left: int) -> tuple[int, int, int]:
    """The crossed edges that start in a word, along x, y and z. `left` samples remain in its row."""
    here = signs[x, y, word]
    east = signs[min(x + 1, signs.shape[0] - 1), y, word]
    north = signs[x, min(y + 1, signs.shape[1] - 1), word]
    return (here ^ east) & _first(left), (here ^ north) & _first(left), (here ^ (here >> 1)) & _first(left - 1)


@inline
def _crossed_cells(a: int, b: int, c: int, d: int, left: int) -> int:
    some, every = a | b | c | d, a & b & c & d
    return (some | (some >> 1)) & ~(every & (every >> 1)) & _first(left - 1)


@inline
def _read_signs(samples: Array, start: int, count: int) -> tuple[int, int]:
    """A bit for each of up to 64 samples that is solid, and bits that are set if any is not finite."""
    if start + count < SIGN_LANES:
        bits = unfinite = 0
        for bit in range(count):
            value = samples[start + bit]
            bits |= int(value < 0) << bit
            unfinite |= int(value - value != 0)
        return bits, unfinite
    # Two reads that overlap cover any count. With few samples, they begin before the first.
    last = start + count - SIGN_LANES
    first = min(start, last)
    early = start - first
    bits = (negative_lanes(samples, first) | (negative_lanes(samples, last) << (last - first))) >> early
    return bits, nonfinite_lanes(samples, first) | nonfinite_lanes(samples, last)


@subroutine
def pack_signs(samples: Array, shape: Shape, apron: int, signs: Array) -> bool:
    """Set the bits of the solid samples. Returns whether all are finite.

    `samples` is a flat [x, y, z] array, whose outer `apron` layers serve the normals only.
    """
    nx, ny, words = signs.shape
    nz = shape[2] - 2 * apron
    any_unfinite = 0
    for x in range(nx):
        for y in range(ny):
            row = ((x + apron) * shape[1] + y + apron) * shape[2] + apron
            for word in range(words):
                bits, unfinite = _read_signs(samples, row + word * WORD_CELLS, min(nz - word * WORD_CELLS, 64))
                signs[x, y, word] = bits
                any_unfinite |= unfinite
    return any_unfinite == 0


@subroutine
def count_crossings(signs: Array, nz: int) -> tuple[int, int]:
    """The number of vertices, and at least that of the crossed cells."""
    nx, ny, words = signs.shape
    vertices = cells = 0
    for x in range(nx):
        for y in range(ny):
            east, north = min(x + 1, nx - 1), min(y + 1, ny - 1)
            for word in range(words):
                left = nz - word * WORD_CELLS
                a, b, c = _crossed_edges(signs, x, y, word, left)
                vertices += count_bits(a) + count_bits(b) + count_bits(c)
                a = signs[x, y, word]
                b = signs[east, y, word]
                c = signs[x, north, word]
                d = signs[east, north, word]
                cells += count_bits(_crossed_cells(a, b, c, d, left))
    return vertices, cells


@inline
def _plane_vertices(signs: Array, x: int, nz: int, ids: Array, positions: Array, count: int) -> int:
    for y in range(signs.shape[1]):
        for word in range(signs.shape[2]):
            along_x, along_y, along_z = _crossed_edges(signs, x, y, word, nz - word * WORD_CELLS)
            while along_x | along_y | along_z:
                # One loop for all three axes has one end for the CPU to mispredict.
                axis = int(along_x == 0) + int(along_x | along_y == 0)
                bits = along_x if along_x else along_y if along_y else along_z
                along_z &= along_z - int(axis == 2)
                along_y &= along_y - int(axis == 1)
                along_x &= along_x - 1
                z = word * WORD_CELLS + lowest_bit(bits)
                ids[_U((y * nz + z) * 3 + axis)] = count
                start_vertex(x, y, z, axis, row_of(positions, count))
                count += 1
    return count


@inline
def _slab_triangles(signs: Array, x: int, nz: int, ids: Array, reach: Array, corners: Array, count: int) -> int:
    for y in range(signs.shape[1] - 1):
        for word in range(signs.shape[2]):
            a = signs[x, y, word]
            b = signs[x + 1, y, word]
            c = signs[x, y + 1, word]
            d = signs[x + 1, y + 1, word]
            bits = _crossed_cells(a, b, c, d, nz - word * WORD_CELLS)
            while bits:
                bit = lowest_bit(bits)
                bits &= bits - 1
                # Each row gives two bits, below and above; the product moves the upper one up by 3.
                case = ((((a >> bit) & 3) * 9) & 17) | (((((b >> bit) & 3) * 9) & 17) << 1)
                case |= (((((c >> bit) & 3) * 9) & 17) << 2) | (((((d >> bit) & 3) * 9) & 17) << 3)
                row = row_of(_cases(), case)
                cell = (y * nz + word * WORD_CELLS + bit) * 3
                # Writing a few too many, which the next cell overwrites, is cheaper than a mispredicted branch.
                for corner in range(_USUAL_CORNERS):
                    corners[_U(count + corner)] = ids[_U(cell + reach[_U(row[corner + 1])])]
                for corner in range(_USUAL_CORNERS, row[0]):
                    corners[_U(count + corner)] = ids[_U(cell + reach[_U(row[_U(corner + 1)])])]
                count += row[0]
    return count


@subroutine
def mesh_regular(signs: Array, nz: int, ids: Array, positions: Array, corners: Array, reach: Array) -> tuple[int, int]:
    """Put each vertex in the middle of its edge, and write the triangles' corners. Returns how many of each.

    `ids` is flat [x, y, z, axis] and takes the vertex on each edge. It may hold just two planes of x.
    `reach` is scratch for the EDGES.
    """
    plane = signs.shape[1] * nz * 3
    planes = len(ids) // plane
    vertices = count = 0
    for x in range(signs.shape[0]):
        vertices = _plane_vertices(signs, x, nz, span_of(ids, x % planes * plane, plane), positions, vertices)
        if x:
            for number in range(len(reach)):
                edge = row_of(_edges(), number)
                reach[number] = (x - 1 + edge[0]) % planes * plane + (edge[1] * nz + edge[2]) * 3 + edge[3]
            count = _slab_triangles(signs, x - 1, nz, ids, reach, corners, count)
    return vertices, count
