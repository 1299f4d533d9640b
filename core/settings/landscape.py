"""The settings that describe a landscape."""

import dataclasses
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..base.errors import KarstError, brief
from ..base.units import PALETTE_SIZE
from .declaration import Settings, setting
from .presets import PRESETS

if TYPE_CHECKING:
    from ..heightmaps.elevation import Elevation

_SEEDS = -(2**31), 2**31 - 1
_HEIGHTS = -12_000, 12_000, "m"


@dataclass(frozen=True)
class NoiseSettings(Settings):
    """Fractal noise over the map."""

    seed: int = setting(0, "Seed", "Varies this channel alone", *_SEEDS)
    scale: float = setting(1000.0, "Scale", "Width of the largest features", 2, 100_000, "m")
    octaves: int = setting(4, "Octaves", "Number of ever finer layers of noise", 1, 12)
    persistence: float = setting(0.5, "Persistence", "Strength of each octave against the last", 0, 1)
    lacunarity: float = setting(2.0, "Lacunarity", "Fineness of each octave against the last", 1, 4)
    offset_x: float = setting(0.0, "Offset X", "Slides the pattern east", -1e6, 1e6, "m")
    offset_y: float = setting(0.0, "Offset Y", "Slides the pattern north", -1e6, 1e6, "m")


@dataclass(frozen=True)
class LandformSettings(Settings):
    """What turns height noise into landforms."""

    ridges: float = setting(0.0, "Ridges", "Sharp crests above 0, billows below it", -1, 1)
    damping: float = setting(0.0, "Slope Damping", "Keeps fine octaves off slopes, like scree", 0, 10)
    warp: float = setting(0.0, "Warp", "How far the pattern is bent sideways", 0, 5000, "m")
    warp_scale: float = setting(1000.0, "Warp Scale", "Width of the bends", 8, 100_000, "m")
    valleys: float = setting(0.0, "Valley Floors", "Fills the low ground into plains", 0, 1)
    plateau: float = setting(0.0, "Plateaus", "Planes the high ground off into tablelands", 0, 1)
    gullies: float = setting(0.0, "Gullies", "Depth of the branching channels on slopes", 0, 500, "m")
    gully_scale: float = setting(400.0, "Gully Scale", "Spacing of the largest gullies", 8, 10_000, "m")
    gully_octaves: int = setting(5, "Gully Octaves", "How often the gullies branch", 1, 8)
    terraces: float = setting(0.0, "Terraces", "Cuts slopes into ledges and cliffs", 0, 1)
    terrace_height: float = setting(30.0, "Terrace Height", "Rise of one ledge", 1, 1000, "m")
    detail: float = setting(0.0, "Detail", "Height of small bumps, on heightmaps too", 0, 100, "m")
    detail_scale: float = setting(30.0, "Detail Scale", "Width of the small bumps", 2, 1000, "m")
    island_radius: float = setting(
        0.0, "Island Radius", "The land sinks under the sea towards this distance; 0 is off", 0, 100_000, "m"
    )


@dataclass(frozen=True)
class Volume(Settings):
    """What a height alone cannot describe."""

    overhang: float = setting(0.0, "Overhangs", "How far steep ground bulges and undercuts", 0, 100, "m")
    overhang_scale: float = setting(30.0, "Overhang Scale", "Width of the bulges", 4, 1000, "m")
    arches: float = setting(0.0, "Arches", "Share of the possible sites that have a rock arch", 0, 1)
    arch_size: float = setting(25.0, "Arch Size", "Height of the largest arches", 4, 200, "m")
    cave_radius: float = setting(0.0, "Cave Radius", "Radius of the tunnels; 0 is off", 0, 50, "m")
    cave_scale: float = setting(150.0, "Cave Spacing", "Distance between tunnels", 16, 2000, "m")
    cave_depth: float = setting(60.0, "Cave Depth", "How far down the tunnels reach", 8, 1000, "m")


@dataclass(frozen=True)
class BiomeRule(Settings):
    """Where one biome lies. A limit at the end of its range is no limit."""

    layer: int = setting(0, "Layer", "The palette layer that this biome shows", 0, PALETTE_SIZE - 1)
    slope_min: float = setting(0.0, "Slope Min", "Gentlest slope, in degrees", 0, 180, "°")
    slope_max: float = setting(180.0, "Slope Max", "Steepest slope, in degrees", 0, 180, "°")
    height_min: float = setting(-12_000.0, "Height Min", "Lowest ground, from sea level", *_HEIGHTS)
    height_max: float = setting(12_000.0, "Height Max", "Highest ground, from sea level", *_HEIGHTS)
    moisture_min: float = setting(0.0, "Moisture Min", "Driest ground", 0, 1)
    moisture_max: float = setting(1.0, "Moisture Max", "Wettest ground", 0, 1)
    temperature_min: float = setting(0.0, "Temp. Min", "Coldest ground", 0, 1)
    temperature_max: float = setting(1.0, "Temp. Max", "Warmest ground", 0, 1)
    flow_min: float = setting(0.0, "Flow Min", "Least water that erosion ran over the ground", 0, 1)
    flow_max: float = setting(1.0, "Flow Max", "Most water that erosion ran over the ground", 0, 1)
    sediment_min: float = setting(0.0, "Sediment Min", "Least sediment that erosion left", 0, 1)
    sediment_max: float = setting(1.0, "Sediment Max", "Most sediment that erosion left", 0, 1)
    softness: float = setting(0.4, "Softness", "Width of all edges but those of height", 0.01, 1)
    height_softness: float = setting(10.0, "Height Softness", "Width of the height edges", 0.1, 2000, "m")


@dataclass(frozen=True)
class Biomes(Settings):
    """Snow lies over rock, rock over sand, sand over grass. What none claims is rock."""

    warmth: float = setting(0.7, "Warmth", "Mean temperature at sea level", 0, 1)
    lapse: float = setting(0.3, "Cooling", "Fall in temperature for each kilometre of height", 0, 10)
    wetness: float = setting(0.6, "Wetness", "Mean moisture", 0, 1)
    soil_depth: float = setting(2.0, "Soil Depth", "Ground deeper than this is rock", 0.1, 100, "m")
    grass: BiomeRule = BiomeRule(layer=0, slope_max=50.0, moisture_min=0.1, flow_max=0.65)
    rock: BiomeRule = BiomeRule(layer=1, slope_min=38.0)
    sand: BiomeRule = BiomeRule(layer=2, height_max=20.0, moisture_max=0.4)
    snow: BiomeRule = BiomeRule(layer=3, slope_max=50.0, height_min=100.0, temperature_max=0.25)


@dataclass(frozen=True)
class Placement(Settings):
    """How imported elevation data lies in the world."""

    size_x: float = setting(1000.0, "Width", "From the first column to the last", 0.01, 4e6, "m")
    size_y: float = setting(1000.0, "Length", "From the first row to the last", 0.01, 4e6, "m")
    low: float = setting(0.0, "Lowest", "Height of the lowest sample", *_HEIGHTS)
    high: float = setting(100.0, "Highest", "Height of the highest sample", *_HEIGHTS)
    edge: str = setting("land", "Beyond the Edge", "What the data blends out to", choices=("land", "level"))
    edge_level: float = setting(0.0, "Edge Level", "Height of the level around the data", *_HEIGHTS)
    edge_width: float = setting(250.0, "Edge Width", "Width of the blend outside the data", 1, 1e5, "m")


@dataclass(frozen=True)
class Landscape(Settings):
    """The ground before any edit. Immutable: `replace` gives a changed copy."""

    seed: int = setting(0, "Seed", "Another number gives another place of the same kind", *_SEEDS)
    relief: float = setting(0.0, "Relief", "Height from the valleys to the peaks", 0, 10_000, "m")
    base_height: float = setting(0.0, "Base Height", "Height of the valleys", *_HEIGHTS)
    sea_level: float = setting(-100.0, "Sea Level", "Where water lies and biome heights start", *_HEIGHTS)
    water: bool = setting(False, "Water", "Show a water plane at sea level")
    height: NoiseSettings = NoiseSettings()
    moisture: NoiseSettings = NoiseSettings(scale=600.0, octaves=5, persistence=0.6)
    temperature: NoiseSettings = NoiseSettings(scale=500.0, octaves=4, persistence=0.6)
    shaping: LandformSettings = LandformSettings()
    volume: Volume = Volume()
    biomes: Biomes = Biomes()
    placement: Placement = Placement()
    elevation: "Elevation | None" = dataclasses.field(default=None, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.elevation is not None:
            from ..heightmaps.elevation import Elevation

            if not isinstance(self.elevation, Elevation):
                raise KarstError(f"elevation is {brief(self.elevation)}; give data to Landscape.from_heightmap.")

    @classmethod
    def preset(cls, name: str = "alpine", seed: int = 0) -> "Landscape":
        if not isinstance(name, str) or name not in PRESETS:
            raise KarstError(f"There is no preset {brief(name)}; choose one of {', '.join(PRESETS)}.")
        return cls(seed=seed).replace(**PRESETS[name])

    @classmethod
    def from_heightmap(cls, source: "str | os.PathLike[str] | Any", **options: Any) -> "Landscape":
        """Elevation data, centred on the origin. See docs/heightmaps.md for the options."""
        from .heightmap_import import import_heightmap

        return import_heightmap(source, **options).landscape
