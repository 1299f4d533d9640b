"""What a viewer is shown: the tiles, the budget, the canopy, and instances on coarse ground."""

import time

import numpy as np
import pytest
import trimesh
from planting import around, planted
from scenery import spot
from scipy.spatial import KDTree

from karst import ScatterRule
from karst.core.scatter.batch import Dressing
from karst.core.settings.scatter_kinds import LODS
from karst.core.settings.streaming import LodSettings
from karst.core.streaming import scatter_stream
from karst.core.streaming.blocking import mesh_view
from karst.core.streaming.scatter_stream import ScatterInputs, ScatterStream
from karst.core.streaming.workers import Workers

ALBEDOS = tuple((layer / 32, 0.5, 0.25) for layer in range(32))


class Shown:
    def __init__(self, world, view=None, budget=100_000, threads=0):
        self.world, self.view, self.budget = world, view or LodSettings(600), budget
        self.batches, self.writes = {}, []
        self.workers, self.stream = Workers(), ScatterStream(self)
        self.workers.resize(threads)

    def show(self, tile, batch):
        self.writes.append(tile)
        self.batches.pop(tile, None)
        if batch:
            self.batches[tile] = batch

    def make_room(self, tiles):
        pass

    @property
    def inputs(self):
        count = len(self.world.scatter_rules)
        dressing = Dressing(tuple(range(count)), (0,) * count, ALBEDOS, 1.0)
        return ScatterInputs(self.world._field, self.view, dressing, self.budget)

    def build(self, viewer):
        self.stream.build(self.inputs, np.array(viewer, float), self.workers)
        return self

    def tick(self, viewer):
        self.stream.show_finished(2)
        return self.stream.tick(self.inputs, np.array(viewer, float), self.workers, time.perf_counter() + 0.002, True)

    def settle(self, viewer):
        assert not all(self.tick(viewer) for _ in range(20_000))
        return self

    def every(self, name):
        return np.concatenate([getattr(batch, name) for batch in self.batches.values()])

    @property
    def places(self):
        return np.concatenate([np.zeros((0, 3)), *(batch.positions + batch.origin for batch in self.batches.values())])


def gaps(places, others):
    return KDTree(others).query(places)[0]


@pytest.mark.parametrize("viewer", [(0, 0), (140, 0), (1e6, 1e6)])
def test_every_viewer_sees_the_worlds_own_instances_and_all_the_near_ones(viewer):
    world = planted("pine", "boulder", preset="hills")
    shown = Shown(world, budget=9000).build(spot(world, *viewer, 2)).places
    assert gaps(shown[:, :2], around(world, *viewer, 620).positions[:, :2]).max() < 1e-3
    assert gaps(around(world, *viewer, 40).positions, shown).max() < 1e-3
    assert len(np.unique(shown, axis=0)) == len(shown)


@pytest.mark.parametrize("budget", [300, 5000, 40_000])
def test_the_budget_is_kept_and_mostly_used(budget):
    world = planted(ScatterRule("pine", 3000, 1), "grass")
    assert 0.6 * budget < len(Shown(world, budget=budget).build((0, 0, 2)).places) <= budget


def test_the_budget_is_kept_where_the_estimate_is_wrong(monkeypatch):
    monkeypatch.setattr(scatter_stream, "whole_share", lambda *_: 1.0)
    for finish in Shown.build, Shown.settle:
        assert 2000 < len(finish(Shown(planted("pine"), budget=5000), (0, 0, 2)).places) <= 5000


@pytest.mark.parametrize("preset", ["alpine", "canyons"])
@pytest.mark.slow
def test_none_floats_over_the_mesh_near_or_far(preset):
    world = planted(ScatterRule("pine", 8, slope_max=45), preset=preset)
    world.sculpt("build", [spot(world, 900, 0, 40)], 7)
    world.paint_scatter([(900, 0, 0)], 9, 0, 9000)
    viewer, view = spot(world, 0, 0, 2), LodSettings(1500)
    places = Shown(world, view).build(viewer).places
    heights = np.full(len(places), -np.inf)
    for mesh in mesh_view(world._field, view, viewer, 2):
        corners = (mesh.positions + mesh.origin)[mesh.triangles]
        low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
        for index in np.flatnonzero(((places[:, :2] >= low[:2]) & (places[:, :2] <= high[:2])).all(axis=1)):
            place = places[index]
            near = corners[((corners.min(axis=1) <= place) & (corners.max(axis=1) >= place))[:, :2].all(axis=1)]
            with np.errstate(all="ignore"):
                shares = trimesh.triangles.points_to_barycentric(
                    near * (1, 1, 0), np.tile(place * (1, 1, 0), (len(near), 1))
                )
            under = (shares * near[..., 2]).sum(axis=1)[(shares > -1e-6).all(axis=1)]
            heights[index] = under.max(initial=heights[index])
    above = places[:, 2] - heights
    # A tree's trunk goes on for a metre under its origin.
    assert len(places) > 2000 and np.quantile(above, 0.995) < 0.1 and above.max() < 1
    assert np.quantile(above, 0.05) > -5, "few lose a quarter of their height"


def test_models_coarsen_with_distance_and_grass_knows_its_ground():
    world = planted("pine", ScatterRule("grass", 300))
    world.paint([(30, 0, 0)], 20, 8)
    shown = Shown(world, LodSettings(1000)).build((0, 0, 2))
    places, is_pine = shown.places, shown.every("sources") == 0
    lods = shown.every("models") % LODS
    distances = [np.median(np.hypot(*places[is_pine & (lods == lod), :2].T)) for lod in range(LODS)]
    assert (np.diff(distances) > 50).all()
    colours, away = shown.every("ground_colours")[~is_pine], np.hypot(*(places[~is_pine, :2] - (30, 0)).T)
    assert np.allclose(colours[away < 10], ALBEDOS[8]) and np.allclose(colours[away > 25], ALBEDOS[0])


def test_the_canopy_takes_over_where_trees_give_out():
    world = planted(ScatterRule("spruce", 300, view_distance=1200))
    world.paint_scatter([(2000, 0, 0)], 400, 0, 0)
    canopies = [batch.canopy for batch in Shown(world, LodSettings()).build((0, 0, 2)).batches.values() if batch.canopy]
    places, covers = (np.concatenate([getattr(each, name) for each in canopies]) for name in ("positions", "covers"))
    away, from_clearing = np.hypot(*places[:, :2].T), np.hypot(*(places[:, :2] - (2000, 0)).T)
    is_forest = (away > 1200) & (away < 3600) & (from_clearing > 450)
    assert covers[is_forest].min() > 0.6 and (places[is_forest, 2] > 0).all()
    assert away.min() > 600 and away.max() > 4000 and from_clearing.min() > 250


@pytest.mark.parametrize("threads", [0, 2])
def test_ticks_follow_edits_and_touch_only_their_tiles(threads):
    world = planted("pine")
    shown = Shown(world, threads=threads).settle((0, 0, 2))
    first, field = shown.places, world._field
    for edit in (
        lambda: world.sculpt("raise", [(30, 30, 0)], 20),
        lambda: world.sculpt("dig", [(30, 30, 0)], 12),
        lambda: world.paint_scatter([(40, 20, 0)], 12, 0, 4000),
        lambda: setattr(world, "_field", field),
    ):
        edit()
        shown.writes.clear()
        places = shown.settle((0, 0, 2)).places
        near = places[(np.abs(places[:, :2]) < 70).all(axis=1)]
        assert 1 <= len(shown.writes) <= 4 and gaps(near, (wanted := around(world, reach=70)).positions).max() < 1e-3
        assert len(near) == len(wanted)
    assert len(places) == len(first)
    shown.workers.resize(0)


def test_every_tile_under_a_long_stroke_follows_before_it_ends():
    world = planted("pine")
    shown = Shown(world).settle((30, 30, 2))
    shown.writes.clear()
    for _ in range(8):
        world.sculpt("raise", [(0, 0, 0)], 20)
        shown.tick((30, 30, 2))
    assert len(set(shown.writes)) == 4


def test_a_moving_viewer_never_sees_a_hole():
    world = planted(ScatterRule("pine", 100))
    shown = Shown(world).settle((0, 0, 2))
    for x in range(0, 500, 20):
        shown.tick((x, 0, 2))
        assert gaps(around(world, x, 0, 40).positions[:, :2], shown.places[:, :2]).max() < 1e-3 or x > 300
    places = shown.settle((500, 0, 2)).places
    assert len(np.unique(places[:, :2].round(2), axis=0)) == len(places)
    world.scatter_rules = []
    assert not shown.settle((500, 0, 2)).batches


def test_instances_do_not_hang_over_a_new_landscape():
    world = planted("pine")
    shown = Shown(world, threads=1).settle((0, 0, 2))
    world.landscape = world.landscape.replace(biomes={"warmth": 0.6})
    shown.tick((0, 0, 2))
    assert len(shown.places) > 1000, "the ground has not moved"
    for change in {"landforms": [{"kind": "basin", "radius": 90, "height": 30}]}, {"base_height": -50}:
        world.landscape = world.landscape.replace(**change)
        shown.tick((0, 0, 2))
        assert world.sample(shown.places).max(initial=0) < 0.01
        assert len(shown.settle((0, 0, 2)).places) > 1000
    shown.workers.resize(0)


def test_the_ground_may_change_again_while_all_instances_are_hidden():
    world = planted("pine")
    shown = Shown(world, threads=1).settle((0, 0, 2))
    for change in {"base_height": -50}, {"landforms": [{"kind": "basin", "radius": 90, "height": 30}]}:
        world.landscape = world.landscape.replace(**change)
        shown.tick((0, 0, 2))
    assert len(shown.settle((0, 0, 2)).places) > 1000
    shown.workers.resize(0)


def test_a_failure_is_reported_and_the_rest_is_shown(monkeypatch):
    make = scatter_stream.batch_in
    monkeypatch.setattr(scatter_stream, "batch_in", lambda *given: 1 / 0 if given[-1].x0 == 0 else make(*given))
    monkeypatch.setattr(scatter_stream, "whole_share", lambda *_: 1 / 0)
    shown = Shown(planted("pine")).settle((0, 0, 2)).settle((200, 0, 2))
    assert "could not be placed" in shown.stream.error and len(shown.places) > 500
