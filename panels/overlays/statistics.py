"""The summary of a terrain's statistics, in a corner of the viewport."""

from typing import Any

import blf
import bpy

from ...scene.properties.active import active_object
from ...scene.runtime import registry

Rows = dict[str, str]


def megabytes(size: int) -> str:
    return f"{size / 2**20:,.1f} MB"


def summary(stats: dict[str, Any]) -> Rows:
    rows = {
        "Triangles": f"{stats['triangles']:,}",
        "Chunks": f"{stats['chunks']:,} in {stats['objects']} objects",
        "Instances": f"{stats['instances']:,} in {stats['scatter_objects']} objects",
        "Tick": f"{stats['tick_ms']:.1f} ms, peak {stats['peak_tick_ms']:.1f}",
        "Workers": f"{stats['worker_ms_per_second']:,.0f} ms/s",
        "Builds": f"{stats['builds_per_second']:,.0f}/s, {stats['mean_build_ms']:.1f} ms each",
        "Queue": f"{stats['queue']}",
        "RAM": megabytes(sum(stats["memory"].values())),
    }
    return rows | (
        {"GPU": f"{stats['gpu_ms']:.1f} ms, {megabytes(stats['gpu_memory'])}"} if stats["gpu_memory"] else {}
    )


def draw() -> None:
    context = bpy.context
    obj = active_object(context) if registry.running and context.space_data.overlay.show_overlays else None
    if obj and obj.karst.show_statistics and (live := registry.running.get(obj.session_uid)):
        scale = context.preferences.system.ui_scale
        left = 12 * scale + sum(region.width for region in context.area.regions if region.type == "TOOLS")
        blf.size(0, 11 * scale)
        blf.color(0, 1, 1, 1, 1)
        blf.enable(0, blf.SHADOW)
        blf.shadow(0, 6, 0, 0, 0, 1)
        for line, row in enumerate(reversed(summary(live.stats()).items())):
            for column, text in enumerate(row):
                blf.position(0, left + 70 * scale * column, (50 + 17 * line) * scale, 0)
                blf.draw(0, text)
        blf.disable(0, blf.SHADOW)
