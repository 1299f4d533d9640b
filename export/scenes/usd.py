"""The whole region as one USD stage, which refers to the files that the bake has written."""

from collections.abc import Callable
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


def _add_models(root: Any, models: list[dict[str, Any]]) -> dict[tuple[str, int], Any]:
    """The path of each variant's first LOD. They lie under a class, so that only their instances show."""
    from pxr import Sdf

    library = Sdf.PrimSpec(root, "Models", Sdf.SpecifierClass)
    paths = {}
    for number, model in enumerate(models):
        nodes = dict.fromkeys(lod["node"] for each in model["variants"] for lod in each["lods"])
        for variant, each in enumerate(model["variants"]):
            # The whole file is referred to, since its materials lie beside its meshes.
            prim = _refer(_prim(library, f"Model{number}_{variant}", "Xform"), model["file"])
            for node in nodes:
                if node != each["lods"][0]["node"]:
                    Sdf.PrimSpec(prim, _identifier(node), Sdf.SpecifierOver).active = False
            paths[model["name"], variant] = prim.path
    return paths


def _identifier(name: str) -> str:
    """As Blender's exporter makes it."""
    name = "".join(letter if f"_{letter}".isidentifier() else "_" for letter in name)
    return name if name.isidentifier() else f"_{name}"


def _add_instances(root: Any, manifest: dict[str, Any], read: Callable[[str], bytes]) -> None:
    from pxr import Sdf, Vt

    instances = manifest["instances"]
    models = _add_models(root, instances["models"])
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
        prim = _refer(_prim(ground, f"Tile{number}", "Xform"), tile["lods"][0]["file"])
        for lod in (lod for lod in tile["lods"][1:] if lod["file"] == tile["lods"][0]["file"]):
            group = prim.nameChildren.get(_identifier(tile["name"]))
            group = group or Sdf.PrimSpec(prim, _identifier(tile["name"]), Sdf.SpecifierOver)
            Sdf.PrimSpec(group, _identifier(lod["node"]), Sdf.SpecifierOver).active = False
        if (collision := tile.get("collision")) and collision["file"] == tile["lods"][0]["file"]:
            Sdf.PrimSpec(prim, _identifier(collision["node"]), Sdf.SpecifierOver).active = False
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
