"""The whole region as one GLB. It joins the files that the bake has written, and adds the instances.

Blender's exporter would need an object for each instance, and the whole region in one scene.
"""

import json
import struct
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ...core.base.arrays import Array
from ...core.base.errors import KarstError
from ...core.base.memory import require_memory
from ..axes import engine_points, engine_rotations
from ..engines import ENGINES
from ..jobs import Baked
from ..level.instances import poses_in, runs_in

_INSTANCING, _LIGHTS = "EXT_mesh_gpu_instancing", "KHR_lights_punctual"
_Y_UP = ENGINES["godot"]  # whose axes are glTF's
_LARGEST = 2**32 - 2**26  # bytes of data, which leaves room for the rest of a file whose length has 32 bits
_TRIANGLE_BYTES = 26  # at least
_FLOAT = 5126
_LUX_PER_WATT = 683
Json = dict[str, Any]


def file_name(name: str) -> str:
    return f"{name}.glb"


def _check_length(length: int) -> None:
    if length > _LARGEST:
        raise KarstError("A GLB holds 4 GB at most; bake a smaller region, Simplify it, or turn off One File.")


def check_fits(triangles: int) -> None:
    """Refuse before a long bake what would be refused at its end."""
    _check_length(triangles * _TRIANGLE_BYTES)


class _Document:
    def __init__(self) -> None:
        self.lists: dict[str, list[Json]] = defaultdict(list)
        self.extensions: set[str] = set()
        self._required: set[str] = set()
        self._chunks: list[bytes] = []
        self._length = 0
        self._views: dict[bytes, int] = {}  # of images, which several files hold
        self._shared: dict[str, int] = {}

    def add(self, kind: str, item: Json) -> int:
        self.lists[kind].append(item)
        return len(self.lists[kind]) - 1

    def _add_once(self, kind: str, item: Json) -> int:
        if (key := json.dumps([kind, item])) not in self._shared:
            self._shared[key] = self.add(kind, item)
        return self._shared[key]

    def _view(self, data: bytes, like: Json) -> int:
        _check_length(self._length + len(data))
        view = like | {"buffer": 0, "byteOffset": self._length, "byteLength": len(data)}
        self._chunks.append(data + bytes(-len(data) % 4))
        self._length += len(self._chunks[-1])
        return self.add("bufferViews", view)

    def floats(self, values: Array) -> int:
        view = self._view(values.astype("<f4").tobytes(), {})
        kind = f"VEC{values.shape[1]}"
        return self.add("accessors", {"bufferView": view, "componentType": _FLOAT, "count": len(values), "type": kind})

    def take(self, glb: bytes, name: str) -> Json | None:
        """Copy a node's mesh from another file. Returns the node, which is not yet added. None if it has no mesh."""
        (length,) = struct.unpack_from("<I", glb, 12)
        other, data = json.loads(glb[20 : 20 + length]), memoryview(glb)[28 + length :]
        node = next((each for each in other.get("nodes", ()) if each["name"] == name and "mesh" in each), None)
        if node is None:
            return None
        self.extensions.update(other.get("extensionsUsed", ()))
        self._required.update(other.get("extensionsRequired", ()))

        def stored(view: Json) -> bytes:
            return bytes(data[view.get("byteOffset", 0) :][: view["byteLength"]])

        def accessor(index: int) -> int:
            view = other["bufferViews"][other["accessors"][index]["bufferView"]]
            return self.add("accessors", other["accessors"][index] | {"bufferView": self._view(stored(view), view)})

        def with_source(old: Json) -> Json:
            if "source" not in old:
                return old
            image = other["images"][old["source"]]
            if (pixels := stored(other["bufferViews"][image["bufferView"]])) not in self._views:
                self._views[pixels] = self._view(pixels, {})
            return old | {"source": self._add_once("images", image | {"bufferView": self._views[pixels]})}

        def texture(index: int) -> int:
            old = other["textures"][index]
            new = dict(with_source(old))
            if "extensions" in old:  # such as that for WebP
                new["extensions"] = {key: with_source(each) for key, each in old["extensions"].items()}
            if "sampler" in old:
                new["sampler"] = self._add_once("samplers", other["samplers"][old["sampler"]])
            return self._add_once("textures", new)

        def primitive(old: Json) -> Json:
            new = old | {"attributes": {key: accessor(index) for key, index in old["attributes"].items()}}
            new["indices"] = accessor(old["indices"])
            if "material" in old:
                new["material"] = self._add_once("materials", _retextured(other["materials"][old["material"]], texture))
            return new

        primitives = list(map(primitive, other["meshes"][node["mesh"]]["primitives"]))
        return node | {"mesh": self.add("meshes", {"name": name, "primitives": primitives})}

    def glb(self, extra: Json) -> bytes:
        require_memory("One file of this region", 2 * self._length, "bake a smaller region, or turn off One File")
        head = {"asset": {"version": "2.0", "generator": "Karst"}, **self.lists, **extra}
        head |= {"extensionsUsed": sorted(self.extensions)} if self.extensions else {}
        head |= {"extensionsRequired": sorted(self._required)} if self._required else {}
        head |= {"buffers": [{"byteLength": self._length}]} if self._length else {}
        text = json.dumps(head, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        parts = [struct.pack("<I4s", len(text), b"JSON"), text]
        parts += [struct.pack("<I4s", self._length, b"BIN\0"), *self._chunks] if self._length else []
        return b"".join([struct.pack("<4sII", b"glTF", 2, 12 + sum(map(len, parts))), *parts])


def _retextured(item: Json, texture: Callable[[int], int]) -> Json:
    """A material, or a part of one, with the new numbers of its textures."""
    return {
        key: value | {"index": texture(value["index"])}
        if key.endswith("Texture")
        else _retextured(value, texture)
        if isinstance(value, dict)
        else value
        for key, value in item.items()
    }


def _instance_nodes(document: _Document, manifest: Json, read: Callable[[str], bytes]) -> Iterator[Json]:
    """One for each variant in each tile, so that a viewer can cull them."""
    instances = manifest["instances"]
    meshes: dict[tuple[str, int], Json | None] = {}
    models = {model["name"]: model for model in instances["models"]}
    for tile in instances["tiles"]:
        for run, records in runs_in(read(tile["file"]), tile):
            for variant in np.unique(records["variant"]).tolist() if run["model"] in models else ():
                if (key := (run["model"], variant)) not in meshes:
                    model = models[run["model"]]
                    meshes[key] = document.take(read(model["file"]), model["variants"][variant]["lods"][0]["node"])
                if not (node := meshes[key]):
                    continue
                positions, rotations, scales = poses_in(
                    records[records["variant"] == variant], manifest["engine"]["name"]
                )
                attributes = {
                    "TRANSLATION": document.floats(engine_points(_Y_UP, positions)),
                    "ROTATION": document.floats(engine_rotations(_Y_UP, rotations)),
                    "SCALE": document.floats(np.repeat(scales[:, None], 3, axis=1)),
                }
                document.extensions.add(_INSTANCING)
                yield {
                    "name": f"{tile['name']}_{run['model']}_{variant}",
                    "mesh": node["mesh"],
                    "translation": engine_points(_Y_UP, np.array(tile["origin"])).tolist(),
                    "extensions": {_INSTANCING: {"attributes": attributes}},
                }


def _sun_node(sun: Json) -> Json:
    """Turned the shortest way from +Z to the sun, since a light shines along its negative Z."""
    x, y, z = engine_points(_Y_UP, np.array(sun["direction"]))
    turn = np.array([-y, x, 0, 1 + z]) if z > -0.999999 else np.array([1.0, 0, 0, 0])
    return {"name": "Sun", "rotation": (turn / np.linalg.norm(turn)).tolist(), "extensions": {_LIGHTS: {"light": 0}}}


def whole_region(manifest: Json, read: Callable[[str], bytes]) -> Baked:
    document, water = _Document(), manifest["water"]

    def placed(part: Json) -> Json | None:
        node = document.take(read(part["file"]), part["node"])
        return node and node | {"translation": engine_points(_Y_UP, np.array(part["origin"])).tolist()}

    groups: dict[str, list[Json | None]] = {
        "Ground": [placed(tile | tile["lods"][0]) for tile in manifest["tiles"]],
        "Water": [placed(each) for each in (*water["tiles"], water["sea"]) if each],
        "Plants": list(_instance_nodes(document, manifest, read)),
    }
    roots: list[int] = []
    for name, nodes in groups.items():
        children = [document.add("nodes", node) for node in nodes if node]
        if children or not roots:
            roots.append(document.add("nodes", {"name": name} | ({"children": children} if children else {})))
    extra: Json = {"scene": 0, "scenes": [{"name": manifest["name"], "nodes": roots}]}
    if sun := manifest["sun"]:
        roots.append(document.add("nodes", _sun_node(sun)))
        colour = np.clip(sun["colour"], 0, 1).tolist()
        light = {"type": "directional", "color": colour, "intensity": max(sun["strength"], 0) * _LUX_PER_WATT}
        extra["extensions"] = {_LIGHTS: {"lights": [light]}}
        document.extensions.add(_LIGHTS)
    file = file_name(manifest["name"])
    return Baked({file: document.glb(extra)}, {"file": file, "next_step": f"Open or import {file}."})
