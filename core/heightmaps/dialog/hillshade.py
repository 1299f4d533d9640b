"""A picture of heights, as a map shows them."""

import numpy as np

from ...base.arrays import Array

_LIGHT = np.array([-0.5, 0.5, 0.707])  # from the north-west
_TINTS = np.array([(0.42, 0.58, 0.36), (0.72, 0.72, 0.46), (0.72, 0.58, 0.44), (0.96, 0.95, 0.93)])
_VOID = 0.75, 0.15, 0.45
_USUAL_SLOPE = 0.35  # gentle ground is shown this steep, so that its shape can be seen


def hillshade(heights: Array, cell_size: tuple[float, float]) -> Array:
    """[row, column, RGB] from 0 to 1, for heights with the north row first."""
    is_void = np.isnan(heights)
    if is_void.all():
        return np.full((*heights.shape, 3), _VOID)
    south, east = (np.nan_to_num(each) for each in np.gradient(heights, cell_size[1], cell_size[0]))
    gain = _USUAL_SLOPE / (np.hypot(east, south)[~is_void].mean() or 1)
    normals = np.dstack([-east * gain, south * gain, np.ones(heights.shape)])
    light = np.clip(normals @ _LIGHT / np.linalg.norm(normals, axis=2), 0, 1)
    low, high = np.nanmin(heights), np.nanmax(heights)
    shares = np.nan_to_num((heights - low) / ((high - low) or 1))
    tints = np.dstack([np.interp(shares, np.linspace(0, 1, len(_TINTS)), channel) for channel in _TINTS.T])
    return np.where(is_void[..., None], _VOID, np.minimum(tints * (0.25 + light[..., None]), 1))
