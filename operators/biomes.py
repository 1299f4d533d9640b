"""The list of biome rules, and showing masks on the ground."""

from typing import Any

from bpy.props import StringProperty

from ..core.base.errors import KarstError, brief
from ..core.settings.biomes import MOST_RULES, NAMED_RULES, SHOWN_INPUTS, BiomeRule
from ..scene.common import change_tracking
from ..scene.common.keyframes import remove_entry
from ..scene.materials.palette import active_layer
from ..scene.properties import generate
from ..scene.properties.active import active_object, required_object
from .common.base import TerrainOperator, direction_property, move_item

_MASKS = "landform", "rule", *NAMED_RULES, *SHOWN_INPUTS


class KARST_OT_add_rule(TerrainOperator):
    """Add a rule that lays the active palette layer over the others, in patches to begin with"""

    bl_idname = "karst.add_rule"
    bl_label = "Add Biome Rule"
    bl_options = {"UNDO"}

    def run(self, context: Any) -> None:
        terrain = required_object(context)
        rules = terrain.karst.landscape.biomes.rules
        if len(rules) >= MOST_RULES:
            raise KarstError(f"{terrain.name} has {MOST_RULES:,} biome rules, which is the limit.")
        generate.write_settings(rules.add(), BiomeRule(layer=active_layer(terrain).number, noise_min=0.7))
        terrain.karst.active_rule = len(rules) - 1


class _RuleOperator(TerrainOperator):
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        obj = active_object(context)
        return obj is not None and obj.karst.active_rule < len(obj.karst.landscape.biomes.rules)


class KARST_OT_remove_rule(_RuleOperator):
    """Remove the rule"""

    bl_idname = "karst.remove_rule"
    bl_label = "Remove Biome Rule"

    def run(self, context: Any) -> None:
        settings = required_object(context).karst
        remove_entry(settings.landscape.biomes.rules, settings.active_rule)
        settings.active_rule = max(settings.active_rule - 1, 0)
        change_tracking.settings_changed(settings.id_data)


class KARST_OT_move_rule(_RuleOperator):
    """Change the order. Rules further down the list lie over the others"""

    bl_idname = "karst.move_rule"
    bl_label = "Move Biome Rule"
    direction: direction_property()

    def run(self, context: Any) -> None:
        settings = required_object(context).karst
        settings.active_rule = move_item(settings.landscape.biomes.rules, settings.active_rule, self.direction)
        change_tracking.settings_changed(settings.id_data)


class KARST_OT_show_mask(TerrainOperator):
    """Show this on the ground in place of the layers, or stop showing it. Renders and bakes never show it"""

    bl_idname = "karst.show_mask"
    bl_label = "Show on the Ground"
    bl_options = {"UNDO"}
    mask: StringProperty(
        name="Mask", description="An input such as wetness, `landform`, `rule`, or a named rule such as snow"
    )

    def run(self, context: Any) -> None:
        if self.mask not in ("", *_MASKS):
            raise KarstError(f"There is no mask {brief(self.mask)}; choose one of {', '.join(_MASKS)}.")
        settings = required_object(context).karst
        settings.shown_mask = "" if settings.shown_mask == self.mask else self.mask


CLASSES = KARST_OT_add_rule, KARST_OT_remove_rule, KARST_OT_move_rule, KARST_OT_show_mask
