"""Terrains and views that several benchmarks use. Only those that need Blender import it."""

import functools
import time

import numpy as np
from timing import Result, ms

import karst


def empty_scene():
    import bpy

    karst.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    return bpy


def viewer_at(terrain, x):
    return terrain.world.raycast((x, 0, 5000), (0, 0, -1)).position + np.array([0, 0, 2])


class Frames:
    """Ticks at 60 Hz, and how long each took."""

    def __init__(self, bpy, terrain):
        self._bpy, self._terrain = bpy, terrain
        self._times = []

    def show(self, viewer):
        started = time.perf_counter()
        busy = self._terrain.tick(viewer)
        self._bpy.context.view_layer.update()
        self._times.append(time.perf_counter() - started)
        time.sleep(max(1 / 60 - self._times[-1], 0))
        return busy

    def result(self, name):
        limit = f"<= {2 * self._terrain.settings.upload_budget:g}"
        detail = f"median {ms(np.median(self._times))} over {len(self._times)} frames at 60 Hz"
        slow = np.quantile(self._times, 0.99) * 1000
        return Result(f"{name}: p99 of a tick and the depsgraph update, ms", slow, limit, detail)


def flown(bpy, terrain):
    """1 km to the east, at 100 m/s."""
    frames = Frames(bpy, terrain)
    for viewer in [viewer_at(terrain, x) for x in np.arange(0, 1000, 100 / 60)]:
        frames.show(viewer)
    return frames


def until_updated(bpy, terrain, viewer):
    """Tick until changed meshes have been swapped in, and evaluate them."""
    from karst.scene.runtime.registry import live_terrain_of

    shown = live_terrain_of(terrain.object).streamer.shown
    before = dict(shown)
    while terrain.tick(viewer) and all(before.get(group) is content for group, content in shown.items()):
        pass
    bpy.context.view_layer.update()


def built_terrain():
    bpy = empty_scene()
    terrain = karst.add_terrain()
    viewer = viewer_at(terrain, 0)
    terrain.build(viewer)
    return bpy, terrain, viewer


def default_view(name):
    """The call that builds it, for a preset or `eroded alpine`."""
    world = karst.World(karst.Landscape.preset(name.split()[-1]))
    if name.startswith("eroded"):
        world.erode((-1000, -1000), (1000, 1000))
    return functools.partial(world.mesh_view, world.raycast((0, 0, 5000), (0, 0, -1)).position)
