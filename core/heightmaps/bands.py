"""Which of a raster's bands hold its heights."""

import re

import numpy as np

from ..base.arrays import Array
from ..base.errors import KarstError, brief
from .options import Guess
from .raster import COLOURS, Raster

_HEIGHT_NAME = re.compile(r"(?<![a-z])(heights?|height ?(map|field)|elev(ation)?|altitude|d[ets]m)(?![a-z])")
_OTHER_NAME = re.compile("mask|uncertain|err|accura|std|sigma|source|count|slope|quality")
_GREY_TOLERANCE = 0.004  # of the range: dithering leaves grey channels a step apart


def _layers(raster: Raster) -> dict[str, list[int]]:
    """The bands by the part of their names before the last dot."""
    layers: dict[str, list[int]] = {}
    for index, band in enumerate(raster.bands):
        layers.setdefault(band.name.rpartition(".")[0], []).append(index)
    return layers


def _of_layer(raster: Raster, indexes: list[int]) -> list[int]:
    """Its red, green and blue, or else its first band."""
    roles = {raster.bands[index].role: index for index in reversed(indexes)}
    if all(colour in roles for colour in COLOURS):
        return [roles[colour] for colour in COLOURS]
    return [next((index for index in indexes if raster.bands[index].role != "alpha"), indexes[0])]


def _listed(raster: Raster) -> str:
    names = [band.name or band.role or str(number) for number, band in enumerate(raster.bands, 1)]
    return ", ".join(names[:24]) + ", ..." * (len(names) > 24)


def named_bands(raster: Raster, wanted: int | str) -> list[int]:
    name = str(wanted).strip().casefold()
    for index, band in enumerate(raster.bands):
        if name in (band.name.casefold(), band.role, band.role[:1], str(index + 1)) and name:
            return [index]
    for layer, indexes in _layers(raster).items():
        if name and name in (layer.casefold(), layer.casefold().rpartition(".")[2]):
            return _of_layer(raster, indexes)
    raise KarstError(f"{raster.name} has no band {brief(wanted)}; choose one of {_listed(raster)}.")


def main_bands(raster: Raster) -> list[int]:
    """Those that a viewer would show."""
    layers = _layers(raster)
    shown = next((name for name in layers if not name or name.casefold().endswith(("combined", "rgba", "rgb"))), None)
    if shown is None and len(layers) > 1:
        raise KarstError(f"{raster.name} has several layers; give band as one of {', '.join(list(layers)[:24])}.")
    return _of_layer(raster, next(iter(layers.values())) if shown is None else layers[shown])


def height_bands(raster: Raster, wanted: int | str | None) -> tuple[list[int], Guess | None]:
    """One band, or three that should be grey or hold an encoding."""
    if wanted is not None:
        return named_bands(raster, wanted), None
    names = [band.name for band in raster.bands] + list(_layers(raster))
    likely = [
        name
        for name in names
        if _HEIGHT_NAME.search(last := name.casefold().rpartition(".")[2]) and not _OTHER_NAME.search(last)
    ]
    chosen = named_bands(raster, min(likely, key=len)) if likely else main_bands(raster)
    if all(index in chosen or band.role == "alpha" for index, band in enumerate(raster.bands)):
        return chosen, None
    title = raster.bands[chosen[0]].name or f"band {chosen[0] + 1}"
    return chosen, Guess(f"The heights were taken from {title}, out of {_listed(raster)}", "band")


def alpha_band(raster: Raster, index: int) -> int | None:
    """The index of the alpha band in the same layer as a band, if any."""
    indexes = _layers(raster)[raster.bands[index].name.rpartition(".")[0]]
    return next((each for each in indexes if raster.bands[each].role == "alpha" and each != index), None)


def grey_of(name: str, colours: Array) -> Array:
    """The one channel of grey [channel, row, column]. Red alone counts too, as some engines store heights there."""
    if len(colours) > 1 and colours[1:].any():
        _, rows, columns = colours.shape
        some = colours[:, :: max(rows // 512, 1), :: max(columns // 512, 1)].astype(np.float64)
        some = some[:, np.isfinite(some).all(axis=0)]
        # Part of a picture may be level, so the range is never less than that from black to white.
        span = 1 if colours.dtype.kind == "f" else min(np.iinfo(colours.dtype).max, 65535)
        if some.size and np.ptp(some, axis=0).max() > _GREY_TOLERANCE * max(np.ptp(some), span):
            raise KarstError(
                f"{name} is a colour picture: its red, green and blue differ. If it holds heights, give its "
                "encoding, terrain-rgb or terrarium, or the band to read."
            )
    return colours[0]
