"""Looking at instances."""

import zlib

import numpy as np
from scipy.spatial import KDTree

from karst import Landscape, ScatterRule, World

TALL = 5000


def planted(*rules, preset="flat", seed=3, voxel_size=1.0):
    world = World(Landscape.preset(preset, seed), voxel_size)
    world.scatter_rules = [ScatterRule(each, 400) if isinstance(each, str) else each for each in rules]
    return world


def around(world, x=0, y=0, reach=100):
    return world.scatter((x - reach, y - reach, -TALL), (x + reach, y + reach, TALL))


def rows(instances, which=slice(None)):
    """A set with all that there is to say of each, but its rule."""
    table = np.column_stack([instances.positions, instances.rotations, instances.scales, instances.variants])
    return set(map(tuple, table[which].tolist()))


def count_near(world, x, y, radius, rule=0):
    found = around(world, x, y, radius)
    return int(((np.hypot(*(found.positions[:, :2] - (x, y)).T) < radius) & (found.rules == rule)).sum())


def nearest_neighbours(points):
    return KDTree(points).query(points, 2)[0][:, 1]


def scatter_fingerprint(world):
    found = around(world, reach=60)
    table = sorted(np.column_stack([found.rules, np.rint(found.positions * 1024), found.variants]).tolist())
    return zlib.crc32(np.array(table, "<i8").tobytes())


def shown_instances(bpy):
    """The (n, 4, 4) matrices of the instances that Blender draws, and the triangles or faces of each."""
    graph = bpy.context.evaluated_depsgraph_get()
    found = [
        (np.array(each.matrix_world), len(each.object.data.polygons))
        for each in graph.object_instances
        if each.is_instance and each.object.type == "MESH"
    ]
    return np.array([matrix for matrix, _ in found]).reshape(-1, 4, 4), np.array([faces for _, faces in found])


def shown_places(bpy):
    return shown_instances(bpy)[0][:, :3, 3]


def with_everything():
    """A world that has something of all that scatter stores."""
    world = planted(
        ScatterRule("birch", 300, 0.7, 30, slope_max=30, layers=[0], name="Bouleaux 樺", clearing=8),
        ScatterRule("stones", 900, surface="floor", seed=4),
        ScatterRule("boulder", 200, surface="wall", sink=0.2, tilt_max=14),
        ScatterRule("own", 150, name="Totem", noise_min=0.4, noise_scale=40, moisture_min=0.2),
        preset="caves",
    )
    world.paint_scatter([(-30, 0, 0), (30, 10, 0)], 14, 0, 1500)
    world.paint_scatter([(0, 0, 0)], 40, 3, 0)
    world.paint_scatter([(10, 0, 0)], 12, 3, None)
    return world
