"""No failure is silent, and what has failed is tried again."""

import time

import numpy as np
import pytest
from meshes import settle, shown

import karst
from karst import KarstError
from karst.core.chunks.cpu_builder import ChunkBuilder
from karst.core.streaming import streamer
from karst.scene.runtime import timer, warm_up

HERE = 0, 0, 9


@pytest.fixture
def fault(monkeypatch):
    """Put errors in this list, and each is raised by one call that builds chunks."""
    real, errors = ChunkBuilder.build, []

    def build(*arguments):
        if errors:
            raise errors.pop()
        return real(*arguments)

    monkeypatch.setattr(ChunkBuilder, "build", build)
    return errors


@pytest.mark.parametrize("workers", [0, 2])
def test_a_chunk_that_fails_once_is_built_again(terrain, fault, workers):
    terrain.settings.workers = workers
    fault.append(MemoryError())
    terrain.build(HERE)
    shown(terrain).assert_closed(HERE, 150)
    assert not fault and not terrain.stats()["error"]


@pytest.mark.parametrize("workers", [0, 2])
def test_a_build_that_keeps_failing_raises_and_the_next_is_whole(terrain, fault, workers):
    terrain.settings.workers = workers
    fault += [MemoryError()] * 10_000
    with pytest.raises(KarstError, match="MemoryError"):
        terrain.build(HERE)
    assert terrain.stats()["error"] == "MemoryError"
    fault.clear()
    terrain.build(HERE)
    shown(terrain).assert_closed(HERE, 150)
    assert not terrain.stats()["error"]


def test_ticks_report_a_failure_and_mend_it_unasked(terrain, fault, monkeypatch):
    monkeypatch.setattr(streamer, "_FIRST_RETRY_SECONDS", 0.01)
    monkeypatch.setattr(streamer, "_LAST_RETRY_SECONDS", 0.01)
    settle(terrain, HERE)
    fault += [RuntimeError("a fault")] * 1_000_000
    terrain.world.sculpt("dig", [(0, 0, 0)], 5)
    for _ in range(50):
        terrain.tick(HERE)
    assert "a fault" in terrain.stats()["error"] and shown(terrain).points[:, 2].min() > -0.1
    fault.clear()
    for _ in range(3):
        time.sleep(0.02)
        settle(terrain, HERE)
    assert shown(terrain).points[:, 2].min() == pytest.approx(-5, abs=0.1) and not terrain.stats()["error"]


def test_meshing_a_world_raises(flat, fault):
    for mesh in lambda: flat.mesh_view(HERE, 100), lambda: flat.mesh_region((0, 0, -9), (99, 99, 9)):
        fault += [MemoryError()] * 1000
        with pytest.raises(MemoryError):
            mesh()


def test_the_timer_shows_an_error_that_has_no_words_and_goes_on(terrain, monkeypatch):
    while timer.step() < 0.01 or warm_up.warm_up.status:
        time.sleep(0.001)

    def failing(*_):
        raise MemoryError

    with monkeypatch.context() as patch:
        patch.setattr(np.linalg, "inv", failing)
        assert timer.step() > 0 and terrain.stats()["error"] == "MemoryError"
    timer.step()
    assert not terrain.stats()["error"]


@pytest.mark.graphics
def test_a_fault_in_karst_is_not_blamed_on_the_gpu(terrain, monkeypatch):
    from karst.core.gpu.resident_data import ResidentData

    def failing(*_):
        raise IndexError("a fault")

    monkeypatch.setattr(ResidentData, "hold", failing)
    terrain.settings.backend, terrain.settings.software_gpu = "gpu", True
    terrain.build(HERE)
    notice = terrain.stats()["notice"]
    assert "Karst has a fault" in notice and "GPU failed" not in notice
    shown(terrain).assert_closed(HERE, 150)


def deleted(bpy):
    obj = bpy.data.objects.new("Gone", None)
    bpy.data.objects.remove(obj)
    return obj


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda bpy, t: t.add_shape(deleted(bpy)), "deleted"),
        (lambda bpy, t: t.build(deleted(bpy)), "deleted"),
        (lambda bpy, t: t.tick(deleted(bpy)), "deleted"),
        (lambda bpy, t: t.world.load("nowhere.karst"), "no such file"),
        (lambda bpy, t: setattr(t.add_shape(bpy.data.objects["Cube"]), "margn", 3), "no setting 'margn'"),
        (lambda bpy, t: setattr(t.add_shape(bpy.data.objects["Cube"]), "margin", "wide"), "margin"),
    ],
)
def test_a_scripts_mistake_gets_a_karst_error(bpy, terrain, call, cause):
    bpy.ops.mesh.primitive_cube_add()
    with pytest.raises(KarstError, match=cause):
        call(bpy, terrain)


def test_a_terrain_refuses_while_the_add_on_is_off(terrain):
    karst.unregister()
    for call in lambda: terrain.world.sample([HERE]), lambda: terrain.build(HERE), terrain.stats:
        with pytest.raises(KarstError, match="not registered"):
            call()


def test_an_operator_reports_a_corner_that_is_not_a_number(bpy, terrain):
    with pytest.raises(RuntimeError, match=r"^Error: high.*NaN"):
        bpy.ops.karst.erode(low=(0, 0), high=(np.nan, np.nan))


def test_an_emptied_palette_is_named_and_can_be_filled_again(bpy, terrain):
    terrain.settings.palette.layers.clear()
    with pytest.raises(KarstError, match="no layers"):
        terrain.build(HERE)
    bpy.ops.karst.add_layer()
    terrain.build(HERE)
    assert all(obj.data.materials[0] for obj in terrain.chunk_objects())


ODD_VALUES = 10**400, -(10**5000), float("nan"), None, "x" * 100_000, list(range(100_000)), np.ones((3, 3)), {1: 2}, 1j
ENTRANCES = {
    "World": lambda w, x: karst.World(x),
    "voxel_size": lambda w, x: setattr(w, "voxel_size", x),
    "landscape": lambda w, x: setattr(w, "landscape", x),
    "preset": lambda w, x: karst.Landscape.preset(x),
    "seed": lambda w, x: karst.Landscape.preset("flat", x),
    "elevation": lambda w, x: w.landscape.replace(elevation=x),
    "group": lambda w, x: w.landscape.replace(height=x),
    "flag": lambda w, x: w.landscape.replace(water=x),
    "heightmap": lambda w, x: karst.Landscape.from_heightmap(x),
    "size": lambda w, x: karst.Landscape.from_heightmap(np.eye(3), size=x),
    "height_range": lambda w, x: karst.Landscape.from_heightmap(np.eye(3), height_range=(0, x)),
    "sample": lambda w, x: w.sample([(0, 0, x)]),
    "material_at": lambda w, x: w.material_at(x),
    "raycast": lambda w, x: w.raycast((0, 0, 1), (0, 0, -1), x),
    "view_distance": lambda w, x: w.mesh_view((0, 0, 0), x),
    "lod": lambda w, x: w.mesh_region((0, 0, 0), (1, 1, 1), x),
    "kind": lambda w, x: w.sculpt(x, [(0, 0, 0)]),
    "radius": lambda w, x: w.sculpt("dig", [(0, 0, 0)], x),
    "height": lambda w, x: w.sculpt("level", [(0, 0, 0)], height=x),
    "image": lambda w, x: w.sculpt("stamp", [(0, 0, 0)], image=x),
    "material": lambda w, x: w.paint([(0, 0, 0)], material=x),
    "corner": lambda w, x: w.erode(x, (64, 64)),
    "resolution": lambda w, x: w.erode((0, 0), (64, 64), resolution=x),
    "load": lambda w, x: w.load(x),
    "save": lambda w, x: w.save(x),
}


@pytest.mark.parametrize("entrance", ENTRANCES)
def test_any_odd_value_is_taken_or_refused_in_a_few_lines(flat, entrance, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    messages = []
    for value in ODD_VALUES:
        try:
            ENTRANCES[entrance](flat, value)
        except KarstError as error:
            messages.append(str(error))
    assert len(messages) > 5 and max(map(len, messages)) < 500


def test_the_kernels_load_although_the_first_terrains_settings_are_refused(terrain):
    terrain.settings.landscape.biomes.rock.surface = "floor"
    loading = warm_up.WarmUp()
    loading.start(terrain.object)
    loading.stop()
    assert not loading.error
    with pytest.raises(karst.KarstError):
        terrain.world.sample([(0, 0, 0)])
