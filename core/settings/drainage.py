"""The settings of drainage."""

from dataclasses import dataclass

from .declaration import Settings, setting

LARGEST_SQUARE = 64_000
MOST_SAMPLES = 2049
PLACES = -1_900_000, 1_900_000, "m"


@dataclass(frozen=True)
class Drainage(Settings):
    """Rivers cut valleys into the ground of a square, and lay down what they carry."""

    enabled: bool = setting(False, "Drainage", "Let rivers shape the ground")
    age: float = setting(0.8, "Age", "0 is untouched, and 1 is cut into valleys throughout", 0, 1)
    hardness: float = setting(0.4, "Rock Hardness", "Soft rock wears round. Hard rock keeps crests and cliffs", 0, 1)
    talus_angle: float = setting(36.0, "Talus Angle", "The steepest slope that loose rock can hold", 10, 70, "°")
    sediment: float = setting(0.5, "Sediment", "How much is laid down in flood plains and fans", 0, 1)
    slope_length: float = setting(
        200.0, "Slope Length", "Longer slopes are gentler, with fewer valleys between them", 1, 5000, "m"
    )
    basins: int = setting(2, "Basins", "How many closed hollows are kept for lakes, largest first", 0, 32)
    basin_size: float = setting(1700.0, "Basin Size", "Width of the largest lake", 10, 30_000, "m")
    gullies: float = setting(0.6, "Fine Gullies", "Depth of the channels that are finer than the samples", 0, 2)
    size: float = setting(16_000.0, "Drained Width", "Width of the square that is drained", 100, LARGEST_SQUARE, "m")
    center_x: float = setting(0.0, "Drained X", "Moves the square east", *PLACES)
    center_y: float = setting(0.0, "Drained Y", "Moves the square north", *PLACES)
    samples: int = setting(
        1025, "Samples", "Heights along a side, rounded up to a power of two plus one", 129, MOST_SAMPLES
    )

    @property
    def acts(self) -> bool:
        return self.enabled and self.age > 0

    @property
    def cells(self) -> int:
        """Along a side."""
        return 1 << (self.samples - 2).bit_length()

    @property
    def cell(self) -> float:
        return self.size / self.cells
