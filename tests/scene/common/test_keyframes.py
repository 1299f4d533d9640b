"""Blender keeps keyframes with an index of a list. Karst keeps them with the entry."""

import pytest
from objects import box, select_only


def add_layer(bpy, _terrain):
    bpy.ops.karst.add_layer()


def add_rule(bpy, _terrain):
    bpy.ops.karst.add_rule()


def add_shape(bpy, terrain):
    terrain.add_shape(box(bpy))


def add_landform(bpy, _terrain):
    bpy.ops.karst.add_landform(kind="basin", radius=20)


LISTS = {
    "layer": (add_layer, "palette.layers", "roughness"),
    "rule": (add_rule, "landscape.biomes.rules", "noise_min"),
    "shape": (add_shape, "shapes", "offset"),
    "landform": (add_landform, "landscape.landforms", "strength"),
}


def keyed_pair(bpy, terrain, noun):
    """Adds two entries, with keyframes of 0.25 and 0.75. Returns what reads the entries from the first of them on."""
    add, path, name = LISTS[noun]
    first = len(terrain.settings.path_resolve(path))
    for value in 0.25, 0.75:
        add(bpy, terrain)
        entry = terrain.settings.path_resolve(path)[-1]
        setattr(entry, name, value)
        entry.keyframe_insert(name, frame=1)

    def values():
        bpy.context.scene.frame_set(bpy.context.scene.frame_current + 1)
        return [getattr(each, name) for each in terrain.settings.path_resolve(path)[first:]]

    return values


@pytest.mark.parametrize("noun", LISTS)
def test_keyframes_follow_a_moved_entry_and_go_with_a_removed_one(bpy, terrain, noun):
    values = keyed_pair(bpy, terrain, noun)
    if noun == "shape":
        terrain.settings.active_shape = 1
    getattr(bpy.ops.karst, f"move_{noun}")(direction="UP")
    assert values() == [0.75, 0.25]
    getattr(bpy.ops.karst, f"remove_{noun}")()
    assert values() == [0.25]


def test_undo_brings_back_the_keyframes_of_a_deleted_landform(bpy, terrain):
    values = keyed_pair(bpy, terrain, "landform")
    select_only(bpy, bpy.data.objects["Basin"])
    for _ in range(3):
        bpy.ops.ed.undo_push()
        terrain.world.sample([(0, 0, 0)])
    bpy.ops.object.delete()
    bpy.ops.ed.undo_push()
    terrain.world.sample([(0, 0, 0)])
    assert values() == [0.75]
    bpy.ops.ed.undo()
    assert values() == [0.25, 0.75]
