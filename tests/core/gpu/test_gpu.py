"""Runs on whatever adapter there is. A software one hides float differences, so run it on a real GPU too."""

import os
import subprocess
import sys
import threading

import numpy as np
import psutil
import pytest
from meshes import Welded, height_at
from programs import NoDisplay, field_with, meshed, with_box
from scenery import drained, imported, with_every_blend, with_every_feature, worked_on
from speleology import karst_world, tableland

from karst import Landscape, World
from karst.core.base.units import ONE
from karst.core.chunks.cpu_builder import Caches, ChunkBuilder, with_surface
from karst.core.chunks.keys import column_key
from karst.core.chunks.leaves import Octree, as_requests
from karst.core.chunks.style import VertexStyle
from karst.core.field.edits.edits import Edits
from karst.core.field.program import EVERYWHERE, OPCODES
from karst.core.gpu import device, shader_source
from karst.core.gpu.mesher import GpuMesher
from karst.core.settings.landforms import LANDFORM_KINDS
from karst.core.settings.presets.catalogue import NOISE_PRESETS
from karst.core.settings.presets.shaped import SHAPED_PRESETS
from karst.core.settings.streaming import GpuSettings, LodSettings, StreamingSettings
from karst.core.streaming import blocking
from karst.core.streaming.octree import NO_KEYS
from karst.core.streaming.streamer import Streamer, StreamInputs

# A GPU that fails only warns, and the CPU would then be compared with itself.
pytestmark = [pytest.mark.graphics, pytest.mark.filterwarnings("error:.*The CPU is meshing instead")]
ARRAYS = "origin", "positions", "normals", "triangles", "biomes", "moisture", "temperature"


def assert_same(ours, theirs):
    assert len(ours) == len(theirs) > 0
    for a, b in zip(ours, theirs, strict=True):
        assert a.lod == b.lod and list(a._paint) == list(b._paint)
        for name in ARRAYS:
            assert np.array_equal(getattr(a, name), getattr(b, name)), name
        assert all(np.array_equal(a._paint[layer], b._paint[layer]) for layer in a._paint)


def compare(world, x=0.0, y=0.0, cells=16, z=None):
    """A real GPU is given a whole default view as well."""
    viewer, reach = (
        np.array([x, y, height_at(world, x, y) + 2 if z is None else z]),
        min(9 * cells, 200) * world.voxel_size,
    )
    for view in LodSettings(reach, 0.8, 4, cells), *[LodSettings()] * (not device.open_device(True).is_software):
        cpu, gpu = (blocking.mesh_view(world._field, view, viewer, 2, backend) for backend in ("cpu", "gpu"))
        assert_same(cpu, gpu)
        assert len({mesh.lod for mesh in gpu}) > 1
    mixed = [*cpu[::2], *gpu[1::2]]
    welded = Welded(mixed, collapse=True)
    welded.assert_closed(viewer, reach)
    # Making room for transition cells rounds two neighbours to one point, once in millions of triangles.
    assert sum(len(mesh.triangles) for mesh in mixed) - len(welded.triangles) <= len(welded.triangles) // 200_000
    return gpu


@pytest.mark.parametrize("preset", NOISE_PRESETS)
@pytest.mark.parametrize(("x", "seed"), [(0, 3), (1e6, 2**31 - 1)])
def test_every_preset_with_edits_paint_and_shapes(preset, x, seed):
    meshes = compare(worked_on(World(Landscape.preset(preset, seed)), x, -x), x, -x)
    assert {layer for mesh in meshes for layer in mesh._paint} == {1, 4, 6, 7, 8, 9, 31}


@pytest.mark.parametrize("preset", SHAPED_PRESETS)
def test_every_shaped_preset(preset):
    compare(World.preset(preset, 3), -900, 1400)


def test_a_named_rule_for_the_shaded_side():
    snow = {"height_min": -12_000, "temperature_max": 1, "northness_min": 0.1}
    meshes = compare(World(Landscape.preset("hills", 3).replace(biomes={"snow": snow})))
    assert 0.05 < np.concatenate([mesh.biomes[:, 3] for mesh in meshes]).mean() < 0.95


@pytest.fixture(params=range(10))
def seed_for_adapter(request):
    if request.param >= 3 and device.open_device(True).is_software:
        pytest.skip("a software adapter is slow, so it takes three of the ten seeds")
    return request.param


def test_the_bed_of_a_river(seed_for_adapter):
    world = World.preset("valley", seed_for_adapter)
    points = np.concatenate([river.points for river in world.rivers()])
    compare(world, *points[np.hypot(*points[:, :2].T).argmin(), :2])


def test_a_cave(seed_for_adapter):
    world = karst_world(seed_for_adapter)
    x, y, z = world.caves()[seed_for_adapter].points[-1]
    compare(world, x, y, z=z)


def test_caves_and_cliffs_far_out_with_coarse_voxels():
    land = tableland(center_x=1e6, center_y=-1e6 + 60)
    land = land.replace(landforms=[form.replace(center=(1e6, -1e6 + 260)) for form in land.landforms])
    world = World(land, 1.7)
    x, y, z = world.caves()[0].points[5]
    compare(world, x, y, z=z)


@pytest.mark.parametrize("kind", LANDFORM_KINDS)
def test_every_kind_of_landform_with_every_blend(kind):
    compare(with_every_blend(kind, 1e6, -1e6), 1e6, -1e6)


def test_the_edge_of_a_drained_square_with_edits_over_it():
    compare(worked_on(drained()), 60, 20)


@pytest.mark.parametrize(("cells", "size", "offset"), [(32, 1, 0), (21, 0.3, 0.7), (63, 7.7, -2), (64, 2, 0)])
def test_every_feature_at_any_resolution(cells, size, offset):
    compare(with_every_feature(size, offset), 300, -100, cells)


@pytest.mark.parametrize("name", OPCODES)
def test_the_twins_of_an_opcode_agree(name):
    """test_program.py shows that each acts in this view, and that its bounds hold."""
    field, viewer = field_with(name)
    # Two show how it acts outside its box. Running a whole cave everywhere takes a software adapter minutes.
    field = with_box(field, name, EVERYWHERE, most=2)
    assert meshed(field, viewer, backend="gpu") == meshed(field, viewer)


def test_a_heightmap_is_uploaded():
    compare(imported())
    compare(imported(erosion=1.5))


def test_white_noise_gives_every_case():
    from scenery import random_field

    field, view = random_field(1, (-40, -40, -40), 80), LodSettings(50, 0.5, 2, 16)
    assert_same(*(blocking.mesh_view(field, view, np.full(3, 15.0), 1, backend) for backend in ("cpu", "gpu")))


def test_division_and_square_roots_are_exact():
    import math

    from wgpu.utils.compute import compute_with_buffers

    from karst.core.jit.decorators import kernel
    from karst.core.jit.int32 import div_q24, hypot

    rng = np.random.default_rng(0)
    a, b = (rng.integers(-(2**29), 2**29, 2**16) >> rng.integers(0, 30, 2**16) for _ in range(2))
    a[:999], b[:999] = np.outer((3, 4), rng.integers(1, 2**27, 999)) + rng.integers(-1, 2, (2, 999))
    divisors = np.where(np.abs(a) < 100 * np.abs(b), b, a | 1)
    expected = [
        (math.isqrt(x * x + y * y), (abs(x) << 24) // abs(d) * (1 if x * d > 0 else -1))
        for x, y, d in zip(a.tolist(), b.tolist(), divisors.tolist(), strict=True)
    ]
    inputs = np.column_stack([a, b, divisors, a]).astype(np.int32)
    code = (shader_source.FOLDER / "jit" / "int32.wgsl").read_text(encoding="utf-8") + (
        f"const ONE: i32 = {ONE};"
        "@group(0) @binding(0) var<storage, read> given: array<vec4<i32>>;"
        "@group(0) @binding(1) var<storage, read_write> found: array<vec2<i32>>;"
        "@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3<u32>) {"
        "let v = given[id.x]; found[id.x] = vec2(hypot(v.x, v.y), div_q24(v.x, v.z)); }"
    )
    found = compute_with_buffers({0: inputs}, {1: (2**17, "i")}, code, n=1024)[1]
    assert np.array_equal(np.frombuffer(found, np.int32).reshape(-1, 2), expected)
    assert kernel(lambda rows: [(hypot(v[0], v[1]), div_q24(v[0], v[2])) for v in rows])(inputs) == expected


def test_the_public_calls_and_hybrid():
    world = World(Landscape.preset("hills"))
    for backend in "gpu", "hybrid":
        assert_same(world.mesh_view((0, 0, 300), 60), world.mesh_view((0, 0, 300), 60, backend))
        assert_same(*(world.mesh_region((0, 0, -99), (99, 64, 99), 1, each) for each in ("cpu", backend)))


def test_a_stroke_uploads_only_its_bricks_and_memory_stays_within_the_limit(flat):
    mesher = GpuMesher(GpuSettings("gpu", 3, 8, True))
    tree, requests = Octree(NO_KEYS, 0, 32), as_requests([(column_key(0, x, 0), -1, 0) for x in range(5)])

    def check():
        before = mesher.pool.uploaded_blocks
        on_gpu, on_cpu = (ChunkBuilder(flat._field, Caches(32)) for _ in range(2))
        ours = [chunk.mesh for each in mesher.chunks(on_gpu, tree, requests) for chunk in each]
        on_cpu.build(theirs := on_cpu.plan(tree, requests))
        assert_same(ours, [chunk.mesh for chunk in with_surface(theirs)])
        assert mesher.buffers.nbytes <= 8 * 2**20
        return mesher.pool.uploaded_blocks - before

    flat.sculpt("dig", [(0, 16, 0), (150, 16, 0)], 9)
    assert check() > 40
    undone = flat._field
    flat.sculpt("build", [(40, 8, -8)], 2)
    assert (check(), check()) == (1, 0)
    flat._field = undone
    assert check() == 0
    flat._field = undone.with_edits(Edits())
    flat.sculpt("build", [(90, 9, 0)], 7)
    assert check() > 0


def streamed(use, world, workers=1, meanwhile=None):
    inputs = StreamInputs(world._field, LodSettings(60, 0.8, 3, 16), VertexStyle())
    streamer = Streamer(NoDisplay(), inputs)
    streamer.use_gpu(use)
    for viewer in (0, 0, 0), (64, 0, 0):
        while streamer.tick(
            inputs, np.array(viewer, float), StreamingSettings(workers=workers, swap_linger=0), patient=True
        ):
            pass
        if meanwhile:
            meanwhile(streamer)
    meshes = [mesh for content in streamer.shown.values() for mesh in content.meshes]
    expected = blocking.mesh_view(inputs.field, inputs.view, np.array(viewer, float), 1)
    assert_same(*(sorted(each, key=lambda mesh: (mesh.lod, *mesh.origin)) for each in (meshes, expected)))
    notice = streamer.gpu_worker.notice
    streamer.close()
    assert not streamer.error and not [each for each in threading.enumerate() if each.name == "karst-gpu"]
    return notice


@pytest.mark.parametrize(("backend", "workers"), [("gpu", 0), ("gpu", 2), ("hybrid", 1)])
def test_streaming(backend, workers, monkeypatch):
    plan, threads = ChunkBuilder.plan, set()
    monkeypatch.setattr(ChunkBuilder, "plan", lambda self, *rest: threads.add(self.caches) or plan(self, *rest))
    used = []
    world, use = World(Landscape.preset("hills")), GpuSettings(backend, software_gpu=True)
    assert not streamed(use, world, workers, lambda streamer: used.append(streamer.caches in threads))
    assert any(used) == (backend == "hybrid")


def test_too_little_memory_falls_back(flat):
    flat.sculpt("dig", [(0, 0, 0)], 50)
    assert "too little GPU memory" in streamed(GpuSettings("gpu", gpu_memory=1, software_gpu=True), flat)


def test_a_lost_process_falls_back_and_can_be_opened_again(flat):
    def lose(streamer):
        if mesher := streamer.gpu_worker.mesher:
            psutil.Process(mesher.device.process.pid).kill()

    assert flat.mesh_view((0, 0, 0), 9, "gpu")
    assert "The CPU is meshing instead" in streamed(GpuSettings("gpu", software_gpu=True), flat, meanwhile=lose)
    assert not streamed(GpuSettings("gpu", software_gpu=True), flat)
    assert flat.mesh_view((0, 0, 0), 9, "gpu")


def test_a_software_adapter_is_used_only_when_asked_for(flat):
    assert ("No GPU" in streamed(GpuSettings("gpu"), flat)) == device.open_device(True).is_software


@pytest.mark.skipif(sys.platform != "linux", reason="hides the Vulkan drivers")
def test_wgpu_loads_only_when_chosen_and_a_script_is_told_when_there_is_no_adapter():
    script = (
        "import sys, karst; world = karst.World(karst.Landscape()); world.mesh_view((0, 0, 0), 9);"
        "assert 'wgpu' not in sys.modules; world.mesh_view((0, 0, 0), 9, 'gpu')"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"VK_DRIVER_FILES": "none"}, capture_output=True, text=True
    )
    assert "GpuError: No GPU" in done.stderr
