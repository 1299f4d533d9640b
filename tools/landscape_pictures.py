"""The manual's pictures of drainage, and of the presets that use it."""

import math
from collections.abc import Iterator

import bpy
import numpy as np
from mathutils import Vector
from sheets import DOCS, render_sheet, save_sheet
from staging import aim, empty_scene, heights_at, new_scene, render

import karst
from karst.core.heightmaps.images import encoded, read_pixels
from karst.core.settings.presets.catalogue import NOISE_PRESETS
from karst.core.settings.presets.shaped import SHAPED_PRESETS
from karst.core.settings.sky import SkySettings

_ICONS = DOCS.parent / "panels" / "icons" / "presets"
_ICON_SIZES = {"flat": 2000, "alpine": 8000, "islands": 8000, "canyons": 6000}
_ICON_PLACES = {"valley": 240, "peaks": 710, "badlands": 640, "karst": 790, "volcano": 130, "dunes": 760}  # pixels


def vista() -> None:
    def shots() -> Iterator[None]:
        new_scene("peaks", 2, -145, 24)
        aim((-1750, 1750, 850), (900, -1300, 600))
        yield

    render_sheet("vista", 1, 1280, 560, shots())


def shaped_presets() -> None:
    """From above, and from the first view point, under the sky as it comes."""

    def shots() -> Iterator[None]:
        for name in SHAPED_PRESETS:
            terrain = new_scene(name, 1)
            terrain.settings.render_detail = 3
            terrain.add_sky(time=SkySettings().time, direction=SkySettings().direction)
            camera = terrain.camera_to_view_point()
            ahead = (camera.matrix_world.to_quaternion() @ Vector((0, 0, -1))).xy.normalized().to_3d()
            eye = camera.location.copy()
            aim(eye - 900 * ahead + Vector((0, 0, 900)), eye + 2200 * ahead)
            yield
            terrain.camera_to_view_point()
            yield

    render_sheet("shaped-presets", 2, 600, 300, shots())


def drainage() -> None:
    def shots() -> Iterator[None]:
        terrain = new_scene("hills", 0, -160, sun_height=22)
        terrain.settings.render_detail = 4
        places = (-2200, 900), (-500, 1300), (2200, 1000)
        forms = [karst.Landform(center=at, radius=2600, height=850, seed=seed) for seed, at in enumerate(places)]
        forms.append(karst.Landform("basin", center=(400, -1500), radius=1200, height=150))
        terrain.world.landscape = terrain.world.landscape.replace(landforms=forms)
        aim((0, -4300, 2300), (0, 300, 0))
        yield
        terrain.settings.landscape.drainage.enabled = True
        terrain.settings.landscape.drainage.slope_length = 130
        terrain.settings.landscape.drainage.age = 0.65
        yield

    render_sheet("drainage", 2, 560, 320, shots())


def hillshades() -> None:
    cells, along = [], np.linspace(-4000, 4000, 401)
    for name in "valley", "peaks", "badlands":
        north, east = np.gradient(heights_at(karst.World.preset(name, 2), along, along[:, None]), 20)
        light = (0.5 * east - 0.5 * north + math.sqrt(0.5)) / np.sqrt(1 + east**2 + north**2)  # from the north-west
        cells.append(np.pad((255 * light[::-1].clip(0, 1)).astype(np.uint8), 2, constant_values=255))
    save_sheet("hillshades", 3, cells)


def preset_icons() -> None:
    """The pictures of the Add dialog. Those of the shaped presets are cut from their sheet, which must come first."""
    cut_preset_icons()
    for name in NOISE_PRESETS:
        empty_scene()
        bpy.ops.karst.new_level(preset=name, size=_ICON_SIZES.get(name, 4000))
        karst.terrains()[0].settings.render_detail = 1.5
        bpy.context.scene.camera.data.lens = 32
        render(_ICONS / f"{name}.jpg", 256, 256, 8)


def cut_preset_icons() -> None:
    sheet = read_pixels(DOCS / "images" / "shaped-presets.jpg")
    for name, row in zip(SHAPED_PRESETS, np.split(sheet, len(SHAPED_PRESETS)), strict=True):
        left = _ICON_PLACES[name]
        (_ICONS / f"{name}.jpg").write_bytes(encoded(np.ascontiguousarray(row[:, left : left + len(row)]), ".jpg"))
