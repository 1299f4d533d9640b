import numpy as np
import pyflwdir
import pytest
from geomorphometry import figures_of, heights_of

from karst import KarstError, Landscape, World
from karst.core.chunks.style import MAX_BLENDED
from karst.core.settings.presets.shaped import SHAPED_PRESETS

DRAINED = "valley", "peaks", "badlands"
TURNS = np.linspace(0, 2 * np.pi, 72, endpoint=False)[:, None]


def on_rings(world, radii):
    return world._field.heights(radii * np.cos(TURNS), radii * np.sin(TURNS))


def assert_a_good_origin(world, size):
    (origin,) = world.height([(0, 0)])
    assert abs(origin) <= 2
    assert np.abs(on_rings(world, 3) - origin).max() < 3 * np.tan(np.radians(12)), "gentle"
    heights = heights_of(world, size)
    assert pyflwdir.dem.fill_depressions(heights)[0][200, 200] - origin < 0.5, "in no hollow"
    assert origin > world.landscape.sea_level + 2
    radii = np.geomspace(3, size / 2, 200)
    skyline = radii[((on_rings(world, radii) - origin - 1.8) / radii).argmax(axis=1)]
    assert (skyline > size / 20).mean() > 0.25, "a view"


@pytest.mark.slow
@pytest.mark.parametrize("seed", [*range(9), 2**31 - 1])
@pytest.mark.parametrize("name", SHAPED_PRESETS)
def test_a_preset_is_land_at_any_seed(name, seed):
    world = World.preset(name, seed)
    assert_a_good_origin(world, 8000)
    if name in DRAINED:
        figures = figures_of(heights_of(world, 8000), 20, world.landscape.drainage.basins)
        assert figures.ponded <= 0.03 and figures.lakes <= 0.1
        assert 0.25 <= figures.concavity <= 0.7
        assert figures.axis_bias <= 0.05


def test_the_judge_knows_noise_and_a_grid():
    noise = figures_of(heights_of(World.preset("hills"), 8000), 20)
    assert noise.ponded > 0.2 and noise.concavity < 0.25
    along = np.abs(np.linspace(-4000, 4000, 401, dtype=np.float32))
    assert figures_of(np.minimum(along, along[:, None]) / 9 - along / 99, 20).axis_bias > 0.5


@pytest.mark.slow
@pytest.mark.parametrize("name", SHAPED_PRESETS)
@pytest.mark.parametrize("size", [500, 60_000])
def test_a_preset_fits_a_level(name, size):
    land = Landscape.preset(name, 5, size)
    assert not land.drainage.enabled or name == "volcano" or land.drainage.size >= size
    world = World(land.replace(drainage={"samples": 1025}))
    assert_a_good_origin(world, size)
    assert size / 200 < np.ptp(heights_of(world, size)) < size / 3


def test_the_volcano_is_an_island():
    world = World(Landscape.preset("volcano").replace(drainage={"samples": 257}))
    assert (on_rings(world, 7500) < world.landscape.sea_level).all()
    assert world.height([(200, 2650)]) > 600


@pytest.mark.parametrize("size", [499, 60_001, "large", float("nan")])
def test_a_size_past_the_limits_is_refused(size):
    with pytest.raises(KarstError, match="size"):
        Landscape.preset("valley", size=size)


@pytest.mark.parametrize("name", SHAPED_PRESETS)
def test_a_presets_unpainted_ground_fits_one_material(name):
    assert len({rule.layer for rule in Landscape.preset(name).biomes.all_rules}) <= MAX_BLENDED
