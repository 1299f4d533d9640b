"""Regular cells: marching cubes that visits only the cells which the surface crosses.

Signs are packed along z, so a whole row of edges or cells is tested with one XOR. Each word holds
the 64 samples of 63 cells, so no cell straddles two words.
"""

import numpy as np

from ..base.arrays import Array
from ..jit.decorators import inline, subroutine
from ..jit.intrinsics import SIGN_LANES, count_bits, lowest_bit, negative_lanes, prefetch, unfinite_lanes
from ..jit.memory import address_of, constant, row_of, span_of
from .tables import regular_cases, regular_edges
from .vertices import EDGE_STEPS, crossing, write_normal

WORD_CELLS = 63
_U = np.uint64
Shape = tuple[int, int, int]
EDGES = 12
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


@subroutine
def pack_signs(samples: Array, shape: Shape, apron: int, signs: Array) -> tuple[int, int, bool]:
    """Set the bits of the solid samples. Returns the vertices, the crossed cells and if all are finite.

    `samples` is a flat [x, y, z] array, whose outer `apron` layers serve the normals only.
    """
    nx, ny, words = signs.shape
    nz = shape[2] - 2 * apron
    unfinite = 0
    for x in range(nx):
        for y in range(ny):
            row = ((x + apron) * shape[1] + y + apron) * shape[2] + apron
            for word in range(words):
                start = row + word * WORD_CELLS
                count = min(nz - word * WORD_CELLS, 64)
                bits, done = 0, 0
                while done + SIGN_LANES <= count:
                    bits |= negative_lanes(samples, start + done) << done
                    unfinite |= unfinite_lanes(samples, start + done)
                    done += SIGN_LANES
                for bit in range(done, count):
                    value = samples[_U(start + bit)]
                    bits |= int(value < 0) << bit
                    unfinite |= int(value - value != 0)
                signs[x, y, word] = bits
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
    return vertices, cells, unfinite == 0


@inline
def _add_vertex(samples: Array, shape: Shape, apron: int, x: int, y: int, z: int, axis: int, position: Array) -> int:
    near = ((x + apron) * shape[1] + y + apron) * shape[2] + z + apron
    t = crossing(samples[_U(near)], samples[_U(near + (shape[1] * shape[2], shape[2], 1)[axis])])
    position[0], position[1], position[2] = x, y, z
    position[axis] += np.float32(t) * np.float32(1 / EDGE_STEPS)
    return t


@inline
def _plane_vertices(
    samples: Array,
    shape: Shape,
    apron: int,
    signs: Array,
    x: int,
    ids: Array,
    positions: Array,
    normals: Array | None,
    count: int,
) -> int:
    nz = shape[2] - 2 * apron
    for y in range(signs.shape[1]):
        for word in range(signs.shape[2]):
            crossed = _crossed_edges(signs, x, y, word, nz - word * WORD_CELLS)
            if crossed[0] | crossed[1] | crossed[2]:
                # The surface will be about here two planes on, by when a large volume has left the cache.
                ahead = (
                    ((x + 2) * shape[1] + y) * shape[2]
                    + word * WORD_CELLS
                    + lowest_bit(crossed[0] | crossed[1] | crossed[2])
                )
                prefetch(address_of(samples) + ahead * samples.itemsize)
                for axis in range(3):
                    bits = crossed[axis]
                    while bits:
                        z = word * WORD_CELLS + lowest_bit(bits)
                        bits &= bits - 1
                        ids[_U((y * nz + z) * 3 + axis)] = count
                        t = _add_vertex(samples, shape, apron, x, y, z, axis, row_of(positions, count))
                        if normals is not None:
                            write_normal(samples, shape, x, y, z, axis, t, row_of(normals, count))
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
                for corner in range(0, row[0], 3):
                    for side in range(3):
                        corners[_U(count + side)] = ids[_U(cell + reach[row[_U(corner + side + 1)]])]
                    count += 3
    return count


@subroutine
def mesh_regular(
    samples: Array,
    shape: Shape,
    apron: int,
    signs: Array,
    ids: Array,
    positions: Array,
    normals: Array | None,
    corners: Array,
    reach: Array,
) -> int:
    """Write the vertices, in cells, and the triangles' corners. Returns the number of corners.

    `ids` is flat [x, y, z, axis] and takes the vertex on each edge. It may hold just two planes of x.
    `normals` is None where there is an apron: chunks find theirs later, in integers. `reach` is scratch for the EDGES.
    """
    nx = signs.shape[0]
    ny = signs.shape[1]
    nz = shape[2] - 2 * apron
    plane = ny * nz * 3
    planes = len(ids) // plane
    vertices = count = 0
    for x in range(nx):
        own = span_of(ids, x % planes * plane, plane)
        vertices = _plane_vertices(samples, shape, apron, signs, x, own, positions, normals, vertices)
        if x:
            for number in range(len(reach)):
                edge = row_of(_edges(), number)
                reach[number] = (x - 1 + edge[0]) % planes * plane + (edge[1] * nz + edge[2]) * 3 + edge[3]
            count = _slab_triangles(signs, x - 1, nz, ids, reach, corners, count)
    return count
