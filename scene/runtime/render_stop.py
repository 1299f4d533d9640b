"""Stopping a render from a handler, before its frame is written.

Blender has no call for this, and passes over a handler's exception. But an engine that reports an error raises
the flag that Esc raises, and every render obeys that flag. So a tiny scene is rendered with such an engine.
"""

import contextlib
from typing import Any

import bpy

_reason = ""


class KarstStop(bpy.types.RenderEngine):
    bl_idname = "KARST_STOP"
    bl_label = "Karst (Stopped Render)"

    def render(self, _depsgraph: Any) -> None:
        self.report({"ERROR"}, _reason)


def is_stopping() -> bool:
    """Whether the render that handlers are hearing of is the tiny one."""
    return bool(_reason)


def stop_render(reason: str) -> None:
    global _reason
    if not KarstStop.is_registered:
        bpy.utils.register_class(KarstStop)
    scene = bpy.data.scenes.new("Karst Stop")
    camera = bpy.data.cameras.new("Karst Stop")
    scene.camera = bpy.data.objects.new("Karst Stop", camera)
    scene.render.engine = KarstStop.bl_idname
    scene.render.resolution_x = 4
    scene.render.resolution_y = 4
    _reason = reason
    try:
        with contextlib.suppress(RuntimeError):  # the engine's report, which Blender has printed
            bpy.ops.render.render(scene=scene.name)
    finally:
        _reason = ""
        bpy.data.batch_remove([scene.camera, camera])
        bpy.data.scenes.remove(scene)


def remove_engine() -> None:
    """Take it out of the list of engines. That frees every render's data, so none may be under way."""
    if KarstStop.is_registered:
        bpy.utils.unregister_class(KarstStop)
