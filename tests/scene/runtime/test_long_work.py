"""Work that is taken in steps says how far it is, and can be given up with nothing changed."""

import itertools
import threading

import numpy as np
import pytest
from objects import box

import karst
from karst.core.base.errors import KarstError
from karst.core.base.progress import Progress, StoppedError
from karst.core.base.steps import finished
from karst.core.warm_up.stages import first_ground
from karst.core.water.finding import find_network
from karst.core.worldfile.world_file import load_field, save_field
from karst.operators.erosion import square_around_cursor
from karst.scene.api.drawing import drawing_curve
from karst.scene.api.held_detail import holding_detail
from karst.scene.api.long_edits import editing
from karst.scene.api.texture_sets import adding_layer
from karst.scene.materials import palette
from karst.scene.materials.photo_pixels import png_of
from karst.scene.runtime.work import (
    DRAINING,
    FINDING_WATER,
    LAYING_OUT_CAVES,
    catching_up,
    is_caught_up,
    stage_of,
    stopped_stage,
)
from karst.scene.sources import shape_tracker
from karst.shaders.pixels import pixels_of

unused_seeds = itertools.count(2200)  # a result that is remembered needs no search


class Watched(Progress):
    """It keeps every share, and stops the work once that has come so far."""

    def __init__(self, stop_at=2.0):
        super().__init__()
        self.shares, self._stop_at = set(), stop_at

    def reach(self, share):
        super().reach(share)
        self.shares.add(self.share)
        if self.share >= self._stop_at:
            self.stop()


@pytest.fixture
def texture_set(tmp_path):
    dice = np.random.default_rng(0)
    for name, side in ("albedo", 300), ("normal", 300), ("height", 70), ("gloss", 90):
        (tmp_path / f"rock_{name}.png").write_bytes(png_of(dice.integers(0, 256, (side, side, 4), np.uint8)))
    return tmp_path


def test_a_texture_set_is_packed_in_steps_as_blender_packs_it(terrain, texture_set):
    def packed():
        images = layer.packed_colour, layer.packed_surface
        return [(pixels_of(each).tobytes(), each.colorspace_settings.name, each.is_dirty) for each in images]

    layer = finished(adding_layer(terrain.object, texture_set))
    in_steps = packed()
    palette.repack(layer)
    assert in_steps == packed()


def test_a_texture_set_that_is_given_up_leaves_no_image(bpy, terrain, texture_set):
    before = len(bpy.data.images), len(terrain.settings.palette.layers)
    steps = adding_layer(terrain.object, texture_set)
    next(steps)
    assert len(bpy.data.images) > before[0]
    steps.close()
    assert (len(bpy.data.images), len(terrain.settings.palette.layers)) == before


def test_holding_detail_that_is_given_up_goes_back_to_its_frame(bpy, terrain):
    scene = bpy.context.scene
    scene.frame_set(40)
    steps = holding_detail(terrain._live, scene)
    assert 0 < next(steps) < next(steps) and scene.frame_current == 2
    steps.close()
    assert scene.frame_current == 40 and not terrain.settings.camera_path


def test_a_long_edit_never_overwrites_one_made_meanwhile(terrain):
    may_end = threading.Event()
    steps = editing(terrain._live.state, "test", lambda field: may_end.wait() and field.edits)
    next(steps)
    try:
        terrain.world.sculpt("raise", [0, 0, 0], 5)
    finally:
        may_end.set()
    with pytest.raises(KarstError, match="edited meanwhile"):
        finished(steps)
    assert terrain.world.height([(0, 0)])[0] > 0


def test_an_update_that_is_given_up_is_never_shown(bpy, terrain, monkeypatch):
    source = box(bpy, (0, 0, 0))
    terrain.add_shape(source, automatic=False)
    before = terrain.world.height([(0, 0)])
    source.location.z += 3
    may_end, make = threading.Event(), shape_tracker.sample_shape
    monkeypatch.setattr(shape_tracker, "sample_shape", lambda *values: may_end.wait() and make(*values))
    steps = terrain._live.shapes.updating(terrain.settings.shapes[0])
    try:
        next(steps)
        steps.close()
    finally:
        may_end.set()
    assert terrain.world.height([(0, 0)]) == before
    bpy.ops.karst.update_shape()
    assert terrain.world.height([(0, 0)]) == pytest.approx(before + 3, abs=0.1)


def test_waiting_resumes_a_stopped_drainage_only_until_it_is_given_up(terrain):
    live = terrain._live
    terrain.settings.workers = 1
    land = terrain.settings.landscape
    land.seed, land.rivers.automatic, land.drainage.enabled = 2107, False, True
    live.drainage.tick()
    live.drainage.stop()
    assert not is_caught_up(live) and stage_of(live) is None
    steps = catching_up(live)
    assert next(steps).name == DRAINING
    steps.close()
    assert live.drainage.is_stopped


@pytest.fixture(params=[FINDING_WATER, LAYING_OUT_CAVES])
def stopped_search(request, bpy, terrain, monkeypatch):
    """The name of a search that has been stopped."""
    live, land = terrain._live, terrain.settings.landscape
    terrain.settings.workers = 1
    land.seed, land.relief = next(unused_seeds), 200
    if request.param == FINDING_WATER:
        stage = live.rivers
        land.drainage.enabled, land.drainage.samples, land.rivers.automatic = True, 257, True
        live.drainage.finish()
    else:
        stage = live.caves
        land.caves.enabled, land.caves.size, land.caves.length = True, 600, 1500
    may_end, search = threading.Event(), stage._work
    monkeypatch.setattr(stage, "_work", lambda field: may_end.wait(60) and search(field))
    try:
        assert live.follow_sources()
        bpy.ops.karst.stop_stage()
    finally:
        may_end.set()
    return request.param


def found(terrain):
    field = terrain._live.state.stored
    return bool(field.waters.network or field.caves.key)


def test_a_stopped_search_waits_until_it_is_resumed(bpy, terrain, stopped_search):
    live = terrain._live
    assert not (live.follow_sources() or found(terrain) or bpy.ops.karst.stop_stage.poll() or is_caught_up(live))
    assert stopped_stage(live) == stopped_search
    bpy.ops.karst.resume_stage()
    while live.follow_sources():
        live.give_way()
    assert found(terrain) and not stopped_stage(live)


def test_a_stopped_search_starts_again_when_the_landscape_changes(terrain, stopped_search):
    terrain.settings.landscape.seed = next(unused_seeds)
    assert terrain._live.follow_sources() and not stopped_stage(terrain._live)


def test_waiting_resumes_a_stopped_search_only_until_it_is_given_up(terrain, stopped_search):
    steps = catching_up(terrain._live)
    next(steps)
    assert not stopped_stage(terrain._live)
    steps.close()
    assert stopped_stage(terrain._live) == stopped_search


def test_a_file_saved_with_a_stopped_search_finishes_it_when_opened(bpy, terrain, stopped_search, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "stopped.blend"))
    assert not found(terrain)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "stopped.blend"))
    (opened,) = karst.terrains()
    opened.world.height([(0, 0)])
    assert found(opened)


def test_a_script_finishes_a_stopped_search(terrain, stopped_search):
    terrain.world.height([(0, 0)])
    assert found(terrain) and not stopped_stage(terrain._live)


def test_a_save_that_is_stopped_leaves_the_old_file(flat, tmp_path):
    path = tmp_path / "world.karst"
    flat.save(path)
    flat.sculpt("raise", [0, 0, 0], 5)
    with pytest.raises(StoppedError):
        Watched(stop_at=0.9).run(lambda: save_field(flat._field, path))
    assert load_field(path).edits.is_empty and list(tmp_path.iterdir()) == [path]


def test_finding_water_reports_all_along_its_way():
    world, progress = karst.World(karst.Landscape.preset("hills")), Watched()
    progress.run(lambda: find_network(world._field, (-1000, -1000, 1000, 1000), 193, True))
    assert np.diff(sorted({0, *progress.shares, 1})).max() < 0.45


def test_the_square_to_erode_is_in_the_terrains_space(bpy, terrain):
    terrain.object.location.x, terrain.object.scale = 100, (2, 2, 2)
    terrain.settings.erosion_size, bpy.context.scene.cursor.location = 200, (140, 60, 0)
    bpy.context.view_layer.update()
    assert square_around_cursor(bpy.context, terrain.object) == (-80, -70, 120, 130)


def test_the_first_ground_is_a_growing_part_of_the_warm_up(flat):
    shares = [step.share for step in first_ground(flat.landscape, flat._field.resolution)]
    assert shares == sorted(shares) and 0 <= shares[0] < shares[-1] < 1


def test_a_drawn_river_that_is_given_up_leaves_nothing(bpy, terrain):
    before = bpy.data.objects.keys(), bpy.data.curves.keys(), terrain.settings.palette.layers.keys()
    steps = drawing_curve(terrain._live, "river", [(-4000, 0), (4000, 300)])
    assert 0 < next(share for share in steps if share) < 1
    steps.close()
    assert (bpy.data.objects.keys(), bpy.data.curves.keys(), terrain.settings.palette.layers.keys()) == before
    assert not terrain.settings.shapes and not [each for each in threading.enumerate() if "new-shape" in each.name]
