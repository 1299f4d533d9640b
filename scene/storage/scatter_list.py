"""A terrain's scatter rules, between its list in the .blend and the core's values."""

import secrets
from collections.abc import Sequence
from typing import Any

import bpy

from ...core.settings.scatter import MOST_DENSITY, ScatterRule, numbered
from ...core.settings.scatter_kinds import OWN_SOURCE
from ..properties import generate
from ..properties.scatter import own_source


def _rule_of(item: Any) -> ScatterRule:
    """One that is too dense is switched off, so that nothing else stops."""
    own = {name: getattr(item, name) for name in ("layers", "name", "number", "from_preset")}
    if item.density > MOST_DENSITY:
        own |= {"density": MOST_DENSITY, "enabled": False}
    return generate.read_settings(ScatterRule, item, **own)


def _is_same(one: ScatterRule, other: ScatterRule) -> bool:
    return one == other and (one.number, one.from_preset) == (other.number, other.from_preset)


def load_rules(settings: Any, known: tuple[ScatterRule, ...]) -> tuple[ScatterRule, ...]:
    """The `known` themselves, if they are the same."""
    rules = numbered([_rule_of(item) for item in settings.scatter_rules])
    return known if len(rules) == len(known) and all(map(_is_same, rules, known)) else rules


def save_rules(settings: Any, rules: Sequence[ScatterRule], before: Sequence[ScatterRule] = ()) -> None:
    """An entry stays with its rule's number, and so do its source and the handles that scripts have."""
    items = settings.scatter_rules
    old = {rule.number: rule for rule in before}
    for item, rule in zip(items, before, strict=False):
        item.number = rule.number  # an entry that a script added has none yet
    wanted = {rule.number for rule in rules}
    for index in reversed([index for index, item in enumerate(items) if item.number not in wanted]):
        items.remove(index)
    for index, rule in enumerate(rules):
        numbers = [item.number for item in items]
        if rule.number not in numbers:
            items.add().key = secrets.token_hex(8)
            numbers.append(rule.number)
        items.move(numbers.index(rule.number), index)
        if rule.number not in old or not _is_same(rule, old[rule.number]):
            _write(items[index], rule)


def _write(item: Any, rule: ScatterRule) -> None:
    generate.write_settings(item, rule)
    for name in "layers", "name", "number", "from_preset":
        setattr(item, name, getattr(rule, name))
    if rule.source == OWN_SOURCE and not own_source(item):
        # A .karst file has only the name of a user's source.
        item.collection, item.object = bpy.data.collections.get(rule.name), bpy.data.objects.get(rule.name)
