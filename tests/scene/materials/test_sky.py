import numpy as np
import pytest
from paths import WORLDS

import karst
from karst import KarstError, Landform, Landscape
from karst.core import view_points
from karst.shaders.graph.library import find_group, trees_within


def sun_at(bpy, frame=1):
    """The direction to it, and its lamp."""
    bpy.context.scene.frame_set(frame)
    sun = bpy.context.scene.world.karst_sky.sun.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return sun.matrix_world.col[2].xyz, sun.data


def test_the_users_world_is_kept_through_a_save_and_comes_back(bpy, terrain, tmp_path):
    bpy.context.scene.world.name = "Mine"
    bpy.context.scene.world.node_tree.nodes["Background"].inputs[0].default_value = 1, 0, 0, 1
    bpy.ops.karst.add_sky()
    assert bpy.context.scene.world.name != "Mine"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.karst.remove_sky()
    scene = bpy.context.scene
    assert scene.world.node_tree.nodes["Background"].inputs[0].default_value[:] == (1, 0, 0, 1)
    assert [each.name for each in bpy.data.worlds] == ["Mine"] and scene.view_settings.view_transform == "AgX"
    assert not any(each.type == "LIGHT" for each in bpy.data.objects) and not scene.view_settings.use_curve_mapping


def test_deep_shade_is_not_shown_as_black(bpy, terrain, tmp_path):
    import pictures

    terrain.add_sky()
    image = bpy.data.images.new("Greys", 2, 1, float_buffer=True)
    image.pixels = 0.002, 0.002, 0.002, 1, 0.012, 0.012, 0.012, 1
    image.save_render(str(tmp_path / "a.png"))
    darker, lighter = 255 * pictures.read(tmp_path / "a.png")[0, :, 0]
    assert darker < 12 and lighter > darker + 7


def test_the_black_level_goes_when_the_user_chooses_another_view_transform(bpy, terrain):
    terrain.add_sky()
    view = bpy.context.scene.view_settings
    view.curve_mapping.curves[3].points.new(0.5, 0.7)
    view.view_transform = "Filmic"
    bpy.context.view_layer.update()
    assert view.use_curve_mapping and not any(view.curve_mapping.black_level) and view.view_transform == "Filmic"


def test_curves_that_the_user_drew_are_left_as_they_are(bpy, terrain):
    view = bpy.context.scene.view_settings
    view.use_curve_mapping = True
    view.curve_mapping.curves[3].points.new(0.5, 0.7)
    view.use_curve_mapping = False
    terrain.add_sky()
    assert not view.use_curve_mapping and not any(view.curve_mapping.black_level)


def test_a_view_transform_and_a_view_distance_that_the_user_chose_stay(bpy, terrain):
    bpy.context.scene.view_settings.view_transform = "Filmic"
    usual = karst.add_terrain("flat")
    terrain.add_sky()
    assert bpy.context.scene.view_settings.view_transform == "Filmic" and terrain.settings.view_distance == 150
    assert 15_000 < usual.settings.view_distance < bpy.context.scene.camera.data.clip_end


def test_adding_it_again_keeps_its_settings_and_brings_back_a_deleted_sun(bpy, terrain):
    sky = terrain.add_sky(time=9)
    assert terrain.add_sky(cloud=0.8) == sky and (sky.time, sky.cloud) == (9, pytest.approx(0.8))
    bpy.data.objects.remove(sky.sun)
    terrain.add_sky()
    assert sum(each.type == "LIGHT" for each in bpy.context.scene.objects) == 1 and sun_at(bpy)[0].x > 0.5


@pytest.mark.parametrize(("options", "cause"), [({"time": 25}, "time"), ({"fog": 1}, "fog"), ({"haze": "a"}, "haze")])
def test_a_bad_option_is_refused_and_changes_nothing(bpy, terrain, options, cause):
    world = bpy.context.scene.world
    with pytest.raises(KarstError, match=cause):
        terrain.add_sky(**options)
    assert bpy.context.scene.world == world and len(bpy.data.worlds) == 1


def test_keyed_settings_move_and_colour_the_sun_without_running_python(bpy, terrain):
    sky = terrain.add_sky()
    for frame, values in enumerate([(12, 180, 0), (17.8, 180, 0), (12, 90, 0), (12, 180, 1), (23, 180, 0)], 1):
        sky.time, sky.direction, sky.cloud = values
        for name in "time", "direction", "cloud":
            sky.keyframe_insert(name, frame=frame)
    noon, lamp = sun_at(bpy, 1)
    strength = lamp.energy
    assert noon[:] == pytest.approx((0, -0.616, 0.788), abs=0.002) and lamp.color.b > 0.8
    evening, lamp = sun_at(bpy, 2)
    assert evening.x < -0.99 and 0 < evening.z < 0.06 and lamp.color.b < 0.3
    assert sun_at(bpy, 3)[0][:] == pytest.approx((0.616, 0, 0.788), abs=0.002)
    assert sun_at(bpy, 4)[1].energy < 0.1 * strength and sun_at(bpy, 5)[1].energy == 0
    driven = bpy.context.scene.world.node_tree, sky.sun, sky.sun.data
    assert all(each.driver.is_simple_expression for block in driven for each in block.animation_data.drivers)


def test_an_earlier_file_keeps_its_look_until_it_is_given_a_sky(bpy):
    bpy.ops.wm.open_mainfile(filepath=str(WORLDS / "version-1.blend"))
    terrain = karst.terrains()[0]
    terrain.settings.view_distance = 60
    terrain.build((0, 0, 0))
    palette = terrain.settings.palette
    assert not (palette.far_maps or palette.wet_band or palette.surf) and terrain.settings.sharp_crests == "never"
    assert not any(layer.mottle or layer.facets for layer in palette.layers)
    ground = terrain.chunk_objects()[0].data.materials[0].node_tree
    ground.nodes.new("ShaderNodeValue").name = "Mine"
    terrain.add_sky()
    assert "Mine" in ground.nodes
    materials = [each for each in bpy.data.materials if "karst_role" in each]
    assert materials and all(find_group("Karst Haze") in trees_within(each.node_tree) for each in materials)
    assert all(each.cycles.emission_sampling == "NONE" for each in materials)


def test_a_saved_blend_group_is_not_fed_by_the_wrong_sockets(bpy):
    bpy.ops.wm.open_mainfile(filepath=str(WORLDS / "version-2-caves.blend"))
    terrain = karst.terrains()[0]
    terrain.settings.view_distance = 30
    terrain.build((0, 0, 0))
    trees = trees_within(terrain.chunk_objects()[0].data.materials[0].node_tree)
    links = [link for tree in trees for link in tree.links if link.to_socket.name == "Sea Level"]
    assert {link.from_socket.name for link in links if link.to_node.type == "GROUP"} == {"Sea Level"}


def test_a_sky_that_was_swapped_for_another_world_comes_back_with_its_one_sun(bpy, terrain):
    sky = terrain.add_sky(time=9)
    bpy.context.scene.world = other = bpy.data.worlds.new("Other")
    assert terrain.add_sky() == sky and (sky.time, sky.earlier_world) == (9, other)
    assert sum(each.type == "LIGHT" for each in bpy.context.scene.objects) == 1


def test_view_points_are_at_eye_height_on_dry_ground_and_face_the_mountain(bpy, terrain):
    mountain = Landform("mountain", center=(2000, 1600), radius=900, height=500)
    terrain.world.landscape = Landscape(relief=12, sea_level=4, water=True, landforms=[mountain])
    terrain.settings.view_distance = 4000
    terrain.object.location = 100, 0, 50
    bpy.data.objects.remove(bpy.context.scene.camera)
    places = []
    for number in range(2):
        camera = terrain.camera_to_view_point(number)
        x, y, z = camera.location - terrain.object.location
        places.append(camera.location.copy())
        assert camera == bpy.context.scene.camera and np.isnan(terrain.world.water_level([(x, y)])[0])
        assert z - terrain.world.height([(x, y)])[0] == pytest.approx(1.7, abs=0.01)
        ahead = -camera.matrix_world.col[2]
        assert ahead.xy.normalized().dot((2000 - x, 1600 - y)) > 0.85 * np.hypot(2000 - x, 1600 - y)
    assert (places[0] - places[1]).length > 100
    with pytest.raises(KarstError, match="number"):
        terrain.camera_to_view_point(-1)


def test_no_view_point_faces_a_bank_of_rock(bpy):
    from mathutils import Vector

    terrain = karst.add_terrain("badlands", 0)
    terrain.add_sky(time=16)
    camera = terrain.camera_to_view_point()
    assert terrain.world.raycast(camera.location, camera.rotation_euler.to_matrix() @ Vector((0, -0.1, -1)), 30) is None


@pytest.mark.parametrize("east", [1, -1])
def test_only_the_sunny_side_of_a_ridge_counts_as_sunlit(east):
    ridge = Landform("ridge", path=[(0, -3000), (0, 3000)], radius=500, height=400, roughness=0, raggedness=0)
    field = karst.World(Landscape.preset("flat").replace(landforms=[ridge]))._field
    eyes, towards_it = np.array([[700.0 * east, 0, 2], [-700.0 * east, 0, 2]]), np.array([np.pi, 0])[::east]
    sunny, shaded = view_points._sunlit_share(field, eyes, towards_it, 3000, np.array([0.96 * east, 0, 0.28]))
    assert sunny > 0.9 and shaded < 0.1


def test_no_view_point_is_inside_a_bush(bpy, terrain):
    terrain.world.landscape = Landscape(relief=12)
    terrain.settings.view_distance = 2000
    terrain.add_scatter("shrub", density=250)
    for number in range(4):
        eye = terrain.camera_to_view_point(number).location
        bushes = terrain.world.scatter(np.subtract(eye, 40), np.add(eye, 40)).positions - eye
        ahead = bushes[:, :2] @ -bpy.context.scene.camera.matrix_world.col[2].xy.normalized()
        distances = np.hypot(*bushes[:, :2].T)
        assert 6.5 < distances[ahead > 0.9 * distances].min() < 40


def test_a_stored_sky_and_shot_open_whole(bpy):
    bpy.ops.wm.open_mainfile(filepath=str(WORLDS / "version-2-sky.blend"))
    settings, sky = karst.terrains()[0].settings, bpy.context.scene.world.karst_sky
    assert (sky.time, sky.direction, sky.haze, sky.cloud, sky.earlier_world.name) == (9, 90, 0.5, 0.75, "World")
    assert sun_at(bpy)[0][:] == pytest.approx((0.435, 0.707, 0.557), abs=0.002)
    assert (settings.palette.surf, settings.palette.wet_band, settings.palette.far_maps) == (2, 1, True)
    assert [layer.source for layer in settings.palette.layers[:2]] == ["hardpan", "dune_sand"]
    assert [rule.source for rule in settings.scatter_rules] == ["tussock", "sagebrush"]
    assert [place.position[:] for place in settings.camera_path] == [(0, 0, 5), (40, 0, 5)]


def test_removing_the_sky_leaves_a_linked_copy_of_its_sun(bpy, terrain):
    bpy.ops.karst.add_sky()
    scene = bpy.context.scene
    scene.collection.objects.link(bpy.data.objects.new("Mine", scene.world.karst_sky.sun.data))
    bpy.ops.karst.remove_sky()
    assert [each.name for each in bpy.data.objects if each.type == "LIGHT"] == ["Mine"]


def test_view_points_stand_in_the_level_and_look_across_it(bpy, terrain):
    outside = Landform("mountain", center=(2000, 1600), radius=900, height=500)
    terrain.world.landscape = Landscape(relief=12, landforms=[outside])
    terrain.settings.view_distance, terrain.settings.level_size = 4000, (600, 600)
    for number in range(4):
        camera = terrain.camera_to_view_point(number)
        place, ahead = camera.location.xy, -camera.matrix_world.col[2].xy.normalized()
        assert max(map(abs, place)) < 300 and place.dot(ahead) < 30
