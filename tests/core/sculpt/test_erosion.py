import numpy as np
import pytest
from meshes import cloud, height_at
from PIL import Image
from scipy import ndimage

import karst
from karst import KarstError, Landscape, World

AXIS = np.arange(-160, 161.0)
LOW, HIGH = (-128, -128), (128, 128)


def mountain(world):
    for _ in range(5):
        world.sculpt("raise", [(0, 0, 0)], 110)
    return world


def heights(world):
    return world._field.heights(AXIS[:, None], AXIS)


def change(world, **options):
    before = heights(world)
    world.erode(LOW, HIGH, **options)
    return heights(world) - before


@pytest.mark.parametrize("preset", ["hills", "alpine"])
def test_it_adds_no_material_blends_out_and_repeats(preset):
    first, again, other = (change(World(Landscape.preset(preset, 2)), seed=seed) for seed in (0, 0, 1))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    assert np.abs(first).mean() > 0.1 and first.sum() < 0
    beyond = np.maximum(np.abs(AXIS[:, None]), np.abs(AXIS))
    assert not first[beyond >= 128].any() and np.abs(first[beyond > 124]).max() < 0.02 * np.abs(first).max()


def test_water_cuts_valleys_and_leaves_its_load_below(flat):
    moved = change(mountain(flat))
    turns = np.linspace(0, 2 * np.pi, 720, endpoint=False)

    def ring(radius):
        return ndimage.map_coordinates(moved, [160 + radius * np.cos(turns), 160 + radius * np.sin(turns)], order=1)

    valleys = (ring(55) < np.roll(ring(55), 1)) & (ring(55) < np.roll(ring(55), -1))
    assert ring(55).std() > 1 and valleys.sum() > 15, "a blur would leave the ring even"
    assert ring(55).mean() < -1 and ring(105).mean() > 1


@pytest.mark.parametrize("preset", ["hills", "alpine"])
def test_deposition_0_lays_nothing_down(preset):
    moved = change(World(Landscape.preset(preset, 2)), deposition=0)
    assert moved.max() < 0.01 and moved.min() < -1


@pytest.mark.parametrize("deposition", [0.5, 1])
def test_load_that_reaches_water_stops_under_its_surface(flat, deposition):
    flat.landscape = flat.landscape.replace(water=True, sea_level=3)
    before = heights(mountain(flat))
    after = before + change(flat, deposition=deposition)
    lake, radius = before < 3, np.hypot(AXIS[:, None], AXIS)
    delta, open_water = lake & (radius < 112), lake & (radius > 150)
    assert after[lake].max() < 3.01 and (after - before)[delta].mean() > 0.3
    assert (after - before)[open_water].mean() < 0.1 * (after - before)[delta].mean()


def test_what_runs_off_the_region_is_lost(flat):
    flat.sculpt("ramp", [(-400, 0, -160), (400, 0, 160)], 400)
    moved = change(flat)
    assert moved.sum() < -0.8 * np.abs(moved).sum() < -1000, "an even slope has nowhere to keep its load"


def test_a_cliff_crumbles_to_the_talus_angle(flat):
    flat.sculpt("level", [(0, 0, 12)], 40, falloff="constant")
    flat.erode(LOW, HIGH, strength=0, thermal=1, talus_angle=30, iterations=300)
    slopes = np.degrees(np.arctan(np.abs(np.diff(heights(flat)[:, 160]))))
    assert 28 < slopes.max() < 35 and height_at(flat, 0, 0) == pytest.approx(12, abs=0.1)


def test_level_ground_stores_nothing_and_caves_remain(flat):
    flat.erode(LOW, HIGH)
    assert not flat._field.edits.tiles
    mountain(flat).sculpt("dig", [(0, 0, -20)], 6)
    flat.erode(LOW, HIGH)
    assert flat.raycast((0, 0, -20), (1, 0, 0)).distance == pytest.approx(6, abs=0.05)


def test_the_brush_erodes_under_itself_and_restore_takes_it_back():
    world = World(Landscape.preset("alpine", 1))
    before, centre = heights(world), (0, 0, height_at(world, 0, 0))
    world.sculpt("erode", [centre], 60)
    moved = heights(world) - before
    assert np.abs(moved).max() > 0.2 and moved.sum() < 0
    assert not moved[np.hypot(AXIS[:, None], AXIS) > 64].any()
    world.voxel_size = 4
    world.sculpt("restore", [centre], 250)
    assert not world._field.edits.tiles


def test_flow_and_sediment_drive_biomes_and_are_exported(bpy, terrain, tmp_path):
    world = mountain(terrain.world)
    anywhere = {"slope_max": 180, "height_min": -12_000, "height_max": 12_000, "temperature_max": 1, "moisture_max": 1}
    rules = {"snow": anywhere | {"flow_min": 0.5}, "sand": anywhere | {"sediment_min": 0.5}}
    world.landscape = world.landscape.replace(biomes=rules)
    assert not {2, 3} & set(world.material_at(cloud(spread=100)))
    before = heights(world)
    bpy.ops.ed.undo_push()
    bpy.ops.karst.erode("EXEC_DEFAULT", True, low=LOW, high=HIGH)
    export = terrain.object.karst_export
    export.kind, export.low, export.high, export.heightmaps.size = "heightmaps", (-160, -160), (160, 160), 321
    bpy.ops.karst.bake(directory=str(tmp_path))
    flow, sediment = (
        np.array(Image.open(next(tmp_path.glob(f"*_{name}.png"))))[::-1].T for name in ("flow", "sediment")
    )
    points = np.dstack([*np.meshgrid(AXIS, AXIS, indexing="ij"), heights(world)])
    assert (flow > 145).sum() > 50 and (world.material_at(points[flow > 145]) == 3).all()
    assert (world.material_at(points[(sediment > 200) & (flow < 90)]) == 2).mean() > 0.9
    assert max(mesh.biomes[:, 3].max() for mesh in world.mesh_region((*LOW, -50), (*HIGH, 99))) == 1
    bpy.ops.ed.undo()
    assert np.array_equal(heights(karst.terrains()[0].world), before)


@pytest.mark.parametrize(
    ("low", "high", "options", "cause"),
    [
        (HIGH, LOW, {}, "empty"),
        ((0, float("nan")), HIGH, {}, "NaN"),
        (5, HIGH, {}, r"\(x, y\)"),
        ((0, 0), (2, 2), {}, "too small"),
        ((0, 0), (9e4, 9e4), {"resolution": 1}, "too large"),
        ((0, 0), (1e9, 1e9), {}, "world ends"),
        (LOW, HIGH, {"strength": 3}, "strength"),
        (LOW, HIGH, {"rain": 3}, "no setting"),
    ],
)
def test_a_bad_request_is_refused(flat, low, high, options, cause):
    with pytest.raises(KarstError, match=cause):
        flat.erode(low, high, **options)
