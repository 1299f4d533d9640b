import numpy as np
import pytest
import rasterio
import rasterio.shutil
import rasterio.warp
from rasters import ASC, GRID, HILL, write_tiff

from karst import KarstError, read_heightmap

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")


def test_esri_ascii_written_by_gdal(tmp_path):
    rasterio.shutil.copy(write_tiff(tmp_path / "a.tif", GRID / 4), tmp_path / "a.asc", driver="AAIGrid")
    data = read_heightmap(tmp_path / "a.asc")
    assert np.array_equal(data.values, GRID / 4) and data.cell_size == (10, 20)


@pytest.mark.parametrize(
    "text",
    [
        ASC.encode(),
        ASC.upper().encode(),
        ASC.replace("\n", "\r\n").encode("utf-8-sig"),
        ASC.encode("utf-16"),
        ASC.replace(" ", "\t").encode(),
        ASC.replace(".", ",").encode(),
        ASC.replace("\n", "  \n\n").encode(),
        ASC.replace("corner", "center").encode(),
        ASC.replace("3\n4", "3 4").strip().encode(),
        ASC.replace(" ", ";").replace(".", ",").encode(),
        ASC.replace(" ", ",").encode(),
        ASC.replace("\n", "\r").encode("utf-16-le"),
        ("Höhen der Baustelle\n# 2024\n" + ASC).encode("cp1252"),
        ASC.replace("4 -9999", "4 NA").encode(),
        ASC.replace("4 -9999", "4 -1.#IND00").encode(),
        ASC.replace("1.5 2 3", '"1,5","2","3"').replace("-9", "\u22129").encode(),
    ],
)
def test_esri_ascii_however_it_was_saved(tmp_path, text):
    (path := tmp_path / "my site é.ASC").write_bytes(text)
    data = read_heightmap(path)
    assert np.array_equal(data.values, [[1.5, 2, 3], [4, np.nan, 6.25]], equal_nan=True) and data.cell_size == (
        2.5,
        2.5,
    )


@pytest.mark.parametrize("row", ["1,200 1,250 980", "1,200.5 1 2", "1,200,000 1 2"])
def test_commas_that_may_mark_thousands_are_refused(tmp_path, row):
    (tmp_path / "a.asc").write_text(ASC.replace("1.5 2 3", row))
    with pytest.raises(KarstError, match=r"line 7.*thousands"):
        read_heightmap(tmp_path / "a.asc")


def test_one_sure_decimal_comma_decides_for_the_file(tmp_path):
    (tmp_path / "a.asc").write_text(ASC.replace("1.5 2 3", "1,200 1,250 980").replace("6.25", "6,25"))
    assert read_heightmap(tmp_path / "a.asc").values[0].tolist() == [1.2, 1.25, 980]


@pytest.mark.parametrize(
    ("title", "line"),
    [
        ("", "{x} {y} {z}"),
        ("20", "{x}\t{y}\t{z}\t255\t0\t0"),
        ("x,y,z,note", "{x},{y},{z},checked"),
        (",x,y,z", "{n},{x},{y},{z}"),
        ("POINT_X;POINT_Y;ID;Elevation (m)", "{x};{y};{n};{z}"),
        ("# northing easting z", "  {y}  {x}  {z}"),
    ],
)
def test_xyz_points_in_any_order(tmp_path, title, line):
    values = HILL[:4, :5].astype(float).round(2)
    values[1, 2] = np.nan
    places = np.random.default_rng(0).permutation(np.argwhere(values > 0))
    lines = [
        line.format(n=n, x=round(500 + x * 10 / 3, 2), y=900 - 2 * y, z=values[y, x]) for n, (y, x) in enumerate(places)
    ]
    text = "\r\n".join([title, *lines])
    (tmp_path / "a.xyz").write_text(text.replace(".", ",") if ";" in line else text, encoding="utf-8-sig", newline="")
    data = read_heightmap(tmp_path / "a.xyz")
    assert np.array_equal(data.values, values, equal_nan=True) and data.cell_size == pytest.approx(
        (10 / 3, 2), rel=1e-3
    )


def test_an_empty_height_is_a_void_and_a_bad_first_point_is_no_title(tmp_path):
    (path := tmp_path / "a.xyz").write_text("x,y,z\n0,0,1\n1,0,\n0,1,3\n1,1,4")
    assert np.array_equal(read_heightmap(path).values, [[3, 4], [1, np.nan]], equal_nan=True)
    path.write_text("x,y,z\nn/a,0,1\n1,0,2\n0,1,3\n1,1,4")
    with pytest.raises(KarstError, match="line 2: 'n/a' is not a number"):
        read_heightmap(path)


def test_a_point_cloud_is_no_grid(tmp_path):
    np.savetxt(tmp_path / "a.xyz", np.random.default_rng(0).uniform(0, 99, (500, 3)), "%.2f")
    with pytest.raises(KarstError, match="scattered points"):
        read_heightmap(tmp_path / "a.xyz")
