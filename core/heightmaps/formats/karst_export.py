"""The heightmaps that Karst has baked, as their manifest describes them. docs/manifest.md gives its layout."""

import dataclasses
import re
from pathlib import Path
from typing import Any, NamedTuple

from affine import Affine

from ...base.errors import KarstError
from ..geo.crs import LOCAL_METRES
from ..raster import Raster
from .sidecars import DataFile, json_object

MANIFEST = "heightmap.json"
_HEIGHT_FILE = re.compile(r"[^/\\:]+_height\.(raw|r16|png|exr)")


class ExportedTile(NamedTuple):
    shape: tuple[int, int]
    transform: Affine
    step: float
    low: float

    def described(self, raster: Raster) -> Raster:
        """A file that has been resized since the bake still covers the same ground."""
        scale, offset = (1.0, 0.0) if raster.dtype.kind == "f" else (self.step * 65535 / raster.white, self.low)
        bands = tuple(band._replace(scale=scale, offset=offset, unit=1.0) for band in raster.bands)
        rows, columns = self.shape
        resized = Affine.scale((columns - 1) / max(raster.columns - 1, 1), (rows - 1) / max(raster.rows - 1, 1))
        transform = self.transform @ resized @ Affine.translation(-0.5, -0.5)
        return dataclasses.replace(
            raster, bands=bands, transform=transform, crs=LOCAL_METRES, holds_heights=True, is_picture=True
        )


def _tiles(manifest: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """By the names of their files of heights. Some other program's manifest has none."""
    try:
        return {name: tile for tile in manifest["tiles"] for name in tile["files"] if _HEIGHT_FILE.fullmatch(name)}
    except (KeyError, TypeError):
        return {}


def exported_files(path: Path) -> list[Path]:
    """One for each tile."""
    names = {name.rpartition(".")[0]: name for name in _tiles(json_object(path))}
    return [path.with_name(name) for name in names.values()]


def exported_tile(file: DataFile) -> ExportedTile | None:
    if not _HEIGHT_FILE.fullmatch(file.name):
        return None
    manifest = json_object(file.neighbour(MANIFEST))
    if (tile := _tiles(manifest).get(file.name)) is None:
        return None
    try:
        (west, south), (_, north) = tile["bounds"]
        across, down = map(float, manifest["spacing"])
        first, down = (south, down) if manifest["first_row"] == "south" else (north, -down)
        return ExportedTile(
            (int(manifest["rows"]), int(manifest["columns"])),
            Affine(across, 0, float(west), 0, down, float(first)),
            float(manifest["metres_per_step"]),
            float(manifest["low"]),
        )
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise KarstError(f"The {MANIFEST} beside {file.name} is damaged: {error!r}.") from error
