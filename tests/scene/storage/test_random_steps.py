"""Edits of every kind, mixed by chance with undo, redo, save and revert, against a list of snapshots.

KARST_RANDOM_STEPS and KARST_RANDOM_SEED choose another run.
"""

import os
import random
import zlib

import numpy as np
import pytest
from meshes import settle, shown

import karst
from karst.core.settings.sky import SkySettings
from karst.core.water import hollows, network
from karst.core.worldfile.edit_records import edit_records
from karst.scene.properties.generate import read_settings
from karst.scene.properties.sky import sky_of
from karst.scene.storage.terrain_state import TerrainState

STEPS = int(os.environ.get("KARST_RANDOM_STEPS", 400))
SEED = int(os.environ.get("KARST_RANDOM_SEED", 0))
MOVES = {"undo": 20, "redo": 13, "tick": 12, "save": 1.5, "revert": 0.5, "delete": 0.3, "look": 0.5}
UNDO_STEPS = 256  # the most that Blender keeps
HASTE = 0.1  # the share of edits that the next step follows before drainage, rivers, caves and roads have caught up
MEASURED = 4  # one world in so many is measured, besides being compared by all that it stores
MEASURES = {"ground", "materials", "water", "instances"}
PLACES = np.random.default_rng(1).uniform(-75, 75, (100, 2))


def checksum(*arrays):
    return zlib.crc32(b"".join(np.ascontiguousarray(each).tobytes() for each in arrays))


def stored_parts(field):
    records = sorted(edit_records(field.edits).items())
    return {
        "edits": [(name, record[:8]) for name, record in records if not name.startswith("densities")],
        "densities": [(name, record[:8]) for name, record in records if name.startswith("densities")],
        "landscape": field.landscape,
        "voxel_size": field.voxel_size,
        "drainage": checksum(field.drained.heights, field.drained.maps),
        "network": field.waters.network and field.waters.network.content_key,
        "lakes": [lake.key for lake in field.waters.added_lakes],
        "caves": checksum(field.caves.sections),
        "shapes": [shape.hash for shape in field.edits.shapes.list],
        "rules": [rule.to_dict() for rule in field.scatter_rules],
    }


def measured_parts(world):
    surface = np.column_stack([PLACES, world._field.heights(*PLACES.T)])
    instances = world.scatter((-30, -30, -500), (30, 30, 500))
    return {
        "ground": checksum(world.sample(np.concatenate([surface, surface - (0, 0, 12)]))),
        "materials": checksum(world.material_at(surface)),
        "water": checksum(world.water_level(PLACES)),
        "instances": checksum(instances.positions, instances.rules, instances.scales),
    }


def scene_parts(scene, terrain):
    sky = sky_of(scene)
    return {
        "palette": [(layer.number, layer.name, layer.tint[:]) for layer in terrain.settings.palette.layers],
        "sky": sky and read_settings(SkySettings, sky),
        "objects": sorted(obj.name for obj in scene.objects if not obj.is_runtime_data),
    }


def differences(one, other):
    return {name for name in one.keys() & other.keys() if one[name] != other[name]}


class Run:
    """`history` has a snapshot for each of Blender's undo steps. A hasty step's is empty until it is first seen."""

    def __init__(self, bpy, path):
        self.bpy, self.path = bpy, str(path)
        self.rng = random.Random(SEED)
        self.history, self.at, self.saved = [], -1, {}
        self.first, self.varied = {}, set()  # each part as it was first seen, and those that have differed since

    @property
    def terrain(self):
        (terrain,) = karst.terrains()
        return terrain

    def snapshot(self):
        self.bpy.context.view_layer.update()
        terrain = self.terrain
        world = terrain.world.__copy__()
        parts = stored_parts(world._field)
        # Measuring is most of a step's cost. A world that is measured once is so whenever it comes back.
        if zlib.crc32(repr((parts["edits"], parts["densities"], parts["shapes"])).encode()) % MEASURED == 0:
            parts |= measured_parts(world)
        return parts | scene_parts(self.bpy.context.scene, terrain)

    def push(self):
        """As Blender does after an operator: before anything that the timer makes of it."""
        self.bpy.ops.ed.undo_push()
        self.at += 1
        self.history[self.at :] = [{}]
        if len(self.history) == UNDO_STEPS:
            del self.history[0]
            self.at -= 1

    def check(self):
        now = self.snapshot()
        assert not differences(now, self.history[self.at]), "this is not the world of its undo step"
        self.history[self.at] = now
        self.varied |= differences(now, self.first)
        self.first = now | self.first
        return now

    def check_what_is_stored(self):
        """An autosave calls no handler, so the .blend must hold the world at any time."""
        read_anew = TerrainState(self.terrain.object).stored
        assert not differences(stored_parts(read_anew), self.history[self.at]), "the .blend holds another world"

    def edit(self, edit):
        before = self.history[self.at]
        try:
            twin = edit.make(self.rng, self.terrain)
        except (karst.KarstError, RuntimeError) as refusal:
            assert "Traceback" not in str(refusal) and "poll()" not in str(refusal)
            self.check()  # a refusal changes nothing
            return
        self.push()
        if self.rng.random() < HASTE:
            self.terrain.tick((0, 0, 30))
            return
        after = self.check()
        assert differences(before, after) <= edit.changes | MEASURES, "it changed more than its own"
        assert not (twin and differences(stored_parts(twin._field), after)), "a plain world differs"
        if self.rng.random() < 0.1:
            self.check_what_is_stored()

    def undo(self):
        if self.at > 0:
            self.bpy.ops.ed.undo()
            self.at -= 1
            self.check()

    def redo(self):
        if self.at + 1 < len(self.history):
            self.bpy.ops.ed.redo()
            self.at += 1
            self.check()

    def tick(self):
        """The timer links objects and writes meshes between undo steps."""
        self.terrain.tick((self.rng.uniform(-70, 70), self.rng.uniform(-70, 70), 30))

    def save(self):
        self.bpy.ops.wm.save_as_mainfile(filepath=self.path)
        self.saved = self.check()

    def revert(self):
        self.bpy.ops.wm.revert_mainfile()
        self.at = -1
        self.push()
        self.history[0] = self.saved
        self.check()

    def delete(self):
        self.tick()
        self.bpy.data.objects.remove(self.terrain.object)
        self.push()
        self.bpy.context.view_layer.update()
        assert not karst.terrains()
        self.undo()
        del self.history[self.at + 1 :]

    def look(self):
        """The meshes are closed, and lie on the ground."""
        terrain = self.terrain
        viewer = np.array([0, 0, terrain.world.height([(0, 0)])[0]])
        settle(terrain, viewer)
        union = shown(terrain)
        union.assert_closed(viewer, 30)
        near = union.points[np.abs(union.points - viewer).max(axis=1) < 12]
        assert np.quantile(np.abs(terrain.world.sample(near)), 0.9) < 0.25 * terrain.world.voxel_size
        self.check()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:The brush left the ground")
@pytest.mark.timeout(0 if STEPS > 2000 else None)
def test_mixed_steps_agree_with_a_list_of_snapshots(bpy, terrain, tmp_path, monkeypatch):
    from random_edits import EDITS, start

    # Searches that suit a level of kilometres would take most of the time.
    monkeypatch.setattr(network, "_USUAL_SAMPLES", 129)
    monkeypatch.setattr(hollows, "WIDEST_LAKE", 300)
    bpy.context.preferences.edit.undo_steps = UNDO_STEPS
    start(terrain)
    assert terrain.world.rivers() and terrain.world.caves()
    run = Run(bpy, tmp_path / "a.blend")
    run.push()
    run.save()
    weights = MOVES | {name: edit.weight for name, edit in EDITS.items()}
    steps = random.Random(f"steps {SEED}").choices(list(weights), list(weights.values()), k=STEPS)
    for number, name in enumerate(steps):
        try:
            run.edit(EDITS[name]) if name in EDITS else getattr(run, name)()
        except Exception as error:
            error.add_note(f"Step {number} of seed {SEED}, the last of: {', '.join(steps[: number + 1][-12:])}")
            raise
    assert run.varied == run.first.keys() | MEASURES, "no edit changed these, so nothing has been shown of them"
