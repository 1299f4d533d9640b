import numpy as np
import pytest
from meshes import Welded, height_at
from scipy import ndimage
from stored import CHECKSUMS, checksum

from karst import KarstError, Landscape, World
from karst.core.settings.presets.catalogue import NOISE_PRESETS

NAN = float("nan")


@pytest.mark.parametrize("preset", NOISE_PRESETS)
def test_presets_are_pinned(preset):
    assert checksum(preset) == CHECKSUMS[preset]


def test_sample_is_metres_to_the_surface():
    for size in 0.25, 1, 3:
        assert World(Landscape(), size).sample([(1.3, 2, 5), (0, 0, -2.5), (0, 0, 1e7)]) == pytest.approx(
            [5, -2.5, 1e7], abs=0.01
        )


def test_raycast_finds_the_surface_or_nothing(flat):
    hit = flat.raycast((0, 0, 30), (4, 0, -3))
    assert (*hit.position, hit.distance, *hit.normal, hit.material) == pytest.approx(
        (40, 0, 0, 50, 0, 0, 1, 0), abs=1e-3
    )
    assert flat.raycast((0, 0, 30), (0, 0, 1)) is None
    assert flat.raycast((0, 0, 30), (0, 0, -1), max_distance=29) is None
    flat.sculpt("build", [(500, 0, 30)], 1.5)
    assert flat.raycast((0, 0, 30), (1, 0, 0), float("inf")).distance == pytest.approx(498.5, abs=0.1)


def test_the_landscape_is_the_same_at_any_voxel_size():
    coarse, fine = (World(Landscape.preset("alpine", 2), size) for size in (2, 0.25))
    assert height_at(coarse, 500_000, 64) == pytest.approx(height_at(fine, 500_000, 64), abs=0.01)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda w: World(w.landscape, 0), "voxel_size"),
        (lambda w: World(w.landscape, NAN), "voxel_size"),
        (lambda w: World("alpine"), "Landscape"),
        (lambda w: World(Landscape(relief=10_000), 0.05), "relief"),
        (lambda w: Landscape.preset("moon"), "moon"),
        (lambda w: Landscape.preset("flat", 2**40), "seed"),
        (lambda w: w.landscape.replace(height={"octaves": 0}), "octaves"),
        (lambda w: w.sample([(0, NAN, 0)]), "NaN"),
        (lambda w: w.sample([(1, 2)]), "shape"),
        (lambda w: w.sample([(1e12, 0, 0)]), "world ends"),
        (lambda w: w.raycast((0, 0, 1), (0, 0, 0)), "direction"),
        (lambda w: w.raycast((0, 0, 1), (0, 0, 1), NAN), "max_distance"),
        (lambda w: w.mesh_view((NAN, 0, 0)), "NaN"),
        (lambda w: w.mesh_view((0, 0, 0), -1), "view_distance"),
        (lambda w: w.mesh_view((0, 0, 0), backend="abacus"), "backend"),
        (lambda w: w.mesh_region((0, 0, -9), (1e6, 1e6, 9)), "too large"),
        (lambda w: w.mesh_region((0, 0, 0), (0, 1, 1)), "empty"),
        (lambda w: w.sculpt("melt", [(0, 0, 0)]), "melt"),
        (lambda w: w.sculpt("dig", [(0, 0, 0), (NAN, 0, 0)]), "NaN"),
        (lambda w: w.sculpt("dig", [(0, 0, 0)], 65), "use the lower brush"),
        (lambda w: w.sculpt("dig", [(0, 0, 0), (1e6, 0, 0)], 60), "too large"),
        (lambda w: w.sculpt("ramp", [(0, 0, 0), (1e6, 0, 0)], 2), "too large"),
        (lambda w: w.sculpt("dig", [(0, 0, 0)], colour=1), "colour"),
        (lambda w: w.sculpt("raise", [(0, 0, 0)], 2001), "2,000"),
        (lambda w: w.paint([(0, 0, 0)], material=32), "material"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(flat, call, cause):
    before = flat._field
    with pytest.raises(KarstError, match=cause):
        call(flat)
    assert flat._field is before


def test_cave_tunnels_connect():
    air = (
        World(Landscape.preset("caves", 1).replace(relief=0, base_height=0))._field.sample_grid(
            (-300, -300, -48), (300, 300, 22), 2
        )
        >= 0
    )
    labels, _ = ndimage.label(air)
    largest = labels == np.argmax(np.bincount(labels[air]))
    assert 0.01 < air.mean() < 0.3
    assert np.ptp(np.argwhere(largest), axis=0).max() * 2 > 300


@pytest.mark.parametrize(
    "volume", [{"overhang": 8.0, "arches": 0.0}, {"overhang": 0.0, "arches": 1.0}, {"overhang": 0.0, "arches": 0.0}]
)
def test_overhangs_and_arches_put_rock_over_air(volume):
    solid = (
        World(Landscape.preset("canyons", 2).replace(volume=volume))._field.sample_grid(
            (-600, -600, -60), (300, 300, 80), 4
        )
        < 0
    )
    assert (solid[..., 1:] & ~solid[..., :-1]).any() == any(volume.values())


@pytest.mark.parametrize("seed", range(4))
def test_islands_have_land_in_the_middle_and_sea_around(seed):
    field = World(Landscape.preset("islands", seed))._field
    turns = np.linspace(0, 6.3, 100)
    assert (
        field.heights(4000 * np.cos(turns), 4000 * np.sin(turns)).max()
        < 0
        < field.heights(300 * np.cos(turns), 300 * np.sin(turns)).max()
    )


def test_an_offset_slides_the_pattern():
    land = Landscape.preset("alpine")
    slid = land.replace(height={"offset_x": 500.0}, shaping={"detail": 0})
    assert height_at(World(slid), 520, 9) == pytest.approx(
        height_at(World(land.replace(shaping={"detail": 0})), 20, 9), abs=0.05
    )


def test_biomes_follow_slope_height_and_climate():
    world = World(Landscape.preset("alpine", 7), 4)
    union = Welded(world.mesh_region((-1500, -1500, -500), (1500, 1500, 3000), lod=2))
    weights, temperature, normals = (
        np.concatenate([getattr(m, name) for m in union.meshes]) for name in ("biomes", "temperature", "normals")
    )
    heights = union.points[union.ids, 2]
    assert np.abs(weights.sum(axis=1) - 1).max() < 1e-5 and weights.min() >= 0
    assert weights[normals[:, 2] < 0.5, 1].min() > 0.99
    assert weights[(normals[:, 2] > 0.9) & (heights > 900), 3].mean() > 0.9
    assert weights[(normals[:, 2] > 0.9) & (heights > 50) & (heights < 250), 0].mean() > 0.9
    assert np.corrcoef(heights, temperature)[0, 1] < -0.8


def test_a_rule_can_point_at_any_layer(flat):
    assert flat.material_at([(0, 0, 0), (0, 0, -20)]).tolist() == [0, 1]
    flat.landscape = flat.landscape.replace(
        sea_level=0, biomes={"wetness": 0.0, "sand": {"layer": 17}, "rock": {"layer": 9}}
    )
    assert flat.material_at([(0, 0, 0), (0, 0, -20)]).tolist() == [17, 9]
