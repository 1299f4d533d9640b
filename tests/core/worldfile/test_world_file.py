import os
import struct
import subprocess
import sys

import numpy as np
import pytest
from meshes import cloud
from paths import HELPERS, WORLDS
from stored import VERSION_1, VERSION_2, WITH_WATER, fingerprint, make_world, water_fingerprint

from karst import KarstError, World
from karst.core.water import network
from karst.core.worldfile import records
from karst.core.worldfile.elevation_records import elevation_from
from karst.core.worldfile.version import VERSION


@pytest.mark.parametrize(("path", "expected"), [(VERSION_1, 1002376346), (VERSION_2, 3408852241)], ids=["1", "2"])
def test_a_file_of_each_version_opens_whole(path, expected):
    assert fingerprint(World.load(path)) == expected


def test_a_file_with_landforms_and_drainage_opens_whole_without_solving(no_solving):
    no_solving()
    world = World.load(WORLDS / "version-2-landforms.karst")
    world.landscape = world.landscape.replace(rivers={"automatic": False})  # it stores none
    assert fingerprint(world) == 2107857829


def test_a_file_with_water_and_a_road_opens_whole_without_a_search(monkeypatch):
    monkeypatch.setattr(network, "find_network", None)
    world = World.load(WITH_WATER)
    assert (fingerprint(world), water_fingerprint(world)) == (3256876737, 2691174923)


def test_a_world_is_the_same_in_a_new_process(tmp_path):
    world, path = make_world(), tmp_path / "île ñ 1.karst"
    world.save(path)
    script = "import sys, karst, stored as t; print(t.fingerprint(karst.World.load(sys.argv[1])))"
    printed = subprocess.check_output([sys.executable, "-c", script, path], cwd=HELPERS)
    assert int(printed) == fingerprint(world)
    assert np.array_equal(World.load(path).sample(cloud()), world.sample(cloud()))


def test_a_tunnel_takes_under_8_bytes_a_voxel(flat, tmp_path):
    flat.sculpt("dig", [(0, 0, -20), (150, 70, -45)], 6)
    flat.save(tmp_path / "w.karst")
    assert (tmp_path / "w.karst").stat().st_size < 8 * np.pi * 6**2 * 167


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data[:8] + struct.pack("<I", VERSION + 1) + data[12:], "newer"),
        (lambda data: data[:-9], "truncated"),
        (lambda _: b"my thesis, all of it", "not a Karst"),
    ],
)
def test_a_file_that_cannot_be_read_is_never_overwritten(flat, tmp_path, change, cause):
    (path := tmp_path / "w.karst").write_bytes(data := change(VERSION_1.read_bytes()))
    for action in World.load, flat.save:
        with pytest.raises(KarstError, match=cause):
            action(path)
    assert path.read_bytes() == data


def test_a_declared_size_is_checked_before_it_is_allocated():
    header = {"rows": 16_000, "columns": 16_000, "top": 9}
    bands = {f"elevation/{n}": records.encode_record(f"elevation/{n}", b"") for n in range(200)}
    with pytest.raises(KarstError, match="less of its heightmap"):
        elevation_from({"elevation": records.pack_json("elevation", header), **bands})


def test_a_failed_save_leaves_the_old_file(flat, tmp_path, monkeypatch):
    (path := tmp_path / "w.karst").write_bytes(VERSION_1.read_bytes())

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(KarstError, match="No space"):
        flat.save(path)
    assert path.read_bytes() == VERSION_1.read_bytes() and os.listdir(tmp_path) == ["w.karst"]
