"""A script for Unreal's editor, which builds the level from the manifest, and the shaders that it reads."""

import re
from typing import Any

from ..jobs import Baked
from .template_files import template
from .templates.unreal_bake import SCRIPT_SUFFIX
from .templates.unreal_shaders import SHADERS, shader_file

# Each needs only those before it. The last has the script's docstring.
_MODULES = "bake", "shaders", "assets", "materials", "meshes", "actors", "main"
_FUTURE = "from __future__ import annotations\n"
_OWN_IMPORT = re.compile(r"^from \.\w+ import (\([^)]*\)|.*)\n", re.MULTILINE)


def file_names(name: str) -> list[str]:
    return [name + SCRIPT_SUFFIX, *(shader_file(name, kind) for kind in SHADERS)]


def _script() -> str:
    """The modules as one file. Unreal keeps what a script imports, and so would mix the modules of two bakes."""
    parts = [template(f"unreal_{module}.py").split(_FUTURE) for module in _MODULES]
    return "".join([parts[-1][0], _FUTURE, "\n".join(_OWN_IMPORT.sub("", body) for _, body in parts)])


def scene(manifest: dict[str, Any], _token: str) -> Baked:
    name = manifest["name"]
    script = name + SCRIPT_SUFFIX
    files = {shader_file(name, kind): template(f"unreal_{kind}.hlsl").encode() for kind in SHADERS}
    next_step = (
        f"In Unreal 5.3 or later, choose Tools > Execute Python Script and pick {script}, which builds and opens the "
        "level. If that entry is missing, turn on the Python Editor Script Plugin."
    )
    return Baked(files | {script: _script().encode()}, {"file": script, "next_step": next_step})
