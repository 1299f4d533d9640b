import numpy as np
import pytest
import rasterio
import rasterio.shutil
import rasterio.warp
from rasterio.transform import Affine
from rasters import HILL, UTM, write_png, write_tiff

from karst import KarstError, Landscape, ScatterRule, World

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")


PLACES = np.array([(-200.0, 200), (200, 200), (-200, -200), (200, -200)])


@pytest.fixture
def surveyed(tmp_path):
    """Level ground, 640 m across."""
    world = World(Landscape.from_heightmap(write_tiff(tmp_path / "ground.tif", HILL * 0, UTM), edge="level"))
    world.paint([(0, 0, 0)], 900, material=5)
    return world


def quartered(*values, dtype="uint8"):
    return np.array(values, dtype).reshape(2, 2, -1).repeat(16, 0).repeat(16, 1).squeeze()


def layers(world, places=PLACES):
    return world.material_at(np.column_stack([places, np.zeros(len(places))])).tolist()


def test_a_splat_map_paints_a_layer_by_each_channel(surveyed, tmp_path):
    surveyed.paint([(200, 200, 0)], 3, material=6)
    splat = quartered((255, 0, 0, 0), (90, 165, 0, 0), (0, 0, 0, 255), (0, 0, 255, 0))
    surveyed.paint_from_image(write_png(tmp_path / "a.png", splat), [1, 2, None, 4])
    assert layers(surveyed) == [1, 2, 4, 5] and layers(surveyed, [(400, 400)]) == [5]


@pytest.mark.parametrize(
    "pixels",
    [
        quartered(255, 0, 0, 0),
        quartered(1, 0, 0, 0),
        quartered(255, 0, 0, 0, dtype="uint16"),
        quartered((255, 255), *[(255, 0)] * 3),
    ],
)
def test_a_mask_paints_where_it_is_white(surveyed, tmp_path, pixels):
    surveyed.paint_from_image(write_png(tmp_path / "a.png", pixels), 3)
    assert layers(surveyed) == [3, 5, 5, 5]


def test_a_mask_lies_by_its_georeferencing_or_its_bounds(surveyed, tmp_path):
    box = rasterio.warp.transform_bounds("EPSG:32632", "EPSG:4326", 500_425, 4_999_775, 501_000, 5_000_300)
    path = write_tiff(
        tmp_path / "a.tif", quartered(*[255] * 4), rasterio.transform.from_bounds(*box, 32, 32), "EPSG:4326"
    )
    surveyed.paint_from_image(path, 3)
    assert layers(surveyed, [(120, 120), (80, 120), (120, 80)]) == [3, 5, 5]
    surveyed.paint_from_image(path, 2, bounds=(-300, -300, -100, -100))
    assert layers(surveyed) == [5, 3, 2, 5]
    with pytest.raises(KarstError, match="lies outside the heightmap"):
        surveyed.paint_from_image(write_tiff(tmp_path / "b.tif", quartered(*[255] * 4)), 3)


def test_a_mask_of_the_whole_file_fits_a_window_of_it(tmp_path):
    path = write_png(tmp_path / "ground.png", np.zeros((65, 65), "uint8"))
    world = World(Landscape.from_heightmap(path, size=640, window=(-100, -100, 300, 300)))
    world.paint_from_image(write_png(tmp_path / "a.png", quartered(0, 255, 0, 0)), 7)
    assert [layer == 7 for layer in layers(world, [(-70, -70), (-130, 0), (0, -130)])] == [True, False, False]


@pytest.mark.parametrize(("density", "white"), [(None, 200), (400, 400)])
def test_a_mask_sets_the_density_of_a_rule(surveyed, tmp_path, density, white):
    surveyed.scatter_rules = [ScatterRule(source="stones", density=200)]
    place = Affine(20, 0, 500_005, 0, -20, 4_999_995)
    surveyed.scatter_from_image(
        write_tiff(tmp_path / "a.tif", quartered(255, 128, 0, 255), place, nodata=0), density=density
    )
    counts = [
        len(surveyed.scatter((*(place - 50), -9), (*(place + 50), 9)).positions)
        for place in [*PLACES[:3], np.array((500, 0))]
    ]
    assert counts == pytest.approx([white, white / 2, 0, 200], rel=0.2)


def test_bad_masks_name_the_cause_and_change_nothing(surveyed, flat, tmp_path):
    path = write_png(tmp_path / "a.png", quartered((255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0)))
    for material, cause in (
        (1, "colour picture"),
        ([1, 2, 3, 4], "no alpha channel"),
        ([None], "Choose a layer"),
        (99, "from 0 to"),
    ):
        with pytest.raises(KarstError, match=cause):
            surveyed.paint_from_image(path, material)
    assert layers(surveyed) == [5] * 4
    with pytest.raises(KarstError, match="give its bounds"):
        flat.paint_from_image(path, [1])
