"""The process at the other end of `processes.Child`."""

import json
import sys
from pathlib import Path

import bpy

from .. import register
from ..core.base.errors import KarstError
from .options import MeshOptions
from .processes import REPLY
from .sources import source_of
from .tile_job import TileJob, bake_tile
from .tiles import Tile


def serve(folder: Path) -> None:
    register()
    bpy.data.batch_remove(bpy.data.objects)
    with bpy.data.libraries.load(str(folder / "terrain.blend")) as (stored, loaded):
        loaded.objects = stored.objects
    for line in sys.stdin:
        name, values = json.loads(line)
        job = TileJob(*values)
        try:
            files, info = bake_tile(
                source_of(bpy.data.objects[name]), job._replace(tile=Tile(*job.tile), options=MeshOptions(**values[3]))
            )
            for file, data in files.items():
                (folder / file).write_bytes(data)
            reply: object = {"files": list(files), "info": info}
        except (KarstError, OSError) as error:
            reply = {"error": str(error)}
        print(f"\n{REPLY}{json.dumps(reply)}", flush=True)


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
