"""Rivers, lakes and roads."""

import functools

import numpy as np
from scenes import empty_scene, flown, viewer_at
from timing import Result, best_of, ms, seconds

import karst
from karst.core.base.lru import Lru
from karst.core.water import network

_ROUTES = ((-1500, 0), (1500, 0)), ((0, -1500), (0, 1500)), ((-1060, -1060), (1060, 1060))


def _valley(has_water):
    """Solved, with nothing built. Without water, it has no rules for the beds either."""
    bpy = empty_scene()
    network._generated = Lru(64 << 20)  # so that nothing of an earlier view's water is kept
    land = karst.Landscape.preset("valley")
    if not has_water:
        rules = [rule for rule in land.biomes.rules if not (rule.gravel_min or rule.mud_min)]
        land = land.replace(rivers={"automatic": False}, biomes={"rules": rules})
    terrain = karst.add_terrain("flat")
    terrain.world.landscape = land
    return bpy, terrain, viewer_at(terrain, 0)


def water_view():
    def cold(has_water):
        _, terrain, viewer = _valley(has_water)
        return seconds(lambda: terrain.build(viewer))

    wet, dry = np.min([(cold(True), cold(False)) for _ in range(10)], axis=0)
    yield Result("A cold default view of `valley`: times as long as without water", wet / dry, "<= 1.15", ms(wet, dry))


def water_flight():
    """The way crosses a lake and a stream."""
    for name, has_water in ("over `valley`", True), ("there without water", False):
        bpy, terrain, viewer = _valley(has_water)
        terrain.build(viewer)
        yield flown(bpy, terrain).result(f"Flying {name}")


def finding_water():
    world = karst.World.preset("valley")
    bare = network.with_network(world._field, None)

    def automatic():
        network._generated = Lru(0)
        network.with_rivers(bare)

    by_itself, asked = best_of(3, automatic, world.find_water)
    yield Result("Finding the water of `valley` after its drainage: s", by_itself, "", f"{asked:.2f} s when asked")


def routes():
    world = karst.World.preset("peaks", 1)
    times = best_of(3, *(functools.partial(world.route, *ends) for ends in _ROUTES))
    yield Result("A 3 km route across `peaks`, the slowest of three: s", max(times), "<= 2", ms(*times))
