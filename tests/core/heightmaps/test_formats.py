import contextlib
import gzip
import struct
import subprocess
import sys
import zipfile
import zlib

import numpy as np
import OpenEXR
import png
import pytest
import rasterio
import rasterio.shutil
import rasterio.warp
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from rasterio.transform import Affine
from rasters import ASC, GRID, HILL, UTM, guessed, metres, write_keyed_tiff, write_png, write_tiff

from karst import KarstError, Landscape, read_heightmap

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")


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
    rasterio.shutil.copy(source, tmp_path / "S60E010.hgt", driver="SRTMHGT")
    data = read_heightmap(tmp_path / "S60E010.hgt")
    assert np.array_equal(data.values, values) and data.cell_size == pytest.approx(read_heightmap(source).cell_size)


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
        "cut.jpg": (write_png(tmp_path / "a.jpg", noise[..., 0]).read_bytes()[:1500], "truncated"),
        "words.tif": (b"These are words, and no picture.", "not an image"),
        "a.tfw": (b"1", "only describes"),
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


@st.composite
def gdal_files(draw):
    driver, suffix, types = draw(st.sampled_from(DRIVERS))
    dtype = draw(st.sampled_from(types.split()))
    options = {}
    if driver == "GTiff":
        options = {
            "compress": draw(st.sampled_from(["none", "lzw", "deflate", "zstd", "lzma", "packbits", "lerc"])),
            "bigtiff": draw(st.sampled_from(["yes", "no"])),
            "endianness": draw(st.sampled_from(["little", "big"])),
        }
        if options["compress"] in ("lzw", "deflate", "zstd"):
            options["predictor"] = draw(st.sampled_from([1, 2, 3] if "float" in dtype else [1, 2]))
        # Some builds of libtiff swap these bytes wrongly as they write.
        if options["compress"] == "lerc" or options.get("predictor") == 3:
            options["endianness"] = "little"
        options |= draw(
            st.sampled_from([{}, {"tiled": True, "blockxsize": 16, "blockysize": 16}, {"profile": "baseline"}])
        )
    return driver, suffix, dtype, options


DRIVERS = [("GTiff", ".tif", "uint8 int16 uint16 int32 uint32 float32 float64")] * 5 + [
    ("AAIGrid", ".asc", "int16 int32 float32"),
    ("EHdr", ".bil", "int16 uint16 float32"),
    ("ENVI", ".img", "int16 float32 float64"),
    ("HFA", ".img", "int16 uint16 float32 float64"),
    ("BT", ".bt", "int16 float32"),
    ("XYZ", ".xyz", "int16 float32"),
    ("PNG", ".png", "uint8 uint16"),
]


@settings(max_examples=80, deadline=None, derandomize=True, database=None)
@given(gdal_files(), st.integers(2, 40), st.integers(2, 40), st.integers(1, 200), st.booleans(), st.integers(0, 99))
def test_whatever_gdal_writes_reads_the_same(tmp_path_factory, kind, rows, columns, quarters, in_feet, seed):
    driver, suffix, dtype, options = kind
    dice, folder, cell = np.random.default_rng(seed), tmp_path_factory.mktemp("gdal"), quarters / 4
    values = (dice.integers(4, 1000, (rows, columns)) / 4 - 100 * (dtype[0] != "u")).astype(dtype)
    in_feet &= driver != "XYZ"  # which has nowhere to say so
    crs, transform = (
        ("EPSG:2227", Affine(cell, 0, 6e6, 0, -cell, 2e6)) if in_feet else ("EPSG:32632", UTM @ Affine.scale(cell / 10))
    )
    nodata = None if driver in ("XYZ", "BT") or dtype[0] != "u" else 0
    if driver in ("GTiff", "AAIGrid", "HFA", "EHdr") and seed % 2:
        nodata = values[0, 1] = 251
    source = write_tiff(folder / "source.tif", values, transform, crs, nodata=nodata)
    rasterio.shutil.copy(source, folder / f"a{suffix}", driver=driver, **options)
    data = read_heightmap(folder / f"a{suffix}")
    assert np.array_equal(data.values, np.where(values == nodata, np.nan, values), equal_nan=True)
    assert data.cell_size == pytest.approx(
        [cell * (1200 / 3937 if in_feet else 1)] * 2, rel=3e-6
    )  # ENVI knows only one foot


@pytest.mark.parametrize("name", ["a.dt0", "a.ter", "a.hf2", "a.grd", "a.flt"])
def test_other_grids(tmp_path, name):
    values = np.pad(HILL, (0, 56), "edge").round()
    path = tmp_path / name
    if name == "a.ter":  # as Planetside specifies it, south row first
        chunks = struct.pack("<4shxx4s3f4s2h", b"SIZE", 120, b"SCAL", 10, 10, 10, b"ALTW", 8192, 0)
        path.write_bytes(b"TERRAGENTERRAIN " + chunks + (values[::-1] * 0.8).round().astype("<i2").tobytes() + b"EOF ")
    elif name == "a.flt":
        values.astype(">f4").tofile(path)
        header = "NCOLS 121\r\nNROWS 121\r\nXLLCORNER 500\r\nYLLCORNER 9\r\nCELLSIZE 10,0\r\nBYTEORDER MSBFIRST"
        (tmp_path / "A.HDR").write_text(header, encoding="utf-16")
    elif name == "a.dt0":
        place = Affine(1 / 120, 0, 10 - 1 / 240, 0, -1 / 120, 1 + 1 / 240)
        rasterio.shutil.copy(
            write_tiff(tmp_path / "a.tif", values.astype("int16"), place, "EPSG:4326"), path, driver="DTED"
        )
    else:
        rasterio.shutil.copy(
            write_tiff(tmp_path / "a.tif", values, UTM), path, driver="HF2" if "hf2" in name else "GSBG"
        )
    data = read_heightmap(path)
    assert np.abs(metres(data) - values).max() < 0.7
    assert data.cell_size == pytest.approx((927.6, 921.5) if name == "a.dt0" else (10, 10), rel=1e-3)


def test_a_16_bit_bil_is_signed_unless_it_says(tmp_path):
    (GRID - 305).astype("<i2").tofile(path := tmp_path / "a.bil")
    (tmp_path / "a.hdr").write_text("BYTEORDER I\nNROWS 40\nNCOLS 50\nNBITS 16")
    data = read_heightmap(path)
    assert data.values[0, 0] == -5 and "sample_type" in guessed(data)
    assert read_heightmap(path, sample_type="uint16").values[0, 0] == 65531
    (tmp_path / "a.hdr").unlink()
    with pytest.raises(KarstError, match=r"needs its header, a\.hdr"):
        read_heightmap(path)


@pytest.mark.parametrize(
    ("name", "mode"), [("a.bmp", "L"), ("a.bmp", "RGB"), ("a.png", "P"), ("a.jpg", "L"), ("a.JPEG", "RGB")]
)
def test_8_bit_pictures(tmp_path, name, mode):
    shades = (HILL / 2).astype("uint8")
    picture = Image.fromarray(255 - shades if mode == "P" else shades).convert(mode)
    if mode == "P":
        picture.putpalette(np.repeat(np.arange(255, -1, -1), 3).tolist())
    picture.save(tmp_path / name, quality=95)
    (tmp_path / "a.hdr").write_bytes(bytes(5 << 20))  # a Radiance picture, not a header
    assert np.abs(read_heightmap(tmp_path / name).values - shades).max() <= 2 * name.lower().startswith("a.j")


def test_a_picture_of_few_bits_reaches_white(tmp_path):
    path = write_tiff(tmp_path / "a.tif", np.array([[0, 4095], [1365, 0]], "uint16"), False, None, nbits=12)
    assert read_heightmap(path).values.tolist() == [[0, 65535], [21845, 0]]


def test_a_renamed_image_is_known_by_its_content(tmp_path):
    path = write_tiff(tmp_path / "a.tif", HILL, UTM).rename(tmp_path / "zip!a b#é.png")
    assert np.array_equal(read_heightmap(path).values, HILL)


@pytest.mark.parametrize(("encoding", "step", "zero"), [("terrain-rgb", 0.1, -10_000), ("terrarium", 1 / 256, -32_768)])
def test_heights_in_colours(tmp_path, encoding, step, zero):
    codes = np.rint((HILL[:64, :64] - 200.0 - zero) / step).astype(int)
    path = write_png(tmp_path / "12" / "2200" / "1189.png", np.dstack([codes >> 16, codes >> 8, codes]).astype("uint8"))
    data = read_heightmap(path, encoding=encoding)
    assert np.abs(metres(data) - (HILL[:64, :64] - 200)).max() < step
    # That row of web tiles lies at 60 degrees north, where a degree is 55.8 km.
    assert data.cell_size[0] == pytest.approx(55_800 * 360 / 4096 / 64, rel=2e-3)
    with pytest.raises(KarstError, match=r"colour picture.*encoding"):
        read_heightmap(path)


def test_a_band_is_found_by_its_name_or_chosen(tmp_path):
    def name(file):
        file.descriptions = "slope", "Elevation", "elevation uncertainty"

    path = write_tiff(tmp_path / "a.tif", np.stack([HILL / 9, HILL, HILL / 99]), then=name)
    data = read_heightmap(path)
    assert np.array_equal(data.values, HILL) and "band" in guessed(data)
    assert np.array_equal(read_heightmap(path, band=1).values, read_heightmap(path, band="SLOPE").values)
    assert np.array_equal(read_heightmap(path, band=3).values, HILL / 99)
    with pytest.raises(KarstError, match="no band 4; choose one of slope, Elevation"):
        read_heightmap(path, band=4)


@pytest.mark.parametrize(
    ("heights", "other"),
    [("height.Y", "flow.Y"), ("terrain.height", "terrain.flow"), ("View.Combined.R", "View.Depth.Z")],
)
@pytest.mark.parametrize("is_tiled", [False, True])
def test_an_exr_layer_is_found_by_its_name_or_chosen(tmp_path, heights, other, is_tiled):
    header = {"type": OpenEXR.scanlineimage}
    if is_tiled:
        if "bpy" in sys.modules and sys.modules["bpy"].app.binary_path:
            pytest.skip("the OpenEXR package calls into Blender's other version of that library, and crashes on tiles")
        tiles = OpenEXR.TileDescription()
        tiles.xSize = tiles.ySize = 16
        header = {"type": OpenEXR.tiledimage, "tiles": tiles}
    OpenEXR.File(header, {heights: HILL, other: HILL / 9}).write(str(path := tmp_path / "a.exr"))
    assert np.array_equal(read_heightmap(path).values, HILL)
    assert np.array_equal(read_heightmap(path, band=other, window=(-10, -12, 20, 5)).values, HILL[27:45, 22:53] / 9)


def test_an_exr_is_read_before_bpy_is_imported(tmp_path):
    OpenEXR.File({"type": OpenEXR.scanlineimage}, {"Y": HILL}).write(str(tmp_path / "a.exr"))
    script = "import sys, karst; print(karst.read_heightmap(sys.argv[1]).values[0, 0])"
    assert b"100.0" in subprocess.check_output([sys.executable, "-c", script, tmp_path / "a.exr"])


@pytest.mark.parametrize("kind", ["uint8", "int8", "int16", "uint32", "int32", "float16", "float64"])
def test_raw_of_any_sample_type_and_flipped(tmp_path, kind):
    values = (HILL[:40] / 4).astype(kind)
    values[::-1].astype(values.dtype.newbyteorder(">")).tofile(path := tmp_path / "a.raw")
    data = read_heightmap(path, width=65, height=40, sample_type=kind, byte_order="big", flip_y=True)
    assert np.array_equal(data.values, values) and not data.guesses


@pytest.mark.parametrize("kind", ["uint8", "uint16", "float32"])
def test_a_square_raw_file_shows_its_sample_type(tmp_path, kind):
    values = (HILL[:64, :64] / 2).astype(kind)
    values.tofile(path := tmp_path / "a.raw")
    data = read_heightmap(path)
    assert np.array_equal(data.values, values) and {"sample_type", "width", "flip_y"} <= guessed(data)


@pytest.mark.parametrize("values", [HILL + 16_000, (HILL // 2) * 257])
def test_a_raw_file_twice_as_wide_as_long_is_no_square(tmp_path, values):
    values[:32, :64].astype("<u2").tofile(path := tmp_path / "heightmap.raw")
    with pytest.raises(KarstError, match="not a square"):
        read_heightmap(path)
    (tmp_path / "heightmap.json").write_text('{"width": 64, "height": 32, "bbp": 16}', encoding="utf-16")
    assert np.array_equal(read_heightmap(tmp_path).values, values[:32, :64].astype("<u2"))


def test_archives_as_downloaded(tmp_path):
    write_png(tmp_path / "hill.png", GRID.astype("uint16"))
    (tmp_path / "hill.png.gz").write_bytes(gzip.compress((tmp_path / "hill.png").read_bytes()))
    (tmp_path / "hill.pgw").write_text("2\n0\n0\n-2\n500\n900")
    assert read_heightmap(tmp_path / "hill.png.gz").cell_size == (2, 2)
    with zipfile.ZipFile(path := tmp_path / "tile.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(write_tiff(tmp_path / "a.tif", HILL), "tile/N44_dem.tif")
        archive.write(write_tiff(tmp_path / "a.tif", HILL * 0), "tile/N44_num.tif")
        archive.write(tmp_path / "hill.png", "tile/N44.png")
        archive.writestr("__MACOSX/tile/._N44_dem.tif", "junk")
    assert np.array_equal(read_heightmap(path).values, HILL)
    for each, cause in (path, "damaged or is not a zip"), (tmp_path / "hill.png.gz", "truncated"):
        each.write_bytes(each.read_bytes()[:-40])
        with pytest.raises(KarstError, match=cause):
            read_heightmap(each)


def test_an_archive_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("karst.core.heightmaps.formats.collecting.MOST_UNPACKED_BYTES", 9000)
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.raw", bytes(9800))
    with pytest.raises(KarstError, match="unpacks to over"):
        read_heightmap(path)


def test_text_that_is_not_utf_8_does_not_make_a_geotiff_damaged(tmp_path):
    path = write_keyed_tiff(
        tmp_path / "a.tif", {1024: 1, 3072: 32767, 3076: 9001}, citation="Réseau Géodésique|".encode("latin-1")
    )
    assert np.array_equal(read_heightmap(path).values, HILL)
