"""Every brush, then shapes, erosion, the GPU, baking, rendering and autosave, in a windowed Blender."""

import os
import shutil
import tempfile
import threading
from pathlib import Path

import bpy
import numpy as np
from window_driver import (
    OUT,
    at_place,
    drag,
    ground,
    height,
    in_turn,
    in_view,
    karst,
    module,
    press,
    render,
    run,
    screenshot,
    send,
    settled,
    show_tab,
    state,
    terrain,
    undoable,
    use,
    view,
    wait,
    window,
)


def adding():
    yield from press("ESC")
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    space = view()[0].spaces.active
    space.show_region_ui = True
    with in_view():
        bpy.ops.karst.add_terrain("EXEC_DEFAULT", True)
    yield from show_tab("Karst")
    yield from screenshot("compiling")
    yield from settled()
    assert space.clip_end > 4096 and 0.3e6 < terrain().stats()["triangles"] < 3e6
    assert abs(space.region_3d.view_location.z - height()) < 500
    yield from screenshot("added")
    terrain().settings.view_distance = 150
    with in_view():
        bpy.ops.karst.apply_preset("EXEC_DEFAULT", True, preset="flat")
    space.region_3d.view_location, space.region_3d.view_distance = (0, 0, 0), 70
    yield from settled()


def tunnelling():
    yield from use("build")
    brushes = bpy.context.window_manager.karst
    brushes.volume.radius = 16
    brushes.volume.rock = False
    yield from drag(hold=1)
    assert 15 < max(height(x, y) for x in (-4, 0, 4) for y in (-4, 0, 4)) < 16.1, "a held build brush stays put"
    yield from use("dig")
    brushes.volume.radius = 4
    brushes.volume.rock = True
    yield from undoable(drag((-20, 40), (10, 40), hold=2))
    yield from settled()
    yield from send("MOUSEMOVE", at=(80, -40))
    yield from screenshot("tunnel")
    yield from press("Z", ctrl=True)
    yield from settled()
    yield from screenshot("undone")
    yield from press("Z", ctrl=True)
    assert height() == 0
    brushes.volume.radius = brushes.surface.radius = 10


def every_tool():
    brushes = bpy.context.window_manager.karst
    np.hanning(16)[None].repeat(16, 0).astype("<f4").tofile(OUT / "stamp.r32")
    brushes.stamp = str(OUT / "stamp.r32")
    yield from press("FIVE")
    assert terrain().settings.palette.active == 4
    for (
        tool
    ) in "roughen smooth flatten dig build restore raise terrace soften lower ramp stamp erode level paint".split():  # noqa: SIM905
        print("Using", tool)
        yield from use(tool)
        yield from undoable(drag())
    yield from press("ONE")
    yield from use("pick")
    yield from press("LEFTMOUSE")
    assert terrain().settings.palette.active == 4
    yield from use("erase")
    yield from undoable(drag())


def habits():
    brushes = bpy.context.window_manager.karst
    yield from use("raise")
    before, level = state(), height()
    for key in "ESC", "RIGHTMOUSE":
        yield from drag(then=press(key))
        assert state() == before, f"{key} cancels"
    yield from drag(ctrl=True)
    assert height() < level, "Ctrl inverts"
    yield from undoable(drag(shift=True))
    distance = view()[0].spaces.active.region_3d.view_distance
    yield from drag(then=send("WHEELDOWNMOUSE", "PRESS"))
    assert view()[0].spaces.active.region_3d.view_distance != distance, "navigation works during a stroke"
    yield from press("RIGHT_BRACKET")
    assert brushes.surface.radius == getattr(brushes.tools, "raise").radius > 11
    assert brushes.tools.lower.radius == 10, "each tool has its own"
    for shift, name in (False, "radius"), (True, "strength"):
        value = getattr(brushes.surface, name)
        yield from press("F", shift=shift)
        yield from send("MOUSEMOVE", at=(60, 0))
        yield from press("LEFTMOUSE", at=(60, 0))
        assert getattr(brushes.surface, name) > 1.2 * value
    yield from use("level")
    yield from press("LEFTMOUSE", ctrl=True)
    assert brushes.fixed_height and abs(brushes.height - height()) < 3
    yield from use("paint")
    yield from send("MOUSEMOVE", at=(10, 0))
    yield from screenshot("painting")


def stamping():
    brushes = bpy.context.window_manager.karst
    assert brushes.stamp_shape == "image", "setting a path chose it"
    bpy.context.window_manager.karst_stamp = "crater"
    assert brushes.stamp_shape == "crater"
    yield from use("stamp")
    yield from undoable(drag())
    yield from screenshot("stamping")
    yield from press("Z", ctrl=True)


def steadying():
    brushes = bpy.context.window_manager.karst
    stroke = module("operators.sculpt.stroke").KARST_OT_stroke
    yield from use("raise")

    def trailing():
        assert abs(view()[1].width // 2 + 60 - stroke.under_way.leash.brush[0] - stroke.under_way.leash.length) < 1
        place = stroke.under_way.hit.position[:2]
        before = ground(*place)
        yield from wait(1)
        yield from screenshot("steadied")
        assert ground(*place) > before + 0.5, "a held Raise builds up"

    brushes.steady = True
    yield from drag((-60, 0), (60, 0), then=trailing())
    brushes.steady = False
    assert stroke.under_way is None
    yield from press("Z", ctrl=True)


def hinting():
    shown = bpy.context.window_manager.karst_shown_tool
    yield from use("paint")
    yield from send("MOUSEMOVE", at=(3, 0))
    assert shown.tool == "paint" and shown.is_over_viewport
    yield from at_place({"x": window().width - 50, "y": 200})
    assert not shown.is_over_viewport
    yield from send("MOUSEMOVE")


def baking():
    settings = terrain().object.karst_export
    with in_view():
        bpy.ops.karst.add_region_box()
    settings.box.scale, settings.tiles.tile_size = (400, 400, 9), 16
    settings.folder = str(OUT / "tiles")
    operator = module("operators.bake").KARST_OT_bake
    operator.interactive = True  # as after the file browser
    with in_view():
        assert bpy.ops.karst.bake(directory=settings.folder) == {"RUNNING_MODAL"}
    while not list(OUT.glob("tiles/*.glb")):
        yield
    yield from screenshot("baking")
    yield from press("ESC")
    assert not window().modal_operators and len(bpy.data.scenes) == 1 and not (OUT / "tiles" / "manifest.json").exists()
    settings.box.scale, settings.tiles.material, settings.tiles.texture_size = (8, 8, 9), "textures", 64
    with in_view():
        bpy.ops.karst.bake(directory=settings.folder, overwrite=True)
    while window().modal_operators:
        yield
    assert (OUT / "tiles" / "manifest.json").exists() and bpy.context.view_layer.objects.active == settings.box


def previewing():
    terrain().settings.palette.layers[4].source = "dirt"
    view()[0].spaces.active.shading.type = "MATERIAL"
    yield from settled()
    yield from wait(1)
    yield from screenshot("preview")


def autosaving():
    expected = state()
    with in_view():
        bpy.ops.wm.save_auto_save()
    folders = Path(bpy.app.tempdir).parent, Path(tempfile.gettempdir())
    shutil.move(
        next(file for each in folders for file in each.glob(f"*{os.getpid()}_autosave.blend")), OUT / "recovered.blend"
    )
    with in_view():
        bpy.ops.wm.recover_auto_save(filepath=str(OUT / "recovered.blend"))
    yield
    assert state() == expected


def rendering():
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising, scene.render.resolution_percentage = (
        "CYCLES",
        1,
        False,
        3,
    )
    scene.camera.location, scene.camera.rotation_euler, scene.render.film_transparent = (9000, 0, 30), (0, 0, 0), True
    bpy.context.preferences.view.render_display_type = "NONE"
    live, threads = module("scene.runtime.live_terrain").LiveTerrain, []
    build = live.build_for_render
    live.build_for_render = lambda *given, **named: (
        threads.append(threading.current_thread()),
        build(*given, **named),
    )
    yield from render()
    assert rendered_cover() == 1, "F12 builds for the camera"
    assert threads == [threading.main_thread()]

    def fail_at_frame_2(self, *given):
        if scene.frame_current == 2:
            raise karst.KarstError("There is no memory left.")
        build(self, *given)

    live.build_for_render, scene.frame_end, scene.render.filepath = fail_at_frame_2, 3, str(OUT / "frames" / "f")
    yield from render(ctrl=True)
    assert [file.name for file in OUT.glob("frames/*")] == ["f0001.png"], "a frame without ground is not written"
    assert "no memory" in terrain().stats()["error"] and len(bpy.data.scenes) == 1
    yield from show_tab("Karst")
    yield from screenshot("render-stopped")
    live.build_for_render = build
    yield from render()
    assert rendered_cover() == 1
    yield from settled()


def rendered_cover():
    bpy.data.images["Render Result"].save_render(str(OUT / "render.png"))
    return min(bpy.data.images.load(str(OUT / "render.png")).pixels[3::4])


def instancing():
    """The terrain's collection is excluded, and shown only as an instance."""
    scene, handle = bpy.context.scene, terrain()
    land, instance = handle.object.users_collection[0], bpy.data.objects.new("Instance", None)
    instance.instance_type, instance.instance_collection, instance.location = "COLLECTION", land, (30, 0, 0)
    with in_view():
        bpy.ops.ed.undo_push()
        scene.collection.objects.link(instance)
        bpy.context.view_layer.layer_collection.children[land.name].exclude = True
        bpy.ops.ed.undo_push()

    def triangles(instanced):
        found = bpy.context.evaluated_depsgraph_get().object_instances
        chunks = (each.object for each in found if each.is_instance == instanced and "karst_origin" in each.object)
        return sum(len(obj.data.polygons) for obj in chunks)

    for keys, instanced in ({}, True), ({"ctrl": True}, False), ({"ctrl": True, "shift": True}, True):
        if keys:
            yield from press("Z", **keys)
        yield from settled()
        assert triangles(instanced) == handle.stats()["triangles"] > 0 and not triangles(not instanced)
    yield from screenshot("instanced")
    yield from render()
    assert rendered_cover() == 1
    yield from press("Z", ctrl=True)
    yield from settled()


def applying():
    obj = terrain().object
    obj.location.z = 5
    with in_view():
        bpy.ops.object.select_all(action="DESELECT")
        obj.select_set(True)
        bpy.context.view_layer.objects.active = obj
        bpy.ops.ed.undo_push()
        bpy.ops.object.transform_apply("EXEC_DEFAULT", True)
    yield from settled()
    yield from screenshot("applied")
    for keys in {"ctrl": True}, {"ctrl": True, "shift": True}:
        yield from press("Z", **keys)
        yield from settled()
        assert terrain().object.location.z == 5
        assert all(each.matrix_world.translation.z == each.location.z + 5 for each in terrain().chunk_objects())
    terrain().object.location.z = 0
    with in_view():
        bpy.ops.karst.dismiss_message()


def shaping():
    with in_view():
        bpy.ops.curve.primitive_bezier_curve_add("EXEC_DEFAULT", True, radius=35, location=(0, 20, 6))
        bpy.ops.karst.add_shape("EXEC_DEFAULT", True, mode="road")
        bpy.ops.mesh.primitive_cube_add("EXEC_DEFAULT", True, size=10, location=(-25, -9, 4))
        bpy.ops.karst.add_shape("EXEC_DEFAULT", True, mode="add")
        bpy.ops.wm.tool_set_by_id(name="builtin.select_box")
        terrain().settings.shapes[0].layer = 5
        bpy.ops.ed.undo_push()
    yield from settled()

    def grab():
        shown = {obj.data["karst_stamp"] for obj in terrain().chunk_objects()}
        yield from press("G")
        yield from send("MOUSEMOVE", at=(60, 0))
        while shown == {obj.data["karst_stamp"] for obj in terrain().chunk_objects()}:
            yield  # the ground follows before the move is confirmed
        yield from press("LEFTMOUSE", at=(60, 0))

    yield from send("MOUSEMOVE")
    yield from undoable(grab())
    yield from settled()
    yield from screenshot("shapes")
    yield from use("raise")
    with in_view():
        bpy.ops.ed.undo_push()
    yield from undoable(drag((0, 30), (0, 130)))
    yield from drag((0, 30), (0, 130))
    yield from screenshot("brush-over-road")
    assert "left the ground of" in reports(), "the brush says why the road stays"


def reports():
    area = view()[0]
    area.type = "INFO"
    with bpy.context.temp_override(window=window(), area=area, region=area.regions[-1]):
        bpy.ops.info.select_all(action="SELECT")
        bpy.ops.info.report_copy()
    area.type = "VIEW_3D"
    return bpy.context.window_manager.clipboard


def eroding():
    def erode(iterations, then=()):
        terrain().settings.erosion_size, terrain().settings.erosion.iterations = 200, iterations
        with in_view():
            bpy.ops.ed.undo_push()
            outcome = bpy.ops.karst.erode("INVOKE_DEFAULT", True)
        assert outcome == {"RUNNING_MODAL"} or (outcome == {"FINISHED"} and not then)
        yield from then
        while window().modal_operators:
            yield

    before = state()
    yield from erode(2000, (step for part in (screenshot("eroding"), press("ESC")) for step in part))
    assert state() == before, "Esc cancels"
    yield from undoable(erode(20))


def on_the_gpu():
    settings = terrain().settings
    settings.backend, settings.software_gpu, settings.show_statistics = "gpu", True, True
    settings.landscape.base_height = -1
    yield from settled()
    stats = terrain().stats()
    assert stats["backend"] == "gpu" and stats["gpu_ms"] > 0 and stats["gpu_memory"] > 0, stats
    yield from use("dig")
    with in_view():
        bpy.ops.ed.undo_push()
    yield from undoable(drag())
    yield from settled()
    yield from screenshot("gpu")
    # A software GPU is too slow for the rest. The undo has freed `settings`.
    terrain().settings.backend = "cpu"


run(
    in_turn(
        adding,
        tunnelling,
        every_tool,
        habits,
        stamping,
        steadying,
        hinting,
        shaping,
        eroding,
        on_the_gpu,
        baking,
        rendering,
        applying,
        instancing,
        autosaving,
        previewing,
    )
)
