"""What users have stored, and checksums of what it must give."""

import zlib

import numpy as np
from meshes import cloud
from paths import WORLDS

from karst import Landscape, World
from karst.core.field.edits.shape_stack import Shapes
from karst.core.settings.shapes import ShapeOptions
from karst.core.shapes.build import make_shape
from karst.core.shapes.geometry import Geometry

VERSION_1, VERSION_2 = WORLDS / "version-1.karst", WORLDS / "version-2.karst"
WITH_WATER = WORLDS / "version-2-water.karst"  # found and added lakes, found and drawn rivers, and a graded road
# Saved worlds depend on these. A change needs a new format version, and a migration.
CHECKSUMS = {
    "flat": 116636815,
    "hills": 989584991,
    "alpine": 3470534931,
    "canyons": 2223896187,
    "islands": 3805784275,
    "caves": 3833354029,
}


def checksum(preset):
    """Of a preset's field, near the origin and far from it."""
    field = World(Landscape.preset(preset, 7))._field
    boxes = [
        field.sample_grid((x, -x, -128), (48, 48, 96), stride) for x, stride in ((0, 16), (-300, 4), (1_000_000, 8))
    ]
    return zlib.crc32(np.array(boxes, "<i4").tobytes())


def fingerprint(world):
    """Of a world's ground and materials around the origin."""
    return zlib.crc32(
        np.rint(world.sample(cloud()) * 4096).astype("<i8").tobytes()
        + world.material_at(cloud()).astype("<i4").tobytes()
    )


def water_fingerprint(world):
    levels = np.nan_to_num(world.water_level(cloud(spread=150)[:, :2]), nan=-99)
    points = np.concatenate([river.points for river in world.rivers()])
    return zlib.crc32(np.rint(np.append(levels, points) * 256).astype("<i8").tobytes())


def make_world():
    """A heightmap with strokes, paint, erosion, a road and a tunnel."""
    land = Landscape.from_heightmap(np.arange(20).reshape(4, 5), size=30, detail=1).replace(volume={"cave_radius": 4.0})
    world = World(land, 2)
    world.sculpt("build", [(9, 0, 15)], 6, material=4)
    world.voxel_size = 1
    for kind in "dig", "roughen", "raise", "level":
        world.sculpt(kind, [(-9, 3, 5)], 5)
    world.paint([(0, 0, 9)], 70, 5)
    world.erode((-30, -30), (0, 0), iterations=3)
    path = Geometry(np.array([[(9, -20, 9, 1, 0), (20, -9, 7, 1, 0.2)]]))
    shapes = (make_shape(world._field, mode, path, ShapeOptions(mode, width=4, layer=6)) for mode in ("road", "tunnel"))
    world._field = world._field.with_edits(world._field.edits.with_shapes(Shapes(*shapes)))
    return world


def contents(folder, pattern="[!.]*"):
    return {file.name: file.read_bytes() for file in folder.glob(pattern)}
