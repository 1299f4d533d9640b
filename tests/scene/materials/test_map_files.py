import io
import json
import struct
import zipfile
import zlib

import numpy as np
import pytest
from paths import WORLDS
from PIL import Image

import karst
from karst.core.base.steps import finished
from karst.export.cache_keys import palette_key
from karst.scene.api.texture_sets import adding_layer, reloading_layer
from karst.scene.materials import map_files, palette

MASK = 10, 200, 70, 40
# Albedo and height, then normal, occlusion and roughness.
UNITY_PIXELS = [90, 60, 30, 128, 100, 180, 200, 215]


def encoded(colour, file_format="png"):
    data = io.BytesIO()
    Image.fromarray(np.full((4, 4, len(colour)), colour, np.uint8)).save(data, file_format)
    return data.getvalue()


def deep_png(colour):
    """Pillow cannot write colours of 16 bits."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 16, 6, 0, 0, 0))
    row = b"\0" + struct.pack(">4H", *(257 * value for value in colour))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(row)) + chunk(b"IEND", b"")


def unity_set():
    colours = {"BaseMap": (90, 60, 30), "Normal": (100, 180, 240), "MaskMap": MASK}
    return {f"Hill_{word}.png": encoded(colour) for word, colour in colours.items()}


def written(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def pixels(layer):
    images = filter(None, (layer.packed_colour, layer.packed_surface))
    return [round(255 * value) for image in images for value in image.pixels[:4]]


def last_layer():
    return karst.terrains()[0].settings.palette.layers[-1]


def test_a_zip_is_reported_and_outlasts_its_file_undo_and_reopening(bpy, terrain, tmp_path, capfd):
    files = {f"Hill\\2K\\{name}": data for name, data in unity_set().items()} | {"__MACOSX/._Hill_AO.png": b"fork"}
    archive = zipped(tmp_path / "Hill.ZIP", files)
    bpy.ops.karst.add_layer_from_folder(directory=str(tmp_path), filepath=str(archive))
    report = (
        "albedo from Hill_BaseMap.png; normal from Hill_Normal.png (OpenGL); "
        "roughness from Hill_MaskMap.png (channel A, inverted); occlusion from Hill_MaskMap.png (channel G)"
    )
    assert f"Added Hill: {report}" in capfd.readouterr().out
    assert list(tmp_path.iterdir()) == [archive] and pixels(last_layer()) == UNITY_PIXELS
    archive.unlink()
    bpy.ops.ed.undo_push()
    last_layer().roughness_invert = False
    bpy.ops.ed.undo_push()
    assert pixels(last_layer())[7] == 40
    bpy.ops.ed.undo()
    assert pixels(last_layer()) == UNITY_PIXELS
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    finished(reloading_layer(last_layer()))
    assert pixels(last_layer()) == UNITY_PIXELS and palette.describe_maps(last_layer()) == report


def test_a_mask_maps_channels_stay_apart_in_every_format(bpy, terrain, tmp_path):
    masks = {f"Hill_MaskMap.{suffix}": encoded(MASK, suffix) for suffix in ("png", "tga", "tiff")}
    for number, (name, data) in enumerate([*masks.items(), ("Hill_MaskMap.png", deep_png(MASK))]):
        folder = written(tmp_path / str(number), {name: data})
        assert pixels(finished(adding_layer(terrain.object, folder)))[2:] == [200, 215], name
        by_hand = bpy.data.images.load(str(folder / name))
        layer = palette.add_layer(terrain.object, occlusion_map=by_hand, roughness_map=by_hand)
        key = palette_key(terrain.object)
        layer.occlusion_channel, layer.roughness_channel = "B", "A"
        assert pixels(layer)[2:] == [70, 40] and palette_key(terrain.object) != key, name
    flat = written(tmp_path / "flat", {"Hill_MaskMap.png": encoded(MASK[:3])})
    assert pixels(finished(adding_layer(terrain.object, flat)))[2:] == [200, 255]


def test_a_folder_of_two_sets_needs_one_image_picked(bpy, terrain, tmp_path):
    written(tmp_path, unity_set() | {"Sand_Color.png": encoded((1, 2, 3)), "Sand_Height.png": encoded((4, 4, 4))})
    with pytest.raises(RuntimeError, match=r"2 texture sets.*Hill_BaseMap.*Sand_Color.*pick one image"):
        bpy.ops.karst.add_layer_from_folder(directory=str(tmp_path), filepath=str(tmp_path / "left_behind.png"))
    bpy.ops.karst.add_layer_from_folder(filepath=str(tmp_path / "Hill_Normal.png"))
    assert last_layer().name == "Hill" and pixels(last_layer()) == UNITY_PIXELS


def test_a_gltf_file_or_a_bakes_manifest_says_which_normals_a_set_has(terrain, tmp_path):
    normal = encoded((100, 180, 240))
    manifest = json.dumps({"palette": {"normal_format": "directx"}}).encode()
    cases = [
        ({"Textures/T_Hill_N.png": normal}, "directx"),
        ({"Textures/T_Hill_N.png": normal, "hill.gltf": b"{}"}, "opengl"),
        ({"Terrain_layer1_Rock_normal.png": normal, "manifest.json": manifest}, "directx"),
        ({"Hill_normal.png": normal, "manifest.json": b"[]"}, "opengl"),
    ]
    for number, (files, normal_format) in enumerate(cases):
        for path in written(tmp_path / str(number), files), zipped(tmp_path / f"{number}.zip", files):
            assert finished(adding_layer(terrain.object, path)).normal_format == normal_format, path


def test_a_bad_zip_is_refused_and_leaves_nothing(bpy, terrain, tmp_path):
    archive = tmp_path / "Hill.zip"
    good = zipped(archive, unity_set()).read_bytes()
    entry = good.index(b"PK\x01\x02")

    def with_bytes(at, data):
        return good[:at] + data + good[at + len(data) :]

    cases = [
        (good[: len(good) // 2], "damaged or is not a zip"),
        (with_bytes(good.index(unity_set()["Hill_Normal.png"]) + 50, b"rot"), "damaged.*CRC"),
        (with_bytes(entry + 8, b"\x01"), "encrypted"),
        (with_bytes(entry + 10, b"\x09"), "compressed in a way"),
        (with_bytes(entry + 24, struct.pack("<I", 2 * map_files.MAX_ZIP_BYTES)), "2,048 MiB.*1,024 MiB"),
        (zipped(archive, unity_set() | {"Hill_Normal.png": b"text"}).read_bytes(), "Hill_Normal.png in Hill.zip"),
        (zipped(archive, unity_set() | {"Hill_Normal.png": b""}).read_bytes(), "Hill_Normal.png.*empty"),
        (zipped(archive, {"../Hill_Color.png": encoded(MASK)}).read_bytes(), "no image named like a map"),
    ]
    before = bpy.data.images[:], len(terrain.settings.palette.layers)
    for data, cause in cases:
        archive.write_bytes(data)
        with pytest.raises(karst.KarstError, match=cause):
            finished(adding_layer(terrain.object, archive))
        assert (bpy.data.images[:], len(terrain.settings.palette.layers)) == before


def test_stored_channels_open_as_they_were(bpy):
    bpy.ops.wm.open_mainfile(filepath=str(WORLDS / "version-2-channels.blend"))
    layer = last_layer()
    stored = [(getattr(layer, f"{name}_channel"), getattr(layer, f"{name}_invert")) for name in palette.GREY_MAPS]
    assert stored == [("A", True), ("G", False), ("B", True)]
    finished(reloading_layer(layer))
    assert pixels(layer) == [90, 60, 30, 185, 100, 180, 200, 215]
