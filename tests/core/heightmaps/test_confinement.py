"""A file must never make Karst read another. Here that other file holds 777s, and what is chosen holds the hill."""

import json
import zipfile

import numpy as np
import pytest
import rasterio
import rasterio.shutil
import rasterio.warp
from rasters import HILL, UTM, write_tiff

from karst import KarstError, read_heightmap

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")


@pytest.fixture
def elsewhere(tmp_path):
    (tmp_path / "private").mkdir()
    return write_tiff(tmp_path / "private" / "secret.tif", np.full((32, 32), 777, "float32"), UTM)


def virtual_raster(source, dtype="Float32", side=32):
    band = f'<SimpleSource><SourceFilename relativeToVRT="0">{source}</SourceFilename></SimpleSource>'
    flags = '<Metadata><MDI key="INTERNAL_MASK_FLAGS_1">2</MDI></Metadata>'
    content = f'{flags}<VRTRasterBand dataType="{dtype}" band="1">{band}</VRTRasterBand>'
    return f'<VRTDataset rasterXSize="{side}" rasterYSize="{side}">{content}</VRTDataset>'


@pytest.mark.parametrize("name", ["a.vrt", "a.tif", "a.png", "a.img", "a.dem", "a.bt"])
def test_a_virtual_raster_is_refused_under_any_name(tmp_path, elsewhere, name):
    (path := tmp_path / name).write_text(virtual_raster(elsewhere))
    with rasterio.open(path, driver="VRT") as file:
        assert file.read(1)[0, 0] == 777, "GDAL alone follows it"
    with pytest.raises(KarstError, match="is not a"):
        read_heightmap(path)


def test_a_virtual_raster_is_not_read_as_overviews_or_a_mask(tmp_path, elsewhere):
    path = write_tiff(tmp_path / "a.tif", HILL[:64, :64], UTM)
    (tmp_path / "a.tif.ovr").write_text(virtual_raster(elsewhere))
    with rasterio.open(path) as file:
        assert file.read(1, out_shape=(8, 8))[0, 0] == 777, "GDAL alone follows it"
    assert read_heightmap(path, resolution=80).values.max() < 400
    (tmp_path / "a.tif.msk").write_text(virtual_raster(elsewhere, "Byte", 64))
    with pytest.raises(KarstError, match=r"a\.tif\.msk is not an image"):
        read_heightmap(path)


@pytest.mark.parametrize("is_beside", [False, True])
def test_overviews_that_a_file_names_are_refused(tmp_path, elsewhere, is_beside):
    def name_them(file):
        file.update_tags(ns="OVERVIEWS", OVERVIEW_FILE=str(elsewhere))

    path = write_tiff(
        tmp_path / "a.tif", HILL[:64, :64], UTM, then=name_them, profile="baseline" if is_beside else "GDALGeoTIFF"
    )
    assert (tmp_path / "a.tif.aux.xml").exists() == is_beside
    with rasterio.open(path) as file:
        assert file.read(1, out_shape=(8, 8))[0, 0] == 777, "GDAL alone follows it"
    with pytest.raises(KarstError, match="names another file"):
        read_heightmap(path, resolution=80)


def test_the_data_file_that_an_erdas_file_names_must_lie_beside_it(tmp_path):
    secret = np.full((32, 32), 777, "float32")
    stem = "s" * (len(str(tmp_path)) + 20)  # leaves room in the file for a path
    write_tiff(tmp_path / f"{stem}.img", secret, UTM, driver="HFA", use_spill=True)
    assert np.array_equal(read_heightmap(tmp_path / f"{stem}.img").values, secret)
    (tmp_path / "chosen").mkdir()
    (tmp_path / f"{stem}.ige").rename(tmp_path / "x.ige")
    for name in "../x.ige", f"{tmp_path}/x.ige", f"../../../../..{tmp_path}/x.ige":
        data = (
            (tmp_path / f"{stem}.img")
            .read_bytes()
            .replace(f"{stem}.ige".encode(), name.encode().ljust(len(stem) + 4, b"\0"))
        )
        (tmp_path / "chosen" / "a.img").write_bytes(data)
        with pytest.raises(KarstError):
            read_heightmap(tmp_path / "chosen" / "a.img")


def test_a_manifest_and_a_zip_name_only_files_beside_them(tmp_path):
    HILL.astype("<u2").tofile(tmp_path / "a_height.raw")
    (folder := tmp_path / "chosen").mkdir()
    (folder / "heightmap.json").write_text(json.dumps({"tiles": [{"files": ["../a_height.raw"]}]}))
    with pytest.raises(KarstError, match="only describes"):
        read_heightmap(folder / "heightmap.json")
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        archive.writestr(f"../../../..{folder}/b.raw", bytes(50))
    assert read_heightmap(folder / "a.zip").values.shape == (5, 5) and not (folder / "b.raw").exists()


def test_a_path_of_gdals_own_is_no_file(tmp_path, elsewhere):
    for path in f"GTIFF_DIR:1:{elsewhere}", f"/vsisubfile/0,{elsewhere}", f"file://{elsewhere}":
        with pytest.raises(KarstError, match="Cannot read"):
            read_heightmap(path)
