"""The stream and the pools of a cave network, as ribbons."""

from collections.abc import Iterator

import numpy as np

from ..base.arrays import Array, spans_of
from ..base.boxes import meets
from ..base.easing import ramp
from ..base.polylines import beside, distances_along, smoothed
from ..base.units import METRE
from ..field.caves.network import CAVE_FLOOR, CAVE_NUMBER, CAVE_WET, CAVE_Z, WATER_DROP
from ..field.caves.passages import WATER_BANK
from ..field.snapshot import Field
from .sheets import Sheet
from .standing import still_levels

_ACROSS = np.linspace(-1, 1, 7)
_FARTHEST = 500.0  # beyond this, the ground is too coarse to have their beds


def _wet_sweeps(field: Field) -> Iterator[Array]:
    """The sections of each that has any water, in metres."""
    rows = field.caves.sections
    for span in spans_of(rows[:, CAVE_NUMBER]) if rows[:, CAVE_WET].any() else ():
        if rows[span, CAVE_WET].any():
            yield rows[span] / METRE


def cave_sheets(field: Field, viewer: Array) -> Iterator[Sheet]:
    for table in _wet_sweeps(field):
        away = np.linalg.norm(table[:, :3] - viewer, axis=1)
        if away.min() < _FARTHEST:
            yield _ribbon(field, table, away)


def cave_sheets_in(field: Field, box: Array) -> Iterator[Sheet]:
    """Those that come near a (2, 2) box, whole."""
    for table in _wet_sweeps(field):
        reach = table[:, CAVE_WET].max() + 2 * WATER_BANK / METRE
        around = np.array([table[:, :2].min(axis=0) - reach, table[:, :2].max(axis=0) + reach])
        if meets(around, box):
            yield _ribbon(field, table, np.zeros(len(table)))


def _ribbon(field: Field, table: Array, away: Array) -> Sheet:
    levels = table[:, CAVE_Z] - table[:, CAVE_FLOOR] - WATER_DROP / METRE
    offsets = (table[:, CAVE_WET, None] + 1.2 * WATER_BANK / METRE) * _ACROSS
    points = np.dstack([beside(table, offsets), np.repeat(levels[:, None], len(_ACROSS), axis=1)])
    depths = np.minimum(field.sample(points.reshape(-1, 3)).reshape(offsets.shape), 1.5)
    along = distances_along(table)
    falls = -np.gradient(levels, along)
    foam = ramp(smoothed(falls, 1), 0.06, 0.45) ** 0.7
    is_above_sea = levels > still_levels(field, [], table[:, :2])
    shown = np.outer(ramp(away, _FARTHEST, 0.8 * _FARTHEST) * is_above_sea, np.abs(_ACROSS) < 1)
    is_linked = (away[:-1] < _FARTHEST) & is_above_sea[:-1]
    count = len(_ACROSS)
    firsts = (np.flatnonzero(is_linked)[:, None] * count + np.arange(count - 1)).reshape(-1, 1)
    looks = np.dstack(np.broadcast_arrays(depths, shown, foam[:, None]))
    flows = np.dstack(np.broadcast_arrays(along[:, None], offsets, 0.8 if np.ptp(levels) > 0.1 else 0.05))
    return Sheet(points.reshape(-1, 3), firsts + (0, count, count + 1, 1), looks.reshape(-1, 3), flows.reshape(-1, 3))
