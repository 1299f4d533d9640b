import numpy as np
import pytest
from meshes import Welded
from PIL import Image
from scenery import landform, spot, with_every_blend
from scipy import ndimage

from karst import KarstError, Landform, Landscape, World
from karst.core.settings.landforms import LANDFORM_KINDS, MOST_LANDFORMS

ALONG = np.linspace(-800, 800, 161)
X, Y = np.meshgrid(ALONG, ALONG)


def heights(*forms, land=None, x=X, y=Y):
    return World((land or Landscape()).replace(landforms=forms))._field.heights(x, y)


def around(form, share):
    turns = np.linspace(0, 2 * np.pi, 360, endpoint=False)
    return heights(form, x=share * form.radius * np.cos(turns), y=share * form.radius * np.sin(turns))


@pytest.mark.parametrize("kind", LANDFORM_KINDS)
def test_a_kind_has_its_height_differs_by_seed_and_ends_within_one_and_a_half_radii(kind):
    grounds = [heights(landform(kind, radius=500, height=200, seed=seed, raggedness=1)) for seed in range(6)]
    for ground in grounds:
        extreme = -ground.min() if kind in ("canyon", "basin", "crater", "dolines") else ground.max()
        assert 0.7 * 200 < extreme < 1.15 * 200
        assert not ground[np.hypot(X, Y) >= 750].any()
    assert len({ground.tobytes() for ground in grounds}) == 6


def test_a_mountain_has_spurs_and_a_volcano_a_crater():
    for seed in range(5):
        ring = ndimage.gaussian_filter1d(around(Landform("mountain", seed=seed, raggedness=0), 0.4), 2, mode="wrap")
        assert ((ring > np.roll(ring, 1)) & (ring > np.roll(ring, -1))).sum() >= 3 and np.ptp(ring) > 0.2 * 400
        volcano = Landform("volcano", seed=seed)
        assert around(volcano, 0).max() < around(volcano, 0.115).mean() - 0.1 * 400


@pytest.mark.parametrize(("kind", "sign"), [("ridge", 1), ("canyon", -1)])
def test_a_curve_kind_follows_its_path(kind, sign):
    path = [(-500, -400), (300, -400), (300, 500)]
    ground = sign * heights(Landform(kind, path=path, radius=120, height=80, raggedness=1))
    away = np.minimum(np.hypot(X - X.clip(-500, 300), Y + 400), np.hypot(X - 300, Y - Y.clip(-400, 500)))
    assert ground[away == 0].min() > 0.35 * 80 and not ground[away >= 180].any()


def test_a_landform_keeps_its_looks_when_it_is_moved_turned_or_scaled():
    form = Landform(radius=400, height=300, stretch=1.5)
    usual = heights(form)
    assert heights(form.replace(center=(900_000, -70)), x=X + 900_000, y=Y - 70) == pytest.approx(usual, abs=0.05)
    assert heights(form.replace(rotation=90), x=-Y, y=X) == pytest.approx(usual, abs=0.05)
    assert heights(form.replace(radius=800, height=150), x=2 * X, y=2 * Y) == pytest.approx(usual / 2, abs=0.05)


def test_blends_strength_order_and_muting():
    form = Landform("plateau", radius=900, height=60, base=10, edge_softness=0.01)
    land, inside = Landscape.preset("hills").replace(shaping={"detail": 0}), np.hypot(X, Y) < 650
    below, rise = heights(land=land), heights(form)
    expected = {
        "add": below + rise,
        "highest": np.maximum(below, 10 + rise),
        "lowest": np.minimum(below, 10 + rise),
        "replace": 10 + rise,
    }
    for blend, whole in expected.items():
        for strength in 1, 0.25:
            ground = heights(form.replace(blend=blend, strength=strength), land=land)
            assert ground[inside] == pytest.approx((below + strength * (whole - below))[inside], abs=0.01)
    crater, level = Landform("crater", radius=300), form.replace(blend="replace")
    assert heights(crater, level)[inside] == pytest.approx(heights(level)[inside], abs=0.01)
    assert heights(level, crater).min() < -250
    assert np.array_equal(heights(form.replace(muted=True), land=land), below)


def test_masks_limit_a_landform_to_ranges_of_the_ground_below():
    cone = Landscape.from_heightmap(np.maximum(X, 0)[::-1] * 0.8, size=1600, detail=0)
    below = heights(land=cone)
    lift = Landform("noise", radius=5000, height=10, roughness=0)

    def lifted(**mask):
        return (heights(lift.replace(mask=mask), land=cone) - below)[20:-20, 20:-20]

    x = X[20:-20, 20:-20]
    for mask, acts, spared in (
        ({"slope_min": 20}, x > 30, x < -30),
        ({"slope_max": 20}, x < -30, x > 30),
        ({"height_min": 200, "height_softness": 20}, x > 270, x < 230),
        ({"height_max": 200, "height_softness": 20}, x < 230, x > 270),
    ):
        assert lifted(**mask)[acts] == pytest.approx(10, abs=0.01) and not lifted(**mask)[spared].any()
    patches, holes = lifted(noise_min=0.5, noise_scale=200), lifted(noise_max=0.5, noise_scale=200)
    assert 3 < patches.mean() < 7 and patches + holes == pytest.approx(10, abs=0.02)


def test_stamps_are_their_files_north_up_and_outlive_them(bpy, tmp_path):
    image = np.zeros((64, 64), np.uint16)
    image[8:24, 40:56] = 65535
    Image.fromarray(image).save(north_east := tmp_path / "île 1.png")
    Image.fromarray(image[::-1]).save(south_east := tmp_path / "2.png")
    stamps = [Landform("stamp", image=north_east, height=50), Landform("stamp", image=str(south_east), height=20)]
    World(Landscape(landforms=stamps)).save(tmp_path / "w.karst")
    north_east.unlink()
    ground = World.load(tmp_path / "w.karst").height([(400, 400), (400, -400), (-400, 400), (-400, -400)])
    assert ground == pytest.approx([50, 20, 0, 0], abs=0.02)


@pytest.mark.parametrize("kind", LANDFORM_KINDS)
def test_seams_stay_closed(kind):
    world = with_every_blend(kind)
    viewer = spot(world, 0, 0, 30)
    union = Welded(world.mesh_view(viewer, 300))
    union.assert_closed(viewer, 300)
    assert len({mesh.lod for mesh in union.meshes}) > 1 and union.disagreement("normals") == 0


@pytest.mark.parametrize("kind", LANDFORM_KINDS)
@pytest.mark.parametrize(("radius", "height"), [(1, 10_000), (100_000, 10_000), (100_000, 0.01)])
@pytest.mark.parametrize("stretch", [0.05, 20])
def test_extreme_sizes_neither_overflow_nor_leave_the_bounds(kind, radius, height, stretch):
    form = landform(kind, radius=radius, height=height, stretch=stretch, roughness=2, frequency=16, step_height=0.5)
    field = World(Landscape(landforms=[form]), 4)._field
    ground = field.heights(X * radius / 500, Y * radius / 500 * min(stretch, 11))
    assert field.z_bounds[0] <= ground.min() and ground.max() <= field.z_bounds[1]
    assert np.abs(ground).max() <= 1.6 * height + 0.5


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: [Landform("stamp", image="no such.png")], "no such.png"),
        (lambda: [Landform("stamp")], "no image"),
        (lambda: [Landform("hill")], "mountain, ridge"),
        (lambda: [Landform(radius=1e9)], "radius"),
        (lambda: [Landform(height=float("nan"))], "height"),
        (lambda: [Landform(center=(1, 2, 3, 4))], "center"),
        (lambda: [Landform(center=(0, 1e9))], "center"),
        (lambda: [Landform("ridge", path=[(0, 0)])], "from 2 to"),
        (lambda: [Landform("ridge", path=np.zeros((10**6, 2)))], "1,000,000 points"),
        (lambda: [Landform("ridge", radius=2, path=[(0, 0), (900, 0)])], "widen it"),
        (lambda: [Landform()] * (MOST_LANDFORMS + 1), "1,001"),
        (lambda: [Landform(height=10_000)] * 9, "may reach"),
        (lambda: ["mountain"], "landforms"),
    ],
)
def test_bad_landforms_are_refused_and_the_ground_stays(flat, make, cause):
    with pytest.raises(KarstError, match=cause):
        flat.landscape = flat.landscape.replace(landforms=make())
    assert flat.landscape == Landscape.preset("flat")


def test_a_brink_hollows_the_windward_side_of_a_dune_and_keeps_its_crest():
    rounded, sharp = (heights(Landform("dunes", height=20, brink=brink)) for brink in (0, 1))
    assert (sharp <= rounded + 0.01).all() and 2 < (rounded - sharp).max() < 3.1
    assert sharp.max() > 0.95 * rounded.max()
