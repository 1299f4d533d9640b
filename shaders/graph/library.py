"""Node groups that every terrain in a file shares, and that users can add to their own materials."""

import functools
from collections.abc import Callable
from typing import Any

import bpy

from .nodes import building, new_group

_TAG = "karst_group"
_builders: dict[str, Callable[[], None]] = {}


def shared_group(name: str) -> Callable[[Callable[[], None]], Callable[[], Any]]:
    """Turn a function that makes nodes into one that finds its group, or else builds it."""

    def define(make_nodes: Callable[[], None]) -> Callable[[], Any]:
        _builders[name] = make_nodes

        @functools.wraps(make_nodes)
        def group() -> Any:
            tree = find_group(name)
            if tree is None:
                tree = new_group(name)
                tree[_TAG], tree.description = name, (make_nodes.__doc__ or "").partition("\n")[0]
                with building(tree):
                    make_nodes()
            return tree

        return group

    return define


def has_lost_a_group(tree: Any) -> bool:
    return any(node.type == "GROUP" and node.node_tree is None for node in tree.nodes)


def repair_shared_groups() -> None:
    for tree in list(bpy.data.node_groups):
        if (make_nodes := _builders.get(tree.get(_TAG))) and not tree.library and has_lost_a_group(tree):
            with building(tree):
                make_nodes()


def is_group(tree: Any, name: str) -> bool:
    return bool(tree.get(_TAG) == name)


def find_group(name: str) -> Any:
    return next((each for each in bpy.data.node_groups if is_group(each, name) and not each.library), None)


def trees_within(tree: Any) -> list[Any]:
    """A tree and every group that it uses, once each."""
    trees = [tree]
    for each in trees:
        for node in each.nodes:
            if node.type == "GROUP" and node.node_tree and node.node_tree not in trees:
                trees.append(node.node_tree)
    return trees
