"""A tile's ground as files: its LODs and its collision mesh."""

from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ...core.base.files import scratch_folder
from ...core.chunks.mesh_buffers import MeshBuffers, buffers_of
from ...core.meshing.chunk_mesh import ChunkMesh
from ...scene.display.upload import write_geometry
from ..axes import engine_position
from ..engines import ENGINES
from ..jobs import NOTHING, Baked, Source, TileJob
from .mesh_files import SUFFIXES, files_in, write_meshes
from .photo_tint import photo_tint, with_photo
from .skirts import skirt, walls
from .temp_scene import TempScene, temp_scene
from .textures import TextureBaker
from .tiles import lod_chain, tile_mesh
from .unwrap import is_height_field
from .vertex_data import assign_colours, assign_weights, uv_origin


class _Lod(NamedTuple):
    surface: ChunkMesh
    buffers: MeshBuffers  # with its skirt or its walls


def _levels(source: Source, job: TileJob, mesh: ChunkMesh) -> list[_Lod]:
    field, options = source.field, job.options
    closing = walls(field, job.tile, mesh, job.floor) if options.is_closed else []
    tint = photo_tint(source.terrain, field.voxel_size) if options.material == "colours" else None
    levels = []
    for lod, surface in enumerate(lod_chain(field, job.tile, mesh, options)):
        hanging = (
            [skirt(surface, job.tile, field.voxel_size, max(lod, options.lods - 1))]
            if options.borders == "skirts"
            else closing
        )
        buffers = buffers_of([surface, *hanging], field.landscape, source.style, mesh.origin)
        levels.append(_Lod(surface, with_photo(buffers, field, tint)))
    return levels


def _add(temp: TempScene, name: str, buffers: MeshBuffers) -> Any:
    obj = temp.add(name, temp.named(bpy.data.meshes.new(name), name))
    write_geometry(obj.data, buffers)
    obj.location = buffers.origin
    return obj


def _add_lods(temp: TempScene, source: Source, job: TileJob, levels: list[_Lod], folder: Path) -> list[Any]:
    options = job.options
    baker = TextureBaker(temp, source, job, folder)
    far = (
        options.far_map
        and options.lods > 1
        and baker.from_above(levels[0].surface, options.far_map, f"{job.label}_Far")
    )
    objects = []
    for lod, (surface, buffers) in enumerate(levels[: options.lods]):
        label = f"{job.label}_LOD{lod}"
        size = options.texture_size_of(lod)
        objects.append(obj := _add(temp, label, buffers))
        if lod and far:
            baker.lay_from_above(obj.data, buffers, far)
        elif options.material == "weights":
            assign_weights(temp, obj.data, buffers, source.field, job)
        elif options.material == "colours":
            assign_colours(temp, obj.data, buffers, job)
        elif options.unwrap == "planar" or (not options.is_closed and is_height_field(surface)):
            baker.lay_from_above(obj.data, buffers, baker.from_above(surface, size, label))
        else:
            baker.lay_in_islands(obj, buffers, size, label)
    return objects


def _group_lods(temp: TempScene, job: TileJob, lods: list[Any]) -> list[Any]:
    group = temp.add(job.label)
    group.location = lods[0].location
    if job.options.engine == "unreal":
        group["fbx_type"] = "LodGroup"
    for obj in lods:
        obj.parent = group
        obj.location = (0, 0, 0)
    return [group, *lods]


def bake_ground(source: Source, job: TileJob) -> Baked:
    if (mesh := tile_mesh(source.field, job.tile, job.options.backend)) is None:
        return NOTHING
    options = job.options
    engine = ENGINES[options.engine]
    suffix = SUFFIXES[options.file_format]
    levels = _levels(source, job, mesh)
    with scratch_folder() as folder, temp_scene() as temp:
        lods = _add_lods(temp, source, job, levels, folder)
        together = engine.lods_in_one_file and options.file_format not in ("obj", "stl")
        names = [f"{job.label}{'' if together else f'_LOD{lod}'}{suffix}" for lod in range(options.lods)]
        contents = (
            {names[0]: _group_lods(temp, job, lods)}
            if together
            else {name: [obj] for name, obj in zip(names, lods, strict=True)}
        )
        info = _described(job, mesh, levels, names)
        if options.collision >= 0:
            collider = _add(temp, job.label + engine.collision_suffix, levels[options.collision].buffers)
            # A suffix that the engine reads from the node's name belongs in the tile's own file.
            file = (
                names[0] if engine.collision_suffix.startswith("-") else f"{job.label}{engine.collision_suffix}{suffix}"
            )
            contents.setdefault(file, []).append(collider)
            info["collision"] = {"file": file, "node": collider.name, "triangles": len(collider.data.polygons)}
        for name, objects in contents.items():
            write_meshes(temp, objects, folder / name, options)
        return Baked(files_in(folder, options), info)


def _described(job: TileJob, mesh: ChunkMesh, levels: list[_Lod], files: list[str]) -> dict[str, Any]:
    positions = levels[0].buffers.positions
    origin = mesh.origin.tolist()
    return {
        "name": job.label,
        "column": job.tile.column,
        "row": job.tile.row,
        "origin": origin,
        "engine_position": engine_position(job.options.engine, origin),
        "uv_origin": uv_origin(mesh.origin, job.options).tolist(),
        "bounds": [(mesh.origin + end).tolist() for end in (positions.min(axis=0), positions.max(axis=0))],
        "lowest": float(mesh.origin[2] + mesh.positions[:, 2].min()),  # of the surface, without skirts or walls
        "layers": list(job.layers),
        "lods": [
            {
                "file": file,
                "node": f"{job.label}_LOD{lod}",
                "triangles": len(level.buffers.corners) // 3,
                "material": job.options.material_of(lod),
            }
            | _maps_of(job, lod)
            for lod, (file, level) in enumerate(zip(files, levels, strict=False))
        ],
    }


def _maps_of(job: TileJob, lod: int) -> dict[str, Any]:
    if job.options.material_of(lod) != "textures" or job.options.file_format == "glb":
        return {}
    stem = f"{job.label}_Far" if lod and job.options.far_map else f"{job.label}_LOD{lod}"
    return {"maps": {kind: f"{stem}_{kind}.png" for kind in ("albedo", "normal", "orm")}}
