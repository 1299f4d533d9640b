import numpy as np
import pytest
import rasterio
import rasterio.shutil
import rasterio.warp
from meshes import height_at
from rasters import GRID, HILL, guessed, write_png, write_tiff

from karst import Landscape, World, read_heightmap
from karst.core.settings.heightmap_import import import_heightmap

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")


@pytest.mark.parametrize(
    ("dtype", "void", "nodata"),
    [("int16", -1, -1), ("uint16", 0, 0), ("int16", -32768, None), ("float32", np.nan, None)]
    + [
        ("int16", 32767, None),
        ("uint16", 65535, None),
        *(("float32", mark, None) for mark in (-9999, -9999.9, -3.4e38)),
    ],
)
def test_voids_are_counted_and_filled_from_around(tmp_path, dtype, void, nodata):
    values = (GRID // 10).astype(dtype)
    values[15:25, 20:30] = void
    landscape, report, _ = import_heightmap(write_tiff(tmp_path / "a.tif", values, nodata=nodata))
    assert "100 voids" in report
    assert height_at(World(landscape), 0, 0) == pytest.approx(GRID.mean() / 10, abs=3)


@pytest.mark.parametrize("kind", ["inner mask", "mask file", "alpha", "sparse"])
def test_masks_alpha_and_sparse_blocks_are_voids(tmp_path, kind):
    is_void = np.zeros(HILL.shape, bool)
    is_void[16:32, 32:48] = True
    values, path = (HILL * ~is_void).astype("uint16"), tmp_path / "a.tif"
    if kind == "alpha":
        write_tiff(path, np.stack([values, ~is_void * np.uint16(9)]), alpha="yes")
    elif kind == "sparse":
        write_tiff(path, values, tiled=True, blockxsize=16, blockysize=16, sparse_ok=True)
    else:
        with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=kind == "inner mask"):
            write_tiff(path, values, then=lambda file: file.write_mask(~is_void))
    assert (tmp_path / "a.tif.msk").exists() == (kind == "mask file")
    assert np.array_equal(np.isnan(read_heightmap(path).values), is_void)
    assert np.array_equal(np.isnan(read_heightmap(path, window=(0, 0, 200, 400)).values), is_void[12:33, 32:53])


def test_an_alpha_that_is_all_0_hides_nothing(tmp_path):
    shades = (HILL / 2).astype("uint8")
    path = write_png(tmp_path / "a.png", np.dstack([shades, shades * 0]))
    assert np.array_equal(read_heightmap(path).values, shades)
    assert np.array_equal(read_heightmap(path, window=(0, 0, 9, 9)).values, shades[23:33, 32:42])


def test_a_sea_bed_that_passes_a_sentinel_has_no_void(tmp_path):
    values = np.tile(np.arange(-10_020, -9970, dtype="int16"), (9, 1))
    assert np.array_equal(read_heightmap(write_tiff(tmp_path / "a.tif", values)).values, values)


def test_nodata_overrides_the_guess(tmp_path):
    values = HILL.copy()
    values[0, :2] = -9999, 0
    path = write_tiff(tmp_path / "a.tif", values)
    assert "nodata" in guessed(read_heightmap(path))
    assert np.array_equal(read_heightmap(path, nodata=0).values[0, :2], [-9999, np.nan], equal_nan=True)


def test_a_masked_array_keeps_its_voids_and_is_not_changed():
    values = np.ma.masked_equal([[5, 6, 7], [5, -9, 7]], -9)
    assert Landscape.from_heightmap(values).placement.low == 5 and values.data[1, 1] == -9
