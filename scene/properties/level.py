"""The level: the part of an endless terrain that its user is making."""

from typing import Any

from ...core.base.boxes import Bounds
from ...core.settings.sizing import USUAL_SIZE


def has_level(obj: Any) -> bool:
    """A heightmap is its own level. A terrain that a script has added without a size has none."""
    return bool(obj.karst.elevation or obj.karst.is_property_set("level_size"))


def level_bounds(obj: Any) -> Bounds:
    if obj.karst.elevation:
        placement = obj.karst.landscape.placement
        return rectangle(placement.size_x, placement.size_y)
    return rectangle(*obj.karst.level_size) if has_level(obj) else rectangle(USUAL_SIZE, USUAL_SIZE)


def rectangle(width: float, length: float, x: float = 0, y: float = 0) -> Bounds:
    """The bounds of a rectangle centred on (x, y)."""
    return x - width / 2, y - length / 2, x + width / 2, y + length / 2


def length_text(metres: float) -> str:
    return f"{metres / 1000:.3g} km" if metres >= 1000 else f"{metres:.0f} m"


def set_level(obj: Any, width: float, length: float) -> None:
    """The region to bake follows the level, unless the user has chosen another."""
    export = obj.karst_export
    is_default = not (export.is_property_set("low") or export.is_property_set("high"))
    follows = is_default or (*export.low, *export.high) == rectangle(*obj.karst.level_size)
    obj.karst.level_size = width, length
    if follows:
        export.low, export.high = (-width / 2, -length / 2), (width / 2, length / 2)
