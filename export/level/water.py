"""The surfaces of water as files: a tile's lakes and rivers, and the region's sea."""

from typing import Any

import numpy as np

from ...core.base.arrays import Array
from ...core.base.files import scratch_folder
from ...core.caves.daylight import daylight_shares
from ...core.field.snapshot import Field
from ...core.water.tile_sheets import WaterSurface, water_surface, waters_key
from ...scene.display.upload import UV_MAP, activate, set_attribute
from ...shaders.graph.nodes import Node, building
from ..axes import engine_position
from ..cache_keys import hash_parts
from ..jobs import NOTHING, Baked, Source, TileJob
from ..meshes.mesh_files import SUFFIXES, files_in, write_meshes
from ..meshes.temp_scene import TempScene, temp_scene
from ..meshes.vertex_data import set_data_uvs, temp_material
from ..options import MeshOptions
from ..output.assets import Asset
from ..output.claims import Area
from ..scenes.godot_imports import with_import_settings

_PLAIN_LOOK: dict[str, Any] = {"Base Color": (0.015, 0.08, 0.1), "Alpha": 0.8, "Roughness": 0.08}


def _material(temp: TempScene, name: str) -> Any:
    material = temp_material(temp, name)
    material.surface_render_method = "BLENDED"
    with building(material.node_tree):
        Node("OutputMaterial", Node("BsdfPrincipled", named=_PLAIN_LOOK)[0])
    return material


def _as_file(
    surface: WaterSurface, daylight: Array, origin: Array, node: str, material: str, options: MeshOptions
) -> Baked:
    file = node + SUFFIXES[options.file_format]
    corners = surface.triangles.ravel()
    with scratch_folder() as folder, temp_scene() as temp:
        mesh = temp.triangle_mesh(node, surface.points - origin, surface.triangles)
        set_attribute(mesh, UV_MAP, "FLOAT2", "CORNER", surface.ripples[corners, :2].astype(np.float32))
        set_data_uvs(mesh, corners, [*surface.looks.T, surface.ripples[:, 2], *surface.velocities.T, daylight], options)
        activate(mesh, "", "")
        mesh.materials.append(_material(temp, material))
        obj = temp.add(node, mesh)
        obj.location = origin
        write_meshes(temp, [obj], folder / file, options)
        files = files_in(folder, options)
    place = origin.tolist()
    info = {"file": file, "node": node, "origin": place, "engine_position": engine_position(options.engine, place)}
    return Baked(files, info | {"triangles": len(surface.triangles)})


def may_have_water(field: Field, area: Area) -> bool:
    box = np.reshape(area, (2, 2))
    return bool(waters_key(field, box) or field.caves.key)


def bake_water(source: Source, job: TileJob) -> Baked:
    box = np.reshape(job.tile.area(source.field.voxel_size), (2, 2))
    if (surface := water_surface(source.field, box)) is None:
        return NOTHING
    daylight = daylight_shares(source.field, surface.points, np.zeros_like(surface.points))
    files, info = _as_file(surface, daylight, np.append(box[0], 0), f"{job.label}_Water", "Karst_Water", job.options)
    return Baked(files, {"name": job.label} | info)


def sea_name(name: str, options: MeshOptions) -> str:
    return f"{name}_Sea{SUFFIXES[options.file_format]}"


def sea_asset(name: str, level: float, area: Area, options: MeshOptions) -> Asset:
    """A rectangle. The ground's shader darkens with the sea's depth, so its vertices need not know that."""
    x0, y0, x1, y1 = area
    points = np.array([(x0, y0, level), (x1, y0, level), (x1, y1, level), (x0, y1, level)])
    ripples = (points - points[0]) * (1, 1, 0)
    looks = np.tile([0.0, 1.0, 0.0], (4, 1))
    surface = WaterSurface(points, np.array([(0, 1, 2), (0, 2, 3)], np.int32), looks, ripples, np.zeros((4, 2)))

    def make() -> Baked:
        return with_import_settings(
            _as_file(surface, np.ones(4), points[0], f"{name}_Sea", "Karst_Sea", options), options
        )

    return Asset("sea", hash_parts(level, area, options.engine, options.file_format), [sea_name(name, options)], make)
