import shutil

import numpy as np
import pytest
from meshes import cloud
from paths import WORLDS
from PIL import Image
from stored import fingerprint, water_fingerprint

import karst
from karst.core.water import network


def state(terrain):
    points = cloud(spread=25, count=600)
    return terrain.world.sample(points).tobytes() + terrain.world.material_at(points).tobytes()


@pytest.fixture
def sculpted(terrain):
    terrain.world.landscape = karst.Landscape.from_heightmap(np.eye(5), size=50)
    terrain.world.sculpt("dig", [(-9, 0, 0), (9, 0, -9)], 5)
    terrain.world.sculpt("raise", [(0, 9, 0)], 30)
    terrain.world.paint([(9, 9, 0)], 70, 5)
    terrain.build((0, 0, 0))
    return terrain


def reopened(bpy, path):
    bpy.ops.wm.open_mainfile(filepath=str(path))
    (terrain,) = karst.terrains()
    return terrain


def test_the_world_survives_saves_renaming_and_a_moved_folder(bpy, sculpted, tmp_path):
    (tmp_path / "a").mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a" / "one.blend"))
    sculpted.world.sculpt("dig", [(0, 0, -3)], 7)  # over records that exist already
    sculpted.object.name, expected = "Île / 2", state(sculpted)
    bpy.ops.wm.save_mainfile()
    shutil.move(tmp_path / "a", tmp_path / "b")
    assert state(reopened(bpy, tmp_path / "b" / "one.blend")) == expected
    assert len(bpy.data.objects) == 2 and not any(mesh.vertices for mesh in bpy.data.meshes)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "two.blend"))
    terrain = reopened(bpy, tmp_path / "two.blend")
    terrain.build((0, 0, 0))
    assert state(terrain) == expected and terrain.chunk_objects()
    with pytest.raises(karst.KarstError, match="deleted"):
        sculpted.tick((0, 0, 0))


def test_the_world_survives_being_saved_without_the_add_on(bpy, sculpted, tmp_path):
    expected, path = state(sculpted), str(tmp_path / "a.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    karst.unregister()
    bpy.ops.wm.open_mainfile(filepath=path)
    bpy.ops.outliner.orphans_purge(do_recursive=True)
    bpy.ops.wm.save_mainfile()
    karst.register()
    assert state(reopened(bpy, path)) == expected


@pytest.mark.parametrize(("version", "expected", "radius"), [(1, 2937962844, 6), (2, 3171088971, 14)])
def test_a_blend_of_each_version_opens_whole_and_is_saved_again(bpy, tmp_path, version, expected, radius):
    terrain = reopened(bpy, WORLDS / f"version-{version}.blend")
    for _ in range(2):
        terrain.build((0, 0, 0))
        assert fingerprint(terrain.world) == expected and len(terrain.settings.shapes) == 1
        assert tuple(terrain.settings.palette.layers[4].tint) == (0.5, 0.25, 0.125)
        assert [obj.parent for obj in bpy.data.objects if obj.rigid_body] == [terrain.object]
        assert bpy.context.window_manager.karst.volume.radius == radius
        assert terrain.object.karst_export.tiles.world_grid == (version > 1)
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "again.blend"))
        terrain = reopened(bpy, tmp_path / "again.blend")


def test_a_blend_with_landforms_and_drainage_opens_whole_without_solving(bpy, tmp_path, no_solving):
    no_solving()
    terrain = reopened(bpy, WORLDS / "version-2-landforms.blend")
    terrain.settings.landscape.rivers.automatic = False  # it stores none
    for _ in range(2):
        terrain.build((0, 0, 60))
        assert fingerprint(terrain.world) == 2545525470
        assert len([obj for obj in terrain.object.children if not obj.is_runtime_data]) == 13
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "again.blend"))
        terrain = reopened(bpy, tmp_path / "again.blend")


def test_a_blend_with_water_and_a_road_opens_whole_without_a_search(bpy, tmp_path, monkeypatch):
    monkeypatch.setattr(network, "find_network", None)
    terrain = reopened(bpy, WORLDS / "version-2-water.blend")
    for _ in range(2):
        terrain.build((0, 0, 60))
        assert (fingerprint(terrain.world), water_fingerprint(terrain.world)) == (3256876737, 2691174923)
        assert bpy.data.objects["Karst Rivers"].data.polygons
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "again.blend"))
        terrain = reopened(bpy, tmp_path / "again.blend")


def test_brush_settings_are_kept_with_the_file_and_left_alone_by_undo(bpy, terrain, tmp_path):
    def settings():
        brushes = bpy.context.window_manager.karst
        return brushes.volume.radius, brushes.surface.falloff, brushes.paint.mirror_x, brushes.stamp

    defaults, chosen, brushes = settings(), (14, "linear", True, "//岩.png"), bpy.context.window_manager.karst
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "before.blend"))
    bpy.ops.ed.undo_push()
    brushes.volume.radius, brushes.surface.falloff, brushes.paint.mirror_x, brushes.stamp = chosen
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "after.blend"))
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert settings() == chosen
    for name, expected in ("before", defaults), ("after", chosen):
        reopened(bpy, tmp_path / f"{name}.blend")
        assert settings() == expected


def test_an_appended_terrain_is_whole(bpy, sculpted, tmp_path):
    expected, path = state(sculpted), tmp_path / "a.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    bpy.ops.wm.append(directory=f"{path}/Object/", filename="Terrain")
    assert [state(each) for each in karst.terrains()] == [expected] * 2


def test_a_duplicate_is_independent(bpy, sculpted):
    expected = state(sculpted)
    sculpted.object.select_set(True)
    bpy.ops.object.duplicate()
    copy = karst.terrains()[1]
    assert state(copy) == expected
    copy.world.sculpt("dig", [(0, 0, -9)], 12)
    copy.settings.palette.layers[0].tint = 1, 0, 0
    copy.build((0, 0, 0))
    karst.unregister()
    karst.register()
    assert state(sculpted) == expected != state(copy)
    assert sculpted.settings.key != copy.settings.key


@pytest.mark.parametrize(("damage", "cause"), [("bytes", "checksum"), ("version", "newer"), ("holder", "deleted")])
def test_a_damaged_world_is_named_and_left_alone(bpy, sculpted, tmp_path, damage, cause):
    mesh = sculpted.settings.holders[0].mesh
    key = next(key for key in mesh.keys() if key != "revision")  # noqa: SIM118
    if damage == "bytes":
        record = mesh.pop(key)
        mesh[key] = record[:-1] + bytes([record[-1] ^ 1])
    elif damage == "version":
        sculpted.settings.version = 99
    else:
        bpy.data.meshes.remove(mesh)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    terrain = reopened(bpy, tmp_path / "a.blend")
    before = [dict(each.items()) for each in bpy.data.meshes]
    with pytest.raises(karst.KarstError, match=cause):
        terrain.world.sculpt("dig", [(0, 0, 0)])
    assert [dict(each.items()) for each in bpy.data.meshes] == before


def test_karst_files_go_out_and_in(bpy, sculpted, tmp_path):
    bpy.ops.karst.export_world(filepath=str(tmp_path / "isle.karst"))
    bpy.ops.karst.import_world(filepath=str(tmp_path / "isle.karst"))
    assert [state(each) for each in karst.terrains()] == [state(sculpted)] * 2


@pytest.mark.parametrize("source", ["file", "packed", "generated"])
def test_an_imported_heightmap_outlives_its_file(bpy, tmp_path, source):
    Image.fromarray(np.array([[0, 65535], [0, 13107]], np.uint16)).save(path := tmp_path / "h.png")
    arguments = {"filepath": str(path)}
    if source == "packed":
        bpy.data.images.load(str(path)).pack()
    elif source == "generated":
        bpy.data.images.new("h.png", 2, 2).pixels = np.repeat([0, 0.2, 0, 1], 4)
    bpy.ops.karst.import_heightmap(**arguments if source == "file" else {"image": "h.png"}, size=100, high=50, detail=0)
    path.unlink()
    with pytest.raises(RuntimeError, match="no such file"):
        bpy.ops.karst.import_heightmap(**arguments)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert reopened(bpy, tmp_path / "a.blend").world.sample([(50, 50, 0), (50, -50, 0)]) == pytest.approx(
        [-50, -10], abs=0.01
    )


def test_a_saved_preset_comes_back(bpy, terrain):
    bpy.ops.karst.apply_preset(preset="canyons")
    terrain.settings.landscape.shaping.warp = 33
    expected = terrain.world.landscape
    assert expected == karst.Landscape.preset("canyons").replace(shaping={"warp": 33})
    bpy.ops.karst.save_preset(name="mine")
    bpy.ops.karst.apply_preset(preset="flat")
    bpy.ops.script.execute_preset(
        filepath=bpy.utils.preset_find("mine", "karst/landscape"), menu_idname="KARST_MT_presets"
    )
    assert terrain.world.landscape == expected
