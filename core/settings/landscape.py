"""The settings that describe a landscape."""

import dataclasses
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..base.cached import cached_property
from ..base.errors import KarstError, brief
from ..base.hashing import key_of
from .bedrock import Bedrock
from .biomes import Biomes
from .caves import CaveSettings
from .declaration import HEIGHTS, SEEDS, Off, Settings, list_of, setting
from .drainage import Drainage
from .landforms import MOST_LANDFORMS, Landform
from .presets.catalogue import PRESETS
from .rivers import RiverSettings
from .sizing import fitted

if TYPE_CHECKING:
    from ..heightmaps.elevation import Elevation


@dataclass(frozen=True)
class NoiseSettings(Settings):
    """Fractal noise over the map."""

    seed: int = setting(0, "Pattern", "A seed that varies this noise alone", *SEEDS)
    scale: float = setting(1000.0, "Scale", "Width of the largest features", 2, 100_000, "m")
    octaves: int = setting(4, "Octaves", "Number of ever finer layers of noise", 1, 12)
    persistence: float = setting(0.5, "Persistence", "Strength of each octave against the last", 0, 1)
    lacunarity: float = setting(2.0, "Lacunarity", "Fineness of each octave against the last", 1, 4)
    offset_x: float = setting(0.0, "Offset X", "Slides the pattern east", -1e6, 1e6, "m")
    offset_y: float = setting(0.0, "Offset Y", "Slides the pattern north", -1e6, 1e6, "m")


@dataclass(frozen=True)
class Shaping(Settings):
    """How the height noise is shaped: ridges, valleys, gullies and terraces."""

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
    detail: float = setting(0.0, "Bumps", "Height of small bumps, on heightmaps too", 0, 100, "m")
    detail_scale: float = setting(30.0, "Bump Scale", "Width of the small bumps", 2, 1000, "m")
    island_radius: float = setting(
        0.0,
        "Island Radius",
        "The land sinks under the sea towards this distance",
        0,
        100_000,
        "m",
        off=Off(0, "Off", 3000),
    )


@dataclass(frozen=True)
class Volume(Settings):
    """What a height alone cannot describe."""

    overhang: float = setting(0.0, "Overhangs", "How far steep ground bulges and undercuts", 0, 100, "m")
    overhang_scale: float = setting(30.0, "Overhang Scale", "Width of the bulges", 4, 1000, "m")
    arches: float = setting(0.0, "Arches", "Share of the possible sites that have a rock arch", 0, 1)
    arch_size: float = setting(25.0, "Arch Size", "Height of the largest arches", 4, 200, "m")
    cave_radius: float = setting(
        0.0, "Hole Radius", "Radius of the tunnels that noise makes", 0, 50, "m", off=Off(0, "Off", 6)
    )
    cave_scale: float = setting(150.0, "Hole Spacing", "Distance between tunnels", 16, 2000, "m")
    cave_depth: float = setting(60.0, "Hole Depth", "How far down the tunnels reach", 8, 1000, "m")


@dataclass(frozen=True)
class Placement(Settings):
    """How imported elevation data lies in the world."""

    size_x: float = setting(1000.0, "Width", "From the first column to the last", 0.01, 4e6, "m")
    size_y: float = setting(1000.0, "Length", "From the first row to the last", 0.01, 4e6, "m")
    low: float = setting(0.0, "Lowest", "Height of the lowest sample", *HEIGHTS)
    high: float = setting(100.0, "Highest", "Height of the highest sample", *HEIGHTS)
    edge: str = setting("land", "Beyond the Edge", "What the data blends out to", choices=("land", "level"))
    edge_level: float = setting(0.0, "Edge Level", "Height of the level around the data", *HEIGHTS)
    edge_width: float = setting(250.0, "Edge Width", "Width of the blend outside the data", 1, 1e5, "m")
    erosion: float = setting(0.0, "Weathering", "Depth of the gullies that run down slopes between the samples", 0, 2)


@dataclass(frozen=True)
class Landscape(Settings):
    """The ground before any edit. Immutable: `replace` gives a changed copy."""

    seed: int = setting(0, "Seed", "Another number gives another place of the same kind", *SEEDS)
    relief: float = setting(0.0, "Relief", "Height from the valleys to the peaks", 0, 10_000, "m")
    base_height: float = setting(0.0, "Base Height", "Height of the valleys", *HEIGHTS)
    sea_level: float = setting(-100.0, "Sea Level", "Where water lies and biome heights start", *HEIGHTS)
    water: bool = setting(False, "Sea", "Fill all that lies below the sea level with water")
    height: NoiseSettings = NoiseSettings()
    moisture: NoiseSettings = NoiseSettings(scale=600.0, octaves=5, persistence=0.6)
    temperature: NoiseSettings = NoiseSettings(scale=500.0, octaves=4, persistence=0.6)
    shaping: Shaping = Shaping()
    volume: Volume = Volume()
    biomes: Biomes = Biomes()
    placement: Placement = Placement()
    elevation: "Elevation | None" = dataclasses.field(default=None, repr=False)
    landforms: tuple[Landform, ...] = list_of(Landform, MOST_LANDFORMS)
    drainage: Drainage = Drainage()
    rivers: RiverSettings = RiverSettings()
    bedrock: Bedrock = Bedrock()
    caves: CaveSettings = CaveSettings()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.elevation is not None:
            from ..heightmaps.elevation import Elevation

            if not isinstance(self.elevation, Elevation):
                raise KarstError(f"elevation is {brief(self.elevation)}; give data to Landscape.from_heightmap.")

    @classmethod
    def preset(cls, name: str = "alpine", seed: int = 0, size: float | None = None) -> "Landscape":
        """A built-in landscape. `size` fits it to a level of so many metres across."""
        if not isinstance(name, str) or name not in PRESETS:
            raise KarstError(f"There is no preset {brief(name)}; choose one of {', '.join(PRESETS)}.")
        landscape = cls(seed=seed).replace(**PRESETS[name])
        landscape = landscape.replace(landforms=[form.replace(from_preset=True) for form in landscape.landforms])
        return landscape if size is None else fitted(landscape, size)

    @cached_property
    def ground_key(self) -> str:
        """Equal where the heights and the sea are."""
        ignored = "moisture", "temperature", "biomes", "rivers", "caves"
        values = self.replace(bedrock=self.bedrock.without_colour).changed_from(Landscape.defaults(), ignored)
        return key_of(values, self.elevation and self.elevation.hash)

    def landforms_of_stage(self, after_drainage: bool) -> list[Landform]:
        """Those that act, in order."""
        return [each for each in self.landforms if each.acts and each.after_drainage == after_drainage]

    @classmethod
    def from_heightmap(cls, source: "str | os.PathLike[str] | Any", **options: Any) -> "Landscape":
        """Elevation data, centred on the origin. See docs/heightmaps.md for the options."""
        from .heightmap_import import import_heightmap

        return import_heightmap(source, **options).landscape
