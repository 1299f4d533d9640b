"""Landforms and drainage."""

import functools
import time

import numpy as np
from scenes import default_view, empty_scene, until_updated, viewer_at
from timing import Result, best_of, ms, seconds

import karst
from karst.core.drainage.incision import Incision, river_lengths
from karst.core.drainage.solving import solve
from karst.core.drainage.uplift import UpliftSampler
from karst.core.settings.landforms import LANDFORM_KINDS
from karst.scene.runtime.registry import live_terrain_of


def _mean_change(before, after):
    """As a share of the relief."""
    return np.abs(after - before).mean() / np.ptp(after)


class _SampledUplift(UpliftSampler):
    def __init__(self, land):
        super().__init__(land)
        self._finest = super().on_grid(land.drainage.cells + 1)

    def on_grid(self, side, coarse=None):
        stride = (len(self._finest) - 1) // (side - 1)
        return self._finest[::stride, ::stride].copy()


def drainage():
    """Fastscapelib solves the same implicit step, by turns for routes and heights, until it has settled as far."""
    import fastscapelib

    land = karst.Landscape.preset("valley")
    square = land.drainage
    incision = Incision(square, land.seed, None, UpliftSampler(land))
    *_, (_, before), (level, after) = ((level, level.heights) for level, _ in incision.passes())
    settled = _mean_change(before, after)
    uplift, target = level.uplift.astype(float), level.target.astype(float)
    # It takes one power law, so it gets the one that best fits Karst's rivers of 0.01 to 100 km².
    areas = np.geomspace(1e4, 1e8)
    exponent, log_erodibility = np.polyfit(np.log(areas), np.log(river_lengths(square, np.sqrt(areas))), 1)
    passes = []

    def peer():
        grid = fastscapelib.RasterGrid(uplift.shape, [square.cell] * 2, fastscapelib.NodeStatus.FIXED_VALUE)
        graph = fastscapelib.FlowGraph(grid, [fastscapelib.SingleFlowRouter(), fastscapelib.MSTSinkResolver()])
        eroder = fastscapelib.SPLEroder(graph, np.exp(log_erodibility), exponent, 1.0)
        passes[:] = [uplift]
        while len(passes) == 1 or _mean_change(*passes[-2:]) > settled:
            graph.update_routes(passes[-1])
            passes.append(target - eroder.erode(target, graph.accumulate(1.0), 1.0))

    def incise():
        """Like the peer, it is given the uplift, and lays down nothing."""
        for _ in Incision(square, land.seed, None, sampled).passes():
            pass

    sampled = _SampledUplift(land)
    ours, incising, theirs = best_of(3, lambda: solve(land), incise, peer)
    detail = f"{ms(ours, theirs)}, which takes {len(passes) - 1} passes to a mean change of {settled:.1%}"
    yield Result("Draining 1,025², with uplift, deposits and maps: times Fastscapelib", theirs / ours, ">= 3", detail)
    yield Result("Its incision alone: times Fastscapelib", theirs / incising, "", ms(incising, theirs))


def large_drainage():
    usual = karst.Landscape.preset("valley")
    finest = usual.replace(drainage={"samples": 2049})
    solve(finest)
    with open("/proc/self/status", encoding="ascii") as status:
        peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
    yield Result("Draining 2,049²: the whole process's peak of memory, MB", peak * 1024 / 1e6, "<= 1000", "")
    large, small = best_of(3, lambda: solve(finest), lambda: solve(usual))
    yield Result("Draining 2,049²: times as long as 1,025²", large / small, "<= 5", ms(large, small))


def reshaping():
    bpy = empty_scene()
    terrain = karst.add_terrain("valley")
    viewer = viewer_at(terrain, 0)
    terrain.build(viewer)
    live = live_terrain_of(terrain.object)

    def change():
        before = dict(live.streamer.shown)
        terrain.settings.landscape.drainage.age -= 0.01
        while terrain.tick(viewer) and any(before.get(at) is content for at, content in live.streamer.shown.items()):
            pass
        bpy.context.view_layer.update()

    changes, finishes = [], []
    for _ in range(9):
        started = time.perf_counter()
        changes.append(seconds(change))
        while terrain.tick(viewer):
            pass
        finishes.append(time.perf_counter() - started)
    detail = f"the worst of 9; it is finished after {np.median(finishes):.1f} s"
    yield Result("A change of Age to coarse ground in the whole view: s", max(changes), "<= 1", detail)
    for name, after_drainage in ("before", False), ("after", True):
        bpy.ops.karst.add_landform(kind="mountain", location=(900, -600, 0), radius=800)
        terrain.settings.landscape.landforms[-1].after_drainage = after_drainage
        terrain.build(viewer)

        def move(handle=bpy.context.view_layer.objects.active):
            handle.location.y += 15
            until_updated(bpy, terrain, viewer)

        times = [seconds(move) for _ in range(65)][5:]
        what = f"Dragging a mountain {name} drainage to updated meshes: p95, ms"
        yield Result(what, np.quantile(times, 0.95) * 1000, "<= 100", f"median {ms(np.median(times))}")


def valley_view():
    valley, alpine = best_of(9, *(functools.partial(default_view(name), threads=1) for name in ("valley", "alpine")))
    yield Result(
        "The default view of `valley`: times as long as `alpine`", valley / alpine, "<= 1.3", ms(valley, alpine)
    )


def distant_landforms():
    land = karst.Landscape.preset("alpine")
    kinds = [kind for kind in LANDFORM_KINDS if kind != "stamp"]
    forms = [
        karst.Landform(kinds[number % len(kinds)], (12_000 * np.cos(number), 12_000 * np.sin(number)), height=200)
        for number in range(100)
    ]
    worlds = karst.World(land.replace(landforms=forms)), karst.World(land)
    viewer = worlds[1].raycast((0, 0, 5000), (0, 0, -1)).position
    among, alone = best_of(9, *(functools.partial(world.mesh_view, viewer, threads=1) for world in worlds))
    yield Result(
        "The default view with 100 distant landforms: times as long", among / alone, "<= 1.1", ms(among, alone)
    )
