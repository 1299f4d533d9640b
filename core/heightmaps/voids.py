"""The values that stand for missing data in files that do not declare them."""

from typing import Any

import numpy as np

from ..base.arrays import Array

SRTM_VOID = -32768
_LARGEST = 1e30
_SENTINELS = (
    *(-1e20, -1e10, -1e9, -(2**31), -9_999_999, -1e6, -999_999, -99_999.9, -99_999, -88_888, -32_767),
    *(-9999.99, -9999.9, -9999, -8888, -999.99, -999.9, -999, 9999, 32_767, 65_535, 99_999, 2**31 - 1, 2**32 - 1),
)
_GAP = 0.04  # of a sentinel. Real ground that reaches its value has samples as near as this


def as_floats(stored: Array) -> Array:
    """In the narrowest float type that holds them exactly."""
    with np.errstate(invalid="ignore"):
        return stored.astype(float_type(stored.dtype))


def float_type(stored: np.dtype[Any]) -> type:
    return np.float32 if stored.itemsize <= 2 or (stored.kind == "f" and stored.itemsize == 4) else np.float64


def void_huge_values(values: Array) -> None:
    values[~(np.abs(values) < _LARGEST)] = np.nan


def void_sentinels(values: Array) -> list[float]:
    """Make NaN of the usual marks, where no other value comes near them. Returns those that were found."""
    least, most = np.fmin.reduce(values, None), np.fmax.reduce(values, None)
    found = []
    for mark in (each for each in (SRTM_VOID, *_SENTINELS) if least - 1 <= each <= most + 1):
        is_mark = _are(values, mark)
        count = int(np.count_nonzero(is_mark))
        if count and (mark == SRTM_VOID or _stands_apart(values, mark, count)):
            values[is_mark] = np.nan
            found.append(mark)
    return found


def _are(values: Array, mark: float) -> Array:
    return values == values.dtype.type(mark)


def _stands_apart(values: Array, mark: float, count: int) -> bool:
    """Nothing lies near it, and nothing beyond it but other marks."""
    beyond = values[values <= mark * (1 - _GAP)] if mark < 0 else values[values >= mark * (1 - _GAP)]
    return len(beyond) == count or bool(np.any([_are(beyond, each) for each in _SENTINELS], axis=0).all())
