"""The two shapes that need no modelling: a pad to build on, and a chamber in the rock."""

from typing import TYPE_CHECKING, Any

from bpy.props import EnumProperty, FloatProperty, FloatVectorProperty

from ..scene.properties.active import select_only
from .common.base import active_live_terrain, is_in_object_mode
from .common.clicking import ClickOperator

if TYPE_CHECKING:
    from .common.picking import PickHit

_KINDS = {
    "pad": "Click on the ground to level a pad there. G, R and S then move, turn and size it",
    "chamber": "Click on the hill over a tunnel, or inside a cave, to hollow a chamber. G and S then move and size it",
}


class KARST_OT_place_shape(ClickOperator):
    bl_idname = "karst.place_shape"
    bl_label = "Place Shape"
    kind: EnumProperty(
        name="Kind", description="What to place", items=[(kind, kind.title(), tip) for kind, tip in _KINDS.items()]
    )
    size: FloatProperty(name="Size", description="Its width", default=30, min=2, max=500, step=100, unit="LENGTH")
    location: FloatVectorProperty(name="Location", description="In the terrain's space", subtype="TRANSLATION")

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and is_in_object_mode(cls, context)

    @classmethod
    def description(cls, _context: Any, properties: Any) -> str:
        return _KINDS[properties.kind]

    def invoke(self, context: Any, _event: Any) -> set[str]:
        return self.await_click(context, _KINDS[self.kind].partition(". ")[0])

    def take_click(self, _context: Any, hit: "PickHit") -> None:
        self.location = hit.position

    def run(self, context: Any) -> None:
        from ..scene.api.placed_shapes import place_chamber, place_pad

        place = place_pad if self.kind == "pad" else place_chamber
        select_only(context, place(active_live_terrain(context), self.location[:], self.size).object)


CLASSES = (KARST_OT_place_shape,)
