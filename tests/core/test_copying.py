import copy
import gc
import pickle
import subprocess
import sys

import pytest
from paths import HELPERS
from stored import fingerprint, make_world

import karst

WAYS = {"copy": copy.copy, "deepcopy": copy.deepcopy, "pickle": lambda each: pickle.loads(pickle.dumps(each))}


@pytest.mark.parametrize("way", WAYS)
def test_a_copy_outlives_its_original_and_is_independent(way):
    world = make_world()
    expected, twin, changed = fingerprint(world), WAYS[way](world), WAYS[way](world)
    changed.sculpt("dig", [(0, 0, 9)], 12)
    assert fingerprint(world) == expected != fingerprint(changed)
    del world, changed
    gc.collect()
    litter = [bytes([255]) * 2**size for size in range(8, 17) for _ in range(200)]  # over what was freed
    assert fingerprint(twin) == expected and litter


def test_a_pickle_opens_in_a_new_process():
    world = make_world()
    script = "import pickle, sys, stored as t; print(t.fingerprint(pickle.load(sys.stdin.buffer)))"
    command = sys.executable, "-c", script
    printed = subprocess.check_output(command, input=pickle.dumps(world), cwd=HELPERS)
    assert int(printed) == fingerprint(world)


@pytest.mark.parametrize("way", WAYS)
def test_a_landscape_with_a_heightmap_is_copied(way):
    land = make_world().landscape
    assert fingerprint(karst.World(WAYS[way](land))) == fingerprint(karst.World(land))


@pytest.mark.parametrize("way", WAYS)
def test_a_copy_of_a_terrains_world_belongs_to_no_terrain(terrain, way):
    terrain.world.sculpt("dig", [(0, 0, 0)], 5)
    expected, twin = fingerprint(terrain.world), WAYS[way](terrain.world)
    assert type(twin) is karst.World and fingerprint(twin) == expected
    twin.sculpt("dig", [(9, 0, 0)], 5)
    assert fingerprint(terrain.world) == expected
