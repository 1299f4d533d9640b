"""Worlds for each opcode, and programs with one opcode changed."""

import copy
import functools

import numpy as np
from scenery import drained, imported, spot, with_every_feature, worked_on
from speleology import tableland

from karst import Landform, World
from karst.core.field.material.shown_mask import ShownMask
from karst.core.field.program import OPCODES, operations_in
from karst.core.field.volume.section import SectionCut
from karst.core.settings.streaming import LodSettings
from karst.core.streaming.blocking import mesh_view

WHERE_WATER_RAN = {"height_min": -999.0, "temperature_max": 1.0, "flow_min": 0.2}


@functools.cache
def _fields():
    worlds = worked_on(with_every_feature(1.5, 0.7)), imported(), drained(), imported(), World(tableland())
    worlds[0].landscape = worlds[0].landscape.replace(biomes={"snow": WHERE_WATER_RAN})
    worlds[3].landscape = worlds[3].landscape.replace(
        landforms=[Landform(radius=90, height=40, mask={"slope_max": 45})]
    )
    worlds[2].sculpt("level", [(9, -9, 30)], 30, height=30)
    worlds[2].sculpt("level", [(9, -9, 25)], 12, height=25)
    worlds[2].add_lake((9, -9))
    rules = [{"layer": 7, "hardness_min": 0.5}, {"layer": 8, "surface": "underground", "daylight_max": 20}]
    worlds[4].landscape = worlds[4].landscape.replace(biomes={"rules": rules})
    fields = [world._field for world in worlds]
    fields[3] = fields[3].showing(ShownMask(worlds[3].landscape.landforms[0], 1, 3))
    viewers = [*(spot(world, 0, 0, 2) for world in worlds[:4]), worlds[4].caves()[0].points[5]]
    axes = (0.6, 0.8, 0), (-0.8, 0.6, 0), (0, 0, 1)
    fields[1] = fields[1].with_cut(SectionCut(tuple(viewers[1] + (9, 0, 12)), axes, (20, 10, 18)))
    return list(zip(fields, viewers, strict=True))


def field_with(name):
    """A field that has an opcode, and a viewer near its work. A new opcode must be added to one of the worlds."""
    number = OPCODES[name].number
    return next(each for each in _fields() if number in operations_in(each[0].program.code)["opcode"])


def with_box(field, name, box, most=None):
    """The same field, but that the operations of an opcode, or only so many of them, have another box."""
    changed = field.with_edits(field.edits)
    changed.program = copy.copy(field.program)
    changed.program.code = field.program.code.copy()
    operations = operations_in(changed.program.code)
    chosen = np.flatnonzero(operations["opcode"] == OPCODES[name].number)[:most]
    for side, value in box._asdict().items():
        operations[side][chosen] = value
    return changed


def meshed(field, viewer, **options):
    """A hash of all that a small view holds."""
    meshes = mesh_view(field, LodSettings(150, 1.0, 3, 16), viewer, 2, **options)
    names = "origin", "positions", "normals", "triangles", "biomes", "moisture", "temperature"
    arrays = [getattr(mesh, name) for mesh in meshes for name in names]
    for mesh in meshes:
        for layer, paint in mesh._paint.items():
            arrays += np.int32(layer), paint + 0  # the sum turns -0 into 0
    return hash(b"".join(each.tobytes() for each in arrays))


class NoDisplay:
    """Takes a streamer's meshes, and shows none."""

    def stage(self, *_):
        pass

    commit = discard = stage
