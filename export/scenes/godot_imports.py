"""Godot's import settings, which lie beside each file. Godot fills in the rest of them when it first sees it."""

from ..jobs import Baked
from ..options import MeshOptions

# Compressed positions open pinholes between tiles, and Godot's own LODs would move their borders.
_SCENE = {
    "meshes/force_disable_compression": "true",
    "meshes/generate_lods": "false",
    "meshes/create_shadow_meshes": "false",
    "animation/import": "false",
}
_DISCARD_IMAGES, _EMBED_IMAGES = "0", "3"
_LOSSLESS = {"compress/mode": "0", "mipmaps/generate": "true"}
_TEXTURE = _LOSSLESS | {"process/fix_alpha_border": "false", "detect_3d/compress_to": "0"}


def _text(importer: str, kind: str, settings: dict[str, str]) -> bytes:
    version = ["importer_version=1"] if importer == "scene" else []
    lines = ["[remap]", "", f'importer="{importer}"', *version, f'type="{kind}"', "", "[params]", ""]
    return "\n".join([*lines, *(f"{name}={value}" for name, value in settings.items()), ""]).encode()


def leaves_no_pinholes(settings: bytes) -> bool:
    return b"meshes/force_disable_compression=true" in settings


def with_import_settings(
    baked: Baked, options: MeshOptions, keeps_images: bool = True, slices: tuple[int, int] | None = None
) -> Baked:
    """Unchanged for any other engine. With `slices`, each image is a texture array of so many columns and rows."""
    if not options.has_godot_scene:
        return baked
    images = {"gltf/embedded_image_handling": _EMBED_IMAGES if keeps_images else _DISCARD_IMAGES}
    texts = {
        "glb": _text("scene", "PackedScene", _SCENE | images),
        "png": _text("texture", "CompressedTexture2D", _TEXTURE),
    }
    if slices:
        grid = {"slices/horizontal": str(slices[0]), "slices/vertical": str(slices[1])}
        texts["png"] = _text("2d_array_texture", "CompressedTexture2DArray", _LOSSLESS | grid)
    settings = {f"{file}.import": texts[file[-3:]] for file in baked.files if file[-3:] in texts}
    return baked._replace(files=baked.files | settings)
