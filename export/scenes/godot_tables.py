"""A tile's instances as the buffers of MultiMeshes.

They are a resource, since an exported game leaves out files that Godot does not know.
"""

import math
from collections import defaultdict
from typing import Any

import numpy as np
import zstandard

from ...core.base.arrays import Array
from ...core.base.colour import to_linear
from ...core.settings.scatter_kinds import SCATTER_KINDS
from ..jobs import Baked
from ..level.instances import matrices_of, runs_in
from .godot_text import call, resource_text

_FEWEST = 128  # instances in a cell, below which drawing it costs more than its triangles do
_LINEAR = to_linear(np.arange(256) / 255).astype(np.float16)


def resource_name(table: str) -> str:
    return f"{table.removesuffix('.bin')}.tres"


def _cell_size(model: str, view_distance: float, records: Array) -> float:
    """A MultiMesh has one LOD and is culled whole, so dense plants with a near first LOD need small ones."""
    area = max(np.ptp(records["position"][:, 0]) * np.ptp(records["position"][:, 2]), 1)
    finest = SCATTER_KINDS[model].finest if model in SCATTER_KINDS else view_distance
    wanted = min(max(1.5 * finest, math.sqrt(_FEWEST * area / len(records))), view_distance / 2)
    return 2.0 ** round(math.log2(max(wanted, 4)))


def _buffer(records: Array) -> Array:
    """All but positions are rounded to half precision, which compresses well."""
    buffer = np.ones((len(records), 5, 4), np.float32)
    buffer[:, :3, :3] = matrices_of(records).astype(np.float16)
    buffer[:, :3, 3] = records["position"]
    buffer[:, 3, 3] = (records["daylight"] / np.float32(255)).astype(np.float16)
    buffer[:, 4, :3] = _LINEAR[records["ground"]]
    buffer[:, 4, 3] = records["tint"] / np.float32(256)
    return buffer


def with_resource(baked: Baked) -> Baked:
    if not baked.info:
        return baked
    alike: dict[tuple[str, float], list[Array]] = defaultdict(list)
    for run, records in runs_in(baked.files[baked.info["file"]], baked.info):
        alike[run["model"], run["view_distance"]].append(records)
    groups: list[dict[str, Any]] = []
    buffers = []
    for (model, view_distance), parts in alike.items():
        records = np.concatenate(parts)
        size = _cell_size(model, view_distance, records)
        east, north = np.floor(np.abs(records["position"][:, ::2]) / size).astype(np.int64).T
        keys = (east << 32 | north) << 8 | records["variant"]
        cells, counts = np.unique(keys, return_counts=True)
        buffers.append(_buffer(records[np.argsort(keys, kind="stable")]))
        listed = {"variants": call("PackedInt32Array", cells & 255), "counts": call("PackedInt32Array", counts)}
        groups.append({"model": model, "view_distance": view_distance, "cell_size": size} | listed)
    data = np.concatenate(buffers).tobytes()
    properties = {
        "metadata/origin": call("Vector3", baked.info["engine_position"]),
        "metadata/groups": groups,
        "metadata/size": len(data),
        "metadata/buffer": zstandard.compress(data, 1),
    }
    return baked._replace(files=baked.files | {resource_name(baked.info["file"]): resource_text(properties)})
