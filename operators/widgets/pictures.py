"""Pictures in panels and dialogs: those that Karst comes with, those that it draws, and buttons that show one."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy.utils.previews

if TYPE_CHECKING:
    from ...core.base.arrays import Array

_FOLDER = Path(__file__).resolve().parents[2] / "panels" / "icons"
_GAMMA = 2.2


class _Pictures:
    def __init__(self) -> None:
        self._previews: Any = None
        self._drawn: dict[str, Array] = {}

    @property
    def previews(self) -> Any:
        if self._previews is None:
            self._previews = bpy.utils.previews.new()
        return self._previews

    def of_file(self, name: str) -> int:
        """The icon of a file in Karst's folder of icons."""
        if name not in self.previews:
            self.previews.load(name, str(_FOLDER / name), "IMAGE")
        return int(self.previews[name].icon_id)

    def of_array(self, name: str, colours: "Array | None") -> int:
        """The icon of linear [row, column, RGB], with the bottom row first. A name keeps its last picture only."""
        if colours is None:
            return 0
        preview = self.previews.get(name) or self.previews.new(name)
        if self._drawn.get(name) is not colours:
            import numpy as np

            self._drawn[name] = colours
            pixels = np.dstack([colours.clip(0, 1) ** (1 / _GAMMA), np.ones(colours.shape[:2])])
            preview.image_size = colours.shape[1], colours.shape[0]
            preview.image_pixels_float.foreach_set(pixels.astype(np.float32).reshape(-1))
        return int(preview.icon_id)

    def close(self) -> None:
        if self._previews is not None:
            bpy.utils.previews.remove(self._previews)
        self._previews = None
        self._drawn.clear()


pictures = _Pictures()


def draw_picture_button(layout: Any, icon: int, height: float, caption: str, button: Callable[..., Any]) -> None:
    """A picture over its caption, either of which can be clicked. `button(layout, text=...)` draws the button.

    Blender's buttons show only small icons. So an unseen one is given no room, and overflows onto the picture.
    """
    column = layout.column(align=True)
    no_room = column.column()
    no_room.ui_units_y = 0.001
    unseen = no_room.column()
    unseen.scale_y, unseen.emboss = height, "NONE"
    button(unseen, text="")
    picture = column.column()
    picture.ui_units_y = height
    picture.template_icon(icon, scale=height)
    if caption:
        button(column.row(), text=caption, translate=False)
