"""The geometry nodes that put models on points."""

import math
from collections.abc import Mapping
from typing import Any

from ..core.settings.scatter_kinds import LODS
from .nodes import Node, Socket, vector
from .nodes import math as calculate

# Attributes of the points. Those of a canopy's vertices have a SOURCE below 0.
SOURCE, MODEL, ROTATION, SCALE = "karst_source", "karst_model", "karst_rotation", "karst_scale"
TINT, PLACE, GROUND_COLOUR, COVER = "karst_tint", "karst_place", "karst_ground", "karst_cover"
SWAY = "karst_sway"  # of a model's vertices. Its faces have a MODEL too
BUILT_IN, OBJECT, MEMBERS, WHOLE = "built-in", "object", "members", "whole"  # what a source can be
_GUST_SECONDS, _FLUTTER_SECONDS = 3.7, 0.9


def _named(name: str, kind: str) -> Socket:
    node = Node("GeometryNodeInputNamedAttribute", data_type=kind)
    node.raw.inputs["Name"].default_value = name
    return node["Attribute"]


def _equals(value: Socket, number: int) -> Socket:
    return Node("Math", value, number, 0.5, operation="COMPARE")[0]


def source_node(number: int) -> str:
    """The name of the node whose first input is a source's object or collection."""
    return f"Source {number}"


def _models(number: int, form: str) -> Socket:
    """An instance for each model of a source. The user's objects keep their rotation and scale, but not their place."""
    name = source_node(number)
    if form == BUILT_IN:
        return Node("GeometryNodeObjectInfo", name=name)["Geometry"]
    if form == OBJECT:
        info = Node("GeometryNodeObjectInfo", named={"As Instance": True}, name=name)
        posed = {part: info[part] for part in ("Geometry", "Rotation", "Scale")}
        return Node("GeometryNodeTransform", named=posed)[0]
    members = Node("GeometryNodeCollectionInfo", named={"Separate Children": form == MEMBERS}, name=name)[0]
    return (
        members if form == WHOLE else Node("GeometryNodeSetPosition", members, named={"Position": vector(0, 0, 0)})[0]
    )


def instancing_nodes(forms: Mapping[int, str]) -> None:
    """For sources by their number."""
    points, sources = Node("NodeGroupInput")[0], _named(SOURCE, "INT")
    pose: dict[str, Any] = {"Rotation": _named(ROTATION, "QUATERNION"), "Scale": _named(SCALE, "FLOAT_VECTOR")}
    pose |= {"Pick Instance": True, "Instance Index": _named(MODEL, "INT")}
    parts = [Node("GeometryNodeSeparateGeometry", points, _equals(sources, -1), domain="FACE")[0]]
    for number, form in forms.items():
        own = {"Selection": _equals(sources, number), "Instance": _models(number, form)}
        parts.append(Node("GeometryNodeInstanceOnPoints", points, named=pose | own)[0])
    joined = Node("GeometryNodeJoinGeometry")
    for part in parts:
        joined.raw.id_data.links.new(part.raw, joined.raw.inputs[0])
    Node("NodeGroupOutput", joined[0])


def _wave(phase: Socket, seconds: Socket, period: float) -> Socket:
    return calculate("SINE", seconds.scaled(2 * math.pi / period, phase))


def _swayed(mesh: Socket) -> Socket:
    """All instances of a model sway together, but each is turned its own way."""
    seconds, position = Node("GeometryNodeInputSceneTime")["Seconds"], Node("GeometryNodeInputPosition")[0]
    variant = calculate("FLOOR", _named(MODEL, "FLOAT") / LODS)
    gust = _wave(position.dot((0.35, 0.2, -0.08)) + variant * 1.7, seconds, _GUST_SECONDS)
    flutter = _wave(position.dot((1.3, 1.9, 0.9)), seconds, _FLUTTER_SECONDS)
    offset = vector(gust + flutter * 0.15, flutter * 0.3, 0) * _named(SWAY, "FLOAT")
    return Node("GeometryNodeSetPosition", mesh, named={"Offset": offset})[0]


def splitting_nodes(has_wind: bool) -> None:
    """From the mesh that holds all the models of a kind, to an instance for each. Without wind, no frame reruns it."""
    mesh = Node("NodeGroupInput")[0]
    mesh = _swayed(mesh) if has_wind else mesh
    split = Node("GeometryNodeSplitToInstances", mesh, named={"Group ID": _named(MODEL, "INT")}, domain="FACE")
    Node("NodeGroupOutput", split["Instances"])
