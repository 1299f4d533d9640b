"""Arrays in an engine's axes and units."""

from collections.abc import Sequence

import numpy as np

from ..core.base.arrays import Array
from .engines import ENGINES, Engine


def _matrix(engine: Engine) -> Array:
    return np.array([np.eye(3)[axis] * factor for axis, factor in engine.axes])


def engine_points(engine: Engine, points: Array) -> Array:
    return points @ _matrix(engine).T + 0.0  # adding 0 turns -0.0 into 0.0


def engine_position(engine: str, point: Sequence[float]) -> list[float]:
    """One point in an engine's axes and units, for a manifest."""
    return engine_points(ENGINES[engine], np.array(point)).tolist()


def engine_directions(engine: Engine, directions: Array) -> Array:
    return directions @ np.sign(_matrix(engine)).T + 0.0


def engine_rotations(engine: Engine, rotations: Array) -> Array:
    """From quaternions as w, x, y, z, to the engines' x, y, z, w. Mirrored axes reverse the sense of a turn."""
    handedness = np.sign(np.linalg.det(_matrix(engine)))
    return np.column_stack([engine_directions(engine, rotations[:, 1:]) * handedness, rotations[:, 0]])


def inverse_of(engine: Engine) -> Engine:
    """One whose axes lead back to Blender's."""
    pairs = sorted((axis, at, 1 / factor) for at, (axis, factor) in enumerate(engine.axes))
    return engine._replace(axes=tuple((at, factor) for _, at, factor in pairs))
