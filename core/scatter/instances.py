"""The instances in a box, as scripts and exports get them."""

import dataclasses
import itertools
import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..base.errors import KarstError
from ..base.memory import require_memory
from ..base.units import MAX_HEIGHT_METRES, METRE
from ..field.snapshot import Field
from ..settings.streaming import default_threads
from ..sparse.block_index import Box
from .crossings import WALL
from .placer import Placer
from .poses import positions_of, rotations_of, scales_of, variants_of

MOST_INSTANCES = 50_000_000
MOST_WALL_COLUMNS = 100_000_000
_PIECE_INSTANCES = 12_000  # few enough for the processor's cache
_LEAST_DENSITY = 20.0  # a sparser rule looks at as many points
_INSTANCE_BYTES = 160


@dataclass(frozen=True, eq=False)
class Instances:
    """In order of their rules."""

    rules: Array  # (n,) indexes into the world's scatter rules
    positions: Array  # (n, 3)
    rotations: Array  # (n, 4) unit quaternions: w, x, y, z
    scales: Array  # (n,)
    variants: Array  # (n,) which of a built-in kind's models

    def __len__(self) -> int:
        return len(self.rules)


def _in_piece(placer: Placer, box: Box) -> Instances:
    sites = placer.sites_in(box, placer.rules.enabled)
    scales = scales_of(placer.rules, sites)
    positions = positions_of(placer.rules, sites, scales)
    return Instances(sites.rules, positions, rotations_of(placer.rules, sites), scales, variants_of(sites))


def _most_instances(placer: Placer, box: Box) -> float:
    """Refuses a box that would take too long."""
    area = (box.x1 - box.x0 + 1) * (box.y1 - box.y0 + 1) / METRE**2
    sheets = placer.sheets_near(box)
    most = area / 1e4 * sum(max(placer.peak(each, sheets), _LEAST_DENSITY) for each in placer.rules.enabled)
    if most > MOST_INSTANCES:
        raise KarstError(
            f"A box of {area / 1e6:,.1f} square km may hold {most / 1e6:,.0f} million instances, and the limit is "
            f"{MOST_INSTANCES / 1e6:.0f} million; ask for smaller boxes."
        )
    widest = MOST_WALL_COLUMNS * placer.field.voxel_size**2
    if area > widest and any(each.surface == WALL for each in placer.rules.enabled):
        raise KarstError(f"Walls can be searched over {widest / 1e6:,.4g} square km at most; ask for smaller boxes.")
    require_memory("This box of instances", int(most) * _INSTANCE_BYTES, "ask for smaller boxes")
    return most


def _pieces(box: Box, count: float) -> list[Box]:
    """About so many, and as square as may be."""
    width, length = box.x1 + 1 - box.x0, box.y1 + 1 - box.y0
    across = min(max(round(math.sqrt(count * width / length)), 1), math.ceil(count))
    xs = [box.x0 + width * n // across for n in range(across + 1)]
    along = math.ceil(count / across)
    ys = [box.y0 + length * n // along for n in range(along + 1)]
    return [
        Box(x0, y0, box.z0, x1 - 1, y1 - 1, box.z1)
        for x0, x1 in itertools.pairwise(xs)
        for y0, y1 in itertools.pairwise(ys)
    ]


def pieces_of(placer: Placer, box: Box) -> list[Box]:
    """A box in parts that are each quick to fill. One that would take too long is refused."""
    return _pieces(box, _most_instances(placer, box) / _PIECE_INSTANCES)


def instances_in(field: Field, corners: Array) -> Instances:
    """Those whose place on the surface is in a (2, 3) box in metres."""
    if (corners[0] > corners[1]).any():
        raise KarstError(f"low is {corners[0].tolist()} and high is {corners[1].tolist()}; low must not be greater.")
    corners = np.column_stack([corners[:, :2], np.clip(corners[:, 2], -2 * MAX_HEIGHT_METRES, 2 * MAX_HEIGHT_METRES)])
    low, high = np.ceil(corners * METRE).astype(np.int64)
    placer = Placer(field)
    if not placer.rules.enabled or (low == high).any():
        return Instances(np.zeros(0, np.int32), np.zeros((0, 3)), np.zeros((0, 4)), np.zeros(0), np.zeros(0, np.int32))
    box = Box(*low.tolist(), *(high - 1).tolist())
    pieces = pieces_of(placer, box)
    with ThreadPoolExecutor(default_threads(), "karst-scatter") as threads:
        parts = list(threads.map(lambda piece: _in_piece(placer, piece), pieces))
    arrays = [np.concatenate([getattr(part, each.name) for part in parts]) for each in dataclasses.fields(Instances)]
    if (arrays[0][1:] < arrays[0][:-1]).any():
        order = np.argsort(arrays[0].astype(np.int8), kind="stable")
        arrays = [each.take(order, axis=0) for each in arrays]
    return Instances(*arrays)
