import io

import numpy as np
import pytest
from paths import WORLDS
from photos import BOX, LINEAR, MIDDLES, QUARTERS, drape, drape_quarters, make_plain
from PIL import Image

import karst
from karst.scene.materials.materials import Materials
from karst.scene.materials.photo import remove_photo
from karst.scene.materials.photo_pixels import photo_file
from karst.shaders.graph.library import trees_within


def trees_of(obj):
    return trees_within(Materials(obj).ground((0, 1)).node_tree)


def images_of(obj):
    return [node.image for tree in trees_of(obj) for node in tree.nodes if node.type == "TEX_IMAGE"]


def stored_pixels(obj):
    image = obj.karst.photo.image
    assert image in images_of(obj)
    return np.array(Image.open(io.BytesIO(image.packed_file.data)))


def has_the_quarters(obj):
    return np.array_equal(stored_pixels(obj)[[24, 24, 72], [32, 96, 32]], QUARTERS[:3])


def seen_from_above(terrain):
    """A pixel for each metre, with the origin at row and column 64."""
    import pictures

    terrain.settings.render_detail, terrain.settings.view_distance = 1, 120
    pictures.aim((0, 0, 30), (0, 1e-4, 0), width=128)
    terrain.build((0, 0, 30))
    pictures.show_output("Base Color")
    return pictures.render("CYCLES", 128)[..., :3]


@pytest.mark.graphics
def test_the_ground_takes_its_colours_where_it_lies(terrain):
    make_plain(terrain)
    drape_quarters(terrain)
    terrain.world.paint([(-12, 30, 0)], 4, 4)
    terrain.settings.photo.layers[4] = False
    seen = seen_from_above(terrain)
    quarters = seen[64 - MIDDLES[:, 1], 64 + MIDDLES[:, 0]]
    assert quarters[:3] == pytest.approx(LINEAR, abs=0.01)
    empty, outside, spared = quarters[3], seen[40, 40], seen[34, 52]
    assert np.array([empty, outside, spared]) == pytest.approx(0.3, abs=0.01)
    assert seen[64, 64:90, 0].min() > 0.29, "the black of its empty part shows"


@pytest.mark.graphics
def test_the_layers_keep_their_detail_and_cliffs_their_colour(terrain):
    terrain.settings.palette.parallax = False
    terrain.world.landscape = karst.Landscape.from_heightmap(
        np.tile(np.interp(np.arange(65), (40, 48), (0, -40)), (65, 1)), size=128, detail=0
    ).replace(water=False)
    before = seen_from_above(terrain)
    drape(terrain, "Grey", np.full((2, 2, 4), (137, 137, 137, 255), np.uint8), (-99, -99, 99, 99))
    after = seen_from_above(terrain)
    level, cliff = np.s_[40:90, 30:70], np.s_[40:90, 86:90]
    assert after[level].mean(axis=(0, 1)) == pytest.approx(0.25 * terrain.settings.photo.brightness, rel=0.2)
    assert np.corrcoef(before[level][..., 1].ravel(), after[level][..., 1].ravel())[0, 1] > 0.9
    assert np.median(np.abs(after - before)[cliff]) < 1e-4  # some pixels catch light from the tinted ground


def test_it_costs_one_image_and_sliders_build_nothing(bpy, terrain):
    obj, photo = terrain.object, terrain.settings.photo
    plain = images_of(obj)
    drape_quarters(terrain)
    drape_quarters(terrain)
    assert [image.name for image in images_of(obj) if image not in plain] == ["Quarters"]
    for tree in trees_of(obj):
        tree.nodes[0]["is_untouched"] = True
    photo.strength, photo.center, photo.steepest, photo.layers[1] = 0.5, (3, 4), 1, False
    assert all(tree.nodes[0].get("is_untouched") for tree in trees_of(obj))
    remove_photo(obj)
    assert images_of(obj) == plain and not any(image.name.startswith("Quarters") for image in bpy.data.images)


def test_it_survives_undo_duplication_and_append(bpy, terrain, tmp_path):
    make_plain(terrain)
    bpy.ops.ed.undo_push()
    drape_quarters(terrain)
    bpy.ops.ed.undo_push()
    remove_photo(terrain.object)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert has_the_quarters(terrain.object)
    terrain.object.select_set(True)
    bpy.context.view_layer.objects.active = terrain.object
    bpy.ops.object.duplicate()
    remove_photo(bpy.context.object)
    assert bpy.context.object != terrain.object and has_the_quarters(terrain.object)
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "a.blend"))
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    bpy.ops.wm.append(directory=f"{path}/Object/", filename="Terrain")
    assert has_the_quarters(karst.terrains()[0].object)


def test_a_stored_photo_opens_as_it_was(bpy):
    bpy.ops.wm.open_mainfile(filepath=str(WORLDS / "version-2-photo.blend"))
    obj = karst.terrains()[0].object
    photo = obj.karst.photo
    assert has_the_quarters(obj) and (*photo.center, *photo.size) == (12, 12, 64, 48)
    assert (photo.strength, photo.brightness, photo.steepest, photo.edge_fade) == (0.75, 1.5, 1, 0.125)
    assert photo.layers[:4] == (True, False, True, True)


def test_any_image_can_stand_in_and_a_missing_one_is_no_photo(bpy, terrain, tmp_path):
    Image.fromarray(QUARTERS[:3, None, :3]).save(path := tmp_path / "own.tif")
    terrain.settings.photo.image = image = bpy.data.images.load(str(path))
    assert image in images_of(terrain.object)
    assert np.array_equal(Image.open(io.BytesIO(photo_file(image))), QUARTERS[:3, None])
    path.unlink()
    image.reload()
    assert image not in images_of(terrain.object)


def test_bad_pixels_and_boxes_are_refused(terrain):
    good = np.zeros((2, 2, 4), np.uint8)
    for pixels, box, words in (
        (good[..., :3], BOX, "RGBA bytes"),
        (np.zeros((1, 8193, 4), np.uint8), BOX, "8,192 a side"),
        (good, (5, 0, 1, 9), "cannot cover"),
        (good, (0, 0, np.nan, 9), "cannot cover"),
    ):
        with pytest.raises(karst.KarstError, match=words):
            drape(terrain, "Bad", pixels, box)
    assert terrain.settings.photo.image is None
