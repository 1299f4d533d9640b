import itertools
import json

import numpy as np
import pytest
import trimesh
from hypothesis import example, given, settings
from hypothesis import strategies as st
from meshes import Welded, height_at
from scenery import random_field

import karst
from karst.core.chunks.cpu_builder import Caches, ChunkBuilder, with_surface
from karst.core.chunks.leaves import Octree, as_requests
from karst.core.jit.slot_cache import hits_of
from karst.core.meshing import tables
from karst.core.settings.presets.catalogue import PRESETS
from karst.core.settings.streaming import LodSettings
from karst.core.streaming import blocking, octree

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=12)


@pytest.mark.parametrize(
    ("name", "cell", "bits"),
    [("regular", tables.REGULAR, range(8)), ("transition", tables.TRANSITION, (0, 1, 2, 7, 8, 3, 6, 5, 4))],
)
def test_contours_are_lengyels(reference, name, cell, bits):
    cases = json.loads((reference / "transvoxel-cases.json").read_bytes())[name]
    assert len(cases) == 2 ** len(bits)
    for number, expected in enumerate(cases):
        row = tables.case_table(cell)[sum(((number >> bit) & 1) << corner for corner, bit in enumerate(bits))]
        faces = row[1 : 1 + row[0]].reshape(-1, 3)
        sides = {(cell.edges[face[i - 1]], cell.edges[face[i]]) for face in faces for i in range(3)}
        assert {side for side in sides if side[::-1] not in sides} == {
            (tuple(a), tuple(b)) for a, b in expected["segments"]
        }


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int16])
def test_sphere_matches_theory(dtype):
    x, y, z = np.ogrid[:70, :81, :140]
    values = (np.sqrt((x - 34) ** 2 + (y - 40) ** 2 + (z - 63) ** 2) - 30) * 100
    mesh = karst.mesh_volume(np.asfortranarray(values.astype(dtype)))
    solid = trimesh.Trimesh(mesh.positions, mesh.triangles, process=False)
    assert solid.is_watertight and solid.is_winding_consistent
    assert solid.volume == pytest.approx(4 / 3 * np.pi * 30**3, rel=0.002)
    assert solid.area == pytest.approx(4 * np.pi * 30**2, rel=0.002)
    assert np.abs(mesh.normals - (mesh.positions - (34, 40, 63)) / 30).max() < 0.02


@seeded
@given(st.integers(0, 2**31), st.sampled_from([1, 2, 61, 62, 63, 64, 126]))
def test_random_volume_is_closed(seed, depth):
    values = np.random.default_rng(seed).integers(-2, 3, (5, 6, depth)).astype(np.float32)
    Welded([karst.mesh_volume(np.pad(values, 1, constant_values=1))]).assert_closed()


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (np.full((3, 3, 40), np.nan), "NaN"),
        (np.full((2, 2, 2), np.inf), "finite"),
        (np.zeros((4, 4)), "shape"),
        ("rock", "numbers"),
        (np.broadcast_to(0.0, (9000,) * 3), "too large"),
    ],
)
def test_bad_volume_is_refused(values, cause):
    with pytest.raises(karst.KarstError, match=cause):
        karst.mesh_volume(values)


def mesh_around(field, fine, caches=None):
    """The 3³ chunks of LOD 1 about the origin, with those in `fine` split."""
    split = np.sort(np.array([octree.node_key(1, *node) for node in fine], np.int64))
    tree = octree.Tree(octree.OctreeGeometry(1.0, 16, 1), split)
    builder = ChunkBuilder(field, caches or Caches(16))
    columns = tree.columns(np.array([16, 16, 0]), 40).tolist()
    chunks = builder.plan(tree.for_kernels, as_requests([tree.request(each, -100, 100) for each in columns]))
    builder.build(chunks)
    return Welded(chunk.mesh for chunk in with_surface(chunks))


@pytest.mark.parametrize(
    "fine",
    [
        [],
        [(0, 0, 0)],
        [(0, 0, 0), (1, 0, 0), (0, 1, 0)],
        [node for node in itertools.product((-1, 0, 1), repeat=3) if any(node)],
    ],
    ids=["equal neighbours", "six faces with edges and corners", "inner edge", "coarse among fine"],
)
def test_transitions_are_closed(fine):
    union = mesh_around(random_field(1, (-5, -5, -5), 42), fine)
    union.assert_closed()
    assert union.disagreement("normals") == 0


@settings(seeded, max_examples=80)
@example(1, {(0, -1, -1), (0, 0, 0)})
@given(st.integers(0, 2**31), st.sets(st.sampled_from(list(itertools.product((0, -1), repeat=3)))))
def test_random_fields_are_closed_whichever_chunks_at_a_corner_are_fine(seed, fine):
    union = mesh_around(random_field(seed, (-9, -9, -9), 18), fine)
    assert union.is_balanced
    # Two fine chunks that touch along an edge alone, which no settled view has, may join two sheets on that edge.
    assert ((union.repeated == 0).sum(axis=1) == 2).all()


def test_a_mask_change_reuses_samples_and_stays_closed():
    field, caches = random_field(2, (-9, -9, -9), 18), Caches(16)
    mesh_around(field, [], caches)
    assert hits_of(caches.sampled.samples) == 0
    mesh_around(field, [(0, 0, 0)], caches).assert_closed()
    assert hits_of(caches.sampled.samples) >= 7, "the cube of noise reaches seven neighbours of the split chunk"


def test_the_sample_cache_is_bounded():
    caches = Caches(32, heights=0, samples=1)
    builder = ChunkBuilder(karst.World(karst.Landscape())._field, caches)
    requests = as_requests([(octree.column_key(1, x, 0), -1, -1) for x in range(20)])
    chunks = builder.plan(Octree(octree.NO_KEYS, 1, 32), requests)
    builder.build(chunks)
    assert len(with_surface(chunks)) == 20
    assert 2**19 < caches.sampled_bytes <= 2**20 + 2**14


@pytest.mark.parametrize(
    ("preset", "seed", "x", "voxel_size"),
    [(name, 3, 10, 1) for name in PRESETS]
    + [("caves", 2**31 - 1, 1e6, 1), ("alpine", 5, -1e6, 0.3), ("canyons", 1, 0, 7.7)],
)
def test_a_view_is_closed(preset, seed, x, voxel_size):
    world = karst.World(karst.Landscape.preset(preset, seed), voxel_size)
    viewer = x, -x, height_at(world, x, -x) + 140 * voxel_size
    union = Welded(world.mesh_view(viewer, 420 * voxel_size))
    union.assert_closed(viewer, 420 * voxel_size)
    assert len({mesh.lod for mesh in union.meshes}) >= 2
    assert union.disagreement("normals") == 0
    assert union.disagreement("biomes") == 0
    assert union.areas.min() > 0


def test_ground_at_exactly_zero_has_no_empty_face(flat):
    union = Welded(flat.mesh_view((0, 0, 0), 400))
    assert union.areas.min() > 0.01
    assert np.abs(union.points[:, 2]).max() < 0.02
    assert all((mesh.normals == (0, 0, 1)).all() for mesh in union.meshes)


@pytest.mark.parametrize("preset", ["alpine", "canyons", "caves"])
def test_culling_changes_nothing(preset, monkeypatch):
    world = karst.World(karst.Landscape.preset(preset, 4).replace(volume={"arches": 1.0}), 2)
    top = height_at(world, 0, 0)
    world.sculpt("build", [(0, 0, top + 70)], 9)
    world.sculpt("dig", [(0, 0, top - 120)], 9)
    view, viewer = LodSettings(200, 1.0, 4, 16), np.array([0, 0, top + 50])
    build, sampled = ChunkBuilder.build, []
    monkeypatch.setattr(ChunkBuilder, "build", lambda self, chunks: (sampled.extend(chunks), build(self, chunks)))
    culled = blocking.mesh_view(world._field, view, viewer, 2)
    few = len(sampled)
    every = blocking.mesh_view(world._field, view, viewer, 2, cull=False)
    assert len(sampled) - few > 1.2 * few
    assert len(culled) == len(every) > 20
    assert all(np.array_equal(a.positions, b.positions) for a, b in zip(culled, every, strict=True))


def test_a_coarse_chunk_samples_only_its_own_lattice():
    field = karst.World(karst.Landscape.preset("caves"))._field
    assert np.array_equal(
        field.sample_grid((-32, 0, -64), (9, 9, 17), 8), field.sample_grid((-32, 0, -64), (65, 65, 129))[::8, ::8, ::8]
    )


def test_the_default_view_has_one_to_three_million_triangles():
    world = karst.World(karst.Landscape.preset())
    assert 1e6 < sum(len(mesh.triangles) for mesh in world.mesh_view((0, 0, height_at(world, 0, 0) + 2))) < 3e6


def test_a_region_covers_its_box_with_world_uvs(flat):
    meshes = flat.mesh_region((-40, 0, -10), (40, 10, 10), lod=1)
    assert Welded(meshes).areas.sum() == 128 * 64
    assert all(np.array_equal(mesh.uvs, (mesh.origin + mesh.positions)[:, :2]) for mesh in meshes)


def test_any_number_of_threads_gives_the_same_meshes():
    world = karst.World(karst.Landscape.preset("hills"))
    for mesh in (
        lambda threads: world.mesh_view((0, 0, 99), 200, threads=threads),
        lambda threads: world.mesh_region((0, 0, -200), (200, 200, 200), threads=threads),
    ):
        one, many = ([each.positions.tobytes() for each in mesh(threads)] for threads in (1, 5))
        assert one == many and len(one) > 40
        for threads in 0, 1.5, "two":
            with pytest.raises(karst.KarstError, match="threads"):
                mesh(threads)


def test_a_region_above_the_ground_is_empty(flat):
    assert flat.mesh_region((0, 0, 500), (40, 40, 600)) == []
