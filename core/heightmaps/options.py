"""What a user can say of elevation files, where they cannot say it themselves. This module loads no kernel."""

import dataclasses
import math
import numbers
from typing import Any, NamedTuple

from ..base.checks import Spec, checked, checked_choice, checked_flag
from ..base.errors import KarstError, brief

SAMPLE_TYPES = ("uint8", "int8", "uint16", "int16", "uint32", "int32", "float16", "float32", "float64")
BYTE_ORDERS = ("auto", "little", "big")
ENCODINGS = ("grey", "terrain-rgb", "terrarium")
MAP_UNITS = ("auto", "metres", "feet", "degrees")
TILE_ORDERS = ("auto", "north", "south")
CHANNELS = "red", "green", "blue", "alpha"
_CHOICES = {"byte_order": BYTE_ORDERS, "encoding": ENCODINGS, "map_units": MAP_UNITS, "tile_order": TILE_ORDERS}
_SIDE = Spec("", "", 2, 2**31)


class Guess(NamedTuple):
    """What Karst took a file to mean, and the option that says otherwise."""

    text: str
    option: str

    def __str__(self) -> str:
        return f"{self.text} ({self.option} overrides this)"


@dataclasses.dataclass(frozen=True)
class ReadOptions:
    width: int | None = None
    height: int | None = None
    byte_order: str = "auto"
    sample_type: str | None = None
    flip_y: bool = False
    band: int | str | None = None
    encoding: str = "grey"
    nodata: float | None = None
    height_scale: float | None = None
    map_units: str = "auto"
    tile_order: str = "auto"

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            checked_choice(name, getattr(self, name), choices)
        checked_flag("flip_y", self.flip_y)
        if self.sample_type is not None:
            checked_choice("sample_type", self.sample_type, SAMPLE_TYPES)
        if not isinstance(self.band, str | numbers.Integral | None):
            raise KarstError(f"band is {brief(self.band)}; it must be a band's name, or its number from 1.")
        if not isinstance(self.nodata, numbers.Real | None):
            raise KarstError(f"nodata is {brief(self.nodata)}; it must be a number.")
        if self.height_scale is not None and not checked(
            "height_scale", self.height_scale, 0.0, Spec("", "", -1e6, 1e6)
        ):
            raise KarstError("height_scale is 0, which would make the ground flat.")

    @classmethod
    def of(cls, options: dict[str, Any]) -> "ReadOptions":
        if unknown := options.keys() - {field.name for field in dataclasses.fields(cls)}:
            raise KarstError(f"There is no heightmap option {brief(min(unknown))}.")
        return cls(**options)

    @property
    def raw_shape(self) -> tuple[int, int] | None:
        """Rows and columns, if they were given."""
        if self.width is None and self.height is None:
            return None
        columns = checked("width", self.width, 0, _SIDE)
        return checked("height", self.height, 0, _SIDE), columns


def as_numbers(name: str, value: Any, count: int) -> tuple[float, ...]:
    try:
        values = tuple(map(float, value))
    except (TypeError, ValueError, OverflowError):
        values = ()
    if len(values) != count or not all(map(math.isfinite, values)):
        raise KarstError(f"{name} is {brief(value)}; it must be {'two' if count == 2 else 'four'} numbers.")
    return values


def as_box(name: str, value: Any) -> tuple[float, float, float, float]:
    west, south, east, north = as_numbers(name, value, 4)
    if not (west < east and south < north):
        raise KarstError(f"{name} is {brief(value)}; it must be west, south, east and north, in that order.")
    return west, south, east, north
