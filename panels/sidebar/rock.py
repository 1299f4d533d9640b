"""The beds and joints of the rock."""

from typing import Any

from ..base import Panel, draw_mask_toggle, draw_properties, section


class KARST_PT_rock(Panel):
    bl_label = "Cliffs and Rock"
    bl_parent_id = "KARST_PT_landscape"

    def show(self, layout: Any, obj: Any) -> None:
        land = obj.karst.landscape
        draw_properties(layout, land.bedrock, ("cliffs", "crags", "ledges", "blocks"), ("bands", "stains"))
        drained = layout.column()
        drained.active = land.drainage.enabled
        drained.prop(land.bedrock, "hardness")
        if body := section(layout, "Beds and Joints"):
            beds = "thickness", ("dip", "dip_direction"), ("folding", "fold_scale")
            draw_properties(body, land.bedrock, *beds, ("joint_spacing", "joint_angle"), "seed")
            draw_mask_toggle(body, obj, "hardness", "Show Hard Beds")
