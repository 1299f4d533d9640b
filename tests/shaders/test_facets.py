import numpy as np
import pytest
from paths import WORLDS

import karst

ENGINES = pytest.mark.parametrize("engine", [pytest.param(None, marks=pytest.mark.slow), "CYCLES"])


@pytest.mark.graphics
@ENGINES
def test_facets_break_up_their_own_layer_and_only_from_afar(bpy, terrain, engine):
    import pictures

    settings = terrain.settings
    settings.render_detail, settings.view_distance, settings.palette.parallax = 1, 600, False
    for layer in settings.palette.layers:
        layer.source, layer.variation, layer.tint = "images", 0, (0.3, 0.3, 0.3)
    terrain.world.paint([(0, 0, 0)], 150, 1)
    bpy.context.scene.camera.data.clip_end = 5000

    def seen_from(height, strength):
        settings.palette.layers[1].facets, settings.palette.layers[1].facet_strength = True, strength
        pictures.aim((0, 0, height), (0, 0.01, 0))
        terrain.build((0, 0, height))
        pictures.show_output("Base Color")
        return pictures.render(engine or pictures.EEVEE, 64)[..., 0]

    far = seen_from(800, 1)
    rock, grass = far[26:38, 26:38], far[2:10, 24:40]
    assert rock.std() > 0.04 and 0.2 < rock.mean() < 0.33 and grass == pytest.approx(0.3, abs=0.01)
    assert seen_from(10, 1) == pytest.approx(0.3, abs=0.01)
    assert seen_from(800, 0) == pytest.approx(0.3, abs=0.01)


def test_only_the_shaped_presets_give_their_rock_facets_and_a_chosen_value_stays(bpy):
    layers = karst.add_terrain("hills").settings.palette.layers
    assert not any(layer.facets for layer in layers)
    for preset, has_facets in ("dunes", True), ("hills", False):
        bpy.ops.karst.apply_preset(preset=preset)
        assert np.flatnonzero([layer.facets for layer in layers]).tolist() == [1] * has_facets
    layers[1].facets = True
    bpy.ops.karst.apply_preset(preset="alpine")
    assert layers[1].facets
    layers[1].facets = False
    bpy.ops.karst.apply_preset(preset="dunes")
    layers[1].facets = False
    bpy.ops.karst.apply_preset(preset="dunes")
    assert not layers[1].facets


def test_stored_facets_open_as_they_were(bpy):
    bpy.ops.wm.open_mainfile(filepath=str(WORLDS / "version-2-facets.blend"))
    layers = karst.terrains()[0].settings.palette.layers
    assert [(layer.facets, layer.facet_strength) for layer in layers[1:3]] == [(False, 1), (True, 0.5)]


@pytest.mark.graphics
def test_facets_stay_out_of_a_bake_however_far_the_camera_is(bpy, terrain):
    for layer in terrain.settings.palette.layers:
        layer.source, layer.variation, layer.tint, layer.facets = "images", 0, (0.3, 0.3, 0.3), True
    terrain.settings.view_distance = 60
    terrain.build((0, 0, 0))
    scene, chunk = bpy.context.scene, terrain.chunk_objects()[0]
    scene.camera.location = 0, 5000, 100
    ground = bpy.data.objects.new("Ground", chunk.data.copy())
    scene.collection.objects.link(ground)
    bpy.ops.object.select_all(action="DESELECT")
    ground.select_set(True)
    bpy.context.view_layer.objects.active = ground
    ground.data.color_attributes.active_color = ground.data.color_attributes.new("Baked", "FLOAT_COLOR", "POINT")
    scene.render.engine, scene.cycles.samples = "CYCLES", 1
    bpy.ops.object.bake(type="DIFFUSE", pass_filter={"COLOR"}, target="VERTEX_COLORS")
    reds = np.array([each.color[0] for each in ground.data.color_attributes["Baked"].data])
    assert len(reds) > 100 and reds == pytest.approx(0.3, abs=0.02)
