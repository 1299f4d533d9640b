"""The static meshes of an Unreal level: tiles, water and models."""

from __future__ import annotations

from typing import Any

import unreal

from .unreal_assets import TILES_FOLDER, Library
from .unreal_bake import BuildError, asset_name, mesh_endings, screen_sizes
from .unreal_materials import Materials
from .unreal_shaders import SURFACES


def _mesh_editor() -> Any:
    return unreal.get_editor_subsystem(unreal.StaticMeshEditorSubsystem)


def _fbx_options(is_one_mesh: bool = True, with_materials: bool = False, is_solid: bool = True) -> Any:
    """All that matters is set, since the rest is as the artist last left the import dialog."""
    options = unreal.FbxImportUI()
    # Later versions still have the old name, but deprecate it.
    is_before_5_6 = not hasattr(options.static_mesh_import_data, "import_mesh_lods")
    general = {
        "automated_import_should_detect_type": False,
        "mesh_type_to_import": unreal.FBXImportType.FBXIT_STATIC_MESH,
        "import_mesh": True,
        "import_as_skeletal": False,
        "import_animations": False,
        "import_materials": with_materials,
        "import_textures": with_materials,
        "override_full_name": is_one_mesh,
        "auto_compute_lod_distances": True,
        "lod_number": 0,
        "minimum_lod_number": 0,
    }
    geometry = {
        "combine_meshes": is_one_mesh,
        "import_mesh_lo_ds" if is_before_5_6 else "import_mesh_lods": True,
        "static_mesh_lod_group": "None",
        "normal_import_method": unreal.FBXNormalImportMethod.FBXNIM_IMPORT_NORMALS,
        "normal_generation_method": unreal.FBXNormalGenerationMethod.MIKK_T_SPACE,
        "vertex_color_import_option": unreal.VertexColorImportOption.REPLACE,
        "generate_lightmap_u_vs": False,  # they would replace a set that holds data
        "build_nanite": False,
        "auto_generate_collision": False,
        "remove_degenerates": False,
        "distance_field_resolution_scale": 1.0 if is_solid else 0.0,
        "convert_scene": True,
        "convert_scene_unit": False,
        "force_front_x_axis": False,
        "transform_vertex_to_absolute": True,
        "import_translation": unreal.Vector(),
        "import_rotation": unreal.Rotator(),
        "import_uniform_scale": 1.0,
    }
    options.set_editor_properties(general)
    options.static_mesh_import_data.set_editor_properties(geometry)
    return options


def _import_part(library: Library, file: str, is_solid: bool) -> Any:
    return library.imported(file, TILES_FOLDER, "SM", unreal.FbxFactory(), _fbx_options(is_solid=is_solid))


def _keep_uvs_exact(mesh: Any) -> None:
    for lod in range(_mesh_editor().get_lod_count(mesh)):
        settings = _mesh_editor().get_lod_build_settings(mesh, lod)
        settings.set_editor_properties({"use_full_precision_u_vs": True, "generate_lightmap_u_vs": False})
        _mesh_editor().set_lod_build_settings(mesh, lod, settings)


def _set_lod_distances(mesh: Any, distances: list[float]) -> None:
    if not distances:
        return
    if not hasattr(_mesh_editor(), "set_lod_screen_sizes"):
        unreal.log_warning(f"Karst: this version of Unreal chooses its own LOD distances for {mesh.get_name()}.")
    elif not _mesh_editor().set_lod_screen_sizes(mesh, screen_sizes(mesh.get_bounds().sphere_radius, distances)):
        raise BuildError(f"Unreal could not set the LODs of {mesh.get_name()}. The Output Log says why.")


def _set_lod_materials(mesh: Any, materials: list[Any]) -> None:
    """A material for each LOD, whichever slots the importer gave them."""
    worn: dict[int, Any] = {}
    for lod, material in enumerate(materials):
        slot = _mesh_editor().get_lod_material_slot(mesh, lod, 0)
        if slot not in worn:
            mesh.set_material(slot, material)
            worn[slot] = material
        elif worn[slot] != material:
            slot = mesh.get_material_index(mesh.add_material(material))
            _mesh_editor().set_lod_material_slot(mesh, slot, lod, 0)


def tile_mesh(library: Library, materials: Materials, tile: dict[str, Any]) -> Any:
    lods = tile["lods"]
    mesh = _import_part(library, lods[0]["file"], is_solid=True)
    if (count := _mesh_editor().get_lod_count(mesh)) != len(lods):
        raise BuildError(f"Unreal found {count} LODs in {lods[0]['file']}, which has {len(lods)}.")
    if tile.get("collision"):
        collider = _import_part(library, tile["collision"]["file"], is_solid=False)
        body = mesh.get_editor_property("body_setup")
        body.set_editor_property("collision_trace_flag", unreal.CollisionTraceFlag.CTF_USE_COMPLEX_AS_SIMPLE)
        mesh.set_editor_property("complex_collision_mesh", collider)
    _set_lod_materials(mesh, [materials.ground(lod) for lod in lods])
    _keep_uvs_exact(mesh)
    _set_lod_distances(mesh, library.bake.manifest["lod_distances"][: len(lods) - 1])
    return mesh


def water_mesh(library: Library, material: Any, surface: dict[str, Any]) -> Any:
    mesh = _import_part(library, surface["file"], is_solid=False)
    mesh.set_material(0, material)
    _keep_uvs_exact(mesh)
    return mesh


def _set_built_in_materials(mesh: Any, materials: Materials) -> None:
    for index, slot in enumerate(mesh.static_materials):
        name = str(slot.material_slot_name)
        if surface := next((each for each in SURFACES if name.startswith(each)), None):
            mesh.set_material(index, materials.surface(surface))


def _allow_instancing(library: Library, mesh: Any) -> None:
    """Without this, the artist's own materials would be grey in a packaged game."""
    for slot in mesh.static_materials:
        material = slot.material_interface
        if isinstance(material, unreal.Material) and material.get_path_name().startswith(f"{library.root}/"):
            usage = unreal.MaterialUsage.MATUSAGE_INSTANCED_STATIC_MESHES
            unreal.MaterialEditingLibrary.set_material_usage(material, usage)


def _mesh_named(paths: list[str], ending: str) -> Any:
    assets = (unreal.EditorAssetLibrary.load_asset(path) for path in paths if path.endswith(ending))
    return next((asset for asset in assets if isinstance(asset, unreal.StaticMesh)), None)


def model_meshes(library: Library, materials: Materials, model: dict[str, Any]) -> dict[int, Any]:
    """By variant, but for those with no faces. Each is the mesh of its first LOD, with the others added to it."""
    variants = mesh_endings(model)
    if not variants:
        return {}
    folder = f"Models/{asset_name(model['name'])}"
    options = _fbx_options(is_one_mesh=False, with_materials=not model["built_in"])
    library.run_import(model["file"], folder, "SM", unreal.FbxFactory(), options)
    paths = library.paths_in(folder)
    meshes, spent = {}, []
    for endings in dict.fromkeys(variants.values()):
        levels = [_mesh_named(paths, ending) for ending in endings]
        if not all(levels):
            raise BuildError(f"Unreal did not import every mesh of {model['file']}. The Output Log says why.")
        meshes[endings] = mesh = levels[0]
        for lod, level in enumerate(levels):
            library.claim(level)
            # Before it is joined, since LODs share a slot where they have the same material.
            if model["built_in"]:
                _set_built_in_materials(level, materials)
            else:
                _allow_instancing(library, level)
            if lod:
                if _mesh_editor().set_lod_from_static_mesh(mesh, lod, level, 0, True) != lod:
                    raise BuildError(f"Unreal could not join the LODs of {model['file']}. The Output Log says why.")
                spent.append(level.get_path_name())
        _set_lod_distances(mesh, model["lod_distances"])
    library.delete(spent)
    return {variant: meshes[endings] for variant, endings in variants.items()}
