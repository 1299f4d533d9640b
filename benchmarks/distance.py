"""How near far ground comes to a finer render of it, and what that costs."""

import sys
from pathlib import Path

import numpy as np
from scenes import empty_scene, flown, viewer_at
from timing import Result, ms, seconds

import karst

sys.path.append(str(Path(__file__).parents[1] / "tests" / "helpers"))
# In a picture of this width, this detail gives the cells as many pixels as the default does in one 1,920 wide.
_WIDTH, _DETAIL = 720, 1.5


def _terrain(preset, seed, has_far_detail):
    bpy = empty_scene()
    terrain = karst.add_terrain(preset, seed)
    terrain.world.scatter_rules = []
    terrain.settings.view_distance = 4096
    terrain.settings.palette.far_maps = has_far_detail
    terrain.settings.sharp_crests = "always" if has_far_detail else "never"
    return bpy, terrain


def _picture(preset, seed, has_far_detail, detail=_DETAIL):
    """As displayed, from the first view point."""
    bpy, terrain = _terrain(preset, seed, has_far_detail)
    import pictures

    terrain.add_sky(haze=0, cloud=0)
    terrain.settings.view_distance, terrain.settings.render_detail = 6000, detail
    terrain.camera_to_view_point(height=60)
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples, scene.cycles.max_bounces = "CYCLES", 24, 0  # for textures to average out
    scene.cycles.use_denoising, scene.render.film_transparent = False, True
    scene.world.karst_sky.sun.data.animation_data_clear()
    scene.world.karst_sky.sun.data.angle = 0
    scene.world = None  # the sun alone leaves no noise
    scene.render.resolution_x, scene.render.resolution_y = _WIDTH, _WIDTH // 2
    scene.render.filepath = str(Path(bpy.app.tempdir, "picture.png"))
    bpy.ops.render.render(write_still=True)
    return pictures.read(scene.render.filepath)


def _far_half(picture):
    """The upper half of the ground in each column, and the sky just above it."""
    is_ground = picture[..., 3] > 0
    return (is_ground.cumsum(axis=0) <= is_ground.sum(axis=0) / 2) & np.roll(is_ground, -4, axis=0)


def far_error():
    for preset, seed in ("alpine", 7), ("peaks", 1):
        reference = _picture(preset, seed, False, 4 * _DETAIL)
        far = _far_half(reference)
        pictures = [_picture(preset, seed, has_far_detail) for has_far_detail in (True, False)]
        now, before = (np.abs(each - reference)[far].mean() for each in pictures)
        name = f"Error in the far half of `{preset}` against 4 times the detail: times that of plain meshes"
        yield Result(name, now / before, "<= 0.5", f"{now:.4f} against {before:.4f}")


def _preview_materials(bpy):
    for screen in bpy.data.screens:
        for area in screen.areas:
            if area.type == "VIEW_3D":
                area.spaces.active.shading.type = "MATERIAL"


def _cold_view(has_far_detail):
    """The seconds until the meshes are shown, and those that the maps then take."""
    bpy, terrain = _terrain("alpine", 0, has_far_detail)
    viewer = viewer_at(terrain, 0)
    meshes = seconds(lambda: terrain.build(viewer))
    from karst.scene.runtime.registry import live_terrain_of

    live = live_terrain_of(terrain.object)
    _preview_materials(bpy)
    return meshes, seconds(lambda: live.far_maps.build(viewer, live.streamer.workers, None, None)), terrain


def far_cost():
    times, held = [], {}
    for _ in range(5):
        times.append([])
        for has_far_detail in False, True:
            *taken, terrain = _cold_view(has_far_detail)
            times[-1] += taken
            held[has_far_detail] = sum(terrain.stats()["memory"].values())
    before, _, meshes, maps = np.min(times, axis=0)
    yield Result("A cold view with sharp crests: times that without", meshes / before, "<= 1.3", ms(meshes, before))
    yield Result("The same, until its far maps follow", (meshes + maps) / before, "<= 1.3", ms(meshes + maps, before))
    import bpy

    image = bpy.data.images[".Karst Far Maps"]
    reading = seconds(lambda: image.size[0])
    more = held[True] - held[False] + 4 * image.size[0] * image.size[1]
    yield Result("Memory for both, MB", more / 1e6, "<= 200", f"Blender reads the image in {ms(reading)}")
    terrain.settings.fade_time = 0
    yield flown(bpy, terrain).result("Flying at 100 m/s with both")
