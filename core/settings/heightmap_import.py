"""From a heightmap to a landscape."""

from typing import Any, NamedTuple

from ..base.errors import KarstError
from ..heightmaps.heightmap import Heightmap
from ..heightmaps.normalise import normalise
from ..heightmaps.options import Guess
from ..heightmaps.read import as_heightmap
from ..heightmaps.scaling import guesses_of
from .bedrock import Bedrock
from .landscape import Landscape, Placement
from .sizing import heightened

PLAIN_PRESET = "hills"
_ROCK = {"cliffs": 0.35, "crags": 5.0, "ledges": 1.0, "blocks": 1.2, "bands": 0.3, "stains": 0.35}
_PRESET_RISE = 1.6  # in reliefs: about how far a preset's peaks stand above its valleys


class Imported(NamedTuple):
    landscape: Landscape
    report: str
    guesses: list[Guess]


def import_heightmap(
    source: Any,
    *,
    size: float | tuple[float, float] | None = None,
    height_range: tuple[float, float] | None = None,
    destep: bool = False,
    detail: float = 0.0,
    edge: str = "land",
    seed: int = 0,
    erosion: float = 0.0,
    preset: str = PLAIN_PRESET,
    **read_options: Any,
) -> Imported:
    if height_range is not None and read_options.get("height_scale") is not None:
        raise KarstError("height_range and height_scale both set the heights; give one of them.")
    around = Landscape.preset(preset, seed)
    data = as_heightmap(source, size, **read_options)
    guesses = guesses_of(data, height_range)
    landscape, report = placed(data, around, height_range, destep, detail, edge, erosion)
    return Imported(landscape, report, guesses)


def placed(
    data: Heightmap, around: Landscape, height_range: Any, destep: bool, detail: float, edge: str, erosion: float
) -> tuple[Landscape, str]:
    """Set a heightmap into a preset's landscape, and return that and a report. This changes `data.values`."""
    elevation, size_x, size_y, low, high, edge_level, voids = normalise(data, height_range, destep)
    rows, columns = elevation.levels.shape
    try:
        width = min(max(max(size_x, size_y) / 4, 1), 10_000)
        placement = Placement(size_x, size_y, low, high, edge, edge_level, width)
    except KarstError as error:
        raise KarstError(
            f"{elevation.name} cannot be placed: {error} Give its size and height range, or its height scale."
        ) from None
    relief = min(abs(high - low) / 3, around.relief * 3)
    landscape = around.replace(
        elevation=elevation,
        placement=placement.replace(erosion=erosion),
        relief=relief,
        base_height=max(edge_level - relief / 2, -12_000),
        sea_level=max(min(low, high) - 30, -12_000),
        height={"scale": min(max(relief * 8, 2), 100_000)},
        shaping={"detail": detail, "gullies": relief / 20},
    )
    if around.landforms:  # they and their drainage would reshape the data
        taller = rise_over(around, placement)
        biomes = heightened(around.biomes, taller).replace(lapse=around.biomes.lapse / taller)
        landscape = landscape.replace(
            landforms=(), drainage={"enabled": False}, caves={"enabled": False}, biomes=biomes
        )
    report = f"{elevation.name}: {columns:,} by {rows:,} samples over {size_x:,.0f} by {size_y:,.0f} m"
    report += f", {low:,.0f} to {high:,.0f} m high"
    return with_rock(landscape), f"{report}; {voids:,} voids filled" if voids else report


def rise_over(preset: Landscape, placement: Placement) -> float:
    """What a preset's tree line and snow line are raised by, so that higher mountains are not all bare."""
    return max(abs(placement.high - placement.low) / (_PRESET_RISE * max(preset.relief, 1)), 1)


def with_rock(land: Landscape) -> Landscape:
    """Erosion bares beds of rock on the steepest ground, unless the landscape has its own."""
    is_wanted = land.placement.erosion and land.bedrock == Bedrock()
    return land.replace(bedrock=_ROCK) if is_wanted else land
