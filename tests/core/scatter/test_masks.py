"""Where instances may stand: masks, water, roads, paint, and the presets' plantings."""

import copy
import pickle

import numpy as np
import pytest
from paths import WORLDS
from planting import around, count_near, planted, rows, scatter_fingerprint, with_everything
from scenery import FACES, OCTAHEDRON, with_shapes
from waterworks import BOWL, bowl, drawn, trough, world_of

from karst import Landscape, ScatterRule, World
from karst.core.settings.presets.catalogue import NOISE_PRESETS
from karst.core.settings.presets.shaped import SHAPED_PRESETS
from karst.core.settings.shapes import ShapeOptions
from karst.core.shapes.geometry import Geometry

SHARP = {"softness": 0.02, "height_softness": 0.2}
LIMITS = {
    "slope_max": 14,
    "height_min": 150,
    "moisture_min": 0.6,
    "temperature_max": 0.65,
    "noise_min": 0.5,
    "curvature_max": 0,
    "wetness_min": 0.25,
}


@pytest.mark.parametrize("name", LIMITS)
def test_a_mask_picks_the_ground_that_it_does_for_a_biome(name):
    """The land that is planted has no biome rule, so nothing else asks for the mask's input."""
    limit = {name: LIMITS[name], **SHARP}
    every = around(planted(ScatterRule("pine", 20), preset="hills"), reach=700).positions
    world = planted(ScatterRule("pine", 20, **limit), preset="hills")
    chosen = set(map(tuple, around(world, reach=700).positions))
    is_chosen = np.array([tuple(each) in chosen for each in every])
    world.landscape = world.landscape.replace(biomes={"rules": [{"layer": 9, **limit}]})
    assert 0.05 < is_chosen.mean() < 0.95 and (is_chosen == (world.material_at(every) == 9)).mean() > 0.96


def test_layers_follow_paint():
    world = planted(ScatterRule("grass", layers=[0]), ScatterRule("stones", 9000, layers=[4, 5]))
    world.paint([(-20, 0, 0), (20, 0, 0)], 6, 4)
    found = around(world, reach=30)
    assert (world.material_at(found.positions) == found.rules * 4).mean() > 0.995
    assert count_near(world, 0, 0, 4) == 0 and count_near(world, 0, 0, 4, rule=1) > 35


def depths(world, reach=150):
    points = around(world, reach=reach).positions
    return np.nan_to_num(world.water_level(points[:, :2]) - points[:, 2])


@pytest.mark.parametrize("water", ["sea", "lake", "river", "drawn"])
def test_nothing_stands_in_water_unless_it_wades(water):
    world = world_of(bowl if water in ("sea", "lake") else trough)
    if water == "sea":
        world.landscape = world.landscape.replace(water=True, sea_level=float(world.height(BOWL)[0]) + 5)
    elif water == "drawn":
        drawn(world, "river", [(-100, 0), (100, 0)], width=9)
    else:
        world.add_lake(BOWL) if water == "lake" else world.find_water()
    for wading, deepest in (0, (-1, 0.03)), (0.2, (0.1, 0.23)), (100, (0.3, 100)):
        world.scatter_rules = [ScatterRule("reeds", 6000, wading=wading)]
        assert deepest[0] < depths(world).max() < deepest[1]


def test_a_cave_under_a_lake_is_dry():
    world = world_of(bowl)
    world.add_lake(BOWL)
    world.sculpt("dig", [(*BOWL, world.height(BOWL)[0] - 25)], 9)
    world.scatter_rules = [ScatterRule("stones", 5000, surface="floor")]
    assert len(around(world, *BOWL)) > 50


@pytest.mark.parametrize("kind", ["graded", "plain", "pad"])
def test_nothing_stands_on_a_road_or_a_pad_unless_it_may(kind):
    world = planted(ScatterRule("pine", 9000), ScatterRule("stones", 9000, on_roads=True))
    if kind == "graded":
        drawn(world, "road", [(-60, 0), (60, 0)], width=8)
    elif kind == "plain":
        with_shapes(world, (Geometry(np.array([[(-60, 0, 1, 1, 0), (60, 0, 1, 1, 0.0)]])), ShapeOptions("road")))
    else:
        with_shapes(world, (Geometry(OCTAHEDRON, FACES), ShapeOptions(side="base")))
    assert count_near(world, 0, 0, 4) == 0 and count_near(world, 0, 0, 4, rule=1) > 35
    assert count_near(world, 0, 15, 4) > 35


def test_a_hill_that_a_shape_raises_is_planted():
    world = with_shapes(planted(ScatterRule("pine", 9000)), (Geometry(OCTAHEDRON, FACES), ShapeOptions(effect="raise")))
    assert count_near(world, 0, 0, 4) > 35


@pytest.mark.parametrize("radius", [4, 40, 900])
def test_paint_sets_the_density_and_can_be_taken_back(radius):
    density = 1500 / (np.pi * (0.7 * radius / 100) ** 2) if radius > 4 else 40_000
    wanted = density * np.pi * (0.7 * radius / 100) ** 2
    world = planted(ScatterRule("pine", density / 5), ScatterRule("flowers", 5, trunk=0))
    before = around(world, reach=1.3 * radius)
    for share in 1, 0, 0.5:
        world.paint_scatter([(0, 0, 0)], radius, 0, density * share)
        assert count_near(world, 0, 0, 0.7 * radius) == pytest.approx(wanted * share, rel=0.1)
    assert count_near(world, 0, 0, radius, rule=1) > 0 or radius < 900
    world.paint_scatter([(0, 0, 0)], 1.6 * radius, 0, None)
    assert rows(around(world, reach=1.3 * radius)) == rows(before)


def test_the_latest_stroke_wins_whatever_its_size():
    world = planted("pine")
    own = count_near(world, 60, 0, 12)
    world.paint_scatter([(0, 0, 0)], 9, 0, 9000)
    world.paint_scatter([(0, 0, 0)], 300, 0, 0)
    assert count_near(world, 0, 0, 200) == 0
    world.paint_scatter([(60, 0, 0)], 18, 0, None)
    assert count_near(world, 60, 0, 12) == own and count_near(world, 0, 0, 35) == 0


def test_paint_overrides_masks_but_not_the_slope():
    world = planted(ScatterRule("pine", 0, height_min=9000, slope_max=20, softness=0.02))
    world.sculpt("ramp", [(20, 0, 0), (60, 0, 40)], 15)
    world.paint_scatter([(0, 0, 0)], 120, 0, 2000)
    assert count_near(world, -40, 0, 8) > 30 and count_near(world, 40, 0, 6) == 0


def test_paint_follows_its_rule_along_the_list_and_goes_with_it():
    world = planted("pine", "shrub")
    world.paint_scatter([(0, 0, 0)], 30, 1, 0)
    world.scatter_rules = world.scatter_rules[::-1]
    assert count_near(world, 0, 0, 20) == 0 < count_near(world, 0, 0, 20, rule=1)
    world.scatter_rules = [ScatterRule("birch"), ScatterRule("shrub", 900)]
    assert count_near(world, 0, 0, 20, rule=1) == 0 < count_near(world, 0, 0, 20)
    world.scatter_rules = world.scatter_rules[:1]
    world.scatter_rules = [*world.scatter_rules, ScatterRule("shrub", 900)]
    assert count_near(world, 0, 0, 20, rule=1) > 90 and not world._field.edits.densities


def test_another_worlds_rules_do_not_take_this_ones_paint():
    world = planted("pine")
    world.paint_scatter([(0, 0, 0)], 30, 0, 0)
    world.scatter_rules = planted("shrub", "pine").scatter_rules + world.scatter_rules
    assert [bool(count_near(world, 0, 0, 20, rule)) for rule in range(3)] == [True, True, False]


def test_rules_and_paint_survive_files_copies_and_a_new_landscape(tmp_path):
    world = with_everything()
    world.save(tmp_path / "w.karst")
    for other in World.load(tmp_path / "w.karst"), pickle.loads(pickle.dumps(world)), copy.deepcopy(world):
        assert other.scatter_rules == world.scatter_rules and rows(around(other)) == rows(around(world))
    world.landscape, world.voxel_size = Landscape.preset("flat"), 2
    assert count_near(world, -20, 0, 15, rule=3) == 0 and count_near(world, -20, 2, 8) > 20


def test_the_pinned_world_has_the_instances_that_it_always_had():
    world = World.load(WORLDS / "version-2-scatter.karst")
    assert world.scatter_rules == with_everything().scatter_rules
    assert scatter_fingerprint(world) == scatter_fingerprint(with_everything()) == 195127902


def test_the_first_presets_are_bare():
    assert not any(World.preset(name).scatter_rules for name in NOISE_PRESETS)


@pytest.mark.parametrize("name", SHAPED_PRESETS)
@pytest.mark.slow
def test_every_rule_of_a_new_preset_has_somewhere_to_stand(name):
    world = World.preset(name)
    world.scatter_rules = [rule.replace(density=1, trunk=0) for rule in world.scatter_rules]
    found = around(world, reach=4000)
    assert set(found.rules) == set(range(len(world.scatter_rules)))
    assert np.nan_to_num(world.water_level(found.positions[:, :2]) - found.positions[:, 2]).max() < 0.7


@pytest.mark.slow
def test_the_valley_has_a_tree_line_woods_meadows_and_a_view():
    world = World.preset("valley")
    trees = [rule for rule in world.scatter_rules if rule.crown]
    world.scatter_rules = [rule.replace(density=rule.density / 10) for rule in trees]
    x, y, z = around(world, reach=3500).positions.T
    highest = world.height(np.random.default_rng(0).uniform(-3500, 3500, (5000, 2))).max()
    assert z.max() < highest - 100 and np.hypot(x, y).min() > 50
    counts = np.histogram2d(x, y, 70)[0]
    assert (counts >= 8).mean() > 0.2 and (counts <= 1).mean() > 0.3
