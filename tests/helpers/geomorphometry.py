"""Telling land from noise, with pyflwdir as the judge."""

from typing import NamedTuple

import numpy as np
import pyflwdir
from scipy import ndimage


class Figures(NamedTuple):
    ponded: float  # the share of the ground, outside lakes, that a flood fill covers deeper than 0.2% of the relief
    lakes: float  # the share that lakes cover
    concavity: float  # minus the exponent of slope against drained area, from 0.2 to 10 km²
    axis_bias: float  # 0 where slopes face every way alike, and 1 where they all face along the axes


def heights_of(world, width, samples=401):
    """[y, x], over a square around the origin."""
    along = np.linspace(-width / 2, width / 2, samples)
    return world._field.heights(along, along[:, None]).astype(np.float32)


def figures_of(heights, cell, lakes=0):
    """The largest ponds count as lakes, up to a number of `lakes`."""
    filled, directions = pyflwdir.dem.fill_depressions(heights)
    is_ponded = filled - heights > 0.002 * np.ptp(heights)
    ponds, _ = ndimage.label(is_ponded, np.ones((3, 3)))
    lake_cells = np.sort(np.bincount(ponds.ravel())[1:])[::-1][:lakes].sum()
    flow = pyflwdir.from_array(directions, "d8")
    area = flow.upstream_area("cell") * cell * cell
    slopes = np.hypot(*np.gradient(heights, cell))
    is_river = (area >= 2e5) & (area <= 1e7) & ~is_ponded & (slopes > 0)
    exponent = np.polyfit(np.log(area[is_river]), np.log(slopes[is_river]), 1)[0]
    north, east = np.gradient(ndimage.gaussian_filter(heights, 1))
    steepness = np.hypot(north, east)
    bias = abs(np.average(np.exp(4j * np.arctan2(north, east)), weights=steepness))
    return Figures((is_ponded.sum() - lake_cells) / heights.size, lake_cells / heights.size, -exponent, bias)
