"""Every built-in kind's variants and levels of detail."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..base.arrays import Colour
from ..settings.scatter_kinds import SCATTER_KINDS, VARIANTS, Kind
from . import habits
from .boulders import boulder
from .cactus import cactus
from .crowns import clumped_plant
from .dripstones import column, stalactite, stalagmite
from .ferns import fern
from .herbs import flowers, grass, reeds, tussock
from .logs import log
from .model import Model, Random, Surface, face_normals, facing_normals
from .palm import palm
from .rocks import stones
from .rubble import rubble
from .spruce import spruce

_WOODY = Surface.CARDS, Surface.LEAVES, Surface.BARK
_FOOT = Surface.ROCK, Surface.GRASS


class _Recipe(NamedTuple):
    make: Callable[[Random, Kind, int], list[Model]]  # the levels of detail of one variant
    surfaces: tuple[Surface, ...]


def _any_variant(make: Callable[[Random, Kind], list[Model]], *surfaces: Surface) -> _Recipe:
    """For a kind whose variants differ only by chance."""
    return _Recipe(lambda rng, kind, _: make(rng, kind), surfaces)


_RECIPES = {
    "pine": _any_variant(functools.partial(clumped_plant, habits.PINE), *_WOODY),
    "spruce": _any_variant(spruce, *_WOODY),
    "broadleaf": _any_variant(functools.partial(clumped_plant, habits.BROADLEAF), *_WOODY),
    "birch": _any_variant(functools.partial(clumped_plant, habits.BIRCH), *_WOODY),
    "palm": _any_variant(palm, Surface.LEAVES, Surface.BARK, *_FOOT),
    "shrub": _any_variant(functools.partial(clumped_plant, habits.SHRUB), *_WOODY),
    "cactus": _any_variant(cactus, Surface.BARK, *_FOOT),
    "grass": _any_variant(grass, Surface.GRASS),
    "flowers": _Recipe(flowers, (Surface.GRASS,)),
    "reeds": _any_variant(reeds, Surface.GRASS),
    "log": _any_variant(log, Surface.BARK),
    "boulder": _any_variant(boulder, Surface.ROCK),
    "stones": _any_variant(stones, Surface.ROCK),
    "stalactite": _any_variant(stalactite, Surface.CALCITE),
    "stalagmite": _any_variant(stalagmite, Surface.CALCITE),
    "column": _any_variant(column, Surface.CALCITE),
    "rubble": _any_variant(rubble, Surface.ROCK),
    "tussock": _any_variant(tussock, Surface.GRASS),
    "sagebrush": _any_variant(functools.partial(clumped_plant, habits.SAGEBRUSH), *_WOODY),
    "mesquite": _any_variant(functools.partial(clumped_plant, habits.MESQUITE), *_WOODY),
    "fern": _any_variant(fern, Surface.LEAVES),
}


def surfaces_of(kind: str) -> tuple[Surface, ...]:
    """Those that a kind wears, in the order of its material slots."""
    return _RECIPES[kind].surfaces


@functools.cache
def models_of(kind: str) -> list[list[Model]]:
    """[variant][level of detail]. Every caller shares them, so their arrays are read-only."""
    variants = []
    for variant in range(VARIANTS):
        rng = np.random.default_rng([variant, *kind.encode()])
        variants.append([_finished(model) for model in _RECIPES[kind].make(rng, SCATTER_KINDS[kind], variant)])
    return variants


def _finished(model: Model) -> Model:
    model = facing_normals(model)
    for array in model:
        array.flags.writeable = False
    return model


@functools.cache
def crown_colour(kind: str) -> Colour:
    """The mean albedo of the coarsest level, seen from above."""
    coarsest = [levels[-1] for levels in models_of(kind)]
    areas = np.concatenate([np.maximum(face_normals(model)[:, 2], 0) for model in coarsest])
    colours = np.vstack([model.colours[model.triangles].mean(axis=1) for model in coarsest])
    red, green, blue = np.average(colours, axis=0, weights=areas).tolist()
    return red, green, blue
