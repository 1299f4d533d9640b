"""Draws each kind of landform, lit and seen from the south: the icons, and a sheet for the manual."""

import numpy as np
from PIL import Image
from sheets import DOCS, save_sheet

import karst
from karst.core.base.arrays import Array
from karst.core.settings.landforms import LANDFORM_KINDS

_ICONS = DOCS.parent / "panels" / "icons"
_SIZE = 128
_DRAWN = 4 * _SIZE
_HALF = 1150  # metres
_HEIGHTS = {
    "mountain": 750,
    "ridge": 450,
    "volcano": 650,
    "dunes": 75,
    "noise": 260,
    "stamp": 600,
    "towers": 480,
    "dolines": 115,
}
_LOW_COLOUR, _HIGH_COLOUR = np.array([150, 160, 110]), np.array([245, 225, 195])


def _heights(kind: str) -> Array:
    # A stamp can be anything, so it is shown as an image that is plainly one.
    down, across = np.abs(np.mgrid[-1:1:65j, -1:1:65j])
    image = np.floor(np.clip(4.6 * (1 - np.maximum(down, across) / 0.7), 0, 4)) if kind == "stamp" else None
    form = karst.Landform(kind, radius=900, height=_HEIGHTS.get(kind, 300), step_height=75, seed=2, image=image)
    along = np.linspace(-_HALF, _HALF, _DRAWN)
    points = np.dstack(np.meshgrid(along, along[::-1])).reshape(-1, 2)
    return karst.World(karst.Landscape(landforms=(form,))).height(points).reshape(_DRAWN, _DRAWN)


def _picture(heights: Array) -> Image.Image:
    cell = 2 * _HALF / _DRAWN
    south, east = np.gradient(heights, cell)
    light = np.clip((0.75 * east - 0.25 * south + 0.6) / np.sqrt(1 + east**2 + south**2), 0, 1)
    share = ((heights - heights.min()) / np.ptp(heights))[..., None]
    colours = (_LOW_COLOUR + share * (_HIGH_COLOUR - _LOW_COLOUR)) * (0.3 + 0.8 * light[..., None])
    tops = _DRAWN * 0.24 + 0.62 * np.arange(_DRAWN)[:, None] - 0.8 * heights / cell
    canvas: Array = np.zeros((_DRAWN, _DRAWN, 4), np.uint8)
    rows = np.arange(_DRAWN)[:, None]
    for row in range(_DRAWN):  # from the back, each strip hides what is behind it
        opaque = np.column_stack([np.minimum(colours[row], 255), np.full(_DRAWN, 255)]).astype(np.uint8)
        covered = (rows >= tops[row]) & (rows < _DRAWN * 0.88)
        canvas = np.where(covered[..., None], opaque, canvas)
    return Image.fromarray(canvas)


def landforms() -> None:
    cells = []
    for kind in LANDFORM_KINDS:
        picture = _picture(_heights(kind))
        picture.resize((_SIZE, _SIZE), Image.Resampling.LANCZOS).save(_ICONS / f"{kind}.png", optimize=True)
        on_white = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB").reduce(2)
        if kind != "stamp":  # which has no look of its own
            cells.append(np.pad(np.asarray(on_white)[58:228], ((0, 0), (3, 3), (0, 0)), constant_values=255))
    save_sheet("landforms", 6, cells)
