"""A terrain's scatter rules, between its list in the .blend and the core's values."""

import secrets
from collections.abc import Sequence
from typing import Any

import bpy

from ...core.settings.scatter import MOST_DENSITY, NO_NUMBER, OBJECT, UNDECLARED, WHOLE, ScatterRule, numbered
from ...core.settings.scatter_kinds import OWN_SOURCE
from ..common.keyframes import follow_entries
from ..properties import generate
from ..properties.scatter import own_source, source_form

_PLAIN = "layers", "name", "number", "from_preset"  # an entry has these as a rule does. The last must be written last


def _rule_of(item: Any) -> ScatterRule:
    """Read an entry as a rule. One that is too dense is disabled, so that the other rules still show."""
    values = {name: getattr(item, name) for name in _PLAIN}
    if item.source == OWN_SOURCE:
        source = own_source(item)
        values |= {"source_name": source.name if source else item.missing_source, "source_form": source_form(item)}
    if not item.density <= MOST_DENSITY:
        values |= {"density": MOST_DENSITY, "enabled": False}
    return generate.read_settings(ScatterRule, item, **values)


def _is_same(one: ScatterRule, other: ScatterRule) -> bool:
    return one == other and all(getattr(one, name) == getattr(other, name) for name in UNDECLARED)


def load_rules(settings: Any, known: tuple[ScatterRule, ...]) -> tuple[ScatterRule, ...]:
    """Read the rules. Returns `known` itself if none has changed."""
    rules = numbered([_rule_of(item) for item in settings.scatter_rules])
    return known if len(rules) == len(known) and all(map(_is_same, rules, known)) else rules


def save_rules(settings: Any, rules: Sequence[ScatterRule], before: Sequence[ScatterRule] = ()) -> None:
    """An entry stays with its rule's number, and so do its source, its keyframes and the handles that scripts have."""
    items = settings.scatter_rules
    for item, rule in zip(items, before, strict=False):
        if item.number == NO_NUMBER:  # a script added it
            item.number = rule.number
    places = {rule.number: index for index, rule in enumerate(rules)}
    follow_entries(settings.id_data, "karst.scatter_rules", [places.get(item.number) for item in items])
    for index in reversed([index for index, item in enumerate(items) if item.number not in places]):
        items.remove(index)
    old = {rule.number: rule for rule in before}
    for index, rule in enumerate(rules):
        numbers = [item.number for item in items]
        is_new = rule.number not in numbers
        if is_new:
            items.add().key = secrets.token_hex(8)
            numbers.append(rule.number)
        items.move(numbers.index(rule.number), index)
        if is_new or not _is_same(rule, old.get(rule.number, rule)):
            _write(items[index], rule)


def _write(item: Any, rule: ScatterRule) -> None:
    generate.write_settings(item, rule)
    if rule.source == OWN_SOURCE and not own_source(item):
        _find_source(item, rule)
    for name in _PLAIN:
        setattr(item, name, getattr(rule, name))


def _find_source(item: Any, rule: ScatterRule) -> None:
    """A world knows only the name of a user's source."""
    item.missing_source = name = rule.source_name or rule.name
    item.whole_collection = rule.source_form == WHOLE
    item.collection = bpy.data.collections.get(name)
    if rule.source_form == OBJECT or not item.collection:
        item.object = bpy.data.objects.get(name)
