"""Run inside a windowed Blender: gives a terrain its sky and a view, and sculpts under the far maps."""

import bpy
from window_driver import drag, in_view, live, look, press, run, screenshot, settled, show_tab, terrain, use, view


def maps_file():
    return bpy.data.images[".Karst Far Maps"].filepath


def is_mapped():
    maps = live().far_maps.stream.maps
    return (
        maps and maps_file() == str(maps.path) and all(obj["karst_mapped"][2] == 1 for obj in terrain().chunk_objects())
    )


def steps():
    yield from press("ESC")
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    bpy.context.scene.eevee.use_shadows, bpy.context.scene.eevee.taa_samples = False, 1  # minutes, in software
    with in_view():
        bpy.ops.karst.add_terrain(preset="alpine", seed=7, size=2000)
    settings, space = terrain().settings, view()[0].spaces.active
    settings.split_factor, settings.chunk_cells, settings.fade_time, settings.palette.parallax = 1.5, 16, 0, False
    space.show_region_ui = True
    yield from settled()
    yield from show_tab("Karst")
    with in_view():
        bpy.ops.ed.undo_push(message="Start")
        bpy.ops.karst.add_sky("EXEC_DEFAULT", True)
    yield from press("Z", ctrl=True)
    assert bpy.context.scene.world.name == "World" and "Karst Sun" not in bpy.data.objects
    yield from press("Z", ctrl=True, shift=True)
    assert bpy.context.scene.world.karst_sky.sun.name in bpy.context.scene.objects
    with in_view():
        bpy.ops.karst.camera_to_view_point("EXEC_DEFAULT", True)
    assert space.region_3d.view_perspective == "CAMERA"
    with in_view():
        bpy.ops.karst.hold_detail("EXEC_DEFAULT", True)
    yield from press("Z", ctrl=True)
    assert not terrain().settings.camera_path
    yield from press("Z", ctrl=True, shift=True)
    assert len(terrain().settings.camera_path) == 1
    yield from settled()
    yield from screenshot("view-point")
    space.shading.type = "MATERIAL"
    space.region_3d.view_perspective = "PERSP"
    yield from look((0, -400, 450), (0, 0, 330))
    assert is_mapped()
    yield from screenshot("sky")
    yield from look((0, -150, 420), (0, 0, terrain().world.height([(0, 0)])[0]))
    before = maps_file()
    yield from use("raise")
    state = terrain().world.height([(0, 0)])[0]
    yield from drag()
    yield from settled()
    assert terrain().world.height([(0, 0)])[0] > state and is_mapped() and maps_file() != before
    for shift in False, True:
        yield from press("Z", ctrl=True, shift=shift)
        yield from settled()
        assert is_mapped()
    yield from screenshot("sculpted")


run(steps())
