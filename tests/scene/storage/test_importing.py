import numpy as np
import pytest
from paths import ROOT
from rasterio.transform import Affine
from rasters import HILL, UTM, metres, write_tiff

import karst
from karst import Landscape, World, read_heightmap

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")


@pytest.mark.parametrize(
    ("engine", "kind"), [("unity", "raw"), ("unreal", "png"), ("generic", "exr"), ("godot", "r16")]
)
def test_karsts_own_heightmaps_come_back_as_they_were(bpy, terrain, tmp_path, engine, kind):
    terrain.world.landscape = Landscape.from_heightmap(HILL, size=640)
    export = terrain.object.karst_export
    export.kind, export.low, export.high = "heightmaps", (-320, -320), (320, 320)
    maps = export.heightmaps
    maps.engine, maps.format, maps.size, maps.tiles, maps.maps = (
        engine,
        kind,
        127 if engine == "unreal" else 33,
        2,
        False,
    )
    bpy.ops.karst.bake(directory=str(tmp_path))
    places = np.random.default_rng(0).uniform(-300, 300, (20, 2))
    again = World(Landscape.from_heightmap(tmp_path / "heightmap.json"))
    assert again.height(places) == pytest.approx(terrain.world.height(places), abs=0.1)
    south_west = read_heightmap(next(tmp_path.glob(f"*_0_0_height.{kind}")))
    assert metres(south_west)[-1, 0] == pytest.approx(HILL[-1, 0], abs=0.1) and not south_west.guesses


def test_the_operator_takes_tiles_a_window_and_the_scenes_unit_scale(bpy, tmp_path):
    for x in 0, 1:
        write_tiff(tmp_path / f"{x}.tif", HILL[:, 32 * x : 32 * x + 33], UTM @ Affine.translation(32 * x, 0))
    bpy.context.scene.unit_settings.scale_length = 0.01
    files = [{"name": name} for name in ("0.tif", "1.tif")]
    window = {"window_center": (50, 100), "window_size": (200, 100)}
    bpy.ops.karst.import_heightmap(directory=str(tmp_path), files=files, height_scale=2, detail=0, **window)
    (terrain,) = karst.terrains()
    assert terrain.object.scale[:] == pytest.approx([100] * 3) and terrain.world.landscape.placement.size_x == 200
    assert terrain.world.height([(0, 0)]) == pytest.approx(2 * HILL[22, 37], abs=0.01)
    assert not terrain.world.scatter_rules and not terrain.world.landscape.placement.erosion
    assert bpy.context.scene.camera.data.clip_end > 100 * terrain.settings.view_distance


def test_masks_and_a_photo_lie_on_the_pinned_survey(bpy, tmp_path):
    """It was imported from HILL in UTM, as a window of 400 m around (50, 100), with an Erosion of 1."""
    worlds = ROOT / "tests" / "worlds"
    bpy.ops.wm.open_mainfile(filepath=str(worlds / "version-2-survey.blend"))
    (terrain,) = karst.terrains()
    for world in terrain.world, World.load(worlds / "version-2-survey.karst"):
        assert world.landscape.elevation.georeference.bounds == (500_175, 4_999_575, 500_575, 4_999_975)
        assert world.height([(0, 0), (33, -71), (-150, 8)]) == pytest.approx([238.902, 241.566, 188.454], abs=1e-3)
    pixels = np.zeros((3, 20, 20), "uint8")
    pixels[1, :, 10:] = 255
    path = str(write_tiff(tmp_path / "a.tif", pixels, Affine(10, 0, 500_375, 0, -10, 4_999_975)))
    bpy.ops.karst.paint_from_image(filepath=path, green="3")
    places = np.array([(150.0, 100), (50, 100), (150, -100)])
    assert (terrain.world.material_at(np.column_stack([places, terrain.world.height(places)])) == 3).tolist() == [
        True,
        False,
        False,
    ]
    bpy.ops.karst.drape_photo(filepath=path)
    photo = terrain.settings.photo
    assert (*photo.center, *photo.size) == pytest.approx((100, 100, 200, 200))
    assert np.reshape(photo.image.pixels[:], (20, 20, 4))[10, [5, 15], 1].tolist() == [0, 1]
    bpy.ops.karst.remove_photo()
    assert photo.image is None
