"""The settings of the sun, the sky and the haze."""

import math
from dataclasses import dataclass

from .declaration import HEIGHTS, Settings, setting

LATITUDE = math.radians(38)  # the sun takes the path that it has there at an equinox
HORIZON = 24_000.0  # metres: a view distance at which the usual haze hides the end of the ground


@dataclass(frozen=True)
class SkySettings(Settings):
    time: float = setting(16.3, "Time", "The sun rises at 6, is highest at 12 and sets at 18", 0, 24, "h")
    direction: float = setting(
        180.0, "Direction", "Where the sun stands at noon, clockwise from north, which is +Y", -720, 720, "°"
    )
    haze: float = setting(0.2, "Haze", "How soon distant ground fades into the sky; 0 is perfectly clear", 0, 1)
    cloud: float = setting(0.35, "Cloud", "How much of the sky clouds cover. Near 1, they hide the sun", 0, 1)
    haze_base: float = setting(0.0, "Haze Base", "The height of the lowlands. Haze thins out above it", *HEIGHTS)
