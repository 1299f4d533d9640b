"""The sheet that darkens far ground where a forest goes on beyond the instances that are shown."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.quads import edges_of
from ..base.units import METRE
from ..field.snapshot import Field
from ..models.library import crown_colour
from ..settings.scatter_kinds import TREES
from ..sparse.block_index import Box
from .crossings import GROUND
from .pattern import Found
from .placer import Placer
from .rules import PreparedRule
from .sites import Sites, chosen, joined, runs
from .thinning import Thinning

NEAREST = 350.0  # metres; it comes in between this distance and twice this
_CELLS = 40
_OVERLAP = 1.3  # seen from the side, crowns hide more ground than they stand over
_FAINT = 0.04
_LIFT = 0.1  # over the ground, in the ground's own cells
_RIM = 0.1  # the last part of the ground's view distance


class Canopy(NamedTuple):
    positions: Array
    covers: Array
    colours: Array
    corners: Array  # four for each face
    edges: Array
    corner_edges: Array


def has_canopy(prepared: PreparedRule) -> bool:
    return prepared.rule.crown > 0 and prepared.surface == GROUND


def _depths(
    placer: Placer, rules: Sequence[PreparedRule], view: Thinning | None, box: Box, xs: Array, ys: Array
) -> tuple[Array, Array]:
    """How many crowns deep the instances that a view lacks would lie at some points, and the sum of their colours."""
    found = Found(
        xs, ys, np.zeros(len(xs)), np.arange(len(xs))
    )  # these points need no random bits, so that column holds their index
    sheets = placer.sheets_near(box)
    every = [placer.spots(each, found, sheets) for each in rules]
    is_wanted = np.any([spots.own + spots.painted > 0 for spots in every], axis=0)
    ground = placer.on_surfaces(chosen(every[0], is_wanted))  # once for all the rules
    parts = [Sites(*chosen(spots, ground.random_bits), *ground[len(spots) :]) for spots in every]
    sites = placer.judged(joined([chosen(part, part.densities > 0) for part in parts]))
    metres = sites.metres
    depths, colours = np.zeros(len(found.xs)), np.zeros((len(found.xs), 3))
    for index, part in runs(sites.rules):
        each = placer.rules.every[index]
        rule = each.rule
        area = math.pi * (rule.crown * (rule.scale_min + rule.scale_max) / 2) ** 2 / 1e4
        depth = sites.densities[part] * area
        if view:
            distances = np.linalg.norm(metres[part] - view.viewer, axis=1)
            depth = depth * (1 - np.minimum(view.shares(each, distances), 1))
        depths[sites.random_bits[part]] += depth
        colours[sites.random_bits[part]] += depth[:, None] * crown_colour(
            rule.source if rule.source in TREES else "broadleaf"
        )
    return depths, colours


def crown_cover(field: Field, places: Array) -> tuple[Array, Array]:
    """The share of the ground that trees hide at (n, 2) places, and their colour."""
    placer = Placer(field)
    rules = [each for each in placer.rules.enabled if has_canopy(each)]
    if not rules:
        return np.zeros(len(places)), np.zeros((len(places), 3))
    xs, ys = np.rint(places.T * METRE).astype(np.int32, order="C")
    box = Box(int(xs.min()), int(ys.min()), 0, int(xs.max()), int(ys.max()), 0)
    depths, colours = _depths(placer, rules, None, box, xs, ys)
    return -np.expm1(-_OVERLAP * depths), colours / np.maximum(depths, 1e-9)[:, None]


def _above_ground(placer: Placer, box: Box) -> Array:
    """Heights at the sheet's vertices that keep it over the ground between them too."""
    xs, ys = (np.linspace(low, high + 1, 2 * _CELLS + 1) / METRE for low, high in ((box.x0, box.x1), (box.y0, box.y1)))
    fine = placer.field.heights(xs[:, None], ys)
    heights = fine[::2, ::2]
    between = np.repeat(np.repeat(heights, 2, axis=0), 2, axis=1)
    between = (between[:-1] + between[1:]) / 2
    bulges = np.pad(fine - (between[:, :-1] + between[:, 1:]) / 2, 1)
    around = [bulges[i : i + 2 * _CELLS + 1 : 2, j : j + 2 * _CELLS + 1 : 2] for i in range(3) for j in range(3)]
    return heights + np.maximum.reduce(around)


def canopy_in(placer: Placer, rules: Sequence[PreparedRule], view: Thinning, box: Box) -> Canopy | None:
    x, y = (np.linspace(low, high + 1, _CELLS + 1) for low, high in ((box.x0, box.x1), (box.y0, box.y1)))
    xs, ys = (each.ravel().astype(np.int32) for each in np.meshgrid(x, y, indexing="ij"))
    across = np.hypot(xs / METRE - view.viewer[0], ys / METRE - view.viewer[1])
    rules = [each for each in rules if has_canopy(each)]
    if not rules or across.max() < NEAREST or all(view.shares(each, across.max() * 1.2) >= 1 for each in rules):
        return None
    depths, colours = _depths(placer, rules, view, box, xs, ys)
    rim = (1 - across / view.ground.view_distance) / _RIM
    covers = -np.expm1(-_OVERLAP * depths) * np.clip(np.minimum(across / NEAREST - 1, rim), 0, 1)
    first = np.arange(len(xs)).reshape(_CELLS + 1, -1)[:-1, :-1].reshape(-1, 1)
    quads: Array = first + [0, _CELLS + 1, _CELLS + 2, 1]
    quads = quads[covers[quads].max(axis=1) > _FAINT]
    if not len(quads):
        return None
    used, corners = np.unique(quads, return_inverse=True)
    # Solid view draws it opaque, so where it is faint it dips into the ground.
    cells = across / (view.ground.split_factor * view.ground.chunk_cells)
    zs = _above_ground(placer, box).ravel() + (1 + _LIFT * cells) * np.clip(8 * covers - 2, -2, 1)
    mean = colours.sum(axis=0) / depths.sum()
    colours = (colours + _FAINT * mean) / (depths[:, None] + _FAINT)
    positions = np.column_stack([xs / METRE, ys / METRE, zs])
    faces = corners.reshape(-1, 4).astype(np.int32)
    return Canopy(positions[used], covers[used], colours[used], faces.ravel(), *edges_of(faces))
