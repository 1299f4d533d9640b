import numpy as np
import pytest
from waterworks import BOWL, BRIM, bowl, dammed, trough, world_of

from karst import KarstError, Landscape, World


@pytest.fixture
def world():
    return world_of(bowl)


def area_of(lake):
    (x, y), (next_x, next_y) = lake.outline.T, np.roll(lake.outline, -1, axis=0).T
    return (x * next_y - y * next_x).sum() / 2


@pytest.mark.parametrize("click", [BOWL, (60, -30), (0, 93)])
def test_a_hollow_fills_to_its_brim_from_any_place_in_it(world, click):
    lake = world.add_lake(click)
    assert BRIM - 0.3 < lake.level <= BRIM and len(world.lakes()) == 1
    assert np.allclose(np.hypot(*lake.outline.T), 100, atol=2.5)
    assert area_of(lake) > 0, "anticlockwise"
    assert np.allclose(world.height(lake.outline), lake.level, atol=0.05)
    levels = world.water_level([BOWL, (95, 0), (104, 0), (200, 0)])
    assert np.array_equal(levels, [lake.level, lake.level, np.nan, np.nan], equal_nan=True)


def test_a_lake_takes_the_level_that_it_is_given_and_keeps_the_ground(world):
    places = np.random.default_rng(0).uniform(-100, 100, (500, 2))
    before = world.height(places)
    for level in 5.0, 15.0, 1.0:
        world.add_lake(BOWL, level)
        (lake,) = world.lakes()
        assert lake.level == level and area_of(lake) == pytest.approx(np.pi * 100**2 * level / BRIM, rel=0.02)
        assert np.array_equal(np.isfinite(world.water_level(places)), before < level)
    assert np.array_equal(world.height(places), before)


def test_a_lake_can_be_given_its_own_level_again(world):
    level = world.add_lake(BOWL).level
    assert world.add_lake(BOWL, level).level == level


def test_a_dammed_valley_fills_to_the_top_of_the_dam():
    world = world_of(trough)
    with pytest.raises(KarstError, match="water runs away from there"):
        world.add_lake((50, 0))
    lake = dammed(world).add_lake((50, 0))
    crest = world.height([(x, y) for x in range(80, 121) for y in range(-60, 61, 4)]).reshape(41, -1).max(axis=0).min()
    assert crest > 28 and lake.level == pytest.approx(crest, abs=0.3)
    assert lake.outline[:, 0].max() < 101 and lake.outline[:, 0].min() < -100
    assert np.isnan(world.water_level([(140, 0)])).all()


def test_the_shore_follows_sculpting(world):
    world.add_lake(BOWL, 10)
    assert np.isnan(world.water_level([(84, 0)])).all()
    world.sculpt("level", [(60, 0, 7), (84, 0, 7)], 8, height=7)
    world.sculpt("level", [(-40, 0, 14), (-41, 0, 14)], 12, height=14)
    assert np.array_equal(world.water_level([(84, 0), (-40, 0), BOWL]), [10, np.nan, 10], equal_nan=True)
    assert world.lakes()[0].outline[:, 0].max() > 84


def test_a_cut_rim_lowers_the_lake_and_a_mended_one_brings_it_back(world):
    level = world.add_lake(BOWL).level
    world.sculpt("level", [(70, 0, 12), (220, 0, 12)], 10, height=12)
    assert 11.5 < world.lakes()[0].level < 12.6
    assert np.isnan(world.water_level([(250, 0)])).all()
    world.sculpt("level", [(100, -20, 23), (100, 20, 23)], 12, height=23)
    assert world.lakes()[0].level == pytest.approx(level, abs=0.05)


def test_a_cave_under_a_lake_does_not_drain_it(world):
    level = world.add_lake(BOWL).level
    world.sculpt("dig", [(0, 0, -12), (290, 0, -3)], 5)
    assert world.sample([(0, 0, -12)])[0] > 0
    assert world.lakes()[0].level == level and np.isnan(world.water_level([(150, 0), (285, 0)])).all()


def test_a_lake_is_removed(world):
    world.add_lake(BOWL, 9)
    world.remove_water((20, 20))
    assert not world.lakes() and np.isnan(world.water_level([BOWL])).all()
    with pytest.raises(KarstError, match=r"no river or lake at \(20, 20\)"):
        world.remove_water((20, 20))


def test_a_dug_lake_survives_a_new_seed():
    world = World.preset("hills", 1)
    world.landscape = world.landscape.replace(water=False)
    for _ in range(5):
        world.sculpt("lower", [(0, 0, world.height([BOWL])[0])], 40)
    world.add_lake(BOWL)
    world.landscape = world.landscape.replace(seed=2)
    (lake,) = world.lakes()
    assert np.allclose(world.height(lake.outline), lake.level, atol=0.3)
    assert world.water_level([BOWL])[0] == lake.level


@pytest.mark.parametrize(
    ("point", "level", "message"),
    [
        ((200, 0), None, r"No lake can stand at \(200, 0\): water runs away"),
        (BOWL, 30, r"up to 30\.0 m: it spills at (19\.9|20\.0) m"),
        ((70, 0), 3, r"the ground there is at 9\.8 m"),
        (BOWL, float("nan"), "level"),
        (BOWL, "high", "level"),
        ((1e12, 0), None, "point"),
        ((0,), None, "point"),
    ],
)
def test_a_lake_that_cannot_stand_is_refused_with_the_reason(world, point, level, message):
    with pytest.raises(KarstError, match=message):
        world.add_lake(point, level)
    assert not world.lakes()


def test_level_ground_and_the_sea_hold_no_lake(flat):
    with pytest.raises(KarstError, match="water runs away"):
        flat.add_lake(BOWL)
    sea = World(Landscape.preset("flat").replace(water=True, sea_level=5))
    with pytest.raises(KarstError, match="the sea is already there"):
        sea.add_lake(BOWL)
    assert sea.water_level([BOWL])[0] == 5
