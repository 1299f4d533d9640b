"""Changing a terrain's list of scatter rules."""

from collections.abc import Sequence
from typing import Any

import bpy

from ...core.base.errors import KarstError, brief
from ...core.field.edits.densities import painted_numbers
from ...core.scatter.rule_list import with_rules
from ...core.settings.scatter import NO_NUMBER, ScatterRule, numbered
from ...core.settings.scatter_kinds import BUILT_IN, OWN_SOURCE
from ..common import runtime_data
from ..properties.scatter import source_problem
from ..runtime.live_terrain import LiveTerrain


def store_rules(live: LiveTerrain, rules: Sequence[ScatterRule]) -> None:
    live.state.store(with_rules(live.state.stored, rules))


def _checked_source(source: Any) -> Any:
    if isinstance(source, bpy.types.ID) and not runtime_data.is_alive(source):
        raise KarstError("The scatter rule's source has been deleted.")
    if not isinstance(source, bpy.types.Object | bpy.types.Collection) or source.is_embedded_data:
        raise KarstError(
            f"{brief(source)} is not an object, a collection other than the scene's own, "
            f"or one of {', '.join(BUILT_IN)}."
        )
    if problem := source_problem(source.original):
        raise KarstError(f"{source.name} cannot be scattered: it {problem}.")
    return source.original


def add_scatter(live: LiveTerrain, source: Any, whole_collection: bool = False, **values: Any) -> Any:
    """The list's new entry. Nothing is added if the source or a value cannot be used."""
    settings = live.state.object.karst
    rules = live.state.stored.scatter_rules
    block = None if isinstance(source, str) and source in BUILT_IN else _checked_source(source)
    usual = {"source": OWN_SOURCE, "name": block.name} if block else {"source": source, "name": source.title()}
    seeds = {rule.seed for rule in rules if rule.source == usual["source"]}
    usual["seed"] = min(set(range(len(seeds) + 1)) - seeds)
    store_rules(live, [*rules, ScatterRule.from_dict(usual | values).replace(number=NO_NUMBER)])
    item = settings.scatter_rules[-1]
    if block:
        setattr(item, "object" if isinstance(block, bpy.types.Object) else "collection", block)
        item.whole_collection = bool(whole_collection)
    settings.active_scatter_rule = len(settings.scatter_rules) - 1
    return item


def replace_preset_rules(live: LiveTerrain, rules: Sequence[ScatterRule]) -> None:
    """The user's own rules stay, and so do those of the last preset that have been changed or painted."""
    field = live.state.stored
    painted = painted_numbers(field.edits.densities)
    kept = [rule for rule in field.scatter_rules if not rule.from_preset or rule.number in painted]
    names = {rule.name for rule in kept}
    added = [rule.replace(number=NO_NUMBER) for rule in rules if rule.name not in names]
    numbered([*added, *kept])  # refuses too many, before any is dropped
    store_rules(live, kept)
    store_rules(live, [*added, *kept])
