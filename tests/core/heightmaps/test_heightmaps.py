import contextlib
import struct
import zlib

import numpy as np
import OpenEXR
import png
import pytest
import rasterio
from meshes import Welded, height_at
from PIL import Image
from rasterio.transform import Affine

from karst import KarstError, Landscape, World, read_heightmap
from karst.core.settings.heightmap_import import import_heightmap

pytestmark = pytest.mark.usefixtures("bpy")  # OpenImageIO is Blender's own here
GRID = np.add.outer(np.arange(40) * 301, np.arange(50) * 7) + 300
ASC = "ncols 3\nnrows 2\nxllcorner 100\nyllcorner 200\ncellsize 2.5\nNODATA_value -9999\n1.5 2 3\n4 -9999 6.25\n"


def write_tiff(path, values, transform=None, crs="EPSG:32632", **options):
    shape = {"height": len(values), "width": values.shape[1], "count": 1, "dtype": values.dtype}
    with rasterio.open(
        path, "w", "GTiff", crs=crs, transform=transform or Affine(10, 0, 0, 0, -20, 0), **shape, **options
    ) as file:
        file.write(values, 1)
    return path


@pytest.mark.parametrize(
    ("name", "shape", "least", "most", "peak", "voids"),
    [
        ("N44W072.hgt", (1201, 1201), 115, 1908, (875, 836), 0),
        ("mountain_stamp.exr", (256, 256), 0, 1.004875, (137, 128), 0),
        ("vinschgau_float32.tif", (194, 252), 388, 3863, (165, 80), 445),
        ("undeclared_voids.tif", (33, 33), -10, 1909, (3, 23), 282),
        ("hugo_site.asc", (55, 76), 1660, 1711, (48, 59), 2028),
        ("white_mountains_513.r16", (513, 513), 0, 65535, (187, 236), 0),
    ],
)
def test_real_files(reference, name, shape, least, most, peak, voids):
    values = read_heightmap(reference / "heightmaps" / name).values
    assert (values.shape, np.isnan(values).sum(), np.unravel_index(np.nanargmax(values), shape)) == (shape, voids, peak)
    assert (np.nanmin(values), np.nanmax(values)) == pytest.approx((least, most))


def test_png_suite(reference):
    files = list((reference / "pngsuite").glob("*.png"))
    assert len(files) == 14
    for file in files:
        assert np.array_equal(
            read_heightmap(file).values, list(map(list, png.Reader(bytes=file.read_bytes()).read()[2]))
        )


def test_mount_washington_is_where_it_should_be(reference):
    world = World(Landscape.from_heightmap(reference / "heightmaps" / "N44W072.hgt"))
    assert height_at(world, 236 * 66.2746, -275 * 92.6017) == pytest.approx(1908, abs=0.1)


@pytest.mark.parametrize(("depth", "planes"), [(8, 1), (16, 1), (16, 2), (8, 3), (16, 4)])
def test_png_ignores_gamma_and_alpha(tmp_path, depth, planes):
    values = GRID % 2**depth
    pixels = np.dstack([values] * planes)
    if planes % 2 == 0:
        pixels[..., -1] = 100
    with (path := tmp_path / "Höhe 1.PNG").open("wb") as file:
        png.Writer(50, 40, greyscale=planes < 3, alpha=planes % 2 == 0, bitdepth=depth, gamma=0.45).write(
            file, pixels.reshape(40, -1).tolist()
        )
    assert np.array_equal(read_heightmap(path).values, values)


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize("channels", ["Y", "RGB"])
def test_exr(tmp_path, dtype, channels):
    values = (GRID / 7 - 99).astype(dtype)
    OpenEXR.File({"type": OpenEXR.scanlineimage}, dict.fromkeys(channels, values)).write(str(tmp_path / "a.exr"))
    assert np.array_equal(read_heightmap(tmp_path / "a.exr").values, values)


@pytest.mark.parametrize(
    ("dtype", "factor"), [("int16", -1), ("uint16", 5), ("uint32", 300_001), ("float32", 0.1), ("float64", 0.1)]
)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"compress": "lzw", "predictor": 2},
        {"compress": "deflate", "tiled": True, "blockxsize": 16, "blockysize": 16},
    ],
)
def test_geotiff(tmp_path, dtype, factor, options):
    values = (GRID * factor).astype(dtype)
    data = read_heightmap(write_tiff(tmp_path / "a.tif", values, **options))
    assert np.array_equal(data.values, values) and data.cell_size == (10, 20)


@pytest.mark.parametrize(
    ("crs", "transform", "size"),
    [
        ("EPSG:4326", Affine(0.001, 0, 9, 0, -0.001, 60.02), (55.80, 111.41)),
        ("EPSG:2263", Affine(10, 0, 0, 0, -10, 0), (3.048, 3.048)),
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
    ("dtype", "void", "nodata"),
    [("int16", -1, -1), ("uint16", 0, 0), ("int16", -32768, None), ("float32", np.nan, None)],
)
def test_voids_are_counted_and_filled_from_around(tmp_path, dtype, void, nodata):
    values = (GRID // 10).astype(dtype)
    values[15:25, 20:30] = void
    landscape, report, _ = import_heightmap(write_tiff(tmp_path / "a.tif", values, nodata=nodata))
    assert "100 voids" in report
    assert height_at(World(landscape), 0, 0) == pytest.approx(GRID.mean() / 10, abs=3)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(("name", "kind"), [("a.raw", "u2"), ("a.R16", "u2"), ("a.r32", "f4")])
def test_raw_in_either_byte_order(tmp_path, order, name, kind):
    GRID[:, :40].astype(order + kind).tofile(path := tmp_path / name)
    assert np.array_equal(read_heightmap(path).values, GRID[:, :40])
    GRID.astype(order + kind).tofile(path)
    assert np.array_equal(read_heightmap(path, width=50, height=40).values, GRID)
    with pytest.raises(KarstError, match="2,000 samples, which is not a square; give its width"):
        read_heightmap(path)


def test_hgt_written_by_gdal(tmp_path):
    values = np.resize(GRID, (1201, 1201)).astype("int16")
    step = 1 / 1200
    source = write_tiff(
        tmp_path / "a.tif", values, Affine(step, 0, 10 - step / 2, 0, -step, -59 + step / 2), "EPSG:4326"
    )
    pytest.importorskip("rasterio.shutil").copy(source, tmp_path / "S60E010.hgt", driver="SRTMHGT")
    data = read_heightmap(tmp_path / "S60E010.hgt")
    assert np.array_equal(data.values, values) and data.cell_size == pytest.approx(read_heightmap(source).cell_size)


def test_esri_ascii_written_by_gdal(tmp_path):
    pytest.importorskip("rasterio.shutil").copy(
        write_tiff(tmp_path / "a.tif", GRID / 4), tmp_path / "a.asc", driver="AAIGrid"
    )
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
    ],
)
def test_esri_ascii_however_it_was_saved(tmp_path, text):
    (path := tmp_path / "my site é.ASC").write_bytes(text)
    data = read_heightmap(path)
    assert np.array_equal(data.values, [[1.5, 2, 3], [4, np.nan, 6.25]], equal_nan=True) and data.cell_size == (
        2.5,
        2.5,
    )


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def test_broken_files_name_the_cause(tmp_path):
    noise = np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8)
    Image.fromarray(noise).save(tmp_path / "photo.png")
    Image.fromarray(noise[..., 0]).save(tmp_path / "grey.png")
    huge = (
        b"\x89PNG\r\n\x1a\n"
        + png_chunk(b"IHDR", struct.pack(">IIBBBBB", 20_000, 20_000, 8, 0, 0, 0, 0))
        + png_chunk(b"IDAT", b"x")
    )
    cases = {
        "photo.png": (None, "colour"),
        "none.png": (None, "no such file"),
        "empty.asc": (b"", "empty"),
        "a.doc": (b"x", "not a kind"),
        "cut.png": ((tmp_path / "grey.png").read_bytes()[:2000], "truncated"),
        "huge.png": (huge, "16,385"),
        "cut.tif": (write_tiff(tmp_path / "a.tif", GRID / 2).read_bytes()[:9000], "truncated"),
        "N00E000.hgt": (bytes(5000 + 2), "truncated"),
        "cut.asc": (ASC[:-12].encode(), "truncated"),
        "word.asc": (ASC.replace("6.25", "six").encode(), "line 8: 'six'"),
        "huge.asc": (ASC.replace(" 3\nnrows 2", " 99999\nnrows 99999").encode(), "16,385"),
        "tile.hgt": (bytes(50), "latitude"),
    }
    for name, (data, cause) in cases.items():
        if data is not None:
            (tmp_path / name).write_bytes(data)
        with pytest.raises(KarstError, match=cause):
            Landscape.from_heightmap(tmp_path / name)


@pytest.mark.parametrize("suffix", [".asc", ".raw", ".r32", ".hgt"])
def test_mangled_files_load_or_are_refused(tmp_path, suffix):
    rng, path, loaded = np.random.default_rng(1), tmp_path / f"N01E001{suffix}", 0
    for _ in range(300):
        data = bytearray(ASC.encode() if suffix == ".asc" else rng.bytes(144 if suffix == ".r32" else 128))
        for at in rng.integers(len(data) - 3, size=3):
            data[at : at + 1] = [b"", b"\n", b"9", b"-", b",", b"e", b"\xff", b"nan", b"1e999"][rng.integers(9)]
        path.write_bytes(data)
        with contextlib.suppress(KarstError):
            land = Landscape.from_heightmap(path, size=100, height_range=(0, 9))
            levels = land.elevation.levels
            assert 0 <= land.placement.low <= land.placement.high <= 9
            # The top is up to 2^24, where float32 rounds to whole numbers.
            assert levels.min() == 0 and levels.max() == pytest.approx(land.elevation.top, abs=2)
            loaded += 1
    assert 0 < loaded < 300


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
