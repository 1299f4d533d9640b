"""How much of a rule's density its masks leave."""

import numpy as np

from ..base.arrays import Array
from ..base.units import METRE, ONE
from ..field.evaluate import evaluate_climate, evaluate_paint
from ..field.material.stage import (
    DEPTH,
    NORMAL_Y,
    NORMAL_Z,
    POINT_IN_THE_WAY,
    POINT_ROWS,
    POINT_X,
    POINT_Y,
    POINT_Z,
    SHARE,
)
from ..field.material.weights import LayerWeights, layer_weights
from ..field.noise import fractal_2d
from ..field.program import Program
from ..field.ramps import QUANTITY, mask_noise, narrow
from ..field.snapshot import Field
from ..jit.annotations import Ints, LongRows
from ..jit.decorators import entry_point
from ..jit.memory import row_of
from ..settings.landscape import Landscape
from .rules import PreparedRule, RuleSet
from .sites import Sites, runs

_CLUMP_EDGE = 0.18  # of noise, over which a clump thins out
_LAYER_SHARES = 0.35, 0.65  # over which instances come in, so that a path's edge is theirs too


@entry_point
def narrow_by_noise(octaves: LongRows, ramps: LongRows, xs: Ints, ys: Ints, values: Ints, weights: Ints) -> None:
    mask_noise(octaves, xs, ys, values)
    for row in range(len(ramps)):
        narrow(weights, values, row_of(ramps, row))


@entry_point
def narrow_by(ramps: LongRows, row: int, values: Ints, weights: Ints) -> None:
    narrow(weights, values, row_of(ramps, row))


def _beyond_clearing(xs: Array, ys: Array) -> Array:
    """In radii, up to 2. The edge of the wood is soft, and has bays."""
    bays = 0.12 * (np.sin(4.1 * xs + 1.3 * ys) + np.sin(5.3 * ys - 2.2 * xs) + 2)
    return np.clip((np.sqrt(xs * xs + ys * ys) - 1 - bays) / 0.35, 0, 1) ** 2


def density_on_map(prepared: PreparedRule, xs: Array, ys: Array) -> Array:
    """A rule's density at positions, with its clumps and its patches."""
    rule = prepared.rule
    densities = np.full(len(xs), rule.density)
    values = np.empty(len(xs), np.int32)
    if rule.clumping:
        fractal_2d(prepared.clump_octaves, xs, ys, values)
        # The noise is as often above 0 as below it, so the mean stays.
        densities *= 1 + rule.clumping * np.clip(values / (_CLUMP_EDGE * ONE), -1, 1)
    if len(prepared.noise_ramps):
        weights = np.full(len(xs), ONE, np.int32)
        narrow_by_noise(prepared.noise_octaves, prepared.noise_ramps, xs, ys, values, weights)
        densities *= weights / ONE
    if rule.clearing:
        radius = rule.clearing * METRE
        if len(near := np.flatnonzero(np.maximum(np.abs(xs), np.abs(ys)) < 2 * radius)):
            densities[near] *= _beyond_clearing(xs[near] / radius, ys[near] / radius)
    return densities


def surface_table(sites: Sites) -> Array:
    surface = np.zeros((POINT_ROWS, len(sites.xs)), np.int32)
    surface[POINT_X], surface[POINT_Y], surface[POINT_Z], surface[DEPTH] = sites.xs, sites.ys, sites.zs, sites.depths
    surface[NORMAL_Y : NORMAL_Z + 1] = sites.normals.T[1:] * SHARE
    return surface


def layers_at(land: Landscape, program: Program, surface: Array) -> LayerWeights:
    """This also fills in the inputs of masks in the table."""
    return layer_weights(land, evaluate_climate(program, surface), evaluate_paint(program, surface))


def _share_left(ramps: Array, surface: Array) -> Array:
    weights = np.full(surface.shape[1], ONE, np.int32)
    for row, quantity in enumerate(ramps[:, QUANTITY].tolist()):
        narrow_by(ramps, row, surface[quantity], weights)
    return weights / ONE


def _is_near_caves(field: Field, sites: Sites) -> bool:
    if not field.caves.key:
        return False
    points = sites.metres
    low, high = field.caves.span_over(points[:, :2].min(axis=0), points[:, :2].max(axis=0))
    return bool(low <= points[:, 2].max() and high >= points[:, 2].min())


def masked(field: Field, program: Program, rules: RuleSet, sites: Sites) -> Sites:
    """With the densities that the ground leaves. Nothing stands in a passage's path, or in its water."""
    parts = [(rules.every[index], part) for index, part in runs(sites.rules)]
    parts = [(each, part) for each, part in parts if len(each.slope_ramps) or len(each.other_ramps) or each.rule.layers]
    is_near_caves = _is_near_caves(field, sites)
    if not parts and not is_near_caves:
        return sites
    surface = surface_table(sites)
    needs_climate = is_near_caves or any(each.needs_climate for each, _ in parts)
    layers = layers_at(field.landscape, program, surface) if needs_climate else {}
    is_free = surface[POINT_IN_THE_WAY] == 0
    own, painted = sites.own * is_free, sites.painted * is_free
    for each, part in parts:
        apply_masks(each, surface, layers, part, own, painted)
    return sites._replace(own=own, painted=painted)


def apply_masks(
    each: PreparedRule, surface: Array, layers: LayerWeights, part: slice, own: Array, painted: Array
) -> None:
    """Thin out a part of two arrays of densities, in place."""
    on_slope = _share_left(each.slope_ramps, surface[:, part])
    painted[part] *= on_slope
    own[part] *= on_slope * _share_left(each.other_ramps, surface[:, part])
    if each.rule.layers:
        share = sum(layers[layer][part] for layer in each.rule.layers if layer in layers)
        own[part] *= np.interp(share, _LAYER_SHARES, (0, 1))
