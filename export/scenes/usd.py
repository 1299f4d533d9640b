"""The whole region as one USD stage, which refers to the files that the bake has written."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ...core.base.bundled import bundled_module
from ...core.base.errors import KarstError
from ...core.base.files import scratch_folder, with_retries
from ..jobs import Baked
from ..level.instances import poses_in, runs_in


def file_name(name: str) -> str:
    return f"{name}.usdc"


def check_usd_modules() -> None:
    try:
        bundled_module("pxr")
    except ImportError:
        raise KarstError("This Blender lacks USD's Python modules; use GLB for One File.") from None


def _prim(parent: Any, name: str, kind: str, **attributes: tuple[str, Any]) -> Any:
    """Specs are written, and not a stage, which would try to open the files that it refers to."""
    from pxr import Sdf

    prim = Sdf.PrimSpec(parent, name, Sdf.SpecifierDef, kind)
    for key, (type_name, value) in attributes.items():
        Sdf.AttributeSpec(prim, key.replace("__", ":"), Sdf.ValueTypeNames.Find(type_name)).default = value
    return prim


def _refer(prim: Any, file: str) -> Any:
    from pxr import Sdf

    prim.referenceList.Prepend(Sdf.Reference(f"./{file}"))
    return prim


def _object_paths(data: bytes) -> list[list[str]]:
    """The names that lead from a file's root to each object with a mesh. Each Blender spells them its own way."""
    from pxr import Sdf

    def within(prim: Any) -> Iterator[list[str]]:
        for child in prim.nameChildren:
            if any(each.typeName == "Mesh" for each in child.nameChildren):
                yield [child.name]
            else:
                yield from ([child.name, *path] for path in within(child))

    with scratch_folder() as folder:
        (path := folder / "part.usdc").write_bytes(data)
        layer = Sdf.Layer.OpenAsAnonymous(str(path))
        paths = list(within(layer.rootPrims[layer.defaultPrim]))
        del layer  # which holds the file open
    return paths


def _show_only(prim: Any, objects: list[list[str]], ending: str) -> None:
    """The whole file is referred to, since its materials lie beside its meshes."""
    from pxr import Sdf

    for path in (path for path in objects if not path[-1].endswith(ending)):
        Sdf.CreatePrimInLayer(prim.layer, prim.path.AppendPath("/".join(path))).active = False


def _add_models(root: Any, models: list[dict[str, Any]], read: Callable[[str], bytes]) -> dict[tuple[str, int], Any]:
    """The path of each variant's first LOD. They lie under a class, so that only their instances show."""
    from pxr import Sdf

    library = Sdf.PrimSpec(root, "Models", Sdf.SpecifierClass)
    paths = {}
    for number, model in enumerate(models):
        objects = _object_paths(read(model["file"]))
        for variant, each in enumerate(model["variants"]):
            prim = _refer(_prim(library, f"Model{number}_{variant}", "Xform"), model["file"])
            _show_only(prim, objects, each["lods"][0]["node"].removeprefix(model["name"]))
            paths[model["name"], variant] = prim.path
    return paths


def _add_instances(root: Any, manifest: dict[str, Any], read: Callable[[str], bytes]) -> None:
    from pxr import Sdf, Vt

    instances = manifest["instances"]
    models = _add_models(root, instances["models"], read)
    paths = list(models.values())
    firsts = {model: at for at, (model, variant) in enumerate(models) if not variant}
    plants = _prim(root, "Plants", "Xform")
    for number, tile in enumerate(instances["tiles"]):
        runs = [(run, records) for run, records in runs_in(read(tile["file"]), tile) if run["model"] in firsts]
        if not runs:
            continue
        positions, rotations, scales = poses_in(np.concatenate([each for _, each in runs]), manifest["engine"]["name"])
        indexes = np.concatenate([records["variant"].astype(np.int32) + firsts[run["model"]] for run, records in runs])
        used, indexes = np.unique(indexes, return_inverse=True)
        instancer = _prim(
            plants,
            f"Tile{number}",
            "PointInstancer",
            positions=("point3f[]", Vt.Vec3fArray.FromNumpy(positions.astype(np.float32))),
            orientations=("quath[]", Vt.QuathArray.FromNumpy(np.roll(rotations, -1, axis=1).astype(np.float16))),
            scales=("float3[]", Vt.Vec3fArray.FromNumpy(np.repeat(scales[:, None], 3, axis=1))),
            protoIndices=("int[]", Vt.IntArray.FromNumpy(indexes.astype(np.int32))),
            xformOp__translate=("double3", tuple(tile["origin"])),
            xformOpOrder=("token[]", ["xformOp:translate"]),
        )
        # Some programs find only those prototypes that lie within the instancer.
        prototypes = [_prim(instancer, paths[at].name, "Xform") for at in used]
        for prototype, at in zip(prototypes, used, strict=True):
            prototype.referenceList.Prepend(Sdf.Reference(primPath=paths[at]))
        targets = Sdf.RelationshipSpec(instancer, "prototypes", False).targetPathList
        targets.explicitItems = [each.path for each in prototypes]


def whole_region(manifest: dict[str, Any], read: Callable[[str], bytes]) -> Baked:
    from pxr import Gf, Sdf

    file, water = file_name(manifest["name"]), manifest["water"]
    layer = Sdf.Layer.CreateAnonymous()
    layer.defaultPrim = "Level"
    layer.pseudoRoot.SetInfo("upAxis", "Z")
    layer.pseudoRoot.SetInfo("metersPerUnit", 1.0)
    root = _prim(layer, "Level", "Xform")
    ground = _prim(root, "Ground", "Xform")
    for number, tile in enumerate(manifest["tiles"]):
        first = tile["lods"][0]["file"]
        _show_only(_refer(_prim(ground, f"Tile{number}", "Xform"), first), _object_paths(read(first)), "_LOD0")
    waters = _prim(root, "Water", "Xform")
    for number, surface in enumerate(filter(None, [*water["tiles"], water["sea"]])):
        _refer(_prim(waters, f"Surface{number}", "Xform"), surface["file"])
    _add_instances(root, manifest, read)
    if sun := manifest["sun"]:
        _prim(
            root,
            "Sun",
            "DistantLight",
            inputs__color=("color3f", tuple(sun["colour"])),
            inputs__intensity=("float", sun["strength"] / 4),  # as Blender exports a sun
            xformOp__orient=("quatd", Gf.Rotation((0, 0, 1), tuple(sun["direction"])).GetQuat()),
            xformOpOrder=("token[]", ["xformOp:orient"]),
        )
    with scratch_folder() as folder:
        layer.Export(str(folder / file))
        data = with_retries((folder / file).read_bytes)
    return Baked({file: data}, {"file": file, "next_step": f"Open {file}, and keep the files beside it."})
