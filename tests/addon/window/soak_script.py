"""Everything, over and over, in a windowed Blender on Linux, on a level with water, caves, plants and a sky."""

import os
import random
import resource
import threading
import time
from pathlib import Path

import bpy
import numpy as np
from window_driver import (
    MODULE,
    OUT,
    drag,
    height,
    in_turn,
    in_view,
    press,
    render,
    run,
    settled,
    state,
    terrain,
    use,
    view,
    world,
)

dice = random.Random(0)


def fly():
    eye, heading = view()[0].spaces.active.region_3d, dice.uniform(0, 6.28)
    for away in (*range(0, 400, 40), dice.choice([0, 9000]), 0):
        x, y = away * np.cos(heading), away * np.sin(heading)
        eye.view_location, eye.view_distance = (x, y, height(x, y)), 90
        yield


def sculpt():
    yield from use(dice.choice(["dig", "build", "smooth", "raise", "lower", "erode", "paint", "scatter"]))
    yield from drag(*((dice.randint(-60, 60), dice.randint(-40, 40)) for _ in range(2)))


def undo():
    with in_view():
        bpy.ops.ed.undo_push()
    before = state()
    yield from sculpt()
    if state() != before:
        yield from press("Z", ctrl=True)
        assert state() == before


def change_settings():
    settings = terrain().settings
    settings.landscape.seed, settings.voxel_size = dice.randint(0, 3), dice.choice([1, 1, 2])
    settings.workers, settings.lod_tint = dice.choice([-1, 0, 1]), dice.random() < 0.3
    bpy.data.objects["Cube"].location = dice.uniform(-40, 40), 30, height(0, 30)
    yield


def add_and_take_back():
    """A road, a tunnel, a pad or a landform. It is undone, so that the level does not grow."""
    before = state()
    points = [{"name": "", "co": (x, dice.uniform(-30, 30), 0)} for x in (-60, 60)]
    with in_view():
        bpy.ops.ed.undo_push()
        kind = dice.choice(["road", "tunnel", "pad", "landform"])
        if kind == "pad":
            bpy.ops.karst.place_shape("EXEC_DEFAULT", True, location=(0, 0, height() + 2))
        elif kind == "landform":
            bpy.ops.karst.add_landform("EXEC_DEFAULT", True, kind="mountain", location=(0, 0, 0), radius=80)
        else:
            try:
                bpy.ops.karst.draw_curve("EXEC_DEFAULT", True, mode=kind, points=points)
            except RuntimeError as refusal:  # a tunnel needs a hill between its ends
                assert "no rock would cover it" in str(refusal) and state() == before
                return
    yield from settled()
    yield from press("Z", ctrl=True)
    yield from settled()
    assert state() == before


def look_inside():
    for _ in range(2):
        with in_view():
            bpy.ops.karst.section_view()
        yield from settled()


def change_backend():
    terrain().settings.backend = dice.choice(["cpu", "gpu", "hybrid"])
    yield from sculpt()
    yield from sculpt()
    terrain().settings.backend = "cpu"  # a software GPU is too slow to fly with


def save_and_load():
    before = state()
    with in_view():
        bpy.ops.wm.save_as_mainfile(filepath=str(OUT / "soak.blend"))
    with in_view():
        bpy.ops.wm.open_mainfile(filepath=str(OUT / "soak.blend"), load_ui=False)
    yield
    assert state() == before


def disable_and_enable():
    before = state()
    own_objects = {obj.name for obj in bpy.data.objects if not obj.is_runtime_data}
    bpy.ops.preferences.addon_disable(module=MODULE)
    yield
    assert not [each.name for each in threading.enumerate() if each.name.startswith("karst")]
    assert {obj.name for obj in bpy.data.objects} == own_objects
    assert not [mesh.name for mesh in bpy.data.meshes if mesh.is_runtime_data]
    bpy.ops.preferences.addon_enable(module=MODULE)
    yield from settled()
    assert state() == before


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20


def script():
    yield from press("ESC")
    scene = bpy.context.scene
    scene.render.engine, scene.render.resolution_percentage = "CYCLES", 3
    scene.cycles.samples, scene.cycles.use_denoising = 1, False
    bpy.context.preferences.view.render_display_type = "NONE"
    with in_view():
        bpy.ops.karst.new_level("EXEC_DEFAULT", True, preset="valley", size=1000, sky=True)
    settings = terrain().settings
    settings.view_distance, settings.split_factor, settings.render_detail, settings.software_gpu = 500, 1, 1, True
    settings.scatter.viewport_instances = settings.scatter.render_instances = 1000
    caves = settings.landscape.caves
    caves.enabled, caves.size, caves.length, caves.depth = True, 600, 600, 40
    overlays = terrain().object.karst_overlays
    settings.show_caves = overlays.contours = overlays.walkable_slope = overlays.figure = True
    yield from settled()
    assert world().rivers() and world().caves() and world().scatter_rules
    bpy.data.objects["Cube"].scale = 8, 8, 2
    terrain().add_shape(bpy.data.objects["Cube"], wire=True)
    end, rounds = time.time() + 60 * float(os.environ["KARST_SOAK_MINUTES"]), []
    editing = sculpt, undo, undo, add_and_take_back, change_settings, change_backend
    parts = [fly, fly, *editing, look_inside, save_and_load, render]
    while time.time() < end:
        for part in (*dice.sample(parts, len(parts)), disable_and_enable):
            yield from part()
            assert not terrain().stats()["error"], terrain().stats()["error"]
        rounds.append(
            (resident_megabytes(), len(bpy.data.materials) + len(bpy.data.node_groups) + len(bpy.data.images))
        )
        print(f"Round {len(rounds)}: {rounds[-1][0]:.0f} MB, {rounds[-1][1]} materials, groups and images", flush=True)
    _, middle, last = (np.median(part, axis=0) for part in np.array_split(rounds, 3))
    assert (last < 1.1 * middle).all(), rounds


run(in_turn(script))
