"""Reading a shape's grids, in integers.

A grid's samples are 2^shift position units apart, and its first is sample `low` of the whole map.
"""

from ...base.arrays import Array
from ...base.units import HEIGHT_METRE, METRE
from ...jit.decorators import inline_llvm, kernel
from ..height.stage import HEIGHT, POS_X, POS_Y, UNFLATTENED, Scale, to_field, to_position
from ..material.biomes import POINT_X, POINT_Y, POINT_Z

LEVEL, WEIGHT, PAINT_PLANE = range(3)  # planes of a grid of heights; only one with a layer has a COVER
FULL = 1 << 12  # of a weight or a cover
CELL = 256  # in a grid of distances
FAR = 32_767  # a distance that has no effect
_SET, _RAISE, _LOWER = range(3)
Low = tuple[int, int, int]


@inline_llvm
def _place(position: int, low: int, shift: int, count: int) -> tuple[int, int]:
    """The cell along one axis, or -1 outside the grid, and the place within it in 12 bits."""
    cell = (position >> shift) - low
    return cell if 0 <= cell < count - 1 else -1, ((position << 12) >> shift) & 4095


@inline_llvm
def _mix(a: int, b: int, t: int) -> int:
    return a + (((b - a) * t) >> 12)


@inline_llvm
def _bilinear(plane: Array, x: int, y: int, u: int, v: int) -> int:
    return _mix(_mix(plane[x, y], plane[x, y + 1], v), _mix(plane[x + 1, y], plane[x + 1, y + 1], v), u)


@inline_llvm
def _distance(grid: Array, x: int, y: int, z: int, u: int, v: int, w: int) -> int:
    a, b, c, d = grid[x, y], grid[x, y + 1], grid[x + 1, y], grid[x + 1, y + 1]
    if max(a[z], b[z], c[z], d[z], a[z + 1], b[z + 1], c[z + 1], d[z + 1]) == FAR:
        return FAR
    west = _mix(_mix(a[z], a[z + 1], w), _mix(b[z], b[z + 1], w), v)
    return _mix(west, _mix(_mix(c[z], c[z + 1], w), _mix(d[z], d[z + 1], w), v), u)


@kernel
def blend_heights(grid: Array, low: Low, shift: int, operation: int, columns: Array) -> None:
    for i in range(columns.shape[1]):
        x, u = _place(columns[POS_X, i], low[0], shift, grid.shape[1])
        y, v = _place(columns[POS_Y, i], low[1], shift, grid.shape[2])
        if x >= 0 and y >= 0:
            rise = _bilinear(grid[LEVEL], x, y, u, v) - columns[HEIGHT, i]
            weight = _bilinear(grid[WEIGHT], x, y, u, v)
            if operation == _SET or (rise > 0) == (operation == _RAISE):
                columns[HEIGHT, i] += (rise * weight) >> 12
                # Overhangs give way over the first metres of a change, or they would end in a step.
                calm = weight if operation == _SET else (weight * min(abs(rise), 4 * HEIGHT_METRE)) >> 16
                columns[UNFLATTENED, i] = (columns[UNFLATTENED, i] * (FULL - calm)) >> 12


@kernel
def blend_distances(
    grid: Array,
    low: Low,
    shift: int,
    sign: int,
    blend: int,
    scale: Scale,
    columns: Array,
    bottoms: Array,
    stride: int,
    samples: Array,
) -> None:
    """Join a shape to the samples with a smooth minimum, or with a `sign` of -1 cut it out of them."""
    soft = max(to_field(blend, scale), 1)
    for column in range(len(samples)):
        x, u = _place(columns[POS_X, column], low[0], shift, grid.shape[0])
        y, v = _place(columns[POS_Y, column], low[1], shift, grid.shape[1])
        for k in range(samples.shape[1] if x >= 0 and y >= 0 else 0):
            z, w = _place(to_position(bottoms[column % len(bottoms)] + k * stride, scale), low[2], shift, grid.shape[2])
            stored = _distance(grid, x, y, z, u, v, w) if z >= 0 else FAR
            if stored != FAR:
                ground = sign * samples[column, k]
                shape = to_field((stored << shift) >> 8, scale)
                overlap = max(soft - abs(ground - shape), 0)
                samples[column, k] = sign * (min(ground, shape) - overlap * overlap // (4 * soft))


@kernel
def cover_on_ground(grid: Array, low: Low, shift: int, operation: int, surface: Array, cover: Array) -> None:
    for i in range(len(cover)):
        x, u = _place(surface[POINT_X, i], low[0], shift, grid.shape[1])
        y, v = _place(surface[POINT_Y, i], low[1], shift, grid.shape[2])
        if x >= 0 and y >= 0:
            # Ground that a shape which only raises, or only lowers, has left alone is not painted.
            above = surface[POINT_Z, i] / METRE - _bilinear(grid[LEVEL], x, y, u, v) / HEIGHT_METRE
            spared = (0.0, above, -above)[operation] * METRE / (1 << shift)
            cover[i] = _bilinear(grid[PAINT_PLANE], x, y, u, v) * min(max(1.5 - spared, 0), 1)


@kernel
def cover_near_surface(grid: Array, low: Low, shift: int, reach: float, surface: Array, cover: Array) -> None:
    for i in range(len(cover)):
        x, u = _place(surface[POINT_X, i], low[0], shift, grid.shape[0])
        y, v = _place(surface[POINT_Y, i], low[1], shift, grid.shape[1])
        z, w = _place(surface[POINT_Z, i], low[2], shift, grid.shape[2])
        if x >= 0 and y >= 0 and z >= 0:
            cover[i] = FULL * min(max(1.5 - _distance(grid, x, y, z, u, v, w) / reach, 0), 1)
