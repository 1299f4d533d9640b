"""Run inside a windowed Blender: imports part of a survey by its dialog, and lays a splat map and a photo on it."""

import threading

import bpy
import numpy as np
from window_driver import OUT, at_place, in_turn, in_view, karst, press, run, screenshot, settled, terrain, wait, window

SIDE, CELL = 401, 30.0
MIDDLE = {"x": 640, "y": 420}
PICTURE = {"x": 200, "y": 400}
WINDOW_SWITCH = {"x": 556, "y": 416}


def write_files():
    """In US feet, with voids that it does not declare. The pictures are in another coordinate system."""
    import rasterio
    import rasterio.warp

    frequencies = np.hypot(*np.meshgrid(*[np.fft.fftfreq(SIDE)] * 2)) + 0.006
    heights = np.fft.ifft2(np.fft.fft2(np.random.default_rng(1).normal(size=(SIDE, SIDE))) / frequencies**2.4).real
    heights = (1200 - 250 * np.abs(heights) / heights.std()).astype("float32")
    heights[60:75, 300:330] = -9999
    feet = CELL / 0.3048006
    place = {"crs": "EPSG:2227", "transform": rasterio.Affine(feet, 0, 6e6, 0, -feet, 2.1e6)}
    with rasterio.open(OUT / "survey.tif", "w", "GTiff", SIDE, SIDE, 1, dtype="float32", **place) as file:
        file.write(heights, 1)
        west, south, east, north = rasterio.warp.transform_bounds(file.crs, "EPSG:4326", *file.bounds)
    place = {"crs": "EPSG:4326", "transform": rasterio.transform.from_bounds(west, south, east, north, 600, 600)}
    pixels = np.zeros((3, 600, 600), "uint8")
    pixels[2, :, 300:] = 255
    with rasterio.open(OUT / "splat.tif", "w", "GTiff", 600, 600, 3, dtype="uint8", **place) as file:
        file.write(pixels)
    pixels[:] = np.reshape((150, 90, 50), (3, 1, 1))
    with rasterio.open(OUT / "photo.tif", "w", "GTiff", 600, 600, 3, dtype="uint8", **place) as file:
        file.write(pixels)


def read_for_preview():
    yield from wait(0.5)
    while any(thread.name == "karst-heightmap" for thread in threading.enumerate()):
        yield
    yield from wait(0.5)


def through_the_browser():
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    yield from at_place(MIDDLE)
    with in_view():
        bpy.ops.karst.import_heightmap("INVOKE_DEFAULT")
    yield from wait(1)
    params = window().screen.areas[0].spaces.active.params
    params.directory, params.filename = f"{OUT}/".encode(), "survey.tif"
    yield from wait(1)
    yield from screenshot("import-browser")
    yield from at_place(MIDDLE, "RET")
    yield from read_for_preview()
    yield from screenshot("import-dialog")
    yield from at_place(WINDOW_SWITCH, "LEFTMOUSE")
    yield from at_place(PICTURE)
    yield from read_for_preview()
    yield from screenshot("import-window")
    yield from at_place(PICTURE, "RET")
    while window().modal_operators:
        yield
    assert karst.terrains(), "the dialog was closed"
    settings = terrain().settings
    settings.split_factor, settings.view_distance, settings.scatter.viewport_instances = 1, 1500, 500
    with in_view():
        bpy.ops.ed.undo_push(message="A lighter view")
    yield from settled()


def dropped(operator, name, *keys):
    """As a file handler calls it."""
    yield from at_place(MIDDLE)
    with in_view():
        operator("INVOKE_DEFAULT", directory=f"{OUT}/", files=[{"name": name}])
    yield from read_for_preview()
    yield from screenshot(operator.idname_py())
    yield from at_place(MIDDLE, *keys)
    yield from settled()


def layers_east_and_west():
    world = terrain().world
    places = np.array([(900.0, 0), (-900, 0)])
    return world.material_at(np.column_stack([places, world.height(places)])).tolist()


def steps():
    yield from press("ESC")
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    write_files()
    yield from through_the_browser()
    land = terrain().world.landscape
    yield from screenshot("import-done")
    assert abs(land.placement.size_x - 4020) < 1 and land.placement.erosion == 1 and terrain().world.scatter_rules
    yield from dropped(bpy.ops.karst.paint_from_image, "splat.tif", "RET")
    painted = layers_east_and_west()
    assert painted[0] == 2 != painted[1]
    yield from press("Z", ctrl=True)
    assert layers_east_and_west()[0] != 2
    yield from press("Z", ctrl=True, shift=True)
    yield from dropped(bpy.ops.karst.scatter_from_image, "splat.tif", "RET")
    assert terrain().world._field.edits.densities
    yield from dropped(bpy.ops.karst.drape_photo, "photo.tif", "RET")
    assert terrain().settings.photo.image and abs(terrain().settings.photo.size[0] - 4020) < 1
    np.arange(3000, dtype="<u2").tofile(OUT / "odd.raw")
    yield from dropped(bpy.ops.wm.drop_import_file, "odd.raw", "ESC")
    assert terrain().world.landscape == land and layers_east_and_west() == painted


run(in_turn(steps))
