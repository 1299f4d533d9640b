from types import SimpleNamespace

import numpy as np
from waterworks import BOWL, bowl, world_of

from karst.core.settings.streaming import LodSettings
from karst.core.streaming import water_stream
from karst.core.streaming.workers import Workers


def test_the_mesh_waits_while_the_landscape_keeps_changing_and_then_follows(monkeypatch):
    clock = SimpleNamespace(perf_counter=lambda: now)
    monkeypatch.setattr(water_stream, "time", clock)
    world = world_of(bowl)
    world.add_lake(BOWL, 10)
    stream, workers = water_stream.WaterStream(), Workers()
    workers.resize(1)

    def tick():
        is_busy = stream.tick(world._field, np.zeros(3), LodSettings(), workers)
        stream.finish(workers)
        return is_busy

    try:
        now = 0.0
        tick()
        first = stream.mesh
        assert first.positions[:, 2].max() == 10
        for step in range(1, 6):
            now += 0.15
            place = world.landscape.placement
            world.landscape = world.landscape.replace(placement={"low": place.low + 1, "high": place.high + 1})
            assert tick()
            assert stream.mesh is first, step
        now += 1
        tick()
        assert abs(stream.mesh.positions[:, 2].max() - 15) < 0.1
        assert not tick()
    finally:
        workers.resize(0)
