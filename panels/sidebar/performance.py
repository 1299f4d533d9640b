"""How much terrain is shown, and how it arrives."""

from typing import Any

from ...operators.widgets.fields import draw_message, greyed
from ...shaders.dither import CURVE_NODE, can_fade, existing_clip
from ..base import Panel, draw_properties, section


class KARST_PT_performance(Panel):
    bl_label = "Performance"

    def show(self, layout: Any, obj: Any) -> None:
        settings = obj.karst
        draw_properties(layout, settings, ("split_factor", "view_distance"))
        draw_properties(layout, settings.scatter, "viewport_instances")
        draw_properties(layout, settings, "voxel_size", "backend")
        if body := section(layout, "Streaming"):
            draw_properties(body, settings, "viewer")
            draw_properties(greyed(body, settings.viewer != "object"), settings, "viewer_object")
            runs = (
                ("smooth_shading", "lod_tint"),
                "sharp_crests",
                ("lod_levels", "chunk_cells", "surface_offset"),
                ("move_threshold", "swap_linger"),
                ("upload_budget", "upload_count"),
                "workers",
            )
            draw_properties(body, settings, *runs)
        if body := section(layout, "Fades"):
            draw_properties(body, settings, "fade_time", "edge_fade")
            if (clip := existing_clip()) and CURVE_NODE in clip.nodes:
                body.template_curve_mapping(clip.nodes[CURVE_NODE], "mapping")
            if settings.material and not can_fade(settings.material):
                draw_message(body, f"Chunks switch at once: {settings.material.name} has no Karst Dither Clip group.")
        if body := section(layout, "GPU"):
            draw_properties(
                greyed(body, settings.backend == "cpu"), settings, ("gpu_jobs", "gpu_memory"), "software_gpu"
            )
