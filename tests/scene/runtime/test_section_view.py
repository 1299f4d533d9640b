"""Section view cuts what the viewport shows, and nothing else."""

import numpy as np
import pytest
from meshes import array_of, settle, soup_of

import karst
from karst.core.streaming.cutaway import FACE_COLOUR
from karst.scene.common.framing import look_from
from karst.scene.common.viewports import leading_viewport
from karst.scene.display.water import RIVERS, SEA
from karst.scene.runtime.registry import live_terrain_of
from karst.shaders.layers import weight_attribute

ORIGIN = 0, 0, 0


@pytest.fixture
def plane(bpy, terrain):
    """40 m wide, and 8 m under flat ground."""
    terrain.settings.view_distance = 64
    bpy.ops.karst.section_view()
    plane = bpy.context.object
    assert plane.location.z == pytest.approx(-8, abs=0.1)
    plane.location, plane.scale = (0, 0, -8), (20, 20, 20)
    return plane


def points_of(obj):
    return array_of(obj.data.vertices, "co", 3) * obj.scale + obj.location


def lowest(terrain):
    return round(min(points_of(obj)[:, 2].min() for obj in terrain.chunk_objects()))


def in_the_cut(points):
    return np.abs(points[:, :2]).max(axis=1) < 19


def test_the_cut_follows_its_plane_and_the_switch(bpy, terrain, plane):
    settle(terrain, ORIGIN)
    assert lowest(terrain) == -8
    bpy.ops.karst.step_section(distance=-4)
    settle(terrain, ORIGIN)
    assert lowest(terrain) == -12
    bpy.ops.karst.section_view()
    settle(terrain, ORIGIN)
    assert lowest(terrain) == 0
    bpy.ops.karst.section_view()
    look_from(leading_viewport(), (0, -100, 20), ORIGIN)
    bpy.ops.karst.turn_section(upright=True)
    cut = live_terrain_of(terrain.object).section.cut
    assert cut.holds(np.array([(0, -5, -12), (0, 5, -12)])).tolist() == [True, False]
    plane.scale = 0, 0, 0
    settle(terrain, ORIGIN)
    assert lowest(terrain) == 0
    bpy.data.objects.remove(plane)
    assert not bpy.ops.karst.step_section.poll()


def test_the_cut_face_has_a_colour_that_floors_do_not(terrain, plane):
    terrain.world.sculpt("dig", [(0, 0, -8)], 5)
    settle(terrain, ORIGIN)
    rock = weight_attribute(terrain.world.landscape.biomes.rock.layer)
    objects = [obj for obj in terrain.chunk_objects() if rock in obj.data.attributes]
    points = np.concatenate([soup_of(obj).positions + obj.location for obj in objects])
    colours = np.concatenate([array_of(obj.data.attributes["Color"].data, "color", 4) for obj in objects])
    is_face = np.isclose(colours[:, :3], FACE_COLOUR).all(axis=1)
    assert is_face.sum() > 1000
    assert is_face[in_the_cut(points) & (np.hypot(*points[:, :2].T) > 7)].all()
    weights = np.concatenate([array_of(obj.data.attributes[rock].data, "value", 1) for obj in objects])
    assert (weights[is_face] == 1).all()
    assert not is_face[(points[:, 2] < -9) | (np.abs(points[:, :2]).max(axis=1) > 22)].any()


def test_scripts_colliders_conversions_and_files_have_the_whole_ground(bpy, terrain, plane, tmp_path):
    terrain.settings.collision = True
    terrain.build(ORIGIN)
    assert lowest(terrain) == 0
    settle(terrain, ORIGIN)
    assert lowest(terrain) == -8
    assert points_of(terrain.settings.collider)[:, 2].min() > -1
    terrain.world.save(tmp_path / "a.karst")
    for world in terrain.world, karst.World.load(tmp_path / "a.karst"):
        assert world.sample([(0, 0, -4)])[0] < 0
    bpy.ops.karst.convert_to_mesh()
    assert min(points_of(obj)[:, 2].min() for obj in bpy.context.object.children) > -1


@pytest.mark.graphics
def test_a_render_has_the_whole_ground(bpy, terrain, plane, tmp_path):
    settle(terrain, ORIGIN)
    terrain.settings.render_detail = 1
    scene = bpy.context.scene
    scene.render.engine = "BLENDER_WORKBENCH"
    scene.render.resolution_x = scene.render.resolution_y = 8
    bpy.ops.render.render()
    assert lowest(terrain) == 0
    settle(terrain, ORIGIN)
    assert lowest(terrain) == -8


def test_plants_and_water_leave_the_cut_and_come_back(bpy, terrain, plane):
    from mathutils import Vector

    terrain.settings.landscape.water, terrain.settings.landscape.sea_level = True, -4
    terrain.add_scatter("boulder", density=200)
    terrain.draw("river", [(-60, 0), (60, 0)], width=6, depth=1)
    display = live_terrain_of(terrain.object).display

    def hanging():
        settle(terrain, ORIGIN)
        rocks = np.concatenate([points_of(slot.obj) for slot, _ in display.scatter.shown.values()])
        river, sea = (display.pool.extras[name].obj for name in (RIVERS, SEA))
        used = points_of(river)[array_of(river.data.loops, "vertex_index", 1, np.int32).ravel()]
        bpy.context.view_layer.update()
        has_sea = [sea.ray_cast(sea.matrix_world.inverted() @ Vector((x, 3, 9)), (0, 0, -1))[0] for x in (3, 30)]
        assert len(rocks) and len(used) and has_sea[1]
        return in_the_cut(rocks).any(), in_the_cut(used).any(), has_sea[0]

    assert not any(hanging())
    bpy.ops.karst.section_view()
    assert all(hanging())


def test_detail_gathers_where_the_view_meets_the_plane(bpy, terrain, plane):
    live = live_terrain_of(terrain.object)
    for eye, expected in ((10, -90, 112), (10, 0, -8)), ((10, -30, -20), (10, -30, -20)):
        look_from(leading_viewport(), eye, (10, 0, -8))
        assert live.viewer.find(terrain.object, bpy.context.scene, live.state.field) == pytest.approx(
            expected, abs=0.01
        )


def test_undo_and_reopening_keep_the_cut(bpy, terrain, plane, tmp_path):
    settle(terrain, ORIGIN)
    bpy.ops.ed.undo_push()
    bpy.ops.karst.section_view()
    settle(terrain, ORIGIN)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    settle(terrain, ORIGIN)
    assert lowest(terrain) == -8
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    settle(terrain := karst.terrains()[0], ORIGIN)
    assert lowest(terrain) == -8


def test_a_mirrored_plane_still_cuts_on_the_side_of_its_arrow(terrain, plane):
    plane.scale.x *= -1
    settle(terrain, ORIGIN)
    assert lowest(terrain) == -8


def test_the_first_plane_opens_a_passage_that_was_dug_by_hand(bpy, terrain):
    terrain.world.sculpt("dig", [(-20, 10, -30), (20, 10, -30)], radius=4)
    bpy.ops.karst.section_view()
    assert terrain.world.sample([bpy.context.view_layer.objects.active.location])[0] > 1
