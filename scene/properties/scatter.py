"""What a terrain stores for each of its scatter rules."""

import math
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
from ...core.settings.scatter import DENSITY, MEMBERS, MOST_DENSITY, MOST_SCATTER_RULES, OBJECT, WHOLE, ScatterRule
from ...core.settings.scatter_kinds import BUILT_IN, OWN_SOURCE, SCATTER_KINDS
from ..common.change_tracking import on_setting
from .generate import properties_of

# Files store the numbers, which follow SCATTER_KINDS, whatever the order of the menu.
_SOURCES = [
    *((kind, kind.title(), f"The built-in {kind}", list(SCATTER_KINDS).index(kind)) for kind in BUILT_IN),
    (OWN_SOURCE, "Object or Collection", "One of your own", list(SCATTER_KINDS).index(OWN_SOURCE)),
]
_SURFACES = [
    ("ground", "Open Ground", "The topmost surface"),
    ("floor", "Cave Floors", "Floors that have rock over them"),
    ("ceiling", "Ceilings", "The roofs of caves and overhangs, from which instances hang"),
    ("wall", "Walls", "Cliffs and the walls of caves"),
]


def active_index(settings: Any) -> int:
    return min(settings.active_scatter_rule, len(settings.scatter_rules) - 1)


def active_scatter_rule(obj: Any) -> Any:
    rules = obj.karst.scatter_rules
    return rules[active_index(obj.karst)] if rules else None


def own_source(item: Any) -> Any:
    """The user's object or collection, if the rule has one."""
    return (item.object or item.collection) if item.source == OWN_SOURCE else None


def source_form(item: Any) -> str:
    return OBJECT if item.object else WHOLE if item.whole_collection else MEMBERS


def _with_instanced(objects: Iterable[Any]) -> list[Any]:
    """Some objects, and those of the collections that they instance."""
    every = list(objects)
    seen = set()
    for obj in every:
        if (collection := obj.instance_collection) and collection not in seen:
            seen.add(collection)
            every += collection.all_objects
    return every


def source_problem(source: Any) -> str:
    """Why an object or a collection cannot be scattered, if so."""
    is_object = isinstance(source, bpy.types.Object)
    objects = _with_instanced([source] if is_object else source.all_objects)
    if not objects:
        return "is empty"
    if any(obj.karst.version or obj.is_runtime_data for obj in objects):
        return "is a terrain, or a part of one" if len(objects) == 1 and is_object else "holds a terrain"
    if is_object and source.type in ("EMPTY", "META", "ARMATURE") and not source.instance_collection:
        return "has no geometry of its own; put it and its children in a collection, and choose Whole Collection"
    return ""


def rule_problem(item: Any) -> str:
    """Why a rule shows nothing, if so."""
    if not item.density <= MOST_DENSITY:
        return f"{item.label} has a density of {item.density:,.0f} a hectare, and the limit is {MOST_DENSITY:,.0f}."
    if item.source != OWN_SOURCE:
        return ""
    if not (source := own_source(item)):
        return f"{item.label} has no source: it was deleted, or none has been chosen."
    problem = source_problem(source)
    # The rule's pointer keeps a deleted object in the file.
    if item.object and item.was_in_a_collection and not (source.users_collection or source.use_fake_user):
        problem = "has been deleted; undo that, or choose it again"
    return problem and f"{item.label} cannot be scattered: {source.name} {problem}."


def _on_change(item: Any, context: Any) -> None:
    """A preset's rule that is changed becomes the user's own."""
    item.from_preset = False
    on_setting(item, context)


def _choose_object(item: Any, context: Any) -> None:
    if item.object:
        item.collection = None
        item.was_in_a_collection = bool(item.object.users_collection)
    _on_change(item, context)


def _choose_collection(item: Any, context: Any) -> None:
    if item.collection:
        item.object = None
    _on_change(item, context)


def _choose_kind(item: Any, context: Any) -> None:
    """What suited the last kind, and has not been changed, now suits the new one."""
    if item.last_source in SCATTER_KINDS:
        old, new = ScatterRule(item.last_source), ScatterRule(item.source)
        for name, _, _ in ScatterRule.declared():
            usual = getattr(old, name)
            if (
                isinstance(usual, float)
                and usual != getattr(new, name)
                and math.isclose(getattr(item, name), usual, rel_tol=1e-6)
            ):
                setattr(item, name, getattr(new, name))
        if item.surface == old.surface:
            item.surface = new.surface
        if item.name == item.last_source.title():
            item.name = item.source.title()
    item.last_source = item.source
    _on_change(item, context)


class KarstScatterRule(bpy.types.PropertyGroup):
    name: StringProperty(name="Name", description="What the rule is called in the list", update=_on_change)
    key: StringProperty(options={"HIDDEN"})
    number: IntProperty(options={"HIDDEN"}, default=-1, min=-1, max=MOST_SCATTER_RULES - 1)
    from_preset: BoolProperty(options={"HIDDEN"})
    last_source: StringProperty(options={"HIDDEN"})
    missing_source: StringProperty(options={"HIDDEN"})  # the name of one that a .karst file had, and this file lacks
    was_in_a_collection: BoolProperty(options={"HIDDEN"})
    object: PointerProperty(type=bpy.types.Object, name="Object", description="The source", update=_choose_object)
    collection: PointerProperty(
        type=bpy.types.Collection, name="Collection", description="The source", update=_choose_collection
    )
    whole_collection: BoolProperty(
        name="Whole Collection",
        description="Scatter the collection as one model. Off, each instance is one of its objects",
        update=_on_change,
    )
    on_layers: BoolVectorProperty(
        name="Layers",
        description="Stand only on the chosen palette layers. With none chosen, stand on any",
        size=PALETTE_SIZE,
        update=_on_change,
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


KarstScatterRule.__annotations__ |= properties_of(ScatterRule(), _on_change, []) | {
    "source": EnumProperty(name="Source", description="What is scattered", items=_SOURCES, update=_choose_kind),
    "surface": EnumProperty(name="Surface", description="What it stands on", items=_SURFACES, update=_on_change),
    # More can be typed in, and the panel then says what the limit is.
    "density": FloatProperty(
        name=DENSITY.label,
        description=DENSITY.tip,
        default=200,
        min=0,
        soft_max=MOST_DENSITY,
        step=1000,
        precision=1,
        update=_on_change,
    ),
}
