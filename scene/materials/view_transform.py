"""The colour management that suits the sky."""

import contextlib
import math
from typing import Any

_TRANSFORM = "Khronos PBR Neutral"  # AgX, which is the default, turns a daylit sky grey
# That transform takes away the sheen that it expects of every surface, which turns the shade of matt ground black.
_BLACK_LEVEL = -0.018


def suit_view(view: Any, sky: Any) -> None:
    """Switch to the sky's view transform, unless the user has changed the colour management."""
    if (view.view_transform, view.look, view.use_curve_mapping) == ("AgX", "None", False):
        with contextlib.suppress(TypeError):  # a studio's own colour configuration may lack it
            view.view_transform, sky.earlier_transform = _TRANSFORM, "AgX"
            _lift_shade(view)


def restore_view(view: Any, sky: Any) -> None:
    """Undo `suit_view`, but keep what the user has changed since."""
    if not sky.earlier_transform:
        return
    if view.view_transform == _TRANSFORM:
        view.view_transform = sky.earlier_transform
    mapping = view.curve_mapping
    if mapping and all(math.isclose(level, _BLACK_LEVEL, abs_tol=1e-6) for level in mapping.black_level):
        _set_black_level(mapping, 0)
        view.use_curve_mapping &= not _is_neutral(mapping)


def follow_view(view: Any, sky: Any) -> None:
    """Under any other transform, the black level would turn caves and nights milky."""
    if view.view_transform != _TRANSFORM:
        restore_view(view, sky)


def _lift_shade(view: Any) -> None:
    view.use_curve_mapping = True
    if _is_neutral(view.curve_mapping):
        _set_black_level(view.curve_mapping, _BLACK_LEVEL)
    else:
        view.use_curve_mapping = False  # the user has drawn them, and turned them off


def _set_black_level(mapping: Any, level: float) -> None:
    mapping.black_level = level, level, level
    mapping.update()


def _is_neutral(mapping: Any) -> bool:
    points = {tuple(point.location) for curve in mapping.curves for point in curve.points}
    return points == {(0, 0), (1, 1)} and (*mapping.black_level, *mapping.white_level) == (0, 0, 0, 1, 1, 1)
