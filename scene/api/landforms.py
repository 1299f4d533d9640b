"""Adding a landform as the interface does: with sizes and settings that suit its kind."""

import secrets
from typing import Any

import bpy

from ...core.base.errors import KarstError
from ...core.settings.landforms import CURVE_KINDS, MOST_LANDFORMS, Landform
from ..common import change_tracking
from ..common.curves import bezier_curve
from ..common.linking import check_editable
from ..properties.landforms import choose_landform
from ..storage.landform_list import add_item

_HEIGHT_PER_RADIUS = {
    "mountain": 0.55,
    "ridge": 0.6,
    "canyon": 0.45,
    "plateau": 0.2,
    "basin": 0.16,
    "volcano": 0.45,
    "crater": 0.2,
    "dunes": 0.025,
    "terraces": 0.2,
    "noise": 0.15,
    "stamp": 0.5,
    "towers": 0.32,  # these two give some six across
    "dolines": 0.07,
}
_UPLIFT_KINDS = "mountain", "ridge", "basin", "noise"  # drainage would erode the others beyond recognition
_CURVE_WIDTH = 0.55
_CURVE_POINTS = (-2.4, -0.3, 0), (0, 0.35, 0), (2.4, -0.3, 0)  # in radii


def place_landform(terrain: Any, kind: str, place: Any, radius: float, rotation: float = 0, image: Any = None) -> Any:
    """The new entry, whose object is selected. `place` is in the terrain's space."""
    check_editable(terrain)
    items = terrain.karst.landscape.landforms
    if len(items) >= MOST_LANDFORMS:
        raise KarstError(f"{terrain.name} has {MOST_LANDFORMS:,} landforms, which is the limit; remove one first.")
    is_curve = kind in CURVE_KINDS
    radius = max(radius * _CURVE_WIDTH, 1) if is_curve else radius
    height = min(radius * _HEIGHT_PER_RADIUS[kind], 4000)
    form = Landform(
        kind,
        center=place,
        radius=radius,
        height=height,
        base=place[2],
        rotation=rotation,
        seed=secrets.randbelow(1000),
        step_height=max(height / 5, 0.5),
        after_drainage=kind not in _UPLIFT_KINDS,
        image=image,
    )
    item = add_item(terrain, form, bezier_curve(kind.title(), _CURVE_POINTS) if is_curve else None)
    change_tracking.settings_changed(terrain)
    bpy.context.view_layer.update()
    choose_landform(terrain, len(items) - 1)
    return item
