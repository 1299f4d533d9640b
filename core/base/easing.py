"""Curves from 0 to 1."""

import numpy as np

from .arrays import Array


def smoothstep(values: Array, zero: Array | float = 0.0, one: Array | float = 1.0) -> Array:
    """The ramp, with level ends. `one` may be the lower."""
    share = ramp(values, zero, one)
    return share * share * (3 - 2 * share)


def ramp(values: Array, zero: Array | float, one: Array | float) -> Array:
    """0 at `zero` and 1 at `one`, clamped."""
    return np.clip((values - zero) / (one - zero), 0, 1)
