"""What a coordinate reference system says of lengths on the ground. Rasters hold theirs as WKT."""

import functools
import math
import re
from typing import Any

from ...base.errors import KarstError
from .rasterio_env import gdal_errors, rasterio_environment

FOOT, US_FOOT = 0.3048, 1200 / 3937
LOCAL_METRES = 'LOCAL_CS["Karst",UNIT["metre",1]]'
WGS_84 = (
    'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],'
    'PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433],AUTHORITY["EPSG","4326"]]'
)
_EARTH = 6_378_137.0, 1 / 298.257223563
_NEGLIGIBLE = 0.01  # a survey's own grid is truer than this, and keeps its round numbers
_UNITS = {
    r"(m|met(er|re)s?)( ?a\.?s\.?l\.?| above .*)?": 1.0,
    r"dm|decimet(er|re)s?": 0.1,
    r"cm|centimet(er|re)s?": 0.01,
    r"mm|millimet(er|re)s?": 0.001,
    r"km|kilomet(er|re)s?": 1000.0,
    r"(international )?(ft|foot|feet)": FOOT,
    r"(us ?(survey ?)?|survey ?|s)(ft|foot|feet)|(ft|foot|feet) ?us": US_FOOT,
    r"yd|yards?": 3 * FOOT,
    r"in|inch(es)?": FOOT / 12,
    r"fathoms?": 6 * FOOT,
}


def local_crs(unit: float) -> str:
    """A grid that names no place on a planet, with a unit of so many metres."""
    return f'LOCAL_CS["Karst",UNIT["unit",{unit!r}]]'


def metres_in(unit: str | None) -> float | None:
    """None for a name that is not of a length."""
    name = re.sub(r"[-_()\s]+", " ", unit or "").strip().lower()
    return next((metres for pattern, metres in _UNITS.items() if re.fullmatch(pattern, name)), None)


@functools.lru_cache(16)
def _parts(wkt: str) -> list[dict[str, Any]]:
    """As PROJJSON: the horizontal system, and the vertical one if there is any."""
    with rasterio_environment() as rasterio, gdal_errors("The coordinate system cannot be read"):
        whole = rasterio.CRS.from_wkt(wkt).to_dict(projjson=True)
    whole = whole.get("source_crs", whole)
    return [part.get("source_crs", part) for part in whole.get("components", [whole])]


def _axes(system: dict[str, Any]) -> list[dict[str, Any]]:
    return list(system.get("coordinate_system", {}).get("axis", ()))


def _factor(measured: dict[str, Any]) -> float:
    """Its unit in metres or radians."""
    unit = measured.get("unit", "metre")
    return float(unit["conversion_factor"]) if isinstance(unit, dict) else math.radians(1) if unit == "degree" else 1.0


def _length(value: Any) -> float:
    return float(value["value"]) * _factor(value) if isinstance(value, dict) else float(value)


def _ellipsoid(system: dict[str, Any]) -> tuple[float, float]:
    """The radius and flattening of the planet."""
    shape = (system.get("datum") or system["datum_ensemble"])["ellipsoid"]
    radius = _length(shape.get("radius") or shape["semi_major_axis"])
    if "semi_minor_axis" in shape:
        return radius, 1 - _length(shape["semi_minor_axis"]) / radius
    return radius, 1 / shape["inverse_flattening"] if shape.get("inverse_flattening") else 0.0


def _metres_per_radian(name: str, latitude: float, radius: float, flattening: float) -> tuple[float, float]:
    if not abs(latitude) < math.pi / 2:
        raise KarstError(f"{name} is in degrees, but its centre is at latitude {math.degrees(latitude):g}.")
    eccentricity_squared = flattening * (2 - flattening)
    squash = 1 - eccentricity_squared * math.sin(latitude) ** 2
    return radius * math.cos(latitude) / math.sqrt(squash), radius * (1 - eccentricity_squared) / squash**1.5


def height_unit(wkt: str | None) -> float | None:
    """In metres, and negative for depths."""
    parts = _parts(wkt) if wkt not in (None, WGS_84, LOCAL_METRES) else ()
    for axis in (axis for part in parts for axis in _axes(part)):
        if axis["direction"] in ("up", "down"):
            return _factor(axis) * (1 if axis["direction"] == "up" else -1)
    return None


def map_unit(wkt: str) -> float | None:
    """In metres. None for angles."""
    if wkt in (WGS_84, LOCAL_METRES):
        return 1.0 if wkt == LOCAL_METRES else None
    system = _parts(wkt)[0]
    if system["type"] in ("GeographicCRS", "GeodeticCRS"):
        return None
    return _factor(next(iter(_axes(system)), {}))


def metres_per_unit(name: str, wkt: str, x: float, y: float) -> tuple[float, float]:
    """The true length of a map's unit along each of its axes, at a place."""
    if (unit := map_unit(wkt)) is None:
        globe = None if wkt == WGS_84 else _parts(wkt)[0]
        angle = _factor(_axes(globe)[0]) if globe else math.radians(1)
        east, north = _metres_per_radian(name, y * angle, *(_ellipsoid(globe) if globe else _EARTH))
        return east * angle, north * angle
    if wkt == LOCAL_METRES or (system := _parts(wkt)[0])["type"] != "ProjectedCRS":
        return unit, unit
    true = _projected_lengths(name, system, x, y)
    method = system["conversion"]["method"]["name"]
    is_mercator = "Mercator" in method and "Transverse" not in method and "Oblique" not in method
    is_stretched = true is not None and (is_mercator or any(abs(each / unit - 1) > _NEGLIGIBLE for each in true))
    return true if true and is_stretched else (unit, unit)


def _projected_lengths(name: str, system: dict[str, Any], x: float, y: float) -> tuple[float, float] | None:
    """None at a pole, and where the place is not on the planet."""
    base = system["base_crs"] | {"type": system["base_crs"].get("type", "GeographicCRS")}
    angle = _factor(_axes(base)[0])
    try:
        with rasterio_environment() as rasterio, gdal_errors(name):
            source, target = (rasterio.CRS.from_dict(each) for each in (system, base))
            longitudes, latitudes = rasterio.warp.transform(source, target, [x, x + 1, x], [y, y, y + 1])
        east, north = _metres_per_radian(name, latitudes[0] * angle, *_ellipsoid(base))
    except KarstError:
        return None
    across, up = (
        math.hypot(
            math.remainder((longitudes[at] - longitudes[0]) * angle, math.tau) * east,
            (latitudes[at] - latitudes[0]) * angle * north,
        )
        for at in (1, 2)
    )
    return (across, up) if 0 < across < math.inf and 0 < up < math.inf else None
