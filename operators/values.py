"""A button that sets a number, for the settings that the interface shows as something else."""

from typing import Any

from bpy.props import StringProperty

from .base import Operator

OWNER = "karst_owner"  # the member of the context that holds the property


class KARST_OT_set_value(Operator):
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

    def run(self, context: Any) -> None:
        owner = getattr(context, OWNER)
        is_whole = owner.bl_rna.properties[self.name].type == "INT"
        setattr(owner, self.name, round(float(self.value)) if is_whole else float(self.value))


CLASSES = (KARST_OT_set_value,)
