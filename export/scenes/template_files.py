"""The scripts and shaders that are copied beside a bake. No name of the user's is ever put into one."""

import re
from importlib import resources

_OWN_INCLUDE = re.compile(r'^ *#include "((?:godot|unity)_[\w.]+)"\n', re.MULTILINE)


def template(name: str) -> str:
    return (resources.files(__package__) / "templates" / name).read_text(encoding="utf-8")


def with_includes(name: str) -> str:
    """A template with Karst's own includes expanded, since a baked file's name starts with the terrain's."""
    return _OWN_INCLUDE.sub(lambda found: with_includes(found[1]), template(name))
