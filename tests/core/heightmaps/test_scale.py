import numpy as np
import pytest
import rasterio
import rasterio.shutil
import rasterio.warp
from rasterio.transform import Affine
from rasters import GRID, HILL, UTM, guessed, metres, write_keyed_tiff, write_png, write_tiff

from karst import KarstError, Landscape, read_heightmap
from karst.core.settings.heightmap_import import import_heightmap

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")


@pytest.mark.parametrize(
    ("crs", "transform", "size"),
    [
        ("EPSG:4326", Affine(0.001, 0, 9, 0, -0.001, 60.02), (55.80, 111.41)),
        ("EPSG:2263", Affine(10, 0, 0, 0, -10, 0), (3.048, 3.048)),
        ("EPSG:4807", Affine(0.001, 0, 9, 0, -0.001, 50.02), (70.97, 100.02)),  # in grads
        ("IAU_2015:30100", Affine(0.001, 0, 9, 0, -0.001, 60.02), (15.162, 30.323)),  # the Moon
        ("IAU_2015:49910", Affine(10, 0, 0, 0, -10, 3_556_682), (5, 10)),  # Mars, equirectangular, at 60 degrees
        ("EPSG:3395", Affine(10, 0, 0, 0, -10, 8_362_899), (5.0126, 5.0126)),
        ("EPSG:3857", Affine(10, 0, 0, 0, -10, 8_399_938), (5.0126, 5.0042)),
    ],
)
def test_map_units_become_metres(tmp_path, crs, transform, size):
    assert read_heightmap(
        write_tiff(tmp_path / "a.tif", GRID.astype("int16"), transform, crs)
    ).cell_size == pytest.approx(size, rel=1e-3)


def test_a_south_up_grid_is_turned_north_up(tmp_path):
    assert np.array_equal(
        read_heightmap(write_tiff(tmp_path / "a.tif", GRID.astype("int16"), Affine(5, 0, 0, 0, 5, 9))).values,
        GRID[::-1],
    )


@pytest.mark.parametrize(
    ("crs", "unit", "factor"),
    [
        ("EPSG:26910+6360", None, 1200 / 3937),
        ("EPSG:26910+8228", None, 0.3048),
        ("EPSG:32633+5715", None, -1),  # depths
        *(("EPSG:32632", unit, factor) for unit, factor in (("Feet", 0.3048), ("ftUS", 1200 / 3937), ("cm", 0.01))),
    ],
)
def test_heights_become_metres(tmp_path, crs, unit, factor):
    def describe(file):
        file.scales, file.offsets = [0.5], [7]
        file.units = [unit] if unit else file.units

    data = read_heightmap(write_tiff(tmp_path / "a.tif", GRID.astype("uint16"), UTM, crs, then=describe))
    assert metres(data) == pytest.approx((GRID * 0.5 + 7) * factor) and not data.guesses


def test_heights_without_a_unit_are_a_guess_that_height_scale_overrides(tmp_path):
    path = write_tiff(tmp_path / "a.tif", HILL, Affine(10, 0, 6e6, 0, -10, 2e6), "EPSG:2227")
    (guess,) = import_heightmap(path).guesses
    assert str(guess) == "The heights were taken to be metres, though the map is in feet (height_scale overrides this)"
    land, _, guesses = import_heightmap(path, height_scale=0.3048)
    assert land.placement.high == pytest.approx(HILL.max() * 0.3048, abs=1e-3) and not guesses
    with pytest.raises(KarstError, match="give one of them"):
        import_heightmap(path, height_scale=2, height_range=(0, 1))
    with pytest.raises(KarstError, match="give height_scale to read_heightmap"):
        import_heightmap(read_heightmap(path), height_scale=2)


@pytest.mark.parametrize(
    ("keys", "cell", "size", "unit"),
    [
        ({1024: 1, 3072: 26910, 4096: 5703, 4099: 9003}, 10, (10, 10), 1200 / 3937),
        ({1024: 1, 3076: 9002}, 10, (3.048, 3.048), 1),
        ({2048: 4326}, 0.02, (1116, 2228), 1),
    ],
)
def test_units_that_only_geo_keys_give(tmp_path, keys, cell, size, unit):
    data = read_heightmap(write_keyed_tiff(tmp_path / "a.tif", keys, cell))
    assert data.cell_size == pytest.approx(size, rel=1e-3) and data.to_metres == pytest.approx((unit, 0))


@pytest.mark.parametrize("sidecar", ["a.pgw", "A.PGW", "a.pngw", "a.wld"])
@pytest.mark.parametrize(
    "text", [b"2.5\n0\n0\n-4\n500\n900", "2,5\r\n0\r\n0\r\n-4,0\r\n500\r\n900\r\n\r\n".encode("utf-16")]
)
def test_any_world_file_gives_a_size_and_no_heights(tmp_path, sidecar, text):
    (tmp_path / sidecar).write_bytes(text)
    data = read_heightmap(write_png(tmp_path / "a.png", GRID.astype("uint16")))
    assert data.cell_size == (2.5, 4) and not data.is_in_metres() and guessed(data) == {"map_units"}


@pytest.mark.parametrize(
    ("values", "high"), [(HILL.astype("uint16"), 355), ((HILL * 100).astype("uint16"), None), (HILL / 400, None)]
)
def test_a_tiff_with_a_world_file_holds_metres_if_it_can(tmp_path, values, high):
    (tmp_path / "a.tfw").write_text("10\n0\n0\n-10\n500\n900")
    path = write_png(tmp_path / "a.tif", values)
    assert [read_heightmap(path, window=each).is_in_metres() for each in (None, (-320, 290, -300, 320))] == [
        bool(high)
    ] * 2
    if high:
        assert Landscape.from_heightmap(path).placement.high == values.max()
        assert Landscape.from_heightmap(path, height_range=(0, 655.35)).placement.high == pytest.approx(
            values.max() / 100
        )


@pytest.mark.parametrize(
    ("text", "cell", "size", "unit"),
    [
        ("Projection GEOGRAPHIC\nDatum WGS84\nUnits DD\nZunits FEET\nParameters", 0.05, (2790, 5571), 0.3048),
        (
            "Projection STATEPLANE\nFipszone 403\nDatum NAD83\nUnits FEET\nZunits 100\nParameters",
            10,
            (3.048, 3.048),
            0.01,
        ),
        (rasterio.CRS.from_epsg(8716).to_wkt(version="WKT1_ESRI"), 10, (3.048, 3.048), 1200 / 3937),
        (rasterio.CRS.from_epsg(4326).to_wkt(version="WKT2_2019"), 0.05, (2790, 5571), 1),
    ],
)
def test_new_and_old_prj_files(tmp_path, text, cell, size, unit):
    west, south = (9, 59.95) if cell < 1 else (6e6, 2e6)
    (tmp_path / "a.asc").write_text(f"ncols 2\nnrows 2\nxllcorner {west}\nyllcorner {south}\ncellsize {cell}\n1 2 3 4")
    (tmp_path / "a.PRJ").write_text(text, encoding="utf-8-sig")
    data = read_heightmap(tmp_path / "a.asc")
    assert data.cell_size == pytest.approx(size, rel=1e-3) and data.to_metres[0] == pytest.approx(unit)
    assert "map_units" not in guessed(data)


def test_small_cells_without_a_prj_are_a_guess_that_map_units_overrides(tmp_path):
    def cell(west, south, **options):
        (tmp_path / "a.asc").write_text(
            f"ncols 2\nnrows 2\nxllcorner {west}\nyllcorner {south}\ncellsize 0.005\n1 2 3 4"
        )
        data = read_heightmap(tmp_path / "a.asc", **options)
        assert ("map_units" in guessed(data)) == (not options)
        return data.cell_size[0]

    cells = cell(0, 0), cell(9, 60), cell(9, 60, map_units="metres"), cell(9, 60, map_units="feet")
    assert cells == pytest.approx((0.005, 279, 0.005, 0.001524), rel=1e-3)


def test_a_rotated_grid_is_turned_north_up(tmp_path):
    transform = UTM @ Affine.rotation(30)
    east, _ = transform @ np.meshgrid(np.arange(65) + 0.5, np.arange(65) + 0.5)
    values = read_heightmap(write_tiff(tmp_path / "a.tif", east - 500_000, transform)).values
    assert np.isnan(values[0, 0]) and np.diff(values[30:55, 30:55]) == pytest.approx(10, abs=0.01)
