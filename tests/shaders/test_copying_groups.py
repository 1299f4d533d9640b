from paths import WORLDS

import karst
from karst.scene.materials.materials import Materials
from karst.shaders.graph import copying
from karst.shaders.graph.library import trees_within


def contents(tree):
    """All that decides how a tree shades, with each group that it calls written out in its place."""

    def value(socket):
        held = getattr(socket, "default_value", None)
        return tuple(held) if hasattr(held, "__len__") else held

    def described(node):
        inner = contents(node.node_tree) if node.type == "GROUP" else None
        options = [getattr(node, name, None) for name in ("operation", "attribute_name", "image")]
        return node.bl_idname, options, [value(socket) for socket in (*node.inputs, *node.outputs)], inner

    def end(socket):
        return socket.node.name, socket.name

    links = sorted((end(link.from_socket), end(link.to_socket)) for link in tree.links)
    return {node.name: described(node) for node in tree.nodes}, links


def layers_read_by(material):
    nodes = (node for tree in trees_within(material.node_tree) for node in tree.nodes if node.type == "ATTRIBUTE")
    return {int(node.attribute_name[12:]) for node in nodes if node.attribute_name.startswith("karst_layer_")}


def test_a_copied_group_is_the_same_as_a_built_one(bpy, terrain, monkeypatch):
    palette = terrain.settings.palette
    palette.parallax = True
    for number, layer in enumerate(palette.layers):
        layer.tint = 0.1 * number, 0.5, 0.5
        layer.scale = 2 + number
        layer.parallax_depth = 0.01 + 0.01 * number
    Materials(terrain.object).ground((0, 1))
    copies = []
    copy_original = copying.copy_original
    target = "karst.scene.materials.owned_blocks.copy_original"
    monkeypatch.setattr(target, lambda *given: copies.append(copy_original(*given)) or copies[-1])
    material = Materials(terrain.object).ground((2, 3))
    assert any(copy and copy.name.startswith("Karst Palette") for copy in copies)
    assert layers_read_by(material) == {2, 3}
    copied = contents(material.node_tree)

    bpy.data.batch_remove([material, *filter(None, copies)])
    monkeypatch.setattr(target, lambda *_: None)
    assert contents(Materials(terrain.object).ground((2, 3)).node_tree) == copied


def test_an_original_that_a_user_has_cut_down_is_not_copied(terrain):
    first = Materials(terrain.object).palette_group((0, 1))
    count = len(first.nodes)
    first.nodes.remove(next(node for node in first.nodes if node.type == "MATH"))
    assert len(Materials(terrain.object).palette_group((2, 3)).nodes) == count


def test_the_materials_of_the_first_release_read_the_layers_that_are_painted(bpy):
    bpy.ops.wm.open_mainfile(filepath=str(WORLDS / "version-1.blend"))
    (terrain,) = karst.terrains()
    terrain.settings.view_distance = 40
    terrain.build((0, 0, 10))
    for obj in terrain.chunk_objects():
        present = {int(name[12:]) for name in obj.data.attributes.keys() if name.startswith("karst_layer_")}  # noqa: SIM118
        assert present and present <= set().union(*map(layers_read_by, obj.data.materials))
