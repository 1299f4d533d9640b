"""Cave networks, and the preset that has one."""

import functools

import numpy as np
from timing import Result, best_of, ms, seconds

import karst
from karst.core.base.lru import Lru
from karst.core.caves import network


def cave_network():
    """Nothing of an earlier network is kept."""
    network._built = Lru(0)
    karst.World.preset("karst")
    times, lengths = [], []
    for seed in range(3):
        land = karst.Landscape.preset("karst", seed).replace(caves={"length": 10_000, "entrances": 12})
        times.append(min(seconds(functools.partial(karst.World, land)) for _ in range(2)))
        steps = [np.diff(passage.points, axis=0) for passage in karst.World(land).caves()]
        lengths.append(np.linalg.norm(np.concatenate(steps), axis=1).sum() / 1000)
    detail = f"{ms(*times)}, for {min(lengths):.1f} to {max(lengths):.1f} km"
    yield Result("A network of 10 km, the slowest of three seeds: s", max(times), "<= 3", detail)


def _view(world, x=0, y=0):
    return functools.partial(world.mesh_view, (x, y, world.height([(x, y)])[0] + 2), threads=1)


def karst_view():
    limestone = karst.World.preset("karst")
    inside = functools.partial(limestone.mesh_view, limestone.caves()[2].points[0], threads=1)
    ours, within, noise = best_of(7, _view(limestone), inside, _view(karst.World.preset("caves")))
    yield Result("`mesh_view` of `karst`: times as long as that of `caves`", ours / noise, "<= 1", ms(ours, noise))
    yield Result("The same from inside its caves", within / noise, "<= 1", ms(within, noise))


def far_from_caves():
    """On a preset that is given caves, and on the one that has them."""
    for name in "alpine", "karst":
        land = karst.Landscape.preset(name)
        views = (_view(karst.World(land.replace(caves={"enabled": has})), 6000, -6000) for has in (True, False))
        having, without = best_of(7, *views)
        title = f"`mesh_view` of `{name}` far from its caves: times as long as without them"
        yield Result(title, having / without, "<= 1.1", ms(having, without))
