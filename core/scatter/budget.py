"""Fitting a view to a number of instances, from the densities at a few thousand places."""

import math
from collections.abc import Sequence

import numpy as np

from ..base.arrays import Array
from ..base.units import METRE
from ..sparse.block_index import Box
from .crossings import WALL
from .pattern import Found
from .placer import Placer
from .rules import PreparedRule
from .sites import NO_SPOTS, joined, runs
from .thinning import Thinning

_RINGS = 3  # of samples, each twice as wide as the last
_ACROSS = 16  # samples, in each
_AIM = 0.9  # of the budget, since this is an estimate
_WALL_SHARE = 0.2  # a guess at the area of the walls, against that of the map
_GOLDEN = (math.sqrt(5) - 1) / 2


def _samples(viewer: Sequence[float], reach: float) -> tuple[Array, Array]:
    """(n, 2) places, and the hectares that each stands for. They are fixed on the map, so that estimates are steady."""
    places, areas = [], []
    inner = 0.0
    for ring in range(_RINGS - 1, -1, -1):
        outer = reach / 2**ring
        step = 2 * outer / _ACROSS
        first = np.floor(np.divide(viewer[:2], step)) - _ACROSS // 2
        x, y = np.mgrid[: _ACROSS + 2, : _ACROSS + 2].reshape(2, -1) + first[:, None]
        grid = np.column_stack([x + (y * _GOLDEN) % 1, y + (x * _GOLDEN) % 1]) * step
        distances = np.hypot(*(grid - viewer[:2]).T)
        places.append(grid[(inner <= distances) & (distances < outer)])
        areas.append(np.full(len(places[-1]), step**2 / 1e4))
        inner = outer
    return np.concatenate(places), np.concatenate(areas)


def _counts(placer: Placer, rules: Sequence[PreparedRule], view: Thinning) -> list[tuple[PreparedRule, Array, Array]]:
    """For each rule: distances, and how many instances stand at each."""
    spots, counts = [NO_SPOTS], []
    for each in rules:
        places, areas = _samples(view.viewer, view.view_distance(each))
        xs, ys = np.rint(np.clip(places.T, -placer.field.max_xy, placer.field.max_xy) * METRE).astype(np.int32, "C")
        sheets = placer.sheets_near(Box(int(xs.min()), int(ys.min()), 0, int(xs.max()), int(ys.max()), 0))
        # A sample has no threshold, so that column carries its area.
        sampled = placer.spots(each, Found(xs, ys, areas, np.zeros(len(xs), np.int64)), sheets)
        if each.surface == WALL:
            distances = np.hypot(*(places - view.viewer[:2]).T)
            counts.append((each, distances, (sampled.own + sampled.painted) * areas * _WALL_SHARE))
        else:
            spots.append(sampled)
    sites = placer.judged(placer.on_surfaces(joined(spots)))
    distances = np.linalg.norm(sites.metres - view.viewer, axis=1)
    numbers = sites.densities * sites.thresholds
    return counts + [(placer.rules.every[index], distances[part], numbers[part]) for index, part in runs(sites.rules)]


def whole_share(placer: Placer, rules: Sequence[PreparedRule], view: Thinning, budget: int) -> float:
    """The greatest `Thinning.whole` that should keep within a budget."""
    counts = _counts(placer, rules, view)
    parts = np.concatenate([np.zeros(0), *(distances / view.view_distance(each) for each, distances, _ in counts)])
    most = np.concatenate(
        [np.zeros(0), *(np.minimum(view.shares(each, distances), 1) for each, distances, _ in counts)]
    )
    numbers = np.concatenate([np.zeros(0), *(numbers for _, _, numbers in counts)])
    wholes = np.geomspace(1e-4, 1, 60)
    nearest = 0.3 / 2 ** (_RINGS + 1)  # a sample stands for ground on both sides of it, however near it is
    totals = np.minimum((wholes[:, None] / np.maximum(parts, nearest)) ** 2, most) @ numbers
    return 1.0 if totals[-1] <= _AIM * budget else float(np.interp(_AIM * budget, totals, wholes))
