"""Keeping EEVEE usable on a machine without a graphics card.

Mesa's software renderer filters anisotropically by walking over texels, which makes a frame of
terrain take minutes, not seconds. There, the filter is off while a render runs.
"""

import sys
from pathlib import Path
from typing import Any

import bpy

_suspended: list[tuple[Any, str]] = []


def _has_no_card() -> bool:
    devices = Path("/dev")
    return sys.platform == "linux" and not any(any(devices.glob(each)) for each in ("dri/render*", "nvidia*", "dxg"))


def suspend_anisotropy(scene: Any) -> None:
    if not _suspended and "EEVEE" in scene.render.engine and _has_no_card():
        owner = scene.render if hasattr(scene.render, "anisotropic_filter") else bpy.context.preferences.system
        _suspended.append((owner, owner.anisotropic_filter))
        owner.anisotropic_filter = "FILTER_0"


def restore_anisotropy() -> None:
    if _suspended:
        owner, before = _suspended.pop()
        owner.anisotropic_filter = before
