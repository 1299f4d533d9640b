"""Draws the pictures by which a stamp is chosen, into panels/icons."""

from pathlib import Path

import numpy as np
from PIL import Image

from karst.core.base.arrays import Array
from karst.core.heightmaps.stamps.generated import generated_stamp
from karst.core.heightmaps.stamps.names import STAMPS

_ICONS = Path(__file__).parents[1] / "panels" / "icons"
_SIZE = 128
_DRAWN = 4 * _SIZE
_LEVEL_COLOUR, _STEEP_COLOUR = np.array([150, 165, 110]), np.array([235, 220, 200])


def _on_a_disc(heights: Array) -> Image.Image:
    """Lit from the west and seen from the south. `heights` are in radii."""
    heights = np.asarray(Image.fromarray(heights.astype(np.float32)).resize((_DRAWN, _DRAWN))) * _DRAWN / 2
    south, east = np.gradient(heights)
    light = np.clip((0.75 * east - 0.25 * south + 0.6) / np.sqrt(1 + east**2 + south**2), 0, 1)
    steepness = np.clip(np.hypot(east, south) * 1.4, 0, 1)[..., None]
    colours = (_LEVEL_COLOUR + steepness * (_STEEP_COLOUR - _LEVEL_COLOUR)) * (0.25 + 0.85 * light[..., None])
    opaque = np.dstack([np.minimum(colours, 255), np.full(heights.shape, 255)]).astype(np.uint8)
    along = np.linspace(-1, 1, _DRAWN)
    front = _DRAWN * (0.5 + 0.33 * np.sqrt(1 - along**2))
    rows = np.arange(_DRAWN)[:, None]
    canvas: Array = np.zeros((_DRAWN, _DRAWN, 4), np.uint8)
    for row, y in enumerate(along):  # from the back, each strip hides what is behind it
        top = _DRAWN * (0.5 + 0.33 * y) - 0.95 * heights[row]
        covered = (rows >= top) & (rows < front) & (np.hypot(along, y) < 1)
        canvas = np.where(covered[..., None], opaque[row], canvas)
    return Image.fromarray(canvas)


def _as_a_file() -> Image.Image:
    """A height image, as an image editor shows it."""
    grey = Image.fromarray((255 * generated_stamp("massif") ** 0.7).astype(np.uint8)).convert("RGBA")
    picture = Image.new("RGBA", (_DRAWN, _DRAWN))
    side = _DRAWN * 5 // 8
    picture.paste(grey.resize((side, side)), ((_DRAWN - side) // 2,) * 2)
    return picture


def stamps() -> None:
    pictures = {name: _on_a_disc(generated_stamp(name) * stamp.proportion) for name, stamp in STAMPS.items()}
    for name, picture in (pictures | {"image": _as_a_file()}).items():
        picture.resize((_SIZE, _SIZE), Image.Resampling.LANCZOS).save(_ICONS / f"stamp_{name}.png", optimize=True)
