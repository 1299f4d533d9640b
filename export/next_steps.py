"""What to tell the user after a bake."""

import json
from pathlib import Path

from ..core.base.files import os_errors_as_karst, with_retries
from .engines import ENGINES
from .options import HeightmapOptions, MeshOptions

_FOR_HEIGHTS = {
    "generic": "heightmap.json gives the size and the range of the heights.",
    "unity": "In a Terrain's settings, choose Import Raw, and give it the numbers in heightmap.json.",
    "unreal": "In Landscape mode, choose Import from File, and give it the scale and location in heightmap.json.",
    "godot": "Open Terrain3D's importer scene, and give it the files, the spacing and the position in heightmap.json.",
}


def next_step(folder: Path, options: MeshOptions | HeightmapOptions) -> str:
    if isinstance(options, HeightmapOptions):
        return _FOR_HEIGHTS[options.engine]
    with os_errors_as_karst("read", folder):
        manifest = json.loads(with_retries((folder / "manifest.json").read_bytes))
    if start := manifest.get("scene") or manifest.get("one_file"):
        return str(start["next_step"])
    return f"manifest.json lists the files, and where each belongs. {ENGINES[options.engine].advice}".strip()
