"""What the Export panel sets, and what it says before and after a bake."""

import time

import pytest
from baked import bake, furnish
from paths import WORLDS

import karst
from karst.export.options import HeightmapOptions, MeshOptions
from karst.export.preview import _previews, preview_of
from karst.export.settings import options_of, region_of


def awaited_preview(obj):
    for _ in range(2):  # the first job may be one for earlier settings
        preview_of(obj)
        while _previews.is_busy:
            time.sleep(0.01)
    return preview_of(obj)


def test_one_engine_sets_the_defaults_but_a_scripts_engine_sets_nothing_else(terrain):
    export = terrain.object.karst_export
    export.tiles.engine = "unity"
    assert options_of(terrain.object) == MeshOptions("unity") and export.engine == "unity"
    export.engine = "godot"
    assert options_of(terrain.object) == MeshOptions("godot", lods=3, collision=0, material="weights")
    export.kind = "heightmaps"
    assert options_of(terrain.object) == HeightmapOptions("godot", match_voxels=True)


def test_the_region_starts_as_the_levels_bounds_until_the_user_changes_it(bpy):
    assert region_of(karst.add_terrain("flat").object).area == (-64, -64, 64, 64)
    bpy.ops.karst.add_terrain(preset="flat", size=1000)
    obj = bpy.context.object
    assert region_of(obj).area == (-500, -500, 500, 500)
    bpy.ops.karst.apply_preset(preset="flat", size=2000)
    assert region_of(obj).area == (-1000, -1000, 1000, 1000)
    obj.karst_export.low = 0, 0
    bpy.ops.karst.apply_preset(preset="flat", size=600)
    assert region_of(obj).area == (0, 0, 1000, 1000)


def test_the_estimate_is_near_what_a_bake_writes(bpy, terrain, tmp_path):
    furnish(terrain)
    export = terrain.object.karst_export
    export.engine, export.low, export.high, export.tiles.tile_size = "godot", (-100, -90), (100, 60), 100
    manifest = bake(terrain, tmp_path)
    estimate, grid, _ = awaited_preview(terrain.object)
    assert (estimate.tiles, estimate.spacing) == (4, 1)
    assert estimate.triangles == pytest.approx(sum(tile["lods"][0]["triangles"] for tile in manifest["tiles"]), rel=0.1)
    assert estimate.instances == pytest.approx(manifest["instances"]["count"], rel=0.1)
    assert estimate.megabytes == pytest.approx(sum(file.stat().st_size for file in tmp_path.iterdir()) / 1e6, rel=0.35)
    assert {(100, 60), (-100, -90)} <= set(map(tuple, grid[:, :2].tolist())) and (grid[:, 1] == 10).sum() > 200
    export.high = 1e6, 1e6
    assert "too large" in awaited_preview(terrain.object).problem


def test_a_bake_by_mouse_has_a_folder_of_its_own(bpy, terrain, tmp_path):
    export = terrain.object.karst_export
    export.low, export.high, export.tiles.engine = (0, 0), (4, 4), "godot"
    bpy.context.view_layer.objects.active = terrain.object
    for chosen in tmp_path, tmp_path / "Terrain_godot":
        bpy.ops.karst.bake(directory=str(chosen), own_folder=True)
        assert list(tmp_path.rglob("Terrain.tscn")) == [tmp_path / "Terrain_godot" / "Terrain.tscn"]


def test_stored_export_settings_open_as_they_were(bpy):
    bpy.ops.wm.open_mainfile(filepath=str(WORLDS / "version-2-export.blend"))
    obj = karst.terrains()[0].object
    changes = {"unwrap": "planar", "far_map": 128, "ground_cover": False, "water": False, "one_file": True}
    assert options_of(obj) == MeshOptions("godot", lods=3, collision=0, material="weights", **changes)
    assert obj.karst_export.heightmaps.match_voxels and region_of(obj).area == (-300, -300, 300, 300)
