"""An optional passive rigid body that follows the chunks near the viewer.

It is an ordinary object, made when the setting changes, so undo and saving treat it as any other.
"""

from typing import TYPE_CHECKING, Any

import bpy

from .signals import touch

if TYPE_CHECKING:
    from ..core.meshing.chunk_mesh import ChunkMesh
    from ..core.streaming.streamer import Wish


def collider_of(obj: Any) -> Any:
    collider = obj.karst.collider
    return collider if collider and collider.parent == obj else None


def on_collision(settings: Any, context: Any) -> None:
    obj, collider = settings.id_data, collider_of(settings.id_data)
    touch(obj)
    if collider and not settings.collision:
        bpy.data.batch_remove([collider, collider.data])
    elif settings.collision and not collider and obj.users_collection:
        name = f"{obj.name} Collider"
        collider = settings.collider = bpy.data.objects.new(name, bpy.data.meshes.new(name))
        collider.parent, collider.display_type, collider.hide_render, collider.hide_select = obj, "BOUNDS", True, True
        obj.users_collection[0].objects.link(collider)
        with context.temp_override(object=collider, active_object=collider):
            bpy.ops.rigidbody.object_add(type="PASSIVE")
        body = collider.rigid_body
        body.collision_shape, body.mesh_source, body.friction = "MESH", "BASE", 0.8


def fill_collider(collider: Any, meshes: list["ChunkMesh"], wish: "Wish") -> None:
    from ..core.streaming.batch import batch_of
    from .upload import write_geometry

    if meshes:
        batch = batch_of(meshes, wish.field.landscape, wish.style)
        write_geometry(collider.data, batch)
        collider.location = batch.origin
    else:
        collider.data.clear_geometry()
    collider.data.update()
