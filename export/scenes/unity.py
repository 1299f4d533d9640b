"""The scripts and shaders that build a level in Unity. They read the manifest there, so only the token is put in."""

from string import Template
from typing import Any

from ..jobs import Baked
from .template_files import with_includes

_SCRIPTS = "builder", "imports", "materials", "json", "plants", "instances", "batches", "line"
_OPAQUE = {"queue": "Geometry", "type": "Opaque", "cull": "Back", "blend": "Off", "depth": "On"}
# Each shader's render state, for the passes that they all share.
_SHADERS = {
    "ground": _OPAQUE,
    "plain": _OPAQUE,
    "solid": _OPAQUE,
    "foliage": _OPAQUE | {"queue": "AlphaTest", "type": "KarstFoliage", "cull": "Off"},
    "water": {
        "queue": "Transparent",
        "type": "Transparent",
        "cull": "Off",
        "blend": "One OneMinusSrcAlpha",
        "depth": "Off",
    },
}
_ENDINGS = [*(f"{script}.cs" for script in _SCRIPTS), *(f"{shader}.shader" for shader in _SHADERS)]


def file_names(name: str) -> list[str]:
    return [f"{name}_{ending}" for ending in _ENDINGS]


def _text(ending: str, token: str) -> bytes:
    text = with_includes(f"unity_{ending}").replace("TOKEN", token)
    state = _SHADERS.get(ending.removesuffix(".shader"))
    return (Template(text).substitute(state) if state else text).encode()


def scene(manifest: dict[str, Any], token: str) -> Baked:
    name = manifest["name"]
    files = {f"{name}_{ending}": _text(ending, token) for ending in _ENDINGS}
    next_step = (
        "Put this folder in the Assets of a Unity project, and choose "
        f"Tools > Karst > Build Level {token}. Choose it again after each bake."
    )
    return Baked(files, {"file": f"{name}_builder.cs", "next_step": next_step})
