"""Where passages meet each other or a cliff, a sliver of rock can be left in the air. This finds and removes them."""

import functools
import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from ..base.arrays import Array
from ..base.progress import counted
from ..base.units import METRE
from ..field.caves import network as table
from ..field.caves.network import CaveNetwork
from ..field.ground import heights_at
from ..field.snapshot import Field
from ..jit.annotations import IntRows, Ints
from ..jit.decorators import allocating_entry_point, subroutine
from ..jit.memory import span_of
from ..settings.resolution import Resolution
from ..settings.streaming import default_threads
from ..water.nearest import nearest_rows

_MARGIN, _CLIFF_MARGIN = 5, 20  # metres around each run
_SIDES = np.array([[-1], [1]])
_TILE = 48
_ROUNDS = 3
_HELD = 2**31 - 1
_MOST_PIECES = 256  # in one box
_SPARE = 0.4  # metres of a ball beyond the samples that it is to clear


@subroutine
def _mark_held(column: Ints) -> None:
    """Most rock reaches straight up or down to the end of the box, and needs no search."""
    for first, step in (0, 1), (len(column) - 1, -1):
        at = first
        while 0 <= at < len(column) and column[at] < 0:
            column[at] = _HELD
            at += step


@subroutine
def _clear_piece(values: Ints, shape: tuple[int, int, int], start: int, stack: Ints, bounds: Ints) -> bool:
    """Turn the solid samples that are joined to one into air, and note their bounds. True if nothing holds them."""
    strides = shape[1] * shape[2], shape[2], 1
    for axis in range(3):
        bounds[axis], bounds[3 + axis] = shape[axis], 0
    values[start], stack[0] = 0, start
    count = 1
    is_loose = True
    while count:
        count -= 1
        at = stack[count]
        for axis in range(3):
            place = at // strides[axis] % shape[axis]
            bounds[axis], bounds[3 + axis] = min(bounds[axis], place), max(bounds[3 + axis], place)
            for step in -1, 1:
                other = at + step * strides[axis]
                if not 0 <= place + step < shape[axis] or values[other] == _HELD:
                    is_loose = False
                elif values[other] < 0:
                    values[other], stack[count] = 0, other
                    count += 1
    return is_loose


@allocating_entry_point
def find_loose_pieces(values: Ints, shape: tuple[int, int, int], pieces: IntRows) -> int:
    """Fill in the bounds of those that reach no side of a box of samples, which this spoils. Returns how many."""
    for start in range(0, len(values), shape[2]):
        _mark_held(span_of(values, start, shape[2]))
    stack = np.empty(len(values), np.int32)
    count = 0
    for start in range(len(values)):
        if values[start] < 0 and count < len(pieces):
            count += _clear_piece(values, shape, start, stack, pieces[count])
    return count


def _pieces_in_box(field: Field, box: Array) -> Array:
    (x, y, z), (nx, ny, nz) = box[0].tolist(), (box[1] - box[0]).tolist()
    pieces = np.empty((_MOST_PIECES, 6), np.int32)
    count = find_loose_pieces(field.sample_grid((x, y, z), (nx, ny, nz)).ravel(), (nx, ny, nz), pieces)
    return pieces[:count] + np.tile(box[0], 2)


def _pieces_in(field: Field, boxes: Array) -> Array:
    """(n, 2, 3), in metres."""
    with ThreadPoolExecutor(default_threads(), "karst-caves") as threads:
        results = threads.map(functools.partial(_pieces_in_box, field), boxes)
        try:
            found = [next(results) for _ in counted(boxes)]
        finally:
            threads.shutdown(cancel_futures=True)  # for a search that is stopped
    return np.unique(np.concatenate([np.zeros((0, 6), np.int64), *found]), axis=0).reshape(-1, 2, 3)


def _cliffs_near(field: Field, boxes: Array) -> Array:
    """Boxes around the steep ground near some others. An undercut cliff can have slivers of its own."""
    spans: dict[tuple[int, ...], tuple[int, int]] = {}
    for low, high in (boxes + _SIDES * _CLIFF_MARGIN).tolist():
        for tile in itertools.product(*(range(low[axis] // _TILE, high[axis] // _TILE + 1) for axis in (0, 1))):
            bottom, top = spans.get(tile, (low[2], high[2]))
            spans[tile] = min(bottom, low[2]), max(top, high[2])
    corners = np.reshape(list(spans), (-1, 2)) * _TILE
    heights = heights_at(field, corners[:, None] + np.mgrid[0:_TILE:7j, 0:_TILE:7j].reshape(2, -1).T)
    bottoms, tops = np.reshape(list(spans.values()), (-1, 2)).T
    bottoms, tops = np.clip(heights.min(axis=1), bottoms, tops), np.clip(heights.max(axis=1), bottoms, tops)
    found = np.stack([np.column_stack([corners, bottoms]), np.column_stack([corners + _TILE, tops])], axis=1)
    return found[tops - bottoms > _TILE / 2].astype(np.int64)


def _balls_around(pieces: Array, sections: Array) -> Array:
    rows = np.zeros((len(pieces), table.SECTION_COLUMNS), np.int32)
    rows[:, :3] = pieces.mean(axis=1) * METRE
    radii = np.linalg.norm(pieces[:, 1] - pieces[:, 0], axis=1) / 2 + _SPARE
    rows[:, [table.CAVE_HALF, table.CAVE_RISE, table.CAVE_CLEAR]] = radii[:, None] * METRE
    rows[:, table.CAVE_DARK] = nearest_rows(rows, sections)[0][:, table.CAVE_DARK]
    rows[:, table.CAVE_NUMBER] = sections[-1, table.CAVE_NUMBER] + 1 + np.arange(len(rows))
    return rows


def without_loose_rock(field: Field, network: CaveNetwork) -> CaveNetwork:
    """Add a ball that carves away each loose piece. They are sought with 1 m voxels, whatever the world's own are."""
    field = field.with_landscape(field.landscape, Resolution())
    checked = 0
    for _ in range(_ROUNDS):
        boxes = network.boxes[checked:] // METRE
        if not checked and (field.landscape.bedrock.ledges or field.landscape.bedrock.blocks):
            boxes = np.concatenate([boxes, _cliffs_near(field, boxes)])
        boxes = boxes + _SIDES * _MARGIN + [[0], [2]]
        checked = len(network.runs)
        if not len(pieces := _pieces_in(field.with_caves(network), boxes)):
            break
        sections = np.vstack([network.sections, _balls_around(pieces, network.sections)])
        network = CaveNetwork(network.key, sections, network.ways, network.mouths, network.notice)
    return network
