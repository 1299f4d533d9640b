"""What each game engine expects."""

from typing import NamedTuple

Axes = tuple[tuple[int, float], ...]  # for each of the engine's axes, Blender's axis and its factor


class Engine(NamedTuple):
    mesh_format: str
    axes: Axes
    unit: str
    lods_in_one_file: bool
    collision_suffix: str
    height_formats: tuple[str, ...]
    height_sizes: tuple[int, ...]  # empty for any
    south_first: bool
    advice: str


_Y_UP: Axes = (0, 1), (2, 1), (1, -1)
_ANY_HEIGHTS = "png", "raw", "r16", "exr"

ENGINES = {
    "generic": Engine("glb", ((0, 1), (1, 1), (2, 1)), "m", False, "_Collision", _ANY_HEIGHTS, (), False, ""),
    "unity": Engine(
        "fbx",
        ((0, 1), (2, 1), (1, 1)),
        "m",
        True,
        "_Collision",
        ("raw", "r16"),
        tuple(2**n + 1 for n in range(5, 13)),
        True,
        "Set Mesh Compression to Off and Normals to Import. Use the collision file's mesh in a Mesh Collider. "
        "Vertex colours and weights need a shader that reads them, and UVs need Vertex Compression off.",
    ),
    "unreal": Engine(
        "fbx",
        ((0, 100), (1, -100), (2, 100)),
        "cm",
        True,
        "_Collision",
        ("png", "r16"),
        (127, 253, 505, 1009, 2017, 4033, 8129),
        False,
        "Turn on Import Mesh LODs, Import Normals and Use Full Precision UVs. "
        "Put each tile at its engine_position. Set Collision Complexity to Use Complex Collision As Simple, "
        "with the collision file as Complex Collision Mesh. "
        "Vertex colours and weights need Vertex Color Import Option set to Replace, and a material that reads them.",
    ),
    "godot": Engine(
        "glb",
        _Y_UP,
        "m",
        False,
        "-colonly",
        ("exr", "r16"),
        (),
        False,
        "Turn on Force Disable Compression, or pinholes open between tiles. "
        "Turn off Generate LODs to use these instead. Vertex colours and weights need a material that reads them.",
    ),
}


def has_directx_normals(engine: str, file_format: str) -> bool:
    """Unreal wants a normal map's green to point down. glTF and USD say that it points up, and it converts those."""
    return engine == "unreal" and file_format not in ("glb", "usd")
