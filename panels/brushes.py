"""The Sculpt and Paint panel."""

from typing import Any

from .base import Panel


class KARST_PT_sculpt(Panel):
    bl_label = "Sculpt and Paint"

    def show(self, layout: Any, obj: Any) -> None:
        pass
