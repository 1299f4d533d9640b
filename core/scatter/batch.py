"""The instances of one tile as a viewer is shown them: thinned, with levels of detail, and on the meshed ground."""

import functools
import math
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array, Colour
from ..base.units import METRE
from ..field.program import ENDLESS
from ..settings.scatter_kinds import GROUND_COLOURED, LOD_STEP, LODS, OWN_SOURCE, SCATTER_KINDS, SOILED, TREES
from ..sparse.block_index import Box
from . import crossings
from .canopy import Canopy, canopy_in
from .crossings import GROUND
from .masks import layers_at, surface_table
from .placer import Placer
from .poses import CHOICE, TINT, draw, positions_of, rotations_of, scales_of, shares_of, variants_of
from .sites import Sites, chosen, runs
from .thinning import Thinning

MOVE_SHARE = 0.25  # a tile is made again when the viewer has gone this share of its distance
_WIDEST = 1.6  # of the trees that stand in for those left out
_GROWING = 0.25  # an instance comes in small, and is whole when this share more of its rule's are shown
# How far a mesh's flat triangles may lie under the field between its samples, in cells, on some slopes.
_SLOPES, _SAGS = (0, 0.1, 1.5), (0, 0.04, 0.16)
_EASING = 0.2  # of a level


class Dressing(NamedTuple):
    """How the instances are shown."""

    sources: tuple[int, ...]  # for each rule: a number that the display knows, or -1 if it cannot be shown
    first_models: tuple[int, ...]  # for each rule: where its kind's models start among those of its source
    albedos: tuple[Colour, ...]  # of each palette layer
    detail: float  # scales the distances of the models' levels of detail
    path: tuple[tuple[float, float, float], ...] = ()  # if there is one, those distances are from it, not the viewer


class Batch(NamedTuple):
    origin: Array
    positions: Array  # from the origin
    rotations: Array
    scales: Array  # (n, 3)
    sources: Array
    models: Array
    tints: Array
    ground_colours: Array
    canopy: Canopy | None

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in (*self, *(self.canopy or ())) if isinstance(part, np.ndarray))


def tile_box(x: float, y: float, width: float) -> Box:
    x0, y0, size = (round(each * METRE) for each in (x, y, width))
    return Box(x0, y0, -ENDLESS, x0 + size - 1, y0 + size - 1, ENDLESS)


def _drops(placer: Placer, view: Thinning, sites: Sites, distances: Array) -> Array:
    """How far each must go down to stand on the ground's mesh, at whichever level of detail that has there."""
    drops = np.zeros(len(distances))
    levels = np.log2(np.maximum(distances * (1 + MOVE_SHARE) / view.lod_reach(0), 0.5))
    levels = np.minimum(levels, view.ground.lod_levels - 1)
    levels[placer.rules.values["surface"][sites.rules] != GROUND] = -1
    for level in range(max(math.floor(levels.min()) - 1, 1), math.ceil(levels.max()) + 1):
        # A level's say comes and goes by degrees, so that nothing jumps as a camera moves.
        says = np.clip(np.minimum(levels - level + 1, level + 1 + _EASING - levels) / _EASING, 0, 1)
        if not len(which := np.flatnonzero(says)):
            continue
        found = placer.crossings(sites.xs[which], sites.ys[which], np.full(len(which), GROUND, np.int32), level)
        which = which[found[crossings.LINE]]
        steepness = np.hypot(found[crossings.SLOPE_X], found[crossings.SLOPE_Y]) / found[crossings.SLOPE_Z].clip(1)
        sags = np.interp(steepness, _SLOPES, _SAGS) * view.voxel_size * (1 << level)
        errors = (sites.zs[which] - found[crossings.Z]) / METRE
        needed = errors + np.abs(errors) / 2 + sags  # rough ground is less sure
        drops[which] = np.maximum(drops[which], needed * says[which])
    return drops


def ground_colours(placer: Placer, sites: Sites, albedos: tuple[Colour, ...]) -> Array:
    colours = np.zeros((len(sites.xs), 3), np.float32)
    which = np.flatnonzero(np.isin(placer.rules.values["source"], GROUND_COLOURED + SOILED)[sites.rules])
    if len(which):
        layers = layers_at(placer.field.landscape, placer.program, surface_table(chosen(sites, which)))
        colours[which] = np.array(list(layers.values())).T @ np.take(albedos, list(layers), axis=0)
    return colours


def _shown(placer: Placer, view: Thinning, sites: Sites) -> tuple[Sites, Array, Array]:
    """Those that show, their distances, and the share of their rule's that show there."""
    distances = np.linalg.norm(sites.metres - view.viewer, axis=1)
    shares = np.empty(len(distances))
    for index, part in runs(sites.rules):
        shares[part] = view.shares(placer.rules.every[index], distances[part])
    is_shown = sites.thresholds < shares * sites.densities
    return chosen(sites, is_shown), distances[is_shown], shares[is_shown]


def _distances_from(path: Array, points: Array) -> Array:
    """To the nearest place on a path. Only places that can be the nearest to some point are tried."""
    middle, radius = points.mean(axis=0), np.linalg.norm(np.ptp(points, axis=0))
    gaps = np.linalg.norm(path - middle, axis=1)
    squares = (np.square(points - place).sum(axis=1) for place in path[gaps <= gaps.min() + 2 * radius])
    return np.sqrt(functools.reduce(np.minimum, squares))


def batch_in(placer: Placer, view: Thinning, dressing: Dressing, box: Box) -> Batch | None:
    rules = placer.rules
    canopy = canopy_in(placer, rules.enabled, view, box)
    near = [each for each in rules.enabled if view.distance_to(box) < view.view_distance(each)]
    sites, distances, shares = _shown(placer, view, placer.sites_in(box, near, view))
    if not len(distances) and canopy is None:
        return None
    if dressing.path and len(distances):  # the ground's detail follows it too
        distances = _distances_from(np.array(dressing.path), sites.metres)
    kinds = [SCATTER_KINDS[each.rule.source] for each in rules.every]
    scales = scales_of(rules, sites)
    positions = positions_of(rules, sites, scales)
    drops = _drops(placer, view, sites, distances) if len(distances) else distances
    positions[:, 2] -= drops

    growth = np.clip((shares * sites.densities / sites.thresholds - 1) / _GROWING, 0, 1)
    sizes = scales * np.where(shares < 1 + _GROWING, np.maximum(np.sqrt(growth), shares - _GROWING), 1)
    is_tree = np.isin(rules.values["source"], TREES)[sites.rules]
    widths = np.where(is_tree, np.clip(shares, _WIDEST**-2, 1) ** -0.5, 1)

    # Each changes its model at a distance of its own, so that no ring shows.
    finest = np.array([kind.finest or 1 for kind in kinds])[sites.rules] * dressing.detail * scales
    finest *= 0.85 + 0.3 * shares_of(sites, TINT)
    lods = np.minimum(np.ceil(np.log(np.maximum(distances / finest, 1)) / np.log(LOD_STEP)), LODS - 1)
    is_own = rules.values["source"][sites.rules] == OWN_SOURCE
    models = np.where(is_own, draw(sites.random_bits, CHOICE), variants_of(sites) * LODS + lods)
    origin = np.array([box.x0 / METRE, box.y0 / METRE, 0])
    return Batch(
        origin,
        (positions - origin).astype(np.float32),
        rotations_of(rules, sites).astype(np.float32),
        np.column_stack([sizes * widths, sizes * widths, sizes * widths**0.3]).astype(np.float32),
        np.array(dressing.sources, np.int32)[sites.rules],
        (models + np.take(dressing.first_models, sites.rules)).astype(np.int32),
        shares_of(sites, TINT).astype(np.float32),
        ground_colours(placer, sites, dressing.albedos),
        canopy,
    )
