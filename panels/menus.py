"""Karst's entries in Blender's own menus."""

from typing import Any

from ..scene.properties.active import active_object


def _add(menu: Any, context: Any) -> None:
    layout = menu.layout.column()
    layout.operator_context = "INVOKE_DEFAULT"
    layout.operator("karst.new_level", icon="RNDCURVE")
    if active_object(context):
        layout.menu("KARST_MT_add_landform", icon="SMOOTHCURVE")


def _import(menu: Any, _context: Any) -> None:
    menu.layout.operator("karst.import_heightmap", text="Karst Heightmap (.png, .tif, .exr, .hgt, ...)")
    menu.layout.operator("karst.import_world", text="Karst World (.karst)")


def _export(menu: Any, _context: Any) -> None:
    menu.layout.operator("karst.bake", text="Karst Terrain (.glb, .fbx, heightmaps, ...)")
    menu.layout.operator("karst.export_world", text="Karst World (.karst)")


ENTRIES = {
    "VIEW3D_MT_add": _add,
    "VIEW3D_MT_mesh_add": _add,
    "TOPBAR_MT_file_import": _import,
    "TOPBAR_MT_file_export": _export,
}
