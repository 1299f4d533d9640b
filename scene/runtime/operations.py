"""The long operators that are under way. Blender cancels none when their add-on is disabled."""

from collections.abc import Callable

under_way: list[Callable[[], None]] = []  # what cancels each


def cancel_all() -> None:
    for cancel in list(under_way):
        cancel()
