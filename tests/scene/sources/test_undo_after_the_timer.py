"""An undo leaves a datablock alone if two steps agree on it, whatever the timer has done to it since."""

import threading

import numpy as np
import pytest
from meshes import cloud
from objects import select_only
from PIL import Image
from scenery import drained

from karst.scene.sources import shape_tracker


def push_settled(bpy, terrain):
    """Several steps, since the first ones find the terrain tagged. The timer runs after each."""
    for _ in range(3):
        bpy.ops.ed.undo_push()
        terrain.world.sample([(0, 0, 0)])


def add_landform(bpy, east, **options):
    bpy.ops.karst.add_landform(location=(east, 0, 0), radius=30, **options)


def add_chamber(bpy, east):
    bpy.ops.karst.add_cave_place(kind="chamber", location=(east, 0, -30))
    bpy.context.scene.karst_terrain.karst.landscape.caves.enabled = False  # laying them out would add nothing here


@pytest.mark.parametrize("kind", ["plateau", "ridge", "stamp", "chamber"])
def test_undo_brings_back_the_entry_of_a_deleted_object(bpy, terrain, tmp_path, kind):
    Image.fromarray(np.eye(8, dtype=np.uint16) * 60_000).save(stamp := tmp_path / "stamp.png")
    names = []
    for east in -50, 0, 50:
        if kind == "chamber":
            add_chamber(bpy, east)
        else:
            add_landform(bpy, east, kind="basin" if east else kind, filepath=str(stamp))
        names.append(bpy.context.view_layer.objects.active.name)
    select_only(bpy, bpy.data.objects[names[1]])
    whole = terrain.world.landscape
    push_settled(bpy, terrain)
    bpy.ops.object.delete()
    bpy.ops.ed.undo_push()
    reduced = terrain.world.landscape
    assert reduced != whole
    for _ in range(2):
        bpy.ops.ed.undo()
        assert terrain.world.landscape == whole
        bpy.ops.ed.redo()
        assert terrain.world.landscape == reduced
    bpy.ops.ed.undo()
    bpy.data.objects[names[1]].location.y = 20
    assert terrain.world.landscape != whole


def test_undo_of_a_moved_landform_leaves_a_removed_river_removed(bpy, terrain):
    terrain.world.landscape = drained().landscape.replace(rivers={"density": 4})
    found = len(terrain.world.rivers())
    points = terrain.world.rivers()[0].points
    terrain.world.remove_water(points[len(points) // 2, :2])
    assert len(terrain.world.rivers()) == found - 1
    push_settled(bpy, terrain)
    bpy.data.objects["Mountain"].location.x += 10
    bpy.ops.ed.undo_push()
    terrain.world.rivers()
    bpy.ops.ed.undo()
    assert len(terrain.world.rivers()) == found - 1


@pytest.mark.filterwarnings("ignore:The brush left the ground")
def test_undo_of_a_moved_road_does_not_grade_it_again(bpy, terrain):
    road = terrain.draw("road", [(-40, 0), (40, 0)])
    terrain.world.sculpt("raise", [(0, 0, 0)], 30)
    before = terrain.world.sample(cloud())
    push_settled(bpy, terrain)
    road.object.location.y += 10
    bpy.ops.ed.undo_push()
    assert not np.array_equal(terrain.world.sample(cloud()), before)
    bpy.ops.ed.undo()
    assert np.array_equal(terrain.world.sample(cloud()), before)


@pytest.mark.filterwarnings("ignore:The brush left the ground")
def test_an_undo_drops_a_road_that_is_still_being_graded(bpy, terrain, monkeypatch):
    terrain.settings.workers = 1
    road = terrain.draw("road", [(-40, 0), (40, 0)])
    terrain.world.sculpt("raise", [(0, 0, 0)], 30)
    before = terrain.world.sample(cloud())
    push_settled(bpy, terrain)
    may_end, sample = threading.Event(), shape_tracker.sample_shape
    monkeypatch.setattr(shape_tracker, "sample_shape", lambda *values: may_end.wait() and sample(*values))
    road.object.location.y += 10
    bpy.ops.ed.undo_push()
    try:
        assert terrain._live.follow_sources()
        bpy.ops.ed.undo()
    finally:
        may_end.set()
    assert np.array_equal(terrain.world.sample(cloud()), before)
