import numpy as np
import pytest

import karst
from karst.core.chunks.blends import cover, natural_blend, needed_blends
from karst.core.chunks.style import MAX_BLENDED

BIOMES = 0, 1, 2, 3


def random_needs(random, count):
    sizes = random.integers(1, MAX_BLENDED + 1, count)
    return [tuple(sorted(random.choice(32, size, replace=False).tolist())) for size in sizes]


@pytest.mark.parametrize("seed", range(5))
def test_every_need_is_held_by_a_blend_that_fits_a_material(seed):
    random = np.random.default_rng(seed)
    known = set()
    for count in 1, 3, 40, 40:
        needs = random_needs(random, count)
        blends, chosen = cover(needs, BIOMES, known)
        assert all(len(blend) <= MAX_BLENDED for blend in blends)
        assert all(set(need) <= set(blends[at]) for need, at in zip(needs, chosen, strict=True))
        known |= set(blends)
        assert set(cover(needs, BIOMES, known)[0]) <= known | {BIOMES}, "the same paint makes no new material"


def test_unpainted_ground_gets_the_biomes_alone_whatever_is_known():
    assert cover([(0,), (1, 3)], BIOMES, [(0, 1, 2, 3, 8, 9)]) == ([BIOMES], [0, 0])


@pytest.mark.parametrize(("layers", "blend"), [([], BIOMES), ([9, 1, 4], (*BIOMES, 4, 9)), ([4, 5, 6], BIOMES)])
def test_the_natural_blend_has_the_layers_of_the_rules_if_all_fit(layers, blend):
    land = karst.Landscape().replace(biomes={"rules": [{"layer": layer} for layer in layers]})
    assert natural_blend(land) == blend


def test_small_needs_share_a_blend():
    blends, _ = cover([(0, layer) for layer in range(7, 32)], BIOMES, ())
    assert len(blends) == 25 // (MAX_BLENDED - 1)


def test_a_triangle_with_too_many_layers_keeps_the_strongest_and_drops_traces():
    crowded = np.arange(1, 9) / 36
    nearly_pure = np.array([0.93] + [0.01] * 7)
    weights = dict(enumerate(np.column_stack([crowded] * 3 + [nearly_pure] * 3)))
    needs, faces = needed_blends(weights, np.array([[0, 1, 2], [3, 4, 5]]))
    assert [needs[at] for at in faces] == [tuple(range(8 - MAX_BLENDED, 8)), (0,)]
