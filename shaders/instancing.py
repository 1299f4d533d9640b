"""The geometry nodes that put models on points."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from ..core.settings.scatter import MOST_SCATTER_RULES, OBJECT, WHOLE
from ..core.settings.scatter_kinds import LODS
from .graph.nodes import Node, Socket, vector
from .graph.nodes import math as calculate

# Attributes of the points. Those of a canopy's vertices have a SOURCE below 0.
SOURCE, MODEL, ROTATION, SCALE = "karst_source", "karst_model", "karst_rotation", "karst_scale"
# What every scattered instance has: a random number, its position on the terrain, and the albedo of the ground there.
TINT, PLACE, GROUND_COLOUR, COVER = "karst_tint", "karst_place", "karst_ground", "karst_cover"
SWAY = "karst_sway"  # of a model's vertices. Its faces have a MODEL too
LIBRARY = MOST_SCATTER_RULES  # the SOURCE of every built-in kind. That of a user's source is its rule's number
_GUST_SECONDS, _FLUTTER_SECONDS = 3.7, 0.9


def _named(name: str, kind: str) -> Socket:
    node = Node("GeometryNodeInputNamedAttribute", data_type=kind)
    node.raw.inputs["Name"].default_value = name
    return node["Attribute"]


def _equals(value: Socket, number: int) -> Socket:
    return Node("Math", value, number, 0.5, operation="COMPARE")[0]


def source_node(source: int | str) -> str:
    """The name of the node whose first input is a source's object or collection."""
    return f"Source {source}"


def _models(number: int, form: str) -> Socket:
    """An instance for each model of a source. The user's objects keep their rotation and scale, but not their place."""
    name = source_node(number)
    if form == OBJECT:
        info = Node("GeometryNodeObjectInfo", named={"As Instance": True}, name=name)
        posed = {part: info[part] for part in ("Geometry", "Rotation", "Scale")}
        return Node("GeometryNodeTransform", named=posed)[0]
    members = Node("GeometryNodeCollectionInfo", named={"Separate Children": True}, name=name)[0]
    if form == WHOLE:  # an instance of the collection itself would be hidden whenever that is
        return Node("GeometryNodeGeometryToInstance", members)[0]
    return Node("GeometryNodeSetPosition", members, named={"Position": vector(0, 0, 0)})[0]


def _joined(parts: Sequence[Socket]) -> Socket:
    node = Node("GeometryNodeJoinGeometry")
    for part in reversed(parts):  # the last link comes first
        node.raw.id_data.links.new(part.raw, node.raw.inputs[0])
    return node[0]


def instancing_nodes(kinds: Sequence[str], forms: Mapping[int, str]) -> None:
    """For the user's sources by their number, and for the built-in kinds, whose models are counted in turn."""
    sources = {number: _models(number, form) for number, form in forms.items()}
    if kinds:
        sources[LIBRARY] = _joined(
            [Node("GeometryNodeObjectInfo", name=source_node(kind))["Geometry"] for kind in kinds]
        )
    points, numbers = Node("NodeGroupInput")[0], _named(SOURCE, "INT")
    pose: dict[str, Any] = {"Rotation": _named(ROTATION, "QUATERNION"), "Scale": _named(SCALE, "FLOAT_VECTOR")}
    pose |= {"Pick Instance": True, "Instance Index": _named(MODEL, "INT")}
    parts = [Node("GeometryNodeSeparateGeometry", points, _equals(numbers, -1), domain="POINT")[0]]
    for number, models in sources.items():
        own = {"Selection": _equals(numbers, number), "Instance": models}
        parts.append(Node("GeometryNodeInstanceOnPoints", points, named=pose | own)[0])
    Node("NodeGroupOutput", _joined(parts))


def member_nodes(form: str, member: int) -> None:
    """One of the models of a user's source, as a mesh. The source is number 0."""
    is_wanted = _equals(Node("GeometryNodeInputIndex")[0], member)
    instances = Node("GeometryNodeGeometryToInstance", _models(0, form))[0] if form == OBJECT else _models(0, form)
    chosen = Node("GeometryNodeSeparateGeometry", instances, is_wanted, domain="INSTANCE")[0]
    Node("NodeGroupOutput", Node("GeometryNodeRealizeInstances", chosen)[0])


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
