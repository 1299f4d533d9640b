import tracemalloc

import numpy as np
import pytest
import rasterio
import rasterio.shutil
import rasterio.warp
from rasterio.transform import Affine
from rasters import HILL, UTM, guessed, metres, write_png, write_tiff

from karst import KarstError, read_heightmap

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")


CODES = (HILL * 100).astype("uint16")


def quarters(values, overlap):
    return {
        (x, y): values[32 * y : 32 * y + 32 + overlap, 32 * x : 32 * x + 32 + overlap] for x in (1, 0) for y in (0, 1)
    }


@pytest.mark.parametrize("overlap", [0, 1])
def test_georeferenced_tiles_with_their_own_units(tmp_path, overlap):
    for (x, y), values in quarters(HILL, overlap).items():
        unit, factor = ("cm", 100) if x else ("m", 1)
        place = UTM @ Affine.translation(32 * x, 32 * y)
        write_tiff(
            tmp_path / f"{(x + 2 * y) * 7 % 5}.tif",
            values * factor,
            place,
            then=lambda file, unit=unit: file.set_band_unit(1, unit),
        )
    data = read_heightmap(tmp_path)
    assert metres(data) == pytest.approx(HILL[: 64 + overlap, : 64 + overlap]) and data.cell_size == (10, 10)


@pytest.mark.parametrize(
    "name",
    [
        lambda x, y: f"hill_x{x}_y{y}",
        lambda x, y: f"Hill_Y{1 - y}_X{x - 1}",
        lambda x, y: f"row-{y}-column-{x}",
        lambda x, y: f"hill_r16_1024x1024_{y}_{x}",
        lambda x, y: f"hill_{x - 1}_{y}",
        lambda x, y: f"hill_x{32 * x}_y{32 * y}",
        lambda x, y: f"hill_4k_{1 + x + 2 * y}",
        lambda x, y: f"{x + 7}/{y + 3}",
    ],
)
@pytest.mark.parametrize("overlap", [0, 1])
def test_tiles_by_their_names(tmp_path, name, overlap):
    paths = [write_png(tmp_path / f"{name(*place)}.png", values) for place, values in quarters(CODES, overlap).items()]
    assert np.array_equal(read_heightmap(paths).values, CODES[: 64 + overlap, : 64 + overlap])


def test_tiles_that_start_in_the_south(tmp_path):
    for (x, y), values in quarters(CODES[::-1], 1).items():
        values.tofile(tmp_path / f"hill_x{x}_y{y}.r16")
    data = read_heightmap(tmp_path, flip_y=True)
    assert np.array_equal(data.values, CODES) and "tile_order" in guessed(data)
    assert read_heightmap(tmp_path, flip_y=True, tile_order="north").values[0, 0] == CODES[32, 0]


def test_tiles_with_other_cells_and_another_zone_make_one_plane(tmp_path):
    for name, crs, cell, west in (
        ("a", "EPSG:32632", 10, 730_000),
        ("b", "EPSG:32632", 30, 730_590),
        ("c", "EPSG:32633", 20, 259_200),
    ):
        transform = Affine(cell, 0, west, 0, -cell, 5_000_000 + 360 * (name == "c"))
        places = transform @ np.meshgrid(*[np.arange(600 // cell) + 0.5] * 2)
        east, north = np.array(rasterio.warp.transform(crs, "EPSG:32632", *(each.ravel() for each in places)))
        write_tiff(
            tmp_path / f"{name}.tif",
            (0.2 * (east - 730_000) + 0.1 * (north - 5e6)).reshape(600 // cell, -1),
            transform,
            crs,
        )
    data = read_heightmap(tmp_path)
    west, _, east, north = data.georeference.bounds
    rows, columns = np.indices(data.values.shape)
    errors = data.values - (0.2 * (west + 10 * columns - 730_000) + 0.1 * (north - 10 * rows - 5e6))
    assert data.cell_size == (10, 10) and east > 731_500 and np.isnan(errors).mean() < 0.2
    assert np.nanmedian(np.abs(errors)) < 0.01 and np.nanmax(np.abs(errors)) < 3


def test_srtm_tiles_across_the_date_line(tmp_path):
    for name, (x, y) in ("S17E179", (0, 0)), ("S17W180", (1, 0)):
        quarters(HILL, 1)[x, y].astype(">i2").tofile(tmp_path / f"{name}.hgt")
    assert np.array_equal(read_heightmap(tmp_path).values, HILL[:33].astype(int))


def test_files_that_are_not_tiles_are_refused(tmp_path):
    placed = [write_tiff(tmp_path / f"{name}.tif", HILL, UTM) for name in ("dsm", "dtm")]
    takes = [write_png(tmp_path / f"take{number}.png", CODES) for number in (1, 2)]
    for paths, cause in (placed, "the same ground"), (takes, "do not say where"), ([placed[0], takes[0]], "is not, so"):
        with pytest.raises(KarstError, match=cause):
            read_heightmap(paths)


@pytest.mark.parametrize("name", ["a.tif", "a.png", "a.r16"])
def test_a_window_and_a_coarser_resolution(tmp_path, name):
    path = tmp_path / name
    CODES.tofile(path) if name == "a.r16" else write_png(path, CODES)
    part = read_heightmap(path, size=640, window=(-100, 15, 50, 9000))
    assert np.array_equal(part.values, CODES[:32, 22:38]) and part.cell_size == (10, 10)
    coarse = read_heightmap(path, size=640, resolution=40)
    assert coarse.values == pytest.approx(
        CODES[:64, :64].reshape(16, 4, 16, 4).mean(axis=(1, 3))
    ) and coarse.cell_size == (40, 40)
    with pytest.raises(KarstError, match="reaches 320 m east and west"):
        read_heightmap(path, size=640, window=(400, 0, 500, 100))


def test_a_huge_file_gives_a_window_without_the_rest(tmp_path):
    options = {
        "crs": "EPSG:32632",
        "transform": UTM,
        "tiled": True,
        "sparse_ok": True,
        "nodata": -1,
        "dtype": "float32",
    }
    with rasterio.open(path := tmp_path / "a.tif", "w", "GTiff", 40_001, 40_001, 1, **options) as file:
        file.write(HILL, 1, window=((19_000, 19_065), (23_000, 23_065)))
    tracemalloc.start()
    data = read_heightmap(path, window=(30_000, 9360, 30_640, 10_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(data.values, HILL) and peak < 20e6
    with pytest.raises(KarstError, match="import a window of it, or a coarser resolution"):
        read_heightmap(path)


@pytest.mark.parametrize("is_beside", [False, True])
def test_overviews_serve_a_coarse_resolution_unless_voids_have_spoiled_them(tmp_path, is_beside):
    def coarse(values, later):
        path = write_tiff(tmp_path / "a.tif", values, UTM)
        with rasterio.Env(TIFF_USE_OVR=is_beside), rasterio.open(path, "r+") as file:
            file.build_overviews([2, 4], rasterio.enums.Resampling.average)
        with rasterio.open(path, "r+") as file:
            file.write(values + later, 1)
        assert (tmp_path / "a.tif.ovr").exists() == is_beside
        return read_heightmap(path, resolution=160).values

    values = np.full((64, 64), 100, "float32")
    assert (coarse(values, later=50) == 100).all()
    values[:, :27] = -9999
    assert np.nanmin(coarse(values, later=0)) == 100


def test_blocks_of_rows_leave_no_seam(tmp_path, monkeypatch):
    path = write_tiff(tmp_path / "a.tif", HILL[::-1], Affine(10, 0, 500_000, 0, 10, 5_000_000))
    whole = [read_heightmap(path, resolution=each).values for each in (10, 30, 70)]
    monkeypatch.setattr("karst.core.heightmaps.geo.mosaic._SAMPLES_AT_ONCE", 300)
    assert np.array_equal(whole[0], HILL) and np.array_equal(read_heightmap(path).values, HILL)
    assert read_heightmap(path, resolution=30).values == pytest.approx(whole[1])
    assert np.abs(read_heightmap(path, resolution=70).values - whole[2]).max() < 3
