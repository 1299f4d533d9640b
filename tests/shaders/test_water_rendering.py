import numpy as np
import pytest
from pictures import EEVEE, aim, render
from waterworks import BOWL, bowl, ground_of

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("engine", [EEVEE, "CYCLES"])]


def from_above(bpy, engine, place, width):
    aim((place[0], place[1] - 0.01, 90), (*place, 0), width)
    bpy.context.scene.cycles.seed = 0
    return render(engine, 64, light=1.0)[..., :3]


def test_a_lake_is_clear_at_its_shore_and_blue_where_it_is_deep(bpy, terrain, engine):
    terrain.world.landscape = ground_of(bowl)
    dry = from_above(bpy, engine, (50, 0), 64).mean(axis=0)
    terrain.world.add_lake(BOWL, 10)  # its shore is at x = 70.7, in column 52
    wet = from_above(bpy, engine, (50, 0), 64).mean(axis=0)
    deep = wet[:20].mean(axis=0)
    assert deep[2] > 1.5 * deep[0] and dry[:20, 2].mean() < dry[:20, 1].mean()
    assert np.allclose(wet[58:].mean(axis=0), dry[58:].mean(axis=0), atol=0.02)
    assert wet[44:50, 0].mean() > 1.3 * deep[0], "the bed shows in the shallows"


def test_a_river_foams_where_it_is_steep_and_moves_with_the_timeline(bpy, terrain, engine):
    terrain.world.landscape = ground_of(lambda x, y: 0.2 * np.abs(y) - 0.004 * x - 0.3 * x.clip(0, 60))
    terrain.draw("river", [(-140, 0), (140, 0)], width=14)
    calm, steep = (from_above(bpy, engine, (x, 0), 8) for x in (-60, 30))
    assert steep.mean() > 2 * calm.mean()
    assert np.allclose(from_above(bpy, engine, (30, 0), 8), steep, atol=0.02)
    bpy.context.scene.frame_set(13)
    assert np.abs(from_above(bpy, engine, (30, 0), 8) - steep).mean() > 0.03
