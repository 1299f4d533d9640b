"""The layers that presets need, and the maps and colours that they give them."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...core.base.arrays import Colour
from ...core.settings.biomes import Biomes
from ...core.settings.layers import DRY_GRASS, GRAVEL
from ..common.change_tracking import quietly
from .built_in_layers import LAYER_DEFAULTS, SOURCES, layer_title
from .materials import Materials
from .palette import add_layer, repack

_SHORES = {"wet_band": {"volcano": 1.0, "karst": 0.5}, "surf": {"volcano": 1.6}}  # metres
# The strength of the facets of their rock. No preset has the default of 1, so a ticked box counts as a change.
_FACETS = {"valley": 0.98, "peaks": 0.98, "karst": 0.6, "volcano": 0.9, "badlands": 0.55, "dunes": 0.65}
# The built-in layers that a preset puts in the place of the usual ones.
_STAND_INS = {
    "valley": {"grass": "meadow"},
    "peaks": {"grass": "meadow"},
    "karst": {"grass": "meadow", "rock": "limestone", "dirt": "silt"},
    "volcano": {"grass": "meadow", "rock": "basalt", "sand": "dune_sand"},
    "badlands": {"grass": "dry_grass", "rock": "sandstone", "sand": "hardpan"},
    "dunes": {"grass": "dry_grass", "rock": "sandstone", "sand": "dune_sand"},
}
# What a user can change about how a built-in layer looks, besides its colours.
_SHAPING = (
    "two_scales",
    "scale",
    "roughness",
    "normal_strength",
    "occlusion_strength",
    "height_strength",
    "parallax_depth",
    "variation",
    "mottle",
)
_TEMPERATE: dict[str, tuple[Colour, Colour]] = {
    "dirt": ((1.45, 1.8, 1.7), (0.3, 0.24, 0.15)),
    "meadow": ((1.12, 1.18, 1.05), (0.25, 0.3, 0.11)),
    "dry_grass": ((0.8, 0.88, 0.8), (0.4, 0.37, 0.14)),
    "forest_floor": ((0.72, 0.88, 0.75), (0.13, 0.105, 0.03)),
}
_GREY_ROCK: dict[str, tuple[Colour, Colour]] = {"rock": ((0.76, 0.8, 0.77), (0.27, 0.25, 0.23))}
# The tint and Solid colour that presets give built-in layers.
_PRESET_LOOKS: dict[str, dict[str, tuple[Colour, Colour]]] = {
    "canyons": {
        "rock": ((1.75, 0.88, 0.52), (0.45, 0.2, 0.1)),
        "sand": ((0.95, 0.68, 0.5), (0.6, 0.36, 0.18)),
        "grass": ((1.9, 1.15, 1.6), (0.28, 0.26, 0.1)),
    },
    "islands": {"sand": ((1.3, 1.38, 1.5), (0.78, 0.68, 0.47)), "grass": ((0.75, 1.0, 0.8), (0.11, 0.28, 0.06))},
    "caves": {"rock": ((1.45, 1.42, 1.35), (0.4, 0.38, 0.33)), "grass": ((0.8, 0.95, 0.9), (0.12, 0.26, 0.07))},
    "valley": _TEMPERATE | _GREY_ROCK,
    # Old snow is duller than fresh, and so keeps its relief in sunlight.
    "peaks": {
        **_TEMPERATE,
        "rock": ((0.74, 0.76, 0.8), (0.22, 0.21, 0.2)),
        "meadow": ((0.98, 1.05, 1.1), (0.25, 0.3, 0.11)),
        "scree": ((0.62, 0.62, 0.6), (0.38, 0.42, 0.48)),
        "snow": ((0.56, 0.58, 0.63), (0.9, 0.92, 0.95)),
    },
    "karst": {"meadow": ((1.25, 1.32, 1.0), (0.2, 0.32, 0.09)), "forest_floor": _TEMPERATE["forest_floor"]},
    "volcano": {
        **_TEMPERATE,
        "meadow": ((1.0, 1.15, 0.9), (0.17, 0.3, 0.08)),
        "basalt": ((1.6, 1.5, 1.25), (0.1, 0.1, 0.11)),
        "dune_sand": ((1.2, 1.3, 1.45), (0.72, 0.62, 0.42)),
        "scree": ((0.36, 0.27, 0.17), (0.22, 0.15, 0.13)),
    },
    "badlands": {
        "hardpan": ((1.2, 1.16, 1.05), (0.62, 0.44, 0.24)),
        "dry_grass": ((1.5, 1.2, 1.15), (0.45, 0.41, 0.14)),
        "sandstone": ((0.9, 0.78, 0.72), (0.56, 0.22, 0.12)),
        "scree": ((1.4, 0.9, 0.6), (0.4, 0.26, 0.2)),
        "gravel": ((1.3, 1.1, 0.95), (0.46, 0.4, 0.33)),
        "dirt": ((2.2, 1.3, 1.1), (0.42, 0.18, 0.09)),
        "mud": ((2.2, 1.8, 1.6), (0.17, 0.1, 0.06)),
    },
    "dunes": {
        "dune_sand": ((1.0, 0.79, 0.56), (0.72, 0.44, 0.18)),
        "dry_grass": ((1.45, 1.25, 1.1), (0.45, 0.41, 0.14)),
        "red_sand": ((1.12, 1.2, 1.05), (0.5, 0.17, 0.05)),
        "hardpan": ((1.45, 1.35, 1.1), (0.7, 0.6, 0.45)),
        "sandstone": ((0.72, 0.8, 0.8), (0.3, 0.15, 0.1)),
        "gravel": ((1.75, 1.2, 0.75), (0.5, 0.4, 0.3)),
    },
}


def match_preset(obj: Any, preset: str) -> None:
    """Give the built-in layers a preset's maps and colours, but keep what the user has changed."""
    palette = obj.karst.palette
    with quietly():
        for name, values in _SHORES.items():
            if any(_is_near(getattr(palette, name), value) for value in (0, *values.values())):
                setattr(palette, name, values.get(preset, 0))
        for layer in palette.layers:
            if layer.source not in LAYER_DEFAULTS:
                continue
            source = _stands_for(layer)
            is_in_place = layer.number == SOURCES.index(source)
            wanted = _STAND_INS.get(preset, {}).get(source, source) if is_in_place else source
            if wanted != layer.source and _is_untouched(layer):
                _turn_into(layer, wanted)
            if any(_is_near(layer.tint, tint) for tint, _ in _known_looks(layer.source)):
                layer.tint, layer.colour = _look(preset, layer.source)
            facets = layer.facets, layer.facet_strength
            if source == "rock" and any(_is_near(facets, _facets(each)) for each in ("", *_FACETS)):
                layer.facets, layer.facet_strength = _facets(preset)
    Materials(obj).update()


def _facets(preset: str) -> tuple[bool, float]:
    return preset in _FACETS, _FACETS.get(preset, 1)


def _look(preset: str, source: str) -> tuple[Colour, Colour]:
    return _PRESET_LOOKS.get(preset, {}).get(source, ((1, 1, 1), LAYER_DEFAULTS[source]["colour"]))


def _known_looks(source: str) -> set[tuple[Colour, Colour]]:
    return {_look(preset, source) for preset in ("", *_PRESET_LOOKS)}


def _is_near(a: Any, b: Any) -> bool:
    return bool(np.allclose(a, b, rtol=0, atol=1e-4))


def _usual_values(layer: Any, source: str) -> dict[str, Any]:
    return {name: LAYER_DEFAULTS[source].get(name, layer.bl_rna.properties[name].default) for name in _SHAPING}


def _is_untouched(layer: Any) -> bool:
    return (
        layer.name == layer_title(layer.source)
        and all(_is_near(getattr(layer, name), value) for name, value in _usual_values(layer, layer.source).items())
        and any(_is_near((layer.tint, layer.colour), look) for look in _known_looks(layer.source))
    )


def _turn_into(layer: Any, source: str) -> None:
    """It keeps its number, so paint and rules follow."""
    layer.name, layer.source = layer_title(source), source
    layer.tint, layer.colour = _look("", source)
    for name, value in _usual_values(layer, source).items():
        setattr(layer, name, value)
    repack(layer)


def _stands_for(layer: Any) -> str:
    """The usual source of its number, if it has a preset's stand-in for that. Otherwise its own."""
    usual = SOURCES[layer.number] if layer.number < len(SOURCES) else ""
    return usual if any(each.get(usual) == layer.source for each in _STAND_INS.values()) else str(layer.source)


def _add_built_in(obj: Any, source: str) -> Any:
    """With its usual number, if that is free."""
    palette = obj.karst.palette
    active = palette.active
    values = {"source": source, **LAYER_DEFAULTS[source]}
    if (usual := SOURCES.index(source)) not in {each.number for each in palette.layers}:
        values["number"] = usual
    layer = add_layer(obj, layer_title(source), **values)
    palette.active = active
    return layer


def built_in_number(obj: Any, source: str) -> int:
    """That of a layer with some built-in maps, or with a preset's stand-in for them. One is added if there is none."""
    layers = (layer for layer in obj.karst.palette.layers if _stands_for(layer) == source)
    layer = min(layers, key=lambda layer: layer.source != source, default=None)
    return int((layer or _add_built_in(obj, source)).number)


def provide_layers(obj: Any, biomes: Biomes, shapes: Iterable[Any] = ()) -> None:
    """Add the built-in layers that a preset's rules, or drawn rivers, name, where their numbers are free.

    The numbers just after the first six are left for the layers that a script is about to add.
    """
    named = {rule.layer for rule in biomes.all_rules if biomes.rules and DRY_GRASS <= rule.layer < len(SOURCES)}
    named |= {GRAVEL} & {rule.layer for rule in biomes.rules if rule.gravel_min}
    named |= {GRAVEL} & {shape.form.layer for shape in shapes if shape.rivers}
    for number in sorted(named - {layer.number for layer in obj.karst.palette.layers}):
        _add_built_in(obj, SOURCES[number])
