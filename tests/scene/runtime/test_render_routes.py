"""A terrain renders wherever an ordinary mesh would, as it is on that frame, or the render stops."""

import numpy as np
import pytest
from objects import box, linked, new_object

import karst
from karst.core.chunks.cpu_builder import ChunkBuilder
from karst.core.streaming import view_limits

pytestmark = pytest.mark.slow
FAR = 5000, 0, 0  # beyond the view distance, so that only a build for the right place passes


@pytest.fixture
def pictures(bpy, terrain):
    import pictures

    terrain.settings.view_distance, terrain.settings.render_detail = 40, 1
    terrain.settings.palette.parallax = terrain.settings.palette.triplanar = False
    for layer in terrain.settings.palette.layers:
        layer.source, layer.variation = "images", 0
    pictures.aim((0, 0, 30), (0, 0, 0), 32)
    return pictures


@pytest.fixture
def land(bpy, terrain, pictures):
    """A collection in no scene, whose terrain has a hole through to the sky around (8, 8)."""
    terrain.world.sculpt("dig", [(8, 8, 0), (8, 8, -14)], 7)
    bpy.context.scene.camera.data.clip_end = 35
    collection = bpy.data.collections.new("Land")
    collection.use_fake_user = True
    collection.objects.link(terrain.object)
    bpy.context.scene.collection.children.link(collection)
    for other in set(terrain.object.users_collection) - {collection}:
        other.objects.unlink(terrain.object)
    bpy.context.scene.collection.children.unlink(collection)
    return collection


def quarters(picture):
    """The ground's cover in the middle of each quarter: north-west, north-east, south-west, south-east."""
    size = len(picture)
    return picture[size // 4 :: size // 2, size // 4 :: size // 2, 3].round().ravel().tolist()


def instance(bpy, collection, within=None, **transform):
    return new_object(bpy, within=within, instance_type="COLLECTION", instance_collection=collection, **transform)


def as_child(bpy, land):
    bpy.context.scene.collection.children.link(land)


def as_instance(bpy, land):
    instance(bpy, land)


def as_nested_instance(bpy, land):
    outer = bpy.data.collections.new("Outer")
    instance(bpy, land, within=outer, location=FAR)
    instance(bpy, outer, location=np.negative(FAR))


def as_instance_of_an_excluded_collection(bpy, land):
    as_child(bpy, land)
    bpy.context.view_layer.layer_collection.children[land.name].exclude = True
    instance(bpy, land)


def as_instance_beside_the_original(bpy, land):
    as_child(bpy, land)
    instance(bpy, land, location=FAR)
    bpy.context.scene.camera.location.x += FAR[0]


def as_background(bpy, land):
    bpy.context.scene.background_set = bpy.data.scenes.new("Set")
    bpy.context.scene.background_set.collection.children.link(land)


def as_override(bpy, land):
    """As Blender's own command does, it overrides a collection that an empty instances."""
    instancer = new_object(bpy, None, instance_type="COLLECTION", instance_collection=land)
    land.override_hierarchy_create(bpy.context.scene, bpy.context.view_layer, reference=instancer)
    bpy.data.objects.remove(instancer)
    assert bpy.context.scene.objects["Terrain"].override_library


def on_a_vertex(bpy, land):
    points = bpy.data.meshes.new("Points")
    points.vertices.add(1)
    points.vertices[0].co = FAR
    as_child(bpy, land)
    land.objects["Terrain"].parent = new_object(bpy, points, instance_type="VERTS")
    bpy.context.scene.camera.location.x += FAR[0]


def through_nodes(kind, realized):
    def use(bpy, land):
        tree = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
        tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
        info = tree.nodes.new(f"GeometryNode{kind}Info")
        info.inputs[0].default_value = land if kind == "Collection" else land.objects["Terrain"]
        result = info.outputs["Instances" if kind == "Collection" else "Geometry"]
        if realized:
            realize = tree.nodes.new("GeometryNodeRealizeInstances")
            tree.links.new(result, realize.inputs[0])
            result = realize.outputs[0]
        tree.links.new(result, tree.nodes.new("NodeGroupOutput").inputs[0])
        new_object(bpy, bpy.data.meshes.new("Host")).modifiers.new("Nodes", "NODES").node_group = tree

    use.__name__ = f"through_{kind.lower()}_info{'_realized' * realized}"
    return use


LOCAL_ROUTES = [
    as_child,
    as_instance,
    as_nested_instance,
    as_instance_of_an_excluded_collection,
    as_instance_beside_the_original,
    as_background,
    on_a_vertex,
    *(through_nodes(kind, realized) for kind in ("Collection", "Object") for realized in (False, True)),
]


@pytest.mark.parametrize("route", LOCAL_ROUTES)
def test_a_terrain_renders_by_every_route(bpy, land, pictures, route):
    route(bpy, land)
    assert quarters(pictures.render("CYCLES", 16)) == [1, 0, 1, 1]


@pytest.mark.parametrize("route", [as_child, as_instance, as_background, as_override])
def test_a_linked_terrain_renders(bpy, land, pictures, route, tmp_path):
    route(bpy, linked(bpy, land, tmp_path))
    assert quarters(pictures.render("CYCLES", 16)) == [1, 0, 1, 1]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert not any(mesh.vertices for mesh in bpy.data.meshes)
    assert quarters(pictures.render("CYCLES", 16)) == [1, 0, 1, 1]


def test_a_linked_scene_renders(bpy, land, pictures, tmp_path):
    as_child(bpy, land)
    pictures.render("CYCLES", 16)
    bpy.context.scene.name, bpy.context.scene.render.filepath = "Shot", str(tmp_path / "shot.exr")
    linked(bpy, bpy.context.scene, tmp_path)
    bpy.ops.render.render(write_still=True, scene="Shot")
    assert quarters(pictures.read(tmp_path / "shot.exr")) == [1, 0, 1, 1]


@pytest.mark.graphics
def test_an_instance_renders_turned_in_eevee(bpy, land, pictures):
    instance(bpy, land, rotation_euler=(0, 0, np.pi))
    assert quarters(pictures.render(size=16)) == [1, 1, 0, 1]


def test_a_scene_strip_is_built_for_its_own_camera(bpy, land, pictures, tmp_path):
    as_child(bpy, land)
    shot = bpy.context.scene
    pictures.render("CYCLES", 16)
    camera = new_object(bpy, shot.camera.data, location=shot.camera.location)
    shot.camera.location.x = FAR[0]
    edit = bpy.data.scenes.new("Edit")
    edit.sequence_editor_create().strips.new_scene("Shot", shot, 1, 1).scene_camera = camera
    edit.render.resolution_x = edit.render.resolution_y = 16
    edit.render.image_settings.color_mode, edit.render.filepath = "RGBA", str(tmp_path / "edit.png")
    bpy.ops.render.render(write_still=True, scene="Edit")
    assert quarters(pictures.read(tmp_path / "edit.png")) == [1, 0, 1, 1]


def test_a_view_layer_without_the_terrain_does_not_hide_it_from_the_next(bpy, land, pictures):
    as_child(bpy, land)
    scene, first = bpy.context.scene, bpy.context.view_layer
    scene.view_layers.new("Second").layer_collection.children["Land"].exclude = True
    scene.render.use_single_layer = False
    assert first == scene.view_layers[0] and quarters(pictures.render("CYCLES", 16)) == [1, 0, 1, 1]


@pytest.mark.parametrize("excluded_from", [0, 1])
def test_an_animation_with_a_view_layer_that_lacks_the_terrain(bpy, land, pictures, tmp_path, excluded_from):
    as_child(bpy, land)
    scene = bpy.context.scene
    scene.view_layers.new("Second")
    scene.view_layers[excluded_from].layer_collection.children["Land"].exclude = True
    assert len(frames(bpy, pictures, tmp_path)) == 2


@pytest.mark.parametrize("command", ["delete another", "copy the scene"])
def test_a_render_straight_after_a_command_that_leaves_chunks_behind(bpy, terrain, pictures, command):
    other = karst.add_terrain("flat")
    other.settings.view_distance, other.object.location.z = 30, 9
    other.build((0, 0, 0))
    if command == "copy the scene":
        bpy.ops.scene.new(type="FULL_COPY")
    else:
        bpy.data.objects.remove(other.object)
    assert pictures.render("CYCLES", 16)[..., 3].min() == 1


def test_rendering_another_scene_leaves_the_chunks_fit_for_exporters(bpy, terrain, pictures):
    terrain.build((0, 0, 0))
    other = bpy.context.scene.copy()
    for collection in other.collection.children:
        other.collection.children.unlink(collection)
    for obj in other.collection.objects:
        other.collection.objects.unlink(obj)
    other.collection.objects.link(other.camera)
    other.render.engine, other.render.resolution_percentage, other.cycles.use_denoising = "CYCLES", 1, False
    bpy.ops.render.render(scene=other.name)
    assert not any(obj.hide_render for obj in terrain.chunk_objects())


def test_a_terrain_that_is_disabled_in_viewports_keeps_its_shapes_in_place(bpy, terrain, pictures, tmp_path):
    bpy.context.scene.camera.data.clip_end, terrain.object.location = 35, (16, 16, 0)
    terrain.add_shape(box(bpy, (8, 8, 0), (4, 4, 12)), mode="subtract", wire=True)
    terrain.object.hide_viewport = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert karst.terrains()[0].world.sample([(-8, -8, -3)]) > 0
    assert quarters(pictures.render("CYCLES", 16)) == [1, 0, 1, 1]


def test_particles_which_cannot_show_a_terrain_stop_the_render(bpy, terrain, pictures, caplog):
    pictures.render("CYCLES", 16)
    settings = box(bpy).modifiers.new("Particles", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.count, settings.render_type, settings.instance_object = "HAIR", 2, "OBJECT", terrain.object
    assert bpy.ops.render.render() == {"CANCELLED"} and "use Geometry Nodes" in caplog.text


def test_an_instanced_terrain_is_left_as_the_user_had_it(bpy, terrain, land, pictures):
    as_instance_beside_the_original(bpy, land)
    pictures.render("CYCLES", 16)
    assert (terrain.object.instance_type, terrain.object.instance_collection) == ("NONE", None)
    terrain.build((0, 0, 0))
    assert {obj.parent for obj in terrain.chunk_objects()} == {terrain.object}


def keyed(owner, name, *values):
    for frame, value in enumerate(values, 1):
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)


def frames(bpy, pictures, folder, count=2, light=0.0):
    scene = bpy.context.scene
    pictures.render("CYCLES", 16, light)
    scene.frame_end, scene.render.filepath = count, str(folder / "frames" / "f")
    bpy.ops.render.render(animation=True)
    return [pictures.read(file) for file in sorted((folder / "frames").iterdir())]


def cover(pictures):
    return [picture[..., 3].mean() for picture in pictures]


@pytest.mark.parametrize("hidden", [(True, False, True), (False, True, False)])
def test_keyed_render_visibility_is_followed(bpy, terrain, pictures, tmp_path, hidden):
    keyed(terrain.object, "hide_render", *hidden)
    assert cover(frames(bpy, pictures, tmp_path, 3)) == [not each for each in hidden]


def test_keyed_ray_visibility_is_followed(bpy, terrain, pictures, tmp_path):
    keyed(terrain.object, "visible_camera", True, False)
    assert cover(frames(bpy, pictures, tmp_path)) == [1, 0]


def test_a_keyed_palette_is_followed_and_put_back(bpy, terrain, pictures, tmp_path):
    layer = terrain.settings.palette.layers[0]
    keyed(layer, "tint", (1, 0, 0), (0, 0, 1))
    bpy.context.scene.frame_set(1)
    red, blue = (each[..., :3].mean(axis=(0, 1)) for each in frames(bpy, pictures, tmp_path, light=1))
    assert red[0] > 5 * red[2] and blue[2] > 5 * blue[0] and tuple(layer.tint) == (1, 0, 0)


@pytest.mark.parametrize("motion_blur", [False, True])
def test_a_terrain_that_moves_while_its_landscape_changes(bpy, terrain, pictures, tmp_path, motion_blur):
    bpy.context.scene.camera.data.clip_end, bpy.context.scene.render.use_motion_blur = 35, motion_blur
    bpy.context.scene.render.motion_blur_shutter = 0.001
    keyed(terrain.object, "location", (0, 0, 0), (5000, 0, -50), (-5000, 0, -50), (0, 0, 0))
    keyed(terrain.settings.landscape, "base_height", 0, 50, 0, -50)
    assert cover(frames(bpy, pictures, tmp_path, 4)) == [1, 1, 0, 0]


def test_an_instanced_terrain_keeps_its_own_animation(bpy, terrain, land, pictures, tmp_path):
    as_instance(bpy, land)
    keyed(terrain.object, "location", (0, 0, 0), (-16, 0, 0), (0, -16, 0))
    assert list(map(quarters, frames(bpy, pictures, tmp_path, 3))) == [[1, 0, 1, 1], [0, 1, 1, 1], [1, 1, 1, 0]]


def test_a_driven_setting_is_followed(bpy, terrain, pictures, tmp_path):
    bpy.context.scene.camera.data.clip_end = 35
    terrain.settings.landscape.driver_add("base_height").driver.expression = "(frame - 2) * 20"
    assert cover(frames(bpy, pictures, tmp_path)) == [0, 1]


def test_a_keyed_parent_of_the_camera_is_followed(bpy, terrain, pictures, tmp_path):
    bpy.context.scene.camera.parent = rig = new_object(bpy)
    keyed(rig, "location", FAR, (0, 0, 0))
    assert cover(frames(bpy, pictures, tmp_path)) == [1, 1]


def by_keys(bpy, source):
    keyed(source, "location", (8, 8, 0), (-8, -8, 0))


def by_a_parent(bpy, source):
    source.parent = new_object(bpy)
    by_keys(bpy, source.parent)


def by_a_constraint(bpy, source):
    constraint = source.constraints.new("COPY_LOCATION")
    constraint.target = new_object(bpy)
    by_keys(bpy, constraint.target)


def by_a_shape_key(bpy, source):
    source.location = 8, 8, 0
    source.shape_key_add()
    key = source.shape_key_add()
    for point in key.data:
        point.co.x, point.co.y = point.co.x - 16 / source.scale.x, point.co.y - 16 / source.scale.y
    keyed(key, "value", 0, 1)


def by_the_scene_time(bpy, source):
    tree = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
    for way in "INPUT", "OUTPUT":
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    move, scale = tree.nodes.new("GeometryNodeTransform"), tree.nodes.new("ShaderNodeVectorMath")
    scale.operation, scale.inputs[0].default_value = "SCALE", (-16 / source.scale.x, -16 / source.scale.y, 0)
    tree.links.new(tree.nodes.new("GeometryNodeInputSceneTime").outputs["Frame"], scale.inputs["Scale"])
    tree.links.new(scale.outputs[0], move.inputs["Translation"])
    tree.links.new(tree.nodes.new("NodeGroupInput").outputs[0], move.inputs[0])
    tree.links.new(move.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    source.modifiers.new("Nodes", "NODES").node_group, source.location = tree, (24, 24, 0)


def by_a_handler(bpy, source):
    def move(scene, _):
        source.location.xy = [24 - 16 * scene.frame_current] * 2

    bpy.app.handlers.frame_change_pre.append(move)  # it goes with the file


@pytest.mark.parametrize(
    "mover", [by_keys, by_a_parent, by_a_constraint, by_a_shape_key, by_the_scene_time, by_a_handler]
)
def test_a_shape_follows_whatever_moves_its_source(bpy, terrain, pictures, tmp_path, mover):
    bpy.context.scene.camera.data.clip_end = 35
    source = box(bpy, scale=(4, 4, 12))
    mover(bpy, source)
    terrain.add_shape(source, mode="subtract")
    source.hide_render = True
    assert list(map(quarters, frames(bpy, pictures, tmp_path))) == [[1, 0, 1, 1], [1, 1, 0, 1]]
    assert source.hide_render and source.visible_camera


@pytest.mark.graphics
@pytest.mark.parametrize("engine", [None, "BLENDER_WORKBENCH"])
def test_a_moving_source_stays_hidden_in_every_engine(bpy, terrain, pictures, engine):
    bpy.context.scene.camera.data.clip_end = 35
    by_keys(bpy, source := box(bpy, scale=(4, 4, 12)))
    bpy.context.scene.frame_set(1)
    terrain.add_shape(source, mode="subtract")
    source.hide_render = True
    assert quarters(pictures.render(engine or pictures.EEVEE, 16)) == [1, 0, 1, 1]
    assert ("as it last was" in terrain.stats()["notice"]) == bool(engine)


def test_a_source_is_seen_and_followed_as_its_own_keyframes_say(bpy, terrain, pictures, tmp_path, caplog):
    terrain.settings.landscape.base_height, bpy.context.scene.camera.data.clip_end = -20, 35
    source = box(bpy, scale=(4, 4, 1))
    by_keys(bpy, source)
    terrain.add_shape(source, mode="subtract")
    keyed(source, "hide_render", True, False)
    bpy.context.scene.frame_set(1)
    assert list(map(quarters, frames(bpy, pictures, tmp_path))) == [[0, 0, 0, 0], [0, 0, 1, 0]]
    assert "rendered as it last was" in caplog.text


def test_a_keyed_shape_setting_is_followed(bpy, terrain, pictures, tmp_path):
    bpy.context.scene.camera.data.clip_end = 35
    source = box(bpy, (8, 8, 0), (4, 4, 12))
    terrain.add_shape(source, mode="subtract")
    source.hide_render = True
    keyed(terrain.settings.shapes[0], "enabled", True, False)
    assert list(map(quarters, frames(bpy, pictures, tmp_path))) == [[1, 0, 1, 1], [1, 1, 1, 1]]


def test_too_much_detail_renders_what_fits_and_warns(terrain, pictures, monkeypatch, caplog):
    monkeypatch.setattr(view_limits, "memory_limit", lambda: 400e6)  # a small machine
    settings = terrain.settings
    settings.render_detail, settings.chunk_cells, settings.view_distance = 12, 64, 4096
    assert pictures.render("CYCLES", 16)[..., 3].min() == 1
    assert "Render Detail 12" in terrain.stats()["notice"] and "Render Detail 12" in caplog.text


@pytest.mark.parametrize("engine", ["CYCLES", pytest.param("BLENDER_WORKBENCH", marks=pytest.mark.graphics)])
def test_a_frame_whose_ground_fails_is_never_written(bpy, terrain, pictures, tmp_path, monkeypatch, engine):
    scene = bpy.context.scene
    keyed(scene.camera, "location", (0, 0, 30), (5000, 0, 30), (0, 0, 30))
    pictures.render(engine, 16)
    before = set(bpy.data.scenes), set(bpy.data.cameras)
    scene.frame_end, scene.render.filepath = 3, str(tmp_path / "f")
    real = ChunkBuilder.build

    def failing(*arguments):
        if scene.frame_current == 2:
            raise RuntimeError("a fault")
        return real(*arguments)

    monkeypatch.setattr(ChunkBuilder, "build", failing)
    bpy.ops.render.render(animation=True)
    assert [file.name for file in tmp_path.iterdir()] == ["f0001.exr"]
    assert "a fault" in terrain.stats()["error"] and before == (set(bpy.data.scenes), set(bpy.data.cameras))
    monkeypatch.undo()
    assert pictures.render(engine, 16)[..., 3].min() > 0.99 and not terrain.stats()["error"]


def test_a_damaged_terrain_stops_the_render(bpy, terrain, pictures, tmp_path, caplog):
    pictures.render("CYCLES", 16)
    terrain.settings.version = 99
    bpy.context.scene.render.filepath = str(tmp_path / "f.exr")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert bpy.ops.render.render(write_still=True) == {"CANCELLED"}
    assert "newer" in caplog.text and not (tmp_path / "f.exr").exists() and karst.terrains()
