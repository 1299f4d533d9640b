import numpy as np
import pytest
from PIL import Image

import karst
from karst.core.base.steps import finished
from karst.core.base.units import PALETTE_SIZE
from karst.core.settings import layers as layer_numbers
from karst.scene.api.creation import apply_preset
from karst.scene.api.texture_sets import adding_layer
from karst.scene.materials import palette
from karst.scene.materials.built_in_layers import SOURCES
from karst.scene.materials.preset_layers import match_preset
from karst.shaders.graph.library import trees_within
from karst.shaders.image_cache import built_in_name


def material_of(terrain):
    terrain.build((0, 0, 0))
    return terrain.chunk_objects()[0].data.materials[0]


def nodes_of(material):
    return [node for tree in trees_within(material.node_tree) for node in tree.nodes]


def layer_maps_of(material):
    return [node for node in nodes_of(material) if node.type == "TEX_IMAGE" and "Far Maps" not in node.id_data.name]


def test_a_palette_pays_only_for_what_it_uses(terrain):
    material, settings = material_of(terrain), terrain.settings.palette
    counts = [len(nodes_of(material))]
    for owner, name, value in (
        (settings, "parallax", False),
        (settings, "triplanar", False),
        (settings.layers[0], "source", "images"),
    ):
        setattr(owner, name, value)
        counts.append(len(nodes_of(material)))
    assert counts == sorted(set(counts), reverse=True)


def test_sliders_neither_remesh_nor_rebuild(terrain):
    material, settings = material_of(terrain), terrain.settings.palette

    def identity():
        return [node.as_pointer() for node in nodes_of(material)], [
            obj.data["karst_stamp"] for obj in terrain.chunk_objects()
        ]

    def values():
        return [
            str(np.array(node.outputs[0].default_value)) for node in nodes_of(material) if node.type in ("VALUE", "RGB")
        ]

    before = identity()
    for owner in settings, settings.layers[1]:
        for each in owner.bl_rna.properties:
            if each.type == "FLOAT" and each.identifier != "colour":
                held = values()
                setattr(owner, each.identifier, np.multiply(getattr(owner, each.identifier), 0.5) + 0.01)
                assert values() != held, each.identifier
    assert not terrain.tick((0, 0, 0)) and identity() == before


@pytest.mark.slow
def test_32_layers_need_at_most_12_images_a_material(bpy, terrain):
    for number in range(6, 32):
        palette.add_layer(terrain.object, source="rock")
        terrain.world.paint([(number % 6 * 3, number // 6 * 3, 0)], 3, number)
    with pytest.raises(RuntimeError, match="32 layers"):
        bpy.ops.karst.add_layer()
    terrain.build((0, 0, 0))
    materials = {material for obj in terrain.chunk_objects() for material in obj.data.materials}
    assert len(materials) > 4 and max(len(layer_maps_of(each)) for each in materials) == 12


def test_reordering_and_removing_layers_keeps_paint_right(bpy, terrain):
    for x, number in (0, 4), (30, 5):
        terrain.world.paint([(x, 0, 0)], 9, number)
    settings = terrain.settings.palette

    def names():
        return [
            next(layer.name for layer in settings.layers if layer.number == n)
            for n in terrain.world.material_at([(0, 0, 0), (30, 0, 0)])
        ]

    settings.active = 5
    bpy.ops.karst.move_layer(direction="UP")
    assert settings.layers[4].name == "Cobbles" and names() == ["Dirt", "Cobbles"]
    settings.active = 5
    bpy.ops.karst.remove_layer()
    bpy.ops.karst.add_layer()
    assert names() == ["Grass", "Cobbles"]


@pytest.mark.parametrize(
    ("files", "directx"),
    [
        (
            "Rock058_1K-JPG_Color.jpg Rock058_1K-JPG_NormalGL.jpg Rock058_1K-JPG_Roughness.jpg "
            "Rock058_1K-JPG_AmbientOcclusion.jpg "
            "Rock058_1K-JPG_Displacement.jpg Rock058_1K-JPG_NormalDX.jpg Rock058.png",
            False,
        ),
        (
            "rough_wood_diff_1k.jpg rough_wood_nor_dx_1k.png rough_wood_rough_1k.JPG "
            "rough_wood_ao_1k.jpg rough_wood_disp_1k.png rough_wood_arm_1k.jpg",
            True,
        ),
    ],
)
def test_a_folder_of_maps_becomes_a_layer(bpy, terrain, tmp_path, files, directx):
    for number, name in enumerate(files.split()):
        Image.new("RGB", (4 << (number % 3), 8), (30 * number + 30,) * 3).save(tmp_path / name)
    bpy.ops.karst.add_layer_from_folder(directory=str(tmp_path))
    layer = terrain.settings.palette.layers[-1]
    assert [getattr(layer, f"{name}_map").name for name in palette.MAPS] == files.split()[:5]
    assert (layer.normal_format == "directx") == directx
    assert np.rint(np.multiply([*layer.packed_colour.pixels[:4], *layer.packed_surface.pixels[:4]], 255)).tolist() == [
        30,
        30,
        30,
        150,
        60,
        60,
        120,
        90,
    ]


def test_a_16_bit_map_is_read_as_stored(bpy, terrain, tmp_path):
    Image.fromarray(np.full((4, 4), 64 * 257, np.uint16)).save(tmp_path / "map.png")
    image = bpy.data.images.load(str(tmp_path / "map.png"))
    layer = palette.add_layer(terrain.object, albedo_map=image, height_map=image)
    assert np.multiply(layer.packed_colour.pixels[:4], 255) == pytest.approx([64] * 4, abs=0.6)


def test_the_reference_textures_are_recognised(terrain, reference):
    for folder in (reference / "textures").iterdir():
        layer = finished(adding_layer(terrain.object, folder))
        assert layer.albedo_map and layer.normal_map and layer.roughness_map and layer.has_heights


def test_a_set_that_is_named_from_the_working_folder_keeps_its_whole_path(terrain, tmp_path, monkeypatch):
    (tmp_path / "moss").mkdir()
    Image.new("RGB", (4, 4)).save(tmp_path / "moss" / "albedo.png")
    monkeypatch.chdir(tmp_path)
    layer = finished(adding_layer(terrain.object, "moss"))
    assert layer.albedo_map.filepath == str(tmp_path / "moss" / "albedo.png")


def test_a_missing_image_is_named_and_never_reaches_a_shader(bpy, terrain, tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "moss.png")
    image = bpy.data.images.load(str(tmp_path / "moss.png"))
    (tmp_path / "moss.png").unlink()
    layer = terrain.settings.palette.layers[0]
    layer.source, layer.albedo_map = "images", image
    assert palette.missing_images(layer) == ["moss.png"]
    assert all(node.image.packed_file for node in layer_maps_of(material_of(terrain)))


@pytest.mark.parametrize("name", ["grass", "rock", "sand", "snow", "dirt", "cobbles", "limestone", "silt"])
def test_built_in_maps_tile(name):
    from karst.shaders.textures.layer_maps import generated_maps

    for values in generated_maps(name).values():
        for axis in 0, 1:
            steps = np.abs(values - np.roll(values, 1, axis)).mean(axis=(1 - axis, 2))
            assert steps[0] <= 1.2 * steps[1:].max()


def looks_of(layers):
    names = "name", "number", "source", "scale", "two_scales", "variation", "packed_colour", "packed_surface"
    return [([getattr(layer, name) for name in names], layer.tint[:], layer.colour[:]) for layer in layers]


def test_the_numbers_that_presets_name_are_those_of_the_built_in_layers():
    numbers = {name.lower(): number for name, number in vars(layer_numbers).items() if name.isupper()}
    assert numbers["hardpan"] == 19
    assert {name: SOURCES.index(name) for name in numbers} == numbers


def test_the_karst_preset_swaps_in_limestone_and_silt_and_others_swap_them_out(terrain):
    layers = terrain.settings.palette.layers
    match_preset(terrain.object, "badlands")
    before = looks_of(layers)
    match_preset(terrain.object, "karst")
    assert [layer.source for layer in layers] == ["meadow", "limestone", "sand", "snow", "silt", "cobbles"]
    limestone, silt = layers["Limestone"], layers["Silt"]
    assert (limestone.number, silt.number) == (1, 4) and limestone.scale != 11
    assert limestone.tint[:] == silt.tint[:] == (1, 1, 1) and layers["Meadow"].tint.g > layers["Meadow"].tint.r
    assert limestone.colour.b > 2 * silt.colour.b
    assert built_in_name(limestone.packed_colour) == "limestone" and built_in_name(silt.packed_surface) == "silt"
    match_preset(terrain.object, "badlands")
    assert looks_of(layers) == before


@pytest.mark.parametrize(
    "change", [("scale", 20), ("tint", (1, 0.5, 0.5)), ("colour", (1, 0, 0)), ("roughness", 0.5), ("name", "Mine")]
)
@pytest.mark.parametrize(("first", "second", "kept"), [("hills", "karst", "rock"), ("karst", "hills", "limestone")])
def test_a_changed_layer_keeps_its_maps_under_another_preset(terrain, change, first, second, kept):
    layers = terrain.settings.palette.layers
    match_preset(terrain.object, first)
    setattr(layers[1], *change)
    floor = layers[4].source
    match_preset(terrain.object, second)
    assert layers[1].source == kept and layers[4].source != floor


def test_a_road_in_limestone_country_takes_its_silt_and_adds_no_layer(bpy, terrain):
    layers = terrain.settings.palette.layers
    match_preset(terrain.object, "karst")
    before = looks_of(layers)
    bpy.ops.karst.draw_curve(mode="road", points=[{"name": "", "co": (x, 0, 0)} for x in (0, 40)])
    assert terrain.settings.shapes[0].layer == layers["Silt"].number
    assert looks_of(layers) == before


def test_limestone_that_the_user_chose_outlasts_a_preset(terrain):
    layer = terrain.settings.palette.layers["Rock"]
    layer.source = "limestone"
    match_preset(terrain.object, "hills")
    assert layer.source == "limestone"
    sources = layer.bl_rna.properties["source"].enum_items
    assert [sources[name].value for name in ("rock", "gravel", "limestone", "silt")] == [2, 7, 8, 9], "files store them"


def test_shared_groups_are_named_and_tidy(bpy, terrain):
    material_of(terrain)
    for name in "Karst Palette", "Karst Triplanar", "Karst Parallax", "Karst Dither Clip":
        tree = bpy.data.node_groups[name]
        assert len({tuple(node.location) for node in tree.nodes}) == len(tree.nodes)
        assert all(link.from_node.location.x < link.to_node.location.x for link in tree.links)


def test_converted_meshes_outlive_the_add_on(bpy, terrain, tmp_path):
    terrain.build((0, 0, 0))
    triangles = terrain.stats()["triangles"]
    bpy.ops.karst.convert_to_mesh()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    karst.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    meshes = [obj.data for obj in bpy.context.scene.objects if obj.type == "MESH"]
    assert sum(len(mesh.polygons) for mesh in meshes) == triangles
    assert all(node.image.size[0] for node in nodes_of(meshes[0].materials[0]) if node.type == "TEX_IMAGE")


def test_a_full_palette_keeps_the_presets_rules_for_the_layers_that_it_has(bpy):
    terrain = karst.add_terrain("valley")
    rules = len(terrain.settings.landscape.biomes.rules)
    while len(terrain.settings.palette.layers) < PALETTE_SIZE:
        palette.new_layer(terrain.settings.palette, "Mine")
    apply_preset(terrain.object, "valley")
    assert len(terrain.settings.landscape.biomes.rules) == rules
