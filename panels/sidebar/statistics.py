"""A terrain's statistics."""

from typing import Any

from ...scene.runtime import registry
from ..base import Panel, section
from ..overlays.statistics import Rows, megabytes, summary


def _draw_rows(layout: Any, rows: Rows) -> None:
    column = layout.column(align=True)
    for name, value in rows.items():
        row = column.split(factor=0.38)
        row.label(text=name)
        row.label(text=value)


class KARST_PT_statistics(Panel):
    bl_label = "Statistics"
    bl_parent_id = "KARST_PT_performance"

    def show(self, layout: Any, obj: Any) -> None:
        layout.prop(obj.karst, "show_statistics")
        if live := registry.running.get(obj.session_uid):
            stats = live.stats()
            _draw_rows(layout, summary(stats))
            if body := section(layout, "Chunks and Triangles"):
                triangles = stats["triangles_per_lod"]
                _draw_rows(
                    body,
                    {f"LOD {lod}": f"{n:,} / {triangles.get(lod, 0):,}" for lod, n in stats["chunks_per_lod"].items()},
                )
            if body := section(layout, "RAM"):
                _draw_rows(
                    body, {name.replace("_", " ").title(): megabytes(size) for name, size in stats["memory"].items()}
                )
