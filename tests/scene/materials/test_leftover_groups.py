"""Each save drops one level of the node groups that nothing uses, so a layer's groups outlast its materials."""

import pytest

import karst


def images_by_group(bpy):
    nodes = ((group, node) for group in bpy.data.node_groups for node in group.nodes)
    return {group.session_uid: node.image and node.image.name for group, node in nodes if node.type == "TEX_IMAGE"}


def reopened_until_gone(bpy, path, role):
    for _ in range(5):
        bpy.ops.wm.save_as_mainfile(filepath=path)
        bpy.ops.wm.open_mainfile(filepath=path)
        if not any(group.get("karst_role") == role for group in bpy.data.node_groups):
            return karst.terrains()[0]
    pytest.fail(f"{role} is still in use")


@pytest.mark.parametrize("gone", ["palette (0, 6)", "layer 6"])
def test_the_timer_gives_no_old_group_a_new_image(bpy, terrain, tmp_path, gone):
    """An undo would free that image and leave the group as it is, which crashes Blender."""
    from karst.scene.materials.materials import Materials
    from karst.scene.materials.palette import add_layer, remove_layer

    layer = add_layer(terrain.object, source="snow", number=6)
    Materials(terrain.object).ground((0, 6))
    remove_layer(terrain.object, layer)
    terrain = reopened_until_gone(bpy, str(tmp_path / "a.blend"), gone)
    assert any(group.get("karst_role") == "colour 6" for group in bpy.data.node_groups)
    bpy.ops.ed.undo_push()
    add_layer(terrain.object, source="gravel", number=6)
    terrain.world.paint([(0, 0, 0)], 20, 6)
    bpy.ops.ed.undo_push()
    pushed = images_by_group(bpy)
    while terrain.tick((0, 0, 0)):
        pass
    assert pushed.items() <= images_by_group(bpy).items()
    bpy.ops.ed.undo()
    assert not any("gravel" in name for name in images_by_group(bpy).values())
