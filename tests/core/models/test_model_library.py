from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from karst.core.models.library import crown_colour, models_of, surfaces_of
from karst.core.models.model import Surface, face_normals
from karst.core.settings.scatter_kinds import BUILT_IN, LODS, SCATTER_KINDS, TREES, VARIANTS

BUDGETS = 9000, 1400, 200, 24
DRIPSTONES = "stalactite", "stalagmite", "column"
each_kind = pytest.mark.parametrize("kind", BUILT_IN)


def every_model(kind):
    return [model for levels in models_of(kind) for model in levels]


def extent(model):
    """Its height, and the radius of its outline from above."""
    x, y, z = model.positions.T
    return z.max(), max(np.ptp(x), np.ptp(y)) / 2


@each_kind
def test_each_level_is_within_its_budget_and_coarser_than_the_last(kind):
    counts = np.array([[len(model.triangles) for model in levels] for levels in models_of(kind)])
    assert counts.shape == (VARIANTS, LODS)
    assert (counts <= BUDGETS).all() and (counts[:, 1:] < 0.6 * counts[:, :-1]).all()


@each_kind
def test_meshes_are_sound(kind):
    for model in every_model(kind):
        assert all(np.isfinite(array).all() for array in model)
        assert {len(array) for array in model[:5]} == {len(model.positions)}
        assert np.array_equal(np.unique(model.triangles), np.arange(len(model.positions)))
        assert np.allclose(np.linalg.norm(model.normals, axis=1), 1, atol=1e-4)
        assert np.linalg.norm(face_normals(model), axis=1).min() > 0
        assert (face_normals(model) * model.normals[model.triangles].sum(axis=1)).sum(axis=1).min() > -1e-6
        assert model.colours.min() > 0 and model.colours.max() < 0.9
    assert set(np.concatenate([model.surfaces for model in every_model(kind)])) == set(surfaces_of(kind))


@each_kind
def test_models_are_as_large_as_their_kind_at_every_level(kind):
    sizes = np.array([[extent(model) for model in levels] for levels in models_of(kind)])
    assert np.allclose(sizes[:, 0], (SCATTER_KINDS[kind].height, SCATTER_KINDS[kind].crown), rtol=0.3)
    # The coarsest patch of stones keeps only its two largest, and the coarsest stalagmite loses its skirt.
    kept = sizes[:, :-1] if kind in ("stones", "stalagmite") else sizes
    assert np.allclose(kept.mean(axis=0), sizes[:, 0].mean(axis=0), rtol=(0.1, 0.25) if kind in TREES else 0.3)


@each_kind
def test_nothing_floats_on_a_slope(kind):
    depth = 1.1 if kind in TREES else 0.4 if kind in ("boulder", "cactus", "rubble") else 0.02
    assert max(model.positions[:, 2].min() for model in every_model(kind)) < -depth


@pytest.mark.parametrize("kind", ["palm", "cactus"])
def test_a_mound_meets_a_slope_of_twenty_degrees_all_round(kind):
    for model in (levels[lod] for levels in models_of(kind) for lod in (0, 1)):
        x, y, z = model.positions[model.uvs[:, 0] == 2].T
        is_rim = z == z.min()
        assert z.max() > 0.15
        assert np.degrees(np.arctan2(-z, np.hypot(x, y)))[is_rim].min() > 20


def test_the_fragments_at_a_boulders_foot_stay_in_the_ground_at_its_steepest_tilt():
    sine = np.sin(np.radians(SCATTER_KINDS["boulder"].tilt_max))
    for levels in models_of("boulder"):
        x, y, z = levels[0].positions.T
        lifted = z + np.hypot(x, y) * sine
        assert lifted[np.hypot(x, y) > 0.85 * np.hypot(x, y).max()].min() < 0


@each_kind
def test_roots_and_rocks_stand_still_and_plants_sway(kind):
    for model in every_model(kind):
        assert not model.sway[model.positions[:, 2] <= 0].any()
        if kind in ("cactus", "log", "boulder", "stones", *DRIPSTONES, "rubble"):
            assert not model.sway.any()
        else:
            assert 0.01 < model.sway.max() < 0.25 * SCATTER_KINDS[kind].height


def test_variants_differ_and_any_thread_makes_the_same_ones():
    with ThreadPoolExecutor(2) as pool:
        again = list(pool.map(models_of.__wrapped__, BUILT_IN))
    for kind, variants in zip(BUILT_IN, again, strict=True):
        assert len({levels[0].positions.tobytes() for levels in variants}) == VARIANTS
        for made, cached in zip(variants, models_of(kind), strict=True):
            assert all(map(np.array_equal, made[0], cached[0]))


def test_shared_models_cannot_be_changed():
    with pytest.raises(ValueError, match="read-only"):
        models_of("log")[0][0].positions[0] = 0


@pytest.mark.parametrize("kind", TREES)
def test_crowns_are_a_natural_green_and_need_no_alpha_far_away(kind):
    red, green, blue = crown_colour(kind)
    assert blue < red < green and 0.04 < green < 0.14
    assert not any(Surface.CARDS in levels[-1].surfaces for levels in models_of(kind))


def spans_of_pieces(model):
    """The lowest and highest z of each connected piece."""
    starts, ends = model.triangles.ravel(), np.roll(model.triangles, 1, axis=1).ravel()
    count, labels = connected_components(coo_array((np.ones(len(starts)), (starts, ends))), directed=False)
    heights = [model.positions[labels == label, 2] for label in range(count)]
    return np.array([(z.min(), z.max()) for z in heights])


@pytest.mark.parametrize("kind", ["stalactite", "stalagmite"])
def test_every_piece_of_a_dripstone_is_rooted_in_the_rock(kind):
    for model in every_model(kind):
        lows, highs = spans_of_pieces(model).T
        assert len(lows) > 1 and lows.max() <= -0.5
        assert highs.max() == pytest.approx(SCATTER_KINDS[kind].height)


def test_a_column_runs_into_its_floor_and_its_roof_and_so_do_its_companions():
    height = SCATTER_KINDS["column"].height
    for model in every_model("column"):
        shaft, *companions = spans_of_pieces(model)
        assert shaft == pytest.approx((-0.12 * height, 1.12 * height))
        assert all(low <= -0.5 or high >= height + 0.5 for low, high in companions)


def test_a_column_is_waisted():
    for levels in models_of("column"):
        x, y, z = levels[0].positions.T
        radii, shares = np.hypot(x, y), z / SCATTER_KINDS["column"].height
        foot, waist, head = (np.median(radii[np.abs(shares - share) < 0.02]) for share in (0, 0.5, 1))
        assert min(foot, head) > 1.5 * waist


@pytest.mark.parametrize("kind", ["stalactite", "stalagmite"])
def test_dripstones_face_outwards(kind):
    """Pieces are open only at their roots, so from there each encloses a positive volume."""
    for model in every_model(kind):
        rises = model.positions[model.triangles, 2].mean(axis=1) - model.positions[:, 2].min()
        assert (face_normals(model)[:, 2] * rises).sum() > 0.05


def test_only_the_kinds_of_caves_are_not_for_open_ground():
    surfaces = {name: kind.surface for name, kind in SCATTER_KINDS.items() if kind.surface != "ground"}
    assert surfaces == {"stalactite": "ceiling", "stalagmite": "floor", "column": "floor", "rubble": "floor"}
