"""Datablocks that come from another file, and so cannot be changed."""

from typing import Any

from ...core.base.errors import KarstError


def is_linked(block: Any) -> bool:
    return bool(block.library or block.override_library)


def check_editable(obj: Any) -> None:
    if is_linked(obj):
        raise KarstError(f"{obj.name} is linked from another file; edit it there, or append it.")
