import itertools
import threading
import weakref

import numpy as np
import pytest
from meshes import array_of, height_at, settle, shown, soup_of

import karst
from karst.core.chunks import cpu_builder
from karst.core.streaming import octree
from karst.scene.properties.landform_handles import handle_of
from karst.scene.runtime.registry import live_terrain_of


@pytest.fixture
def hills(terrain):
    terrain.world.landscape = karst.Landscape.preset("hills", 3)
    terrain.settings.chunk_cells, terrain.settings.view_distance = 16, 300
    return terrain


def same_landscape(a, b):
    return np.array_equal(a.points, b.points) and len(a.triangles) == len(b.triangles)


@pytest.mark.parametrize("workers", [0, 2])
def test_every_tick_of_a_flight_with_dabs_is_closed(hills, workers):
    hills.settings.workers, hills.settings.upload_count, hills.settings.swap_linger = workers, 5, 0.05
    path = [np.array([x, x / 3, height_at(hills.world, x, x / 3) + 3 + x / 6]) for x in range(0, 200, 2)]
    hills.build(path[0])
    for step, viewer in enumerate(path):
        if step % 9 == 0:
            kind, radius = [("dig", 7), ("build", 5), ("raise", 150)][step % 27 // 9]
            hills.world.sculpt(kind, [(*viewer[:2], height_at(hills.world, *viewer[:2]))], radius)
        hills.tick(viewer)
        shown(hills).assert_closed(viewer, 90)
    settle(hills, path[-1], lambda: shown(hills).assert_closed(path[-1], 90))
    hills.settings.move_threshold = 0
    settle(hills, path[-1])
    streamed = shown(hills)
    streamed.assert_closed(path[-1], 300)
    assert streamed.disagreement("normals") == 0
    fresh = karst.add_terrain("hills", 3)
    fresh.world._field = hills.world._field
    fresh.settings.chunk_cells, fresh.settings.view_distance, fresh.settings.split_factor = 16, 300, 1
    fresh.build(path[-1])
    assert same_landscape(streamed, shown(fresh))


def test_defaults_stay_within_400_objects_through_flights_and_teleports(bpy):
    terrain = karst.add_terrain()
    viewer = np.array([0, 0, height_at(terrain.world, 0, 0) + 2])
    terrain.build(viewer)
    assert 1e6 < sum(len(obj.data.polygons) for obj in terrain.chunk_objects()) < 3e6
    assert terrain.stats()["triangles"] == sum(len(mesh.triangles) for mesh in terrain.world.mesh_view(viewer))
    assert not any(obj.data.validate() for obj in terrain.chunk_objects()[::7])
    for x in *range(0, 300, 10), 2500:
        viewer = np.array([x, 0, height_at(terrain.world, x, 0) + 2])
        terrain.tick(viewer)
    settle(terrain, viewer)
    assert len(terrain.object.children) <= 400
    assert all(
        obj.hide_select and obj.users_collection == terrain.object.users_collection for obj in terrain.object.children
    )


def test_a_tick_writes_and_clears_a_bounded_number_of_meshes(bpy, terrain):
    terrain.settings.upload_count, terrain.settings.upload_budget = 2, 100
    history = [{}]
    for viewer in (0, 0, 0), (5000, 0, 0):
        settle(
            terrain,
            viewer,
            lambda: history.append({mesh.name: mesh["karst_stamp"] for mesh in bpy.data.meshes if mesh.polygons}),
        )
    assert max(len(after.items() - before.items()) for before, after in itertools.pairwise(history)) == 2
    assert max(len(before.keys() - after.keys()) for before, after in itertools.pairwise(history)) <= 2
    assert len(history[-1]) == len(terrain.chunk_objects())


def test_the_ground_under_the_viewer_arrives_first(terrain):
    terrain.settings.view_distance = 2000
    while not terrain.chunk_objects():
        terrain.tick((900, 900, 1))
    assert np.linalg.norm(shown(terrain).points - (900, 900, 0), axis=1).min() < 1


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("voxel_size", 0.7),
        ("chunk_cells", 21),
        ("lod_levels", 2),
        ("view_distance", 500),
        ("split_factor", 2),
        ("surface_offset", 1.5),
    ],
)
def test_settings_apply_live_keep_edits_and_never_open_the_ground(terrain, name, value):
    terrain.world.sculpt("dig", [(0, 0, -20)], 8)
    terrain.build((0, 0, 0))
    before = shown(terrain)
    setattr(terrain.settings, name, value)

    def covered():
        union = shown(terrain)
        assert np.hypot(*union.points.T[:2]).min() < 20
        if name != "surface_offset":  # a new landscape arrives nearest first, beside the old
            union.assert_closed((0, 0, 0), 140)

    settle(terrain, (0, 0, 0), covered)
    after = shown(terrain)
    after.assert_closed((0, 0, 0), 150)
    assert not same_landscape(before, after)
    assert after.points[:, 2].min() == pytest.approx(-28 + terrain.settings.surface_offset, abs=0.2)


def test_dragging_a_slider_never_blanks_the_terrain(hills):
    hills.build((0, 0, 0))
    for relief in range(100, 140):
        hills.settings.landscape.relief = relief
        hills.tick((0, 0, 0))
        assert shown(hills).areas.sum() > np.pi * 300**2
    settle(hills, (0, 0, 0))
    assert np.abs(hills.world.sample([p for p in shown(hills).points if np.hypot(*p[:2]) < 20])).max() < 0.3


def test_a_moved_landform_rewrites_only_the_ground_near_it(hills):
    viewer = 0, 0, 0
    land = hills.world.landscape
    hills.world.landscape = land.replace(landforms=[karst.Landform("mountain", (150, 0), radius=30, height=25)])
    hills.build(viewer)
    streamer = live_terrain_of(hills.object).streamer
    before = dict(streamer.shown)
    for y in range(10, 70, 10):
        handle_of(hills.settings.landscape.landforms[0]).location.y = y
        hills.tick(viewer)
    settle(hills, viewer)
    assert hills.world.landscape.landforms[0].center == pytest.approx((150, 60))
    assert 0.5 < np.mean([streamer.shown.get(group) is content for group, content in before.items()]) < 1
    streamed = shown(hills)
    hills.settings.lod_tint = True  # every group is built again
    hills.build(viewer)
    assert same_landscape(streamed, shown(hills))


def test_shading_tint_threshold_linger_and_pause(terrain):
    terrain.build((0, 0, 0))
    plain, before = array_of(terrain.chunk_objects()[0].data.color_attributes["Color"].data, "color", 4), shown(terrain)
    terrain.settings.smooth_shading, terrain.settings.lod_tint, terrain.settings.move_threshold = False, True, 100
    settle(terrain, (90, 0, 0))
    mesh = terrain.chunk_objects()[0].data
    assert not mesh.polygons[0].use_smooth and tuple(mesh.color_attributes["Color"].data[0].color) != tuple(plain[0])
    terrain.settings.move_threshold, terrain.settings.paused = 0, True
    settle(terrain, (0, 0, 0))
    assert same_landscape(before, shown(terrain))
    terrain.settings.paused, terrain.settings.swap_linger = False, 10
    assert all(terrain.tick((0, 0, 70)) for _ in range(20)) and terrain.stats()["chunks_per_lod"].get(0)
    terrain.build((0, 0, 70))
    assert 0 not in terrain.stats()["chunks_per_lod"]


def finest_centre(terrain):
    objects = terrain.chunk_objects()
    finest = min(np.ptp(soup_of(obj).positions[:, 0]) for obj in objects)
    corners = [
        np.array(obj.matrix_world) @ (16, 16, 32, 1)
        for obj in objects
        if np.ptp(soup_of(obj).positions[:, 0]) == finest
    ]
    return np.mean(corners, axis=0)[:3]


def test_the_viewer_is_found_for_a_moved_terrain(bpy, terrain):
    obj, camera, probe = terrain.object, bpy.context.scene.camera, bpy.data.objects.new("Probe", None)
    obj.location, obj.rotation_euler, obj.scale = (500, 0, 7), (0, 0, 1), (2, 2, 2)
    view = next(
        area for area in bpy.context.window_manager.windows[0].screen.areas if area.type == "VIEW_3D"
    ).spaces.active.region_3d
    camera.location, probe.location, terrain.settings.viewer_object = (-900, 0, 9), (0, 900, 9), probe
    view.view_rotation, view.view_distance = (1, 0, 0, 0), 20
    cases = (
        ("camera", "PERSP", 0, (-900, 0)),
        ("object", "PERSP", 0, (0, 900)),
        ("viewport", "PERSP", 0, (900, 900)),
        ("viewport", "ORTHO", 700, (900, 900)),
    )
    for terrain.settings.viewer, view.view_perspective, z, expected in cases:
        view.view_location = 900, 900, z
        terrain.build()
        assert np.linalg.norm(finest_centre(terrain) - (*expected, 7)) < 64
        assert 0 in terrain.stats()["chunks_per_lod"]


def test_terrains_are_independent_and_leave_nothing_behind(bpy, terrain):
    other = karst.add_terrain("islands")
    other.settings.view_distance = 100
    for each in terrain, other:
        each.build((0, 0, 0))
    assert karst.terrains() == [terrain, other] and not set(terrain.chunk_objects()) & set(other.chunk_objects())
    assert [obj.location.z for obj in other.object.children if "Water" in obj.name] == [0]
    karst.unregister()
    assert sorted(obj.name for obj in bpy.data.objects) == ["Camera", "Terrain", "Terrain.001"] and not bpy.data.meshes
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("karst")]


def test_deleted_chunks_come_back(bpy, terrain):
    terrain.build((0, 0, 0))
    before = shown(terrain)
    bpy.data.batch_remove(terrain.chunk_objects()[:5])
    settle(terrain, (0, 0, 0))
    assert same_landscape(before, shown(terrain))


def test_a_failing_worker_is_reported_and_the_stream_goes_on(terrain, monkeypatch):
    plan, failing = cpu_builder.ChunkBuilder.plan, octree.column_key(0, 0, 0)
    monkeypatch.setattr(
        cpu_builder.ChunkBuilder,
        "plan",
        lambda self, tree, requests: 1 / 0 if failing in requests[:, 0] else plan(self, tree, requests),
    )
    terrain.settings.workers = 2
    settle(terrain, (0, 0, 0))
    assert "ZeroDivisionError" in terrain.stats()["error"] and shown(terrain).areas.sum() > np.pi * 150**2


def test_a_view_too_large_is_refused_and_the_ground_stays(terrain):
    terrain.build((0, 0, 0))
    terrain.settings.lod_levels, terrain.settings.view_distance = 1, 50_000
    with pytest.raises(karst.KarstError, match="too large for memory"):
        terrain.tick((0, 0, 0))
    with pytest.raises(karst.KarstError, match="NaN"):
        terrain.tick((0, float("nan"), 0))
    assert terrain.chunk_objects()


def test_meshes_carry_biomes_climate_and_uvs(terrain):
    terrain.world.landscape = karst.Landscape.preset("alpine")
    terrain.build((0, 0, height_at(terrain.world, 0, 0)))
    obj = terrain.chunk_objects()[0]
    mesh, soup = obj.data, soup_of(obj)
    assert np.abs(array_of(mesh.color_attributes["biome"].data, "color", 4).sum(axis=1) - 1).max() < 1e-5
    assert all(np.ptp(array_of(mesh.attributes[name].data, "value", 1)) > 0 for name in ("moisture", "temperature"))
    assert array_of(mesh.uv_layers.active.data, "uv", 2) == pytest.approx(
        (soup.origin + soup.positions)[soup.triangles.ravel(), :2]
    )
    assert mesh.color_attributes.active_color.name == "Color"


@pytest.mark.graphics
def test_the_backend_switches_live_and_rebuilds_nothing(hills):
    hills.settings.view_distance, hills.settings.software_gpu, viewer = 60, True, (0, 0, 0)
    hills.build(viewer)
    for hills.settings.backend in "gpu", "hybrid", "cpu":
        before = {obj.data["karst_stamp"] for obj in hills.chunk_objects()}
        settle(hills, viewer)
        assert before == {obj.data["karst_stamp"] for obj in hills.chunk_objects()}
        hills.world.sculpt("dig", [(0, 0, height_at(hills.world, 0, 0))], 5)
        settle(hills, viewer)
        shown(hills).assert_closed(viewer, 60)
        stats = hills.stats()
        assert stats["backend"] == hills.settings.backend and (stats["gpu_memory"] > 0) == (stats["backend"] != "cpu")
    hills.settings.backend, hills.settings.gpu_memory = "gpu", 1
    hills.world.sculpt("dig", [(0, 0, height_at(hills.world, 0, 0))], 40)
    settle(hills, viewer)
    assert hills.stats()["backend"] == "cpu" and "GPU memory" in hills.stats()["notice"] and not hills.stats()["error"]


def test_a_stopped_terrain_frees_its_caches_at_once(bpy, terrain):
    terrain.build((0, 0, 0))
    still_held = live_terrain_of(terrain.object)
    caches = weakref.ref(still_held.streamer.caches)
    bpy.ops.wm.read_homefile(use_empty=True)
    assert caches() is None


def test_a_dropped_cube_comes_to_rest(bpy, terrain):
    terrain.world.sculpt("level", [(0, 0, 3)], 60)
    terrain.settings.collision = True
    terrain.build((0, 0, 0))
    bpy.ops.mesh.primitive_cube_add(location=(0, 0, 9))
    bpy.ops.rigidbody.object_add()
    cube = bpy.context.object
    for frame in range(1, 80):
        bpy.context.scene.frame_set(frame)
    assert cube.matrix_world.translation.z == pytest.approx(4, abs=0.15)
    terrain.settings.collision = False
    assert not any("Collider" in obj.name for obj in bpy.data.objects)
