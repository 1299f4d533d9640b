"""Fuzzing the records of the pinned .blend files. KARST_FUZZ_TURNS makes it longer."""

import os

import numpy as np
import pytest
from mangling import kind_of, mangled, places_of_interest, use
from paths import WORLDS

import karst
from karst.scene.runtime import registry

TURNS = int(os.environ.get("KARST_FUZZ_TURNS", 4))  # for each kind of record in each file
# Each file, and the records that it is here for.
FILES = {
    "version-2": {"bricks", "tiles", "sheets", "elevation", "shape"},
    "version-2-landforms": {"drainage", "elevation"},
    "version-2-water": {"network", "lakes", "shape"},
    "version-2-scatter": {"densities"},
    "version-2-caves": {"caves"},
    "version-2-survey": {"elevation"},
}
each_file = pytest.mark.parametrize("name", FILES)


def records_in(holder):
    return {key: value for key, value in holder.items() if isinstance(value, bytes)}


def holders(bpy, settings):
    groups = [value for owner in (settings, *settings.shapes) for value in owner.values() if hasattr(value, "to_dict")]
    return [holder for holder in (*bpy.data.meshes, *groups) if records_in(holder)]


def put(holder, records):
    for key in records_in(holder):
        del holder[key]
    for key, record in records.items():
        holder[key] = record


def opened(bpy, name):
    """The terrain, and for each kind of record that the file is here for, a holder and the name of one."""
    bpy.ops.wm.open_mainfile(filepath=str(WORLDS / f"{name}.blend"))
    (terrain,) = karst.terrains()
    kinds = {kind_of(key): (holder, key) for holder in holders(bpy, terrain.settings) for key in records_in(holder)}
    targets = [(holder, key) for holder, key in kinds.values() if key.partition("/")[0] in FILES[name]]
    assert {key.partition("/")[0] for _, key in targets} == FILES[name]
    return terrain, targets


@each_file
def test_a_damaged_byte_in_any_record_is_named_and_left_alone(bpy, name):
    terrain, targets = opened(bpy, name)
    for holder, key in targets:
        whole = records_in(holder)
        put(holder, damaged := whole | {key: whole[key][:-1] + bytes([whole[key][-1] ^ 1])})
        registry.stop_all()  # so that it is read as on opening
        with pytest.raises(karst.KarstError, match=f"{key}' fails its checksum"):
            terrain.world.sculpt("dig", [(0, 0, 0)])
        assert records_in(holder) == damaged
        put(holder, whole)


@pytest.mark.slow
@each_file
def test_mangled_records_with_good_checksums_load_or_are_refused(bpy, name):
    terrain, targets = opened(bpy, name)
    rng, places, refusals = np.random.default_rng(0), places_of_interest(terrain.world), 0
    turns = max(len(targets), 5) * TURNS  # so that a file with few kinds has both outcomes too
    for turn in range(turns):
        terrain, targets = opened(bpy, name)  # anew, since Karst replaces the records whose key is another's
        holder, key = targets[turn % len(targets)]
        put(holder, mangled(records_in(holder), key, rng))
        for shape in terrain.settings.shapes:
            shape.automatic = False  # or a mangled one might be made again from its source
        registry.stop_all()
        try:
            use(terrain.world, places)
        except karst.KarstError:
            refusals += 1
    assert 0 < refusals < turns
