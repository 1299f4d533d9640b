"""A cave network as lines, for the overlay and the panel."""

import functools
from typing import NamedTuple

import numpy as np

from ...core.base.arrays import Array
from ...core.base.units import METRE
from ...core.field.caves.network import WAY_NUMBER, CaveNetwork

_RAMP = np.array([(0.15, 0.35, 1, 1), (0.1, 0.9, 0.9, 1), (0.4, 1, 0.2, 1), (1, 0.85, 0.1, 1), (1, 0.2, 0.1, 1)])
_MOUTH_COLOUR = 1, 1, 1, 1
_MOUTH_SIZE = 5.0  # metres; the main one has twice this
_CORNERS = np.vstack([np.eye(3), -np.eye(3)])
_DIAMOND = np.array([(a, b) for at, a in enumerate(_CORNERS) for b in _CORNERS[:at] if not a @ b]).reshape(-1, 3)


class CaveMap(NamedTuple):
    ends: Array  # two rows for each segment
    colours: Array


def _segments(network: CaveNetwork) -> Array:
    """(n, 2, 3), in metres."""
    points = network.ways[:, :3] / METRE
    return np.stack([points[:-1], points[1:]], axis=1)[np.diff(network.ways[:, WAY_NUMBER]) == 0]


@functools.lru_cache(4)
def passage_length(network: CaveNetwork) -> float:
    return float(np.linalg.norm(np.diff(_segments(network), axis=1), axis=2).sum())


@functools.lru_cache(4)
def cave_map(network: CaveNetwork) -> CaveMap:
    """The passages, coloured by height, and a diamond at each mouth."""
    ends = _segments(network).reshape(-1, 3)
    heights = ends[:, 2]
    stops = np.linspace(heights.min(), heights.max() + 1, len(_RAMP)) if len(ends) else np.arange(len(_RAMP))
    colours = np.column_stack([np.interp(heights, stops, channel) for channel in _RAMP.T])
    mouths = network.mouths[:, :3] / METRE
    sizes = np.where(np.arange(len(mouths)), _MOUTH_SIZE, 2 * _MOUTH_SIZE)
    marks = (mouths[:, None] + sizes[:, None, None] * _DIAMOND).reshape(-1, 3)
    colours = np.vstack([colours, np.tile(_MOUTH_COLOUR, (len(marks), 1))])
    return CaveMap(np.vstack([ends, marks]).astype(np.float32), colours.astype(np.float32))
