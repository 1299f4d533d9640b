"""A cave network as a terrain runs it, and its entrances and chambers as objects."""

import numpy as np
import pytest
from objects import reopened, select_only
from paths import WORLDS
from speleology import cave_fingerprint

import karst
from karst.core.base.lru import Lru
from karst.core.caves import network
from karst.core.settings.caves import MOST_CAVE_PLACES, CavePlace

SMALL = {"enabled": True, "size": 300, "length": 400, "entrances": 2, "depth": 60, "levels": 1}


@pytest.fixture
def hills(terrain):
    terrain.world.landscape = karst.Landscape.preset("hills").replace(relief=120, height={"scale": 400}, caves=SMALL)
    return terrain


def add(bpy, kind="chamber", location=(20, 30, -40), **options):
    assert bpy.ops.karst.add_cave_place(kind=kind, location=location, **options) == {"FINISHED"}
    return bpy.context.view_layer.objects.active


def places(terrain):
    return terrain.world.landscape.caves.places


def set_places(terrain, *wanted):
    terrain.world.landscape = terrain.world.landscape.replace(caves={"places": wanted})


def handles(terrain):
    return [obj for obj in terrain.object.children if "karst_cave_place" in obj]


def assert_in_step(terrain, count):
    entries = sorted((place.x, place.y, place.radius) for place in places(terrain))
    assert len(entries) == count
    assert np.allclose(entries, sorted((*obj.location.xy, obj.scale.x) for obj in handles(terrain)))


def passages(terrain):
    return np.concatenate([each.points for each in terrain.world.caves()]).tobytes()


def test_the_network_follows_a_chamber_and_an_entrance(bpy, hills):
    def is_open(x, y, z):
        return hills.world.sample([(x, y, z + 4)])[0] > 0

    assert not is_open(-90, 70, -60) and not is_open(-110, -20, -60)
    chamber = add(bpy, location=(-90, 70, -60))
    assert is_open(-90, 70, -60)
    chamber.location.xy, chamber.scale = (-110, -20), (18, 18, 18)
    assert places(hills) == (CavePlace("chamber", -110, -20, -60, 18),)
    assert is_open(-110, -20, -60) and not is_open(-90, 70, -60)
    mouths = len(hills.world._field.caves.mouths)
    entrance = add(bpy, "entrance", (-60, 100, 500))
    assert len(hills.world._field.caves.mouths) == mouths + 1
    assert entrance.location.z == pytest.approx(hills.world.height([(-60, 100)])[0], abs=3)


def test_caves_survive_undo_and_reopening_without_being_laid_out_again(bpy, hills, tmp_path, monkeypatch):
    before = passages(hills)
    bpy.ops.ed.undo_push()
    add(bpy, location=(-90, 70, -60))
    after = passages(hills)
    bpy.ops.ed.undo_push()
    monkeypatch.setattr(network, "_built", Lru(0))
    monkeypatch.setattr(network, "build_network", None)
    bpy.ops.ed.undo()
    assert passages(hills) == before != after
    assert_in_step(hills, 0)
    bpy.ops.ed.redo()
    assert passages(hills) == after
    hills = reopened(bpy, tmp_path / "a.blend")
    assert passages(hills) == after
    assert_in_step(hills, 1)


def test_entries_follow_duplicating_deleting_and_undo(bpy, terrain, tmp_path):
    set_places(terrain, CavePlace(x=5))
    select_only(bpy, handles(terrain)[0])
    bpy.ops.object.duplicate()
    bpy.context.object.location.x = 50
    assert_in_step(terrain, 2)
    bpy.ops.ed.undo_push()
    bpy.ops.object.delete()
    bpy.ops.ed.undo_push()
    for step, count in (bpy.ops.ed.undo, 2), (bpy.ops.ed.redo, 1):
        step()
        assert_in_step(terrain, count)
    terrain = reopened(bpy, tmp_path / "a.blend")
    bpy.data.objects.remove(handles(terrain)[0])
    assert places(terrain) == ()


def test_objects_follow_scripts_the_panel_and_karst_files(bpy, terrain, tmp_path):
    first, second = CavePlace(x=0.1), CavePlace("entrance", y=70, radius=4)
    set_places(terrain, first, second)
    assert places(terrain) == (first, second)
    chamber = bpy.data.objects["Chamber"]
    set_places(terrain, second, first.replace(x=9))
    assert chamber.location.x == 9
    terrain.settings.landscape.caves.places[1].radius = 30
    assert chamber.scale.x == pytest.approx(30)
    terrain.world.save(tmp_path / "a.karst")
    bpy.ops.karst.import_world(filepath=str(tmp_path / "a.karst"))
    (imported,) = set(karst.terrains()) - {terrain}
    assert places(imported) == places(terrain)
    assert_in_step(imported, 2)
    set_places(terrain, second)
    assert_in_step(terrain, 1)
    bpy.data.objects.remove(imported.object)
    terrain.tick()
    assert sum("karst_cave_place" in obj for obj in bpy.data.objects) == 1


def test_a_duplicated_terrain_keeps_its_places_and_can_give_them_objects(bpy, terrain):
    set_places(terrain, CavePlace(x=5))
    select_only(bpy, terrain.object)
    bpy.ops.object.duplicate()
    (copy,) = set(karst.terrains()) - {terrain}
    assert places(copy) == places(terrain) and not handles(copy)
    bpy.ops.karst.restore_place_objects()
    assert_in_step(copy, 1)


def test_presets_leave_the_places_alone(bpy, terrain):
    terrain.settings.landscape.caves.maze = 0.25
    bpy.ops.karst.save_preset(name="mazy")
    set_places(terrain, CavePlace(x=5))
    bpy.ops.karst.apply_preset(preset="hills")
    assert_in_step(terrain, 1)
    path = bpy.utils.preset_find("mazy", "karst/landscape")
    bpy.ops.script.execute_preset(filepath=path, menu_idname="KARST_MT_presets")
    assert terrain.world.landscape.caves.maze == 0.25
    assert_in_step(terrain, 1)


def test_a_size_out_of_range_is_limited_and_one_place_too_many_is_refused(bpy, terrain):
    set_places(terrain, *[CavePlace()] * MOST_CAVE_PLACES)
    handles(terrain)[0].scale = 900, 900, 900
    assert max(place.radius for place in places(terrain)) == 60
    with pytest.raises(RuntimeError, match="which is the limit"):
        add(bpy)
    assert len(handles(terrain)) == MOST_CAVE_PLACES


def test_the_network_is_turned_on_where_it_is_asked_for(bpy, terrain):
    caves = terrain.settings.landscape.caves
    add(bpy, location=(3000, 0, -30))
    assert caves.enabled and caves.center_x == 3000
    terrain.object.location.x = 100
    bpy.context.view_layer.update()
    bpy.context.scene.cursor.location = 500, 60, 0
    bpy.ops.karst.center_caves(on="cursor")
    assert (caves.center_x, caves.center_y) == (400, 60)


def test_go_to_cave_visits_each_mouth_and_the_lighting_can_be_put_back(bpy, hills):
    from karst.scene.common.viewer import line_of_sight
    from karst.scene.common.viewports import leading_viewport

    viewport = leading_viewport()
    space = viewport.space
    space.clip_start, space.shading.show_shadows = 2, True
    space.shading.type = "MATERIAL"
    mouths = hills.world._field.caves.mouths.reshape(-1, 2, 3) / 1024
    for _, inside in *mouths, mouths[0]:
        bpy.ops.karst.go_to_cave()
        assert np.allclose(viewport.view.view_location, inside, atol=0.01)
        assert hills.world.sample([line_of_sight(viewport, np.eye(4))[0]])[0] > 0
    assert space.clip_start < 0.2 and space.shading.show_cavity and not space.shading.show_shadows
    space.clip_start = 0.5
    bpy.ops.karst.cave_lighting()
    assert space.clip_start == 0.5 and space.shading.show_shadows and space.shading.curvature_valley_factor < 1
    assert space.shading.type == "MATERIAL"
    hills.settings.landscape.caves.enabled = False
    with pytest.raises(RuntimeError, match="no cave mouth"):
        bpy.ops.karst.go_to_cave()


def test_the_overlay_has_every_passage_and_section_view_starts_in_one(bpy, hills):
    from karst.scene.runtime.cave_map import cave_map, passage_length

    caves, every = hills.world._field.caves, hills.world.caves()
    lengths = [np.linalg.norm(np.diff(each.points, axis=0), axis=1) for each in every]
    assert passage_length(caves) == pytest.approx(np.concatenate(lengths).sum())
    ends, colours = (each[: 2 * sum(map(len, lengths))] for each in cave_map(caves))
    assert colours[ends[:, 2].argmin(), 2] == colours[ends[:, 2].argmax(), 0] == 1
    bpy.ops.karst.section_view()
    assert np.linalg.norm(ends - bpy.context.object.location, axis=1).min() < 0.01


@pytest.mark.graphics
def test_a_render_follows_a_keyframed_chamber(bpy, hills, tmp_path):
    chamber, scene, seen = add(bpy), bpy.context.scene, []
    for frame, chamber.location.x in (1, 20), (2, 80):
        chamber.keyframe_insert("location", frame=frame)
    hills.settings.view_distance, hills.settings.render_detail = 32, 0.5
    scene.render.engine, scene.render.filepath, scene.frame_end = "BLENDER_WORKBENCH", str(tmp_path / "f"), 2
    scene.render.resolution_x = scene.render.resolution_y = 8
    bpy.app.handlers.render_post.append(note := lambda *_: seen.append(hills.settings.landscape.caves.places[0].x))
    bpy.ops.render.render(animation=True)
    bpy.app.handlers.render_post.remove(note)
    assert seen == pytest.approx([20, 80])


def test_the_pinned_files_open_with_their_caves_and_rock(bpy, monkeypatch):
    monkeypatch.setattr(network, "build_network", None)
    bpy.ops.wm.open_mainfile(filepath=str(WORLDS / "version-2-caves.blend"))
    (terrain,) = karst.terrains()
    assert_in_step(terrain, 2)
    assert cave_fingerprint(terrain.world) == 3238460787
    assert cave_fingerprint(karst.World.load(WORLDS / "version-2-caves.karst")) == 3238460787


def test_lakes_survive_a_damaged_cave_record(bpy, hills, tmp_path):
    hills.world.landscape = hills.world.landscape.replace(landforms=[{"kind": "basin", "radius": 60, "height": 60}])
    level = hills.world.add_lake((0, 0)).level
    assert hills.world.caves()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    terrain = karst.terrains()[0]
    records = terrain.object.karst["cave_network"]
    del records[next(iter(records))]
    with pytest.raises(karst.KarstError, match="is damaged"):
        terrain.world.lakes()
    terrain.settings.landscape.caves.enabled = False
    assert terrain.world.water_level([(0, 0)])[0] == pytest.approx(level)
