import numpy as np
import pytest
from pictures import EEVEE, aim, render

from karst.core.models.library import crown_colour, models_of, surfaces_of
from karst.core.settings.scatter_kinds import BUILT_IN, LODS, SCATTER_KINDS
from karst.scene.display.model_meshes import write_models
from karst.scene.materials.albedos import ground_albedos
from karst.scene.materials.materials import Materials
from karst.scene.materials.palette import repair_palette
from karst.scene.materials.plants import canopy_material, plant_materials

FAR_ABOVE = 500  # the terrain, which then stays out of the picture
OPEN_AIR = [kind for kind in BUILT_IN if SCATTER_KINDS[kind].surface == "ground"]
GREEN, RED = (0.1, 0.15, 0.03), (0.3, 0.08, 0.03)


@pytest.fixture
def owner(bpy, terrain):
    bpy.context.scene.camera.data.clip_end = 100
    terrain.settings.material = bpy.data.materials["Material"]  # the palette's own take long to compile
    terrain.settings.view_distance = 50
    return terrain.settings.id_data


def set_values(mesh, name, kind, values):
    field = {"FLOAT_VECTOR": "vector", "FLOAT_COLOR": "color"}.get(kind, "value")
    mesh.attributes.new(name, kind, "POINT").data.foreach_set(field, np.ravel(values).tolist())


def link(bpy, mesh):
    obj = bpy.data.objects.new(mesh.name, mesh)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def picking_group(bpy, source):
    """Puts the model that each point's `model` names on that point."""
    tree = bpy.data.node_groups.new("Pick", "GeometryNodeTree")
    for side in "INPUT", "OUTPUT":
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = "ObjectInfo", "SplitToInstances", "InstanceOnPoints"
    info, split, place = (tree.nodes.new(f"GeometryNode{kind}") for kind in kinds)
    info.inputs[0].default_value, split.domain, place.inputs["Pick Instance"].default_value = source, "FACE", True
    for name, target in ("karst_model", split.inputs["Group ID"]), ("model", place.inputs["Instance Index"]):
        named = tree.nodes.new("GeometryNodeInputNamedAttribute")
        named.data_type, named.inputs[0].default_value = "INT", name
        tree.links.new(named.outputs[0], target)
    tree.links.new(info.outputs["Geometry"], split.inputs[0])
    tree.links.new(split.outputs[0], place.inputs["Instance"])
    tree.links.new(tree.nodes.new("NodeGroupInput").outputs[0], place.inputs[0])
    tree.links.new(place.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    return tree


def plant(bpy, owner, kind, cells, lod=0, tint=0.5, ground=GREEN, columns=4):
    """Instances in some cells of a row that `look` frames, each scaled to fit."""
    models = bpy.data.meshes.new(kind)
    write_models(models, kind)
    for material in plant_materials(owner, kind):
        models.materials.append(material)
    size, count = 1.1 * max(SCATTER_KINDS[kind].height, 2.6 * SCATTER_KINDS[kind].crown), len(cells)
    points = bpy.data.meshes.new("Points")
    places = [(cell % columns - columns / 2 + 0.5, 0, cell // columns - columns / 2 + 0.08) for cell in cells]
    points.from_pydata((np.array(places) * size).tolist(), [], [])
    set_values(points, "model", "INT", np.broadcast_to(lod, count))
    set_values(points, "karst_tint", "FLOAT", np.broadcast_to(tint, count))
    set_values(points, "karst_ground", "FLOAT_VECTOR", np.broadcast_to(ground, (count, 3)))
    obj = link(bpy, points)
    obj.location.z, obj.scale = FAR_ABOVE, (1 / size,) * 3
    obj.modifiers.new("Pick", "NODES").node_group = picking_group(bpy, bpy.data.objects.new(kind, models))


def look(engine="CYCLES", size=192, columns=4):
    """The mean colour and the cover of each cell of a square, row by row from the bottom left."""
    aim((0, -20, FAR_ABOVE), (0, 0, FAR_ABOVE), columns)
    cells = render(engine, size, light=1.0)[::-1].reshape(columns, size // columns, columns, size // columns, 4)
    sums = cells.mean(axis=(1, 3)).reshape(-1, 4)
    return sums[:, :3] / np.maximum(sums[:, 3:], 1e-9), sums[:, 3]


@pytest.mark.parametrize("kind", ["spruce", "palm", "stones", "column"])
def test_a_mesh_holds_every_model_of_its_kind(bpy, kind):
    mesh = bpy.data.meshes.new("Models")
    write_models(mesh, "grass")
    write_models(mesh, kind)
    models = [model for levels in models_of(kind) for model in levels]
    numbers, slots = (
        np.array([each.value for each in mesh.attributes[name].data]) for name in ("karst_model", "material_index")
    )
    assert np.bincount(numbers).tolist() == [len(model.triangles) for model in models]
    assert np.array_equal(np.take(surfaces_of(kind), slots), np.concatenate([model.surfaces for model in models]))
    assert np.allclose(mesh.corner_normals[0].vector, models[0].normals[models[0].triangles[0, 0]], atol=1e-3)
    assert mesh.color_attributes.active_color.name == "Color" and mesh.uv_layers.active
    assert mesh.attributes["karst_sway"].domain == "POINT"
    assert not mesh.validate()


@pytest.mark.parametrize("engine", ["CYCLES", pytest.param(EEVEE, marks=[pytest.mark.graphics, pytest.mark.slow])])
def test_open_air_kinds_show_in_their_own_colours(bpy, owner, engine):
    for cell, kind in enumerate(OPEN_AIR):
        plant(bpy, owner, kind, [cell], lod=1, columns=5)
    colours, covers = (each[: len(OPEN_AIR)] for each in look(engine, 240, columns=5))
    red, green, blue = colours.T
    assert covers.min() > 0.01 and green.min() > 0.015
    assert (blue < 1.1 * green).all(), "magenta"
    leafy = [
        OPEN_AIR.index(kind) for kind in ("pine", "spruce", "broadleaf", "birch", "palm", "shrub", "grass", "fern")
    ]
    assert (green > 1.1 * red)[leafy].all()


@pytest.mark.parametrize("engine", ["CYCLES", pytest.param(EEVEE, marks=[pytest.mark.graphics, pytest.mark.slow])])
def test_grass_and_the_feet_of_plants_and_boulders_follow_the_ground(bpy, owner, engine):
    for row, kind in enumerate(("grass", "cactus", "boulder", "stones")):
        plant(bpy, owner, kind, [4 * row], lod=1)
        plant(bpy, owner, kind, [4 * row + 1], lod=1, ground=RED)
    red, green, _ = look(engine)[0].reshape(4, 4, 3)[:, :2].T
    grass, cactus, boulder, stones = (red[1] / green[1]) / (red[0] / green[0])
    assert red[1, 0] > 2.5 * green[1, 0]
    assert 1.05 < cactus < grass / 2 and 1.05 < boulder < grass / 2
    assert stones == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("engine", ["CYCLES", pytest.param(EEVEE, marks=[pytest.mark.graphics, pytest.mark.slow])])
def test_each_tree_has_its_own_hue(bpy, owner, engine):
    plant(bpy, owner, "birch", [14, 15], lod=1, tint=[0.03, 0.95])
    red, green, _ = look(engine)[0].T
    assert red[15] / green[15] > 1.1 * red[14] / green[14]


@pytest.mark.parametrize("engine", ["CYCLES", pytest.param(EEVEE, marks=[pytest.mark.graphics, pytest.mark.slow])])
def test_dripstones_are_honey_coloured_and_rubble_follows_the_rock_layer(bpy, owner, engine):
    for cell, kind in zip((4, 5, 6, 7), ("stalactite", "stalagmite", "column", "rubble"), strict=True):
        plant(bpy, owner, kind, [cell], lod=1)
    owner.karst.palette.layers["Rock"].tint = 0.5, 1, 2
    colours, covers = look(engine, size=96)
    red, green, blue = colours[4:8].T
    assert covers[4:8].min() > 0.05
    assert (red[:3] > 1.1 * green[:3]).all() and (green[:3] > 1.2 * blue[:3]).all()
    assert blue[3] > 1.5 * red[3]


def test_sources_keep_the_numbers_that_files_store(terrain):
    terrain.add_scatter("stones")
    sources = terrain.settings.scatter_rules[0].bl_rna.properties["source"].enum_items
    assert [sources[name].value for name in ("pine", "stones", "own", "stalactite", "rubble")] == [0, 12, 13, 14, 17]


def test_trees_keep_their_mass_and_colour_at_every_level(bpy, owner):
    for row, kind in enumerate(("pine", "spruce", "broadleaf", "birch")):
        plant(bpy, owner, kind, range(row * LODS, (row + 1) * LODS), lod=range(LODS))
    colours, covers = look(size=384)
    greens, covers = colours[:, 1].reshape(4, LODS), covers.reshape(4, LODS)
    assert np.allclose(covers / covers[:, :1], 1, atol=0.3)
    assert np.allclose(greens / greens[:, :1], 1, atol=0.3)


def test_rocks_follow_the_rock_layer(bpy, owner):
    plant(bpy, owner, "boulder", [5])
    rule, layers = owner.karst.landscape.biomes.rock, owner.karst.palette.layers
    grey = look(size=64)[0][5]
    layers["Rock"].tint = 1.5, 1, 0.5
    assert np.allclose(look(size=64)[0][5] / grey, (1.5, 1, 0.5), rtol=0.15)
    rule.layer = layers["Snow"].number
    assert look(size=64)[0][5].min() > 2.5 * grey.max()


def test_ground_albedos_follow_maps_and_tints(owner):
    layers = owner.karst.palette.layers
    before = ground_albedos(owner)
    assert set(before) == {layer.number for layer in layers}
    assert np.argmax(before[layers["Grass"].number]) == 1 and min(before[layers["Snow"].number]) > 0.7
    layers["Sand"].tint = 0.5, 1, 0.25
    sand = layers["Sand"].number
    assert np.allclose(np.divide(ground_albedos(owner)[sand], before[sand]), (0.5, 1, 0.25))


@pytest.mark.parametrize("repair", [repair_palette, lambda obj: [plant_materials(obj, kind) for kind in BUILT_IN]])
def test_materials_are_shared_and_mended_when_their_parts_are_deleted(bpy, owner, repair):
    def parts():
        materials = {material for kind in BUILT_IN for material in plant_materials(owner, kind)}
        return materials, [node for material in materials for node in material.node_tree.nodes]

    materials, nodes = parts()
    assert len(materials) == 6
    images = {node.image for node in nodes if node.type == "TEX_IMAGE"}
    assert len(images) == 2
    bpy.data.batch_remove([*images, Materials(owner).rock_look(), Materials(owner).grass_look()])
    repair(owner)
    nodes = [node for material in materials for node in material.node_tree.nodes]
    assert all(node.image.size[0] for node in nodes if node.type == "TEX_IMAGE")
    assert all(node.node_tree for node in nodes if node.type == "GROUP")
    assert parts()[0] == materials
    bpy.data.batch_remove(materials)
    assert len(parts()[0]) == 6


def test_the_canopy_is_as_opaque_as_its_cover(bpy, owner):
    shares = 0, 0.3, 0.7, 1
    corners = [(x + 100 * at - 200, y, FAR_ABOVE) for at in range(4) for x in (0, 100) for y in (-200, 200)]
    mesh = bpy.data.meshes.new("Canopy")
    mesh.from_pydata(corners, [], [(at, at + 2, at + 3, at + 1) for at in range(0, 16, 4)])
    set_values(mesh, "karst_position", "FLOAT_VECTOR", corners)
    set_values(mesh, "karst_cover", "FLOAT", np.repeat(shares, 4))
    set_values(mesh, "Color", "FLOAT_COLOR", np.tile([*crown_colour("spruce"), 1], 16))
    mesh.materials.append(canopy_material(owner))
    link(bpy, mesh)
    aim((0, -0.01, FAR_ABOVE + 50), (0, 0, FAR_ABOVE), 400)
    picture = render("CYCLES", 128, light=1.0)
    assert np.allclose(picture[..., 3].reshape(128, 4, 32).mean(axis=(0, 2)), shares, atol=0.07)
    assert 0.4 < picture[:, 96:, 1].mean() / crown_colour("spruce")[1] < 1
