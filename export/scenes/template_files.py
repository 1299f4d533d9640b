"""The scripts and shaders that are copied beside a bake. No name of the user's is ever put into one."""

from importlib import resources


def template(name: str) -> str:
    return (resources.files(__package__) / "templates" / name).read_text(encoding="utf-8")
