import re

import numpy as np
import pytest
from baked import Glb, bake, instances_of, rewritten
from photos import BOX, LINEAR, MIDDLES, QUARTERS, drape_quarters, make_plain
from PIL import Image

from karst.export.scenes.templates.unreal_bake import read_bake
from karst.export.scenes.templates.unreal_shaders import ground_shader
from karst.scene.materials.photo import remove_photo


@pytest.fixture
def draped(terrain):
    make_plain(terrain)
    drape_quarters(terrain)
    export = terrain.object.karst_export
    export.low, export.high, export.tiles.tile_size = (-8, -8), (32, 32), 40
    export.tiles.lods, export.tiles.collision = 1, -1
    return terrain


def test_vertices_and_grass_take_its_colours(draped, tmp_path):
    draped.add_scatter("grass", density=3000)
    manifest = bake(draped, tmp_path, material="colours", ground_cover=True)
    lod = manifest["tiles"][0]["lods"][0]
    mesh = Glb(tmp_path / lod["file"]).mesh(lod["node"])
    nearest = np.linalg.norm(mesh["points"][:, None, :2] - MIDDLES, axis=2).argmin(axis=0)
    colours = mesh["COLOR_0"][nearest, :3] / (65535 if mesh["COLOR_0"].dtype.kind == "u" else 1)
    assert colours == pytest.approx(np.array([*LINEAR, draped.settings.palette.layers[0].colour]), abs=0.01)
    places = instances_of(tmp_path, manifest)[0]
    nearest = np.linalg.norm(places[:, None, :2] - MIDDLES[:3], axis=2).argmin(axis=0)
    records = np.fromfile(tmp_path / manifest["instances"]["tiles"][0]["file"], np.uint8).reshape(-1, 28)
    assert np.array_equal(records[nearest, 24:27], QUARTERS[:3, :3])


@pytest.mark.graphics
def test_baked_textures_follow_it_and_its_settings(draped, tmp_path):
    draped.object.karst_export.engine = "unity"

    def albedos():
        manifest = bake(draped, tmp_path, material="textures", texture_size=64)
        pixels = np.array(Image.open(tmp_path / manifest["tiles"][0]["lods"][0]["maps"]["albedo"]))
        columns, rows = ((MIDDLES[:3] + 8) * 64 // 40).T
        return pixels[63 - rows, columns, :3].astype(int)

    assert albedos() == pytest.approx(QUARTERS[:3, :3], abs=2)
    assert rewritten(tmp_path, albedos) == set()
    draped.settings.photo.strength = 0
    assert albedos() == pytest.approx(149, abs=2)


def test_a_bake_of_weights_hands_it_to_the_engines_shader(draped, tmp_path):
    draped.object.karst_export.engine = "unreal"
    manifest = bake(draped, tmp_path, material="weights", far_map=0)
    photo = manifest["photo"]
    assert (tuple(photo["box"]), photo["strength"]) == (BOX, 1)
    assert np.array_equal(np.array(Image.open(tmp_path / photo["file"]))[24, 32], QUARTERS[0])
    assert manifest["layers"][0]["mean_albedo"] == pytest.approx([0.3] * 3) and manifest["layers"][0]["takes_photo"]
    shader = ground_shader(read_bake(tmp_path / manifest["scene"]["file"]))
    assert re.findall(r"Texture2DSample\w*\((\w+)", shader.code) == ["Photo"] == list(shader.textures)
    draped.settings.photo.strength = 0.5
    assert not any(name.endswith((".png", ".fbx")) for name in rewritten(tmp_path, lambda: bake(draped, tmp_path)))
    remove_photo(draped.object)
    assert bake(draped, tmp_path)["photo"] is None and not (tmp_path / photo["file"]).exists()


def test_a_heightmap_bake_lists_it(draped, tmp_path):
    photo = bake(draped, tmp_path, "heightmaps", size=33)["photo"]
    assert tuple(photo["box"]) == BOX and Image.open(tmp_path / photo["file"]).size == (128, 96)
    remove_photo(draped.object)
    assert bake(draped, tmp_path, "heightmaps")["photo"] is None and not (tmp_path / photo["file"]).exists()


def test_an_edit_beside_a_tile_that_may_roof_it_bakes_it_again(draped, tmp_path):
    draped.world.landscape = draped.world.landscape.replace(volume={"overhang": 12})
    bake(draped, tmp_path, material="colours")
    draped.world.sculpt("build", [(57, 12, 2)], radius=2)
    assert rewritten(tmp_path, lambda: bake(draped, tmp_path, material="colours"))
