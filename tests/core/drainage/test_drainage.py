import numpy as np
import pyflwdir
import pytest
from geomorphometry import figures_of, heights_of
from meshes import Welded, cloud
from scenery import drained, spot, worked_on
from scipy import ndimage

from karst import KarstError, Landform, Landscape, World
from karst.core.drainage import solving
from karst.core.drainage.grids import spread_out
from karst.core.drainage.job import DrainageJob
from karst.core.drainage.sketch import Sketcher
from karst.core.worldfile import records, world_file

RANGE = Landscape(relief=120, height={"scale": 1500}).replace(
    landforms=[Landform(center=at, radius=2200, height=800) for at in ((-1700, 300), (0, -300), (1700, 400))],
    drainage={"enabled": True, "size": 8000, "samples": 257, "basins": 0, "slope_length": 100},
)
WIDTH, CELL = 6000, 15


def ground(land=RANGE, **drainage):
    return heights_of(World(land.replace(drainage=drainage)), WIDTH)


def slopes(heights):
    return np.degrees(np.arctan(np.hypot(*np.gradient(heights, CELL))))


def ponds(heights):
    depths = pyflwdir.dem.fill_depressions(heights)[0] - heights
    return ndimage.label(depths > 3, np.ones((3, 3)))


def test_three_rough_mountains_become_a_range_that_drains():
    rough, cut = ground(enabled=False), ground()
    assert figures_of(cut, CELL).ponded < 0.002 < 0.02 < figures_of(rough, CELL).ponded
    assert np.corrcoef(rough.ravel(), cut.ravel())[0, 1] > 0.85 and 0.7 < cut.max() / rough.max() < 1.3


def test_age_runs_from_untouched_to_mature():
    rough = ground(enabled=False)
    changes = [np.abs(ground(age=age) - rough).mean() for age in (0, 0.02, 0.2, 0.5, 1)]
    assert changes[0] == 0 and changes == sorted(changes) and changes[1] < changes[-1] / 10


def test_no_age_raises_a_summit_much():
    rough = ground(enabled=False).max()
    assert all(ground(age=age).max() < 1.12 * rough for age in (0.2, 0.3, 0.4, 0.5))


def test_the_talus_angle_limits_soft_rock_and_hard_rock_has_cliffs():
    def steep(**drainage):
        return np.percentile(slopes(ground(gullies=0, **drainage)), 95)

    assert [steep(talus_angle=angle, hardness=0) for angle in (20, 32)] == pytest.approx([20, 32], abs=5)
    assert steep(talus_angle=32, hardness=1) > 45


def test_sediment_widens_the_level_ground_in_valleys():
    land = Landscape.preset("valley").replace(drainage={"samples": 513, "basins": 0})
    bare, filled = ((slopes(ground(land, sediment=sediment)) < 3).mean() for sediment in (0, 1))
    assert filled > 1.3 * bare


def test_long_slopes_have_no_knobs_from_fans():
    heights = ground(samples=513, slope_length=700, hardness=0, gullies=0)
    knobs = heights - ndimage.median_filter(heights, 11)
    assert knobs[heights > np.median(heights)].max() < 4.5


def test_rivers_have_banks_on_their_plains():
    heights = ground(RANGE.replace(relief=0), samples=513)
    is_plain = ndimage.maximum_filter(heights, 31) < 20
    assert (ndimage.grey_closing(heights, 15) - heights > 1)[is_plain].mean() > 0.02


def test_valleys_are_sharper_than_crests_on_soft_rock():
    bends = ndimage.laplace(ndimage.gaussian_filter(ground(samples=513, hardness=0.1, gullies=0), 1))
    assert np.percentile(bends, 99) > -1.2 * np.percentile(bends, 1)


def test_values_spread_out_alike_every_way():
    values = np.zeros((101, 101), np.float32)
    values[30, 70] = values[60, 20] = 200
    distances = 200 - spread_out(values, np.ones_like(values))
    assert distances[1:-1, 1:-1] == pytest.approx(ndimage.distance_transform_edt(values == 0)[1:-1, 1:-1], rel=0.09)


def test_as_many_basins_are_kept_as_asked_for_and_placed_ones_first():
    places = (-2200, 2300), (2200, -2300), (-2200, -2300)
    land = RANGE.replace(landforms=[Landform("basin", at, radius=650, height=150) for at in places])
    for count in 0, 1, 3:
        labels, found = ponds(ground(land, basins=count, basin_size=700))
        assert found == count
    lakes = np.array(ndimage.center_of_mass(labels > 0, labels, [1, 2, 3]))[:, ::-1] * CELL - WIDTH / 2
    assert np.linalg.norm(lakes[:, None] - places, axis=2).min(axis=0).max() < 400


def test_the_square_blends_into_the_land_around_it():
    land = Landscape.preset("alpine").replace(drainage={"size": 6000, "samples": 257, "center_x": 500})
    xs, ys = np.arange(2500.0, 4000), np.linspace(-2900, 2900, 59)[:, None]
    dry = land.replace(rivers={"automatic": False})
    before, after = (World(dry.replace(drainage={"enabled": on}))._field.heights(xs, ys) for on in (False, True))
    change = after - before
    assert not change[:, xs >= 3500].any() and np.abs(change[:, 0]).mean() > 20
    assert np.abs(change[:, xs > 3495]).max() < 0.2, "with no step and no crease"
    beds = World(land.replace(drainage={"enabled": True}))._field.heights(xs, ys) - after
    assert beds.any() and not beds[:, xs >= 3550].any(), "only the end of a river's bed reaches past the rim"


def test_rivers_run_into_the_sea_and_leave_its_floor():
    island = RANGE.replace(base_height=-200, sea_level=0, water=True)
    rough, cut = ground(island, enabled=False), ground(island)
    deep = ndimage.binary_erosion(rough < -5, iterations=5)
    assert deep.mean() > 0.3 and np.abs(cut - rough)[deep].mean() < 1
    assert (cut[ndimage.binary_erosion(rough > 0, iterations=8)] > -1).all()


def test_no_grid_shows_at_eye_height():
    """Facets would gather the curvature on the edges of cells, and blur would leave little of it."""
    world = World(RANGE)
    cell = RANGE.drainage.cell
    along = np.arange(-48 * 16, 48 * 16) * cell / 16
    heights = world._field.heights(along, along[::7, None])
    curvature = np.abs(np.diff(heights, 2)).mean(axis=0)
    by_place = curvature[: 95 * 16].reshape(-1, 16).mean(axis=0)
    assert by_place.max() < 1.5 * by_place.min()
    smooth = World(RANGE.replace(drainage={"gullies": 0}))._field.heights(along, along[::7, None])
    assert curvature.mean() > 2 * np.abs(np.diff(smooth, 2)).mean()


def test_seams_stay_closed_across_the_edge_of_the_square():
    world = worked_on(drained())
    viewer = spot(world, 100, 0, 9)
    union = Welded(world.mesh_view(viewer, 420))
    union.assert_closed(viewer, 420)
    assert union.disagreement("normals") == union.disagreement("biomes") == 0


def test_a_file_opens_without_solving_and_only_the_uplift_reruns_it(tmp_path, no_solving):
    world = drained()
    world.save(tmp_path / "w.karst")
    no_solving()
    opened = World.load(tmp_path / "w.karst")
    assert np.array_equal(opened.sample(cloud()), world.sample(cloud())) and opened.landscape == world.landscape
    worked_on(opened)
    land = opened.landscape
    over, far = Landform(radius=9, height=3, after_drainage=True), Landform(center=(5000, 0))
    opened.landscape = land.replace(
        landforms=[*land.landforms, over, far], biomes={"warmth": 0.1}, shaping={"detail": 1}
    )
    with pytest.raises(TypeError):
        opened.landscape = land.replace(landforms=land.landforms[1:])


@pytest.mark.parametrize(
    "change",
    [
        {"samples": 2049},
        {"samples": 10**9},
        {"samples": 128},
        {"size": None},
        {"center": [1]},
        {"step": 2**31},
        {"step": 0.5},
    ],
)
def test_a_damaged_header_is_refused(tmp_path, monkeypatch, change):
    stored = dict(world_file._records(drained()._field))
    stored["drainage"] = records.pack_json("drainage", records.unpack_json("drainage", stored) | change)
    monkeypatch.setattr(world_file, "_records", lambda _: stored.items())
    world_file.save_field(None, tmp_path / "w.karst")
    with pytest.raises(KarstError, match="damaged"):
        World.load(tmp_path / "w.karst")


def test_previews_come_coarse_first_and_do_not_change_the_result():
    land = RANGE.replace(drainage={"samples": 513})
    steps = list(solving.solve_steps(land, (129, 257)))
    shares, grounds = [step.share for step in steps], [step.ground for step in steps if step.ground]
    assert shares == sorted(shares) and shares[-1] == 1
    assert [(len(each.heights), bool(each.key)) for each in grounds] == [(129, False), (257, False), (513, True)]
    assert np.array_equal(grounds[-1].heights, solving.solve(land).heights)
    assert np.corrcoef(grounds[0].heights.ravel(), grounds[-1].heights[::4, ::4].ravel())[0, 1] > 0.97


def test_a_cancelled_job_stops_short():
    job = DrainageJob(RANGE.replace(drainage={"samples": 2049}), (129,), is_sketched=False)
    assert len(job.latest(60).heights) == 129
    job.cancel()
    job.join()
    assert job.share < 0.5 and not job.latest().key


def test_a_sketch_adds_the_change_of_a_landform():
    world = World(RANGE)
    moved = RANGE.replace(landforms=[*RANGE.landforms, Landform("plateau", (1000, 2500), radius=600, height=100)])
    sketcher = Sketcher(world._field.drained, RANGE)
    xs, ys = np.array([(1000, 2500), (-1000, -2500.0)]).T
    change = world._field.with_drained(sketcher.sketch(moved)).heights(xs, ys) - world._field.heights(xs, ys)
    assert change == pytest.approx([100, 0], abs=5)
    assert sketcher.sketch(moved.replace(seed=1)) is None


@pytest.mark.parametrize("land", [Landscape(), Landscape(water=True, sea_level=50), RANGE.replace(relief=9000)])
@pytest.mark.parametrize("end", ["low", "high"])
def test_any_ground_drains_with_every_setting_at_an_end(land, end):
    ends = {
        name: getattr(spec, end) for name, _, spec in land.drainage.declared() if name[:3] not in ("ena", "cen", "sam")
    }
    settings = ends | {"enabled": True, "samples": 129, "age": max(ends["age"], 0.001)}
    with np.errstate(all="raise", under="ignore"):
        world = World(land.replace(drainage=settings), 4)
    heights, rough = (
        heights_of(each, ends["size"], 60) for each in (world, World(land.replace(drainage={"enabled": False}), 4))
    )
    assert np.abs(heights - rough).max() <= np.ptp(rough) + 0.01 * ends["size"]


@pytest.mark.parametrize("change", [{"size": 64_001}, {"samples": 4097}, {"basins": 10**6}, {"age": -1}])
def test_settings_past_the_limits_are_refused(change):
    with pytest.raises(KarstError, match=next(iter(change))):
        RANGE.replace(drainage=change)
