"""The field as a list of operations."""

import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numba.core.dispatcher import Dispatcher
from programs import NoDisplay, field_with, meshed, with_box
from scenery import FACES, OCTAHEDRON, eroded, painted, shaped, spot, with_shapes

from karst import Landscape, World
from karst.core.chunks.style import VertexStyle
from karst.core.field.assembly import Assembler
from karst.core.field.program import ENDLESS, EVERYWHERE, OPCODES, operations_in
from karst.core.jit.decorators import Routine
from karst.core.settings.presets.catalogue import PRESETS
from karst.core.settings.shapes import ShapeOptions
from karst.core.settings.streaming import LodSettings, StreamingSettings
from karst.core.shapes.geometry import Geometry
from karst.core.sparse.block_index import Box
from karst.core.streaming import swap
from karst.core.streaming.streamer import Streamer, StreamInputs

NOWHERE = Box(*[2 * ENDLESS] * 6)
ESSENTIAL = {"distance_to_height", "weigh_biomes"}  # without these, there is only what was in the scratch memory


@pytest.mark.parametrize("name", OPCODES)
def test_an_opcode_acts_and_only_within_its_bounds(name):
    field, viewer = field_with(name)
    usual = meshed(field, viewer)
    assert name in ESSENTIAL or meshed(with_box(field, name, NOWHERE), viewer) != usual, "the view must show it"
    assert meshed(with_box(field, name, EVERYWHERE), viewer, cull=False) == usual


def with_200_shapes(world):
    places = np.random.default_rng(0).uniform(-90, 90, (200, 2))
    modes = ShapeOptions("project"), ShapeOptions("add", layer=3)
    return with_shapes(
        world, *((Geometry(OCTAHEDRON + spot(world, *at), FACES), modes[n % 2]) for n, at in enumerate(places))
    )


@pytest.mark.parametrize("work", [lambda world: world, eroded, painted, with_200_shapes])
def test_a_group_of_chunks_is_two_kernel_calls(work, monkeypatch):
    world = work(World(Landscape.preset("alpine", 7)))
    inputs, viewer = StreamInputs(world._field, LodSettings(300), VertexStyle()), spot(world, 0, 0, 2)

    def build():
        streamer = Streamer(NoDisplay(), inputs)
        streamer.build(inputs, viewer, StreamingSettings(workers=0))
        return sum(len(content.chunks) for content in streamer.shown.values())

    build()  # a kernel could not be compiled once its callees are wrapped
    calls, per_group = [], []

    def counted(kernel):
        return lambda *arguments: (calls.append(kernel), kernel(*arguments))[1]

    def build_group(*arguments, real=swap._build):
        calls.clear()
        built = real(*arguments)
        per_group.append(len(calls))
        assert all(getattr(each, "dispatcher", each).targetoptions["nogil"] for each in calls)
        return built

    for module in [module for name, module in sys.modules.items() if name.startswith("karst.core.")]:
        for name, value in list(vars(module).items()):
            if isinstance(value, Dispatcher | Routine):
                monkeypatch.setattr(module, name, counted(value))
    monkeypatch.setattr(swap, "_build", build_group)
    assert build() > len(per_group) > 30
    assert max(per_group) == 2


def test_no_setting_compiles_an_opcode_again():
    for land in (*map(Landscape.preset, PRESETS), Landscape.from_heightmap(np.eye(4))):
        World(land, 2).mesh_view((0, 0, 0), 9)
    assert max(len(opcode.routine.dispatcher.signatures) for opcode in OPCODES.values()) == 1


def test_a_pickled_field_points_at_its_own_data():
    field = shaped(World(Landscape.preset("hills")))._field
    ours = set(operations_in(field.program.code)["data"].tolist())
    twin = pickle.loads(pickle.dumps(field))
    assert ours & set(operations_in(twin.program.code)["data"].tolist()) == {0}


@pytest.mark.parametrize("voxel_size", [0.05, 1, 100])
def test_a_hollow_far_below_the_surface_is_meshed(voxel_size):
    world = World(Landscape.preset("flat"), voxel_size)
    world.sculpt("dig", [np.array([16, 16, -80]) * voxel_size], 5 * voxel_size)
    (mesh,) = world.mesh_region(np.array([1, 1, -90]) * voxel_size, np.array([31, 31, -70]) * voxel_size)
    assert len(mesh.triangles) > 500


def test_threads_that_ask_a_new_field_at_once_share_one_program(monkeypatch):
    """A kernel gets the code alone, so a program that the field dropped would leave it reading freed memory."""
    field = World(Landscape())._field
    field = field.with_edits(field.edits)
    both_ask = threading.Barrier(2, timeout=10)
    assemble = Assembler.program

    def assemble_together(*arguments):
        both_ask.wait()
        return assemble(*arguments)

    monkeypatch.setattr(Assembler, "program", assemble_together)
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: field.program, range(2))
    assert first is second is field.program
