"""Bounds on the height of the unedited ground."""

from ..settings.landscape import Landscape
from .height.drained import DrainedGround, drained_span
from .height.erosion_noise import GULLY_BOUND
from .height.fractal import fractal_bounds
from .height.heightmap import gully_depth
from .landforms.placing import span_with
from .rock.cliffs import cliff_slack


def landscape_span(land: Landscape, drained: DrainedGround | None) -> tuple[float, float]:
    """Heights in metres that the unedited surface never leaves."""
    low, high = fractal_bounds(land)
    if land.elevation is not None:
        fit = land.placement
        overshoot = abs(fit.high - fit.low) * 0.3  # of cubic interpolation
        overshoot += GULLY_BOUND * gully_depth(land)
        low = min(low, fit.edge_level, fit.low - overshoot, fit.high - overshoot)
        high = max(high, fit.edge_level, fit.low + overshoot, fit.high + overshoot)
    low, high = span_with(land.landforms_of_stage(after_drainage=False), low, high)
    if drained is not None:
        least, most = drained_span(land, drained)
        low, high = min(low, least), max(high, most)
    low, high = span_with(land.landforms_of_stage(after_drainage=True), low, high)
    volume = land.volume
    slack = 10 * land.shaping.detail + 3 * volume.overhang + cliff_slack(land)
    below = volume.cave_depth if volume.cave_radius else 0
    return low - slack - below, high + slack + (2 * volume.arch_size if volume.arches else 0)
