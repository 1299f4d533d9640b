import numpy as np
import pytest
import rasterio
import rasterio.shutil
import rasterio.warp
from meshes import Welded, height_at
from rasterio.transform import Affine
from rasters import HILL, UTM, write_tiff

from karst import Heightmap, Landscape, World

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")


def test_a_tilted_plane_stays_planar_at_every_lod(tmp_path):
    x, y = np.meshgrid(np.arange(-30, 31) * 100.0, np.arange(20, -21, -1) * 150.0)
    world = World(
        Landscape.from_heightmap(write_tiff(tmp_path / "a.tif", 0.3 * x - 0.1 * y, Affine(100, 0, 0, 0, -150, 0)))
    )
    meshes = world.mesh_view((0, 0, 0), 1500)
    assert {mesh.lod for mesh in meshes} >= {0, 1, 2, 3}
    for mesh in meshes:
        assert np.abs((mesh.origin + mesh.positions) @ (0.3, -0.1, -1)).max() < 0.006 * 2**mesh.lod + 0.003
        assert np.abs(mesh.normals - np.array([-0.3, 0.1, 1]) / 1.1**0.5).max() < 0.003


def test_size_range_detail_and_edge():
    codes = np.array([[0, 0, 255], [0, 0, 0]], np.uint8)
    world = World(Landscape.from_heightmap(codes, size=200, height_range=(10, 110), edge="level"))
    assert [height_at(world, *place) for place in ((100, 50), (-100, -50), (900, 900))] == pytest.approx(
        [110, 10, 10], abs=0.01
    )
    Welded(world.mesh_view((100, 50, 110), 300)).assert_closed((100, 50, 0), 300)
    steps = np.diff(world._field.heights(np.arange(90, 300.0), np.array(50.0)))
    assert np.abs(steps).max() < 4
    bumpy = World(Landscape.from_heightmap(np.zeros((2, 2)), size=200, detail=2))
    assert np.ptp(bumpy._field.heights(np.arange(90.0), np.array(0.0))) > 0.5


def test_destepping_straightens_an_8_bit_slope():
    stairs = np.tile(np.rint(np.arange(200) / 12), (200, 1)).astype(np.uint8)
    slopes = [
        np.diff(
            World(Landscape.from_heightmap(stairs, destep=each))._field.heights(np.arange(-60, 60.0), np.array(0.0))
        )
        for each in (False, True)
    ]
    assert slopes[1].std() < slopes[0].std() / 20 and slopes[1].mean() == pytest.approx(1 / 12, rel=0.05)


def test_mount_washington_is_where_it_should_be(reference):
    world = World(Landscape.from_heightmap(reference / "heightmaps" / "N44W072.hgt"))
    assert height_at(world, 236 * 66.2746, -275 * 92.6017) == pytest.approx(1908, abs=0.1)


def test_8_bit_steps_saved_with_16_bits_are_smoothed_too():
    stairs = np.tile(np.rint(np.arange(200) / 12), (9, 1))
    for step, are_smoothed in (257, True), (200, False):
        levels = Landscape.from_heightmap((stairs * step).astype("uint16"), destep=True).elevation.levels
        assert (np.diff(levels[4, 40:160]).min() > 0) == are_smoothed


def test_erosion_cuts_gullies_down_slopes_and_leaves_plains():
    """The western half is level, and the eastern climbs to the east, with 30 m between samples."""
    data = Heightmap(np.tile(np.maximum(np.arange(-30, 31) * 12.0, 0), (61, 1)), (30, 30), to_metres=(1, 0))
    xs, ys = np.arange(-700, 700, 2.0), np.arange(-400, 400, 2.0)[:, None]
    lands = [Landscape.from_heightmap(data, erosion=each) for each in (0, 1)]
    bare, eroded = (World(land.replace(bedrock=lands[0].bedrock))._field.heights(xs, ys) for land in lands)
    cut = eroded - bare
    slope = cut[:, 420:]
    assert not cut[:, :300].any() and 0.3 < slope.std() < 3 and abs(slope.mean()) < 0.5
    assert np.diff(slope, axis=0).std() > 2 * np.diff(slope, axis=1).std(), "they run down the slope"
    assert lands[1].bedrock.cliffs and not lands[0].bedrock.cliffs


def test_cliffs_follow_the_slopes_of_the_data_and_not_those_of_the_noise():
    data = Heightmap(np.tile(np.maximum(np.arange(-30, 31) * 30.0, 0), (61, 1)), (30, 30), to_metres=(1, 0))
    land, xs = Landscape.from_heightmap(data), np.arange(-700, 700, 2.0)
    plain, benched = (World(land.replace(bedrock={"cliffs": each}))._field.heights(xs, xs[:9, None]) for each in (0, 1))
    assert np.array_equal(plain[:, :300], benched[:, :300]) and np.abs(plain - benched)[:, 400:].max() > 0.5


def test_a_preset_covers_the_data_without_reshaping_it():
    land = Landscape.from_heightmap(HILL * 10, size=6400, preset="valley")
    assert height_at(World(land), 0, 0) == pytest.approx(HILL[32, 32] * 10, abs=0.1)
    tree_lines = [each.biomes.rules[2].height_max for each in (land, Landscape.preset("valley"))]
    assert tree_lines[0] > 2 * tree_lines[1]


def test_the_georeference_is_saved(tmp_path):
    World(Landscape.from_heightmap(write_tiff(tmp_path / "a.tif", HILL, UTM), window=(0, 0, 100, 200))).save(
        tmp_path / "a.karst"
    )
    place = World.load(tmp_path / "a.karst").landscape.elevation.georeference
    assert rasterio.CRS.from_wkt(place.crs).to_epsg() == 32632
    assert place.bounds == (500_325, 4_999_675, 500_425, 4_999_875) and place.whole[2] == 500_645
