"""How a changed property reaches the code that acts on it, without importing that code."""

import contextlib
import itertools
from collections import Counter
from collections.abc import Iterator
from typing import Any

_revisions: Counter[int] = Counter()
_EVERY = -1
_evaluations = 0
_evaluated: dict[int, int] = {}  # the last evaluation of each object, oldest first
_reshaped: dict[int, int] = {}
SCENE_CONTENTS = 0  # stands for the scenes and collections: what they hold, and what is enabled
_quiet = 0


def revision(obj: Any = None) -> int:
    """A number that changes whenever a terrain's settings may have."""
    return _revisions[_EVERY] + (_revisions[obj.session_uid] if obj else 0)


def settings_changed(obj: Any = None) -> None:
    _revisions[obj.session_uid if obj else _EVERY] += 1


def activity(obj: Any = None) -> int:
    """A number that grows whenever Blender evaluates an object anew, or without one, anything."""
    return _evaluated.get(obj.session_uid, 0) if obj else _evaluations


def geometry_activity(obj: Any) -> int:
    """The same, for its geometry alone."""
    return _reshaped.get(obj.session_uid, 0)


def note_evaluation(uid: int, of_geometry: bool = False) -> None:
    global _evaluations
    _evaluations += 1
    if of_geometry:
        _reshaped[uid] = _evaluations
    _evaluated.pop(uid, None)
    _evaluated[uid] = _evaluations


def evaluated_since(before: int) -> list[int]:
    """The `session_uid` of each object that has been evaluated since `activity()` gave this."""
    return list(itertools.takewhile(lambda uid: _evaluated[uid] > before, reversed(_evaluated)))


def on_setting(group: Any, _context: Any) -> None:
    settings_changed(group.id_data)


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Set properties without their side effects: rebuilding shaders, or moving handles."""
    global _quiet
    _quiet += 1
    try:
        yield
    finally:
        _quiet -= 1


def is_quiet() -> bool:
    return _quiet > 0
