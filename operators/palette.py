"""Editing the list of palette layers."""

import os
from typing import Any

import bpy

from ..core.base.errors import printable
from ..core.base.steps import Steps
from ..core.chunks.style import MAX_BLENDED
from ..scene.materials import palette
from ..scene.materials.map_names import IMAGE_SUFFIXES
from ..scene.materials.materials import Materials
from ..scene.properties.active import required_object
from .common.base import (
    TerrainOperator,
    active_live_terrain,
    choose_file,
    direction_property,
    file_filter,
    move_item,
    path_property,
)
from .common.progress import LongOperator


class KARST_OT_add_layer(TerrainOperator):
    """Add an empty layer to the palette"""

    bl_idname = "karst.add_layer"
    bl_label = "Add Layer"

    def run(self, context: Any) -> None:
        palette.add_layer(required_object(context), tint=(0.5, 0.5, 0.5))


class KARST_OT_add_layer_from_folder(LongOperator, TerrainOperator):
    """Add a layer from a texture set: choose its folder, its zip, or one of its images"""

    bl_idname = "karst.add_layer_from_folder"
    bl_label = "Add Layer from Folder"
    bl_options = {"UNDO"}
    directory: path_property("DIR_PATH")
    filepath: path_property()
    filter_glob: file_filter(".zip", *IMAGE_SUFFIXES)

    def invoke(self, context: Any, _event: Any) -> set[str]:
        return choose_file(self, context)

    def chosen_path(self) -> str:
        file, folder = bpy.path.abspath(self.filepath), bpy.path.abspath(self.directory)
        # The file browser may still hold the name of a file in a folder that it has left.
        return folder if folder and not os.path.exists(file) else file

    def steps(self, context: Any) -> Steps[None]:
        from ..scene.api.texture_sets import adding_layer

        layer = yield from adding_layer(required_object(context), self.chosen_path())
        self.report({"INFO"}, printable(f"Added {layer.name}: {palette.describe_maps(layer)}"))
        if missing := palette.missing_images(layer):
            self.report({"WARNING"}, f"Cannot read {', '.join(missing)}")


class KARST_OT_reload_layer(LongOperator, TerrainOperator):
    """Read this layer's images again, after they have changed"""

    bl_idname = "karst.reload_layer"
    bl_label = "Reload Maps"

    def steps(self, context: Any) -> Steps[None]:
        from ..scene.api.texture_sets import reloading_layer

        yield from reloading_layer(palette.active_layer(required_object(context)))


class KARST_OT_remove_layer(TerrainOperator):
    """Remove this layer, and take its paint off the ground"""

    bl_idname = "karst.remove_layer"
    bl_label = "Remove Layer"

    def run(self, context: Any) -> None:
        from ..core.sculpt.paint import without_layer
        from ..scene.common.linking import check_editable

        state = active_live_terrain(context).state
        check_editable(state.object)
        field = state.field
        layer = palette.active_layer(state.object)
        number = layer.number
        palette.remove_layer(state.object, layer)
        state.shapes.remove_layer(state.object.karst, number)
        state.reload_shapes()
        state.store(state.field.with_edits(without_layer(field.edits, number)))


class KARST_OT_move_layer(TerrainOperator):
    """Move this layer in the list. Painted ground stays as it is"""

    bl_idname = "karst.move_layer"
    bl_label = "Move Layer"
    direction: direction_property()

    def run(self, context: Any) -> None:
        settings = required_object(context).karst.palette
        if settings.active < len(settings.layers):
            settings.active = move_item(settings.layers, settings.active, self.direction)


class KARST_OT_new_material(TerrainOperator):
    """Start a material of your own from the palette's first six layers and the dither clip"""

    bl_idname = "karst.new_material"
    bl_label = "New Custom Material"

    def run(self, context: Any) -> None:
        obj = required_object(context)
        obj.karst.material = Materials(obj).starter(
            tuple(sorted(layer.number for layer in obj.karst.palette.layers[:MAX_BLENDED]))
        )


CLASSES = (
    KARST_OT_add_layer,
    KARST_OT_add_layer_from_folder,
    KARST_OT_reload_layer,
    KARST_OT_remove_layer,
    KARST_OT_move_layer,
    KARST_OT_new_material,
)
