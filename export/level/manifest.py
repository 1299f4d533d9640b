"""The files that a bake's tiles share, and the manifest that lists everything. docs/manifest.md describes it."""

import math
from collections.abc import Generator, Iterator, Mapping, Sequence
from typing import Any

from ...core.settings.scatter_kinds import BUILT_IN
from ...scene.materials.photo_blocks import has_photo
from ..cache_keys import palette_key
from ..engines import ENGINES
from ..jobs import GROUND, PLANTS, WATER, Planting, Source
from ..options import MeshOptions
from ..output.assets import Asset, Assets
from ..output.claims import Area
from . import palette
from .instances import record_layout
from .lines import lakes_in, lines_of
from .model_textures import textures_asset
from .models import model_asset
from .own_models import own_model_asset
from .photo import described_photo, photo_asset
from .sun import sun_of
from .water import sea_asset, sea_name

Infos = Mapping[str, list[dict[str, Any]]]  # what the manifest says of each tile, by part
_FIRST_LOD_REACH = 1.5  # tiles


class Level:
    """Plans and writes the files that a bake's tiles share, and assembles the manifest."""

    def __init__(self, source: Source, name: str, options: MeshOptions, plantings: Sequence[Planting]) -> None:
        self._source, self._name, self._options = source, name, options
        self._layers = palette.layers_of(source)
        is_weighted = options.material == "weights"
        key = palette_key(source.terrain) if is_weighted else ""
        self._maps = [palette.maps_asset(layer, name, options, key) for layer in self._layers if is_weighted]
        has_sheets = is_weighted and options.has_scene and options.engine != "unreal"
        self._sheets = palette.sheets_asset(source, name, options) if has_sheets else None
        self._photo = photo_asset(source.terrain, name, options) if is_weighted and has_photo(source.terrain) else None
        self._models = {
            each.model: model_asset(source, name, each.model, options)
            if each.model in BUILT_IN
            else own_model_asset(source, name, each, options)
            for each in plantings
        }
        self._has_sea = source.field.landscape.water and options.water and options.allows_plants_and_water

    def stale_files(self, assets: Assets) -> Iterator[str]:
        """The names of the files that `write` may write."""
        planned: list[Asset | None] = [*self._maps, self._sheets, self._photo, *self._models.values()]
        planned += [textures_asset(self._source, self._name, self._options)] if self._models else []
        yield from (file for each in planned if each and not assets.is_current(each) for file in each.files)
        if self._has_sea:
            yield sea_name(self._name, self._options)

    def write(
        self, assets: Assets, infos: Infos, area: Area, tile_size: float
    ) -> Generator[None, None, dict[str, Any]]:
        """Yields after each of the slower files, and returns the manifest."""
        source, options = self._source, self._options
        engine = ENGINES[options.engine]
        layers = [palette.described(source, layer, options) for layer in self._layers]
        for layer, maps in zip(layers, self._maps, strict=False):
            layer["maps"] = assets.write(maps)
            yield
        look = palette.palette_look(source, options) | {"sheets": self._sheets and assets.write(self._sheets)}
        instances = yield from self._instances(assets, infos[PLANTS])
        sides = (
            high - low for tile in infos[GROUND] for low, high in zip(*(end[:2] for end in tile["bounds"]), strict=True)
        )
        widest = max(sides, default=tile_size)
        return {
            "name": self._name,
            "engine": {"name": options.engine, "unit": engine.unit, "advice": engine.advice},
            "format": options.file_format,
            "material": options.material,
            "region": area,
            "tile_size": tile_size,
            "voxel_size": source.field.voxel_size,
            "lod_distances": [_FIRST_LOD_REACH * widest * 2**lod for lod in range(options.lods - 1)],
            "palette": look,
            "layers": layers,
            "photo": self._photo and assets.write(self._photo) | described_photo(source.terrain, self._name),
            "tiles": sorted(infos[GROUND], key=lambda tile: (tile["row"], tile["column"])),
            "instances": instances,
            "water": self._water(assets, infos, area),
            **lines_of(source, area, options.engine),
            "sun": sun_of(source.terrain, options.engine),
        }

    def _instances(self, assets: Assets, tiles: list[dict[str, Any]]) -> Generator[None, None, dict[str, Any]]:
        source, name, options = self._source, self._name, self._options
        models = []
        for model in sorted({run["model"] for tile in tiles for run in tile["runs"]}):
            # Tiles that an earlier bake left may have a model that no rule has now.
            asset = self._models.get(model) or (model in BUILT_IN and model_asset(source, name, model, options))
            models.append(assets.write(asset) if asset else assets.keep(f"model {model}"))
            yield
        has_built_in = any(model and model["built_in"] for model in models)
        return {
            "count": sum(tile["count"] for tile in tiles),
            "record": record_layout(),
            "wind": source.terrain.karst.scatter.wind,
            "grass_layer": source.field.landscape.biomes.grass.layer,
            "textures": assets.write(textures_asset(source, name, options)) if has_built_in else None,
            "models": [_with_variants_of(tiles, model) for model in models if model],
            "tiles": sorted(tiles, key=_from_the_south_west),
        }

    def _water(self, assets: Assets, infos: Infos, area: Area) -> dict[str, Any]:
        land = self._source.field.landscape
        has_sea = self._has_sea and any(tile.get("lowest", -math.inf) < land.sea_level for tile in infos[GROUND])
        return {
            "sea_level": land.sea_level if land.water else None,
            "sea": assets.write(sea_asset(self._name, land.sea_level, area, self._options)) if has_sea else None,
            "lakes": lakes_in(self._source, area, self._options.engine),
            "tiles": sorted(infos[WATER], key=_from_the_south_west),
        }


def _with_variants_of(tiles: list[dict[str, Any]], model: dict[str, Any]) -> dict[str, Any]:
    """A model's entry, with its variants repeated until there are as many as the tiles of earlier bakes use."""
    wanted = max(run["variants"] for tile in tiles for run in tile["runs"] if run["model"] == model["name"])
    variants = model["variants"]
    return model | {"variants": [variants[at % len(variants)] for at in range(max(wanted, len(variants)))]}


def _from_the_south_west(tile: dict[str, Any]) -> list[float]:
    return tile["origin"][1::-1]
