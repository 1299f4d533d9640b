"""A world's scatter rules, made ready for the kernels."""

import functools
import zlib
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.hashing import mix_seed
from ..field.assembly import surveyed_inputs
from ..field.material.biomes import INPUT_ROWS, rule_noise
from ..field.material.stage import NORMAL_Z, POINT_NOISE, POINT_Z
from ..field.noise import octave_table
from ..field.ramps import QUANTITY, ramp_table, ramps_of
from ..field.snapshot import Field
from ..settings.landscape import NoiseSettings
from ..settings.scatter import SURFACES, ScatterRule
from ..settings.scatter_kinds import SCATTER_KINDS


class PreparedRule(NamedTuple):
    rule: ScatterRule
    row: int  # its index in the list
    seed: int
    surface: int
    clump_octaves: Array
    noise_octaves: Array
    # Tables of ramps.
    noise_ramps: Array
    slope_ramps: Array  # these hold for painted density too
    other_ramps: Array
    needs_climate: bool

    @property
    def peak(self) -> float:
        """Its greatest density, without paint."""
        return self.rule.density * (1 + self.rule.clumping)


class RuleSet(NamedTuple):
    every: tuple[PreparedRule, ...]
    enabled: tuple[PreparedRule, ...]
    surveyed: frozenset[str]
    values: dict[str, Array]  # each setting, by the index of the rule
    precedence: Array  # an instance yields to the trunks of the rules that have more


def rule_set(field: Field) -> RuleSet:
    rules, land = field.scatter_rules, field.landscape
    return _rule_set(rules, tuple(rule.number for rule in rules), land.seed, land.sea_level)


@functools.lru_cache(maxsize=16)
def _rule_set(rules: tuple[ScatterRule, ...], _numbers: tuple[int, ...], seed: int, sea_level: float) -> RuleSet:
    """`_numbers` is there only as a part of the cache's key."""
    every = []
    for index, rule in enumerate(rules):
        # Rules with one source and one seed must differ. Nothing else of the list may move a rule's instances.
        twins = [other for other in rules if (other.source, other.seed) == (rule.source, rule.seed)]
        own = mix_seed(seed, zlib.crc32(rule.source.encode()), rule.seed, sum(t.number < rule.number for t in twins))
        every.append(_prepared(rule, index, own, seed, sea_level))
    enabled = tuple(each for each in every if each.rule.enabled)
    values = {name: np.array([getattr(rule, name) for rule in rules]) for name, _, _ in ScatterRule.declared()}
    values["surface"] = np.array([each.surface for each in every], np.int32)
    kinds = [SCATTER_KINDS[rule.source] for rule in rules]
    values["formation_height"] = np.array([kind.height * (kind.surface != "ground") for kind in kinds])
    values["formation_crown"] = np.array([kind.crown * (kind.surface != "ground") for kind in kinds])
    order = sorted(every, key=lambda each: (each.rule.surface != "wall", each.rule.trunk, each.seed))
    precedence = np.argsort([each.row for each in order])
    return RuleSet(tuple(every), enabled, frozenset(surveyed_inputs(rules)), values, precedence)


def _prepared(rule: ScatterRule, index: int, seed: int, land_seed: int, sea_level: float) -> PreparedRule:
    ramps = ramp_table(ramps_of(0, rule, INPUT_ROWS, sea_level))
    is_noise, is_slope = ramps[:, QUANTITY] == POINT_NOISE, ramps[:, QUANTITY] == NORMAL_Z
    others = ramps[~is_noise & ~is_slope]
    return PreparedRule(
        rule,
        index,
        seed,
        SURFACES.index(rule.surface),
        octave_table(NoiseSettings(scale=rule.clump_size, octaves=2), seed),
        rule_noise(rule, land_seed),
        ramps[is_noise],
        ramps[is_slope],
        others,
        bool(rule.layers or (others[:, QUANTITY] != POINT_Z).any()),
    )
