"""One set of beds shapes the cliffs, slows the drainage, and tells the rules what is hard."""

import numpy as np
import pytest
from scipy import ndimage
from speleology import ROCKY, cliff_points, floating_rock, tableland

from karst import Landform, Landscape, World
from karst.core.drainage.uplift import drainage_key

HARD_RULE = {"layer": 7, "surface": "underground", "hardness_min": 0.5, "softness": 0.1}


def is_hard(bedrock, points, seed=0):
    """As a biome rule sees it, deep under flat ground."""
    land = Landscape(seed=seed, base_height=5000).replace(bedrock=bedrock, biomes={"rules": [HARD_RULE]})
    return World(land).material_at(points) == 7


def test_hard_beds_overhang_soft_ones():
    land = tableland(enabled=False).replace(bedrock={"cliffs": 0, "crags": 0, "blocks": 0, "ledges": 2})
    smooth, ledged = World(land.replace(bedrock={"ledges": 0})), World(land)
    starts = [(x, 0, z) for x in (-40, 0, 40) for z in np.arange(15, 45, 0.7)]
    plain, cut = (
        np.array([world.raycast(start, (0, 1, 0)).position for start in starts]) for world in (smooth, ledged)
    )
    back, hard = cut[:, 1] - plain[:, 1], is_hard(land.bedrock, cut)
    assert back.min() > -0.01 and np.median(back[~hard]) > np.median(back[hard]) + 1
    assert (ledged._field.gradient(cut)[:, 2] < -0.1).any(), "an undercut"


def test_beds_dip_and_fold():
    def heights_of_contacts(bedrock, x):
        zs = np.arange(0, 400, 0.1)
        return is_hard(bedrock, np.column_stack([np.full(len(zs), x), np.zeros(len(zs)), zs]))

    level = {"dip": 0, "folding": 0, "thickness": 10}
    here = heights_of_contacts(level, 0)
    assert 30 <= (np.diff(here.astype(int)) > 0).sum() <= 50
    assert np.array_equal(here, heights_of_contacts(level, 500))
    sunk = heights_of_contacts(level | {"dip": 45, "dip_direction": 0}, 20)
    assert (sunk[:-200] == here[200:]).mean() > 0.99
    assert (heights_of_contacts(level | {"folding": 30}, 0) != heights_of_contacts(level | {"folding": 30}, 200)).any()


@pytest.mark.parametrize("way", [{"hardness": 1}, {"cliffs": 1}])
def test_slopes_are_steeper_on_hard_beds(way):
    def steepening(bedrock):
        hill = Landform("mountain", radius=1500, height=700, roughness=0)
        land = Landscape(landforms=[hill]).replace(
            drainage={"enabled": True, "size": 3200, "samples": 257, "gullies": 0}
        )
        xs, ys = np.meshgrid(*[np.linspace(-800, 800, 161)] * 2)
        heights = World(land.replace(bedrock=bedrock))._field.heights(xs, ys)
        slopes = np.hypot(*np.gradient(heights, 10)).ravel()
        points = np.column_stack([xs.ravel(), ys.ravel(), heights.ravel()])
        hard = np.mean([is_hard(bedrock, points + (0, 0, up)) for up in np.linspace(-15, 15, 9)], axis=0)
        return slopes[hard > 0.65].mean() / slopes[hard < 0.35].mean()

    assert steepening({"thickness": 14} | way) > 1.25 * steepening({"thickness": 14})


def test_only_what_drainage_reads_makes_it_run_again():
    land = Landscape.preset("badlands")
    assert drainage_key(land.replace(bedrock={"ledges": 3, "bands": 0.1}, caves={"enabled": True})) == drainage_key(
        land
    )
    assert drainage_key(land.replace(bedrock={"dip": 9})) != drainage_key(land)
    valley = Landscape.preset("valley")
    assert drainage_key(valley.replace(bedrock={"dip": 9})) == drainage_key(valley)


@pytest.mark.parametrize("beds", [{}, {"dip": 45, "ledges": 4}, {"folding": 200, "fold_scale": 300}])
def test_undercuts_seldom_cut_a_sliver_loose(beds):
    """A thin crest that is undercut from both sides can leave one."""
    worlds = [World(tableland(seed, enabled=False).replace(bedrock=beds)) for seed in range(4)]
    pieces = [
        piece for world in worlds for at in cliff_points(world, 600, 12) for piece in floating_rock(world, at, 32)
    ]
    assert len(pieces) <= 2 and np.diff(np.reshape(pieces, (-1, 2))).max(initial=0) <= 3


def test_level_ground_is_left_alone():
    world = World(tableland(enabled=False))
    plain = World(world.landscape.replace(bedrock=dict.fromkeys(ROCKY, 0)))
    points = np.random.default_rng(0).uniform((-300, -400, -9), (300, -100, 9), (2000, 3))
    assert np.array_equal(world.sample(points), plain.sample(points))


@pytest.mark.parametrize(("kind", "sign"), [("towers", 1), ("dolines", -1)])
def test_a_field_of_forms_has_many_that_stand_apart(kind, sign):
    world = World(Landscape(landforms=[Landform(kind, radius=1500, height=60)]))
    along = np.linspace(-1000, 1000, 501)
    rises = sign * world._field.heights(along, along[:, None])
    assert rises.min() >= 0 and 45 < rises.max() <= 60
    assert ndimage.label(rises > 18)[1] > 12 and (rises < 3).mean() > 0.25
