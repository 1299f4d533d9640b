"""Caves by hand: the Rock option, flat floors, Roughen with a size, and tunnels with a section."""

import numpy as np
import pytest
from scenery import with_shapes
from speleology import floating_rock, tableland

from karst import Landscape, World
from karst.core.settings.shapes import ShapeOptions
from karst.core.shapes.geometry import Geometry

PATH = np.array([(-40, 0, -30), (40, 0, -30)], float)
MIDDLES = np.linspace(*PATH * (0.8, 1, 1), 60)


def distances(world, direction, starts=MIDDLES):
    return np.array([world.raycast(start, direction, 60).distance for start in starts])


def dug(**options):
    world = World(Landscape())
    world.sculpt("dig", PATH, 4, **options)
    return world


@pytest.mark.parametrize("tip", ["sphere", "box", "cylinder"])
def test_rock_gives_a_dig_uneven_walls_and_cuts_nothing_loose(tip):
    world = dug(rock=True, tip=tip)
    walls = distances(world, (0, 1, 0))
    assert np.ptp(distances(dug(tip=tip), (0, 1, 0))) < 0.3 and 0.6 < np.ptp(walls) < 5
    assert floating_rock(world, (0, 0, -30), 50) == []


def test_what_is_dug_and_what_is_built_follow_the_same_beds():
    heights = np.arange(-40, -20, 0.25)
    shaft, pillar = World(Landscape()), World(Landscape(base_height=-99))
    for world, kind in (shaft, "dig"), (pillar, "build"):
        world.sculpt(kind, [(0, 0, -50), (0, 0, -10)], 5, rock=True)
    starts = np.outer(heights, (0, 0, 1))
    wide, thick = (distances(world, (1, 0, 0), starts) for world in (shaft, pillar))
    assert np.corrcoef(wide, thick)[0, 1] < -0.7 and np.ptp(wide) > 1


def test_a_flat_floor_has_no_steps_on_a_slope():
    assert np.ptp(distances(dug(flat_floor=True), (0, 0, -1), np.linspace((0, -2.4, -30), (0, 2.4, -30), 9))) < 0.05
    for ends in (0, 1), (1, 0):
        world = World(Landscape())
        path = (PATH + [(0, 0, -10), (0, 0, 10)])[list(ends)]
        world.sculpt("dig", path, 4, flat_floor=True)
        assert np.allclose(distances(world, (0, 0, -1), np.linspace(*path, 60)[4:-4]), 2.4, atol=0.15)


@pytest.mark.parametrize("relief", ["rock", "lumps", "scallops"])
def test_roughen_with_a_size_plugs_nothing_however_long_it_is_used(relief):
    world = dug()
    before = distances(world, (0, 1, 0))
    for _ in range(6):
        world.sculpt("roughen", PATH, 14, relief=relief, size=0.6)
    carved = distances(world, (0, 1, 0)) - before
    assert carved.min() > -0.01 and carved.max() < 0.7 and np.ptp(carved) > 0.15


def test_roughen_goes_as_deep_into_a_cliff():
    world = World(tableland(enabled=False).replace(bedrock={"ledges": 0, "blocks": 0, "crags": 0, "cliffs": 0}))
    starts = [(x, 0, z) for x in range(-4, 5) for z in range(26, 35)]
    before = distances(World(world.landscape), (0, 1, 0), np.add(starts, (0, 30, 0)))
    world.sculpt("roughen", [(0, 30 + before.mean(), 30)] * 2, 20, relief="rock", size=1)
    assert 0.5 < (distances(world, (0, 1, 0), np.add(starts, (0, 30, 0))) - before).max() < 1.4


def bored(**options):
    curve = Geometry(np.array([[(*end, 1, 0) for end in PATH]]))
    return with_shapes(World(Landscape()), (curve, ShapeOptions("tunnel", width=10, blend=0, **options)))


@pytest.mark.parametrize(
    ("section", "half", "roof"), [("round", 5, 5), ("canyon", 2.8, 10.75), ("keyhole", 2.1, 8.6), ("low", 9.8, 2.1)]
)
def test_a_tunnel_has_its_section(section, half, roof):
    world = bored(section=section)
    found = [distances(world, way, MIDDLES[::20]) for way in ((0, 1, 0), (0, 0, 1), (0, 0, -1))]
    assert np.allclose(found, [[half], [roof], [3]], atol=0.45)


def test_a_tunnel_can_be_rough_and_vary_in_width():
    assert np.ptp(distances(bored(), (0, 1, 0))) < 0.05
    assert 0.6 < np.ptp(distances(bored(roughness=1), (0, 1, 0))) < 3.3
    assert 1.5 < np.ptp(distances(bored(variation=1), (0, 1, 0))) <= 5
    assert floating_rock(bored(roughness=2, variation=1, section="keyhole"), (0, 0, -30), 56) == []


def test_relief_does_not_plug_a_narrow_tunnel_or_a_light_dig():
    curve = Geometry(np.array([[(*end, 0.3, 0) for end in PATH]]))
    tunnel = with_shapes(World(Landscape()), (curve, ShapeOptions("tunnel", roughness=1, blend=0)))
    for world in tunnel, dug(rock=True, flat_floor=True, strength=0.1):
        assert world.sample(MIDDLES).min() > 0.3
