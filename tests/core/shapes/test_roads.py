import numpy as np
import pytest
from waterworks import BOWL, bowl, drawn, evenly, grades, length_of, ridge, trough, world_of

from karst import KarstError, World
from karst.core.shapes.roads import steep_segments

ACROSS = [(-280, 0), (280, 0)]


def bumps(x, y):
    return 6 * np.sin(x / 17) + 0.3 * y


def test_a_road_keeps_its_grade_by_cutting_and_filling():
    world = world_of(bumps)
    places = evenly(ACROSS, 4)
    before = world.height(places)
    assert grades(world, ACROSS).max() > 30
    shape = drawn(world, "road", ACROSS, grade=8, layer=4)
    assert grades(world, ACROSS, 4).max() <= 8
    change = world.height(places) - before
    assert change.min() < -2 and change.max() > 2 and abs(change.mean()) < 0.5
    assert not len(steep_segments(world._field, shape.roads[0], 8))


def test_a_road_is_level_across_its_verges_and_paints_its_width():
    world = world_of(bumps)
    drawn(world, "road", ACROSS, width=8, verge=3, layer=9)
    places = np.array([(10, y) for y in (-6, -3, 0, 3, 6)])
    heights = world.height(places)
    assert np.ptp(heights) < 0.02
    assert (world.material_at(np.column_stack([places, heights])) == 9).tolist() == [False, True, True, True, False]


@pytest.mark.parametrize(("cut", "fill"), [(50, 36), (35, 60)])
def test_banks_run_out_at_their_angles_until_they_meet_the_ground(cut, fill):
    world = world_of(lambda x, y: 0.55 * y)
    drawn(world, "road", ACROSS, width=20, cut_angle=cut, fill_angle=fill)
    a, b, c, d, far = world.height([(0, 12.5), (0, 14.5), (0, -12.5), (0, -14.5), (0, 90)])
    assert np.degrees(np.arctan([(b - a) / 2, (c - d) / 2])) == pytest.approx([cut, fill], abs=2)
    assert far == pytest.approx(0.55 * 90, abs=0.02)


@pytest.mark.parametrize("second", [[(0, -200), (0, 200)], [(40, 150), (0, 0)], [(0, 0), (120, 90)]])
def test_roads_meet_level(second):
    world = world_of(lambda x, y: 4 * np.sin(x / 17 + 1) + 0.09 * y + 3 * np.cos(y / 20))
    drawn(world, "road", ACROSS)
    first = world.height(evenly(ACROSS, 2))
    drawn(world, "road", second)
    assert np.allclose(world.height(evenly(ACROSS, 2)), first, atol=0.02)
    assert grades(world, second, 2).max() < 13


def test_what_earthworks_cannot_mend_is_found_to_be_steep():
    world = world_of(ridge)
    shape = drawn(world, "road", ACROSS, deepest=4)
    marked = steep_segments(world._field, shape.roads[0], 12)[:, 0, 0]
    is_steep = grades(world, ACROSS, 4) > 14
    steep = evenly(ACROSS, 4)[:-1][is_steep, 0]
    assert len(steep) > 20 and np.abs(steep[:, None] - marked).min(axis=1).max() < 5
    assert np.abs(marked).max() < 150


def test_a_road_stays_out_of_the_sea():
    world = world_of(bumps)
    world.landscape = world.landscape.replace(water=True, sea_level=3)
    drawn(world, "road", ACROSS)
    assert np.isnan(world.water_level(evenly(ACROSS, 2))).all()


def test_a_tunnel_runs_through_the_rock_between_two_hillsides():
    world = world_of(ridge)
    low, high = world.height([(-100, 0), (80, 0)])
    drawn(world, "tunnel", [(-100, 0), (80, 0)], width=8)
    floor = np.linspace((-100, 0, low), (80, 0, high), 60)
    assert (world.sample(floor + (0, 0, 1)) > 0).all() and (world.sample(floor - (0, 0, 1)) < 0).all()
    assert world.height([(0, 0)])[0] == pytest.approx(50, abs=0.1)
    with pytest.raises(KarstError, match="no rock would cover it"):
        drawn(world, "tunnel", [(200, 0), (280, 0)])


@pytest.mark.parametrize("order", [1, -1], ids=["downhill", "uphill"])
def test_a_drawn_river_only_descends_and_holds_water(order):
    world = world_of(lambda x, y: trough(x, y) + 2 * np.sin(x / 15))
    drawn(world, "river", [(-200, 30), (0, -10), (200, 20)][::order])
    (river,) = world.rivers()
    assert river.points[0, 0] < river.points[-1, 0] and (np.diff(river.points[:, 2]) <= 0).all()
    assert np.allclose(world.water_level(river.points[:, :2]), river.points[:, 2], atol=0.02)


@pytest.mark.parametrize("end", [(40, 0), (62, 0)], ids=["in the lake", "short of it"])
def test_a_drawn_river_joins_the_lake_where_it_ends(end):
    world = world_of(bowl)
    world.add_lake(BOWL, 5)
    drawn(world, "river", [(95, 10), end], width=4, depth=1)
    (river,) = world.rivers()
    assert river.points[-1, 2] == pytest.approx(5, abs=0.01) and np.hypot(*river.points[-1, :2]) < 50
    assert np.isfinite(world.water_level(evenly(river.points, 0.5))).all() and world.lakes()[0].level == 5
    with pytest.raises(KarstError, match="wholly in water"):
        drawn(world, "river", [(-9, 0), (9, 0)])


def test_a_drawn_river_joins_another_at_its_level():
    world = world_of(trough)
    drawn(world, "river", ACROSS)
    level = world.water_level([(0, 0)])[0]
    drawn(world, "river", [(0, 150), (0, 15)], width=4)
    tributary = world.rivers()[1]
    assert tributary.points[-1, 2] == pytest.approx(level, abs=0.15)
    assert np.isfinite(world.water_level(evenly([(0, 140), (0, 0)], 0.5))).all()


def test_a_route_climbs_in_hairpins():
    world = world_of(lambda x, y: 0.35 * y)
    route = world.route((0, -100), (0, 100), grade=10)
    assert np.allclose(route[[0, -1], :2], [(0, -100), (0, 100)]) and 700 < length_of(route) < 1100
    drawn(world, "road", route, grade=10)
    assert grades(world, route).max() <= 10


def test_a_route_goes_around_a_lake():
    world = world_of(lambda x, y: -3 * np.exp(-(x * x + y * y) / 70**2))
    world.add_lake(BOWL, -1)
    route = world.route((-150, 0), (150, 0))
    assert np.hypot(*route[:, :2].T).min() > 75 and length_of(route) < 400


@pytest.mark.parametrize(
    ("height", "ends", "message"),
    [
        (lambda x, y: 90 * (np.hypot(x, y) < 60), [BOWL, (200, 0)], "No road within a grade of 12%.*differ by 90 m"),
        (bowl, [(200, 0), BOWL], "end is under water"),
        (bowl, [(200, 0), (203, 0)], "3 m apart"),
        (bowl, [(200, 0), (90_000, 0)], "20 km"),
    ],
)
def test_a_route_that_does_not_exist_is_refused_with_the_reason(height, ends, message):
    world = world_of(height)
    if height is bowl:
        world.add_lake(BOWL)
    with pytest.raises(KarstError, match=message):
        world.route(*ends)


@pytest.mark.slow
@pytest.mark.parametrize("ends", [((-1500, 0), (1500, 0)), ((0, -1500), (0, 1500)), ((-1100, -1000), (1000, 1100))])
def test_a_routed_road_across_peaks_keeps_its_grade_on_the_finished_ground(ends):
    world = World.preset("peaks", 1)
    assert grades(world, ends).max() > 50
    route = world.route(*ends)
    drawn(world, "road", route)
    assert grades(world, route).max() <= 12
