"""A terrain survives Blender's ordinary commands, and `build` sees what a script has just changed."""

import numpy as np
import pytest
from meshes import array_of, height_at, shown
from objects import box, new_object, select_only

import karst

HERE = 0, 0, 9


@pytest.fixture
def hills(terrain):
    terrain.world.landscape = karst.Landscape.preset("hills").replace(base_height=-95)
    terrain.settings.view_distance = 50
    return terrain


def farthest_off_the_ground(terrain):
    """In metres of the terrain's own space, as Blender places the chunks."""
    objects = [obj for obj in terrain.chunk_objects() if obj.data.vertices]
    into, worst = terrain.object.matrix_world.inverted(), []
    for obj in objects:
        matrix = np.array(into @ obj.matrix_world)
        points = array_of(obj.data.vertices, "co", 3)[::20] @ matrix[:3, :3].T + matrix[:3, 3]
        worst.append(np.abs(terrain.world.sample(points)).max())
    return max(worst)


@pytest.mark.parametrize(
    "applied", ["location", "rotation", "scale", "location rotation scale", "rotation scale"], ids=str
)
@pytest.mark.parametrize("scale", [(2, 2, 2), (-1, 2, 1)], ids=["even", "mirrored"])
def test_apply_leaves_the_ground_where_it_was(bpy, hills, applied, scale, tmp_path):
    obj = hills.object
    obj.location, obj.rotation_euler, obj.scale = (10, 0, 30), (0, 0, 0.5), scale
    hills.build(HERE)
    before = np.array(obj.matrix_world)
    select_only(bpy, obj)
    bpy.ops.object.transform_apply(**{name: name in applied for name in ("location", "rotation", "scale")})
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), copy=True)
    hills.build((90, 0, 9))
    assert farthest_off_the_ground(hills) < 1 and np.allclose(obj.matrix_world, before, atol=1e-3)
    assert "cannot be applied" in hills.stats()["notice"]
    bpy.ops.karst.dismiss_message()
    assert not hills.stats()["notice"]
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert np.allclose(karst.terrains()[0].object.matrix_world, before, atol=1e-3)


def test_apply_leaves_the_users_own_children_in_place(bpy, hills):
    hills.object.location, hills.object.scale = (10, 0, 30), (2, 2, 2)
    house = box(bpy, (1, 2, 3))
    house.parent = hills.object
    hills.build(HERE)
    before = np.array(house.matrix_world)
    select_only(bpy, hills.object)
    bpy.ops.object.transform_apply()
    hills.build(HERE)
    assert np.allclose(house.matrix_world, before, atol=1e-3)


def test_apply_on_a_parent_and_parenting_keep_the_chunks_on_the_ground(bpy, hills):
    parent = new_object(bpy, location=(40, 5, 3), rotation_euler=(0, 0, 1), scale=(2, 2, 2))
    hills.build(HERE)
    select_only(bpy, parent)
    hills.object.select_set(True)
    bpy.ops.object.parent_set()
    parent.location.x += 500
    hills.build((500, 0, 9))
    assert farthest_off_the_ground(hills) < 1
    shown(hills).assert_closed((0, 0, 0), 40)
    select_only(bpy, parent)
    bpy.ops.object.transform_apply()
    select_only(bpy, hills.object)
    bpy.ops.object.parent_clear(type="CLEAR_KEEP_TRANSFORM")
    hills.build((500, 0, 9))
    assert farthest_off_the_ground(hills) < 1 and hills.object.location.x == pytest.approx(500, abs=0.01)


@pytest.mark.parametrize(
    "meddle",
    [
        lambda bpy, obj: setattr(obj, "parent", None),
        lambda bpy, obj: setattr(obj, "location", (0, 0, 99)),
        lambda bpy, obj: setattr(obj, "hide_viewport", True),
        lambda bpy, obj: obj.data.clear_geometry(),
        lambda bpy, obj: obj.users_collection[0].objects.unlink(obj),
        lambda bpy, obj: bpy.data.meshes.remove(obj.data),
    ],
    ids=["unparented", "moved", "hidden", "emptied", "unlinked", "deleted"],
)
def test_a_build_puts_back_a_chunk_that_a_script_has_changed(bpy, hills, meddle):
    hills.object.location = 20, 0, 30
    hills.build(HERE)
    triangles = hills.stats()["triangles"]
    meddle(bpy, hills.chunk_objects()[-1])
    hills.build(HERE)
    assert sum(len(obj.data.polygons) for obj in hills.chunk_objects() if obj.visible_get()) == triangles
    assert farthest_off_the_ground(hills) < 1


def test_a_build_sees_a_parent_constraint_or_driver_that_was_just_changed(bpy, terrain):
    terrain.settings.view_distance, target, viewer = 30, new_object(bpy), new_object(bpy)
    terrain.object.constraints.new("COPY_LOCATION").target = target
    viewer.parent = new_object(bpy)
    terrain.build(viewer)
    target.location.x, viewer.parent.location.x = -2000, 1000
    terrain.build(viewer)
    assert np.abs(shown(terrain).points[:, 0] - 3000).max() < 200
    terrain.settings.landscape.driver_add("base_height").driver.expression = "7"
    terrain.build(viewer)
    assert shown(terrain).points[:, 2] == pytest.approx(7, abs=0.01)


@pytest.mark.parametrize("kind", ["Object", "Collection"])
@pytest.mark.parametrize("command", ["append", "link"])
def test_append_and_link_bring_no_strays(bpy, terrain, tmp_path, kind, command):
    terrain.world.sculpt("dig", [(0, 0, 0), (900, 300, 0)], 6)
    collection = bpy.data.collections.new("Terrain")
    bpy.context.scene.collection.children.link(collection)
    collection.objects.link(terrain.object)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    options = {"instance_collections": False, "directory": str(tmp_path / "a.blend" / kind), "filename": "Terrain"}
    getattr(bpy.ops.wm, command)(**options)
    assert [obj.name for obj in bpy.data.objects] == ["Terrain"]
    assert not {"Appended Data", "Linked Data"} & {each.name for each in bpy.data.collections if not each.objects}
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "b.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "b.blend"))
    assert height_at(karst.terrains()[0].world, 0, 0) == pytest.approx(-6, abs=0.1)


def colliders(bpy):
    karst.terrains()
    return [(obj.parent.name, len(obj.data.polygons) > 0) for obj in bpy.data.objects if obj.rigid_body]


@pytest.mark.parametrize("linked", [False, True])
def test_a_collider_comes_and_goes_with_its_terrain(bpy, terrain, linked):
    terrain.settings.view_distance, terrain.settings.collision = 30, True
    terrain.build(HERE)
    select_only(bpy, terrain.object)
    bpy.ops.ed.undo_push()
    bpy.ops.object.duplicate("EXEC_DEFAULT", True, linked=linked)
    karst.terrains()[1].build(HERE)
    assert colliders(bpy) == [("Terrain", True), ("Terrain.001", True)]
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.delete("EXEC_DEFAULT", True)
    assert not colliders(bpy) and not bpy.data.objects and not any(mesh.vertices for mesh in bpy.data.meshes)
    bpy.ops.ed.undo()
    for each in karst.terrains():
        each.build(HERE)
    assert colliders(bpy) == [("Terrain", True), ("Terrain.001", True)]
    bpy.ops.ed.undo()
    karst.terrains()[0].build(HERE)
    assert colliders(bpy) == [("Terrain", True)]


def test_the_users_own_copy_of_a_collider_is_kept(bpy, terrain):
    terrain.settings.collision = True
    mine = terrain.settings.collider.copy()
    mine.name, mine.parent, mine.hide_select = "Mine", None, False
    bpy.context.scene.collection.objects.link(mine)
    bpy.data.objects.remove(terrain.object)
    assert not karst.terrains() and [obj.name for obj in bpy.data.objects] == ["Camera", "Mine"]


def test_a_terrain_deleted_just_before_a_save_leaves_no_collider(bpy, terrain, tmp_path):
    terrain.settings.view_distance, terrain.settings.collision = 30, True
    terrain.build(HERE)
    bpy.data.objects.remove(terrain.object)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), copy=True)
    with bpy.data.libraries.load(str(tmp_path / "a.blend")) as (saved, _):
        assert saved.objects == ["Camera"]


@pytest.mark.parametrize("kinds", ["materials", "node_groups", "images", "materials node_groups images"], ids=str)
def test_deleted_materials_come_back(bpy, terrain, kinds):
    import pictures

    terrain.settings.view_distance, terrain.settings.render_detail = 30, 1
    pictures.aim((0, 0, 9), (0, 0, 0), 8)
    before = pictures.render("CYCLES", 16, light=1)
    for kind in kinds.split():
        bpy.data.batch_remove([each for each in getattr(bpy.data, kind) if each.name != "Render Result"])
    terrain.build(HERE)
    assert all(obj.data.materials and all(obj.data.materials) for obj in terrain.chunk_objects())
    assert np.abs(pictures.render("CYCLES", 16, light=1) - before).max() < 0.01


def test_a_terrain_keeps_its_shapes_in_a_second_scene(bpy, terrain):
    terrain.add_shape(box(bpy))
    second = bpy.data.scenes.new("Second")
    second.collection.objects.link(terrain.object)
    bpy.context.window.scene = second
    terrain.build(HERE)
    assert shown(terrain).points[:, 2].max() == pytest.approx(5, abs=0.01)


def test_an_import_changes_only_what_its_dialog_asks_for(bpy, terrain, tmp_path):
    land = karst.Landscape.preset("caves", 7).replace(water=True, sea_level=42, biomes={"grass": {"layer": 5}})
    terrain.world.landscape = land
    np.eye(4, dtype="<f4").tofile(tmp_path / "h.r32")
    bpy.ops.karst.import_heightmap(filepath=str(tmp_path / "h.r32"), size=100, high=50, detail=2)
    after = terrain.world.landscape
    assert after.elevation is not None and after.shaping.detail == 2
    assert after.replace(elevation=None, placement=land.placement, shaping={"detail": land.shaping.detail}) == land


@pytest.mark.parametrize("frozen", ["by hand", "imported"])
@pytest.mark.parametrize("mode", ["project", "add"])
def test_a_removed_layer_leaves_shapes_that_do_not_update(bpy, terrain, tmp_path, frozen, mode):
    terrain.add_shape(box(bpy), mode=mode, layer=5, automatic=False)
    if frozen == "imported":
        terrain.world.save(tmp_path / "pad.karst")
        bpy.ops.karst.import_world(filepath=str(tmp_path / "pad.karst"))
        terrain = next(each for each in karst.terrains() if each != terrain)
    assert terrain.world.material_at([(0, 0, 5)]) == [5]
    select_only(bpy, terrain.object)
    terrain.settings.palette.active = 5
    bpy.ops.karst.remove_layer()
    bpy.ops.karst.add_layer()
    assert terrain.world.material_at([(0, 0, 5)]) == [0]
    assert height_at(terrain.world, 0, 0) == pytest.approx(5, abs=0.01)


def test_a_setting_changed_during_a_stroke_stays(terrain):
    from karst.core.sculpt.stroke import Stroke
    from karst.core.settings.brush import Brush
    from karst.scene.runtime.registry import live_terrain_of

    state = live_terrain_of(terrain.object).state
    state.unfinished = Stroke(Brush("dig", radius=5)).to(state.field, np.zeros(3))
    terrain.settings.landscape.seed = 99
    terrain.tick(HERE)
    state.store(state.field)
    state.unfinished = None
    assert terrain.settings.landscape.seed == 99 and height_at(terrain.world, 0, 0) == pytest.approx(-5, abs=0.1)
