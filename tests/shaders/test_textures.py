import inspect
import itertools

import numpy as np
import pytest

from karst.scene.materials.built_in_layers import LAYER_DEFAULTS, layer_title
from karst.shaders.textures import layer_maps as textures
from karst.shaders.textures.patterns import SIZE

# The least and the most mean linear albedo of the real things, in visible light.
ALBEDOS = {
    "dry_grass": ((0.17, 0.15, 0.06), (0.24, 0.21, 0.1)),
    "forest_floor": ((0.08, 0.06, 0.03), (0.15, 0.11, 0.06)),
    "moss": ((0.04, 0.07, 0.01), (0.09, 0.13, 0.035)),
    "scree": ((0.16, 0.15, 0.14), (0.3, 0.28, 0.26)),
    "mud": ((0.05, 0.04, 0.02), (0.1, 0.075, 0.05)),
    "sandstone": ((0.3, 0.16, 0.08), (0.45, 0.28, 0.17)),
    "basalt": ((0.05, 0.05, 0.05), (0.11, 0.1, 0.1)),
    "ice": ((0.3, 0.4, 0.5), (0.5, 0.62, 0.7)),
    "asphalt": ((0.08, 0.08, 0.08), (0.14, 0.14, 0.14)),
    "meadow": ((0.085, 0.11, 0.03), (0.11, 0.14, 0.05)),
    "hardpan": ((0.25, 0.17, 0.1), (0.4, 0.3, 0.2)),
    "dune_sand": ((0.4, 0.3, 0.18), (0.6, 0.48, 0.32)),
    "red_sand": ((0.3, 0.14, 0.05), (0.45, 0.22, 0.11)),
}


@pytest.mark.parametrize("name", ALBEDOS)
def test_a_layer_has_a_real_albedo_and_shows_no_seam_or_blotch(name):
    maps = textures.generated_maps(name)
    mean = maps["albedo"].mean(axis=(0, 1))
    assert (ALBEDOS[name][0] < mean).all() and (mean < ALBEDOS[name][1]).all()

    for key, values in maps.items():
        assert values.shape[:2] == (SIZE, SIZE) and 0 <= values.min() <= values.max() <= 1, key
        for axis in 0, 1:
            steps = np.abs(values - np.roll(values, 1, axis)).mean(axis=(1 - axis, 2))
            assert steps[0] <= 1.1 * steps[1:].max(), key

    # From afar, a tile shrinks to a few pixels. Any contrast between them is seen as a grid.
    shown = maps["albedo"] * maps["occlusion"]
    for count, most in (2, 0.015), (4, 0.03), (8, 0.06):
        blocks = shown.reshape(count, SIZE // count, count, SIZE // count, 3).mean(axis=(1, 3))
        assert (blocks.std(axis=(0, 1)) < most * blocks.mean(axis=(0, 1))).all(), count


def test_the_lists_of_layers_agree_and_keep_their_numbers():
    stored = (
        "grass rock sand snow dirt cobbles gravel limestone silt dry_grass forest_floor moss scree mud sandstone "
        "basalt ice asphalt meadow hardpan dune_sand red_sand"
    )
    assert stored.split() == list(LAYER_DEFAULTS) == list(textures.GENERATORS)
    assert list(LAYER_DEFAULTS)[9:] == list(ALBEDOS)
    assert layer_title("dry_grass") == "Dry Grass"


def test_the_cache_key_covers_every_module_that_draws():
    from karst.shaders.image_cache import LAYER_SOURCES

    used = {inspect.getmodule(value) for source in LAYER_SOURCES for value in vars(source).values()}
    drawing = {module for module in used if module and module.__name__.startswith("karst.shaders.")}
    assert drawing == set(LAYER_SOURCES)


def test_solid_colours_differ():
    shown = {name: np.power(values["colour"], 1 / 2.2) for name, values in LAYER_DEFAULTS.items()}
    for a, b in itertools.combinations(shown, 2):
        assert np.linalg.norm(shown[a] - shown[b]) > 0.09, (a, b)
