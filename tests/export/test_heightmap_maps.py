"""Where heightmaps land in each engine, and the maps that go with them."""

import numpy as np
import OpenEXR
import pytest
from baked import bake, furnish
from PIL import Image

import karst
from karst.export.heights.grid import grid_of
from karst.export.options import HeightmapOptions, Region
from karst.operators.bake import last_bakes


def read_exr(path):
    return OpenEXR.File(str(path)).channels()["RGB"].pixels[..., 0]


def test_terrain3d_gets_whole_regions_that_lie_where_the_ground_does(bpy, terrain, tmp_path):
    terrain.world.landscape = karst.Landscape.preset("hills", 1)
    terrain.object.karst_export.low, terrain.object.karst_export.high = (-300, 100), (700, 600)
    manifest = bake(terrain, tmp_path, "heightmaps", engine="godot", size=256, tiles=2, maps=False)
    regions = []
    for tile in manifest["tiles"]:
        numbers, heights = tile["engine"], read_exr(tmp_path / tile["files"][0])
        spacing, (x, z) = numbers["vertex_spacing"], numbers["import_position_in_samples"]
        assert not any(each % 256 for each in (x, z, *heights.shape))
        assert numbers["import_position"] == pytest.approx([x * spacing, z * spacing])
        rows, columns = np.random.default_rng(0).integers(0, heights.shape, (30, 2)).T
        places = np.column_stack([x + columns, -(z + rows)]) * spacing
        assert heights[rows, columns] == pytest.approx(terrain.world.height(places), abs=0.05)
        regions += [(i, j) for i in range(x, x + heights.shape[1], 256) for j in range(z, z + heights.shape[0], 256)]
    (west, north), (east, south) = np.min(regions, axis=0) * spacing, (np.max(regions, axis=0) + 256) * spacing
    assert len(set(regions)) == len(regions) and west <= -300 and east >= 700 and north <= -600 and south >= -100
    bake(terrain, tmp_path, "heightmaps", size=9)
    assert "multiple of 256" in last_bakes[terrain.object.session_uid].next_step


@pytest.mark.parametrize(("engine", "columns"), [("generic", 1025), ("unity", 1025), ("unreal", 1009), ("godot", 1024)])
def test_a_size_can_match_the_voxels(engine, columns):
    region = Region(-512, -512, 512, 512)
    assert grid_of(region, HeightmapOptions(engine, match_voxels=True), 1).columns == columns
    assert grid_of(region, HeightmapOptions(engine), 1).columns in (505, 512, 513)


def test_water_density_and_named_weights_go_with_the_heights(bpy, terrain, tmp_path):
    furnish(terrain)
    terrain.world.paint_scatter([(-24, -24, 2)], 7, 0, 2400)
    terrain.settings.palette.layers[5].name = "Old road?"
    manifest = bake(terrain, tmp_path, "heightmaps", engine="unity", size=65, format="r16")

    def image(ending):
        return np.array(Image.open(tmp_path / f"Terrain_0_0_{ending}"))

    level, (density,) = read_exr(tmp_path / "Terrain_0_0_water_level.exr"), manifest["densities"]
    assert level[32, 32] == pytest.approx(0.6) and level[0, 0] == pytest.approx(
        terrain.world.height([(-32, 32)])[0], abs=0.02
    )
    assert np.count_nonzero(image("water.png")) == pytest.approx(np.pi * 300, rel=0.08)
    stones = image(density["map"]) / 255 * density["white"]
    # In the lake, on the road, on open ground, and where they are painted.
    assert stones[[32, 8, 56, 56], [32, 32, 32, 8]] == pytest.approx([0, 0, 600, 2400], abs=30)
    assert density["map"] == "density_Pebbles.png" and image("weight_Old_road.png")[[8, 56], 32].tolist() == [255, 0]
    assert np.array_equal(image("weight_Grass.png"), image("weights0.png")[..., 0])
    assert np.array_equal(image("surface.png"), 255 - image("holes.png"))
    assert (tmp_path / "Terrain_0_0_height.raw").read_bytes() == (tmp_path / "Terrain_0_0_height.r16").read_bytes()
    assert len(manifest["roads"]) == len(manifest["water"]["lakes"]) == 1
