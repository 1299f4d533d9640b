"""Cave networks, judged through `world.caves()` and the field."""

import pickle

import numpy as np
import pytest
from meshes import Welded
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from speleology import ball, degrees_of, floating_rock, karst_world, points_of, survey, tableland

from karst import CavePlace, KarstError, Landscape, World
from karst.core.base.lru import Lru
from karst.core.caves import network
from karst.core.field.caves.network import CAVE_FLOOR, CAVE_RUBBLE, CAVE_WET, CAVE_Z
from karst.core.settings.streaming import LodSettings
from karst.core.streaming.water_mesh import water_mesh
from karst.core.worldfile.cave_records import cave_records, caves_from
from karst.core.worldfile.records import DamagedError

SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 10))]


def assert_a_ball_passes(world):
    passages = world.caves()
    around = points_of(passages, 1.5)[:, None] + ball(world.landscape.caves.clear_width / 2, 20)
    assert world.sample(around.reshape(-1, 3)).min() > 0
    ends = {end: number for number, end in enumerate(degrees_of(passages))}
    links = np.array([[ends[tuple(each.points[end])] for end in (0, -1)] for each in passages])
    assert connected_components(coo_array((np.ones(len(links)), links.T), (len(ends),) * 2), directed=False)[0] == 1


def open_ends(world):
    ends = np.array([end for end, degree in degrees_of(world.caves()).items() if degree == 1])
    return ends[ends[:, 2] > world.height(ends[:, :2])]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_preset_has_real_caves(seed):
    world = karst_world(seed)
    passages = world.caves()
    found = survey(passages)
    assert found.length > 3000 and found.loops > 0
    assert 1.12 <= found.tortuosity <= 1.54 and 1.75 <= found.degree <= 2.57
    points, radii = points_of(passages), np.concatenate([each.radius for each in passages])
    assert world.sample((points[:, None] + ball(1, 12) * radii[:, None, None]).reshape(-1, 3)).min() > 0
    assert radii.min() >= world.landscape.caves.clear_width / 2 - 0.001
    assert_a_ball_passes(world)
    assert len(open_ends(world)) >= 5
    assert (world.height(points[::9, :2]) > points[::9, 2] + 4).mean() > 0.9, "under a roof"
    steps = np.concatenate([np.diff(each.points, axis=0) for each in passages])
    assert (np.abs(steps[:, 2]) < 0.6 * np.hypot(*steps[:, :2].T)).mean() > 0.85, "walkable"
    assert np.ptp(np.percentile(points[:, 2], [10, 90])) > 50, "on several levels"


@pytest.mark.parametrize("seed", SEEDS)
def test_a_mouth_is_in_sight_of_the_origin(seed):
    world = karst_world(seed)
    eye = np.array([0, 0, world.height([(0, 0)])[0] + 1.8])
    inside = world.caves()[0].points
    inside = inside[world.height(inside[:, :2]) > inside[:, 2]][0]
    assert world.raycast(eye, inside - eye, np.linalg.norm(inside - eye)) is None


@pytest.mark.parametrize("seed", SEEDS)
def test_no_rock_floats_in_a_cave_and_its_seams_are_closed(seed):
    world = karst_world(seed)
    points = points_of(world.caves())
    assert [piece for middle in points[::9] for piece in floating_rock(world, middle, 24)] == []
    viewer = points[len(points) // 3]
    Welded(world.mesh_view(viewer, 260)).assert_closed(viewer, 200)


def test_the_judge_sees_floating_rock():
    world = World(Landscape.preset("flat"))
    world.sculpt("build", [(0, 0, 9)], 2)
    assert len(floating_rock(world, (0, 0, 0), 20)) == 1


@pytest.mark.parametrize(
    "caves",
    [
        {"clear_width": 9, "length": 700},
        {"radius": 1.5, "clear_width": 0.5, "roughness": 2},
        {"levels": 1, "maze": 1, "chambers": 1, "roughness": 0},
        {"entrances": 1, "water": False},
    ],
)
def test_the_least_width_holds_whatever_the_controls(caves):
    assert_a_ball_passes(World(tableland(1, **caves)))


def test_the_controls_do_what_they_say():
    def made(**caves):
        return World(karst_world(0).landscape.replace(caves={"length": 2000, "entrances": 2} | caves))

    short, tree, maze = made(length=900), made(maze=0, chambers=0, depth=60), made(maze=1, chambers=1, radius=6)
    assert survey(short.caves()).length < 1400 and 1900 < survey(tree.caves()).length < 2600
    assert survey(tree.caves()).loops == 0 < survey(maze.caves()).loops
    assert len(open_ends(tree)) == 2
    assert not tree._field.caves.sections[:, CAVE_RUBBLE].any() and maze._field.caves.sections[:, CAVE_RUBBLE].any()
    assert points_of(tree.caves())[:, 2].min() > points_of(maze.caves())[:, 2].min() + 50
    assert np.median(maze.sample(points_of(maze.caves()))) > 1.25 * np.median(tree.sample(points_of(tree.caves())))


@pytest.mark.parametrize("preset", ["flat", "hills", "alpine", "canyons", "islands"])
def test_any_landscape_can_have_caves(preset):
    world = World(Landscape.preset(preset, 2).replace(caves={"enabled": True, "length": 1500, "entrances": 3}))
    assert survey(world.caves()).length > 1300 and len(open_ends(world)) >= 2
    assert_a_ball_passes(world)
    assert not world.landscape.water or points_of(world.caves())[:, 2].min() > world.landscape.sea_level


def test_ground_with_no_room_for_caves_says_so():
    world = World(Landscape(water=True, sea_level=-1).replace(caves={"enabled": True}))
    assert world.caves() == [] and "Only 0 m" in world._field.caves.notice
    assert world.sample([(0, 0, -5)]) == -5


def test_the_network_joins_up_a_users_places_and_is_otherwise_the_same():
    land = tableland()
    places = [CavePlace("chamber", -60, 290, 12, 14), CavePlace("entrance", 130, 300, 0, 6), CavePlace(x=9000)]
    world = World(land.replace(caves={"places": places}))
    assert_a_ball_passes(world)
    assert (world.sample(np.array([-60, 290, 17]) + ball(1, 20) * (6, 6, 0.5)) > 0).all()
    assert np.hypot(*(open_ends(world)[:, :2] - (130, 300)).T).min() < 10
    assert "(9,000, 0) is left out" in world._field.caves.notice
    moved = World(land.replace(caves={"places": [places[0].replace(x=-30), *places[1:]]}))
    assert (moved.sample(points_of(World(land).caves())) > 0).all()


@pytest.mark.parametrize("place", [CavePlace(x=-60, y=420, z=20), CavePlace("entrance", 900, -500)])
def test_a_place_outside_the_square_leaves_the_network_as_it_was(place):
    world = World(tableland(places=[place]))
    assert (world.sample(points_of(World(tableland()).caves())) > 0).mean() > 0.97
    assert np.hypot(*(points_of(world.caves())[:, :2] - (place.x, place.y)).T).min() < 10
    assert_a_ball_passes(world)


@pytest.mark.parametrize("z", range(-24, 0, 4))
def test_a_chamber_is_open_where_it_was_asked_for_or_else_is_reported(z):
    caves = {"enabled": True, "entrances": 0, "size": 300}
    places = [CavePlace(z=z, radius=14), CavePlace("entrance", 120, 0, radius=4)]
    world = World(Landscape.preset("flat").replace(caves=caves | {"places": places}))
    assert world.sample([(0, 0, z + 4)])[0] > 0 or "to have a roof" in world._field.caves.notice


def test_a_place_that_is_moved_or_covered_is_reported():
    places = [CavePlace(z=40), CavePlace("entrance", 120, 0, radius=4)]
    world = World(Landscape().replace(caves={"enabled": True, "entrances": 0, "size": 300, "places": places}))
    assert "to have a roof" in world._field.caves.notice and network.covered_mouths(world._field) == 0
    world.sculpt("level", [(120, 0, 30)], 150, height=30)
    assert network.covered_mouths(world._field) == 1


def test_removing_a_river_changes_no_cave(monkeypatch):
    monkeypatch.setattr(network, "_built", Lru(0))
    world = World(Landscape.preset("valley").replace(drainage={"samples": 257}))
    river = world.rivers()[0].points
    x, y, _ = river[len(river) // 2]
    land = world.landscape.replace(caves={"enabled": True, "length": 900, "center_x": x, "center_y": y})
    world.remove_water((x, y))
    world.landscape = land
    assert np.array_equal(points_of(world.caves()), points_of(World(land).caves()))


def test_places_alone_make_a_cave():
    places = [{"kind": "entrance", "x": -80, "radius": 4}, {"x": 40, "y": 60, "z": -45}, {"kind": "entrance", "x": 150}]
    world = World(Landscape().replace(caves={"enabled": True, "entrances": 0, "size": 400, "places": places}))
    assert len(open_ends(world)) == 2 and world.sample([(40, 60, -41)]) > 0
    assert_a_ball_passes(world)


def test_the_stream_descends_through_the_cave_and_out_of_the_spring():
    world = karst_world(0)
    rows = world._field.caves.sections
    numbers = rows[rows[:, CAVE_WET] > 0, -1]
    stream = rows[rows[:, -1] == np.bincount(numbers).argmax()] / 1024
    floors = stream[:, CAVE_Z] - stream[:, CAVE_FLOOR]
    assert np.diff(floors).max() < 0.01 and len(set(numbers)) > 1, "and there are pools"
    is_roofed = world.height(stream[:, :2]) > floors + 3
    assert is_roofed[0] and not is_roofed[-10:].any()
    mesh = water_mesh(world._field, stream[len(stream) // 2, :3], LodSettings())
    ribbons = (mesh.positions + mesh.origin).reshape(-1, 7, 3)
    assert (world.sample(ribbons[:, 3]) > 0).mean() > 0.9, "its middle is over its bed"
    assert (world.sample(ribbons[:, [0, 6]].reshape(-1, 3)) < 0.1).mean() > 0.95, "its edges are in its banks"
    assert not World(tableland(water=False))._field.caves.sections[:, CAVE_WET].any()


def test_caves_are_stored_and_not_laid_out_again(tmp_path, monkeypatch):
    world = World(tableland(4))
    world.save(tmp_path / "caves.karst")
    monkeypatch.setattr(network, "_built", Lru(0))
    monkeypatch.setattr(network, "build_network", None)
    around = (points_of(world.caves())[:, None] + ball(4, 9)).reshape(-1, 3)
    for twin in World.load(tmp_path / "caves.karst"), pickle.loads(pickle.dumps(world)):
        assert np.array_equal(points_of(twin.caves()), points_of(world.caves()))
        assert np.array_equal(twin.sample(around), world.sample(around))
    world.landscape = world.landscape.replace(biomes={"warmth": 0.1}, bedrock={"bands": 1})
    world.voxel_size = 2
    world.sculpt("raise", [(0, 200, 0)], 50)
    assert world.caves()


def test_hand_dug_caves_survive_a_new_seed_and_so_does_turning_the_network_off():
    world = World(tableland())
    path = np.linspace((-60, 280, 20), (60, 300, 25), 30)
    world.sculpt("dig", path, 4, rock=True, flat_floor=True)
    before = points_of(world.caves())
    world.landscape = tableland(1)
    assert (world.sample(path) > 1.5).all() and (world.sample(before) < 0).any()
    world.landscape = tableland(enabled=False)
    assert (world.sample(path) > 1.5).all() and world.caves() == [] and (world.sample(before) < 0).mean() > 0.6


@pytest.mark.parametrize("column", [3, 10, 15])
def test_damaged_caves_are_refused(column):
    caves = World(tableland())._field.caves
    sections = caves.sections.copy()
    sections[5, column] = -7
    with pytest.raises(DamagedError, match="does not describe caves"):
        caves_from(dict(cave_records(type(caves)(caves.key, sections, caves.ways, caves.mouths))))


@pytest.mark.parametrize(
    "caves", [{"length": 1e5}, {"places": [{"kind": "lake"}]}, {"places": [{}] * 101}, {"size": 0}]
)
def test_bad_settings_are_refused(caves):
    with pytest.raises(KarstError):
        tableland(**caves)


def test_a_place_that_replaces_another_says_so():
    places = [CavePlace("chamber", -60, 290, 12, 14), CavePlace("chamber", -60.5, 290, 12, 8)]
    assert "replaces another chamber" in World(tableland().replace(caves={"places": places}))._field.caves.notice
