"""A shot whose detail is held along the camera's path keeps its meshes and its plants' models."""

import numpy as np
import pytest

import karst
from karst import KarstError, Landscape
from karst.shaders.instancing import MODEL, SOURCE


@pytest.fixture
def shot(bpy, terrain):
    """Three frames over a patch of hills that all of them see whole."""
    import pictures

    terrain.world.landscape = Landscape(relief=30)
    settings = terrain.settings
    settings.view_distance, settings.render_detail, settings.chunk_cells = 600, 1, 16
    settings.palette.parallax = settings.palette.far_maps = False
    for layer in settings.palette.layers:
        layer.source = "images"
    terrain.object.location = 1000, 0, 0
    scene = bpy.context.scene
    for scene.frame_end, x in enumerate((960, 1000, 1040), 1):
        pictures.aim((x, 0, terrain.world.height([(x - 1000, 0)])[0] + 4), (1000, 90, 0))
        scene.camera.keyframe_insert("location", frame=scene.frame_end)
    return pictures


def rendered(bpy, pictures, frame):
    """Within 150 m of the origin: the ground's vertices, and the places and models of the plants."""
    bpy.context.scene.frame_set(frame)
    pictures.render("CYCLES", 4)
    terrain = karst.terrains()[0]
    ground, plants = [], [np.zeros((0, 4))]
    for obj in terrain.chunk_objects():
        ground.append(np.array([vertex.co for vertex in obj.data.vertices]) + obj.location)
    for obj in bpy.data.objects:
        if obj.type == "MESH" and SOURCE in obj.data.attributes and obj.data.vertices:
            places = np.array([vertex.co for vertex in obj.data.vertices]) + obj.location
            plants.append(np.column_stack([places, [each.value for each in obj.data.attributes[MODEL].data]]))
    rows = (np.vstack(each).round(1) for each in (ground, plants))
    return [set(map(tuple, each[np.hypot(*each.T[:2]) < 150])) for each in rows]


def test_nothing_changes_during_a_held_shot_even_after_a_save(bpy, terrain, shot, tmp_path):
    terrain.add_scatter("cactus", density=30)
    loose = [rendered(bpy, shot, frame) for frame in (1, 3)]
    assert all(first != last for first, last in zip(*loose, strict=True))
    bpy.context.scene.frame_set(2)
    assert bpy.ops.karst.hold_detail() == {"FINISHED"} and bpy.context.scene.frame_current == 2
    first = rendered(bpy, shot, 1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert rendered(bpy, shot, 3) == first
    assert len(first[0]) > max(len(ground) for ground, _ in loose) and len(first[1]) > 50
    bpy.ops.karst.release_detail()
    assert rendered(bpy, shot, 3) == loose[1]


def test_a_camera_that_has_left_the_path_gets_its_own_detail_and_a_warning(bpy, terrain, shot):
    loose = rendered(bpy, shot, 3)
    bpy.context.scene.frame_end = 1
    terrain.hold_detail()
    assert rendered(bpy, shot, 3) == loose and "left the path" in terrain.stats()["notice"]


def test_a_path_that_cannot_be_held_is_refused_and_the_last_one_stays(bpy, terrain, shot):
    terrain.hold_detail()
    scene = bpy.context.scene
    terrain.settings.render_detail, scene.frame_end, scene.camera.location.x = 8, 300, 40_000
    scene.camera.keyframe_insert("location", frame=300)
    with pytest.raises(KarstError, match="too long"):
        terrain.hold_detail()
    terrain.object.hide_viewport = True
    with pytest.raises(KarstError, match="disabled in viewports"):
        terrain.hold_detail()
    scene.camera = None
    with pytest.raises(KarstError, match="no camera"):
        terrain.hold_detail()
    assert len(terrain.settings.camera_path) == 3 and scene.frame_current == 1
