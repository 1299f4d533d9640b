import numpy as np
import pytest
from meshes import settle

from karst import Landscape
from karst.scene.runtime import registry
from karst.shaders.far_maps import MAPPED
from karst.shaders.graph.library import trees_within

pytestmark = pytest.mark.graphics
ENGINES = pytest.mark.parametrize("engine", [pytest.param(None, marks=pytest.mark.slow), "CYCLES"])
COLOURS = (0.1, 0.6, 0.1), (0.4, 0.4, 0.4), (0.6, 0.5, 0.1), (0.9, 0.9, 0.9), (0.6, 0.1, 0.05), (0.1, 0.1, 0.1)


@pytest.fixture
def pictures(bpy, terrain):
    import pictures

    settings = terrain.settings
    settings.render_detail, settings.view_distance, settings.chunk_cells, settings.palette.parallax = 1, 1500, 16, False
    for layer, colour in zip(settings.palette.layers, COLOURS, strict=True):
        layer.source, layer.variation, layer.tint = "images", 0, colour
    return pictures


def preview_materials(bpy):
    next(area for area in bpy.context.screen.areas if area.type == "VIEW_3D").spaces.active.shading.type = "MATERIAL"


def shown_as(terrain, pictures, engine, output="Base Color", far_maps=True):
    terrain.settings.palette.far_maps = far_maps
    terrain.build(terrain.object.users_scene[0].camera.location)
    pictures.show_output(output)
    return pictures.render(engine or pictures.EEVEE, 64)


@ENGINES
def test_the_maps_show_the_same_ground_nearer_to_how_it_is(bpy, terrain, pictures, engine):
    terrain.world.landscape = Landscape.preset("alpine", 7, 2000)
    terrain.object.location, terrain.object.rotation_euler.z = (30, 0, 0), 0.5
    pictures.aim((0, -250, 620), (0, 100, 100))
    on, off = (shown_as(terrain, pictures, engine, far_maps=each) for each in (True, False))
    terrain.settings.render_detail = 8  # finer than the maps
    true = shown_as(terrain, pictures, engine, far_maps=False)
    assert on[..., 3].min() > 0.99, "no holes"
    assert (on[..., 0] + on[..., 2] < 2.1 * on[..., 1]).all() and on[..., 1].min() > 0.3, "no magenta or black"
    assert np.abs((on - true).mean(axis=(0, 1))).max() < 0.03 and np.abs((on - off).mean(axis=(0, 1))).max() < 0.08
    # What is left is mostly where so coarse a mesh puts the ground in the picture. `bench far_error` has real detail.
    assert np.abs(on - true).mean() < 0.65 * np.abs(off - true).mean()


@ENGINES
def test_the_floor_of_a_cave_keeps_its_own_layers_and_a_narrow_path_shows(bpy, terrain, pictures, engine):
    terrain.world.paint([(-200, -72, 0), (200, -12, 0)], 5, 4)
    terrain.world.sculpt("dig", [(0, 60, -50)], 36, tip="box")
    terrain.world.sculpt("dig", [(0, 60, -30)], 36, tip="box")
    pictures.aim((0, 0, 330), (0, 0.01, 0))
    on, off = (shown_as(terrain, pictures, engine, far_maps=each) for each in (True, False))
    floor = on[15:20, 29:35]
    assert floor[..., 1].mean() < 1.2 * floor[..., 0].mean(), "rock, and not the grass above it"
    assert on[32:, :, 0].max(axis=0).min() > 0.4 > 0.2 > off[32:, :, 0].max(axis=0).min(), "it has no gaps"


def test_a_material_with_the_maps_keeps_within_the_limits_of_metal(bpy, terrain):
    terrain.world.paint([(0, 0, 0)], 9, 4)
    terrain.world.paint([(0, 5, 0)], 9, 5)
    preview_materials(bpy)
    terrain.build((0, 0, 0))
    materials = {material for obj in terrain.chunk_objects() for material in obj.data.materials}
    nodes = max(([node for tree in trees_within(each.node_tree) for node in tree.nodes] for each in materials), key=len)
    samplers = {(node.image, node.interpolation, node.extension) for node in nodes if node.type == "TEX_IMAGE"}
    attributes = {(node.attribute_type, node.attribute_name) for node in nodes if node.type == "ATTRIBUTE"}
    kinds = [kind for kind, _ in attributes]
    assert len(samplers) == 14 and kinds.count("GEOMETRY") == 7 and kinds.count("OBJECT") <= 8


def test_material_preview_gets_the_maps_after_edits_and_saves_and_files_do_not(bpy, terrain, tmp_path):
    def image():
        return bpy.data.images[".Karst Far Maps"]

    settle(terrain, (0, 0, 5))
    assert image().source == "GENERATED", "Solid view has no use for them"
    preview_materials(bpy)
    terrain.settings.fade_time = 0
    settle(terrain, (0, 0, 5))
    first = image().filepath
    assert image().size[0] > 100 and {obj[MAPPED][2] for obj in terrain.chunk_objects()} == {1}
    terrain.world.sculpt("raise", [(100, 0, 0)], 10)
    terrain.tick((0, 0, 5))
    outdated = [obj[MAPPED][:] for obj in terrain.chunk_objects() if obj[MAPPED][2] > 1]
    assert outdated and all(np.hypot(x - 100, y) + 10 < radius for x, y, radius in outdated)
    settle(terrain, (0, 0, 5))
    assert image().filepath != first and {obj[MAPPED][2] for obj in terrain.chunk_objects()} == {1}
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), compress=False)
    assert (image().source, image().filepath) == ("GENERATED", "") and not image().is_dirty
    settle(terrain, (0, 0, 5))
    assert image().size[0] > 100
    bpy.data.images.remove(image())
    settle(terrain, (0, 0, 5))
    assert image().size[0] > 100
    path = registry.live_terrain_of(terrain.object).far_maps.stream.maps.path
    terrain.chunk_objects()[0].data.materials[0].use_fake_user = True
    bpy.data.objects.remove(terrain.object)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert not path.exists() and not image().filepath


def test_undo_just_after_the_first_maps_keeps_their_image(bpy, terrain):
    terrain.settings.fade_time = 0
    for step in range(2):
        bpy.context.scene.camera.location.x = step
        bpy.ops.ed.undo_push()
    image = bpy.data.images[".Karst Far Maps"].session_uid
    preview_materials(bpy)
    settle(terrain, (0, 0, 5))
    bpy.ops.ed.undo()
    settle(terrain, (0, 0, 5))
    nodes = bpy.data.node_groups[".Karst Far Maps"].nodes
    assert {node.image.session_uid for node in nodes if node.type == "TEX_IMAGE"} == {image}


def test_a_render_goes_on_without_maps_that_cannot_be_written(bpy, terrain, pictures, tmp_path):
    registry.live_terrain_of(terrain.object).far_maps.stream._folder = tmp_path / "gone"
    pictures.aim((0, 0, 330), (0, 0.01, 0))
    assert shown_as(terrain, pictures, "CYCLES")[..., 3].min() > 0.99
    assert "without its maps" in terrain.stats()["notice"]
