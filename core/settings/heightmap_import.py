"""From a heightmap to a landscape."""

from typing import Any, NamedTuple

from ..base.errors import KarstError
from ..heightmaps.normalise import normalise
from .landscape import Landscape, Placement


class Imported(NamedTuple):
    landscape: Landscape
    report: str


def import_heightmap(
    source: Any,
    *,
    size: float | tuple[float, float] | None = None,
    height_range: tuple[float, float] | None = None,
    destep: bool = False,
    detail: float = 0.0,
    edge: str = "land",
    seed: int = 0,
    **raw_options: Any,
) -> Imported:
    elevation, size_x, size_y, low, high, edge_level, voids = normalise(
        source, size, height_range, destep, **raw_options
    )
    rows, columns = elevation.levels.shape
    try:
        width = min(max(max(size_x, size_y) / 4, 1), 10_000)
        placement = Placement(size_x, size_y, low, high, edge, edge_level, width)
    except KarstError as error:
        raise KarstError(f"{elevation.name} cannot be placed: {error} Give its size and height range.") from None
    around = Landscape.preset("hills", seed)
    relief = min(abs(high - low) / 3, around.relief * 3)
    landscape = around.replace(
        elevation=elevation,
        placement=placement,
        relief=relief,
        base_height=max(edge_level - relief / 2, -12_000),
        sea_level=max(min(low, high) - 30, -12_000),
        height={"scale": min(max(relief * 8, 2), 100_000)},
        shaping={"detail": detail, "gullies": relief / 20},
    )
    report = f"{elevation.name}: {columns:,} by {rows:,} samples over {size_x:,.0f} by {size_y:,.0f} m"
    report += f", {low:,.0f} to {high:,.0f} m high"
    return Imported(landscape, f"{report}; {voids:,} voids filled" if voids else report)
