import numpy as np
import pytest

from karst.shaders.sky import SKY_NODE

pytestmark = pytest.mark.graphics
ENGINES = pytest.mark.parametrize("engine", [None, "CYCLES"])


@pytest.fixture
def pictures(terrain):
    """Black ground to the horizon, so that all its light is haze."""
    import pictures

    settings = terrain.settings
    settings.render_detail, settings.view_distance, settings.chunk_cells = 0.5, 16_000, 16
    settings.palette.parallax = settings.palette.far_maps = False
    for layer in settings.palette.layers:
        layer.source, layer.tint = "images", (0, 0, 0)
    terrain.add_sky(cloud=0)
    terrain.build((0, 0, 0))
    pictures.show_output("Base Color")
    return pictures


def picture(bpy, pictures, engine, size=48):
    """Without the sun's light, which would glint."""
    bpy.context.scene.world.karst_sky.sun.hide_render = True
    return pictures.render(engine or pictures.EEVEE, size, light=None)[..., :3]


@ENGINES
def test_haze_rises_with_distance_until_the_ground_and_the_sea_meet_the_sky(bpy, terrain, pictures, engine):
    pictures.aim((0, 0, 400), (0, 4000, 0))
    bpy.context.scene.camera.data.lens = 80
    for has_sea in False, True:
        terrain.settings.landscape.water, terrain.settings.landscape.sea_level = has_sea, 20
        rows = picture(bpy, pictures, engine, 96).mean(axis=(1, 2))[::-1]
        horizon = 48 + round(0.1 * 96 * 80 / 36)
        assert np.abs(np.diff(rows)).max() < 0.2 * rows[horizon], "no edge shows"
        assert rows[horizon] > 0.4
        if not has_sea:
            assert rows[0] < 0.15 * rows[horizon] and (np.diff(rows[:horizon:8]) > 0).all()


@ENGINES
def test_haze_follows_its_keys_and_stays_out_of_a_cave(bpy, terrain, pictures, engine):
    sky = bpy.context.scene.world.karst_sky
    for frame, sky.haze in (1, 0), (2, 1):
        sky.keyframe_insert("haze", frame=frame)
    pictures.aim((0, 0, 1000), (0, 1, 0))
    clear = picture(bpy, pictures, engine, 16).mean()
    bpy.context.scene.frame_set(2)
    assert clear < 0.02 and picture(bpy, pictures, engine, 16).mean() > 0.15
    terrain.settings.render_detail = 2
    terrain.settings.view_distance = 400
    terrain.world.sculpt("dig", [(0, 0, -30), (0, 120, -30)], 10)
    pictures.aim((0, 0, -30), (0, 120, -30))
    bpy.context.scene.camera.data.lens = 200
    assert picture(bpy, pictures, engine, 16).max() < 0.0001


@ENGINES
def test_the_sun_is_where_the_sky_has_it(bpy, terrain, pictures, engine):
    terrain.object.hide_render = True
    sky = terrain.add_sky(time=9.3, direction=70)
    if engine:  # which can show the physical sky's own disc, and that is far the brighter
        node = bpy.context.scene.world.node_tree.nodes[SKY_NODE]
        node.sun_disc, node.sun_size = True, 0.02
    bpy.context.view_layer.update()
    pictures.aim((0, 0, 0), sky.sun.matrix_world.col[2].xyz)
    bpy.context.scene.camera.data.lens = 300
    light = picture(bpy, pictures, engine).sum(axis=2)
    assert light.max() > (1000 if engine else 50)
    assert np.argwhere(light > light.max() / 2).mean(axis=0) == pytest.approx((23.5, 23.5), abs=1)


@pytest.mark.parametrize(("time", "cloud"), [(12, 0), (17.7, 0), (15, 0.85)])
def test_the_lamp_has_the_sunlight_that_the_shaders_work_out(bpy, terrain, pictures, time, cloud):
    terrain.object.hide_render = True
    sky = terrain.add_sky(time=time, cloud=cloud)
    tree = bpy.context.scene.world.node_tree
    daylight = next(node for node in tree.nodes if "Sunlight" in node.outputs)
    background = next(node for node in tree.nodes if node.type == "BACKGROUND")
    tree.links.new(daylight.outputs["Sunlight"], background.inputs[0])
    lamp = sky.sun.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    light = np.array(lamp.color) * lamp.energy
    assert 6 * picture(bpy, pictures, "CYCLES", 4)[0, 0] == pytest.approx(light, rel=0.01)


def test_no_dark_band_lies_between_the_end_of_pale_ground_and_the_sky(bpy, terrain, pictures):
    for layer in terrain.settings.palette.layers:
        layer.tint = 0.6, 0.6, 0.6
    pictures.aim((0, 0, 900), (0, 20_000, 0))
    bpy.context.scene.camera.data.lens = 200
    rows = picture(bpy, pictures, "CYCLES").mean(axis=(1, 2))
    assert rows[12:24].min() > 0.9 * min(rows[11], rows[-1])


def test_surf_whitens_only_the_shallows(bpy, terrain, pictures):
    land, palette = terrain.settings.landscape, terrain.settings.palette
    land.water, palette.surf = True, 2
    pictures.aim((0, 0, 100), (0, 0, 0), 150)
    foam = []
    for land.sea_level in -0.5, 0.3, 2.5:
        foam.append((picture(bpy, pictures, "CYCLES", 24)[..., 0] > 0.25).mean())
    assert foam[0] == foam[2] == 0 and 0.15 < foam[1] < 0.95


def test_haze_stays_out_of_a_bake_in_the_users_own_scene(bpy, terrain, pictures):
    terrain.add_sky(haze=1)
    terrain.build((0, 0, 0))
    scene = bpy.context.scene
    scene.camera.location = 0, 5000, 100
    bpy.ops.mesh.primitive_plane_add(location=(0, 0, 10))
    material = terrain.chunk_objects()[0].data.materials[0].copy()
    bpy.context.object.data.materials.append(material)
    nodes = material.node_tree.nodes
    nodes.active = nodes.new("ShaderNodeTexImage")
    nodes.active.image = image = bpy.data.images.new("Baked", 4, 4, float_buffer=True)
    nodes.active.select, image.generated_color = True, (1, 1, 1, 1)
    scene.render.engine, scene.cycles.samples = "CYCLES", 1
    bpy.ops.object.bake(type="EMIT")
    assert np.reshape(image.pixels[:], (-1, 4))[:, :3].max() == 0


@pytest.mark.parametrize("steps", [None, "4", "16"])
def test_the_fullest_material_fits_the_stack_of_cycles(bpy, terrain, steps):
    """One that did not would render black."""
    import pictures

    settings, palette = terrain.settings, terrain.settings.palette
    settings.render_detail, settings.view_distance, settings.landscape.bedrock.bands = 1, 300, 0.5
    palette.parallax, palette.parallax_max_steps = bool(steps), steps or "4"
    for layer in palette.layers:
        layer.facets = layer.two_scales = True
    for number in 4, 5:
        terrain.world.paint([(0, 0, 0)], 60 - 8 * number, number)
    terrain.add_sky(time=12)
    pictures.aim((0, 0, 60), (0, 0.01, 0))
    assert pictures.render("CYCLES", 8, light=None)[3:5, 3:5, 1].min() > 0.02
