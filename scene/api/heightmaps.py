"""Giving a terrain elevation data as its ground."""

from typing import Any

from ...core.scatter.rule_list import with_rules
from ...core.settings.heightmap_import import rise_over, with_rock
from ...core.settings.landscape import Landscape
from ...core.settings.sizing import heightened
from ..common.viewports import fit_clipping
from ..runtime import registry
from .creation import drop_preset_landforms


def use_heightmap(obj: Any, imported: Landscape, preset: str | None) -> tuple[Landscape, list[str]]:
    """The terrain's landscape, and what to tell the user.

    A new terrain has a `preset`, and takes all of the imported landscape. Another keeps its own around the data.
    """
    state = registry.live_terrain_of(obj).state
    had_landforms = drop_preset_landforms(obj)
    field = state.field
    if preset is None:
        asked = {"placement": imported.placement, "shaping": {"detail": imported.shaping.detail}}
        imported = with_rock(field.landscape.replace(elevation=imported.elevation, **asked))
    elif field.scatter_rules:
        taller = rise_over(Landscape.preset(preset), imported.placement)
        field = with_rules(field, [heightened(rule, taller) for rule in field.scatter_rules])
    state.store(field.with_landscape(imported, field.resolution))
    return imported, ["the preset's landforms and drainage were taken away"] * (had_landforms and preset is None)


def suit_unit_scale(obj: Any, scene: Any) -> list[str]:
    """A terrain is in metres, so a scene of other units needs it scaled. One that the user has scaled stays."""
    units = scene.unit_settings
    if units.system == "NONE" or units.scale_length == 1 or tuple(obj.scale) != (1, 1, 1):
        return []
    obj.scale = [1 / units.scale_length] * 3
    fit_clipping(scene, obj)
    return [f"the terrain was scaled by {obj.scale.x:g} for the scene's unit scale"]
