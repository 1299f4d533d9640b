"""Finding the rivers and lakes of a region."""

import math
from collections.abc import Iterator

import numpy as np

from ..base.arrays import Array
from ..base.boxes import Bounds, box_of, padded
from ..base.polylines import resampled, smoothed
from ..base.progress import counted, part
from ..field.ground import MapGrid, ground_on, heights_at
from ..field.height.drained import EDGE_SHARE
from ..field.snapshot import Field
from ..field.water.lakes import LakeMask
from ..field.water.rivers import COLUMNS, RIVER_BANK, RIVER_CUT, RIVER_HALF, RIVER_LEVEL, RIVER_SHOWN, Rivers
from ..field.water.waters import RiverNetwork, network_key
from .courses import DEPTH, WIDTH, channel_sizes, on_valley_floor, spacing_of, winding
from .filling import filled, without_beds
from .flooding import catchments, flood
from .nearest import nearest_rows
from .profile import Course, river_table
from .standing import standing_lakes, still_levels
from .tracing import Chain, Depression, chains, depressions

# The catchment at which a river begins, at the usual density: a share of the region, up to so many square metres.
_HEADWATER_SHARE, _LARGEST_HEADWATER = 1 / 400, 6e6
_DEEPEST_UNFED = 40.0  # metres
_LEAST_CELLS = 8  # of a river that begins on dry land
_LEAST_LAKE_DEPTH = 1.5
_MEANDER_BELT = 300.0  # metres that a river may wander from its cells
_JOINING_SLOPE = 0.4  # less than that of a bank
_SAMPLED, _FILLED = 0.25, 0.65  # of the time, when the ground and then the lakes are done


def find_network(field: Field, region: Bounds, samples: int, is_asked_for: bool) -> RiverNetwork:
    """With so many samples along the region's longer side. Lakes that were added stay as they are."""
    with part(0, 0):
        added = [lake for stored, lake in standing_lakes(field).items() if stored in field.waters.added_lakes]
    bare = without_beds(field)
    land = field.landscape
    west, south, east, north = region
    cell = max(east - west, north - south) / (samples - 1)
    grid = MapGrid(west, south, cell, *(max(round(side / cell), 2) + 1 for side in (east - west, north - south)))
    with part(0, _SAMPLED):
        heights = ground_on(bare, grid)
    is_sea = (heights < land.sea_level) & land.water
    routes = flood(heights, np.flatnonzero(grid.rim() | is_sea))
    areas = catchments(routes) * cell * cell
    least_area = min((east - west) * (north - south) * _HEADWATER_SHARE, _LARGEST_HEADWATER) / land.rivers.density**2
    hollows = depressions(heights, cell, routes)
    if not is_asked_for:
        hollows = list(_with_little_in_dry_ones(hollows, grid, heights, areas >= least_area))
    with part(_SAMPLED, _FILLED):
        found = list(_lakes(bare, grid, hollows, added))
    is_water = is_sea.reshape(-1)
    for lake in *found, *added:
        (y0, y1), (x0, x1) = np.divmod(grid.nearest(lake.box), grid.nx)
        cells = (np.arange(y0, y1 + 1)[:, None] * grid.nx + np.arange(x0, x1 + 1)).ravel()
        is_water[cells] |= lake.is_wet(grid.places(cells)) & (heights.flat[cells] < lake.level)
    layer = _RiverLayer(bare, grid, found, added)
    in_order = _in_laying_order(list(chains(routes, areas, least_area, is_water)), grid, areas)
    for chain in counted(in_order, _FILLED):
        if len(chain.cells) >= _LEAST_CELLS or is_water[chain.cells[0]]:
            layer.lay(chain, areas[chain.cells], heights.flat[chain.cells])
    return RiverNetwork(network_key(land), region, is_asked_for, Rivers.of(layer.tables), tuple(found))


def _in_laying_order(found: list[Chain], grid: MapGrid, areas: Array) -> list[Chain]:
    """Of rivers that reach a lake side by side, the largest goes first, so that the others can join it."""
    mains = np.flatnonzero([not chain.joins_river and len(chain.cells) > 1 for chain in found])
    if not len(mains):
        return found
    last_dry = np.array([found[at].cells[-2] for at in mains])
    mouths, sizes = grid.places(last_dry), areas[last_dry]
    turns = np.arange(len(found))
    for at, mouth, size in zip(mains, mouths, sizes, strict=True):
        larger = mains[(np.hypot(*(mouths - mouth).T) < _MEANDER_BELT) & (sizes > size)]
        turns[larger] = np.minimum(turns[larger], at)
    by_size = np.zeros(len(found))
    by_size[mains] = -sizes
    return [found[at] for at in np.lexsort((by_size, turns))]


def _with_little_in_dry_ones(
    hollows: list[Depression], grid: MapGrid, heights: Array, is_river: Array
) -> Iterator[Depression]:
    """A deep hollow that no river feeds is not full. Those that the rim of a drained square makes are left empty."""
    for cells, level in hollows:
        bottom = cells[heights.flat[cells].argmin()]
        depth = level - heights.flat[bottom]
        if is_river[cells].any():
            yield Depression(cells, level)
        elif np.abs(np.divide(np.divmod(bottom, grid.nx), grid.nx - 1) - 0.5).max() < 0.5 - 1.5 * EDGE_SHARE:
            yield Depression(cells, level - max(depth - _DEEPEST_UNFED, 0))


def _lakes(field: Field, grid: MapGrid, hollows: list[Depression], added: list[LakeMask]) -> Iterator[LakeMask]:
    lakes = list(added)
    most = field.landscape.rivers.most_lakes
    for number, (cells, level) in enumerate(hollows):
        if len(lakes) - len(added) == most:
            return
        places = grid.places(cells)
        box = padded(box_of(places), 3 * grid.cell)
        done = max(number / len(hollows), (len(lakes) - len(added)) / most)  # either may end the search
        with part(done, done):
            lake = filled(field, box, places, level)
        if lake and lake.level - lake.bottom[2] >= _LEAST_LAKE_DEPTH and not any(map(lake.overlaps, lakes)):
            lakes.append(lake)
            yield lake


def _make_pool(table: Array, mouth: Array) -> None:
    """Level a river where another's line ends on it, so that they meet at one height across the whole mouth."""
    distances = np.hypot(*(table[:, :2] - mouth[:2]).T)
    if distances.min() > table[distances.argmin(), RIVER_HALF]:
        return
    inside = np.flatnonzero(distances < table[:, RIVER_HALF] + mouth[WIDTH])
    pool = table[inside[0] : inside[-1] + 1]
    # Where it leaves a lake, it must keep that one's level.
    if pool[0, RIVER_SHOWN] == 1:
        pool[:, RIVER_CUT] += pool[:, RIVER_LEVEL] - pool[-1, RIVER_LEVEL]
        pool[:, RIVER_LEVEL] = pool[-1, RIVER_LEVEL]


class _RiverLayer:
    """Lays rivers one by one, each to meet those before it."""

    def __init__(self, field: Field, grid: MapGrid, found: list[LakeMask], added: list[LakeMask]) -> None:
        self.tables: list[Array] = []
        self._boxes: list[Array] = []
        self._field = field
        self._grid = grid
        self._lakes = [*found, *added]
        self._added = added

    def lay(self, chain: Chain, areas: Array, heights: Array) -> None:
        field, cell = self._field, self._grid.cell
        land = field.landscape
        if chain.joins_river:
            areas[-1] = areas[-2]
        line = np.column_stack([self._grid.places(chain.cells), channel_sizes(areas / 1e6, land.rivers.width)])
        if any(lake.is_wet(line[:1, :2])[0] for lake in self._added):
            line = line[heights.argmax() :]  # that lake may be far below its brim, which must not be cut down to it
        if len(line) < 3:
            return
        rng = np.random.default_rng([land.seed % 2**32, int(chain.cells[0])])
        # A survey has the large meanders already.
        line = winding(field, on_valley_floor(field, line, cell), cell if land.elevation else math.inf, rng)
        course = self._joining(line) if chain.joins_river or self._meets_a_wider(line) else self._course(line)
        if len(course.places) >= 4 and np.isnan(course.joined).any():
            self.tables.append(river_table(field, course, rng))
            self._boxes.append(box_of(course.places))

    def _course(self, line: Array) -> Course:
        places = line[:, :2]
        levels = still_levels(self._field, self._lakes, places)
        joined = np.where(heights_at(self._field, places) < levels, levels, np.nan)
        return Course(places, line[:, WIDTH] / 2, line[:, DEPTH], joined, floors=levels)

    def _meets_a_wider(self, line: Array) -> bool:
        """On its way to a lake, it may run into a meander that the grid knows nothing of."""
        others = self._rows_within(*self._rivers_near(line))
        if not len(others):
            return False
        nearest, distances = nearest_rows(line, others)
        is_wider = (nearest[:, RIVER_SHOWN] == 1) & (nearest[:, RIVER_HALF] > line[:, WIDTH] / 2)
        return bool((is_wider & (distances < nearest[:, RIVER_HALF]))[3:].any())

    def _rivers_near(self, line: Array) -> tuple[Array, Array]:
        """The numbers of those laid so far, and the box that they meet."""
        box = padded(box_of(line), _MEANDER_BELT + 4 * self._grid.cell)
        boxes = np.reshape(self._boxes, (-1, 2, 2))
        return np.flatnonzero(((boxes[:, 0] <= box[1]) & (boxes[:, 1] >= box[0])).all(axis=1)), box

    def _joining(self, line: Array) -> Course:
        """It goes on to the nearest river, which may have wandered off, and ends at the first that it touches."""
        near, box = self._rivers_near(line)
        others = self._rows_within(near, box)
        if not len(others):
            return self._course(line)
        line = self._led_into(line, nearest_rows(line[-1:], others)[0][0])
        nearest, distances = nearest_rows(line, others)
        touches = distances < nearest[:, RIVER_HALF] + line[:, WIDTH] / 2
        first = int((touches & (np.arange(len(line)) >= min(3, len(line) - 1))).argmax())
        line = self._led_into(line[: first + 1], nearest[first])
        for at in near:
            _make_pool(self.tables[at], line[-1])
        others = self._rows_within(near, box)
        nearest, distances = nearest_rows(line, others)
        outside = distances - nearest[:, RIVER_HALF]
        course = self._course(line)
        course.joined[outside < 0] = nearest[-1, RIVER_LEVEL]
        ceilings = nearest[:, RIVER_LEVEL] + _JOINING_SLOPE * np.maximum(outside - line[:, WIDTH] / 2, 0)
        is_at_mouth = np.logical_and.accumulate((outside < nearest[:, RIVER_BANK])[::-1])[::-1]
        return course._replace(ceilings=np.where(is_at_mouth, ceilings, np.inf))

    def _rows_within(self, numbers: Array, box: Array) -> Array:
        rows = np.concatenate([np.zeros((0, COLUMNS)), *(self.tables[at] for at in numbers)])
        return rows[((rows[:, :2] >= box[0]) & (rows[:, :2] <= box[1])).all(axis=1)]

    def _led_into(self, line: Array, mouth: Array) -> Array:
        line = np.vstack([line, [*mouth[:2], *line[-1, 2:]]])
        return smoothed(resampled(line, spacing_of(line, self._grid.cell)), 1)
