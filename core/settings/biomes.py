"""The settings that say what the ground is made of."""

from dataclasses import dataclass

from ..base.errors import KarstError
from ..base.units import PALETTE_SIZE
from .declaration import HEIGHTS, Off, Settings, list_of, lower_limit, setting, upper_limit

NAMED_RULES = "grass", "rock", "sand", "snow"
# These need a look at the land around a point.
SURVEYED_INPUTS = "curvature", "wetness", "water", "scree", "gravel", "mud", "hardness", "daylight"
SHOWN_INPUTS = "moisture", "temperature", "flow", "sediment", *SURVEYED_INPUTS  # these can be shown on the ground
RULE_SURFACES = "ground", "floor", "ceiling", "wall", "underground"
MOST_RULES = 1000


@dataclass(frozen=True)
class Limits(Settings):
    """The masks that biome rules and scatter rules share. A limit at the end of its range is no limit."""

    slope_min: float = lower_limit("Slope Min", "Gentlest slope, in degrees", 0, 180, "°", start=20)
    slope_max: float = upper_limit("Slope Max", "Steepest slope, in degrees", 0, 180, "°", start=35)
    height_min: float = lower_limit("Height Min", "Lowest ground, from sea level", *HEIGHTS, start=50)
    height_max: float = upper_limit("Height Max", "Highest ground, from sea level", *HEIGHTS, start=200)
    moisture_min: float = lower_limit("Moisture Min", "Driest ground", 0, 1, start=0.5)
    moisture_max: float = upper_limit("Moisture Max", "Wettest ground", 0, 1, start=0.5)
    temperature_min: float = lower_limit("Temp. Min", "Coldest ground", 0, 1, start=0.5)
    temperature_max: float = upper_limit("Temp. Max", "Warmest ground", 0, 1, start=0.5)
    flow_min: float = lower_limit("Flow Min", "Least water that has run over the ground", 0, 1, start=0.5)
    flow_max: float = upper_limit("Flow Max", "Most water that has run over the ground", 0, 1, start=0.5)
    sediment_min: float = lower_limit("Sediment Min", "Least sediment that water has left", 0, 1, start=0.5)
    sediment_max: float = upper_limit("Sediment Max", "Most sediment that water has left", 0, 1, start=0.5)
    softness: float = setting(0.4, "Softness", "Width of all edges but those of height", 0.01, 1)
    height_softness: float = setting(10.0, "Height Edge", "Width of the height edges", 0.1, 2000, "m")
    noise_min: float = lower_limit("Patches Min", "Raise this to break it into patches", 0, 1, start=0.5)
    noise_max: float = upper_limit("Patches Max", "Lower this to leave holes in it", 0, 1, start=0.5)
    noise_scale: float = setting(100.0, "Patch Size", "Width of the patches", 2, 100_000, "m")
    curvature_min: float = lower_limit("Curvature Min", "Hollows are below 0, and crests above it", -1, 1, start=0.2)
    curvature_max: float = upper_limit("Curvature Max", "Hollows are below 0, and crests above it", -1, 1, start=-0.2)
    wetness_min: float = lower_limit("Wetness Min", "Least water that gathers in the ground", 0, 1, start=0.5)
    wetness_max: float = upper_limit("Wetness Max", "Most water that gathers in the ground", 0, 1, start=0.5)
    water_min: float = lower_limit(
        "Near Water Min", "1 is at a river, a lake or the sea, and 0 is far off", 0, 1, start=0.5
    )
    water_max: float = upper_limit(
        "Near Water Max", "1 is at a river, a lake or the sea, and 0 is far off", 0, 1, start=0.5
    )
    scree_min: float = lower_limit("Scree Min", "Least rock that has fallen from cliffs above", 0, 1, start=0.5)
    scree_max: float = upper_limit("Scree Max", "Most rock that has fallen from cliffs above", 0, 1, start=0.5)
    gravel_min: float = lower_limit("Gravel Min", "1 is the bed of a quick river, or a lake's beach", 0, 1, start=0.5)
    gravel_max: float = upper_limit("Gravel Max", "1 is the bed of a quick river, or a lake's beach", 0, 1, start=0.5)
    mud_min: float = lower_limit("Mud Min", "1 is the bed of a slow river, or of a lake", 0, 1, start=0.5)
    mud_max: float = upper_limit("Mud Max", "1 is the bed of a slow river, or of a lake", 0, 1, start=0.5)
    hardness_min: float = lower_limit("Hardness Min", "0 is a soft bed of the rock, and 1 a hard one", 0, 1, start=0.5)
    hardness_max: float = upper_limit("Hardness Max", "0 is a soft bed of the rock, and 1 a hard one", 0, 1, start=0.5)
    daylight_min: float = lower_limit("To Daylight Min", "Least way to the open air", 0, 10_000, "m", start=20)
    daylight_max: float = upper_limit("To Daylight Max", "Greatest way to the open air", 0, 10_000, "m", start=40)
    northness_min: float = lower_limit("Northness Min", "Slopes that face north, or +Y, are above 0", -1, 1, start=0.2)
    northness_max: float = upper_limit("Northness Max", "Slopes that face south are below 0", -1, 1, start=-0.2)


@dataclass(frozen=True)
class _Shown(Settings):
    layer: int = setting(0, "Layer", "The palette layer that this biome shows", 0, PALETTE_SIZE - 1)


@dataclass(frozen=True)
class BiomeRule(Limits, _Shown):  # the fields of the last base come first
    """Where one biome lies."""

    surface: str = setting(
        "ground",
        "Surface",
        "The soil of open ground; or below it, floors, ceilings, walls or all three",
        choices=RULE_SURFACES,
    )
    clearing: float = setting(
        0.0,
        "Clearing",
        "It keeps clear of the origin as a wood with this clearing does",
        0,
        10_000,
        "m",
        off=Off(0, "None", 100),
    )


@dataclass(frozen=True)
class Biomes(Settings):
    """From the bottom up: grass, sand, rock, snow, and then the `rules` in order. What none claims is rock."""

    warmth: float = setting(0.7, "Temperature", "Mean temperature at sea level", 0, 1)
    lapse: float = setting(0.3, "Cold at Height", "Fall in temperature for each kilometre of height", 0, 10)
    wetness: float = setting(0.6, "Moisture", "Mean moisture", 0, 1)
    soil_depth: float = setting(2.0, "Soil Depth", "Ground deeper than this is rock", 0.1, 100, "m")
    grass: BiomeRule = BiomeRule(layer=0, slope_max=50.0, moisture_min=0.1, flow_max=0.65)
    rock: BiomeRule = BiomeRule(layer=1, slope_min=38.0)
    sand: BiomeRule = BiomeRule(layer=2, height_max=20.0, moisture_max=0.4)
    snow: BiomeRule = BiomeRule(layer=3, slope_max=50.0, height_min=100.0, temperature_max=0.25)
    curvature_scale: float = setting(
        20.0, "Curvature Scale", "Width of the crests and hollows that count", 1, 2000, "m"
    )
    rules: tuple[BiomeRule, ...] = list_of(BiomeRule, MOST_RULES)

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in NAMED_RULES:
            if getattr(self, name).surface != "ground":
                raise KarstError(f"The {name} rule lies on open ground; for a cave's surfaces, add a rule to the list.")

    @property
    def named_rules(self) -> tuple[BiomeRule, ...]:
        return tuple(getattr(self, name) for name in NAMED_RULES)

    @property
    def all_rules(self) -> tuple[BiomeRule, ...]:
        return *self.named_rules, *self.rules
