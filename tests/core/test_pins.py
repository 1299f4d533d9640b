"""Checksums of all that a world gives. Comparing the CPU with the GPU cannot see a change made to both."""

import zlib

import numpy as np
import pytest
from meshes import cloud
from scenery import eroded, imported, painted, sculpted, shaped, spot, with_every_feature, worked_on

from karst import Landscape, World
from karst.core.chunks.mesh_buffers import buffers_of
from karst.core.chunks.style import VertexStyle
from karst.core.settings.streaming import LodSettings
from karst.core.streaming.blocking import mesh_view


def preset(name, voxel_size=1.0):
    return World(Landscape.preset(name, 7), voxel_size)


def arches_on_a_heightmap():
    world = imported("level")
    world.landscape = world.landscape.replace(volume={"arches": 1, "arch_size": 4, "overhang": 3})
    return world


WORLDS = {
    **{name: lambda name=name: preset(name) for name in ("flat", "hills", "alpine", "canyons", "islands", "caves")},
    "small voxels": lambda: with_every_feature(0.3, 0.7),
    "large voxels": lambda: with_every_feature(7.7, -2),
    "eroded": lambda: eroded(preset("alpine")),
    "painted": lambda: painted(preset("hills")),
    "sculpted": lambda: sculpted(preset("canyons")),
    "shaped": lambda: shaped(preset("canyons")),
    "heightmap": imported,
    "arches on a heightmap": arches_on_a_heightmap,
    "worked on": lambda: worked_on(preset("caves", 2)),
}
PINS = {
    "flat": (2344691083, 436310667, 2361495210, 1023088786),
    "hills": (905448761, 2464204408, 2070667276, 1463998147),
    "alpine": (3991665898, 2748926639, 3042829550, 2000937373),
    "canyons": (2370721886, 451702870, 2212466194, 606267686),
    "islands": (3672138890, 3388610232, 3962132473, 173279684),
    "caves": (737453701, 567154886, 2056667741, 1080287499),
    "small voxels": (4015919228, 1723880565, 263544408, 946913051),
    "large voxels": (661454622, 675998030, 4019773260, 2686635510),
    "eroded": (918167865, 529883953, 173647444, 19030762),
    "painted": (905448761, 3659226979, 862273754, 606429072),
    "sculpted": (1080251612, 1592574952, 136965253, 3917746047),
    "shaped": (3513718210, 4051701232, 6014038, 347685179),
    "heightmap": (2459581282, 3021484073, 3868458861, 1198833433),
    "arches on a heightmap": (1255460438, 356650152, 2075168069, 3760390036),
    "worked on": (3925400757, 2625140858, 1343564187, 285356299),
}


def checksum(arrays):
    return zlib.crc32(b"".join(np.ascontiguousarray(each).tobytes() for each in arrays))


def checksums(world):
    """Of the meshes, of their biomes and paint, of what Blender is given, and of samples at points."""
    viewer = spot(world, 0, 0, 2)
    meshes = mesh_view(world._field, LodSettings(200 * world.voxel_size, 1.2, 4, 16), viewer, 2)
    assert len({mesh.lod for mesh in meshes}) > 2
    geometry = [each for mesh in meshes for each in (mesh.origin, mesh.positions, mesh.normals, mesh.triangles)]
    weights = [each for mesh in meshes for each in (mesh.biomes, mesh.moisture, mesh.temperature)]
    weights += [each for mesh in meshes for layer, paint in mesh._paint.items() for each in (np.int32(layer), paint)]
    style = VertexStyle(tuple((layer / 32, 0.5, 1 - layer / 64) for layer in range(32)))
    joined = buffers_of(meshes[:40], world.landscape, style)
    names = "origin", "positions", "places", "normals", "corners", "edges", "corner_edges", "uvs", "biomes", "colours"
    upload = [*(getattr(joined, name) for name in names), np.array(list(joined.weights), np.int32)]
    upload += joined.weights.values()
    points = cloud(viewer, 50, 1500)
    sampled = np.rint(world.sample(points) * 4096).astype(np.int64), world.material_at(points)
    return tuple(map(checksum, (geometry, weights, upload, sampled)))


@pytest.mark.parametrize("name", WORLDS)
def test_a_world_gives_what_it_always_has(name):
    assert checksums(WORLDS[name]()) == PINS[name]
