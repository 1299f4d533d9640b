"""The `Brush` of a stroke, made from the settings of the tool in hand."""

import random
from typing import TYPE_CHECKING, Any

import bpy

from ...core.base.errors import KarstError
from ...core.settings.brush import SCATTER_BRUSH, Brush
from ...core.settings.scatter import MOST_DENSITY
from ...core.settings.scatter_kinds import SCATTER_KINDS
from ...scene.materials.palette import active_layer
from ...scene.properties import generate
from ...scene.properties.active import required_object
from ...scene.properties.scatter import active_index
from .brushes import OWN_SETTINGS, brush_settings, full_stamp_height, tool_settings, uses_layer

if TYPE_CHECKING:
    from ...core.field.snapshot import Field


def brush_for(context: Any, tool: str, kind: str) -> Brush:
    """The brush that acts as `kind` while `tool` is in hand, as Ctrl and Shift make it."""
    shared, material = context.window_manager.karst, -1
    if uses_layer(shared, kind):
        material = active_layer(required_object(context)).number
    own = {name: getattr(tool_settings(context, tool), name) for name in OWN_SETTINGS}
    brush = generate.read_settings(Brush, brush_settings(context, tool), kind=kind, material=material, **own)
    return brush.replace(height=shared.height) if kind == "level" and shared.fixed_height else brush


def stamp_brush(context: Any, inverted: bool) -> Brush:
    from ...core.heightmaps.stamps.brush_image import as_brush_image
    from ...core.heightmaps.stamps.generated import generated_stamp

    shared = context.window_manager.karst
    if shared.stamp_shape != "image":
        image = generated_stamp(shared.stamp_shape)
    elif shared.stamp:
        image = as_brush_image(bpy.path.abspath(shared.stamp))
    else:
        raise KarstError("The stamp has no height image yet; choose a file in the header, or another picture.")
    brush = brush_for(context, "stamp", "stamp")
    angle = random.uniform(0, 360) if shared.random_turn else brush.angle
    return brush.replace(image=-image if inverted else image, height=full_stamp_height(shared), angle=angle)


def scatter_brush(context: Any, field: "Field", mode: str) -> Brush:
    """A drag plants, with Ctrl it clears, and with Shift it brings back what the rule itself gives."""
    shared, rules = context.window_manager.karst, field.scatter_rules
    if not rules:
        raise KarstError("There is nothing to scatter yet; add a rule in Plants and Rocks.")
    rule = rules[active_index(required_object(context).karst)]
    numbers = {rule.number}
    if shared.all_trees and mode != "normal":
        numbers |= {each.number for each in rules if each.crown}
    # A rule with no density of its own is only for painting.
    planted = min((rule.density or SCATTER_KINDS[rule.source].density) * shared.density_share / 100, MOST_DENSITY)
    density = {"normal": planted, "invert": 0.0}.get(mode)
    return brush_for(context, SCATTER_BRUSH, SCATTER_BRUSH).replace(rules=tuple(sorted(numbers)), density=density)
