"""The layers and the formations of caves."""

import numpy as np
import pytest
from scipy.spatial import KDTree
from speleology import points_of, tableland

from karst import KarstError, Landscape, ScatterRule, World
from karst.core.settings.scatter_kinds import SCATTER_KINDS

UP, DOWN = (0, 0, 1), (0, 0, -1)


def layers_seen(world, points, direction):
    return np.array([hit.material for point in points if (hit := world.raycast(point, direction, 30))])


def test_rules_tell_floor_from_wall_from_ceiling():
    rules = [{"layer": 7, "surface": "floor"}, {"layer": 8, "surface": "wall"}, {"layer": 9, "surface": "ceiling"}]
    world = World(Landscape().replace(biomes={"rules": rules}))
    world.sculpt("dig", [(0, 0, -20)], 6, tip="box")
    assert [world.raycast((0, 0, -20), way).material for way in (DOWN, (1, 0, 0), UP)] == [7, 8, 9]
    assert world.raycast((0, 0, 9), DOWN).material == 0
    with pytest.raises(KarstError, match="add a rule"):
        Landscape().replace(biomes={"rock": {"surface": "floor"}})


def test_moss_stops_a_little_way_in():
    world = World(tableland().replace(biomes={"rules": [{"layer": 7, "surface": "floor", "daylight_max": 20}]}))
    points = points_of(world.caves()[:1], 2)
    points = points[[world.raycast(point, UP) is not None for point in points]]
    is_mossy = layers_seen(world, points[:40], DOWN) == 7
    assert is_mossy[:4].all() and not is_mossy[15:].any()


def assert_rooted(world, ends, radii, depths):
    for turn in np.arange(9) * 0.7:
        rim = ends + np.column_stack([radii * np.cos(turn), radii * np.sin(turn), depths])
        assert world.sample(rim).max() < 0.1, "its open end shows"


def test_formations_fit_their_places_and_leave_the_way_clear():
    world = World(tableland(chambers=1))
    names = "stalactite", "stalagmite", "column", "rubble"
    world.scatter_rules = [ScatterRule(name, density=900, scale_min=0.3, scale_max=3) for name in names]
    found = world.scatter((-300, -100, -100), (300, 400, 200))
    middles = KDTree(points_of(world.caves(), 0.3))
    for number, name in enumerate(names):
        positions, scales = found.positions[found.rules == number], found.scales[found.rules == number]
        assert len(positions) > 10, name
        assert np.abs(world.sample(positions)).max() < 0.3
        sign = -1 if name == "stalactite" else 1
        tips = positions + np.outer(scales * SCATTER_KINDS[name].height, (0, 0, sign))
        if name == "column":
            assert np.abs(world.sample(tips)).max() < 0.3, "it reaches the roof"
        else:
            assert (world.sample(tips) > 0).all()
        if name != "rubble":  # which tilts with the floor
            for ends, way in (positions, -sign), *[(tips, sign)] * (name == "column"):
                assert_rooted(world, ends, 0.6 * SCATTER_KINDS[name].crown * scales, 0.55 * way * scales)
        lines = np.linspace(positions, tips, 12).reshape(-1, 3)
        assert middles.query(lines)[0].min() > world.landscape.caves.clear_width / 2, name
    parts = [world.scatter((x, -100, -100), (x + 300, 400, 200)) for x in (-300, 0)]
    assert sorted(np.concatenate([part.scales for part in parts])) == sorted(found.scales)
