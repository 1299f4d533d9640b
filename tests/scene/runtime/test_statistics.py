import gc
import time
import tracemalloc
from types import SimpleNamespace

import pytest
from meshes import settle

from karst.core.chunks.scratch import release_scratch
from karst.core.jit import decorators
from karst.core.streaming.workers import Workers
from karst.scene.runtime import statistics
from karst.scene.runtime.registry import live_terrain_of


def test_counts_and_rates(terrain):
    terrain.settings.workers = 1
    started = time.perf_counter()
    settle(terrain, (0, 0, 0))
    elapsed = time.perf_counter() - started
    stats, objects = terrain.stats(), terrain.chunk_objects()
    meshes = [mesh for content in live_terrain_of(terrain.object).streamer.shown.values() for mesh in content.meshes]
    assert sum(stats["triangles_per_lod"].values()) == sum(len(obj.data.polygons) for obj in objects)
    assert stats["chunks_per_lod"] == {lod: sum(mesh.lod == lod for mesh in meshes) for lod in (0, 1, 2)}
    assert stats["queue"] == stats["gpu_memory"] == 0
    assert 0 < stats["tick_ms"] <= stats["peak_tick_ms"] < elapsed * 1000
    assert 0 < stats["mean_build_ms"] * len(objects) < elapsed * 1000


def test_rates_are_over_the_last_two_seconds(monkeypatch):
    meter, now = statistics.Meter(), 0.0
    streamer = SimpleNamespace(workers=Workers(), gpu_worker=None)
    monkeypatch.setattr(statistics, "time", SimpleNamespace(perf_counter=lambda: now))
    for now, busy_seconds, builds, tick_seconds in (1, 0, 0, 0.9), (8, 5, 40, 0.02), (10, 6, 50, 0.01):
        streamer.workers.busy_seconds = streamer.workers.build_seconds = busy_seconds
        streamer.workers.builds = builds
        meter.note(now - tick_seconds, streamer)
    figures = meter.figures(streamer)
    assert (figures["worker_ms_per_second"], figures["builds_per_second"], figures["mean_build_ms"]) == (500, 5, 120)


def test_edits_paint_and_undo_are_their_arrays(terrain):
    assert [terrain.stats()["memory"][owner] for owner in ("edits", "paint", "undo", "shapes")] == [0, 0, 0, 0]
    terrain.world.sculpt("dig", [(8, 8, -40)], 2)
    (record,) = (value for item in terrain.settings.holders for key, value in item.mesh.items() if "/" in key)
    brick, table, headers = 16**3 * 2, 2 * 512 * 8, 14
    assert terrain.stats()["memory"]["edits"] == brick + table + len(record) - headers
    terrain.world.sculpt("dig", [(8, 8, -40)], 3)
    terrain.world.paint([(8, 8, -40)], 3, 5)
    memory = terrain.stats()["memory"]
    assert memory["undo"] == len(record) and brick + table < memory["paint"] < 2 * brick + table


def test_caches_buffers_and_meshes_are_what_numpy_holds(terrain):
    terrain.settings.chunk_cells = 20
    terrain.build((0, 0, 0))
    live = live_terrain_of(terrain.object)
    terrain.settings.chunk_cells = 27
    release_scratch()
    assert terrain.stats()["memory"]["buffers"] == 0
    tracemalloc.start()
    terrain.build((0, 0, 0))
    gc.collect()
    traces = tracemalloc.take_snapshot().traces
    in_kernels = decorators.__file__  # where what Numba allocates is seen to come from
    held = sum(trace.size for trace in traces if trace.domain != 0 or trace.traceback[-1].filename == in_kernels)
    tracemalloc.stop()
    memory, in_blender = terrain.stats()["memory"], 0
    widths = {"FLOAT": 4, "INT": 4, "FLOAT2": 8, "INT32_2D": 8, "FLOAT_VECTOR": 12, "FLOAT_COLOR": 16, "BOOLEAN": 0}
    for obj in terrain.chunk_objects():
        in_blender += sum(len(each.data) * widths[each.data_type] for each in obj.data.attributes)
    assert sum(slot.nbytes for slot in live.display.pool.slots) == pytest.approx(in_blender, rel=0.01)
    reserved = sum(cache.nbytes for cache in live.streamer.caches.sampled)  # it takes no memory until it is filled
    assert reserved + memory["buffers"] + memory["meshes"] - in_blender == pytest.approx(held, abs=150_000)
    chunks = [chunk for content in live.streamer.shown.values() for chunk in content.chunks if chunk.task.level]
    assert len(chunks) * 4 * 30**3 < memory["sample_cache"] < reserved / 4
