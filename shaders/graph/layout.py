"""Arranging a node tree so that it reads from left to right."""

from typing import Any

_GAP_X, _GAP_Y, _ROW = 60, 30, 22


def _height(node: Any) -> float:
    sockets = [each for each in (*node.inputs, *node.outputs) if each.enabled and not each.hide]
    typed_in = sum(
        each.type == "VECTOR" and not (each.is_linked or each.is_output or each.hide_value) for each in sockets
    )
    extra = {"TEX_IMAGE": 200, "CURVE_FLOAT": 260, "RGB": 150, "MAP_RANGE": 60, "VECT_TRANSFORM": 50}.get(node.type, 0)
    return float(90 + extra + _ROW * (len(sockets) + 3 * typed_in))


def lay_out(tree: Any) -> None:
    """Each node goes one column left of its nearest reader, in the order of its readers."""
    readers: dict[str, list[str]] = {node.name: [] for node in tree.nodes}
    for link in tree.links:
        readers[link.from_node.name].append(link.to_node.name)
    depths: dict[str, int] = {}
    columns: dict[int, list[Any]] = {}
    for node in reversed(tree.nodes[:]):  # a node is always made before its readers
        depths[node.name] = 1 + max((depths[name] for name in readers[node.name]), default=-1)
        columns.setdefault(depths[node.name], []).insert(0, node)
    levels: dict[str, float] = {}
    places = {}
    x = 0.0
    for depth in sorted(columns):
        nodes = sorted(columns[depth], key=lambda node: -max((levels[name] for name in readers[node.name]), default=0))
        heights = [_height(node) + _GAP_Y for node in nodes]
        x -= max(node.width for node in nodes) + _GAP_X
        y = sum(heights) / 2
        for node, height in zip(nodes, heights, strict=True):
            places[node.name] = x, y
            levels[node.name] = y
            y -= height
    # Setting them one by one would update the tree each time.
    tree.nodes.foreach_set("location", [value for node in tree.nodes for value in places[node.name]])
    tree.nodes.foreach_set("select", [False] * len(places))
