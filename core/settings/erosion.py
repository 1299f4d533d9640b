"""How ground is eroded. This module loads no kernel, so the interface can be drawn from it."""

from dataclasses import dataclass

from .declaration import SEEDS, Off, Settings, setting


@dataclass(frozen=True)
class ErosionOptions(Settings):
    strength: float = setting(0.6, "Rain", "How deeply water cuts valleys", 0, 1)
    deposition: float = setting(
        0.5, "Deposition", "How readily sediment settles on gentle ground; at 0, all of it is carried away", 0, 1
    )
    thermal: float = setting(0.5, "Crumbling", "How fast steep slopes crumble into talus", 0, 1)
    talus_angle: float = setting(36.0, "Talus Angle", "The steepest slope that loose rock keeps", 5, 85, "°")
    iterations: int = setting(40, "Iterations", "More steps give finer branches and longer talus slopes", 1, 2000)
    resolution: float = setting(
        0.0,
        "Resolution",
        "Spacing of the grid, rounded to a power of two. Automatic gives about 500 cells a side",
        0,
        1000,
        "m",
        off=Off(0, "Automatic", 2),
    )
    edge: float = setting(
        0.15, "Edge", "Share of the region's shorter side over which the result blends out", 0.01, 0.5
    )
    seed: int = setting(0, "Variant", "Another number gives other branches", *SEEDS)


EROSION_PRESETS = {
    "gentle": ("Light gullies that leave the form as it is", ErosionOptions(0.3, 0.5, 0.2)),
    "usual": ("Gullies on the slopes, and fans below them", ErosionOptions()),
    "torrents": ("Deep ravines with sharp ridges between them", ErosionOptions(0.9, 0.15, 0.2, 48)),
    "floods": ("Valleys whose floors fill with silt", ErosionOptions(0.7, 0.95, 0.4)),
    "frost": ("Cliffs that crumble into slopes of scree", ErosionOptions(0.1, 0.5, 1, 32)),
}
