"""Blender data that tests put beside a terrain."""

import numpy as np
import trimesh

import karst


def new_object(bpy, data=None, within=None, name="Source", **values):
    obj = bpy.data.objects.new(name, data)
    (within or bpy.context.scene.collection).objects.link(obj)
    for key, value in values.items():
        setattr(obj, key, value)
    return obj


def mesh_object(bpy, points, faces, **transform):
    mesh = bpy.data.meshes.new("Source")
    mesh.from_pydata(np.asarray(points).tolist(), [], np.asarray(faces).tolist())
    return new_object(bpy, mesh, **transform)


def box(bpy, location=(0, 0, 0), scale=(10, 10, 5)):
    solid = trimesh.creation.box((2, 2, 2))
    return mesh_object(bpy, solid.vertices, solid.faces, location=location, scale=scale)


def curve(bpy, points, kind="POLY", radii=None, tilt=0.0):
    obj = new_object(bpy, bpy.data.curves.new("Curve", "CURVE"), name="Curve")
    obj.data.dimensions, spline = "3D", obj.data.splines.new(kind)
    spline.points.add(len(points) - 1)
    for point, place, radius in zip(spline.points, points, radii or [1] * len(points), strict=True):
        point.co, point.radius, point.tilt = (*place, 1), radius, tilt
    return obj


def select_only(bpy, obj):
    bpy.ops.object.select_all(action="DESELECT")
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj


def linked(bpy, block, folder):
    """Save the file as a library, and link a collection or a scene of it into one that has the same camera."""
    kind, name = "scenes" if block.id_type == "SCENE" else "collections", block.name
    path, camera = str(folder / "library.blend"), bpy.context.scene.camera.name
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    bpy.data.batch_remove(list(bpy.data.objects))
    with bpy.data.libraries.load(path) as (_, appended):
        appended.objects = [camera]
    (bpy.context.scene.camera,) = appended.objects
    bpy.context.scene.collection.objects.link(bpy.context.scene.camera)
    with bpy.data.libraries.load(path, link=True) as (_, wanted):
        setattr(wanted, kind, [name])
    return getattr(wanted, kind)[0]


def reopened(bpy, path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return karst.terrains()[0]
