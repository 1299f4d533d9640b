"""Worlds that between them use every part of the field."""

import numpy as np
from meshes import height_at

from karst import Heightmap, Landform, Landscape, World
from karst.core.field.edits.edits import Edits
from karst.core.field.edits.shape_stack import Shapes
from karst.core.field.edits.voxel_bricks import BIAS, CUT, FILL, NO_BRICKS
from karst.core.settings.landforms import BLENDS, LANDFORM_KINDS
from karst.core.settings.shapes import ShapeOptions
from karst.core.shapes.build import make_shape
from karst.core.shapes.geometry import Geometry
from karst.core.sparse.block_map import Patch

OCTAHEDRON = np.array([(9, 1, 0), (-8, 0, 1), (0, 7, 1), (1, -9, 0), (1, 0, 8), (0, 1, -7)], float)
FACES = np.array([(0, 2, 4), (2, 1, 4), (1, 3, 4), (3, 0, 4), (2, 0, 5), (1, 2, 5), (3, 1, 5), (0, 3, 5)], np.int32)


def spot(world, x, y, up=0):
    return np.array([x, y, round(height_at(world, x, y), 2) + up])


def with_shapes(world, *sources):
    """Each source is a geometry and its options."""
    shapes = Shapes(*(make_shape(world._field, "", geometry, options) for geometry, options in sources))
    world._field = world._field.with_edits(world._field.edits.with_shapes(shapes))
    return world


def eroded(world, x=0, y=0):
    world.erode((x - 90, y - 90), (x + 90, y + 90), iterations=5, resolution=2)
    world.erode((x - 20, y - 30), (x + 40, y + 10), iterations=3, resolution=0.5)
    return world


def sculpted(world, x=0, y=0):
    for kind, radius in ("raise", 200), ("level", 14), ("dig", 7), ("build", 5), ("roughen", 9):
        world.sculpt(kind, [spot(world, x - 9, y + radius % 30), spot(world, x + 9, y + 3)], radius, material=6)
    world.voxel_size *= 1.3
    world.sculpt("dig", [spot(world, x + 20, y - 20, -3)], 6)
    world.paint([spot(world, x + 20, y - 20)], 6, 31)
    return world


def painted(world, x=0, y=0):
    world.paint([spot(world, x + 30, y)], 90, 4)
    world.paint([spot(world, x + 25, y - 40)], 20, 9, strength=0.6)
    world.paint([spot(world, x + 35, y - 45)], 20, 1, strength=0.5)
    world.paint([spot(world, x + 40, y + 9)], 9, None, erase=True)
    return world


def shaped(world, x=0, y=0):
    path = np.array([[(*spot(world, x - 60, y - 35), 1, 0), (*spot(world, x + 60, y - 45), 1.5, 0)]])

    def solid(east, north, up=0):
        return Geometry(OCTAHEDRON + spot(world, x + east, y + north, up), FACES)

    return with_shapes(
        world,
        (solid(-40, 30), ShapeOptions("project", layer=7, over_edits=False)),
        (solid(-35, 25, -2), ShapeOptions("project", layer=8, effect="raise")),
        (solid(0, 45, 4), ShapeOptions("add", layer=7, blend=3)),
        (solid(6, 45, 2), ShapeOptions("subtract")),
        (Geometry(path), ShapeOptions("road", layer=7)),
        (Geometry(path + (0, 60, -3, 0, 0)), ShapeOptions("river", layer=8)),
        (Geometry(path - (0, 0, 9, 0, 0)), ShapeOptions("tunnel", layer=7)),
    )


def worked_on(world, x=0, y=0):
    for work in eroded, painted, sculpted, shaped:
        work(world, x, y)
    return world


def rough_image():
    rows, columns = np.ogrid[:20, :30]
    return ((rows * 37 + columns * columns * 11) % 31).astype(np.float32)


def imported(edge="land", erosion=0):
    return World(Landscape.from_heightmap(Heightmap(rough_image(), (9, 7)), detail=0.5, edge=edge, erosion=erosion))


def landform(kind, **options):
    return Landform(kind, **{"image": rough_image() if kind == "stamp" else None} | options)


def with_every_blend(kind, x=0, y=0):
    """Four small landforms of a kind around a place, on hills. Each has another blend and another mask."""
    land = Landscape.preset("hills", 2).replace(volume={"overhang": 2})
    ground = height_at(World(land), x, y)
    masks = (
        {},
        {"slope_max": 15},
        {"height_min": ground - 3, "height_softness": 9},
        {"noise_min": 0.4, "noise_scale": 30},
    )
    places = (-30, -20), (40, -30), (30, 40), (-40, 30)
    forms = [
        landform(
            kind, center=(x + east, y + north), radius=60, height=25, base=ground - 5, step_height=6, brink=0.7
        ).replace(blend=blend, mask=mask, rotation=east, stretch=1.3, path=[(-50, 9), (0, 0), (9, 60)] * (north > 0))
        for blend, mask, (east, north) in zip(BLENDS, masks, places, strict=True)
    ]
    return World(land.replace(landforms=forms))


def drained(**drainage):
    """A model of a coast that fits in a small view, with every kind of landform and a rule for every input."""
    forms = [
        landform(kind, center=(19 * number - 95, 31 * (number % 3) - 40), radius=45, height=14, step_height=4)
        for number, kind in enumerate(LANDFORM_KINDS)
    ]
    forms[3:] = [form.replace(after_drainage=form.kind != "basin") for form in forms[3:]]
    ranges = "curvature_min", "wetness_min", "water_min", "scree_min", "noise_min", "flow_min", "sediment_min"
    return World(
        Landscape(relief=30, sea_level=7, water=True).replace(
            height={"scale": 150},
            landforms=[Landform("mountain", center=(0, 20), radius=110, height=70), *forms],
            drainage={"enabled": True, "size": 260, "samples": 129, "slope_length": 9, "hardness": 0.9} | drainage,
            biomes={
                "rules": [{"layer": 10 + number, name: 0.5, "noise_scale": 20} for number, name in enumerate(ranges)]
            },
        )
    )


def with_every_feature(voxel_size=1.0, surface_offset=0.0):
    features = {"cave_radius": 5, "arches": 1, "arch_size": 9}
    world = World(Landscape.preset("canyons", 5).replace(volume=features, shaping={"damping": 2}), voxel_size)
    field = world._field
    world._field = field.with_landscape(world.landscape, field.resolution.replace(surface_offset=surface_offset))
    return world


def random_field(seed, low, size):
    """Flat ground far below, and a cube of white noise in the air."""
    values = np.random.default_rng(seed).integers(-300, 300, (size,) * 3)
    bricks = NO_BRICKS.written(
        [Patch(kind, low, (BIAS + sign * values).astype(np.int16)) for kind, sign in ((CUT, 1), (FILL, -1))]
    )
    return World(Landscape(base_height=-500))._field.with_edits(Edits(bricks=bricks, brick_sizes=(1.0,)))
