"""Finding places to stand that have a view."""

import math
from typing import NamedTuple

import numpy as np

from .base.arrays import Array
from .base.boxes import padded
from .base.progress import counted, report
from .field.snapshot import Field
from .field.topmost import topmost_heights
from .scatter.instances import instances_in
from .settings.scatter_kinds import TREES
from .water.standing import water_levels

_SIDE = 36  # of the grid of places that are tried
_HEADINGS = 36
_STEPS = 44  # along each line of sight
_NEAREST = 6.0  # metres
_STEEPEST = math.tan(math.radians(24))
_WIDE = 7  # headings in one picture
_HALF_HEIGHT = math.radians(17)  # of a picture
_MOST = 8
_INWARD = 4.0  # what it costs to look straight out of a level from its edge
_TRIED = 120
_JUDGED_AT_ONCE = 108  # places
_JUDGED = 0.7  # of the time, when all places are
_ENOUGH_SUN = 0.62  # the share of a picture. With no shade at all, it would look flat
_CLEAR_OF_TREES, _CLEAR_OF_BUSHES, _NEAR_GROUND = 70.0, 7.0, 30.0  # metres ahead
_BUSHES = "shrub", "sagebrush", "cactus"


class ViewPoint(NamedTuple):
    ground: Array
    direction: Array


class _Views(NamedTuple):
    """[place, heading]"""

    scores: Array
    skylines: Array  # the angle up to them


class _Sights(NamedTuple):
    """Steps along lines of sight, as [place, heading, step]."""

    distances: Array  # [step]
    xs: Array
    ys: Array
    seen: Array  # the angle that each step fills
    skylines: Array  # [place, heading]


def _surface(field: Field, xs: Array, ys: Array) -> Array:
    heights = field.heights(xs, ys)
    return np.maximum(heights, field.landscape.sea_level) if field.landscape.water else heights


def _standing_places(field: Field, reach: float) -> Array:
    """(n, 3): dry and not steep."""
    along = np.linspace(-reach, reach, _SIDE)
    xs, ys = (each.ravel() for each in np.meshgrid(along, along))
    zs = field.heights(xs, ys)
    slopes = np.hypot(field.heights(xs + 2, ys) - zs, field.heights(xs, ys + 2) - zs) / 2
    places = np.column_stack([xs, ys, zs])
    is_dry = np.isnan(water_levels(field, places[:, :2]))
    for is_fit in is_dry & (slopes < _STEEPEST), is_dry:
        if is_fit.any():
            return places[is_fit]
    return np.column_stack([xs, ys, _surface(field, xs, ys)])  # at sea


def _wide_mean(values: Array) -> Array:
    return np.mean([np.roll(values, shift - _WIDE // 2, axis=1) for shift in range(_WIDE)], axis=0)


def _look(field: Field, eyes: Array, headings: Array, farthest: float) -> _Sights:
    """`headings` is [place, heading], or one row for all."""
    distances = np.geomspace(_NEAREST, farthest, _STEPS)
    xs = eyes[:, 0, None, None] + np.cos(headings)[..., None] * distances
    ys = eyes[:, 1, None, None] + np.sin(headings)[..., None] * distances
    angles = np.arctan((_surface(field, xs, ys) - eyes[:, 2, None, None]) / distances)
    highest = np.maximum.accumulate(np.clip(angles, -1.3 * _HALF_HEIGHT, None), axis=2)
    return _Sights(distances, xs, ys, np.diff(highest, axis=2, prepend=-1.3 * _HALF_HEIGHT), highest[..., -1])


def _judge(field: Field, eyes: Array, headings: Array, farthest: float) -> _Views:
    """A good view is filled with distant ground at many depths, has some water, and has a skyline that stands up."""
    distances, xs, ys, seen, skyline = _look(field, eyes, headings, farthest)
    is_seen = seen > 1e-3
    is_wet = np.zeros(seen.shape, bool)
    is_wet[is_seen] = ~np.isnan(water_levels(field, np.column_stack([xs[is_seen], ys[is_seen]]), of_rivers=False))
    depth = np.clip(np.log(distances / 40) / math.log(farthest / 80), 0, 1)
    scores = _wide_mean((np.sqrt(seen) * depth).sum(axis=2))
    scores += 1.2 * np.sqrt(np.minimum(_wide_mean((seen * is_wet).sum(axis=2)), 0.05))
    scores += 4 * _wide_mean(np.minimum(skyline, 0.16)) - 6 * _wide_mean(np.maximum(skyline - 0.3, 0))
    scores += 3 * _wide_mean(np.minimum(np.abs(skyline - np.roll(skyline, 1, axis=1)), 0.06))
    return _Views(scores, skyline)


def _sunlit_share(field: Field, eyes: Array, headings: Array, farthest: float, sun: Array) -> Array:
    """How much of the ground in each picture is as brightly lit as level ground."""
    sights = _look(field, eyes, headings[:, None] + np.linspace(-0.5, 0.5, 5), farthest)
    xs, ys = sights.xs[..., None], sights.ys[..., None]
    steps = np.geomspace(3, 2500, 16)
    falls = _surface(field, xs, ys) - _surface(field, xs + sun[0] * steps, ys + sun[1] * steps)
    clearances = falls / steps + sun[2]
    # The first step gives the slope towards the sun, and the others the shadows.
    light = np.minimum(clearances[..., 0] / max(sun[2], 0.05), 1) * (clearances > 0).all(axis=-1)
    weights = np.sqrt(sights.seen)
    return np.asarray((light * weights).sum(axis=(1, 2)) / (weights.sum(axis=(1, 2)) + 1e-9))


def _plants_around(field: Field, place: Array, heading: float, sources: tuple[str, ...], reach: float) -> Array:
    """(3, n): how far each plant stands ahead of a place, to its side and above it. One with a crown always counts."""
    rules = tuple(rule for rule in field.scatter_rules if rule.source in sources or rule.crown > 0)
    if not rules:
        return np.zeros((3, 0))
    offsets = instances_in(field.with_scatter_rules(rules), padded(place, reach)).positions - place
    cos, sin = math.cos(heading), math.sin(heading)
    return np.stack([offsets @ (cos, sin, 0), np.abs(offsets @ (-sin, cos, 0)), offsets[:, 2]])


def _is_behind_plants(field: Field, place: Array, heading: float) -> bool:
    ahead, aside, _ = _plants_around(field, place, heading, _BUSHES, _CLEAR_OF_BUSHES)
    if ((ahead > -1.5) & (aside < 2 + 0.5 * ahead)).any():
        return True
    ahead, aside, above = _plants_around(field, place, heading, TREES, _CLEAR_OF_TREES)
    # A tree far enough down the slope is no longer in the way.
    return bool(((ahead > -6) & (aside < 6 + 0.4 * ahead) & (above + 16 > -0.12 * ahead)).any())


def _is_behind_a_bank(field: Field, view: ViewPoint, height: float) -> bool:
    """Whether ground within a few steps fills much of the picture. It may be rock that the heights know nothing of."""
    turns = math.atan2(view.direction[1], view.direction[0]) + np.linspace(-0.5, 0.5, 5)[:, None]
    distances = np.geomspace(2, _NEAR_GROUND, 7)
    offsets = np.stack(np.broadcast_arrays(np.cos(turns) * distances, np.sin(turns) * distances, 0), axis=-1)
    tops = topmost_heights(field, view.ground + offsets.reshape(-1, 3)).reshape(len(turns), -1)
    angles = np.arctan((tops - view.ground[2] - height) / distances).max(axis=1)
    return bool(angles.mean() > math.asin(view.direction[2]) - 0.25 * _HALF_HEIGHT)


def find_view_points(
    field: Field, reach: float, farthest: float, height: float, sun: Array | None, faces_middle: bool = False
) -> list[ViewPoint]:
    """Find well-separated view points within `reach` of the origin, the best first. Side light is preferred."""
    places = _standing_places(field, reach)
    headings = np.arange(_HEADINGS) * 2 * math.pi / _HEADINGS
    eyes = places + np.array([0, 0, height])
    batches = counted(range(0, len(eyes), _JUDGED_AT_ONCE), 0, _JUDGED)
    views = [_judge(field, eyes[at : at + _JUDGED_AT_ONCE], headings, farthest) for at in batches]
    scores, skylines = map(np.concatenate, zip(*views, strict=True))
    if sun is not None:
        towards = np.cos(headings - math.atan2(sun[1], sun[0]))
        scores -= 0.45 * (towards + 0.25) ** 2
        is_in_shade = skylines[:, towards.argmax()] > math.atan2(sun[2], math.hypot(*sun[:2])) - 0.15
        scores -= 0.6 * is_in_shade[:, None]
    pitches = _wide_mean(skylines) - 0.3 * _HALF_HEIGHT
    scores -= 0.15 * np.hypot(*places[:, :2].T)[:, None] / reach
    if faces_middle:  # a level's maker wants to see the level
        scores -= _INWARD * (places[:, :1] * np.cos(headings) + places[:, 1:2] * np.sin(headings)).clip(0) / reach
    turns = scores.argmax(axis=1)
    best = scores.max(axis=1)
    order = np.argsort(-best, kind="stable")[:_TRIED]
    if sun is not None:
        sunlit = _sunlit_share(field, eyes[order], headings[turns[order]], farthest, sun)
        best[order] += 2 * np.minimum(sunlit, _ENOUGH_SUN)
        order = order[np.argsort(-best[order], kind="stable")]

    def view_at(at: int) -> ViewPoint:
        return _view_point(field, places[at], headings[turns[at]], pitches[at, turns[at]])

    chosen: list[ViewPoint] = []
    for at in order:
        report(_JUDGED + (1 - _JUDGED) * len(chosen) / _MOST)
        is_apart = all(math.dist(places[at], other.ground) > reach / 5 for other in chosen)
        if len(chosen) < _MOST and is_apart and not _is_behind_plants(field, places[at], headings[turns[at]]):
            view = view_at(at)
            if not _is_behind_a_bank(field, view, height):
                chosen.append(view)
    return chosen or [view_at(order[0])]


def _view_point(field: Field, place: Array, heading: float, pitch: float) -> ViewPoint:
    top = topmost_heights(field, place[None])[0]
    top = np.fmax(top, water_levels(field, place[None, :2])[0])
    direction = math.cos(heading) * math.cos(pitch), math.sin(heading) * math.cos(pitch), math.sin(pitch)
    return ViewPoint(np.array([*place[:2], top]), np.array(direction))
