"""Instances are a function of the world and the rule."""

import itertools
import zlib

import numpy as np
import pytest
from planting import TALL, around, count_near, nearest_neighbours, planted, rows
from scenery import spot
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from karst import KarstError, ScatterRule
from karst.core.scatter.pattern import pattern

SEEDS = range(3)


def ups(instances):
    return Rotation.from_quat(instances.rotations, scalar_first=True).apply((0, 0, 1))


def test_the_pattern_is_pinned():
    assert zlib.crc32(pattern().points.astype("<i4").tobytes()) == 3914129339


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("density", [0.5, 7, 200, 5000, 40_000])
def test_the_count_is_the_density_and_the_spacing_is_even(density, seed):
    reach = 50 * (1500 / density) ** 0.5
    x, y = np.random.default_rng(seed).uniform(-1e5, 1e5, 2)
    found = around(planted(ScatterRule("pine", density), seed=seed), x, y, reach)
    assert len(found) == pytest.approx(1500, rel=0.05)
    # Points at random would come within a fortieth of the spacing.
    assert nearest_neighbours(found.positions).min() > 0.69 * 100 / max(density, 20) ** 0.5


@pytest.mark.parametrize("preset", ["hills", "alpine", "canyons"])
def test_with_no_limits_it_covers_all_open_ground(preset):
    assert len(around(planted("pine", preset=preset), reach=150)) == pytest.approx(3600, rel=0.02)


def test_clumping_keeps_the_count_and_leaves_gaps():
    def counts(clumping):
        found = around(planted(ScatterRule("pine", 300, clumping, 60)), reach=600)
        return np.histogram2d(*found.positions[:, :2].T, 60)[0]

    even, clumped = counts(0), counts(1)
    assert clumped.sum() == pytest.approx(even.sum(), rel=0.05)
    assert even.min() > 0 and (clumped == 0).mean() > 0.1


def test_more_density_only_adds_instances():
    sets = [rows(around(planted(ScatterRule("pine", density)), reach=200)) for density in (3, 30, 300, 3000)]
    assert all(fewer < more for fewer, more in itertools.pairwise(sets))


def every_surface(preset="caves", **options):
    on = [ScatterRule("stones", 1500, surface=surface, trunk=0.2) for surface in ("floor", "ceiling", "wall")]
    return planted("pine", ScatterRule("grass", 3000, slope_max=25), "boulder", *on, preset=preset, **options)


@pytest.mark.parametrize("seed", SEEDS)
def test_any_boxes_give_the_same_instances(seed):
    world = every_surface(seed=seed)
    world.sculpt("dig", [spot(world, 5, 5)], 9)
    world.sculpt("build", [spot(world, -30, 20, 12)], 8)
    world.paint_scatter([(20, -20, 0)], 15, 0, 3000)
    whole = around(world, reach=70)
    assert set(whole.rules) == set(range(6)) and (np.diff(whole.rules) >= 0).all()
    cuts = [*np.random.default_rng(seed).uniform(-50, 50, 2), np.median(whole.positions[:, 2])]
    sides = [((-reach, cut), (cut, reach)) for reach, cut in zip((70, 70, TALL), cuts, strict=True)]
    parts = [rows(world.scatter(*np.transpose(box))) for box in itertools.product(*sides)]
    assert set.union(*parts) == rows(whole) and sum(map(len, parts)) == len(whole)


@pytest.mark.parametrize(("x", "y"), [(0, 0), (1e6, -1e6)])
@pytest.mark.parametrize("preset", ["alpine", "canyons", "caves"])
def test_instances_are_on_the_surface(preset, x, y):
    world = every_surface(preset)
    world.sculpt("roughen", [spot(world, x, y)], 20)
    world.sculpt("build", [spot(world, x + 25, y, 9)], 8)
    found = around(world, x, y, 45)
    assert len(found) > 400 and np.abs(world.sample(found.positions)).max() < 0.03
    on_top = found.positions[found.rules == 0]
    assert np.median(np.abs(world.height(on_top[:, :2]) - on_top[:, 2])) < 0.05


@pytest.mark.parametrize("voxel_size", [0.3, 2.7])
def test_instances_keep_their_places_at_another_voxel_size(voxel_size):
    usual, other = (planted("pine", preset="hills", voxel_size=size) for size in (1, voxel_size))
    ours, theirs = around(usual, 3e5).positions, around(other, 3e5).positions
    assert (ours[:, :2] == theirs[:, :2]).all() and np.abs(other.sample(theirs)).max() < 0.01


def test_floors_ceilings_and_walls_of_a_hall_get_their_share():
    world = every_surface("flat")
    world.scatter_rules = [rule.replace(density=8000, trunk=0, tilt_max=0) for rule in world.scatter_rules[3:]]
    world.sculpt("dig", [(-20, 0, -30), (20, 0, -30)], 20, tip="box")
    found = around(world)
    floor, ceiling, wall = (found.positions[found.rules == rule] for rule in range(3))
    assert [len(floor), len(ceiling), len(wall)] == pytest.approx(np.array([3200, 3200, 9600]) * 0.8, rel=0.1)
    assert floor[:, 2] == pytest.approx(-50, abs=1) and ceiling[:, 2] == pytest.approx(-10, abs=1)
    assert nearest_neighbours(wall[np.abs(wall[:, 0]) < 35]).min() > 0.5
    # Each stands square to its surface, and points into the air.
    assert (world.sample(found.positions + 0.3 * ups(found)) > 0).all()


def test_a_round_shafts_wall_is_covered_evenly():
    world = planted(ScatterRule("stones", 10_000, surface="wall"))
    world.sculpt("dig", [(0, 0, -30)], 30, tip="cylinder")
    x, y, _ = world.scatter((-40, -40, -55), (40, 40, -5)).positions.T
    counts = np.histogram(np.arctan2(y, x), 16, (-np.pi - np.pi / 16, np.pi - np.pi / 16))[0][1:]
    assert counts == pytest.approx(2 * np.pi * 30 * 50 / 16, rel=0.1)


def test_poses_fill_their_ranges():
    ranges = {"scale_min": 2, "scale_max": 3, "turn_min": 10, "turn_max": 50, "tilt_min": 0, "tilt_max": 0}
    found = around(planted(ScatterRule("pine", 500, sink=0.5, **ranges)))
    turns = Rotation.from_quat(found.rotations, scalar_first=True).as_rotvec(degrees=True)[:, 2]
    assert [found.scales.min(), found.scales.max(), turns.min(), turns.max()] == pytest.approx([2, 3, 10, 50], abs=0.1)
    assert found.positions[:, 2] == pytest.approx(-0.5 * found.scales) and set(found.variants) == {0, 1, 2, 3}
    leaning = ups(around(planted(ScatterRule("pine", 500, tilt_min=5, tilt_max=20))))
    tilts = np.degrees(np.arccos(leaning[:, 2]))
    assert [tilts.min(), tilts.max()] == pytest.approx([5, 20], abs=0.1) and abs(leaning[:, :2].mean()) < 0.01


@pytest.mark.parametrize("align", [0, 0.5, 1])
def test_alignment_leans_instances_with_the_ground(align):
    world = planted(ScatterRule("boulder", 300, align=align, tilt_max=0), preset="hills")
    found = around(world)
    wanted = world._field.gradient(found.positions) * align + (0, 0, 1 - align)
    assert np.abs(ups(found) - wanted / np.linalg.norm(wanted, axis=1, keepdims=True)).mean() < 0.02


def test_nothing_stands_in_another_rules_trunk():
    world = planted(ScatterRule("grass", 30_000), ScatterRule("pine", 900), ScatterRule("boulder", 200), "birch")
    found = around(world, reach=60)
    radii = np.array([rule.trunk for rule in world.scatter_rules])[found.rules] * found.scales
    one, other = KDTree(found.positions).query_pairs(3, output_type="ndarray").T
    gaps = np.linalg.norm(found.positions[one] - found.positions[other], axis=1) - radii[one] - radii[other]
    assert -0.002 < gaps[found.rules[one] != found.rules[other]].min() < 0.02
    # What is lost is the area of the thicker trunks, widened by the thinner.
    left = np.bincount(found.rules) / 1.44 / [30_000, 900, 200, 400]
    assert left == pytest.approx([0.87, 0.86, 1, 0.78], abs=0.04)


def test_a_rules_instances_stay_when_other_rules_change():
    alone = rows(around(planted("pine")))
    for others in (["grass"], ["flowers", ScatterRule("spruce", 900, enabled=False)]):
        found = around(planted(*others, "pine"))
        assert rows(found, found.rules == len(others)) == alone
    assert len(around(planted("pine", "pine"))) > 1.85 * len(alone)


@pytest.mark.parametrize("seed", SEEDS)
def test_an_edit_moves_nothing_elsewhere(seed):
    world = every_surface("hills", seed=seed)
    before = around(world)
    world.sculpt("dig", [spot(world, 0, 0)], 8)
    world.sculpt("raise", [spot(world, 9, 0)], 12)
    world.sculpt("build", [(0, 0, 900)], 5)
    world.paint([spot(world, 0, 9)], 10, 4)
    world.paint_scatter([(-9, 0, 0)], 10, 0, 5000)
    after = around(world)
    ours, theirs = (rows(each, np.hypot(*each.positions[:, :2].T) > 26) for each in (before, after))
    assert ours == theirs and rows(before) != rows(after)


def test_instances_ride_a_raised_hill_and_go_with_dug_ground():
    world = planted("pine")
    before = around(world)
    world.sculpt("raise", [(0, 0, 0)], 60)
    raised = around(world)
    assert (raised.positions[:, :2] == before.positions[:, :2]).all() and (raised.rotations == before.rotations).all()
    assert raised.positions[:, 2].max() > 5
    tree = raised.positions[raised.positions[:, 2].argmax()]
    world.sculpt("dig", [tree - (0, 0, 9)], 6)
    assert rows(around(world)) == rows(raised), "a cave with a roof takes none"
    world.sculpt("dig", [tree], 4)
    world.paint_scatter([tree], 8, 0, 9000)
    assert count_near(world, *tree[:2], 3.5) == 0
    world.scatter_rules = [world.scatter_rules[0].replace(in_pits=True)]
    assert count_near(world, *tree[:2], 3.5) > 20


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda _: ScatterRule("oak"), "source is 'oak'; choose one of pine"),
        (lambda _: ScatterRule("pine", 1e9), "density is .* from 0 to 40,000 a hectare"),
        (lambda _: ScatterRule("pine", float("nan")), "density is nan"),
        (lambda _: ScatterRule(layers=3), "layers is 3"),
        (lambda _: ScatterRule(layers=[32]), "from 0 to 31"),
        (lambda _: ScatterRule(name=5), "name is 5"),
        (lambda world: setattr(world, "scatter_rules", "pine"), "must be a list"),
        (lambda world: setattr(world, "scatter_rules", ["pine"]), "each must be a ScatterRule"),
        (lambda world: setattr(world, "scatter_rules", [{"densty": 3}]), "no setting 'densty'"),
        (lambda world: setattr(world, "scatter_rules", [ScatterRule()] * 65), "the limit is 64"),
        (lambda world: around(world, reach=1e6), "the limit is 50 million"),
        (lambda world: world.scatter((9, 0, 0), (0, 9, 9)), "low must not be greater"),
        (lambda world: around(world, 1e7), "the world ends"),
        (lambda world: world.paint_scatter([(0, 0, 0)], rule=1), "rule is 1"),
        (lambda world: world.paint_scatter([(0, 0, 0)], density=-1), "density is -1"),
        (lambda world: world.paint_scatter([(0, 0, 0)], 9000), "over the limit"),
        (lambda _: planted().paint_scatter([(0, 0, 0)]), "no scatter rules"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(make, message):
    world = planted("pine")
    field = world._field
    with pytest.raises(KarstError, match=message):
        make(world)
    assert world._field is field


def test_an_empty_answer_has_the_usual_shapes():
    for found in around(planted()), planted("pine").scatter((0, 0, 5), (99, 99, 9)), around(planted("pine"), reach=0):
        assert [each.shape for each in (found.rules, found.positions, found.rotations)] == [(0,), (0, 3), (0, 4)]


def test_a_rules_defaults_suit_its_kind():
    world = planted(ScatterRule("grass"), {"source": "grass"}, ScatterRule("grass", align=0, view_distance=2500))
    assert [(rule.density, rule.align, rule.view_distance) for rule in world.scatter_rules] == [
        *[(9000, 1, 110)] * 2,
        (9000, 0, 2500),
    ]
