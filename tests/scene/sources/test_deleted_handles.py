"""An undo leaves a datablock alone if two steps agree on it, whatever the timer has done to it since."""

import numpy as np
import pytest
from objects import select_only
from PIL import Image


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
    for _ in range(3):  # until the steps agree on the terrain, which the first ones find tagged
        bpy.ops.ed.undo_push()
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
