"""The list of scatter rules."""

from typing import Any

from bpy.props import EnumProperty, IntProperty

from ..core.base.errors import KarstError
from ..core.settings.scatter_kinds import BUILT_IN, ON_GRASS, SCATTER_KINDS, TREES
from ..scene.properties.active import active_object, required_object
from ..scene.properties.scatter import active_index, active_scatter_rule
from .common.base import TerrainOperator, active_live_terrain, direction_property, next_index

SELECTED, COLLECTION = "selected", "collection"
_SOURCES = [
    *((kind, kind.title(), f"The built-in {kind}") for kind in BUILT_IN),
    (SELECTED, "Selected Object", "Scatter the selected object"),
    (COLLECTION, "Active Collection", "Scatter the objects of the collection that is active in the Outliner"),
]
_STEEPEST = 38.0


def _own_source(context: Any, choice: str) -> Any:
    if choice == COLLECTION:
        if context.collection == context.scene.collection:
            raise KarstError("Click a collection in the Outliner first.")
        return context.collection
    selected = [obj for obj in context.selected_objects if not obj.karst.version]
    if not selected:
        raise KarstError("Select the object to scatter first.")
    return context.object if context.object in selected else selected[0]


class KARST_OT_add_scatter(TerrainOperator):
    """Add a rule that scatters plants, rocks or your own objects over the ground"""

    bl_idname = "karst.add_scatter"
    bl_label = "Add Scatter Rule"
    bl_options = {"UNDO"}
    source: EnumProperty(name="Source", description="What to scatter", items=_SOURCES)

    def run(self, context: Any) -> None:
        from ..scene.api.scatter import add_scatter

        settings = required_object(context).karst
        source = self.source if self.source in BUILT_IN else _own_source(context, self.source)
        values: dict[str, Any] = {}
        if self.source not in BUILT_IN or SCATTER_KINDS[self.source].surface == "ground":  # a ceiling slopes by 180°
            values["slope_max"] = _STEEPEST
        if self.source in ON_GRASS:
            values["layers"] = [settings.landscape.biomes.grass.layer]
        if self.source != "grass":
            values |= {"clumping": 0.6, "clump_size": 120 if self.source in TREES else 30}
        add_scatter(active_live_terrain(context), source, **values)


class _RuleOperator(TerrainOperator):
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        obj = active_object(context)
        return obj is not None and bool(obj.karst.scatter_rules)


class KARST_OT_remove_scatter(_RuleOperator):
    """Remove the rule, with the density that was painted for it"""

    bl_idname = "karst.remove_scatter"
    bl_label = "Remove Scatter Rule"

    def run(self, context: Any) -> None:
        from ..scene.api.scatter import store_rules

        live, settings = active_live_terrain(context), required_object(context).karst
        rules, index = list(live.state.stored.scatter_rules), active_index(settings)
        del rules[index]
        store_rules(live, rules)
        settings.active_scatter_rule = max(index - 1, 0)


class KARST_OT_move_scatter(_RuleOperator):
    """Change the order of the list"""

    bl_idname = "karst.move_scatter"
    bl_label = "Move Scatter Rule"
    direction: direction_property()

    def run(self, context: Any) -> None:
        from ..scene.api.scatter import store_rules

        live, settings = active_live_terrain(context), required_object(context).karst
        rules, index = list(live.state.stored.scatter_rules), active_index(settings)
        to = next_index(index, self.direction, len(rules))
        rules.insert(to, rules.pop(index))
        store_rules(live, rules)
        settings.active_scatter_rule = to


class KARST_OT_clear_scatter_paint(_RuleOperator):
    """Take away all the density that was painted for this rule"""

    bl_idname = "karst.clear_scatter_paint"
    bl_label = "Clear Painted Density"

    def run(self, context: Any) -> None:
        from ..core.scatter.rule_list import without_paint

        state = active_live_terrain(context).state
        rule = state.stored.scatter_rules[active_index(state.object.karst)]
        state.store(without_paint(state.stored, {rule.number}))


class KARST_OT_choose_scatter(TerrainOperator):
    """Paint this rule's density"""

    bl_idname = "karst.choose_scatter"
    bl_label = "Choose Scatter Rule"
    bl_options = {"INTERNAL"}
    index: IntProperty(name="Index", description="Its place in the list", min=0)

    def run(self, context: Any) -> None:
        obj = required_object(context)
        if self.index < len(obj.karst.scatter_rules):
            obj.karst.active_scatter_rule = self.index
            self.report({"INFO"}, f"Rule: {active_scatter_rule(obj).label}")
            context.area.tag_redraw()


CLASSES = (
    KARST_OT_add_scatter,
    KARST_OT_remove_scatter,
    KARST_OT_move_scatter,
    KARST_OT_clear_scatter_paint,
    KARST_OT_choose_scatter,
)
