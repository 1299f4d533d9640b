"""Baking one tile to the bytes of its files. Every way of running a bake comes down to this."""

from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ..core.base.files import scratch_folder, with_retries
from ..core.chunks.mesh_buffers import MeshBuffers, buffers_of
from ..core.chunks.style import VertexStyle
from ..core.field.snapshot import Field
from ..core.meshing.chunk_mesh import ChunkMesh
from ..scene.display.upload import write_geometry
from .engines import ENGINES, in_engine
from .materials import assign_colours, assign_textures, assign_weights
from .mesh_files import SUFFIXES, weights_name, write_meshes
from .options import MeshOptions
from .skirts import skirt, walls
from .temp_scene import TempScene, temp_scene
from .tiles import Tile, lod_chain, tile_mesh


class Source(NamedTuple):
    terrain: Any  # the object, for its palette
    field: Field
    style: VertexStyle
    file: Path | None  # that the terrain came from


class TileJob(NamedTuple):
    label: str
    name: str
    tile: Tile
    options: MeshOptions
    floor: float  # of closed tiles
    weight_sets: int


class Baked(NamedTuple):
    files: dict[str, bytes]
    info: dict[str, Any] | None  # for the manifest; None where the tile has no ground


def _batches(source: Source, job: TileJob, mesh: ChunkMesh) -> list[MeshBuffers]:
    field, options = source.field, job.options
    closing = walls(field, job.tile, mesh, job.floor) if options.is_closed else []
    all_buffers = []
    for lod, level in enumerate(lod_chain(field, job.tile, mesh, options)):
        hanging = (
            [skirt(level, job.tile, field.voxel_size, max(lod, options.lods - 1))]
            if options.borders == "skirts"
            else closing
        )
        all_buffers.append(buffers_of([level, *hanging], field.landscape, source.style, mesh.origin))
    return all_buffers


def _add(stage: TempScene, name: str, buffers: MeshBuffers) -> Any:
    obj = stage.add(name, stage.keep(bpy.data.meshes.new(name)))
    write_geometry(obj.data, buffers)
    obj.location = buffers.origin
    return obj


def _add_lod(stage: TempScene, source: Source, job: TileJob, lod: int, buffers: MeshBuffers, folder: Path) -> Any:
    label = f"{job.label}_LOD{lod}"
    options = job.options
    obj = _add(stage, label, buffers)
    if options.material == "textures":
        assign_textures(stage, obj, source.terrain, buffers, max(options.texture_size >> lod, 64), folder, label)
    elif options.material == "weights":
        sets = [weights_name(options, number) for number in range(job.weight_sets)]
        assign_weights(stage, obj.data, buffers, f"{job.name}_Layers", sets)
    else:
        assign_colours(stage, obj.data, buffers, f"{job.name}_Colours")
    return obj


def _group_lods(stage: TempScene, job: TileJob, lods: list[Any]) -> list[Any]:
    group = stage.add(job.label)
    group.location = lods[0].location
    if job.options.engine == "unreal":
        group["fbx_type"] = "LodGroup"
    for obj in lods:
        obj.parent = group
        obj.location = (0, 0, 0)
    return [group, *lods]


def bake_tile(source: Source, job: TileJob) -> Baked:
    if (mesh := tile_mesh(source.field, job.tile, job.options.backend)) is None:
        return Baked({}, None)
    options = job.options
    engine = ENGINES[job.options.engine]
    suffix = SUFFIXES[job.options.file_format]
    all_buffers = _batches(source, job, mesh)
    with scratch_folder() as folder, temp_scene() as stage:
        lods = [
            _add_lod(stage, source, job, lod, buffers, folder)
            for lod, buffers in enumerate(all_buffers[: options.lods])
        ]
        together = engine.lods_in_one_file and options.file_format not in ("obj", "stl")
        names = [f"{job.label}{'' if together else f'_LOD{lod}'}{suffix}" for lod in range(options.lods)]
        contents = (
            {names[0]: _group_lods(stage, job, lods)}
            if together
            else {name: [obj] for name, obj in zip(names, lods, strict=True)}
        )
        info = _described(job, mesh, all_buffers, names)
        if options.collision >= 0:
            collider = _add(stage, job.label + engine.collision_suffix, all_buffers[options.collision])
            # A suffix that the engine reads from the node's name belongs in the tile's own file.
            file = (
                names[0] if engine.collision_suffix.startswith("-") else f"{job.label}{engine.collision_suffix}{suffix}"
            )
            contents.setdefault(file, []).append(collider)
            info["collision"] = {"file": file, "node": collider.name, "triangles": len(collider.data.polygons)}
        for name, objects in contents.items():
            write_meshes(stage, objects, folder / name, options)
        embedded = (".png",) if options.file_format == "glb" else ()
        return Baked(
            {
                file.name: with_retries(file.read_bytes)
                for file in sorted(folder.iterdir())
                if file.is_file() and file.suffix not in embedded
            },
            info,
        )


def _described(job: TileJob, mesh: ChunkMesh, all_buffers: list[MeshBuffers], files: list[str]) -> dict[str, Any]:
    positions = all_buffers[0].positions
    origin = mesh.origin.tolist()
    return {
        "name": job.label,
        "column": job.tile.column,
        "row": job.tile.row,
        "origin": origin,
        "engine_position": in_engine(ENGINES[job.options.engine], origin),
        "bounds": [(mesh.origin + end).tolist() for end in (positions.min(axis=0), positions.max(axis=0))],
        "lods": [
            {"file": file, "node": f"{job.label}_LOD{lod}", "triangles": len(buffers.corners) // 3}
            for lod, (file, buffers) in enumerate(zip(files, all_buffers, strict=False))
        ],
    }
