"""Placing the cave network, its entrances and its chambers, and going to its mouths."""

from typing import Any

from bpy.props import EnumProperty, FloatProperty, FloatVectorProperty

from ..scene.common import cave_lighting
from ..scene.common.viewports import viewport_of
from ..scene.properties.active import required_object, select_only
from ..scene.properties.cave_places import PLACES, new_handle
from .common.base import TerrainOperator, active_live_terrain, check_not_compiling, required_viewport
from .common.clicking import ClickOperator
from .common.progress import ProgressOperator

_TIPS = {
    "chamber": "Click on the ground over it, in a cave, or on the section's cut face",
    "entrance": "Click on the ground where it opens",
}
_RADII = {"chamber": 14.0, "entrance": 5.0}


class KARST_OT_center_caves(TerrainOperator):
    """Turn the network on, and move its square"""

    bl_idname = "karst.center_caves"
    bl_label = "Center Caves"
    on: EnumProperty(
        name="On",
        description="Where the middle of the square goes",
        items=[("view", "View", "The ground in the middle of the view"), ("cursor", "3D Cursor", "The 3D cursor")],
    )

    def run(self, context: Any) -> None:
        check_not_compiling()
        from ..scene.api.caves import center_caves, looked_at

        terrain = required_object(context)
        if self.on == "view":
            center_caves(terrain, looked_at(active_live_terrain(context), viewport_of(context)))
        else:
            center_caves(terrain, terrain.matrix_world.inverted_safe() @ context.scene.cursor.location)
        terrain.karst.show_caves = True  # or nothing would seem to have happened


class KARST_OT_add_cave_place(ClickOperator):
    """Add an entrance or a chamber, which the network then reaches"""

    bl_idname = "karst.add_cave_place"
    bl_label = "Add to Caves"
    kind: EnumProperty(
        name="Kind", description="What to add", items=[(kind, kind.title(), tip) for kind, tip in _TIPS.items()]
    )
    location: FloatVectorProperty(
        name="Location", description="In the terrain's space", subtype="TRANSLATION", options={"SKIP_SAVE"}
    )
    radius: FloatProperty(
        name="Radius", description="Half its width", default=14, min=1, max=60, unit="LENGTH", options={"SKIP_SAVE"}
    )

    @classmethod
    def description(cls, _context: Any, properties: Any) -> str:
        return f"{_TIPS[properties.kind]}. The network joins it up. G moves it, S sizes it, and X removes it"

    def invoke(self, context: Any, _event: Any) -> set[str]:
        self._suit_radius()
        return self.await_click(context, _TIPS[self.kind])

    def _suit_radius(self) -> None:
        if not self.properties.is_property_set("radius"):
            self.radius = _RADII[self.kind]

    def take_click(self, context: Any, hit: Any) -> None:
        from ..scene.api.caves import chamber_floor

        self.location = hit.position
        if self.kind == "chamber":
            field = active_live_terrain(context).state.field
            self.location.z = chamber_floor(field, hit.position, hit.is_on_section, self.radius)

    def run(self, context: Any) -> None:
        from ..scene.api.caves import place_in_caves

        self._suit_radius()
        select_only(context, place_in_caves(required_object(context), self.kind, self.location, self.radius))


class KARST_OT_restore_place_objects(TerrainOperator):
    """Give an object to each entrance and chamber that has none, so that it can be moved with G and S"""

    bl_idname = "karst.restore_place_objects"
    bl_label = "Make Objects"
    bl_options = {"UNDO"}

    def run(self, context: Any) -> None:
        from ..scene.common.linking import check_editable

        terrain = required_object(context)
        check_editable(terrain)
        active_live_terrain(context).places.follow()
        for item in PLACES.entries_of(terrain):
            if PLACES.handle_of(item) is None:
                new_handle(item)


class KARST_OT_go_to_cave(ProgressOperator):
    """Put the view at the next mouth, looking in. This turns on Cave Lighting"""

    bl_idname = "karst.go_to_cave"
    bl_label = "Go to Cave"
    bl_options: set[str] = set()

    def run(self, context: Any) -> None:
        check_not_compiling()
        from ..scene.api.caves import go_to_mouth

        number, count = go_to_mouth(active_live_terrain(context), required_viewport(context))
        self.report({"INFO"}, f"Mouth {number} of {count}")


class KARST_OT_cave_lighting(TerrainOperator):
    """Set this viewport's lighting, cavity and clipping for the inside of a cave. Turning it off puts yours back"""

    bl_idname = "karst.cave_lighting"
    bl_label = "Cave Lighting"
    bl_options: set[str] = set()

    def run(self, context: Any) -> None:
        space = required_viewport(context).space
        if cave_lighting.has_cave_lighting(space):
            cave_lighting.stop_cave_lighting(space)
        else:
            cave_lighting.start_cave_lighting(space)


CLASSES = (
    KARST_OT_center_caves,
    KARST_OT_add_cave_place,
    KARST_OT_restore_place_objects,
    KARST_OT_go_to_cave,
    KARST_OT_cave_lighting,
)
