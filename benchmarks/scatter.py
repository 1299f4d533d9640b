"""Plants and rocks."""

import gc
import itertools
import time

import numpy as np
import psutil
from scenes import empty_scene, flown, until_updated, viewer_at
from timing import Result, best_of, ms, seconds

import karst
from karst.core.base.memory import release_memory
from karst.core.chunks.mesh_buffers import buffers_of
from karst.core.chunks.style import VertexStyle
from karst.core.sculpt.stroke import Stroke
from karst.core.settings.brush import Brush
from karst.scene.display.upload import write_geometry
from karst.scene.runtime.registry import live_terrain_of

_SIDE, _DENSITY = 1000, 1000  # 100,000 instances


def _poisson_disk(bpy):
    """Geometry Nodes' nearest match: 100,000 points a square km, with the same least distance as Karst's."""
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for direction in "INPUT", "OUTPUT":
        tree.interface.new_socket("Geometry", in_out=direction, socket_type="NodeSocketGeometry")
    kinds = "NodeGroupInput", "GeometryNodeDistributePointsOnFaces", "GeometryNodePointsToVertices", "NodeGroupOutput"
    nodes = list(map(tree.nodes.new, kinds))
    nodes[1].distribute_method = "POISSON"
    nodes[1].inputs["Distance Min"].default_value = 0.707 * 100 / _DENSITY**0.5
    for one, following in itertools.pairwise(nodes):
        tree.links.new(one.outputs[0], following.inputs[0])
    return tree, nodes[1].inputs["Density Max"]


def placing():
    bpy = empty_scene()
    world = karst.World(karst.Landscape.preset("valley"))
    world.scatter_rules = [karst.ScatterRule("pine", _DENSITY)]

    def ours(side=_SIDE):
        return len(world.scatter((500, -500, -999), (500 + side, -500 + side, 999)))

    obj = bpy.data.objects.new("Ground", bpy.data.meshes.new("Ground"))
    bpy.context.scene.collection.objects.link(obj)
    meshes = world.mesh_region((512, -512, -999), (1536, 512, 999))
    write_geometry(obj.data, buffers_of(meshes, world.landscape, VertexStyle()))
    tree, tries = _poisson_disk(bpy)
    obj.modifiers.new("", "NODES").node_group = tree

    def theirs():
        obj.update_tag()
        return len(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices)

    tries.default_value = _DENSITY / 1e4
    while theirs() < ours():
        tries.default_value *= 1.1
    mine, blenders, larger = best_of(3, ours, theirs, lambda: ours(_SIDE * 10**0.5))
    detail = f"{ms(mine, blenders)} for {ours():,} and {theirs():,}"
    yield Result("Placing 100,000 instances: times Geometry Nodes' Poisson disk", blenders / mine, ">= 10", detail)
    yield Result("Placing over 10 times the area: times as long", larger / mine, "<= 11", ms(larger, mine))


def _valley(is_planted=True):
    bpy = empty_scene()
    terrain = karst.add_terrain("valley")
    if not is_planted:
        terrain.world.scatter_rules = []
    return bpy, terrain, viewer_at(terrain, 0)


def _megabytes():
    gc.collect()
    release_memory()
    return psutil.Process().memory_info().rss / 1e6


def planted_view():
    """The memory is the whole process's, with the models and their textures."""
    bpy, terrain, viewer = _valley(is_planted=False)
    terrain.build(viewer)
    bare = _megabytes()
    terrain.world.scatter_rules = karst.World.preset("valley").scatter_rules
    first = seconds(lambda: terrain.build(viewer))
    more = _megabytes() - bare
    count = sum(each.is_instance for each in bpy.context.evaluated_depsgraph_get().object_instances)
    yield Result("A default view of `valley`: thousands of instances", count / 1000, ">= 50", f"planted in {ms(first)}")
    yield Result("Its objects, all told", len(bpy.data.objects), "<= 500", "")
    yield Result("Its memory beyond that of bare ground, MB", more, "<= 300", "")


def planted_flight():
    bpy, terrain, viewer = _valley()
    terrain.build(viewer)
    yield flown(bpy, terrain).result("Flying over the planted `valley`")


def _dab_times(bpy, terrain, viewer, places):
    """A stroke of 30 dabs a second. Each is timed until its ground shows, and the plants follow between them."""
    live = live_terrain_of(terrain.object)
    times, lags = [], []
    for place in np.column_stack([places, terrain.world.height(places)]):
        started = time.perf_counter()
        live.state.unfinished = Stroke(Brush("dig", 8)).along(live.state.field, place[None])
        until_updated(bpy, terrain, viewer)
        times.append(time.perf_counter() - started)
        while terrain.tick(viewer) and time.perf_counter() < started + 1 / 30:
            bpy.context.view_layer.update()
        bpy.context.view_layer.update()
        lags.append(time.perf_counter() - started)
    return np.median(times), np.median(lags)


def forest_dabs():
    world = karst.World.preset("valley")
    trees = world.scatter_rules[2:3]
    world.scatter_rules = trees
    x, y = world.scatter((-900, -900, -999), (900, 900, 999)).positions[:, :2].T
    counts, xs, ys = np.histogram2d(x, y, 12)
    thickest = np.add([edges[at] for edges, at in zip((xs, ys), divmod(counts.argmax(), 12), strict=True)], 75)
    places = thickest + np.random.default_rng(0).uniform(-70, 70, (120, 2))
    viewer = np.append(thickest, world.height(thickest) + 2)

    def stroke(is_planted):
        bpy, terrain, _ = _valley(is_planted)
        terrain.build(viewer)
        return _dab_times(bpy, terrain, viewer, places)

    (forest, lag), (bare, _) = np.min([(stroke(True), stroke(False)) for _ in range(3)], axis=0)
    yield Result("A dab in a forest: times a dab on bare ground", forest / bare, "<= 1.3", ms(forest, bare))
    yield Result("From such a dab until its plants have followed too: median, ms", lag * 1000, "", "")
