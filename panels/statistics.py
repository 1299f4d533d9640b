"""A terrain's statistics, in the sidebar and over the viewport."""

from typing import Any

import blf
import bpy

from ..scene.properties.active import active_object
from ..scene.runtime import registry
from .base import Panel, section

Rows = dict[str, str]
_overlay: list[Any] = []


def _megabytes(size: int) -> str:
    return f"{size / 2**20:,.1f} MB"


def _summary(stats: dict[str, Any]) -> Rows:
    rows = {
        "Triangles": f"{stats['triangles']:,}",
        "Chunks": f"{stats['chunks']:,} in {stats['objects']} objects",
        "Instances": f"{stats['instances']:,} in {stats['scatter_objects']} objects",
        "Tick": f"{stats['tick_ms']:.1f} ms, peak {stats['peak_tick_ms']:.1f}",
        "Workers": f"{stats['worker_ms_per_second']:,.0f} ms/s",
        "Builds": f"{stats['builds_per_second']:,.0f}/s, {stats['mean_build_ms']:.1f} ms each",
        "Queue": f"{stats['queue']}",
        "RAM": _megabytes(sum(stats["memory"].values())),
    }
    return rows | (
        {"GPU": f"{stats['gpu_ms']:.1f} ms, {_megabytes(stats['gpu_memory'])}"} if stats["gpu_memory"] else {}
    )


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
            _draw_rows(layout, _summary(stats))
            if body := section(layout, "Chunks and Triangles"):
                triangles = stats["triangles_per_lod"]
                _draw_rows(
                    body,
                    {f"LOD {lod}": f"{n:,} / {triangles.get(lod, 0):,}" for lod, n in stats["chunks_per_lod"].items()},
                )
            if body := section(layout, "RAM"):
                _draw_rows(
                    body, {name.replace("_", " ").title(): _megabytes(size) for name, size in stats["memory"].items()}
                )


def _draw_overlay() -> None:
    context = bpy.context
    obj = active_object(context) if registry.running and context.space_data.overlay.show_overlays else None
    if obj and obj.karst.show_statistics and (live := registry.running.get(obj.session_uid)):
        scale = context.preferences.system.ui_scale
        left = 12 * scale + sum(region.width for region in context.area.regions if region.type == "TOOLS")
        blf.size(0, 11 * scale)
        blf.color(0, 1, 1, 1, 1)
        blf.enable(0, blf.SHADOW)
        blf.shadow(0, 6, 0, 0, 0, 1)
        for line, row in enumerate(reversed(_summary(live.stats()).items())):
            for column, text in enumerate(row):
                blf.position(0, left + 70 * scale * column, (50 + 17 * line) * scale, 0)
                blf.draw(0, text)
        blf.disable(0, blf.SHADOW)


def register() -> None:
    _overlay.append(bpy.types.SpaceView3D.draw_handler_add(_draw_overlay, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_overlay.pop(), "WINDOW")
