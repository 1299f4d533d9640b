"""The maps that go with a heightmap: normals, holes, layers, water and the density of plants."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...core.base.arrays import Array
from ...core.field.edits.densities import most_painted
from ...core.field.edits.surface_tiles import FLOW, SEDIMENT, SHEETS
from ...core.field.evaluate import evaluate_climate
from ...core.field.material.stage import POINT_FLOW, POINT_SEDIMENT, SHARE
from ...core.field.snapshot import Field
from ...core.field.surface_queries import surface_points, weights_at
from ...core.scatter.crossings import GROUND
from ...core.scatter.density_maps import densities_at
from ...core.scatter.placer import Placer
from ...core.sparse.block_map import KINDS_PER_SHEET
from ...core.water.standing import all_rivers, water_levels
from ..image_files import to_bytes
from ..jobs import Source
from ..layers import layers_in
from ..output.folder import safe_name
from .top_surface import Top

MAP_ENDINGS = r"(normal|holes|surface|flow|sediment|water|layer\d+|weights\d+|(weight|density)_\w+)\.png"
MAP_ENDINGS += r"|(control|water_level)\.exr"
_MOST_DENSITY_SAMPLES = 513  # along a tile, since each is slow to work out
_BATCH = 32_768


def _weights(
    field: Field, xs: Array, ys: Array, heights: Array, normals: Array, layers: list[int]
) -> tuple[Array, dict[str, Array]]:
    """[row, column, layer] as bytes, and the maps of erosion or drainage if the world has any."""
    weights = np.zeros((*heights.shape, len(layers)), np.uint8)
    kinds = {channel % KINDS_PER_SHEET for channel in field.edits.tiles.channels}
    eroded = field.drained is not None or FLOW in kinds or SEDIMENT in kinds
    erosion = np.zeros((2, *heights.shape), np.uint8)
    band = max(_BATCH // len(xs), 1)
    for start in range(0, len(ys), band):
        rows = slice(start, start + band)
        points = np.dstack([*np.meshgrid(xs, ys[rows]), heights[rows]]).reshape(-1, 3)
        for layer, values in weights_at(field, points, normals[rows].reshape(-1, 3)).items():
            weights[rows, :, layers.index(layer)] = to_bytes(values).reshape(-1, len(xs))
        if eroded:
            surface = surface_points(field, points, normals[rows].reshape(-1, 3))
            evaluate_climate(field.program, surface)
            erosion[:, rows] = to_bytes(surface[[POINT_FLOW, POINT_SEDIMENT]] / SHARE).reshape(2, -1, len(xs))
    return weights, {"flow.png": erosion[0], "sediment.png": erosion[1]} if eroded else {}


def _control_map(weights: Array, layers: list[int], holes: Array) -> Array:
    """Terrain3D's: the two strongest layers, their blend and the hole bit, as the bits of a float."""
    order = np.argsort(weights, axis=2, kind="stable")[..., ::-1][..., [0, min(1, len(layers) - 1)]]
    shares = np.take_along_axis(weights, order, 2).astype(np.uint32)
    numbers = np.array(layers, np.uint32)[order]
    blend = shares[..., 1] * 255 // np.maximum(shares.sum(axis=2, dtype=np.uint32), 1)
    return (
        ((numbers[..., 0] << 27) | (numbers[..., 1] << 22) | (blend << 14) | (holes.astype(np.uint32) << 2))
        .astype(np.uint32)
        .view(np.float32)
    )


def _file_words(names: Mapping[int, str]) -> dict[int, str]:
    """By number. Names that would give one file, even where case is ignored, get their numbers too."""
    safe = {number: safe_name(name or "Unnamed") for number, name in names.items()}
    if max(Counter(word.casefold() for word in safe.values()).values(), default=0) > 1:
        return {number: f"{word}_{number}" for number, word in safe.items()}
    return safe


def _bands(xs: Array, ys: Array) -> list[Array]:
    """The places of a grid, some rows at a time."""
    rows = max(_BATCH // len(xs), 1)
    return [np.dstack(np.meshgrid(xs, ys[start : start + rows])).reshape(-1, 2) for start in range(0, len(ys), rows)]


class GroundMaps:
    """Each map has north at its top, and goes by the ending of its file's name."""

    def __init__(self, source: Source, engine: str) -> None:
        self._field = field = source.field
        self._engine = engine
        names = {layer.number: layer.name for layer in source.terrain.karst.palette.layers}
        self._layers = {layer: names.get(layer, "") for layer in layers_in(field)}
        self._weight_files = {layer: f"weight_{word}.png" for layer, word in _file_words(self._layers).items()}
        self._placer = Placer(field)
        self._rules = [each for each in self._placer.rules.enabled if each.surface == GROUND]
        words = _file_words({each.rule.number: each.rule.name or each.rule.source for each in self._rules})
        self._density_files = [f"density_{word}.png" for word in words.values()]
        painted = (most_painted(field.edits.densities, each.rule.number, list(range(SHEETS))) for each in self._rules)
        self._peaks = [float(each.peak + most) for each, most in zip(self._rules, painted, strict=True)]

    def listed(self, with_maps: bool) -> dict[str, Any]:
        """For the manifest."""
        layers = [
            {"number": layer, "name": name} | ({"map": self._weight_files[layer]} if with_maps else {})
            for layer, name in self._layers.items()
        ]
        densities = [
            {"rule": each.rule.name, "source": each.rule.source, "map": file, "white": peak}
            for each, file, peak in zip(self._rules, self._density_files, self._peaks, strict=True)
        ]
        return {"layers": layers, "densities": densities if with_maps else []}

    def of_tile(self, xs: Array, ys: Array, top: Top) -> dict[str, Array]:
        """The arguments have an apron of one sample, so that tiles' normals agree."""
        slopes = np.gradient(top.heights, np.float32(ys[1] - ys[0]), np.float32(xs[1] - xs[0]))
        north, east = (each[1:-1, 1:-1] for each in slopes)
        normals = np.dstack([-east, -north, np.ones_like(east)]) / np.sqrt(1 + east**2 + north**2)[..., None]
        xs, ys, heights, holes = xs[1:-1], ys[1:-1], top.heights[1:-1, 1:-1], top.holes[1:-1, 1:-1]
        weights, erosion = _weights(self._field, xs, ys, heights, normals, list(self._layers))
        maps = erosion | {
            "normal.png": to_bytes(normals * (0.5, -0.5 if self._engine == "unreal" else 0.5, 0.5) + 0.5),
            "holes.png": to_bytes(holes * 1.0),
        }
        if self._engine == "unity":  # which marks what is there, and not what is missing
            maps["surface.png"] = 255 - maps["holes.png"]
        maps |= {file: weights[..., at] for at, file in enumerate(self._weight_files.values())}
        return maps | self._packed(weights, holes) | self._water(xs, ys, heights) | self._densities(xs, ys)

    def _packed(self, weights: Array, holes: Array) -> dict[str, Array]:
        """The weights as the engine takes them."""
        layers = list(self._layers)
        if self._engine == "godot":
            return {"control.exr": np.dstack([_control_map(weights, layers, holes)] * 3)}
        if self._engine == "unreal":
            return {f"layer{layer}.png": weights[..., at] for at, layer in enumerate(layers)}
        padded = np.pad(weights, ((0, 0), (0, 0), (0, -len(layers) % 4)))
        return {f"weights{at // 4}.png": padded[..., at : at + 4] for at in range(0, len(layers), 4)}

    def _water(self, xs: Array, ys: Array, heights: Array) -> dict[str, Array]:
        """Where it is dry, the level is that of the ground, so that the level less the height is the depth."""
        field = self._field
        if not (field.landscape.water or field.waters.lakes or all_rivers(field)):
            return {}
        levels = np.concatenate([water_levels(field, places) for places in _bands(xs, ys)]).reshape(heights.shape)
        levels = np.fmax(levels, heights).astype(np.float32)
        return {"water_level.exr": np.dstack([levels] * 3), "water.png": to_bytes((levels > heights) * 1.0)}

    def _densities(self, xs: Array, ys: Array) -> dict[str, Array]:
        if not self._rules:
            return {}
        xs, ys = (np.linspace(each[0], each[-1], min(len(each), _MOST_DENSITY_SAMPLES)) for each in (xs, ys))
        peaks = np.maximum(self._peaks, 1e-9)[:, None]
        bands = [to_bytes(densities_at(self._placer, self._rules, places) / peaks) for places in _bands(xs, ys)]
        return dict(zip(self._density_files, np.hstack(bands).reshape(-1, len(ys), len(xs)), strict=True))
