"""The process at the other end of `processes.Child`."""

import json
import sys
from pathlib import Path
from typing import Any

import bpy

from ... import register
from ...core.base.errors import KarstError
from ..jobs import Planting, TileJob
from ..meshes.bake_tile import bake_tile
from ..meshes.tiles import Tile
from ..options import MeshOptions
from ..sources import source_of
from .processes import REPLY


def _job_from(values: list[Any]) -> TileJob:
    job = TileJob(*values)
    plantings = tuple(Planting(*each) for each in job.plantings)
    return job._replace(tile=Tile(*job.tile), options=MeshOptions(**values[3]), plantings=plantings)


def serve(folder: Path) -> None:
    register()
    bpy.data.batch_remove(bpy.data.objects)
    with bpy.data.libraries.load(str(folder / "terrain.blend")) as (stored, loaded):
        loaded.objects = stored.objects
    for line in sys.stdin:
        name, values = json.loads(line)
        try:
            parts = bake_tile(source_of(bpy.data.objects[name]), _job_from(values))
            for files, _ in parts.values():
                for file, data in files.items():
                    (folder / file).write_bytes(data)
            reply: object = {"parts": {part: (list(files), info) for part, (files, info) in parts.items()}}
        except (KarstError, OSError) as error:
            reply = {"error": str(error)}
        print(f"\n{REPLY}{json.dumps(reply)}", flush=True)


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
