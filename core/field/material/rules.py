"""The biome rules beyond the four named ones. They go where paint has left room, so they are laid as paint is."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...base.units import ONE
from ...jit.annotations import IntRows, Ints, LongRows
from ...jit.decorators import routine
from ...jit.memory import row_of, take
from ...jit.records import read
from ...settings.landscape import Landscape
from ..program import Segment, Step, kind_bits
from .biomes import claim, rule_tables
from .stage import PAINT, Paint, paint_opcode, row_for

_F = np.float32


class RuleParams(NamedTuple):
    ramps: LongRows
    noises: LongRows
    layers: LongRows  # one row, with the layer of each rule


@routine
def rule_claim(ramps: LongRows, noises: LongRows, rule: int, surface: IntRows, weights: Ints) -> None:
    """How much of each point a rule claims."""
    for i in range(len(weights)):
        weights[i] = ONE
    claim(ramps, noises, rule, surface, weights)


@paint_opcode(RuleParams)
def lay_rules(step: Step, paint: Paint, scratch: Ints) -> None:
    """From the top down, each takes its share of what is still bare."""
    params = read(RuleParams, step.code, step.params)
    count = paint.surface.shape[1]
    bare, scratch = take(scratch, np.float32, (count,))
    claimed, _ = take(scratch, np.int32, (count,))
    for i in range(count):
        bare[i] = 1
    for row in range(len(paint.weights)):
        for i in range(count):
            bare[i] = max(bare[i] - paint.weights[row, i], _F(0))
    for rule in range(params.layers.shape[1] - 1, -1, -1):
        rule_claim(params.ramps, params.noises, rule, paint.surface, claimed)
        weights = row_of(paint.weights, row_for(paint.layers, params.layers[0, rule]))
        for i in range(count):
            share = bare[i] * _F(claimed[i]) * _F(1 / ONE)
            weights[i] += share
            bare[i] -= share


def rule_operations(land: Landscape) -> Iterator[Segment]:
    rules = land.biomes.rules
    if rules:
        layers = [rule.layer for rule in rules]
        params = RuleParams(*rule_tables(land, rules), np.array([layers], np.int64))
        yield lay_rules.operation(params, kinds=kind_bits({PAINT + layer for layer in layers}))
