"""Shader and geometry nodes, written as expressions."""

import contextlib
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Union

import bpy

from .layout import lay_out

Value = Union["Socket", float, Sequence[float]]
SHADER = None  # in place of the default of a group's input
_SOCKET_TYPES = {
    float: "NodeSocketFloat",
    tuple: "NodeSocketVector",
    list: "NodeSocketColor",
    type(SHADER): "NodeSocketShader",
}
_trees: list[Any] = []


def _is_vector(value: Value) -> bool:
    return value.raw.type != "VALUE" if isinstance(value, Socket) else not isinstance(value, int | float)


def feed(target: Any, value: Value) -> None:
    if isinstance(value, Socket):
        target.id_data.links.new(value.raw, target, verify_limits=False)
    elif target.type not in ("VECTOR", "RGBA"):
        target.default_value = value
    else:
        three = (value,) * 3 if isinstance(value, int | float) else tuple(value)[:3]
        target.default_value = (*three, 1) if target.type == "RGBA" else three


class Node:
    """Adds a node to the tree being built. Inputs go by position or by name."""

    def __init__(self, kind: str, *ordered: Value, named: Mapping[str, Value] | None = None, **settings: Any) -> None:
        self.raw = _trees[-1].nodes.new(kind if "Node" in kind else f"ShaderNode{kind}")
        for name, setting in settings.items():
            setattr(self.raw, name, setting)
        for key, value in (*enumerate(ordered), *(named or {}).items()):
            feed(self.raw.inputs[key], value)

    def __getitem__(self, output: int | str) -> "Socket":
        return Socket(self.raw.outputs[output])

    def __iter__(self) -> Iterator["Socket"]:
        return (Socket(output) for output in self.raw.outputs if output.type != "CUSTOM")


def math(operation: str, *values: Value, clamp: bool = False) -> "Socket":
    if not any(map(_is_vector, values)):
        return Node("Math", *values, operation=operation, use_clamp=clamp)[0]
    return Node("VectorMath", *values, operation=operation)[int(operation in ("DOT_PRODUCT", "LENGTH", "DISTANCE"))]


class Socket:
    def __init__(self, raw: Any) -> None:
        self.raw = raw

    def __add__(self, other: Value) -> "Socket":
        return math("ADD", self, other)

    def __sub__(self, other: Value) -> "Socket":
        return math("SUBTRACT", self, other)

    def __rsub__(self, other: Value) -> "Socket":
        return math("SUBTRACT", other, self)

    def __mul__(self, other: Value) -> "Socket":
        return math("MULTIPLY", self, other)

    def __truediv__(self, other: Value) -> "Socket":
        return math("DIVIDE", self, other)

    def __pow__(self, other: Value) -> "Socket":
        return math("POWER", self, other)

    def __abs__(self) -> "Socket":
        return math("ABSOLUTE", self)

    def __lt__(self, other: Value) -> "Socket":
        return math("LESS_THAN", self, other)

    def __gt__(self, other: Value) -> "Socket":
        return math("GREATER_THAN", self, other)

    def __iter__(self) -> Iterator["Socket"]:
        return iter(Node("SeparateXYZ", self))

    def dot(self, other: Value) -> "Socket":
        return math("DOT_PRODUCT", self, other)

    def scaled(self, factor: Value, offset: Value, clamp: bool = False) -> "Socket":
        """self * factor + offset, in one node. `clamp` has no effect on vectors."""
        return math("MULTIPLY_ADD", self, factor, offset, clamp=clamp)

    def unit(self) -> "Socket":
        return math("NORMALIZE", self)


def vector(*parts: Value) -> Socket:
    return Node("CombineXYZ", *parts)[0]


def mix(a: Value, b: Value, factor: Socket | float) -> Socket:
    if not (_is_vector(a) or _is_vector(b)):
        return Node("MapRange", factor, 0, 1, a, b, clamp=False)[0]
    return math("SUBTRACT", b, a).scaled(factor, a)


def ramp(value: Socket, zero: Value, one: Value) -> Socket:
    """0 at `zero` and 1 at `one`, clamped."""
    return Node("MapRange", value, zero, one, 0, 1)[0]


def smooth_ramp(value: Socket, zero: Value, one: Value) -> Socket:
    """The same, eased at both ends. `zero` must be the lower."""
    return Node("MapRange", value, zero, one, 0, 1, interpolation_type="SMOOTHSTEP")[0]


def weighted(values: Sequence[Socket], weights: Sequence[Socket]) -> Socket:
    total = values[0] * weights[0]
    for value, weight in zip(values[1:], weights[1:], strict=True):
        total = value.scaled(weight, total)
    return total


def attribute(name: str, kind: str = "GEOMETRY") -> Node:
    return Node("Attribute", attribute_name=name, attribute_type=kind)


def call(group: Any, *ordered: Value) -> Node:
    return Node("Group", *ordered, node_tree=group, width=200)


def knob(name: str, colour: bool = False) -> Socket:
    """A value that `set_knobs` changes without touching the graph, so nothing is compiled again."""
    return Node("RGB" if colour else "Value", name=name, label=name)[0]


def vector_knob(name: str) -> Socket:
    """Three knobs, whose names are this one with 0, 1 and 2 after it."""
    return vector(*(knob(f"{name} {at}") for at in range(3)))


def set_knobs(tree: Any, values: dict[str, Any], exactly: bool = False) -> None:
    """Unless `exactly`, a change within the rounding of a float is passed over."""
    for name, value in values.items():
        if node := tree.nodes.get(name):
            socket = node.outputs[0]
            before = node.outputs[0].default_value
            wanted, held = ((*value, 1), tuple(before)) if socket.type == "RGBA" else ((value,), (before,))
            if any(abs(a - b) > (0 if exactly else 1e-6 * abs(a)) for a, b in zip(wanted, held, strict=True)):
                socket.default_value = wanted if socket.type == "RGBA" else value


@contextlib.contextmanager
def building(tree: Any) -> Iterator[None]:
    """Replace a tree's nodes with those made in the block."""
    tree.nodes.clear()
    _trees.append(tree)
    try:
        yield
    finally:
        _trees.pop()
    lay_out(tree)


def _declare(direction: str, name: str, socket_type: str) -> Any:
    """Sockets are kept when a group is rebuilt, so that links to them survive."""
    interface = _trees[-1].interface
    found = (item for item in interface.items_tree if item.name == name and item.in_out == direction)
    return next(found, None) or interface.new_socket(name, in_out=direction, socket_type=socket_type)


def inputs(defaults: dict[str, Any]) -> list[Socket]:
    """Declare a group's inputs: a float, a tuple for a vector, a list for a colour, or SHADER."""
    for name, default in defaults.items():
        socket = _declare("INPUT", name, _SOCKET_TYPES[type(default)])
        if default is not SHADER:
            socket.default_value = default
    node = Node("NodeGroupInput")
    return [node[name] for name in defaults]


def _kind_of(value: Value) -> type:
    if isinstance(value, Socket) and value.raw.type == "SHADER":
        return type(SHADER)
    return tuple if _is_vector(value) else float


def outputs(values: Mapping[str, Value], colours: Sequence[str] = ()) -> None:
    for name, value in values.items():
        _declare("OUTPUT", name, _SOCKET_TYPES[list if name in colours else _kind_of(value)])
    Node("NodeGroupOutput", named=values)


def ensure_nodes(block: Any) -> None:
    """Before Blender 5, a new material or world has none."""
    if block.node_tree is None:
        with warnings.catch_warnings(action="ignore"):
            block.use_nodes = True


def new_group(name: str) -> Any:
    return bpy.data.node_groups.new(name, "ShaderNodeTree")
