"""A button that sets a number, for the settings that the interface shows as something else."""

from typing import Any

import bpy
from bpy.props import StringProperty

OWNER = "karst_owner"  # the member of the context that holds the property


class KARST_OT_set_value(bpy.types.Operator):
    bl_idname = "karst.set_value"
    bl_label = "Change Setting"
    bl_options = {"UNDO", "INTERNAL"}
    name: StringProperty(name="Name", description="The property to set")
    value: StringProperty(name="Value", description="What it becomes. It is text, since a float cannot hold every seed")
    tip: StringProperty(name="Tooltip", description="What the button says of itself")

    @classmethod
    def description(cls, _context: Any, properties: Any) -> str:
        return str(properties.tip)

    @classmethod
    def poll(cls, context: Any) -> bool:
        owner = getattr(context, OWNER, None)
        return owner is not None and owner.id_data.library is None

    def execute(self, context: Any) -> set[str]:
        owner = getattr(context, OWNER)
        is_whole = owner.bl_rna.properties[self.name].type == "INT"
        setattr(owner, self.name, round(float(self.value)) if is_whole else float(self.value))
        # Undo leaves brush settings alone, so a step for one would only throw away what could be redone.
        return {"CANCELLED" if isinstance(owner.id_data, bpy.types.WindowManager) else "FINISHED"}


CLASSES = (KARST_OT_set_value,)
