import numpy as np
import pytest

from karst import KarstError, Landscape, ScatterRule, World
from karst.core.overview import erosion_overviews, overview, seed_overview
from karst.core.settings.erosion import ErosionOptions

COLOURS = [(0.1, 0.3, 0.1)] * 4 + [(0.5, 0.0, 0.0)] * 28
REGION = -200, -100, 200, 100


def colour_at(picture, x, y):
    return picture[(y + 100) // 5, (x + 200) // 5]


def test_a_map_shows_paint_lakes_and_woods_where_they_are(flat):
    flat.paint([(150, 50, 0)], 20, material=4)
    flat.sculpt("lower", [(-150, -50, 0)], 40)
    flat.add_lake((-150, -50), -1)
    flat.scatter_rules = [ScatterRule("spruce", density=0)]
    flat.paint_scatter([(100, -50, 0)], 30, density=900)
    picture = overview(flat._field, REGION, 80, COLOURS)
    assert picture.shape == (40, 80, 3)
    assert [colour_at(picture, *place).argmax() for place in ((150, 50), (-150, -50), (150, -50))] == [0, 2, 1]
    assert colour_at(picture, 100, -50).sum() < 0.7 * colour_at(picture, 0, 50).sum()


def test_a_hill_is_lit_from_the_north_west(flat):
    flat.sculpt("raise", [(0, 0, 0)], 90)
    picture = overview(flat._field, REGION, 80, COLOURS)
    assert colour_at(picture, -30, 30).sum() > 1.2 * colour_at(picture, 30, -30).sum()


def test_a_map_past_the_end_of_the_world_is_refused(flat):
    with pytest.raises(KarstError, match="The map"):
        overview(flat._field, (-3e6, -3e6, 3e6, 3e6), 8, COLOURS)


def test_a_seeds_picture_is_most_like_the_map_of_that_seed():
    lands = [
        Landscape.preset("hills", seed).replace(drainage={"enabled": True, "size": 4000, "samples": 513})
        for seed in (0, 1)
    ]
    region = -1000, -1000, 1000, 1000
    solved = overview(World(lands[0])._field, region, 48, COLOURS)
    own, other = (np.abs(seed_overview(land, (), region, 48, COLOURS) - solved).mean() for land in lands)
    assert own < 0.6 * other


def test_erosions_picture_follows_its_strength(flat):
    for _ in range(4):
        flat.sculpt("raise", [(0, 0, 0)], 150)
    changes = []
    for strength in 0.1, 0.9:
        before, after = erosion_overviews(flat._field, (-200, -200, 200, 200), ErosionOptions(strength, thermal=0), 48)
        changes.append(np.abs(after - before).mean())
    assert 0 < changes[0] < changes[1] / 2
