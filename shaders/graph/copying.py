"""Making a node group by copying one of the same structure.

Blender looks at every tree in the file after each change to a node. Building a group takes a thousand such
changes, and copying one takes a few dozen.
"""

import contextlib
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import bpy

from .library import has_lost_a_group
from .nodes import building


class _Original(NamedTuple):
    uid: int
    nodes: int
    callers: dict[str, int]  # which of its parts each of these nodes calls


# Only what this run of Blender has built is copied, since a group in a file may be another version's.
_originals: dict[Hashable, _Original] = {}


def build_original(group: Any, structure: Hashable, parts: Sequence[Any], make_nodes: Callable[[], None]) -> None:
    """Build a group in place. Groups of one structure differ only in their knobs, and in the parts that they call."""
    with building(group):
        make_nodes()
    calls = [node for node in group.nodes if node.type == "GROUP" and node.node_tree in parts]
    callers = {node.name: parts.index(node.node_tree) for node in calls}
    _originals[structure] = _Original(group.session_uid, len(group.nodes), callers)


@contextlib.contextmanager
def _without_outputs(group: Any) -> Iterator[None]:
    """A change that cannot reach an output is not passed on to the other trees."""
    output = next(node for node in group.nodes if node.type == "GROUP_OUTPUT")
    links = [link for link in group.links if link.to_node == output]
    ends = [(link.from_socket, link.to_socket) for link in links]
    for link in links:
        group.links.remove(link)
    yield
    for source, target in ends:
        group.links.new(source, target)


def copy_original(structure: Hashable, parts: Sequence[Any], is_current: Callable[[Any], bool]) -> Any:
    """A copy that calls these parts, or None where there is no sound original."""
    original = _originals.get(structure)
    group = original and next((each for each in bpy.data.node_groups if each.session_uid == original.uid), None)
    if not (original and group and is_current(group)) or len(group.nodes) != original.nodes:
        return None
    if has_lost_a_group(group) or any(name not in group.nodes for name in original.callers):
        return None
    copy = group.copy()
    if not original.callers:
        return copy
    with _without_outputs(copy):
        for name, part in original.callers.items():
            if copy.nodes[name].node_tree != parts[part]:
                copy.nodes[name].node_tree = parts[part]
    return copy
