"""All the panels, in the order of the work, with their menus and lists."""

from .. import layers, open_panels
from . import (
    biomes,
    brushes,
    caves,
    erosion,
    export,
    imports,
    landforms,
    landscape,
    limits,
    materials,
    overlays,
    performance,
    rock,
    scatter,
    shapes,
    sky,
    statistics,
    terrain,
    water,
)

PANELS = (
    terrain.KARST_PT_terrain,
    overlays.KARST_PT_overlays,
    caves.KARST_PT_cave_view,
    landscape.KARST_PT_landscape,
    landforms.KARST_PT_landforms,
    landforms.KARST_PT_drainage,
    rock.KARST_PT_rock,
    caves.KARST_PT_caves,
    imports.KARST_PT_heightmap,
    landscape.KARST_PT_noise,
    water.KARST_PT_water,
    brushes.KARST_PT_sculpt,
    erosion.KARST_PT_erosion,
    shapes.KARST_PT_shapes,
    scatter.KARST_PT_scatter,
    materials.KARST_PT_materials,
    biomes.KARST_PT_biomes,
    materials.KARST_PT_blending,
    imports.KARST_PT_masks,
    materials.KARST_PT_custom_material,
    sky.KARST_PT_sky,
    export.KARST_PT_export,
    performance.KARST_PT_performance,
    statistics.KARST_PT_statistics,
)
CLASSES = (
    terrain.KARST_PT_message,
    landscape.KARST_MT_presets,
    imports.KARST_MT_images,
    landforms.KARST_MT_add_landform,
    landforms.KARST_UL_landforms,
    biomes.KARST_UL_rules,
    limits.KARST_MT_add_limit,
    shapes.KARST_MT_add_shape,
    shapes.KARST_MT_shape_mode,
    shapes.KARST_UL_shapes,
    *scatter.CLASSES,
    *layers.CLASSES,
    *PANELS,
)


def register() -> None:
    landforms.register()
    biomes.register()


def unregister() -> None:
    biomes.unregister()
    landforms.unregister()
    open_panels.forget()
