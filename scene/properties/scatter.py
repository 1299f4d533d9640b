"""What a terrain stores for each of its scatter rules."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    BoolVectorProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ...core.base.units import PALETTE_SIZE
from ...core.settings.scatter import DENSITY, MOST_DENSITY, MOST_SCATTER_RULES, ScatterRule
from ...core.settings.scatter_kinds import BUILT_IN, OWN_SOURCE
from ..common.change_tracking import on_setting
from .generate import properties_of

_SOURCES = [
    *((kind, kind.title(), f"The built-in {kind}") for kind in BUILT_IN),
    (OWN_SOURCE, "Object or Collection", "One of your own"),
]
_SURFACES = [
    ("ground", "Open Ground", "The topmost surface"),
    ("floor", "Cave Floors", "Floors that have rock over them"),
    ("ceiling", "Ceilings", "The roofs of caves and overhangs, from which instances hang"),
    ("wall", "Walls", "Cliffs and the walls of caves"),
]


def active_scatter_rule(obj: Any) -> Any:
    rules = obj.karst.scatter_rules
    return rules[min(obj.karst.active_scatter_rule, len(rules) - 1)] if rules else None


def own_source(item: Any) -> Any:
    """The user's object or collection, if the rule has one."""
    return (item.object or item.collection) if item.source == OWN_SOURCE else None


def source_problem(source: Any) -> str:
    """Why an object or a collection cannot be scattered, if so."""
    is_object = isinstance(source, bpy.types.Object)
    if is_object and not (source.users_collection or source.library or source.use_fake_user) and source.users:
        return "has been deleted"  # the rule's pointer keeps it in the file
    objects = [source] if is_object else source.all_objects
    if not objects:
        return "is empty"
    if any(obj.karst.version or obj.is_runtime_data for obj in objects):
        return "is a terrain, or a part of one" if is_object else "holds a terrain"
    return ""


def rule_problem(item: Any) -> str:
    """Why a rule shows nothing, if so."""
    label = item.label
    if item.density > MOST_DENSITY:
        return f"{label} has a density of {item.density:,.0f} a hectare, and the limit is {MOST_DENSITY:,.0f}."
    if item.source != OWN_SOURCE:
        return ""
    if not (source := own_source(item)):
        return f"{label} has no source: it was deleted, or none has been chosen."
    problem = source_problem(source)
    return problem and f"{label} cannot be scattered: {source.name} {problem}."


def _choose_object(item: Any, context: Any) -> None:
    if item.object:
        item.collection = None
    on_setting(item, context)


def _choose_collection(item: Any, context: Any) -> None:
    if item.collection:
        item.object = None
    on_setting(item, context)


class KarstScatterRule(bpy.types.PropertyGroup):
    name: StringProperty(name="Name", description="What the rule is called in the list", update=on_setting)
    key: StringProperty(options={"HIDDEN"})
    number: IntProperty(options={"HIDDEN"}, default=-1, min=-1, max=MOST_SCATTER_RULES - 1)
    from_preset: BoolProperty(options={"HIDDEN"})
    object: PointerProperty(type=bpy.types.Object, name="Object", description="The source", update=_choose_object)
    collection: PointerProperty(
        type=bpy.types.Collection, name="Collection", description="The source", update=_choose_collection
    )
    whole_collection: BoolProperty(
        name="Whole Collection",
        description="Scatter the collection as one model. Off, each instance is one of its objects",
        update=on_setting,
    )
    on_layers: BoolVectorProperty(
        name="Layers",
        description="Stand only on the chosen palette layers. With none chosen, stand on any",
        size=PALETTE_SIZE,
        update=on_setting,
    )

    @property
    def label(self) -> str:
        return str(self.name or self.source.title())

    @property
    def layers(self) -> tuple[int, ...]:
        return tuple(layer for layer, is_on in enumerate(self.on_layers[:]) if is_on)

    @layers.setter
    def layers(self, layers: Iterable[int]) -> None:
        chosen = ScatterRule(layers=layers).layers  # type: ignore[arg-type]
        self.on_layers = [layer in chosen for layer in range(PALETTE_SIZE)]


KarstScatterRule.__annotations__ |= properties_of(ScatterRule(), on_setting, []) | {
    "source": EnumProperty(name="Source", description="What is scattered", items=_SOURCES, update=on_setting),
    "surface": EnumProperty(name="Surface", description="What it stands on", items=_SURFACES, update=on_setting),
    # More can be typed in, and the panel then says what the limit is.
    "density": FloatProperty(
        name=DENSITY.label,
        description=DENSITY.tip,
        default=200,
        min=0,
        soft_max=MOST_DENSITY,
        step=1000,
        precision=1,
        update=on_setting,
    ),
}
