"""Shapes and erosion."""

import numpy as np
from scenes import built_terrain, empty_scene, until_updated
from timing import Result, best_of, ms, seconds

import karst
from karst.core.field.edits.shape_stack import Shapes
from karst.core.settings.shapes import ShapeOptions
from karst.core.shapes.build import make_shape
from karst.core.shapes.geometry import Geometry
from karst.core.streaming.blocking import mesh_region


def _hillock(side, width):
    """A bumpy square of 2 (side - 1)² triangles."""
    x, y = np.mgrid[:side, :side].reshape(2, -1) * (width / (side - 1)) - width / 2
    first = np.arange(side * side, dtype=np.int32).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    triangles = (first + np.array([0, side, side + 1, 0, side + 1, 1], np.int32)).reshape(-1, 3)
    return np.column_stack([x, y, width / 30 * np.sin(x * 9 / width) * np.cos(y * 13 / width)]), triangles


def _object(bpy, points, triangles):
    obj = bpy.data.objects.new("Source", bpy.data.meshes.new("Source"))
    obj.data.from_pydata(points.tolist(), [], triangles.tolist())
    bpy.context.scene.collection.objects.link(obj)
    return obj


def dragging():
    bpy, terrain, viewer = built_terrain()
    source = _object(bpy, *_hillock(72, 64))
    source.location = viewer + (60, 0, 0)
    terrain.add_shape(source)
    terrain.build(viewer)

    def move():
        source.location.y += 0.7
        until_updated(bpy, terrain, viewer)

    times = [seconds(move) for _ in range(65)][5:]
    name = "Dragging a projected mesh, 64 m wide with 10,000 triangles, to updated meshes: p95, ms"
    yield Result(name, np.quantile(times, 0.95) * 1000, "<= 25", f"median {ms(np.median(times))}")


def projection():
    bpy = empty_scene()
    from mathutils.bvhtree import BVHTree

    terrain = karst.add_terrain("flat")
    source = _object(bpy, *_hillock(709, 2048))
    tree = BVHTree.FromObject(source, bpy.context.evaluated_depsgraph_get())
    origins = [(x, y, 500) for x in range(-1024, 1025, 16) for y in range(-1024, 1025)]
    cast = tree.ray_cast

    def project():
        terrain.add_shape(source, resolution=1)
        bpy.ops.karst.remove_shape()

    ours, some = best_of(3, project, lambda: all(cast(origin, (0, 0, -1)) for origin in origins))
    theirs = some * 2049**2 / len(origins)
    name = "`add_shape` of 1 million triangles onto 2,049²: times `BVHTree.ray_cast`, timed on every 16th row"
    yield Result(name, theirs / ours, ">= 20", ms(ours, theirs))


def distant_shapes():
    field = karst.World(karst.Landscape.preset("alpine"))._field
    points, triangles = _hillock(3, 20)
    places = np.random.default_rng(0).uniform(1000, 5000, (200, 3)) * (1, 1, 0.1)
    shapes = Shapes(*(make_shape(field, "", Geometry(points + at, triangles), ShapeOptions()) for at in places))
    box = np.array([0, 0, -2e3]), np.array([512, 512, 2e3])
    fields = field.with_edits(field.edits.with_shapes(shapes)), field
    among, alone = best_of(15, *(lambda each=each: mesh_region(each, *box, 0, 32, 1) for each in fields))
    yield Result("Chunks with 200 distant shapes: times as long", among / alone, "<= 1.1", ms(among, alone))


def erosion():
    from landlab import RasterModelGrid
    from landlab.components import FastscapeEroder, FlowAccumulator, LinearDiffuser

    from karst.core.settings.erosion import ErosionOptions

    land = karst.Landscape.preset("hills")

    def ours(side):
        karst.World(land).erode((0, 0), (side, side), resolution=1)

    def landlab():
        grid = RasterModelGrid((513, 513))
        axis = np.arange(513.0)
        grid.add_field(
            "topographic__elevation", karst.World(land)._field.heights(axis[:, None], axis).ravel(), at="node"
        )
        flow = FlowAccumulator(grid, flow_director="D8")
        processes = FastscapeEroder(grid, K_sp=0.02), LinearDiffuser(grid, linear_diffusivity=0.01)
        for _ in range(ErosionOptions().iterations):
            flow.run_one_step()
            for process in processes:
                process.run_one_step(1.0)

    small, large, theirs = best_of(1, lambda: ours(512), lambda: ours(2048), landlab)
    yield Result(
        "Eroding 2,049²: times as long for each cell as 513²",
        large / small / (2049 / 513) ** 2,
        "<= 1.2",
        ms(large, small),
    )
    yield Result(
        "Eroding 513²: times Landlab's D8, Fastscape and diffusion, as many steps",
        theirs / small,
        "",
        ms(small, theirs),
    )
