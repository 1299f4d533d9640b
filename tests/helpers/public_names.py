"""What scripts can name in the Karst that is imported, and what a page of scripts makes with it.

The files in tests/addon/first_release hold what these functions gave on Karst 0.1.0.
"""

import inspect
import re
import zlib

import numpy as np

import karst
from karst.__main__ import _parser


def _plain(value):
    if isinstance(value, float):
        return float(f"{value:.6g}")
    if isinstance(value, str | int | None):
        return value
    return sorted(value) if isinstance(value, set) else [_plain(each) for each in value]


def _arguments(name, function):
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        facts = {"kind": each.kind.name} | ({"position": position} if each.kind <= each.POSITIONAL_OR_KEYWORD else {})
        if each.default is not each.empty:
            facts["default"] = repr(each.default)
        elif each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            facts["required"] = True
        if each.name != "self":
            yield f"{name}({'**' if each.kind == each.VAR_KEYWORD else each.name})", facts


def _members(name, thing):
    yield name, {}
    if inspect.isfunction(thing) or inspect.ismethod(thing):
        yield from _arguments(name, thing)
    elif inspect.isclass(thing):
        for field in getattr(thing, "__dataclass_fields__", ()):
            yield f"{name}.{field}", {}
        for key, member in inspect.getmembers(thing):
            if not key.startswith("_") and not any(hasattr(base, key) for base in (tuple, Exception)):
                yield from _members(f"{name}.{key}", member)
        for position, field in enumerate(getattr(thing, "_fields", ())):
            yield f"{name}.{field}", {"position": position}


def _properties(name, struct):
    for each in struct.properties:
        path = f"{name}.{each.identifier}"
        if not each.is_runtime or each.identifier == "filter_glob":  # which is the file browser's
            continue
        facts = {"type": each.type}
        if each.type in ("POINTER", "COLLECTION"):
            if each.fixed_type.identifier.startswith("Karst") and not each.is_hidden:
                yield from _properties(path, each.fixed_type)
        else:
            facts["default"] = _plain(each.default_array if getattr(each, "is_array", False) else each.default)
        if each.type in ("INT", "FLOAT"):
            facts["range"] = _plain((each.hard_min, each.hard_max))
        if each.type == "ENUM":
            facts["choices"] = [item.identifier for item in each.enum_items]
        yield path, facts


def _operators(bpy):
    for name in dir(bpy.ops.karst):
        yield f"ops.{name}", {}
        yield from _properties(f"ops.{name}", getattr(bpy.ops.karst, name).get_rna_type())


def _flags():
    (commands,) = _parser()._subparsers._group_actions
    for name, command in commands.choices.items():
        for action in command._actions:
            facts = {"default": _plain(action.default), "count": action.nargs}
            facts |= {"choices": list(action.choices)} if action.choices else {}
            facts |= {"required": True} if action.required else {}
            for flag in action.option_strings or [action.dest]:
                yield f"karst {name} {flag}", facts


def public_names(bpy, brush):
    """Each name with its facts. `brush` is the class whose fields are the options of a stroke."""
    terrain = karst.add_terrain("flat")
    found = [*_operators(bpy), *_flags(), *_members("Terrain", type(terrain)), *_arguments("World", karst.World)]
    for name in karst.__all__:
        found += _members(name, getattr(karst, name))
    for owner, name in ("Object", "karst"), ("Object", "karst_export"), ("WindowManager", "karst"):
        found += _properties(f"{owner}.{name}", getattr(bpy.types, owner).bl_rna.properties[name].fixed_type)
    found += ((f"brush {name}", {"default": _plain(default)}) for name, default, _ in brush.declared())
    stats = terrain.stats()
    found += ((f"stats {key}", {}) for key in (*stats, *(f"memory {key}" for key in stats["memory"])))
    return dict(found)


def scripts_of(page):
    """By their headings."""
    return dict(re.findall(r"## (.*?)\n+```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL))


def _checksum(world):
    points = np.random.default_rng(1).uniform(-60, 60, (2000, 3))
    points[:, 2] = points[:, 2] / 6 + world.raycast((0, 0, 9000), (0, 0, -1), 2e4).position[2].round()
    distances = np.rint(world.sample(points) * 4096).astype("<i8")
    return zlib.crc32(distances.tobytes() + world.material_at(points).astype("<i4").tobytes())


def results_of(script):
    """A checksum of the ground and the materials of each world, landscape and terrain that it leaves."""
    names = {}
    exec(script, names)
    worlds = {name: each for name, each in names.items() if isinstance(each, karst.World)}
    worlds |= {name: karst.World(each) for name, each in names.items() if isinstance(each, karst.Landscape)}
    worlds |= {each.object.name: each.world for each in karst.terrains()}
    return {name: _checksum(world) for name, world in worlds.items()}
