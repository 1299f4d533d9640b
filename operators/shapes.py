"""The list of shapes."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty

from ..core.base.errors import KarstError
from ..core.base.steps import Steps
from ..core.settings.shapes import CURVE_MODES, PAD_APRON
from ..scene.common import change_tracking
from ..scene.properties.active import active_object, required_object
from ..scene.properties.shapes import active_shape, shaping_objects
from .common.base import TerrainOperator, active_live_terrain, direction_property, move_item
from .common.progress import ProgressOperator

ROUGH_TUNNEL = {"roughness": 1.0, "variation": 0.5}  # how one starts in the interface
MODE_ITEMS = [
    ("project", "Project Mesh", "Lay the ground on the mesh, as seen from above", "MOD_SHRINKWRAP", 0),
    ("pad", "Level Pad", "Level the ground under the mesh, at its base", "HOME", 1),
    ("add", "Add Mesh", "Make ground of the mesh: arches and cliffs", "SELECT_EXTEND", 2),
    ("subtract", "Subtract Mesh", "Cut the mesh out of the ground: rooms and caves", "SELECT_SUBTRACT", 3),
    ("road", "Road", "Level a road along the curve", "CURVE_PATH", 4),
    ("river", "River", "Cut a river bed under the curve", "MOD_OCEAN", 5),
    ("tunnel", "Tunnel", "Bore a tunnel along the curve", "MESH_CYLINDER", 6),
]


class KARST_OT_add_shape(ProgressOperator):
    """Let the selected meshes or curves shape the ground"""

    bl_idname = "karst.add_shape"
    bl_label = "Add Shape"
    mode: EnumProperty(name="Mode", description="What they do to the ground", items=MODE_ITEMS)
    use_collection: BoolProperty(
        name="Whole Collection", description="Make one shape of the active collection, in place of the selection"
    )
    wire: BoolProperty(name="Show as Wire", description="Draw them as wire, and hide them from renders", default=True)
    drape: BoolProperty(
        name="Drape",
        description="Lay a road or a river on the ground, whatever the curve's own heights",
        options={"SKIP_SAVE"},
    )
    rough: BoolProperty(
        name="Rough", description="Give a tunnel rocky walls and a width that varies", options={"SKIP_SAVE"}
    )
    apron: FloatProperty(
        name="Apron", description="Level ground around a pad", min=0, max=500, unit="LENGTH", options={"SKIP_SAVE"}
    )

    def invoke(self, context: Any, _event: Any) -> set[str]:
        """Only here are Drape, Rough and an apron on by default, so that scripts give the ground that they gave."""
        if not self.properties.is_property_set("drape"):
            self.drape = self.mode in ("road", "river")
        if not self.properties.is_property_set("rough"):
            self.rough = self.mode == "tunnel"
        if not self.properties.is_property_set("apron") and self.mode == "pad":
            self.apron = PAD_APRON
        return self.execute(context)

    def steps(self, context: Any) -> Steps[None]:
        from ..scene.api.shapes import adding_shape, usual_layer
        from ..scene.storage.shape_list import remove_item

        live = active_live_terrain(context)
        added = []
        sources = [context.collection] if self.use_collection else shaping_objects(context.selected_objects)
        if not sources:
            raise KarstError(f"Select a {'curve' if self.mode in CURVE_MODES else 'mesh'} to shape the ground with.")
        # A building is still wanted in renders.
        options: dict[str, Any] = {"side": "base", "apron": self.apron} if self.mode == "pad" else {"mode": self.mode}
        is_draped = self.drape and self.mode in CURVE_MODES
        if is_draped:
            options |= {"drape": True, "layer": usual_layer(live.state.object, self.mode)}
        if self.rough and self.mode == "tunnel":
            options |= ROUGH_TUNNEL
        shapes = live.state.object.karst.shapes
        try:
            for source in sources:
                added.append((yield from adding_shape(live, source, **options)).key)
        except (KarstError, GeneratorExit):
            for _ in added:
                remove_item(live.state.object, shapes[-1])
            raise
        if self.wire and self.mode != "pad":
            for item in shapes[-len(added) :]:
                item.wire = True
        if self.mode in CURVE_MODES and (is_draped or self.rough) and not self.use_collection:
            for source in sources:
                source.show_in_front = True


class _ShapeOperator(TerrainOperator):
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        obj = active_object(context)
        return obj is not None and active_shape(obj) is not None


class KARST_OT_set_shape_mode(_ShapeOperator):
    """Change what the source does to the ground"""

    bl_idname = "karst.set_shape_mode"
    bl_label = "Set Shape Mode"
    mode: EnumProperty(name="Mode", description="What it does to the ground", items=MODE_ITEMS)

    def run(self, context: Any) -> None:
        item = active_shape(required_object(context))
        if self.mode == "pad":
            item.mode, item.side = "project", "base"
        else:
            item.mode, item.side = self.mode, "top" if item.side == "base" else item.side


class KARST_OT_remove_shape(_ShapeOperator):
    """Take the shape out of the list. Its source stays in the scene"""

    bl_idname = "karst.remove_shape"
    bl_label = "Remove Shape"

    def run(self, context: Any) -> None:
        from ..scene.storage.shape_list import remove_item

        obj = required_object(context)
        remove_item(obj, active_shape(obj))


class KARST_OT_move_shape(_ShapeOperator):
    """Change the order. Shapes further down the list act later"""

    bl_idname = "karst.move_shape"
    bl_label = "Move Shape"
    direction: direction_property()

    def run(self, context: Any) -> None:
        obj = required_object(context)
        settings = obj.karst
        settings.active_shape = move_item(settings.shapes, settings.active_shape, self.direction)
        change_tracking.settings_changed(obj)


class KARST_OT_update_shape(_ShapeOperator, ProgressOperator):
    """Make the shape again from its source and the ground, as they are now"""

    bl_idname = "karst.update_shape"
    bl_label = "Fit Again"

    def steps(self, context: Any) -> Steps[None]:
        live = active_live_terrain(context)
        live.catch_up()
        yield from live.shapes.updating(active_shape(required_object(context)))


class KARST_OT_apply_shape(_ShapeOperator, ProgressOperator):
    """Turn the shape into ordinary edits, and take it out of the list"""

    bl_idname = "karst.apply_shape"
    bl_label = "Turn into Sculpting"

    def steps(self, context: Any) -> Steps[None]:
        from ..scene.api.applying import applying

        yield from applying(active_live_terrain(context), active_shape(required_object(context)))


CLASSES = (
    KARST_OT_add_shape,
    KARST_OT_set_shape_mode,
    KARST_OT_remove_shape,
    KARST_OT_move_shape,
    KARST_OT_update_shape,
    KARST_OT_apply_shape,
)
