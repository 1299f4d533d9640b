"""Changing a world's scatter rules, and the density that is painted for them."""

import dataclasses
from typing import Any

from ..base.checks import Spec, checked
from ..base.errors import KarstError
from ..field.edits.densities import painted_numbers
from ..field.snapshot import Field
from ..settings.scatter import numbered


def number_at(field: Field, index: int) -> int:
    """That of the rule at a place in the list."""
    rules = field.scatter_rules
    if not rules:
        raise KarstError("This world has no scatter rules to paint; set scatter_rules first.")
    return rules[checked("rule", index, 0, Spec("", "", 0, len(rules) - 1))].number


def with_rules(field: Field, rules: Any) -> Field:
    """The painted density of a rule that has gone goes with it."""
    before = field.scatter_rules
    after = numbered(rules, before)
    kept = {rule.number for rule in before} & {rule.number for rule in after}
    return without_paint(field, painted_numbers(field.edits.densities) - kept).with_scatter_rules(after)


def without_paint(field: Field, numbers: set[int]) -> Field:
    edits = field.edits
    densities = edits.densities.without_kinds(numbers)
    return field if densities is edits.densities else field.with_edits(dataclasses.replace(edits, densities=densities))
