import json
import math

import numpy as np
import pytest
import trimesh
from meshes import Welded, cloud, height_at, settle, shown, soup_of
from objects import box, curve, mesh_object

import karst
from karst import KarstError
from karst.scene.runtime.registry import live_terrain_of


def heights(terrain, *places):
    return [height_at(terrain.world, x, y) for x, y in places]


def state(world):
    return world.sample(cloud()).tobytes() + world.material_at(cloud()).tobytes()


def in_the_air(terrain):
    union = Welded(terrain.world.mesh_region((-128, -128, 32), (128, 128, 320)))
    union.assert_closed()
    return trimesh.Trimesh(union.points, union.triangles, process=False)


def test_projected_heights_agree_with_blenders_rays(bpy, terrain, reference):
    from mathutils.bvhtree import BVHTree

    mountain = trimesh.load(reference / "meshes" / "mountain_open.obj", process=False)
    points = mountain.vertices[:, [0, 2, 1]] * 4
    terrain.add_shape(mesh_object(bpy, points, mountain.faces))
    tree = BVHTree.FromPolygons(points.tolist(), mountain.faces.tolist())
    hits = [tree.ray_cast((x, y, 500), (0, 0, -1))[0] for x in range(-70, 80) for y in range(-70, 80)]
    hits = np.array([hit for hit in hits if hit])
    assert len(hits) > 15_000 and np.abs(terrain.world.sample(hits)).max() < 0.01


def test_spot_is_closed_and_keeps_its_volume(bpy, terrain, reference):
    spot = trimesh.load(reference / "meshes" / "spot_closed.obj")
    spot.apply_scale(100 / spot.extents.max())
    terrain.add_shape(mesh_object(bpy, spot.vertices, spot.faces, location=(0, 0, 120)), mode="add")
    solid = in_the_air(terrain)
    assert solid.volume == pytest.approx(spot.volume, rel=0.005) and solid.euler_number == 2


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, 7),
        ({"side": "underside"}, -3),
        ({"side": "base", "offset": 1}, -2),
        ({"effect": "lower"}, 0),
        ({"effect": "raise"}, 7),
        ({"effect": "raise", "side": "base"}, 0),
        ({"max_height": 4, "resolution": 2}, 4),
        ({"min_height": 9}, 9),
    ],
)
def test_projection_options(bpy, terrain, options, expected):
    terrain.add_shape(box(bpy, (0, 0, 2)), margin=10, **options)
    assert heights(terrain, (0, 0), (10, -10), (30, 0)) == pytest.approx([expected, expected, 0], abs=0.01)
    assert height_at(terrain.world, 16, 0) == pytest.approx(expected / 2, abs=0.2 * abs(expected) + 0.01)


def test_modifiers_instances_and_mirrors_count(bpy, terrain):
    inner = box(bpy, (20, 0, 0), (3, 3, 4))
    inner.modifiers.new("", "ARRAY").relative_offset_displace = 0, 4, 0
    group = bpy.data.collections.new("Group")
    group.objects.link(inner)
    instance = bpy.data.objects.new("Instance", None)
    instance.instance_type, instance.instance_collection, instance.scale = "COLLECTION", group, (-1, 1, 2)
    scattered = mesh_object(bpy, [(0, -40, 0), (30, -40, 5)], [])
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for way in "INPUT", "OUTPUT":
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    kinds = "NodeGroupInput", "GeometryNodeMeshCube", "GeometryNodeInstanceOnPoints", "NodeGroupOutput"
    start, cube, instancer, end = map(tree.nodes.new, kinds)
    cube.inputs["Size"].default_value = 6, 6, 6
    for source, target in (
        (start, instancer.inputs[0]),
        (cube, instancer.inputs["Instance"]),
        (instancer, end.inputs[0]),
    ):
        tree.links.new(source.outputs[0], target)
    scattered.modifiers.new("", "NODES").node_group = tree
    bpy.context.scene.collection.children.link(whole := bpy.data.collections.new("Whole"))
    for obj in instance, scattered:
        whole.objects.link(obj)
    terrain.add_shape(whole, margin=1)
    places = (-20, 0), (-20, 24), (20, 0), (0, -40), (30, -40)
    assert heights(terrain, *places) == pytest.approx([8, 8, 0, 3, 8], abs=0.01)
    whole.objects.link(inner)
    instance.hide_set(True)
    inner.location.z = 1
    assert heights(terrain, *places[:3]) == pytest.approx([10, 10, 5], abs=0.01)


@pytest.mark.parametrize("flaw", ["holes", "flipped faces", "inside out", "overlap", "mirrored overlap"])
def test_untidy_meshes_have_an_inside(bpy, terrain, flaw):
    ball = trimesh.creation.icosphere(3, 20)
    faces, volume, some = ball.faces.copy(), ball.volume, np.random.default_rng(0).random(len(ball.faces)) < 0.02
    flipped = (some & (flaw == "flipped faces")) | (flaw == "inside out")
    faces[flipped] = faces[flipped, ::-1]
    bpy.context.scene.collection.children.link(group := bpy.data.collections.new("Group"))
    group.objects.link(mesh_object(bpy, ball.vertices, faces[~some] if flaw == "holes" else faces, location=(0, 0, 99)))
    if "overlap" in flaw:
        scale = -1 if "mirrored" in flaw else 1, 1, 1
        group.objects.link(mesh_object(bpy, ball.vertices, faces, location=(20, 0, 99), scale=scale))
        volume *= 2 - 5 / 16
    terrain.add_shape(group, mode="add")
    solid = in_the_air(terrain)
    assert solid.volume == pytest.approx(volume, rel=0.01) and solid.euler_number == 2
    assert terrain.world.sample([(1, 0, 99)])[0] < -3


def test_a_room_is_cut_with_a_fillet_and_brushes_work_on_top(bpy, terrain):
    shape = terrain.add_shape(box(bpy, (0, 0, -4)), mode="subtract", blend=0, layer=5)
    assert heights(terrain, (0, 0), (11.5, 0)) == pytest.approx([-9, 0], abs=0.02)
    assert terrain.world.material_at([(0, 0, -9), (20, 0, 0)]).tolist() == [5, 0]
    shape.blend = 6
    assert -3 < height_at(terrain.world, 12, 0) < -0.3
    terrain.world.sculpt("build", [(0, 0, -9)], 3)
    assert height_at(terrain.world, 0, 0) == pytest.approx(-6, abs=0.05)


def test_a_road_follows_radius_and_tilt(bpy, terrain):
    path = curve(bpy, [(-100, 0, 0), (100, 0, 20)], radii=[1, 3], tilt=math.atan(0.1))
    assert terrain.add_shape(path, width=8, margin=6, layer=4).mode == "road"
    places = (0, 0), (0, 7), (0, -7), (80, 10), (0, 17), (-80, 13)
    assert heights(terrain, *places) == pytest.approx([10, 10.7, 9.3, 19, 0, 0], abs=0.03)
    assert terrain.world.material_at([(0, 6, 10.6), (0, 20, 0)]).tolist() == [4, 0]
    terrain.world.paint([(0, 0, 10)], 3, 5)
    assert terrain.world.material_at([(0, 0, 10)]) == 5


def test_a_road_lies_on_blenders_own_curve(bpy, terrain):
    path = curve(bpy, [(-90, 0, 0), (0, 90, 9), (90, 0, 5), (0, -90, -9)], "NURBS")
    path.data.splines[0].use_cyclic_u, path.location = True, (5, 0, 3)
    terrain.add_shape(path, mode="road")
    points = np.array([path.matrix_world @ vertex.co for vertex in path.to_mesh().vertices])
    assert len(points) > 40 and np.abs(terrain.world.sample(points)).max() < 0.03
    assert height_at(terrain.world, 5, 0) == 0


def test_a_river_only_cuts_and_a_tunnel_has_a_floor(bpy, terrain):
    terrain.add_shape(curve(bpy, [(-50, 40, -1), (0, 40, -1), (50, 40, 20)]), mode="river", depth=3)
    assert heights(terrain, (-20, 40), (-20, 44), (40, 40)) == pytest.approx([-4, -1, 0], abs=0.05)
    shape = terrain.add_shape(curve(bpy, [(-50, 0, -30), (50, 0, -20)]), mode="subtract", width=10)
    reach = [terrain.world.raycast((0, 0, -25), way).distance for way in ((0, 0, 1), (0, 1, 0), (0, 0, -1))]
    assert shape.mode == "tunnel" and reach == pytest.approx([5, 5, 3], abs=0.1)


def test_the_ground_follows_its_source_and_comes_back_bit_for_bit(bpy, terrain):
    terrain.world.landscape = karst.Landscape.preset("caves")
    before, source = state(terrain.world), box(bpy)
    shape = terrain.add_shape(source, layer=4)
    shaped = state(terrain.world)
    assert shaped != before
    for owner, name, off in (shape, "enabled", False), (source, "hide_viewport", True):
        setattr(owner, name, off)
        assert state(terrain.world) == before
        setattr(owner, name, not off)
        assert state(terrain.world) == shaped
    source.location.x = 500
    assert state(terrain.world) == before
    source.location.x = 0
    bpy.context.view_layer.objects.active = source
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.transform.translate(value=(0, 0, 90))
    assert height_at(terrain.world, 0, 0) == pytest.approx(95, abs=0.01)
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.context.scene.collection.objects.unlink(source)
    assert state(terrain.world) == before
    bpy.context.scene.collection.objects.link(source)
    assert state(terrain.world) != before
    bpy.ops.karst.remove_shape()
    assert state(terrain.world) == before


def test_a_manual_shape_waits_for_update(bpy, terrain):
    source = box(bpy)
    terrain.add_shape(source, automatic=False)
    source.location.z = 3
    assert height_at(terrain.world, 0, 0) == 5
    bpy.ops.karst.update_shape()
    assert height_at(terrain.world, 0, 0) == 8
    bpy.data.objects.remove(source)
    assert height_at(terrain.world, 0, 0) == 0


def test_order_and_surface_edits(bpy, terrain):
    terrain.world.sculpt("raise", [(0, 0, 0)], 100)
    terrain.add_shape(box(bpy))
    terrain.add_shape(box(bpy, (0, 0, 3)))
    assert height_at(terrain.world, 0, 0) == 8
    bpy.ops.karst.move_shape(direction="UP")
    assert height_at(terrain.world, 0, 0) == 5
    for shape in terrain.settings.shapes:
        shape.over_edits = False
    assert height_at(terrain.world, 0, 0) == pytest.approx(15, abs=0.1)


@pytest.mark.parametrize("kind", ["raise", "lower", "level", "ramp"])
def test_a_surface_brush_stores_nothing_hidden_under_a_road_and_says_so(bpy, terrain, kind):
    road, places = terrain.add_shape(curve(bpy, [(-99, 0, 0), (99, 0, 0)]), mode="road"), [(0, 0), (5, 1), (0, 22)]
    path, options = [(0, -30, 5), (0, 30, 5)], {"height": 5} if kind == "level" else {}
    with pytest.warns(UserWarning, match="ground of Curve alone.*Over Edits"):
        terrain.world.sculpt(kind, path, 20, **options)
    with_road = heights(terrain, *places)
    road.enabled = False
    assert with_road[:2] == [0, 0] and abs(with_road[2]) > 1
    assert heights(terrain, *places) == pytest.approx(with_road, abs=0.1)


@pytest.mark.filterwarnings("error")
def test_a_surface_brush_shows_on_a_road_that_is_not_over_edits(bpy, terrain):
    terrain.add_shape(curve(bpy, [(-99, 0, 0), (99, 0, 0)]), mode="road", over_edits=False)
    terrain.world.sculpt("raise", [(0, 0, 0)], 20)
    assert height_at(terrain.world, 0, 0) == pytest.approx(2, abs=0.05)


def test_shapes_are_in_the_terrains_own_space(bpy, terrain):
    terrain.add_shape(box(bpy, (100, 0, 0)))
    terrain.object.location, terrain.object.scale = (100, 0, 1), (2, 2, 2)
    assert heights(terrain, (0, 0), (100, 0)) == pytest.approx([2, 0])


@pytest.mark.parametrize("workers", [0, 2])
def test_a_move_remeshes_only_near_the_shape_and_no_tick_shows_a_crack(bpy, terrain, workers):
    terrain.settings.workers, viewer = workers, (0, 0, 9)
    sources = box(bpy, (70, 5, 0)), box(bpy, (5, 64, 0)), box(bpy, (-64, 0, 3))
    for source, mode in zip(sources, ("project", "subtract", "add"), strict=True):
        terrain.add_shape(source, mode=mode)
    for y, mode in (-20, "road"), (-40, "river"), (20, "tunnel"):
        terrain.add_shape(curve(bpy, [(-140, y, -4), (0, y, 2), (140, y, -9)]), mode=mode)
    terrain.build(viewer)
    for source in sources:
        before = {obj.data["karst_stamp"] for obj in terrain.chunk_objects()}
        source.location.x += 7
        settle(terrain, viewer, lambda: shown(terrain).assert_closed(viewer, 150))
        assert 0 < len(before - {obj.data["karst_stamp"] for obj in terrain.chunk_objects()}) < len(before) / 2
    streamed = shown(terrain)
    for terrain.settings.chunk_cells in 16, 32:  # another size drops every chunk and cache
        terrain.build(viewer)
    assert np.array_equal(streamed.points, shown(terrain).points)


@pytest.mark.parametrize("mode", ["project", "add", "subtract", "road", "river", "tunnel"])
def test_apply_keeps_the_ground(bpy, terrain, mode):
    terrain.world.landscape = karst.Landscape.preset("hills")
    z = height_at(terrain.world, 0, 0)
    terrain.world.sculpt("raise", [(20, 0, z)], 25)
    is_curve = mode in ("road", "river", "tunnel")
    source = curve(bpy, [(-60, -9, z - 2), (60, 9, z - 1)]) if is_curve else box(bpy, (0, 0, z))
    terrain.add_shape(source, mode=mode, layer=5)
    points = Welded(terrain.world.mesh_region((-64, -32, -300), (64, 32, 300))).points
    layers = terrain.world.material_at(points)
    bpy.ops.karst.apply_shape()
    bpy.data.objects.remove(source)
    assert not terrain.settings.shapes and np.quantile(np.abs(terrain.world.sample(points)), 0.999) < 0.15
    assert (layers == 5).sum() > 300 and (terrain.world.material_at(points) != layers).mean() < 0.01


def test_shapes_undo_save_and_go_into_world_files(bpy, terrain, tmp_path):
    flat, source = state(terrain.world), box(bpy)
    source.select_set(True)
    bpy.ops.ed.undo_push()
    bpy.ops.karst.add_shape("EXEC_DEFAULT", True, mode="subtract")
    assert source.hide_render and source.display_type == "WIRE"
    first = state(terrain.world)
    source.location.x = 9
    terrain.add_shape(curve(bpy, [(-30, 20, 2), (30, 20, 2)]), layer=4, automatic=False)
    bpy.ops.ed.undo_push()
    last = state(terrain.world)
    for step, expected in ("undo", first), ("undo", flat), ("redo", first), ("redo", last):
        getattr(bpy.ops.ed, step)()
        assert state(terrain.world) == expected
    terrain.world.save(tmp_path / "a.karst")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.karst.import_world(filepath=str(tmp_path / "a.karst"))
    assert [state(each.world) for each in karst.terrains()] == [last, last]
    assert state(karst.World.load(tmp_path / "a.karst")) == last != first != flat


def test_a_bake_has_the_shapes_and_redoes_only_their_tiles(bpy, terrain, tmp_path):
    source = box(bpy, (-32, -32, 30))
    terrain.add_shape(source, mode="add")
    terrain.object.karst_export.tiles.tile_size, times = 64, []
    for source.location.z in 30, 40:
        bpy.ops.karst.bake(directory=str(tmp_path))
        times.append([file.stat().st_mtime_ns for file in sorted(tmp_path.glob("*.glb"))])
    assert [a != b for a, b in zip(*times, strict=True)] == [True, False, False, False]
    assert json.loads((tmp_path / "manifest.json").read_bytes())["tiles"][0]["bounds"][1][2] == pytest.approx(
        45, abs=0.1
    )


def test_an_animated_source_shapes_each_frame(bpy, terrain):
    source = box(bpy)
    for frame, source.location.z in (1, 0), (9, 20):
        source.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_set(1)
    terrain.add_shape(source, wire=True)
    assert height_at(terrain.world, 0, 0) == 5
    bpy.context.scene.frame_set(9)
    assert height_at(terrain.world, 0, 0) == 25


@pytest.mark.parametrize("change", ["move", "keyed source", "keyed option", "keyed landscape"])
def test_a_render_has_the_ground_of_its_frame(bpy, terrain, tmp_path, change):
    scene, source, tops = bpy.context.scene, box(bpy), []
    shape = terrain.add_shape(source, wire=True)
    terrain.settings.view_distance, terrain.settings.render_detail = 30, 1
    keyed = {
        "source": (source, "delta_location"),
        "option": (shape, "offset"),
        "landscape": (terrain.settings.landscape, "base_height"),
    }
    for frame, value in ((2, 7), (1, 0)) if "keyed" in change else ():
        owner, name = keyed[change.split()[1]]
        setattr(owner, name, (0, 0, value) if owner is source else value * (1 if owner is shape else 12 / 7))
        owner.keyframe_insert(name, frame=frame)
    source.location.z = 7 * (change == "move")
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    scene.render.resolution_percentage, scene.render.filepath, scene.frame_end = 1, str(tmp_path / "f"), 2
    display = live_terrain_of(terrain.object).display

    def note(*_):
        tops.append(Welded(soup_of(slot.obj) for slot in display.shown.values()).points[:, 2].max())

    bpy.app.handlers.render_post.append(note)
    bpy.ops.render.render(animation=True)
    bpy.app.handlers.render_post.remove(note)
    assert tops == pytest.approx([12 if change == "move" else 5, 12], abs=0.01)
    assert source.hide_render and source.visible_camera and not terrain.stats()["error"]


def test_what_add_shape_returns_outlives_changes_to_the_list(bpy, terrain):
    shapes = [terrain.add_shape(box(bpy, (50 * n, 0, 0))) for n in range(12)]
    for shape in shapes:
        shape.offset = 5
    assert height_at(terrain.world, 0, 0) == 10
    terrain.settings.shapes.remove(0)
    assert heights(terrain, (0, 0), (50, 0)) == [0, 10]
    with pytest.raises(KarstError, match="removed"):
        shapes[0].offset = 1
    terrain.settings.shapes.clear()
    assert height_at(terrain.world, 50, 0) == 0


def test_operators_see_a_move_at_once(bpy, terrain):
    source = box(bpy)
    terrain.add_shape(source, over_edits=False)
    source.location.x = 500
    bpy.ops.karst.erode(low=(-40, -40), high=(40, 40))
    assert not terrain.world._field.edits.tiles
    source.location = 0, 0, 9
    bpy.ops.karst.convert_to_mesh()
    assert max(obj.location.z + v.co.z for obj in bpy.context.object.children for v in obj.data.vertices) > 13


@pytest.mark.parametrize("kind", ["bezier_curve", "nurbs_path"])
def test_a_road_follows_edit_mode_and_modifiers(bpy, terrain, kind):
    getattr(bpy.ops.curve, f"primitive_{kind}_add")(radius=40, location=(0, 0, 5))
    path = bpy.context.object
    terrain.add_shape(path, width=30)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.curve.select_all(action="SELECT")
    bpy.ops.transform.translate(value=(0, 0, 4))
    editing = state(terrain.world)
    assert height_at(terrain.world, 39, 0) == pytest.approx(9)
    bpy.ops.object.mode_set(mode="OBJECT")
    assert state(terrain.world) == editing
    wrap = path.modifiers.new("", "SHRINKWRAP")
    wrap.target = box(bpy, scale=(200, 200, 2))
    array = path.modifiers.new("", "ARRAY")
    array.use_relative_offset, array.use_constant_offset, array.constant_offset_displace = False, True, (0, 90, 0)
    assert heights(terrain, (39, 0), (39, 90)) == pytest.approx([2, 2], abs=0.01)


def test_an_instance_follows_the_members_of_its_collection(bpy, terrain):
    instance, group = bpy.data.objects.new("Instance", None), bpy.data.collections.new("Group")
    instance.instance_type, instance.instance_collection = "COLLECTION", group
    bpy.context.scene.collection.objects.link(instance)
    first, second = box(bpy), box(bpy, (60, 0, 0))
    group.objects.link(first)
    terrain.add_shape(instance)
    assert heights(terrain, (0, 0), (60, 0)) == [5, 0]
    group.objects.link(second)
    group.objects.unlink(first)
    assert heights(terrain, (0, 0), (60, 0)) == [0, 5]


@pytest.mark.parametrize(("options", "expected"), [({"side": "base"}, [5, 30, 9]), ({"mode": "add"}, [23, 36, 15])])
def test_the_parts_of_a_collection_keep_their_own_base_and_detail(bpy, terrain, options, expected):
    bpy.context.scene.collection.children.link(village := bpy.data.collections.new("Village"))
    for location in (0, 0, 8), (0, 0, 20), (20, 0, 33), (3000, 3000, 12):
        village.objects.link(box(bpy, location, (3, 3, 3)))
    terrain.add_shape(village, **options)
    assert heights(terrain, (0, 0), (20, 0), (3000, 3000)) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(("modes", "blocked"), [(("add", "subtract"), 0), (("project", "project"), 1)])
def test_apply_is_refused_where_it_would_change_the_order(bpy, terrain, modes, blocked):
    for z, mode in enumerate(modes):
        terrain.add_shape(box(bpy, (0, 0, 3 * z)), mode)
    before, terrain.settings.active_shape = height_at(terrain.world, 0, 0), blocked
    with pytest.raises(RuntimeError, match="apply or disable that first"):
        bpy.ops.karst.apply_shape()
    terrain.settings.active_shape = 1 - blocked
    bpy.ops.karst.apply_shape()
    bpy.ops.karst.apply_shape()
    assert height_at(terrain.world, 0, 0) == pytest.approx(before, abs=0.02)


@pytest.mark.parametrize(
    ("make", "options", "cause"),
    [
        (lambda bpy: mesh_object(bpy, [], []), {}, "empty"),
        (lambda bpy: bpy.data.collections.new("Nothing"), {}, "empty"),
        (lambda bpy: bpy.data.objects["Camera"], {}, "not a mesh"),
        (lambda bpy: bpy.data.objects["Terrain"], {}, "not a mesh"),
        (lambda bpy: "Cube", {}, "not an object"),
        (lambda bpy: box(bpy, scale=(0, 0, 0)), {}, "no area"),
        (lambda bpy: box(bpy, scale=(9, 9, 0)), {"mode": "add"}, "no inside.*Project"),
        (lambda bpy: mesh_object(bpy, np.eye(3) * 30, [(0, 1, 2)]), {"mode": "subtract"}, "no inside"),
        (lambda bpy: mesh_object(bpy, np.full((3, 3), np.nan), [(0, 1, 2)]), {}, "NaN"),
        (lambda bpy: box(bpy, scale=(1e6, 1e6, 1)), {}, "too large"),
        (lambda bpy: box(bpy, scale=(1e12,) * 3), {}, "too large"),
        (lambda bpy: box(bpy, scale=(900,) * 3), {"mode": "add", "resolution": 1}, "too large"),
        (lambda bpy: curve(bpy, [(0, 0, 0)]), {}, "empty"),
        (lambda bpy: curve(bpy, [(0, 0, 0), (0, 0, 9)]), {}, "no length"),
        (box, {"mode": "road"}, "needs a curve"),
        (box, {"mode": "melt"}, "mode"),
        (box, {"min_height": 5, "max_height": 1}, "above"),
    ],
)
def test_a_bad_source_is_refused_and_changes_nothing(bpy, terrain, make, options, cause):
    before = state(terrain.world)
    with pytest.raises(KarstError, match=cause):
        terrain.add_shape(make(bpy), **options)
    assert not terrain.settings.shapes and state(terrain.world) == before


def test_an_open_mountain_has_no_inside(bpy, terrain, reference):
    mountain = trimesh.load(reference / "meshes" / "mountain_open.obj", process=False)
    with pytest.raises(KarstError, match="no inside"):
        terrain.add_shape(mesh_object(bpy, mountain.vertices, mountain.faces), mode="add")


def test_a_source_that_goes_bad_keeps_its_last_shape_and_says_so(bpy, terrain):
    source = box(bpy)
    terrain.add_shape(source)
    source.scale = 0, 0, 0
    assert height_at(terrain.world, 0, 0) == 5 and "no area" in terrain.stats()["error"]
    source.scale = 9, 9, 9
    assert height_at(terrain.world, 0, 0) == 9 and not terrain.stats()["error"]


def test_what_the_first_release_could_keyframe_still_can_be(bpy, terrain):
    bpy.ops.mesh.primitive_cube_add()
    terrain.add_shape(bpy.context.object, "add")
    assert terrain.settings.keyframe_insert("collision") and terrain.settings.shapes[0].keyframe_insert("wire")
