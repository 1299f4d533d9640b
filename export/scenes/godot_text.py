"""Godot's text format for scenes and resources."""

import base64
from collections.abc import Iterable, Mapping
from typing import Any


class Raw(str):
    """A value that is in Godot's syntax already. Any other text is quoted."""


def call(kind: str, values: Iterable[float]) -> Raw:
    """Such as a Vector3 or a PackedFloat32Array."""
    return Raw(f"{kind}({', '.join(f'{each:.9g}' for each in values)})")


def value_of(value: Any) -> str:
    match value:
        case Raw():
            return value
        case str():
            return '"' + value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
        case bytes():
            return f'PackedByteArray("{base64.b64encode(value).decode()}")'
        case bool():
            return str(value).lower()
        case Mapping():
            return "{" + ", ".join(f"{value_of(key)}: {value_of(item)}" for key, item in value.items()) + "}"
        case list() | tuple():
            return f"[{', '.join(map(value_of, value))}]"
    return repr(value)


def _section(kind: str, header: Mapping[str, Any], properties: Mapping[str, Any]) -> str:
    head = " ".join([kind, *(f"{name}={value_of(value)}" for name, value in header.items())])
    return "\n".join([f"[{head}]", *(f"{name} = {value_of(value)}" for name, value in properties.items()), ""])


def resource_text(properties: Mapping[str, Any]) -> bytes:
    sections = _section("gd_resource", {"type": "Resource", "format": 4}, {}), _section("resource", {}, properties)
    return "\n".join(sections).encode()


class Scene:
    """Files are named from the scene's own folder, so that folder may lie anywhere in a project."""

    def __init__(self, name: str) -> None:
        self._files: dict[str, tuple[str, str]] = {}
        self._resources: list[str] = []
        self._nodes = [_section("node", {"name": name, "type": "Node3D"}, {})]
        self._editable: list[str] = []

    def file(self, kind: str, name: str) -> Raw:
        _, number = self._files.setdefault(name, (kind, str(len(self._files) + 1)))
        return Raw(f'ExtResource("{number}")')

    def resource(self, kind: str, properties: Mapping[str, Any]) -> Raw:
        name = f"{kind}_{len(self._resources) + 1}"
        self._resources.append(_section("sub_resource", {"type": kind, "id": name}, properties))
        return Raw(f'SubResource("{name}")')

    def node(self, parent: str, name: str, kind: str, properties: Mapping[str, Any] | None = None) -> str:
        """Returns its path. That of the root is a full stop."""
        self._nodes.append(_section("node", {"name": name, "type": kind, "parent": parent}, properties or {}))
        return f"{parent}/{name}".removeprefix("./")

    def instance(self, parent: str, name: str, file: str) -> str:
        header = {"name": name, "parent": parent, "instance": self.file("PackedScene", file)}
        self._nodes.append(_section("node", header, {}))
        return f"{parent}/{name}".removeprefix("./")

    def override(self, instance: str, child: str, properties: Mapping[str, Any]) -> None:
        """Set properties of a node within an instance."""
        self._nodes.append(_section("node", {"name": child, "parent": instance}, properties))
        self._editable.append(_section("editable", {"path": instance}, {}))

    def text(self) -> bytes:
        files = (
            _section("ext_resource", {"type": kind, "path": name, "id": number}, {})
            for name, (kind, number) in self._files.items()
        )
        head = _section("gd_scene", {"format": 3}, {})
        return "\n".join([head, *files, *self._resources, *self._nodes, *self._editable]).encode()
