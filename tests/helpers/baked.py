"""Baking a terrain, and reading the files as docs/manifest.md describes them."""

import json
import os
import shutil
import struct
import subprocess

import bpy
import numpy as np
import pytest
from objects import curve
from paths import ROOT
from waterworks import bowl, ground_of

VALIDATOR = ROOT / ".dev" / "node_modules" / "gltf-validator"
needs_validator = pytest.mark.skipif(
    not ((VALIDATOR.is_dir() and shutil.which("node")) or os.environ.get("CI")), reason="gltf-validator needs npm"
)
# For each engine, its x, y and z as rows of east, north and up.
AXES = {
    "generic": np.eye(3),
    "godot": np.array([(1, 0, 0), (0, 0, 1), (0, -1, 0)]),
    "unity": np.array([(1, 0, 0), (0, 0, 1), (0, 1, 0)]),
    "unreal": np.diag([100, -100, 100]),
}


def furnish(terrain):
    """A bowl with a small lake, and a road, a tunnel and stones beside it."""
    terrain.world.landscape = ground_of(bowl, 240, 61)
    terrain.world.add_lake((0, 0), 0.6)
    terrain.draw("road", [(-40, 26), (0, 24), (40, 28)], width=4, layer=5)
    terrain.add_shape(curve(bpy, [(22, -20, -6), (70, -22, -6)]), mode="tunnel", width=4)
    terrain.add_scatter("stones", density=600, align=1, tilt_max=20, name="Pebbles")
    export = terrain.object.karst_export
    export.low, export.high, export.tiles.tile_size = (-32, -32), (32, 32), 32


def bake(terrain, folder, kind="tiles", **options):
    export = terrain.object.karst_export
    export.kind = kind
    for name, value in options.items():
        setattr(getattr(export, kind), name, value)
    bpy.context.view_layer.objects.active = terrain.object
    assert bpy.ops.karst.bake(directory=str(folder)) == {"FINISHED"}
    return json.loads((folder / ("manifest.json" if kind == "tiles" else "heightmap.json")).read_bytes())


def khronos_messages(*files):
    """Errors and warnings."""
    script = "Promise.all(process.argv.slice(2).map(file => require(process.argv[1])"
    script += ".validateBytes(new Uint8Array(require('fs').readFileSync(file)))))"
    script += ".then(all => console.log(JSON.stringify(all.flatMap(each => each.issues.messages))))"
    messages = json.loads(subprocess.check_output(["node", "-e", script, VALIDATOR, *files]))
    return [each for each in messages if each["severity"] < 2]


class Glb:
    def __init__(self, path):
        self._data = path.read_bytes()
        (length,) = struct.unpack_from("<I", self._data, 12)
        self.json, self._start = json.loads(self._data[20 : 20 + length]), 28 + length

    def array(self, index):
        accessor = self.json["accessors"][index]
        kind = {5126: "<f4", 5125: "<u4", 5123: "<u2"}[accessor["componentType"]]
        width = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}[accessor["type"]]
        start = self._start + self.json["bufferViews"][accessor["bufferView"]]["byteOffset"]
        return np.frombuffer(self._data, kind, accessor["count"] * width, start).reshape(-1, width)

    def mesh(self, name):
        """A node's first primitive, with `points` in the terrain's space and its `triangles`."""
        node = next(each for each in self.json["nodes"] if each["name"] == name)
        primitive = self.json["meshes"][node["mesh"]]["primitives"][0]
        arrays = {key: self.array(index) for key, index in primitive["attributes"].items()}
        points = (arrays["POSITION"] + node.get("translation", (0.0, 0.0, 0.0))) @ AXES["godot"]
        return arrays | {"points": points, "triangles": self.array(primitive["indices"]).reshape(-1, 3)}


def instances_of(folder, manifest):
    """Positions, quaternions, scales and variants in the engine's axes, and the name of each one's model."""
    rows, models = [], []
    for tile in manifest["instances"]["tiles"]:
        table = np.array(list(struct.iter_unpack("<3f4heBB3BB", (folder / tile["file"]).read_bytes())))
        table[:, :3] += tile["engine_position"]
        rows.append(table)
        models += [run["model"] for run in tile["runs"] for _ in range(run["count"])]
    table = np.concatenate(rows)
    return table[:, :3], table[:, 3:7] / 32767, table[:, 7], table[:, 8].astype(int), np.array(models)


def rewritten(folder, action):
    """The names of the files that an action writes."""
    for file in folder.iterdir():
        os.utime(file, (1e9, 1e9))
    action()
    return {file.name for file in folder.glob("[!.]*") if file.stat().st_mtime != 1e9} - {"manifest.json"}
