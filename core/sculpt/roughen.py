"""The Roughen brush, where it has a size. It only carves, and no deeper than that, so it plugs nothing."""

import numpy as np

from ..base.arrays import Array
from ..base.units import METRE, ONE
from ..field.edits.voxel_bricks import BRICK_VOXEL, SHIFT
from ..field.noise import frequency, noise_3d
from ..field.rock.grids import rock_grid
from ..field.snapshot import Field
from ..settings.brush import Brush
from .edit_region import EditRegion

_F = np.float32
_WIDTHS = 5  # of a lump or a scallop, in its depths
_DEEPEST = 1 / 8  # of the radius, without a size
_STEEPEST = 8


def noise_on(region: EditRegion, wavelength: float, seed: int = 1) -> Array:
    x, y, z = (np.ravel(each * METRE).astype(np.int32) for each in np.broadcast_arrays(*region.axes()))
    noise = np.empty(len(x), np.int32)
    noise_3d(x, y, z, frequency(wavelength), frequency(wavelength), seed, noise)
    return noise.reshape(region.shape)


def _pattern(field: Field, region: EditRegion, brush: Brush, size: float) -> Array:
    """From 0 to 1."""
    if brush.relief == "rock":
        return np.clip(0.5 + 0.8 * rock_grid(field.landscape, region.axes(), 1).recesses, 0, 1)
    noise = noise_on(region, max(_WIDTHS * size, 3 * region.step)) * _F(1 / ONE)
    return np.clip(1.6 * np.abs(noise) if brush.relief == "scallops" else 0.5 + 0.7 * noise, 0, 1)


def _gains(field: Field, region: EditRegion, voxels: Array) -> Array:
    """Near the landscape's own surface the field is a height, which on a cliff is several times the distance."""
    x, y, z = region.axes()
    heights = field.heights(x, y)
    gains = np.minimum(np.sqrt(1 + sum(each**2 for each in np.gradient(heights, region.step, axis=(0, 1)))), _STEEPEST)
    return np.where(np.abs(voxels - (z - heights) / region.step) < 2 * gains, gains, 1)


def carving(field: Field, region: EditRegion, brush: Brush, voxels: Array) -> Array:
    """The voxels by which the ground has yet to go back, given the field in the region."""
    size = brush.size or _DEEPEST * brush.radius
    wanted = _pattern(field, region, brush, size) * _gains(field, region, voxels) * (size / region.step)
    return np.maximum(wanted - np.maximum(region.read(SHIFT), 0) / BRICK_VOXEL, 0)
