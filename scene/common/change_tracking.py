"""How a changed property reaches the code that acts on it, without importing that code."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

_revisions: Counter[int] = Counter()
_EVERY = -1
_activity: Counter[int] = Counter()
_quiet = 0


def revision(obj: Any = None) -> int:
    """A number that changes whenever a terrain's settings may have."""
    return _revisions[_EVERY] + (_revisions[obj.session_uid] if obj else 0)


def settings_changed(obj: Any = None) -> None:
    _revisions[obj.session_uid if obj else _EVERY] += 1


def activity(block: Any = None) -> int:
    """A number that changes whenever Blender evaluates an object anew, or without one, anything."""
    return _activity[block.session_uid if block else _EVERY]


def object_evaluated(block: Any) -> None:
    _activity[block.session_uid] += 1
    _activity[_EVERY] += 1


def on_setting(group: Any, _context: Any) -> None:
    settings_changed(group.id_data)


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Set many palette properties without rebuilding the shaders for each."""
    global _quiet
    _quiet += 1
    try:
        yield
    finally:
        _quiet -= 1


def is_quiet() -> bool:
    return _quiet > 0
