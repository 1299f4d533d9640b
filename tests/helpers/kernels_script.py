"""Use all that has kernels, and print the signatures that each was compiled for, as JSON."""

import json
import sys
import tempfile

import bpy
import numpy as np
from meshes import cloud, settle
from numba.core.dispatcher import Dispatcher
from objects import box, curve
from scenery import drained
from stored import make_world

import karst
from karst.core.jit.decorators import Routine
from karst.core.settings.brush import SURFACE_KINDS, VOLUME_KINDS
from karst.core.warm_up.stages import the_rest

karst.register()
list(the_rest())
for world in make_world(), drained(), karst.World(karst.Landscape.preset("caves"), 2):
    for kind in (*VOLUME_KINDS, *SURFACE_KINDS):
        world.sculpt(kind, [(40, 0, 0), (44, 0, 1)], 5, **{"image": np.eye(3)} if kind == "stamp" else {})
    world.material_at(cloud(count=9))
    world.raycast((0, 0, 999), (0, 0, -1))
    world.mesh_view((0, 0, 0), 120)
world.erode((0, 0), (200, 200), iterations=2)
coarse = (np.add.outer(np.arange(40), np.arange(40)) // 4).astype(np.uint8)
for heights in coarse, np.where(np.eye(40), np.nan, coarse):
    karst.World(karst.Landscape.from_heightmap(heights)).sample(cloud(count=9))
terrain = karst.add_terrain("flat")
terrain.settings.view_distance = 60
for place, mode in enumerate(("project", "add", "subtract")):
    terrain.add_shape(box(bpy, (100 * place, 0, 0)), mode=mode)
for place, mode in enumerate(("road", "river", "tunnel")):
    terrain.add_shape(curve(bpy, [(100 * place, 99, 0), (100 * place, 120, -3)]), mode=mode)
settle(terrain, (0, 0, 0))
while terrain.settings.shapes:
    terrain.settings.active_shape = 0
    bpy.ops.karst.apply_shape()
settle(terrain, (0, 0, 0))
export = terrain.object.karst_export
export.low, export.high, export.tiles.lods, export.heightmaps.size = (0, 0), (8, 8), 2, 9
for export.kind in "tiles", "heightmaps":
    with tempfile.TemporaryDirectory() as folder:
        bpy.ops.karst.bake(directory=folder)
modules = [module for name, module in sys.modules.items() if name.startswith("karst.")]
values = [each for module in modules for each in vars(module).values()]
entered = {each for each in values if isinstance(each, Dispatcher)}
entered |= {each.dispatcher for each in values if isinstance(each, Routine)}
print(json.dumps({f"{each.__module__}.{each.__name__}": list(map(str, each.signatures)) for each in entered}))
