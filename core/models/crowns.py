"""Trees and shrubs whose limbs each carry a few clumps of leaves.

Every level of detail dresses the same clumps, with fewer and larger cards, so the crown keeps its shape.
"""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..settings.scatter_kinds import Kind
from .foliage import card_corners, cards, dome, lobes, mass
from .habits import Habit
from .model import GOLDEN_ANGLE, UP, Model, Random, across, blend, curves, directions, heading, joined, swaying, unit
from .stems import Trunk, bends, dead_branches, tubes

_STEM_DEPTH = 0.3
_TWIGS = (0.11, 0.08, 0.055)


class Crown(NamedTuple):
    limbs: tuple[Array, Array, Array]  # the starts, controls and ends of their curves
    clumps: Array  # [limb, clump, axis]
    sizes: Array  # [limb, clump, 1], about 1
    tones: Array  # [limb, clump, channel], about 1
    centre: Array
    half: Array  # of its extent


def _grow(rng: Random, kind: Kind, habit: Habit, trunk: Trunk) -> Crown:
    count, each = habit.limbs, habit.clumps
    spread, clump = np.array(habit.spread)[[0, 0, 1]], np.array(habit.clump)[[0, 0, 1]]
    levels = np.linspace(0, 1, count) ** 1.1
    levels[1:-1] += rng.uniform(-0.5, 0.5, count - 2) / count
    bottom = kind.height * habit.bare * rng.uniform(0.85, 1.2)
    heights = bottom + levels * (kind.height - 0.8 * (spread[2] + clump[2]) - bottom)
    profile = np.interp(levels, np.linspace(0, 1, len(habit.profile)), habit.profile)
    reach = profile * (kind.crown - 0.68 * (spread[0] + clump[0])) * rng.uniform(0.65, 1.15, count)
    outward = heading(np.arange(count) * GOLDEN_ANGLE + rng.normal(0, 0.35, count))
    ends = trunk.points(heights) + outward * reach[:, None]
    lowest = habit.fork * (bottom + 0.6 * (heights - bottom))
    starts = trunk.points(np.clip(heights - habit.rise * reach - 0.5 * spread[2], lowest, 0.97 * trunk.height))
    if not habit.fork:
        starts = 0.1 * outward - _STEM_DEPTH * UP
    controls = starts + (ends - starts) * (0.55, 0.55, habit.arch) + directions(rng, count) * 0.15 * reach[:, None]
    offsets = _spread_out(rng, count, each) + 0.25 * outward[:, None]
    vigour = rng.uniform(0.8, 1.15, (count, 1, 1)) * (0.75 + 0.25 * profile[:, None, None])
    clumps = ends[:, None] + offsets * spread * vigour * rng.uniform(0.55, 1.1, (count, each, 1))
    sizes = rng.uniform(0.75, 1.2, (count, each, 1))
    warmth = rng.normal(0, 0.07, (count, each, 1)) + rng.normal(0, 0.07, (count, 1, 1))
    low, high = clumps.min(axis=(0, 1)) - clump, clumps.max(axis=(0, 1)) + clump
    tones = np.exp(warmth * (1.5, 1.0, 0.3))
    return Crown((starts, controls, ends), clumps, sizes, tones, (low + high) / 2, (high - low) / 2)


def _spread_out(rng: Random, groups: int, count: int) -> Array:
    """Directions that cover all but the bottom of a sphere evenly, turned differently for each group."""
    rises = 1 - 1.7 * (np.arange(count) + rng.random((groups, count))) / count
    angles = np.arange(count) * GOLDEN_ANGLE + rng.uniform(0, 2 * np.pi, (groups, 1))
    return heading(angles) * np.sqrt(1 - rises**2)[..., None] + rises[..., None] * UP


def _daylight(crown: Crown, points: Array) -> Array:
    """Leaves deep in a crown and under it are darker. EEVEE and Solid view would not find that out."""
    within = (points - crown.centre) / crown.half
    exposure = np.linalg.norm(within, axis=-1, keepdims=True) + 0.3 * within[..., 2:]
    return np.clip(0.5 + 0.55 * exposure, 0.65, 1.15)


def _leaves(rng: Random, habit: Habit, crown: Crown, lod: int) -> Model:
    count, length = habit.cards[lod]
    centres, sizes = crown.clumps.reshape(-1, 1, 3), crown.sizes.reshape(-1, 1, 1)
    shape = len(centres), count
    radii = np.array(habit.clump)[[0, 0, 1]] * sizes
    outward = unit((centres - crown.centre) / crown.half)
    around = _spread_out(rng, *shape) if count > 1 else unit(outward + 0.7 * directions(rng, *shape))
    # A larger card reaches the clump's edge from nearer to its middle.
    depth = (0.9, 0.5, 0.15)[lod] * rng.uniform(0.45, 1.15, (*shape, 1))
    middles = centres + around * radii * depth
    faces = unit(0.7 * around + 0.35 * outward + habit.flatness * UP + 0.6 * directions(rng, *shape))
    along = across(around + 0.5 * outward - habit.droop * UP + 0.6 * directions(rng, *shape), faces)
    spans = along * length * rng.uniform(0.8, 1.2, (*shape, 1)) * (sizes if lod else 1)
    offsets = card_corners(-spans / 2, spans, faces, 0.9, 0.16).reshape(*shape, 4, 3)
    # A card that stands for much of a clump takes on its proportions.
    proportions = (radii / radii.mean(axis=-1, keepdims=True))[:, None] ** (0.35 * lod)
    corners = middles[:, :, None] + (offsets - offsets.mean(axis=2, keepdims=True)) * proportions
    in_clump = (corners - centres[:, None]) / radii[:, None]
    in_crown = unit((corners - crown.centre) / crown.half)
    normals = 0.5 * faces[:, :, None] + 0.4 * unit(in_clump) + 0.5 * in_crown + 0.25 * UP
    light = _daylight(crown, corners) * (1 + 0.16 * np.clip(in_clump[..., 2:], -1, 1))
    light *= np.exp(rng.normal(0, 0.1 / (1 + lod), (*shape, 1, 1))) * habit.gains[lod]
    colours = light * crown.tones.reshape(-1, 1, 1, 3) * habit.leaf
    return cards(corners.reshape(-1, 4, 3), normals.reshape(-1, 4, 3), colours.reshape(-1, 4, 3), habit.foliage, lod)


def _branches(rng: Random, habit: Habit, crown: Crown, trunk: Trunk, lod: int) -> list[Model]:
    starts, _, ends = crown.limbs
    sides, rings = habit.limb_detail[lod]
    steps = np.linspace(0, 1, rings)
    paths = curves(*crown.limbs, steps)
    lengths = np.linalg.norm(ends - starts, axis=1, keepdims=True)
    if lod == 0:
        paths[:, 1:-1] += directions(rng, len(paths), rings - 2) * 0.04 * lengths[:, None]  # no limb is a smooth arc
    thickest = np.minimum(0.7 * trunk.radii(starts[:, 2:]), habit.stoutness * lengths)
    colours = trunk.colours_at(paths[..., 2])[:, :, None]
    colours = blend(colours, _TWIGS, 1.6 * steps[:, None])
    parts = [tubes(paths, thickest * (1 - 0.78 * steps), sides, trunk.bark, colours)]
    if lod == 0:
        forks = paths[np.arange(len(paths))[:, None], rng.integers(rings // 2, rings, crown.clumps.shape[:2])]
        forks = forks.reshape(-1, 3)
        tips = crown.clumps.reshape(-1, 3)
        knees = (forks + tips) / 2 + (directions(rng, len(tips)) - 0.5 * UP) * 0.25 * habit.spread[0]
        radii = np.repeat(thickest, habit.clumps, axis=0) * (0.3, 0.2, 0.07)
        parts.append(tubes(curves(forks, knees, tips, np.linspace(0, 1, 3)), radii, 3, trunk.bark, colours[-1, -1]))
    return parts


def _far_crown(rng: Random, habit: Habit, crown: Crown, leaves: Model) -> Model:
    points = leaves.positions.reshape(-1, 4, 3).mean(axis=1)
    positions, triangles, normals = (lobes if habit.fork else dome)(rng, points)
    is_low = positions[:, 2] < crown.centre[2]
    if not habit.fork:
        positions[is_low, 2] = -0.1  # nothing else holds it up
    else:
        positions[is_low, 2] *= habit.far_skirt  # its trunk is thinner than a pixel by now, so it would seem to hover
    colours = _daylight(crown, positions) * habit.leaf * habit.gains[3] * rng.uniform(0.85, 1.15, (len(positions), 1))
    return mass(positions[None], triangles, normals + 0.25 * UP, colours, habit.foliage)


def clumped_plant(habit: Habit, rng: Random, kind: Kind) -> list[Model]:
    height = kind.height * habit.leader
    trunk = Trunk(height, habit.radius, habit.bark, habit.wood, bends(rng, habit.wander, habit.wander))
    crown = _grow(rng, kind, habit, trunk)
    leaves = [_leaves(rng, habit, crown, lod) for lod in range(3)]
    leaves.append(_far_crown(rng, habit, crown, leaves[0]))
    models = []
    for lod, foliage in enumerate(leaves):
        wood = [trunk.model(rng, lod)] if habit.fork else []
        if lod < len(habit.limb_detail):
            wood += _branches(rng, habit, crown, trunk, lod)
        if lod == 0 and habit.dead_branches:
            bare = habit.bare * kind.height
            wood.append(dead_branches(rng, trunk, 0.35 * bare, bare, 1.3))
        models.append(swaying(joined([foliage, *wood]), kind.height, habit.sway, 0.02))
    return models
