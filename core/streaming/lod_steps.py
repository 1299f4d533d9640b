"""What is shown, and the small steps that take it to what should be.

Every visible tree on the way is a balanced tree, so each step can be swapped in without a crack, and no
step is so large that a moving viewer outruns it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.cached import cached_property
from ..chunks.keys import XY_BITS, Z_BITS, column_key, column_place
from ..settings.streaming import LodSettings
from .octree import NO_KEYS, OctreeGeometry, Tree, child_columns, isin_sorted, required_parents, union_sorted
from .view_limits import columns_by_level

DirtyRanges = dict[int, tuple[float, float]]  # columns, and the heights between which each has changed

_GROUP_BUDGET = 340
_COLUMNS_AT_ONCE = 64
_AROUND = np.array([column_key(0, x, y) - column_key(0, 0, 0) for x in (-1, 0, 1) for y in (-1, 0, 1)])


@dataclass(frozen=True)
class Grouping:
    """Columns share a Blender object in squares of 2^shift. A group is named by its first column.

    The finest level has smaller groups, since that is where brushes rewrite them.
    """

    finest_shift: int
    shift: int

    @classmethod
    def of(cls, geometry: OctreeGeometry, view: LodSettings) -> "Grouping":
        finest, *others = columns_by_level(geometry, view)
        step = 1
        while finest / 4 ** (step // 2) + 1.3 * sum(others) / 4 ** (step - step // 2) > _GROUP_BUDGET:
            step += 1
        return cls(step // 2, step - step // 2)

    def groups_of(self, columns: Array) -> Array:
        low_bits = (1 << np.where(column_place(columns)[0] > 0, self.shift, self.finest_shift).astype(np.int64)) - 1
        return columns & ~((low_bits << XY_BITS) | low_bits)


class VisibleTree(NamedTuple):
    tree: Tree
    grouping: Grouping
    shown: Array = NO_KEYS  # sorted columns
    stale: Array = NO_KEYS  # those of them that still show an earlier landscape

    def all_stale(self) -> "VisibleTree":
        """Mark every shown column to be built again."""
        return self._replace(stale=self.shown)

    def members(self, columns: Array) -> dict[int, list[int]]:
        """The shown columns of each group that one of `columns` is in, or was in."""
        groups = union_sorted(self.grouping.groups_of(columns))
        owners = self.grouping.groups_of(self.shown)
        members: dict[int, list[int]] = {group: [] for group in groups.tolist()}
        inside = isin_sorted(owners, groups)
        for owner, column in zip(owners[inside].tolist(), self.shown[inside].tolist(), strict=True):
            members[owner].append(column)
        return members


class TargetTree(NamedTuple):
    viewer: Array
    view_distance: float
    tree: Tree
    keep: Array = NO_KEYS  # split nodes that may linger


@dataclass(frozen=True, eq=False)
class LodStep:
    visible: VisibleTree
    columns: Array  # those that may look different in it
    dirty_ranges: DirtyRanges | None = None  # if nothing else about them has changed

    @cached_property
    def members(self) -> dict[int, list[int]]:
        return self.visible.members(self.columns)


def step_to(before: VisibleTree, split: Array, shown: Array, refreshed: Array = NO_KEYS) -> LodStep:
    old = before.tree.split
    changed = union_sorted(old[~isin_sorted(old, split)] >> Z_BITS, split[~isin_sorted(split, old)] >> Z_BITS)
    touched = union_sorted(changed[:, None] + _AROUND, child_columns(changed), refreshed)
    columns = union_sorted(touched[isin_sorted(touched, shown)], np.setxor1d(before.shown, shown, assume_unique=True))
    groups_of = before.grouping.groups_of
    stale = before.stale[~isin_sorted(groups_of(before.stale), union_sorted(groups_of(columns)))]
    tree = Tree(before.tree.geometry, split) if len(changed) else before.tree
    return LodStep(VisibleTree(tree, before.grouping, shown, stale), columns)


def jump(visible: VisibleTree, target: TargetTree, floor: int = 0) -> LodStep:
    """Straight to the target, without the levels under `floor`."""
    split = target.tree.split[column_place(target.tree.split >> Z_BITS)[0] > floor]
    shown = Tree(target.tree.geometry, split).columns(target.viewer, target.view_distance)
    return step_to(visible, split, shown, visible.stale)


def advance(visible: VisibleTree, target: TargetTree, size: int, crowded: bool) -> LodStep | None:
    """The next step of about `size` changes of each sort, or None at the target.

    While objects are `crowded`, detail is given up before any is added.
    """
    geometry = visible.tree.geometry
    shown = visible.shown[geometry.distances(visible.shown, target.viewer) <= target.view_distance]
    keep = target.tree.split if crowded else union_sorted(target.tree.split, target.keep)
    split = _change_unseen(visible.tree.split if len(shown) else target.tree.split, target.tree.split, keep, shown)

    merges = _first_columns(_mergeable(split, keep), geometry, target.viewer, 2 * size, nearest=False)
    splits = NO_KEYS
    if not (crowded and len(merges)):
        splits = _first_columns(_splittable(split, target.tree.split), geometry, target.viewer, size)
    split = union_sorted(split[~isin_sorted(split, merges)], splits)
    wanted = Tree(geometry, split).columns(target.viewer, target.view_distance)
    shown = union_sorted(shown, merges >> Z_BITS, child_columns(splits >> Z_BITS))
    missing = wanted[~isin_sorted(wanted, shown)]
    shown = union_sorted(shown[isin_sorted(shown, wanted)], _nearest_groups(missing, visible, target.viewer, 3 * size))
    step = step_to(visible, split, shown, _nearest_groups(visible.stale, visible, target.viewer, 3 * size))
    return step if len(step.columns) or step.visible.tree is not visible.tree else None


def columns_near(visible: VisibleTree, boxes: Array) -> DirtyRanges:
    """The shown columns whose chunks could be changed by edits within (n, 2, 3) boxes in metres."""
    geometry = visible.tree.geometry
    level, x, y = column_place(visible.shown)
    width = geometry.width(level)
    apron = geometry.voxel_size * (1 << level)
    west = x * width - apron
    south = y * width - apron
    east = (x + 1) * width + apron
    north = (y + 1) * width + apron
    (x0, y0, z0), (x1, y1, z1) = boxes.transpose(1, 2, 0)
    near = np.flatnonzero((east >= x0.min()) & (west <= x1.max()) & (north >= y0.min()) & (south <= y1.max()))
    found = {}
    for start in range(0, len(near), _COLUMNS_AT_ONCE):
        at = near[start : start + _COLUMNS_AT_ONCE, None]
        hit = (x0 <= east[at]) & (x1 >= west[at]) & (y0 <= north[at]) & (y1 >= south[at])
        bottoms = np.where(hit, z0 - apron[at], np.inf).min(axis=1)
        tops = np.where(hit, z1 + apron[at], -np.inf).max(axis=1)
        for column, bottom, top in zip(visible.shown[at[:, 0]].tolist(), bottoms.tolist(), tops.tolist(), strict=True):
            if top == np.inf or (bottom <= top and visible.tree.has_leaves(column, bottom, top)):
                found[column] = bottom, top
    return found


def _splittable(split: Array, wanted: Array) -> Array:
    missing = wanted[~isin_sorted(wanted, split)]
    roots = column_place(missing >> Z_BITS)[0] == column_place(wanted[-1:] >> Z_BITS)[0]
    return missing[roots | isin_sorted(required_parents(missing), split).all(axis=1)]


def _mergeable(split: Array, keep: Array) -> Array:
    surplus = split[~isin_sorted(split, keep)]
    return surplus[~isin_sorted(surplus, union_sorted(required_parents(split)))] if len(surplus) else surplus


def _change_unseen(split: Array, wanted: Array, keep: Array, shown: Array) -> Array:
    """Make at once the changes where nothing is shown yet."""
    while True:
        splits = _splittable(split, wanted)
        merges = _mergeable(split, keep)
        splits = splits[~isin_sorted(splits >> Z_BITS, shown)]
        merges = merges[~isin_sorted(child_columns(merges >> Z_BITS), shown).any(axis=1)]
        if not len(splits) + len(merges):
            return split
        split = union_sorted(split[~isin_sorted(split, merges)], splits)


def _first_columns(keys: Array, geometry: OctreeGeometry, viewer: Array, count: int, nearest: bool = True) -> Array:
    """The nodes in the nearest columns. Otherwise in the first by key, which keeps neighbours together."""
    columns = union_sorted(keys >> Z_BITS)
    if nearest:
        columns = columns[np.argsort(geometry.distances(columns, viewer), kind="stable")]
    return keys[isin_sorted(keys >> Z_BITS, np.sort(columns[:count]))]


def _nearest_groups(columns: Array, visible: VisibleTree, viewer: Array, count: int) -> Array:
    groups = visible.grouping.groups_of(columns)
    by_distance = groups[np.argsort(visible.tree.geometry.distances(columns, viewer), kind="stable")]
    return columns[np.isin(groups, list(dict.fromkeys(by_distance.tolist()))[:count])]
